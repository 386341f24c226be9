"""The types of outcome. A new one is a module here, an entry in OUTCOMES, and its stored name."""

from bayesdesk.kinds.regression.outcomes.binary import BinaryOutcome
from bayesdesk.kinds.regression.outcomes.continuous import ContinuousOutcome
from bayesdesk.kinds.regression.outcomes.ordinal import OrdinalOutcome
from bayesdesk.kinds.regression.outcomes.outcome import OutcomeModel, PointwiseOutcome
from bayesdesk.kinds.regression.outcomes.survival import SurvivalOutcome
from bayesdesk.kinds.regression.stored import RegressionAnalysis

OUTCOMES: dict[str, type[OutcomeModel]] = {
    "continuous": ContinuousOutcome,
    "binary": BinaryOutcome,
    "ordinal": OrdinalOutcome,
    "survival": SurvivalOutcome,
}


def outcome_of(analysis: RegressionAnalysis) -> OutcomeModel:
    return OUTCOMES[analysis.outcome](analysis)


def pointwise_outcome_of(analysis: RegressionAnalysis) -> PointwiseOutcome:
    """The outcome, for what is offered only where single patients can be predicted."""
    outcome = outcome_of(analysis)
    assert isinstance(outcome, PointwiseOutcome)
    return outcome
