"""The end of a trial of means whose SD is unknown, and the chance of success there.

A result is an estimate x and an observed SD s. From one size to a later one, the sum of squares
S = df × s² grows by (x' - x)² / (v - v') and by σ² times a χ², where σ² v is the estimate's
variance and σ is the true SD.
"""

import math
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import hermite_e

from bayesdesk.stats.distributions.updating import Updated
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.sequential.courses import chi_square
from bayesdesk.stats.sequential.landing import LandsBetween
from bayesdesk.stats.sequential.rules import SUCCESS, Rules
from bayesdesk.stats.sequential.sd_stage import SdStage
from bayesdesk.stats.sequential.sd_table import SdTable
from bayesdesk.stats.sequential.unknown_sd import Blends
from bayesdesk.stats.sequential.verdicts import ERRORS, Stage, at_the_end, never_sure

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.estimated import Scattered

_normal_rule = cache(hermite_e.hermegauss)
_CHI_NODES = 5
_SD_NODES = 10


class Ending(SdStage):
    def __init__(self, model: "Scattered", rules: Rules) -> None:
        super().__init__(model, rules, rules.stages[-1])
        self.wide_tables: dict[tuple[int, int], SdTable] = {}

    def _solve(self, blends: Blends) -> list[Stage]:
        return at_the_end(self.rules, self._scan(blends, ERRORS, [], 1e-8), blends.chance)

    def _later_sds(self, blends: Blends, lines: Array, z: Array) -> tuple[Array, Array]:
        """The final SD², if the estimate stayed where it is, by [result, true SD, node of χ²]."""
        rest = self.df - blends.df - (blends.variance < np.inf)
        scores, shares = _normal_rule(_CHI_NODES if rest > 0 else 1)
        so_far = blends.df * blends.observed[lines, None, None] ** 2
        squares = so_far + np.exp(2 * z)[..., None] * chi_square(rest, scores)
        return squares / max(self.df, 1), shares / shares.sum()

    def covering(self, blends: Blends, lines: Array, z: Array, weights: Array) -> SdTable:
        """The final boundaries, for every SD that these log SDs could lead to.

        Its ends are powers of 2, so that one prediction's work serves the next.
        """
        likely = weights > 1e-6
        least = self._later_sds(blends, lines, z)[0][likely]
        step = np.exp(2 * z[likely, None]) / max(self.df, 1)  # of the estimate
        low = math.floor(np.log2((least + 1e-4 * step).min()) / 2)
        high = math.ceil(np.log2((least + 25 * step).max()) / 2 + 0.25)
        if (low, high) not in self.wide_tables:
            sds = 2.0 ** np.arange(low, high + 1)
            self.wide_tables[low, high] = self.table(sds, None, blends.progress)
        return self.wide_tables[low, high]

    def win(self, blends: Blends, end: SdTable, x: Array, lines: Array) -> Array:
        """The predictive probability of success.

        Given σ and the χ², the final result lies on a curve, and the final estimate is
        f·x + (1 - f)·y, where f is the share of the information that is in, and y is the estimate
        from the rest. The chance that it lands on a piece of the curve is as for a known SD.
        """
        z, weights = blends.log_sds(x, lines, _SD_NODES)
        least, shares = self._later_sds(blends, lines, z)
        weights = weights[..., None] * shares
        result, node, _ = kept = (weights > 1e-9).nonzero()
        count, x, z, least, weights = len(x), x[result], z[result, node], least[kept], weights[kept]
        final = self.variance
        f = min(final / blends.variance, 1 - 1e-12)
        growth = f / (final * (1 - f) * max(self.df, 1))
        cuts = end.meetings(x, least, growth)
        wins = _succeeds_between(end, cuts, x, least, growth, np.exp(z) * final**0.5)
        # Success above the last cut, and then each change of verdict on the way down from there.
        total = np.bincount(result, weights * wins[:, -1], count)
        curve, cut = (wins[:, 1:] != wins[:, :-1]).nonzero()
        if len(curve):
            limits = ((cuts[curve, cut] - f * x[curve]) / (1 - f))[:, None]
            se = np.exp(z[curve, None]) * (final / (1 - f)) ** 0.5

            def below(posterior: Updated, piece: slice) -> list[Array]:
                news = LandsBetween(-np.inf, limits[piece], se[piece], REAL)
                return [news.chance(posterior.distribution)]

            [chances] = blends.given_sd(x[curve], z[curve], below)
            signs = np.where(wins[curve, cut], 1, -1)
            total += np.bincount(result[curve], signs * weights[curve] * chances, count)
        is_sure = end.is_decided and self.likely_table(blends.progress).is_decided
        return total.round() if is_sure else never_sure(total)

    def one_win(self, blends: Blends, estimate: float) -> float:
        blends, x, line = blends.or_known(self.model.sd), np.array([estimate]), np.zeros(1, int)
        end = self.covering(blends, line, *blends.log_sds(x, line, _SD_NODES))
        return float(self.win(blends, end, x, line)[0])


def _succeeds_between(
    end: SdTable, cuts: Array, x: Array, least: Array, growth: float, se: Array
) -> Array:
    """For each piece of each curve. A piece is judged at its end nearest to x, where it matters."""
    ends = np.pad(cuts, ((0, 0), (1, 1)), constant_values=((0, 0), (-np.inf, np.inf)))
    low, high = ends[:, :-1], ends[:, 1:]
    margin = np.fmin((high - low) / 2, se[:, None] / 4)
    at = np.minimum(np.maximum(x[:, None], low + margin), high - margin)
    at = np.fmax.accumulate(np.where(np.isfinite(at), at, np.nan), axis=1)  # past the padding
    s = np.sqrt(least[:, None] + growth * (at - x[:, None]) ** 2)
    return end.verdicts(at.ravel(), s.ravel()).reshape(at.shape) == SUCCESS
