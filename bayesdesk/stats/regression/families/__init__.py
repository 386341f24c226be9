"""Outcome families: each is a likelihood, with the parameters that it adds to the coefficients."""
