"""What a kind supplies so that a trial can be planned with it."""

from abc import ABC, abstractmethod
from typing import Literal

from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import PriorResult
from bayesdesk.blocks.fields import Field
from bayesdesk.language.units import PLAIN
from bayesdesk.project.plan import Plan
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import Seen, TrialModel


class Trial(ABC):
    """A kind's data as a sequential trial: its sizes, its sufficient statistics and its model.

    The three abstract methods and the three attributes without a default are enough for a trial
    of one normal estimate, such as a log hazard ratio by its events: see `kinds/effect/trial.py`.
    Making one must cost nothing. Pairs are (treatment, control); with one arm, control is 0.
    """

    quantities: tuple[str, ...]  # that a criterion can be about, the usual one first
    truth: Quantity  # what a true value is of
    result: Quantity  # what the stopping table is in
    likelihood: Literal["normal", "binomial", "poisson"] = "normal"  # of the result
    arms: tuple[str, str] | None = None  # their names, if each has its own size and true value
    noun = "patients"  # what a size counts
    whole = True  # sizes are whole numbers
    sd_unit = PLAIN  # of the SD between patients, where the model has one
    largest: float = 10**7  # in an arm
    most_looks = 50
    usual_size: float = 100  # of an arm, in a new plan

    @abstractmethod
    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        """The model under this prior. Raises NoAnswer, with the reason, if there is none."""

    @abstractmethod
    def sizes(self) -> Array:
        """The sizes so far: row i holds the pair after i rows of data."""

    @abstractmethod
    def seen(self, upto: int) -> Seen:
        """The sufficient statistics of so many rows."""

    @property
    def counts(self) -> bool:
        """Whether results are counts of events, so that error rates are exact sums."""
        return self.likelihood != "normal"

    def model_name(self, quantity: str) -> str:
        """What the model calls a quantity."""
        return quantity

    def pending(self, upto: int) -> float:
        """The patients who are enrolled, but whose outcome is not known."""
        return 0

    # What a plan assumes

    def usual_truth(self, size: float) -> float:
        """A true value to start from, where the prior suggests none."""
        return 0.0

    def control_prior(self, beliefs: Beliefs) -> Distribution:
        """With two arms, the belief whose median is the true control value unless she gives one."""
        return beliefs["control"]

    def with_assumptions(self, plan: Plan, prior: PriorResult) -> Plan:
        """A new plan, with the assumptions (such as an SD) that the prior and the data suggest."""
        return plan

    def assumption_fields(self, plan: Plan, beliefs: Beliefs) -> list[Field]:
        """The fields in which she states those assumptions."""
        return []

    def assumption_lines(self, plan: Plan) -> list[tuple[str, str]]:
        """The same for the protocol, each with its label."""
        return []

    # Remarks for the reader

    def supposes(self, beliefs: Beliefs) -> str:
        """What the plan's model takes for granted, though the analysis does not."""
        return ""

    def outgrown(self, prior: PriorResult, upto: int) -> str:
        """Why the plan's model is not that of the answer after these rows, if it is not."""
        return ""

    def size_remark(self, size: str) -> str:
        """A clause that gives the size so far, where the data as read back would not."""
        return ""

    def monitoring_note(self, upto: int) -> str:
        """What she should check in these rows before she trusts the verdict."""
        return ""


class Plannable:
    """The capability of planning and monitoring a trial."""

    def trial(self) -> Trial | None:
        """How a trial with such data is planned and monitored. Without it, there is no plan."""
        return None
