"""The evidence from Markov chains, by bridge sampling (Meng and Wong, 1996).

It is found for the commonest case of a mixture prior, and divided by that case's share.
"""

import numpy as np
from scipy import special

from bayesdesk.progress import Progress
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, log_sum, quiet
from bayesdesk.stats.numerics.qmc import log_student, student_points
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling.laplace import Laplace

_MOST_ERROR = 0.07  # the standard error of the log evidence: 7% of a Bayes factor
_POINTS, _DF = 16_384, 5.0  # of the t; they affect only the error, which is checked


class _Scores:
    """Coordinates in which the coefficients do not widen with the SD or the shrinkage."""

    def __init__(self, laplace: Laplace) -> None:
        self.laplace, self.gsvd = laplace, laplace.gsvd
        self.free, self.count = laplace.free.nonzero()[0], len(laplace.positives)
        self.centre = laplace.beta[self.free] + self.gsvd.centre

    def of(self, states: Array) -> Array:
        means, sds = self.laplace.given(self.gsvd, states)
        along = (states[:, self.free] - self.centre) @ np.linalg.inv(self.gsvd.axes).T
        return np.hstack([states[:, self.laplace.positives], (along - means) / sds])

    def log_posterior(self, scores: Array, progress: Progress) -> Array:
        laplace, model = self.laplace, self.laplace.model
        states = np.tile(laplace.state, (len(scores), 1))
        states[:, laplace.positives] = scores[:, : self.count]
        means, sds = laplace.given(self.gsvd, states)
        along = means + sds * scores[:, self.count :]
        states[:, self.free] = self.centre + along @ self.gsvd.axes.T
        logs = model.log_prior(states, [part for (part,) in laplace.parts])
        logs += model.log_likelihood(states, progress) + np.log(sds).sum(axis=1)
        return np.where(logs < np.inf, logs, -np.inf) + self.gsvd.log_volume


@quiet
def bridged_evidence(
    model: RegressionModel, states: Array, choices: Array, effective: float, progress: Progress
) -> float:
    """The log evidence, from draws that come chain after chain. NaN if it is too uncertain."""
    cases, index = distinct_rows(choices)
    commonest = np.bincount(index).argmax()
    chosen, repeats = states[index == commonest], len(states) / effective
    share = len(chosen) / len(states)
    try:
        case = model.case(cases[commonest].astype(int))
        frame = _Scores(Laplace(model, [[part] for part in case], progress))
    except NoFit:
        return np.nan
    # One half of the chains shapes a t, and the other half is compared with it.
    first, second = np.array_split(frame.of(chosen), 2)
    size = first.shape[1]
    if len(first) < 200 + 10 * size:
        return np.nan
    centre = np.median(first, axis=0)
    lengths = np.linalg.norm((first - centre) / np.median(np.abs(first - centre), axis=0), axis=1)
    usual = first[lengths <= 3 * np.median(lengths)] - centre
    factor = np.linalg.cholesky(usual.T @ usual / len(usual) + 1e-14 * np.eye(size)).T
    points, log_points = student_points(_POINTS, size, _DF)
    log_second = log_student((second - centre) @ np.linalg.inv(factor), _DF)
    drawn = frame.log_posterior(centre + points @ factor, progress) - log_points
    chained = frame.log_posterior(second, progress) - log_second

    # The optimal bridge: the level at which the two samples' overlaps balance.
    log_odds = np.log(len(second) / repeats / _POINTS)
    level = float(np.median(chained))
    for _ in range(100):
        up, down = (
            special.log_expit(drawn - level + log_odds),
            special.log_expit(level - log_odds - chained),
        )
        level += log_sum(up) - log_sum(down) + np.log(len(down) / len(up)) - log_odds
    spreads = [np.var(each) / np.mean(each) ** 2 for each in (np.exp(up), np.exp(down))]
    variance = spreads[0] / _POINTS + repeats * (spreads[1] / len(down) + (1 - share) / len(chosen))
    if not variance < _MOST_ERROR**2:
        return np.nan
    return float(level + np.log(np.diag(factor)).sum() - np.log(share)) + model.family.log_constant
