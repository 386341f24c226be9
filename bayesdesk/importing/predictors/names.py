"""What predictors are called, and several named at once: ch001..ch050, or a pattern with * or ?."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import count

from bayesdesk.analysis.sheets import Variable
from bayesdesk.importing.roles import PREFIX
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import amounts


def is_export(table: SheetTable) -> bool:
    """Whether the table is a regression's own export."""
    return any(header.startswith(PREFIX) for header in table.headers)


def variables(
    table: SheetTable, known: tuple[Variable, ...], reserved: tuple[str, ...]
) -> list[Variable]:
    """One for each column, each with a name of its own. One that is `known` keeps its name."""
    found = [amounts.variable(table, index) for index in range(len(table.headers))]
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


EVERY = "*"


def is_several(table: SheetTable, text: str) -> bool:
    """Whether the text is a range or pattern, and not one header."""
    return text not in table.headers and any(sign in text for sign in ("*", "?", ".."))


def columns_named(table: SheetTable, text: str) -> Sequence[int]:
    """The indexes of the columns that a header, range or pattern names."""
    if not is_several(table, text):
        return table.matching(text)
    if ".." in text:
        first, last = sorted(table.index_of(end.strip()) for end in text.split("..", 1))
        return range(first, last + 1)
    pattern = text.casefold().replace("[", "[[]")
    return [i for i, header in enumerate(table.headers) if fnmatchcase(header.casefold(), pattern)]
