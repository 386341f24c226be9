"""Working scales (links): a quantity x with a limited range is handled as z, which has none."""

from collections.abc import Callable

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Number, quiet


@frozen
class Scale:
    """The range of x, and the map between x and z: the identity, log or logit."""

    lower: float
    upper: float
    _to_z: Callable[[Number], Number]
    to_x: Callable[[Number], Number]
    log_slope: Callable[[Number], Number]  # log dx/dz, as a function of z

    @quiet
    def to_z(self, x: Number) -> Number:
        """The z of x. Values at or beyond an end of the range become infinite."""
        return self._to_z(np.minimum(np.maximum(x, self.lower), self.upper))

    def convert(self, z: Number, to: "Scale") -> Number:
        """The same value on another working scale."""
        return z if to is self else self._converted(z, to)

    @quiet
    def _converted(self, z: Number, to: "Scale") -> Number:
        # These keep the digits that x itself would lose near 0 and 1.
        if self is UNIT and to is POSITIVE:
            return special.log_expit(z)
        if self is POSITIVE and to is UNIT:
            return z - np.log(-np.expm1(np.minimum(z, 0)))
        return to.to_z(self.to_x(z))

    def covers(self, other: "Scale") -> bool:
        return self.lower <= other.lower and other.upper <= self.upper


def _same(value: Number) -> Number:
    return value


def _log_logistic_slope(z: Number) -> Number:
    size = np.abs(z)
    return -size - 2 * np.log1p(np.exp(-size))  # log x(1 - x)


REAL = Scale(-np.inf, np.inf, _same, _same, np.zeros_like)
POSITIVE = Scale(0.0, np.inf, np.log, quiet(np.exp), _same)
UNIT = Scale(0.0, 1.0, special.logit, special.expit, _log_logistic_slope)
# A difference of two proportions: z is the log odds of (1 + x) / 2.
DIFFERENCE = Scale(
    -1.0,
    1.0,
    lambda x: 2 * np.arctanh(x),
    lambda z: np.tanh(z / 2),
    lambda z: _log_logistic_slope(z) + np.log(2),
)
