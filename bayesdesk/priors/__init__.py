"""Building priors, locking them, comparing them and challenging them, for any kind."""
