"""A stage's boundaries for every observed SD, interpolated between those that were found."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.sequential.verdicts import Stage

# A gap is halved while its chance × the standard errors by which a line misses its middle exceeds
# this. A parabola then fills it in, which leaves about a twentieth of the miss.
_TOLERANCE = 2e-3
_FILLING = np.arange(1, 16) / 8 - 1  # the points that are filled in, where a gap is from -1 to 1
_MOST_HALVINGS = 6
_MOST_STEPS = 5


class SdTable:
    @quiet
    def __init__(
        self,
        solve: Callable[[Array], list[Stage]],
        sds: Array,
        below: Callable[[Array], Array] | None,
        variance: float,
        centres: Array,
    ) -> None:
        """`solve` finds the stages at given SDs: first at `sds`, and then wherever the edges bend.

        `below` is the distribution function of the observed SD, if that is known. An estimate has
        the variance SD² × `variance`, and `centres` are the values that the rules are about.
        """
        known = dict(zip(sds.tolist(), solve(sds), strict=True))
        gaps = list(pairwise(known))
        for _ in range(_MOST_HALVINGS):
            if not gaps:
                break
            middles, tried, gaps = np.mean(gaps, axis=1), gaps, []
            for (low, high), s, stage in zip(tried, middles.tolist(), solve(middles), strict=True):
                known[s], three = stage, (known[low], stage, known[high])
                chance = np.ptp(below(np.array([low, high]))) if below else 0.2
                if chance * _miss(*three, s * variance**0.5, centres) > _TOLERANCE:
                    gaps += [(low, s), (s, high)]
                elif _alike(*three):
                    known |= zip((s + (high - s) * _FILLING).tolist(), _filled(*three), strict=True)
        self.sds = np.array(sorted(known))
        stages = [known[s] for s in self.sds.tolist()]
        # Between two SDs, each edge is start + slope × SD. Those that a cell lacks are infinite.
        cells, most = len(stages) - 1, max(len(each.verdicts) for each in stages) - 1
        self._starts, self._slopes = np.full((cells, most), np.inf), np.zeros((cells, most))
        self._verdicts = np.zeros((cells, most + 1), np.int8)
        for i, (low, high) in enumerate(pairwise(stages)):
            edges = low.edges[1:-1]
            rise = high.edges[1:-1] - edges if _alike(low, high) else 0.0
            self._slopes[i, : len(edges)] = slopes = rise / (self.sds[i + 1] - self.sds[i])
            self._starts[i, : len(edges)] = edges - slopes * self.sds[i]
            self._verdicts[i, : len(edges) + 1] = low.verdicts

    @property
    def is_decided(self) -> bool:
        """Whether every result has the same verdict."""
        return not self._starts.size and len(set(self._verdicts[:, 0].tolist())) == 1

    def has(self, verdict: int) -> bool:
        return bool((self._verdicts == verdict).any())

    def _cells(self, s: Array) -> Array:
        return self.sds[1:-1].searchsorted(s)

    def at(self, s: Array) -> tuple[Array, Array]:
        """For each SD, a row of rising edges, and of the verdicts between and beyond them."""
        cells = self._cells(s)
        edges = self._starts[cells] + self._slopes[cells] * s[:, None]
        return np.maximum.accumulate(edges, axis=1), self._verdicts[cells]

    def verdicts(self, x: Array, s: Array) -> Array:
        edges, verdicts = self.at(s)
        return verdicts[np.arange(len(x)), (edges < x[:, None]).sum(axis=1)]

    @quiet
    def meetings(self, x: Array, least: Array, growth: float) -> Array:
        """Where curves meet the edges: a rising row of estimates for each, padded with inf.

        On a curve, the estimate x + d comes with SD² = least + growth × d². That meets the edge
        a + b × SD where (x - a + d)² = b² (least + growth × d²), a quadratic in d. Its root gives
        an SD, whose own a and b give a better root.
        """
        found = np.full((len(x), self._starts.shape[1], 2), np.inf)
        curve, edge, branch = np.indices(found.shape).reshape(3, -1)
        d = np.zeros(len(curve))
        for _ in range(_MOST_STEPS):
            base = least[curve]
            cells = self._cells(np.sqrt(base + growth * d * d))
            b, gap = self._slopes[cells, edge], x[curve] - self._starts[cells, edge]
            lead = 1 - b * b * growth
            root = np.abs(b) * np.sqrt(base * lead + growth * gap * gap)
            before, d = d, ((2 * branch - 1) * root - gap) / lead
            real = np.isfinite(d) & ((gap + d) * b >= -1e-12 * np.abs(gap * b))  # not its mirror
            found[curve[real], edge[real], branch[real]] = (x[curve] + d)[real]
            moved = real & (np.abs(d - before) > 1e-6 * root)
            curve, edge, branch, d = curve[moved], edge[moved], branch[moved], d[moved]
        found = np.sort(found.reshape(len(x), -1), axis=1)
        return found[:, np.isfinite(found).any(axis=0)]


def _alike(first: Stage, *others: Stage) -> bool:
    return all(first.verdicts.tolist() == other.verdicts.tolist() for other in others)


def _miss(low: Stage, middle: Stage, high: Stage, se: float, centres: Array) -> float:
    """An edge that is far from every target is seldom reached, and so counts for less."""
    if not _alike(low, middle, high):
        return 1.0
    edges = middle.edges[1:-1]
    far = np.abs(edges[:, None] - centres).min(axis=1) / (4 * se)
    misses = np.abs((low.edges[1:-1] + high.edges[1:-1]) / 2 - edges) / se
    return float((misses / (1 + far**3)).max(initial=0))


def _filled(low: Stage, middle: Stage, high: Stage) -> list[Stage]:
    a, b, c, t = low.edges, middle.edges, high.edges, _FILLING[:, None]
    edges = np.where(np.isfinite(b), b + t * (c - a) / 2 + t * t * ((a + c) / 2 - b), b)
    return [Stage(each, middle.verdicts) for each in edges]
