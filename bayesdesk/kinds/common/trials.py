"""The trials that several kinds share: of binomial counts and of Poisson counts.

The models are imported where they are used, so that start-up does not pay for them.
"""

from typing import Any

import numpy as np

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.trial import Trial
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.common.comparison import ComparisonKind
from bayesdesk.kinds.common.measured_kind import SDS
from bayesdesk.kinds.common.strata import StratifiedKind
from bayesdesk.language.units import PLAIN, Unit
from bayesdesk.project.plan import Plan
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.sequential.design import Seen, TrialModel

_NUISANCES = ("control", "baseline", "dispersion", *SDS)
_CONTRASTS = {  # what the model of counts calls each
    "risk_difference": "difference",
    "rate_difference": "difference",
    "risk_ratio": "ratio",
    "rate_ratio": "ratio",
}


def require_controls(control: Distribution, plan: Plan) -> None:
    """Raises NoAnswer unless the trial or the prior says something about the control group."""
    if not (control.proper or plan.sizes[1]):
        raise NoAnswer(
            "With no controls in the trial, the comparison rests on the prior for the control "
            "group alone. Give that prior a range, or plan some controls."
        )


class TalliedTrial(Trial):
    """A trial that is read from a kind's running totals.

    `columns` says where each arm's size is among them. Its events or its sum come next, and then,
    `to_missing` places on, its unknown outcomes.
    """

    to_missing: int | None = None

    def __init__(self, kind: Kind[Any], *columns: int) -> None:
        self.kind, self.columns = kind, list(columns)
        own = (name for name, each in kind.quantities.items() if not each.derived)
        self.quantities = tuple(name for name in own if name not in _NUISANCES)
        self.truth = kind.quantities["treatment" if len(columns) > 1 else self.quantities[0]]
        if isinstance(kind, ComparisonKind) and len(columns) > 1:
            self.arms = kind.arm_name("treatment"), kind.arm_name("control")

    def sizes(self) -> Array:
        return np.pad(self.kind.running[:, self.columns], ((0, 0), (0, 2 - len(self.columns))))

    def seen(self, upto: int) -> Seen:
        return Seen(*(self.kind.running[upto, i + 1] for i in self.columns))

    def pending(self, upto: int) -> float:
        if self.to_missing is None:
            return 0
        return sum(self.kind.running[upto, i + self.to_missing] for i in self.columns)

    def supposes(self, beliefs: Beliefs) -> str:
        is_stratified = isinstance(self.kind, StratifiedKind) and (
            self.kind.analysis.strata == "rows"
            or self.kind.is_stratified(len(self.kind.analysis.data))
        )
        return "The plan cannot follow strata: it takes the rows as added up." * is_stratified

    def outgrown(self, prior: PriorResult, upto: int) -> str:
        if isinstance(self.kind, StratifiedKind) and self.kind.is_stratified(upto):
            return "The answer compares each row within itself, which a plan cannot follow."
        return ""


class CountTrial(TalliedTrial):
    """A trial of counts of events, in one arm or two."""

    def model_name(self, quantity: str) -> str:
        return _CONTRASTS.get(quantity, quantity)

    def control_prior(self, beliefs: Beliefs) -> Distribution:
        return beliefs.get("control") or beliefs["baseline"]

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.counts.model import CountModel
        from bayesdesk.stats.sequential.counts.sampling import BinomialSampling, PoissonSampling

        sampling = BinomialSampling() if self.likelihood == "binomial" else PoissonSampling(0)
        midway = "baseline" in beliefs
        control = beliefs.get("baseline" if midway else "control")
        other = next(name for name in beliefs if name not in _NUISANCES)
        if control is None:
            return CountModel(sampling, beliefs[other])
        require_controls(control, plan)
        if midway and control.split()[0]:
            raise NoAnswer(
                "A trial cannot be planned with an exact value of the baseline. Give it a range."
            )
        link: Any = self.model_name(other)
        return CountModel(sampling, beliefs[other], control, link, midway)


class BinomialTrial(CountTrial):
    """Each patient has the event or does not."""

    likelihood = "binomial"
    to_missing = 2
    most_looks = 2000

    def __init__(self, kind: Kind[Any], *columns: int) -> None:
        super().__init__(kind, *columns)
        self.largest, self.usual_size = (1000, 60) if self.arms else (2000, 40)
        phrase = f"the number who {kind.analysis.event or 'had the event'}"
        self.result = Quantity(phrase, POSITIVE, PLAIN)

    def usual_truth(self, size: float) -> float:
        return 0.5


class PoissonTrial(CountTrial):
    """Events are counted over exposure."""

    likelihood = "poisson"
    whole = False
    largest = 1e12
    result = Quantity("the number of events", POSITIVE, PLAIN)

    def __init__(self, kind: Kind[Any], *columns: int) -> None:
        super().__init__(kind, *columns)
        self.noun, self.usual_size = self.truth.counted_in, 2 * kind.analysis.per
        self.most_looks = 10 if self.arms else 50

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        if _clusters(beliefs.get("dispersion")):
            raise NoAnswer(
                "This prior expects events to cluster, which a plan of rates cannot follow. Plan "
                "the trial as a published ratio, with the SE that clustering would give."
            )
        return super().model(beliefs, plan)

    def supposes(self, beliefs: Beliefs) -> str:
        text = (
            " The plan takes events as independent. If they cluster, the answer allows for it, and "
            "success is harder than the plan says."
        )
        return (super().supposes(beliefs) + text * ("dispersion" in beliefs)).strip()

    def outgrown(self, prior: PriorResult, upto: int) -> str:
        if "dispersion" in prior.beliefs and _clusters(
            prior.after(upto).distribution("dispersion")
        ):
            return "These events cluster, which the answer allows for but a plan cannot follow."
        return super().outgrown(prior, upto)

    def usual_truth(self, size: float) -> float:
        exposure, events = self.sizes()[-1].sum(), sum(self.seen(-1))
        return float(f"{events / exposure if events else 40 / size:.2g}")


def _clusters(dispersion: Distribution | None) -> bool:
    """Whether the odds are over two to one that the dispersion is more than 0."""
    return dispersion is not None and bool(dispersion.tails(np.zeros(1))[1][0] > 2 / 3)


def assumed_sd(plan: Plan) -> float:
    """The SD between patients that the plan assumes. Raises NoAnswer if she has not given it."""
    if plan.sd is None:
        raise NoAnswer("Give the SD between patients that you expect, as Assumed SD under Success.")
    return plan.sd


def assumed_sd_field(phrase: str, unit: Unit) -> Field:
    help = f"What you expect {phrase} to be. Sizes and error rates rest on it."
    return Field(("plan", "sd"), "Assumed SD", "number", help, unit, optional=True)
