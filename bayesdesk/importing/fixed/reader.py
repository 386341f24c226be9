"""The reader for a kind that declares `FixedColumns`."""

from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_COUNT
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import FixedColumns
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import InputError
from bayesdesk.importing.fixed import (
    case_control,
    grouping,
    measures,
    options,
    proposing,
    units,
    usual_headers,
)
from bayesdesk.importing.fixed.batches import read_batches
from bayesdesk.importing.fixed.patients import read_patients
from bayesdesk.importing.formats.sheet import MOST_TRIED, Sheet, tops
from bayesdesk.importing.grain import studies
from bayesdesk.importing.lines import BadRow, SheetLines
from bayesdesk.importing.reader import Reader, SheetFit
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import ImportReport, Question, SheetChoices
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import words
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, share
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis

_KEYS = (
    "exclude", "counts", "steps", "blank", "level", "spread", "rows", "only", "studies", "scale",
    "unit", "events", "same", "limit",
)  # fmt: skip


class FixedReader(Reader[FixedColumns]):
    """Reads batches, arms or patients, whichever the headers suggest."""

    @classmethod
    def of(cls, kind: Kind[Any]) -> "FixedReader":
        return cls(kind, options.fixed_spec(kind))

    @lazy
    def _offered(self) -> dict[str, Roles]:
        return proposing.offered(self.kind, self.spec)

    @lazy
    def _columns(self) -> list[Column]:
        return [column for roles in self._offered.values() for column in roles.offered.values()]

    def layouts(self) -> list[str]:
        return [name for name in self._offered if self.spec.batches or name == "patient"]

    def known_headers(self, choices: SheetChoices) -> set[str]:
        names = {name for c in self._columns for group in usual_headers.names(c) for name in group}
        return (names | set(map(words.plain, choices.columns.values()))) - {""}

    def assign_roles(self, reading: SheetReading) -> None:
        table, choices = reading.table, reading.report.choices
        assert table
        layouts = {name: self._offered[name] for name in self.layouts()}
        if table.is_exported:
            layouts = self.of(_with_exported_columns(self.kind, table))._offered
        of_studies = self.spec.row_type.published
        found = reading.roles = proposing.assign(table, layouts, choices, of_studies)
        if found.layout != "patient" and not (found.lacking or table.is_exported):
            reading.table = studies.with_one_outcome(table, reading.report)
            if reading.table is not table:
                reading.roles = proposing.assign(reading.table, layouts, choices, of_studies)

    def read_rows(
        self, reading: SheetReading, lines: SheetLines, before: Rows, progress: Progress
    ) -> None:
        for settle in (grouping.settle, measures.settle, units.settle, case_control.with_sampling):
            reading.kind = settle(lines, reading.kind)
        reading.kind = options.with_pairs(lines, reading.kind)
        rows = self.rows_of(reading, lines, before, share(progress, 0, 0.9))
        spec = options.fixed_spec(reading.kind)
        if not rows:
            raise InputError(" ".join(["There are no rows of data.", *reading.account()]))
        rows, reading.kind = case_control.by_exposure(rows, lines, reading.kind, spec)
        alone = type(reading.kind)(replace(reading.kind.analysis, data=rows))
        alone.check_options()  # a kind may have a limit of its own on the rows
        if alone.largest_count() > MAX_COUNT:
            raise InputError(f"The counts add up to more than the limit of {MAX_COUNT:,}.")
        named = options.with_arm_names(alone, _arm_names(reading.report))
        reading.rows, reading.read_back = rows, named.read_back(0, len(rows))

    def rows_of(
        self, reading: SheetReading, lines: SheetLines, before: Rows, progress: Progress
    ) -> Rows:
        patients = options.fixed_spec(reading.kind).patients
        if patients and lines.roles.layout == "patient":
            return read_patients(lines, reading.kind, patients, progress)
        return read_batches(lines, reading.kind, before, progress)

    def with_rows(self, reading: SheetReading, rows: Rows, rows_stay: bool) -> Analysis:
        named = options.with_arm_names(self.kind, _arm_names(reading.report))
        return replace(named.analysis, data=rows)

    def fit(self, sheet: Sheet) -> SheetFit:
        reader = self.fitting_layout([sheet], SheetChoices()) if self.spec.for_label else self
        reading = reader.outline(sheet, SheetChoices())
        table, found = reading.table, reading.roles
        if not (table and found) or ("after" in found.found and not table.is_exported):
            return SheetFit(False, 0)  # a pair is proposed by its design
        are_groups = grouping.lists_groups(table, found, reader.spec)
        is_own = table.is_exported and not found.found.keys().isdisjoint(("factor", "expected"))
        if self.spec.for_label and not (are_groups or is_own):
            return SheetFit(False, 0)
        if _takes_measurements_for_labels(reading):
            return SheetFit(False, 0)
        several = is_numbered = False
        row_type = self.spec.row_type
        if row_type.published and row_type.separate and words.lists_studies(table.headers):
            # Separate studies had better not be added up as if they were one.
            reader = self.fitting_layout([sheet], SheetChoices())
            found = reader.outline(sheet, SheetChoices()).roles or found
            label = found.found.get("label")
            # A “Study ID” of 1, 2, 3 may number the patients.
            is_numbered = label is not None and words.mostly(words.is_figure, table.sample(label))
            is_numbered = is_numbered and bool(found.lacking)
            several = label is not None and len(table.lines) > 2 and not is_numbered
        named = [found.offered[r] for r in found.found.keys() - found.guessed if not is_numbered]
        # Many columns in the right number, under headers that say otherwise, are a coincidence.
        is_complete = not found.lacking and not (table.header_row and len(found.guessed) > 2)
        if is_complete and found.guessed:  # a guess must at least give rows that can be right
            problem = reader.read(sheet, SheetChoices()).problem
            is_asked = isinstance(problem, Question) and not isinstance(problem, BadRow)
            is_complete = not problem or is_asked
        if not is_complete and not any(column.is_numeric or column.required for column in named):
            return SheetFit(False, 0)
        is_sure = is_complete and not found.guessed
        bonus = several * (len(table.headers) if is_sure else 0.5) + 0.5 * are_groups
        return SheetFit(is_complete, len(named) + bonus, is_sure)

    def fitting_layout(self, sheets: list[Sheet], choices: SheetChoices) -> "FixedReader":
        def hers(kind: Kind[Any]) -> list[Any]:  # the options that she has set herself stay
            return [paths.get(kind.analysis, (key,)) for key in choices.options]

        others = [k for k in options.other_layouts(self.kind) if hers(k) == hers(self.kind)]
        if self.spec.for_label:  # its layouts differ by a column or two, so the first may not do
            return max((self, *map(self.of, others)), key=lambda r: r._suits(sheets, choices))
        others.sort(key=lambda each: not options.arms_of(each))  # arms say more than an estimate
        # Which outcome is wanted decides which columns are filled, and it may be far down.
        is_narrowed = any(key.endswith("only") for key in choices.values)
        fitting = []
        for reader in (self, *map(self.of, others)) if others else ():
            for sheet in sheets[:MOST_TRIED] if is_narrowed else tops(sheets):
                reading = reader.outline(sheet, choices)
                if reading.roles and reading.has_columns and not reading.roles.guessed:
                    if _is_filled(reading):
                        return reader
                    fitting.append(reader)
        return next(iter(fitting), self)

    def _suits(self, sheets: list[Sheet], choices: SheetChoices) -> tuple[int, ...]:
        """Whether it has all that it needs, and finds groups; and how many columns it knows."""
        best = 0, 0, 0
        for reading in (self.outline(sheet, choices) for sheet in tops(sheets)):
            table, roles = reading.table, reading.roles
            if table and roles and not _takes_measurements_for_labels(reading):
                known = {index for role, index in roles.found.items() if role not in roles.guessed}
                are_groups = grouping.lists_groups(table, roles, self.spec)
                best = max(best, (reading.has_columns, are_groups, len(known)))
        return best

    def options(self, roles: Roles | None) -> list[Field]:
        # With a measurement for each patient, “I have n, mean and SD” would be untrue.
        hidden = [("entry",), ("paired",)] if roles and roles.layout == "patient" else []
        return [f for f in self.kind.fields() if f.form == "choice" and f.place not in hidden]

    def keys(self) -> list[str]:
        own = dict.fromkeys(key for column in self._columns for key, _ in column.choices)
        return [*own, *super().keys(), *_KEYS]


def _takes_measurements_for_labels(reading: SheetReading) -> bool:
    table, roles = reading.table, reading.roles
    assert table and roles
    either = (i for role, i in roles.found.items() if len(roles.offered[role].choices) == 2)
    return any(proposing.holds_measurements(table, index) for index in either)


def _is_filled(reading: SheetReading) -> bool:
    """RevMan has columns for every sort of outcome, and fills those that are not used with 0."""
    table, roles = reading.table, reading.roles
    assert table and roles
    leads = [i for role, i in roles.found.items() if role.endswith(("events", "sd", "estimate"))]
    return not leads or any(cell.strip("0.,·") for i in leads for cell in table.cells(i))


def _arm_names(report: ImportReport) -> dict[str, str]:
    """The sheet's label for each arm, where it is a name."""
    names, found = {}, report.labels.get("arm")
    for arm in words.ARM_WORDS:
        own = [
            label.spellings[0] for label in (found.labels if found else ()) if label.value == arm
        ]
        is_name = len(own) == 1 and len(own[0]) > 1 and not words.is_figure(own[0])
        if is_name and words.meaning(own[0]) not in (words.YES, words.NO, arm):
            names[arm] = own[0]
    if len(set(map(words.uncoded, names.values()))) < len(names):
        return names
    return {arm: words.uncoded(name) for arm, name in names.items()}


def _with_exported_columns(kind: Kind[Any], table: SheetTable) -> Kind[Any]:
    """The kind as it was when it exported this table, as far as its columns go.

    Those follow its rows: a meta-analysis offers counts and estimates only if it holds both.
    """
    own = {column.role for column in kind.columns()}
    fields = set(table.headers[2:-1]) - {"measure"}  # those between the date and “included”
    if not own < fields:
        return kind
    rows = []  # one for each column that is in use
    for index, header in enumerate(table.headers):
        if header in fields and any(cell.strip("0.·") for cell in table.cells(index)):
            with suppress(AttributeError, LookupError, TypeError):  # she may have added a column
                place = tuple(header.split("."))
                if not paths.get(kind.blank_row(), place):
                    rows.append(paths.put(kind.blank_row(), place, 1))
    return type(kind)(replace(kind.analysis, data=(*kind.analysis.data, *rows)))
