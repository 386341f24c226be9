"""Importance sampling and Markov chains, and the answers that are read from their draws."""
