"""What may be asked of a fitted regression, however it was computed."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution, Points
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.distributions.prediction import predict_counts
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import REAL, UNIT, Scale
from bayesdesk.stats.regression.inputs import SD, SHRINKAGE, TREATED_SD, Data, Priors
from bayesdesk.stats.regression.parts import component_weights, parts_of


@frozen
class Method:
    name: Literal["exact", "importance", "mcmc"]
    draws: int = 0
    effective: float = 0.0
    pareto_k: float | None = None
    r_hat: float | None = None


@frozen
class LeftOut:
    """Each patient, as predicted from all the others. NaN where they cannot predict her at all.

    There is an entry for each outcome that occurs in each row of the data.
    """

    log_density: Array
    prediction: Array  # the mean outcome, or the risk
    doubtful: int  # patients whose value could not be checked or repaired
    rows: Array
    y: Array  # the value, or 1 for an event and 0 for none
    counts: Array  # of such patients


class Fit(ABC):
    method: Method

    def __init__(self, data: Data, priors: Priors) -> None:
        self.data, self.priors, self.parts = data, priors, parts_of(priors)
        self._coefficients: dict[int, Distribution] = {}

    def coefficient(self, j: int) -> Distribution:
        if j not in self._coefficients:
            self._coefficients[j] = self.combination(np.eye(1, self.data.x.shape[1], j)[0])
        return self._coefficients[j]

    @lazy
    def sd(self) -> Distribution | None:
        return None if self.priors.sd is None else self._positive(SD)

    @lazy
    def treated_sd(self) -> Distribution | None:
        return None if self.priors.treated_sd is None else self._positive(TREATED_SD)

    @lazy
    def shrinkage(self) -> Distribution | None:
        return self._positive(SHRINKAGE) if self.priors.shrunk else None

    def weights(self, j: int) -> Array | None:
        """Of each top-level component of a mixture prior. `j` may also be of the POSITIVES."""
        return component_weights(self.priors.slots[j], self.parts[j], self._part_weights(j))

    def new_events(self, row: Array, n: int) -> Points:
        """The number of events among n such patients."""
        risk = self.combination(row, UNIT)
        return predict_counts(risk, lambda k: Binomial(k, n - k), np.arange(n + 1.0))

    def average_difference(
        self, treated: Array, untreated: Array, weights: Array, progress: Progress = unwatched
    ) -> Distribution:
        """The weighted mean over rows of outcome(treated row) - outcome(untreated row)."""
        return self.combination(np.average(treated - untreated, axis=0, weights=weights))

    def leave_one_out(self, progress: Progress = unwatched) -> LeftOut:
        from bayesdesk.stats.regression.cross_validation import leave_one_out  # which fits again

        return leave_one_out(self, progress)

    @property
    @abstractmethod
    def log_evidence(self) -> float:
        """log p(data), to compare proper priors by. NaN if it cannot be had reliably."""

    @abstractmethod
    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        """Of row · β, taken as z on this scale: with UNIT, it is the risk of such patients."""

    @abstractmethod
    def new_patient(self, row: Array) -> Distribution:
        """One new continuous outcome."""

    @abstractmethod
    def band(self, rows: Array, level: float) -> Array:
        """Rows of low, median and high for rows @ β, good enough to draw."""

    @abstractmethod
    def expected(self, rows: Array) -> Array:
        """The posterior mean outcome or risk of each row, good enough to draw."""

    @abstractmethod
    def without_each(self, progress: Progress) -> tuple[Array, Array, Array]:
        """For each of `data.patients`, by reweighting: log density, prediction, and if it fails."""

    @abstractmethod
    def _positive(self, slot: int) -> Distribution: ...

    @abstractmethod
    def _part_weights(self, slot: int) -> Array: ...


def band_levels(level: float) -> Array:
    return np.array([1 - level, 1, 1 + level]) / 2


def systematic_resample(weights: Array, count: int) -> Array:
    """Indices of equal weight that stand for the weighted ones: systematic resampling."""
    return weights.cumsum()[:-1].searchsorted((np.arange(count) + 0.5) / count)
