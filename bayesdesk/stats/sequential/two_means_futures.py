"""The posterior predictive distribution of a trial of two means, as weighted quasi-random draws.

A draw takes the true SDs from their posterior after the scatter alone, then the true means, then
the patients to come. Its weight is the evidence that the observed means give for those SDs. A
belief about the difference is drawn from one normal curve at a time; where it is not itself made
of those, the weights correct for that.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.parts import Part, taken_apart
from bayesdesk.stats.regression.sampling.expectation_propagation import initial_site
from bayesdesk.stats.sequential.courses import chi_square_at
from bayesdesk.stats.sequential.rules import Sizes
from bayesdesk.stats.sequential.two_means_posterior import Posteriors

_WIDTHS = np.array([1.0, 4.0, 30.0])  # of the normal curves that stand in for another, in its own


class Ends(NamedTuple):
    """By [result, draw]."""

    x: Array
    lines: Array  # with the three figures of a line first
    log_weights: Array


class _Curve(NamedTuple):
    part: Part
    mean: float
    sd: float  # 0 for an exact value, and inf for a flat belief
    siblings: Array | None  # the SDs of all that stand in for this part, if it is not normal


def _curves(belief: Distribution, se: float) -> Iterator[_Curve]:
    for part in taken_apart(belief, REAL):
        mean, sd = initial_site([part])
        if part.is_gaussian:
            yield _Curve(part, mean, sd, None)
        else:
            sds = _WIDTHS * (sd if sd < np.inf else 3 * se)
            yield from (_Curve(part, mean, each, sds) for each in sds.tolist())


@lru_cache(maxsize=4)
def _points(count: int) -> tuple[Array, Array]:
    """Four normal scores for the means; and for each arm's SD and then its χ², a uniform."""
    uniform = uniform_points(count, 8).T
    return special.ndtri(uniform[[0, 5, 6, 7]]), uniform[1:5]


class Futures:
    def __init__(self, now: Posteriors, final: Sizes, count: int) -> None:
        self.now, self.final, self.count = now, final, count
        self.rest = final[0] - now.sizes[0], final[1] - now.sizes[1]
        scores, uniform = _points(count)
        self.sds = [
            np.array([np.exp(z)[weights.cumsum()[:-1].searchsorted(u)] for z, weights in rules])
            for rules, u in zip(now.rules, uniform, strict=False)
        ]
        self.chi_squares = [
            chi_square_at(rest - 1, special.ndtri(u))
            for rest, u in zip(self.rest, uniform[2:], strict=True)
        ]
        curves = _curves(now.model.belief, now.model.sd)
        self.curves = [(curve, self._turned(curve) @ scores) for curve in curves]

    def _turned(self, curve: _Curve) -> Array:
        """A rotation that gives the first and most even score to the final difference."""
        _, ahead, _ = self._means(curve, (0.0, 0.0), self.now.model.sds, np.eye(4, 5))
        treated, control = (
            y * rest / max(n, 1) for y, rest, n in zip(ahead, self.rest, self.final, strict=True)
        )
        slopes = (treated - control)[:4] - (treated - control)[4]
        return np.asarray(np.linalg.qr(np.column_stack([slopes, np.eye(4)])).Q)

    def _means(
        self, curve: _Curve, seen: tuple[Number, Number], sds: tuple[Number, Number], scores: Array
    ) -> tuple[Array, list[Array], Number]:
        """The true difference, each arm's mean in those to come, and the log weight."""
        treated, control = (self.now.arm(arm, seen[arm], sds[arm]) for arm in (0, 1))
        centre, variance = (
            treated.mean - control.mean,
            1 / treated.precision + 1 / control.precision,
        )
        logs = treated.log_evidence + control.log_evidence + curve.part.log_weight
        if curve.sd < np.inf:
            total, gap = variance + curve.sd**2, centre - curve.mean
            logs = logs - (gap**2 / total + np.log(total)) / 2
            share = curve.sd**2 / total
            centre, variance = curve.mean + share * gap, share * variance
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

    def ends(self, x: Array, lines: Array) -> Iterator[Ends]:
        """Final results, whose lines have each arm's sum of squares in place of its SD."""
        now, (*observed, level) = self.now, self.now.lines[lines].T[..., None]
        seen, sds = (x[:, None] + level, level), (self.sds[0][lines], self.sds[-1][lines])
        # A shared SD's line holds the pooled one, which gives the right total.
        so_far = [max(n - 1, 0) * s**2 for n, s in zip(now.sizes, observed, strict=True)]
        for curve, scores in self.curves:
            difference, ahead, logs = self._means(curve, seen, sds, scores)
            if curve.siblings is not None:
                sd = curve.siblings[:, None, None]
                proposed = np.exp(-(((difference - curve.mean) / sd) ** 2) / 2) / sd
                logs = logs + curve.part.log_density(difference)
                logs = logs - np.log(proposed.sum(axis=0) / (2 * np.pi) ** 0.5 + 1e-300)
            means, squares = [], []
            for arm in (0, 1):
                gap, share = ahead[arm] - seen[arm], self.rest[arm] / max(self.final[arm], 1)
                means.append(seen[arm] + share * gap)
                between = now.sizes[arm] * share * gap**2
                squares.append(so_far[arm] + sds[arm] ** 2 * self.chi_squares[arm] + between)
            figures = np.array([*squares, means[1]])
            yield Ends(means[0] - means[1], figures, np.broadcast_to(logs, means[0].shape))
