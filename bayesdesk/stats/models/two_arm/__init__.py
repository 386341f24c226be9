"""Two binomial or Poisson arms. docs/methods/two-groups.md explains the method."""
