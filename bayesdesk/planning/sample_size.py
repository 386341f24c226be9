"""Sample size determination, for a wanted power, assurance or width of interval.

Each size is judged by its final analysis alone. With counts the measure is a saw-tooth, so the
first size that will do is followed by some that will not.
"""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.result import PriorResult, Result
from bayesdesk.errors import NoAnswer
from bayesdesk.figures.axes import round_step
from bayesdesk.planning.planned import Planned
from bayesdesk.progress import Progress
from bayesdesk.project.plan import Amount, Arms, Plan
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import Design
from bayesdesk.stats.sequential.methods import new_design

NEEDS_HOPE = "Give a true value that you hope for, on the side that counts as success."
_LONGEST_TOOTH = 40  # consecutive sizes that must agree, as docs/methods/planning.md states


@dataclass(frozen=True, eq=False)
class SampleSize:
    """The sizes that were tried, and which of them will do."""

    plans: list[Plan]  # of rising size
    values: Array  # the power, assurance or width of each
    false_positives: Array
    first: int | None  # the first that will do
    steady: int | None  # from which all that were tried will do

    @property
    def is_every_size(self) -> bool:
        return [plan.sizes[0] for plan in self.plans] == list(range(1, len(self.plans) + 1))


def _size_of(plan: Plan, treatment: float, whole: bool) -> Amount:
    """The size with this many treated, and the same allocation ratio as before."""
    if not isinstance(plan.n, Arms):
        return treatment
    control = treatment * plan.n.control / plan.n.treatment
    return Arms(treatment, math.ceil(control - 1e-9) if whole else float(f"{control:.10g}"))


class _SizeSearch:
    """The search over sizes, which are counted in steps: a patient, or a round exposure."""

    def __init__(self, planned: Planned, priors: list[PriorResult], progress: Progress) -> None:
        sizing, trial = planned.plan.sizing, planned.trial
        assert sizing is not None
        self.planned, self.sizing, self.progress = planned, sizing, progress
        self.step = 1 if trial.whole else round_step(planned.plan.sizes[0] / 200)
        share = planned.plan.sizes[0] / max(planned.plan.sizes)
        self.most = int(min(trial.largest * share / self.step, 10**7))
        self.tried: dict[int, tuple[Plan, float, float]] = {}
        named = (each for each in priors if each.prior.name == sizing.design_prior)
        design_prior = planned.prior if sizing.design_prior is None else next(named, None)
        if sizing.aim != "assurance" and planned.hoped is None:
            raise NoAnswer(NEEDS_HOPE)
        if sizing.aim == "width" and sizing.width is None:
            raise NoAnswer("Give the width that you want the interval to have.")
        if sizing.aim == "assurance" and design_prior is None:
            raise NoAnswer(f"No prior is called “{sizing.design_prior}”. Choose the design prior.")
        self.design_prior = design_prior or planned.prior

    def will_do(self, steps: int) -> bool:
        if steps not in self.tried:
            self.tried[steps] = self._measure(steps)
        value = self.tried[steps][1]
        if self.sizing.aim == "width":
            return value <= (self.sizing.width or 0)
        return value >= self.sizing.chance

    def _report(self, _: float = 0) -> None:
        self.progress(1 - 0.95 ** len(self.tried))  # how many are needed is not known yet

    def _measure(self, steps: int) -> tuple[Plan, float, float]:
        self._report()
        planned, whole = self.planned, self.planned.trial.whole
        size = _size_of(planned.plan, steps if whole else float(f"{steps * self.step:.10g}"), whole)
        plan = replace(planned.plan, n=size, looks=(), control_truth=None)
        if planned.trial.arms:
            plan = replace(plan, control_truth=planned.control_truth)
        trying = Planned(planned.prior, plan)
        if self.sizing.aim == "width":
            return plan, self._width(trying), math.nan
        design = new_design(trying.ready_model, trying.rules)
        truths = trying.pairs(
            [planned.null, planned.null if planned.hoped is None else planned.hoped]
        )
        false_positive, power = design.operating_characteristics(
            truths, self._report
        ).success.tolist()
        return (
            plan,
            power if self.sizing.aim == "power" else self._assurance(trying, design),
            false_positive,
        )

    def _assurance(self, trying: Planned, design: Design) -> float:
        other = trying.model_under(self.design_prior)
        value = design.assurance(other, self._report)
        if math.isnan(value):
            raise NoAnswer(
                f"“{self.design_prior.prior.name}” is too vague to say what the trial will see. "
                "Add a prior that states what you expect, and choose it as the design prior."
            )
        return value

    def _width(self, trying: Planned) -> float:
        name, truth = (
            trying.plan.success[0].quantity,
            (self.planned.hoped or 0.0, trying.control_truth),
        )
        posterior = trying.model.typical_posterior(
            trying.trial.model_name(name), trying.plan.sizes, truth
        )
        if posterior is None:
            return math.inf
        low, high = Summary(posterior, trying.kind.analysis.level, ()).interval
        return high / low if trying.kind.quantities[name].unit.ratio else high - low

    def crossing(self) -> int | None:
        """A size that will do, just after one that will not. None if the largest will not."""
        low, high = 0, min(max(round(self.planned.plan.sizes[0] / self.step), 1), self.most)
        while not self.will_do(high):
            if high == self.most:
                return None
            low, high = high, min(2 * high, self.most)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self.will_do(middle) else (middle, high)
        return high

    def walk(self, start: int, by: int) -> None:
        """Try one size after another, until a whole tooth lies on one side of what is wanted."""
        tooth = min(max(12, start // 4), _LONGEST_TOOTH) if self.planned.trial.counts else 1
        tooth = min(tooth, 6) if self.planned.plan.sizes[1] else tooth  # two counts smooth it
        steps, run = start, 0
        while run < tooth and 1 <= steps + by <= self.most:
            steps += by
            run = run + 1 if self.will_do(steps) == (by > 0) else 0


def sample_size(planned: Planned, result: Result, progress: Progress) -> SampleSize:
    search = _SizeSearch(planned, result.priors, progress)
    key = "size", planned.key, *search.design_prior.beliefs.items(), result.analysis.level
    return result.kind.kept(key, lambda: _tried_sizes(planned, search))


def _tried_sizes(planned: Planned, search: _SizeSearch) -> SampleSize:
    crossing = search.crossing()
    if crossing:
        search.walk(crossing, -1)
        search.walk(crossing, 1)
    # The rest of the curve: every size where that is quick, or else a few.
    counts = planned.trial.counts
    end = min(max(int(1.4 * crossing), crossing + 12), search.most) if crossing else search.most
    conjugate = all(isinstance(belief, Beta) for belief in planned.prior.beliefs.values())
    quick = crossing and counts and not planned.trial.arms and end <= (1000 if conjugate else 120)
    for steps in np.linspace(1, end, end if quick else 8 if counts else 30).round().tolist():
        search.will_do(int(steps))
    sizes = sorted(steps for steps in search.tried if steps <= end or steps - 1 in search.tried)
    plans, values, false_positives = zip(*(search.tried[steps] for steps in sizes), strict=True)
    met = [search.will_do(steps) for steps in sizes]
    steady = max((index + 1 for index, good in enumerate(met) if not good), default=0)
    return SampleSize(
        list(plans),
        np.array(values),
        np.array(false_positives),
        met.index(True) if any(met) else None,
        steady if met[-1] else None,
    )
