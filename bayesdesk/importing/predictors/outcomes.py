"""Reads the outcome: a measurement, a yes or no, or the events among several patients."""

import re
from dataclasses import replace
from typing import Any

from bayesdesk.analysis.free_columns import Variable, Variables
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import MAX_COUNT
from bayesdesk.errors import InputError
from bayesdesk.importing.batches import add_non_events
from bayesdesk.importing.lines import Lines
from bayesdesk.importing.predictors import amounts, headers
from bayesdesk.importing.predictors.roles import FreeRoles
from bayesdesk.importing.roles import NON_EVENTS
from bayesdesk.importing.values import labels, numbers
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import is_number
from bayesdesk.language.units import PLAIN, counted

Fields = dict[str, list[Any]]  # y, events and n, for each line

_SORTS = {"binary": "Yes or no", "continuous": "A measurement"}
_NAMELESS = ("y", "outcome", "events", "result", "status")
_TIMED = re.compile(r"(?:outcome|result|status)( (?:at|after|by|on) .+)", re.IGNORECASE)
_GRADES = 4
_SAMPLE = 2000  # cells


def read(lines: Lines, kind: Kind[Any], held: Variables) -> tuple[Variable, bool, Fields]:
    """Its name and unit, whether it is binary, and its values."""
    assert isinstance(lines.roles, FreeRoles)
    role = lines.roles.outcome
    variable = headers.variable(lines.table, lines.origins[role])
    fields: Fields = {}
    is_binary = role == "events" or _is_binary(lines, held if kind.analysis.data else None)
    if not is_binary:
        if "n" in lines.cells:
            raise InputError("A measurement needs a row for each patient, and so no “Out of”.")
        variable = replace(variable, unit=amounts.drop_unit(lines, role, variable.unit))
        fields["y"] = amounts.read_column(lines, role)
        _caution_about_grades(lines, fields["y"])
    elif role == "y":
        as_numbers = {True: 1.0, False: 0.0, None: None}
        fields["y"] = list(map(as_numbers.get, labels.read_column(lines, role)))
    if {"n", NON_EVENTS} & lines.cells.keys():
        fields = _counts(lines, fields.get("y", [None] * len(lines.numbers)))
    return _named(lines, variable, is_binary), is_binary, fields


def _is_binary(lines: Lines, held: Variables | None) -> bool:
    missing = numbers.missing_in(lines, "y")
    cells = [cell for cell in lines.cells["y"] if cell not in missing]
    if not cells and "events" not in lines.cells and not held:
        raise InputError(f"“{lines.header('y')}” has no values, so it cannot be the outcome.")
    sample = cells[:: len(cells) // _SAMPLE + 1]
    figures = [cell for cell in dict.fromkeys(sample) if cell[-1:].isdigit() or cell[:1].isdigit()]
    is_binary = not amounts.are_amounts(sample) or len(set(map(words.meaning, figures))) <= 2
    if held and not held.is_binary and len(cells) <= 2 and all(map(is_number, cells)):
        is_binary = False  # a patient or two more
    default = "binary" if is_binary else "continuous"
    return lines.report.settle("outcome", "It is", _SORTS, default, topic="outcome") == "binary"


def _caution_about_grades(lines: Lines, y: list[float | None]) -> None:
    values = set(y) - {None}
    if len(values) <= _GRADES < len(y) / 4 and not lines.report.choices.one("outcome"):
        lines.report.cautions.append(
            f"“{lines.header('y')}” has only {len(values)} different values, and is taken as a "
            "measurement. If they are categories, make it yes or no, and say which are the event."
        )


def _counts(lines: Lines, y: list[float | None]) -> Fields:
    """With a yes or no in place of the events, all of a row's patients share that outcome."""
    roles = [role for role in ("events", "n", NON_EVENTS) if role in lines.cells]
    counts = {role: numbers.read_column(lines, role) for role in roles}
    add_non_events(lines, counts)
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


def _named(lines: Lines, variable: Variable, is_binary: bool) -> Variable:
    """The name says which label is the event, where that is not just a yes."""
    is_nameless = words.plain(variable.name) in _NAMELESS or not lines.table.header_row
    name = "" if is_nameless else variable.name
    if not is_binary:
        return Variable(name, variable.unit)
    found = lines.report.labels["y"].labels if "y" in lines.report.labels else []
    events = [words.uncoded(label.spellings[0]) for label in found if label.value == "event"]
    if not events or list(map(words.meaning, events)) == [words.YES]:
        return Variable(name)
    event = words.brief(" or ".join(events), 40)
    is_word = not words.is_figure(event) and words.meaning(event) != words.NO
    when = _TIMED.fullmatch(name)
    if is_word and (is_nameless or when):
        return Variable(event + (when[1] if when else ""))
    return Variable(f"{variable.name} = {event}")


def given(fields: Fields) -> list[Any]:
    """Each line's outcome or events; None if it has neither."""
    if "n" not in fields:
        return fields["y"]
    return [y if n is None else n for y, n in zip(fields["y"], fields["n"], strict=True)]


def in_words(variables: Variables, fields: Fields) -> str:
    """59 of 189 patients had the event (31%)."""
    known = [y for y in fields["y"] if y is not None]
    n = len(known) + sum(filter(None, fields.get("n", ())))
    if not n:
        return "no outcomes yet"
    patients, outcome = counted(n, "patient"), variables.outcome
    if variables.is_binary:
        events = round(sum(known)) + sum(filter(None, fields.get("events", ())))
        return f"{events:,} of {patients} had the event ({events / n:.0%})"
    low, high = (PLAIN.number(end(known)) for end in (min, max))
    name = f"“{outcome.name}”" if outcome.name else "the outcome"
    return f"{patients}, {name} from {low} to {high} {outcome.unit}".strip()
