"""The steps of reading a sheet, and what each sort of reader supplies to them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, Generic, NamedTuple, TypeVar

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import SheetSpec
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import InputError
from bayesdesk.importing import designs, pairs
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.grain import settling
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import ImportReport, Question, SheetChoices
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.table import SheetTable, find_table
from bayesdesk.importing.values.cells import lines_of
from bayesdesk.importing.vocabulary import words
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.project.values import Analysis

S = TypeVar("S", bound=SheetSpec)
Settings = list[tuple[str, str]]  # the names and texts of --set

# Of SheetChoices.values, for every reader
_KEYS = ("missing", "real", "dates", "decimal", "totals", "header", "skip", "repeats", "fill")


class SheetFit(NamedTuple):
    """How well a kind suits a sheet."""

    is_complete: bool  # it finds all that it needs
    named: float  # how many columns it understands; infinite for its own export
    is_sure: bool = False  # from their headers alone


class Reader(ABC, Generic[S]):
    """Reads sheets for one analysis. `importer.reader_for` makes the one that its kind asks for."""

    def __init__(self, kind: Kind[Any], spec: S) -> None:
        self.kind, self.spec = kind, spec

    # The steps

    def outline(self, sheet: Sheet, choices: SheetChoices) -> SheetReading:
        """Only the table and its roles."""
        reading, known = (
            SheetReading(sheet, ImportReport(choices), self.kind),
            self.known_headers(choices),
        )
        reading.report.notes += sheet.notes
        try:
            reading.table = find_table(sheet, lambda t: words.plain(t) in known, reading.report)
            if not reading.table.lines:
                raise InputError("There are no rows of data.")
            self.assign_roles(reading)
            assert reading.roles
            if reading.roles.lacking:
                raise self._about_lacking(reading.table, reading.roles)
        except InputError as error:
            reading.problem = error
        return reading

    def read(
        self, sheet: Sheet, choices: SheetChoices, before: Rows = (), progress: Progress = unwatched
    ) -> SheetReading:
        """`before` is the data that the new rows will follow."""
        reading = self.outline(sheet, choices)
        if reading.problem:
            return reading
        assert reading.table and reading.roles
        try:
            progress(0.2)
            _caution_about_totals(reading)
            _caution_about_identifiers(reading)
            self._caution_about_pairs(reading)
            self.require_room(reading.table, reading.roles)
            lines = lines_of(reading.table, reading.roles, reading.report)
            settling.settle(lines, self.spec.row_type)
            self.read_rows(reading, lines, before, share(progress, 0.2, 1))
        except InputError as error:
            reading.problem, reading.rows = error, ()
        return reading

    def _caution_about_pairs(self, reading: SheetReading) -> None:
        """Another question would use the baseline, or tell the groups apart."""
        table, roles = reading.table, reading.roles
        assert table and roles
        pair = pairs.find(table)
        if pair and pair.design not in self.spec.designs and pair.after in roles.found.values():
            reading.report.cautions.append(pair.advice(table))

    def _about_lacking(self, table: SheetTable, found: Roles) -> Question:
        misfits = [why for d, why in designs.found_in(table).items() if d not in self.spec.designs]
        doubt = found.request()
        doubt += f" But this question may not fit. {misfits[0]}" if misfits else ""
        remedy = "Give " + " ".join(
            f"--column {found.as_typed(column.role)}=HEADER" for column in found.lacking
        )
        if others := list(filter(None, map(found.stand_in, found.lacking))):
            remedy += f" (for those without the event, {' and '.join(others)})"
        if "patient" in self.layouts() and found.layout != "patient":
            remedy += ", or --column outcome=HEADER if each row is a patient"
        return Question(doubt, f"{remedy}. {table.in_words()}")

    # What a reader supplies

    @abstractmethod
    def layouts(self) -> list[str]:
        """What a line of a sheet can be: keys of `roles.LAYOUTS`."""

    @abstractmethod
    def known_headers(self, choices: SheetChoices) -> set[str]:
        """Those by which the header row is recognised, in plain form."""

    @abstractmethod
    def assign_roles(self, reading: SheetReading) -> None:
        """Set `reading.roles`: those that she has given, and a proposal for the rest."""

    def require_room(self, table: SheetTable, roles: Roles) -> None:
        """Raise InputError if the table is too large, before any cell is read."""

    @abstractmethod
    def read_rows(
        self, reading: SheetReading, lines: SheetLines, before: Rows, progress: Progress
    ) -> None:
        """Set the rows of `reading`, their read-back, and any option that the sheet settles."""

    @abstractmethod
    def with_rows(self, reading: SheetReading, rows: Rows, rows_stay: bool) -> Analysis:
        """The analysis with `rows` as all its data. `rows_stay` if some of them were there."""

    def identity(self, row: Any) -> Hashable:
        """What a row is known by in a newer export of its sheet. None if nothing."""
        return (row.label, row.date) if row.label or row.date else None

    # For choosing a question

    @abstractmethod
    def fit(self, sheet: Sheet) -> SheetFit: ...

    def fitting_layout(self, sheets: list[Sheet], choices: SheetChoices) -> "Reader[S]":
        """This reader; or, if only that suits a sheet, that of the analysis with other columns."""
        return self

    # For the import dialog

    @abstractmethod
    def options(self, roles: Roles | None) -> list[Field]:
        """The choices of the analysis that she can make while she imports."""

    # For the command line

    def keys(self) -> list[str]:
        """Those that SheetChoices.values may have."""
        return list(_KEYS)

    def knows(self, key: str) -> bool:
        return key in self.keys()

    def from_command_line(
        self, choices: SheetChoices, settings: Settings
    ) -> tuple[SheetChoices, Settings, Settings]:
        """The choices, and the options that are set before and after the sheet is read."""
        return choices, settings, []

    def require_answers_apply(self, reading: SheetReading) -> None:
        """Raise InputError for an answer that is about no column, and so would be ignored."""

    def about_model(self, reading: SheetReading) -> list[str]:
        """Lines of the account, on what the list of roles leaves unsaid."""
        return []


def _caution_about_identifiers(reading: SheetReading) -> None:
    assert reading.table
    for index, sort in reading.identifying().items():
        reading.report.cautions.append(
            f"“{reading.table.title(index)}” seems to hold {sort.value}, which could identify "
            "someone. It is stored because you chose it."
        )


def _caution_about_totals(reading: SheetReading) -> None:
    """Those without the event, taken for everyone, give plausible and wrong proportions."""
    assert reading.table and reading.roles
    found = reading.roles
    for role, index in found.found.items():
        header, column = reading.table.headers[index], found.offered[role]
        alone = list(found.found.values()).count(index) == 1  # not a cell such as 44/124
        if alone and found.stand_in(column) and words.says_without(header):
            reading.report.cautions.append(
                f"“{header}” is taken as “{column.label}”, which is everyone. If it counts only "
                "those who did not have the event, its role is “Without the event”."
            )
