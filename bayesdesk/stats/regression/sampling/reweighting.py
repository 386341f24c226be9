"""A preview of the posterior under another prior, by reweighting the draws of a sampled fit.

Each weight is multiplied by new prior / old prior, and the likelihood is not needed. The result
depends on the prior that the draws came from, so it is only for following a drag.
"""

from dataclasses import replace

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.regression.checks.propriety import require_posterior
from bayesdesk.stats.regression.fit import Draws, RegressionFit
from bayesdesk.stats.regression.model import Priors, RegressionModel
from bayesdesk.stats.regression.parts import PriorComponent
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling.importance import FINITE_VARIANCE_K
from bayesdesk.stats.regression.sampling.psis import effective_size, pareto_smoothed
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit

# The share of the effective draws that must remain. The Monte Carlo error then at most doubles.
_LEAST_SHARE = 0.25
_MOST_OBSERVATIONS = 2000  # with more, `inverse_likelihoods` would hold too few draws


@quiet
def reweighted(source: RegressionFit, priors: Priors) -> "ReweightedFit | None":
    """The fit under other priors; or None if its draws cannot stand for that posterior."""
    if not isinstance(source, SampledFit) or source.method.name == "exact":
        return None
    model, draws = RegressionModel(source.model.family, priors), source.draws
    log_ratios = _log_prior_ratios(source.model, model, draws)
    if log_ratios is None:
        return None
    logs = np.log(draws.weights) + log_ratios
    (weights,), (k,) = pareto_smoothed(logs[None])
    share = float(effective_size(weights) / effective_size(draws.weights))
    if not (k < FINITE_VARIANCE_K and share >= _LEAST_SHARE):
        return None
    try:
        require_posterior(model, unwatched)
    except NoFit:
        return None
    method = replace(draws.method, effective=share * draws.method.effective, pareto_k=float(k))
    log_evidence = draws.log_evidence + float(log_sum(logs))
    new = replace(draws, weights=weights, method=method, log_evidence=log_evidence)
    return ReweightedFit(model, new, source)


def _log_prior_ratios(old: RegressionModel, new: RegressionModel, draws: Draws) -> Array | None:
    """log (new prior / old prior) at each draw; None if some part has moved beyond its draws."""
    total = np.zeros(len(draws.weights))
    for slot, (before, after) in enumerate(zip(old.parts, new.parts, strict=True)):
        if old.beliefs[slot] is new.beliefs[slot]:
            continue
        if len(before) != len(after) or not all(map(_covers, before, after)):
            return None
        for index, (was, now) in enumerate(zip(before, after, strict=True)):
            chosen = (draws.choices[:, slot] == index) & (draws.weights > 0)
            values, weights = draws.states[chosen, slot], draws.weights[chosen]
            logs = np.full(len(values), now.log_weight - was.log_weight)
            if now.curve is not None:
                logs += now.log_density(values) - was.log_density(values)
            # A faint part may be on its way to where the data are, which the whole would not show.
            moved = weights * np.exp(logs - logs.max(initial=-np.inf))
            if not effective_size(moved) >= _LEAST_SHARE * effective_size(weights):
                return None
            total[chosen] += logs
    return total


def _covers(was: PriorComponent, now: PriorComponent) -> bool:
    """Whether the old part allows every value that the new one does."""
    is_within = was.limits[0] <= now.limits[0] and now.limits[1] <= was.limits[1]
    return is_within and (was.curve is None) == (now.curve is None)


class ReweightedFit(SampledFit):
    """A preview. What is slow to find from the states is taken from the fit that drew them."""

    for_plots, few_rows = 1024, 0  # with more, a step of a drag would miss its frame

    def __init__(self, model: RegressionModel, draws: Draws, source: SampledFit) -> None:
        super().__init__(model, draws)
        self.source = source

    def differences(
        self, treated: Array, untreated: Array, weights: Array, progress: Progress
    ) -> Array:
        return self.source.differences(treated, untreated, weights, progress)

    @quiet
    def without_each(self, progress: Progress) -> tuple[Array, Array, Array]:
        """The source's, plus the change that the new weights make among some of its draws.

        p(y | the others) = Σ w / Σ (w / p(y | draw)). With 400 patients this takes 1 ms, not 75.
        """
        if len(self.family.observations.rows) > _MOST_OBSERVATIONS:
            return super().without_each(progress)
        logs, predictions, failed = self.source.without_each(progress)
        some, inverses, means = self.source.inverse_likelihoods
        ratios = self.draws.weights[some] / self.source.draws.weights[some]
        both = np.column_stack([np.ones(len(some)), ratios / ratios.mean()])
        totals = inverses @ both
        changes = np.diff(np.log(totals))[:, 0], np.diff(means @ both / totals)[:, 0]
        return logs - changes[0], predictions + changes[1], failed
