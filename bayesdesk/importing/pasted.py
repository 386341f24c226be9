"""Text from the clipboard, as rows of data."""

import csv
import io
import re
from dataclasses import dataclass
from typing import Any

from bayesdesk.analyses.checking import MAX_ROWS, check_row
from bayesdesk.analyses.kind import Kind
from bayesdesk.display import reading
from bayesdesk.display.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.project import paths
from bayesdesk.project.values import Row


@dataclass(frozen=True)
class Grid:
    headers: list[str]  # empty strings if there was no header line
    lines: list[list[str]]  # all as wide as the headers
    skipped: list[str]  # titles, totals and notes

    def column(self, index: int) -> list[str]:
        return [line[index] for line in self.lines]


def split(text: str) -> Grid:
    delimiter = next((mark for mark in "\t;" if mark in text), ",")
    try:
        cells = csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=delimiter)
        lines = [[cell.strip() for cell in line] for line in cells if "".join(line).strip()]
    except csv.Error as error:
        raise InputError(f"This text cannot be read as a table: {error}.") from None
    if len(lines) > MAX_ROWS:
        raise InputError(f"An analysis can hold at most {MAX_ROWS:,} rows.")
    width = max(map(len, lines), default=0)
    lines = [line + [""] * (width - len(line)) for line in lines]
    numeric = [i for i, line in enumerate(lines) if any(map(reading.is_number, line))]
    if not numeric:
        raise InputError("There are no numbers in this text. Copy the rows from a spreadsheet.")
    above, body, below = (
        lines[: numeric[0]],
        lines[numeric[0] : numeric[-1] + 1],
        lines[numeric[-1] + 1 :],
    )
    headers = above.pop() if above and sum(map(bool, above[-1])) >= min(width, 2) else [""] * width
    totals = [line for line in body if any(map(_TOTAL.fullmatch, line))]
    skipped = [" ".join(filter(None, line)) for line in above + totals + below]
    return Grid(headers, [line for line in body if line not in totals], skipped)


_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum|overall", re.IGNORECASE)


def propose(grid: Grid, columns: list[Column]) -> tuple[list[Column | None], bool]:
    """What each pasted column probably is, and whether that leaves no doubt."""
    roles: list[Column | None] = [None] * len(grid.headers)
    for column in columns:
        names = {".".join(map(str, column.place)), column.title.lower(), *column.headers}
        matches = [i for i, header in enumerate(grid.headers) if header.lower() in names]
        if len(matches) == 1:
            roles[matches[0]] = column
    numbers = []
    for index in (i for i, role in enumerate(roles) if role is None):
        cells = [cell for cell in grid.column(index) if cell]
        if cells and all(map(reading.is_number, cells)):
            numbers.append(index)
        elif cells:
            form = "date" if all(map(_is_date, cells)) else "text"
            roles[index] = next((c for c in columns if c.form == form and c not in roles), None)
    wanted = [column for column in columns if column.required and column not in roles]
    if len(numbers) == len(wanted):
        for index, column in zip(numbers, wanted, strict=True):
            roles[index] = column
    # Headers that were not understood might say that the order is another.
    return roles, len(numbers) == len(wanted) and not (wanted and any(grid.headers))


def _is_date(text: str) -> bool:
    try:
        reading.read_date(text)
    except InputError as error:
        return isinstance(error, reading.AmbiguousDate)
    return True


def read_rows(
    grid: Grid, roles: list[Column | None], kind: Kind[Any], day_first: bool | None = None
) -> list[Row]:
    for column in kind.all_columns():
        if roles.count(column) > 1:
            raise InputError(f"Only one column can be “{column.title}”.")
        if column.required and column not in roles:
            raise InputError(f"Choose the column that holds “{column.title}”.")
    rows = [kind.blank_row()] * len(grid.lines)
    number = 0
    try:
        for index, role in enumerate(roles):
            if role is None:
                continue
            cells, number = grid.column(index), 0
            mark = reading.decimal_mark(cells) if role.form in ("count", "number") else None
            proven = reading.day_comes_first(cells) if role.form == "date" else None
            for number, cell in enumerate(cells, 1):
                if cell or role.required:
                    value = role.read(cell, mark, day_first if proven is None else proven)
                    rows[number - 1] = paths.put(rows[number - 1], role.place, value)
        for number, row in enumerate(rows, 1):  # noqa: B007
            check_row(kind, row)
    except InputError as error:
        raise type(error)(
            f"Pasted row {number}: {error.message}" if number else error.message
        ) from None
    return rows
