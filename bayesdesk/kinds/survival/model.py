"""Survival's rows, taken through its priors.

Two groups: the prior on the hazard ratio times Cox's partial likelihood, and the curves that follow
from that ratio. One group: the prior on survival at the horizon times a binomial likelihood.
"""

import dataclasses
import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import TypeVar, cast

import numpy as np
from scipy import special

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.calendar import Calendar, Clock
from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.effect import EffectKind, EffectPosterior, kept_likelihood
from bayesdesk.analysis.limits import MAX_PRIORS
from bayesdesk.analysis.posterior import Beliefs, Posterior, is_always_possible
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.tallied import Tallied
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.survival.cohort import Cohort
from bayesdesk.kinds.survival.question import (
    DIFFERENCES,
    FREE,
    RATIO,
    SURVIVAL,
    WIDE,
    SurvivalQuestion,
)
from bayesdesk.kinds.survival.stored import FollowedPatient, SurvivalAnalysis
from bayesdesk.lazy import lazy
from bayesdesk.stats.classical import Classical, classical_estimate, classical_proportion
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.survival.curves import AtHorizon, Band, free_differences
from bayesdesk.stats.models.survival.partial_likelihood import PartialLikelihood, PartialLikelihoods
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE

T = TypeVar("T")

_MOST_STEPS = 50  # of the timeline; each reads every patient
_NONE = Classical(None, None, None, None)


class SurvivalPosterior(EffectPosterior):
    """The effect's posterior, with the curves that follow from it."""

    def __init__(
        self, effect: str, beliefs: Beliefs, likelihood: Likelihood | None, upto: int
    ) -> None:
        super().__init__(effect, beliefs, likelihood)
        self.upto, self.has_likelihood = upto, likelihood is not None
        self.bands: dict[float, list[Band | None]] = {}  # by level
        self.at_horizon: dict[float, AtHorizon] = {}  # the latest alone
        self.shifts: Array | None = None

    def distribution(self, quantity: str) -> Distribution | None:
        return super().distribution(quantity) if quantity in (RATIO, SURVIVAL) else None


class SurvivalModel(SurvivalQuestion, EffectKind[SurvivalAnalysis], ExactData, Calendar):
    history_on_request = True

    # The data

    @lazy
    def cohort(self) -> Cohort:
        return Cohort(self.analysis)

    def tally(self, row: FollowedPatient) -> tuple[float, ...]:
        """Patients whose follow-up has ended, and their events."""
        is_used = row.event is not None and (self.is_one_group or row.treated is not None)
        return is_used, is_used and bool(row.event)

    @lazy
    def tallies(self) -> Array:
        """As `tally` of each row, in the order of the timeline."""
        cohort = self.cohort
        return np.column_stack([cohort.used, cohort.used & cohort.event])[cohort.order] * 1.0

    def reuse_data(self, other: Tallied[SurvivalAnalysis]) -> None:
        super().reuse_data(other)
        vars(self).update({k: v for k, v in vars(other).items() if k == "cohort"})

    def reuse_table(self, other: Tallied[SurvivalAnalysis]) -> None:
        own, old = self.analysis, other.analysis
        if (own.groups, own.time_unit) == (old.groups, old.time_unit):
            self.reuse_data(other)
            if self.is_one_group:  # its likelihood depends on the horizon
                self._kept = {}

    def is_timed(self) -> bool:
        return any(row.date or row.entry is not None for row in self.analysis.data[:1])

    def clock(self) -> Clock | None:
        return self.cohort.clock

    def steps(self) -> list[int]:
        """Evenly through the calendar, if there is one."""
        rows, clock = len(self.analysis.data), self.cohort.clock
        if clock is None:
            return sorted(
                {*np.linspace(0, rows, _MOST_STEPS + 1).round().astype(int).tolist()} - {0}
            )
        moments = np.linspace(0, clock.elapsed[-1], _MOST_STEPS + 1)
        moments = clock.elapsed if rows <= _MOST_STEPS else moments
        return sorted({*(clock.elapsed.searchsorted(moments, "right") - 1).tolist(), rows} - {0})

    def is_reached(self, upto: int) -> bool:
        """Whether follow-up goes as far as the horizon."""
        known = self.cohort.at(upto)
        if self.horizon and self.is_one_group:
            return known.groups[0].reaches(self.horizon)
        return bool(self.horizon and self.horizon <= known.reach)

    def events_by_horizon(self, upto: int) -> list[int]:
        groups = self.cohort.at(upto).groups
        return [int(each.events[: each.steps_by(self.horizon or 0)].sum()) for each in groups]

    # The model

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        """Patients share their risk sets, so later rows have no likelihood of their own."""
        if start or effect != self.belief_sets()[0][0]:
            return None
        known = self.cohort.at(stop)
        if self.is_one_group:
            return known.groups[0].as_binomial(self.horizon) if self.horizon else None
        return known.samples.likelihood

    def partial_likelihood(self, upto: int) -> PartialLikelihood | None:
        return cast(PartialLikelihood | None, kept_likelihood(self, RATIO, {}, 0, upto))

    def update(self, beliefs: Beliefs, upto: int) -> SurvivalPosterior:
        """The first and last outlast a move of the horizon."""

        def make() -> SurvivalPosterior:
            effect = self.effect_in(beliefs)
            likelihood = kept_likelihood(self, effect, beliefs, 0, upto)
            return SurvivalPosterior(effect, beliefs, likelihood, upto)

        if upto not in (0, len(self.analysis.data)):
            return make()
        return self._latest("posteriors", (upto, *beliefs.values()), make)

    def _latest(self, sort: str, key: Hashable, make: Callable[[], T]) -> T:
        """As `kept`, for what belongs to a prior: a drag would otherwise push the data's out."""
        latest: dict[Hashable, T] = self.kept(sort, dict)
        latest[key] = latest.pop(key) if key in latest else make()
        if len(latest) > 3 * MAX_PRIORS:
            del latest[next(iter(latest))]
        return latest[key]

    def at_step(self, beliefs: Beliefs, upto: int) -> Posterior:
        """Never kept: each would hold on to its step's risk sets."""
        return self.update(beliefs, upto)

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """The ratio's steps are one stack, and outlast a move of the horizon."""
        if quantity != RATIO:
            yield from super().tracks(beliefs, steps, quantity)
            return
        informed: list[PartialLikelihood] = []
        for upto in steps:
            self.progress(upto / steps[-1])
            informed += filter(None, [self.partial_likelihood(upto)])
        # Once an event has told of the ratio, it does so at every later step.
        if before := len(steps) - len(informed):
            yield Track.join([next(super().tracks(beliefs, [0], quantity))] * before)
        prior, asked = beliefs[RATIO], (self.analysis.level, self.marks(RATIO))

        def make() -> Track:
            stack = self.kept(("stack", *steps), partial(PartialLikelihoods.of, informed))
            updated = update(prior, stack)
            track = Track.of_stack(updated.distribution, *asked)
            is_sure = is_always_possible(beliefs)
            return track if is_sure else track.only_where(np.isfinite(updated.log_evidence))

        if informed:
            yield self._latest("tracks", (prior, *asked, *steps), make)

    def summarise(self, distribution: Distribution | None, quantity: str) -> Summary | None:
        """The ratio's outlast a move of the horizon."""
        if quantity != RATIO:
            return super().summarise(distribution, quantity)
        key = distribution, self.analysis.level, self.marks(quantity)
        return self._latest("summaries", key, partial(super().summarise, distribution, quantity))

    def distribution(self, posterior: Posterior, quantity: str) -> Distribution | None:
        assert isinstance(posterior, SurvivalPosterior)
        upto, horizon = posterior.upto, self.horizon
        if quantity == SURVIVAL and not posterior.has_likelihood and self.totals(0, upto)[1]:
            return None  # the prior would pass for an answer, and ignore these events
        if quantity in (RATIO, SURVIVAL):
            return posterior.distribution(quantity)
        if not (horizon and self.is_reached(upto) and any(self.events_by_horizon(upto))):
            return None
        known = self.cohort.at(upto)
        if quantity in FREE:
            treatment, control = known.free_curves
            find = partial(free_differences, treatment, control, horizon)
            return self.kept(("free", upto, horizon), find)[FREE.index(quantity)]
        if (ratio := posterior.distribution(RATIO)) is None:
            return None
        if horizon not in posterior.at_horizon:
            shifts = self._shifts(posterior, ratio)
            posterior.at_horizon = {horizon: AtHorizon(known.baseline, ratio, shifts, horizon)}
        found = posterior.at_horizon[horizon]
        if quantity in DIFFERENCES:
            return (found.survival_difference, found.rmst_difference)[DIFFERENCES.index(quantity)]()
        return found.survival(quantity == "treatment")

    def _shifts(self, posterior: SurvivalPosterior, ratio: Distribution) -> Array:
        if posterior.shifts is None:
            posterior.shifts = self.cohort.at(posterior.upto).baseline.shifts(ratio)
        return posterior.shifts

    def bands(self, scene: Scene, free: bool = False) -> list[Band | None]:
        """Each group's posterior curve; or, if `free`, its curve from the data alone."""
        posterior, level = scene.prior.after(scene.stop), self.analysis.level
        assert isinstance(posterior, SurvivalPosterior)
        known, effect = self.cohort.at(scene.stop), posterior.distribution(self.belief_sets()[0][0])
        if free or not (effect and posterior.has_likelihood):
            pairs = zip(known.groups, known.free_curves, strict=True)
            return [curve.band(level) if group.total_events else None for group, curve in pairs]
        if level not in posterior.bands:
            posterior.bands[level] = list(
                [known.free_curves[0].band_through(self.horizon or 0, effect, level)]
                if self.is_one_group
                else known.baseline.bands(self._shifts(posterior, effect), level)
            )
        return posterior.bands[level]

    def is_one_sided(self, quantity: str, start: int, stop: int) -> bool:
        likelihood = self.partial_likelihood(stop) if quantity == RATIO and not start else None
        return likelihood is not None and likelihood.is_monotone

    def direct_data(self, quantity: str, start: int, stop: int) -> Likelihood | None:
        """Whole counts, where nobody was censored before the horizon."""
        found = kept_likelihood(self, quantity, {}, start, stop)
        is_whole = isinstance(found, Binomial) and not (found.events % 1 or found.non_events % 1)
        return found if is_whole else None

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        if self.is_one_sided(quantity, start, stop) and (found := self.partial_likelihood(stop)):
            return update(resolve(WIDE, self.quantities[RATIO]).distribution, found).distribution
        return super().data_alone(nuisances, quantity, start, stop)

    def classical(self, upto: int) -> dict[str, Classical]:
        known, level, horizon = self.cohort.at(upto), self.analysis.level, self.horizon
        if self.is_one_group:
            return {SURVIVAL: self._one_group(upto)}
        found = dict.fromkeys(self.quantities, _NONE)
        if (likelihood := self.partial_likelihood(upto)) and not likelihood.is_monotone:
            cox = classical_estimate(*likelihood.maximum, level, 1.0, POSITIVE)
            found[RATIO] = dataclasses.replace(cox, exact=None)
        if not (horizon and self.is_reached(upto)):
            return found
        for arm, group in zip(ARMS, known.groups, strict=True):
            found[arm] = group.classical(horizon, level)
        shares = [(float(each.survival(horizon)), each.variance(horizon)) for each in known.groups]
        areas = [each.restricted_mean(horizon) for each in known.groups]
        for index, (treatment, control) in enumerate((shares, areas)):
            if se := math.sqrt(treatment[1] + control[1]):
                usual = classical_estimate(treatment[0] - control[0], se, level, 0.0)
                usual = dataclasses.replace(
                    usual, exact=None, method="From the Kaplan–Meier curves."
                )
                found[DIFFERENCES[index]] = found[FREE[index]] = usual
        return found

    def _one_group(self, upto: int) -> Classical:
        """Kaplan–Meier's, tested on the log-log scale; or a proportion's, where that has no SE."""
        group, null = self.cohort.at(upto).groups[0], self.null(SURVIVAL)
        usual = group.classical(self.horizon, self.analysis.level) if self.horizon else _NONE
        if not usual.se and isinstance(counts := self.direct_data(SURVIVAL, 0, upto), Binomial):
            size = counts.events + counts.non_events
            return classical_proportion(counts.events, size, self.analysis.level, null)
        if not (usual.se and usual.estimate and null and null < 1):
            return usual
        hazard = -math.log(usual.estimate)
        score = math.log(hazard / -math.log(null)) * usual.estimate * hazard / usual.se
        return dataclasses.replace(usual, null=null, p_value=2 * float(special.ndtr(-abs(score))))
