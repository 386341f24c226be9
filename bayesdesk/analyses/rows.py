"""Operations on the rows of data, for any kind."""

from collections.abc import Sequence
from itertools import accumulate
from operator import attrgetter
from typing import Any

from bayesdesk.display.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.project import paths
from bayesdesk.project.values import Row

Rows = tuple[Any, ...]


def running_totals(rows: Sequence[Row], column: Column) -> list[Any]:
    """The column's total after each row. Rows that are left out add nothing."""
    value = attrgetter(".".join(map(str, column.place)))
    return list(accumulate(value(row) if row.included else 0 for row in rows))


def new_amount(total: float, earlier: float, column: Column) -> float:
    """What a row must add to take a running total from `earlier` to `total`."""
    if total < earlier:
        raise InputError(
            "A running total cannot fall: "
            f"{column.write(total)} comes after {column.write(earlier)}.",
            *column.place,
        )
    return total - earlier if column.form == "count" else float(f"{total - earlier:.12g}")


def from_running_totals(
    rows: Sequence[Row], columns: list[Column], before: Sequence[Row] = ()
) -> Rows:
    """Rows whose counts are totals so far, `before` included, as rows of new counts."""
    changed = list(rows)
    for column in (column for column in columns if column.adds_up):
        earlier = running_totals(before, column)[-1] if before else 0
        for index, row in enumerate(changed):
            total = paths.get(row, column.place)
            try:
                changed[index] = paths.put(row, column.place, new_amount(total, earlier, column))
            except InputError as error:
                raise InputError(error.message, "data", len(before) + index, *error.place) from None
            earlier = total
    return tuple(changed)


def never_fall(rows: Sequence[Row], columns: list[Column]) -> bool:
    """Whether these rows could be running totals: their counts rise and never fall."""
    series = [[paths.get(row, c.place) for row in rows] for c in columns if c.adds_up]
    return all(each == sorted(each) for each in series) and any(s[:1] < s[-1:] for s in series)


def moved(rows: Rows, chosen: list[int], by: int) -> Rows:
    """The chosen rows, each one place up (by = -1) or down (1). They must have room."""
    changed = list(rows)
    for index in sorted(chosen, reverse=by > 0):
        changed[index], changed[index + by] = changed[index + by], changed[index]
    return tuple(changed)


def sorted_by_date(rows: Rows) -> Rows:
    """Rows without a date go last; the order of equals is kept."""
    return tuple(sorted(rows, key=lambda row: (row.date is None, row.date or "")))
