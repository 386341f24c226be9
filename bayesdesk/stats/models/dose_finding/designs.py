"""What the CRM, BOIN and the 3+3 do next, and select at the end, for many trials at once.

Doses are indexes from 0. NONE stands for a stop, or for no dose selected.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, Number, quiet

NONE = -1
TOO_TOXIC = 0.95  # a dose is closed once P(risk > target) exceeds this, under a flat prior


class Cohort(NamedTuple):
    dose: int
    events: int
    n: int


class Trials(NamedTuple):
    """A row for each trial."""

    events: Array  # a column for each dose
    n: Array
    ceiling: Array  # the lowest closed dose; or the number of doses, if all are open
    dose: Array  # of the latest cohort
    share: Array  # of that cohort, who had a toxicity

    def take(self, rows: Array | slice) -> Self:
        return type(self)(*(column[rows] for column in self))

    def at(self, dose: Array) -> tuple[Array, Array]:
        """The toxicities and the patients at one dose of each trial."""
        rows = np.arange(len(dose))
        return self.events[rows, dose], self.n[rows, dose]

    @property
    def eligible(self) -> Array:
        """The doses that were tried and are open."""
        return (self.n > 0) & (np.arange(self.n.shape[1]) < self.ceiling[:, None])


def chance_too_toxic(events: Number, n: Number, target: float) -> Number:
    """P(risk > target) from one dose's own patients, under a flat prior."""
    return special.betainc(n - events + 1.0, events + 1.0, 1 - target)


class Design(ABC):
    def __init__(self, doses: int, target: float) -> None:
        self.doses, self.target = doses, target

    @abstractmethod
    def closes(self, events: Array, n: Array) -> Array:
        """Whether these counts at a dose close it for good, with all above it."""

    @abstractmethod
    def wanted(self, trials: Trials) -> Array:
        """The next dose, if every dose were open."""

    @abstractmethod
    def selected(self, trials: Trials) -> Array:
        """The final choice, if each trial ended here."""

    def next_dose(self, trials: Trials) -> Array:
        return np.minimum(np.maximum(self.wanted(trials), 0), trials.ceiling - 1)

    def along(self, cohorts: Sequence[Cohort]) -> Trials:
        """One trial before any cohort and after each, whether or not it followed this design."""
        dose, events, n = np.array([(0, 0, 0), *cohorts]).T
        given = dose[:, None] == np.arange(self.doses)
        totals = [(given * each[:, None]).cumsum(axis=0) for each in (events, n)]
        closed = np.where(self.closes(*(each[given] for each in totals)), dose, self.doses)
        ceiling, share = np.minimum.accumulate(closed), events / np.maximum(n, 1)
        return Trials(totals[0], totals[1], ceiling, dose, share)

    def after(self, cohorts: Sequence[Cohort]) -> Trials:
        return self.along(cohorts).take(slice(-1, None))

    def treated(self, trials: Trials, dose: Array, events: Array, size: int) -> Trials:
        """Each trial after one more cohort."""
        found = Trials(trials.events.copy(), trials.n.copy(), trials.ceiling, dose, events / size)
        found.events[np.arange(len(dose)), dose] += events
        found.n[np.arange(len(dose)), dose] += size
        ceiling = np.where(self.closes(*found.at(dose)), dose, self.doses)
        return found._replace(ceiling=np.minimum(ceiling, trials.ceiling))

    def _nearest(self, risks: Array, allowed: Array) -> Array:
        distances = np.where(allowed, np.abs(risks - self.target), np.inf)
        return np.where(allowed.any(axis=1), distances.argmin(axis=1), NONE)


class Crm(Design):
    """The continual reassessment method. `estimate` gives the risks, from events and n."""

    def __init__(self, doses: int, target: float, estimate: Callable[[Array, Array], Array]):
        super().__init__(doses, target)
        self.estimate = estimate

    def closes(self, events: Array, n: Array) -> Array:
        return (n >= 2) & (chance_too_toxic(events, n, self.target) > TOO_TOXIC)

    def unrestricted(self, trials: Trials) -> Array:
        """The dose whose estimate is nearest to the target, before any safety rule."""
        return self._nearest(self._risks(trials), np.ones(trials.n.shape, bool))

    def wanted(self, trials: Trials) -> Array:
        may_rise = (trials.share < self.target - 1e-12) & trials.n.any(axis=1)
        return np.minimum(self.unrestricted(trials), trials.dose + may_rise)

    def selected(self, trials: Trials) -> Array:
        return self._nearest(self._risks(trials), trials.eligible)

    def _risks(self, trials: Trials) -> Array:
        """Risks so small that they round to the same distance must still rise with the dose."""
        return self.estimate(trials.events, trials.n) + 1e-14 * np.arange(self.doses)


class Boin(Design):
    """The Bayesian optimal interval design (Liu and Yuan, 2015), with its usual settings."""

    @property
    def boundaries(self) -> tuple[float, float]:
        """It goes up at or below the first share of toxicities, and down at or above the second."""

        def between(low: float, high: float) -> float:
            odds_ratio = high * (1 - low) / (low * (1 - high))
            return math.log((1 - low) / (1 - high)) / math.log(odds_ratio)

        return between(0.6 * self.target, self.target), between(self.target, 1.4 * self.target)

    def closes(self, events: Array, n: Array) -> Array:
        return (n >= 3) & (chance_too_toxic(events, n, self.target) > TOO_TOXIC)

    def move(self, events: Array, n: Array) -> Array:
        """Up (1), stay (0) or down (-1). Without patients, it stays."""
        up, down = self.boundaries
        return 1 * (events <= up * n) - 1 * (events >= down * n)

    def wanted(self, trials: Trials) -> Array:
        return trials.dose + self.move(*trials.at(trials.dose))

    def selected(self, trials: Trials) -> Array:
        a, b = trials.events + 0.05, trials.n - trials.events + 0.05
        precision = (a + b) ** 2 * (a + b + 1) / (a * b)
        risks = isotonic(a / (a + b), precision * trials.eligible)
        # Of tied doses, this slope picks the highest if below the target, and else the lowest.
        return self._nearest(risks + 1e-10 * np.arange(self.doses), trials.eligible)


class ThreePlusThree(Design):
    """Up after 0 of 3 or 1 of 6. The dose below a failed one needs at most 1 of 6."""

    SIZE = 3

    def closes(self, events: Array, n: Array) -> Array:
        return events >= 2

    def wanted(self, trials: Trials) -> Array:
        return trials.dose + self._passes(*trials.at(trials.dose))

    def next_dose(self, trials: Trials) -> Array:
        return np.where(self.selected(trials) == NONE, super().next_dose(trials), NONE)

    def selected(self, trials: Trials) -> Array:
        """NONE also while the trial goes on: this design selects only when it stops."""
        highest = trials.ceiling - 1
        events, n = trials.at(highest)
        is_done = np.where(trials.ceiling == self.doses, self._passes(events, n), n >= 6)
        return np.where(is_done, highest, NONE)

    def _passes(self, events: Array, n: Array) -> Array:
        return ((n == 3) & (events == 0)) | ((n == 6) & (events <= 1))

    def left_at(self, groups: Sequence[Cohort]) -> int | None:
        """The first of these groups of patients that the design would not have treated so."""
        trial = self.after([])
        for index, (dose, events, n) in enumerate(groups):
            seen, before = trial.events[0, dose], trial.n[0, dose]
            completes = dose == trial.dose[0] and before % 3 > 0
            # Six in one group could have been two cohorts, unless the first must have ended it.
            needs_six = seen + events > 0 or trial.ceiling[0] == dose + 1 < self.doses
            most = 6 if before >= 3 or (needs_six and seen < 2 and seen + events <= 4) else 3
            if not (completes or dose == self.next_dose(trial)[0]) or before + n > most:
                return index
            trial = self.treated(trial, np.array([dose]), np.array([events]), n)
        return None


@quiet
def isotonic(values: Array, weights: Array) -> Array:
    """The weighted least-squares fit to each row that never falls, where the weight is not 0.

    fit[i] = max over j ≤ i of min over k ≥ i of the weighted mean of values[j..k].
    """
    fit = np.full(values.shape, -np.inf)
    for j in range(values.shape[1]):
        means = (values * weights)[:, j:].cumsum(axis=1) / weights[:, j:].cumsum(axis=1)
        fit[:, j:] = np.fmax(fit[:, j:], np.fmin.accumulate(means[:, ::-1], axis=1)[:, ::-1])
    return fit
