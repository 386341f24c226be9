"""The statistics of building priors, challenging them and deciding with them."""
