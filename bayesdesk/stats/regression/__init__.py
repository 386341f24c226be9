"""Bayesian regression. `fitting.fit(family, priors)` is the way in, and returns a `fit.Fit`.

families   the likelihood of each type of outcome
model      a family with its priors: the joint density, and where each parameter is in a state
checks     whether the posterior exists, and which of its moments do
linear     the exact posterior of the normal linear model
sampling   importance sampling and Markov chains, for everything else

docs/methods/regression.md gives the methods.
"""
