"""Numerical methods that know nothing of statistics. There is one of each."""
