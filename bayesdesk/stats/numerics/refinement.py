"""Adaptive refinement of Chebyshev panels: the one loop under every integral and interpolant.

A caller says how a panel is sampled and its error measured, and which panels are to be cut.
`quadrature` measures the error of the density, and `interpolation` that of its logarithm.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.chebyshev import FRACTIONS

NOTHING = -1e300  # the log of no mass. Unlike -inf, it can be subtracted from itself.

_MOST_ROUNDS = 60  # more halvings than a float has bits
_NO_EDGES = np.empty(0)


class Panels(NamedTuple):
    """Stretches of the line, in order of member and then of position, with a function on each."""

    member: Array  # of a stack of functions
    left: Array
    right: Array
    logs: Array  # of the function, at each panel's nodes
    peak: Array  # the greatest of those
    error: Array  # of the panel's polynomial, relative to the function

    @property
    def edges(self) -> Array:
        """For one member, whose panels leave no gaps."""
        return np.concatenate([self.left, self.right[-1:]])

    @property
    def log_size(self) -> Array:
        """log(height × width): a bound on each panel's integral."""
        return np.maximum(self.peak + np.log(self.right - self.left), NOTHING)


class Cuts(NamedTuple):
    """One round of refinement. Only a single member with no gaps can be given further edges."""

    parts: Array  # the equal parts that each panel becomes: 1 keeps it, and 0 drops it
    below: Array = _NO_EDGES  # further edges, in rising order
    above: Array = _NO_EDGES

    @property
    def needed(self) -> bool:
        return bool(len(self.below) or len(self.above) or np.count_nonzero(self.parts > 1))

    def apply(self, left: Array, right: Array) -> tuple[Array, Array, Array, Array]:
        """The panels that result: their ends, the old panel behind each, and whether it is new."""
        parent = np.arange(len(left)).repeat(self.parts)
        parts = self.parts[parent]
        place = np.arange(len(parent)) - (self.parts.cumsum() - self.parts)[parent]
        start, stop = left[parent], right[parent]
        step, new = (stop - start) / parts, parts > 1
        left = start + step * place
        right = np.where(place + 1 < parts, start + step * (place + 1), stop)
        if len(self.below) or len(self.above):
            edges = np.concatenate([self.below, left, right[-1:], self.above])
            index = np.arange(len(edges) - 1) - len(self.below)
            nearest = np.minimum(np.maximum(index, 0), len(left) - 1)
            return edges[:-1], edges[1:], parent[nearest], new[nearest] | (index != nearest)
        return left, right, parent, new


# The panels of these members, between these left and right ends.
Sampler = Callable[[Array, Array, Array], Panels]


def refine(
    sample: Sampler, panels: Panels, choose_cuts: Callable[[Panels], Cuts], most_panels: int
) -> Panels:
    """Cut and extend the panels until none needs it. Each round samples only the new ones, at once.

    `most_panels` ends the cutting of a function that is only rounding noise.
    """
    for _ in range(_MOST_ROUNDS):
        cuts = choose_cuts(panels)
        if not cuts.needed or len(panels.left) > most_panels:
            break
        left, right, parent, new = cuts.apply(panels.left, panels.right)
        panels = Panels(*(column.take(parent, axis=0) for column in panels))
        fresh = sample(panels.member[new], left[new], right[new])
        for column, values in zip(panels, fresh, strict=True):
            column[new] = values
    return panels


def further_edges(
    edges: Array, logs: Array, bounds: tuple[float, float], floor: float
) -> tuple[Array, Array]:
    """Edges below and above these, as far as the panels' log sizes may be above `floor`.

    `logs` has a row for each panel. The log density is taken to carry straight on from each end.
    """
    below = _outwards(edges[0], edges[0] - edges[1], logs[0, ::-1], bounds[0], floor)
    return below[::-1], _outwards(edges[-1], edges[-1] - edges[-2], logs[-1], bounds[1], floor)


def _outwards(end: float, step: float, logs: Array, bound: float, floor: float) -> Array:
    """From the last panel, whose signed width is `step`. Widths grow by 3.5 times at most."""
    excess = logs[-1] + math.log(abs(step)) - floor
    if end == bound or excess < 0 or logs[-1] == NOTHING:
        return _NO_EDGES
    fall = (logs[-5] - logs[-1]) / (1 - FRACTIONS[-5])  # over one more step
    steps = min(max((excess + 4) / fall, 0.5), 40.0) if fall > 0 else 10.0
    count = math.ceil(math.log(1 + steps) / math.log(3.5))
    edges = end + step * ((1 + steps) ** (np.arange(1, count + 1) / count) - 1)
    within = (bound - edges) * step > 0
    return edges if within.all() else np.append(edges[within], bound)
