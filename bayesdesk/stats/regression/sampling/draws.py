"""Weighted draws from a regression's posterior."""

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.fit import Method

# With this many effective draws, a probability's Monte Carlo SE is at most 0.005.
LEAST_EFFECTIVE = 10_000


@frozen
class Draws:
    states: Array
    choices: Array
    weights: Array  # they sum to 1
    method: Method
    log_evidence: float
    repeats: float = 1.0  # the draws of a chain that are worth one independent draw
