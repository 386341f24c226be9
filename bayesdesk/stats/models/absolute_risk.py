"""The risk difference that a ratio implies, at a baseline risk b that is independent of it.

    odds ratio:    treated odds = ratio × b / (1 − b)
    risk ratio:    treated risk = ratio × b, with pairs that would pass 1 cut out
    hazard ratio:  treated risk = 1 − (1 − b)^ratio

The first two are two arms with a belief on their contrast. The third is integrated here.
"""

from functools import lru_cache, partial
from typing import Literal

import numpy as np

from bayesdesk.stats.distributions.derived import MarginalDensity, Transformed, rescaled
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Points,
    Simple,
    point,
)
from bayesdesk.stats.distributions.interpolated import interpolate
from bayesdesk.stats.distributions.mixture import combine, map_leaves
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.models.two_arm.components import BivariatePosterior
from bayesdesk.stats.models.two_arm.contours import ArmValue, Control, log_parts
from bayesdesk.stats.models.two_arm.contrasts import Difference, OddsRatio, RiskRatio
from bayesdesk.stats.numerics.arrays import Array, Number, quiet, tidied
from bayesdesk.stats.numerics.interpolation import BODY
from bayesdesk.stats.numerics.nested_quadrature import Place, log_integrals
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, UNIT

Ratio = Literal["odds", "risk", "hazard"]

_GAP = Difference(UNIT)
_FAR = 40.0  # log odds beyond which a risk is 0 or 1 to rounding
_SCORES = np.array([-6.0, -2, 0, 2, 6])  # in SDs: the first edges, which affect only the time


@quiet
def treated_risk(baseline: Number, ratio: Number, of: Ratio) -> Number:
    if of == "odds":
        return UNIT.to_x(UNIT.to_z(baseline) + np.log(ratio))
    if of == "risk":
        return np.where(baseline * ratio <= 1, baseline * ratio, np.nan)
    return -np.expm1(ratio * np.log1p(-baseline))


@lru_cache(maxsize=64)  # distributions are compared by identity
def risk_difference(baseline: Distribution, ratio: Distribution, of: Ratio) -> Distribution | None:
    """Treated risk minus baseline risk. None if every pair is cut out."""
    if of != "hazard":
        return _arms(baseline, ratio, of).marginal(_GAP)

    def at(risk: Simple) -> Distribution | None:
        leaves = ratio.leaves(each_value=isinstance(risk, Continuous))
        return map_leaves(DIFFERENCE, leaves, partial(_by_hazards, risk))

    return map_leaves(DIFFERENCE, baseline.leaves(each_value=True), at)


@lru_cache(maxsize=64)
def share_cut(baseline: Distribution, ratio: Distribution, of: Ratio) -> float:
    """The probability of the pairs that would take the risk over 1."""
    return -float(np.expm1(_arms(baseline, ratio, of).log_mass)) if of == "risk" else 0.0


def _arms(baseline: Distribution, ratio: Distribution, of: Ratio) -> BivariatePosterior:
    return BivariatePosterior(baseline, (OddsRatio if of == "odds" else RiskRatio)(UNIT), ratio)


@quiet
def _by_hazards(baseline: Simple, ratio: Simple) -> Distribution | None:
    if isinstance(baseline, Points):
        return _at_known_baseline(float(baseline.values[0]), ratio)
    baseline = rescaled(baseline, UNIT)
    if isinstance(ratio, Points):
        return _at_known_ratio(baseline, float(ratio.values[0]))
    return _both_uncertain(baseline, rescaled(ratio, POSITIVE))


def _difference(log_free: Number, ratio: Number) -> Number:
    """S − S^ratio, from the log of S = 1 − baseline."""
    return -np.exp(log_free) * np.expm1((ratio - 1) * log_free)


def _at_known_baseline(risk: float, ratio: Simple) -> Distribution:
    log_free = np.log1p(-risk)
    if risk in (0, 1):
        return point(DIFFERENCE, 0)
    if isinstance(ratio, Points):
        return Points(DIFFERENCE, tidied(_difference(log_free, ratio.values)), ratio.log_weights)
    curve = rescaled(ratio, POSITIVE)

    def forward(z: Array) -> Array:
        return DIFFERENCE.to_z(-(1 - risk) * np.expm1(np.expm1(z) * log_free))

    def backward(w: Array) -> Array:
        lost = np.minimum(DIFFERENCE.to_x(w) / (1 - risk), 1)
        return np.log1p(np.maximum(np.log1p(-lost) / log_free, -1))

    def log_stretch(z: Array) -> Array:
        return z + np.log(-log_free) + np.exp(z) * log_free - DIFFERENCE.log_slope(forward(z))

    lower, upper = forward(np.array(curve.z_limits)).tolist()
    return Transformed(curve, DIFFERENCE, forward, backward, log_stretch, True, (lower, upper))


def _log_hazard(z: Number) -> Number:
    """log −log(1 − risk), from the log odds."""
    return np.where(z < -_FAR, z, np.log(-log_parts(UNIT, z)[1]))


def _turning_point(ratio: Number) -> Number:
    """The baseline's log odds where the difference is largest: S = ratio^(1/(1 − ratio))."""
    hazard = np.where(ratio == 1, 1.0, np.log(ratio) / (ratio - 1))
    return hazard + np.log(-np.expm1(-hazard))


def _baseline_at(gap: Array, ratio: Number, side: Number) -> Array:
    """The log odds at which the difference has this size, below (−1) or above (1) its turn.

    Where it is never so large, that is the turning point.
    """
    turn, log_gap = _turning_point(ratio), np.log(gap)

    def excess(z: Array) -> Array:
        log_free = log_parts(UNIT, z)[1]
        size = np.minimum(ratio, 1) * log_free + np.log(-np.expm1(np.abs(ratio - 1) * log_free))
        return side * (log_gap - size)

    # The size is at most max(ratio, 1) × odds, and at most odds^−min(ratio, 1).
    ends = np.where(
        side < 0, log_gap - np.log(np.maximum(ratio, 1)), -log_gap / np.minimum(ratio, 1)
    )
    low, high = np.minimum(ends, turn), np.maximum(ends, turn)
    return np.where(gap > 0, solve_rising(excess, low, high), side * np.inf)


def _at_known_ratio(baseline: Continuous, ratio: float) -> Distribution:
    """The difference grows with the baseline and then shrinks, so each side is a part."""
    if ratio == 1:
        return point(DIFFERENCE, 0)
    if ratio == 0:
        found = _arms(baseline, point(POSITIVE, 0), "risk").marginal(_GAP)
        assert found is not None
        return found

    def forward(z: Array) -> Array:
        log_free = log_parts(UNIT, z)[1]
        return DIFFERENCE.to_z(np.exp(log_free) - np.exp(ratio * log_free))

    def log_stretch(z: Array) -> Array:
        log_risk, log_free = log_parts(UNIT, z)
        slope = np.abs(ratio * np.exp(ratio * log_free) - np.exp(log_free))
        return log_risk + np.log(slope) - DIFFERENCE.log_slope(forward(z))

    def backward(side: int, w: Array) -> Array:
        return _baseline_at(np.abs(DIFFERENCE.to_x(w)), ratio, side)

    turn, parts, logs = float(UNIT.to_x(_turning_point(np.float64(ratio)))), [], []
    for side, limits in ((-1, (0, turn)), (1, (turn, 1))):
        cut = truncate(baseline, UNIT, *limits)
        if cut.log_evidence > -2 * BODY and isinstance(curve := cut.distribution, Continuous):
            lower, upper = sorted(forward(np.array(curve.z_limits)).tolist())
            rising = (side < 0) == (ratio > 1)
            maps = forward, partial(backward, side), log_stretch
            parts.append(Transformed(curve, DIFFERENCE, *maps, rising, (lower, upper)))
            logs.append(cut.log_evidence)
    return combine(DIFFERENCE, parts, np.array(logs))


def _both_uncertain(baseline: Continuous, ratio: Continuous) -> Distribution | None:
    """p(w) = ∫ p(baseline) p(log ratio) × Jacobian ds, along each line of equal difference."""
    body, (least, most) = ratio.split()[1], ratio.z_limits
    (risk, risk_spread), (centre, spread) = outline(baseline, UNIT), outline(body, POSITIVE)  # type: ignore[misc]

    @quiet
    def log_f(at: Array) -> Array:
        w = at[:, None]

        def log_joint(s: Place, rows: Array) -> Array:
            c, t, log_area = _GAP.point(w[rows], s.value)
            treated = _log_hazard(t.z)
            z = treated - _log_hazard(c.z)
            logs = baseline.log_kernel(c.z) + body.log_kernel(np.clip(z, least, most))
            return np.where(
                (z < least) | (z > most), -np.inf, logs + t.parts[0] - treated + log_area
            )

        def along(z: Array) -> Array:
            return _GAP.crossing(w, Control(UNIT), z)

        # The line meets the likeliest ratio on its own side of no effect twice, or not at all.
        size = np.maximum(np.sign(w) * centre, 0) + spread * np.array([0.1, 1.1] * 2)
        ratios, sides = np.exp(np.sign(w) * np.minimum(size, 5)), np.array([-1, -1, 1, 1])
        met = _baseline_at(np.abs(DIFFERENCE.to_x(w)), ratios, sides)
        s = along(np.hstack([met, risk + risk_spread * np.array([0, 1]) + 0 * w]))
        centres, spreads = s[:, ::2], np.abs(s[:, 1::2] - s[:, ::2])
        centres = np.where(np.isfinite(centres), centres, 0.0)
        spreads = np.where((spreads > 0) & (spreads < 3), spreads, 1.0)
        marks = [(centres[:, [k]], spreads[:, [k]]) for k in range(3)]
        ends = along(np.array(baseline.z_limits))
        return log_integrals(log_joint, len(w), marks, ends[:, :1], ends[:, 1:])

    log_free = ArmValue(UNIT, risk + risk_spread * _SCORES * np.sign(centre or 1)).parts[1]
    ratios = np.exp(np.clip(centre + spread * _SCORES, max(least, -5), min(most, 5)))
    edges = np.append(DIFFERENCE.to_z(_difference(log_free, ratios)), 0.0)
    bounds = (0.0 if least >= 0 else -np.inf), (0.0 if most <= 0 else np.inf)
    found = interpolate(log_f, DIFFERENCE, bounds, edges, BODY)
    return found and MarginalDensity(found, log_f, np.zeros(1))
