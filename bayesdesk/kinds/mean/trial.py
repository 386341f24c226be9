"""One mean as a sequential trial."""

from typing import Any

from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.kinds.common.means_trial import MeansTrial, pooled_sd
from bayesdesk.kinds.common.measured_kind import MeasuredKind
from bayesdesk.project.plan import Plan
from bayesdesk.stats.sequential.design import Seen, TrialModel


class OneMeanTrial(MeansTrial):
    def __init__(self, kind: MeasuredKind[Any]) -> None:
        super().__init__(kind, f"the observed {'geometric ' * kind.logs}mean", 0)

    def seen(self, upto: int) -> Seen:
        [sample] = self.kind.samples(0, upto)
        return Seen(sample.mean, pooled_sd=pooled_sd(sample))

    def usual_truth(self, size: float) -> float:
        mean = self.seen(len(self.kind.analysis.data)).treatment
        return float(f"{self.truth.scale.to_x(mean):.2g}")

    def working_model(self, beliefs: Beliefs, plan: Plan, sd: float, control: float) -> TrialModel:
        # Not needed at start-up.
        from bayesdesk.stats.sequential.normal.models import KnownSdModel, UnknownSdModel

        if self.known_sd:
            return KnownSdModel(beliefs["mean"], sd)
        return UnknownSdModel(beliefs["mean"], (beliefs["sd"],), (sd, sd))
