"""Rows of data from a table in which each line is a patient, as the kind's `PatientSheet` says."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from bayesdesk.analysis.kind import MAX_STEPS, Kind
from bayesdesk.analysis.limits import MAX_ROWS
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import PatientSheet
from bayesdesk.errors import InputError
from bayesdesk.figures.axes import round_step
from bayesdesk.importing import identifiers
from bayesdesk.importing.fixed import steps
from bayesdesk.importing.fixed.steps import Step
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import CENTRE
from bayesdesk.importing.values import columns, labels, numbers
from bayesdesk.importing.vocabulary import words
from bayesdesk.language import strata
from bayesdesk.language.units import counted
from bayesdesk.progress import Progress, in_pieces, share

# The fields that name a step, and the indexes of its patients' lines.
Group = tuple[dict[str, Any], Sequence[int]]


def read_patients(
    lines: SheetLines,
    kind: Kind[Any],
    sheet: PatientSheet,
    progress: Progress,
    known: Mapping[str, list[Any]] | None = None,
) -> Rows:
    """Groups the patients into steps, and has the kind add up each. `known` are read already."""
    values = dict(known or {})
    own = [c for c in sheet.columns if c.role in lines.cells and c.role not in ("label", *values)]
    for done, column in enumerate(own):
        progress(0.2 * done / len(own))
        values[column.role] = columns.read(lines, column.role)
        if len(column.choices) == 2:
            lines.report.figures[column.role] = f"“{lines.header(column.role)}” is a yes or no"
    arms = steps.read_arms(lines, kind) if "arm" in lines.cells else None
    progress(0.3)
    days = columns.read(lines, "date") if "date" in lines.cells else None
    progress(0.4)
    _check_amounts(lines, values)
    everyone = _everyone(lines, values, arms)
    if sheet.derived:
        values |= sheet.derived(values)
    if arms is not None and sheet.with_arm:
        values["arm"], arms = arms, None

    def added_up(indexes: Sequence[int]) -> Any:
        cells = {role: [each[i] for i in indexes] for role, each in values.items()}
        try:
            part = sheet.add_up(cells)
        except InputError as error:
            lines.refuse(indexes[0], ".".join(map(str, error.place)), error.message)
        if part is None:
            lines.report.left_out |= {lines.numbers[i]: "with a missing value" for i in indexes}
        return part

    groups = _by_factors(lines, sheet, everyone) or _groups(lines, everyone, days, sheet.row_each)
    found = []
    for piece in in_pieces(groups, len(groups), share(progress, 0.5, 0.8)):
        for fields, indexes in piece:
            named = len(fields)
            if arms is None:
                fields |= added_up(indexes) or {}
            else:
                if (treated := [i for i in indexes if arms[i]]) and (part := added_up(treated)):
                    fields["treatment"] = part
                if (others := [i for i in indexes if not arms[i]]) and (part := added_up(others)):
                    fields["control"] = part
            if len(fields) > named:
                found.append(Step(indexes[0], fields))
    return steps.to_rows(found, lines, kind, share(progress, 0.8, 1))


def _check_amounts(lines: SheetLines, values: dict[str, list[Any]]) -> None:
    """Once it is added to the others, one patient's negative time would never be noticed."""
    for index, time in enumerate(values.get("exposure", ())):
        if time is not None and time < 0:
            lines.refuse(index, "exposure", "The time at risk cannot be negative.")


def _everyone(
    lines: SheetLines, values: dict[str, list[Any]], arms: list[bool | None] | None
) -> Sequence[int]:
    """The index of a line for each patient who can be counted."""
    everyone: Sequence[int] = range(len(lines.numbers))
    left_out = lines.report.left_out
    if arms is not None and None in arms:
        left_out |= {lines.numbers[i]: "in neither group" for i in everyone if arms[i] is None}
        everyone = [index for index in everyone if arms[index] is not None]
    for role, column in values.items():
        own = lines.roles.offered[role]
        if own.form != "choice" and not own.optional and None in column:
            cells = lines.cells[role]
            texts = [cells[index] for index in everyone if column[index] is None]
            lines.report.note(
                f"“{lines.header(role)}” is missing for {counted(len(texts), 'patient')}, "
                f"not counted in the answer: {words.quoted(list(dict.fromkeys(texts)))}."
            )
    if "count" not in lines.cells:
        return everyone
    counts = numbers.read_column(lines, "count")
    if None in counts:
        lines.refuse(counts.index(None), "count", "A number of patients is needed.")
    if sum(counts) > MAX_ROWS:
        raise InputError(f"That is more than {MAX_ROWS:,} patients. Import them as batches.")
    return list(chain.from_iterable(repeat(index, counts[index]) for index in everyone))


def _groups(
    lines: SheetLines, everyone: Sequence[int], days: list[str | None] | None, row_each: bool
) -> list[Group]:
    """The steps of the timeline. With dates, they are in order of date, and the undated last."""
    if "label" in lines.cells:
        return _by_name(lines, "label", everyone)
    by = "patient" if row_each else _grouping(lines, len(everyone), days)
    if by == CENTRE.role:
        return _by_name(lines, by, everyone)
    if days and by in ("date", "month"):
        members = defaultdict(list)
        length = 10 if by == "date" else 7
        short = {day: day and day[:length] for day in set(days)}
        for index in everyone:
            members[short[days[index]]].append(index)
        order = sorted(members, key=lambda day: day or "~")
        return [
            ({"date": day} if day else {"label": strata.NO_DATE}, members[day]) for day in order
        ]
    if days:
        everyone = sorted(everyone, key=lambda index: days[index] or "~")
    size = {"patient": 1, "all": max(len(everyone), 1)}.get(by) or int(by)
    groups: list[Group] = []
    for start in range(0, len(everyone), size):
        indexes = everyone[start : start + size]
        fields: dict[str, Any] = {"date": days[indexes[-1]]} if days else {}
        if size > 1:
            fields["label"] = strata.run_of_patients(start + 1, start + len(indexes))
        groups.append((fields, indexes))
    return groups


def _by_factors(lines: SheetLines, sheet: PatientSheet, everyone: Sequence[int]) -> list[Group]:
    """A row for each label of each factor. A patient without one is in no row of that factor."""
    found: list[Group] = []
    for role in (column.role for column in sheet.factors if column.role in lines.cells):
        known = [index for index in everyone if not words.is_missing(lines.cells[role][index])]
        if unknown := len(everyone) - len(known):
            lines.report.note(
                f"“{lines.header(role)}” is missing for {counted(unknown, 'patient')}."
            )
        named = sorted(_by_name(lines, role, known), key=lambda group: group[0]["label"])
        found += [(fields | {"factor": lines.header(role)}, some) for fields, some in named]
    return found


def _by_name(lines: SheetLines, role: str, everyone: Sequence[int]) -> list[Group]:
    """A row for each centre or group. They may differ in baseline and allocation."""
    header, members = lines.header(role), defaultdict(list)
    texts = dict(zip(lines.cells[role], labels.read_texts(lines, role), strict=True))
    names: dict[str, str] = {}
    for number, (text, name) in enumerate(texts.items(), 1):
        name = f"{header} {name}" if words.is_figure(name) else name
        name = (
            f"{strata.MATCHED_SET.capitalize()} {number}"
            if identifiers.is_matching(header)
            else name
        )
        name = f"No {header.lower()}" if words.is_missing(text) else name
        texts[text] = names.setdefault(name.casefold(), name)
    for index in everyone:
        members[texts[lines.cells[role][index]]].append(index)
    lines.report.note(f"Each “{header}” has a row of its own, so that they are not added up.")
    return [({"label": name}, indexes) for name, indexes in members.items()]


def _grouping(lines: SheetLines, patients: int, days: list[str | None] | None) -> str:
    """By default, as fine as it can be while the timeline still shows every step."""
    size = int(round_step(max(patients / MAX_STEPS, 1)))
    default = "patient" if size == 1 else str(size)
    if days and any(days):
        default = "date" if len(set(days)) <= MAX_STEPS else "month"
    if "count" in lines.cells and not days:
        default = "all"  # a table of counts has no order in time
    has_centres = CENTRE.role in lines.cells
    if has_centres and len(set(lines.cells[CENTRE.role])) > 1:
        default = CENTRE.role
    sizes = {size, *(each for each in (5, 10, 20, 50, 100, 1000) if each < patients)}
    said = lines.report.choices.one("steps")
    sizes |= {int(said)} if said.isdecimal() and len(said) < 10 else set()
    options = {"patient": "Each patient"}
    options |= {CENTRE.role: f"Each {lines.header(CENTRE.role).lower()}"} if has_centres else {}
    options |= {"date": "Each date", "month": "Each month"} if days else {}
    options |= {str(each): f"Every {each:,} patients" for each in sorted(sizes) if each > 1}
    options |= {"all": "All together"} | ({"1": "Each patient"} if said == "1" else {})
    return lines.report.settle("steps", "One step for", options, default)
