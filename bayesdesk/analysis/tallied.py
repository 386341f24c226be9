"""The sums of an analysis's rows, made once and kept through later edits."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from itertools import chain
from typing import Any, Generic, TypeVar

import numpy as np

from bayesdesk.analysis.rows import Rows, shared_ends
from bayesdesk.language.reading import first_day
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Analysis, Row
from bayesdesk.stats.numerics.arrays import Array

A = TypeVar("A", bound=Analysis)
T = TypeVar("T")

_MOST_KEPT = 1000  # a few for each step of a timeline


class Tallied(ABC, Generic[A]):
    """The part of a kind that reads its rows.

    Data are addressed by counts of rows: `upto=3` is the first three rows, and `start=2,
    stop=3` is the third alone.
    """

    def __init__(self, analysis: A) -> None:
        self.analysis = analysis
        self._earlier: tuple[Rows, Array] | None = None  # other rows, and their tallies

    @abstractmethod
    def blank_row(self) -> Row: ...

    @abstractmethod
    def tally(self, row: Any) -> tuple[float, ...]:
        """A row's sufficient statistics, which add up. The first is its size on the timeline."""

    @lazy
    def tallies(self) -> Array:
        """A row of sufficient statistics for each row of data; zeros for one that is left out."""
        nothing = (0.0,) * len(self.tally(self.blank_row()))
        data, (old, known) = self.analysis.data, self._earlier or ((), np.zeros((0, len(nothing))))
        (start, tail), self._earlier = shared_ends(old, data), None
        fresh = data[start : len(data) - tail]
        rows = (self.tally(row) if row.included else nothing for row in fresh)
        # Number by number: converting one long list would hold up the window's thread.
        found = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(nothing))
        return np.vstack([known[:start], found, known[len(old) - tail :]])

    @property
    def origin(self) -> object:
        """Whatever `tally` takes from other rows than its own."""
        return None

    def reuse_rows(self, other: "Tallied[A]") -> None:
        """`other` differs only in its data. The rows that they share need no second tally."""
        if "tallies" in vars(other) and self.origin == other.origin:
            self._earlier = other.analysis.data, other.tallies

    def reuse_table(self, other: "Tallied[A]") -> None:  # noqa: B027
        """`other` has the very same rows, and other options. Take over whatever still holds."""

    @lazy
    def running(self) -> Array:
        """Row i holds the totals of the first i rows."""
        return np.vstack([np.zeros(self.tallies.shape[1]), self.tallies.cumsum(axis=0)])

    @lazy
    def left_out(self) -> int:
        return sum(not row.included for row in self.analysis.data)

    @lazy
    def days(self) -> Array:
        """Each row's date as a day number; NaN where it has none."""
        dates = [row.date for row in self.analysis.data]
        day = {date: first_day(date).toordinal() if date else np.nan for date in set(dates)}
        return np.array([day[date] for date in dates], dtype=float)

    def reuse_data(self, other: "Tallied[A]") -> None:
        """Take over the sums that `other` has made of the same data."""
        of_data = ("tallies", "running", "left_out", "days", "labels", "_kept")
        vars(self).update({name: value for name, value in vars(other).items() if name in of_data})

    @lazy
    def _kept(self) -> dict[Hashable, Any]:
        return {}

    @property
    def most_kept(self) -> int:
        """A kind that keeps large things keeps fewer."""
        return _MOST_KEPT

    def keep_apart(self) -> None:
        """From now on, what it keeps is not shared with the kind that it reused."""
        self._kept = dict(self._kept)

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that depends on the data alone. The latest are kept while the priors change."""
        found = self._kept.pop(key) if key in self._kept else compute()
        self._kept[key] = found
        if len(self._kept) > self.most_kept:
            del self._kept[next(iter(self._kept))]
        return found

    def largest_count(self) -> float:
        return self.running[-1, 0]

    @lazy
    def labels(self) -> dict[str, str]:
        """The labels of the included rows, by their words in lower case."""
        found = {row.label for row in self.analysis.data if row.included}
        return {" ".join(re.findall(r"\w+", label.casefold())): label for label in found}

    def totals(self, start: int, stop: int) -> list[float]:
        return (self.tallies[start:stop].sum(axis=0) if start else self.running[stop]).tolist()
