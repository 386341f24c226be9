"""Operating characteristics of a dose-finding design, by counting its paths or by simulation.

Paths that reach the same counts and the same next dose have the same future, so they are merged.
An end state with m paths has the probability m Π risk^events (1 - risk)^(n - events), and m does
not depend on the truth. So once the paths are counted, any truth is one weighted sum.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.progress import Progress, share
from bayesdesk.stats.models.dose_finding.designs import NONE, Design, Trials
from bayesdesk.stats.numerics.arrays import Array, quiet

MOST_STATES = 100_000  # in which trials can be, after any one cohort. With more, it simulates.
SIMULATED = 10_000  # trials, for a standard error of at most 0.5% on a probability
MOST_PATIENTS = 250  # so that a count fits in a byte
_SEED = 1990
_PIECE = 8000  # states between reports of progress

# From each state's weight and next dose: a row of weights, one for each number of toxicities.
_Branching = Callable[[Array, Array], Array]


class Ends(NamedTuple):
    """The states in which a trial can end."""

    counts: Array  # toxicities at each dose, and then patients without one
    selected: Array
    weights: Array  # paths, or simulated trials


class Estimate(NamedTuple):
    mean: Array
    error: Array  # the standard error of simulation, or 0


class Operating(NamedTuple):
    selected: Estimate  # none, and then each dose
    patients: Estimate  # at each dose
    size: Estimate  # all the patients
    overdosed: Estimate  # those at doses above the right one
    toxicities: Estimate
    simulated: int  # the number of trials; 0 if it is exact


def right_dose(truth: Sequence[float], target: float) -> int:
    """The dose whose risk is nearest to the target; of ties, the highest that is not above it.

    NONE if even that is above 1.4 times the target, which BOIN takes as plainly too toxic, and
    no dose is at or below the target.
    """
    if min(truth) > 1.4 * target + 1e-12:
        return NONE

    def rank(dose: int) -> tuple[float, bool, int]:
        is_above = truth[dose] > target
        return round(abs(truth[dose] - target), 12), is_above, dose if is_above else -dose

    return min(range(len(truth)), key=rank)


class Behaviour:
    """One design with so many cohorts of one size. Its paths are counted when first needed."""

    def __init__(self, design: Design, cohorts: int, size: int) -> None:
        self.design, self.cohorts, self.size = design, cohorts, size
        self._ways = special.comb(size, np.arange(size + 1))
        self._is_counted = False
        self._paths: Ends | None = None  # None if there are too many
        self._last: tuple[tuple[float, ...], Operating] | None = None

    def under(self, truth: tuple[float, ...], progress: Progress) -> Operating:
        if (last := self._last) and last[0] == truth:
            return last[1]
        if not self._is_counted:
            self._paths = self._walk(lambda w, _: w[:, None] * self._ways, share(progress, 0, 0.5))
            self._is_counted, progress = True, share(progress, 0.5, 1)
        found = self._exact(self._paths, truth) if self._paths else self.simulated(truth, progress)
        self._last = truth, found
        return found

    @quiet
    def _exact(self, ends: Ends, truth: tuple[float, ...]) -> Operating:
        risks = np.array(truth)
        logs = np.maximum(np.log(np.append(risks, 1 - risks)), -1e4)  # so that 0^0 is 1
        return self._summed(ends, ends.weights * np.exp(ends.counts @ logs), truth, 0)

    def simulated(self, truth: tuple[float, ...], progress: Progress) -> Operating:
        """The trials in each state are shared among its results by one multinomial draw."""
        risks, events = np.array(truth)[:, None], np.arange(self.size + 1)
        chances = self._ways * risks**events * (1 - risks) ** (self.size - events)
        random = np.random.default_rng(_SEED)
        ends = self._walk(
            lambda trials, dose: random.multinomial(trials.astype(int), chances[dose]),
            progress,
            SIMULATED,
        )
        assert ends is not None  # there are no more states than trials
        return self._summed(ends, ends.weights / SIMULATED, truth, SIMULATED)

    def _walk(self, branch: _Branching, progress: Progress, start: int = 1) -> Ends | None:
        """Takes every state through each cohort in turn. None if they become too many."""
        design, ended = self.design, []
        trials, dose, weights = design.after([]), np.zeros(1, int), np.full(1, float(start))
        for cohort in range(1, self.cohorts + 1):
            branches = branch(weights, dose)
            parent, events = branches.nonzero()
            trials = design.treated(trials.take(parent), dose[parent], events, self.size)
            weights, done = branches[parent, events], (cohort - 1) / self.cohorts
            dose = np.full(len(parent), NONE)
            if cohort < self.cohorts:
                dose = _in_pieces(design.next_dose, trials, share(progress, done, done))
            first, weights = _merged(trials, dose, weights)
            if len(first) > max(MOST_STATES, start):
                return None
            trials, dose = trials.take(first), dose[first]
            if (stops := dose == NONE).any():
                last = trials.take(stops)
                selected = _in_pieces(design.selected, last, share(progress, done, done))
                counts = np.hstack([last.events, last.n - last.events], dtype=float)
                ended.append(Ends(counts, selected, weights[stops]))
            if stops.all():
                break
            trials, dose, weights = trials.take(~stops), dose[~stops], weights[~stops]
        return Ends(*map(np.concatenate, zip(*ended, strict=True)))

    def _summed(
        self, ends: Ends, chances: Array, truth: tuple[float, ...], trials: int
    ) -> Operating:
        doses = self.design.doses
        is_over = np.arange(doses) > right_dose(truth, self.design.target)

        def mean_of(at_doses: Array, without_toxicity: int = 1) -> Estimate:
            """Of a sum of patients, given its coefficient for each dose."""
            coefficients = np.concatenate([at_doses, without_toxicity * at_doses])
            mean = mean_counts @ coefficients
            if not trials:
                return Estimate(mean, 0 * mean)
            variance = chances @ (ends.counts @ coefficients - mean) ** 2
            return Estimate(mean, np.sqrt(variance / trials))

        mean_counts = chances @ ends.counts
        selected = np.minimum(np.bincount(ends.selected + 1, chances, doses + 1), 1)
        errors = np.sqrt(selected * (1 - selected) / trials) if trials else 0 * selected
        return Operating(
            Estimate(selected, errors),
            mean_of(np.eye(doses)),
            mean_of(np.ones(doses)),
            mean_of(1.0 * is_over),
            mean_of(np.ones(doses), 0),
            trials,
        )


def _in_pieces(rule: Callable[[Trials], Array], trials: Trials, progress: Progress) -> Array:
    found = []
    for start in range(0, len(trials.dose), _PIECE):
        progress(0)
        found.append(rule(trials.take(slice(start, start + _PIECE))))
    return np.concatenate(found)


def _merged(trials: Trials, dose: Array, weights: Array) -> tuple[Array, Array]:
    """A row for each distinct state, and the total weight of the rows like it."""
    columns = np.column_stack([trials.events, trials.n, dose + 1]).astype(np.uint8)
    words = np.pad(columns, ((0, 0), (0, -columns.shape[1] % 8))).view(np.uint64)
    order = np.lexsort(words.T)
    starts = np.flatnonzero(np.append(True, np.diff(words[order], axis=0).any(axis=1)))
    return order[starts], np.add.reduceat(weights[order], starts)
