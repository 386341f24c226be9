"""The trial that the kinds of one mean and of two share."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

from msgspec import UNSET, structs

from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.result import PriorResult
from bayesdesk.blocks.fields import Field
from bayesdesk.kinds.common.measured_kind import SDS, MeasuredKind
from bayesdesk.kinds.common.trials import TalliedTrial, assumed_sd, assumed_sd_field
from bayesdesk.project.plan import Plan
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.sequential.design import TrialModel


def likely_sd(prior: PriorResult, name: str) -> float | None:
    """A round SD from the data and the prior. None if they say nothing, so that she is asked."""
    found = prior.summary(name, prior.rows) if name in prior.beliefs else None
    return float(f"{found.median:.2g}") if found and 1e-9 < found.median < 1e12 else None


def pooled_sd(*samples: Sample) -> float:
    """The SD within these samples; 0 with no degrees of freedom."""
    df = sum(each.df for each in samples)
    return (sum(each.squares for each in samples) / df) ** 0.5 if df else 0.0


class MeansTrial(TalliedTrial):
    """A trial of measurements, or of their logs, with a known or an unknown SD."""

    kind: MeasuredKind[Any]
    to_missing = 3

    def __init__(self, kind: MeasuredKind[Any], phrase: str, *columns: int) -> None:
        """`phrase` names the result."""
        super().__init__(kind, *columns)
        self.quantities = self.quantities[:1]
        self.known_sd, self.sd_unit = kind.analysis.known_sd, kind.quantities["sd"].unit
        self.result = replace(kind.quantities[self.quantities[0]], phrase=phrase, short="")

    @abstractmethod
    def working_model(self, beliefs: Beliefs, plan: Plan, sd: float, control: float) -> TrialModel:
        """The model on the working scale, given the known or assumed SD and control mean."""

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.normal.log_scale import LogScaleModel, log_of

        sd, control = self.known_sd or assumed_sd(plan), plan.control_truth or 0
        if not self.kind.logs:
            return self.working_model(beliefs, plan, sd, control)
        logged = self.kind.on_working_scale(beliefs)
        return LogScaleModel(self.working_model(logged, plan, sd, log_of(control)))

    def with_assumptions(self, plan: Plan, prior: PriorResult) -> Plan:
        if self.known_sd:
            return plan
        shared, treated, control = (likely_sd(prior, name) for name in SDS)
        sd = shared or treated or control
        return structs.replace(plan, sd=sd, sd_control=None if control == sd else control)

    def assumption_fields(self, plan: Plan, beliefs: Beliefs) -> list[Field]:
        sd = self.kind.quantities["sd"]
        return [] if self.known_sd else [assumed_sd_field(sd.phrase, sd.unit)]

    def assumption_lines(self, plan: Plan) -> list[tuple[str, str]]:
        # The plan in an amendment records the known SD of its time.
        if known_sd := self.known_sd if plan.known_sd is UNSET else plan.known_sd:
            return [("Known SD", self.sd_unit.exact(known_sd))]
        if not plan.sd:
            return []
        text = f"{self.sd_unit.exact(plan.sd)} between patients"
        if plan.sd_control and self.arms:
            text += f", and {self.sd_unit.exact(plan.sd_control)} with {self.arms[1]}"
        return [("Assumed SD", text)]
