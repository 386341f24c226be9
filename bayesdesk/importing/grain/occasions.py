"""Finds the column that says which visit a line is, and puts visits in order of time."""

import re

from bayesdesk.importing import identifiers
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import PREFIX
from bayesdesk.importing.values import columns
from bayesdesk.importing.vocabulary import dates, visit_names
from bayesdesk.importing.vocabulary.glossary import english

_HEADER = re.compile(
    r"\b(visit|time ?point|occasion|wave|period|session|instance|event name|follow ?up)\b|"
    r"^(time|days|weeks|months|years|cycle|phase)$"
)


def column(lines: SheetLines) -> int | None:
    """The first column whose header names a visit or a time point, and is at most a predictor."""
    used = {index for role, index in lines.origins.items() if not role.startswith(PREFIX)}
    named = (i for i, header in enumerate(lines.table.headers) if _HEADER.search(english(header)))
    found = sorted(set(named) - used, key=lambda index: (index in lines.origins.values(), index))
    return next(iter(found), None)


def put_in_order(lines: SheetLines, patients: list[list[int]], visits: list[str]) -> None:
    """Sort each patient's lines: by date, or else by what the visit is called."""
    days, times = _days(lines), visit_names.times_of(set(visits))
    for own in patients:
        if days and all(days[index] for index in own):
            own.sort(key=lambda index: days[index] or "")
        elif times:
            own.sort(key=lambda index: times[visits[index]])
    if not (days or times):
        lines.report.note("Nothing dates the visits, so they are taken in the sheet's order.")


def _days(lines: SheetLines) -> list[str | None]:
    """Dates that are not to be stored can still give the order."""
    if "date" in lines.cells:
        return columns.read(lines, "date")
    table = lines.table
    for index in range(len(table.headers)):
        is_dated = table.sample(index) and all(map(dates.is_in_full, table.sample(index)))
        if is_dated and not identifiers.sort_of(table, index):
            return dates.if_certain(lines.column(index))
    return []
