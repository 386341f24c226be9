"""Distributions, updating and summaries. NumPy and scipy.special only."""
