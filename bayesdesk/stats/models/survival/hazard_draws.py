"""Draws of a cumulative hazard that jumps by an independent Exponential(rate) at each event.

Neighbouring events are pooled into blocks, each drawn as the gamma with its mean and variance, so
the work does not grow with the number of patients. With few events, each is a block of its own.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.inverse_cdf import gamma_quantile
from bayesdesk.stats.numerics.qmc import uniform_points

# With these, the ends of an interval were within 0.05 SD of a million independent draws'.
DRAWS, _BLOCKS = 4096, 32
_SCORES = np.linspace(-5, 5, 41)  # a gamma's log quantile is interpolated between these
_MOST_SHIFT = 60.0  # in θ; further out, one arm's survival is 1 to within rounding


@cache
def _normal_scores(stream: int) -> Array:
    """Independent standard normals, a row for each block and one to spare.

    They are quasi-Monte Carlo points, turned by a cosine transform so that the evenest coordinates
    set the running sums (Acworth, Broadie and Glasserman, 1998). The first coordinate of all is
    kept for the effect.
    """
    size = _BLOCKS + 2
    points = special.ndtri(uniform_points(DRAWS, 2 * size + 1)[:, 1 + stream :: 2]).T
    halves = np.arange(size) + 0.5
    return np.sqrt(2 / size) * np.cos(np.pi / size * np.outer(halves, halves)) @ points


@cache
def effect_ranks() -> Array:
    """For each draw, which of DRAWS evenly spaced quantiles of the effect goes with it."""
    return uniform_points(DRAWS, 1)[:, 0].argsort().argsort()


class Blocks(NamedTuple):
    """Runs of events. `edges` counts the events before each, and after the last."""

    edges: Array
    jumps: Array  # a row of draws for each


class HazardDraws:
    """`treated` is the share of each rate that is in proportion to the hazard ratio."""

    def __init__(
        self, times: Array, rates: Array, treated: Array | None = None, stream: int = 0
    ) -> None:
        self.times, self._stream = times, stream
        self._means = 1 / np.maximum(rates, 1e-9)  # a rate of 0 takes the curve to 0
        self._treated = np.zeros(len(times)) if treated is None else treated
        self._areas: dict[float, tuple[Array, Array]] = {}

    @lazy
    def _sums(self) -> Array:
        """Running sums of each jump's mean, its variance, and the treated's part of its mean."""
        terms = np.array([self._means, self._means**2, self._means * self._treated])
        return np.hstack([np.zeros((3, 1)), terms.cumsum(axis=1)])

    @property
    def mean(self) -> Array:
        """The cumulative hazard that is expected after each number of events, from 0."""
        return self._sums[0]

    @lazy
    def _whole(self) -> Blocks:
        """Blocks that are even in events and in hazard. The last event may have an endless jump."""
        count = len(self.times)
        edges = np.arange(count + 1)
        if count > _BLOCKS:
            measure = self.mean[:-1] / self.mean[-2] + edges[:-1] / (count - 1)
            cuts = measure.searchsorted(np.linspace(0, 2, _BLOCKS)[:-1])
            edges = np.union1d(cuts, [count - 1, count])
        return Blocks(edges, self._draw(edges, list(range(len(edges) - 1))))

    def _draw(self, edges: Array, rows: list[int]) -> Array:
        mean, variance, _ = np.diff(self._sums[:, edges])
        shapes = (mean**2 / variance)[:, None]
        tables = np.log(gamma_quantile(shapes, special.ndtr(_SCORES)) / shapes)
        at = (np.clip(_normal_scores(self._stream)[rows], -4.99, 4.99) + 5) * 4
        cell = at.astype(np.intp)
        flat = cell + len(_SCORES) * np.arange(len(rows))[:, None]
        low, high = tables.ravel()[flat], tables.ravel()[flat + 1]
        return (mean[:, None] * np.exp(low + (at - cell) * (high - low))).astype(np.float32)

    def events_by(self, time: float) -> int:
        return int(self.times.searchsorted(time, "right"))

    def blocks(self, cut: int = 0, stop_there: bool = False) -> Blocks:
        """With an edge after so many events."""
        edges, jumps = self._whole
        index = int(edges.searchsorted(cut))
        if edges[index] != cut:
            edges = np.insert(edges, index, cut)
            halves = self._draw(edges[index - 1 : index + 2], [index - 1, _BLOCKS + 1])
            jumps = np.vstack([jumps[: index - 1], halves, jumps[index:]])
        return Blocks(edges[: index + 1], jumps[:index]) if stop_there else Blocks(edges, jumps)

    def cumulative(self, blocks: Blocks, shifts: Array | None = None) -> Array:
        """The hazard at each edge. `shifts` is how far each draw's θ is from that of the rates."""
        jumps = blocks.jumps
        if shifts is not None:
            mean, _, treated = np.diff(self._sums[:, blocks.edges])
            share = (treated / mean).astype(np.float32)[:, None]
            jumps = jumps / (1 - share + share * ratios(shifts))
        found = np.zeros((len(jumps) + 1, DRAWS), np.float32)
        for index, row in enumerate(jumps):  # several times quicker than cumsum down the rows
            np.add(found[index], row, out=found[index + 1])
        return found

    def time_lost(self, blocks: Blocks, hazards: Array, horizon: float, ratio: float = 1) -> Array:
        """The area above each drawn curve, up to the horizon.

        A block's fall is placed at the mean time of the falls within it, by the expected curve of
        an arm with this hazard ratio.
        """
        if len(hazards) == 1:
            return np.zeros(DRAWS)
        if ratio not in self._areas:
            falls = -np.diff(np.cumprod(1 / (1 + ratio * self._means)), prepend=1.0)
            self._areas[ratio] = falls + 1e-300, (falls + 1e-300) * self.times
        fall, moment = (
            np.add.reduceat(each[: blocks.edges[-1]], blocks.edges[:-1])
            for each in self._areas[ratio]
        )
        widths = np.diff(moment / fall, append=horizon)
        return widths @ -np.expm1(-hazards[1:])


def ratios(shifts: Array) -> Array:
    return np.exp(np.clip(shifts, -_MOST_SHIFT, _MOST_SHIFT)).astype(np.float32)
