"""A stack of distributions that is read from log densities on shared panels."""

import math
from abc import ABC
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution, Leaf, Moments
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.chebyshev import (
    NODES,
    SIZE,
    TO_COEFFICIENTS,
    WEIGHTS,
    interpolation_matrix,
    truncation_error,
)
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.mesh import Mesh
from bayesdesk.stats.numerics.scales import REAL, UNIT, Scale

# A log density is smoother than the density, whose table needs this many panels for each.
_PARTS = 3
_FINER = interpolation_matrix(((NODES + 1 + 2 * np.arange(_PARTS)[:, None]) / _PARTS - 1).ravel()).T
_SLOPE = np.polynomial.chebyshev.chebder(np.eye(SIZE), axis=1)
_TO_SLOPES = np.pad(_SLOPE, ((0, 0), (0, 1)))
_LEFT_OUT = 1e-18  # a node's probability, below which a partial density may be far too low
_SMALL_TAIL = 1e-6  # below this, the panels do not hold six digits of a tail

# The tail below (side 0) or above (1) a value on the working scale, for these members.
FarTail = Callable[[float, int, Array], Array]


def sharpened(
    far_tail: FarTail | None, z: Array, below: Array, bounds: tuple[float, float]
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


class OnlyStack(Distribution, ABC):
    def moments(self) -> Moments:
        raise TypeError("A stack has no moments: ask one of its members.")

    def split(self) -> tuple[None, None, float]:
        raise TypeError("A stack has no parts: ask one of its members.")

    def leaves(self, each_value: bool = False) -> list[Leaf]:
        return []


@dataclass(eq=False)
class Marginals(OnlyStack):
    """Member m is at z = centre[m] + spread[m] × the position along the line."""

    scale: Scale
    line: Mesh
    density: Array
    bounds: tuple[float, float] = (-np.inf, np.inf)
    centre: Number = 0.0
    spread: Number = 1.0
    partial: bool = False  # the density lacks what the grid's faintest corners would add
    # Where the far tails matter, the model can do better than the panels.
    far_tail: FarTail | None = None
    far_moments: Callable[[], Moments] | None = None
    _peaks: dict[float, Array] = field(default_factory=dict)
    _quantiles: tuple[bytes, Array] = (b"", np.zeros(0))  # the last, which every member asks for

    @lazy
    def edges(self) -> Array:
        return self.centre + self.spread * self.line.edges + np.zeros((len(self.density), 1))

    @lazy
    def logs(self) -> Array:
        return np.log(self.density / self.spread + 1e-300).reshape(len(self.density), -1, SIZE)

    @lazy
    def table(self) -> DensityTable:
        logs, count = self.logs, len(self.logs)
        # The cap is for faint panels, which no polynomial need fit.
        finer = np.minimum(logs @ _FINER, logs.max(axis=2, keepdims=True) + 1)
        half = (self.edges[:, 1:] - self.edges[:, :-1]) / (2 * _PARTS)
        heights = (np.exp(finer) * half[..., None]).reshape(count, -1, SIZE)
        heights /= (heights @ WEIGHTS).sum(axis=1)[:, None, None]
        left = self.edges[:, :-1, None] + 2 * half[..., None] * np.arange(_PARTS)
        member, heights = np.arange(count).repeat(heights.shape[1]), heights.reshape(-1, SIZE)
        return DensityTable(
            True, member, left.ravel(), half.repeat(_PARTS), heights, np.zeros(count)
        )

    def quantile(self, p: Array) -> Array:
        return self.scale.to_x(self.quantile_z(p))

    def quantile_z(self, p: Array) -> Array:
        asked, found = self._quantiles
        if p.ndim > 1 or asked != p.tobytes():
            found = self.table.quantile(p)
            self._quantiles = p.tobytes() * (p.ndim == 1), found
        return found

    def cdf(self, x: Array) -> Array:
        return self.table.cdf(self.scale.to_z(x))

    def tails(self, x: Array) -> tuple[Array, Array]:
        z = self.scale.to_z(x)
        return sharpened(self.far_tail, z, self.table.cdf(z), self.bounds)

    @lazy
    @quiet
    def tabled_moments(self) -> list[list[float]]:
        """Each member's mean and SD; NaN where the panels cannot be trusted to hold them."""
        count = len(self.density)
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

    def member(self, index: int) -> "Marginal":
        rough = self._rough[index]
        own = self.edges[index], self.logs[index], rough, np.zeros(len(rough), bool)
        return Marginal(self.scale, self.bounds, *own, self, index)

    @lazy
    def _derivatives(self) -> Array:
        """Chebyshev coefficients of the log density and its first two derivatives."""
        values = self.logs @ TO_COEFFICIENTS
        half = np.diff(self.edges)[..., None] / 2
        slopes = values @ _TO_SLOPES / half
        return np.stack([values, slopes, slopes @ _TO_SLOPES / half], axis=2)

    def _shape(self, z: Array) -> tuple[Array, Array, Array, Array]:
        """At rows of z: the density of z, and the log density of x with its slope and bend."""
        rows = np.arange(len(z))[:, None]
        panel = (self.edges[:, None, 1:-1] < z[..., None]).sum(axis=2)
        left, right = self.edges[rows, panel], self.edges[rows, panel + 1]
        angles = np.arccos(np.minimum(np.maximum(2 * (z - left) / (right - left) - 1, -1), 1))
        terms = np.cos(angles[..., None] * np.arange(SIZE))
        log, slope, bend = np.einsum("mpdk,mpk->dmp", self._derivatives[rows, panel], terms)
        if self.scale is UNIT:
            x = UNIT.to_x(z)
            slope, bend = slope - 1 + 2 * x, bend + 2 * x * (1 - x)
        elif self.scale is not REAL:
            slope = slope - 1
        return np.exp(log), log - self.scale.log_slope(z), slope, bend

    @quiet
    def peaks(self, level: float) -> Array:
        """For every member at once, by Newton's method: the mode, and the ends of the shortest
        interval. They are NaN unless there is plainly one peak."""
        if level not in self._peaks:
            nodes = self.centre + self.spread * self.line.nodes
            logs = self.logs.reshape(len(self.logs), -1)
            heights = logs - self.scale.log_slope(nodes)
            outside = (1 - level) / 2
            z = self.table.quantile(np.array([0.5, outside, 1 - outside]))
            top = heights.argmax(axis=1)
            z[:, 0] = np.broadcast_to(nodes, logs.shape)[np.arange(len(z)), top]
            width = z[:, 2:] - z[:, 1:2]
            for _ in range(12):
                density, height, slope, bend = (part.T for part in self._shape(z))
                cdf = self.table.cdf(z).T
                short, tilt = level - cdf[2] + cdf[1], height[1] - height[2]
                across = density[2] * slope[1] - density[1] * slope[2]
                steps = np.column_stack([
                    -slope[0] / bend[0],
                    (short * slope[2] - tilt * density[2]) / across,
                    (short * slope[1] - tilt * density[1]) / across,
                ]) / width  # fmt: skip
                z += np.clip(np.nan_to_num(steps), -0.15, 0.15) * width
                if not np.abs(steps).max() > 1e-6:
                    break
            above = heights > height[1][:, None]
            single = (above[:, 1:] != above[:, :-1]).sum(axis=1) == 2
            sound = single & ~above[:, 0] & (np.abs(steps).max(axis=1) <= 1e-6) & (bend[0] < 0)
            self._peaks[level] = np.where(sound[:, None], self.scale.to_x(z), np.nan)
        return self._peaks[level]


@frozen
class Marginal(InterpolatedDensity):
    """One member of a stack."""

    stack: Marginals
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
        shared = p.ndim == 1 and len(p) <= 5 and len(self.stack.density) > 1
        return self.stack.quantile_z(p)[self.index] if shared else super().quantile_z(p)

    def closed_peak(self, level: float) -> tuple[float, tuple[float, float]] | None:
        if len(self.stack.density) < 3:  # too few to share the cost
            return None
        mode, low, high = self.stack.peaks(level)[self.index].tolist()
        return (mode, (low, high)) if low < mode < high else None
