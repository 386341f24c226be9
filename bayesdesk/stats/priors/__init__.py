"""The statistics of building priors and of challenging them."""
