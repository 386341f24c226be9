"""Building priors, challenging them and deciding with them, for any kind."""
