"""Integrating an unknown out: thousands of integrals at once, of which only the totals are kept.

These integrals nest, so each must be cheap. The line is shared out between the landmarks, and
each share is integrated in u, where position = landmark ± spread · sinh(u). That is linear near
the landmark and logarithmic far from it, so a few panels cover a narrow peak and a heavy tail.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.stats.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.distribution import Continuous, Distribution
from bayesdesk.stats.outlines import outline, steep_ends
from bayesdesk.stats.points import Points
from bayesdesk.stats.quadrature import DEGREE, NODES, TO_COEFFICIENTS, Landmark
from bayesdesk.stats.scales import Scale


class Place(NamedTuple):
    """base + offset. Kept apart, they give a gap of 1e-9 near a million all of its digits."""

    base: Number
    offset: Number = 0.0

    @property
    def value(self) -> Number:
        return self.base + self.offset


# log f at places whose row i belongs to integral number rows[i].
Integrand = Callable[[Place, Array], Array]

_LADDER = np.array([0, 1.8, 3.0, 4.6, 8, 14, 30, 75, 150, 700])  # first panel edges, in u
_ENDLESS = 150.0  # the u that stands for infinity
_THIRDS = np.linspace(0, 1, 4)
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
    lowest = np.maximum(lower, limits[0])
    highest = np.maximum(np.minimum(upper, limits[1]), lowest)
    return _log_integral(log_product, count, [mark for mark in marks if mark], lowest, highest)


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
    owner, centre, stride, reach = _shares(count, landmarks, lower, upper)
    totals = np.full(count, -np.inf)
    if not len(owner):
        return totals

    def log_in_u(share: Array, u: Array) -> Array:
        growth = np.exp(u)
        shrink = 1 / growth
        place = Place(centre[share], stride[share] / 2 * (growth - shrink))
        logs = log_f(place, owner[share]) + np.log(np.abs(stride[share]) / 2 * (growth + shrink))
        return np.where(np.isfinite(logs), logs, _NOTHING)

    # Look at the edges alone, and keep the panels that could matter.
    edges = np.minimum(_LADDER, np.where(reach < np.inf, reach, _ENDLESS))
    logs = log_in_u(np.arange(len(owner)), edges)
    log_width = np.log(edges[:, 1:] - edges[:, :-1])
    at_least = _greatest((np.minimum(logs[:, 1:], logs[:, :-1]) + log_width).max(1), owner, count)
    floor = at_least[owner, None] - _NEGLIGIBLE
    endless = (reach[:, 0] == np.inf) & (logs[:, -1] > floor[:, 0] + _NEGLIGIBLE / 2)
    share, rung = (np.maximum(logs[:, 1:], logs[:, :-1]) + log_width > floor).nonzero()
    left, width = edges[share, rung], edges[share, rung + 1] - edges[share, rung]

    area, error = _fit(log_in_u, share, left, width)
    for _ in range(_MOST_ROUNDS):
        member = owner[share]
        top = _greatest(area, member, count)
        rough = error + area - top[member] > np.log(_TOLERANCE)
        if not rough.any() or len(share) > _MOST_PANELS * count + 1000:
            break
        new_share, new_width = share[rough].repeat(3), width[rough].repeat(3) / 3
        new_left = (left[rough, None] + width[rough, None] * _THIRDS[:-1]).ravel()
        new = (new_share, new_left, new_width, *_fit(log_in_u, new_share, new_left, new_width))
        share, left, width, area, error = (
            np.concatenate([old[~rough], added])
            for old, added in zip((share, left, width, area, error), new, strict=True)
        )
    member = owner[share]
    top = _greatest(area, member, count)
    sums = np.bincount(member, np.exp(area - top[member]), count)
    totals = np.where(top > _NOTHING / 10, top + np.log(sums), -np.inf)
    totals[owner[endless & (logs[:, -1] > _NOTHING)]] = np.inf
    return totals


def _shares(
    count: int, landmarks: list[Landmark], lower: Number, upper: Number
) -> tuple[Array, ...]:
    """The stretch on each side of each landmark, halfway to the next.

    For each: the integral it belongs to, its landmark, its signed spread, and its length in u.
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
    owner, side = (lengths > 0).nonzero()
    mark = side % len(landmarks)
    spread = spreads[owner, mark]
    stride = np.where(side < len(landmarks), -spread, spread)
    reach = np.arcsinh(lengths[owner, side] / spread)
    return owner, centres[owner, mark, None], stride[:, None], reach[:, None]


def _fit(
    log_in_u: Callable[[Array, Array], Array], share: Array, left: Array, width: Array
) -> tuple[Array, Array]:
    """The log of each panel's area, and of its polynomial's error relative to that area."""
    logs = log_in_u(share, left[:, None] + width[:, None] * ((NODES + 1) / 2))
    peak = logs.max(axis=1)
    shape = np.exp(logs - peak[:, None])
    area = shape @ _WEIGHTS
    rounding = 4 * _EPSILON * np.abs(peak)  # splitting cannot remove that of a huge logarithm
    error = np.maximum(np.abs(shape @ _TO_LAST_COEFFICIENTS).sum(axis=1) - rounding, 0)
    return peak + np.log(area * width / 2), np.log(error / area)


def _greatest(values: Array, member: Array, count: int) -> Array:
    top = np.full(count, -np.inf)
    np.maximum.at(top, member, values)
    return top
