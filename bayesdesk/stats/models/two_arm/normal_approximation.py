"""A normal approximation to the joint density of two arms, which says where to integrate.

Each factor is taken as normal and each quantity as linear (the delta method). The plane is measured
in x and y: SDs from the centres of two of the factors. Each further factor makes a Kalman update.
"""

import numpy as np

from bayesdesk.stats.models.two_arm.contours import ArmValue, Baseline, Contour, Link
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.numerics.arrays import Number
from bayesdesk.stats.numerics.quadrature import Landmark

# The centre, then a step either way in x, and in y.
_CROSS = np.array([[0.0, -1, 1, 0, 0], [0.0, 0, 0, -1, 1]])
_Vector = tuple[Number, Number]


class NormalApproximation:
    """Its figures are numbers, or columns for a stack. They are not finite where it fails."""

    def __init__(self, factors: list[Factor]) -> None:
        ordered = sorted(factors, key=_place_as_axis)
        self._axes, further = ordered[:2], [each for each in ordered[2:] if each.landmarks]
        self._marks = [(each.landmarks or [(0.0, 1.0)])[0] for each in self._axes]
        self._cross = self._point(_CROSS[0], _CROSS[1])
        # Each further factor says that slopes · (x, y) is about `gap`, both in its own spreads.
        self._readings: list[tuple[_Vector, Number]] = []
        for factor in further:
            (seen, (by_x, by_y)), (centre, spread) = self._linear(factor.about), factor.landmarks[0]
            self._readings.append(((by_x / spread, by_y / spread), (centre - seen) / spread))
        # The precision is I + Σ slopes slopesᵀ. These forms of its inverse have no cancellation.
        slopes = [each for each, _ in self._readings]
        self._determinant = 1 + sum(_dot(each, each) for each in slopes)
        self._determinant += _wedge(*slopes) ** 2 if len(slopes) == 2 else 0
        self._mean: _Vector = 0.0, 0.0
        for each, gap in self._readings:
            x, y = self._covariance(each)
            self._mean = self._mean[0] + gap * x, self._mean[1] + gap * y

    def _covariance(self, slopes: _Vector) -> _Vector:
        """Of (x, y) with slopes · (x, y)."""
        x, y = slopes
        for other, _ in self._readings:
            across = _wedge(slopes, other)
            x, y = x + other[1] * across, y - other[0] * across
        return x / self._determinant, y / self._determinant

    def _point(self, x: Number, y: Number) -> tuple[ArmValue, ArmValue]:
        (first, second), ((w, by_x), (v, by_y)) = (each.about for each in self._axes), self._marks
        w, v = w + by_x * x, v + by_y * y
        s = first.crossing(w, second, v)
        return first.point(w, np.where(np.isinf(s), np.sign(s) * (2 + np.abs(w)), s))[:2]

    def _linear(self, quantity: Contour) -> tuple[Number, _Vector]:
        """Its value at the centre, and its slopes in x and y."""
        values = quantity.value_at(*self._cross)
        at, left, right, down, up = values if values.ndim == 1 else values.T[:, :, None]
        return at, ((right - left) / 2, (up - down) / 2)

    def landmark(self, quantity: Contour) -> Landmark:
        """The mean and SD of a quantity, on its working scale."""
        at, slopes = self._linear(quantity)
        squares = sum(_wedge(slopes, other) ** 2 for other, _ in self._readings)
        variance = (_dot(slopes, slopes) + squares) / self._determinant
        return at + _dot(slopes, self._mean), variance**0.5

    def finite_landmark(self, quantity: Contour) -> tuple[float, float]:
        """The same for one model, with an SD of 1 where the approximation fails."""
        centre, spread = map(float, self.landmark(quantity))
        if not (abs(centre) < np.inf and 0 < spread < np.inf):
            return float(np.nan_to_num(centre, posinf=0, neginf=0)), 1.0
        return centre, max(spread, 1e-10 * abs(centre))


def _place_as_axis(factor: Factor) -> int:
    """The arms serve best, and a baseline without a peak worst."""
    if isinstance(factor.about, Baseline):
        return 1 if factor.landmarks else 3
    return 2 * isinstance(factor.about, Link)


def _dot(a: _Vector, b: _Vector) -> Number:
    return a[0] * b[0] + a[1] * b[1]


def _wedge(a: _Vector, b: _Vector) -> Number:
    return a[0] * b[1] - a[1] * b[0]
