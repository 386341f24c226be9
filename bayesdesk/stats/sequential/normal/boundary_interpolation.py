"""A stage's stopping boundaries, interpolated over the nuisance statistics.

An edge can come or go as those change, so neither class here can be a plain interpolant. Both give
rising edges, padded with inf, and the verdicts around them, by [edge, point].
"""

from collections.abc import Callable
from itertools import combinations_with_replacement, pairwise, product

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.sequential.normal.stopping_boundaries import Regions

Node = tuple[float, ...]
Solve = Callable[[Array], list[Regions]]  # for each row of coordinates

# For a surface. Where an edge comes or goes, the step is halved down to this: if the edge is within
# so many SEs, and so large a share of the points is there. test_two_means checks the result.
_FINEST, _NEAR, _ENOUGH = 0.25, 6.0, 0.01
# For curves. A gap is halved while its chance × the standard errors by which a line misses its
# middle exceeds this. A parabola then fills it in, which leaves about a twentieth of the miss.
_TOLERANCE = 2e-3
_FILLING = np.arange(1, 16) / 8 - 1  # the points that are filled in, where a gap is from -1 to 1
_MOST_HALVINGS, _MOST_STEPS = 6, 5  # these only end the work where an edge jumps


def verdicts_at(x: Array, edges: Array, verdicts: Array) -> Array:
    """The verdict on each estimate, from its own column of edges and of verdicts."""
    return verdicts[(edges < x).sum(axis=0), np.arange(len(x))]


@frozen
class _Patch:
    coefficients: Array  # by [term, edge]
    verdicts: Array
    is_smooth: bool  # all its nodes have the same near edges


def _terms(offsets: Array) -> Array:
    """1, each coordinate and each product of two, by [term, point]."""
    ones = np.vstack([np.ones(offsets.shape[1]), offsets])
    return np.array([a * b for a, b in combinations_with_replacement(ones, 2)])


class BoundarySurface:
    """Boundaries over several coordinates, by local quadratic interpolation on a lattice.

    The lattice is of whole numbers, and endless. A node is solved when it is first needed, and a
    point takes the quadratic that is fitted around its nearest node. Edges are in standard errors
    from a target.
    """

    def __init__(self, size: int) -> None:
        steps = [each for each in product((0, -1, 1), repeat=size) if np.count_nonzero(each) <= 2]
        self._stencil = np.array(steps, dtype=float).reshape(len(steps), size)
        # Least squares that favours the middle, where the points are.
        weights = 0.3 ** np.abs(self._stencil).sum(axis=1)
        self._to_terms = np.linalg.pinv((_terms(self._stencil.T) * weights).T) * weights
        self._stages: dict[Node, Regions] = {}
        self._patches: dict[tuple[float, Node], _Patch] = {}

    def at(self, points: Array, solve: Solve) -> tuple[Array, Array]:
        """The edges and verdicts for each column of coordinates."""
        return self._at(points, solve, 1.0, _ENOUGH * points.shape[1])

    def _at(self, points: Array, solve: Solve, step: float, enough: float) -> tuple[Array, Array]:
        nearest = np.rint(points / step)
        nodes, which = _distinct(nearest)
        patches = self._patches_at(nodes * step, solve, step)
        most = max(len(each.verdicts) for each in patches) - 1
        coefficients = np.zeros((len(self._to_terms), most, len(patches)))
        coefficients[0] = np.inf
        verdicts = np.zeros((most + 1, len(patches)), np.int8)
        for index, patch in enumerate(patches):
            coefficients[:, : len(patch.verdicts) - 1, index] = patch.coefficients
            verdicts[:, index] = patch.verdicts[-1]
            verdicts[: len(patch.verdicts), index] = patch.verdicts
        terms = _terms(points / step - nearest)
        edges = np.einsum("tep,tp->ep", coefficients.take(which, axis=2), terms)
        found = np.maximum.accumulate(edges), verdicts.take(which, axis=1)
        rough = ~np.array([each.is_smooth for each in patches]) & (np.bincount(which) > enough)
        if step == _FINEST or not rough.any():
            return found
        finer = self._at(points[:, rough[which]], solve, step / 2, enough)
        most = max(most, len(finer[0]))
        (edges, verdicts), finer = _padded(*found, most), _padded(*finer, most)
        edges[:, rough[which]], verdicts[:, rough[which]] = finer
        return edges, verdicts

    def _patches_at(self, centres: Array, solve: Solve, step: float) -> list[_Patch]:
        keys = [(step, tuple(centre)) for centre in centres.tolist()]
        around = {
            key: list(map(tuple, (key[1] + step * self._stencil).tolist()))
            for key in keys
            if key not in self._patches
        }
        if new := sorted({node for nodes in around.values() for node in nodes} - set(self._stages)):
            self._stages |= zip(new, solve(np.array(new)), strict=True)
        for key, nodes in around.items():
            stages = [self._stages[node] for node in nodes]
            edges, are_alike = zip(*(_matched(stages[0], each) for each in stages), strict=True)
            found = np.where(np.isnan(edges).any(axis=0), edges[0], edges)  # those stay constant
            self._patches[key] = _Patch(self._to_terms @ found, stages[0].verdicts, all(are_alike))
        return [self._patches[key] for key in keys]


def _matched(middle: Regions, other: Regions) -> tuple[Array, bool]:
    """Each middle edge's partner among the other's, or NaN; and whether all near edges have one.

    Partners lie between the same verdicts.
    """
    ours, theirs = middle.edges[1:-1], other.edges[1:-1]
    if middle.verdicts.tobytes() == other.verdicts.tobytes():
        return theirs, True
    if not (len(ours) and len(theirs)):
        return np.full(len(ours), np.nan), bool((np.abs([*ours, *theirs]) > _NEAR).all())
    codes = [3 * each.verdicts[:-1] + each.verdicts[1:] for each in (middle, other)]
    gaps = np.where(np.equal.outer(*codes), np.abs(np.subtract.outer(ours, theirs)), np.inf)
    partners, is_paired = gaps.argmin(axis=1), gaps.min(axis=1) < _NEAR
    alone = np.append(ours[~is_paired], np.delete(theirs, partners[is_paired]))
    return np.where(is_paired, theirs[partners], np.nan), bool((np.abs(alone) > _NEAR).all())


def _distinct(points: Array) -> tuple[Array, Array]:
    """The different columns of whole numbers, as rows, and which each is; without a sort."""
    if not len(points):
        return np.zeros((1, 0)), np.zeros(points.shape[1], int)
    low = points.min(axis=1, keepdims=True)
    shape = (points.max(axis=1) - low[:, 0] + 1).astype(int)
    cells = np.ravel_multi_index(tuple((points - low).astype(int)), shape)
    used = np.bincount(cells) > 0
    return (np.unravel_index(used.nonzero()[0], shape) + low).T, (used.cumsum() - 1)[cells]


def _padded(edges: Array, verdicts: Array, count: int) -> tuple[Array, Array]:
    more = (0, count - len(edges)), (0, 0)
    return np.pad(edges, more, constant_values=np.inf), np.pad(verdicts, more, mode="edge")


class BoundaryCurves:
    """Boundaries over one observed SD, as straight pieces that are halved where an edge bends."""

    @quiet
    def __init__(
        self,
        solve: Callable[[Array], list[Regions]],
        sds: Array,
        cdf: Callable[[Array], Array] | None,
        variance: float,
        centres: Array,
    ) -> None:
        """`solve` finds the regions at given SDs: first at `sds`, and then wherever the edges bend.

        `cdf` is the distribution function of the observed SD, if that is known. An estimate has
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
                chance = np.ptp(cdf(np.array([low, high]))) if cdf else 0.2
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
        """The edges and verdicts for each SD."""
        cells = self._cells(s)
        edges = self._starts[cells] + self._slopes[cells] * s[:, None]
        return np.maximum.accumulate(edges.T), self._verdicts[cells].T

    @quiet
    def hyperbola_crossings(self, x: Array, least: Array, growth: float) -> Array:
        """Where hyperbolas cross the edges: a rising row of estimates for each, padded with inf.

        On a hyperbola, the estimate x + d comes with SD² = least + growth × d². That meets the edge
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


def _alike(first: Regions, *others: Regions) -> bool:
    return all(first.verdicts.tolist() == other.verdicts.tolist() for other in others)


def _miss(low: Regions, middle: Regions, high: Regions, se: float, centres: Array) -> float:
    """The SEs by which a line misses the middle. Edges far from the targets count for less."""
    if not _alike(low, middle, high):
        return 1.0
    edges = middle.edges[1:-1]
    far = np.abs(edges[:, None] - centres).min(axis=1) / (4 * se)
    misses = np.abs((low.edges[1:-1] + high.edges[1:-1]) / 2 - edges) / se
    return float((misses / (1 + far**3)).max(initial=0))


def _filled(low: Regions, middle: Regions, high: Regions) -> list[Regions]:
    a, b, c, t = low.edges, middle.edges, high.edges, _FILLING[:, None]
    edges = np.where(np.isfinite(b), b + t * (c - a) / 2 + t * t * ((a + c) / 2 - b), b)
    return [Regions(each, middle.verdicts) for each in edges]
