"""All that a type of outcome decides: its rows, likelihood, default priors, words and R."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import OutcomeType
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption, Page
from bayesdesk.errors import InputError
from bayesdesk.figures.axes import Axis
from bayesdesk.kinds.regression.stored import PatientRow, RegressionAnalysis, Typical
from bayesdesk.language.grammar import as_noun
from bayesdesk.language.units import Unit
from bayesdesk.project.values import Belief
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import Scale
from bayesdesk.stats.regression.families.family import OutcomeFamily

# The default prior SD of an effect, in the outcome's `size`, for one SD of a number or for a
# category. It is the usual weakly informative scale, as in rstanarm.
WIDTH = 2.5


def workable(value: float) -> float:
    """The value to six digits, and within the sizes that a belief may have."""
    return float(f"{min(max(value, 1e-12), 1e13):.6g}")


class OutcomeModel(ABC):
    """The counterpart of an `OutcomeFamily`, for one analysis."""

    has_intercept: ClassVar[bool] = True
    has_time: ClassVar[bool] = False  # a row needs a `time` as well as `y`
    has_group_sds: ClassVar[bool] = False  # each treatment group may have its own residual SD

    def __init__(self, analysis: RegressionAnalysis) -> None:
        self.analysis, self.typical = analysis, analysis.typical or Typical()

    # Its rows

    choice: ClassVar[str]  # in the list of types
    in_sheets: ClassVar[OutcomeType]  # how the importer offers and reads it
    example: ClassVar[str]
    own_fields: ClassVar[tuple[Field, ...]] = ()
    direction_field: ClassVar[Field | None]  # which way is better, unless its effects say so

    @abstractmethod
    def columns(self) -> list[Column]:
        """Those of the data table that hold the outcome."""

    def _y_column(self, help: str) -> Column:
        ends = self._end_rows()
        single = all(row.n is None for row in ends) or any(row.y is not None for row in ends)
        name, help = self.analysis.outcome_name or "Outcome", f"{help} Empty is missing."
        return Column(("y",), name, "number", help, optional=True, usual=single, shown=single)

    def _end_rows(self) -> Sequence[PatientRow]:
        """Enough of a long table to tell which columns are in use."""
        return self.analysis.data[:100] + self.analysis.data[-100:]

    def check_row(self, row: PatientRow) -> None:
        """Raise InputError if the row's outcome cannot be right."""
        if row.events is not None or row.n is not None:
            message = "Events and n are for a binary outcome. A continuous one is y."
            raise InputError(message, "events")
        if abs(row.y or 0) > LARGEST:
            raise InputError(f"A number can be at most {LARGEST:g}.", "y")

    @abstractmethod
    def family(self, x: Array, y: Array, n: Array, treated: int | None) -> OutcomeFamily:
        """The likelihood of these rows. `treated` is a column whose group has its own SD."""

    # Its default priors

    @property
    @abstractmethod
    def size(self) -> float:
        """A typical difference on the scale of the effects; 0 if that is not known."""

    @property
    def centre(self) -> float:
        """The intercept's prior mean."""
        return 0.0

    unscaled_sd: ClassVar[float] = 0.0  # for a predictor that has no spread yet; 0 is flat

    @abstractmethod
    def shrinkage_belief(self) -> Belief: ...

    def block_beliefs(self, two_sds: bool) -> dict[str, Belief]:
        """The default for each parameter in the family's blocks."""
        return {}

    def block_quantities(self) -> dict[str, Quantity]:
        """Those parameters, as they are reported. An SD for each group is derived from `sd`."""
        return {}

    def is_sparse(self, effects: int) -> bool:
        """Whether the data are so thin that a treatment's effect calls for shrinkage."""
        return False

    # Its words

    unnamed: ClassVar[str]  # the outcome, until she names it
    effect_noun: ClassVar[str]  # "odds ratio"
    interaction_noun: ClassVar[str]
    shrunk_noun: ClassVar[str]  # what the shrinkage is the usual size of
    directions: ClassVar[tuple[str, str]]  # of the outcome: "less likely", "more likely"
    amounts: ClassVar[tuple[str, str] | None] = None  # to follow an effect's size: "3 kg lower"
    model_name: ClassVar[str]  # "logistic", before "regression"
    classical_method: ClassVar[str]
    flat_result: ClassVar[str] = "is close to the usual regression"  # the answer, with flat priors

    @property
    def name(self) -> str:
        return as_noun(self.analysis.outcome_name) or self.unnamed

    @property
    def affected(self) -> str:
        """What a positive effect raises."""
        return self.name

    @property
    def higher_is(self) -> str:
        """Whether more of that is "better" or "worse"; "" if she has not said."""
        return self.analysis.higher_is.replace("unstated", "")

    @property
    @abstractmethod
    def effect_unit(self) -> Unit: ...

    @property
    @abstractmethod
    def shrinkage_unit(self) -> Unit: ...

    @property
    def effects_phrase(self) -> str:
        """What the forest plot shows."""
        return f"the adjusted {self.effect_noun}"

    @property
    def effects_heading(self) -> str:
        return self.effect_noun.capitalize()

    @abstractmethod
    def read_back(self, groups: list[tuple[Array, float, str]]) -> str:
        """The data in words, from each group's outcomes, its patients, and " with its name"."""

    def assumptions(self, data: OutcomeFamily, usual: dict[str, Classical]) -> list[Assumption]:
        """What its model takes for granted, tested at the usual estimates, which are by label."""
        return []

    width_in_words: ClassVar[str]  # WIDTH × size
    shrinkage_in_words: ClassVar[str]

    def blocks_in_words(self, two_sds: list[bool]) -> str:
        """The `block_beliefs` of all the priors, to end a list of the defaults."""
        return ""

    # An R list of the functions that r_script.FUNCTIONS calls `family`.
    r_family: ClassVar[str]


class PointwiseOutcome(OutcomeModel):
    """One whose family is pointwise, so that it has predictions, fit checks and rival models."""

    mean_noun: ClassVar[str]  # "risk"
    mean_scale: ClassVar[Scale]
    difference_name: ClassVar[str]  # the quantity that compares all treated with none treated
    difference_amounts: ClassVar[tuple[str, str]]
    most_future: ClassVar[int] = 1  # new patients at once
    own_future_fields: ClassVar[tuple[Field, ...]] = ()
    # Whether an outcome is its mean plus a residual. Patients can then be drawn beside a curve,
    # and an effect is itself a difference in means.
    is_additive: ClassVar[bool] = False

    @property
    @abstractmethod
    def unit(self) -> Unit:
        """The unit of the mean outcome."""

    @property
    @abstractmethod
    def intercept_unit(self) -> Unit: ...

    @property
    @abstractmethod
    def mean_label(self) -> str:
        """The mean outcome's name on an axis."""

    @abstractmethod
    def axis(self, label: str, values: Array) -> Axis:
        """An axis that holds these mean outcomes."""

    @abstractmethod
    def difference(self) -> Quantity:
        """The standardised difference, as yet without its contrast."""

    @abstractmethod
    def arms_page(self, difference: Scene, arms: list[tuple[str, float]]) -> Page:
        """The mean outcome of each arm, by its name, in words and pictures."""

    @abstractmethod
    def future(self) -> Quantity: ...

    @property
    def is_one_chance(self) -> bool:
        """Whether the prediction is of one event, and so is told as a risk."""
        return False

    @abstractmethod
    def expectation(self, mean: Summary, quantity: Quantity) -> str:
        """What to expect for one patient, from the posterior of the mean for such patients."""

    @abstractmethod
    def fit_check(self, predicted: Array, own: Array, y: Array, counts: Array) -> Page:
        """Outcomes against leave-one-out predictions.

        `own` is each observation's prediction, and `predicted` is the same for all who share
        their predictors.
        """

    @abstractmethod
    def held_out(self, predicted: Array, y: Array, n: Array) -> str:
        """How well the model predicted rows that it never saw: "it is out by 3 kg"."""
