"""Recognises two columns that hold the same thing for the same patients, before and after."""

import re
from itertools import product
from typing import NamedTuple

from bayesdesk.analysis.sheets import Design
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import grades, visit_names, words
from bayesdesk.importing.vocabulary.glossary import english

ROLES = "before", "after"

_FIRST = re.compile(
    r"\b(before|initial|start|admission|bl|(t|weeks|days|months|visit) 0)\b|\bpre(?=test|op|treat)"
)
_LATER = re.compile(
    r"\b(after|final|end|discharge|follow ?up|fu|(t|weeks|days|months|visit) [1-9]\d*|"
    r"\d+ (weeks|days|months))\b|\bpost(?=test|op|treat)"
)
_MOST = 40  # columns of each time that are tried


class Pair(NamedTuple):
    before: int
    after: int
    is_measured: bool  # or else each is a yes or no
    arm: int | None  # the column of two groups, if there is one

    @property
    def design(self) -> Design:
        if self.arm is not None:
            return "baseline_and_arms"
        return "before_and_after" if self.is_measured else "paired_yes_or_no"

    def advice(self, table: SheetTable) -> str:
        """Which question takes these columns."""
        lead = f"“{table.title(self.before)}” and “{table.title(self.after)}” are the same patients"
        if self.arm is not None:
            return (
                f"{lead} before and after, in the groups of “{table.title(self.arm)}”. "
                "A regression compares the groups, adjusted for the baseline."
            )
        asked = "one average takes each one's change"
        asked = asked if self.is_measured else "one proportion takes those who changed"
        return f"{lead} before and after. The question on {asked}."


def is_baseline(header: str) -> bool:
    return bool(_FIRST.search(english(header)) or english(header).startswith("premorbid"))


def _subject(header: str) -> list[str]:
    """The words that say what a column holds, and not when."""
    left = _LATER.sub("", _FIRST.sub("", english(header))).split()
    return [word for word in left if word not in ("at", "on")]


def name_of(before: str, after: str) -> str:
    """What two headers share, as she wrote it: “SBP”, of “SBP baseline” and “SBP at 12 weeks”."""
    first, later = (re.split(r"[\s_]+", re.sub(r"[(\[].*", "", each)) for each in (before, after))
    return " ".join(word for word in first if word in later and _subject(word))


def find(table: SheetTable) -> Pair | None:
    """The first baseline that has a follow-up, with the latest of those."""
    firsts, laters = (
        [i for i, header in enumerate(table.headers) if when.search(english(header))][:_MOST]
        for when in (_FIRST, _LATER)
    )
    for first, later in product(firsts, _in_time_order(table, laters)[::-1]):
        if first != later and _subject(table.headers[first]) == _subject(table.headers[later]):
            cells = [c for i in (first, later) for c in table.sample(i) if not words.is_missing(c)]
            labels = len(set(map(words.meaning, cells)))
            is_timed = any(re.search(r"\d[-/:]\d|\d\.\d+\.\d", cell) for cell in cells)
            if labels == 2 or (
                labels > 2 and words.mostly(words.is_figure, cells) and not is_timed
            ):
                return Pair(first, later, labels > 2, _arm_column(table))
            if grades.ranks(list(set(cells))) and (arm := _arm_column(table)) is not None:
                return Pair(first, later, False, arm)  # graded words have no change to average
    return None


def _in_time_order(table: SheetTable, laters: list[int]) -> list[int]:
    """By what the headers call each time. Those that cannot be compared keep the sheet's order."""
    names = {}
    for index in laters:
        said = [each[0] for each in _LATER.finditer(english(table.headers[index]))]
        names[index] = max(said, key=lambda name: any(map(str.isdigit, name)))
    times = visit_names.times_of(set(names.values()))
    return sorted(laters, key=lambda index: times.get(names[index], 0))


def _arm_column(table: SheetTable) -> int | None:
    for index, header in enumerate(table.headers[:300]):
        labels = {english(words.uncoded(c)) for c in table.sample(index) if not words.is_missing(c)}
        is_named = words.names_arms(header) or labels & words.ARM_WORDS["control"]
        if is_named and len(labels) == 2 < len(table.lines) and not _says_when(header):
            return index
    return None


def _says_when(header: str) -> bool:
    return bool(_FIRST.search(english(header)) or _LATER.search(english(header)))
