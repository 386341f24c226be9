"""Interim analyses: what the rules say now, and said at each look under the plan of its time."""

import dataclasses
import math
from contextlib import suppress

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.validation import check_model
from bayesdesk.errors import InputError, NoAnswer
from bayesdesk.lazy import lazy
from bayesdesk.planning.planned import Planned, design_of
from bayesdesk.planning.validation import check_plan
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project.values import Amendment, Lock
from bayesdesk.stats.sequential.design import Boundary, Design, Range, TrialModel
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS, Sizes, Target

_ROUNDING = 1e-9  # exposures that add up to the planned size may miss it by this share


class Moment:
    """The trial after some rows of data. Pending outcomes are among those still to come."""

    def __init__(self, monitor: "Monitor", upto: int) -> None:
        self.planned, self.progress, self.upto = monitor.planned, monitor.progress, upto
        final, sizes = np.array(self.planned.plan.sizes), monitor.sizes[upto]
        sizes = np.where(np.abs(sizes - final) <= _ROUNDING * final, final, sizes)
        self.sizes: Sizes = sizes[0].item(), sizes[1].item()
        self.size = sum(self.sizes)
        self.seen = self.planned.trial.seen(upto)
        self.is_beyond = bool((sizes > final).any())
        self.is_over = bool((sizes >= final).all())
        # The stage that is reached by these data and by no fewer. A batch may carry past it.
        reached = int(monitor.look_rows.searchsorted(upto, side="right"))
        on_it = reached and monitor.sizes[monitor.look_rows[reached - 1]].sum() == self.size
        self.look = reached - 1 if on_it and not (self.is_over or self.is_beyond) else None
        self.next_stage = reached

    @property
    def design(self) -> Design:
        return self.planned.design

    @lazy
    def outgrown(self) -> str:
        """Why the plan's model does not suit these data, if it does not."""
        return self.planned.trial.outgrown(self.planned.prior, self.upto)

    @lazy
    def _fates(self) -> Range:
        if self.is_beyond:
            return math.nan, math.nan
        if self.is_over:
            return float(self.verdict == SUCCESS), float(self.verdict != SUCCESS)
        return (math.nan, math.nan) if self.outgrown else self._prediction[1]

    @lazy
    def _prediction(self) -> tuple[TrialModel, Range]:
        """The predictive probabilities of success and failure, and the model that gave them.

        Two rates may run higher than the plan foresaw. More events are then listed.
        """
        planned, model, highest = self.planned, self.design.model, self.planned.highest
        fates = self.design.predictive(self.sizes, self.seen, self.progress)
        two_rates = planned.trial.likelihood == "poisson" and all(self.sizes)
        with suppress(NoAnswer):  # there is a limit to that
            while two_rates and math.isnan(fates[0]):
                highest *= 2
                model = planned.model.reaching(highest, planned.rules)
                design = design_of(model, planned.rules)
                fates = design.predictive(self.sizes, self.seen, self.progress)
        return model, fates

    @property
    def predictive(self) -> float:
        """The predictive probability of success at the final size; NaN where there is none."""
        return self._fates[0]

    @property
    def is_settled(self) -> bool:
        """Whether no further result could change the outcome at the final size."""
        return 0 in self._fates

    def chance(self, target: Target) -> float:
        """The posterior probability, from the analysis itself; NaN without a posterior."""
        self.progress(0)  # each of hundreds of looks may need a posterior of its own
        trial = self.planned.trial
        name = next(q for q in trial.quantities if trial.model_name(q) == target.quantity)
        belief = self.planned.prior.after(self.upto).distribution(name)
        return float(target.chance(belief)[0]) if belief else math.nan

    @lazy
    def verdict(self) -> int:
        """FUTILE, CONTINUE or SUCCESS, apart from toxicity."""
        rules = self.planned.rules
        if self.is_over:
            return SUCCESS if rules.succeeds(self.chance) else FUTILE
        if self.look is None:
            return CONTINUE
        fates = self._fates if rules.predicts else (0.0, 0.0)
        return int(rules.at_look(self.chance, *map(np.array, fates)))

    @property
    def is_off_schedule(self) -> bool:
        stages = self.planned.rules.stages
        return self.look is not None and not np.allclose(stages[self.look], self.sizes, 1e-9, 0)

    def boundary(self) -> Boundary | None:
        """The boundary at this look, for the sizes and the control result that there are."""
        planned, stage, rules = self.planned, self.look, self.planned.rules
        assert stage is not None
        if self.outgrown:
            return None
        if math.isnan(self.predictive) and (rules.predicts or not planned.trial.counts):
            return None
        if self.is_off_schedule:
            stage, rules = 0, dataclasses.replace(rules, stages=(self.sizes, planned.plan.sizes))
        return design_of(self._prediction[0], rules).boundary(stage, self.seen, self.progress)

    @lazy
    def toxicities(self) -> int:
        rule = self.planned.plan.toxicity
        return sum(number <= self.sizes[0] for number in rule.patients) if rule else 0

    @lazy
    def toxicity_chance(self) -> float:
        design = self.planned.toxicity
        assert design is not None
        size = max(self.sizes[0], 1e-9)  # before anyone is treated, it is the prior's
        belief = design.model.typical_posterior("", (size, 0), (self.toxicities / size, 0))
        assert belief is not None
        return float(design.rules.success[0][0].chance(belief)[0])

    @property
    def is_too_toxic(self) -> bool:
        design = self.planned.toxicity
        if design is None or (self.look is None and not self.is_over):
            return False
        return bool(design.rules.succeeds(lambda _: self.toxicity_chance))

    @property
    def stops(self) -> bool:
        return self.verdict != CONTINUE or self.is_too_toxic


class Monitor:
    """A plan against the data, row by row."""

    def __init__(self, planned: Planned, progress: Progress = unwatched) -> None:
        self.planned, self.progress = planned, progress
        self.sizes = planned.trial.sizes()
        self._moments: dict[int, Moment] = {}
        totals = np.sum(planned.rules.stages, axis=1)[:-1]
        # For each look, the number of rows that first reaches it; more than all, if none does.
        self.look_rows = self.sizes.sum(axis=1).searchsorted(totals * (1 - _ROUNDING))

    def at(self, upto: int) -> Moment:
        if upto not in self._moments:
            self.progress(upto / len(self.sizes))
            self._moments[upto] = Moment(self, upto)
        return self._moments[upto]

    def looks(self, upto: int) -> list[Moment]:
        """The looks taken within these rows, each under the prior and plan of its time."""
        found, start = [], 0
        for last, monitor in (*self._superseded, (upto, self)):
            found += monitor._own_looks(start, min(last, upto)) if monitor else []
            start = last
        return found

    def shown_at(self, upto: int) -> "Monitor":
        """The monitor for these rows: today's for the latest data, and else that of the time."""
        if upto >= len(self.sizes) - 1:
            return self
        return next((each for last, each in self._superseded if last >= upto), None) or self

    def as_it_stood(self, upto: int) -> Moment:
        return self.shown_at(upto).at(upto)

    @lazy
    def _superseded(self) -> list[tuple[int, "Monitor | None"]]:
        """The last row before each amendment, with a monitor of what was then in force."""
        earlier = ((row, _in_force(self.planned, row)) for row in amendment_rows(self.planned))
        return [(row, Monitor(then, self.progress) if then else None) for row, then in earlier]

    def _own_looks(self, after: int, upto: int) -> list[Moment]:
        """This plan's looks in these rows, and its final analysis."""
        ended = (self.sizes >= np.array(self.planned.plan.sizes) * (1 - _ROUNDING)).all(axis=1)
        rows = np.unique(np.append(self.look_rows, ended.nonzero()[0][:1]))
        moments = (self.at(row) for row in rows[(after < rows) & (rows <= upto)].tolist())
        return [each for each in moments if each.look is not None or each.is_over]


def amendment_rows(planned: Planned) -> list[int]:
    """The numbers of rows after which the prior or the plan was changed, in rising order."""
    locks = planned.kind.analysis.plan_lock, planned.prior.prior.lock
    return sorted({each.rows for lock in locks if lock for each in lock.amendments if each.rows})


def _next_amendment(lock: Lock | None, row: int) -> Amendment | None:
    """The first amendment made with this row in. It holds what was in force until then."""
    return next((each for each in lock.amendments if each.rows >= row), None) if lock else None


def _in_force(today: Planned, row: int) -> Planned | None:
    """The prior and plan when this row was entered; None if there was no usable plan.

    Loading a file does not check its amendments, so that a spoilt record cannot lock her out.
    """
    analysis, prior, plan = today.kind.analysis, today.prior.prior, today.plan
    if amendment := _next_amendment(prior.lock, row):
        prior = replace(prior, beliefs=amendment.was)
    if amendment := _next_amendment(analysis.plan_lock, row):
        if amendment.plan is None:
            return None
        plan = amendment.plan
    if plan.toxicity and (latest := today.plan.toxicity):
        # Who had toxicity is data, not a rule: a correction applies to every look.
        plan = replace(plan, toxicity=replace(plan.toxicity, patients=latest.patients))
    then = replace(analysis, priors=(prior,), plan=replace(plan, known_sd=UNSET))
    kind = type(today.kind)(then)
    for key in analysis.plan_options:
        if (was := getattr(plan, key)) not in (UNSET, getattr(analysis, key)):
            kind = type(kind)(kind.with_field((key,), was))
    kind.reuse_data(today.kind)
    same_posteriors = kind.analysis is then and prior is today.prior.prior
    try:
        without_rows = type(kind)(replace(kind.analysis, data=()))
        check_model(without_rows)
        check_plan(kind.analysis.plan, without_rows)
        known = today.prior if same_posteriors else None
        planned = Planned(PriorResult(kind, kind.analysis.priors[0], known))
        _ = planned.ready_model
    except InputError:
        return None
    return planned
