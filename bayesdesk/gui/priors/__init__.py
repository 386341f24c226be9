"""The list of priors, and their editors."""
