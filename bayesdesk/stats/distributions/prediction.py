"""Predictive distributions of a future count or estimate: ∫ belief × sampling distribution."""

from collections.abc import Callable, Iterable
from dataclasses import field
from functools import reduce

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.averaging import log_average
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.distribution import (
    Distribution,
    Leaf,
    Moments,
    Points,
    Simple,
    existing,
)
from bayesdesk.stats.distributions.families import Gamma, Normal
from bayesdesk.stats.distributions.likelihoods import Likelihood, Poisson
from bayesdesk.stats.distributions.mixture import map_leaves
from bayesdesk.stats.distributions.outlines import clusters, outline, with_compromises
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale

# The likelihood of each of a column of counts.
CountModel = Callable[[Array], Likelihood]

_FEW = 128  # counts that are computed one by one; more are interpolated, to the same figures
MOST_COUNTS = 300_000  # the widest range of counts that is listed
_LEFT_OUT = 1e-10  # the probability beyond each end of that range, roughly


@quiet
def predict_counts(
    belief: Distribution, model: CountModel, counts: Array, tolerance: float = 2e-8
) -> Points:
    """The probability of each of these consecutive counts, which must hold all the mass.

    A count's probability is the evidence that it would give: ∫ belief × likelihood.
    """
    # One leaf at a time: a narrow one could be stepped over.
    logs = _sum_of(
        w + _log_probabilities(part, model, counts, tolerance) for w, part, _ in belief.leaves()
    )
    return Points(REAL, counts, logs - log_sum(logs), counts=True)


def _log_probabilities(belief: Simple, model: CountModel, counts: Array, tolerance: float) -> Array:
    if isinstance(belief, Points):
        likelihood = model(counts)
        points = zip(belief.log_weights, belief.values, strict=True)
        return likelihood.log_constant + _sum_of(w + likelihood.log_at(x) for w, x in points)

    def exact(some: Array) -> Array:
        likelihood = model(some.reshape(-1, 1))
        return (update(belief, likelihood).log_evidence + likelihood.log_constant).reshape(
            some.shape
        )

    if len(counts) <= _FEW:
        return exact(counts)
    # It is smooth in the count. The landmarks put a panel's edge at each end of the range.
    first, last = counts[0], counts[-1]
    tolerance = max(tolerance, belief.noise) + 1e-14 * last
    ends = [(first, _FEW / 2), (last, _FEW)]
    return LazyInterpolant(lambda k: exact(np.clip(k, first, last)), ends, tolerance)(counts)


def _sum_of(logs: Iterable[Array]) -> Array:
    return reduce(np.logaddexp, logs)


@quiet
def predict_events(belief: Distribution, exposure: float) -> Distribution | None:
    """The number of events in this exposure; None if it is spread over too many counts to list."""
    if exposure == 0:
        return Points(REAL, np.zeros(1), np.zeros(1), counts=True)
    least, most = exposure * belief.quantile(np.array([_LEFT_OUT, 1 - _LEFT_OUT]))
    # A Poisson count is within 6.5 SDs of its mean, and a little more above a small mean.
    first, last = max(np.floor(least - 6.5 * least**0.5), 0), np.ceil(most + 6.5 * most**0.5 + 8)
    if not last - first < MOST_COUNTS or last > 1e11:
        return None
    listed = predict_counts(belief, lambda k: Poisson(k, exposure), np.arange(first, last + 1))
    return _Events(REAL, listed.values, listed.log_weights, True, belief=belief, exposure=exposure)


@frozen
class _Events(Points):
    """A predicted number of events, whose moments and far tails allow for the unlisted counts."""

    belief: Distribution = field(kw_only=True)
    exposure: float = field(kw_only=True)

    def moments(self) -> Moments:
        mean, sd = self.belief.moments()
        if mean is None:
            return None, None
        # The variance is the Poisson's own, which is its mean, plus that of the expected count.
        mean *= self.exposure
        return mean, None if sd is None else float(np.hypot(mean**0.5, sd * self.exposure))

    def cdf(self, x: Array) -> Array:
        return super().tails(x)[0]

    def tails(self, x: Array) -> tuple[Array, Array]:
        below, above = super().tails(x)
        for i in ((np.minimum(below, above) < 1e7 * _LEFT_OUT) & (x >= 0)).nonzero()[0]:
            side = int(above[i] < below[i])
            tail = np.exp(self._log_tail(np.floor(x[i]), side))
            below[i], above[i] = (1 - tail, tail) if side else (tail, 1 - tail)
        return below, above

    @quiet
    def _log_tail(self, count: float, side: int) -> Number:
        """log P(K ≤ count) for side 0, and log P(K > count) for side 1."""
        # At a rate r, P(K > count) = P(Gamma(count + 1, exposure) ≤ r).
        border = Gamma(count + 1, self.exposure)

        def log_f(place: Place, rows: Array) -> Array:
            rates = np.exp(place.value)
            return np.log(border.tails(rates.ravel())[1 - side]).reshape(rates.shape)

        def log_tail(part: Simple) -> Number:
            marks = with_compromises(border.landmarks(), outline(part, POSITIVE))
            return log_average(part, POSITIVE, log_f, 1, marks)[0]

        return _sum_of(w + log_tail(part) for w, part, _ in self.belief.leaves())


@quiet
def predict_estimate(belief: Distribution, se: float, scale: Scale = REAL) -> Distribution:
    """The distribution of a new estimate: the truth plus normal noise, on the working scale.

    For a ratio, `scale` is POSITIVE, and `se` is that of the log.
    """

    def of_leaf(part: Simple) -> Distribution:
        if part.exact_value is not None:
            return Normal(max(scale.to_z(part.exact_value), -700), se, scale)
        if isinstance(part, Normal) and part.scale is scale:
            return Normal(part.mu, np.hypot(part.sigma, se), scale)
        if isinstance(part, Points) and len(groups := clusters(part, se)) > 1:
            return map_leaves(scale, [Leaf(*group) for group in groups], of_leaf)
        return _convolved(part, se, scale)

    return map_leaves(scale, belief.leaves(), of_leaf)


def _convolved(belief: Distribution, se: float, scale: Scale) -> "_Estimate":
    """The convolution of a belief with normal noise on the working scale."""
    shape = outline(belief, scale)
    assert shape is not None

    def exact(z: Array) -> Array:
        def log_f(truth: Place, rows: Array) -> Array:
            return -0.5 * ((truth.base - z[rows] + truth.offset) / se) ** 2

        marks = with_compromises([(z, se)], shape)
        return log_average(belief, scale, log_f, len(z), marks)[:, None]

    marks = [(shape[0], np.hypot(shape[1], se))]
    return _Estimate(scale, LazyInterpolant(exact, marks), marks, belief=belief, se=se)


@frozen
class _Estimate(ComputedDensity):
    """A predicted estimate, whose moments follow from the belief's."""

    belief: Distribution = field(kw_only=True)
    se: float = field(kw_only=True)

    @quiet
    def moments(self) -> Moments:
        mean, sd = np.array(self.belief.moments(), dtype=float)  # None is NaN
        if self.scale is POSITIVE:  # the factor exp(noise) has mean g and variance g² (g² - 1)
            g = np.exp(self.se**2 / 2)
            mean, sd = g * mean, g * np.hypot(g * sd, mean * np.sqrt(np.expm1(self.se**2)))
        else:
            sd = np.hypot(sd, self.se)
        return existing(mean, sd)
