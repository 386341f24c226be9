"""What every model of a trial supplies, and the error rates that follow from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.rules import Rules, Sizes, Target

# What has been seen in treatment and control: the events; or the means, then their pooled SD, and
# for two means each arm's SD and the number of controls.
Seen = tuple[float, ...]
Range = tuple[float, float]


@dataclass(frozen=True)
class Boundary:
    """The results that end the trial at one stage, as ranges that include their ends."""

    futile: tuple[Range, ...]  # at the final stage, those that fail
    success: tuple[Range, ...]
    possible: Range


@frozen
class Operating:
    """For each truth."""

    success: Array
    early_stop: Array
    early_success: Array
    expected_n: Array


class TrialModel(ABC):
    """A prior, and how the data arise. Equal models compare equal, so their work is shared."""

    @property
    def unknown_sds(self) -> int:
        """How many SDs between patients are integrated out."""
        return 0

    @property
    def working(self) -> "TrialModel":
        """The model itself, or that of the logs."""
        return self

    @abstractmethod
    def design(self, rules: Rules) -> "Design": ...

    def reaching(self, highest: float, rules: Rules) -> "TrialModel":
        """The same model, made ready for these rules and for true values up to the highest."""
        return self

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        """The result that the boundaries are about; NaN if there is none yet."""
        return seen[0]

    @abstractmethod
    def truth_at(self, target: Target, control: float) -> float:
        """The treated arm's true value that puts the quantity exactly at the target's value."""

    @abstractmethod
    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        """The treated arm's true value that lies so many standard errors from this one."""

    @abstractmethod
    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Seen) -> Distribution | None:
        """After the result that is expected at this truth."""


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
        """The probabilities of success and of failure at the final size; NaN if there are none."""

    @abstractmethod
    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        """The probability of success at the final size, if the truth follows another prior."""

    @abstractmethod
    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        """For each stage, a boundary for each count of control events; or else just one."""

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary | None:
        """The one that holds for these events in the controls, or this SD; None if not listed."""
        return self.boundaries(progress)[stage][0]

    @abstractmethod
    def endings(self, truths: Array, progress: Progress = unwatched) -> Array:
        """The probability of each ending, by [truth, stage, fails or succeeds].

        A row of `truths` is the true value in treatment and in control.
        """

    def operating(
        self, truths: Array, progress: Progress = unwatched, safe: Array | None = None
    ) -> Operating:
        """`safe` is the probability that an independent toxicity rule has not stopped the trial
        by each stage."""
        ends = self.endings(truths, progress)
        wins, going = ends[..., 1], np.clip(1 - ends.sum(axis=2).cumsum(axis=1), 0, 1)[:, :-1]
        stopped = ends[:, :-1].sum(axis=(1, 2))
        if safe is not None:
            wins, going = wins * safe, going * safe[:-1]
            stopped = 1 - going[:, -1] if going.size else stopped
        totals = np.sum(self.rules.stages, axis=1)
        return Operating(
            np.minimum(wins.sum(axis=1), 1),
            np.minimum(stopped, 1),
            np.minimum(wins[:, :-1].sum(axis=1), 1),
            totals[0] + going @ np.diff(totals),  # each further stretch × the chance of running it
        )
