"""Marginal posteriors of the random-effects model, from densities tabulated on shared panels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Bounded, Moments
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity
from bayesdesk.stats.distributions.normal_mixture import NormalMixture
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.chebyshev import (
    NODES,
    SIZE,
    WEIGHTS,
    interpolation_matrix,
    truncation_error,
)
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.mesh import Mesh, tabulate
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale

# A log density is smoother than the density, whose table needs this many panels for each.
_PARTS = 3
_FINER = interpolation_matrix(((NODES + 1 + 2 * np.arange(_PARTS)[:, None]) / _PARTS - 1).ravel()).T
_FIRST_EDGES = np.array([-24, -11, -5, -2.2, -0.7, 0.7, 2.2, 5, 11, 24])  # a guess, to be refined
_LEFT_OUT = 1e-18  # a node's probability, below which a partial density may be far too low
_SMALL_TAIL = 1e-6  # below this, the panels do not hold six digits of a tail

# The tail below (side 0) or above (1) a value on the working scale, for these members.
FarTail = Callable[[float, int, Array], Array]


def sharpened(
    far_tail: FarTail | None,
    z: Array,
    below: Array,
    bounds: tuple[float, float] = (-np.inf, np.inf),
) -> tuple[Array, Array]:
    """Both tails, from a row of `below` for each member. Small ones are integrated afresh."""
    inside = (z > bounds[0]) & (z < bounds[1])
    below = np.where(inside, below, 1.0 * (z >= bounds[1]))
    tails = below, 1 - below
    if far_tail and z.ndim == 1:
        for side in (0, 1):
            small = (tails[side] < _SMALL_TAIL) & inside
            for column in np.flatnonzero(small.any(axis=0)):
                rows = small[:, column].nonzero()[0]
                tails[side][rows, column] = far_tail(z[column], side, rows)
                tails[1 - side][rows, column] = 1 - tails[side][rows, column]
    return tails


@dataclass(eq=False)
class TabulatedStack(Bounded):
    """A stack of densities on one mesh.

    Member m is at z = centre[m] + spread[m] × the position along the mesh.
    """

    scale: Scale
    mesh: Mesh
    densities: Array  # at the nodes of the mesh, a row for each member
    bounds: tuple[float, float] = (-np.inf, np.inf)
    centre: Number = 0.0
    spread: Number = 1.0
    partial: bool = False  # the density lacks what the grid's faintest corners would add
    # Where the far tails matter, the model can do better than the panels.
    far_tail: FarTail | None = None
    far_moments: Callable[[], Moments] | None = None
    log_f: Callable[[int, Array], Array] | None = None  # a member's log kernel, at any z
    # The last that were found. A forest plot asks every member for the same ones, and
    # sharing them saves 2 ms of a drag's frame with 33 studies.
    _quantiles: tuple[bytes, Array] = (b"", np.zeros(0))

    @classmethod
    def of_mixture(cls, stack: NormalMixture) -> "TabulatedStack":
        """Tabulate a stack of normal mixtures. Standardised, they can share panels."""
        middle, unit, standard = stack.standardised
        mesh, density = tabulate(standard.summed_log_kernel, Mesh(_FIRST_EDGES))

        def log_f(index: int, z: Array) -> Array:
            return stack.take(np.array([index])).summed_log_kernel(z)[0]

        return cls(stack.scale, mesh, density, centre=middle, spread=unit, log_f=log_f)

    @lazy
    def cuts(self) -> Array:
        return self.centre + self.spread * self.mesh.edges + np.zeros((len(self.densities), 1))

    @lazy
    def logs(self) -> Array:
        return np.log(self.densities / self.spread + 1e-300).reshape(len(self.densities), -1, SIZE)

    @lazy
    def table(self) -> DensityTable:
        logs, count = self.logs, len(self.logs)
        # The cap is for faint panels, which no polynomial need fit.
        finer = np.minimum(logs @ _FINER, logs.max(axis=2, keepdims=True) + 1)
        half = (self.cuts[:, 1:] - self.cuts[:, :-1]) / (2 * _PARTS)
        heights = (np.exp(finer) * half[..., None]).reshape(count, -1, SIZE)
        heights /= (heights @ WEIGHTS).sum(axis=1)[:, None, None]
        left = self.cuts[:, :-1, None] + 2 * half[..., None] * np.arange(_PARTS)
        member, heights = np.arange(count).repeat(heights.shape[1]), heights.reshape(-1, SIZE)
        return DensityTable(
            True, member, left.ravel(), half.repeat(_PARTS), heights, np.zeros(count)
        )

    def log_kernel(self, z: Array) -> Array:
        rows = np.broadcast_to(z, (len(self.densities), z.shape[-1]))
        return np.array([self.member(index).log_kernel(row) for index, row in enumerate(rows)])

    def landmarks(self) -> list[Landmark]:
        low, middle, high = np.hsplit(self.table.quantile(np.array([0.16, 0.5, 0.84])), 3)
        return [(middle, (high - low) / 2)]

    def quantile_z(self, p: Array) -> Array:
        asked, found = self._quantiles
        if p.ndim > 1 or asked != p.tobytes():
            found = self.table.quantile(p)
            self._quantiles = p.tobytes() * (p.ndim == 1), found
        return found

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        return sharpened(self.far_tail, z, self.table.cdf(z), self.bounds)

    @lazy
    @quiet
    def tabled_moments(self) -> list[list[float]]:
        """Each member's mean and SD; NaN where the panels cannot be trusted to hold them."""
        count = len(self.densities)
        x = self.scale.to_x(self.table.nodes).reshape(count, -1)
        weights = self.table.weights.reshape(count, -1)
        mean = (weights * x).sum(axis=1)
        squares = weights * (x - mean[:, None]) ** 2
        variance = squares.sum(axis=1)
        held = np.maximum(squares[:, 0], squares[:, -1]) < 1e-9 * variance
        if self.partial:  # it is of a ratio, so the mean's terms are positive too
            terms, faint = np.array([weights * x, squares]), weights < _LEFT_OUT
            held = (terms * faint).sum(axis=2) + 1e2 * terms[..., -1] < 1e-6 * terms.sum(axis=2)
        return np.where(held, [mean, np.sqrt(variance)], np.nan).T.tolist()

    @lazy
    def _rough(self) -> Array:
        return truncation_error(self.logs)[..., 0] > 1e-2

    def member(self, index: int) -> "TabulatedMarginal":
        rough = self._rough[index]
        own = self.cuts[index], self.logs[index], rough, np.zeros(len(rough), bool)
        log_f = self.log_f and partial(self.log_f, index)
        return TabulatedMarginal(self.scale, self.bounds, *own, log_f, self, index)


@frozen
class TabulatedMarginal(InterpolatedDensity):
    """One member of a `TabulatedStack`."""

    stack: TabulatedStack
    index: int

    @lazy
    def table(self) -> DensityTable:
        whole, count = self.stack.table, _PARTS * len(self.logs)
        own = slice(self.index * count, (self.index + 1) * count)
        parts = whole.left[own], whole.half_width[own], whole.heights[own]
        return DensityTable(False, np.zeros(count, int), *parts, np.zeros(1))

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        if self.stack.far_tail is None:
            return super().tails_z(z)
        flat = np.ravel(z)
        below, above = sharpened(self.stack.far_tail, flat, self.table.cdf(flat)[None], self.bounds)
        return below.reshape(np.shape(z)), above.reshape(np.shape(z))

    def moments(self) -> Moments:
        if self.stack.far_moments:
            return self.stack.far_moments()
        mean, sd = (None if math.isnan(x) else x for x in self.stack.tabled_moments[self.index])
        return (mean, sd) if sd is not None or self.stack.partial else super().moments()

    def quantile_z(self, p: Array) -> Array:
        shared = p.ndim == 1 and len(p) <= 5 and len(self.stack.densities) > 1
        return self.stack.quantile_z(p)[self.index] if shared else super().quantile_z(p)
