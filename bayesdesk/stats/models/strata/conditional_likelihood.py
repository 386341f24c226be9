"""The conditional likelihood of an odds ratio or rate ratio that is common to strata of counts.

θ is the log of that ratio. Given its margins, a 2×2 table follows Fisher's noncentral
hypergeometric distribution, which is free of the baseline. No baseline has a prior: in many small
strata those would add up, and pull θ towards the allocation.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.hypergeometric import given_margins
from bayesdesk.stats.models.negative_binomial import NO_DISPERSION, Cells, CountSample, Dispersion
from bayesdesk.stats.models.two_arm.marginal_likelihood import with_linear_tails
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, log_sum, quiet
from bayesdesk.stats.numerics.chebyshev import NODES, PiecewiseChebyshev
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT, Scale

# A stratum's functions of θ have no singularity within π of the real line, however large it is. So
# these panels serve for all. They are moved a little, so that no node is at 0.
_HALF = np.array([1.5, 3, 5, 8, 12, 18, 28, 45])
_EDGES = np.concatenate([-_HALF[::-1], [0], _HALF]) + 0.004
THETA = (_EDGES[:-1, None] + np.diff(_EDGES)[:, None] * (NODES + 1) / 2).ravel()


def through_theta(values: Array) -> PiecewiseChebyshev:
    """The interpolant through these values at THETA. It is level beyond them."""
    return PiecewiseChebyshev.through(_EDGES, values)


class StratumShares(NamedTuple):
    """What each stratum adds to the averaged arms, at each of THETA.

    Rows are control and treatment; then come the strata.
    """

    shares: Array  # each stratum's part of the averaged risk or rate
    rests: Array  # its part of 1 − the averaged risk; for rates, they add up to 1
    errors: Array  # how far its share moves with one SD of its baseline
    slopes: Array | None = None  # d share / dθ


class StratifiedCounts(ABC):
    """Counts in strata, as functions of θ."""

    scale: Scale
    dispersion: Dispersion | None = None

    @abstractmethod
    def _log_likelihood(self, theta: Array) -> Array:
        """Within the range of THETA."""

    @property
    @abstractmethod
    def arms(self) -> StratumShares: ...

    @property
    @abstractmethod
    def landmark(self) -> Landmark: ...

    @lazy
    def likelihood(self) -> ComputedLikelihood:
        """The likelihood of θ. Past the range of THETA, its log is a straight line."""
        log_f = with_linear_tails(self._log_likelihood, _EDGES[[0, -1]])
        return ComputedLikelihood(POSITIVE, log_f, [self.landmark])


def _landmark(a: Array, b: Array, c: Array, d: Array, size: Array) -> Landmark:
    """A rough estimate of θ and its SE, from the Mantel–Haenszel sums."""
    sums = np.array([(a * d / size).sum(), (b * c / size).sum()])
    top, bottom = sums + sums.sum() / (4 * (a + c).sum())  # so that neither is 0
    return float(np.log(top / bottom)), min(float(np.sqrt((top + bottom) / (top * bottom))), 1.5)


class StratifiedTables(StratifiedCounts):
    """Binomial strata, by the conditional likelihood: each table given its margins."""

    scale = UNIT

    def __init__(self, tables: Array) -> None:
        """Rows of events and patients: treated, and then controls."""
        self._tables, which = distinct_rows(tables)
        self._repeats = np.bincount(which)

    @lazy
    def _each(self) -> Array:
        return np.array([_table_at_theta(tuple(table)) for table in self._tables.tolist()])

    @lazy
    def _curve(self) -> Callable[[Array], Array]:
        return through_theta(self._repeats @ self._each[:, 0])

    def _log_likelihood(self, theta: Array) -> Array:
        return self._curve(theta)

    @lazy
    def landmark(self) -> Landmark:
        a, n, c, m = self._tables.T
        return _landmark(a, n - a, c, m - c, (n + m) / self._repeats)

    @lazy
    def arms(self) -> StratumShares:
        sizes, repeats = self._tables[:, [3, 1]].T[:, :, None], self._repeats[:, None]
        size = sizes.sum(axis=0)
        weights = repeats * size / (repeats * size).sum()
        risks, rests, slopes = (self._each[:, i : i + 2].swapaxes(0, 1) for i in (1, 3, 5))
        # One patient of average risk is added for the variances, or a stratum without events would
        # seem certain of its risk.
        p, q = (
            (size * x + (weights * x).sum(axis=1)[:, None]) / (size + 1) for x in (risks, rests)
        )
        errors = p * q / np.sqrt(repeats * (sizes * p * q).sum(axis=0))
        return StratumShares(weights * risks, weights * rests, weights * errors, weights * slopes)


@lru_cache(maxsize=1024)  # the steps of a timeline share their strata
@quiet
def _table_at_theta(table: tuple[float, ...]) -> Array:
    """Rows at THETA: the log likelihood; then, for control and treatment, the expected risk,
    1 − it, and its slope in θ."""
    a, n, c, m = table
    if not (n and m):  # the other arm's odds are these times the odds ratio
        z = special.logit((a + c) / (n + m)) + np.array([-THETA * (not m), THETA * (not n)])
        risks, rests = special.expit(z), special.expit(-z)
        return np.vstack([0 * THETA, risks, rests, risks * rests * [[-(not m)], [not n]]])
    logs, j, chances = given_margins(table, THETA[:, None])
    cells = np.array(
        [(chances * cell).sum(axis=1) for cell in (c - j, a + j, m - c + j, n - a - j)]
    )
    mode = np.take_along_axis(j + 0 * chances, chances.argmax(axis=1)[:, None], 1)
    variance = (chances * (j - mode) ** 2).sum(axis=1) - (chances * (j - mode)).sum(axis=1) ** 2
    return np.vstack([logs[:, 0], cells / [[m], [n], [m], [n]], -variance / m, variance / n])


class StratifiedRates(StratifiedCounts):
    """Poisson or negative binomial strata, which share one dispersion. Each baseline is removed by
    Cox and Reid's adjusted profile likelihood, which for Poisson counts is the conditional one."""

    scale = POSITIVE

    def __init__(
        self, strata: list[tuple[CountSample, CountSample]], belief: Distribution | None
    ) -> None:
        """Each stratum's controls and treated. `belief` is about the dispersion."""
        self._belief, self._all_exposure = belief, sum(c.exposure + t.exposure for c, t in strata)
        strata = [pair for pair in strata if pair[0].events + pair[1].events]
        self._sums = np.array([(t.events, t.exposure, c.events, c.exposure) for c, t in strata]).T
        sided = [zip(pair, (-0.5, 0.5), strict=True) for pair in strata]
        self.cells = Cells([[each for each in pair if each[0].exposure] for pair in sided])

    @lazy
    def landmark(self) -> Landmark:
        a, n, c, m = self._sums
        share = n / (n + m)
        centre, _ = _landmark(a, share, c, 1 - share, np.ones(len(a)))
        return centre, min(float(((a + c) @ (share * (1 - share))) ** -0.5), 1.5)

    @lazy
    def dispersion(self) -> Dispersion | None:
        return self.cells.dispersion(self._belief, self.landmark[0]) if self._belief else None

    @lazy
    def _curve(self) -> Callable[[Array], Array]:
        log_d, logs = np.array([NO_DISPERSION]), np.zeros(1)
        if self.dispersion:  # a coarse rule, as each node is a fit of every stratum
            log_d, logs = self.dispersion.rule(3 / 4)
        return LazyInterpolant(
            lambda at: log_sum(self.cells.fit(at, log_d)[2] + logs), [self.landmark]
        )

    def _log_likelihood(self, theta: Array) -> Array:
        return self._curve(theta)

    @lazy
    def arms(self) -> StratumShares:
        # Variances are linear in the dispersion, so its mean serves.
        mean = self.dispersion.estimate.distribution.moments()[0] if self.dispersion else None
        b, information, _ = self.cells.fit(THETA, np.log(mean or np.exp(NO_DISPERSION)))
        weights = (self._sums[1] + self._sums[3])[:, None] / self._all_exposure
        shares = weights * np.exp(b.T + np.array([-THETA, THETA])[:, None] / 2)
        return StratumShares(
            shares, np.full(shares.shape, 1 / len(weights)), shares / np.sqrt(information.T)
        )
