"""The line of possible estimates, cut into the pieces on which a trial's rules give one verdict."""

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

# Several lines are cut at once. This is a function of estimates, and of the line that each is on.
OfEstimates = Callable[[Array, Array], Array]
ChanceAt = Callable[[Target, Array, Array], Array]  # likewise, for the probability of a target

# Where boundaries are looked for, in standard errors from each target: out to 1,500.
ERRORS = np.sinh(np.linspace(-8, 8, 49))
_SHOWN = 3.0  # SDs between patients


class Scan(NamedTuple):
    grid: Array  # for each line, the estimates between which its edges are looked for
    se: Array  # for each line
    close: float  # the standard errors within which an edge is found, more or less


@frozen
class Stage:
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

    def near(self, centres: Array, sd: float) -> "Stage":
        """Under a light-tailed prior, an absurdly good result is put down to a huge SD, and fails.

        The verdicts and error rates allow for that, but a stopping table is clearer without it.
        """
        edges = self.edges[1:-1]
        if not len(edges):
            return self
        distances = np.abs(edges[:, None] - centres).min(axis=1)
        first, last = np.flatnonzero(distances <= distances.min() + _SHOWN * sd)[[0, -1]]
        kept = np.concatenate([[-np.inf], edges[first : last + 1], [np.inf]])
        return Stage(kept, self.verdicts[first : last + 2])

    def middles_of_success(self) -> list[float]:
        """A narrow window of success must not be stepped over when a look is scanned."""
        return [sum(ends) / 2 for ends in self.ranges(SUCCESS) if np.isfinite(sum(ends))]


def at_the_end(rules: Rules, scan: Scan, chance: ChanceAt) -> list[Stage]:
    def judge(x: Array, lines: Array) -> Array:
        return np.where(rules.succeeds(lambda target: chance(target, x, lines)), SUCCESS, FUTILE)

    return _cut(scan, [(partial(chance, target), [bar]) for target, bar in rules.success], judge)


def at_a_look(
    rules: Rules,
    scan: Scan,
    chance: ChanceAt,
    win: OfEstimates | None,
) -> list[Stage]:
    """`win` is the predictive probability of success, if the rules need it."""
    stops = rules.futility, rules.efficacy
    bars = [stop.predictive for stop in stops if stop.predictive and stop.predictive < 1]
    levels: list[tuple[OfEstimates, list[float]]] = [(win, bars)] if win and bars else []
    levels += [(partial(chance, t), [stop.posterior or 0]) for stop in stops for t in stop.targets]

    def judge(x: Array, lines: Array) -> Array:
        wins = win(x, lines) if win and rules.predicts else 0 * x
        return rules.at_look(lambda target: chance(target, x, lines), wins, 1 - wins)

    return _cut(scan, levels, judge)


def never_sure(win: Array) -> Array:
    """While both success and failure can happen, neither is rounded to no chance at all."""
    return np.clip(win, 1e-300, 1 - 2e-16)


def _cut(
    scan: Scan,
    levels: Sequence[tuple[OfEstimates, Sequence[float]]],
    judge: OfEstimates,
) -> list[Stage]:
    """Cut each line wherever a probability crosses one of its levels, and judge each piece."""
    grid, se, close = scan
    found = [_crossings(f, np.array(bars), grid, close) for f, bars in levels]
    x, on = (np.concatenate([[], *(each[i] for each in found)]) for i in (0, 1))
    cuts = [np.unique(x[on == line]) for line in range(len(grid))]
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
        stages.append(Stage(edges, verdicts[np.append(True, changes)]))
    return stages


def _crossings(f: OfEstimates, bars: Array, grid: Array, close: float) -> tuple[Array, Array]:
    """Where f crosses any of these levels, and on which line."""
    values = f(grid.ravel(), np.arange(len(grid)).repeat(grid.shape[1])).reshape(grid.shape)
    over = values > bars[:, None, None]
    bar, lines, cells = (over[..., 1:] != over[..., :-1]).nonzero()
    if not len(cells):
        return np.empty(0), lines
    signs, ends = np.where(over[bar, lines, cells], -1, 1), grid[lines, [cells, cells + 1]]
    level, tried, scores = special.ndtri(bars[bar]), np.full(len(bar), np.nan), np.zeros(len(bar))

    def excess(x: Array) -> Array:
        """As a normal score, which is nearly straight. A root is not chased into rounding."""
        new = x != tried  # roots that have been found stay put, while the others are sought
        if new.any():
            tried[new], scores[new] = x[new], special.ndtri(never_sure(f(x[new], lines[new])))
        return np.where(np.abs(scores - level) < close, 0, signs * (scores - level))

    return solve_rising(excess, *ends), lines
