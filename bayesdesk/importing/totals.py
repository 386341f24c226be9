"""Finds a sheet's Total rows, which would count every patient twice.

A word is not enough (“Total hip replacement” is data), so the figures are added up as well.
"""

import math
import re
from contextlib import suppress
from itertools import accumulate

from bayesdesk.display import reading
from bayesdesk.errors import InputError
from bayesdesk.importing import words
from bayesdesk.importing.lines import Lines

_WORDS = (
    r"(?:grand |sub-? ?)?totals?|sum|overall|pooled|combined|gesamt|summe|totaal|totale|合计|合計"
)
_STATISTICS = r"mean|average|median|sd|std\.? ?dev|se|min|max|minimum|maximum|count"
_TAIL = r"\s*(?:\(.*\))?\s*:?"
_IS_TOTAL = re.compile(rf"(?:{_WORDS}|(?:fixed|common|random)[- ]effects?(?: model)?){_TAIL}")
_IS_SUMMARY = re.compile(rf"(?:{_WORDS})\b.{{0,25}}|(?:{_STATISTICS}|n ?=.*){_TAIL}")
_MAY_BE_TOTAL = re.compile(rf"\b(?:{_WORDS}|all|both|ytd)\b")
_OPTIONS = {"skip": "A total: leave it out", "keep": "Data: count it"}
_TOTAL = "a Total row"
_LAST = 12  # lines of a patient list in which a summary may stand in any column


def drop_from_batches(lines: Lines) -> bool:
    """Returns whether a Total row agrees with the rows, which shows that they are new counts."""
    offered, sheet = lines.roles.offered, lines.table.sheet
    summed = [r for r in lines.cells if offered[r].adds_up or offered[r].form == "count"]
    amounts = [_amounts(lines.cells[role]) for role in summed]
    running = [[0.0, *accumulate(each or 0.0 for each in column)] for column in amounts]
    size = len(lines.numbers)
    found: list[int] = []

    def adds_up(index: int, start: int, stop: int) -> bool:
        inside = [i for i in {*found, index} if start <= i < stop]
        pairs = [
            (own, total[stop] - total[start] - sum(column[i] or 0 for i in inside))
            for column, total in zip(amounts, running, strict=True)
            if (own := column[index]) is not None
        ]
        return any(own for own, _ in pairs) and all(math.isclose(*p, rel_tol=1e-4) for p in pairs)

    agreed = False
    labels = lines.cells.get("label") or [sheet.lines[n - 1][0].strip() for n in lines.numbers]
    for index, number in enumerate(lines.numbers):
        line, last = sheet.lines[number - 1], index == size - 1
        hinted = _MAY_BE_TOTAL.search(" ".join(line).casefold()) or (index < 2 or index > size - 6)
        if not hinted or (not hinted and not last):
            continue
        texts = [cell.strip().casefold() for cell in line]
        named = any(map(_IS_TOTAL.fullmatch, texts))
        worded = named or any(map(_MAY_BE_TOTAL.search, texts))
        start = found[-1] + 1 if found else 0
        sums = size > 1 and any(adds_up(index, *s) for s in ((start, index), (0, index), (0, size)))
        unlabelled = last and not labels[index] and all(labels[:index])
        if (worded and sums and (named or size > 2)) or (unlabelled and sums and size > 2):
            found.append(index)
            agreed = True
        elif named and size > 1 and (not summed or index > size - 2 or _only_totals(labels, index)):
            found.append(index)
            _check_total(lines, index, summed, amounts, found)
        elif index and _IS_SUMMARY.fullmatch(labels[index].casefold()) and not worded:
            found.append(index)
        elif (named and size > 1) or (last and sums and size > 2 and len(summed) > 1):
            why = "is called a total, but is not" if named else "is"
            if _is_total(lines, index, f"{why} the sum of the rows above it"):
                found.append(index)
    lines.leave_out(found, _TOTAL)
    return agreed


def _only_totals(labels: list[str], index: int) -> bool:
    return len(labels) - index < 6 and all(
        not label or _IS_SUMMARY.fullmatch(label.casefold()) for label in labels[index:]
    )


def _check_total(
    lines: Lines, index: int, roles: list[str], amounts: list[list[float | None]], found: list[int]
) -> None:
    for role, column in zip(roles, amounts, strict=True):
        own, rows = column[index], [each or 0 for i, each in enumerate(column) if i not in found]
        if own is not None and rows and own != rows[-1] and not math.isclose(own, sum(rows)):
            lines.report.cautions.append(
                f"The Total in row {lines.numbers[index]:,} gives {own:,.10g} for "
                f"“{lines.header(role)}”, but the rows add up to {sum(rows):,.10g}."
            )
            return


def _is_total(lines: Lines, index: int, why: str) -> bool:
    text = words.brief(" ".join(lines.table.sheet.lines[lines.numbers[index] - 1]))
    doubt = f"{lines.where(index)} (“{text}”) {why}. Is it a total, or data?"
    title = f"Row {lines.numbers[index]:,} is"
    return lines.report.settle("totals", title, _OPTIONS, doubt=doubt) == "skip"


def _amounts(cells: list[str]) -> list[float | None]:
    """As well as they can be read before the Total row, which may hold anything, is gone."""
    values: dict[str, float | None] = dict.fromkeys(cells)
    for text in values:
        for read, mark in ((reading.read_count, None), *((_number, mark) for mark in ".,")):
            with suppress(InputError):
                values[text] = read(text, mark)
                break
    return list(map(values.__getitem__, cells))


def _number(text: str, mark: str | None) -> float:
    return reading.read_number(text, mark=mark)


def drop_from_patients(lines: Lines) -> None:
    """Under a list of patients may stand their total, mean or count."""
    table, size = lines.table, len(lines.numbers)
    firsts = table.column(0)
    found = []
    for index in range(size - 1, max(size - _LAST, 0), -1):
        cells = [cell.strip() for cell in table.lines[index]]
        named = [i for i, cell in enumerate(cells) if _IS_SUMMARY.fullmatch(cell.casefold())]
        # A word that other rows have too, such as a “Total” hip replacement, is a label.
        if not any(table.column(i)[:index].count(cells[i]) == 0 for i in named):
            if found or not _sums_those_above(lines, firsts):
                break
        found.append(index)
    # Subtotals among the patients: a word in a column that otherwise numbers or dates them.
    if sum(bool(re.search(r"\d", cell)) for cell in firsts[:50]) > min(size, 50) / 2:
        text = "\n".join(firsts).casefold()
        if "total" in text:
            found += [i for i, cell in enumerate(firsts) if "total" in cell.casefold()]
    lines.leave_out(set(found), _TOTAL)


def _sums_those_above(lines: Lines, firsts: list[str]) -> bool:
    """Whether the last line has no name, and holds the sum or mean of the outcomes."""
    if len(firsts) < 4 or firsts[-1] or not all(firsts[:-1]) or lines.origins["outcome"] == 0:
        return False
    *above, own = _amounts(lines.cells["outcome"])
    known = [value for value in above if value is not None]
    if own is None or not known:
        return False
    return any(math.isclose(own, sum(known) / by, rel_tol=1e-3) for by in (1, len(known)))
