"""Which question a sheet fits, if any, and in which of its layouts."""

import dataclasses
import math
from typing import Any, NamedTuple

from bayesdesk.analysis.kind import Kind
from bayesdesk.importing import designs
from bayesdesk.importing.importer import Reading, outline, read
from bayesdesk.importing.lines import BadRow
from bayesdesk.importing.predictors.headers import is_export
from bayesdesk.importing.predictors.roles import FreeRoles
from bayesdesk.importing.proposing import holds_measurements
from bayesdesk.importing.readers.sheet import Sheet
from bayesdesk.importing.report import Choices, Question
from bayesdesk.importing.roles import arms_of
from bayesdesk.importing.vocabulary import words

_NO_FIT = "No question fits this sheet"
_UNKNOWN = (
    "Its headers name nothing that one needs. Choose a question, and say what each column holds."
)
_TOP = 300  # lines, which are enough to find the columns in


class Proposal(NamedTuple):
    kind: type[Kind[Any]]  # the nearest, even if it does not fit
    objection: str  # why none fits; empty if this one does


class _Fit(NamedTuple):
    is_complete: bool  # it finds all that it needs
    named: float  # how many columns it understands
    is_sure: bool = False  # from their headers alone


def sheets_with_data(sheets: list[Sheet], kind: Kind[Any], choices: Choices) -> list[Sheet]:
    """Those that have the columns needed; or all, if none has."""
    if len(sheets) == 1:
        return sheets
    return [sheet for sheet in sheets if _has_columns(outline(sheet, kind, choices))] or sheets


def _has_columns(reading: Reading) -> bool:
    return bool(reading.roles and not reading.roles.lacking)


def fitting_layout(sheets: list[Sheet], kind: Kind[Any], choices: Choices) -> Kind[Any]:
    """The kind as it is; or, if only that suits a sheet, with other columns. The options that she
    has set herself stay."""
    others = [
        type(kind)(each)
        for each in kind.other_layouts()
        if all(getattr(each, key) == getattr(kind.analysis, key) for key in choices.options)
    ]
    others.sort(key=lambda each: not arms_of(each))  # each arm's figures say more than an estimate
    # Which outcome is wanted decides which columns are filled, and it may be far down.
    is_narrowed = any(key.endswith("only") for key in choices.values)
    fitting = []
    for each in (kind, *others) if others else ():
        for sheet in sheets[:10] if is_narrowed else _tops(sheets):
            reading = outline(sheet, each, choices)
            if reading.roles and _has_columns(reading) and not reading.roles.guessed:
                if _is_filled(reading):
                    return each
                fitting.append(each)
    return next(iter(fitting), kind)


def _is_filled(reading: Reading) -> bool:
    """RevMan has columns for every sort of outcome, and fills those that are not used with 0."""
    table, roles = reading.table, reading.roles
    assert table and roles
    leads = [i for role, i in roles.found.items() if role.endswith(("events", "sd", "estimate"))]
    return not leads or any(cell.strip("0.,·") for i in leads for cell in table.cells(i))


def propose(sheets: list[Sheet], kinds: list[type[Kind[Any]]]) -> Proposal:
    """The kind that understands the most columns. She can choose another."""
    fits = [
        (_fit(kind(kind.new()), sheet), kind, sheet) for kind in kinds for sheet in _tops(sheets)
    ]
    fit, kind, sheet = max(fits, key=lambda each: each[0][:2])
    table = outline(sheet, kind(kind.new()), Choices()).table
    if table is None or not table.lines or fit.named == math.inf:
        return Proposal(kind, "")
    why = designs.time_to_event(table) or ("" if fit.is_sure else designs.before_and_after(table))
    why = why or _UNKNOWN * (not fit.is_complete and fit.named < 0.5)
    return Proposal(kind, f"{_NO_FIT}. {why}" if why else "")


def _tops(sheets: list[Sheet]) -> list[Sheet]:
    return [dataclasses.replace(sheet, lines=sheet.lines[:_TOP]) for sheet in sheets[:10]]


def _fit(kind: Kind[Any], sheet: Sheet) -> _Fit:
    reading = outline(sheet, kind, Choices())
    table, found = reading.table, reading.roles
    if not (table and found):
        return _Fit(False, 0)
    if isinstance(found, FreeRoles):
        # It could take any sheet, so it gets its own exports, and wide ones that no other can use.
        if is_export(table):
            return _Fit(True, math.inf)
        return _Fit(False, min(len(table.headers) - len(found.unsuitable) - 3.5, 1.5))
    choices = (index for role, index in found.found.items() if found.offered[role].form == "choice")
    if any(holds_measurements(table, index) for index in choices):
        return _Fit(False, 0)
    several = is_numbered = False
    if not kind.rows_share_value and words.lists_studies(table.headers):
        # Separate studies had better not be added up as if they were one.
        kind = fitting_layout([sheet], kind, Choices())
        found = outline(sheet, kind, Choices()).roles or found
        label = found.found.get("label")
        # A “Study ID” of 1, 2, 3 may number the patients.
        is_numbered = label is not None and words.mostly(words.is_figure, table.sample(label))
        is_numbered = is_numbered and bool(found.lacking)
        several = label is not None and len(table.lines) > 2 and not is_numbered
    named = [found.offered[r] for r in found.found.keys() - found.guessed if not is_numbered]
    # Many columns in the right number, under headers that say something else, are a coincidence.
    is_complete = not found.lacking and not (table.header_row and len(found.guessed) > 2)
    if is_complete and found.guessed:  # a guess must at least give rows that can be right
        problem = read(sheet, kind, Choices()).problem
        is_complete = not problem or (isinstance(problem, Question) and type(problem) is not BadRow)
    if not is_complete and not any(column.is_numeric or column.required for column in named):
        return _Fit(False, 0)
    is_sure = is_complete and not found.guessed
    return _Fit(
        is_complete, len(named) + several * (len(table.headers) if is_sure else 0.5), is_sure
    )
