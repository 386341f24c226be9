"""Cells that hold several figures, as papers print them: 44/124 (35%) or 0.75 (0.55–1.02)."""

import re
from collections.abc import Mapping

from bayesdesk.blocks.fields import Column
from bayesdesk.importing.table import SheetTable

# The fields whose cells may bring others with them.
LEADS = ("events", "mean", "estimate")

_COUNT = r"\d(?:[\d.,'’\s]*\d)?"
_NUMBER = r"[-−–+]?(?:\d[\d.,·]*?)?[.,·]?\d+"
_SHARE = rf"(?P<share>{_NUMBER})\s*"
_LEVEL = rf"(?:(?P<level>{_NUMBER})\s*%\s*(?:C\.?I\.?|CrI)[\s:,=]*)?"
_ENDS = rf"{_LEVEL}(?P<lower>{_NUMBER})\s*(?:to|[-–—−;~]|,\s)\s*(?P<upper>{_NUMBER})"
_POINTED = r"[-−]?\d*[.·]\d+"  # with decimal points, a bare comma can part the two ends
_TIGHT = rf"(?P<lower>{_POINTED}),(?P<upper>{_POINTED})"
_OF = r"\s*(?:/|of|out of)\s*"

# A group's name is the field that it fills. "size" is n or exposure, and "spread" the SD or SE.
_FORMS = {
    "events": (
        rf"(?P<events>{_COUNT}){_OF}(?P<size>{_COUNT})\s*(?:[(\[]\s*{_SHARE}%?\s*[)\]])?",
        rf"{_SHARE}%\s*\(\s*(?P<events>{_COUNT}){_OF}(?P<size>{_COUNT})\s*\)",
    ),
    "estimate": tuple(
        rf"(?P<estimate>{_NUMBER})\s*[(\[]\s*{ends}\s*[)\]]" for ends in (_ENDS, _TIGHT)
    ),
    "lower": tuple(rf"[(\[]?\s*{ends}\s*[)\]]?" for ends in (_ENDS, _TIGHT)),
    "mean": (
        rf"(?P<mean>{_NUMBER})\s*(?:±|\+/-)\s*(?P<spread>{_NUMBER})",
        rf"(?P<mean>{_NUMBER})\s*\(\s*(?P<spread>{_NUMBER})\s*\)",
    ),
}
_PATTERNS = {key: [re.compile(f, re.IGNORECASE) for f in forms] for key, forms in _FORMS.items()}
_WITH_SHARE = re.compile(rf"(?P<count>{_COUNT})\s*[(\[]\s*{_SHARE}%?\s*[)\]]")
_SIZE_IN_HEADER = re.compile(rf"\bn\s*=\s*({_COUNT})", re.IGNORECASE)


def parts(column: Column, text: str) -> dict[str, str]:
    """The figures in a cell, by field. Empty if it is not that sort of cell."""
    key = str(column.place[-1])
    if text.isdigit():
        return {}
    for pattern in _PATTERNS.get(key, ()):
        if match := pattern.fullmatch(text):
            return {name: part for name, part in match.groupdict().items() if part}
    if column.form == "count" and (match := _WITH_SHARE.fullmatch(text)):
        return {key: match["count"], "share": match["share"]}
    return {}


def is_interval(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _PATTERNS["lower"])


def splits(column: Column, cells: list[str]) -> bool:
    """Whether some of these cells hold the figures of further roles."""
    return column.place[-1] in LEADS and any(parts(column, cell) for cell in cells)


def sibling(column: Column, roles: Mapping[str, Column], *keys: str) -> str | None:
    """The role, in the same arm as `column`, of the first of these fields that there is."""
    names = (".".join(map(str, (*column.place[:-1], key))) for key in keys)
    return next((name for name in names if name in roles), None)


def size_in_header(header: str) -> str:
    """A paper's table heads each arm like this: ECMO (n = 124)."""
    match = _SIZE_IN_HEADER.search(header)
    return match[1] if match else ""


def filled_by(
    table: SheetTable, roles: Mapping[str, Column], found: dict[str, int]
) -> dict[str, int]:
    """The further roles that the cells and headers of these columns fill."""
    more = {}
    for role, index in found.items():
        column = roles[role]
        keys = {key for cell in table.sample(index) for key in parts(column, cell)}
        if column.place[-1] in LEADS and size_in_header(table.headers[index]):
            keys.add("n")
        for key in sorted(keys):
            other = sibling(column, roles, *(("n", "exposure") if key == "size" else (key,)))
            if other and other not in found:
                more[other] = index
    return more
