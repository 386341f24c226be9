"""A row of data for each line of the table. A missing value is stored, and the row with it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import repeat
from typing import Any

from bayesdesk.analysis.free_columns import FreeColumns, Variable, Variables
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.errors import InputError
from bayesdesk.importing.layout import Table
from bayesdesk.importing.lines import Lines
from bayesdesk.importing.predictors import columns as predictors
from bayesdesk.importing.predictors import outcomes, treatment
from bayesdesk.importing.predictors.headers import PREFIX
from bayesdesk.importing.predictors.roles import FreeRoles
from bayesdesk.importing.readers.sheet import require_rows
from bayesdesk.importing.values import dates, labels
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted
from bayesdesk.progress import Progress, in_pieces, share

Columns = dict[str, list[Any]]  # a value for each line, by name


def require_room(table: Table, roles: FreeRoles, free: FreeColumns) -> None:
    """Before any cell is read."""
    size, lines = len(roles.predictors), len(table.lines)
    if size > free.most_predictors:
        raise InputError(f"That is {size:,} predictors. The limit is {free.most_predictors}.")
    require_rows(lines)
    if lines * (size + 1) > free.most_cells:
        raise InputError(
            f"{lines:,} rows of {size} predictors go past the limit of {free.most_cells:,} values."
        )


def read_rows(lines: Lines, kind: Kind[Any], progress: Progress) -> tuple[Rows, Variables, str]:
    """The rows, their variables, and the two in words."""
    roles, free = lines.roles, kind.free_columns
    assert isinstance(roles, FreeRoles) and free
    held = free.variables(kind.analysis)
    if not kind.analysis.data:  # what it had is forgotten along with its rows
        held = replace(held, predictors=(), treatment="")
    doubts: list[InputError] = []  # every column is read, so that she sees all there is to answer
    with _noting(doubts):
        outcome, is_binary, fields = outcomes.read(lines, kind, held)
    known = {PREFIX + each.name: each for each in held.predictors}
    found: dict[str, Variable] = {}
    x: Columns = {}
    for done, (role, index) in enumerate(roles.predictors.items()):
        progress(0.8 * done / len(roles.predictors))
        own = replace(roles.variables[index], name=role.removeprefix(PREFIX))
        with _noting(doubts):
            found[role], x[own.name] = predictors.read(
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
    report.figures["y"] = _what_they_are(lines, outcome, is_binary, list(found.values()))
    treated = report.treatment.removeprefix(PREFIX)
    variables = Variables(outcome, is_binary, tuple(found.values()), treated)
    rows = _rows(lines, kind, x, fields | _other_fields(lines), share(progress, 0.8, 1))
    return rows, variables, _in_words(lines, roles, variables, fields, x)


def _what_they_are(lines: Lines, outcome: Variable, is_binary: bool, found: list[Variable]) -> str:
    assert isinstance(lines.roles, FreeRoles)
    sort = "a count" if "events" in lines.cells else "a yes or no" if is_binary else "a measurement"
    unit = f", in {outcome.unit}" if outcome.unit else ""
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
    first, others = doubts[0], [d.header for d in doubts[1:] if isinstance(d, predictors.Coded)]
    if isinstance(first, predictors.Coded) and others:
        first.remedy += (
            f" Likewise for {words.quoted(others, 12)}; or answer for all of them with "
            "--value codes=categories or --value codes=numbers."
        )
    return first


def _other_fields(lines: Lines) -> Columns:
    found: Columns = {}
    if "date" in lines.cells:
        found["date"] = dates.read_column(lines, "date")
    if "label" in lines.cells:
        found["label"] = labels.read_texts(lines, "label")
    if "included" in lines.cells:
        found["included"] = [each is not False for each in labels.read_column(lines, "included")]
    return found


def _rows(lines: Lines, kind: Kind[Any], x: Columns, fields: Columns, progress: Progress) -> Rows:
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


def _in_words(
    lines: Lines, roles: FreeRoles, variables: Variables, fields: Columns, x: Columns
) -> str:
    if not x:
        lines.report.cautions.append("There are no predictors, so nothing is adjusted for.")
    text = f"{outcomes.in_words(variables, fields)}, with {counted(len(x), 'predictor')}"
    columns = [(lines.header(roles.outcome), outcomes.given(fields)), *x.items()]
    size = len(lines.numbers)
    if lacking := _note_missing(lines, columns):
        text += f"; {size - lacking:,} of the {size:,} rows are complete"
    return text


def _note_missing(lines: Lines, columns: list[tuple[str, list[Any]]]) -> int:
    """Returns how many rows lack a value."""
    gaps = {
        name: {index for index, value in enumerate(values) if value is None}
        for name, values in columns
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
