"""Distributions and likelihoods, Bayes' rule for one parameter, and summaries."""
