"""Two means as a sequential trial."""

from dataclasses import replace
from typing import Any

from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.common.means_trial import MeansTrial, pooled_sd
from bayesdesk.kinds.common.measured_kind import MeasuredKind
from bayesdesk.kinds.common.trials import require_controls
from bayesdesk.project.plan import Plan
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.sequential.design import Seen, TrialModel

_FLAT = Improper(REAL)


class TwoMeansTrial(MeansTrial):
    arms: tuple[str, str]

    def __init__(self, kind: MeasuredKind[Any]) -> None:
        phrase = "observed ratio of geometric means" if kind.logs else "estimated difference"
        super().__init__(kind, f"the {phrase}", 1, 5)

    def seen(self, upto: int) -> Seen:
        control, treated = self.kind.samples(0, upto)
        sds = pooled_sd(treated, control), pooled_sd(treated), pooled_sd(control)
        return Seen(treated.mean, control.mean, *sds, control.n)

    def usual_truth(self, size: float) -> float:
        return float(self.truth.scale.to_x(0.0))

    def assumption_fields(self, plan: Plan, beliefs: Beliefs) -> list[Field]:
        fields = super().assumption_fields(plan, beliefs)
        if fields and ("sd_control" in beliefs or plan.sd_control):
            help = f"The true SD with {self.arms[1]}, under a prior with an SD for each group."
            field = Field(("plan", "sd_control"), "in the controls", "number", help, self.sd_unit)
            fields.append(replace(field, optional=True, placeholder="the same"))
        return fields

    def working_model(self, beliefs: Beliefs, plan: Plan, sd: float, control: float) -> TrialModel:
        from bayesdesk.stats.sequential.normal import models  # not needed at start-up

        require_controls(beliefs["control"], plan)
        belief = beliefs.get("difference", _FLAT)
        arms = _arm_prior(beliefs.get("treatment", _FLAT)), _arm_prior(beliefs["control"])
        if not self.known_sd:
            names = ("sd",) if "sd" in beliefs else ("sd_treatment", "sd_control")
            sd_beliefs = tuple(beliefs[name] for name in names)
            sds = sd, sd if "sd" in beliefs else plan.sd_control or sd
            control = control if any(arms) else 0  # it then changes nothing, so work is shared
            return models.UnknownSdModel(belief, sd_beliefs, sds, True, arms, control)
        if not any(arms):
            return models.KnownSdModel(belief, sd, two_arms=True)
        if not _is_normal_or_flat(belief):
            raise NoAnswer(
                "With a known SD and a prior on the control group's mean, a trial can be planned "
                "only if the prior on the difference is normal or flat."
            )
        if len(plan.looks) > 1 and plan.sizes[1]:
            raise NoAnswer(
                "With a known SD and a prior on a group's own mean, error rates can be computed "
                "for one look at most. Plan one look, or make the control group's prior flat."
            )
        return models.BorrowingModel.of(beliefs, sd)


def _is_normal_or_flat(belief: Distribution) -> bool:
    return isinstance(belief, Normal | Improper) and belief.scale is REAL


def _arm_prior(belief: Distribution) -> Normal | None:
    if not _is_normal_or_flat(belief):
        raise NoAnswer(
            "A trial of two means can be planned with any prior on the difference, but one on a "
            "group's own mean must be normal or flat. This prior is neither."
        )
    return belief if isinstance(belief, Normal) else None
