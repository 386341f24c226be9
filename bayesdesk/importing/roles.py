"""What a column of a table can hold. The roles come from the kind's own declarations."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

from bayesdesk.analysis.kind import Kind
from bayesdesk.blocks.fields import Column
from bayesdesk.importing.layout import Table
from bayesdesk.importing.report import Choices
from bayesdesk.importing.vocabulary import words

# What one line of a sheet can be.
LAYOUTS = {
    "batch": "A batch or study",
    "arm": "One group of a batch",
    "patient": "A patient or visit",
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


@dataclass(frozen=True)
class Roles:
    layout: str
    offered: dict[str, Column]  # by role
    found: dict[str, int]  # the index of each role's column
    guessed: frozenset[str] = frozenset()  # roles that no header vouches for
    has_codes: ClassVar[bool] = False  # whether its small numbers may stand for categories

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
        known = {*self.found, *(role.replace(NON_EVENTS, "n") for role in self.found)}
        return [column for column in needed if column.role not in known]

    def key(self, role: str, answer: str) -> str:
        """The key in Choices.values for an answer about one column."""
        return answer

    def stand_in(self, column: Column) -> str:
        """The role that can take the place of this one, if it is a total."""
        role = ".".join(map(str, (*column.place[:-1], NON_EVENTS)))
        return role if column.place[-1] == "n" and role in self.offered else ""

    def as_choices(self, table: Table) -> dict[str, str]:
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

    def with_column(self, table: Table, index: int, role: str, said: Choices) -> Choices:
        """Her choices, once she has given a column this role, or none. The rest stay as shown."""
        owners = {i: name for name, i in reversed(self.found.items())}
        columns = {name: "" for name, header in said.columns.items() if not header}
        columns |= {name: table.reference(i) for i, name in owners.items() if i != index}
        if index in owners:
            columns[owners[index]] = ""
        columns |= {role: table.reference(index)} if role else {}
        return replace(said, columns=columns).saying(rows=(self.layout,))


def arms_of(kind: Kind[Any]) -> list[str]:
    heads = {column.place[0] for column in kind.columns() if len(column.place) > 1}
    return [arm for arm, _ in ARM.choices if arm in heads]


def offered(kind: Kind[Any]) -> dict[str, dict[str, Column]]:
    """The roles, by name, in each layout that suits the kind."""
    label, date, *columns = kind.all_columns()
    places = {column.place for column in columns}
    columns += [
        Column(
            (*c.place[:-1], NON_EVENTS), "Without the event", "count", "In place of the total.",
            group=c.group, adds_up=c.adds_up,
        )
        for c in columns
        if c.place[-1] == "n" and (*c.place[:-1], "events") in places
    ]  # fmt: skip
    arms = arms_of(kind)
    layouts = {"batch": [label, date, *columns, INCLUDED]}
    if arms:
        own = [replace(c, place=c.place[1:], group="") for c in columns if c.place[0] == arms[0]]
        layouts["arm"] = [label, date, ARM, *own]
    if kind.patients:  # no label: it would be a name or a hospital number
        layouts["patient"] = [date, *[ARM, CENTRE] * bool(arms), *kind.patients.columns, COUNT]
    return {name: {c.role: c for c in each} for name, each in layouts.items()}
