"""Makes one line of a patient's several lines, so that visits are never counted as patients."""

import math
import re
from collections import defaultdict
from itertools import chain
from statistics import fmean

from bayesdesk.importing import identifiers
from bayesdesk.importing.formats.sheet import stored_number
from bayesdesk.importing.grain import occasions
from bayesdesk.importing.identifiers import Identifier
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import ARM, CENTRE
from bayesdesk.importing.values import amounts, labels, numbers
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted, listed

_WAYS = {
    "first": "The first value",
    "last": "The last value",
    "mean": "The mean",
    "change": "The change",
    "any": "An event at any visit",
    "sum": "The sum",
    "separate": "Every row: they are different patients",
}
_PARTS = (Identifier.PART_OF_NAME, Identifier.BIRTH)  # that together tell patients apart
_PADDED = re.compile(r"0\d+")
_MOST_OCCASIONS = 12  # that are offered one by one

Patients = list[list[int]]  # the indexes of each one's lines


def patient_column(lines: SheetLines) -> int | None:
    """The column that tells one patient from another."""
    table, used = lines.table, set(lines.origins.values())
    found = {
        index: sort
        for index, sort in identifiers.in_table(table).items()
        if index not in used and _varies(lines, index)
    }
    # An “id” that never repeats may number only the rows, so a record number comes before it.
    for sort in identifiers.KEYS:
        if columns := [index for index in found if found[index] is sort]:
            records = [index for index in found if found[index] is Identifier.RECORD]
            numbers_rows = sort is Identifier.ID and identifiers.counts_up(table.sample(columns[0]))
            return records[0] if numbers_rows and records else columns[0]
    parts = [index for index in found if found[index] in _PARTS]
    firsts = table.sample(parts[0]) if parts and found[parts[0]] is _PARTS[0] else []
    if parts[1:] or len(set(firsts)) < 0.6 * len(firsts):  # by itself, one may recur by chance
        return parts[0]
    # Whatever its header: a first column in which each value recurs once at each visit.
    occasion = occasions.column(lines)
    if occasion is None:
        return None
    for index in range(min(len(table.headers), 2)):
        if index in (*used, occasion) or identifiers.centre_rank(table, index) is not None:
            continue
        pairs = [(line[index], line[occasion]) for line in lines.raw[:5000]]
        if len(set(pairs)) == len(pairs) and 2 < len({own for own, _ in pairs}) < 0.6 * len(pairs):
            return index
    return None


def _varies(lines: SheetLines, index: int) -> bool:
    """A “Study ID” that is the same throughout is the study's."""
    known = (cell for line in lines.raw if not words.is_missing(cell := line[index].strip()))
    first = next(known, None)
    return any(cell != first for cell in known)


def names_in(lines: SheetLines, key: int) -> list[str]:
    """Who each line is. A surname needs the rest of the name, and the date of birth."""
    sorts = identifiers.in_table(lines.table)
    if sorts.get(key) not in _PARTS:
        firsts = lines.table.sample(key)
        # A spreadsheet turns 007 into 7 in some cells and not in others.
        is_uneven = len(set(map(len, firsts))) > 1 and any(map(_PADDED.fullmatch, firsts))
        names = lines.column(key)
        return [name.lstrip("0") or name for name in names] if is_uneven else names
    parts = [lines.column(index) for index in sorts if sorts[index] in _PARTS]
    return [" ".join(each).strip() for each in zip(*parts, strict=True)]


def join(lines: SheetLines, key: int, names: list[str], outcome: str) -> None:
    """`names` is what column `key` says in each line."""
    joined = "".join(names)
    is_one_case = joined in (joined.upper(), joined.lower())  # which is quick to see
    if len(set(names if is_one_case else map(str.casefold, names))) == len(names):
        return
    patients, header = _patients(lines, names), lines.table.title(key)
    if len(patients) == len(names):
        return
    known = {role: _known(lines, role) for role in lines.cells}
    repeated = [own for own in patients if own[1:]]
    # Two rows of 1 event in 30 days are two spells, however alike they are.
    count = len if "exposure" in lines.cells else lambda cells: len(set(map(words.meaning, cells)))
    differing = [
        role
        for role, cells in known.items()
        if role not in ("date", CENTRE.role)
        and any(count([cells[i] for i in own if cells[i]]) > 1 for own in repeated)
        and (role != ARM.role or any(len({cells[i] for i in own} - {""}) > 1 for own in repeated))
    ]
    size = f"the {len(names):,} rows are {counted(len(patients), 'patient')}, by “{header}”"
    way, visits = "first", _visits(lines, repeated)
    is_sure = identifiers.sort_of(lines.table, key) in identifiers.KEYS[:3]
    if len(repeated) < len(patients) / 5 and any(
        _may_be_two(lines, own, known[outcome]) for own in repeated
    ):
        is_sure = False
    if differing or not is_sure or lines.report.choices.one("repeats"):
        example = [lines.numbers[index] for index in repeated[0]]
        way = _ask(lines, size, example, differing, outcome, visits)
    if way == "separate":
        lines.report.each_row = f"Each row is a patient, as you said, though “{header}” repeats."
        return
    if differing and way in ("first", "last", "change"):
        occasions.put_in_order(lines, repeated, visits)
    _merge(lines, patients, known, way, outcome, visits)
    taken = _WAYS[way].lower() if way in _WAYS else f"visit “{way}”"
    taken += " from first to last" * (way == "change")
    used = f"Each gives {taken}" if differing else "Their rows are joined"
    lines.report.each_row = f"Each row is a visit or form: {size}. {used}."


def _may_be_two(lines: SheetLines, own: list[int], outcomes: list[str]) -> bool:
    """Where few numbers recur, two whole rows that differ may be two patients and a slip."""
    return len({tuple(lines.raw[index]) for index in own if outcomes[index]}) > 1


def _patients(lines: SheetLines, names: list[str]) -> Patients:
    """Centres that each number their patients from 1 share no patients."""
    keys: list[object] = [
        index if words.is_missing(name) else words.meaning(name) for index, name in enumerate(names)
    ]
    table = lines.table
    centres = [
        i for i in range(len(table.headers)) if identifiers.centre_rank(table, i) is not None
    ]
    if centres and all(places := lines.column(centres[0])):
        local = list(zip(keys, places, strict=True))
        if len(set(local)) > 1.3 * len(set(keys)):  # more than a few transfers would explain
            lines.report.note(f"Patients are numbered afresh in each “{table.title(centres[0])}”.")
            keys = list(local)
    found = defaultdict(list)
    for index, each in enumerate(keys):
        found[each].append(index)
    return list(found.values())


def _known(lines: SheetLines, role: str) -> list[str]:
    """The cells, with a blank for each that is missing."""
    missing = numbers.missing_in(lines, role) - ({"-"} if "+" in lines.cells[role] else set())
    return ["" if cell in missing else cell for cell in lines.cells[role]]


def _visits(lines: SheetLines, repeated: Patients) -> list[str]:
    """What each line's visit is called, if a column says so."""
    index = occasions.column(lines)
    cells = [] if index is None else lines.column(index)
    tells_apart = cells and all(len({cells[i] for i in own}) == len(own) for own in repeated)
    return cells if tells_apart else []


def _ask(
    lines: SheetLines,
    size: str,
    example: list[int],
    differing: list[str],
    outcome: str,
    visits: list[str],
) -> str:
    ways = ["first", "last"]
    if outcome in differing and ARM.role not in differing:  # in a crossover, each has both arms
        cells = [cell for cell in lines.survey(outcome).texts if not words.is_missing(cell)]
        column = lines.roles.offered[outcome]  # with choices and a number's form, it may be either
        is_either = column.form == "choice" or len(cells) <= 2 or not amounts.are_amounts(cells)
        if len(column.choices) == 2 and is_either:
            ways.append("any")
        elif column.is_numeric:
            ways += ["mean", "change"]
    if "exposure" in lines.cells and ARM.role not in differing:
        ways = ["sum", "first", "last"]
    options = {way: _WAYS[way] for way in ways}
    if len(called := dict.fromkeys(filter(None, visits))) <= _MOST_OCCASIONS:
        options |= {name: f"Only visit “{words.brief(name, 30)}”" for name in called if differing}
    rows = listed([f"{number:,}" for number in example], 5)
    doubt = f"Some patients have several rows: {size}. For example, rows {rows} are one patient."
    if differing:
        doubt += f" Their rows differ in {words.quoted([lines.header(r) for r in differing])}."
    options["separate"] = _WAYS["separate"]
    return lines.report.settle(
        "repeats",
        "Of each patient, use",
        options,
        "",
        f"{doubt} Which is to be used?",
        rows=example,
    )


def _merge(
    lines: SheetLines,
    patients: Patients,
    known: dict[str, list[str]],
    way: str,
    outcome: str,
    visits: list[str],
) -> None:
    """Each patient's values go into the line that her outcome comes from."""
    cells = known[outcome]
    usable = [[index for index in own if cells[index]] for own in patients]
    if way == "last":
        usable = [own[::-1] for own in usable]
    elif way == "any":
        events = labels.read_column(lines, outcome)
        usable = [sorted(own, key=lambda index: not events[index]) for own in usable]
    elif way not in _WAYS:
        usable = [[index for index in own if visits[index] == way] for own in usable]
    worked_out = (
        _worked_out(lines, usable, way, outcome) if way in ("mean", "change", "sum") else {}
    )
    kept = [(some or own)[0] for some, own in zip(usable, patients, strict=True)]
    for role, column in known.items():
        merged = lines.cells[role]
        for index, own, some in zip(kept, patients, usable, strict=True):
            if role == outcome:
                merged[index] = merged[index] if some or not column[index] else ""
            elif not column[index]:
                others = reversed(own) if way == "last" else own
                merged[index] = next(filter(None, map(column.__getitem__, others)), merged[index])
    for role, texts in worked_out.items():
        lines.worked_out.add(role)
        for index, text in zip(kept, texts, strict=True):
            lines.cells[role][index] = text
    lines.remove(set(chain.from_iterable(patients)) - set(kept))


def _worked_out(
    lines: SheetLines, usable: Patients, way: str, outcome: str
) -> dict[str, list[str]]:
    """The cells that take the place of each patient's own, by role."""
    roles = [outcome, *["exposure"] * (way == "sum")]
    columns = [numbers.read_column(lines, role) for role in roles]
    found: dict[str, list[str]] = {role: [] for role in roles}
    for own in usable:
        complete = [index for index in own if all(each[index] is not None for each in columns)]
        for role, column in zip(roles, columns, strict=True):
            values = [column[index] for index in complete]
            if len(values) < (2 if way == "change" else 1):
                found[role].append("")
            elif way == "change":
                found[role].append(stored_number(round(values[-1] - values[0], 12)))
            else:
                found[role].append(stored_number((fmean if way == "mean" else math.fsum)(values)))
    return found
