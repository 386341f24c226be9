"""Reads a column of dates. Whether the day comes first is decided once, for the whole column."""

import datetime
import re
from typing import TYPE_CHECKING

from bayesdesk.errors import InputError
from bayesdesk.importing.report import Question
from bayesdesk.importing.vocabulary import words
from bayesdesk.language import reading

if TYPE_CHECKING:
    from bayesdesk.importing.lines import Lines

_ORDERS = {"day_first": "Day first: 31/01", "month_first": "Month first: 01/31"}
_TIME = re.compile(r",?[T ] ?[0-9]{1,2}:[0-9]{2}(?![^\0]*[/.-][0-9]+[/.-])[^\0]*")
# The date itself, without a weekday, a time or a remark on either side of it.
_IN_FIGURES = re.compile(
    r"(?<![0-9:])(?:[0-9]{4}([-/.])[0-9]{1,2}\1[0-9]{1,2}|"
    r"[0-9]{1,2}([-/.]) ?[0-9]{1,2}\2 ?(?:[0-9]{4}|[0-9]{2}))(?![0-9])"
)
# A date whose format was lost is its number of days since this one: 46085 is 4 March 2026.
_SERIAL = re.compile(r"([2-6][0-9]{4})(?:[.,·][0-9]+)?")
_YEAR = re.compile(r"^([12][0-9]{3})(?:[.,]0|[a-z])$")  # 1994.0 from a program, or 1994a
_DAY_ZERO = datetime.date(1899, 12, 30)
_FIRST_YEAR, _YEARS_AHEAD = 1902, 10  # outside these, a date stands for “not known”


def is_date(text: str) -> bool:
    text = _bare(text)
    if _IN_FIGURES.fullmatch(text) and _is_code(text):
        return True
    try:
        return 1800 < int(_read(text, None)[:4]) < 2200
    except InputError as error:
        return isinstance(error, reading.AmbiguousDate)


def is_in_full(text: str) -> bool:
    return bool(_IN_FIGURES.search(text))


def if_certain(cells: list[str]) -> list[str | None]:
    """The dates of a column that has no role; none, if reading them would need a question."""
    texts = {text: _bare(text) for text in set(cells) if is_in_full(text)}
    try:
        day_first = reading.day_comes_first(texts.values())
        found = {text: _read(bare, day_first) for text, bare in texts.items()}
    except InputError:
        return []
    return list(map(found.get, cells))


def year_of(text: str) -> int | None:
    for day_first in (True, False):
        try:
            return int(_read(_bare(text), day_first)[:4])
        except InputError:
            continue
    return None


def _bare(text: str) -> str:
    found = _IN_FIGURES.search(text)
    return found[0] if found else text


def _is_code(text: str) -> bool:
    """Such as 01-01-2996, 9999-99-99, 00/00/0000 or 1900-01-01."""
    year = re.search(r"(?<![0-9])[0-9]{4}(?![0-9])", text)
    return bool(year and not _FIRST_YEAR <= int(year[0]) <= _this_year() + _YEARS_AHEAD)


def _this_year() -> int:
    return datetime.date.today().year


def _read(text: str, day_first: bool | None) -> str:
    if serial := _SERIAL.fullmatch(text):
        return (_DAY_ZERO + datetime.timedelta(int(serial[1]))).isoformat()
    date = reading.read_date(_YEAR.sub(r"\1", text), day_first)
    if date[:4] not in text and int(date[:4]) > _this_year() + 1:  # data are not from the future
        return f"{int(date[:4]) - 100}{date[4:]}"
    return date


def read_column(lines: "Lines", role: str) -> list[str | None]:
    cells = lines.cells[role]
    if ":" in (joined := "\0".join(cells)):  # without their times, most cells are the same
        cells = _TIME.sub("", joined).split("\0")
    dates: dict[str, str | None] = dict.fromkeys(cells)
    texts = {text: _bare(text) for text in dates if not words.is_missing(text)}
    if codes := [text for text in texts if _is_code(texts[text])]:
        lines.report.note(
            f"In “{lines.header(role)}”, read {words.quoted(codes)} as a code for an unknown date."
        )
        texts = {text: bare for text, bare in texts.items() if not _is_code(bare)}
    try:
        day_first = reading.day_comes_first(texts.values())
    except InputError as error:
        raise InputError(f"Column “{lines.header(role)}”: {error.message}") from None
    if day_first is not None and lines.report.choices.one("dates"):
        day_first = _ask(lines, "")  # if she is wrong, the date that proves it will be refused
    for text, bare in texts.items():
        try:
            try:
                dates[text] = _read(bare, day_first)
            except reading.AmbiguousDate:
                where = lines.where(cells.index(text), role)
                day_first = _ask(lines, f"{where}: “{text}” could have the day or the month first.")
                dates[text] = _read(bare, day_first)
        except Question:
            raise
        except InputError as error:
            lines.refuse(cells.index(text), role, error.message)
    order = {True: ", day first", False: ", month first", None: ""}[day_first]
    serials = any(map(_SERIAL.fullmatch, texts))
    lines.tell(role, "dates" + (", as a spreadsheet's day numbers" if serials else order))
    return list(map(dates.__getitem__, cells))


def _ask(lines: "Lines", doubt: str) -> bool:
    return lines.report.settle("dates", "Dates have", _ORDERS, doubt=doubt) == "day_first"
