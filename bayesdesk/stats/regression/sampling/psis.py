"""Pareto-smoothed importance weights (Vehtari, Simpson, Gelman, Yao and Gabry, 2024)."""

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet

MOST_K = 0.7  # with a heavier tail than this, weighted averages cannot be trusted


@quiet
def pareto_smoothed(logs: Array) -> tuple[Array, Array]:
    """For each row of log ratios: weights that sum to 1, and the shape k of their upper tail."""
    count = logs.shape[1]
    size = int(min(count / 5, 3 * count**0.5))
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    top = np.argpartition(weights, -size - 1, axis=1)[:, -size - 1 :]
    top = np.take_along_axis(top, np.take_along_axis(weights, top, 1).argsort(axis=1), 1)
    largest = np.take_along_axis(weights, top, 1)
    cut, tail = largest[:, :1], largest[:, 1:]
    k, sigma = _generalised_pareto(tail - cut)
    # The largest weights are replaced by the fitted quantiles.
    fitted = cut + sigma * np.expm1(-k * np.log1p(-(np.arange(size) + 0.5) / size)) / k
    np.put_along_axis(
        weights, top[:, 1:], np.where(np.isfinite(fitted), np.minimum(fitted, 1), tail), 1
    )
    # Weights that are level to rounding have no tail to fit.
    level = cut[:, 0] > 0.99
    k = np.where(level, np.fmin(k[:, 0], 0), np.where(np.isnan(k[:, 0]), np.inf, k[:, 0]))
    return weights / weights.sum(axis=1, keepdims=True), k


def _generalised_pareto(excess: Array) -> tuple[Array, Array]:
    """The shape and scale for each rising row, by the method of Zhang and Stephens (2009)."""
    size = excess.shape[1]
    points = 20 + int(size**0.5)
    steps = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    thetas = 1 / excess[:, -1:] + steps / (3 * excess[:, int(size / 4 - 0.5), None])
    shapes = np.log1p(-thetas[..., None] * excess[:, None]).mean(axis=-1)
    profile = size * (np.log(-thetas / shapes) - shapes - 1)
    theta = (np.exp(profile - log_sum(profile)) * thetas).sum(axis=1, keepdims=True)
    k = np.log1p(-theta * excess).mean(axis=1, keepdims=True)
    return (size * k + 5) / (size + 10), -k / theta  # k is drawn a little towards 0.5


def effective_size(weights: Array) -> Array:
    """Kish's effective sample size, (Σ w)² / Σ w²."""
    return weights.sum(axis=-1) ** 2 / (weights**2).sum(axis=-1)
