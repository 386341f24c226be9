"""Logistic regression: events ~ Binomial(n, expit x · β)."""

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Points
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.distributions.prediction import predict_counts
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, quiet, slices
from bayesdesk.stats.numerics.scales import UNIT
from bayesdesk.stats.regression.design import DesignMatrix
from bayesdesk.stats.regression.families import risk_difference
from bayesdesk.stats.regression.families.family import (
    LinearPredictor,
    Observations,
    PointwiseFamily,
)
from bayesdesk.stats.regression.families.logistic_sums import CELLS, cubic_sum, direct_sum
from bayesdesk.stats.regression.families.separation import Separation


class Logistic(PointwiseFamily):
    """The log likelihood is Σ count · log expit(margin).

    Each different patient has a margin: the log odds of the outcome that she had.
    """

    mean_scale = UNIT

    def __init__(self, x: Array, events: Array, n: Array) -> None:
        self.x, self.y, self.n = x, events, n

    @lazy
    def _patterns(self) -> tuple[Array, Array]:
        """The different rows of x; and their patients with the event, above those without."""
        some = self.n > 0
        distinct, index = distinct_rows(self.x[some])
        both = (self.y[some], (self.n - self.y)[some])
        return distinct, np.array([np.bincount(index, each, len(distinct)) for each in both], float)

    @lazy
    def design(self) -> DesignMatrix:
        return DesignMatrix(self._patterns[0])

    @lazy
    def signed(self) -> Array:
        """The margins are signed @ design.root @ β."""
        basis, (events, others) = self.design.basis, self._patterns[1]
        return np.vstack([basis[events > 0], -basis[others > 0]])

    @lazy
    def counts(self) -> Array:
        """The patients with each margin."""
        return self._patterns[1][self._patterns[1] > 0]

    @lazy
    def separation(self) -> Separation:
        return Separation(self.design, self.signed)

    def without_separated(self) -> "Logistic":
        """The patients who overlap. In the limit, the others are fitted perfectly."""
        x, patients = self._patterns
        rows = np.unique(patients.nonzero()[1][self.separation.overlapping()])
        return Logistic(x[rows], patients[0, rows], patients.sum(axis=0)[rows])

    @lazy
    def log_constant(self) -> float:
        """Σ log C(n, events)."""
        return float((-np.log1p(self.n) - special.betaln(self.y + 1, self.n - self.y + 1)).sum())

    @property
    def log_orderings(self) -> float:
        return self.log_constant

    def with_x(self, x: Array) -> "Logistic":
        return Logistic(x, self.y, self.n)

    @lazy
    def _quick(self) -> tuple[Array, Array]:
        """`signed` and `counts`; in single precision, where the sum is then good to about 0.001."""
        kind = np.float32 if self.counts @ self.counts < 1e7 else np.float64
        return self.signed.astype(kind), self.counts.astype(kind)

    @quiet
    def log_likelihood(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        signed, counts = self._quick
        points = beta @ self.design.root.T
        quickly = cubic_sum(signed, counts, points, progress)
        return direct_sum(signed, counts, points, progress) if quickly is None else quickly

    @quiet
    def gradient(self, beta: Array, log_sds: Array) -> Array:
        signed, counts = self._quick
        points = (beta @ self.design.root.T).astype(signed.dtype)
        total = np.zeros(points.shape)
        for rows in slices(len(signed), CELLS // len(beta)):
            total += (counts[rows] / (1 + np.exp(points @ signed[rows].T))) @ signed[rows]
        return total @ self.design.root

    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        root = self.design.root
        margins = self.signed @ (root @ beta)
        missed = self.counts * special.expit(-margins)
        weighted = self.signed * np.sqrt(missed * special.expit(margins))[:, None]
        values, vectors = np.linalg.eigh(weighted.T @ weighted)
        rows = np.sqrt(np.maximum(values, 1e-14 * values[-1] + 1e-30))[:, None] * vectors.T
        log_likelihood = float(self.counts @ special.log_expit(margins))
        return log_likelihood, missed @ self.signed @ root, rows @ root

    @property
    def observations(self) -> Observations:
        counts = np.column_stack([self.n - self.y, self.y])
        rows, outcomes = counts.nonzero()
        return Observations(rows, outcomes.astype(float), counts[rows, outcomes])

    def without(self, row: int, outcome: float) -> "Logistic":
        this = np.arange(len(self.y)) == row
        return Logistic(self.x, self.y - outcome * this, self.n - this)

    def means(self, rows: Array, beta: Array) -> Array:
        return risk_difference.risks(rows @ beta.T)

    def pointwise(self, rows: Array, y: Array, beta: Array, log_sds: Array) -> tuple[Array, Array]:
        log_odds = rows @ beta.T
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
        return y[:, None] * log_odds - softplus, np.exp(log_odds - softplus)

    def average_differences(
        self, treated: Array, untreated: Array, weights: Array, beta: Array, progress: Progress
    ) -> Array:
        return risk_difference.average_differences(treated, untreated, weights, beta, progress)

    def predictive(self, posterior: LinearPredictor, row: Array, n: int) -> Points:
        risk = posterior.combination(row, UNIT)
        return predict_counts(risk, lambda k: Binomial(k, n - k), np.arange(n + 1.0))

    def log_predictive(self, posterior: LinearPredictor, row: Array, outcome: float) -> float:
        return float(np.log(posterior.expected((row if outcome else -row)[None])[0]))
