"""Finds numbers that stand for a missing value, by how they sit in their column.

Codes come in families (98 beside 99; −95 and −96) at an end of the column, with a gap between
them and the real values. She is asked about each.
"""

import heapq
import re
from collections import Counter
from itertools import takewhile
from typing import Any

from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import CellLabel, ColumnLabels, Question, option
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.lazy import lazy

_MEANINGS = {"missing": "Missing", "real": "A real value"}
_USUAL = re.compile(r"9+[789]|77+|88+|666+|99+\.9+")  # each is suspect even by itself
_KIN = re.compile(
    r"9+\d|(88+|77+)\d|(\d)\2+|[789]|9+0+|1000+"
)  # suspect in a family, or if it recurs
_SIGNED = re.compile(
    r"\b(change|chg|difference|delta|gain|loss|\w*(crease|duction|ment)|balance|excess|outcome|y|z)\b"
)
_FAMILY = 8  # different codes at one end, at the most


def question(lines: SheetLines, role: str, values: dict[str, Any]) -> None:
    """`values` is the number that each text was read as; None if it is known to be missing."""
    numbers = set(values.values()) - {None}
    if len(numbers) < 2 or not (_may_be_code(min(numbers)) or _may_be_code(max(numbers))):
        return
    if codes := _Ends(lines, role, values, numbers).codes():
        others = numbers - codes
        why = f"is far from the other values ({min(others):g} to {max(others):g})"
        _ask(lines, role, [text for text, value in values.items() if value in codes], why)


def question_among_words(lines: SheetLines, role: str, texts: list[str]) -> None:
    """A 99 among yes and no is hardly a category."""
    figures = list(filter(words.is_figure, texts))
    if (
        figures
        and len(figures) < len(texts)
        and all(_USUAL.fullmatch(t.lstrip("-")) for t in figures)
    ):
        _ask(lines, role, figures, "is a number among words")


def _ask(lines: SheetLines, role: str, found: list[str], why: str) -> None:
    options = {lines.roles.key(role, key): text for key, text in _MEANINGS.items()}
    said = lines.report.choices.keys_by_meaning(options)
    rows = Counter(lines.cells[role])
    labels = [CellLabel([text], rows[text], said.get(words.meaning(text), "")) for text in found]
    lines.report.labels[role] = ColumnLabels(role, lines.header(role), options, labels)
    if unsettled := [label.spellings[0] for label in labels if not label.value]:
        first, index = unsettled[0], lines.cells[role].index(unsettled[0])
        likewise = f" Likewise {words.quoted(unsettled[1:])}." * bool(unsettled[1:])
        raise Question(
            f"{lines.where(index, role)}: {first} {why}. Is it a code for a missing value?"
            + likewise,
            f"Give {' or '.join(option('value', key, first) for key in options)}.",
            [lines.numbers[index]],
        )


def _digits(value: float) -> str:
    return f"{abs(value):.15g}"


def _may_be_code(value: float) -> bool:
    digits = _digits(value)
    return bool(_USUAL.fullmatch(digits) or _KIN.fullmatch(digits)) or (value <= 0 == value % 1)


class _Ends:
    """The values at the two ends of a column that look like codes, and the rest of it."""

    def __init__(
        self, lines: SheetLines, role: str, values: dict[str, Any], numbers: set[float]
    ) -> None:
        self._cells, self._values, self._numbers = lines.cells[role], values, numbers
        self._per_patient = lines.roles.layout == "patient" or role.endswith("values")
        self._of_categories = lines.roles.has_codes
        self._may_be_negative = bool(_SIGNED.search(english(lines.header(role))))

    @lazy
    def _sizes(self) -> Counter[float]:
        """How many rows have each value."""
        return Counter(map(self._values.__getitem__, self._cells))

    @lazy
    def _has_codes(self) -> bool:
        """Whether she has said already that some number stands for a missing value."""
        return any(x is None and words.is_figure(text) for text, x in self._values.items())

    def codes(self) -> set[float]:
        lowest = heapq.nsmallest(_FAMILY, self._numbers)
        highest = heapq.nlargest(_FAMILY, self._numbers)
        low = list(takewhile(lambda x: x < 0 and _may_be_code(x), lowest))
        high = list(takewhile(lambda x: x > 0 and _may_be_code(x), highest))
        low += [0] * (0 in lowest[len(low) : len(low) + 1] and self._per_patient)
        rest = sorted(self._numbers - {*low, *high})
        if not rest:
            rest = [high.pop() if high else low.pop()]
        # From the inside out, a value that does not stand apart joins the rest.
        while low and not self._stand_apart(low, rest):
            rest.insert(0, low.pop())
        while high and not self._stand_apart(high, rest):
            rest.append(high.pop())
        return {*low, *high}

    def _stand_apart(self, family: list[float], rest: list[float]) -> bool:
        value, low, high = family[-1], rest[0], rest[-1]
        size, gap, span = abs(value), max(value - high, low - value), high - low
        is_usual = bool(_USUAL.fullmatch(_digits(value)))
        if not self._per_patient:  # batches differ widely in size
            far = size >= 999 and gap > max(span, 2 * abs(high), 2 * abs(low))
            return is_usual and (far or (value <= -99 and low >= 0))
        step = span / max(len(rest) - 1, 1)  # between one value and the next
        if gap <= min(step, 2) and value >= 0:
            return False
        if value == 0:  # a blood pressure of 0
            return len(rest) > 4 and gap > max(10 * step, span)
        rows = sum(self._sizes[each] for each in family)
        if value < 0 <= low:
            # A change may dip below 0. Weights keep well clear of it, and codes cluster by −9.
            is_clear = gap > span or low > span / 5 or (family[0] == -9 and len(family) > 1)
            if is_usual or value == -9 or (len(rest) > 2 and gap > 3 * step and is_clear):
                return True
            # −1 below days or doses: too shallow for a tail, and commoner than the values beside it
            is_heap = self._sizes[value] > max(self._sizes[0], self._sizes[1] if low == 0 else 0, 1)
            return is_heap and span > -8 * family[0] and not self._may_be_negative
        if size < 10:  # as in 0 = no, 1 = yes, 8 = refused, 9 = not known
            are_likely = self._of_categories or self._has_codes or (family == [9, 8] and rows > 2)
            is_small = are_likely and set(rest) <= {0, 1, 2, 3, 4, 5}
            return is_small and (family[0] == 9 or self._has_codes) and gap > 2
        is_marked = rows > 1 or self._has_codes or (len(rest) > 4 and gap > 10 * span)
        if not (is_usual or (is_marked and _KIN.fullmatch(_digits(value)))):
            return False
        if gap > max(span, size / 10 if size > 100 else 2 * max(abs(high), abs(low))):
            return True
        # An age of 99 is possible, but not for more patients than any age near it.
        beside = rest[-5:] if value > 0 else rest[:5]
        is_heap = self._sizes[value] > 2 * max(self._sizes[each] for each in beside)
        return is_usual and is_heap and len(rest) > 4 and gap > 5 * step
