"""Recognises a design that only some kinds can analyse: time to event, or before and after."""

import re
from itertools import permutations

from bayesdesk.analysis.sheets import Design
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english

_FIRST = re.compile(r"\b(before|initial|start|admission|bl|(t|weeks|days|months|visit) 0)\b")
_LATER = re.compile(
    r"\b(after|final|end|discharge|follow ?up|fu|(t|weeks|days|months|visit) [1-9]\d*|"
    r"\d+ (weeks|days|months))\b"
)
_TIME = re.compile(
    r"\b(time|futime|survival|surv|os|pfs|dfs|tte)\b|\b(days|weeks|months|years) to\b"
)
_DURATION = re.compile(r"\b(days|weeks|months|years|follow ?up)\b")
_STATUS = re.compile(r"\b(status|fustat|event|delta|dead|died|death)$")
_CENSORED = re.compile(r"\b(cens|censor\w*|cnsr|zens\w*|censur\w*)\b")


def found_in(table: SheetTable) -> dict[Design, str]:
    """The designs that the table has, each with why a kind that does not claim it does not fit."""
    found: dict[Design, str] = {
        "time_to_event": _time_to_event(table),
        "before_and_after": _before_and_after(table),
    }
    return {design: why for design, why in found.items() if why}


def _time_to_event(table: SheetTable) -> str:
    """If the sheet has a time, and says whether it ended in the event."""
    headers = list(map(english, table.headers))
    for time, status in permutations(_matching(table, _TIME, _DURATION, _STATUS, _CENSORED), 2):
        labels = set(table.sample(status))
        if not (_is_measured(table, time) and 0 < len(labels) <= 3):
            continue
        is_censored = any(map(_CENSORED.search, map(english, (headers[status], *labels))))
        is_timed = _TIME.search(headers[time]) and _STATUS.search(headers[status])
        is_status = _DURATION.search(headers[time]) and headers[status] == "status"
        if is_timed or is_status or (is_censored and "age" not in headers[time].split()):
            return (
                f"“{table.title(time)}” and “{table.title(status)}” are times to an event, some "
                "cut short by the end of follow-up, and there is no survival analysis. If the risk "
                "is steady over time, they can be taken as rates."
            )
    return ""


def _before_and_after(table: SheetTable) -> str:
    """If two columns measure the same thing at two times."""
    for first, later in permutations(_matching(table, _FIRST, _LATER), 2):
        one, other = english(table.headers[first]), english(table.headers[later])
        same = _FIRST.sub("", one).split() == _LATER.sub("", other).split()
        are_paired = same and _FIRST.search(one) and _LATER.search(other)
        if are_paired and _is_measured(table, first) and _is_measured(table, later):
            return (
                f"“{table.title(first)}” and “{table.title(later)}” measure the same patients "
                "before and after. Work out each patient's change in the sheet, and ask about its "
                "mean."
            )
    return ""


def _matching(table: SheetTable, *patterns: re.Pattern[str]) -> list[int]:
    found = (
        index
        for index, header in enumerate(table.headers)
        if any(p.search(english(header)) for p in patterns) or english(header) == "outcome"
    )
    return list(found)[:40]


def _is_measured(table: SheetTable, index: int) -> bool:
    cells = table.sample(index)
    return words.mostly(words.is_figure, cells) and len(set(cells)) > 2
