"""An ordered outcome as a sequential trial, by the normal approximation (Whitehead, 1993)."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.result import PriorResult
from bayesdesk.blocks.fields import Field
from bayesdesk.kinds.common.trials import TalliedTrial
from bayesdesk.kinds.ordinal.fitting import FittedOrdinal
from bayesdesk.project.plan import Plan
from bayesdesk.stats.models.ordinal.classical import information, rough_estimate
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.sequential.design import Seen, TrialModel

_ENOUGH = 30  # patients, before a new plan takes its spread from them
_HELP = (
    "How much ties weaken the scale: √(3 / (1 − the sum of the cubes of the levels' shares)). "
    "It is 1.75 for patients spread evenly over 7 levels, 2 for two equal halves, and more if "
    "most share one level."
)


def _sd_of(counts: Array) -> float:
    """With two equal groups, the log odds ratio has the SE 2 SD / √patients."""
    return round(float(3 / max(1 - ((counts / counts.sum()) ** 3).sum(), 0.01)) ** 0.5, 3)


class OrdinalTrial(TalliedTrial):
    """Its size is that of two equal groups which would be as precise as the data."""

    kind: FittedOrdinal
    usual_size = 300

    def __init__(self, kind: FittedOrdinal) -> None:
        super().__init__(kind, 0)
        self.quantities = ("odds_ratio",)
        self.result = replace(self.truth, phrase="the observed odds ratio")

    def _sd(self, plan: Plan | None) -> float:
        return (plan and plan.sd) or _sd_of(np.ones(self.kind.size))

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.normal.models import KnownSdModel  # not needed at start-up

        return KnownSdModel(beliefs["odds_ratio"], 2 * self._sd(plan), POSITIVE)

    def sizes(self) -> Array:
        treated, controls = self.kind.tables(self.kind.running).swapaxes(0, 1)
        worth = information(treated, controls) * (2 * self._sd(self.kind.analysis.plan)) ** 2
        return np.column_stack([np.maximum.accumulate(worth.round()), 0 * worth])

    def seen(self, upto: int) -> Seen:
        model = self.kind.model(0, upto)
        if not model.has_both_arms:
            return Seen(1.0)
        return Seen(float(np.exp((model.estimate or rough_estimate(model.table))[0])))

    def pending(self, upto: int) -> float:
        return sum(self.kind.totals(0, upto)[1:3])

    def with_assumptions(self, plan: Plan, prior: PriorResult) -> Plan:
        counts = self.kind.model(0, prior.rows).table.sum(axis=0)
        return structs.replace(
            plan, sd=_sd_of(counts if counts.sum() >= _ENOUGH else 0 * counts + 1)
        )

    def assumption_fields(self, plan: Plan, beliefs: Beliefs) -> list[Field]:
        return [Field(("plan", "sd"), "Assumed SD", "number", _HELP, optional=True)]

    def assumption_lines(self, plan: Plan) -> list[tuple[str, str]]:
        said = f"normal, with an SE of 2 × {self._sd(plan):g} / √patients, in two equal groups"
        return [("Log odds ratio", f"Taken as {said} (Whitehead 1993)")]

    def size_remark(self, size: str) -> str:
        return f", as precise as {size} patients in the plan"
