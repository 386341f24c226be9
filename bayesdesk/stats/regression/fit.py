"""The posterior of a regression, however it was computed."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.regression.families.family import PointwiseFamily
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import component_weights

# With this many effective draws, a probability's Monte Carlo SE is at most 0.005.
LEAST_EFFECTIVE = 10_000


@frozen
class Method:
    """How a posterior was computed, with the diagnostics of its draws."""

    name: Literal["exact", "importance", "mcmc"]
    draws: int = 0
    effective: float = 0.0
    pareto_k: float | None = None
    r_hat: float | None = None


@frozen
class Draws:
    """Weighted draws from the posterior."""

    states: Array
    choices: Array
    weights: Array  # they sum to 1
    method: Method
    log_evidence: float
    repeats: float = 1.0  # the draws of a chain that are worth one independent draw


class RegressionFit(ABC):
    method: Method

    def __init__(self, model: RegressionModel) -> None:
        self.model = model
        self._marginals: dict[int, Distribution] = {}

    @property
    def family(self) -> PointwiseFamily:
        """The family, for those answers that are about single patients."""
        assert isinstance(self.model.family, PointwiseFamily)
        return self.model.family

    def marginal(self, parameter: int | str) -> Distribution:
        """The posterior of a coefficient, by its index; or of another parameter, by its name."""
        slot = self._slot(parameter)
        if slot not in self._marginals:
            self._marginals[slot] = self._marginal(slot)
        return self._marginals[slot]

    def _slot(self, parameter: int | str) -> int:
        return self.model.slots[parameter] if isinstance(parameter, str) else parameter

    def _marginal(self, slot: int) -> Distribution:
        if self.model.is_log(slot):
            return self._positive(slot)
        return self.combination(np.eye(1, self.model.size, slot)[0])

    def weights(self, parameter: int | str) -> Array | None:
        """The posterior probability of each top-level component of a mixture prior."""
        slot, model = self._slot(parameter), self.model
        return component_weights(model.beliefs[slot], model.parts[slot], self._part_weights(slot))

    def predictive(self, row: Array, n: int = 1) -> Distribution:
        """The outcome of n new patients who share this row."""
        return self.family.predictive(self, row, n)

    def average_difference(
        self, treated: Array, untreated: Array, weights: Array, progress: Progress = unwatched
    ) -> Distribution:
        """The weighted mean over rows of outcome(treated row) - outcome(untreated row)."""
        return self.combination(np.average(treated - untreated, axis=0, weights=weights))

    @property
    @abstractmethod
    def log_evidence(self) -> float:
        """log p(data), to compare proper priors by. NaN if it cannot be had reliably."""

    @abstractmethod
    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        """The posterior of row · β, taken as z on this scale: with UNIT, it is a risk."""

    @abstractmethod
    def plus_residual(self, row: Array) -> Distribution:
        """The posterior of row · β plus a normal residual, in a family that has SDs."""

    @abstractmethod
    def band(self, rows: Array, level: float) -> Array:
        """Rows of low, median and high for rows @ β, good enough to draw."""

    @abstractmethod
    def expected(self, rows: Array) -> Array:
        """The posterior mean outcome or risk of each row, good enough to draw."""

    @abstractmethod
    def without_each(self, progress: Progress) -> tuple[Array, Array, Array]:
        """Leave-one-out by reweighting: each observation's log density, mean, and if it fails."""

    @abstractmethod
    def _positive(self, slot: int) -> Distribution: ...

    @abstractmethod
    def _part_weights(self, slot: int) -> Array: ...


def band_levels(level: float) -> Array:
    return np.array([1 - level, 1, 1 + level]) / 2


def systematic_resample(weights: Array, count: int) -> Array:
    """Indices of equal weight that stand for the weighted ones."""
    return weights.cumsum()[:-1].searchsorted((np.arange(count) + 0.5) / count)
