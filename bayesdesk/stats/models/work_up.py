"""The probability of disease after several tests, each with an uncertain likelihood ratio.

    post-test log odds = pre-test log odds + Σ log likelihood ratios

The terms are independent, so the sum is a convolution. The weights of evidence (Good's name for
log likelihood ratios) are added first and kept: a known pre-test probability then only shifts them.
"""

from functools import lru_cache, partial

import numpy as np

from bayesdesk.stats.distributions.convolution import affine
from bayesdesk.stats.distributions.derived import Transformed, rescaled
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Points,
    Simple,
    point,
)
from bayesdesk.stats.distributions.interpolated import interpolate
from bayesdesk.stats.distributions.mixture import map_leaves
from bayesdesk.stats.distributions.outlines import distinct, with_compromises
from bayesdesk.stats.models.diagnostic import from_log_odds, ratio_of_results
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.interpolation import BODY
from bayesdesk.stats.numerics.nested_quadrature import Place, log_integrals
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale

# In SDs. They affect only the time: these reach far enough that a typical sum takes one round.
_EDGES = np.array([-30, -12, -5.5, -2, 2, 5.5, 12, 30])
# Distributions are compared by identity. This holds a long work-up under a dozen priors.
_kept = lru_cache(maxsize=512)


@_kept
def weight_of_results(
    sensitivity: Distribution, specificity: Distribution, positives: float, negatives: float
) -> Distribution | None:
    """The log likelihood ratio of so many results of one test. None where it may be 0/0."""
    ratio, power = ratio_of_results(sensitivity, specificity, positives, negatives)
    return ratio and _on_working_scale(ratio, POSITIVE, power)


@_kept
def weight_of_ratio(ratio: Distribution, times: float) -> Distribution:
    """The log likelihood ratio of so many results that each have this ratio."""
    return _on_working_scale(ratio, POSITIVE, times)


@_kept
def total_weight(*weights: Distribution | None) -> Distribution | None:
    """The sum of independent weights. None if one may rule in what another rules out."""
    if len(weights) == 1:
        return weights[0]
    earlier, last = total_weight(*weights[:-1]), weights[-1]
    return earlier and last and _sum(earlier, last)


@_kept
def probability_after(pre_test: Distribution, weight: Distribution) -> Distribution | None:
    log_odds = _sum(_on_working_scale(pre_test, UNIT, 1), weight)
    return log_odds and from_log_odds(log_odds)


@quiet
def _on_working_scale(of: Distribution, scale: Scale, factor: float) -> Distribution:
    """factor · z, where z is the log of a ratio or the log odds of a probability."""

    def of_leaf(part: Simple) -> Distribution:
        if isinstance(part, Points):
            kept = part.log_weights > -np.inf
            return Points(REAL, factor * scale.to_z(part.values[kept]), part.log_weights[kept])
        curve = rescaled(part, scale)
        lower, upper = curve.z_limits
        return Transformed(
            curve,
            REAL,
            forward=lambda z: factor * z,
            backward=lambda z: z / factor,
            log_stretch=lambda z: np.log(factor),
            rising=True,
            bounds=(factor * lower, factor * upper),
        )

    return map_leaves(REAL, of.leaves(), of_leaf)


@quiet
def _sum(first: Distribution, second: Distribution) -> Distribution | None:
    """X + Y. Certainty, which is infinite here, cannot be overturned but only contradicted."""
    for mixed, rest in ((first, second), (second, first)):
        if mixed.exact_value is None and mixed.split()[0]:
            return map_leaves(REAL, mixed.leaves(each_value=True), partial(_sum, rest))
    known = [each.exact_value for each in (first, second) if each.exact_value is not None]
    if len(known) == 2 or np.isinf(known).any():
        return None if np.isnan(sum(known)) else point(REAL, sum(known))
    if known:
        return affine(first if first.exact_value is None else second, known[0], 1.0)
    one, other = first.split()[1], second.split()[1]  # their costly far tails are extrapolated
    return one and other and _sum_of_curves(one, other)


def _sum_of_curves(first: Continuous, second: Continuous) -> Distribution | None:
    """p(w) = ∫ first(y) second(w − y) dy, interpolated at once: `convolve` would be too slow to
    nest, as it follows each tail wherever it is asked."""
    own, others = (distinct(each.landmarks()) for each in (first, second))
    (a, s), (b, t) = own[0], others[0]
    (least, most), (lower, upper) = first.z_limits, second.z_limits

    def log_f(at: Array) -> Array:
        w = at[:, None]

        def log_product(y: Place, rows: Array) -> Array:
            rest = np.clip(w[rows] - y.value, lower, upper)
            return first.log_kernel(y.value) + second.log_kernel(rest)

        marks = with_compromises([(w - b, t)], (a, s)) + own + [(w - c, d) for c, d in others[1:]]
        ends = np.maximum(least, w - upper), np.minimum(most, w - lower)
        return log_integrals(log_product, len(w), marks, ends[0], np.maximum(*ends))

    peaks = distinct([(x + y, np.hypot(u, v)) for x, u in own for y, v in others])
    edges = np.concatenate([centre + spread * _EDGES for centre, spread in peaks])
    kinks = np.add.outer((least, most), (lower, upper)).ravel()
    edges = np.append(edges, kinks[np.isfinite(kinks)])
    return interpolate(log_f, REAL, (least + lower, most + upper), edges, BODY)
