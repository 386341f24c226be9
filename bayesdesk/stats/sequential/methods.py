"""The choice of numerical method for each model of a trial."""

from bayesdesk.stats.sequential.counts.design import CountDesign
from bayesdesk.stats.sequential.counts.model import CountModel
from bayesdesk.stats.sequential.design import Design, TrialModel
from bayesdesk.stats.sequential.normal.known_sd import KnownSdDesign
from bayesdesk.stats.sequential.normal.log_scale import LogScaleDesign, LogScaleModel, on_logs
from bayesdesk.stats.sequential.normal.models import KnownSdModel, UnknownSdModel
from bayesdesk.stats.sequential.normal.pooled_sd import PooledSdDesign
from bayesdesk.stats.sequential.normal.unknown_sd import UnknownSdDesign
from bayesdesk.stats.sequential.rules import Rules


def new_design(model: TrialModel, rules: Rules) -> Design:
    """The model under these rules. Nothing is computed until the design is asked for it."""
    match model:
        case CountModel():
            return CountDesign(model, rules)
        case KnownSdModel():
            return KnownSdDesign(model, rules)
        case UnknownSdModel(is_pooled=True):
            return PooledSdDesign(model, rules)
        case UnknownSdModel():
            return UnknownSdDesign(model, rules)
        case LogScaleModel():
            return LogScaleDesign(model, rules, new_design(model.inner, on_logs(rules)))
    raise TypeError(f"No design for {type(model).__name__}")
