"""Prior–data conflict by prior predictive p-values, and heterogeneity between batches."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Beta, Gamma
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood, Poisson
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Members, quiet
from bayesdesk.stats.numerics.quadrature import Landmark

_SLICES = special.ndtr(np.linspace(-3, 3, 25))  # of the prior; any slices give a valid bound


@frozen
class _Tail(Likelihood):
    """The chance of a result at least as extreme as the one seen, as a likelihood.

    For a result at least this high, it is the CDF of a `border` distribution at the parameter's
    value (side 0). For one at most this high, it is a border's upper tail (side 1).
    """

    border: Continuous
    side: int
    log_concave = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", self.border.scale)

    def log_kernel(self, z: Array) -> Array:
        return np.log(self.border.tails(self.scale.to_x(z).ravel())[self.side]).reshape(z.shape)

    def landmarks(self) -> list[Landmark]:
        return self.border.landmarks()

    def take(self, members: Members) -> Self:
        return self

    def normalised(self) -> Continuous:
        return self.border


def _tail(data: Likelihood, high: bool) -> _Tail | None:
    """That chance for these data; None where every possible result is at least as extreme."""
    if isinstance(data, Binomial):
        k, m = data.events, data.non_events
        if not (k if high else m):
            return None
        return _Tail(Beta(k, m + 1), 0) if high else _Tail(Beta(k + 1, m), 1)
    if isinstance(data, Poisson):
        if high:
            return _Tail(Gamma(data.events, data.exposure), 0) if data.events else None
        return _Tail(Gamma(data.events + 1, data.exposure), 1)
    return _Tail(data.normalised(), int(not high))


@quiet
def predictive_tails(prior: Distribution, data: Likelihood) -> tuple[float, float]:
    """The prior predictive probability of a result at most, and at least, as high as that seen."""

    def chance(high: bool) -> float:
        tail = _tail(data, high)
        if tail is None:
            return 1.0
        points, curve, share = prior.split()
        total = share * np.exp(update(curve, tail).log_evidence) if curve else 0.0
        if points:
            total += (1 - share) * points.weights @ tail.border.tails(points.values)[tail.side]
        return min(float(total), 1.0)

    return chance(False), chance(True)


def least_predictive_tail(prior: Continuous, data: Likelihood) -> float:
    """A quick lower bound on both `predictive_tails`.

    Each slice of the prior counts only for the chance at its worse end.
    """
    values, bounds = prior.quantile(_SLICES), []
    for high in (False, True):
        if tail := _tail(data, high):
            chances = tail.border.tails(values)[tail.side]
            bounds.append(np.diff(_SLICES) @ np.minimum(chances[1:], chances[:-1]))
    return float(min(bounds, default=1.0))


def box_p_value(predictive: Distribution, seen: float) -> float:
    """The predictive probability of a result no likelier than the one seen (Box 1980).

    Unlike the tails, this notices a result that falls in the gap between two peaks.
    """
    points, curve, _ = predictive.split()
    if points:
        values, weights = points.distinct
        return float(weights[weights <= np.interp(seen, values, weights) * (1 + 1e-9)].sum())
    assert curve is not None
    table = curve.table
    heights = curve.log_density_z(table.nodes)
    return float(
        table.weights[heights <= curve.log_density_z(curve.scale.to_z(np.array([seen])))].sum()
    )


@dataclass(frozen=True)
class CochranQ:
    """A statistic that is chi-square on batches - 1 degrees of freedom if they agree."""

    statistic: float
    batches: int

    @property
    def p_value(self) -> float:
        return float(special.chdtrc(self.batches - 1, self.statistic))


def cochran_q(batches: list[Distribution], pooled: Distribution) -> CochranQ:
    """Cochran's Q, generalised from normal estimates to any normalised likelihoods.

    Q = the least, over a common value, of Σ (each batch's normal score at that value)².
    """
    scores = np.linspace(-6, 6, 49)
    values = pooled.quantile(special.ndtr(scores))
    tails = np.clip([batch.cdf(values) for batch in batches], 1e-10, 1 - 1e-10)
    sums = (special.ndtri(tails) ** 2).sum(axis=0)
    best = int(np.clip(sums.argmin(), 1, len(sums) - 2))
    left, middle, right = sums[best - 1 : best + 2]
    bend = left + right - 2 * middle  # a parabola finds the least between the grid's points
    least = (
        middle - (right - left) ** 2 / (8 * bend)
        if middle <= min(left, right) and bend > 0
        else sums.min()
    )
    return CochranQ(max(float(least), 0.0), len(batches))
