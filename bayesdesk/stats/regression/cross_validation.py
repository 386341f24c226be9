"""Leave-one-out cross-validation, and stacking.

The one fit is reweighted for each patient (Vehtari, Gelman and Gabry, 2017), and is made again
without her where that fails.
"""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.fit import RegressionFit
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.refusal import NoFit

_MOST_REFITS, _MOST_BY_CHAINS = 30, 4  # they bound the time; the rest are counted as doubtful


@frozen
class LeftOut:
    """Each of the family's `observations`, as predicted from all the other patients.

    NaN where they cannot predict her at all.
    """

    log_density: Array
    prediction: Array  # the mean outcome, or the risk
    doubtful: int  # patients whose value could not be checked or repaired
    rows: Array
    y: Array
    counts: Array


def leave_one_out(whole: RegressionFit, progress: Progress = unwatched) -> LeftOut:
    family = whole.family
    rows, outcomes, counts = family.observations
    if not len(rows):
        return LeftOut(np.zeros(0), np.zeros(0), 0, rows, outcomes, counts)
    logs, predictions, failed = map(np.copy, whole.without_each(share(progress, 0, 0.5)))
    # Those who were predicted worst are the ones who could change a comparison most.
    waiting = failed.nonzero()[0]
    waiting = waiting[np.nan_to_num(logs[waiting], nan=-np.inf).argsort()][:_MOST_REFITS]
    slow, step = 0, 0.5 / max(len(waiting), 1)
    for count, entry in enumerate(waiting.tolist()):
        if slow == _MOST_BY_CHAINS:
            break
        row, outcome = rows[entry], outcomes[entry]
        stage = share(progress, 0.5 + count * step, 0.5 + (count + 1) * step)
        try:
            others = fit(family.without(row, outcome), whole.model.priors, stage)
        except NoFit as error:
            if error.reason == "unreliable":
                slow += 1
            else:
                logs[entry] = predictions[entry] = np.nan
            continue
        slow += others.method.name == "mcmc"
        log_density = _log_density(whole, others, family.x[row], outcome)
        if np.isfinite(log_density):
            logs[entry], predictions[entry] = log_density, others.expected(family.x[row, None])[0]
            failed[entry] = False
    return LeftOut(logs, predictions, int(counts[failed].sum()), rows, outcomes, counts)


@quiet
def _log_density(whole: RegressionFit, others: RegressionFit, x: Array, outcome: float) -> float:
    # p(her | the others) = p(all) / p(the others), which holds however far out she lies.
    ratio = whole.log_evidence - others.log_evidence
    if np.isnan(ratio):
        return others.family.log_predictive(others, x, outcome)
    return ratio - whole.family.log_orderings + others.family.log_orderings


def stacking_weights(log_densities: Array, counts: Array | None = None) -> Array:
    """The stacking weights of rival models (Yao, Vehtari, Simpson and Gelman, 2018).

    They maximise Σ over patients of log Σ weight × density.
    Each column stands for `counts` patients. One that some model could not predict (NaN) is left
    out. Equal models get equal weights.
    """
    count = len(log_densities)
    used = ~np.isnan(log_densities).any(axis=0) & np.isfinite(log_densities).any(axis=0)
    logs, weights = log_densities[:, used], np.full(count, 1 / count)
    if not logs.size:
        return weights
    sizes = np.ones(logs.shape[1]) if counts is None else counts[used]
    sizes = sizes / sizes.sum()
    densities = np.exp(logs - logs.max(axis=0))
    # Newton's method, with a barrier at 0 that is lowered in steps. Subtracting Σ weights makes
    # them sum to 1 by themselves.
    for barrier in 10.0 ** -np.arange(1, 12):
        for _ in range(50):
            shares = weights[:, None] * densities / (weights @ densities)
            gradient = shares @ sizes + barrier - weights  # all relative to the weights
            step = np.linalg.solve(shares * sizes @ shares.T + barrier * np.eye(count), gradient)
            weights = weights * (1 + step / max(1.0, -step.min() / 0.9))
            if gradient @ step < 1e-3 * barrier:
                break
    return weights / weights.sum()
