"""Thousands of integrals at once, of which only the totals are kept: quadrature after a sinh map.

These integrals nest, so each must be cheap. The line is shared out between the landmarks, and
each stretch is integrated in u, where position = landmark ± spread · sinh(u). That is linear near
the landmark and logarithmic far from it, so a few panels cover a narrow peak and a heavy tail.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.quadrature import (
    Accuracy,
    Landmark,
    log_or_nothing,
    may_hold_mass,
    normalise,
    resolve,
)
from bayesdesk.stats.numerics.refinement import NOTHING


class Place(NamedTuple):
    """base + offset. Kept apart, they give a gap of 1e-9 near a million all of its digits."""

    base: Number
    offset: Number = 0.0

    @property
    def value(self) -> Number:
        return self.base + self.offset


# log f at places whose row i belongs to integral number rows[i].
Integrand = Callable[[Place, Array], Array]

_LADDER = np.array([0, 1.8, 3.0, 4.6, 8, 15, 45, 700])  # first panel edges, in u
_ENDLESS = 1e45  # this many times the span of the landmarks stands for infinity
_BLOCK = 600  # rows at a time, so that the arrays stay in the processor's cache
# A total's error is hundreds of times below this tolerance: smooth enough to be interpolated.
_TOTAL = Accuracy(tolerance=1e-6, leniency=1.0, depth=30.0, parts=3, most_panels=150)


@quiet
def log_integrals(
    log_f: Integrand, count: int, landmarks: list[Landmark], lower: Number, upper: Number
) -> Array:
    """log ∫ f for `count` functions: -inf where there is nothing, and +inf where it diverges.

    The landmarks and limits are numbers, or columns with a row for each function.
    """
    owner, centre, stride, reach, endless = _stretches(count, landmarks, lower, upper)
    if not len(owner):
        return np.full(count, -np.inf)

    def log_in_u(u: Array, stretch: Array) -> Array:
        if len(u) > _BLOCK:
            blocks = [slice(i, i + _BLOCK) for i in range(0, len(u), _BLOCK)]
            return np.concatenate([log_in_u(u[block], stretch[block]) for block in blocks])
        growth, half = np.exp(u), stride[stretch] / 2
        shrink = 1 / growth
        place = Place(centre[stretch], half * (growth - shrink))
        return log_f(place, owner[stretch]) + np.log(np.abs(half) * (growth + shrink))

    edges = np.minimum(_LADDER, reach)
    logs = log_or_nothing(log_in_u(edges, np.arange(len(owner))))
    keep = may_hold_mass(edges, logs, owner, _TOTAL.depth)[0]
    if not keep.any():
        return np.full(count, -np.inf)
    panels = resolve(log_in_u, edges, keep, owner, _TOTAL)
    totals = normalise(panels, owner[panels.member], count)[1]
    still_to_come = logs[:, -1] > np.maximum(totals[owner] - _TOTAL.depth / 2, NOTHING)
    totals[owner[still_to_come & endless]] = np.inf
    return totals


def _stretches(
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
