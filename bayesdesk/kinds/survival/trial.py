"""A trial that is planned and monitored by its events, of which D give the SE 2 / √D."""

import math
from dataclasses import replace

from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.trial import Trial
from bayesdesk.kinds.survival.model import SurvivalModel
from bayesdesk.kinds.survival.question import RATIO
from bayesdesk.project.plan import Plan
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.sequential.design import Seen, TrialModel

# How far Cox's variance may exceed 4 / D. Allocating 2 to 1 gives 1.125, and 3 to 1, 1.33.
_MOST_INFLATION, _FEWEST_EVENTS = 1.25, 20


class EventTrial(Trial):
    quantities, noun, usual_size = (RATIO,), "events", 300

    def __init__(self, kind: SurvivalModel) -> None:
        self.kind, self.truth = kind, kind.quantities[RATIO]
        self.result = replace(self.truth, phrase="the observed hazard ratio")

    def model(self, beliefs: Beliefs, plan: Plan) -> TrialModel:
        from bayesdesk.stats.sequential.normal.models import KnownSdModel  # not needed at start-up

        return KnownSdModel(beliefs[RATIO], 2, POSITIVE)

    def sizes(self) -> Array:
        return self.kind.running[:, 1:] * [1, 0]

    def seen(self, upto: int) -> Seen:
        likelihood = self.kind.partial_likelihood(upto % len(self.kind.running))
        return Seen(math.exp(likelihood.maximum[0]) if likelihood else 1.0)

    def supposes(self, beliefs: Beliefs) -> str:
        return "The plan takes the groups as equal in size, and the hazards as proportional."

    def outgrown(self, prior: PriorResult, upto: int) -> str:
        likelihood, events = self.kind.partial_likelihood(upto), self.kind.running[upto, 1]
        if likelihood is None or events < _FEWEST_EVENTS:
            return ""
        if (worth := 4 / likelihood.maximum[1] ** 2) * _MOST_INFLATION > events:
            return ""
        return (
            f"The events fall so unevenly that these {events:,.0f} are as precise as {worth:,.0f} "
            "in equal groups. Monitor Cox's ratio as a published result."
        )

    def monitoring_note(self, upto: int) -> str:
        if self.kind.clock():
            return ""
        return "Without dates of entry, earlier looks are not as the trial stood at the time."
