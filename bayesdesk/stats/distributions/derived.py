"""Distributions that are worked out from others: by integration, or by a change of variable."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Bounded, Continuous, Moments
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity, interpolate
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.interpolation import BODY, DEEP
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale

Function = Callable[[Array], Array]

# To try between BODY and DEEP. They affect only the time: going straight to DEEP can take ten
# times as long.
_DEPTHS = (65.0, 180.0)
_FAR = np.array([[-300.0, -340.0], [300.0, 340.0]])  # as far out as e^2z can be held


class PowerTailed(Continuous):
    """A density whose moments exist or not according to the power law of its far tails.

    Such a tail can be far too faint for quadrature to notice, and still leave it without a mean.
    """

    def log_far(self, z: Array) -> Array:
        """A log density with the slope that `log_kernel` has in the far tails."""
        return self.log_kernel(z)

    @quiet
    def moments_of(self, value: Function) -> Moments:
        sizes = np.log(np.abs(value(_FAR)))
        growth = (sizes[:, 1] - sizes[:, 0]).tolist()
        ends = [end for end in (0, 1) if growth[end] > 1 and math.isinf(self.z_limits[end])]
        power = 3.0
        if ends:
            logs = self.log_far(_FAR.take(ends, axis=0).ravel())
            for end, near, far in zip(ends, logs[::2], logs[1::2], strict=True):
                power = min(power, (near - far) / growth[end])  # which passes over a NaN
        if power <= 1.001:
            return None, None
        order = 2 if power > 2.001 else 1
        mean, sd = self._moments_up_to(order, value)
        return mean, sd if order == 2 else None

    def _moments_up_to(self, order: int, value: Function) -> Moments:
        return super().moments_of(value)


@frozen
class MarginalDensity(PowerTailed):
    """A density that costs an integral at each point.

    Its body serves plots, quantiles and peaks. The far tails are computed only when asked for.
    """

    body: InterpolatedDensity
    log_f: Function
    kinks: Array
    exact_moments: Moments | None = None

    @property
    def scale(self) -> Scale:  # type: ignore[override]
        return self.body.scale

    @property
    def limits(self) -> tuple[float, float]:
        return self.body.limits

    @property
    def z_limits(self) -> tuple[float, float]:
        return self.body.bounds

    @property
    def table(self) -> DensityTable:
        return self.body.table

    @property
    def noise(self) -> float:  # type: ignore[override]
        return self.body.noise

    def log_kernel(self, z: Array) -> Array:
        return self.body.deep.log_kernel(z)

    def landmarks(self) -> list[Landmark]:
        return self.body.landmarks()

    def moments(self) -> Moments:
        return self.exact_moments or super().moments()

    def _moments_up_to(self, order: int, value: Function) -> Moments:
        """The mean and SD, with the tails followed only as far as this order needs."""
        if found := self.moments_in_table(value):
            return found
        median = value(self.quantile_z(np.array([0.5])))
        fit = self.body
        for depth in _DEPTHS:
            fit = interpolate(self.log_f, self.scale, self.z_limits, fit.cuts, depth) or fit
            z = fit.nodes.ravel()
            terms = fit.logs.ravel() + order * np.log(np.abs(value(z) - median))
            is_open = fit.cuts[[0, -1]] != self.z_limits
            if not (is_open & ~(terms[[0, -1]] < terms.max() - BODY)).any():
                return fit.moments_of(value)
        return self.body.deep.moments_of(value)

    def density(self, x: Array) -> Array:
        return self.body.density(x)

    def split(self) -> tuple[None, Continuous, float]:
        return self.body.split()

    @quiet
    def _small_tails(self, z: Array, is_below: Array, members: Array) -> Array:
        lower, upper = self.z_limits
        steps = self.landmarks()[0][1] * np.array([0.0, 7])
        tails = np.zeros(len(z))
        for index in ((z > lower) & (z < upper)).nonzero()[0]:
            start = z[index]
            far_out = self.body.log_kernel(z[index, None])[0] < self.log_mass - 100
            if far_out and -np.inf < self.log_f(z[index, None])[0] < self.log_mass - DEEP - 50:
                continue  # too small for a float
            bounds, sign = ((lower, start), -1) if is_below[index] else ((start, upper), 1)
            edges = np.append(start + sign * steps, self.kinks)
            if tail := interpolate(self.log_f, self.scale, bounds, edges, BODY):
                tails[index] = np.exp(tail.log_mass - self.log_mass)
        return tails

    def log_far(self, z: Array) -> Array:
        return self.log_f(z)


@frozen
class Transformed(Bounded):
    """The distribution of a monotone function of `inner`, from one working scale to another.

    Probabilities are read from `inner`, so this density may be infinite without harm.
    """

    inner: Continuous
    scale: Scale
    forward: Function
    backward: Function
    log_stretch: Function  # log |d forward / d inner z|, as a function of inner z
    rising: bool
    bounds: tuple[float, float]  # what becomes of the limits of `inner`, the lower first
    # Gives an inner z, and the most that the log kernel can be below that.
    ceiling: Callable[[], tuple[float, float] | None] | None = None

    @property
    def noise(self) -> float:  # type: ignore[override]
        return max(self.inner.noise, 1e-8)

    @property
    def proper(self) -> bool:
        return self.inner.proper

    @property
    def log_mass(self) -> Number:
        return self.inner.log_mass

    @quiet
    def _inner_z(self, z: Array) -> Array:
        first, last = self.inner.z_limits[:: 1 if self.rising else -1]
        lower, upper = self.bounds
        return np.where(z <= lower, first, np.where(z >= upper, last, self.backward(z)))

    @quiet
    def log_kernel(self, z: Array) -> Array:
        # At a limit, it is the density just inside.
        lower, upper = self.bounds
        margin = np.minimum(1e-13 * np.abs(z), 1) + 1e-300
        inner_z = self.backward(np.minimum(np.maximum(z, lower + margin), upper - margin))
        logs = np.fmax(self.inner.log_kernel(inner_z) - self.log_stretch(inner_z), -np.inf)
        if ceiling := self.ceiling and self.ceiling():
            logs = np.where(inner_z < ceiling[0], np.minimum(logs, ceiling[1]), logs)
        return logs

    @quiet
    def landmarks(self) -> list[Landmark]:
        z = self.forward(self.inner.quantile_z(np.array([0.16, 0.5, 0.84])))
        return [(z[1], abs(z[2] - z[0]) / 2)]

    def split(self) -> tuple[None, Continuous, float]:
        body = self.inner.split()[1]
        return None, self if body is self.inner else replace(self, inner=body), 1.0

    @property
    def deep(self) -> Continuous:
        return replace(self, inner=self.inner.deep)

    def cdf_z(self, z: Array) -> Array:
        if not np.count_nonzero((z > self.bounds[0]) & (z < self.bounds[1])):
            return 1.0 * (z > self.bounds[0])
        below = self.inner.cdf_z(self._inner_z(z))
        return below if self.rising else 1 - below

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        below, above = self.inner.tails_z(self._inner_z(z))
        return (below, above) if self.rising else (above, below)

    @quiet
    def quantile_z(self, p: Array) -> Array:
        return self.forward(self.inner.quantile_z(p if self.rising else 1 - p))

    @quiet
    def outline(self) -> tuple[Array, Array]:
        inner_z, cdf = self.inner.outline()
        z = self.forward(inner_z)
        z, cdf = (z, cdf) if self.rising else (z[::-1], 1 - cdf[::-1])
        z, first = np.unique(np.minimum(np.maximum(z, self.bounds[0]), self.bounds[1]), True)
        return z[np.isfinite(z)], cdf[first][np.isfinite(z)]

    def moments_of(self, value: Function) -> Moments:
        return self.inner.moments_of(lambda z: value(self.forward(z)))


def rescaled(curve: Continuous, scale: Scale) -> Continuous:
    """The same distribution, on a working scale that covers its range."""
    own = curve.scale
    if own.covers(scale):
        return Product.on_scale(curve, scale)
    # A wider scale squeezes an end, where the density may be infinite, into a point.
    lower, upper = scale.to_z(np.array(curve.limits)).tolist()
    return Transformed(
        curve,
        scale,
        forward=lambda z: own.convert(z, scale),
        backward=lambda z: scale.convert(z, own),
        log_stretch=lambda z: own.log_slope(z) - scale.log_slope(own.convert(z, scale)),
        rising=True,
        bounds=(lower, upper),
    )
