"""Reads one predictor. Text is categories and measurements are numbers; codes are asked about."""

import re
from dataclasses import replace
from typing import Any

from bayesdesk.analysis.sheets import Variable
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.predictors import categories, suitable
from bayesdesk.importing.predictors.names import columns_named, is_several
from bayesdesk.importing.report import Question, Setting, option
from bayesdesk.importing.values import amounts, numbers
from bayesdesk.importing.vocabulary import words

CATEGORIES, NUMBERS = "categories", "numbers"
SORTS = {CATEGORIES: "Categories", NUMBERS: "Amounts"}
SORT_TOPIC = "categories or amounts?"

_FEW = 10  # different whole numbers, which might be codes
_MOST_CODES = 50  # under a header such as “site”
_SMALL = 20  # the largest number that is likely to be a code
_OF_CODES = re.compile(r"\b(site|centre|center|hospital|ward|clinic|region|group|code|type)\b")
_SAMPLE = 2000  # cells


class Coded(Question):
    """Whether a column holds categories or amounts."""

    def __init__(self, header: str, values: list[str]) -> None:
        listed = ", ".join(words.brief(text, 12) for text in values[:6]) + ", …" * (len(values) > 6)
        self.header = header
        super().__init__(
            f"“{header}” holds {listed}. Are these codes for categories, or amounts, where each "
            "step has the same effect?",
            f"Give {option('value', CATEGORIES, header)} or {option('value', NUMBERS, header)}.",
        )


def read(
    lines: SheetLines, role: str, variable: Variable, known: Variable | None, most_levels: int
) -> tuple[Variable, list[Any]]:
    """`known` is the predictor of that name that the analysis has already."""
    header, cells = lines.header(role), lines.cells[role]
    missing = numbers.missing_in(lines, role)
    sample = [cell for cell in cells[:: len(cells) // _SAMPLE + 1] if cell not in missing]
    sample = sample or [cell for cell in cells if cell not in missing][:_SAMPLE]
    sort = _said(lines, role) or ("" if not known else CATEGORIES if known.levels else NUMBERS)
    theirs = known.levels if known else ()
    if sort != CATEGORIES and suitable.are_dates(words.plain(header), sample):
        raise InputError(
            f"“{header}” holds dates, which cannot be a predictor. Work out an age, or a number of "
            "days, in the sheet."
        )
    is_text = any(isinstance(level, str) for level in theirs) and sort != NUMBERS
    is_numeric = not is_text and (amounts.are_amounts(sample) or not sample)
    if is_numeric or sort == NUMBERS:
        variable = replace(variable, unit=amounts.drop_unit(lines, role, variable.unit))
        strays = [text for text in amounts.words_in(lines, role) if text not in missing]
        labels = set(lines.survey(role).texts) - missing if strays else set()
        if strays and len(labels) <= min(_FEW, len(sample) - 1):  # as in 0, 1, 2, 3+
            sort = _ask(lines, role, sort, sorted(labels))
        is_numeric = not (strays and sort == CATEGORIES)
    values: list[Any]
    if is_numeric:
        values = amounts.read_column(lines, role)
        levels = _codes(lines, role, values, sort)
    else:
        values, levels = categories.read_column(lines, role, theirs)
    # Text that differs in nearly every row is names, or figures such as 120/80.
    if len(levels) > most_levels or (not sort and len(levels) > max(0.8 * len(sample), 2 * _FEW)):
        raise InputError(
            f"“{header}” says {len(levels):,} different things, such as "
            f"{words.quoted(list(map(categories.name_of, levels[:3])))}. A predictor needs "
            f"numbers, or up to {most_levels} categories that patients share."
        )
    levels = levels or list(theirs if sort == CATEGORIES else ())  # all its cells may be missing
    if not levels:
        lines.tell(role, "empty")
        lines.report.how[lines.origins[role]] += f", {variable.unit}" * bool(variable.unit)
        return variable, values
    lines.report.how[lines.origins[role]] = f"{len(levels)} categor{'ies' if levels[1:] else 'y'}"
    return replace(variable, levels=tuple(levels)), values


def _said(lines: SheetLines, role: str) -> str:
    """What she has said of this column; or else of several, among them this one."""
    choices, table, name = lines.report.choices, lines.table, lines.roles.offered[role].label
    named = [
        (is_several(table, text), sort)
        for sort in SORTS
        for text in choices.all(sort)
        if text == name or lines.origins[role] in columns_named(table, text)
    ]
    return choices.one(lines.roles.key(role, "is")) or min(named, default=(0, ""))[1]


def _ask(lines: SheetLines, role: str, sort: str, values: list[str]) -> str:
    sort = sort or lines.report.choices.one("codes")
    title = f"{words.brief(lines.header(role), 24)}: {words.brief(', '.join(values), 16)}"
    setting = Setting(title, SORTS, sort if sort in SORTS else "", SORT_TOPIC)
    lines.report.settings[lines.roles.key(role, "is")] = setting
    if not setting.value:
        lines.report.how[lines.origins[role]] = "codes?"
        raise Coded(lines.header(role), values)
    return sort


def _codes(lines: SheetLines, role: str, values: list[float | None], sort: str) -> list[Any]:
    """The categories that these numbers stand for; none, if they are amounts."""
    if sort != CATEGORIES and len(set(values[:_SAMPLE])) > _MOST_CODES + 1:
        return []
    found = sorted(value for value in set(values) if value is not None)
    rows, are_whole = len(values) - values.count(None), all(x.is_integer() for x in found)
    are_small = are_whole and all(abs(x) <= _SMALL for x in found)
    if set(found) <= {0, 1} or (are_small and len(found) == 2 < rows):
        return [] if sort == NUMBERS else found  # with two values, either gives the same fit
    most = _MOST_CODES if _OF_CODES.search(words.plain(lines.header(role))) else _FEW
    recur = rows > len(found) * (1 if are_small else 3)
    if sort == CATEGORIES or (are_whole and recur and 1 < len(found) <= most):
        sort = _ask(lines, role, sort, list(map(categories.name_of, found[:20])))
    return found if sort == CATEGORIES else []
