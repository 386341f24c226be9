"""What a kind supplies so that a trial can be planned with it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import PriorResult
from bayesdesk.language.units import PLAIN
from bayesdesk.project.plan import Plan
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import Seen, TrialModel


class Trial(ABC):
    """Making one must cost nothing. Pairs are (treatment, control); with one arm, control is 0."""

    quantities: tuple[str, ...]  # that a criterion can be about, the usual one first
    names: Mapping[str, str] = {}  # what the model calls a quantity, where that differs
    truth: Quantity  # what a true value is of
    result: Quantity  # what the stopping table is in
    arms: tuple[str, str] | None = None  # their names, if there are two
    noun = "patients"  # what a size counts
    whole = True  # sizes are whole numbers
    counts = False  # results are counts of events, and error rates are sums
    yes_or_no = False  # each patient has the event or does not
    rows_are_reports = False  # so a later one may already include an earlier one
    needs_sd = False
    sd_unit = PLAIN
    known_sd: float | None = None
    largest: float = 10**7  # in an arm
    most_looks = 50
    usual_size: float = 100  # of an arm, in a new plan

    @abstractmethod
    def model(self, beliefs: Mapping[str, Distribution], plan: Plan) -> TrialModel:
        """Raises NoAnswer, with the reason, if this prior cannot be planned with."""

    @abstractmethod
    def sizes(self) -> Array:
        """Row i holds the pair of sizes after i rows of data."""

    @abstractmethod
    def seen(self, upto: int) -> Seen:
        """The sufficient statistics of so many rows."""

    def supposes(self, beliefs: Mapping[str, Distribution]) -> str:
        """What the plan's sums take for granted, though the analysis does not."""
        return ""

    def outgrown(self, prior: PriorResult, upto: int) -> str:
        """Why the plan's model is not that of the answer after these rows, if it is not."""
        return ""

    def pending(self, upto: int) -> float:
        """Patients who are enrolled, but whose outcome is not known."""
        return 0

    def usual_truth(self, size: float) -> float:
        """A true value to start from, where the prior suggests none."""
        return 0.0


class Plannable:
    """The capability of planning and monitoring a trial."""

    def trial(self) -> Trial | None:
        """How a trial with such data is planned and monitored. Without it, there is no plan."""
        return None
