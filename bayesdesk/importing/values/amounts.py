"""Reads a patient's measurement: its unit, in the header or the cells, and any words among it."""

import re
from collections import Counter

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.sheets import Variable
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import CellLabel, ColumnLabels, Question, option
from bayesdesk.importing.roles import PREFIX
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import numbers
from bayesdesk.importing.values.labels import MAX_LABELS
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.units import is_unit
from bayesdesk.language.reading import by_shape, is_number, without_apostrophe

_WITH_UNIT = re.compile(r"([-−+]?[\d.,·]+)\s*(\D.*)")
_LIMIT = re.compile(r"(?:[<>]=?|[≤≥~≈])\s*(.+)|(.+?)\s*\+")
_LONGEST = 60  # characters of a name
_BRACKETS = re.compile(r"(.+?)\s*(?:\(([^()]+)\)|, (\S+))")
# Colons and square brackets mark the parts of a term.
_NOT_IN_NAMES = str.maketrans(":[]（）", " ()()")


def _parts(text: str) -> tuple[str, str] | None:
    """The number and the unit of “72 kg”."""
    match = _WITH_UNIT.fullmatch(text)
    return (match[1], match[2]) if match and is_unit(match[2]) and is_number(match[1]) else None


def _limit(text: str) -> str:
    """The 90 of “>90”."""
    match = _LIMIT.fullmatch(text)
    return number if match and is_number(number := match[1] or match[2]) else ""


def are_amounts(cells: list[str]) -> bool:
    """Whether these are mostly numbers. A limit such as <5 is one, if there are others."""
    numeric = by_shape(lambda text: is_number(text) or bool(_parts(text)), cells)
    limits = by_shape(lambda text: bool(_limit(text)), cells)
    return any(numeric) and sum(numeric) + sum(limits) > len(cells) / 2


def drop_unit(lines: SheetLines, role: str, unit: str) -> str:
    """Take the unit out of the cells, if they agree on it with each other and with the header."""
    found = {
        parts[1].casefold(): parts[1] for s in lines.survey(role).shapes if (parts := _parts(s))
    }
    if len(found) > 1 and not any(map(is_number, lines.survey(role).shapes)):
        raise InputError(
            f"“{lines.header(role)}” mixes units: {words.quoted(list(found.values()))}. Convert "
            "them to one unit in the sheet."
        )
    if len(found) != 1 or unit.casefold() not in ("", *found):
        return unit
    lines.rewrite(role, {t: parts[0] for t in lines.survey(role).texts if (parts := _parts(t))})
    return unit or found.popitem()[1]


def words_in(lines: SheetLines, role: str) -> list[str]:
    """The cells that are neither numbers nor usual words for a missing one, each once."""
    if all(is_number(text) or words.is_missing(text) for text in lines.survey(role).shapes):
        return []
    texts = lines.survey(role).texts
    found = zip(texts, by_shape(is_number, texts), strict=True)
    return [text for text, numeric in found if not (numeric or words.is_missing(text))]


def read_column(lines: SheetLines, role: str) -> list[float | None]:
    """As `numbers.read_column`, but she is asked about words among the numbers."""
    if (suffix := lines.roles.offered[role].unit.suffix).startswith(" "):
        drop_unit(lines, role, suffix.strip())
    if strays := words_in(lines, role):
        _settle(lines, role, strays)
    values = numbers.read_column(lines, role)
    if any(len(text) > 13 or "e" in text.lower() for text in lines.survey(role).shapes):
        for index, value in enumerate(values):
            if value is not None and abs(value) > LARGEST:
                lines.refuse(index, role, f"A number can be at most {LARGEST:g}.")
    return values


def _settle(lines: SheetLines, role: str, strays: list[str]) -> None:
    """She says of each word among the numbers that it is missing, or stands for its limit."""
    header, choices = lines.header(role), lines.report.choices
    if len(strays) > MAX_LABELS:
        raise InputError(
            f"“{header}” mixes numbers with {len(strays):,} other things, such as "
            f"{words.quoted(strays[:3])}. Correct the sheet, or do without this column."
        )
    missing, limit = (lines.roles.key(role, key) for key in ("missing", "limit"))
    options = {missing: "Missing"} | ({limit: "That number"} if any(map(_limit, strays)) else {})
    said = choices.keys_by_meaning(options)
    keys = {text: said.get(words.meaning(text), "") for text in strays}
    keys |= {text: "" for text in strays if keys[text] == limit and not _limit(text)}
    rows = Counter(lines.cells[role])
    labels = [CellLabel([text], rows[text], keys[text]) for text in strays]
    lines.report.labels[f"{role} words"] = ColumnLabels(role, header, options, labels)
    if unsettled := [text for text in strays if not keys[text]]:
        first, usable = unsettled[0], options if _limit(unsettled[0]) else [missing]
        raise Question(
            f"{lines.where(lines.cells[role].index(first), role)}: “{words.brief(first)}” is not a "
            "number, unlike the rest of the column. What is it to count as?",
            f"Give {' or '.join(option('value', key, first) for key in usable)}"
            + (f", and likewise for {words.quoted(unsettled[1:])}." if unsettled[1:] else "."),
        )
    lines.rewrite(role, {text: _limit(text) if keys[text] == limit else "" for text in strays})


def variable(table: SheetTable, index: int) -> Variable:
    """The name and unit in a header: “Weight (kg)” is Weight, in kg.

    Brackets that hold no unit, as in “BP (systolic)”, are part of the name.
    """
    name = _whole(table, index)
    if (match := _BRACKETS.fullmatch(name)) and is_unit(unit := (match[2] or match[3]).strip()):
        return Variable(match[1], unit)
    unit = "".join(table.units[index : index + 1]).strip("()[] ")
    return Variable(words.brief(name, _LONGEST), unit if is_unit(unit) else "")


def _whole(table: SheetTable, index: int) -> str:
    header = without_apostrophe(table.title(index)).removeprefix(PREFIX)
    return " ".join(header.translate(_NOT_IN_NAMES).split()) or f"Column {index + 1}"
