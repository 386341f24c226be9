"""Density estimation from weighted draws: a log-spline, or else a monotone cubic CDF."""

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Bounded, Distribution, Moments, Points
from bayesdesk.stats.distributions.log_spline import BINS, LogSpline, log_spline
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale

_OUTLINE = np.array([0.16, 0.5, 0.84])
_ALLOWED = 1.7  # the misfit of a CDF, in SDs of its own noise
_FINE = special.ndtr(np.linspace(-4, 4, 1601))


@frozen
class SampledMixture(Mixture):
    sampled = True


@frozen
class SampledPoints(Points):
    sampled = True


@quiet
def exact_values(z: Array, weights: Array, scale: Scale) -> Points:
    """Draws of exact values, less the rounding that the working scale gave them."""
    distinct, index = np.unique(scale.to_x(z), return_inverse=True)
    values = np.array([float(f"{value:.14g}") for value in distinct])
    return SampledPoints(scale, values, np.log(np.bincount(index, weights) / weights.sum()))


@quiet
def estimate_density(
    z: Array,
    weights: Array,
    scale: Scale,
    bounds: tuple[float, float],
    power: float,
    repeats: float = 1.0,
) -> Distribution:
    """The distribution of weighted draws, with a smooth density.

    `z` and `bounds` are on the working scale, and `power` is the tail index. It takes `repeats` of
    a chain's draws to be worth an independent one.
    """
    if not weights.all():
        z, weights = z[weights > 0], weights[weights > 0]
    weights = weights / weights.sum()
    if not np.ptp(z) > 1e-14 * abs(z[0]):
        return exact_values(z[:1], weights[:1], scale)
    step = len(z) // 1500 | 1  # odd, as the draws come in opposite pairs
    low, centre, high = _quantiles(z[::step], weights[::step], _OUTLINE)
    unit, tolerance = high - low or np.ptp(z), _ALLOWED * np.sqrt(repeats * weights @ weights)
    shared = scale, bounds, centre, unit, _moments(z, weights, scale, power)
    # In u, even the heaviest tails are short.
    u, ends = (np.arcsinh((np.asarray(each) - centre) / unit) for each in (z, bounds))
    seen = u[weights > 1e-7 / len(z)]
    reach = 0.1 * np.ptp(seen)
    first, last = max(seen.min() - reach, ends[0]), min(seen.max() + reach, ends[1])
    if first < last and tolerance < 0.1:
        bins = np.clip((u - first) * (BINS / (last - first)), 0, BINS - 1).astype(np.intp)
        masses, squares = (np.bincount(bins, w, BINS) for w in (weights, repeats * weights**2))
        if spline := log_spline(np.linspace(first, last, BINS + 1), masses, squares):
            return LogSplineDensity(*shared, spline, (first, last), power)
    return MonotoneCubicCDF(*shared, *_joints(z, weights, tolerance))


def _quantiles(z: Array, weights: Array, p: Array) -> Array:
    order = z.argsort()
    below = weights[order].cumsum()
    return np.interp(p * below[-1], below - weights[order] / 2, z[order])


def _moments(z: Array, weights: Array, scale: Scale, power: float) -> Moments:
    x = scale.to_x(z)
    mean = weights @ x
    sd = np.sqrt(weights @ (x - mean) ** 2)
    power = power if scale in (REAL, POSITIVE) else np.inf
    return float(mean) if power > 1 else None, float(sd) if power > 2 else None


@frozen
class DensityEstimate(Bounded):
    scale: Scale
    bounds: tuple[float, float]
    centre: float
    unit: float  # about two SDs
    drawn_moments: Moments
    sampled = True

    def landmarks(self) -> list[Landmark]:
        return [(self.centre, self.unit / 2)]

    def moments(self) -> Moments:
        return self.drawn_moments

    def _edges_with(self, cuts: Array) -> Array:
        return np.sort(np.clip(np.concatenate([super().edges(), cuts]), *self.bounds))


@frozen
class LogSplineDensity(DensityEstimate):
    """A density whose log is a spline in u = arcsinh((z - centre) / unit)."""

    spline: LogSpline
    span: tuple[float, float]  # of u; beyond it there were no draws
    power: float

    @quiet
    def log_kernel(self, z: Array) -> Array:
        scores = (z - self.centre) / self.unit
        u = np.arcsinh(scores)
        inner = np.minimum(np.maximum(u, self.span[0]), self.span[1])
        if self.power < np.inf and self.scale is not POSITIVE:
            return self.spline(inner) - (self.power + 1) * np.abs(u - inner)
        # Otherwise it falls as a normal curve would.
        beyond = np.abs(scores - np.sinh(inner)) * (u != inner)
        return self.spline(inner) - 2 * beyond * (beyond + 2 * np.abs(np.sinh(inner)))

    def edges(self) -> Array:
        cuts = np.concatenate([self.spline.knots, self.span])
        return self._edges_with(self.centre + self.unit * np.sinh(cuts))


@frozen
class MonotoneCubicCDF(DensityEstimate):
    """For spikes, cliffs and few draws: rising cubics join some points of the draws' own CDF."""

    z: Array
    below: Array

    @lazy
    def _cubics(self) -> tuple[Array, Array, Array]:
        return _slopes(self.z, self.below)

    @quiet
    def log_kernel(self, z: Array) -> Array:
        cell = self.z[1:-1].searchsorted(z, "right")
        t = (z - self.z[cell]) / np.diff(self.z)[cell]
        mean, start, end = (each[cell] for each in self._cubics)
        density = 6 * t * (1 - t) * mean + start * (1 - t) * (1 - 3 * t) + end * t * (3 * t - 2)
        return np.where((t >= 0) & (t <= 1) & (density > 0), np.log(density), -np.inf)

    def edges(self) -> Array:
        return self._edges_with(np.concatenate([self.z, (self.z[1:] + self.z[:-1]) / 2]))


def _slopes(z: Array, below: Array) -> tuple[Array, Array, Array]:
    """The mean density in each cell, and the density at its ends: a harmonic mean of those."""
    means = np.diff(below) / np.diff(z)
    at = np.concatenate([means[:1], 2 / (1 / means[1:] + 1 / means[:-1]), means[-1:]])
    return means, at[:-1], at[1:]


def _joints(z: Array, weights: Array, tolerance: float) -> tuple[Array, Array]:
    """Points of the CDF, with more of them wherever the cubics miss it."""
    p = np.concatenate([[0], _FINE, [1]])
    z, first = np.unique(_quantiles(z, weights, p), return_index=True)
    below = np.append(p[first[:-1]], 1)
    noise = np.sqrt(below * (1 - below) + 0.001)
    chosen = np.unique(np.linspace(0, len(z) - 1, 17).round().astype(int))
    for _ in range(12):
        cell = chosen[1:-1].searchsorted(np.arange(len(z)), "right")
        widths = np.diff(z[chosen])[cell]
        t = (z - z[chosen][cell]) / widths
        mean, start, end = (each[cell] for each in _slopes(z[chosen], below[chosen]))
        rise = t * (t * (3 - 2 * t) * mean + (1 - t) * (start * (1 - t) - end * t))
        misses = np.abs(below[chosen][cell] + widths * rise - below) / noise
        worst = np.maximum.reduceat(misses, chosen[:-1])[cell]
        more = np.flatnonzero((misses == worst) & (misses > 0.7 * tolerance))
        if not len(more):
            break
        chosen = np.union1d(chosen, more)
    return z[chosen], below[chosen]
