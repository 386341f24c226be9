"""Published estimates as a sequential trial, by the normal approximation."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

import numpy as np

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.blocks.fields import Field
from bayesdesk.kinds.common.trials import TalliedTrial, assumed_sd, assumed_sd_field
from bayesdesk.project.plan import Plan
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.sequential.design import Seen, TrialModel


class EstimateTrial(TalliedTrial):
    """Two equal groups, whose estimate has the SE 2 SD / √size. So an SE implies a size."""

    usual_size = 300

    def __init__(self, kind: Kind[Any]) -> None:
        super().__init__(kind, 1)
        self.result = replace(self.truth, phrase=f"the observed {self.truth.label.lower()}")

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.normal.models import KnownSdModel  # not needed at start-up

        return KnownSdModel(beliefs["effect"], 2 * self._sd(plan), self.truth.scale)

    @abstractmethod
    def _sd(self, plan: Plan) -> float: ...

    def sizes(self) -> Array:
        plan = self.kind.analysis.plan
        sd = self._sd(plan) if plan and plan.sd else 1
        return np.round(super().sizes() * (2 * sd) ** 2, 6)  # from the sum of 1 / SE²

    def seen(self, upto: int) -> Seen:
        weight, weighted = self.kind.running[upto, 1:3]
        return Seen(float(self.truth.scale.to_x(weighted / weight if weight else 0.0)))

    def monitoring_note(self, upto: int) -> str:
        several = self.kind.totals(0, upto)[0] > 1
        return "Results are added up: untick any that a later one includes." if several else ""


class RatioTrial(EstimateTrial):
    """Sized by its events: the SE of a log ratio is 2 / √events."""

    noun = "events"

    def _sd(self, plan: Plan) -> float:
        return 1

    def size_remark(self, size: str) -> str:
        return f", as precise as {size} events"


class DifferenceTrial(EstimateTrial):
    """Sized by its patients, with the SD between them that the plan assumes."""

    def _sd(self, plan: Plan) -> float:
        return assumed_sd(plan)

    def assumption_fields(self, plan: Plan, beliefs: Beliefs) -> list[Field]:
        return [assumed_sd_field("the SD between patients", self.truth.unit)]

    def assumption_lines(self, plan: Plan) -> list[tuple[str, str]]:
        if not plan.sd:
            return []
        return [("Assumed SD", f"{self.truth.unit.exact(plan.sd)} between patients")]
