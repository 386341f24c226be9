"""Reads a column of dates. Whether the day comes first is decided once, for the whole column."""

import datetime
import re
from typing import TYPE_CHECKING

from bayesdesk.display import reading
from bayesdesk.errors import InputError
from bayesdesk.importing import words

if TYPE_CHECKING:
    from bayesdesk.importing.lines import Lines

_ORDERS = {"day_first": "Day first: 31/01", "month_first": "Month first: 01/31"}
_TIME = re.compile(r"[T ] ?[0-9]{1,2}:[0-9]{2}[^\0]*")
# A date whose format was lost is its number of days since this one: 46085 is 4 March 2026.
_SERIAL = re.compile(r"([2-6][0-9]{4})(?:[.,·][0-9]+)?")
_YEAR = re.compile(r"^([12][0-9]{3})[.,]0$")  # as programs write it when a column has blanks
_DAY_ZERO = datetime.date(1899, 12, 30)


def is_date(text: str) -> bool:
    try:
        return 1800 < int(_read(text, None)[:4]) < 2200
    except InputError as error:
        return isinstance(error, reading.AmbiguousDate)


def _read(text: str, day_first: bool | None) -> str:
    if serial := _SERIAL.fullmatch(text):
        return (_DAY_ZERO + datetime.timedelta(int(serial[1]))).isoformat()
    return reading.read_date(_YEAR.sub(r"\1", text), day_first)


def read_column(lines: "Lines", role: str) -> list[str | None]:
    cells = lines.cells[role]
    if ":" in (joined := "\0".join(cells)):  # without their times, most cells are the same
        cells = _TIME.sub("", joined).split("\0")
    dates: dict[str, str | None] = dict.fromkeys(cells)
    texts = [text for text in dates if not words.is_missing(text)]
    try:
        day_first = reading.day_comes_first(texts)
    except InputError as error:
        raise InputError(f"Column “{lines.header(role)}”: {error.message}") from None
    if day_first is not None and lines.report.choices.one("dates"):
        day_first = _ask(lines, "")  # if she is wrong, the date that proves it will be refused
    for text in texts:
        try:
            dates[text] = _read(text, day_first)
        except reading.AmbiguousDate:
            where = lines.where(cells.index(text), role)
            day_first = _ask(lines, f"{where}: “{text}” could have the day or the month first.")
            dates[text] = _read_or_refuse(lines, role, cells, text, day_first)
        except InputError:
            _read_or_refuse(lines, role, cells, text, day_first)
    order = {True: ", day first", False: ", month first", None: ""}[day_first]
    serials = any(map(_SERIAL.fullmatch, texts))
    lines.tell(role, "dates" + (", as a spreadsheet's day numbers" if serials else order))
    return list(map(dates.__getitem__, cells))


def _ask(lines: "Lines", doubt: str) -> bool:
    return lines.report.settle("dates", "Dates have", _ORDERS, doubt=doubt) == "day_first"


def _read_or_refuse(
    lines: "Lines", role: str, cells: list[str], text: str, day_first: bool | None
) -> str:
    try:
        return _read(text, day_first)
    except InputError as error:
        lines.refuse(cells.index(text), role, error.message)
