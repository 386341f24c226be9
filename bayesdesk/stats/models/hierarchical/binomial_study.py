"""The likelihood of one study that counted events, and its average under a normal curve.

With one arm, events ~ Binomial(n, expit θ). For two arms, see `two_by_two`.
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
    Table,
    bend_of_risk_ratio,
    log_conditional_odds_ratio,
    log_profile_risk_ratio,
)
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.numerics.trapezoid import waves

_DEPTH = 23.0  # an integrand is followed this far below its peak
_STRAIGHT = 100.0  # a log odds ratio beyond which one table outweighs all others by e^50
TOLERANCE = 2e-5  # on a trapezoid rule's spectrum, whose square is about its error


@quiet
def log_average(study: "CountedStudy", mean: Array, sd: Array) -> Array:
    """log ∫ likelihood(z) Normal(z; mean, sd) dz for each mean and SD.

    The trapezoid rule, on nodes that crowd around the study's estimate, or a sharp bend: unlike
    Gauss–Hermite, it copes with the cliff of a zero cell under a wide normal.
    """
    waiting, centre, spread = np.arange(len(mean)), study.centre, study.spread
    guess = mean + (centre - mean) * sd**2 / (sd**2 + spread**2)
    found, at_guess = study.log_kernel(np.array([mean, guess]))
    # Beyond this reach, the normal curve alone is far below a value that has been seen.
    reach = sd * np.sqrt(
        2 * (_DEPTH - np.maximum(found, at_guess - ((guess - mean) / sd) ** 2 / 2))
    )
    unit = 3 * min(spread, 1.0)
    if study.bend.imag < spread:
        centre, unit = study.bend.real, max(study.bend.imag, spread / 20)
    low, high = (np.arcsinh((mean + side * reach - centre) / unit) for side in (-1, 1))
    waiting = waiting[sd > 1e-7 * spread + 1e-9 * np.abs(mean)]  # the others are f(mean)
    for count in (40, 52, 72, 108, 192, 384, 768):
        if not len(waiting):
            break
        step = (high - low)[waiting] / count
        u = low[waiting, None] + step[:, None] * np.arange(count + 1)
        offset = np.sinh(u)
        z = centre + unit * offset
        logs = study.log_kernel(z) - ((z - mean[waiting, None]) / sd[waiting, None]) ** 2 / 2
        top = logs.max(axis=1)
        logs = np.maximum(logs - top[:, None], -200)
        heights = np.exp(logs) * np.sqrt(1 + offset**2)
        total, spectrum = heights.sum(axis=1), np.abs(waves(count + 1) @ heights.T).max(axis=0)
        found[waiting] = top + np.log(total * step * unit / sd[waiting]) - HALF_LOG_TWO_PI
        # Close in on the stretch that matters, and go again where the nodes are too few.
        matters = logs > -_DEPTH
        low[waiting] += step * (matters.argmax(axis=1) - 1)
        high[waiting] -= step * (matters[:, ::-1].argmax(axis=1) - 1)
        done = spectrum / total < TOLERANCE + 1e-13 * np.abs(top)
        waiting = waiting[~(done & (matters.sum(axis=1) > 9))]
    return found


class CountedStudy:
    """Its table must not be silent."""

    def __init__(self, measure: str, table: Table) -> None:
        arms = [Binomial(k, n - k) for k, n in zip(table[::2], table[1::2], strict=True)]
        self.centre, self.spread = normal_estimate(measure, table, always_add=True)
        self.tiles: dict[tuple[float, float, int, bool], Array] = {}  # for `tiles_of`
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

    def from_afar(self, mu: Array, tau: Array) -> Array:
        """Beside so large a tau, only the likelihood's area, mean and SD matter."""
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


# Editing one row of the data leaves the work on the others standing.
counted_study = lru_cache(maxsize=2048)(CountedStudy)
