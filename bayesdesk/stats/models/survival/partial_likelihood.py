"""Cox's partial likelihood for two groups, with Efron's ties, and the classical tests beside it.

At a time with d events (d0 and d1 by arm, of r0 and r1 at risk), event k = 0 … d − 1 has the risk
set a = r0 − k d0 / d controls and b = r1 − k d1 / d treated. With θ the log hazard ratio,

    log L(θ) = θ Σ d1 − Σ log(a + b e^θ).
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.models.survival.kaplan_meier import KaplanMeier
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick, quiet
from bayesdesk.stats.numerics.gauss_rules import golub_welsch
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE

# Of the cells in which log(b / a) is pooled. The error in log L is then under 1e-9 for each event.
_CELL = 1 / 16
_STACKED_NODES = 10  # a timeline then agrees with each step's own answer to about nine digits
_LONGEST_STEP = 2.0  # of Newton's method, in θ


def tie_ranks(events: Array) -> tuple[Array, Array]:
    """For each event: the index of its time, and how many of those tied with it come before it."""
    which = np.repeat(np.arange(len(events)), events)
    return which, np.arange(len(which)) - (events.cumsum() - events)[which]


class RiskSets(NamedTuple):
    """An entry for each event, in order of time."""

    times: Array
    control: Array  # a
    treated: Array  # b
    share: Array  # of the events at its time, those that were in the treated: d1 / d

    def only(self, chosen: Array) -> "RiskSets":
        return RiskSets(*(each[chosen] for each in self))


@frozen
class PartialLikelihood(Likelihood):
    """Up to a constant, log L = events × θ − Σ weight × log(1 + exp(θ + offset))."""

    events: int  # in the treated
    total: int
    offsets: Array
    weights: Array
    scale = POSITIVE

    @classmethod
    def of(cls, sets: RiskSets) -> "PartialLikelihood | None":
        """None without events."""
        if not len(sets.times):
            return None
        pooled = _two_point_rules(np.log(sets.treated / sets.control))
        return cls(round(sets.share.sum()), len(sets.times), *pooled)

    @property
    def is_monotone(self) -> bool:
        """Whether one group has all the events, so that there is no maximum."""
        return self.events in (0, self.total)

    def log_kernel(self, z: Array) -> Array:
        return _log_kernel(z, self.events, self.maximum[0], self.offsets, self.weights)

    def _solve(self, events: float) -> tuple[float, float]:
        """The θ at which so many treated events are expected, and the SE there."""
        theta, reach = 0.0, _LONGEST_STEP
        for _ in range(100):
            p = special.expit(theta + self.offsets)
            information = self.weights @ (p * (1 - p))
            step = np.clip((events - self.weights @ p) / information, -reach, reach)
            theta, reach = theta + step, reach * 0.95  # so that it cannot cycle
            if abs(step) < 1e-11:
                break
        return float(theta), float(information**-0.5)

    @lazy
    def maximum(self) -> tuple[float, float]:
        """Cox's estimate of θ, and its SE. If there is none, that with half an event moved over."""
        return self._solve(min(max(self.events, 0.5), self.total - 0.5))

    def landmarks(self) -> list[Landmark]:
        return [self.maximum]

    def take(self, members: Members) -> Self:
        return self

    def normalised(self) -> ComputedDensity:
        return ComputedDensity(POSITIVE, self.log_kernel, self.landmarks())


@quiet
def _log_kernel(z: Array, events: Number, peak: Number, offsets: Array, weights: Array) -> Array:
    """Each side of the peak is summed in the form whose terms vanish there, to keep its digits."""
    side = np.where(z > peak, -1.0, 1.0)
    margins = side[..., None] * (z[..., None] + offsets)
    softplus = np.maximum(margins, 0) + np.log1p(np.exp(-np.abs(margins)))
    above = (events - weights.sum(axis=-1).round()) * z - (weights * offsets).sum(axis=-1)
    return np.where(side > 0, events * z, above) - np.einsum("...k,...k", softplus, weights)


@frozen
class PartialLikelihoods(Likelihood):
    """A stack, for a timeline. Each member's offsets are reduced to one Gauss rule."""

    events: Number
    peak: Number
    se: Number
    offsets: Array  # of shape (members, 1, nodes)
    weights: Array
    scale = POSITIVE

    @classmethod
    def of(cls, members: list[PartialLikelihood]) -> "PartialLikelihoods":
        rules = np.zeros((2, len(members), 1, _STACKED_NODES))
        for index, each in enumerate(members):
            nodes, which = np.unique(each.offsets.round(9), return_inverse=True)
            shares = np.bincount(which, each.weights) / each.total
            (nodes,), (shares,) = golub_welsch(nodes[None], shares[None], _STACKED_NODES)
            rules[:, index, 0, : len(nodes)] = nodes, shares * each.total
        events, peak, se = np.array([(each.events, *each.maximum) for each in members]).T[..., None]
        return cls(events, peak, se, rules[0], rules[1])

    def log_kernel(self, z: Array) -> Array:
        return _log_kernel(z, self.events, self.peak, self.offsets, self.weights)

    def landmarks(self) -> list[Landmark]:
        return [(self.peak, self.se)]

    def take(self, members: Members) -> Self:
        parts = self.events, self.peak, self.se, self.offsets, self.weights
        return type(self)(*(pick(each, members) for each in parts))

    def normalised(self) -> ComputedDensity:
        raise NotImplementedError("Only a single likelihood is drawn.")


@quiet
def _two_point_rules(values: Array) -> tuple[Array, Array]:
    """Nodes and weights, two for each cell, with the first three moments of the values in it."""
    cell = ((values - values.min()) / _CELL).astype(np.intp)
    counts = np.bincount(cell)
    mean = np.bincount(cell, values) / counts
    gaps = values - mean[cell]
    sd = np.sqrt(np.bincount(cell, gaps * gaps) / counts)
    half_skew = np.where(sd > 1e-9, np.bincount(cell, gaps * gaps * gaps) / counts / sd**3 / 2, 0)
    root, sides = np.hypot(1, half_skew), np.array([[-1], [1]])
    nodes = mean + sd * (half_skew + sides * root)
    weights = counts * (1 - sides * half_skew / root) / 2
    return nodes[:, counts > 0].ravel(), weights[:, counts > 0].ravel()


class Period(NamedTuple):
    """A stretch of follow-up, with the likelihood of its own hazard ratio."""

    start: float
    end: float
    likelihood: PartialLikelihood


class TwoSamples:
    """Two groups' times. Events after one group has run out say nothing of the ratio."""

    def __init__(self, treatment: KaplanMeier, control: KaplanMeier) -> None:
        self.treatment, self.control = treatment, control
        self.reach = min(treatment.last, control.last)

    @lazy
    def _table(self) -> tuple[Array, Array, Array, Array, Array]:
        """The times of events while both groups are at risk; and d0, d1, r0 and r1 at each."""
        groups = self.control, self.treatment
        times = np.union1d(self.control.times, self.treatment.times)
        times = times[(times <= self.reach) & all(each.size for each in groups)]
        d0, d1 = (
            np.diff(np.append(0, each.events.cumsum())[each.steps_by(times)], prepend=0)
            for each in groups
        )
        return times, d0, d1, self.control.at_risk(times), self.treatment.at_risk(times)

    @lazy
    def risk_sets(self) -> RiskSets:
        times, d0, d1, r0, r1 = self._table
        which, k = tie_ranks(d0 + d1)
        share = (d1 / (d0 + d1))[which]
        return RiskSets(times[which], r0[which] - k * (1 - share), r1[which] - k * share, share)

    @lazy
    def likelihood(self) -> PartialLikelihood | None:
        return PartialLikelihood.of(self.risk_sets)

    @lazy
    def log_rank(self) -> tuple[float, float] | None:
        """The log-rank χ², and its p-value."""
        _, d0, d1, r0, r1 = self._table
        d, r = d0 + d1, r0 + r1
        variance = (d * (r1 / r) * (r0 / r) * (r - d) / (r - 1)).sum()
        if not variance:
            return None
        statistic = float((d1 - d * r1 / r).sum() ** 2 / variance)
        return statistic, float(special.chdtrc(1, statistic))

    @lazy
    def proportionality(self) -> float | None:
        """The p-value of Grambsch and Therneau's score test, for θ changing with 1 − S(t−)."""
        likelihood, sets = self.likelihood, self.risk_sets
        if likelihood is None or likelihood.is_monotone or sets.times[0] == sets.times[-1]:
            return None
        _, d0, d1, r0, r1 = self._table
        before = np.append(1.0, np.cumprod(1 - (d0 + d1) / (r0 + r1))[:-1])
        g = np.repeat(1 - before, d0 + d1)
        p = special.expit(likelihood.maximum[0] + np.log(sets.treated / sets.control))
        g = g - np.average(g, weights=p * (1 - p))
        return float(special.chdtrc(1, (g @ (sets.share - p)) ** 2 / (g**2 @ (p * (1 - p)))))

    def periods(self, count: int) -> list[Period]:
        """Up to so many, with equal numbers of events as nearly as ties allow."""
        sets, found, start = self.risk_sets, list[Period](), -1.0
        if not len(sets.times):
            return []
        ends = np.quantile(sets.times, np.arange(1, count + 1) / count, method="inverted_cdf")
        for end in np.unique(ends).tolist():
            own = PartialLikelihood.of(sets.only((sets.times > start) & (sets.times <= end)))
            assert own is not None
            found.append(Period(max(start, 0.0), end, own))
            start = end
        return found
