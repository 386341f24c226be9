"""Operations on the rows of data, for any kind."""

from collections.abc import Callable, Sequence
from itertools import accumulate, compress, count
from operator import attrgetter, is_not
from typing import Any

import numpy as np

from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError, Place
from bayesdesk.project import paths
from bayesdesk.project.values import Row
from bayesdesk.stats.numerics.arrays import Array

Rows = tuple[Any, ...]


def running_totals(rows: Sequence[Row], column: Column) -> list[Any]:
    """The column's total after each row. Rows that are left out add nothing."""
    value = _amount_in(column)
    return list(accumulate(value(row) if row.included else 0 for row in rows))


def _amount_in(column: Column) -> Callable[[Row], Any]:
    """A list of counts may be empty. Other amounts are read by attribute, which is far quicker."""
    if isinstance(column.place[-1], int):
        return lambda row: paths.get(row, column.place) or 0
    return attrgetter(column.role)


class RunningTotals:
    """The totals of rows that keep changing. Only the rows that have changed are read again."""

    def __init__(self, columns: list[Column]) -> None:
        self._rows: Rows = ()
        self._amounts = {column.place: (column, np.zeros(0)) for column in columns}
        self._totals: dict[Place, Array] = {}

    def follow(self, rows: Rows) -> None:
        old, self._rows = self._rows, rows
        start, tail = shared_ends(old, rows)
        fresh = rows[start : len(rows) - tail]
        included = np.fromiter(map(attrgetter("included"), fresh), bool, len(fresh))
        for place, (column, amounts) in self._amounts.items():
            changed = included * np.fromiter(map(_amount_in(column), fresh), float, len(fresh))
            amounts = np.concatenate([amounts[:start], changed, amounts[len(old) - tail :]])
            self._amounts[place], self._totals[place] = (column, amounts), amounts.cumsum()

    def after(self, row: int, place: Place) -> float:
        return float(self._totals[place][row])


def shared_ends(old: Rows, new: Rows) -> tuple[int, int]:
    """How many rows at the start, and how many more at the end, are the very same."""
    start = _shared(old, new)
    return start, _shared(old[start:][::-1], new[start:][::-1])


def _shared(first: Rows, second: Rows) -> int:
    """How many rows at the start are the very same."""
    return next(compress(count(), map(is_not, first, second)), min(len(first), len(second)))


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
            total = _amount_in(column)(row)
            try:
                changed[index] = paths.put(row, column.place, new_amount(total, earlier, column))
            except InputError as error:
                raise InputError(error.message, "data", len(before) + index, *error.place) from None
            earlier = total
    return tuple(changed)


def never_fall(rows: Sequence[Row], columns: list[Column]) -> bool:
    """Whether these rows could be running totals: their counts rise and never fall."""
    series = [list(map(_amount_in(c), rows)) for c in columns if c.adds_up]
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
