"""The likelihood of mu and tau from a list of studies.

`chosen` is a matrix of 0 and 1 with a column for each study. Each row is one member of a stack:
the studies up to a step of the timeline, or all but one.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.skew_normal import SkewNormal
from bayesdesk.stats.models.hierarchical.binomial_study import CountedStudy
from bayesdesk.stats.models.hierarchical.integrated_likelihood import (
    TAU_STEP,
    TILE_SIZE,
    tile_edges,
    tile_values,
)
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.chebyshev import interpolation_matrix

_NORMAL_SLOPE = 1e100  # it grows without end; but infinity could not be multiplied by 0


class Studies(ABC):
    """Independent studies, each with a likelihood of its own true effect."""

    # On the working scale. For counts they are approximate, and only say where to look.
    estimates: Array
    errors: Array
    # How steeply each log likelihood falls in the end, below and above: 0 where it stays level.
    slopes: Array
    # The log of each constant factor that `log_integrated_likelihood` leaves out.
    log_omitted: Array
    # If studies may stand apart from the rest, mu can have a peak at each cluster of them.
    may_stray = False

    def __len__(self) -> int:
        return len(self.estimates)

    @abstractmethod
    def log_likelihood(self, which: Array, theta: Array) -> Array:
        """The log likelihood of these studies' own true effects: a row for each."""

    @abstractmethod
    def log_integrated_likelihood(self, chosen: Array, tau: Array, mu: Array) -> Array:
        """The log likelihood, with the true effects integrated out, by member, tau and mu."""

    def pooled(self, chosen: Array, tau: Array) -> tuple[Array, Array, Array]:
        """By member and tau, the normal log likelihood is  height − precision (mu − centre)² / 2.

        This gives the precision, the centre and the height.
        """
        weights = 1 / (self.errors[:, None] ** 2 + tau**2)
        origin = self.estimates[self.errors.argmin()] if len(self) else 0.0  # to keep digits
        gaps = self.estimates[:, None] - origin
        precision, pull = chosen @ weights, chosen @ (weights * gaps)
        shift = pull / np.maximum(precision, 1e-300)
        scatter = np.maximum(chosen @ (weights * gaps**2) - pull * shift, 0)
        return precision, origin + shift, (chosen @ np.log(weights) - scatter) / 2


class NormalStudies(Studies):
    """estimate ~ Normal(true effect, se), and so ~ Normal(mu, √(se² + tau²))."""

    def __init__(self, estimates: Array, errors: Array) -> None:
        self.estimates, self.errors = estimates, errors
        self.slopes = np.full((len(self), 2), _NORMAL_SLOPE)
        self.log_omitted = np.log(errors)

    def log_likelihood(self, which: Array, theta: Array) -> Array:
        return -(((theta - self.estimates[which, None]) / self.errors[which, None]) ** 2) / 2

    def log_integrated_likelihood(self, chosen: Array, tau: Array, mu: Array) -> Array:
        precision, centre, height = (part[..., None] for part in self.pooled(chosen, tau))
        return height - precision / 2 * (mu - centre) ** 2


class NonNormalStudies(Studies):
    """Studies whose likelihoods are not all normal: counts, or lopsided intervals."""

    def __init__(self, studies: Sequence[CountedStudy | SkewNormal | NormalEstimate]) -> None:
        self._each = studies
        self.estimates, self.errors = np.array([each.landmarks()[0] for each in studies]).T
        self.slopes = np.array([getattr(s, "slopes", (_NORMAL_SLOPE,) * 2) for s in studies])
        self._counted = {i: s for i, s in enumerate(studies) if isinstance(s, CountedStudy)}
        self._skewed = {i: s for i, s in enumerate(studies) if isinstance(s, SkewNormal)}
        self._normal = [i for i, s in enumerate(studies) if isinstance(s, NormalEstimate)]
        self._tile_edges = tile_edges(list(self._counted.values()))
        self.log_omitted = np.zeros(len(studies))
        self.log_omitted[self._normal] = np.log(self.errors[self._normal])

    def log_likelihood(self, which: Array, theta: Array) -> Array:
        return np.array([self._each[index].log_kernel(theta) for index in which])

    def log_integrated_likelihood(self, chosen: Array, tau: Array, mu: Array) -> Array:
        shape = len(chosen), len(tau), len(mu)
        logs = self._from_tiles(chosen, tau, mu) if self._counted else np.zeros(shape)
        for index, curve in self._skewed.items():
            if (members := chosen[:, index].nonzero()[0]).size:
                logs[members] += curve.log_blurred(mu, tau[:, None])
        if rest := self._normal:
            normal = NormalStudies(self.estimates[rest], self.errors[rest])
            logs += normal.log_integrated_likelihood(chosen[:, rest], tau, mu)
        return logs

    def _from_tiles(self, chosen: Array, tau: Array, mu: Array) -> Array:
        """The counted studies' integrated likelihood, interpolated from their tiles."""
        if (tau[1:] < tau[:-1]).any() or (mu[1:] < mu[:-1]).any():  # exact values come in any order
            logs = self._from_tiles(chosen, np.sort(tau), np.sort(mu))
            return logs[:, tau.argsort().argsort()][..., mu.argsort().argsort()]
        edges = self._tile_edges
        column = np.clip(edges.searchsorted(mu) - 1, 0, len(edges) - 2)
        across = (mu - edges[column]) / (edges[column + 1] - edges[column])
        # Below the sharpest likelihood's width, tau matters so little that one tile will do.
        sharpest = min(study.sharpest for study in self._counted.values())
        lowest = min(int(np.log(sharpest) // TAU_STEP), -1)
        steps = np.log(np.maximum(tau, 1e-100)) / TAU_STEP
        row = np.maximum(np.ceil(steps), lowest).astype(int)
        up = np.where(row == lowest, np.exp(2 * TAU_STEP * (steps - row)), steps - row + 1)
        rows, columns = _runs(row, up), _runs(column, across)
        ends = [edges[c : c + 2].tolist() for c, _, _ in columns]
        wanted = [(low, high, r, r == lowest) for low, high in ends for r, _, _ in rows]
        used = [i for i in np.flatnonzero(chosen.any(axis=0)).tolist() if i in self._counted]
        tiles = tile_values([self._counted[index] for index in used], wanted)
        sums = chosen[:, used] @ tiles.reshape(len(used), len(wanted) * TILE_SIZE**2)
        sums = sums.reshape(len(chosen), len(columns), -1, TILE_SIZE)
        along_mu = np.empty((len(chosen), len(rows) * TILE_SIZE, len(mu)))
        for index, (_, points, reader) in enumerate(columns):
            np.matmul(sums[:, index], reader.T, out=along_mu[..., points])
        logs = np.empty((len(chosen), len(tau), len(mu)))
        for index, (_, points, reader) in enumerate(rows):
            np.matmul(reader, along_mu[:, index * TILE_SIZE :][:, :TILE_SIZE], out=logs[:, points])
        return logs


def _runs(tile: Array, fraction: Array) -> list[tuple[int, slice, Array]]:
    """For each run of points in one tile: the tile, the run, and the matrix that reads them."""
    cuts = [0, *(np.flatnonzero(tile[1:] != tile[:-1]) + 1).tolist(), len(tile)]
    matrix = interpolation_matrix(2 * fraction - 1, TILE_SIZE)
    return [(int(tile[a]), slice(a, b), matrix[a:b]) for a, b in pairwise(cuts)]
