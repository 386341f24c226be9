"""Checks of Markov chains (Vehtari, Gelman, Simpson, Carpenter and Bürkner, 2021)."""

from functools import lru_cache

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array


def r_hat_and_effective(values: Array) -> tuple[float, float]:
    """Rank-normalised split R-hat and effective size, from a column of values for each chain.

    Each is the worse of two: for the values, and for their distances from the median.
    """
    half = len(values) // 2
    split = np.vstack([values[:half].T, values[half : 2 * half].T])
    both = [_checked(_normal_scores(each)) for each in (split, np.abs(split - np.median(split)))]
    return max(r_hat for r_hat, _ in both), min(effective for _, effective in both)


@lru_cache(maxsize=2)
def _scores(count: int) -> Array:
    """The normal scores of the ranks 1, 1.5, 2 and so on."""
    return special.ndtri((np.arange(2, 2 * count + 1) / 2 - 0.375) / (count + 0.25))


def _normal_scores(values: Array) -> Array:
    """The values, rank-normalised. Ties share their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return _scores(values.size)[2 * counts.cumsum() - counts - 1][index].reshape(values.shape)


def _checked(chains: Array) -> tuple[float, float]:
    """R-hat and the effective size, from a row for each chain."""
    length, means = chains.shape[1], chains.mean(axis=1, keepdims=True)
    spectrum = np.abs(np.fft.rfft(chains - means, 2 * length)) ** 2
    covariances = np.fft.irfft(spectrum.mean(axis=0))[:length] / length
    within, between = covariances[0] * length / (length - 1), means.var(ddof=1)
    if within < 1e-20:  # no chain moved: right only if they are all at one value
        return (1.0, float(chains.size)) if between < 1e-20 else (np.inf, 0.0)
    total = covariances[0] + between
    correlations = 1 - (within - covariances) / total
    # Geyer's rule: sum the correlations in pairs, while these are positive and falling.
    pairs = np.minimum.accumulate(correlations[: length // 2 * 2].reshape(-1, 2).sum(axis=1))
    return float(np.sqrt(total / within)), chains.size / max(2 * pairs[pairs > 0].sum() - 1, 1.0)
