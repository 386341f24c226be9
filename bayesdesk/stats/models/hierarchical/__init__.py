"""The random-effects model: each study's true effect ~ Normal(mu, tau), on the working scale.

docs/methods/meta-analysis.md explains how the files fit together.
"""
