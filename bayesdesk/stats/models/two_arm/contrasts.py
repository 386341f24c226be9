"""The difference, risk ratio and odds ratio, as functions on the plane of two arms.

Off the diagonal, two risks cut 0–1 into three parts: low, gap = high - low, and rest = 1 - high.
The contrasts are then  |difference| = gap,  ratio - 1 = gap / low,  and
odds ratio - 1 = gap / (low · rest).  All are kept as logs, so that no part is lost beside another.
Rates follow the same formulas with every "1 - x" read as 1, which makes their ratio an odds ratio.
"""

from abc import abstractmethod

import numpy as np

from bayesdesk.stats.models.two_arm.contours import (
    LOG_TWO,
    Arm,
    ArmValue,
    Baseline,
    Contour,
    Link,
    Point,
    Treatment,
    log_add,
    log_parts,
    log_subtract,
    logit_of_log,
)
from bayesdesk.stats.numerics.arrays import Number
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, REAL, UNIT, Scale


class ContrastLink(Link):
    """A comparison: w is 0 where the arms are equal, and changes sign when they are swapped.

    With a side, `point`, `crossing` and `bends` take the size u in place of w.
    """

    @abstractmethod
    def log_divisor(self, low: Number, rest: Number) -> Number:
        """log gap - u, from the logs of the other two parts."""

    @abstractmethod
    def position(self, c: ArmValue, t: ArmValue) -> Number:
        """s at a point."""

    def size(self, w: Number) -> Number:
        """u = log(ratio - 1), or the working value of the gap; -inf unless w > 0."""
        return log_subtract(w, 0.0)

    def from_size(self, u: Number) -> Number:
        return log_add(u, 0.0)

    def log_size_slope(self, w: Number) -> Number:
        """log du/dw, for w > 0."""
        return -log_subtract(0.0, -w)

    def control(self, zt: Number, w: Number) -> Number:
        return self.treatment(zt, -w)

    def apart(self, baseline: Number, w: Number) -> Number:
        return np.sign(w) * 2 * self._half_apart(self.size(np.abs(w)), baseline)

    @abstractmethod
    def _half_apart(self, u: Number, baseline: Number) -> Number:
        """h, where the arms are at baseline ± h and the contrast has size u."""

    def folds(self, other: Contour) -> bool:
        return self.arms is UNIT and {type(self), type(other)} == {Difference, OddsRatio}

    def _level(self, w: Number) -> tuple[Number, Number]:
        """The side and the size."""
        return (self.side, w) if self.side else (np.copysign(1, w), self.size(_off_null(w)))

    def _arranged(
        self, w: Number, low: tuple[Number, Number], high: tuple[Number, Number], log_area: Number
    ) -> Point:
        """A point from the `log_parts` of each arm, and log |∂(low, high)/∂(u, s)|."""
        c, t = (high, low) if self.side < 0 else (low, high)
        if not self.side:
            log_area = log_area + self.log_size_slope(_off_null(w))
            if np.count_nonzero(swap := np.signbit(w)):
                c = np.where(swap, high[0], low[0]), np.where(swap, high[1], low[1])
                t = np.where(swap, low[0], high[0]), np.where(swap, low[1], high[1])
        return ArmValue(self.arms, parts=c), ArmValue(self.arms, parts=t), log_area

    def crossing(self, w: Number, other: Contour, v: Number) -> Number:
        return self.crossings(w, [(other, v)])[0]

    def crossings(self, w: Number, asked: list[tuple[Contour, Number]]) -> list[Number]:
        side, u = self._level(w)

        def crossing(other: Contour, v: Number) -> Number:
            if isinstance(other, ContrastLink):
                return self._at_size(u, other, other.size(side * v))
            if isinstance(other, Baseline):
                half = self._half_apart(u, v)
                return self.position(*(ArmValue(self.arms, z) for z in (v - half, v + half)))
            return self._at_arm(u, v, side == (1 if isinstance(other, Treatment) else -1))

        return [crossing(other, v) for other, v in asked]

    @abstractmethod
    def _at_arm(self, u: Number, z: Number, higher: Number) -> Number:
        """The s at which the higher arm is z, or else the lower."""

    @abstractmethod
    def _at_size(self, u: Number, other: "ContrastLink", size: Number) -> Number:
        """The s at which another contrast has this size."""


class Difference(ContrastLink):
    """The risk or rate difference. s is log(low / rest)."""

    @property
    def scale(self) -> Scale:
        return DIFFERENCE if self.arms is UNIT else REAL

    def size(self, w: Number) -> Number:
        return super().size(w) - LOG_TWO if self.arms is UNIT else np.log(np.maximum(w, 0))

    def from_size(self, u: Number) -> Number:
        return super().from_size(u + LOG_TWO) if self.arms is UNIT else np.exp(u)

    def log_size_slope(self, w: Number) -> Number:
        return super().log_size_slope(w) if self.arms is UNIT else -np.log(w)

    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        low, high = np.minimum(c.parts[0], t.parts[0]), np.maximum(c.parts[0], t.parts[0])
        rest, not_low = np.minimum(c.parts[1], t.parts[1]), np.maximum(c.parts[1], t.parts[1])
        apart = t.z - c.z
        gap = high + not_low + log_subtract(0.0, -np.abs(apart))
        return np.sign(apart) * self.from_size(gap - self._joined(low, rest))

    def log_divisor(self, low: Number, rest: Number) -> Number:
        return self._joined(low, rest)

    def _joined(self, a: Number, b: Number) -> Number:
        """The log of two parts together, where they make up a "1 - x"."""
        return log_add(a, b) if self.arms is UNIT else 0.0

    def _less(self, a: Number, b: Number) -> Number:
        return log_subtract(a, b) if self.arms is UNIT else 0.0

    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        own = self.scale.log_slope(self.value_at(c, t))
        return c.parts[0] + c.parts[1] - own, t.parts[0] + t.parts[1] - own

    def treatment(self, zc: Number, w: Number) -> Number:
        gap = log_parts(self.arms, self.size(np.abs(w)))[0]
        x, not_x = log_parts(self.arms, zc)
        up = log_add(x, gap) - self._less(not_x, gap)
        return np.where(w < 0, log_subtract(x, gap) - self._joined(not_x, gap), up)

    def position(self, c: ArmValue, t: ArmValue) -> Number:
        return np.minimum(c.parts[0], t.parts[0]) - np.minimum(c.parts[1], t.parts[1])

    def point(self, w: Number, s: Number) -> Point:
        gap, not_gap = log_parts(self.arms, self._level(w)[1])
        low, rest = (not_gap + part for part in log_parts(self.arms, s))
        high, not_low = log_add(low, gap), self._joined(rest, gap)
        return self._arranged(w, (low, not_low), (high, rest), gap - not_low - high)

    def _half_apart(self, u: Number, baseline: Number) -> Number:
        if self.arms is not UNIT:  # gap = 2 e^baseline sinh h
            return _arcsinh_of_log(u - baseline - LOG_TWO)
        # gap = sinh h / (cosh baseline + cosh h) = tanh(w/2), so
        # sinh(h - w/2) = sinh(w/2) cosh baseline.
        w = self.from_size(u)
        log_sinh = u - w / 2
        return w / 2 + _arcsinh_of_log(log_sinh + log_add(baseline, -baseline) - LOG_TWO)

    def _at_arm(self, u: Number, z: Number, higher: Number) -> Number:
        gap = log_parts(self.arms, u)[0]
        x, not_x = log_parts(self.arms, z)
        return np.where(higher, log_subtract(x, gap) - not_x, x - self._less(not_x, gap))

    def _at_size(self, u: Number, other: ContrastLink, size: Number) -> Number:
        gap, not_gap = log_parts(self.arms, u)
        if self.folds(other):  # low · rest = gap / (odds ratio - 1) = (1 - gap)² / 4 cosh²(s/2)
            return 2 * _arccosh_of_log(not_gap + (size - gap) / 2 - LOG_TWO)
        low = gap - size
        return low - self._less(not_gap, low)

    def bends(self, w: Number) -> list[Number]:
        u = self._level(w)[1]
        return [(near := np.minimum(u, 0)), -near] if self.arms is UNIT else [u]


class RiskRatio(ContrastLink):
    """The risk ratio. w is its log, and s is the higher arm's log odds."""

    @property
    def scale(self) -> Scale:
        return POSITIVE

    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        return t.parts[0] - c.parts[0]

    def log_divisor(self, low: Number, rest: Number) -> Number:
        return low

    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        return c.parts[1], t.parts[1]

    def treatment(self, zc: Number, w: Number) -> Number:
        return logit_of_log(log_parts(UNIT, zc)[0] + w)

    def position(self, c: ArmValue, t: ArmValue) -> Number:
        return np.maximum(c.z, t.z)

    def point(self, w: Number, s: Number) -> Point:
        gap_share, low_share = log_parts(UNIT, self._level(w)[1])  # of the higher arm
        high, rest = log_parts(UNIT, s)
        not_low = log_add(rest, high + gap_share)
        return self._arranged(w, (high + low_share, not_low), (high, rest), gap_share - not_low)

    def _half_apart(self, u: Number, baseline: Number) -> Number:
        w = self.from_size(u)  # sinh(h - w/2) = e^baseline sinh(w/2)
        return w / 2 + _arcsinh_of_log(baseline + u - w / 2 - LOG_TWO)

    def _at_arm(self, u: Number, z: Number, higher: Number) -> Number:
        return np.where(higher, z, self.treatment(z, self.from_size(u)))

    def _at_size(self, u: Number, other: ContrastLink, size: Number) -> Number:
        if isinstance(other, Difference):
            return logit_of_log(log_parts(UNIT, size)[0] - log_parts(UNIT, u)[0])
        return -logit_of_log(u - size)  # rest = (ratio - 1) / (odds ratio - 1)

    def bends(self, w: Number) -> list[Number]:
        return [-np.minimum(self._level(w)[1], 0)]


class OddsRatio(ContrastLink):
    """The odds ratio, or the rate ratio. w is zt - zc, and s is halfway between them."""

    @property
    def scale(self) -> Scale:
        return POSITIVE

    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        return t.z - c.z

    def log_divisor(self, low: Number, rest: Number) -> Number:
        return low + rest

    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        return 0.0, 0.0

    def treatment(self, zc: Number, w: Number) -> Number:
        return zc + w

    def position(self, c: ArmValue, t: ArmValue) -> Number:
        return (c.z + t.z) / 2

    def point(self, w: Number, s: Number) -> Point:
        half = self._whole(w) / 2
        log_area = log_parts(UNIT, w)[0] if self.side else 0.0
        return ArmValue(self.arms, s - half), ArmValue(self.arms, s + half), log_area

    def _whole(self, w: Number) -> Number:
        return self.side * self.from_size(w) if self.side else w

    def _half_apart(self, u: Number, baseline: Number) -> Number:
        return self.from_size(u) / 2 + 0 * baseline

    def _at_arm(self, u: Number, z: Number, higher: Number) -> Number:
        return z + self.from_size(u) * (0.5 - higher)

    def _at_size(self, u: Number, other: ContrastLink, size: Number) -> Number:
        half = self.from_size(u) / 2
        if isinstance(other, RiskRatio):
            return -logit_of_log(size - u) - half
        if self.arms is not UNIT:
            return size - u + half  # low = gap / (ratio - 1)
        # gap = sinh(w/2) / (cosh s + cosh(w/2))
        twice = log_subtract(u - half - log_parts(UNIT, size)[0], log_add(half, -half))
        return _arccosh_of_log(twice - LOG_TWO)

    def bends(self, w: Number) -> list[Number]:
        return [(half := self._whole(w) / 2), -half]


def _off_null(w: Number) -> Number:
    """|w|, kept from 0, where the size is infinite though the density need not be."""
    return np.maximum(np.abs(w), 1e-300)


def _arccosh_of_log(log_y: Number) -> Number:
    log_y = np.maximum(log_y, 0)
    return log_y + np.log1p(np.sqrt(-np.expm1(-2 * log_y)))


def _arcsinh_of_log(log_y: Number) -> Number:
    return np.where(log_y > 20, log_y + LOG_TWO, np.arcsinh(np.exp(np.minimum(log_y, 20))))


def value_along(
    line: Contour, other: Contour, w: Number, s: Number, c: ArmValue, t: ArmValue
) -> Number:
    """Another quantity at a point of a line. On one side of the diagonal it keeps its digits even
    where zc and zt are equal to rounding."""
    if not (line.side and isinstance(other, ContrastLink)):
        return w if type(other) is type(line) else other.value_at(c, t)
    known, size = (line, w) if isinstance(line, ContrastLink) else (OddsRatio(line.arms), s)
    if type(other) is not type(known):
        low, high = (c, t) if line.side > 0 else (t, c)
        parts = low.parts[0], high.parts[1]
        moved = size + known.log_divisor(*parts) - other.log_divisor(*parts)
        # Far from the diagonal, the terms above cancel and the plain way is the better.
        near = high.z - low.z < 1
        return np.where(near, line.side * other.from_size(moved), other.value_at(c, t))
    return line.side * other.from_size(size)


def log_rate_along(line: Contour, other: Contour, w: Number, s: Number) -> Number:
    """log |dv/ds|: how fast another quantity changes along a line."""
    # It is the area's Jacobian times the determinant of the two gradients.
    control, treatment, log_area = line.point(w, s)
    if line.side and isinstance(line, ContrastLink):  # the gradient wanted is that of u, not w
        log_area = log_area + line.log_size_slope(line.from_size(w))
    for arm, second in ((line, other), (other, line)):
        if isinstance(arm, Arm):
            return log_area + second.log_slopes(control, treatment)[arm.towards > 0]
    (a, b), (c, d) = line.log_slopes(control, treatment), other.log_slopes(control, treatment)
    if isinstance(line, Baseline) or isinstance(other, Baseline):  # its slopes have one sign
        return log_area + log_add(a + d, b + c)
    return log_area + log_subtract(np.maximum(a + d, b + c), np.minimum(a + d, b + c))
