"""The continuous part of a mixture, as one density: p(z) = Σ w_k p_k(z)."""

from collections.abc import Callable

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import Scale

_MOST_NODES = 4000  # in the outline, to bound the work for hundreds of components


@frozen
class Widened(Continuous):
    """A component on a wider scale than its own, such as a log-normal beside a normal."""

    inner: Continuous
    scale: Scale

    @property
    def limits(self) -> tuple[float, float]:
        return self.inner.limits

    def log_kernel(self, z: Array) -> Array:
        return np.log(self.inner.density(self.scale.to_x(z))) + self.scale.log_slope(z)

    def landmarks(self) -> list[Landmark]:
        low, middle, high = self.scale.to_z(self.inner.quantile(np.array([0.16, 0.5, 0.84])))
        return [(middle, (high - low) / 2)]


@frozen
class MixtureDensity(Continuous):
    """A mixture of curves on one working scale."""

    scale: Scale
    curves: list[Continuous]
    log_weights: Array
    log_mass = 0.0

    @property
    def limits(self) -> tuple[float, float]:
        lowers, uppers = zip(*(curve.limits for curve in self.curves), strict=True)
        return min(lowers), max(uppers)

    @lazy
    def z_limits(self) -> tuple[float, float]:
        lowers, uppers = zip(*(curve.z_limits for curve in self.curves), strict=True)
        return min(lowers), max(uppers)

    def log_kernel(self, z: Array) -> Array:
        terms = zip(self.log_weights, self.curves, strict=True)
        logs = [weight + curve.log_density_z(z) for weight, curve in terms]
        # Where one component ends and another starts, only the second counts.
        starts = {curve.z_limits[0] for curve in self.curves}
        for index, curve in enumerate(self.curves):
            if curve.z_limits[1] in starts:
                logs[index] = np.where(z == curve.z_limits[1], -np.inf, logs[index])
        return np.logaddexp.reduce(logs)

    def landmarks(self) -> list[Landmark]:
        return [mark for curve in self.curves for mark in curve.landmarks()]

    @lazy
    def _jumps(self) -> Array:
        """The density jumps at a component's limit: these are the limits and both sides of each."""
        jumps = np.array([z for curve in self.curves for z in curve.z_limits if np.isfinite(z)])
        return np.concatenate([jumps, np.nextafter(jumps, -np.inf), np.nextafter(jumps, np.inf)])

    def edges(self) -> Array:
        edges = [super().edges(), self._jumps]
        for curve in self.curves:
            if isinstance(curve, Product):  # its mass may be far from any landmark
                edges.append(curve.table.left[curve.table.masses > 1e-14])
        return np.sort(np.clip(np.concatenate(edges), *self.z_limits))

    # The rest is read from the components, whose densities may be infinite.

    @property
    def noise(self) -> float:  # type: ignore[override]
        return max(curve.noise for curve in self.curves)

    @property
    def deep(self) -> Continuous:
        return MixtureDensity(self.scale, [curve.deep for curve in self.curves], self.log_weights)

    def cdf_z(self, z: Array) -> Array:
        terms = zip(np.exp(self.log_weights), self.curves, strict=True)
        return np.add.reduce([weight * curve.cdf_z(z) for weight, curve in terms])

    @lazy
    def _side_by_side(self) -> bool:
        return len(self.curves) == 2 and self.curves[0].z_limits[1] <= self.curves[1].z_limits[0]

    @lazy
    def _outline(self) -> tuple[Array, Array]:
        each = [curve.outline()[0] for curve in self.curves]
        z = np.unique(np.concatenate(each))
        ends = [end for outline in each for end in (outline[0], outline[-1])]
        z = np.concatenate([z[:: 1 + len(z) // _MOST_NODES], ends, self._jumps])
        z = np.unique(np.clip(z, *self.z_limits))
        return z, np.maximum.accumulate(self.cdf_z(z))

    def outline(self) -> tuple[Array, Array]:
        return self._outline

    def quantile_z(self, p: Array) -> Array:
        if self._side_by_side:
            first, second = (curve.quantile_z for curve in self.curves)
            return joined_quantile(first, second, np.exp(self.log_weights), p)
        z, cdf = self._outline
        cell = np.clip(cdf.searchsorted(p), 1, len(z) - 1)
        return solve_rising(lambda at: self.cdf_z(at) - p, z[cell - 1], z[cell])


@quiet
def joined_quantile(
    first: Callable[[Array], Array], second: Callable[[Array], Array], weights: Array, p: Array
) -> Array:
    """The quantiles of a mixture of two parts that do not overlap, from their own."""
    in_first = p <= weights[0]
    found = np.empty(p.shape)
    if len(low := p[in_first]):
        found[in_first] = first(low / weights[0])
    if len(high := p[~in_first]):
        found[~in_first] = second(np.maximum(1 - (1 - high) / weights[1], 0))
    return found
