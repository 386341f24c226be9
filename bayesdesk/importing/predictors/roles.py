"""The roles that a column can have, and how her choices change when she gives it one."""

from dataclasses import dataclass, replace
from typing import ClassVar

from bayesdesk.analysis.sheets import OutcomeType, Variable
from bayesdesk.blocks.fields import Column
from bayesdesk.importing.report import SheetChoices
from bayesdesk.importing.roles import ARM, INCLUDED, NON_EVENTS, PREDICTOR, PREFIX, Roles
from bayesdesk.importing.table import SheetTable

# Of SheetChoices.values. Each can also be said of one column, as x.age.missing.
KEYS = (
    "event", "no_event", "categories", "numbers", "codes", "is", "limit", "reference", "treatment",
    "control", "outcome", "included", "excluded",
)  # fmt: skip

OUTCOME = Column(
    ("y",), "Outcome", "number", choices=(("event", "Event"), ("no_event", "No event")),
    headers=("died", "death", "dead", "event", "response", "responded"),
)  # fmt: skip
_COLUMNS = (
    OUTCOME,
    Column(("events",), "Events", "count", headers=("r", "deaths", "died", "cases", "responders")),
    Column(("n",), "Out of", "count", headers=("total", "patients", "freq", "frequency", "count")),
    Column((NON_EVENTS,), "Without the event", "count"),
    Column(("date",), "Date", "date"),
    Column(("label",), "Label", "text"),
    INCLUDED,
)
FIXED = {column.role: column for column in _COLUMNS}  # for every type of outcome


@dataclass(frozen=True, kw_only=True)
class PredictorRoles(Roles):
    """Roles in which any number of columns can be predictors, each with the role x.NAME."""

    variables: list[Variable]  # what each column would be called, as a predictor
    treatment: str | None  # its role, or "" for none; None if she has not said
    outcome_type: OutcomeType | None  # if she has said
    has_codes: ClassVar[bool] = True
    keeps_percent_sign: ClassVar[bool] = True

    @property
    def fixed(self) -> dict[str, Column]:
        """The roles other than the predictors'."""
        return {role: c for role, c in self.offered.items() if not role.startswith(PREFIX)}

    @property
    def outcome(self) -> str:
        return "events" if "events" in self.found and "y" not in self.found else "y"

    @property
    def frequency(self) -> str:
        return "n" if "y" in self.found else ""

    @property
    def leading(self) -> list[str]:
        return [self.outcome]

    @property
    def lacking(self) -> list[Column]:
        if "events" in self.found:
            return [] if {"n", NON_EVENTS} & self.found.keys() else [self.offered["n"]]
        if NON_EVENTS in self.found:
            return [self.offered["events"]]
        needed = OUTCOME, *(self.outcome_type.columns if self.outcome_type else ())
        return [column for column in needed if column.role not in self.found]

    def request(self) -> str:
        if self.lacking == [OUTCOME]:
            return "Choose the outcome, and the columns that may predict it."
        return super().request()

    def as_typed(self, role: str) -> str:
        return "outcome" if role == OUTCOME.role else role

    def is_measured(self, role: str, header: str, said: SheetChoices) -> bool:
        if role.startswith(PREFIX):
            return header in said.all("numbers")
        return role == "y" and self.outcome_type is not None and self.outcome_type.form == "number"

    def key(self, role: str, answer: str) -> str:
        """99 may be a code in one column and a weight in the next."""
        return f"{role}.{answer}"

    def uses(self) -> dict[str, str]:
        found = {role: column.label for role, column in self.fixed.items()}
        return {"y": found.pop("y"), PREDICTOR: "Predictor"} | found

    def use_of(self, index: int) -> str:
        role = super().use_of(index)
        return PREDICTOR if role.startswith(PREFIX) else role

    def with_column(
        self, table: SheetTable, index: int, role: str, said: SheetChoices
    ) -> SheetChoices:
        if role == PREDICTOR:
            return self.with_predictors(table, {*self.predictors.values(), index}, said)
        # Until she has chosen the predictors herself, they are proposed from what is left.
        if said.predictors is None and role and not any(r.startswith(PREFIX) for r in said.columns):
            choices = said
        else:
            choices = self.with_predictors(table, set(self.predictors.values()) - {index}, said)
        own = table.reference(index)
        had = [name for name, header in choices.columns.items() if header == own]
        had += [name for name in self.fixed if self.found.get(name) == index]
        rivals = {"y": ("events", NON_EVENTS), "events": ("y",)}.get(role, ())
        columns = {**choices.columns, **dict.fromkeys((*had, *rivals), "")}
        return replace(choices, columns=columns | ({role: own} if role else {}))

    def with_predictors(
        self, table: SheetTable, indexes: set[int], said: SheetChoices
    ) -> SheetChoices:
        """Her choices, with just these as the predictors. The other roles stay as shown."""
        roles = {index: role for role, index in self.predictors.items()}
        columns = {name: "" for name, header in said.columns.items() if not header}
        for role, index in self.found.items():
            if not role.startswith(PREFIX):
                columns[role] = "" if index in indexes else table.reference(index)
        for index in sorted(indexes):
            role = roles.get(index, PREFIX + self.variables[index].name)
            columns[role] = table.reference(index)
        if self.treatment and self.found[self.treatment] in indexes:
            columns[ARM.role] = columns[self.treatment]
        return replace(said, columns=columns, predictors=())

    def with_treatment(self, table: SheetTable, role: str, said: SheetChoices) -> SheetChoices:
        choices = self.with_predictors(table, set(self.predictors.values()), said)
        return replace(
            choices, columns={**choices.columns, ARM.role: choices.columns.get(role, "")}
        )
