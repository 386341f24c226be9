"""The one importer: a sheet and her choices in, rows of data and a report out."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.free_columns import Variables
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_COUNT
from bayesdesk.analysis.rows import Rows
from bayesdesk.errors import InputError
from bayesdesk.importing import designs, identifiers, proposing, roles
from bayesdesk.importing.batches import read_batches
from bayesdesk.importing.export import rejoined, with_exported_columns
from bayesdesk.importing.grain import settling, studies
from bayesdesk.importing.layout import Table, find_table
from bayesdesk.importing.lines import lines_of
from bayesdesk.importing.patients import read_patients
from bayesdesk.importing.predictors import proposing as free_proposing
from bayesdesk.importing.predictors import roles as free_roles
from bayesdesk.importing.predictors import rows as free_rows
from bayesdesk.importing.predictors.roles import FreeRoles
from bayesdesk.importing.readers.sheet import Sheet
from bayesdesk.importing.report import Choices, Question, Report
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.values import labels, measures, units
from bayesdesk.importing.vocabulary import words  # fmt: skip
from bayesdesk.language.units import capitalised
from bayesdesk.progress import Progress, share, unwatched

_KEYS = ("missing", "real", "dates", "decimal", "totals", "header", "skip", "repeats", "fill")
_FIXED_KEYS = (
    "exclude", "counts", "steps", "blank", "level", "spread", "rows", "only", "studies", "scale",
    "unit", "events", "same", "limit",
)  # fmt: skip


@dataclass
class Reading:
    """As much as could be read. There are rows only if there is no problem."""

    sheet: Sheet
    report: Report
    kind: Kind[Any]  # with the options that the sheet decides, such as its measure
    table: Table | None = None
    roles: Roles | None = None
    rows: Rows = ()
    variables: Variables | None = None  # if the kind has free columns
    read_back: str = ""
    problem: InputError | None = None

    def account(self, with_labels: bool = True) -> list[str]:
        """What was assumed and what was left out, in sentences."""
        found = [labels.in_words(each) for each in self.report.labels.values() if with_labels]
        # In a single column, a blank row might have been a patient with no outcome.
        blanks = bool(self.table and len(self.table.headers) == 1)
        return [*found, *self.report.notes, *self.report.omissions(self.sheet.lines, blanks)]

    def meaning(self) -> list[str]:
        """A line each for what a row is, what the numbers are, and what could identify someone."""
        assert self.table and self.roles
        figures = "; ".join(self.report.figures.values())
        found = [self.report.each_row, capitalised(figures) + "." if figures else ""]
        used = set(self.roles.found.values())
        unused = [i for i in identifiers.in_table(self.table) if i not in used]
        if unused:
            titles = words.quoted([self.table.title(index) for index in unused], 12)
            they = "they" if unused[1:] else "it"
            found.append(f"Not stored, since {they} could identify someone: {titles}.")
        elif not _identifying(self):
            found.append("No column seems to identify anyone.")
        return list(filter(None, found))

    def not_stored(self, most: int = 6) -> list[str]:
        """A sentence on the other columns that have no role, if there are any."""
        assert self.table and self.roles
        used, roles = set(self.roles.found.values()), self.roles
        reasons = roles.unsuitable if isinstance(roles, FreeRoles) else {}
        by_reason = defaultdict(list)
        for index, header in enumerate(self.table.headers):
            if header and index not in used and not identifiers.sort_of(self.table, index):
                by_reason[reasons.get(index)].append(header)
        parts = [
            words.quoted(each, most) + f" ({why})" * bool(why) for why, each in by_reason.items()
        ]
        return [f"Not stored: {'; '.join(parts)}."] if parts else []


def keys(kind: Kind[Any]) -> list[str]:
    """Those that Choices.values may have."""
    if kind.free_columns:
        return [*free_roles.KEYS, *_KEYS]
    columns = [column for layout in roles.offered(kind).values() for column in layout.values()]
    own = dict.fromkeys(key for column in columns for key, _ in column.choices)
    return [*own, *_KEYS, *_FIXED_KEYS]


def read(
    sheet: Sheet,
    kind: Kind[Any],
    choices: Choices,
    before: Rows = (),
    progress: Progress = unwatched,
) -> Reading:
    """`before` is the data that the new rows will follow."""
    reading = outline(sheet, kind, choices)
    try:
        if not reading.problem:
            progress(0.2)
            _read_rows(reading, before, share(progress, 0.2, 1))
    except InputError as error:
        reading.problem, reading.rows = error, ()
    return reading


def outline(sheet: Sheet, kind: Kind[Any], choices: Choices) -> Reading:
    """Only the table and its roles."""
    proposer = free_proposing if kind.free_columns else proposing
    reading, known = Reading(sheet, Report(choices), kind), proposer.known_headers(kind, choices)
    reading.report.notes += sheet.notes
    try:
        table = find_table(sheet, lambda text: words.plain(text) in known, reading.report)
        table = reading.table = rejoined(table)
        if not table.lines:
            raise InputError("There are no rows of data.")
        offering = kind if kind.free_columns else with_exported_columns(kind, table)
        found = reading.roles = proposer.assign(table, offering, choices)
        if found.layout != "patient" and not found.lacking:
            narrowed = studies.with_one_outcome(table, reading.report)
            if narrowed is not table:
                table = reading.table = narrowed
                found = reading.roles = proposer.assign(table, kind, choices)
        if found.lacking:
            design = designs.time_to_event(table) or designs.before_and_after(table)
            doubt = _what_to_choose(found)
            doubt = f"{doubt} But this question may not fit. {design}" if design else doubt
            raise Question(doubt, _how_to_choose(table, kind, found))
    except InputError as error:
        reading.problem = error
    return reading


def _what_to_choose(found: Roles) -> str:
    if found.lacking == [free_roles.OUTCOME]:
        return "Choose the outcome, and the columns that may predict it."
    text = f"Choose the column for {words.quoted([column.title for column in found.lacking])}."
    if any(map(found.stand_in, found.lacking)):
        text += (
            " “Out of” is everyone, with or without the event. For a column of only those who did"
            " not have it, choose “Without the event” instead."
        )
    return text


def _how_to_choose(table: Table, kind: Kind[Any], found: Roles) -> str:
    names = ["outcome" if column.role == "y" else column.role for column in found.lacking]
    text = "Give " + " ".join(f"--column {name}=HEADER" for name in names)
    if others := list(filter(None, map(found.stand_in, found.lacking))):
        text += f" (for those without the event, {' and '.join(others)})"
    if kind.patients and found.layout != "patient":
        text += ", or --column outcome=HEADER if each row is a patient"
    return f"{text}. {table.in_words()}"


def _read_rows(reading: Reading, before: Rows, progress: Progress) -> None:
    table, found, kind = reading.table, reading.roles, reading.kind
    assert table and found
    _check_totals(reading)
    _check_identifiers(reading)
    if isinstance(found, FreeRoles) and kind.free_columns:
        free_rows.require_room(table, found, kind.free_columns)
    lines = lines_of(table, found, reading.report)
    settling.settle(lines, kind)
    if kind.free_columns:
        reading.rows, reading.variables, reading.read_back = free_rows.read_rows(
            lines, kind, progress
        )
        return
    for settle in (measures.settle, units.settle, designs.with_sampling):
        kind = reading.kind = settle(lines, kind)
    if found.layout == "patient":
        rows = read_patients(lines, kind, share(progress, 0, 0.9))
    else:
        rows = read_batches(lines, kind, before, share(progress, 0, 0.9))
    if not rows:
        raise InputError(" ".join(["There are no rows of data.", *reading.account()]))
    rows, kind = designs.by_exposure(rows, lines, kind)
    reading.kind = kind
    alone = type(kind)(replace(kind.analysis, data=rows))
    alone.check_options()  # a kind may have a limit of its own on the rows
    if alone.largest_count() > MAX_COUNT:
        raise InputError(f"The counts add up to more than the limit of {MAX_COUNT:,}.")
    reading.rows, reading.read_back = rows, name_arms(alone, reading).read_back(0, len(rows))


def _identifying(reading: Reading) -> dict[int, identifiers.Identifier]:
    """The columns that could identify someone, and whose cells would be stored."""
    table, found = reading.table, reading.roles
    assert table and found
    stored = (
        index
        for role, index in found.found.items()
        if found.offered[role].form != "count"
        and not (role == "label" and studies.are_studies(reading.kind))
        and not (role == "date" and found.layout != "patient")
        and not (role == "centre" and identifiers.is_matching(table.headers[index]))  # renumbered
    )
    # Where rows are groups, labels that are merely shaped like names are those of places.
    harmless = identifiers.DOUBTFUL * (found.layout != "patient")
    sorts = {index: identifiers.sort_of(table, index) for index in stored}
    return {index: sort for index, sort in sorts.items() if sort and sort not in harmless}


def _check_identifiers(reading: Reading) -> None:
    assert reading.table
    for index, sort in _identifying(reading).items():
        reading.report.cautions.append(
            f"“{reading.table.title(index)}” seems to hold {sort.value}, which could identify "
            "someone. It is stored because you chose it."
        )


def _check_totals(reading: Reading) -> None:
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


def name_arms(kind: Kind[Any], reading: Reading) -> Kind[Any]:
    """Arms that have no names yet take the labels that the sheet gives them."""
    names, found = {}, reading.report.labels.get("arm")
    for arm in roles.arms_of(kind) if found else ():
        assert found is not None
        own = [label.spellings[0] for label in found.labels if label.value == arm]
        is_name = len(own) == 1 and len(own[0]) > 1 and not words.is_figure(own[0])
        if is_name and words.meaning(own[0]) not in (words.YES, words.NO, arm):
            names[f"{arm}_name"] = own[0]
    if len(set(map(words.uncoded, names.values()))) == len(names):
        names = {key: words.uncoded(name) for key, name in names.items()}
    names = {key: name for key, name in names.items() if getattr(kind.analysis, key, None) == ""}
    named = type(kind)(replace(kind.analysis, **names))
    named.reuse_data(kind)
    return named
