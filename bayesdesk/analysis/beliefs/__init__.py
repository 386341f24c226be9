"""One belief: from the ways in which it can be stated to a distribution."""
