"""Adaptive Chebyshev interpolation of a costly function, by its logarithm.

A log density is far smoother than the density, so a few panels cover it; and an absolute error in
the log is a relative error in the density, however small that is. A density is sampled at once,
wherever it has mass. A likelihood, whose prior is not known yet, is sampled where it is read.
"""

from collections.abc import Callable, Sequence

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import (
    NODES,
    SIZE,
    TO_COEFFICIENTS,
    PiecewiseChebyshev,
    nodes_between,
    truncation_error,
)
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.refinement import NOTHING, Cuts, Panels, further_edges, refine

# How far below its peak, in log probability, a density is followed.
BODY = 26.0  # enough for absolute accuracy: e^-26 is 5e-12
DEEP = 750.0  # all that a float can hold

# On the last coefficients of a logarithm, so relative: a margin on six significant digits.
TOLERANCE = 4e-8
_FAINT_TOLERANCE = 4e-7  # where there is little mass
_MOST_PANELS = 400  # more would only chase rounding noise
_ENDLESS = 1e11  # a density that has not died away by here never does
_DIED_AWAY = 16.0  # in log probability: 1e-7. The tail of a Cauchy is near e^-25 by then.
_SEARCH = np.array([3.0, 30, 1000])  # how far past the first edges to look, if they hold no mass

# A lazy interpolant's first edges, in u. The last is beyond any float.
_RUNGS = np.array([1.6, 3.2, 5.5, 9, 15, 25, 45, 90, 180, 720])
_LADDER = np.concatenate([-_RUNGS[::-1], [0], _RUNGS])
_CROWD = 14  # fewer points than this in a panel are not worth its 17 nodes
_EPSILON = np.finfo(float).eps


class Diverges(Exception):
    """The density has no finite total."""


@quiet
def interpolate_log_density(
    log_f: Callable[[Array], Array],
    bounds: tuple[float, float],
    edges: Array,
    depth: float,
) -> Panels | None:
    """Start from `edges`; add panels outwards, and cut them, down to `depth` below the peak.

    None if there is no mass.
    """

    def sample(member: Array, left: Array, right: Array) -> Panels:
        logs = np.fmax(log_f(nodes_between(left, right).ravel()), NOTHING).reshape(-1, SIZE)
        peak = logs.max(axis=1)
        if peak.max() == np.inf:
            raise Diverges
        return Panels(member, left, right, logs, peak, fit_errors(logs, peak, depth)[0])

    def choose_cuts(panels: Panels) -> Cuts:
        _, left, right, logs, peak, error = panels
        largest = (size := panels.log_size).max()
        faintness = largest - size
        tolerance = np.minimum(TOLERANCE * np.exp(faintness / 2), _FAINT_TOLERANCE)
        rough = error > tolerance + 2e-14 * np.abs(peak)
        # The nodes of a panel that spans a huge range of heights could miss the peak's width.
        rough |= (faintness < BODY) & ((logs < (peak - 100)[:, None]).sum(axis=1) > SIZE - 8)
        rough &= (faintness < depth) & (right - left > 1e-11 * np.abs(left))
        below, above = further_edges(panels.edges, logs, bounds, largest - depth)
        further = [below, above]
        for end, edge in ((0, left[0]), (-1, right[-1])):
            if len(further[end]) and abs(edge) > _ENDLESS:
                if faintness[end] < _DIED_AWAY:
                    raise Diverges
                further[end] = further[end][:0]  # a power of z, which would never reach `depth`
        return Cuts(np.where(rough, 4, 1), further[0], further[1])

    if not bounds[0] < bounds[1]:
        return None
    edges = distinct_edges(edges, bounds, 1.0)
    for _ in range(2):
        first = sample(np.zeros(len(edges) - 1, int), edges[:-1], edges[1:])
        if first.peak.max() > NOTHING:
            return refine(sample, first, choose_cuts, _MOST_PANELS)
        # Limits keep the mass elsewhere, if there is any.
        wider = np.concatenate([edges[0] - _SEARCH, edges, edges[-1] + _SEARCH])
        edges = distinct_edges(wider, bounds, 1.0)
    return None


def distinct_edges(edges: Array, bounds: tuple[float, float], width: float) -> Array:
    """Sorted and within bounds. If all are beyond one, a panel of this width is put there."""
    kept = np.array(sorted({*np.minimum(np.maximum(edges, bounds[0]), bounds[1]).tolist()}))
    return kept if len(kept) > 1 else np.unique(np.clip(kept + [-width, 0, width], *bounds))


def fit_errors(logs: Array, peak: Array, depth: float) -> tuple[Array, Array]:
    """The error of each panel's polynomial, and whether that is of the density and not its log."""
    logs = logs - peak[:, None]
    error = truncation_error(logs)[:, 0]
    # Where a limit brings the density down to 0, its log has no polynomial.
    plain = np.maximum(logs[:, 1] - logs[:, 0], logs[:, -2] - logs[:, -1]) > 10
    if depth > BODY or not np.count_nonzero(plain):
        return error, np.zeros(len(error), bool)
    plain_error = truncation_error(np.exp(logs))[:, 0]
    plain &= plain_error < np.minimum(error, _FAINT_TOLERANCE)
    return np.where(plain, plain_error, error), plain


class LazyInterpolant:
    """A log function of z, as polynomials on panels of u = asinh((z - centre) / spread).

    A panel is fitted when several points first fall in it, and is halved if the fit is poor.
    Lone points are computed exactly, so a kink or a pole ends in exact values, not in a bad fit.
    """

    def __init__(
        self,
        exact: Callable[[Array], Array],
        landmarks: Sequence[Landmark],
        tolerance: float = TOLERANCE,
        crowd: int = _CROWD,
    ) -> None:
        """`exact` takes and gives a column. A node lies on each landmark, so no peak is missed."""
        self.exact, self.tolerance, self.crowd = exact, tolerance, crowd
        self.centre, self.spread = min(landmarks, key=lambda mark: mark[1])
        far = [at for at, spread in landmarks if abs(at - self.centre) > spread]
        edges = np.unique(np.concatenate([_LADDER, self._to_u(np.array(far))]))
        # NaN until fitted. It is replaced whole, as the window and the worker may both be reading.
        self._fitted = PiecewiseChebyshev(edges, np.full((len(edges) - 1, SIZE), np.nan))

    def _to_u(self, z: Array) -> Array:
        return np.arcsinh((z - self.centre) / self.spread)

    @quiet
    def __call__(self, z: Array) -> Array:
        shape, z = np.shape(z), np.ravel(z)
        u, fitted = self._to_u(z), self._fitted
        bare = np.isnan(fitted.coefficients[:, 0])[fitted.panel_of(u)]
        if not np.count_nonzero(bare):
            return fitted(u).reshape(shape)
        points, copies = np.unique(z[bare], return_inverse=True)
        fitted, lone, found = self._fit_around(fitted, points)
        self._fitted, logs = fitted, fitted(u)
        logs[bare] = np.where(lone[copies], found[copies], logs[bare])
        return logs.reshape(shape)

    def _fit_around(
        self, fitted: PiecewiseChebyshev, points: Array
    ) -> tuple[PiecewiseChebyshev, Array, Array]:
        """With panels fitted where these rising points crowd; which are lone; and their values."""
        u = self._to_u(points)
        lone, found = np.zeros(len(u), bool), np.empty(len(u))

        def sample(member: Array, left: Array, right: Array) -> Panels:
            """A panel with no crowd stays NaN, and its points share the one call of `exact`."""
            first, stop = u.searchsorted(left), u.searchsorted(right)
            crowded = stop - first >= self.crowd
            few = first[:, None] + np.arange(self.crowd)
            few = few[(few < stop[:, None]) & ~crowded[:, None]]
            z = self.centre + self.spread * np.sinh(
                left[:, None] + (right - left)[:, None] * (NODES + 1) / 2
            )
            values = self.exact(np.append(z[crowded], points[few])[:, None])[:, 0]
            logs, count = np.full(z.shape, np.nan), SIZE * np.count_nonzero(crowded)
            logs[crowded], found[few], lone[few] = (
                values[:count].reshape(-1, SIZE),
                values[count:],
                True,
            )
            # Halving cannot remove the rounding of a huge logarithm, or of z itself.
            slope = np.ptp(logs, axis=1) / (z[:, -1] - z[:, 0])
            rounding = 8 * _EPSILON * (np.abs(logs).max(axis=1) + slope * np.abs(z).max(axis=1))
            error = truncation_error(logs)[:, 0] - rounding
            error[crowded & np.isnan(error)] = np.inf
            return Panels(member, left, right, logs, logs.max(axis=1), error)

        def choose_cuts(panels: Panels) -> Cuts:
            return Cuts(np.where(panels.error > self.tolerance, 2, 1))

        edges, bare = fitted.edges, np.bincount(fitted.panel_of(u)).nonzero()[0]
        panels = refine(
            sample, sample(0 * bare, edges[bare], edges[bare + 1]), choose_cuts, _MOST_PANELS
        )
        good = (panels.error <= self.tolerance)[:, None]
        lefts = np.append(np.delete(edges[:-1], bare), panels.left)
        rows = (
            np.delete(fitted.coefficients, bare, axis=0),
            np.where(good, panels.logs @ TO_COEFFICIENTS, np.nan),
        )
        order = lefts.argsort(kind="stable")
        fitted = PiecewiseChebyshev(np.append(lefts[order], edges[-1]), np.vstack(rows)[order])
        # Where the function is noise, the halving ends with crowds still unfitted.
        if (rest := np.isnan(fitted.coefficients[fitted.panel_of(u), 0]) & ~lone).any():
            found[rest], lone[rest] = self.exact(points[rest, None])[:, 0], True
        return fitted, lone, found
