"""Importance sampling: draw from a t that is fitted to the posterior, and weigh each draw.

Each case of a mixture prior has its own proposal, so none of its peaks can be missed.
"""

from collections.abc import Sequence

import numpy as np

from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.qmc import student_points
from bayesdesk.stats.regression.checks.tail_indices import tail_indices
from bayesdesk.stats.regression.fit import LEAST_EFFECTIVE, Draws, Method
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import all_cases, count_cases
from bayesdesk.stats.regression.sampling.collapsed import CollapsedProposal
from bayesdesk.stats.regression.sampling.laplace import Laplace
from bayesdesk.stats.regression.sampling.psis import effective_size, pareto_smoothed
from bayesdesk.stats.regression.sampling.transport import quantile_maps, transport

_MOST_CASES = 256  # each needs a proposal of its own, so the chains are then used
# The sizes below set how well a proposal fits, and so the time. The checks decide on accuracy.
_PILOT, _FEWEST, _USUAL, _MOST = 2048, 512, 16_384, 131_072  # draws
_MOST_NUMBERS = 8_000_000  # draws × unknowns
_HEAVY = 3.5  # a lower tail index than this is left to the chains
FINITE_VARIANCE_K = 0.5  # beyond this Pareto k, the effective size has no meaning
_FAINT = 25.0  # a case with less than e^-25 of the posterior gets no draws


class _StudentProposal:
    """scores = shift + t points @ factor, which `transport` then turns into states."""

    is_bounded = False  # its weights may have a heavy tail

    def __init__(self, model: RegressionModel, choices: Array, progress: Progress) -> None:
        self.model, self.choices, self.case = model, choices, model.case(choices)
        self.laplace = Laplace(model, [[part] for part in self.case], progress)
        size = self.laplace.size
        self.shift, self.factor = np.zeros(size), np.eye(size)
        self.df = (3.0 + size) * (1 if quantile_maps(self.laplace) else 2)
        self.efficiency, self.log_evidence = 0.0, 0.0

    def draw(self, count: int, progress: Progress = unwatched) -> tuple[Array, Array, Array]:
        """The scores, the states, and the log of posterior / proposal."""
        points, log_densities = student_points(count, len(self.shift), self.df)
        u = self.shift + points @ self.factor
        states, logs = transport(self.laplace, u)
        logs += np.log(np.diag(self.factor)).sum() - log_densities
        logs += self.model.log_prior(states, self.case)
        logs += self.model.log_likelihood(states, progress)
        return u, states, np.where(logs < np.inf, logs, -np.inf)

    def adapt(self, rounds: int, progress: Progress) -> None:
        """Match the mean and covariance of weighted pilot draws, as far as they can be trusted."""
        size = len(self.shift)
        for _ in range(rounds):
            u, _, logs = self.draw(_PILOT * (1 + size // 32), progress)
            self.log_evidence = log_sum(logs) - np.log(len(logs))
            if not np.isfinite(self.log_evidence):
                return
            weights = np.exp(logs - logs.max())
            self.efficiency = float(effective_size(weights)) / len(logs)
            for _ in range(20):  # a few heavy draws must not decide everything
                if (worth := effective_size(weights)) > 50 + 2 * size:
                    break
                weights = weights**0.7
            weights /= weights.sum()
            self.shift = weights @ u
            u = u - self.shift
            seen, before = (u.T * weights) @ u * (1 - 1 / self.df), self.factor.T @ self.factor
            before *= np.trace(np.linalg.solve(before, seen)) / max(size, 1)
            trust = worth / (worth + size**2)
            self.factor = np.linalg.cholesky(
                trust * seen + (1 - trust) * before + 1e-12 * np.eye(size)
            ).T
            if self.efficiency > 0.5:
                return


@quiet
def importance_sample(model: RegressionModel, progress: Progress) -> Draws | None:
    """Weighted draws from the posterior; or None if they fail their checks."""
    if count_cases(model.parts) > _MOST_CASES:
        return None
    powers = tail_indices(model, share(progress, 0, 0))
    # Where the data leave a very heavy tail, a t can pass its checks and still fall short of it.
    # The exception is a tail of the shrinkage so faint that the first proposal fits closely.
    heavy = np.flatnonzero(powers[: model.size] < _HEAVY)
    if any(model.parts[j][0].proper and j not in model.shrunk for j in heavy):
        return None
    cases, proposals = all_cases(model.parts), []
    for index, choices in enumerate(cases):
        stage = share(progress, 0.2 * index / len(cases), 0.2 * (index + 1) / len(cases))
        proposals.append(_StudentProposal(model, choices, stage))
        laplace = proposals[-1].laplace
        if any(map(laplace.is_lumpy, laplace.non_normal)):
            return None
        proposals[-1].adapt(4, stage)
    logs = np.array([proposal.log_evidence for proposal in proposals])
    if not np.isfinite(logs).all():
        return None
    proposals = [each for each in proposals if each.log_evidence > logs.max() - _FAINT]
    is_doubtful = (
        powers[model.shrinkage] < _HEAVY and min(each.efficiency for each in proposals) < 0.6
    )
    if not is_doubtful and (draws := _checked_draws(proposals, share(progress, 0.2, 1))):
        return draws
    if all(len(each.laplace.positives) == 3 and not each.laplace.non_normal for each in proposals):
        held = share(progress, 1, 1)
        collapsed = [CollapsedProposal(each.laplace, each.choices, held) for each in proposals]
        return _checked_draws(collapsed, held)
    if is_doubtful:
        return None
    for proposal in proposals:  # try heavier tails
        proposal.df = 3.0 + len(proposal.shift) // 4
        proposal.adapt(2, share(progress, 1, 1))
    return _checked_draws(proposals, share(progress, 1, 1))


def _checked_draws(
    proposals: Sequence[_StudentProposal | CollapsedProposal], progress: Progress
) -> Draws | None:
    logs = np.array([proposal.log_evidence for proposal in proposals])
    shares = np.exp(logs - log_sum(logs))
    most = min(_MOST, _MOST_NUMBERS // len(proposals[0].case))
    if shares @ [proposal.efficiency for proposal in proposals] * most < LEAST_EFFECTIVE / 2:
        return None
    total, is_bounded = _USUAL, proposals[0].is_bounded
    while total <= most:
        counts = [max(2 * round(total * each / 2), _FEWEST) for each in shares.tolist()]
        ends = np.cumsum([0, *counts]) / sum(counts)
        drawn = [
            proposal.draw(count, share(progress, ends[index], ends[index + 1]))[1:]
            for index, (proposal, count) in enumerate(zip(proposals, counts, strict=True))
        ]
        logs = np.concatenate([ratios - np.log(len(ratios)) for _, ratios in drawn])
        (weights,), (k,) = pareto_smoothed(logs[None])
        effective = float(effective_size(weights))
        if not (k < FINITE_VARIANCE_K or is_bounded):
            return None
        if effective >= LEAST_EFFECTIVE:
            states = drawn[0][0] if len(drawn) == 1 else np.hstack([each.T for each, _ in drawn]).T
            choices = (
                np.array([proposal.choices for proposal in proposals]).T.repeat(counts, axis=1).T
            )
            method = Method("importance", len(weights), effective, None if is_bounded else float(k))
            log_evidence = float(log_sum(logs)) + proposals[0].model.family.log_constant
            return Draws(states, choices, weights, method, log_evidence)
        total = _USUAL // 2 * int(np.ceil(2.3 * total / _USUAL * LEAST_EFFECTIVE / effective))
    return None
