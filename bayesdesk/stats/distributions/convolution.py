"""Convolution: the distribution of a sum of independent unknowns, and of a multiple of one."""

from collections.abc import Callable
from dataclasses import field
from functools import partial

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.averaging import log_average, log_density
from bayesdesk.stats.distributions.computed import ComputedDensity, ComputedLikelihood
from bayesdesk.stats.distributions.derived import Transformed
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Moments,
    Points,
    existing,
)
from bayesdesk.stats.distributions.families import Normal, StudentT
from bayesdesk.stats.distributions.mixture import Mixture, combine, map_leaves
from bayesdesk.stats.distributions.outlines import clusters, outline, steep_ends, with_compromises
from bayesdesk.stats.numerics.arrays import Array, quiet, tidied
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL


def affine(of: Distribution, shift: float, factor: float) -> Distribution:
    """shift + factor · X, for a factor that is not 0."""
    if isinstance(of, Points):
        moved = factor * of.values
        return Points(REAL, tidied(shift + moved, np.abs(moved) + abs(shift)), of.log_weights)
    if isinstance(of, Mixture):
        parts = tuple(affine(each, shift, factor) for each in of.components)
        return Mixture(REAL, parts, of.log_weights)
    if isinstance(of, Normal) and of.scale is REAL:
        return Normal(shift + factor * of.mu, abs(factor) * of.sigma)
    if isinstance(of, StudentT):
        return StudentT(of.df, shift + factor * of.location, abs(factor) * of.spread)
    assert isinstance(of, Continuous)
    lower, upper = sorted(shift + factor * end for end in of.limits)
    return Transformed(
        of,
        REAL,
        forward=lambda z: shift + factor * of.scale.to_x(z),
        backward=lambda x: of.scale.to_z((x - shift) / factor),
        log_stretch=lambda z: np.log(abs(factor)) + of.scale.log_slope(z),
        rising=factor > 0,
        bounds=(lower, upper),
    )


@quiet
def convolve(first: Distribution, second: Distribution) -> Distribution:
    """X + Y. Mixtures are added part by part, so that a narrow one is not stepped over."""
    for one, other in ((first, second), (second, first)):
        if isinstance(one, Mixture):
            return map_leaves(REAL, one.leaves(), partial(convolve, second=other))
        if one.exact_value is not None:
            return affine(other, one.exact_value, 1.0)
    points, other = (first, second) if isinstance(first, Points) else (second, first)
    if isinstance(points, Points):
        width = _outline(other)[1] if isinstance(other, Continuous) else 1e-300
        if len(parts := clusters(points, width)) > 1 or isinstance(other, Points):
            logs = np.array([weight for weight, _ in parts])
            return combine(REAL, [convolve(_thinned(part), other) for _, part in parts], logs)
    if all(isinstance(each, Normal) and each.scale is REAL for each in (first, second)):
        (a, s), (b, t) = _outline(first), _outline(second)
        return Normal(a + b, np.hypot(s, t))
    assert isinstance(other, Continuous)
    (a, s), (b, t) = _outline(points), _outline(other)
    marks = [(a + b, np.hypot(s, t))]
    lower, upper = (x + y for x, y in zip(points.limits, other.limits, strict=True))
    log_f = _log_convolution(points, other, marks)
    return _Convolution(REAL, log_f, marks, lower, upper, terms=(points, other))


def as_likelihood(of: Distribution) -> ComputedLikelihood:
    """A density, which has no exact values, as a function to multiply a belief by."""
    if isinstance(of, Mixture):
        parts = [(weight, as_likelihood(part)) for weight, part, _ in of.leaves()]

        def log_sum(x: Array) -> Array:
            return np.logaddexp.reduce([weight + part.log_f(x) for weight, part in parts])

        return ComputedLikelihood(REAL, log_sum, [mark for _, part in parts for mark in part.marks])
    assert isinstance(of, Continuous)

    def log_f(x: Array) -> Array:
        inside = (x >= of.limits[0]) & (x <= of.limits[1])
        return np.where(inside, log_density(of, REAL, x), -np.inf)

    return ComputedLikelihood(REAL, log_f, [_outline(of)])


def _thinned(points: Points) -> Points:
    """The list, with equal values as one."""
    values, weights = points.distinct
    return Points(points.scale, values, np.log(weights))


def _outline(of: Distribution) -> Landmark:
    found = outline(of, REAL)
    assert found is not None
    return found


def _log_convolution(
    first: Distribution, second: Continuous, marks: list[Landmark]
) -> Callable[[Array], Array]:
    """log ∫ first(y) second(x − y) dy."""
    (lower, upper), (centre, spread) = second.limits, _outline(second)

    def exact(x: Array) -> Array:
        def log_f(y: Place, rows: Array) -> Array:
            rest = x[rows] - y.base - y.offset
            logs = log_density(second, REAL, np.clip(rest, lower, upper))
            outside = (rest < lower) | (rest > upper)
            return np.where(outside, -np.inf, logs) if isinstance(first, Points) else logs

        peaks = with_compromises([(x - centre, spread)], _outline(first))
        peaks += [(x - end, tiny) for end, tiny in steep_ends(second, REAL)]
        return log_average(first, REAL, log_f, len(x), peaks, (x - upper, x - lower))[:, None]

    return ComputedLikelihood.interpolating(REAL, exact, marks).log_f


@frozen
class _Convolution(ComputedDensity):
    """The density of X + Y, whose mean and variance are the sums of theirs."""

    terms: tuple[Distribution, Distribution] = field(kw_only=True)
    log_mass = 0.0

    def moments(self) -> Moments:
        means, sds = np.array([each.moments() for each in self.terms], dtype=float).T  # None is NaN
        return existing(means.sum(), np.hypot(*sds))
