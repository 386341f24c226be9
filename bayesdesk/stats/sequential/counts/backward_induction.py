"""The predictive probability of success for every count at a look, by backward induction.

The final count K is sufficient, so for a count k at an earlier size

    predictive probability(k) = Σ P(k | K) P(K) success(K) / Σ P(k | K) P(K)
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.counts.sampling import BinomialSampling, Sampling
from bayesdesk.stats.sequential.rules import Sizes

RULED_OUT = -1e9  # stands for log 0, whose differences would be NaN


class Predictions(NamedTuple):
    """Tables at one size of the trial, by [treatment events, control events]."""

    log_chance: Array  # the prior predictive probability of these counts
    # The predictive probability of success, and then of failure. Both are carried, so that
    # thresholds of 0% and 100% mean impossible and certain.
    fates: Array

    def transposed(self) -> "Predictions":
        return Predictions(self.log_chance.T, self.fates.swapaxes(1, 2))


def step_back(sampling: Sampling, later: Predictions, before: Sizes, after: Sizes) -> Predictions:
    """The tables at an earlier size, one arm at a time."""
    for sizes in zip(before, after, strict=True):
        later = _step_first_arm(sampling, later, *sizes).transposed()
    return later


def _step_first_arm(
    sampling: Sampling, later: Predictions, before: float, after: float
) -> Predictions:
    if before == after:
        return later
    logs, fates = later
    if after - before == 1 and isinstance(sampling, BinomialSampling):
        # One patient leaves two terms in the sum, so a look after each costs n², and not n³.
        log_shares = np.log(np.arange(1, after + 1) / after)[:, None]
        without, with_event = logs[:-1] + log_shares[::-1], logs[1:] + log_shares
        log_odds = with_event - without
        fates = special.expit(log_odds) * fates[:, 1:] + special.expit(-log_odds) * fates[:, :-1]
        return Predictions(np.logaddexp(without, with_event), fates)
    # Each row is scaled by itself, so that results which the prior finds absurd keep digits.
    tops = logs.max(axis=1, keepdims=True)
    steps = sampling.log_earlier(sampling.counts(before), before, after) + tops.T
    largest = steps.max(axis=1, keepdims=True)
    steps, chances = np.exp(steps - largest), np.exp(logs - tops)
    totals = np.maximum(steps @ chances, 1e-305)
    return Predictions(np.log(totals) + largest, steps @ (chances * fates) / totals)


def predictive_probability(
    sampling: Sampling, end: Predictions, counts: tuple[Array, Array], sizes: Sizes, final: Sizes
) -> Predictions:
    """The same for one pair of counts alone, in one step from the final size."""
    treated, controls = map(sampling.log_earlier, counts, sizes, final)
    logs = end.log_chance + treated.T + controls
    top = max(logs.max(), RULED_OUT)
    fates = (np.exp(logs - top) * end.fates).sum(axis=(1, 2), keepdims=True)
    total = fates.sum(axis=0)
    return Predictions(top + np.log(total), np.nan_to_num(fates / total))
