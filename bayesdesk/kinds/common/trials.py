"""How each kind of data is planned and monitored as a trial.

The statistics are imported where they are used, so that they cost nothing without a plan.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.trial import Trial
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.common.comparison import ComparisonKind
from bayesdesk.kinds.common.strata import StratifiedKind
from bayesdesk.language.units import PLAIN
from bayesdesk.project.plan import Plan
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.sequential.design import Seen, TrialModel

if TYPE_CHECKING:
    from bayesdesk.analysis.result import PriorResult
    from bayesdesk.kinds.common.measured_kind import MeasuredKind

_NUISANCES = ("control", "baseline", "dispersion", "sd", "sd_treatment", "sd_control")
_FLAT = Improper(REAL)
_NEEDS_SD = "Give the SD between patients that you expect, as Assumed SD under Success."
_NO_CONTROLS = (
    "With no controls in the trial, the comparison rests on the prior for the control group "
    "alone. Give that prior a range, or plan some controls."
)


class _Tallied(Trial):
    """`columns` says where each arm's size is among the kind's tallies. Its events or its sum
    come next, and then, `to_missing` places on, its unknown outcomes."""

    to_missing: int | None = None

    def __init__(self, kind: Kind[Any], *columns: int) -> None:
        self.kind, self.columns = kind, list(columns)
        self.quantities = tuple(name for name in kind.quantities if name not in _NUISANCES)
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

    def outgrown(self, prior: "PriorResult", upto: int) -> str:
        if isinstance(self.kind, StratifiedKind) and self.kind.is_stratified(upto):
            return "The answer compares each row within itself, which a plan cannot follow."
        return ""


class _OfCounts(_Tallied):
    counts = True
    names = {
        "risk_difference": "difference",
        "rate_difference": "difference",
        "risk_ratio": "ratio",
        "rate_ratio": "ratio",
    }

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.counts.model import CountModel
        from bayesdesk.stats.sequential.counts.sampling import BinomialSampling, PoissonSampling

        sampling, midway = (
            BinomialSampling() if self.yes_or_no else PoissonSampling(0),
            "baseline" in beliefs,
        )
        control = beliefs.get("baseline" if midway else "control")
        other = next(name for name in beliefs if name not in _NUISANCES)
        if control is None:
            return CountModel(sampling, beliefs[other])
        if not (control.proper or plan.sizes[1]):
            raise NoAnswer(_NO_CONTROLS)
        if midway and control.split()[0]:
            raise NoAnswer(
                "A trial cannot be planned with an exact value of the baseline. Give it a range."
            )
        link: Any = self.names.get(other, other)
        return CountModel(sampling, beliefs[other], control, link, midway)


class OfPatients(_OfCounts):
    yes_or_no = True
    to_missing = 2
    most_looks = 2000

    def __init__(self, kind: Kind[Any], *columns: int) -> None:
        super().__init__(kind, *columns)
        self.largest, self.usual_size = (1000, 60) if self.arms else (2000, 40)
        phrase = f"the number who {kind.analysis.event or 'had the event'}"
        self.result = Quantity(phrase, POSITIVE, PLAIN)

    def usual_truth(self, size: float) -> float:
        return 0.5


class OfExposure(_OfCounts):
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

    def outgrown(self, prior: "PriorResult", upto: int) -> str:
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


class OfMeans(_Tallied):
    to_missing = 3

    kind: "MeasuredKind[Any]"

    def __init__(
        self, kind: "MeasuredKind[Any]", samples: Callable[[int], list[Sample]], *columns: int
    ):
        """`samples` gives each arm's, treatment first, after some rows."""
        super().__init__(kind, *columns)
        self.samples, self.quantities = samples, self.quantities[:1]
        self.known_sd = kind.analysis.known_sd
        self.needs_sd, self.sd_unit = self.known_sd is None, kind.quantities["sd"].unit
        phrase = "the estimated difference" if self.arms else "the observed mean"
        if kind.logs:
            phrase = "the observed " + (
                "ratio of geometric means" if self.arms else "geometric mean"
            )
        self.result = replace(kind.quantities[self.quantities[0]], phrase=phrase, short="")

    def seen(self, upto: int) -> Seen:
        samples = self.samples(upto)
        squares, df = sum(each.squares for each in samples), sum(each.df for each in samples)
        treatment, control, *_ = *(sample.mean for sample in samples), 0.0
        pooled = (squares / df) ** 0.5 if df else 0.0
        if not self.arms:
            return Seen(treatment, control, pooled)
        own = ((each.squares / each.df) ** 0.5 if each.df else 0.0 for each in samples)
        return Seen(treatment, control, pooled, next(own), next(own), samples[1].n)

    def usual_truth(self, size: float) -> float:
        mean = 0.0 if self.arms else self.seen(len(self.kind.analysis.data))[0]
        return float(f"{self.truth.scale.to_x(mean):.2g}")

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.normal.log_scale import LogScaleModel, log_of

        control = plan.control_truth or 0
        if self.kind.logs:
            return LogScaleModel(
                self._model(self.kind.on_working_scale(beliefs), plan, log_of(control))
            )
        return self._model(beliefs, plan, control)

    def _model(self, beliefs: Beliefs, plan: Plan, control: float) -> TrialModel:
        from bayesdesk.stats.sequential.normal.models import (
            BorrowingModel,
            KnownSdModel,
            UnknownSdModel,
        )

        sd = self.known_sd or plan.sd
        if sd is None:
            raise NoAnswer(_NEEDS_SD)
        if not self.arms:
            belief = beliefs["mean"]
            if self.known_sd:
                return KnownSdModel(belief, sd)
            return UnknownSdModel(belief, (beliefs["sd"],), (sd, sd))
        if not (beliefs["control"].proper or plan.sizes[1]):
            raise NoAnswer(_NO_CONTROLS)
        belief = beliefs.get("difference", _FLAT)
        arms = _normal_or_flat(beliefs.get("treatment", _FLAT)), _normal_or_flat(beliefs["control"])
        if not self.known_sd:
            names = ("sd",) if "sd" in beliefs else ("sd_treatment", "sd_control")
            sds = sd, sd if "sd" in beliefs else plan.sd_control or sd
            sd_beliefs = tuple(beliefs[name] for name in names)
            return UnknownSdModel(belief, sd_beliefs, sds, True, arms, control if any(arms) else 0)
        if not any(arms):
            return KnownSdModel(belief, sd, REAL, True)
        if not (isinstance(belief, Normal | Improper) and belief.scale is REAL):
            raise NoAnswer(
                "With a known SD and a prior on the control group's mean, a trial can be planned "
                "only if the prior on the difference is normal or flat."
            )
        if len(plan.looks) > 1 and plan.sizes[1]:
            raise NoAnswer(
                "With a known SD and a prior on a group's own mean, error rates can be computed "
                "for one look at most. Plan one look, or make the control group's prior flat."
            )
        return BorrowingModel.of(beliefs, sd)


def _normal_or_flat(belief: Distribution) -> Normal | None:
    if not (isinstance(belief, Normal | Improper) and belief.scale is REAL):
        raise NoAnswer(
            "A trial of two means can be planned with any prior on the difference, but one on a "
            "group's own mean must be normal or flat. This prior is neither."
        )
    return belief if isinstance(belief, Normal) else None


class OfEstimates(_Tallied):
    """Two equal groups. The SE is 2 / √events for the log of a ratio, and 2 SD / √patients for a
    difference, so a report's own SE says how many of either it amounts to."""

    usual_size = 300
    rows_are_reports = True

    def __init__(self, kind: Kind[Any]) -> None:
        super().__init__(kind, 1)
        self.needs_sd = not self.truth.unit.ratio
        self.noun, self.sd_unit = "patients" if self.needs_sd else "events", self.truth.unit
        self.result = replace(self.truth, phrase=f"the observed {self.truth.label.lower()}")

    def _se_of_one(self, plan: Plan | None) -> float:
        return 2 * (plan.sd if self.needs_sd and plan and plan.sd else 1)

    def sizes(self) -> Array:
        return np.round(super().sizes() * self._se_of_one(self.kind.analysis.plan) ** 2, 6)

    def seen(self, upto: int) -> Seen:
        weight, weighted = self.kind.running[upto, 1:3]
        return Seen(float(self.truth.scale.to_x(weighted / weight if weight else 0.0)))

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.normal.models import KnownSdModel

        if self.needs_sd and plan.sd is None:
            raise NoAnswer(_NEEDS_SD)
        return KnownSdModel(beliefs["effect"], self._se_of_one(plan), self.truth.scale)
