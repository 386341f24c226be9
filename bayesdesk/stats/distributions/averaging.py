"""Integrating an unknown out: thousands of integrals at once, of which only the totals are kept.

These integrals nest, so each must be cheap. The line is shared out between the landmarks, and
each share is integrated in u, where position = landmark ± spread · sinh(u). That is linear near
the landmark and logarithmic far from it, so a few panels cover a narrow peak and a heavy tail.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy import special

from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.outlines import outline, steep_ends
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.chebyshev import DEGREE, NODES, TO_COEFFICIENTS
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale


class Place(NamedTuple):
    """base + offset. Kept apart, they give a gap of 1e-9 near a million all of its digits."""

    base: Number
    offset: Number = 0.0

    @property
    def value(self) -> Number:
        return self.base + self.offset


# log f at places whose row i belongs to integral number rows[i].
Integrand = Callable[[Place, Array], Array]
_InU = Callable[[Array, Array], Array]

_LADDER = np.array([0, 1.8, 3.0, 4.6, 8, 15, 45, 700])  # first panel edges, in u
_ENDLESS = 1e45  # this many times the span of the landmarks stands for infinity
_FRACTIONS = (NODES + 1) / 2
_BLOCK = 600  # rows at a time, so that the arrays stay in the processor's cache
_WEIGHTS = TO_COEFFICIENTS @ chebyshev.chebval(1, chebyshev.chebint(np.eye(DEGREE + 1), lbnd=-1))
_TO_LAST_COEFFICIENTS = TO_COEFFICIENTS[:, -2:].copy()
_TOLERANCE = 1e-6  # on the last coefficients; the integral's error is hundreds of times smaller
_NEGLIGIBLE = 30.0
_MOST_ROUNDS = 30
_MOST_PANELS = 150  # for each integral, on average: more would only chase rounding noise
_EPSILON = np.finfo(float).eps
_NOTHING = -1e300


@quiet
def log_average(
    belief: Distribution,
    scale: Scale,
    log_f: Integrand,
    count: int,
    landmarks: Sequence[Landmark],
    limits: tuple[Number, Number] = (-np.inf, np.inf),
) -> Array:
    """log ∫ belief × f, for `count` functions of the position on the working scale.

    The belief is Points or Continuous. Landmarks and limits are those of f: numbers or columns.
    """
    if isinstance(belief, Points):
        place, rows = Place(np.clip(scale.to_z(belief.values), -1e200, 1e200)), np.arange(count)
        return np.broadcast_to(
            log_sum(np.atleast_2d(belief.log_weights + log_f(place, rows))), (count, 1)
        )[:, 0]
    assert isinstance(belief, Continuous)
    lower, upper = scale.to_z(np.array(belief.limits))

    def log_product(place: Place, rows: Array) -> Array:
        z = np.minimum(np.maximum(place.value, lower), upper)  # against rounding at a limit
        return log_density(belief, scale, z) + log_f(place, rows)

    marks = [*landmarks, outline(belief, scale), *steep_ends(belief, scale)]
    if isinstance(belief, ComputedDensity) and belief.scale is scale:  # it may have several peaks
        marks += belief.marks
    lowest = np.maximum(lower, limits[0])
    highest = np.maximum(np.minimum(upper, limits[1]), lowest)
    return _log_integral(log_product, count, [mark for mark in marks if mark], lowest, highest)


def quantile_rule(of: Distribution, step: float) -> tuple[Array, Array]:
    """Values and log weights for averaging a smooth function over a distribution.

    It is the trapezoid rule in the normal score of the probability, for each part of a mixture.
    """
    scores = np.arange(-6, 6 + step / 2, step)  # 1e-9 is left out at each end
    normal = -(scores**2) / 2 - log_sum(-(scores**2) / 2)
    rules = [
        (part.values, weight + part.log_weights)
        if isinstance(part, Points)
        else (part.quantile(special.ndtr(scores)), weight + normal)
        for weight, part, _ in of.leaves(each_value=True)
        if weight > -_NEGLIGIBLE - 10
    ]
    values, logs = zip(*rules, strict=True)
    return np.concatenate(values), np.concatenate(logs)


def log_density(belief: Continuous, scale: Scale, z: Array) -> Array:
    """The belief's log density on this working scale, at z within its limits."""
    log_mass = belief.log_mass if belief.proper else 0.0
    if belief.scale is scale:
        return belief.log_kernel(z) - log_mass
    own = belief.scale.to_z(scale.to_x(z))
    logs = belief.log_kernel(own) - log_mass + scale.log_slope(z) - belief.scale.log_slope(own)
    return np.where(np.isfinite(own), logs, -np.inf)


def _log_integral(
    log_f: Integrand, count: int, landmarks: list[Landmark], lower: Number, upper: Number
) -> Array:
    """log ∫ f between the limits: -inf where there is nothing, and +inf where it diverges."""
    owner, centre, stride, reach, endless = _shares(count, landmarks, lower, upper)
    if not len(owner):
        return np.full(count, -np.inf)

    def log_in_u(share: Array, u: Array) -> Array:
        if len(u) > _BLOCK:
            blocks = [slice(i, i + _BLOCK) for i in range(0, len(u), _BLOCK)]
            return np.concatenate([log_in_u(share[block], u[block]) for block in blocks])
        growth = np.exp(u)
        shrink = 1 / growth
        place = Place(centre[share], stride[share] / 2 * (growth - shrink))
        logs = log_f(place, owner[share]) + np.log(np.abs(stride[share]) / 2 * (growth + shrink))
        return np.where(np.isfinite(logs), logs, _NOTHING)

    # Look at the edges alone, and keep the panels that could matter.
    edges = np.minimum(_LADDER, reach)
    logs = log_in_u(np.arange(len(owner)), edges)
    log_width = np.log(edges[:, 1:] - edges[:, :-1])
    at_least = _greatest((np.minimum(logs[:, 1:], logs[:, :-1]) + log_width).max(1), owner, count)
    floor = np.maximum(at_least[owner, None] - _NEGLIGIBLE, _NOTHING / 10)
    share, rung = (np.maximum(logs[:, 1:], logs[:, :-1]) + log_width >= floor).nonzero()
    left, width = edges[share, rung], edges[share, rung + 1] - edges[share, rung]

    if not len(share):
        return np.full(count, -np.inf)
    totals = _refined(log_in_u, owner, count, share, left, width)
    still_to_come = logs[:, -1] > np.maximum(totals[owner] - _NEGLIGIBLE / 2, _NOTHING)
    totals[owner[still_to_come & endless]] = np.inf
    return totals


def _refined(
    log_in_u: _InU, owner: Array, count: int, share: Array, left: Array, width: Array
) -> Array:
    """Add the panels up, after cutting in three each one that is too rough for its size."""
    panels = [share, left, width, *_fit(log_in_u, share, left, width)]
    for rounds_left in range(_MOST_ROUNDS, -1, -1):
        share, left, width, area, error, heights = panels
        top = _greatest(area, owner[share], count)
        size = np.exp(area - top[owner[share]])
        rough = error * size > _TOLERANCE
        if not (rough.any() and rounds_left) or len(share) > _MOST_PANELS * count + 1000:
            break
        # Keep only the stretch with mass, which closes in quickly on a very narrow peak.
        alive = heights[rough] > np.exp(-_NEGLIGIBLE)
        start = _FRACTIONS[np.maximum(alive.argmax(axis=1) - 1, 0)]
        stop = _FRACTIONS[np.minimum(DEGREE + 1 - alive[:, ::-1].argmax(axis=1), DEGREE)]
        third = width[rough] * (stop - start) / 3
        lefts = (left[rough] + width[rough] * start)[:, None] + third[:, None] * np.arange(3)
        new = [share[rough].repeat(3), lefts.ravel(), third.repeat(3)]
        new += _fit(log_in_u, *new)
        panels = [np.concatenate([a[~rough], b]) for a, b in zip(panels, new, strict=True)]
    sums = np.bincount(owner[share], size, count)
    return np.where(top > _NOTHING / 10, top + np.log(sums), -np.inf)


def _shares(
    count: int, landmarks: list[Landmark], lower: Number, upper: Number
) -> tuple[Array, ...]:
    """The stretch on each side of each landmark, halfway to the next.

    For each: the integral it belongs to, its landmark, its signed spread, its length in u,
    and whether it stands for one without end.
    """
    marks = np.empty((2, count, len(landmarks)))
    for column, (centre, spread) in enumerate(landmarks):
        marks[0, :, column, None], marks[1, :, column, None] = centre, spread
    centres = np.minimum(np.maximum(marks[0], lower), upper)
    # Mass that is pushed against a limit falls away from it all the faster.
    spreads = marks[1] / np.minimum(1 + np.abs(marks[0] - centres) / marks[1], 1e6)
    centres, unsorted = np.sort(centres), centres
    # No landmark may step over a narrower one nearby.
    spreads = (spreads[:, None] + np.abs(centres[:, :, None] - unsorted[:, None])).min(axis=2)
    for k in range(1, len(landmarks)):  # landmarks that nearly agree are one
        same = centres[:, k] - centres[:, k - 1] < np.minimum(spreads[:, k], spreads[:, k - 1])
        centres[:, k] = np.where(same, centres[:, k - 1], centres[:, k])
    halves = (centres[:, 1:] - centres[:, :-1]) / 2
    lengths = np.hstack([centres[:, :1] - lower, halves, halves, upper - centres[:, -1:]])
    span = (marks[1] + np.abs(marks[0] - centres[:, :1])).max(axis=1)
    owner, side = (lengths > 0).nonzero()
    mark = side % len(landmarks)
    spread = spreads[owner, mark]
    stride = np.where(side < len(landmarks), -spread, spread)
    endless = lengths[owner, side] == np.inf
    reach = np.arcsinh(np.where(endless, _ENDLESS * span[owner], lengths[owner, side]) / spread)
    return owner, centres[owner, mark, None], stride[:, None], reach[:, None], endless


def _fit(log_in_u: _InU, share: Array, left: Array, width: Array) -> list[Array]:
    """Each panel's log area, its polynomial's relative error, and its heights below its peak."""
    logs = log_in_u(share, left[:, None] + width[:, None] * _FRACTIONS)
    peak = logs.max(axis=1)
    heights = np.exp(logs - peak[:, None])
    area = heights @ _WEIGHTS
    rounding = 4 * _EPSILON * np.abs(peak)  # splitting cannot remove that of a huge logarithm
    error = np.abs(heights @ _TO_LAST_COEFFICIENTS).sum(axis=1) - rounding
    return [peak + np.log(area * width / 2), error / area, heights]


def _greatest(values: Array, member: Array, count: int) -> Array:
    top = np.full(count, -np.inf)
    np.maximum.at(top, member, values)
    return top
