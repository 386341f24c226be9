"""Coordinates for two arms: each quantity's contours, and the change of variables to them.

A point of the plane is (zc, zt): control and treatment, as log odds or log rates. A quantity's own
working value is w, and s is a position along one of its contours, or lines; neither has limits.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Number
from bayesdesk.stats.numerics.scales import UNIT, Scale

LOG_TWO = np.log(2.0)


def log_parts(scale: Scale, z: Number) -> tuple[Number, Number]:
    """log x and log(1 - x)."""
    if scale is not UNIT:
        return z, 0.0
    bend = np.log1p(np.exp(-np.abs(z)))
    return np.minimum(z, 0.0) - bend, np.minimum(-z, 0.0) - bend


def log_add(a: Number, b: Number) -> Number:
    """log(e^a + e^b)."""
    return np.maximum(a, b) + np.log1p(np.exp(np.fmin(-np.abs(a - b), 0)))


def log_subtract(a: Number, b: Number) -> Number:
    """log(e^a - e^b); -inf where nothing is left."""
    return a + np.log(-np.expm1(np.fmin(b - a, 0)))


def logit_of_log(log_x: Number) -> Number:
    return log_x - log_subtract(0.0, log_x)


class ArmValue:
    """One arm at some points, given as z or as `log_parts`. The other is computed if needed.

    Logarithms are most of the cost of an integral, so none should be taken twice.
    """

    def __init__(
        self, scale: Scale, z: Number = None, parts: tuple[Number, Number] | None = None
    ) -> None:
        self.scale = scale
        if parts is None:
            self.z = z
        else:
            self.parts = parts

    @lazy
    def z(self) -> Number:
        return self.parts[0] - self.parts[1]

    @lazy
    def parts(self) -> tuple[Number, Number]:
        return log_parts(self.scale, self.z)


# The control arm, the treatment arm, and log |∂(zc, zt)/∂(w, s)|.
Point = tuple[ArmValue, ArmValue, Number]


@dataclass(frozen=True)
class Contour:
    """A quantity, as a function on the plane.

    With a `side` of ±1, its lines cover only where treatment is above, or below, control. The
    diagonal is then stretched out to -inf, so that a density may be infinite on it.
    """

    arms: Scale
    side: int = field(default=0, kw_only=True)

    @property
    def scale(self) -> Scale:
        return self.arms

    def value(self, zc: Number, zt: Number) -> Number:
        return self.value_at(ArmValue(self.arms, zc), ArmValue(self.arms, zt))

    @abstractmethod
    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        """w at a point."""

    @abstractmethod
    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        """log |∂w/∂zc| and log |∂w/∂zt|."""

    @abstractmethod
    def point(self, w: Number, s: Number) -> Point: ...

    @abstractmethod
    def crossing(self, w: Number, other: "Contour", v: Number) -> Number:
        """The s at which another quantity is v, or the end of the line that comes nearest."""

    def crossings(self, w: Number, asked: list[tuple["Contour", Number]]) -> list[Number]:
        """`crossing`, for several quantities."""
        return [self.crossing(w, other, v) for other, v in asked]

    def folds(self, other: "Contour") -> bool:
        """Whether the other quantity turns back at s = 0, so that -s is a crossing too."""
        return False

    def bends(self, w: Number) -> list[Number]:
        """The s at which the line changes direction in the plane."""
        return []


class Arm(Contour):
    """One arm. s is the other arm's z; or, with a side, the size of the odds ratio."""

    # +1 if the other arm is the treatment arm, else -1.
    towards: ClassVar[int]

    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        return c.z if self.towards > 0 else t.z

    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        return (0.0, -np.inf) if self.towards > 0 else (-np.inf, 0.0)

    def point(self, w: Number, s: Number) -> Point:
        other, log_area = s, 0.0
        if self.side:
            log_area, log_inverse = log_parts(UNIT, s)
            other = w - self.side * self.towards * log_inverse
        c, t = (ArmValue(self.arms, z) for z in (w, other)[:: self.towards])
        return c, t, log_area

    def crossing(self, w: Number, other: Contour, v: Number) -> Number:
        if isinstance(other, Link):
            z = other.treatment(w, v) if self.towards > 0 else other.control(w, v)
        else:
            z = 2 * v - w if isinstance(other, Baseline) else v + np.zeros(np.shape(w))
        if not self.side:
            return z
        s = log_subtract(self.side * self.towards * (z - w), 0.0)
        return np.where(self.side * v > 0, s, -np.inf) if isinstance(other, Link) else s

    def bends(self, w: Number) -> list[Number]:
        if self.arms is not UNIT:
            return []
        middle = np.zeros(np.shape(w))  # the other arm turns from near 0 to near 1
        return [log_subtract(-self.side * self.towards * w, 0.0), middle] if self.side else [middle]


class Control(Arm):
    towards = 1


class Treatment(Arm):
    towards = -1


class Baseline(Contour):
    """w = (zc + zt) / 2, midway between the arms. s is zt - zc; or, with a side, its size."""

    def value_at(self, c: ArmValue, t: ArmValue) -> Number:
        return (c.z + t.z) / 2

    def log_slopes(self, c: ArmValue, t: ArmValue) -> tuple[Number, Number]:
        return -LOG_TWO, -LOG_TWO

    def point(self, w: Number, s: Number) -> Point:
        apart, log_area = s, 0.0
        if self.side:
            log_area, log_inverse = log_parts(UNIT, s)
            apart = -self.side * log_inverse
        return ArmValue(self.arms, w - apart / 2), ArmValue(self.arms, w + apart / 2), log_area

    def crossing(self, w: Number, other: Contour, v: Number) -> Number:
        if isinstance(other, Arm):
            return self._along(2 * other.towards * (w - v))
        assert isinstance(other, Link)
        return self._along(other.apart(w, v))

    def _along(self, apart: Number) -> Number:
        return log_subtract(self.side * apart, 0.0) if self.side else apart

    def bends(self, w: Number) -> list[Number]:
        return [self._along(2 * w), self._along(-2 * w)] if self.arms is UNIT else []


class Link(Contour):
    """A quantity that rises with the treatment arm and falls with the control arm."""

    def apart(self, baseline: Number, w: Number) -> Number:
        """zt - zc, where the arms lie on either side of this baseline."""
        raise NotImplementedError

    @abstractmethod
    def treatment(self, zc: Number, w: Number) -> Number:
        """zt; infinite where it would be out of range."""

    @abstractmethod
    def control(self, zt: Number, w: Number) -> Number: ...
