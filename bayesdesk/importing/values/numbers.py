"""Reads a column of numbers. Its format is decided once, for the whole column."""

import re
from contextlib import suppress
from itertools import chain, filterfalse
from string import digits
from typing import Any

from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.values import missing_codes
from bayesdesk.importing.vocabulary import words
from bayesdesk.language import reading

_MARKS = {"point": ".", "comma": ","}
_MARK_WORDS = {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}
_BOUND = re.compile(r"[<>≤≥]|n\.?s\.?$", re.IGNORECASE)  # how papers print p-values


def read_column(lines: SheetLines, role: str) -> list[Any]:
    """None where a cell is missing."""
    column, survey = lines.roles.offered[role], lines.survey(role)
    values = _without_figures(lines, role)
    texts = list(filterfalse(values.__contains__, survey.texts)) if values else survey.texts
    parts = _lists(lines, role, texts) if column.form == "numbers" else {}
    if parts or any(text[-1:].isdigit() for text in values):  # 999 may have stood for its shape
        shapes = reading.one_of_each_shape(list(chain.from_iterable(parts.values())) or texts)
    else:
        shapes = [text for text in survey.shapes if text not in values]
    mark = _mark(lines, role, shapes)
    if column.form == "number" and column.unit.factor == 1 and reading.are_simple(shapes, mark):
        values.update(zip(texts, reading.read_simple(texts), strict=True))
    else:
        values |= _one_by_one(lines, role, texts, parts, mark)
    if role not in lines.worked_out and not lines.table.is_exported:
        if column.form != "numbers":
            missing_codes.question(lines, role, values)
        elif all(len(each) == 1 for each in parts.values()):  # one patient to a cell
            missing_codes.question(lines, role, {text: x and x[0] for text, x in values.items()})
    if convert := lines.conversions.get(role):
        values = {text: None if x is None else convert(x) for text, x in values.items()}
    with_comma = mark == "," and any("," in text for text in shapes)
    sort = "whole numbers" if column.form == "count" else "numbers"
    lines.tell(role, sort + ", decimal comma" * with_comma)
    return list(map(values.__getitem__, lines.cells[role]))


def _without_figures(lines: SheetLines, role: str) -> dict[str, Any]:
    """The values of the cells that are not to be read as numbers."""
    column, texts = lines.roles.offered[role], lines.survey(role).texts
    found: dict[str, Any] = {}
    if lines.roles.layout == "patient" and column.form == "count" and column.required:
        answers = {words.YES: 1, words.NO: 0}
        found = {t: answers[words.meaning(t)] for t in texts if words.meaning(t) in answers}
    if column.optional and not column.usual:
        found |= dict.fromkeys(filter(_BOUND.match, texts))
    return found | dict.fromkeys(missing_in(lines, role))


def missing_in(lines: SheetLines, role: str) -> set[str]:
    """The cells that mean a missing value: the usual words, and any that she has named."""
    # Having no digits, the usual words are all among the shapes.
    found = set(filter(words.is_missing, lines.survey(role).shapes))
    if said := lines.report.choices.all(lines.roles.key(role, "missing")):
        real = lines.report.choices.all(lines.roles.key(role, "real"))
        meant = set(map(words.meaning, said)) - set(map(words.meaning, real))
        unlike = set(digits) - {text[:1] for text in said}
        texts = (text for text in lines.survey(role).texts if text[:1] not in unlike)
        found |= {text for text in texts if words.meaning(text) in meant}
    return found


def _one_by_one(
    lines: SheetLines, role: str, texts: list[str], parts: dict[str, list[str]], mark: str
) -> dict[str, Any]:
    column, text = lines.roles.offered[role], ""
    values: dict[str, Any] = {}

    def read(text: str) -> float:
        if column.form == "count":
            return reading.read_count(text, mark)
        return reading.read_number(text, column.unit, mark)

    try:
        for text in texts:
            values[text] = tuple(map(read, parts[text])) if parts else read(text)
    except InputError as error:
        lines.refuse(lines.cells[role].index(text), role, error.message)
    if column.unit.factor == 100:  # a spreadsheet stores 95% as 0.95
        values |= {t: values[t] * 100 for t in texts if values[t] < 0.01 and "%" not in t}
    return values


def _lists(lines: SheetLines, role: str, texts: list[str]) -> dict[str, list[str]]:
    """Only a semicolon parts the values in a cell: 120 130 might be one number or two."""
    if texts and all(re.fullmatch(r"\d+( \d{3})+", text) for text in texts):
        message = f"“{texts[0]}” could be one value or several. Put semicolons between values."
        lines.refuse(lines.cells[role].index(texts[0]), role, message)
    return {text: [part.strip() for part in text.strip(";").split(";")] for text in texts}


def _mark(lines: SheetLines, role: str, shapes: list[str]) -> str:
    """From the column, else her word, else the rest of the file. Otherwise she is asked."""
    column, report = lines.roles.offered[role], lines.report
    try:
        proven = reading.decimal_mark(shapes)
    except InputError as error:
        raise InputError(f"Column “{lines.header(role)}”: {error.message}") from None
    doubtful = [text for text in shapes if reading.depends_on_mark(text)]
    if proven or not doubtful:
        return proven or "."
    fitting = [mark for mark in ".," if all(_fits(column, text, mark) for text in shapes)]
    elsewhere = _proven_elsewhere(lines)
    if len(fitting) == 1 and elsewhere in (None, fitting[0]) and not report.choices.one("decimal"):
        return fitting[0]  # 1,159 is a count only if the comma marks thousands
    likely = elsewhere or _likely(lines, column, shapes, doubtful[0])
    if len(fitting) == 1 and lines.table.sheet.separator != "," and "," in doubtful[0]:
        likely = likely if likely == fitting[0] else None
    example = doubtful[0]
    index = next(i for i, cell in enumerate(lines.cells[role]) if example in cell)
    either = " or ".join(f"{reading.read_number(example, mark=mark):.10g}" for mark in ".,")
    doubt = (
        f"{lines.where(index, role)}: “{example}” could be {either}, and nothing in the file "
        "shows which is the decimal mark."
    )
    default = next((name for name, mark in _MARKS.items() if mark == likely), "")
    return _MARKS[report.settle("decimal", "Decimal mark", _MARK_WORDS, default, doubt)]


def _fits(column: Column, text: str, mark: str) -> bool:
    try:
        column.read(text, mark)
    except InputError:
        return not reading.is_number(text)  # that is another fault, and is reported later
    return True


def _proven_elsewhere(lines: SheetLines) -> str | None:
    """What the other columns in use prove, if they agree."""
    proofs: set[str] = set()
    for role in lines.cells:
        if (column := lines.roles.offered[role]).is_numeric:
            survey = lines.survey(role)
            if survey.marks is None:
                survey.marks = _proofs(column, survey.shapes)
            proofs |= survey.marks
    return proofs.pop() if len(proofs) == 1 else None


def _proofs(column: Column, shapes: list[str]) -> set[str]:
    found: set[str] = set()
    with suppress(InputError):
        found.update(reading.decimal_mark(shapes) or "")
    if column.form == "count":
        fitting = [mark for mark in ".," if all(_fits(column, text, mark) for text in shapes)]
        found.update(fitting if len(fitting) == 1 else ())
    return found


def _likely(lines: SheetLines, column: Column, shapes: list[str], example: str) -> str | None:
    """The mark, where the file proves nothing but only one reading is ordinary."""
    separator = lines.table.sheet.separator
    plain = [text for text in shapes if text.isdigit()]
    if "," in example:  # counts and exposures run to thousands; ratios and means may not
        amount = column.form == "count" or column.adds_up
        return "." if amount and (separator == "," or (plain and column.form == "count")) else None
    if column.form == "count":
        return "," if plain and separator != "," else None
    if separator != "," and reading.Keyboard.writes_decimal_comma():
        return None  # her spreadsheet program writes 12500 as 12.500
    beside_hundreds = any(len(text) == 3 for text in plain)
    return None if separator == ";" or (beside_hundreds and separator != ",") else "."
