"""The name and the unit that a header gives to a variable: “Weight (kg)” is Weight, in kg."""

import re
from itertools import count

from bayesdesk.analysis.free_columns import Variable
from bayesdesk.importing.layout import Table
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import without_apostrophe

PREFIX = "x."  # of a predictor's role, and so of its header in exported data

_LONGEST = 60  # characters of a name
_BRACKETS = re.compile(r"(.+?)\s*(?:\(([^()]+)\)|, (\S+))")
_ONE_UNIT = (
    r"(?:[kcdmµμunp]?(?:g|l|m|mol|eq|iu|u|s|gy|pa|v|cal)|mm ?hg|cm ?h2o|bpm|lbs?|oz|in|inches|"
    r"(?:sec|second|min|minute|h|hr|hour|d|day|wk|week|mo|month|y|yr|year|unit|point|cell|beat|"
    r"gram|pound)s?|pack.years|%|°[cf]?|[$£€]|[x×]? ?10(?:\^?\d+|[³⁶⁹]))[²³23]?"
)
_UNIT = re.compile(rf"/?{_ONE_UNIT}(?: ?/ ?(?:[\d.]+ ?)?{_ONE_UNIT})*", re.IGNORECASE)
_NOT_IN_NAMES = str.maketrans(
    ":[]（）", " ()()"
)  # colons and square brackets mark the parts of a term


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def is_export(table: Table) -> bool:
    return any(header.startswith(PREFIX) for header in table.headers)


def variable(table: Table, index: int) -> Variable:
    """Brackets that hold no unit, as in “BP (systolic)”, are part of the name."""
    name = _whole(table, index)
    if (match := _BRACKETS.fullmatch(name)) and is_unit(unit := (match[2] or match[3]).strip()):
        return Variable(match[1], unit)
    unit = "".join(table.units[index : index + 1]).strip("()[] ")
    return Variable(words.brief(name, _LONGEST), unit if is_unit(unit) else "")


def _whole(table: Table, index: int) -> str:
    header = without_apostrophe(table.title(index)).removeprefix(PREFIX)
    return " ".join(header.translate(_NOT_IN_NAMES).split()) or f"Column {index + 1}"


def variables(
    table: Table, known: tuple[Variable, ...], reserved: tuple[str, ...]
) -> list[Variable]:
    """One for each column, each with a name of its own. One that is `known` keeps its name."""
    found = [variable(table, index) for index in range(len(table.headers))]
    units: dict[str, set[str]] = {}
    for each in (*found, *known):
        units.setdefault(each.name.casefold(), set()).update(filter(None, [each.unit.casefold()]))
    spellings = {each.name.casefold(): each.name for each in known}
    own = {each.name for each in found}
    taken: set[str] = set()
    for index, each in enumerate(found):
        name, key = each.name, each.name.casefold()
        if each.unit and len(units[key]) > 1 and each not in _bare(known):  # pounds are not kg
            name = f"{name} ({each.unit})"
        elif name in reserved:
            name += " value"
        elif spellings.get(key, name) not in own:
            name = spellings[key]
        if name in taken:
            name = next(n for i in count(2) if (n := f"{name} {i}") not in taken | own)
        taken.add(name)
        found[index] = Variable(name, each.unit)
    return found


def _bare(known: tuple[Variable, ...]) -> list[Variable]:
    return [Variable(each.name, each.unit) for each in known]
