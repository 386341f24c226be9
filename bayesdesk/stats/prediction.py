"""The distribution of a future count."""

from collections.abc import Callable, Iterable
from functools import reduce

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.stats.arrays import Array, log_sum, quiet
from bayesdesk.stats.distribution import Distribution
from bayesdesk.stats.likelihoods import Likelihood
from bayesdesk.stats.mixture import Mixture
from bayesdesk.stats.points import Points
from bayesdesk.stats.quadrature import NODES, TO_COEFFICIENTS
from bayesdesk.stats.scales import REAL
from bayesdesk.stats.updating import update

# The likelihood of each of a column of counts.
CountModel = Callable[[Array], Likelihood]

_FEW = 128  # counts that are quicker to compute one by one than to interpolate


@quiet
def predict_counts(belief: Distribution, model: CountModel, counts: Array) -> Points:
    """The probability of each of these consecutive counts, which must hold all the mass.

    A count's probability is the evidence that it would give: ∫ belief × likelihood.
    """
    logs = _log_probabilities(belief, model, counts)
    return Points(REAL, counts, logs - log_sum(logs), counts=True)


def _log_probabilities(belief: Distribution, model: CountModel, counts: Array) -> Array:
    if isinstance(belief, Mixture):  # one component at a time: a narrow one could be stepped over
        parts = zip(belief.log_weights, belief.components, strict=True)
        return _sum_of(w + _log_probabilities(c, model, counts) for w, c in parts if w > -np.inf)
    if isinstance(belief, Points):
        likelihood = model(counts)
        points = zip(belief.log_weights, belief.values, strict=True)
        return likelihood.log_constant + _sum_of(w + likelihood.log_at(x) for w, x in points)

    def exact(some: Array) -> Array:
        likelihood = model(some.reshape(-1, 1))
        return (update(belief, likelihood).log_evidence + likelihood.log_constant).reshape(
            some.shape
        )

    return _interpolated(exact, counts)


def _sum_of(logs: Iterable[Array]) -> Array:
    return reduce(np.logaddexp, logs)


def _interpolated(exact: Callable[[Array], Array], counts: Array) -> Array:
    """`exact` at every count. It is smooth in the count, so long stretches are interpolated."""
    if len(counts) <= _FEW:
        return exact(counts)
    middle, half = (counts[0] + counts[-1]) / 2, (counts[-1] - counts[0]) / 2
    logs = exact(middle + half * NODES)
    coefficients = logs @ TO_COEFFICIENTS
    rounding = 1e-14 * (np.abs(logs).max() + counts[-1])
    if np.abs(coefficients[-2:]).sum() < 2e-8 + rounding:
        return chebyshev.chebval((counts - middle) / half, coefficients)
    return np.concatenate([_interpolated(exact, part) for part in np.array_split(counts, 2)])
