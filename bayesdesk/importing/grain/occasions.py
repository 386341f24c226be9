"""Finds the column that says which visit a line is, and puts visits in order of time."""

import math
import re

from bayesdesk.importing import identifiers
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.values import columns
from bayesdesk.importing.vocabulary import dates
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language.units import DAYS

_HEADER = re.compile(
    r"\b(visit|time ?point|occasion|wave|period|session|instance|event name|follow ?up)\b|"
    r"^(time|days|weeks|months|years|cycle|phase)$"
)
_NUMBER = re.compile(r"(?<![^\W\d])-\d+(?:[.,·]\d+)?|\d+(?:[.,·]\d+)?")
_UNIT = re.compile(rf"\b({'|'.join(DAYS)})\b")
_ENDS = (  # in the words of the glossary
    (re.compile(r"\bscreening\b"), -math.inf),
    (re.compile(r"^(before|pre ?\w*|enrol\w*|admission|start|initial|randomi[sz]ation)\b"), -1e9),
    (re.compile(r"^(after|post ?\w*|final|end|discharge|follow ?up)\b\D*$"), math.inf),
)


def column(lines: SheetLines) -> int | None:
    """The first unused column whose header names a visit or a time point."""
    headers, used = lines.table.headers, set(lines.origins.values())
    found = (i for i, h in enumerate(headers) if i not in used and _HEADER.search(english(h)))
    return next(found, None)


def put_in_order(lines: SheetLines, patients: list[list[int]], visits: list[str]) -> None:
    """Sort each patient's lines: by date, or else by what the visit is called."""
    days, times = _days(lines), _times(set(visits))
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


def _times(names: set[str]) -> dict[str, float]:
    """“Baseline”, “6 weeks”, “1 year” → numbers in that order. Empty unless all can be placed."""
    times, scales = {}, set()
    for name in names:
        text, number = english(name), _NUMBER.search(name)
        if ends := [time for pattern, time in _ENDS if pattern.search(text)]:
            times[name] = ends[0]
        elif number:
            unit = _UNIT.search(text)
            times[name] = float(re.sub("[,·]", ".", number[0])) * (DAYS[unit[0]] if unit else 1)
            scales.add("days" if unit else _NUMBER.sub("", name.casefold()))
    return times if len(times) == len(names) and len(scales) < 2 else {}
