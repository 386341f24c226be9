"""A stage's boundaries as a function of several observed figures, by local quadratic interpolation.

The figures are coordinates on an endless lattice of whole numbers. A node is solved when it is
first needed, and a point takes the quadratic that is fitted around its nearest node. Edges are in
standard errors from a target.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement, product

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.verdicts import Stage

Node = tuple[float, ...]
Solve = Callable[[Array], list[Stage]]  # for each row of coordinates

# Where an edge comes or goes, the step is halved down to this: if the edge is near enough to be
# reached, and enough of the points are there.
_FINEST, _NEAR, _ENOUGH = 0.25, 6.0, 0.01


@frozen
class _Patch:
    coefficients: Array  # by [term, edge]
    verdicts: Array
    is_smooth: bool  # all its nodes have the same near edges


def _terms(offsets: Array) -> Array:
    """1, each coordinate and each product of two, by [term, point]."""
    ones = np.vstack([np.ones(offsets.shape[1]), offsets])
    return np.array([a * b for a, b in combinations_with_replacement(ones, 2)])


class EdgeTable:
    def __init__(self, size: int) -> None:
        steps = [each for each in product((0, -1, 1), repeat=size) if np.count_nonzero(each) <= 2]
        self._stencil = np.array(steps, dtype=float).reshape(len(steps), size)
        # Least squares that favours the middle, where the points are.
        weights = 0.3 ** np.abs(self._stencil).sum(axis=1)
        self._to_terms = np.linalg.pinv((_terms(self._stencil.T) * weights).T) * weights
        self._stages: dict[Node, Stage] = {}
        self._patches: dict[tuple[float, Node], _Patch] = {}

    def at(self, points: Array, solve: Solve) -> tuple[Array, Array]:
        """For each column of coordinates: rising edges, padded with inf, and the verdicts around
        them. Both are by [edge, point]."""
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


def _matched(middle: Stage, other: Stage) -> tuple[Array, bool]:
    """For each of the middle's edges, the other's that is between the same verdicts, or NaN; and
    whether every near edge has such a partner."""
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
    """The different columns of whole numbers, as rows, and which each is. It counts, where
    `distinct_rows` would sort."""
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
