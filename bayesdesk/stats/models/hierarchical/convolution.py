"""The density of a true effect, Σ weight · Normal(θ; mu, tau), from weights on the grid.

Where tau is small beside a panel, the normal curve would slip between the nodes. There the
panel's polynomial is integrated against it exactly. Where it is large, fewer nodes will do.
"""

from functools import cache

import numpy as np
from numpy.polynomial import chebyshev, polynomial
from scipy import special

from bayesdesk.stats.models.hierarchical.grid import PosteriorGrid
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import DEGREE, NODES, SIZE, WEIGHTS
from bayesdesk.stats.numerics.mesh import Mesh

# From the moments of t on a panel to the factor for each node's weight.
_FROM_MOMENTS = np.linalg.inv(polynomial.polyvander(NODES, DEGREE)) / WEIGHTS
# Sizes of tau, in half-widths of a panel, and the nodes that are enough from each size up.
# These and the thresholds below are checked by the meta-analysis tests, against brute force.
_NARROW = 0.45
_FEWER = ((_NARROW, 13), (0.7, 10), (1.1, 8), (2.0, 6), (4.5, 5), (10.0, 4))
_TINY, _TINY_NODES = 0.2, 8  # all values of tau below this size are gathered onto so many
_REACH = 8.5  # SDs: a normal curve has fallen to 2e-16
_NEGLIGIBLE = 3e-15  # a block with less probability is left out
_MOST_CELLS = 24_000  # at one time, so that they stay in the processor's cache
_ROOT_TWO_PI = np.sqrt(2 * np.pi)


def _gathered(t: Array, count: int) -> tuple[Array, Array]:
    """Gauss–Legendre nodes in −1 to 1, and the matrix that moves weights at t onto them.

    The weighted sum of any polynomial of degree below `count` stays as it was.
    """
    nodes, inverse = _legendre(count)
    return nodes, np.cos(np.arccos(t)[:, None] * np.arange(count)) @ inverse


@cache
def _legendre(count: int) -> tuple[Array, Array]:
    """The nodes, and the matrix from values there to Chebyshev coefficients."""
    nodes = np.polynomial.legendre.leggauss(count)[0]
    return nodes, np.linalg.inv(chebyshev.chebvander(nodes, count - 1))


_GATHERINGS = [_gathered(NODES, count) for _, count in _FEWER]


class NormalConvolution:
    """That sum as a function of θ, for a stack of weights."""

    def __init__(self, grid: PosteriorGrid, weights: Array, reach: float = _REACH) -> None:
        """`weights` is like `grid.masses`, but may have other members.

        Each curve is followed for `reach` SDs at least.
        """
        tau, masses, members = np.maximum(grid.tau, 1e-140), grid.masses.max(axis=0), len(weights)
        # For each panel: its middle, half-width, small values of tau, and their weights.
        self._panels: list[tuple[float, float, Array, Array]] = []
        if grid.mu_mesh is None:
            row, column = (masses > _NEGLIGIBLE / SIZE).nonzero()
            mu, sd, wide = grid.mu[column], tau[row], weights[:, row, column]
        else:
            mu, sd, wide = self._by_panel(grid.mu_mesh, tau, masses, weights)
        # (θ − mu) / sd comes from one matrix product. It is measured from near mu, to keep digits.
        self._origin = mu[sd.argmin()] if len(mu) else 0.0
        self._scores = np.column_stack([1 / sd, (self._origin - mu) / sd]) / np.sqrt(2)
        self._lows, self._highs = mu - reach * sd, mu + reach * sd
        self._wide = wide.reshape(members, len(mu)) / (_ROOT_TWO_PI * sd)

    def _by_panel(self, mesh: Mesh, tau: Array, masses: Array, weights: Array) -> list[Array]:
        """Keep the narrow curves for later, and give the centre, SD and weights of the rest."""
        members, halves = len(weights), mesh.halves
        top = _TINY * halves.min()
        tiny = int(np.cumprod(tau < top).sum())  # they come first
        if tiny > _TINY_NODES and not {*mesh.bounds} & {*mesh.edges.tolist()}:
            # With no limit to cut the density off, the result is all but a polynomial in tau².
            # This takes a timeline of 33 studies from 17 ms to 14.
            nodes, move = _gathered(2 * (tau[:tiny] / top) ** 2 - 1, _TINY_NODES)
            tau = np.append(top * np.sqrt((nodes + 1) / 2), tau[tiny:])
            weights = np.concatenate([move.T @ weights[:, :tiny], weights[:, tiny:]], axis=1)
            masses = np.vstack([np.abs(move.T) @ masses[:tiny], masses[tiny:]])
        # A block is one value of tau with one panel of mu.
        sizes = masses.reshape(len(tau), -1, SIZE).sum(axis=2).T
        panel, row = (sizes > _NEGLIGIBLE).nonzero()
        blocks, middles = weights.reshape(members, len(tau), -1, SIZE), mesh.edges[:-1] + halves
        sort = np.searchsorted([size for size, _ in _FEWER], tau[row] / halves[panel]) - 1
        for each in np.unique(panel[sort < 0]).tolist():
            rows, half = row[(sort < 0) & (panel == each)], halves[each]
            by_power = (blocks[:, rows, each] @ _FROM_MOMENTS.T / half).swapaxes(1, 2)
            self._panels.append(
                (middles[each], half, tau[rows] / half, by_power.reshape(members, -1))
            )
        found = []
        for index, (nodes, move) in enumerate(_GATHERINGS):
            rows, panels = row[sort == index], panel[sort == index]
            mu = middles[panels, None] + halves[panels, None] * nodes
            moved = (blocks[:, rows, panels].reshape(-1, SIZE) @ move).reshape(members, mu.size)
            found.append((mu.ravel(), tau[rows].repeat(len(nodes)), moved))
        return [np.concatenate(parts, axis=-1) for parts in zip(*found, strict=True)]

    @quiet
    def __call__(self, theta: Array) -> Array:
        """The density at each θ, which must be in rising order: a row for each member."""
        found = np.zeros((len(self._wide), len(theta)))
        terms = np.array([theta - self._origin, np.ones(len(theta))])
        step = max(_MOST_CELLS // len(theta), 1)
        starts = np.arange(0, len(self._scores), step)
        firsts = theta.searchsorted(np.minimum.reduceat(self._lows, starts)).tolist()
        lasts = theta.searchsorted(np.maximum.reduceat(self._highs, starts)).tolist()
        for start, first, last in zip(starts.tolist(), firsts, lasts, strict=True):
            some = slice(start, start + step)
            cells = self._scores[some] @ terms[:, first:last]
            cells *= cells
            np.negative(np.minimum(cells, 400, out=cells), out=cells)
            found[:, first:last] += self._wide[:, some] @ np.exp(cells, out=cells)
        if not self._panels:
            return found
        nears, places, spreads = [], [], []
        for middle, half, sd, _ in self._panels:
            t = (theta - middle) / half
            nears.append((np.abs(t) < 1 + _REACH * sd.max()).nonzero()[0])
            places.append(np.tile(t[nears[-1]], len(sd)))
            spreads.append(sd.repeat(len(nears[-1])))
        moments = _moments(np.concatenate(places), np.concatenate(spreads))
        pieces = np.split(moments, np.cumsum([len(each) for each in places])[:-1], axis=1)
        for near, piece, (_, _, sd, by_power) in zip(nears, pieces, self._panels, strict=True):
            found[:, near] += by_power @ piece.reshape(SIZE * len(sd), len(near))
        return found


def _moments(mean: Array, sd: Array) -> Array:
    """Row n is M_n = ∫ tⁿ φ(t) dt from −1 to 1, where φ is the normal density.

    By parts, M_n = mean M_(n−1) + sd² ((n − 1) M_(n−2) − [tⁿ⁻¹ φ]).
    """
    variance, size = sd**2, np.abs(mean)
    near = size < 1 + _REACH * sd  # further off, the recurrence would magnify its rounding
    upper, lower = (
        near * sd / _ROOT_TWO_PI * np.exp(-np.minimum((end - mean) ** 2 / variance, 200) / 2)
        for end in (1, -1)
    )
    ends = upper + lower, upper - lower  # for even n, and for odd
    found = np.empty((SIZE, len(mean)))
    found[0] = near * (special.ndtr((1 - size) / sd) - special.ndtr((-1 - size) / sd))
    found[1] = mean * found[0] - ends[1]
    for n in range(2, SIZE):
        found[n] = mean * found[n - 1] + (n - 1) * variance * found[n - 2] - ends[n % 2]
    return found
