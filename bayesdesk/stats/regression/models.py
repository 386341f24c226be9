"""The two likelihoods. Each takes many sets of coefficients at once, as the rows of `beta`."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array, Number, distinct_rows, quiet
from bayesdesk.stats.regression.design import Design, slices
from bayesdesk.stats.regression.families.logistic_sums import CELLS, expanded, summed


class Linear:
    """|y - x β|² = squares + |target - root β|², so the rows are needed only once.

    The `treated` rows have an SD of their own. `log_sds` ends in an axis of the others' and theirs.
    """

    def __init__(self, x: Array, y: Array, treated: Array | None = None) -> None:
        sides = () if treated is None else (~treated, treated)
        self._groups = [Linear(x[rows], y[rows]) for rows in sides]
        self.design, self.count = Design(x), len(y)
        self.root = self.design.root
        mean = y.mean() if len(y) else 0.0
        self.target = self.design.basis.T @ (y - mean)
        residuals = y - mean - self.design.basis @ self.target
        self.target[:1] += mean * len(y) ** 0.5
        self.spread = float(np.sqrt(np.mean((y - mean) ** 2))) if len(y) else 0.0
        # A smaller SD than this cannot be told from the rounding of the outcomes.
        self.least_sd = 1e-13 * self.spread + 2e-15 * abs(mean) or 1e-13
        squares = float(residuals @ residuals)
        self.squares = squares if squares > self.count * self.least_sd**2 else 0.0
        self.df = self.count - self.design.rank
        self.log_constant = -self.count * HALF_LOG_TWO_PI

    @property
    def groups(self) -> list["Linear"]:
        """The rows that share each SD."""
        return self._groups or [self]

    @property
    def typical_sd(self) -> float:
        if self.squares and self.df:
            return (self.squares / self.df) ** 0.5
        return self.spread if self.spread > self.least_sd else 1.0

    def squares_at(self, beta: Array) -> Number:
        return self.squares + ((self.target - beta @ self.root.T) ** 2).sum(axis=-1)

    def _with_sds(self, log_sds: Array) -> Iterator[tuple["Linear", Array]]:
        return zip(self.groups, log_sds.T, strict=False)

    @quiet
    def log_at(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        logs = np.zeros(beta.shape[:-1])
        for rows, z in self._with_sds(log_sds):
            logs -= rows.count * z + rows.squares_at(beta) * np.exp(-2 * z) / 2
        return logs

    def gradient(self, beta: Array, log_sds: Array) -> Array:
        total = np.zeros(beta.shape)
        for rows, z in self._with_sds(log_sds):
            total += ((rows.target - beta @ rows.root.T) * np.exp(-2 * z)[..., None]) @ rows.root
        return total

    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        """At one β: the log likelihood, its gradient, and rows whose R'R is its curvature."""
        root = np.vstack([rows.root * np.exp(-z) for rows, z in self._with_sds(log_sds)])
        return float(self.log_at(beta, log_sds)), self.gradient(beta, log_sds), root


class Logistic:
    """The log likelihood is Σ count · log expit(margin).

    Each different patient has a margin: the log odds of the outcome that she had.
    """

    def __init__(self, x: Array, events: Array, n: Array) -> None:
        distinct, index = distinct_rows(x[n > 0])
        both = [np.bincount(index, each[n > 0], len(distinct)) for each in (events, n - events)]
        self.design = Design(distinct)
        self.root = self.design.root
        basis = self.design.basis
        self.signed = np.vstack([basis[both[0] > 0], -basis[both[1] > 0]])
        self.sources = np.concatenate([np.flatnonzero(each) for each in both])  # in design.x
        self.events = both[0]
        self.patients = both[0] + both[1]
        self.counts = np.concatenate([each[each > 0] for each in both]).astype(float)
        self.log_constant = float(log_choices(events, n).sum())
        self.held: dict[tuple[tuple[int, int], ...], int] = {}  # what `separation` has found

    @lazy
    def _quick(self) -> tuple[Array, Array]:
        """In single precision, where that leaves the log likelihood good to about 0.001."""
        kind = np.float32 if self.counts @ self.counts < 1e7 else np.float64
        return self.signed.astype(kind), self.counts.astype(kind)

    @quiet
    def log_at(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        signed, counts = self._quick
        points = beta @ self.root.T
        quickly = expanded(signed, counts, points, progress)
        return summed(signed, counts, points, progress) if quickly is None else quickly

    @quiet
    def gradient(self, beta: Array, log_sds: Array) -> Array:
        signed, counts = self._quick
        points = (beta @ self.root.T).astype(signed.dtype)
        total = np.zeros(points.shape)
        for rows in slices(len(signed), CELLS // len(beta)):
            total += (counts[rows] / (1 + np.exp(points @ signed[rows].T))) @ signed[rows]
        return total @ self.root

    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        """At one β: the log likelihood, its gradient, and rows whose R'R is its curvature."""
        margins = self.signed @ (self.root @ beta)
        missed = self.counts * special.expit(-margins)
        weighted = self.signed * np.sqrt(missed * special.expit(margins))[:, None]
        values, vectors = np.linalg.eigh(weighted.T @ weighted)
        rows = np.sqrt(np.maximum(values, 1e-14 * values[-1] + 1e-30))[:, None] * vectors.T
        log_likelihood = float(self.counts @ special.log_expit(margins))
        return log_likelihood, missed @ self.signed @ self.root, rows @ self.root


Model = Linear | Logistic


def log_choices(events: Array, n: Array) -> Array:
    """log C(n, events)."""
    return -np.log1p(n) - special.betaln(events + 1, n - events + 1)
