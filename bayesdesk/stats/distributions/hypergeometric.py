"""Fisher's noncentral hypergeometric distribution: a two-by-two table, given its margins.

A table is (a, n, c, m): a events in n treated patients, and c in m controls; b = n − a and
d = m − c had none. With the same margins, it can only become (a + j, b − j, c − j, d + j).
"""

import math

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet

_TERMS = np.arange(-50, 51)  # of a sum, each way from the largest: at least 8 SDs


@quiet
def given_margins(table: tuple[float, ...], theta: Array) -> tuple[Array, Array, Array]:
    """The conditional log likelihood of a table, and the distribution of j, given its margins.

    `theta` is a column of log odds ratios. 1 / P is the sum, over the tables with these margins, of
    each one's chance relative to this. Where hundreds of them matter, the terms lie on a smooth
    bell, and every few will do.
    """
    a, n, c, m = table
    b, d, first, last = n - a, m - c, -min(a, m - c), min(n - a, c)
    if last - first < len(_TERMS):
        j, stride = np.arange(first, last + 1.0), 1.0
        logs = log_relative_chance(a, b, c, d, j) + theta * j
    else:
        # The largest term is where (a + j)(d + j) = exp(θ) (b − j)(c − j).
        up, down = np.exp(np.minimum(theta, 0)), np.exp(-np.maximum(theta, 0))
        linear, constant = down * (a + d) + up * (b + c), up * b * c - down * a * d
        root = np.sqrt(np.maximum(linear**2 + 4 * (down - up) * constant, 0))
        peak = np.clip(np.round(2 * constant / (linear + root)), first, last)
        sd = sum(1 / (cell + 1) for cell in (a + peak, b - peak, c - peak, d + peak)) ** -0.5
        stride = np.maximum(sd // 3, 1)
        wanted = peak + stride * _TERMS
        j = np.clip(wanted, first, last)
        different, place = np.unique(j, return_inverse=True)
        logs = log_relative_chance(a, b, c, d, different)[place.reshape(j.shape)] + theta * j
        logs = np.where(j == wanted, logs, -np.inf)
    total = log_sum(logs)
    return -total - np.log(stride), j, np.exp(logs - total)


def log_factorial_ratio(n: Number, j: Array) -> Array:
    """log (n + j)! - log n! - j log(n + 1), which keeps its digits when n is in the billions."""
    x, y = n + 1, n + 1 + j
    stirling = (y - 0.5) * np.log1p(j / x) - j + (1 / y - 1 / x) / 12
    direct = special.gammaln(y) - special.gammaln(x) - j * np.log(x)
    return np.where(np.minimum(x, y) > 1e3, stirling, direct)


def log_relative_chance(a: float, b: float, c: float, d: float, j: Array) -> Array:
    """log [P(table j) / P(the table seen)] at an odds ratio of 1. It is smooth in j."""
    gained = log_factorial_ratio(a, j) + log_factorial_ratio(d, j)
    lost = log_factorial_ratio(b, -j) + log_factorial_ratio(c, -j)
    return j * math.log((b + 1) * (c + 1) / ((a + 1) * (d + 1))) - gained - lost
