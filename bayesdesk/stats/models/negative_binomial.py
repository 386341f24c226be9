"""Counts that vary more than Poisson's: the negative binomial, with its dispersion integrated out.

A patient with exposure E has k events, with mean μ = rate · E and variance μ + d μ². A total of m
such patients has the dispersion d / m. With z the log rate, and x = log(E / m),

    log L = z Σk − Σ (k + m / d) softplus(z + x + log d) + Σ log[Γ(k + m/d) / (Γ(m/d) (m/d)^k)]

which is Poisson's as d goes to 0.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.averaging import quantile_rule
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Gamma
from bayesdesk.stats.distributions.hypergeometric import log_factorial_ratio
from bayesdesk.stats.distributions.likelihoods import Likelihood, Poisson
from bayesdesk.stats.distributions.prediction import MOST_COUNTS, predict_counts
from bayesdesk.stats.distributions.updating import Updated, truncate, update
from bayesdesk.stats.numerics.arrays import Array, Members, distinct_rows, log_sum, pick, quiet
from bayesdesk.stats.numerics.chebyshev import NODES, interpolation_matrix
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.roots import maximise
from bayesdesk.stats.numerics.scales import POSITIVE

NO_DISPERSION = -70.0  # a log d at which the counts are Poisson's to every digit
_MOST_DISPERSION = 30.0  # likewise, the greatest that is worked with
_PANEL = 3.0  # in log exposure: over this, 17 nodes give softplus to 1e-10
# n counts with dispersion d say as much as n / d events at most. Below about this, a prior that is
# open upwards, as Jeffreys' is, would leave the rate without a mean, or with no posterior at all.
_LEAST_WORTH = 2.0
_LEFT_OUT = 1e-7  # about the probability beyond the last count of a prediction


@frozen
class CountSample:
    """One group's counts: a row of events, exposure and patients for each."""

    units: Array

    @lazy
    def events(self) -> float:
        return float(self.units[:, 0].sum())

    @lazy
    def exposure(self) -> float:
        return float(self.units[:, 1].sum())

    @property
    def show_dispersion(self) -> bool:
        return len(self.units) > 1 and self.events > 1

    @lazy
    def nodes(self) -> Array:
        """Rows of x, k and m at Chebyshev points, which give the counts' own sums of softplus."""
        k, exposure, m = self.units.T
        x, place = np.unique(np.log(exposure / m), return_inverse=True)
        sums = np.array([np.bincount(place, k), np.bincount(place, m)])
        if len(x) <= len(NODES):
            return np.vstack([x, sums])
        panels, found = np.floor((x - x[0]) / _PANEL), []
        for panel in np.unique(panels):
            some, middle = panels == panel, x[0] + (panel + 0.5) * _PANEL
            shares = interpolation_matrix((x[some] - middle) * 2 / _PANEL)
            found.append(np.vstack([middle + NODES * _PANEL / 2, sums[:, some] @ shares]))
        return np.hstack(found)

    @lazy
    def sizes(self) -> Array:
        """Rows of each different k and m, and of how many counts have them."""
        pairs, which = distinct_rows(self.units[:, ::2])
        return np.vstack([pairs.T, np.bincount(which)])


class Cells:
    """The negative binomial model of groups whose log rate is their stratum's plus an offset."""

    def __init__(self, strata: list[list[tuple[CountSample, float]]]) -> None:
        """Each stratum has an event. With its counts comes the share of θ in their log rate."""
        cells = [(i, counts, side) for i, each in enumerate(strata) for counts, side in each]
        self._x, self._k, self._m = np.hstack([counts.nodes for _, counts, _ in cells])
        widths = [counts.nodes.shape[1] for _, counts, _ in cells]
        self._stratum = np.repeat([i for i, _, _ in cells], widths)
        self._side = np.repeat([side for _, _, side in cells], widths)
        self._starts = self._stratum.searchsorted(np.arange(len(strata)))
        self._sizes = np.hstack([counts.sizes for _, counts, _ in cells])
        self._events = self._by_stratum(self._k)
        self.count = sum(len(counts.units) for _, counts, _ in cells)

    def _by_stratum(self, terms: Array) -> Array:
        return np.add.reduceat(terms, self._starts, axis=-1)

    def log_likelihood(self, log_rates: Array, log_d: Array) -> Array:
        """log L. The arguments broadcast, with a last axis for each node, or of length 1."""
        spread = np.logaddexp(0, log_rates + self._x + log_d)
        terms = self._k * (log_rates - spread) - self._m * spread * np.exp(-log_d)
        k, m, repeats = self._sizes
        return terms.sum(axis=-1) + log_factorial_ratio(m * np.exp(-log_d) - 1, k) @ repeats

    @quiet
    def fit(self, theta: Array, log_d: Array) -> tuple[Array, Array, Array]:
        """Each stratum's likeliest log rate, its information, and the adjusted profile likelihood.

        That is Cox and Reid's (1987), as a log. For Poisson counts it is the conditional one.
        """
        shape = np.broadcast(theta, log_d).shape
        theta, log_d = (np.broadcast_to(each, shape).reshape(-1, 1) for each in (theta, log_d))
        offset, patients = theta * self._side, self._m * np.exp(-log_d)
        b = np.log(self._events / self._by_stratum(self._m * np.exp(offset + self._x)))
        scaled, open_ = np.exp(offset + self._x + log_d), np.arange(len(b))
        for _ in range(60):  # Newton's method, on the log of the events that are expected
            rest = 1 / (1 + (odds := np.exp(b[open_])[:, self._stratum] * scaled[open_]))
            terms = (self._k + patients[open_]) * odds * rest
            expected, slope = self._by_stratum(terms), self._by_stratum(terms * rest)
            step = np.nan_to_num(np.log(self._events / expected) * expected / slope)
            b[open_] += np.clip(step, -3, 3)
            if not len(open_ := open_[np.abs(step).max(axis=1) > 1e-5]):
                break
        odds = np.exp(b)[:, self._stratum] * scaled
        information = self._by_stratum(patients * odds / (1 + odds))
        logs = self.log_likelihood(b[:, self._stratum] + offset, log_d)
        logs -= np.log(information).sum(axis=-1) / 2
        return b.reshape(*shape, -1), information.reshape(*shape, -1), logs.reshape(shape)

    def likeliest_dispersion(self, theta: float) -> float:
        """The log of the dispersion that maximises the adjusted profile likelihood."""
        best = maximise(lambda at: self.fit(np.array(theta), at)[2], -16.0, np.log(self.count))
        return best if best > -15.9 else NO_DISPERSION

    def poisson_p_value(self, theta: float) -> float:
        """The likelihood ratio test of d = 0. It is one-sided, as d cannot be negative."""
        log_d = np.array([self.likeliest_dispersion(theta), NO_DISPERSION])
        with_it, without = self.fit(np.array(theta), log_d)[2]
        return float(special.ndtr(-np.sqrt(2 * max(with_it - without, 0))))

    def dispersion(self, belief: Distribution, theta: float) -> "Dispersion":
        """The posterior of d under the adjusted profile likelihood, as a quadrature rule."""

        def log_f(log_d: Array) -> Array:
            return self.fit(np.array(theta), np.clip(log_d, NO_DISPERSION, _MOST_DISPERSION))[2]

        rough = ComputedLikelihood(POSITIVE, log_f, [(-2.0, 2.0)])
        return Dispersion(update(_cut(belief, (self.count - 1) / _LEAST_WORTH), rough), log_f)


@lru_cache(maxsize=256)
def _cut(belief: Distribution, most: float) -> Distribution:
    """The belief without its upper tail beyond `most`, or beyond its median if that is higher."""
    median = belief.quantile(np.array([0.5]))[0] if belief.proper else 0.0
    return truncate(belief, POSITIVE, 0, max(most, median)).distribution


@frozen
class Dispersion:
    """A rule for integrating over d, with its nodes where a first estimate puts the mass."""

    estimate: Updated
    log_rough: Callable[[Array], Array]  # the likelihood behind that estimate

    @quiet
    def rule(self, step: float) -> tuple[Array, Array]:
        """log d, and log weights: Σ weight · f(d) is the average of f over the belief."""
        values, logs = quantile_rule(self.estimate.distribution, step)
        log_d = np.clip(np.log(values), NO_DISPERSION, _MOST_DISPERSION)
        return log_d, logs + self.estimate.log_evidence - self.log_rough(log_d)


@frozen
class NegativeBinomial(ComputedLikelihood):
    """The likelihood of one group's rate. It has the same constant as `Poisson`'s."""

    dispersion: Dispersion


def negative_binomial(counts: CountSample, belief: Distribution) -> NegativeBinomial:
    """The likelihood of these counts' rate, averaged over this belief about the dispersion."""
    cells, k = Cells([[(counts, 0.0)]]), counts.events
    dispersion = cells.dispersion(belief, 0.0)
    log_d, log_weights = dispersion.rule(1 / 3)
    poisson_peak = k * np.log(k / counts.exposure) - k

    def exact(z: Array) -> Array:
        logs = cells.log_likelihood(z[..., None], log_d[:, None])
        return log_sum(logs + log_weights) - poisson_peak

    typical = np.log(max(dispersion.estimate.distribution.quantile(np.array([0.5]))[0], 1e-30))
    centre, information, _ = cells.fit(np.array(0.0), np.array(typical))
    marks = [(float(centre[0]), float(information[0] ** -0.5))]
    return NegativeBinomial.interpolating(POSITIVE, exact, marks, dispersion=dispersion)


def likeliest_rate(counts: CountSample) -> tuple[float, float] | None:
    """The maximum likelihood log rate and its SE; None where the likeliest dispersion is 0."""
    cells = Cells([[(counts, 0.0)]])
    log_d = cells.likeliest_dispersion(0.0)
    centre, information, _ = cells.fit(np.array(0.0), np.array(log_d))
    return (float(centre[0]), float(information[0] ** -0.5)) if log_d > NO_DISPERSION else None


@frozen
class _Future(Likelihood):
    """The probability of each of a column of future counts, averaged over the dispersion."""

    events: Array
    exposure: float
    shapes: Array  # of the negative binomial, at each dispersion
    log_weights: Array
    scale = POSITIVE
    log_concave = False
    log_constant = 0.0

    def log_kernel(self, z: Array) -> Array:
        k, r = np.asarray(self.events)[..., None], self.shapes
        log_mean = z[..., None] + np.log(self.exposure)
        constants = self.log_weights + log_factorial_ratio(r - 1, k) - special.gammaln(k + 1)
        logs = constants + k * log_mean - (k + r) * np.logaddexp(0, log_mean - np.log(r))
        return special.logsumexp(logs, axis=-1)

    def landmarks(self) -> list[Landmark]:
        return Poisson(self.events, self.exposure).landmarks()

    def take(self, members: Members) -> Self:
        return replace(self, events=pick(self.events, members))

    def normalised(self) -> Continuous:
        raise NotImplementedError


@quiet
def predict_clustered(
    rate: Distribution, dispersion: Distribution, exposure: float, patients: float
) -> Distribution | None:
    """The predictive distribution of the events in this exposure, of so many patients.

    The two unknowns are taken as independent, as a negative binomial's mean and dispersion nearly
    are. None if there are too many counts to list.
    """
    values, logs = quantile_rule(dispersion, 3 / 4)
    values, logs = values[logs > np.log(_LEFT_OUT)], logs[logs > np.log(_LEFT_OUT)]
    shapes = patients / np.maximum(values, np.exp(NO_DISPERSION))
    mean = exposure * rate.quantile(np.array([0.5, 1 - _LEFT_OUT]))
    # The upper ends of the two factors of the expected count, added in quadrature as logs.
    rough = np.minimum(shapes, 1e4)
    luck = np.log(Gamma(rough, rough).quantile(1 - np.minimum(_LEFT_OUT / np.exp(logs), 0.5)))
    most = mean[0] * np.exp(np.hypot(np.log(mean[1] / mean[0]), np.nanmax(luck, initial=0)))
    last = np.ceil(most + 6.5 * most**0.5 + 8)
    if not 20 * mean[0] < MOST_COUNTS and not last < MOST_COUNTS:
        return None
    counts = np.arange(np.fmin(last, MOST_COUNTS) + 1)
    return predict_counts(rate, lambda k: _Future(k, exposure, shapes, logs), counts, 1e-5)
