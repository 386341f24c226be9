"""The likelihood of an estimate whose interval is lopsided: a skew-normal curve (Azzalini 1985).

    f(z) = 2/width · φ(x) Φ(shape · x),   x = (z − location) / width

It peaks at the estimate, and under a flat prior it gives back both limits. Unlike two half-normal
curves it is smooth, and it stays skew-normal when heterogeneity is added.
"""

import math
from functools import lru_cache
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.numerics.arrays import Array, Members, Number, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import Scale

# At the last, one limit is over 90 times as far from the peak as the other.
_SHAPES = np.sinh(np.linspace(0, 5, 1001))
_AT_ONCE = 256  # curves, to bound the memory


@frozen
class SkewNormal:
    """A skew-normal curve, or a column of them."""

    location: Number
    width: Number
    shape: Number  # 0 is a normal curve

    @classmethod
    def through(cls, lower: float, peak: float, upper: float, level: float) -> Self:
        """The curve with this peak, whose central interval at this level has these limits."""
        if peak - lower > upper - peak:
            mirror = cls.through(-upper, -peak, -lower, level)
            return cls(-mirror.location, mirror.width, -mirror.shape)
        offsets, lows, highs = _standard_curves(level)
        offset = 0.5 - (peak - lower) / (upper - lower)
        shape, low, high = (float(np.interp(offset, offsets, a)) for a in (_SHAPES, lows, highs))
        width = (upper - lower) / (high - low)
        return cls(lower - width * low, width, shape)

    @quiet
    def log_kernel(self, z: Array) -> Array:
        x = (z - self.location) / self.width
        return special.log_ndtr(self.shape * x) + math.log(2) - x**2 / 2

    def log_blurred(self, mu: Array, tau: Array) -> Array:
        """log ∫ kernel(z) Normal(z; mu, tau) dz."""
        width = np.hypot(self.width, tau)
        shape = self.shape * self.width / np.hypot(width, self.shape * tau)
        return SkewNormal(self.location, width, shape).log_kernel(mu) + np.log(self.width / width)

    def interval(self, level: float) -> Array:
        ends = [np.interp(abs(self.shape), _SHAPES, end) for end in _standard_curves(level)[1:]]
        return np.sort(self.location + math.copysign(self.width, self.shape) * np.array(ends))

    def smaller_tail(self, z: float) -> float:
        """The smaller tail probability at z. It is good to about 1e-16, below which it is 0."""
        x = (z - self.location) / self.width
        below = float(special.ndtr(x) - 2 * special.owens_t(x, self.shape))
        return max(min(below, 1 - below), 0)

    def landmarks(self) -> list[Landmark]:
        """Its mean and SD."""
        shift = math.sqrt(2 / math.pi) * self.shape / np.hypot(1, self.shape)
        return [(self.location + self.width * shift, self.width * np.sqrt(1 - shift**2))]


@lru_cache(maxsize=64)
@quiet
def _standard_curves(level: float) -> tuple[Array, Array, Array]:
    """The peak's offset and the two limits of the standard curve, for each of _SHAPES.

    The offset is how far the peak is below the interval's middle, in widths of the interval. The
    CDF is Φ(x) − 2 T(x, shape), where T is Owen's function.
    """
    ends = np.array([[1 - level], [1 + level]]) / 2
    normal = special.ndtri(ends) + 0 * _SHAPES
    half_normal = special.ndtri((1 + ends) / 2) + 0 * _SHAPES
    low, high = solve_rising(
        lambda x: special.ndtr(x) - 2 * special.owens_t(x, _SHAPES) - ends, normal, half_normal
    )

    def falling(x: Array) -> Array:  # minus the slope of the log density
        y = _SHAPES * x
        return x - _SHAPES * np.exp(-(y**2) / 2 - HALF_LOG_TWO_PI - special.log_ndtr(y))

    peak = solve_rising(falling, 0 * _SHAPES, np.minimum(1, 5 / _SHAPES))
    return np.maximum.accumulate(0.5 - (peak - low) / (high - low)), low, high


@frozen
class SkewedEstimates(Likelihood):
    """The likelihood of several skew-normal estimates of one value. It is never a stack."""

    curves: Array  # a row of location, width and shape for each
    scale: Scale

    def log_kernel(self, z: Array) -> Array:
        total = np.zeros(np.shape(z))
        for start in range(0, len(self.curves), _AT_ONCE):
            some = SkewNormal(*self.curves[start : start + _AT_ONCE].T)
            total += some.log_kernel(np.asarray(z)[..., None]).sum(axis=-1)
        return total

    def landmarks(self) -> list[Landmark]:
        means, sds = SkewNormal(*self.curves.T).landmarks()[0]
        precision = np.sum(sds**-2.0)
        return [(np.sum(means / sds**2) / precision, precision**-0.5)]

    def peak(self) -> float:
        centre, sd = self.landmarks()[0]
        lowest, highest = self.curves[:, 0] + np.outer([-1, 1], self.curves[:, 1])

        def falling(x: Array) -> Array:
            return self.log_kernel(centre + sd * (x - 1e-5)) - self.log_kernel(
                centre + sd * (x + 1e-5)
            )

        ends = (np.array([[lowest.min()], [highest.max()]]) - centre) / sd
        return float(centre + sd * solve_rising(falling, *ends)[0])

    def take(self, members: Members) -> Self:
        return self

    @property
    def log_constant(self) -> Number:
        return -np.sum(HALF_LOG_TWO_PI + np.log(self.curves[:, 1]))

    def normalised(self) -> ComputedDensity:
        return ComputedDensity(self.scale, self.log_kernel, self.landmarks())
