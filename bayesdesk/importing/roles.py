"""The roles that columns have in one table, and those that every kind shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import ClassVar

from bayesdesk.blocks.fields import Column
from bayesdesk.importing.report import SheetChoices
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import words

# What one line of a sheet can be.
LAYOUTS = {
    "batch": "A batch or study",
    "arm": "One group of a batch",
    "patient": "A patient or visit",
    "level": "One level of a scale",
}

ARM = Column(
    ("arm",), "Group", "choice", "Which arm this line belongs to.",
    choices=(("treatment", "Treatment"), ("control", "Control")), required=True,
    headers=words.ARM_HEADERS,
)  # fmt: skip
CENTRE = Column(("centre",), "Centre", "text", "Where the patient was treated, or her stratum.")
COUNT = Column(
    ("count",), "Patients like this", "count", "How many patients the line stands for.",
    headers=("n", "freq", "frequency", "total", "patients"),
)  # fmt: skip
INCLUDED = Column(
    ("included",), "Included", "choice", "Whether the row counts.",
    choices=(("included", "Counted"), ("excluded", "Kept, but not counted")),
)  # fmt: skip
NON_EVENTS = "non_events"  # a role that is not stored: with the events, it gives n
PREDICTOR = "predictor"  # a use of a column; its role is then x.NAME
PREFIX = "x."  # of a predictor's role, and so of its header in exported data

_MEASURED = ("outcome", "values", "mean", "sd", "before", "after")


@dataclass(frozen=True)
class Roles:
    """Which column has which role. `PredictorRoles` extends this for columns that she chooses."""

    layout: str
    offered: dict[str, Column]  # by role
    found: dict[str, int]  # the index of each role's column
    guessed: frozenset[str] = frozenset()  # roles that no header vouches for
    alternatives: tuple[tuple[str, ...], ...] = ()  # sets of roles, of which one is needed
    unsuitable: Mapping[int, str] = field(default_factory=dict)  # why a column is not proposed
    has_codes: ClassVar[bool] = False  # whether its small numbers may stand for categories
    keeps_percent_sign: ClassVar[bool] = False  # as the unit of a measurement

    @property
    def outcome(self) -> str:
        """The role of a patient's outcome."""
        return next((role for role in ("after", "outcome", "end") if role in self.found), "outcome")

    @property
    def frequency(self) -> str:
        """The role that says how many patients a patient's line stands for, if any can."""
        return COUNT.role

    @property
    def predictors(self) -> dict[str, int]:
        return {role: index for role, index in self.found.items() if role.startswith(PREFIX)}

    @property
    def leading(self) -> list[str]:
        """The roles for which she chooses a column, as well as choosing each column's role."""
        return []

    @property
    def lacking(self) -> list[Column]:
        """The columns without which the table means nothing, or is not what it seems."""
        columns = self.offered.values()
        needed = [column for column in columns if column.required]
        if not any(column.is_numeric for column in needed) and self.layout != "patient":
            lists = {c.place[:-1] for c in columns if c.form == "numbers" and c.role in self.found}
            for group in dict.fromkeys(c.place[:-1] for c in columns if c.usual):
                own = [c for c in columns if c.is_numeric and c.place[:-1] == group]
                needed += [] if group in lists else own[:2]
        if self.alternatives:
            nearest = max(self.alternatives, key=lambda some: fmean(r in self.found for r in some))
            needed = [c for c in needed if not any(c.role in some for some in self.alternatives)]
            needed += map(self.offered.__getitem__, nearest)
        known = {*self.found, *(role.replace(NON_EVENTS, "n") for role in self.found)}
        return [column for column in needed if column.role not in known]

    def request(self) -> str:
        """Asks her for the columns that are lacking."""
        text = f"Choose the column for {words.quoted([column.title for column in self.lacking])}."
        if any(map(self.stand_in, self.lacking)):
            text += (
                " “Out of” is everyone, with or without the event. For a column of only those who"
                " did not have it, choose “Without the event” instead."
            )
        return text

    def as_typed(self, role: str) -> str:
        """The role's usual name on the command line."""
        return role

    def is_measured(self, role: str, header: str, said: SheetChoices) -> bool:
        """Whether the role is known to be an amount on her own scale: no count, ratio or share."""
        column = self.offered[role]
        return column.form in ("number", "numbers") and column.place[-1] in _MEASURED

    def key(self, role: str, answer: str) -> str:
        """The key in SheetChoices.values for an answer about one column."""
        return answer

    def stand_in(self, column: Column) -> str:
        """The role that can take the place of this one, if it is a total."""
        role = ".".join(map(str, (*column.place[:-1], NON_EVENTS)))
        return role if column.place[-1] == "n" and role in self.offered else ""

    def as_choices(self, table: SheetTable) -> dict[str, str]:
        """Every role spelled out, so that nothing is left to be proposed."""
        used = {role: table.reference(index) for role, index in self.found.items()}
        return used | {role: "" for role in self.offered if role not in used}

    def uses(self) -> dict[str, str]:
        """What she can make of a column, with the words for each."""
        # “Or instead” heads some columns of the data table, and says nothing in a list.
        return {
            role: c.title if c.place[1:] or not c.optional else c.label
            for role, c in self.offered.items()
        }

    def use_of(self, index: int) -> str:
        return next((role for role, each in self.found.items() if each == index), "")

    def with_column(
        self, table: SheetTable, index: int, role: str, said: SheetChoices
    ) -> SheetChoices:
        """Her choices, once she has given a column this role, or none. The rest stay as shown."""
        owners = {i: name for name, i in reversed(self.found.items())}
        columns = {name: "" for name, header in said.columns.items() if not header}
        columns |= {name: table.reference(i) for i, name in owners.items() if i != index}
        if index in owners:
            columns[owners[index]] = ""
        columns |= {role: table.reference(index)} if role else {}
        return replace(said, columns=columns).saying(rows=(self.layout,))
