"""A prior's effective sample size (ESS), by its moments or by ELIR.

The expected local information ratio is ELIR = E[-(log p)″(x) · V(x)], where p is the prior density
and V the variance of one observation (Neuenschwander et al. 2020). It is 0 for Beta(1, 1), and can
be negative for a mixture.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.quadrature import integrate
from bayesdesk.stats.numerics.scales import REAL, UNIT, Scale

_FAR = 700.0  # on the working scale, where x is 0 or 1 for every purpose


@quiet
def elir(prior: Distribution, scale: Scale, variance: float = 1.0) -> float | None:
    """The ELIR, where V is x(1 - x) on UNIT, x on POSITIVE, and `variance` on REAL.

    None where it does not exist: with exact values, jumps, or a density that is infinite.
    """
    points, curve, _ = prior.split()
    if points or curve is None or curve.scale is not scale or _jumps(prior, curve):
        return None
    if isinstance(curve, Beta):  # a + b, less the density at each end
        a, b = curve.a, curve.b
        return None if min(a, b) < 1 else a + b - b * (a == 1) - a * (b == 1)
    if isinstance(curve, Gamma):
        return None if curve.shape < 1 else curve.rate * (curve.shape > 1)
    if isinstance(curve, Normal):  # E[1 / (σ² dx/dz)]
        low, high = np.exp(np.array([-curve.mu, curve.mu]) + curve.sigma**2 / 2)
        total = variance if scale is REAL else 2 + low + high if scale is UNIT else low
        return float(total / curve.sigma**2) if np.isfinite(total) else None
    return _by_parts(curve, variance)


def _jumps(prior: Distribution, curve: Continuous) -> bool:
    """Whether some component ends inside the range of the whole."""
    parts = (leaf.distribution for leaf in prior.leaves())
    return any(isinstance(part, Continuous) and part.limits != curve.limits for part in parts)


def _by_parts(curve: Continuous, variance: float) -> float | None:
    """ELIR = E[(log p)′² V] - V″ - [p′V - pV′], which needs only a first derivative."""
    scale = curve.scale
    marks = curve.landmarks()
    lower, upper = curve.z_limits if scale is REAL else np.clip(curve.z_limits, -_FAR, _FAR)

    def log_p(z: Array) -> Array:
        return curve.log_kernel(z) - scale.log_slope(z) - curve.log_mass

    def with_slope(z: Array) -> tuple[Array, Array]:
        """log p, and d log p / dz from inside the limits."""
        reach = np.min([spread + np.abs(z - at) / 100 for at, spread in marks], axis=0)
        h = np.where(z - lower < upper - z, 1e-4, -1e-4) * reach
        h = (z + h) - z  # the step that is really taken, after rounding
        here, on, further = log_p(np.stack([z, z + h, z + 2 * h]))
        found = (4 * on - 3 * here - further) / (2 * h)
        rounding = np.abs(found * h) < 1e-14 * (10 + np.abs(scale.log_slope(z)))
        return here, np.where(rounding, 0.0, found)

    def log_f(z: Array, _: Array) -> Array:
        logs, slopes = with_slope(z)
        return logs + 2 * np.log(np.abs(slopes))

    # V = dx/dz except on REAL, so the first term is ∫ p · slope² dz.
    table = integrate(log_f, np.clip(curve.edges(), lower, upper))
    total = np.exp(table.log_mass) + 2 * (scale is UNIT)
    logs, slopes = with_slope(np.array([lower, upper, lower / 2, upper / 2]))
    for index, (end, sign) in enumerate(((lower, 1), (upper, -1))):
        if np.isfinite(end):
            slope, halfway = slopes[index], slopes[index + 2]
            if abs(end) == _FAR and sign * slope < 0:
                return None
            v_slope = 0 if scale is REAL else 1 - 2 * scale.to_x(end) if scale is UNIT else 1
            if abs(end) == _FAR and abs(halfway / slope - 1) < 1e-3:
                v_slope = 0  # a power of x, however small, does reach 0 in the end
            total += sign * np.nan_to_num(np.exp(logs[index]) * (slope - v_slope))
    total *= variance if scale is REAL else 1
    return float(total) if np.isfinite(total) else None


class MomentEss(Protocol):
    """The ESS of the conjugate prior with a given mean and SD, and the SD for a given ESS."""

    def worth(self, mean: float, sd: float) -> float: ...

    def sd(self, mean: float, worth: float) -> float: ...


class BinomialEss:
    """Beta(a, b) is worth a + b patients, and its variance is mean (1 - mean) / (a + b + 1)."""

    def worth(self, mean: float, sd: float) -> float:
        return max(mean * (1 - mean) / sd**2 - 1, 0.0)

    def sd(self, mean: float, worth: float) -> float:
        return (mean * (1 - mean) / (worth + 1)) ** 0.5


class PoissonEss:
    """Gamma(shape, rate) is worth `rate` of exposure, and its variance is mean / rate."""

    def worth(self, mean: float, sd: float) -> float:
        return mean / sd**2

    def sd(self, mean: float, worth: float) -> float:
        return (mean / worth) ** 0.5


@dataclass(frozen=True)
class NormalEss:
    """The mean of n patients has variance known_sd² / n."""

    known_sd: float

    def worth(self, mean: float, sd: float) -> float:
        return (self.known_sd / sd) ** 2

    def sd(self, mean: float, worth: float) -> float:
        return self.known_sd / worth**0.5
