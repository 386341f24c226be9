"""Reading numbers and dates as people type them. Fields and imported data share this.

The format is decided for a whole column at once. The machine's locale never decides it, but can
cast doubt: to someone who writes 0,25, the point in 12.500 marks thousands.
"""

import datetime
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache

from bayesdesk.errors import InputError
from bayesdesk.language.units import PLAIN, Unit

_SPACING = "[ '’\u00a0\u2009\u202f]"
_LARGEST = Decimal("1e300")


class Keyboard:
    """The habits of whoever is typing. The window says; a script has none."""

    writes_decimal_comma: Callable[[], bool] = staticmethod(lambda: False)


def _form(decimal_mark: str) -> re.Pattern[str]:
    group = f"(?:{_SPACING}|{re.escape(',' if decimal_mark == '.' else '.')})"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    point = f"[{decimal_mark}·]"  # a raised dot is a decimal point everywhere
    return re.compile(
        rf"[-+]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?"
    )


_FORMS = {mark: _form(mark) for mark in ".,"}
# Most numbers are this simple, and need none of the care below.
_SIMPLE = {mark: re.compile(rf"-?[0-9]{{1,20}}(?:[{mark}·][0-9]{{1,20}})?") for mark in ".,"}
# Not NFKC, which would also turn 10³ into 103.
_ASCII = str.maketrans("０１２３４５６７８９．，－＋−–‐∙⋅", "0123456789.,-+---··")
_SHAPE = str.maketrans("23456789", "11111111")


def _readings(text: str) -> dict[str, Decimal]:
    """What `text` means under each decimal mark that it fits."""
    text = text.strip().translate(_ASCII)
    found = {}
    for mark, form in _FORMS.items():
        if form.fullmatch(text):
            bare = re.sub(f"{_SPACING}|{re.escape(',' if mark == '.' else '.')}", "", text)
            found[mark] = Decimal(re.sub("[,·]", ".", bare))
    return found


def is_number(text: str) -> bool:
    return bool(_readings(text))


def one_of_each_shape(texts: list[str]) -> list[str]:
    """12.5 and 37.1 fit the same formats, so a long column needs only a few looked at."""
    return list(dict(zip(_shapes(texts), texts, strict=False)).values())


def by_shape(test: Callable[[str], bool], texts: list[str]) -> list[bool]:
    """A test of each text that does not depend on which digits it has, made once for each shape."""
    return list(map(cache(test), _shapes(texts))) if texts else []


def _shapes(texts: list[str]) -> list[str]:
    return "\0".join(texts).translate(_SHAPE).split("\0")


def depends_on_mark(text: str) -> bool:
    """Whether this is one number with a decimal point and another with a comma, as 1,250 is."""
    return len(set(_readings(text).values())) > 1


def is_doubtful(text: str) -> bool:
    """Whether she must say what she means by it. 1.250 is plain to those who write points."""
    return ("," in text or Keyboard.writes_decimal_comma()) and depends_on_mark(text)


def beyond_doubt(decimal: str) -> str:
    """A number with a decimal point, so that it reads back: 1.1250, if 1.125 would not."""
    return decimal + "0" * (decimal[-4:-3] == "." and is_doubtful(decimal))


def decimal_mark(texts: list[str]) -> str | None:
    """The mark that these numbers prove, if any do: 0,25 proves a comma and 1,250 nothing."""
    proofs = {}
    for text in one_of_each_shape(texts):
        if len(readings := _readings(text)) == 1:
            proofs[next(iter(readings))] = text
    if len(proofs) > 1:
        raise InputError(f"“{proofs['.']}” and “{proofs[',']}” use different decimal marks.")
    return next(iter(proofs), None)


def read_number(text: str, unit: Unit = PLAIN, mark: str | None = None) -> float:
    """A measurement, typed in `unit`, as it is stored."""
    if unit.link:
        natural = read_number(text, unit.unlinked, mark)
        if not unit.link.lower < natural < unit.link.upper:
            raise InputError(
                "A ratio must be more than 0. Type it as itself, and not its log."
                if unit.shows_ratio
                else "This must lie between 0% and 100%, and be neither."
            )
        return float(unit.link.to_z(natural))
    if mark and unit.factor == 1 and _SIMPLE[mark].fullmatch(text):
        return read_simple([text])[0]
    bare = text.strip().removesuffix(unit.suffix.strip()).removesuffix(unit.brief)
    readings = _valid_readings(bare, mark)
    if len(readings) > 1 and is_doubtful(bare):
        either = (beyond_doubt(f"{value.normalize():f}") for value in readings.values())
        raise InputError(f"“{text}” could be {' or '.join(either)}. Type which.")
    return float(next(iter(readings.values())) / Decimal(str(unit.factor)))


def are_simple(texts: Iterable[str], mark: str) -> bool:
    return all(map(_SIMPLE[mark].fullmatch, texts))


def read_simple(texts: list[str]) -> list[float]:
    """Numbers for which `are_simple` holds, several times faster than one by one."""
    joined = " ".join(texts).replace(",", ".").replace("·", ".")
    return list(map(float, joined.split()))


def read_one_in(text: str) -> float | None:
    """A proportion typed as 1 in 1000 or 1/1,000. None if it is not of that form."""
    match = re.fullmatch(r"(.+?)\s*(?:/|\bin\b|\bout of\b)\s*(.+)", text, re.IGNORECASE)
    if match is None:
        return None
    some, of = read_number(match[1]), read_count(match[2])
    if of == 0:
        raise InputError(f"“{text}” cannot be out of 0.")
    return some / of


def read_numbers(text: str, unit: Unit = PLAIN, mark: str | None = None) -> tuple[float, ...]:
    parts = split_numbers(text)
    mark = mark or decimal_mark(parts)
    return tuple(read_number(part, unit, mark) for part in parts)


def split_numbers(text: str) -> list[str]:
    """A list with semicolons, spaces, or commas and spaces between its numbers. A word stays with
    the number before it."""
    between = ";" if ";" in text else r",?\s+(?![^\W\d])"
    parts = re.split(between, text.strip().rstrip(","))
    parts = [part.strip() for part in parts if part.strip()]
    if len(parts) == 1 and parts[0].count(",") and not is_number(parts[0]):
        parts = parts[0].split(",")
    return parts


def read_count(text: str, mark: str | None = None) -> int:
    if text.isascii() and text.isdigit() and len(text) < 19:
        return int(text)
    readings = _valid_readings(text, mark)
    whole = [int(value) for value in readings.values() if value == value.to_integral_value()]
    if not whole or whole[0] < 0:
        raise InputError(f"“{text}” is not a count: it must be a whole number, 0 or more.")
    if len(set(whole)) > 1 and "." in text:
        raise InputError(f"“{text}” could be {whole[1]} or {whole[0]}. Type which.")
    return whole[0]


def _valid_readings(text: str, mark: str | None) -> dict[str, Decimal]:
    readings = {key: value for key, value in _readings(text).items() if mark in (None, key)}
    if not readings:
        raise InputError(f"“{text}” is not a number." if text.strip() else "A number is needed.")
    if any(abs(value) > _LARGEST for value in readings.values()):
        raise InputError(f"“{text}” is too large.")
    return readings


_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2})(?:[T ].*)?)?)?")
_COMPACT = re.compile(r"((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/. ]+([0-9]{1,2})[-/. ]+([0-9]{4}|[0-9]{2})(?: .*)?")


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """What these dates prove, if any do: 25/03/2026 proves it and 04/03/2026 nothing."""
    proofs = {}
    for text in texts:
        match = _YEAR_LAST.fullmatch(text.strip())
        if match and (int(match[1]) > 12) != (int(match[2]) > 12):
            proofs[int(match[1]) > 12] = text
    if len(proofs) > 1:
        raise InputError(f"“{proofs[True]}” has the day first but “{proofs[False]}” the month.")
    return next(iter(proofs), None)


class AmbiguousDate(InputError):
    """Settled by saying whether the day or the month comes first."""


def read_date(text: str, day_first: bool | None = None) -> str:
    """A date as it is stored: 2026-03-04, or 2026-03 or 2026 if that is all that is known."""
    text = text.strip()
    try:
        if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            parts = [int(part) for part in match.groups() if part]
        else:
            parts = _other_date(text, day_first)
        iso = datetime.date(*[*parts, 1, 1][:3]).isoformat()
    except (ValueError, OverflowError):
        raise InputError(f"“{text}” is not a date. Try 2026-03-04 or 4 Mar 2026.") from None
    return "-".join(iso.split("-")[: len(parts)])


def _other_date(text: str, day_first: bool | None) -> list[int]:
    match = _YEAR_LAST.fullmatch(text)
    if match and day_first is None:
        day_first = day_comes_first([text])
        if day_first is None and int(match[1]) != int(match[2]) and int(match[1]) <= 12:
            raise AmbiguousDate(
                f"“{text}” could have the day or the month first. Spell the month: 4 Mar 2026."
            )
    if match and len(match[3]) == 4:
        first_two = [int(match[1]), int(match[2])]
        return [int(match[3]), *(reversed(first_two) if day_first else first_two)]
    if text.isdigit() or re.fullmatch(r"[^\W\d]+\W+[0-9]{2}", text):
        raise ValueError  # 040326 could be in any order, and Mar-26 a day or a year

    from dateutil import parser  # only when needed: it would slow every start

    # dateutil fills in what is missing; two different fillings show what was really there.
    first, second = (
        parser.parse(text, default=filling, dayfirst=bool(day_first), ignoretz=True)
        for filling in (datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 2))
    )
    if first.year != second.year or first.month != second.month:
        raise ValueError
    if match and first.day != int(match[1 if day_first else 2]):
        raise ValueError  # dateutil swapped them to make it fit
    return [first.year, first.month] + ([first.day] if first.day == second.day else [])


def first_day(date: str) -> datetime.date:
    """The first day of a stored date."""
    return datetime.date.fromisoformat(date + "-01-01"[: 10 - len(date)])


def not_a_formula(text: str) -> str:
    """A spreadsheet would run text that starts with = + - or @, so it gets an apostrophe."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text


def without_apostrophe(text: str) -> str:
    """The text that `not_a_formula` was given."""
    return text[1:] if text[:1] == "'" and not_a_formula(text[1:]) == text else text
