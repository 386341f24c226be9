"""The standardised risk difference (g-computation), for many patients and draws at once."""

import numpy as np

from bayesdesk.progress import Progress, share
from bayesdesk.stats.numerics.arrays import Array, quiet, slices
from bayesdesk.stats.numerics.qmc import SEED

_SOME_ROWS, _SOME_DRAWS = 200, 400  # to start with; the rows grow until _ALLOWED is met
_ALLOWED = 0.03  # scatter of this many SDs widens the result by less than 0.05%


@quiet
def risks(log_odds: Array) -> Array:
    """expit; several times quicker than SciPy's."""
    return 1 / (1 + np.exp(-log_odds))


def average_differences(
    treated: Array, untreated: Array, weights: Array, beta: Array, progress: Progress
) -> Array:
    """For each draw of β: the weighted mean of risk(treated row) - risk(untreated row)."""
    weights = weights / weights.sum()
    count = _SOME_ROWS
    if len(weights) < 4 * count:
        return _exactly(treated, untreated, weights, beta, progress)
    # All the draws for a sample of the rows, corrected from all the rows for a sample of the draws.
    some = np.linspace(0, len(beta) - 1, max(_SOME_DRAWS, 12 * beta.shape[1])).astype(int)
    exact = _exactly(treated, untreated, weights, beta[some], share(progress, 0, 0.5))
    centred = np.column_stack([np.ones(len(beta)), beta - beta[some].mean(axis=0)])
    interacts = np.ptp(treated - untreated, axis=0).any()
    while 4 * count <= len(weights):
        rows = np.random.default_rng(SEED).choice(len(weights), count, p=weights)
        shares = np.full(count, 1 / count)
        rough = _exactly(treated[rows], untreated[rows], shares, beta, share(progress, 0.5, 0.5))
        # Without an interaction, every row's difference has one sign, and a factor keeps it.
        terms = np.hstack([centred * rough[:, None], *[centred] * bool(interacts)])
        terms /= np.maximum(np.linalg.norm(terms[some], axis=0), 1e-300)
        found = terms @ np.linalg.lstsq(terms[some], exact)[0]
        if np.std(found[some] - exact) <= _ALLOWED * np.std(exact):
            return found if interacts else np.where(found * rough > 0, found, rough)
        count *= 5
    return _exactly(treated, untreated, weights, beta, share(progress, 0.5, 1))


def _exactly(
    treated: Array, untreated: Array, weights: Array, beta: Array, progress: Progress
) -> Array:
    """The average over every row; in single precision, unless it varies too little for that."""
    # About the mean row and a typical draw, single precision loses nothing to a large origin.
    row, typical = weights @ untreated, np.median(beta[:: len(beta) // 100 + 1], axis=0)
    offsets = beta - typical
    draws = np.column_stack([offsets, offsets @ row, np.ones(len(beta))])
    both = [np.column_stack([x - row, np.ones(len(x)), x @ typical]) for x in (untreated, treated)]
    for kind in ("float32", "float64"):
        before, after, shares = (each.astype(kind) for each in (*both, weights))
        total = np.zeros(len(beta))
        for some in slices(len(beta), 2**16 // min(len(weights), 512)):
            chosen = draws[some].astype(kind)
            for rows in slices(len(weights), 512):
                changes = risks(chosen @ after[rows].T) - risks(chosen @ before[rows].T)
                total[some] += changes @ shares[rows]
            progress(some.stop / len(beta))
        if np.median(np.abs(total - np.median(total))) > 1e-5:
            break
    return total
