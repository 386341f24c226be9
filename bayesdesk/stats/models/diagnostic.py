"""Likelihood ratios, predictive values and post-test probabilities of an uncertain test.

    post-test odds = pre-test odds × P(results | disease) / P(results | no disease)

The two chances are independent, so the likelihood ratio is a risk ratio of two arms.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from bayesdesk.stats.distributions import kernels
from bayesdesk.stats.distributions.derived import Transformed
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Points,
    Simple,
    point,
)
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.interpolated import interpolate
from bayesdesk.stats.distributions.mixture import Mixture, map_leaves
from bayesdesk.stats.models.two_arm.components import BivariatePosterior
from bayesdesk.stats.models.two_arm.contours import (
    ArmValue,
    Contour,
    Control,
    Link,
    Point,
    Treatment,
    log_parts,
    logit_of_log,
)
from bayesdesk.stats.models.two_arm.contrasts import RiskRatio
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet, tidied
from bayesdesk.stats.numerics.interpolation import DEEP
from bayesdesk.stats.numerics.scales import UNIT


def likelihood_ratio(
    sensitivity: Distribution, specificity: Distribution, positive: bool
) -> Distribution | None:
    """LR+ = sens / (1 − spec), or LR− = (1 − sens) / spec. None where it may be 0/0."""
    if positive:
        return _ratio(sensitivity, _complement(specificity))
    return _ratio(_complement(sensitivity), specificity)


def negative_predictive_value(
    sensitivity: Distribution, specificity: Distribution, prevalence: Distribution
) -> Distribution | None:
    """P(no disease | a negative result)."""
    # It is the positive predictive value of the same test, read as a test for health.
    return post_test(specificity, sensitivity, _complement(prevalence), 1, 0)


def post_test(
    sensitivity: Distribution,
    specificity: Distribution,
    pre_test: Distribution,
    positives: float,
    negatives: float,
) -> Distribution | None:
    """The probability of disease after these results, which are independent given disease.

    None where the results may be impossible with or without the disease (0/0).
    """
    if positives + negatives == 0:
        return pre_test
    if_ill, if_well, power = _chances(sensitivity, specificity, positives, negatives)
    ratio = cache(lambda: _ratio(if_ill, if_well))

    def after(before: Simple) -> Distribution | None:
        if isinstance(before, Continuous):
            # One factor at a time, so that what is integrated is always smooth.
            odds = BivariatePosterior(if_ill, Treatment(UNIT), before).marginal(
                _OddsTimesPower(UNIT, power)
            )
            return odds and BivariatePosterior(if_well, Treatment(UNIT), odds).marginal(
                _OddsTimesPower(UNIT, -power)
            )
        found = ratio()
        return found and _affine(found, UNIT.to_z(before.values[0]), power)

    return map_leaves(UNIT, pre_test.leaves(each_value=True), after)


def ratio_of_results(
    sensitivity: Distribution, specificity: Distribution, positives: float, negatives: float
) -> tuple[Distribution | None, float]:
    """A ratio, and the power of it that is the likelihood ratio of these results."""
    if_ill, if_well, power = _chances(sensitivity, specificity, positives, negatives)
    return _ratio(if_ill, if_well), power


def from_log_odds(log_odds: Distribution) -> Distribution | None:
    return _affine(log_odds, 0.0, 1)


def _chances(
    sensitivity: Distribution, specificity: Distribution, positives: float, negatives: float
) -> tuple[Distribution, Distribution, float]:
    """The results' chance with the disease and without, as two bases and their power.

    Each chance is a constant, which is the same for both and so cancels, times base^power.
    """
    power = 1 if positives and negatives else positives + negatives
    if_ill = _base(sensitivity, positives, negatives)
    return if_ill, _base(specificity, negatives, positives), power


def _ratio(top: Distribution, bottom: Distribution) -> Distribution | None:
    return BivariatePosterior(bottom, Treatment(UNIT), top).marginal(RiskRatio(UNIT))


@dataclass(frozen=True)
class _OddsTimesPower(Link):
    """The treatment arm's odds, times the control arm to a power. s is zc."""

    power: float

    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        return t.z + self.power * c.parts[0]

    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        return np.log(abs(self.power)) + c.parts[1], 0.0

    def treatment(self, zc: Number, w: Number) -> Number:
        return w - self.power * log_parts(UNIT, zc)[0]

    def control(self, zt: Number, w: Number) -> Number:
        return logit_of_log((w - zt) / self.power)

    def point(self, w: Number, s: Number) -> Point:
        c = ArmValue(UNIT, s)
        return c, ArmValue(UNIT, w - self.power * c.parts[0]), 0.0

    def crossing(self, w: Number, other: Contour, v: Number) -> Number:
        return v + np.zeros_like(w) if isinstance(other, Control) else self.control(v, w)


def _each(
    belief: Distribution,
    of_values: Callable[[Array], Array],
    of_curve: Callable[[Continuous], Distribution],
) -> Distribution:
    """The distribution of a probability that is a function of a belief, leaf by leaf."""

    def of_leaf(part: Simple) -> Distribution:
        if isinstance(part, Continuous):
            return of_curve(part)
        kept = part.log_weights > -np.inf
        return Points(UNIT, of_values(part.values[kept]), part.log_weights[kept])

    return map_leaves(UNIT, belief.leaves(), of_leaf)


def _affine_curve(curve: Continuous, start: float, slope: float) -> Distribution:
    """The probability whose log odds are start + slope · z."""
    if np.isinf(start):
        return point(UNIT, float(UNIT.to_x(start)))
    lower, upper = sorted(start + slope * z for z in curve.z_limits)
    return Transformed(
        curve,
        UNIT,
        forward=lambda z: start + slope * z,
        backward=lambda z: (z - start) / slope,
        log_stretch=lambda z: np.log(abs(slope)),
        rising=slope > 0,
        bounds=(lower, upper),
    )


@quiet
def _affine(belief: Distribution, start: float, slope: float) -> Distribution | None:
    """The same for any belief. None if an infinite start is contradicted."""

    def of_values(values: Array) -> Array:
        z = start + slope * belief.scale.to_z(values)
        x = UNIT.to_x(z)
        # The logs that were added may each be far larger than z, and x carries their rounding.
        return tidied(x, x + 1e3 * np.exp(UNIT.log_slope(z)))

    found = _each(belief, of_values, lambda c: _affine_curve(c, start, slope))
    if np.isinf(start):  # certainty cannot be overturned, only contradicted
        points = found.split()[0]
        return None if points is None or np.isnan(points.values).any() else points
    return found


def _complement(belief: Distribution) -> Distribution:
    """The distribution of 1 − x."""

    def flipped(curve: Continuous) -> Distribution:
        if isinstance(curve, Beta):
            return Beta(curve.b, curve.a)
        return _affine_curve(curve, 0.0, -1)

    return _each(belief, lambda values: tidied(1 - values, 1), flipped)


def _base(belief: Distribution, k: float, m: float) -> Distribution:
    """x^k (1 - x)^m over its greatest value; with one kind of result, just x or 1 - x."""
    if not (k and m):
        return belief if k else _complement(belief)
    peak = kernels.beta_peak(k, m)

    def of_values(x: Array) -> Array:
        return np.minimum(np.exp(special.xlogy(k, x) + special.xlog1py(m, -x) - peak), 1)

    return _each(belief, of_values, lambda curve: _mixed_base(curve, k, m))


@quiet
def _mixed_base(curve: Continuous, k: float, m: float) -> Distribution:
    """The density of `_base` with both kinds of result: a sum over the two sides of its peak."""
    top = np.log(k / m)

    def tabulated(sides: list[int], bounds: tuple[float, float]) -> Continuous:
        def log_f(z: Array) -> Array:
            log_base, log_rest = log_parts(UNIT, z)
            # log(-log base), which is log(1 - base) where the base is too near 1 to hold
            log_drop = np.where(z > 40, log_rest, np.log(-log_base))
            found = [_distance(log_drop, *((k, m) if side > 0 else (m, k))) for side in sides]
            terms = [
                curve.log_kernel(top + side * d) - log_rate
                for side, (d, log_rate) in zip(sides, found, strict=True)
            ]
            return np.logaddexp.reduce(terms) + log_rest - curve.log_mass

        marks = forward(curve.quantile_z(special.ndtr(np.array([-6.0, -2, 0, 2, 6]))))
        edges = np.append(
            marks[np.isfinite(marks)], [-1.0, 1.0, *np.nan_to_num(bounds, posinf=0, neginf=0)]
        )
        found = interpolate(log_f, UNIT, bounds, edges, DEEP)
        assert found is not None
        return found

    def forward(z: Array) -> Array:
        return logit_of_log(-_drop(z - top, k, m))

    lower, upper = curve.z_limits
    if np.isinf([lower, upper]).all():
        return tabulated([-1, 1], (-np.inf, np.inf))
    parts = []
    for side, ends in ((-1, (lower, min(upper, top))), (1, (max(lower, top), upper))):
        if ends[0] < ends[1]:
            low, high = np.sort(forward(np.array(ends))).tolist()
            parts.append(tabulated([side], (low, high)))
    logs = np.array([part.log_mass for part in parts])
    return Mixture(UNIT, tuple(parts), logs - log_sum(logs))


def _drop(d: Array, k: float, m: float) -> Array:
    """How far log x^k (1 - x)^m is below its peak, at a distance d from it in log odds."""
    p, q = k / (k + m), m / (k + m)
    near = k * np.log1p(q * np.expm1(-d)) + m * np.log1p(p * np.expm1(d))
    far = -kernels.beta_kernel(k, m, kernels.beta_peak(k, m), np.log(k / m) + d)
    return np.where(np.abs(d) < 1, np.maximum(near, 0), far)


def _distance(log_drop: Array, k: float, m: float) -> tuple[Array, Array]:
    """The d > 0 at which the drop is this large, and the log of its slope there."""
    p, q = k / (k + m), m / (k + m)
    drop, curvature = np.exp(log_drop), k * q

    def slope(d: Array) -> Array:
        return -curvature * np.expm1(-d) / (p + q * np.exp(-d))

    # The drop is convex, so Newton's method cannot fail. A tiny one is a parabola.
    log_small = (log_drop + np.log(2 / curvature)) / 2
    small = log_small < -11
    d = np.where(small, 1.0, np.exp(log_small))
    for _ in range(50):
        step = np.where(small, 0, (_drop(d, k, m) - drop) / slope(d))
        d = d - step
        if not (np.abs(step) > 1e-9 * d).any():
            break
    parabola = np.exp(log_small)
    skew = (q - p) * parabola / 3
    return (
        np.where(small, parabola * (1 - skew / 2), d),
        np.where(small, np.log(curvature) + log_small + skew, np.log(slope(d))),
    )
