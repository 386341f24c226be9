"""Quasi-Monte Carlo points: scrambled Halton sequences, uniform or multivariate t.

They are the same on every run, so that an answer moves only when its inputs do.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.inverse_cdf import gamma_quantile

SEED = 20_260_101  # arbitrary, but sampled figures move within their error if it changes


def uniform_points(count: int, size: int) -> Array:
    """Halton's sequence with scrambled digits: `count` rows in the unit cube of this size."""
    return np.array([_halton(count, index, base) for index, base in enumerate(_primes(size))]).T


def _halton(count: int, index: int, base: int) -> Array:
    random = np.random.default_rng([SEED, index])
    values, width = np.zeros(1), 1.0
    while width > 1e-7:
        width /= base
        digits = width * random.permutation(base)
        values = (digits[: -(-count // len(values)), None] + values).ravel()
    return values[:count] + width / 2


def _primes(count: int) -> list[int]:
    primes: list[int] = []
    candidate = 2
    while len(primes) < count:
        if all(candidate % prime for prime in primes):
            primes.append(candidate)
        candidate += 1
    return primes


def student_points(count: int, size: int, df: float) -> tuple[Array, Array]:
    """Antithetic points from the standard multivariate t, and its log density at each.

    Fewer points are the first of more, so a few long lists serve every count.
    """
    listed = max(1 << (count - 1).bit_length(), 16_384)
    points, logs = (_small if listed * size < 300_000 else _large)(listed, size, df)
    return points[:count], logs[:count]


def _student_points(count: int, size: int, df: float) -> tuple[Array, Array]:
    uniform = uniform_points(count // 2, size + 1)
    # A table of the radius is far quicker than its quantile function, and as good.
    scores, table = special.ndtri(uniform), np.linspace(-6, 6, 1201)
    log_chi_square = np.log(2 * gamma_quantile(df / 2, special.ndtr(table)))
    half = scores[:, 1:] * np.sqrt(df / np.exp(np.interp(scores[:, :1], table, log_chi_square)))
    points = np.stack([half, -half], axis=1).reshape(count, size)
    return points, log_student(points, df)


def log_student(points: Array, df: float) -> Array:
    """The log density of the standard multivariate t at each row."""
    size = points.shape[1]
    total = special.gammaln((df + size) / 2) - special.gammaln(df / 2)
    squares = (points**2).sum(axis=1)
    return total - size / 2 * np.log(df * np.pi) - (df + size) / 2 * np.log1p(squares / df)


_small, _large = lru_cache(24)(_student_points), lru_cache(2)(_student_points)
