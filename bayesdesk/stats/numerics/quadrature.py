"""Deterministic integration of a density that is given by its logarithm.

The line is cut into panels, and on each the density is a Chebyshev polynomial. Panels start
from where the mass is expected and are split until the polynomial fits, so narrow spikes, two
modes and mass piled against a limit are all found. A whole stack is integrated at once.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.chebyshev import (
    DEGREE,
    LAST_COEFFICIENTS,
    NODES,
    TO_COEFFICIENTS,
    WEIGHTS,
    chebyshev_sum,
)

# log f(z), where row i of z belongs to member members[i] of the stack.
LogFunction = Callable[[Array, Array], Array]
# Where mass may be: a centre and a spread, on the working scale.
Landmark = tuple[Number, Number]

_TO_AREA = TO_COEFFICIENTS @ chebyshev.chebint(np.eye(DEGREE + 1), lbnd=-1, axis=1)
_AREA_AT_NODES = _TO_AREA @ chebyshev.chebvander(NODES, DEGREE + 1).T
# To the coefficients of the area, the height and the slope, side by side.
_TO_DERIVATIVES = np.hstack(
    [np.pad(chebyshev.chebder(_TO_AREA, order, axis=1), ((0, 0), (0, order))) for order in range(3)]
)
_ORDERS = np.arange(4.0 * DEGREE)
_CELLS = 48  # to a panel, in the first search for a quantile
_AREA_AT_CELLS = _TO_AREA @ chebyshev.chebvander(np.linspace(-1, 1, _CELLS + 1), DEGREE + 1).T
_CHECKS = np.vstack([WEIGHTS, LAST_COEFFICIENTS.T])
_ACROSS = NODES + 1

# First panel edges, in spreads from a landmark. The far rungs are for heavy tails.
_RUNGS = np.array([0.8, 2.2, 3.6, 5.2, 7.2, 10, 14, 22, 36, 64, 200, 1e3, 1e4, 1e6, 1e9, 1e14])
_LADDER = np.concatenate([[-1e60, -1e30], -_RUNGS[::-1], _RUNGS, [1e30, 1e60]])
_QUARTERS = np.linspace(0, 1, 5)

TOLERANCE = 1e-8  # on the last coefficients; the error of the integral is far smaller
_NEGLIGIBLE = 42.0  # a panel with less than e^-42 of the mass is dropped
_EPSILON = np.finfo(float).eps


@frozen
class DensityTable:
    """The panels of every member, in order. Probabilities are good to about 1e-11, absolutely."""

    stacked: bool
    member: Array
    left: Array
    half_width: Array
    heights: Array  # at the nodes, scaled so that heights @ WEIGHTS is the panel's probability
    log_masses: Array  # of each member: -inf if it has none, +inf if the integral diverges

    @property
    def log_mass(self) -> Number:
        return self.log_masses[:, None] if self.stacked else self.log_masses[0]

    @lazy
    def nodes(self) -> Array:
        return self.left[:, None] + self.half_width[:, None] * _ACROSS

    @lazy
    def weights(self) -> Array:
        """Σ weights · g(nodes) is the expectation of a smooth g."""
        return self.heights * WEIGHTS

    @lazy
    def masses(self) -> Array:
        return self.heights @ WEIGHTS

    @lazy
    def cdf_at_nodes(self) -> Array:
        return (self._before - self.member)[:, None] + self.heights @ _AREA_AT_NODES

    @lazy
    def _before(self) -> Array:
        """Probability in earlier panels. Member m runs from m to m + 1."""
        return self.masses.cumsum() - self.masses

    @lazy
    def _areas(self) -> Array:
        return self.heights @ _TO_AREA

    @lazy
    def _members(self) -> Number:
        return np.arange(len(self.log_masses))[:, None] if self.stacked else 0

    @lazy
    def _first(self) -> Number:
        return self.member.searchsorted(self._members) if self.stacked else 0

    @lazy
    def _undefined(self) -> Number:
        """Added to results: NaN for a member that is not a distribution, else 0."""
        if not self.stacked:
            return 0.0 if math.isfinite(self.log_mass) else np.nan
        return np.where(np.isfinite(self.log_mass), 0.0, np.nan)

    def chart(self) -> tuple[Array, Array, Array]:
        """The nodes, and the log density and the CDF at each."""
        return self.nodes, np.log(self.heights / self.half_width[:, None]), self.cdf_at_nodes

    def cdf(self, z: Array) -> Array:
        if self.stacked:
            z = np.minimum(np.maximum(z, -1e300), 1e300)
            # Complex numbers sort by real part and then imaginary: by member and then position.
            after = (self.member + 1j * self.left).searchsorted(self._members + 1j * z, "right")
            panel = np.maximum(after - 1, self._first)
        else:
            panel = self.left[1:].searchsorted(z, "right")
        width = self.half_width[panel]
        t = np.minimum(np.maximum(z - self.left[panel], 0), 2 * width) / width - 1
        total = self._before[panel] - self._members + chebyshev_sum(self._areas, panel, t)
        return np.minimum(np.maximum(total, 0), 1) + self._undefined

    @quiet
    def quantile(self, p: Array) -> Array:
        """By interpolation between even steps across its panel, and one step of Halley's method."""
        target = self._members + p
        panel = np.maximum(self._before.searchsorted(target) - 1, self._first).ravel()
        heights, rows = self.heights.take(panel, axis=0), np.arange(len(panel), dtype=float)
        wanted = np.minimum(target.ravel() - self._before[panel], self.masses[panel])
        areas = (heights @ _AREA_AT_CELLS + rows[:, None]).ravel()  # end to end, in rising order
        cells = np.interp(wanted + rows, areas, np.arange(len(areas), dtype=float))
        t = np.minimum(np.maximum((cells - rows * (_CELLS + 1)) * (2 / _CELLS) - 1, -1), 1)
        terms = np.cos(np.arccos(t)[:, None, None] * _ORDERS[: DEGREE + 2, None])
        found = (heights @ _TO_DERIVATIVES).reshape(-1, 3, DEGREE + 2) @ terms
        short, height, slope = wanted - found[:, 0, 0], found[:, 1, 0], found[:, 2, 0]
        step = short / (height + short * slope / (height + height))
        # Where the density all but vanishes, the step may be wild.
        t = np.minimum(np.maximum(np.where(np.abs(step) < 1 / _CELLS, t + step, t), -1), 1)
        z = self.left[panel] + self.half_width[panel] * (t + 1)
        return z.reshape(target.shape) + self._undefined


def first_edges(landmarks: list[Landmark], lower: Number, upper: Number) -> Array:
    """Panel edges that step away from each landmark, as far as the limits allow."""
    ladders = [
        np.minimum(np.maximum(centre, lower), upper) + spread * _LADDER
        for centre, spread in landmarks
    ]
    edges = ladders[0]
    if len(ladders) > 1:
        edges = np.sort(np.concatenate(np.broadcast_arrays(*ladders), axis=-1))
    return np.minimum(np.maximum(edges, lower), upper)


@quiet
def integrate(log_f: LogFunction, edges: Array, splits_per_member: int = 2000) -> DensityTable:
    """Tabulate exp(log_f) between sorted `edges`: one row of them, or one for each member.

    `splits_per_member` ends the splitting of a function that is only rounding noise.
    """
    stacked = edges.ndim > 1
    edges = edges.reshape(-1, edges.shape[-1])
    panels = _panels_with_mass(log_f, edges, np.arange(len(edges)))
    return _refined(log_f, *panels, stacked, splits_per_member)


@quiet
def integrate_panels(log_f: LogFunction, edges: Array, logs: Array | None = None) -> DensityTable:
    """The same with no search for the mass: `edges` are distinct and known to hold it all.

    `logs` is log_f at each panel's nodes, if the caller has a quicker way to that.
    """
    stacked = edges.ndim > 1
    edges = edges.reshape(-1, edges.shape[-1])
    member = np.arange(len(edges)).repeat(edges.shape[1] - 1)
    left, right = edges[:, :-1].flatten(), edges[:, 1:].flatten()
    logs = _at_nodes(log_f, member, left, right) if logs is None else logs
    # Usually every panel fits as it is, and that is quick to check.
    half, each = np.maximum((right - left) / 2, 1e-300), logs.reshape(len(edges), -1)
    top = np.maximum.reduce(each, axis=1)
    shape = np.exp(each - top[:, None]).reshape(logs.shape)
    masses, last, before_last = _CHECKS @ shape.T
    totals = np.bincount(member, masses * half)
    scaling = half / totals[member]
    error = last * last + before_last * before_last
    fits = error * scaling < TOLERANCE**2 / 4 * masses + 1e-50
    if np.count_nonzero(fits) == len(fits) and top[top.argmin()] > -1e299:
        return DensityTable(
            stacked, member, left, half, shape * scaling[:, None], top + np.log(totals)
        )
    return _refined(log_f, member, left, right, np.zeros(len(edges), bool), stacked, 2000, logs)


def _refined(
    log_f: LogFunction,
    member: Array,
    left: Array,
    right: Array,
    diverges: Array,
    stacked: bool,
    splits_per_member: int,
    logs: Array | None = None,
) -> DensityTable:
    """Split each panel until its polynomial fits."""
    members = np.arange(len(diverges))
    logs = _at_nodes(log_f, member, left, right) if logs is None else logs
    shape, size, error = _fit(logs, left, right)
    budget = splits_per_member * len(members) + len(member)
    while True:
        first = member.searchsorted(members)
        top = np.maximum.reduceat(size, first)
        share = np.exp(size - top[member])
        # Faint panels may be rougher, but not in full proportion: the tails keep some digits.
        rough = error * np.sqrt(share) > TOLERANCE
        if not rough.any() or len(member) > budget:
            break
        cuts = left[rough, None] + (right - left)[rough, None] * _QUARTERS
        cuts[:, -1] = right[rough]
        copies = np.where(rough, 4, 1)
        new = rough.repeat(copies)
        member, left, right, shape, size, error = (
            values.repeat(copies, axis=0) for values in (member, left, right, shape, size, error)
        )
        left[new], right[new] = cuts[:, :-1].ravel(), cuts[:, 1:].ravel()
        logs = _at_nodes(log_f, member[new], left[new], right[new])
        shape[new], size[new], error[new] = _fit(logs, left[new], right[new])

    total = np.add.reduceat(share * (shape @ WEIGHTS), first)
    log_masses = np.where(diverges, np.inf, np.where(top < -1e299, -np.inf, top + np.log(total)))
    heights = shape * (share / total[member])[:, None]
    return DensityTable(
        stacked, member, left, np.maximum((right - left) / 2, 1e-300), heights, log_masses
    )


def _panels_with_mass(
    log_f: LogFunction, edges: Array, members: Array
) -> tuple[Array, Array, Array, Array]:
    """Look at the edges alone, and keep the panels that could matter."""
    logs = _finite(log_f(edges, members))
    log_width = np.log(edges[:, 1:] - edges[:, :-1])
    at_most = np.maximum(logs[:, 1:], logs[:, :-1]) + log_width
    at_least = (np.minimum(logs[:, 1:], logs[:, :-1]) + log_width).max(axis=1, keepdims=True)
    keep = at_most > at_least - _NEGLIGIBLE
    # Mass still to come, 1e30 spreads away, unless it is the last of a power law such as Cauchy's.
    far = [0, 1, -2, -1]
    undiminished = logs[:, far] + np.log(np.abs(edges[:, far])) > at_least - 8
    # Each end is judged by itself. Two landmarks of equal spread leave the end panel no width.
    unbounded = keep[:, [0, 0, -1, -1]] | (np.abs(edges[:, far]) > 1e40)
    diverges = (unbounded & undiminished).any(axis=1)
    keep[diverges] = False
    keep[:, edges.shape[1] // 2] |= ~keep.any(axis=1)  # every member needs a panel
    member, column = keep.nonzero()
    return member, edges[member, column], edges[member, column + 1], diverges


def _at_nodes(log_f: LogFunction, member: Array, left: Array, right: Array) -> Array:
    z = left[:, None] + ((right - left) / 2)[:, None] * _ACROSS
    z[:, -1] = right
    return _finite(log_f(z, member))


def _fit(logs: Array, left: Array, right: Array) -> tuple[Array, ...]:
    """Each panel's values relative to its peak, its log size, and the error of its polynomial."""
    half = (right - left) / 2
    peak = logs.max(axis=1)
    shape = np.exp(logs - peak[:, None])
    # Splitting cannot remove the rounding of a huge log density, or of z itself.
    noise = _EPSILON * (4 * np.abs(peak) + 20 * np.abs(left) / half)
    error = np.abs(shape @ LAST_COEFFICIENTS).sum(axis=1) - noise
    return shape, np.maximum(peak + np.log(half), -1e300), error


def _finite(logs: Array) -> Array:
    """No mass where the function is undefined, or infinite at a single point."""
    return np.where(np.isfinite(logs), logs, -1e300)
