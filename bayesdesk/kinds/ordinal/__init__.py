"""Ordered outcomes in two groups."""
