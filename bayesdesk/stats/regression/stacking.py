"""The weights with which rival models, averaged, best predict the patients who were left out."""

import numpy as np

from bayesdesk.stats.numerics.arrays import Array


def stacking_weights(log_densities: Array, counts: Array | None = None) -> Array:
    """Maximise Σ over patients of log Σ weight × density (Yao, Vehtari, Simpson and Gelman, 2018).

    Each column stands for `counts` patients. One that some model could not predict (NaN) is left
    out. Equal models get equal weights.
    """
    count = len(log_densities)
    used = ~np.isnan(log_densities).any(axis=0) & np.isfinite(log_densities).any(axis=0)
    logs, weights = log_densities[:, used], np.full(count, 1 / count)
    if not logs.size:
        return weights
    sizes = np.ones(logs.shape[1]) if counts is None else counts[used]
    sizes = sizes / sizes.sum()
    densities = np.exp(logs - logs.max(axis=0))
    # Newton's method, with a barrier at 0 that is lowered in steps. Subtracting Σ weights makes
    # them sum to 1 by themselves.
    for barrier in 10.0 ** -np.arange(1, 12):
        for _ in range(50):
            shares = weights[:, None] * densities / (weights @ densities)
            gradient = shares @ sizes + barrier - weights  # all relative to the weights
            step = np.linalg.solve(shares * sizes @ shares.T + barrier * np.eye(count), gradient)
            weights = weights * (1 + step / max(1.0, -step.min() / 0.9))
            if gradient @ step < 1e-3 * barrier:
                break
    return weights / weights.sum()
