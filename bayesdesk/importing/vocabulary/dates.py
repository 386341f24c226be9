"""Parses one date, however a spreadsheet writes it. `values.dates` reads a whole column."""

import datetime
import re

from bayesdesk.errors import InputError
from bayesdesk.language import reading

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
    """In either order of day and month. A code for an unknown date is one too."""
    text = without_remarks(text)
    if _IN_FIGURES.fullmatch(text) and is_code(text):
        return True
    try:
        return 1800 < int(as_iso(text, None)[:4]) < 2200
    except InputError as error:
        return isinstance(error, reading.AmbiguousDate)


def is_day_number(text: str) -> bool:
    """Whether it could be a spreadsheet's serial number of a day."""
    return bool(_SERIAL.fullmatch(text))


def is_in_full(text: str) -> bool:
    """Whether it has a day, a month and a year, all in figures."""
    return bool(_IN_FIGURES.search(text))


def if_certain(cells: list[str]) -> list[str | None]:
    """The dates of a column that has no role; none, if reading them would need a question."""
    texts = {text: without_remarks(text) for text in set(cells) if is_in_full(text)}
    try:
        day_first = reading.day_comes_first(texts.values())
        found = {text: as_iso(bare, day_first) for text, bare in texts.items()}
    except InputError:
        return []
    return list(map(found.get, cells))


def year_of(text: str) -> int | None:
    for day_first in (True, False):
        try:
            return int(as_iso(without_remarks(text), day_first)[:4])
        except InputError:
            continue
    return None


def without_remarks(text: str) -> str:
    found = _IN_FIGURES.search(text)
    return found[0] if found else text


def is_code(text: str) -> bool:
    """Such as 01-01-2996, 9999-99-99, 00/00/0000 or 1900-01-01."""
    year = re.search(r"(?<![0-9])[0-9]{4}(?![0-9])", text)
    return bool(year and not _FIRST_YEAR <= int(year[0]) <= _this_year() + _YEARS_AHEAD)


def _this_year() -> int:
    return datetime.date.today().year


def as_iso(text: str, day_first: bool | None) -> str:
    """Raises AmbiguousDate if the order matters and `day_first` is None."""
    if serial := _SERIAL.fullmatch(text):
        return (_DAY_ZERO + datetime.timedelta(int(serial[1]))).isoformat()
    date = reading.read_date(_YEAR.sub(r"\1", text), day_first)
    if date[:4] not in text and int(date[:4]) > _this_year() + 1:  # data are not from the future
        return f"{int(date[:4]) - 100}{date[4:]}"
    return date
