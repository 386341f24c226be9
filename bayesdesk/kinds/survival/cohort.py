"""The patients as columns, and their follow-up as it stood at each step of the timeline."""

import numpy as np

from bayesdesk.analysis.calendar import Clock
from bayesdesk.kinds.survival.stored import SurvivalAnalysis
from bayesdesk.language.reading import first_day
from bayesdesk.language.units import DAYS
from bayesdesk.lazy import lazy
from bayesdesk.stats.models.survival.curves import Baseline, FreeCurve
from bayesdesk.stats.models.survival.kaplan_meier import KaplanMeier
from bayesdesk.stats.models.survival.partial_likelihood import Period, TwoSamples
from bayesdesk.stats.numerics.arrays import Array

_MOST_PATIENTS_KEPT, _MOST_STEPS_KEPT = 400_000, 60  # these bound the memory
# Hazards are doubted below the first p-value; or below the second, if the ratio changes sides.
_SURPRISING, _SUGGESTIVE = 0.05, 0.10
_LEAST_CHANGE = np.log(1.25)  # from the first half of the events to the second; less is harmless
_FEWEST_EVENTS = 10  # the test is a large-sample one


class FollowUp:
    """What was known at one step: one group; or the treated, and then the controls."""

    def __init__(self, groups: list[KaplanMeier]) -> None:
        self.groups, self.events = groups, sum(each.total_events for each in groups)

    @lazy
    def samples(self) -> TwoSamples:
        return TwoSamples(*self.groups)

    @lazy
    def baseline(self) -> Baseline:
        return Baseline(self.samples)

    @lazy
    def free_curves(self) -> list[FreeCurve]:
        return [FreeCurve(each, stream) for stream, each in enumerate(self.groups)]

    @property
    def reach(self) -> float:
        """How far the shorter group's follow-up goes."""
        return min(each.last for each in self.groups)

    @lazy
    def halves(self) -> list[Period]:
        return self.samples.periods(2)

    @lazy
    def hazards_differ(self) -> bool:
        """Whether the data put proportional hazards in doubt."""
        p = self.samples.proportionality
        if p is None or p >= _SUGGESTIVE or self.events < _FEWEST_EVENTS or len(self.halves) < 2:
            return False
        early, late = (each.likelihood.maximum[0] for each in self.halves)
        return bool(abs(early - late) > _LEAST_CHANGE and (p < _SURPRISING or early * late < 0))


class Cohort:
    """It depends on the rows, the unit of time and the number of groups; not on the horizon."""

    def __init__(self, analysis: SurvivalAnalysis) -> None:
        self._rows, self._unit = analysis.data, analysis.time_unit
        self._is_one_group = analysis.groups == "one"
        rows, self._steps = self._rows, dict[int, FollowUp]()
        days = np.array([row.days for row in rows], float) / DAYS[self._unit]
        self.time = np.fmax(days, np.array([row.time for row in rows], float))
        self.event = np.array([row.event for row in rows], bool)
        self.treated = np.array([row.treated for row in rows], float)
        included = np.array([row.included for row in rows], bool)
        timed, self.untimed = included & ~np.isnan(self.time), included & np.isnan(self.time)
        self.ungrouped = timed & np.isnan(self.treated) & (not self._is_one_group)
        self.used = timed & ~self.ungrouped

    @lazy
    def _entries(self) -> tuple[Array, int | None] | None:
        """When each entered, after the first; and that day's number, if the dates are known."""
        rows = self._rows
        dates = [row.date for row in rows]
        day = {date: first_day(date).toordinal() if date else np.nan for date in set(dates)}
        days, is_dated = np.array([day[date] for date in dates], float), True
        if np.isnan(days[self.used]).any():
            days, is_dated = np.array([row.entry for row in rows], float), False
            if len({row.source for row in rows} - {""}) > 1:  # each counts from its own start
                return None
        if not self.used.any() or np.isnan(first := days[self.used].min()):
            return None
        return (days - first) / DAYS[self._unit], int(first) if is_dated else None

    @lazy
    def _exits(self) -> Array:
        """In calendar time. Rows that are not used are put before all."""
        assert self._entries is not None
        return np.where(self.used, (self._entries[0] + self.time).round(9), -1.0)

    @lazy
    def order(self) -> Array:
        """The rows, as their follow-up ended; or else as they stand."""
        return self._exits.argsort(kind="stable") if self._entries else np.arange(len(self.time))

    @lazy
    def clock(self) -> Clock | None:
        if self._entries is None:
            return None
        return Clock(np.append(0, self._exits[self.order].clip(0)), self._unit, self._entries[1])

    def at(self, upto: int) -> FollowUp:
        found = self._steps.pop(upto) if upto in self._steps else self._known_at(upto)
        self._steps[upto] = found
        size = len(self.time)
        if len(self._steps) > min(max(_MOST_PATIENTS_KEPT // (size + 1), 4), _MOST_STEPS_KEPT):
            del self._steps[next(step for step in self._steps if step not in (0, size))]
        return found

    def _known_at(self, upto: int) -> FollowUp:
        """With a calendar, those who are still being followed are censored at that moment."""
        ended, time = np.zeros(len(self.time), bool), self.time
        ended[self.order[:upto]] = True
        known = ended & self.used
        if self._entries and self.clock and known.any():
            followed = self.clock.elapsed[upto] - self._entries[0] + 1e-9
            time = np.where(ended, time, np.minimum(time, followed))
            known |= self.used & (followed >= 0)
        arms = [True] if self._is_one_group else [self.treated == 1, self.treated == 0]
        chosen = (known & arm for arm in arms)
        return FollowUp([KaplanMeier(time[own], (self.event & ended)[own]) for own in chosen])
