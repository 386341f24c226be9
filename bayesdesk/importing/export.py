"""Data and results as CSV or xlsx. Her text stays text: it can never become a formula."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.quantity import chance_of
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.sheets import spec_of
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.importing.roles import INCLUDED
from bayesdesk.importing.table import CONTINUED
from bayesdesk.importing.vocabulary.units import time_in
from bayesdesk.language.reading import not_a_formula
from bayesdesk.progress import Progress, in_pieces, share, unwatched
from bayesdesk.project import paths

Line = list[str | float | None]

_RESULTS = (
    "prior", "quantity", "unit", "median", "mean", "sd", "level", "lower", "upper", "statement",
    "probability",
)  # fmt: skip
_LONGEST_CELL = 32_767  # characters, in xlsx
_MOST_VALUES = 1200  # each takes up to 26 characters


def data_lines(kind: Kind[Any]) -> Iterator[Line]:
    """Headed by the names of the roles, so that it can be imported again as it is.

    It also says what a new analysis would otherwise assume wrongly: that its rows are separate
    studies, their measure, and the unit of time.
    """
    columns, analysis, spec = kind.all_columns(), kind.analysis, spec_of(kind)
    headers = [column.role for column in columns]
    if spec.row_type.published and spec.row_type.separate:
        headers[0] = "study"
    if time_in(unit := spec.option(analysis, "exposure_unit")):
        headers = [f"{h} ({unit})" if h.endswith("exposure") else h for h in headers]
    if unit := spec.option(analysis, "time_unit"):
        headers = [f"{h} ({unit})" if h == "time" else h for h in headers]
    measure = spec.option(analysis, "measure")
    unusual = [measure.replace("_", " ")] * (measure != spec.option(kind.new(), "measure"))
    yield [*headers, *["measure"] * len(unusual), INCLUDED.role]
    for row in analysis.data:
        values = [paths.get(row, column.place) for column in columns]
        longest = max((len(each) for each in values if isinstance(each, tuple)), default=0)
        yield [*map(_cell, columns, _part(values, 0)), *unusual, _cell(INCLUDED, row.included)]
        for start in range(_MOST_VALUES, longest, _MOST_VALUES):
            yield [*map(_cell, columns, _part(values, start)), *unusual, CONTINUED]


def _part(values: list[Any], start: int) -> list[Any]:
    """More values than a cell can hold go on in further lines, which have nothing else."""
    return [
        each[start : start + _MOST_VALUES] if isinstance(each, tuple) else None if start else each
        for each in values
    ]


def _cell(column: Column, value: Any) -> str | float | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return "; ".join(map(repr, value))
    if isinstance(value, float) and column.unit.factor != 1:
        return float(f"{value * column.unit.factor:.15g}")
    return value


def result_lines(kind: Kind[Any], progress: Progress = unwatched) -> list[Line]:
    """A line for each prior and quantity, unrounded, in the units of the window."""
    result, analysis = Result(kind), kind.analysis
    lines: list[Line] = [[*_RESULTS]]
    for index, prior in enumerate(result.priors):
        if problem := result.problem(index):
            raise InputError(f"“{prior.prior.name}” has no answer. {problem.message}")
        for name, quantity in kind.quantities.items():
            progress(index / len(result.priors))
            if (summary := prior.summary(name, result.rows)) is None:
                continue
            # The mean and SD of a log would not be those of the ratio that is shown.
            moments = (None, None) if quantity.unit.link else summary.moments
            median, mean, sd, lower, upper = (
                None if x is None or not math.isfinite(x) else quantity.unit.shown(float(x))
                for x in (summary.median, *moments, *summary.interval)
            )
            start: Line = [prior.prior.name, quantity.label, quantity.unit.suffix.strip()]
            start += [median, mean, sd, analysis.level, lower, upper]
            claims = [[claim.words, chance_of(claim, summary)] for claim in kind.claims(name)]
            lines += [start + claim for claim in claims or [[None, None]]]  # type: ignore[operator]
    return lines


def as_csv(lines: Iterable[Line], size: int, progress: Progress = unwatched) -> bytes:
    """`size` is the number of lines, for the progress bar."""
    text = io.StringIO()
    for piece in in_pieces(lines, size, progress):
        csv.writer(text).writerows(
            [not_a_formula(cell) if isinstance(cell, str) else cell for cell in line]
            for line in piece
        )
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def as_xlsx(lines: Iterable[Line], size: int, progress: Progress = unwatched) -> bytes:
    """One sheet, with a bold and frozen header."""
    import xlsxwriter  # only when needed: it would slow every start

    content = io.BytesIO()
    # In memory, because a temporary file would leave her data on the disk.
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    sheet, bold = book.add_worksheet("BayesDesk"), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for piece in in_pieces(enumerate(lines), size, share(progress, 0, 0.5)):  # packing is the rest
        for row, line in piece:
            if row == 0:
                sheet.set_column(0, len(line) - 1, 17)
            for column, cell in enumerate(line):
                if isinstance(cell, str) and len(cell) > _LONGEST_CELL:
                    raise InputError(f"Row {row:,} is too long for a cell of xlsx. Export as CSV.")
                if isinstance(cell, str) and cell:
                    sheet.write_string(row, column, cell, None if row else bold)
                elif isinstance(cell, int | float):
                    sheet.write_number(row, column, cell)
    book.close()
    return content.getvalue()
