"""Reads a column of dates. Whether the day comes first is decided once, for the whole column."""

import re

from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.report import Question
from bayesdesk.importing.vocabulary import words
from bayesdesk.importing.vocabulary.dates import as_iso, is_code, is_day_number, without_remarks
from bayesdesk.language import reading

_ORDERS = {"day_first": "Day first: 31/01", "month_first": "Month first: 01/31"}
_TIME = re.compile(r",?[T ] ?[0-9]{1,2}:[0-9]{2}(?![^\0]*[/.-][0-9]+[/.-])[^\0]*")


def read_column(lines: SheetLines, role: str) -> list[str | None]:
    """ISO dates, to the day, month or year. None is missing."""
    cells = lines.cells[role]
    if ":" in (joined := "\0".join(cells)):  # without their times, most cells are the same
        cells = _TIME.sub("", joined).split("\0")
    dates: dict[str, str | None] = dict.fromkeys(cells)
    texts = {text: without_remarks(text) for text in dates if not words.is_missing(text)}
    if codes := [text for text in texts if is_code(texts[text])]:
        lines.report.note(
            f"In “{lines.header(role)}”, read {words.quoted(codes)} as a code for an unknown date."
        )
        texts = {text: bare for text, bare in texts.items() if not is_code(bare)}
    try:
        day_first = reading.day_comes_first(texts.values())
    except InputError as error:
        raise InputError(f"Column “{lines.header(role)}”: {error.message}") from None
    if day_first is not None and lines.report.choices.one("dates"):
        day_first = _ask(lines, "")  # if she is wrong, the date that proves it will be refused
    for text, bare in texts.items():
        try:
            try:
                dates[text] = as_iso(bare, day_first)
            except reading.AmbiguousDate:
                where = lines.where(cells.index(text), role)
                day_first = _ask(lines, f"{where}: “{text}” could have the day or the month first.")
                dates[text] = as_iso(bare, day_first)
        except Question:
            raise
        except InputError as error:
            lines.refuse(cells.index(text), role, error.message)
    order = {True: ", day first", False: ", month first", None: ""}[day_first]
    serials = any(map(is_day_number, texts))
    lines.tell(role, "dates" + (", as a spreadsheet's day numbers" if serials else order))
    return list(map(dates.__getitem__, cells))


def _ask(lines: SheetLines, doubt: str) -> bool:
    return lines.report.settle("dates", "Dates have", _ORDERS, doubt=doubt) == "day_first"
