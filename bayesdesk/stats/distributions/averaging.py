"""Expectations under a belief, by which an unknown is integrated out of a likelihood."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.outlines import outline, steep_ends
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.nested_quadrature import Integrand, Place, log_integrals
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale

_NEGLIGIBLE = 40.0  # a part of a belief with less than e^-40 of its weight is left out


@quiet
def log_average(
    belief: Distribution,
    scale: Scale,
    log_f: Integrand,
    count: int,
    landmarks: Sequence[Landmark],
    limits: tuple[Number, Number] = (-np.inf, np.inf),
) -> Array:
    """log ∫ belief × f, for `count` functions of the position on the working scale.

    The belief is Points or Continuous. Landmarks and limits are those of f: numbers or columns.
    """
    if isinstance(belief, Points):
        place, rows = Place(np.clip(scale.to_z(belief.values), -1e200, 1e200)), np.arange(count)
        return np.broadcast_to(
            log_sum(np.atleast_2d(belief.log_weights + log_f(place, rows))), (count, 1)
        )[:, 0]
    assert isinstance(belief, Continuous)
    lower, upper = scale.to_z(np.array(belief.limits))

    def log_product(place: Place, rows: Array) -> Array:
        z = np.minimum(np.maximum(place.value, lower), upper)  # against rounding at a limit
        return log_density(belief, scale, z) + log_f(place, rows)

    marks = [*landmarks, outline(belief, scale), *steep_ends(belief, scale)]
    if isinstance(belief, ComputedDensity) and belief.scale is scale:  # it may have several peaks
        marks += belief.marks
    lowest = np.maximum(lower, limits[0])
    highest = np.maximum(np.minimum(upper, limits[1]), lowest)
    return log_integrals(log_product, count, [mark for mark in marks if mark], lowest, highest)


def quantile_rule(of: Distribution, step: float) -> tuple[Array, Array]:
    """Values and log weights for averaging a smooth function over a distribution.

    It is the trapezoid rule in the normal score of the probability, for each part of a mixture.
    """
    scores = np.arange(-6, 6 + step / 2, step)  # 1e-9 is left out at each end
    normal = -(scores**2) / 2 - log_sum(-(scores**2) / 2)
    rules = [
        (part.values, weight + part.log_weights)
        if isinstance(part, Points)
        else (part.quantile(special.ndtr(scores)), weight + normal)
        for weight, part, _ in of.leaves(each_value=True)
        if weight > -_NEGLIGIBLE
    ]
    values, logs = zip(*rules, strict=True)
    return np.concatenate(values), np.concatenate(logs)


def log_density(belief: Continuous, scale: Scale, z: Array) -> Array:
    """The belief's log density on this working scale, at z within its limits."""
    log_mass = belief.log_mass if belief.proper else 0.0
    if belief.scale is scale:
        return belief.log_kernel(z) - log_mass
    own = belief.scale.to_z(scale.to_x(z))
    logs = belief.log_kernel(own) - log_mass + scale.log_slope(z) - belief.scale.log_slope(own)
    return np.where(np.isfinite(own), logs, -np.inf)
