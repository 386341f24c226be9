"""The predictive probability of success for two means, by quasi-Monte Carlo.

A draw takes the true SDs from their posterior after the scatter alone, then the true means, then
the patients to come. Its weight is the evidence that the observed means give for those SDs. A
belief about the difference is drawn from one normal curve at a time; where it is not itself made
of those, importance weights correct for that.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.distributions.prior_nodes import log_prior
from bayesdesk.stats.numerics.arrays import Array, Number, slices
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.sequential.normal.boundary_interpolation import verdicts_at
from bayesdesk.stats.sequential.normal.operating_characteristics import chi_square_draws
from bayesdesk.stats.sequential.normal.posterior import MeansPosterior, is_conjugate
from bayesdesk.stats.sequential.rules import SUCCESS, Sizes

# The edges and verdicts at the final size, given each arm's sum of squares and the control mean.
FinalBoundary = Callable[[Array, Array, Array], tuple[Array, Array]]

# Of the proposals for a prior that is not normal, in its own spread. The wide ones cover heavy
# tails; test_two_means checks them against quadrature with a t and a truncated prior.
_WIDTHS = np.array([1.0, 4.0, 30.0])
_AT_ONCE = 16_384  # draws, so that they stay in the processor's cache


class _NormalProposal(NamedTuple):
    """A normal distribution from which one part of the prior is drawn."""

    log_weight: Number  # of that part
    mean: float
    sd: float  # 0 for an exact value, and inf for a flat belief
    # Where the part is not normal: the part itself, and the SDs of all its proposals.
    stands_for: tuple[Distribution, Array] | None = None

    def log_correction(self, x: Array) -> Number:
        """The log importance weight of draws, against the mixture of all the part's proposals."""
        if self.stands_for is None:
            return 0.0
        part, sd = self.stands_for[0], self.stands_for[1][:, None, None]
        proposed = (np.exp(-(((x - self.mean) / sd) ** 2) / 2) / sd).sum(axis=0)
        return log_prior(part, REAL, x) - np.log(proposed / (2 * np.pi) ** 0.5 + 1e-300)


def _proposals(belief: Distribution, se: float) -> Iterator[_NormalProposal]:
    for log_weight, part, _ in belief.leaves(each_value=True):
        if is_conjugate(part):
            yield _NormalProposal(log_weight, *(outline(part, REAL) or (0.0, np.inf)))
        else:
            assert isinstance(part, Continuous)
            mean, sd = outline(part, REAL) or (float(np.clip(0, *part.limits)), 3 * se)
            sds = _WIDTHS * sd
            yield from (
                _NormalProposal(log_weight, mean, each, (part, sds)) for each in sds.tolist()
            )


@lru_cache(maxsize=4)
def _halton(count: int) -> tuple[Array, Array]:
    """Four normal scores for the means; and for each arm's SD and then its χ², a uniform."""
    uniform = uniform_points(count, 8).T
    return special.ndtri(uniform[[0, 5, 6, 7]]), uniform[1:5]


class PredictiveDraws:
    """Weighted draws from the posterior predictive distribution of the final result."""

    def __init__(self, now: MeansPosterior, final: Sizes, count: int) -> None:
        self.now, self.final, self.count = now, final, count
        self.rest = final[0] - now.sizes[0], final[1] - now.sizes[1]
        scores, uniform = _halton(count)
        self.sds = [
            np.exp(
                [
                    z[np.exp(logs).cumsum()[:-1].searchsorted(u)]
                    for z, logs in zip(*rules, strict=True)
                ]
            )
            for rules, u in zip(now.log_sds, uniform, strict=False)
        ]
        self.chi_squares = [
            chi_square_draws(rest - 1, special.ndtri(u))
            for rest, u in zip(self.rest, uniform[2:], strict=True)
        ]
        proposals = _proposals(now.prior.belief, now.prior.sds[0])
        self.proposals = [(each, self._rotation(each) @ scores) for each in proposals]

    def probability(self, boundary: FinalBoundary, x: Array, columns: Array) -> Array:
        """The weighted share of draws that end in SUCCESS, for each result."""
        found = np.empty(len(x))
        for some in slices(len(x), _AT_ONCE // self.count):
            self.now.progress(0)
            wins, logs = [], []
            for final_x, others, log_weights in self._final_results(x[some], columns[some]):
                verdicts = verdicts_at(final_x.ravel(), *boundary(*others.reshape(3, -1)))
                wins.append(verdicts.reshape(final_x.shape) == SUCCESS)
                logs.append(np.broadcast_to(log_weights, final_x.shape))
            found[some] = (special.softmax(np.hstack(logs), axis=1) * np.hstack(wins)).sum(axis=1)
        return found

    def _rotation(self, proposal: _NormalProposal) -> Array:
        """A rotation that gives the first and most even score to the final difference."""
        _, ahead, _ = self._means(proposal, (0.0, 0.0), self.now.prior.sds, np.eye(4, 5))
        treated, control = (
            y * rest / max(n, 1) for y, rest, n in zip(ahead, self.rest, self.final, strict=True)
        )
        slopes = (treated - control)[:4] - (treated - control)[4]
        return np.asarray(np.linalg.qr(np.column_stack([slopes, np.eye(4)])).Q)

    def _means(
        self,
        proposal: _NormalProposal,
        seen: tuple[Number, Number],
        sds: tuple[Number, Number],
        scores: Array,
    ) -> tuple[Array, list[Array], Number]:
        """The true difference, each arm's mean in those to come, and the log weight."""
        treated, control = (self.now.arm(arm, seen[arm], sds[arm]) for arm in (0, 1))
        centre, variance = (
            treated.mean - control.mean,
            1 / treated.precision + 1 / control.precision,
        )
        logs = treated.log_evidence + control.log_evidence + proposal.log_weight
        if proposal.sd < np.inf:
            total, gap = variance + proposal.sd**2, centre - proposal.mean
            logs = logs - (gap**2 / total + np.log(total)) / 2
            share = proposal.sd**2 / total
            centre, variance = proposal.mean + share * gap, share * variance
        difference = centre + np.sqrt(variance) * scores[0]
        precision = treated.precision + control.precision
        level = control.mean + scores[1] / np.sqrt(precision)
        level = level + (treated.mean - control.mean - difference) * (treated.precision / precision)
        ahead = [
            truth + sd * score / max(rest, 1) ** 0.5
            for truth, sd, score, rest in zip(
                (level + difference, level), sds, scores[2:], self.rest, strict=True
            )
        ]
        return difference, ahead, logs

    def _final_results(self, x: Array, columns: Array) -> Iterator[tuple[Array, Array, Number]]:
        """The draws from each proposal, by [result, draw].

        They are the final difference; each arm's sum of squares and the control mean; and the
        log weight.
        """
        now, (*observed, level) = self.now, self.now.nuisance[:, columns, None]
        seen, sds = (x[:, None] + level, level), (self.sds[0][columns], self.sds[-1][columns])
        # With a shared SD both are the pooled one, which gives the right total.
        so_far = [max(n - 1, 0) * s**2 for n, s in zip(now.sizes, observed, strict=True)]
        for proposal, scores in self.proposals:
            difference, ahead, logs = self._means(proposal, seen, sds, scores)
            logs = logs + proposal.log_correction(difference)
            means, squares = [], []
            for arm in (0, 1):
                gap, share = ahead[arm] - seen[arm], self.rest[arm] / max(self.final[arm], 1)
                means.append(seen[arm] + share * gap)
                between = now.sizes[arm] * share * gap**2
                squares.append(so_far[arm] + sds[arm] ** 2 * self.chi_squares[arm] + between)
            yield means[0] - means[1], np.array([*squares, means[1]]), logs
