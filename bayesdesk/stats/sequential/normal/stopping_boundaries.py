"""Stopping boundaries for an estimate: the roots at which a probability crosses its threshold.

They are found for several values of the nuisance statistics at once, each of which is a *column*.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import Scale
from bayesdesk.stats.sequential.design import Boundary, Range
from bayesdesk.stats.sequential.rules import FUTILE, SUCCESS, Rules, Target

# A function of estimates, and of the column that goes with each.
OfEstimates = Callable[[Array, Array], Array]
ChanceAt = Callable[[Target, Array, Array], Array]  # likewise, for the probability of a target

# Where boundaries are looked for, in standard errors from each target: out to 1,500.
FINE_GRID = np.sinh(np.linspace(-8, 8, 49))
COARSE_GRID = FINE_GRID[::2]
_SHOWN = 3.0  # SDs between patients, as docs/methods/planning.md states


class Scan(NamedTuple):
    """The brackets and the tolerance of a search for boundaries."""

    grid: Array  # for each column, the estimates between which its edges are looked for
    se: Array  # for each column
    close: float  # the standard errors within which an edge is found, more or less

    @classmethod
    def around(
        cls, centres: Array, se: Array, errors: Array, close: float, more: Sequence[float] = ()
    ) -> "Scan":
        """So many errors from each centre; and halfway between two, where a window would be."""
        around = (centres[:, None] + se[:, None, None] * errors).reshape(len(se), -1)
        between = np.tile([*(centres[1:] + centres[:-1]) / 2, *more], (len(se), 1))
        return cls(np.sort(np.hstack([around, between])), se, close)


@frozen
class Regions:
    """The decision regions at one stage: the ranges of the estimate that have each verdict."""

    edges: Array  # from -inf to inf
    verdicts: Array  # between each edge and the next

    def ranges(self, verdict: int) -> list[Range]:
        return [tuple(self.edges[i : i + 2]) for i in (self.verdicts == verdict).nonzero()[0]]

    def boundary(self, scale: Scale) -> Boundary:
        futile, success = (
            tuple((float(scale.to_x(a)), float(scale.to_x(b))) for a, b in self.ranges(verdict))
            for verdict in (FUTILE, SUCCESS)
        )
        return Boundary(futile, success, (scale.lower, scale.upper))

    def near(self, centres: Array, sd: float) -> "Regions":
        """The same, without edges that are far beyond the one nearest to a target.

        Under a light-tailed prior, an absurdly good result is put down to a huge SD, and fails.
        The verdicts and error rates allow for that, but a stopping table is clearer without it.
        """
        edges = self.edges[1:-1]
        if not len(edges):
            return self
        distances = np.abs(edges[:, None] - centres).min(axis=1)
        first, last = np.flatnonzero(distances <= distances.min() + _SHOWN * sd)[[0, -1]]
        kept = np.concatenate([[-np.inf], edges[first : last + 1], [np.inf]])
        return Regions(kept, self.verdicts[first : last + 2])

    def middles_of_success(self) -> list[float]:
        """The middle of each finite window of success, which a look's scan must not step over."""
        return [sum(ends) / 2 for ends in self.ranges(SUCCESS) if np.isfinite(sum(ends))]


def final_regions(rules: Rules, scan: Scan, chance: ChanceAt) -> list[Regions]:
    """The regions of success and failure at the final size, for each column."""

    def judge(x: Array, columns: Array) -> Array:
        return np.where(rules.succeeds(lambda target: chance(target, x, columns)), SUCCESS, FUTILE)

    return _cut(scan, [(partial(chance, target), [bar]) for target, bar in rules.success], judge)


def interim_regions(
    rules: Rules,
    scan: Scan,
    chance: ChanceAt,
    win: OfEstimates | None,
) -> list[Regions]:
    """The regions at a look. `win` is the predictive probability, if the rules need it."""
    stops = rules.futility, rules.efficacy
    bars = [stop.predictive for stop in stops if stop.predictive and stop.predictive < 1]
    levels: list[tuple[OfEstimates, list[float]]] = [(win, bars)] if win and bars else []
    levels += [(partial(chance, t), [stop.posterior or 0]) for stop in stops for t in stop.targets]

    def judge(x: Array, columns: Array) -> Array:
        wins = win(x, columns) if win and rules.predicts else 0 * x
        return rules.at_look(lambda target: chance(target, x, columns), wins, 1 - wins)

    return _cut(scan, levels, judge)


def never_sure(win: Array) -> Array:
    """The probability, kept from rounding to 0 or 1 while both outcomes can happen."""
    return np.clip(win, 1e-300, 1 - 2e-16)


def _cut(
    scan: Scan,
    levels: Sequence[tuple[OfEstimates, Sequence[float]]],
    judge: OfEstimates,
) -> list[Regions]:
    """The regions between the roots at which a probability crosses one of its levels."""
    grid, se, close = scan
    found = [_crossings(f, np.array(bars), grid, close) for f, bars in levels]
    x, on = (np.concatenate([[], *(each[i] for each in found)]) for i in (0, 1))
    cuts = [np.unique(x[on == column]) for column in range(len(grid))]
    inside = [
        (np.append(at[:1] - step, at) + np.append(at, at[-1:] + step)) / 2
        if len(at)
        else np.median(row, keepdims=True)
        for at, step, row in zip(cuts, se, grid, strict=True)
    ]
    counts = list(map(len, inside))
    judged = judge(np.concatenate(inside), np.arange(len(grid)).repeat(counts))
    stages = []
    for at, verdicts in zip(cuts, np.split(judged, np.cumsum(counts)[:-1]), strict=True):
        changes = verdicts[1:] != verdicts[:-1]
        edges = np.concatenate([[-np.inf], at[changes], [np.inf]])
        stages.append(Regions(edges, verdicts[np.append(True, changes)]))
    return stages


def _crossings(f: OfEstimates, bars: Array, grid: Array, close: float) -> tuple[Array, Array]:
    """Where f crosses any of these levels, and in which column."""
    values = f(grid.ravel(), np.arange(len(grid)).repeat(grid.shape[1])).reshape(grid.shape)
    over = values > bars[:, None, None]
    bar, columns, cells = (over[..., 1:] != over[..., :-1]).nonzero()
    if not len(cells):
        return np.empty(0), columns
    signs, ends = np.where(over[bar, columns, cells], -1, 1), grid[columns, [cells, cells + 1]]
    level, tried, scores = special.ndtri(bars[bar]), np.full(len(bar), np.nan), np.zeros(len(bar))

    def excess(x: Array) -> Array:
        """The excess as a normal score, which is nearly straight; 0 once it is close enough."""
        new = x != tried  # roots that have been found stay put, while the others are sought
        if new.any():
            tried[new], scores[new] = x[new], special.ndtri(never_sure(f(x[new], columns[new])))
        return np.where(np.abs(scores - level) < close, 0, signs * (scores - level))

    return solve_rising(excess, *ends), columns
