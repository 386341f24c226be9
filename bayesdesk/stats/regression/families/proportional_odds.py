"""Proportional odds (McCullagh, 1980): P(level k or better) = expit(cut k + x · β).

The cuts are those of the average patient. Her probabilities are Dirichlet(1, …, 1), which is a
logistic prior on each cut, with their order. A level that nobody reached has no cut.
"""

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.rescaling import change_of_variable
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, quiet
from bayesdesk.stats.numerics.scales import REAL, UNIT
from bayesdesk.stats.regression.design import DesignMatrix
from bayesdesk.stats.regression.families.family import Block, OutcomeFamily
from bayesdesk.stats.regression.families.logistic import Logistic
from bayesdesk.stats.regression.families.separation import Separation

_LOGISTIC = change_of_variable(Beta(1.0, 1.0), UNIT, REAL)
# Below this gap, its log is carried on as a parabola, so that Newton's method can start from 0.
_LEAST_GAP = 1e-10


class _Margins(Logistic):
    """Σ count · log expit(row · β), for rows that have no intercept."""

    def __init__(self, rows: Array, counts: Array) -> None:
        # With its negative, each column has a mean of 0, so centring loses nothing.
        self.design = DesignMatrix(np.vstack([rows, -rows]), intercept=False)
        self.signed, self.counts = self.design.basis[: len(rows)], counts


class ProportionalOdds(OutcomeFamily):
    """A level between the cuts a < b has σ(b + x·β) σ(−a − x·β) (1 − e^−(b − a)).

    So each patient is one or two rows of a logistic regression, and each gap has one more term.
    """

    def __init__(self, x: Array, levels: Array, n: Array) -> None:
        """`levels` are numbers that rise from the best to the worst."""
        self.x, self.y, self.n = x, levels, n
        self._rank = np.unique(levels[n > 0], return_inverse=True)[1]
        sizes = np.bincount(self._rank, n[n > 0])
        self._cuts, self._between = max(len(sizes) - 1, 0), sizes[1:-1]
        self._to_gaps = np.diff(np.eye(x.shape[1] + self._cuts)[x.shape[1] :], axis=0)

    @property
    def blocks(self) -> dict[str, Block]:
        return {"cut points": Block(tuple(f"cut[{k + 1}]" for k in range(self._cuts)), REAL)}

    @property
    def own_priors(self) -> dict[str, Distribution]:
        return dict.fromkeys(self.parameters, _LOGISTIC)

    @lazy
    def _margins(self) -> _Margins:
        x, n, rank = self.x[self.n > 0], self.n[self.n > 0], self._rank
        if not self._cuts:
            return _Margins(x[:0], n[:0])
        x, unit = x - x[0], np.eye(self._cuts)  # so that a constant column is exactly 0
        x = x - n @ x / n.sum()
        upper, lower = rank < self._cuts, rank > 0
        rows = np.block([[x[upper], unit[rank[upper]]], [-x[lower], -unit[rank[lower] - 1]]])
        rows, index = distinct_rows(rows)
        return _Margins(rows, np.bincount(index, np.append(n[upper], n[lower])))

    @lazy
    def design(self) -> DesignMatrix:
        return self._margins.design

    @lazy
    def separation(self) -> Separation:
        return self._margins.separation

    def with_x(self, x: Array) -> "ProportionalOdds":
        return ProportionalOdds(x, self.y, self.n)

    @quiet
    def _gaps(self, beta: Array) -> tuple[Array, Array, Array]:
        """Each gap's log(1 − e^−gap), its slope and its curvature."""
        gaps = beta @ self._to_gaps.T
        least = np.maximum(gaps, _LEAST_GAP)
        short, slope = least - gaps, 1 / np.expm1(least)
        bend = slope * (1 + slope)
        logs = np.log(-np.expm1(-least)) - short * (slope + short * bend / 2)
        return logs, slope + short * bend, bend

    def log_likelihood(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        margins = self._margins.log_likelihood(beta, log_sds, progress)
        return margins + self._gaps(beta)[0] @ self._between

    def gradient(self, beta: Array, log_sds: Array) -> Array:
        slopes = self._gaps(beta)[1] * self._between
        return self._margins.gradient(beta, log_sds) + slopes @ self._to_gaps

    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        value, gradient, rows = self._margins.expand(beta, log_sds)
        logs, slopes, bends = (each * self._between for each in self._gaps(beta))
        rows = np.vstack([rows, np.sqrt(bends)[:, None] * self._to_gaps])
        return value + logs.sum(), gradient + slopes @ self._to_gaps, rows
