"""Shrinkage that leaves the treatment adjusted, by an unshrunk propensity score.

Shrinking a confounder's effect hands the rest of it to the treatment: regularisation-induced
confounding. Only the combination of predictors that goes with the treatment can do that. So that
combination, the score x · γ, gets a coefficient ω with a belief of its own, and each shrunk
coefficient is  β = its shrunk part + ω γ.
"""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array, log_sum
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.regression.families.family import OutcomeFamily
from bayesdesk.stats.regression.fit import RegressionFit

# Ratios of the treatment's explained to unexplained variance, from none to nearly all.
_SIGNALS = np.geomspace(1e-3, 1e3, 61)
_BALANCED = 1e-9  # the score's SD, in the treatment's; below it, the score is only rounding


@frozen
class PropensityScore:
    slopes: Array  # γ, scaled so that the score has an SD of 1; 0 if the groups are balanced
    family: OutcomeFamily  # with the score as a last column

    @classmethod
    def of(
        cls, family: OutcomeFamily, treatment: int, columns: list[int], spreads: Array
    ) -> "PropensityScore":
        """The score from a ridge regression of one column on these others. No outcome is used."""
        slopes = np.zeros(family.x.shape[1])
        sizes = family.n
        if columns and sizes.sum():
            table = family.x[:, [treatment, *columns]]
            table = (table - np.average(table, axis=0, weights=sizes)) * np.sqrt(sizes)[:, None]
            x = table[:, 1:] / spreads[columns]
            slopes[columns] = _ridge(x, table[:, 0], sizes.sum()) / spreads[columns]
        return cls(slopes, family.with_x(np.column_stack([family.x, family.x @ slopes])))


def _ridge(x: Array, t: Array, patients: float) -> Array:
    """The slopes of t on x, both centred, scaled so that the fitted values have an SD of 1.

    If the slopes are normal with r times the noise's variance, t has the variances 1 + r s² along
    x's singular vectors. log r is its posterior mean, under a half-Cauchy prior on √signal.
    """
    u, s, v = np.linalg.svd(x, full_matrices=False)
    along, total = u.T @ t, t @ t
    if not np.linalg.norm(along * s) > _BALANCED * total**0.5 * np.linalg.norm(s):
        return np.zeros(x.shape[1])
    ratios = _SIGNALS * patients / (s @ s)
    variances = 1 + ratios[:, None] * s**2
    left = total - (along**2 * (1 - 1 / variances)).sum(axis=1)
    logs = -(np.log(variances).sum(axis=1) + (patients - 1) * np.log(left)) / 2
    logs += np.log(np.sqrt(_SIGNALS) / (1 + _SIGNALS))
    ratio = np.exp(np.exp(logs - log_sum(logs)) @ np.log(ratios))
    slopes = (along * s / (1 + ratio * s**2)) @ v
    return slopes * patients**0.5 / np.linalg.norm(x @ slopes)


class ScoredFit(RegressionFit):
    """A fit with the score as one more column, asked about in terms of the others."""

    def __init__(self, wider: RegressionFit, slopes: Array) -> None:
        super().__init__(wider.model)
        self.wider, self.slopes, self.method = wider, slopes, wider.method

    def _scored(self, rows: Array) -> Array:
        return np.concatenate([rows, (rows @ self.slopes)[..., None]], axis=-1)

    def _marginal(self, slot: int) -> Distribution:
        if slot < len(self.slopes):
            return self.combination(np.eye(1, len(self.slopes), slot)[0])
        return self.wider.marginal(slot)

    @property
    def log_evidence(self) -> float:
        return self.wider.log_evidence

    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        return self.wider.combination(self._scored(row), scale)

    def plus_residual(self, row: Array) -> Distribution:
        return self.wider.plus_residual(self._scored(row))

    def average_difference(
        self, treated: Array, untreated: Array, weights: Array, progress: Progress = unwatched
    ) -> Distribution:
        arms = self._scored(treated), self._scored(untreated)
        return self.wider.average_difference(*arms, weights, progress)

    def band(self, rows: Array, level: float) -> Array:
        return self.wider.band(self._scored(rows), level)

    def expected(self, rows: Array) -> Array:
        return self.wider.expected(self._scored(rows))

    def without_each(self, progress: Progress) -> tuple[Array, Array, Array]:
        return self.wider.without_each(progress)

    def _positive(self, slot: int) -> Distribution:
        return self.wider._positive(slot)

    def _part_weights(self, slot: int) -> Array:
        return self.wider._part_weights(slot)
