"""How a spreadsheet becomes a kind's rows: all that a kind declares to the importer.

A kind inherits `Importable` and returns one of two specifications. With `FixedColumns`, the roles
and their usual headers are those of `Kind.columns`, and of a `PatientSheet` if there is one. With
`FreeColumns`, she chooses an outcome and predictors among the sheet's own columns.

The importer knows roles by their names, in whichever kind they are: `outcome`, `events`, `n`,
`exposure`, `time`, `mean`, `sd`, `values`, `estimate`, and the arms `treatment` and `control`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.ordered_scales import OrderedScale
from bayesdesk.blocks.fields import Column
from bayesdesk.project.values import Analysis

# The fields of an analysis that a sheet can settle. With `exposure_unit` goes `per`.
SheetOption = Literal[
    "measure", "entry", "unit", "exposure_unit", "time_unit", "sampling", "treatment_name",
    "control_name", "horizon", "groups", "paired", "outcome",
]  # fmt: skip
ARM_NAMES: tuple[SheetOption, ...] = "treatment_name", "control_name"

# The designs that are recognised in a sheet. A kind that does not claim one is said not to fit it.
Design = Literal["time_to_event", "before_and_after", "paired_yes_or_no", "baseline_and_arms"]


@dataclass(frozen=True)
class RowType:
    """What one row of data is."""

    noun: str
    published: bool = False  # its label is a citation: it may name a person, and may not repeat
    separate: bool = False  # it is never added to the others, so it needs both arms by itself
    in_sequence: bool = True  # rows are the steps of a timeline, known by their labels and dates


BATCHES = RowType("a batch of patients")
REPORTS = RowType("a study", published=True)
STUDIES = RowType("a study", published=True, separate=True)


@dataclass(frozen=True, kw_only=True)
class SheetSpec:
    """What both specifications have."""

    row_type: RowType = BATCHES
    settles: tuple[SheetOption, ...] = ()
    designs: tuple[Design, ...] = ()
    invitation: ClassVar[str] = "Type in the row above, paste rows, or drop a spreadsheet here."

    def option(self, analysis: Analysis, name: SheetOption) -> str:
        """The value of an option that a sheet can settle; "" if it is not one of them."""
        return getattr(analysis, name) if name in self.settles else ""

    def is_needed(self, column: Column) -> bool:
        """Whether a row that is stored without this cell is not counted."""
        return False


# For each role that the sheet has, a value for each patient. None is missing.
PatientCells = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class PatientSheet:
    """How a sheet with one line for each patient becomes rows of data.

    One of the `columns` is the `outcome`. The cells of a "choice" column are True for the first of
    two choices, or the key of one of more. With a column `label`, each label makes one row.
    `before` and `after` may be an alternative to it.

    `add_up` is given the patients of one row, or of one arm of it if `Kind.columns` has arms. It
    returns what a project file would hold there, or None to leave them out, or raises InputError.
    """

    columns: tuple[Column, ...]
    add_up: Callable[[PatientCells], Any]
    alternatives: tuple[tuple[str, ...], ...] = ()  # sets of roles, of which one is needed
    row_each: bool = False  # patients are never added to each other
    with_arm: bool = False  # though the row has no arms, `add_up` gets `arm`: True if treated
    # Further cells for `add_up`, which depend on the other patients too.
    derived: Callable[[PatientCells], dict[str, list[Any]]] | None = None
    # Columns that each split all the patients afresh. Every label in each makes one row, whose
    # `factor` is that column's header.
    factors: tuple[Column, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FixedColumns(SheetSpec):
    patients: PatientSheet | None = None
    batches: bool = True  # a line may be a whole row of data, as it always is in an export
    # This analysis with other columns, which may suit a sheet that its own do not.
    other_layouts: Callable[[], Sequence[Analysis]] = tuple
    # Where rows are groups to compare: given the header of their labels, in plain form, the option
    # that it implies with its value; or None. Only a sheet with such a header is proposed.
    for_label: Callable[[str], tuple[str, str] | None] | None = None
    # For a case–control table whose groups are the cases and the controls: given a row and the arm
    # of the cases, the row with the exposed as the treated, and how many are of unknown exposure.
    by_exposure: Callable[[Any, str], tuple[Any, int]] | None = None


@dataclass(frozen=True, kw_only=True)
class OrderedLevels(FixedColumns):
    """A row has each arm's counts by level, and its `missing`. A sheet may supply the levels.

    A patient's `outcome` is the index of her level.
    """

    scale: OrderedScale  # the analysis's
    is_stated: bool  # she has chosen it, or has data on it
    with_scale: Callable[[OrderedScale], Analysis]


Level = float | str


@dataclass(frozen=True)
class Variable:
    name: str
    unit: str = ""
    levels: tuple[Level, ...] = ()  # its categories, in order; without any, it is a number
    reference: Level | None = None  # the category that the others are compared with


@dataclass(frozen=True)
class OutcomeType:
    """A type of outcome. Its `y` is 1 or 0 for an "event", a "number", or a "category".

    Categories are ordered, and its variable's `levels` have the best first. Where those are
    numbers, `y` is one of them; where they are words, it is the place of one, counted from 1.
    """

    name: str  # as in --set outcome=
    title: str  # in a list to choose from
    form: Literal["event", "number", "category"]
    columns: tuple[Column, ...] = ()  # further fields of the row, such as the time to the event


@dataclass(frozen=True)
class Variables:
    outcome: Variable
    outcome_type: str  # its name
    predictors: tuple[Variable, ...]
    treatment: str = ""  # the name of a predictor with two categories


@dataclass(frozen=True, kw_only=True)
class FreeColumns(SheetSpec):
    """A row has `x`, a cell for each predictor by name, with either `y`, or `events` and `n`."""

    outcome_types: tuple[OutcomeType, ...]
    variables: Callable[[Any], Variables]  # those that an analysis has
    # The analysis with these rows as all its data. Predictors that it had keep their settings.
    with_table: Callable[[Any, Sequence[Any], Variables], Analysis]
    reserved: tuple[str, ...]  # names that no predictor may have
    most_predictors: int
    most_levels: int
    most_cells: int  # rows × coefficients
    row_type: RowType = RowType("a batch of patients", in_sequence=False)  # with `events` and `n`
    invitation: ClassVar[str] = "Paste a table with its headers, or drop a spreadsheet here."

    def outcome_type(self, name: str) -> OutcomeType:
        return {each.name: each for each in self.outcome_types}[name]

    def is_needed(self, column: Column) -> bool:
        return column.place[0] == "x" and column.usual


class Importable:
    """The capability. Without it, each line of a sheet is one row, in the kind's own columns."""

    def sheet_spec(self) -> SheetSpec:
        return FixedColumns()


def spec_of(kind: Kind[Any]) -> SheetSpec:
    return kind.capability(Importable).sheet_spec()
