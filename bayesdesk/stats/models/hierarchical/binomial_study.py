"""The likelihood of the true effect θ in one study that counted events.

With one arm, events ~ Binomial(n, expit θ); or, for a rate, Poisson(exposure · exp θ). For two
arms, see `two_by_two`.
"""

import math
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.models.hierarchical.classical import normal_estimate
from bayesdesk.stats.models.hierarchical.two_by_two import (
    CountTable,
    bend_of_risk_ratio,
    log_conditional_odds_ratio,
    log_profile_risk_ratio,
)
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.scales import REAL

_STRAIGHT = 100.0  # a log odds ratio beyond which one table outweighs all others by e^50
_TRIALS = 1e7  # to each event: a binomial's variance is then Poisson's, to seven digits


class CountedStudy:
    """The likelihood from one table, which must not be flat (`is_silent`)."""

    def __init__(self, measure: str, table: CountTable) -> None:
        arms = [Binomial(k, n - k) for k, n in zip(table[::2], table[1::2], strict=True)]
        self.centre, self.spread = normal_estimate(measure, table, always_add=True)
        self.tiles: dict[tuple[float, float, int, bool], Array] = {}  # for `tile_values`
        # Far below its peak, the log likelihood is a straight line with these slopes each way.
        self.slopes = arms[0].events, arms[0].non_events
        self._log_kernel: Callable[[Array], Array] = arms[0].log_kernel
        # The nearest point of the complex plane at which the log likelihood is not smooth.
        self.bend = complex(self.centre, math.pi)
        if measure == "risk_ratio":
            self.slopes = arms[0].events, arms[1].events
            self._log_kernel = partial(log_profile_risk_ratio, table)
            self.bend = bend_of_risk_ratio(table)
        elif measure == "odds_ratio":
            self.slopes = tuple(min(x.events, y.non_events) for x, y in (arms, arms[::-1]))
            self._near = LazyInterpolant(
                partial(log_conditional_odds_ratio, table), self.landmarks()
            )
            self._log_kernel = self._log_conditional
        # With an empty cell, the likelihood stays level on one side: −1 below, or 1 above.
        self.level_side = int(not self.slopes[1]) - int(not self.slopes[0])
        # However few the events, the likelihood is about as sharp as this somewhere.
        self.sharpest = min(self.spread, 2 / math.sqrt(max(*table[1::2], 1)))
        # Over this distance outwards from anywhere, the likelihood falls to nothing.
        self.tail = np.inf if self.level_side else 7 * self.spread + 28 / min(self.slopes)

    def landmarks(self) -> list[tuple[float, float]]:
        return [(self.centre, self.spread)]

    def log_kernel(self, theta: Array) -> Array:
        return self._log_kernel(theta)

    def _log_conditional(self, theta: Array) -> Array:
        near = np.minimum(np.maximum(theta, -_STRAIGHT), _STRAIGHT)
        slope = np.where(theta < 0, self.slopes[0], -self.slopes[1])
        return self._near(near) + slope * (theta - near)

    def log_integral_for_vast_tau(self, mu: Array, tau: Array) -> Array:
        """log ∫ likelihood(θ) Normal(θ; mu, tau) dθ, where only its area, mean and SD matter."""
        if not self.level_side:
            curve = self._curve
            mean, sd = curve.moments()
            assert mean is not None and sd is not None
            spread = np.hypot(tau, sd)
            return (
                curve.log_mass - ((mu - mean) / spread) ** 2 / 2 - np.log(spread) - HALF_LOG_TWO_PI
            )
        # The likelihood is the chance that θ is past some threshold, whose mean and SD will do.
        theta = self.centre + np.linspace(-200, 200, 4001)
        middles, chances = theta[1:] - 0.05, np.abs(np.diff(np.exp(self.log_kernel(theta))))
        threshold = chances @ middles
        spread = np.sqrt(tau**2 + chances @ (middles - threshold) ** 2)
        return special.log_ndtr(self.level_side * (mu - threshold) / spread)

    @lazy
    def _curve(self) -> ComputedDensity:
        return ComputedDensity(REAL, self.log_kernel, self.landmarks())


class RateStudy(CountedStudy):
    """Events in an exposure, as the limit of a binomial.

    Poisson's own log likelihood falls exponentially without end, which no tile could follow. This
    one turns straight, but only once it is below −10⁷.
    """

    def __init__(self, events: float, exposure: float) -> None:
        trials = _TRIALS * (events + 1)
        super().__init__("proportion", (events, events + trials))
        shift, binomial = math.log(trials / exposure), self._log_kernel
        self._log_kernel = lambda theta: binomial(theta - shift)
        self.centre += shift
        self.bend = complex(self.centre, math.pi / 2)
        self._events, self._total, self._shift = events, events + trials, shift

    def derivatives(self, theta: Array) -> tuple[Array, Array]:
        """L′ and −L″, of the log likelihood L."""
        p = special.expit(theta - self._shift)
        return self._events - self._total * p, self._total * p * (1 - p)


# Editing one row of the data leaves the work on the others standing.
counted_study = lru_cache(maxsize=2048)(CountedStudy)
rate_study = lru_cache(maxsize=2048)(RateStudy)
