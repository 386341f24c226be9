"""The shared prior of the shrunk coefficients: each × its spread ~ Normal(0, shrinkage)."""

import numpy as np

from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.inputs import SHRINKAGE, Priors
from bayesdesk.stats.regression.models import Model
from bayesdesk.stats.regression.parts import parts_of


def spreads_of(priors: Priors) -> Array:
    """Of the shrunk coefficients alone. A predictor that never varies is given 1."""
    if priors.spreads is None:
        return np.ones(len(priors.shrunk))
    spreads = priors.spreads[priors.shrunk]
    return np.where(spreads > 0, spreads, 1.0)


def shrinkage_span(
    model: Model, priors: Priors, log_sd: float
) -> tuple[float, tuple[float, float]]:
    """A first guess at the log shrinkage, and its range. Below that, it is as good as 0."""
    lengths = np.linalg.norm(model.root[1:, priors.shrunk], axis=0) / spreads_of(priors)
    unit = lengths.max(initial=0) / len(model.design.x) ** 0.5
    guess = log_sd - np.log(unit or 1.0)
    medians = [part.outline[0] for part in parts_of(priors)[SHRINKAGE] if part.outline]
    least = max(min([guess - 20, *(median - 10 for median in medians)]), guess - 60)
    return guess - 1, (least, guess + 40)
