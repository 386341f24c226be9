"""Finds a sheet's totals, which would count every patient twice.

A word is not enough (“Total hip replacement” is data), and none is needed: a line that in every
count is the sum of others is a total, unless chance would explain that.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, combinations
from typing import NamedTuple

from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.vocabulary import dates, words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.language import reading

_IS_AVERAGE = re.compile(r"(?:mean|average|median)\s*(?:\(.*\))?\s*:?")
# These could be names or initials, so they count only below a total or an average.
_IS_STATISTIC = re.compile(
    r"(?:sd|std?\.? ?dev|sem?|min|max|m..imum|range|count|n|%)(?: ?\(.*\))?:?"
)
_MAY_BE_TOTAL = re.compile(rf"\b(?:{words.TOTALS}|all|both|ytd)\b")
_OF_POOLING = re.compile(r"data type|q|i 2( q)?|tau( 2)?")  # only a pooled result has these
_MONTH = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*")
_WORD = re.compile(r"\D\D")
_DIGIT = re.compile(r"\d")
_OPTIONS = {"skip": "A total: leave it out", "keep": "Data: count it"}
_TOTAL = "a Total row"
_LAST = 12  # lines in which a summary of the table may stand
_FEW = 12  # lines, of which every choice is added up; among more, only neighbours are
_MANY = 2000  # lines, past which a total needs a word, or the first or last place
# Chances of a coincidence, chosen so that under 1 in 100 simulated sheets of wards is asked about
_WORTH_SAYING = 0.25  # she is told; or asked, if the first or last line sums all the others
_UNLIKELY = 0.05  # she is asked
_REMARKABLE = 1e-4  # she is asked even about a line that is labelled like the rest: “Batch 3”

Amounts = list[float | None]


class _Sum(NamedTuple):
    parts: list[int]  # the lines that add up to it
    chance: float  # that some line of the sheet would do so by coincidence


class _Counts:
    """The columns that add up, read as well as they can be while totals are among them."""

    def __init__(self, lines: SheetLines) -> None:
        offered = lines.roles.offered
        self.roles = [r for r in lines.cells if offered[r].adds_up or offered[r].form == "count"]
        self.columns = [amounts(lines.cells[role]) for role in self.roles]
        means = {c: role[:-1] + "mean" for c, role in enumerate(self.roles) if role.endswith("n")}
        self._means = {c: amounts(lines.cells[r]) for c, r in means.items() if r in lines.cells}
        self.size = len(lines.numbers)
        self._arms = lines.cells.get("arm") if self.size <= _MANY / 10 else None

    def set_aside(self, totals: set[int]) -> None:
        self.totals = totals
        self._running = []
        for column in self.columns:
            counted = [x or 0.0 for x in column]
            for index in totals:
                counted[index] = 0.0
            self._running.append([0.0, *accumulate(counted)])

    def sum_for(self, index: int, least: int) -> _Sum | None:
        """At least `least` other lines whose every count adds up to this line's."""
        own = {c: x for c, column in enumerate(self.columns) if (x := column[index]) is not None}
        if not any(own.values()):
            return None
        for start, stop in self._spans(index, own):
            if all(_same(x, self._between(c, start, stop, index)) for c, x in own.items()):
                parts = [i for i in range(start, stop) if i != index and i not in self.totals]
                if len(parts) >= least:
                    return _Sum(parts, self._chance(index, own, parts) * self.size)
        for some, tries in self._choices(index, own):
            if all(_same(x, sum(self.columns[c][i] or 0 for i in some)) for c, x in own.items()):
                return _Sum(list(some), self._chance(index, own, list(some)) * self.size * tries)
        return None

    def _choices(self, index: int, own: dict[int, float]) -> Iterator[tuple[Sequence[int], int]]:
        """Lines that need not be neighbours, each with how many such choices are tried."""
        if not self._arms and self.size - len(self.totals) > _FEW * 2:
            return
        others = [i for i in range(self.size) if i != index and i not in self.totals]
        if self._arms and (alike := [i for i in others if self._arms[i] == self._arms[index]])[1:]:
            yield alike, 1
        smaller = [i for i in others if all((self.columns[c][i] or 0) <= x for c, x in own.items())]
        for size in range(2, len(smaller) + 1) if len(smaller) <= _FEW else ():
            yield from ((some, 2 ** len(smaller)) for some in combinations(smaller, size))

    def _between(self, column: int, start: int, stop: int, index: int) -> float:
        running = self._running[column]
        own = running[index + 1] - running[index] if start <= index < stop else 0
        return running[stop] - running[start] - own

    def _spans(self, index: int, own: dict[int, float]) -> list[tuple[int, int]]:
        """All the others, and the runs just above and below whose largest count is right."""
        column = max(own, key=own.__getitem__)
        running, wanted = self._running[column], own[column] * (1 - 1e-4)
        start = bisect_right(running, running[index] - wanted, hi=index + 1) - 1
        stop = bisect_left(running, running[index + 1] + wanted, lo=index + 1)
        return [(max(start, 0), index), (index + 1, min(stop, self.size)), (0, self.size)]

    def _chance(self, index: int, own: dict[int, float], parts: list[int]) -> float:
        """The largest count could have been any other as round as its parts, up to its size.

        The rest follow it, as events follow patients, and match as a Poisson count would: with a
        chance of 1/√(2π count).
        """
        chance, largest = 1.0, max(own, key=own.__getitem__)
        for c, total in own.items():
            step = math.gcd(*(round((self.columns[c][i] or 0) * 100) for i in parts)) / 100
            ways = max(total / step, 1) if step else 1
            chance /= ways if c == largest else min(ways, math.sqrt(2 * math.pi * ways))
            if means := self._means.get(c):
                chance *= _chance_of_mean(means, self.columns[c], index, parts)
        return chance


def _chance_of_mean(means: Amounts, sizes: Amounts, index: int, parts: list[int]) -> float:
    """How much likelier a total is made by a mean that is that of its parts, as it is rounded."""
    own, pairs = means[index], [(x, sizes[i] or 0) for i in parts if (x := means[i]) is not None]
    if own is None or len(pairs) < len(parts) or not any(n for _, n in pairs):
        return 1
    pooled = sum(x * n for x, n in pairs) / sum(n for _, n in pairs)
    last_digit = 10.0 ** -len(f"{own:.6f}".rstrip("0").partition(".")[2])
    spread = max(pairs)[0] - min(pairs)[0]
    return last_digit / max(spread, last_digit) if abs(own - pooled) <= last_digit else 1


def _same(one: float, other: float) -> bool:
    return one == other if one % 1 == 0 == other % 1 else math.isclose(one, other, rel_tol=1e-4)


def drop_from_batches(lines: SheetLines) -> None:
    """Leaves out totals, subtotals and pooled results. She is asked about any that is in doubt."""
    size = len(lines.numbers)
    if size < 2:
        return
    counts, summary, worded = _Counts(lines), _summary_start(lines), _worded(lines)
    named = {index for index in worded if any(map(words.is_total, _cells(lines, index)))}
    totals = _by_their_sums(lines, counts, worded, named)
    for index in sorted({*worded, *range(summary, size)} - totals):  # these do not add up
        if index >= summary or (index in named and not counts.roles):
            totals.add(index)
            if index in named:
                _check_total(lines, counts, index)
        elif index in named or index == size - 1 or (index == 0 and not counts.roles):
            totals |= {index} if _is_total(lines, index, "is named like a total") else set()
    lines.leave_out(totals, _TOTAL)


def _by_their_sums(
    lines: SheetLines, counts: _Counts, worded: set[int], named: set[int]
) -> set[int]:
    """A sum that is labelled as one, or alone has no label, is left out. Of others she is asked."""
    size = counts.size
    is_counted = any(lines.origins[role] == 0 for role in counts.roles)
    labels = lines.cells.get("label") or ([""] * size if is_counted else lines.column(0))
    marked = named | {index for index in worded if _MAY_BE_TOTAL.search(labels[index].casefold())}
    unlabelled = {index for index, label in enumerate(labels) if not label}
    unlabelled = unlabelled if len(unlabelled) < size / 2 else set()
    tested = set(range(size)) if size <= _MANY else {0, *worded, *unlabelled, size - 1}
    totals = _pooled(lines)
    while True:  # a grand total is found once its subtotals are out of the way
        counts.set_aside(totals)
        sums = {i: s for i in sorted(tested - totals) if (s := counts.sum_for(i, 2 - (i in named)))}
        new = {i for i in sums if i in marked or (i in unlabelled and sums[i].chance < 1)}
        lines.has_total |= bool(new)
        if not new:
            odd = [i for i in sums if _is_odd(labels, i, sums[i], len(counts.roles))]
            new = {index for index in odd if _is_total(lines, index, _as_sum(lines, sums[index]))}
        if not new:
            break
        totals = totals | new
    for index in (index for index in sums if sums[index].chance < _WORTH_SAYING):
        lines.report.note(f"{lines.where(index)} {_as_sum(lines, sums[index])}, and is counted.")
    return totals


def _worded(lines: SheetLines) -> set[int]:
    """The lines with a word such as “total”. Most columns are numbers, and need no search."""
    found = set()
    for index in range(len(lines.table.headers)):
        cells = lines.column(index)
        texts = {t for t in set(cells) if _WORD.search(t) and _MAY_BE_TOTAL.search(t.casefold())}
        # “All causes” in every line marks none of them.
        own = {at for at, cell in enumerate(cells) if cell in texts} if texts else set()
        found |= own if len(own) < len(cells) or len(texts) > 1 else set()
    return found


def _pooled(lines: SheetLines) -> set[int]:
    """The lines that give what only a pooled result has, such as I² or all the weight."""
    found: set[int] = set()
    for index, header in enumerate(map(english, lines.table.headers)):
        if _OF_POOLING.fullmatch(header):
            found |= {at for at, cell in enumerate(lines.column(index)) if cell}
        elif re.fullmatch(r"(percent )?weight( percent)?", header) and "estimate" in lines.cells:
            whole = re.compile(r"100([.,·]0*)? ?%?").fullmatch
            found |= {at for at, cell in enumerate(lines.column(index)) if whole(cell)}
    return found if len(found) < len(lines.raw) else set()


def _is_odd(labels: list[str], index: int, found: _Sum, columns: int) -> bool:
    """Whether a sum is too much of a coincidence to be counted unasked."""
    if labels[index] and series(labels[index]) in {series(labels[i]) for i in found.parts[:20]}:
        return found.chance < _REMARKABLE
    is_of_all = index in (0, len(labels) - 1) and len(found.parts) == len(labels) - 1
    return found.chance < _UNLIKELY or (is_of_all and columns > 1 and found.chance < _WORTH_SAYING)


def series(label: str) -> str:
    """What “Batch 1” and “Batch 2” have in common; or A and B, or March and April."""
    if words.is_figure(label) and dates.is_date(label):
        return "date"
    return re.sub(r"\d+|\b\w\b", "#", _MONTH.sub("#", label.casefold()))


def _as_sum(lines: SheetLines, found: _Sum) -> str:
    return f"is the sum of {words.rows_listed([lines.numbers[i] for i in found.parts])}"


def _cells(lines: SheetLines, index: int) -> list[str]:
    return [cell.strip().casefold() for cell in lines.raw[index]]


def _summary_start(lines: SheetLines, loosely: bool = False) -> int:
    """Where the lines at the end that say Total, Mean, SD and so on begin."""
    start = size = len(lines.numbers)
    for index in range(size - 1, max(size - _LAST, 0), -1):
        cells = _cells(lines, index)
        # A word that rows further up have too, such as a “Total” hip replacement, is a label.
        above = [_cells(lines, i) for i in range(max(index - 200, 0), index)] if loosely else []
        own = [c for i, c in enumerate(cells) if not any(line[i : i + 1] == [c] for line in above)]
        first = next(filter(None, cells), "")
        if any(words.is_total(cell) or _is_average(cell) for cell in own) or (
            loosely and first in own and (first.startswith("total") or first.endswith(":"))
        ):
            start = index
        elif not (_IS_STATISTIC.fullmatch(first) or (loosely and _is_set_apart(lines, index))):
            break
        elif (
            loosely
            and _is_set_apart(lines, index)
            and lines.numbers[index] - 1 > lines.numbers[index - 1]
        ):
            start = index  # and a blank line comes before it
    return start


def _is_average(cell: str) -> bool:
    return bool(_IS_AVERAGE.fullmatch(cell) or english(cell) == "mean")


def _is_set_apart(lines: SheetLines, index: int) -> bool:
    """Whether a line starts with words, in a column where patients have numbers or dates."""
    first = _cells(lines, index)[0]
    others = [_cells(lines, i)[0] for i in range(min(index, 30))]
    numbered = sum(bool(_DIGIT.search(cell)) for cell in others) > 0.6 * len(others)
    in_use = 0 in lines.origins.values() and words.is_missing(first)
    return numbered and bool(first) and not _DIGIT.search(first) and not in_use


def _check_total(lines: SheetLines, counts: _Counts, index: int) -> None:
    for role, column in zip(counts.roles, counts.columns, strict=True):
        own = column[index]
        others = sum(x or 0 for i, x in enumerate(column[:index]) if i not in counts.totals)
        # Under running totals, the Total repeats the last row.
        if own is not None and own != column[index - 1] and not math.isclose(own, others):
            lines.report.cautions.append(
                f"The Total in row {lines.numbers[index]:,} gives {own:,.10g} for "
                f"“{lines.header(role)}”, but the rows above it add up to {others:,.10g}."
            )
            return


def _is_total(lines: SheetLines, index: int, why: str) -> bool:
    text = words.brief(" ".join(lines.raw[index]))
    doubt = f"{lines.where(index)} (“{text}”) {why}. Is it a total, or data?"
    title = f"Row {lines.numbers[index]:,} is"
    rows = [lines.numbers[index]]
    return lines.report.settle("totals", title, _OPTIONS, doubt=doubt, rows=rows) == "skip"


def amounts(cells: list[str]) -> Amounts:
    """Each cell's number, or None. Nothing is asked or refused."""
    values = {text: _amount(text) for text in set(cells)}
    return list(map(values.__getitem__, cells))


def _amount(text: str) -> float | None:
    with suppress(InputError):
        return reading.read_count(text)
    for mark in ".,":
        with suppress(InputError):
            return reading.read_number(text, mark=mark)
    return None


def drop_from_patients(lines: SheetLines, outcome: str) -> None:
    """Under a list of patients may stand their total or mean, and among them subtotals."""
    firsts, size = lines.column(0), len(lines.numbers)
    found = set(range(_summary_start(lines, loosely=True), size))
    if not found and _last_sums_the_rest(lines, firsts, outcome):
        why = "is unlike the others, and holds the sum or mean of the rows above it"
        found |= {size - 1} if _is_total(lines, size - 1, why) else set()
    if "total" in "".join(firsts).lower():
        for text, rows in Counter(cell for cell in firsts if "total" in cell.casefold()).items():
            index = firsts.index(text)
            sure = index in found or _is_set_apart(lines, index) or "subtotal" in text.casefold()
            if sure or (rows == 1 and _is_total(lines, index, "is named like a total")):
                found |= {i for i, cell in enumerate(firsts) if cell == text}
    lines.leave_out(found, _TOTAL)


def _last_sums_the_rest(lines: SheetLines, firsts: list[str], outcome: str) -> bool:
    """Whether the last line has no patient's number, and holds the sum or mean of the outcomes."""
    if len(firsts) < 4 or lines.origins[outcome] == 0:
        return False
    if (firsts[-1] and not _is_set_apart(lines, len(firsts) - 1)) or not all(firsts[:-1]):
        return False
    *above, own = amounts(lines.cells[outcome])
    known = [value for value in above if value is not None]
    if own is None or not known:
        return False
    return any(math.isclose(own, sum(known) / by, rel_tol=1e-3) for by in (1, len(known)))
