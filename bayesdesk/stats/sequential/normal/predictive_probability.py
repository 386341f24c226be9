"""The predictive probability of success for a normal estimate x.

With a share f of the information in, the final estimate is f·x + (1 - f)·y, where y is the
estimate from the rest. With a known SD, the predictive probability is the posterior's average of
the chance that y lands where it must. A pooled SD is integrated out of that by quadrature.
"""

import math
from functools import cache
from typing import Self

import numpy as np
from numpy.polynomial import hermite_e

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.likelihoods import Likelihood, NormalEstimate
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.sequential.normal.boundary_interpolation import BoundaryCurves, verdicts_at
from bayesdesk.stats.sequential.normal.operating_characteristics import (
    chi_square_quantile,
    log_normal_between,
)
from bayesdesk.stats.sequential.normal.posterior import MeansPosterior
from bayesdesk.stats.sequential.rules import SUCCESS, Sizes

_gauss_hermite = cache(hermite_e.hermegauss)
# Nodes for the χ² and for the log SD. They give 2e-4 against the closed form in test_unknown_sd.
_CHI_NODES, _SD_NODES = 5, 10


@frozen
class _IntervalCensored(Likelihood):
    """The likelihood of an estimate that is known only to lie between two limits."""

    low: Number
    high: Number
    se: Number
    scale: Scale

    def log_kernel(self, z: Array) -> Array:
        return log_normal_between((self.low - z) / self.se, (self.high - z) / self.se)

    def landmarks(self) -> list[Landmark]:
        return [(end, self.se) for end in (self.low, self.high) if np.isfinite(end).all()]

    def take(self, members: Members) -> Self:
        low, high, se = (pick(each, members) for each in (self.low, self.high, self.se))
        return type(self)(low, high, se, self.scale)

    def normalised(self) -> Continuous:
        raise NotImplementedError


def predictive_between(
    belief: Distribution, low: Number, high: Number, se: Number, scale: Scale
) -> Number:
    """P(low < truth + a normal error < high), where the truth follows a belief or a stack."""
    if isinstance(belief, Normal) and belief.scale is scale:
        sd = np.hypot(belief.sigma, se)
        return np.exp(log_normal_between((low - belief.mu) / sd, (high - belief.mu) / sd))
    if isinstance(belief, Mixture):
        return sum(
            np.exp(log_weight) * predictive_between(part, low, high, se, scale)
            for log_weight, part, _ in belief.leaves()
        )
    censored = _IntervalCensored(low, high, se, scale)
    if not censored.landmarks():  # both limits are infinite
        return 1.0
    return np.minimum(np.exp(update(belief, censored).log_evidence), 1)


class PooledPrediction:
    """The predictive probability when a result is x and a pooled SD s.

    If the true SD is σ and x has the variance σ²v, the sum of squares df × s² grows to the final
    size by (x' - x)² / (v - v') + σ²χ². So given σ and the χ², the final (x', s') lies on a
    hyperbola, and between its crossings of the boundary the chance is as for a known SD.
    """

    def __init__(self, now: MeansPosterior, final: Sizes) -> None:
        self.now, prior = now, now.prior
        self.variance, self.final_variance = map(prior.unit_variance, (now.sizes, final))
        self.final_df = max(prior.dfs(final)[0], 1)
        rest = prior.dfs(final)[0] - now.dfs[0] - (self.variance < np.inf)
        scores, shares = _gauss_hermite(_CHI_NODES if rest > 0 else 1)
        self.chi_squares, self.shares = chi_square_quantile(rest, scores), shares / shares.sum()

    def _vertices(self, columns: Array, z: Array) -> Array:
        """The final s², if x stayed where it is, by [result, log SD z, node of χ²]."""
        so_far = self.now.dfs[0] * self.now.nuisance[0, columns, None, None] ** 2
        return (so_far + np.exp(2 * z)[..., None] * self.chi_squares) / self.final_df

    def sd_powers(self, x: Array | None) -> tuple[int, int]:
        """Powers of 2 between which the final s will lie: after these x, or else after any.

        They are whole, so that the boundaries for one prediction serve the next.
        """
        now, columns = self.now, np.arange(self.now.nuisance.shape[1])
        z, weights = (
            now.pooled_log_sd if x is None else now.pooled_log_sd_given(x, columns, _SD_NODES)
        )
        likely = weights > 1e-6
        least = self._vertices(columns, z)[likely]
        step = np.exp(2 * z[likely, None]) / self.final_df  # added if x moves by one SD
        low = math.floor(np.log2((least + 1e-4 * step).min()) / 2)
        return low, math.ceil(np.log2((least + 25 * step).max()) / 2 + 0.25)

    def probability(self, boundary: BoundaryCurves, x: Array, columns: Array) -> Array:
        """The probability of ending where the final boundary says SUCCESS, for each result."""
        z, weights = self.now.pooled_log_sd_given(x, columns, _SD_NODES)
        least, weights = self._vertices(columns, z), weights[..., None] * self.shares
        result, node, _ = kept = (weights > 1e-9).nonzero()
        count, x, least, weights = len(x), x[result], least[kept], weights[kept]
        sd, final = np.exp(z[result, node]), self.final_variance
        f = min(final / self.variance, 1 - 1e-12)
        growth = f / (final * (1 - f) * self.final_df)
        cuts = boundary.hyperbola_crossings(x, least, growth)
        wins = _succeeds_between(boundary, cuts, x, least, growth, sd * final**0.5)
        # Success above the last cut, and then each change of verdict on the way down from there.
        curve, cut = (wins[:, 1:] != wins[:, :-1]).nonzero()
        limits = (cuts[curve, cut] - f * x[curve]) / (1 - f)
        below = self._rest_below(limits, x[curve], sd[curve], final / (1 - f))
        changes = np.where(wins[curve, cut], 1, -1) * weights[curve] * below
        total = np.bincount(result, weights * wins[:, -1], count)
        return total + np.bincount(result[curve], changes, count)

    def _rest_below(self, limits: Array, x: Array, sd: Array, variance: float) -> Array:
        """P(y < limit | x, σ), where y has the variance σ² × `variance`."""
        found, prior = np.empty((len(x), 1)), self.now.prior
        for some in prior.batches(len(x)):
            self.now.progress(0)
            belief, sds = prior.belief, sd[some, None]
            if self.variance < np.inf:
                data = NormalEstimate(x[some, None], sds * self.variance**0.5)
                belief = update(belief, data).distribution
            se = sds * variance**0.5
            found[some] = predictive_between(belief, -np.inf, limits[some, None], se, REAL)
        return found.ravel()


def _succeeds_between(
    boundary: BoundaryCurves, cuts: Array, x: Array, least: Array, growth: float, se: Array
) -> Array:
    """Whether each piece of each hyperbola succeeds, judged at its end nearest to x."""
    ends = np.pad(cuts, ((0, 0), (1, 1)), constant_values=((0, 0), (-np.inf, np.inf)))
    low, high = ends[:, :-1], ends[:, 1:]
    margin = np.fmin((high - low) / 2, se[:, None] / 4)
    at = np.minimum(np.maximum(x[:, None], low + margin), high - margin)
    at = np.fmax.accumulate(np.where(np.isfinite(at), at, np.nan), axis=1)  # past the padding
    s = np.sqrt(least[:, None] + growth * (at - x[:, None]) ** 2)
    return verdicts_at(at.ravel(), *boundary.at(s.ravel())).reshape(at.shape) == SUCCESS
