"""A density that is known by a table of its CDF, as normal scores."""

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Bounded, Moments
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale

_OUTLINE = np.linspace(-6, 6, 481)


@frozen
class ScoreTable(Bounded):
    """P(Z ≤ z) = Φ(score). The score is straight between the entries, and beyond them."""

    scale: Scale
    z: Array  # both rise
    scores: Array
    bounds: tuple[float, float] = (-np.inf, np.inf)
    log_mass = HALF_LOG_TWO_PI
    noise = 0.01  # its slopes are finite differences

    @lazy
    def _log_slopes(self) -> Array:
        return np.log(np.gradient(self.scores, self.z))

    def _score(self, z: Array) -> Array:
        lower, upper = self.bounds
        inside = _straight_on(z, self.z, self.scores)
        return np.where(z <= lower, -np.inf, np.where(z >= upper, np.inf, inside))

    def log_kernel(self, z: Array) -> Array:
        scores = np.clip(_straight_on(z, self.z, self.scores), -1e100, 1e100)
        return np.interp(z, self.z, self._log_slopes) - scores**2 / 2

    def landmarks(self) -> list[Landmark]:
        low, middle, high = _straight_on(np.array([-1.0, 0, 1]), self.scores, self.z)
        return [(middle, (high - low) / 2)]

    def cdf_z(self, z: Array) -> Array:
        return special.ndtr(self._score(z))

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        scores = self._score(z)
        return special.ndtr(scores), special.ndtr(-scores)

    def quantile_z(self, p: Array) -> Array:
        return np.clip(_straight_on(special.ndtri(p), self.scores, self.z), *self.bounds)

    def outline(self) -> tuple[Array, Array]:
        z = np.unique(self.quantile_z(special.ndtr(_OUTLINE)))
        return z, self.cdf_z(z)

    def moments(self) -> Moments:
        """For a scale with two limits, where they exist."""
        x, weights = self.quantile(special.ndtr(_OUTLINE)), special.softmax(-(_OUTLINE**2) / 2)
        mean = weights @ x
        return float(mean), float(np.sqrt(weights @ (x - mean) ** 2))


def _straight_on(x: Array, xs: Array, ys: Array) -> Array:
    """Linear interpolation, carried on past each end."""
    first, last = (ys[1] - ys[0]) / (xs[1] - xs[0]), (ys[-1] - ys[-2]) / (xs[-1] - xs[-2])
    beyond = first * np.minimum(x - xs[0], 0) + last * np.maximum(x - xs[-1], 0)
    return np.interp(x, xs, ys) + beyond
