"""The posterior of one prior's curve, and the state of the trial under each design."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bayesdesk.analysis.effect import EffectPosterior
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.dose_finding.stored import DoseAnalysis
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.models.dose_finding.designs import (
    NONE,
    Boin,
    Cohort,
    Crm,
    Design,
    ThreePlusThree,
    Trials,
)
from bayesdesk.stats.models.dose_finding.operating import Behaviour
from bayesdesk.stats.models.dose_finding.power_model import (
    PowerLikelihood,
    PowerModel,
    risk_distribution,
    shifts,
)
from bayesdesk.stats.numerics.arrays import Array

DESIGNS = {"crm": "CRM", "boin": "BOIN", "three_plus_three": "3+3"}  # by their keys in the JSON
LATEST = "latest_dose"  # the quantity that stands for the dose of the last row


class CurveBeliefs(dict[str, Distribution]):
    """The belief about the power, with the skeleton that it is the power of."""

    def __init__(self, beliefs: Beliefs, skeleton: tuple[float, ...]) -> None:
        super().__init__(beliefs)
        self.skeleton = skeleton


class Standing(NamedTuple):
    """Where one design stands after the data."""

    design: Design
    trial: Trials
    next: int  # NONE for a stop
    selected: int  # if the trial ended now

    @classmethod
    def of(cls, design: Design, cohorts: Sequence[Cohort]) -> "Standing":
        trial = design.after(cohorts)
        return cls(design, trial, int(design.next_dose(trial)[0]), int(design.selected(trial)[0]))

    @property
    def ceiling(self) -> int:
        return int(self.trial.ceiling[0])


class Course:
    """What had happened after some of the rows. No prior comes into it."""

    def __init__(self, analysis: DoseAnalysis, upto: int) -> None:
        self.analysis, self.doses = analysis, len(analysis.doses)
        self.groups: list[Cohort] = []  # each row with a known outcome
        self.rows: list[int] = []  # the number of each
        cohorts: list[tuple[Cohort, int]] = []  # with its size, counting the unknown outcomes
        self.unknown = 0
        for number, row in enumerate(analysis.data[:upto], 1):
            if not (row.included and row.n + row.missing):
                continue
            group = Cohort(analysis.doses.index(row.dose), row.events, row.n)
            self.groups += [group] * bool(row.n)
            self.rows += [number] * bool(row.n)
            self.unknown, size = self.unknown + row.missing, row.n + row.missing
            has_room = cohorts and cohorts[-1][1] + size <= analysis.cohort_size
            if has_room and (last := cohorts[-1][0]).dose == group.dose:
                group = Cohort(group.dose, last.events + group.events, last.n + group.n)
                size += cohorts.pop()[1]
            cohorts.append((group, size))
        self.cohorts = [cohort for cohort, _ in cohorts if cohort.n]

    @lazy
    def running(self) -> tuple[Array, Array]:
        """Toxicities and patients at each dose: before any cohort, and then after each."""
        return Boin(self.doses, self.analysis.target).along(self.cohorts)[:2]

    @property
    def events(self) -> Array:
        return self.running[0][-1]

    @property
    def n(self) -> Array:
        return self.running[1][-1]

    @property
    def is_complete(self) -> bool:
        """Whether all the planned patients have an outcome."""
        return self.to_come <= 0

    @property
    def to_come(self) -> int:
        """The planned patients who have no outcome yet."""
        return self.analysis.cohorts * self.analysis.cohort_size - int(self.n.sum())

    @lazy
    def boin(self) -> Standing:
        return Standing.of(Boin(self.doses, self.analysis.target), self.cohorts)

    @lazy
    def left_three_plus_three(self) -> int | None:
        """The number of the first row that the 3+3 would not have had."""
        index = ThreePlusThree(self.doses, self.analysis.target).left_at(self.groups)
        return None if index is None else self.rows[index]

    @lazy
    def three_plus_three(self) -> Standing | None:
        design = ThreePlusThree(self.doses, self.analysis.target)
        return None if self.left_three_plus_three else Standing.of(design, self.groups)


class DosePosterior(EffectPosterior):
    def __init__(self, beliefs: CurveBeliefs, course: Course, latest: int) -> None:
        self.course, self.skeleton, self._latest = course, beliefs.skeleton, latest
        likelihood = PowerLikelihood(shifts(self.skeleton), course.events, course.n)
        super().__init__("power", beliefs, likelihood if course.cohorts else None)

    def distribution(self, quantity: str) -> Distribution | None:
        power = super().distribution("power")
        if power is None or quantity == "power":
            return power
        return risk_distribution(power, self.skeleton[self.dose_of(quantity)])

    def dose_of(self, quantity: str) -> int:
        return self._latest if quantity == LATEST else int(quantity.removeprefix("dose_")) - 1

    @lazy
    def model(self) -> PowerModel:
        """It has room for two more cohorts."""
        analysis = self.course.analysis
        patients = self.course.n.sum() + 2 * analysis.cohort_size
        return PowerModel(self._beliefs["power"], self.skeleton, analysis.target, patients)

    @property
    def _counts(self) -> tuple[Array, Array]:
        return self.course.events[None], self.course.n[None]

    @lazy
    def plug_in(self) -> Array:
        return self.model.plug_in(*self._counts)[0]

    @lazy
    def above_target(self) -> Array:
        return self.model.above_target(*self._counts)[0]

    @lazy
    def nearest(self) -> Array:
        return self.model.nearest(*self._counts)[0]

    @lazy
    def crm(self) -> Standing:
        design = Crm(self.course.doses, self.course.analysis.target, self.model.plug_in)
        return Standing.of(design, self.course.cohorts)

    @property
    def standings(self) -> dict[str, Standing | None]:
        found = self.crm, self.course.boin, self.course.three_plus_three
        return dict(zip(DESIGNS, found, strict=True))

    def has_ended(self, standing: Standing) -> bool:
        """The 3+3 has no planned size."""
        is_planned = not isinstance(standing.design, ThreePlusThree)
        return standing.next == NONE or (is_planned and self.course.is_complete)

    def verdict(self, standing: Standing) -> int:
        """The next dose, or else the final choice."""
        return standing.selected if self.has_ended(standing) else standing.next


def analysis_of(scene: Scene) -> DoseAnalysis:
    assert isinstance(scene.analysis, DoseAnalysis)
    return scene.analysis


def fit_of(prior: PriorResult, upto: int) -> DosePosterior:
    posterior = prior.after(upto)
    assert isinstance(posterior, DosePosterior)
    return posterior


def behaviours(prior: PriorResult) -> dict[str, Behaviour]:
    """Each design from its first patient. They are kept while the data or a truth changes."""
    analysis, beliefs = prior.kind.analysis, prior.beliefs
    assert isinstance(beliefs, CurveBeliefs)
    plan = analysis.target, analysis.cohorts, analysis.cohort_size
    found = _crm(beliefs["power"], beliefs.skeleton, *plan), *_others(len(analysis.doses), *plan)
    return dict(zip(DESIGNS, found, strict=True))


@lru_cache(maxsize=4)  # each may hold tens of megabytes
def _crm(
    belief: Distribution, skeleton: tuple[float, ...], target: float, cohorts: int, size: int
) -> Behaviour:
    model = PowerModel(belief, skeleton, target, cohorts * size)
    return Behaviour(Crm(len(skeleton), target, model.plug_in), cohorts, size)


@lru_cache(maxsize=2)
def _others(doses: int, target: float, cohorts: int, size: int) -> tuple[Behaviour, Behaviour]:
    """The 3+3 has its own size of cohort, and runs until it stops: after two a dose at most."""
    return (
        Behaviour(Boin(doses, target), cohorts, size),
        Behaviour(ThreePlusThree(doses, target), 2 * doses, ThreePlusThree.SIZE),
    )
