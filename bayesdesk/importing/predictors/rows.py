"""A row of data for each line of the table. A missing value is stored, and the row with it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import repeat
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import FreeColumns, Variable, Variables
from bayesdesk.errors import InputError
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.predictors import outcomes, sorts, treatment
from bayesdesk.importing.predictors.roles import PredictorRoles
from bayesdesk.importing.roles import PREFIX
from bayesdesk.importing.values import columns
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted
from bayesdesk.progress import Progress, in_pieces, share

Columns = dict[str, list[Any]]  # a value for each line, by name


def read_rows(
    lines: SheetLines, kind: Kind[Any], free: FreeColumns, progress: Progress
) -> tuple[Rows, Variables, str]:
    """The rows, their variables, and the two in words."""
    roles = lines.roles
    assert isinstance(roles, PredictorRoles)
    held = free.variables(kind.analysis)
    if not kind.analysis.data:  # what it had is forgotten along with its rows
        held = replace(held, predictors=(), treatment="")
    doubts: list[InputError] = []  # every column is read, so that she sees all there is to answer
    with _noting(doubts):
        outcome = outcomes.read(lines, free, held if kind.analysis.data else None)
    known = {PREFIX + each.name: each for each in held.predictors}
    found: dict[str, Variable] = {}
    x: Columns = {}
    for done, (role, index) in enumerate(roles.predictors.items()):
        progress(0.8 * done / len(roles.predictors))
        own = replace(roles.variables[index], name=role.removeprefix(PREFIX))
        with _noting(doubts):
            found[role], x[own.name] = sorts.read(
                lines, role, own, known.get(role), free.most_levels
            )
    report = lines.report
    with _noting(doubts):
        report.treatment = treatment.chosen(lines, roles, found, held)
    for role, each in found.items():
        is_treatment = role == report.treatment
        if is_treatment or len(each.levels) == 2:
            report.treatments[role] = each.name
        with _noting(doubts):  # one that is known keeps its reference, so she is not asked
            found[role] = treatment.with_reference(
                lines, role, each, is_treatment and role not in known
            )
    if doubts:
        raise _with_like_doubts(doubts)
    report.figures["y"] = _what_they_are(lines, outcome, list(found.values()))
    treated = report.treatment.removeprefix(PREFIX)
    variables = Variables(outcome.variable, outcome.type.name, tuple(found.values()), treated)
    rows = _rows(lines, kind, x, outcome.fields | _other_fields(lines), share(progress, 0.8, 1))
    return rows, variables, _in_words(lines, outcome, x)


def _what_they_are(
    lines: SheetLines, outcome: outcomes.OutcomeColumn, found: list[Variable]
) -> str:
    sort = "a count" if "events" in lines.cells else outcomes.noun(outcome)
    if outcome.variable.levels and "y" in lines.report.figures:  # which says its two ends
        sort = lines.report.figures["y"].rpartition("” is ")[2]
    unit = f", in {outcome.variable.unit}" if outcome.variable.unit else ""
    text = f"“{lines.header(lines.roles.outcome)}” is {sort}{unit}"
    amounts = [
        f"{each.name} ({each.unit})" if each.unit else each.name
        for each in found
        if not each.levels
    ]
    are = "are amounts" if amounts[1:] else "is an amount"
    return text + f"; {words.quoted(amounts)} {are}" * bool(amounts)


@contextmanager
def _noting(doubts: list[InputError]) -> Iterator[None]:
    try:
        yield
    except InputError as doubt:
        doubts.append(doubt)


def _with_like_doubts(doubts: list[InputError]) -> InputError:
    first, others = doubts[0], [d.header for d in doubts[1:] if isinstance(d, sorts.Coded)]
    if isinstance(first, sorts.Coded) and others:
        first.remedy += (
            f" Likewise for {words.quoted(others, 12)}; or answer for all of them with "
            "--value codes=categories or --value codes=numbers."
        )
    return first


def _other_fields(lines: SheetLines) -> Columns:
    roles = [role for role in ("date", "label", "included") if role in lines.cells]
    found: Columns = {role: columns.read(lines, role) for role in roles}
    if "included" in found:
        found["included"] = [each is not False for each in found["included"]]
    return found


def _rows(
    lines: SheetLines, kind: Kind[Any], x: Columns, fields: Columns, progress: Progress
) -> Rows:
    row_type: Any = type(kind.blank_row())
    source, size = lines.table.sheet.source, len(lines.numbers)
    values = zip(*x.values(), strict=True) if x else repeat((), size)
    names, rows = tuple(x), []
    pairs = zip(values, zip(*fields.values(), strict=True), strict=True)
    for piece in in_pieces(pairs, size, progress):
        rows += [
            row_type(x=dict(zip(names, cells)), source=source, **dict(zip(fields, own)))  # noqa: B905
            for cells, own in piece
        ]
    return tuple(rows)


def _in_words(lines: SheetLines, outcome: outcomes.OutcomeColumn, x: Columns) -> str:
    if not x:
        lines.report.cautions.append("There are no predictors, so nothing is adjusted for.")
    text = f"{outcomes.in_words(outcome)}, with {counted(len(x), 'predictor')}"
    needed = [(lines.header(lines.roles.outcome), outcomes.given(outcome.fields)), *x.items()]
    needed += [(lines.header(c.role), outcome.fields[c.role]) for c in outcome.type.columns]
    size = len(lines.numbers)
    if lacking := _note_missing(lines, needed):
        text += f"; {size - lacking:,} of the {size:,} rows are complete"
    return text


def _note_missing(lines: SheetLines, needed: list[tuple[str, list[Any]]]) -> int:
    """Returns how many rows lack a value."""
    gaps = {
        name: {index for index, value in enumerate(values) if value is None}
        for name, values in needed
        if None in values
    }
    if not gaps:
        return 0
    rows = sorted(set().union(*gaps.values()))
    worst = Counter({name: len(each) for name, each in gaps.items()}).most_common()
    each = ", ".join(f"“{name}” in {size:,}" for name, size in worst[:8]) + ", …" * (len(worst) > 8)
    which = words.rows_listed([lines.numbers[index] for index in rows])
    text = f"Kept but not counted, for a missing value: {which}. Missing are {each}."
    if len(rows) > len(lines.numbers) / 5:
        lines.report.cautions.append(text)
    else:
        lines.report.note(text)
    return len(rows)
