"""The rows as a series of counts, each to be set against the others on a control chart."""

import datetime
from typing import Any

import numpy as np

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import FEWEST_LISTED
from bayesdesk.frozen import frozen
from bayesdesk.language.printable import shortened
from bayesdesk.language.reading import first_day
from bayesdesk.lazy import lazy
from bayesdesk.stats.models.control_chart import ALARM, FEWEST, ControlChart, control_chart
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import UNIT

_MOST_POINTS = 120  # ten years of months; more rows are joined
_RUNS = 24  # into which rows without dates are joined
_ANY_ALARM = 0.05  # the answer warns of a row that chance would give this seldom among them all
_EPOCH = datetime.date(1970, 1, 1).toordinal()


class Charted:
    """The capability of having rows of counts that can be charted."""

    def chart_columns(self) -> dict[str, list[int]]:
        """For each group's quantity, where these are among the tallies: its size; its events; and,
        if the size is not a number of patients, how many patients are listed."""
        return {}


@frozen
class Series:
    quantity: str
    binomial: bool
    names: list[str]  # of each point, in her own words
    plain_names: list[str]  # by month or by number, so that they cannot name a patient
    unit: str  # what a point is: "row", "month", "year" or "run of rows"
    events: Array
    sizes: Array
    after: Array  # 1 for a point after the change of practice, and otherwise 0
    is_dated: bool

    @lazy
    def chart(self) -> ControlChart:
        return control_chart(self.events, self.sizes, self.after, self.binomial)

    def beyond(self, tail: float) -> list[int]:
        """The points that are at least this unusual, the most unusual first."""
        return [i for i in self.chart.tail.argsort().tolist() if self.chart.tail[i] <= tail]

    @property
    def alarms(self) -> list[int]:
        """Those that are unusual even when all the points are looked at (Bonferroni)."""
        return self.beyond(min(ALARM, _ANY_ALARM / 2 / len(self.sizes)))


def all_series(kind: Kind[Any], upto: int) -> list[Series]:
    """One for each group that has enough points among the first rows."""
    change, groups = kind.analysis.practice_changed, kind.capability(Charted).chart_columns()

    def make() -> list[Series]:
        return list(filter(None, (_series(kind, upto, *each) for each in groups.items())))

    return kind.kept(("series", upto, change, *groups), make) if groups else []


def _series(kind: Kind[Any], upto: int, quantity: str, columns: list[int]) -> Series | None:
    rows = np.flatnonzero(kind.tallies[:upto, columns[0]] > 0)
    if len(rows) < FEWEST:
        return None
    after, days = np.zeros(len(rows), int), kind.days
    if is_dated := not np.isnan(days[rows]).any():
        rows = rows[days[rows].argsort(kind="stable")]
        if change := kind.analysis.practice_changed:
            after = (days[rows] >= first_day(change).toordinal()).astype(int)
    sizes, events, *listed = kind.tallies[rows][:, columns].T
    patients = np.median(listed[0] if listed else sizes)
    is_joined = len(rows) > _MOST_POINTS or 0 < patients < FEWEST_LISTED

    unit, keys, data = "row", np.arange(len(rows)), kind.analysis.data
    if is_dated:
        dates = (days[rows] - _EPOCH).astype(int).astype("datetime64[D]")
        months = dates.astype("datetime64[M]").astype(int)
        if is_joined:
            unit, keys = (
                ("month", months) if np.ptp(months) < _MOST_POINTS else ("year", months // 12)
            )
        elif np.diff(months).all():  # each row is a whole month or year
            precision = {len(data[row].date) for row in rows.tolist()}
            unit = "month" if precision == {7} else "year" if precision == {4} else unit
    elif is_joined:
        runs = min(_RUNS, int(len(rows) * (patients or FEWEST_LISTED) // FEWEST_LISTED))
        unit, keys = "run of rows", keys * runs // len(rows)
    starts = np.flatnonzero(np.diff(2 * keys + after, prepend=np.inf))
    if len(starts) < FEWEST:
        return None

    firsts, lasts = rows[starts].tolist(), rows[np.append(starts[1:], 0) - 1].tolist()
    if unit in ("month", "year"):
        form = "%b %Y" if unit == "month" else "%Y"
        plain = [first_day(data[row].date).strftime(form) for row in firsts]
    else:
        plain = [
            f"Row {first + 1:,}" if first == last else f"Rows {first + 1:,}–{last + 1:,}"
            for first, last in zip(firsts, lasts, strict=True)
        ]
    names = plain
    if unit == "row":
        own = (shortened(data[row].label) or data[row].date for row in firsts)
        names = [name or number for name, number in zip(own, plain, strict=True)]
    sums = np.add.reduceat(events, starts), np.add.reduceat(sizes, starts)
    binomial = kind.quantities[quantity].scale is UNIT
    return Series(quantity, binomial, names, plain, unit, *sums, after[starts], is_dated)
