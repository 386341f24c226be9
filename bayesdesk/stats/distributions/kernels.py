"""Log kernels shared by priors and likelihoods, each 0 at its peak.

Measuring from the peak keeps the digits that the textbook forms lose when n is in the billions.
"""

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, Number

HALF_LOG_TWO_PI = 0.5 * np.log(2 * np.pi)


def beta_peak(a: Number, b: Number) -> Number:
    """The greatest value of log x^a (1 - x)^b, which is at x = a / (a + b)."""
    total = np.maximum(a + b, 1e-300)
    small, large = np.minimum(a, b), np.maximum(a, b)
    return special.xlogy(small, small / total) + special.xlog1py(large, -small / total)


def beta_kernel(a: Number, b: Number, peak: Number, z: Array) -> Array:
    """log x^a (1 - x)^b - peak, where x = expit(z)."""
    total = a + b

    def plain() -> Array:
        return np.minimum(a * z, -b * z) - total * np.log1p(np.exp(-np.abs(z))) - peak

    if (peak.min() if peak.ndim else peak) > -1e5:
        return plain()
    # Those terms are huge and cancel near the peak; there, use the distance d from it.
    d = z - np.log(a / b)
    logs = -a * np.log1p(b / total * np.expm1(-d)) - b * np.log1p(a / total * np.expm1(d))
    near = np.abs(d) < 1
    return logs if near.all() else np.where(near, logs, plain())


def gamma_kernel(shape: Number, d: Array) -> Array:
    """log x^shape exp(-rate x) from its peak, where d = log(x rate / shape)."""
    return shape * (d - np.expm1(d))


def gamma_kernel_mass(shape: Number) -> Number:
    """log ∫ exp(gamma_kernel) dd = log Γ(shape) - shape log shape + shape."""
    direct = special.gammaln(shape) - shape * np.log(shape) + shape
    stirling = HALF_LOG_TWO_PI - 0.5 * np.log(shape) + 1 / (12 * shape)
    return np.where(shape < 1e3, direct, stirling)[()]
