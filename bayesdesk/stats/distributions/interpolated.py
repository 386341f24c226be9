"""A costly log density, sampled once and then read from Chebyshev polynomials.

A log density is far smoother than the density, so a few panels cover it, and an absolute error
in the log is a relative error in the density, however small that is.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Bounded, Chart
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import (
    DEGREE,
    FRACTIONS,
    NODES,
    TO_COEFFICIENTS,
    chebyshev_sum,
)
from bayesdesk.stats.numerics.quadrature import (
    DensityTable,
    Landmark,
    first_edges,
    integrate,
    integrate_panels,
)
from bayesdesk.stats.numerics.scales import Scale

# How far below its peak, in log probability, a density is followed.
BODY = 26.0  # enough for absolute accuracy
DEEP = 750.0  # all that a float can hold

_TOLERANCE = 4e-8  # on the last coefficients, where the mass is
_FAINT_TOLERANCE = 4e-7  # and elsewhere
_MOST_PANELS = 400  # ends the splitting of a function that is only rounding noise
_ENDLESS = 1e11  # a density that has not died away by here never does
_NOTHING = -1e300
_CLIFF = 1e15  # the slope past an end where the mass has already stopped
_SEARCH = np.array([3.0, 30, 1000])
_QUARTERS = np.linspace(0, 1, 5)
_STARTS = 2 * _QUARTERS[:-1]
# From a panel's coefficients to its values at the nodes of each of its quarters.
_AT_QUARTERS = chebyshev.chebvander((2 * _QUARTERS[:-1, None] + (NODES - 3) / 4).ravel(), DEGREE).T
_BEYOND = 18.0  # how far the table follows the log density down, past each end
_FAINT = 36.0  # unless it is this far below its peak already
_ACROSS_HALVES = np.array([NODES + 1, NODES + 3]) / 4


class Diverges(Exception):
    """The density has no finite total."""


class Singular(Exception):
    """The density is too sharp at 0 for polynomials."""


@frozen
class InterpolatedDensity(Bounded):
    """Beyond its panels, the log density carries on in a straight line."""

    scale: Scale
    bounds: tuple[float, float]  # on the working scale
    cuts: Array  # the edges of the panels
    logs: Array  # at each panel's nodes
    rough: Array  # panels that no polynomial fits; they hold no mass to speak of
    plain: Array  # panels whose polynomial is of the density, because that falls to 0 in them
    noise = 2e-6

    @lazy
    def nodes(self) -> Array:
        return _nodes(self.cuts[:-1], self.cuts[1:])

    @lazy
    def _peaks(self) -> Array:
        return self.logs.max(axis=1)

    @lazy
    def _coefficients(self) -> Array:
        logs = self.logs - self._peaks[:, None]
        if self._regular:
            return logs @ TO_COEFFICIENTS
        logs = np.where(self.plain[:, None], np.exp(logs), logs)
        return np.where(self.rough[:, None], 0.0, logs) @ TO_COEFFICIENTS

    @lazy
    def end_slopes(self) -> tuple[float, float]:
        """How fast the log density falls, outwards from each end."""

        def fall(panel: int, end: int, inner: int) -> float:
            rise = self.logs.item(panel, inner) - self.logs.item(panel, end)
            slope = rise / (2 * self._half_widths[panel] * FRACTIONS[4])
            # Exactly 1 is the border between a density that is infinite at 0 and one that vanishes.
            return 1.0 if abs(slope - 1) < 1e-5 else slope if 0 < slope < _CLIFF else _CLIFF

        return fall(0, 0, 4), fall(-1, -1, -5)

    @lazy
    def _regular(self) -> bool:
        """Whether every panel is a polynomial of the log density."""
        return not np.count_nonzero(self.plain | self.rough)

    @lazy
    def _half_widths(self) -> Array:
        return (self.cuts[1:] - self.cuts[:-1]) / 2

    @quiet
    def log_kernel(self, z: Array) -> Array:
        cuts = self.cuts
        inside = np.minimum(np.maximum(z, cuts[0]), cuts[-1])
        panel = cuts[1:-1].searchsorted(inside, side="right")
        t = (inside - cuts[panel]) / self._half_widths[panel] - 1
        logs = chebyshev_sum(self._coefficients, panel, t)
        if not self._regular:
            logs = np.where(self.plain[panel], np.log(np.maximum(logs, 0)), logs)
        logs = logs + self._peaks[panel]
        if not self._regular and (rough := self.rough[panel]).any():
            floor = self._peaks.max() - 1e6
            straight = np.interp(z, self.nodes.ravel(), np.maximum(self.logs.ravel(), floor))
            logs = np.where(rough, np.where(straight > floor, straight, -np.inf), logs)
        beyond = z - inside
        if np.count_nonzero(beyond):
            logs = logs - np.maximum(-beyond * self.end_slopes[0], beyond * self.end_slopes[1])
        return np.where(logs > 1e-150 * _NOTHING, logs, -np.inf)

    @lazy
    @quiet
    def table(self) -> DensityTable:
        """A few regular panels already say where the mass is, which saves searching for it."""
        cuts, slopes = self.cuts, self.end_slopes

        def log_f(z: Array, _: Array) -> Array:
            return self.log_kernel(z)

        if not self._regular or len(cuts) > 20 or min(slopes) < 1e-3:
            return integrate(log_f, self.edges())
        edges, peaks = [self._quarters(), cuts[-1:]], self._peaks
        logs = [(self._coefficients @ _AT_QUARTERS + peaks[:, None]).reshape(-1, len(NODES))]
        for end, way in ((0, -1), (-1, 1)):  # and two panels along the straight line past each end
            last, height, slope = cuts.item(end), self.logs.item(end, end), slopes[end]
            faint = height < peaks[peaks.argmax()] - _FAINT and slope * self._half_widths[end] > 1
            reach = min(_BEYOND / slope, abs(self.bounds[end] - last))
            if not faint and reach > 1e-12 * abs(last):
                place = len(edges) * (way > 0)
                edges.insert(place, np.array([last + way * reach / 2, last + way * reach][::way]))
                logs.insert(place, height - slope * reach * _ACROSS_HALVES[::way, ::way])
        return integrate_panels(log_f, np.concatenate(edges), np.concatenate(logs))

    def chart(self) -> Chart:
        return self.table.chart()

    def _quarters(self) -> Array:
        return (self.cuts[:-1, None] + self._half_widths[:, None] * _STARTS).ravel()

    def landmarks(self) -> list[Landmark]:
        z, logs = self.nodes.ravel(), self.logs.ravel()
        top = logs.argmax()
        near = (logs > logs[top] - 2).nonzero()[0]
        return [(z[top], (z[min(near[-1] + 1, len(z) - 1)] - z[max(near[0] - 1, 0)]) / 5)]

    def edges(self) -> Array:
        ladder = first_edges(self.landmarks(), *self.bounds)
        outside = ladder[(ladder <= self.cuts[0]) | (ladder >= self.cuts[-1])]
        return np.sort(np.concatenate([outside, self._quarters(), self.cuts[-1:]]))


@quiet
def interpolate(
    log_f: Callable[[Array], Array],
    scale: Scale,
    bounds: tuple[float, float],
    edges: Array,
    depth: float,
    smooth_at_zero: bool = False,
) -> InterpolatedDensity | None:
    """Start from `edges`; add panels outwards, and split them, down to `depth` below the peak.

    None if there is no mass. With `smooth_at_zero`, raise Singular rather than close in on 0.
    """
    if not bounds[0] < bounds[1]:
        return None
    edges = np.array(sorted(set(np.minimum(np.maximum(edges, bounds[0]), bounds[1]).tolist())))
    if len(edges) == 1:  # they were all beyond one bound
        edges = np.unique(np.clip(edges + [-1, 0, 1], *bounds))
    new_left, new_right = edges[:-1], edges[1:]
    left, right, logs = edges[:0], edges[:0], np.empty((0, len(NODES)))
    for attempt in range(60):
        found = log_f(_nodes(new_left, new_right).ravel()).reshape(-1, len(NODES))
        found = np.fmax(found, _NOTHING)
        if attempt:
            left, right = np.concatenate([left, new_left]), np.concatenate([right, new_right])
            order = left.argsort()
            left, right, logs = left[order], right[order], np.concatenate([logs, found])[order]
        else:
            left, right, logs = new_left, new_right, found
        peak = np.maximum.reduce(logs, axis=1)
        if (top := peak[peak.argmax()]) == np.inf:
            raise Diverges

        if top == _NOTHING:  # limits keep the mass elsewhere, if there is any
            wider = np.concatenate([left[0] - _SEARCH, edges, right[-1] + _SEARCH])
            if attempt or len(edges) == len(wider := np.unique(np.clip(wider, *bounds))):
                return None
            new_left, new_right = wider[:-1], wider[1:]
            left, right, logs = left[:0], right[:0], logs[:0]
            continue

        width = right - left
        size = peak + np.log(width)
        largest = size[size.argmax()]
        faintness = largest - size
        error, plain = _errors(logs, peak, depth)
        tolerance = np.minimum(_TOLERANCE * np.exp(faintness / 2), _FAINT_TOLERANCE)
        rough = error > tolerance + 2e-14 * np.abs(peak)
        # The nodes of a panel that spans a huge range of heights could miss the peak's width.
        low = logs < (peak - 100)[:, None]
        if np.count_nonzero(low):
            rough |= (faintness < BODY) & (low.sum(axis=1) > len(NODES) - 8)
        split = rough & (faintness < depth) & (width > 1e-11 * np.abs(left))
        if smooth_at_zero:
            at_zero = split & (left * right == 0)
            if (error[at_zero] > (0.02 if attempt < 2 else 0)).any():
                raise Singular
        floor = largest - depth
        outer = [
            _outwards(left[0], -width[0], logs[0, ::-1], bounds[0], floor)[::-1],
            _outwards(right[-1], width[-1], logs[-1], bounds[1], floor),
        ]
        if not np.count_nonzero(split) and len(outer[0]) == len(outer[1]) == 1:
            break
        cuts = left[split, None] + width[split, None] * _QUARTERS
        cuts[:, -1] = right[split]
        new_left = np.concatenate([cuts[:, :-1].ravel(), *(each[:-1] for each in outer)])
        new_right = np.concatenate([cuts[:, 1:].ravel(), *(each[1:] for each in outer)])
        if len(left) > _MOST_PANELS or attempt == 59:
            break
        left, right, logs = left[~split], right[~split], logs[~split]
    return InterpolatedDensity(
        scale, bounds, np.concatenate([left, right[-1:]]), logs, error > 1e-2, plain
    )


def _nodes(left: Array, right: Array) -> Array:
    return left[:, None] + (right - left)[:, None] * FRACTIONS


def _errors(logs: Array, peak: Array, depth: float) -> tuple[Array, Array]:
    """The error of each panel's polynomial, and whether that is of the density itself."""
    logs = logs - peak[:, None]
    last = np.abs(logs @ TO_COEFFICIENTS)
    error = last[:, -1] + last[:, -2]
    # Where a limit brings the density down to 0, its log has no polynomial.
    plain = np.maximum(logs[:, 1] - logs[:, 0], logs[:, -2] - logs[:, -1]) > 10
    if depth > BODY or not np.count_nonzero(plain):
        return error, np.zeros(len(error), bool)
    plain_error = np.abs(np.exp(logs) @ TO_COEFFICIENTS[:, -2:]).sum(axis=1)
    plain &= plain_error < np.minimum(error, _FAINT_TOLERANCE)
    return np.where(plain, plain_error, error), plain


def _outwards(end: float, step: float, logs: Array, bound: float, floor: float) -> Array:
    """Further edges from the last panel, whose signed width is `step`, until `floor` is near."""
    excess = logs[-1] + math.log(abs(step)) - floor
    if end == bound or excess < 0 or logs[-1] == _NOTHING:
        return np.array([end])
    if abs(end) > _ENDLESS:
        raise Diverges
    fall = (logs[-5] - logs[-1]) / (1 - FRACTIONS[-5])  # over one more step
    steps = min(max((excess + 4) / fall, 0.5), 40.0) if fall > 0 else 10.0
    count = int(np.ceil(np.log(1 + steps) / np.log(3.5)))
    edges = end + step * ((1 + steps) ** (np.arange(count + 1) / count) - 1)
    within = (bound - edges) * step > 0
    return edges if within.all() else np.append(edges[within], bound)
