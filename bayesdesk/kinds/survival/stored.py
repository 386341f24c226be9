"""Survival's part of the project file."""

import datetime
from functools import lru_cache
from typing import Literal

from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.kinds.common.binomial import EventIs
from bayesdesk.kinds.common.comparison import Comparison
from bayesdesk.language.units import DAYS
from bayesdesk.project.values import Row

TimeUnit = Literal["years", "months", "weeks", "days", "hours"]


class FollowedPatient(Row, frozen=True, kw_only=True):
    """Its `date` is that of entry. Times that came from dates are in days, whatever the unit."""

    time: float | None = None
    days: int | None = None  # in place of `time`
    entry: int | None = None  # in place of `date`: days after the first patient of its sheet
    end: str | None = None  # a date that has yet to be turned into `days`
    event: bool | None = None  # or else censored
    treated: bool | None = None

    def time_in(self, unit: str) -> float | None:
        return self.time if self.days is None else self.days / DAYS[unit]


class SurvivalAnalysis(Comparison, frozen=True, kw_only=True, tag="survival"):
    data: tuple[FollowedPatient, ...]
    future: None = None
    groups: Literal["two", "one"] = "two"
    event_is: EventIs = "unstated"
    time_unit: TimeUnit = "months"
    horizon: float | None = None  # None follows the data
    hazards: Literal["tested", "proportional", "any"] = "tested"

    @property
    def model_options(self) -> tuple[str, ...]:  # type: ignore[override]
        """One group's prior is about survival at the horizon, and so changes with it."""
        return ("horizon_in_words",) * (self.groups == "one")

    @property
    def horizon_in_words(self) -> str:
        return f"{self.horizon:g} {self.time_unit}" if self.horizon else "not given"


@lru_cache(maxsize=10_000)  # a long sheet repeats its dates
def day_of(date: str, place: str) -> int:
    try:
        return datetime.date.fromisoformat(date).toordinal()
    except ValueError:
        raise InputError(f"“{date}” is not a whole date, with its day.", place) from None


def days_between(start: str, end: str, places: tuple[str, str]) -> int:
    days = day_of(end, places[1]) - day_of(start, places[0])
    if days < 0:
        raise InputError(f"The end ({end}) comes before the start ({start}).", places[1])
    return days


def with_end_as_days(row: FollowedPatient) -> FollowedPatient:
    if not (row.date and row.end):
        return row
    days = days_between(row.date, row.end, ("date", "end"))
    return replace(row, time=None, days=days, end=None)


def check_patient(row: FollowedPatient) -> None:
    for place, value in (("time", row.time), ("days", row.days), ("entry", row.entry)):
        if value is not None and not 0 <= value <= LARGEST:
            problem = "cannot be negative" if value < 0 else f"can be at most {LARGEST:g}"
            raise InputError(f"A time {problem}.", place)
    if row.end is not None:
        if row.date is None:
            raise Incomplete("Now give the date of entry.", "date")
        raise InputError("Give the time from entry to this date, and not the date.", "end")
    if row.time is not None and row.days is not None:
        raise InputError("Give either a time or days, not both.", "days")
    is_timed = row.time is not None or row.days is not None
    if row.event is not None and not is_timed:
        raise Incomplete("Now give the time; or the date of entry, and the end date.", "time")
    if row.event is None and is_timed:
        raise Incomplete("Now say whether the event happened.", "event")
