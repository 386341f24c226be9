"""A plan under one prior: its design, and the true values at which that is judged."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.trial import Plannable
from bayesdesk.lazy import lazy
from bayesdesk.planning.validation import stages_of
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project.plan import Amount, Arms, Criterion, Plan, StopRule
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.counts.model import CountModel
from bayesdesk.stats.sequential.counts.sampling import BinomialSampling
from bayesdesk.stats.sequential.design import Design, OperatingCharacteristics, TrialModel
from bayesdesk.stats.sequential.methods import new_design
from bayesdesk.stats.sequential.normal.models import UnknownSdModel
from bayesdesk.stats.sequential.rules import Rules, Stop, Target


@lru_cache(maxsize=8)
def _shared(model: TrialModel) -> TrialModel:
    """The first of equal models, which holds the tables that were made for it."""
    return model


@lru_cache(maxsize=8)  # pages, the timeline and each new row of data all ask for the same design
def design_of(model: TrialModel, rules: Rules) -> Design:
    return new_design(_shared(model), rules)


@lru_cache(maxsize=4)
def _toxicity_model(a: float, b: float) -> TrialModel:
    return CountModel(BinomialSampling(), Beta(a, b))


def forget() -> None:
    """Drop what has been computed, so that it can be timed afresh."""
    _shared.cache_clear()
    design_of.cache_clear()


class Planned:
    """A stored plan under one prior. Whatever needs the design may raise NoAnswer, saying why."""

    def __init__(self, prior: PriorResult, plan: Plan | None = None) -> None:
        """`plan` stands in for the analysis's own, to try another."""
        plan, trial = plan or prior.kind.analysis.plan, prior.kind.capability(Plannable).trial()
        assert plan is not None and trial is not None
        self.prior, self.kind = prior, prior.kind
        self.plan: Plan = plan
        self.trial = trial
        self.rises = plan.success[0].side == "above"  # higher results are nearer to success
        self.counts_controls = trial.counts and plan.sizes[1] > 0  # so boundaries depend on them

    @property
    def key(self) -> Hashable:
        """A cache key for the prior and the plan, so that a long search need not be repeated."""
        return self.plan, *self.prior.beliefs.items()

    def target(self, criterion: Criterion) -> Target:
        name = self.trial.model_name(criterion.quantity)
        return Target(name, criterion.value, criterion.side == "above")

    @lazy
    def rules(self) -> Rules:
        success = tuple((self.target(each), each.probability) for each in self.plan.success)

        def stop(rule: StopRule | None) -> Stop:
            if rule is None or rule.posterior is None:
                return Stop(rule.predictive if rule else None)
            targets = tuple(target for target, _ in success)
            if rule.value is not None:
                targets = (Target(targets[0].quantity, rule.value, targets[0].above),)
            return Stop(rule.predictive, rule.posterior, targets)

        stages = stages_of(self.plan, self.trial)
        return Rules(stages, success, stop(self.plan.futility), stop(self.plan.efficacy))

    @lazy
    def model(self) -> TrialModel:
        return self.model_under(self.prior)

    @property
    def with_unknown_sds(self) -> UnknownSdModel | None:
        """The model on its working scale, if its boundaries depend on the observed SDs."""
        return model if isinstance(model := self.model.working, UnknownSdModel) else None

    @property
    def supposes(self) -> str:
        return self.trial.supposes(self.prior.beliefs)

    def model_under(self, prior: PriorResult) -> TrialModel:
        return self.trial.model(prior.beliefs, replace(self.plan, control_truth=self.control_truth))

    @lazy
    def ready_model(self) -> TrialModel:
        """The model, listing enough results for every true value that is asked about."""
        return self.model.reaching(self.highest, self.rules)

    @lazy
    def design(self) -> Design:
        return design_of(self.ready_model, self.rules)

    @lazy
    def toxicity(self) -> Design | None:
        """A trial of its own, in the treated arm, whose "success" is too much toxicity."""
        rule = self.plan.toxicity
        if rule is None:
            return None
        target = Target("toxicity", rule.above, True)
        stages = tuple((treatment, 0) for treatment, _ in self.rules.stages)
        stop = Stop(posterior=rule.probability, targets=(target,))
        rules = Rules(stages, ((target, rule.probability),), efficacy=stop)
        return design_of(_toxicity_model(rule.a, rule.b), rules)

    # True values

    @lazy
    def control_truth(self) -> float:
        """The true control value: as she stated it, or else the median of her prior."""
        if self.plan.control_truth is not None or not self.trial.arms:
            return self.plan.control_truth or 0.0
        for truth in self.plan.truths:
            if isinstance(truth, Arms):
                return truth.control
        belief = self.trial.control_prior(self.prior.beliefs)
        if not belief.proper:
            return self.trial.usual_truth(self.plan.sizes[0])
        return float(f"{belief.quantile(np.array([0.5]))[0]:.3g}")

    def null_at(self, control: float) -> float:
        """The null hypothesis: the true value at the very edge of the first criterion."""
        return self.model.truth_at(self.rules.success[0][0], control)

    @lazy
    def null(self) -> float:
        return self.null_at(self.control_truth)

    @lazy
    def hoped(self) -> float | None:
        """The alternative hypothesis: the last of her true values on the side of success."""
        better = [
            x for x in self.plan.treated_truths if x != self.null and (x > self.null) == self.rises
        ]
        return better[-1] if better else None

    @lazy
    def span(self) -> tuple[float, float]:
        """True values over which the chance of success climbs from nothing to near certainty."""
        reach = (-2, 5) if self.rises else (-5, 2)  # standard errors from the null
        values = [self.model.shifted(self.null, self.plan.sizes, errors) for errors in reach]
        values += self.plan.treated_truths
        return min(values), max(values)

    @lazy
    def drift_span(self) -> tuple[float, float]:
        """True control values, well to either side of the one that is expected."""
        sizes = self.plan.sizes
        low, high = (
            self.model.shifted(self.control_truth, sizes, errors) for errors in (-2.5, 2.5)
        )
        return low, high

    @lazy
    def highest(self) -> float:
        """The highest true value that is ever asked about."""
        controls = [truth.control for truth in self.plan.truths if isinstance(truth, Arms)]
        if self.trial.arms:
            controls += [self.drift_span[1], self.null_at(self.drift_span[1])]
        return max([self.span[1], *controls])

    def pairs(self, truths: Sequence[Amount]) -> Array:
        """A row for each truth, with its value in treatment and in control."""
        return np.array(
            [
                (each.treatment, each.control)
                if isinstance(each, Arms)
                else (each, self.control_truth)
                for each in truths
            ],
            dtype=float,
        ).reshape(-1, 2)

    def operating(
        self, truths: Sequence[Amount], progress: Progress = unwatched
    ) -> OperatingCharacteristics:
        """The operating characteristics, with every look and the toxicity boundary."""
        safe, rule = None, self.plan.toxicity
        if self.toxicity and rule and rule.truth is not None:
            safe = (
                1
                - self.toxicity.stopping_probabilities(np.array([[rule.truth, 0]]))[
                    0, :, 1
                ].cumsum()
            )
        return self.design.operating_characteristics(self.pairs(truths), progress, safe)
