"""Reads the outcome, in one of the types that the kind declares: an event, number or category."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from bayesdesk.analysis.limits import MAX_COUNT
from bayesdesk.analysis.ordered_scales import OrderedScale
from bayesdesk.analysis.sheets import FreeColumns, Level, OutcomeType, Variable, Variables
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import NON_EVENTS
from bayesdesk.importing.values import amounts, columns, labels, numbers, ordered
from bayesdesk.importing.vocabulary import grades, words
from bayesdesk.language.reading import is_number
from bayesdesk.language.units import PLAIN, counted

Fields = dict[str, list[Any]]  # y, events, n and any further fields, for each line

_NAMELESS = ("y", "outcome", "events", "result", "status")
_TIMED = re.compile(r"(?:outcome|result|status)( (?:at|after|by|on) .+)", re.IGNORECASE)
_GRADES = 4  # different values; so few may be categories
_SAMPLE = 2000  # cells


class OutcomeColumn(NamedTuple):
    """The outcome, as it was read."""

    variable: Variable
    type: OutcomeType
    fields: Fields


class _Form(NamedTuple):
    noun: str
    read: Callable[
        [SheetLines, Variable, Variable], tuple[Variable, Fields]
    ]  # as headed, and as held
    in_words: Callable[
        [OutcomeColumn, list[Any], int], str
    ]  # with each known y, and all the patients


def read(lines: SheetLines, spec: FreeColumns, held: Variables | None) -> OutcomeColumn:
    """`held` is what the analysis has, if it has rows."""
    type = _type(lines, spec, spec.outcome_type(held.outcome_type) if held else None)
    if type.form != "event" and {"n", NON_EVENTS} & lines.cells.keys():
        raise InputError(f"{type.title} needs a row for each patient, and so no “Out of”.")
    headed = amounts.variable(lines.table, lines.origins[lines.roles.outcome])
    variable, fields = _FORMS[type.form].read(lines, headed, held.outcome if held else Variable(""))
    fields |= {column.role: columns.read(lines, column.role) for column in type.columns}
    return OutcomeColumn(variable, type, fields)


def _type(lines: SheetLines, spec: FreeColumns, held: OutcomeType | None) -> OutcomeType:
    """As she says; or else the first that suits the cells, and has just the further columns."""
    further = {c.role for each in spec.outcome_types for c in each.columns} & lines.cells.keys()
    usable = [each for each in spec.outcome_types if {c.role for c in each.columns} == further]
    form = "event" if lines.roles.outcome == "events" else _likely_form(lines, held)
    default = next((each.name for each in usable if each.form == form), "")
    if default and lines.roles.outcome == "events":
        return spec.outcome_type(default)
    titles = {each.name: each.title for each in spec.outcome_types}
    doubt = f"What sort of outcome is “{lines.header(lines.roles.outcome)}”?"
    found = spec.outcome_type(
        lines.report.settle("outcome", "It is", titles, default, doubt, topic="outcome")
    )
    if found not in usable:
        raise InputError(f"These columns do not suit the outcome's type, “{found.title}”.")
    return found


def _likely_form(lines: SheetLines, held: OutcomeType | None) -> str:
    missing = numbers.missing_in(lines, "y")
    cells = [cell for cell in lines.cells["y"] if cell not in missing]
    if not cells and "events" not in lines.cells and not held:
        raise InputError(f"“{lines.header('y')}” has no values, so it cannot be the outcome.")
    are_few = len(cells) <= 2 and all(map(is_number, cells))  # a patient or two more
    if held and (are_few or held.form == "category"):
        return held.form
    sample = cells[:: len(cells) // _SAMPLE + 1]
    if not held and grades.seem_ordered(lines.header("y"), list(dict.fromkeys(sample))):
        return "category"
    figures = [cell for cell in dict.fromkeys(sample) if cell[-1:].isdigit() or cell[:1].isdigit()]
    is_either = not amounts.are_amounts(sample) or len(set(map(words.meaning, figures))) <= 2
    return "event" if is_either else "number"


def _name(lines: SheetLines, headed: Variable) -> str:
    is_nameless = words.plain(headed.name) in _NAMELESS or not lines.table.header_row
    return "" if is_nameless else headed.name


def _read_numbers(lines: SheetLines, headed: Variable, held: Variable) -> tuple[Variable, Fields]:
    unit = amounts.drop_unit(lines, "y", headed.unit)
    y = amounts.read_column(lines, "y")
    _caution_about_grades(lines, y)
    return Variable(_name(lines, headed), unit), {"y": y}


def _read_categories(
    lines: SheetLines, headed: Variable, held: Variable
) -> tuple[Variable, Fields]:
    """Numbers stay as they are, and words are numbered from the best."""
    names = tuple(level for level in held.levels if isinstance(level, str))
    if held.levels and (not names or lines.table.is_exported):
        y = amounts.read_column(lines, "y")
        return Variable(_name(lines, headed), levels=held.levels), {"y": y}
    scale, places = ordered.read_column(lines, "y", OrderedScale(names) if names else None)
    is_numbered = all(name.removeprefix("-").isdecimal() for name in scale.levels)
    codes = [float(name if is_numbered else k) for k, name in enumerate(scale.levels, 1)]
    levels: tuple[Level, ...] = tuple(codes) if is_numbered else scale.levels
    y = [None if place is None else codes[place] for place in places]
    return Variable(_name(lines, headed), levels=levels), {"y": y}


def _read_events(lines: SheetLines, headed: Variable, held: Variable) -> tuple[Variable, Fields]:
    y: list[float | None] = [None] * len(lines.numbers)
    if "y" in lines.cells:
        y = list(map({True: 1.0, False: 0.0, None: None}.get, labels.read_column(lines, "y")))
    fields = _counts(lines, y) if {"n", NON_EVENTS} & lines.cells.keys() else {"y": y}
    return Variable(_event_name(lines, headed)), fields


def _event_name(lines: SheetLines, headed: Variable) -> str:
    """The name says which label is the event, where that is not just a yes."""
    name = _name(lines, headed)
    found = lines.report.labels["y"].labels if "y" in lines.report.labels else []
    events = [words.uncoded(label.spellings[0]) for label in found if label.value == "event"]
    if not events or list(map(words.meaning, events)) == [words.YES]:
        return name
    event = words.brief(" or ".join(events), 40)
    is_word = not words.is_figure(event) and words.meaning(event) != words.NO
    when = _TIMED.fullmatch(name)
    if is_word and (when or not name):
        return event + (when[1] if when else "")
    return f"{headed.name} = {event}"


def _caution_about_grades(lines: SheetLines, y: list[float | None]) -> None:
    values = set(y) - {None}
    if len(values) <= _GRADES < len(y) / 4 and not lines.report.choices.one("outcome"):
        lines.report.cautions.append(
            f"“{lines.header('y')}” has only {len(values)} different values, and is taken as a "
            "measurement. If they are categories, make it an ordered scale, or yes or no."
        )


def _counts(lines: SheetLines, y: list[float | None]) -> Fields:
    """With a yes or no in place of the events, all of a row's patients share that outcome."""
    roles = [role for role in ("events", "n", NON_EVENTS) if role in lines.cells]
    counts = {role: numbers.read_column(lines, role) for role in roles}
    columns.add_non_events(lines, counts)
    events = counts.get("events", y)
    found: list[tuple[Any, Any, Any]] = []
    for index, (own, some, n) in enumerate(zip(y, events, counts["n"], strict=True)):
        if "events" not in counts:
            if n is None:
                lines.refuse(index, "n", "A number of patients is needed.")
            own, some = None, None if own is None else n * int(own)
        if some is None or n is None:
            some = n = None
        elif own is not None:
            lines.refuse(index, "y", "A row holds either one outcome, or events and a total.")
        elif n > MAX_COUNT:
            lines.refuse(index, "n", f"A count can be at most {MAX_COUNT:,}.")
        elif some > n:
            lines.refuse(
                index, "events", f"There are more events ({some:,}) than patients ({n:,})."
            )
        found.append((own, some, n))
    return {key: [row[i] for row in found] for i, key in enumerate(("y", "events", "n"))}


def given(fields: Fields) -> list[Any]:
    """Each line's outcome or events; None if it has neither."""
    if "n" not in fields:
        return fields["y"]
    return [y if n is None else n for y, n in zip(fields["y"], fields["n"], strict=True)]


def noun(outcome: OutcomeColumn) -> str:
    """What the outcome is: “a measurement”."""
    return _FORMS[outcome.type.form].noun


def in_words(outcome: OutcomeColumn) -> str:
    """59 of 189 patients had the event (31%)."""
    known = [y for y in outcome.fields["y"] if y is not None]
    n = len(known) + sum(filter(None, outcome.fields.get("n", ())))
    return _FORMS[outcome.type.form].in_words(outcome, known, n) if n else "no outcomes yet"


def _events_in_words(outcome: OutcomeColumn, known: list[float], n: int) -> str:
    events = round(sum(known)) + sum(filter(None, outcome.fields.get("events", ())))
    return f"{events:,} of {counted(n, 'patient')} had the event ({events / n:.0%})"


def _numbers_in_words(outcome: OutcomeColumn, known: list[float], n: int) -> str:
    low, high = (PLAIN.number(end(known)) for end in (min, max))
    name = f"“{outcome.variable.name}”" if outcome.variable.name else "the outcome"
    return f"{counted(n, 'patient')}, {name} from {low} to {high} {outcome.variable.unit}".strip()


def _categories_in_words(outcome: OutcomeColumn, known: list[Any], n: int) -> str:
    return f"{counted(n, 'patient')} at {counted(len(set(known)), 'level')}"


_FORMS = {
    "event": _Form("a yes or no", _read_events, _events_in_words),
    "number": _Form("a measurement", _read_numbers, _numbers_in_words),
    "category": _Form("an ordered scale", _read_categories, _categories_in_words),
}
