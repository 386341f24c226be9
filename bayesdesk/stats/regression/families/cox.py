"""Cox regression: the partial likelihood, with Efron's ties.

With w = exp(x · β), event k = 0 … d − 1 of the d at one time has the risk set
R = Σ w over those at risk − (k / d) Σ w over those d, and log L = Σ over events of x · β − log R.
"""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet, slices
from bayesdesk.stats.regression.design import DesignMatrix
from bayesdesk.stats.regression.families.family import OutcomeFamily
from bayesdesk.stats.regression.families.separation import Separation

_CELLS = 200_000  # points × patients at once, so that they stay in the processor's cache
# With more cells than this, a cubic through some of the points is tried for the others. It must
# miss by no more than _CLOSE, which moves a probability far less than the draws' own error does.
_MANY_CELLS, _CLOSE, _POINTS_FOR_EACH_TERM = 20_000_000, 0.01, 6


class Cox(OutcomeFamily):
    def __init__(self, x: Array, event: Array, time: Array) -> None:
        self.x, self.event, self.time, self.n = x, event > 0, time, np.ones(len(x))
        # The latest come first, and at one time the censored, so each risk set is a first part.
        order = np.lexsort((self.event, -time))
        self._order = order[time[order] >= np.where(self.event, time, np.inf).min(initial=np.inf)]
        self._events = np.flatnonzero(self.event[self._order])  # their places in that order
        times = -time[self._order][self._events]
        first, last = times.searchsorted(times), times.searchsorted(times, "right") - 1
        # For each event: where its ties start and end in that order, and the share of them left.
        self._starts, self._ends = self._events[first], self._events[last] + 1
        self._left = (self._events + 1 - self._starts) / (self._ends - self._starts)

    @lazy
    def design(self) -> DesignMatrix:
        return DesignMatrix(self.x[self._order], intercept=False)

    @lazy
    def separation(self) -> Separation:
        """L never falls if each event's x · β is the highest of those at risk.

        By transitivity it is enough that each time's last event leads all back to the time after.
        """
        basis, leaders = self.design.basis, np.unique(self._ends) - 1
        everyone = np.arange(len(basis))
        led = basis[leaders[leaders.searchsorted(everyone)]] - basis
        tied = basis[self._events] - basis[self._ends - 1]
        rows = np.vstack([led, tied, np.diff(basis[leaders], axis=0)])
        return Separation(self.design, rows[np.abs(rows).max(axis=1, initial=0) > 1e-12])

    def with_x(self, x: Array) -> "Cox":
        return Cox(x, self.event, self.time)

    def _over_risk_sets(self, values: Array) -> Array:
        """For each event, the sum of values (in the last axis) over Efron's risk set."""
        sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
        np.cumsum(values, axis=-1, out=sums[..., 1:])
        whole = sums.take(self._ends, axis=-1)
        if self._left.min(initial=1) == 1:
            return whole
        return self._left * whole + (1 - self._left) * sums.take(self._starts, axis=-1)

    def _weights(self, points: Array) -> tuple[Array, Array]:
        """Each patient's w, over the largest; and Σ log w over the events."""
        logs = points @ self.design.basis.T
        logs -= logs.max(axis=-1, keepdims=True, initial=-np.inf)
        np.maximum(logs, -600, out=logs)  # no risk set may underflow
        return np.exp(logs), logs.take(self._events, axis=-1).sum(axis=-1)

    def _exact(self, points: Array, progress: Progress) -> Array:
        found = np.zeros(len(points))
        for part in slices(len(points), _CELLS // max(len(self._order), 1)):
            progress(part.start / len(points))
            weights, of_events = self._weights(points[part])
            found[part] = of_events - np.log(self._over_risk_sets(weights)).sum(axis=1)
        return found

    @quiet
    def log_likelihood(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        points = beta @ self.design.root.T
        needed = _POINTS_FOR_EACH_TERM * comb(points.shape[1] + 3, 3)
        is_large = len(points) * len(self._order) > _MANY_CELLS
        if not (is_large and 3 * needed < len(points) and np.isfinite(points).all()):
            return self._exact(points, progress)
        # The farthest points are summed exactly; the cubic is fitted to a spread of the rest.
        u = (points - np.median(points, axis=0)) / (points.std(axis=0) + 1e-300)
        order = (u**2).sum(axis=1).argsort()
        near, far = np.split(order, [len(order) * 49 // 50])
        some = near[(np.linspace(0, 1, needed) ** 0.5 * (len(near) - 1)).astype(int)]
        terms, exact = _cubic_terms(u), self._exact(points[some], progress)
        found = terms @ np.linalg.lstsq(terms[some], exact - exact[0], rcond=None)[0] + exact[0]
        if not np.abs(found[some] - exact).max() < _CLOSE:
            return self._exact(points, progress)
        found[far] = self._exact(points[far], progress)
        return found

    def _expected(self, weights: Array, scores: Array) -> Array:
        """Each patient's w times the sum of `scores` over the risk sets that she is in."""
        size, steps = weights.shape[-1], np.zeros((weights.shape[-1] + 1, *weights.shape[:-1]))
        np.add.at(steps, self._ends, (self._left * scores).T)
        np.add.at(steps, self._starts, ((1 - self._left) * scores).T)
        return weights * steps[::-1].cumsum(axis=0)[:size][::-1].T

    @quiet
    def gradient(self, beta: Array, log_sds: Array) -> Array:
        basis, root = self.design.basis, self.design.root
        weights, _ = self._weights(beta @ root.T)
        expected = self._expected(weights, 1 / self._over_risk_sets(weights))
        return (basis[self._events].sum(axis=0) - expected @ basis) @ root

    def _information(self, beta: Array, g: Array | float = 1.0) -> tuple[float, Array, Array]:
        """log L; each event's Schoenfeld residual; and Σ g × the covariance in each risk set."""
        basis = self.design.basis
        weights, of_events = self._weights(self.design.root @ beta)
        totals = self._over_risk_sets(weights)
        means = self._over_risk_sets(basis.T * weights) / totals
        squares = (basis.T * self._expected(weights, g / totals)) @ basis
        value = float(of_events - np.log(totals).sum())
        return value, basis[self._events] - means.T, squares - (means * g) @ means.T

    @quiet
    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        root = self.design.root
        value, residuals, information = self._information(beta)
        values, vectors = np.linalg.eigh(information)
        rows = np.sqrt(np.maximum(values, 1e-14 * values.max(initial=0) + 1e-30))[:, None]
        return value, residuals.sum(axis=0) @ root, rows * vectors.T @ root

    @quiet
    def proportionality(self, estimate: Array) -> Array:
        """For each coefficient, the p-value of Grambsch and Therneau's test that it is constant.

        It is the score test for a change with 1 − S(t−), at the maximum `estimate`.
        """
        ends, which, counts = np.unique(-self._ends, return_inverse=True, return_counts=True)
        g = 1 - np.append(1.0, np.cumprod(1 + counts / ends))[which]
        root, g = self.design.root, g - g.mean()
        (_, residuals, plain), (*_, cross), (*_, square) = (
            self._information(estimate, g**power) for power in range(3)
        )
        variance = root.T @ (square - cross @ np.linalg.pinv(plain) @ cross) @ root
        return special.chdtrc(1, (g @ residuals @ root) ** 2 / np.diag(variance))


def _cubic_terms(u: Array) -> Array:
    """Every product of up to three columns."""
    columns = np.vstack([np.ones(len(u)), u.T])
    i, j, k = np.array(list(combinations_with_replacement(range(len(columns)), 3))).T
    return (columns[i] * columns[j] * columns[k]).T
