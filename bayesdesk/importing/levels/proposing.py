"""Which way round a table of counts by level is, and which of its columns has which role."""

import re
from itertools import islice, pairwise

from bayesdesk.blocks.fields import Column
from bayesdesk.importing import identifiers
from bayesdesk.importing.fixed.usual_headers import core
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.report import SheetChoices
from bayesdesk.importing.roles import ARM, Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import grades, words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.units import is_percentage

AT = "at_"  # before a column's number: the role of the patients at the level that heads it
_LONGEST = 60  # lines, in a table of counts
_WORD = re.compile(r"[^\W\d]{4}")
_LEVEL = Column(("label",), "Level", "text", "The name of this line's level.", required=True)
_ROW = Column(("label",), "Label", "text", "The name of the batch that this line belongs to.")
_ARMS = [
    Column((arm,), f"{name} patients", "count", "How many are at this level.", required=True)
    for arm, name in (("treatment", "Treated"), ("control", "Control"))
]
_SUMS = ("n", "all", "all patients", "patients")


def with_numbered_header(sheet: Sheet, choices: SheetChoices) -> SheetChoices:
    """A line such as “Group, 0, 1, 2, 3” heads the levels, though it looks like data."""
    if choices.one("header") or len(sheet.lines) > _LONGEST:
        return choices
    for number, line in islice(enumerate(sheet.lines, 1), 6):
        run = [int(cell) for cell in map(str.strip, line[1:]) if cell.isdecimal() and len(cell) < 3]
        if len(run) > 2 and {b - a for a, b in pairwise(run)} in ({1}, {-1}):
            return choices.saying(header=(str(number),))
        if sum(map(words.is_figure, map(str.strip, line))) > 1:
            break
    return choices


def _counts(table: SheetTable) -> list[int]:
    """The columns that are meant as counts. One with a bad cell is refused, not passed over."""
    return [index for index in range(len(table.headers)) if _is_counted(table, index)]


def _is_counted(table: SheetTable, index: int) -> bool:
    header, cells = table.headers[index], table.sample(index)
    is_share = is_percentage(header) and not any("(" in cell for cell in cells)
    if is_share or words.is_total(core(header)) or core(header) in _SUMS:
        return False
    is_level = grades.number_in(header) is not None or grades.ranks([header]) is not None
    has_figures = any(map(words.is_figure, cells)) and not identifiers.sort_of(table, index)
    return has_figures or (is_level and index > 0 and not any(map(_WORD.search, cells)))


def level_column(table: SheetTable) -> int:
    """Where each line is a level, the column that names it."""
    headers = enumerate(table.headers)
    return next((i for i, header in headers if grades.seem_ordered(header, table.sample(i))), 0)


def are_levels(headers: list[str]) -> bool:
    """Whether three or more headers are graded words, or the same word with different numbers."""
    known = [header for header in headers if not words.is_missing(header)]
    numbers = [grades.number_in(header) for header in known if not grades.is_death(header)]
    is_numbered = None not in numbers and len(set(numbers)) == len(numbers)
    return len(known) > 2 and (is_numbered or grades.ranks(known) is not None)


def likely_layout(table: SheetTable) -> str:
    """What a line is: a level or an arm, if the table is plainly one of counts, or a patient."""
    counts = _counts(table) if len(table.lines) <= _LONGEST and table.header_row else []
    heads = [table.headers[i] for i in counts if not words.is_missing(table.headers[i])]
    if are_levels(heads) and counts[0] > 0:
        return "arm"
    named = level_column(table)
    first, has_arms = table.sample(named), any(map(words.names_arms, table.headers[1:]))
    others = [index for index in counts if index != named]
    names_both = sum(_arm_of(table.headers[index]) != "" for index in others)
    is_each_once = len(set(first)) == len(first) > 1 and len(table.headers) <= 6
    if len(others) == 2 and is_each_once and (names_both or not has_arms):
        return "level"
    return "arm" if len(heads) > 1 and len(table.lines) == 2 and counts[0] > 0 else "patient"


def _arm_of(header: str) -> str:
    named = set(english(core(header)).split()) | {core(header)}
    return next((arm for arm in ("control", "treatment") if named & words.ARM_WORDS[arm]), "")


def by_level(table: SheetTable, said: dict[str, str]) -> Roles:
    """A line for each level, and a column for each arm."""
    found = {role: table.index_of(header) for role, header in said.items() if header}
    if "label" not in said and level_column(table) not in found.values():
        found["label"] = level_column(table)
    free = [index for index in _counts(table) if index not in found.values()]
    for index in list(free):
        if (arm := _arm_of(table.headers[index])) and arm not in (*said, *found):
            found[arm] = index
            free.remove(index)
    wanted = [arm for arm in words.ARM_WORDS if arm not in (*said, *found)]
    picks = dict(zip(wanted, free, strict=False)) if len(wanted) == len(free) else {}
    offered = {column.role: column for column in (_LEVEL, *_ARMS)}
    return Roles("level", offered, found | picks, frozenset(picks if len(picks) == 2 else ()))


def by_arm(table: SheetTable, said: dict[str, str]) -> Roles:
    """A line for each arm, and a column for each level."""
    found = {role: table.index_of(header) for role, header in said.items() if header}
    offered, counts = {ARM.role: ARM, _ROW.role: _ROW}, _counts(table)
    worded = [i for i in range(len(table.headers)) if i not in (*counts, *found.values())]
    worded = [
        i for i in worded if table.sample(i) and not any(map(words.is_figure, table.sample(i)))
    ]
    arms = [i for i in worded if words.names_arms(table.headers[i])] or worded[-1:]
    if arms and ARM.role not in said:
        found[ARM.role] = arms[0]
    labels = [i for i in worded if i not in found.values() and not identifiers.sort_of(table, i)]
    if labels and len(table.lines) > 2 and _ROW.role not in said:
        found[_ROW.role] = labels[0]
    for index in range(len(table.headers)):
        role = f"{AT}{index + 1}"
        if index in counts or role in found:
            offered[role] = Column((role,), f"At “{table.title(index)}”", "count")
            if role not in said and index not in found.values():
                found[role] = index
    return Roles("arm", offered, found)
