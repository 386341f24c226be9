"""Chebyshev interpolation of a costly log function."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import DEGREE, NODES, TO_COEFFICIENTS, TO_POWERS
from bayesdesk.stats.numerics.quadrature import Landmark

_RUNGS = np.array([1.6, 3.2, 5.5, 9, 15, 25, 45, 90, 180, 720])
_LADDER = np.concatenate([-_RUNGS[::-1], [0], _RUNGS])
_TOLERANCE = 5e-8
_EPSILON = np.finfo(float).eps
_CROWD = 14  # fewer points than this in a cell are not worth a polynomial
_MOST_HALVINGS = 5  # in one call


class LazyInterpolant:
    """A log function of z, as Chebyshev polynomials on cells of u = asinh((z - centre) / spread).

    A cell is fitted when several points first fall in it, and is halved if the fit is poor.
    Lone points are computed exactly, so a kink or a pole ends in exact values, not in a bad fit.
    """

    def __init__(self, exact: Callable[[Array], Array], landmarks: Sequence[Landmark]) -> None:
        """`exact` takes and gives a column. A node lies on each landmark, so no peak is missed."""
        self.exact = exact
        self.centre, self.spread = min(landmarks, key=lambda mark: mark[1])
        far = [at for at, spread in landmarks if abs(at - self.centre) > spread]
        edges = np.unique(np.concatenate([_LADDER, self._to_u(np.array(far))]))
        # One value, replaced whole, because the window and the worker may both be reading.
        self._cells = edges, np.full((DEGREE + 1, len(edges) - 1), np.nan)

    def _to_u(self, z: Array) -> Array:
        return np.arcsinh((z - self.centre) / self.spread)

    @quiet
    def __call__(self, z: Array) -> Array:
        shape, z = np.shape(z), np.ravel(z)
        u = self._to_u(z)
        edges, coefficients = self._cells
        logs, waiting = np.empty(len(z)), np.ones(len(z), bool)
        for halvings in itertools.count():
            cell = edges[1:-1].searchsorted(u)
            bare = np.isnan(coefficients[0])[cell] & waiting
            if not bare.any():
                break
            crowds = np.bincount(edges[1:-1].searchsorted(np.unique(u[bare])), None, len(edges) - 1)
            chosen = (crowds >= _CROWD) & (halvings <= _MOST_HALVINGS)
            lone = bare & ~chosen[cell]
            few, copies = np.unique(z[lone], return_inverse=True)
            edges, coefficients, found = self._refine(edges, coefficients, chosen, few)
            logs[lone], waiting[lone] = found[copies], False
        self._cells = edges, coefficients
        cell, u = cell[waiting], u[waiting]
        t = 2 * (u - edges[cell]) / (edges[cell + 1] - edges[cell]) - 1
        total = coefficients[-1].take(cell)
        for row in coefficients[-2::-1]:  # Horner's rule
            total *= t
            total += row.take(cell)
        logs[waiting] = total
        return logs.reshape(shape)

    def _refine(
        self, edges: Array, coefficients: Array, chosen: Array, lone: Array
    ) -> tuple[Array, Array, Array]:
        """Fit or halve the chosen cells. The lone points share their one call of `exact`."""
        cells = chosen.nonzero()[0]
        middle, half = (edges[cells + 1] + edges[cells]) / 2, (edges[cells + 1] - edges[cells]) / 2
        z = self.centre + self.spread * np.sinh(middle[:, None] + half[:, None] * NODES)
        found = self.exact(np.concatenate([lone, z.ravel()])[:, None])[:, 0]
        logs = found[len(lone) :].reshape(z.shape)
        fitted = logs @ TO_COEFFICIENTS
        # Halving cannot remove the rounding of a huge logarithm, or of z itself.
        slope = np.ptp(logs, axis=1) / (z[:, -1] - z[:, 0])
        rounding = 8 * _EPSILON * (np.abs(logs).max(axis=1) + slope * np.abs(z).max(axis=1))
        good = np.abs(fitted[:, -2:]).sum(axis=1) - rounding < _TOLERANCE
        coefficients = coefficients.copy()
        coefficients[:, cells[good]] = (fitted[good] @ TO_POWERS).T
        if not good.all():
            edges = np.insert(edges, cells[~good] + 1, middle[~good])
            coefficients = np.insert(coefficients, cells[~good] + 1, np.nan, axis=1)
        return edges, coefficients, found[: len(lone)]
