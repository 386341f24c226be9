"""Which question a sheet fits, if any, and in which of its layouts."""

import math
from typing import Any, NamedTuple

from bayesdesk.analysis.kind import Kind
from bayesdesk.importing import designs, pairs
from bayesdesk.importing.formats.sheet import Sheet, tops
from bayesdesk.importing.importer import reader_for
from bayesdesk.importing.reader import Reader, SheetFit
from bayesdesk.importing.report import SheetChoices

_NO_FIT = "No question fits this sheet"
_UNKNOWN = (
    "Its headers name nothing that one needs. Choose a question, and say what each column holds."
)


class Proposal(NamedTuple):
    kind: type[Kind[Any]]  # the nearest, even if it does not fit
    objection: str  # why none fits; empty if this one does


def sheets_with_data(sheets: list[Sheet], kind: Kind[Any], choices: SheetChoices) -> list[Sheet]:
    """Those that have the columns needed; or all, if none has."""
    if len(sheets) == 1:
        return sheets
    reader = reader_for(kind)
    return [sheet for sheet in sheets if reader.outline(sheet, choices).has_columns] or sheets


def fitting_layout(sheets: list[Sheet], kind: Kind[Any], choices: SheetChoices) -> Kind[Any]:
    """The kind as it is; or, if only that suits a sheet, with other columns."""
    return reader_for(kind).fitting_layout(sheets, choices).kind


def propose(sheets: list[Sheet], kinds: list[type[Kind[Any]]]) -> Proposal:
    """The kind that claims the sheet's design, or else understands the most columns."""
    readers, some = [reader_for(kind(kind.new())) for kind in kinds], tops(sheets)
    fits = [(reader.fit(sheet), reader, sheet) for reader in readers for sheet in some]
    fits.sort(key=lambda each: each[0][:2], reverse=True)
    fit, reader, sheet = next((each for each in fits if _has_design(*each)), fits[0])
    kind, table = type(reader.kind), reader.outline(sheet, SheetChoices()).table
    if table is None or not table.lines or fit.named == math.inf:
        return Proposal(kind, "")
    for design, why in designs.found_in(table).items():
        # Beside columns that surely fit, two measurements may be just extras. Censoring is not,
        # and nor is the outcome's own baseline.
        is_own = design == "baseline_and_arms" and _has_baseline(reader, sheet)
        if design == "time_to_event" or is_own or not fit.is_sure:
            able = [type(each.kind) for _, each, _ in fits if design in each.spec.designs]
            return Proposal(able[0], "") if able else Proposal(kind, f"{_NO_FIT}. {why}")
    is_unknown = not fit.is_complete and fit.named < 0.5
    return Proposal(kind, f"{_NO_FIT}. {_UNKNOWN}" * is_unknown)


def _has_design(fit: SheetFit, reader: Reader[Any], sheet: Sheet) -> bool:
    """A duration and a yes or no are not yet times to an event: it may be a length of stay."""
    if "time_to_event" not in reader.spec.designs or fit.named == math.inf:
        return True
    table = reader.outline(sheet, SheetChoices()).table
    return table is not None and (table.is_exported or "time_to_event" in designs.found_in(table))


def _has_baseline(reader: Reader[Any], sheet: Sheet) -> bool:
    """Whether the column that it takes for the outcome was also recorded beforehand."""
    found = reader.outline(sheet, SheetChoices())
    pair = pairs.find(found.table) if found.table else None
    return bool(pair and found.roles and found.roles.found.get("outcome") == pair.after)
