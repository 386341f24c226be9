"""The interface of a sequential design, and its operating characteristics."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.rules import Rules, Sizes, Target

Range = tuple[float, float]
Truth = tuple[float, float]  # the true value in treatment and in control


class Seen(NamedTuple):
    """The sufficient statistics so far. What a model lacks, or has not yet seen, is 0."""

    treatment: float = 0.0  # the events, the mean or the estimate
    control: float = 0.0
    pooled_sd: float = 0.0
    treatment_sd: float = 0.0
    control_sd: float = 0.0
    controls: float = 0.0  # how many the control mean is of


NO_DATA = Seen()


@dataclass(frozen=True)
class Boundary:
    """The stopping boundary at one stage: ranges of results, which include their ends."""

    futile: tuple[Range, ...]  # at the final stage, those that fail
    success: tuple[Range, ...]
    possible: Range


@frozen
class OperatingCharacteristics:
    """The probabilities of success and of stopping early, and the expected size, by truth."""

    success: Array
    early_stop: Array
    early_success: Array
    expected_n: Array


class TrialModel(ABC):
    """A prior and a sampling model. Equal models compare equal, so their work is shared."""

    @property
    def working(self) -> "TrialModel":
        """The model on its working scale: itself, or that of the logs."""
        return self

    def reaching(self, highest: float, rules: Rules) -> "TrialModel":
        """The same model, listing enough results for these rules and truths up to the highest."""
        return self

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        """The statistic that the boundaries are about; NaN if there is none yet."""
        return seen.treatment

    @abstractmethod
    def truth_at(self, target: Target, control: float) -> float:
        """The treated arm's true value that puts the quantity exactly at the target's value."""

    @abstractmethod
    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        """The treated arm's true value that lies so many standard errors from this one."""

    @abstractmethod
    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Truth) -> Distribution | None:
        """The posterior after the result that is expected at this truth."""


class Design(ABC):
    """A model under rules. The long work is done once, by whichever call needs it first."""

    model: TrialModel
    rules: Rules

    @property
    def is_slow_to_predict(self) -> bool:
        """Whether a prediction would first need long work that cannot be interrupted."""
        return False

    @abstractmethod
    def can_succeed(self, progress: Progress = unwatched) -> bool:
        """Whether any result at the final size meets the success rules."""

    @abstractmethod
    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        """The predictive probabilities of final success and failure; NaN if there are none."""

    @abstractmethod
    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        """The probability of success at the final size, if the truth follows another prior."""

    @abstractmethod
    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        """For each stage, a boundary for each count of control events; or else just one."""

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary | None:
        """The boundary for these events in the controls, or these SDs; None if not listed."""
        return self.boundaries(progress)[stage][0]

    @abstractmethod
    def stopping_probabilities(self, truths: Array, progress: Progress = unwatched) -> Array:
        """The probability of ending at each stage, by [truth, stage, fails or succeeds].

        A row of `truths` is the true value in treatment and in control.
        """

    def operating_characteristics(
        self, truths: Array, progress: Progress = unwatched, safe: Array | None = None
    ) -> OperatingCharacteristics:
        """The stopping probabilities, summed over the stages.

        `safe` is the probability that an independent toxicity rule has not stopped the trial by
        each stage.
        """
        ends = self.stopping_probabilities(truths, progress)
        wins, going = ends[..., 1], np.clip(1 - ends.sum(axis=2).cumsum(axis=1), 0, 1)[:, :-1]
        stopped = ends[:, :-1].sum(axis=(1, 2))
        if safe is not None:
            wins, going = wins * safe, going * safe[:-1]
            stopped = 1 - going[:, -1] if going.size else stopped
        totals = np.sum(self.rules.stages, axis=1)
        return OperatingCharacteristics(
            np.minimum(wins.sum(axis=1), 1),
            np.minimum(stopped, 1),
            np.minimum(wins[:, :-1].sum(axis=1), 1),
            totals[0] + going @ np.diff(totals),  # each further stretch × the chance of running it
        )
