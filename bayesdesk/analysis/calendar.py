"""A timeline whose steps are moments in calendar time, and not rows added one by one."""

import datetime
from typing import NamedTuple

from bayesdesk.language.grammar import singular
from bayesdesk.language.units import DAYS, PLAIN
from bayesdesk.stats.numerics.arrays import Array


class Clock(NamedTuple):
    """When each step was. There are as many steps as rows, after the start."""

    elapsed: Array  # since the first patient entered
    unit: str
    first_day: int | None = None  # as a day number, if the dates are known

    @property
    def label(self) -> str:
        return f"{self.unit.capitalize()} since the first patient entered"

    @property
    def days(self) -> Array | None:
        return None if self.first_day is None else self.first_day + self.elapsed * DAYS[self.unit]

    def name(self, step: int, dated: bool = True) -> str:
        """“4 Mar 2026”, or “month 14.2”."""
        if self.first_day is None or not dated:
            return f"{singular(self.unit)} {PLAIN.number(self.elapsed[step], 3)}"
        day = self.first_day + round(self.elapsed[step] * DAYS[self.unit])
        date = datetime.date.fromordinal(min(day, datetime.date.max.toordinal()))
        return f"{date.day} {date:%b %Y}"


class Calendar:
    """The capability. `upto` then counts steps, each of which has all that was known by then."""

    def is_timed(self) -> bool:
        """Whether it is likely to have a clock. This must cost nothing."""
        return False

    def clock(self) -> Clock | None:
        return None
