"""Finds batches that count the same patients again: other outcomes, times or subgroups of them.

No header need say so. Their sizes give them away.
"""

import math
from itertools import accumulate, pairwise

from bayesdesk.importing import identifiers
from bayesdesk.importing.grain import studies, totals
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import listed

_MOST = 100  # lines; a table copied from a paper is short
_SMALL = 20  # patients; smaller batches are often of one size by chance
# The fields that add up to the size of a group
_SIZES = (("n",), ("exposure",), ("tp", "fn"), ("fp", "tn"), ("events", "non_events"))
_ALL = "All: they are different patients"


def settle(lines: SheetLines) -> None:
    """She chooses one part of such a sheet, or says that they are different patients after all."""
    _ask_if_named_twice(lines)
    are_studies = "label" in lines.cells and words.names_studies(lines.header("label"))
    if not 1 < len(lines.numbers) <= _MOST or are_studies or "date" in lines.cells:
        return
    counts = {
        role: [int(x or 0) for x in totals.amounts(cells)]
        for role, cells in lines.cells.items()
        if any(role.rpartition(".")[2] in fields for fields in _SIZES)
    }
    sizes, names, arms = _sizes(counts), _names(lines), lines.cells.get("arm")
    if arms:
        sizes = [
            [n for n, own in zip(column, arms, strict=True) if own == arm]
            for column in sizes
            for arm in dict.fromkeys(arms)
        ]
    if not sizes:
        return
    if _are_of_one_size(sizes, names):
        size = listed([f"{column[0]:,}" for column in sizes])
        doubt = f"The rows all have the same size, {size}, as if they count the same patients:"
    elif not arms and (parts := _equal_parts(sizes, list(counts.values()))):
        names = [", ".join(names[start:stop]) for start, stop in parts for _ in range(start, stop)]
        doubt = "These subgroups have the same sums, as if they divide the same patients:"
    else:
        return
    kept = studies.chosen(lines.report, "same.only", names, doubt, _ALL)
    lines.leave_out([i for i, is_kept in enumerate(kept) if not is_kept], "of the same patients")


def _ask_if_named_twice(lines: SheetLines) -> None:
    for index, sort in identifiers.in_table(lines.table).items():
        if sort is identifiers.Identifier.PATIENT and "exposure" not in lines.cells:
            names = list(filter(None, lines.column(index)))
            if len(set(names)) < len(names) and index not in lines.origins.values():
                doubt = (
                    f"“{lines.table.title(index)}” repeats, so some patients would count twice. "
                    "Leave out the rows that are not wanted, or say that all count."
                )
                options = {"separate": "Different patients"}
                lines.report.settle("repeats", "These rows are", options, "", doubt)


def _sizes(counts: dict[str, list[int]]) -> list[list[int]]:
    """How many patients each line has in each group."""
    return [
        list(map(sum, zip(*(counts[arm + field] for field in fields), strict=True)))
        for arm in ("", "treatment.", "control.")
        for fields in _SIZES
        if all(arm + field in counts for field in fields)
    ]


def _names(lines: SheetLines) -> list[str]:
    """Each line's label, or else its first cell, or else its number."""
    is_free = 0 not in lines.origins.values() and not identifiers.sort_of(lines.table, 0)
    names = lines.cells.get("label") or (lines.column(0) if is_free else [])
    arms = lines.cells.get("arm") or [""] * len(lines.numbers)
    if names and all(names) and len(set(zip(names, arms, strict=True))) == len(names):
        return list(names)
    return [f"row {number}" for number in lines.numbers]


def _are_of_one_size(sizes: list[list[int]], names: list[str]) -> bool:
    """Not if it was planned, as a round size or a series such as “Batch 2” suggests."""
    if any(len(set(column)) > 1 or not column[0] for column in sizes):
        return False
    firsts = [column[0] for column in sizes]
    is_numbered = len(set(map(totals.series, names))) == 1 and not words.is_figure(names[0])
    is_round = all(n % 5 == 0 or n % 12 == 0 for n in firsts) and len(set(firsts)) == 1
    coincidences = (min(map(len, sizes)) - 1) * len(set(firsts))
    return coincidences > 1 and sum(firsts) > _SMALL and not (is_round or is_numbered)


def _equal_parts(sizes: list[list[int]], counts: list[list[int]]) -> list[tuple[int, int]]:
    """The runs of lines, if all have the same sums: as men and women do, then young and old."""
    if len(counts) < 2 or math.gcd(*(n for column in sizes for n in column)) > 2:
        return []
    running = list(zip(*(accumulate(column, initial=0) for column in counts), strict=True))
    places = {sums: place for place, sums in enumerate(running)}
    for first in running[2:-2]:
        times = sum(running[-1]) // max(sum(first), 1)
        cuts = [places.get(tuple(k * x for x in first), -1) for k in range(min(times, _MOST) + 1)]
        parts = list(pairwise(cuts))
        is_whole = cuts[-1:] == [len(running) - 1] and all(b - a > 1 and a >= 0 for a, b in parts)
        if is_whole and times > 1 and sum(first) > 3 * _SMALL:
            return parts
    return []
