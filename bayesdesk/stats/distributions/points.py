"""A distribution on a list of exact values: a discrete prior, or a predicted count."""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution, Moments
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.scales import Scale


@frozen
class Points(Distribution):
    scale: Scale
    values: Array  # in the order that they were given; may repeat
    log_weights: Array  # shape (values,), or (members, values) for a stack
    counts: bool = False  # the values are consecutive whole numbers

    @lazy
    def weights(self) -> Array:
        return np.exp(self.log_weights)

    @lazy
    def distinct(self) -> tuple[Array, Array]:
        """The different values in rising order, and the probability of each."""
        if self.counts:
            return self.values, self.weights
        order = self.values.argsort()
        values, starts = np.unique(self.values[order], return_index=True)
        return values, np.add.reduceat(self.weights[..., order], starts, axis=-1)

    @lazy
    def _sums(self) -> tuple[Array, Array]:
        """Probability of the first k values, and of the rest, for k from 0."""
        weights = self.distinct[1]
        zero = np.zeros((*weights.shape[:-1], 1))
        first = np.concatenate([zero, weights], axis=-1).cumsum(axis=-1)
        rest = np.concatenate([zero, weights[..., ::-1]], axis=-1).cumsum(axis=-1)[..., ::-1]
        return first / first[..., -1:], rest / rest[..., :1]

    def tails(self, x: Array) -> tuple[Array, Array]:
        count = self.distinct[0].searchsorted(x, side="right")
        below, above = self._sums
        if below.ndim == 1 or count.ndim == 1:
            return below[..., count], above[..., count]
        return np.take_along_axis(below, count, -1), np.take_along_axis(above, count, -1)

    def quantile(self, p: Array) -> Array:
        # The margin lets a sum such as 0.1 + 0.4 reach 0.5 despite rounding.
        short = self._sums[0][..., None, 1:-1] < p[..., None] * (1 - 1e-11)
        return self.distinct[0][short.sum(axis=-1)]

    def moments(self) -> Moments:
        weights, values = self.weights[self.weights > 0], self.values[self.weights > 0]
        if np.isinf(values).any():  # a ratio to an exact 0
            return None, None
        mean = weights @ values
        return float(mean), float(np.sqrt(weights @ (values - mean) ** 2))

    def split(self) -> tuple["Points", None, float]:
        return self, None, 0.0


@quiet
def tidied(values: Array, size: Number = None) -> Array:
    """Results of arithmetic on exact values, put back on the short decimals that rounding missed.

    0.4 - 0.1 must be 0.3, or it falls on the wrong side of that threshold. `size` is that of the
    numbers whose rounding a result carries, if they are larger than it. Other values stay put.
    """
    size = np.abs(values if size is None else size)
    per_unit = 10.0 ** np.clip(14 - np.ceil(np.log10(size)), 0, 22)  # the powers that are exact
    short = np.rint(values * per_unit) / per_unit
    missed = np.abs(short - values) <= np.minimum(1e-15 * size, 1e-7 * np.abs(values))
    return np.where(missed, short, values)


def point(scale: Scale, value: float) -> Points:
    return Points(scale, np.array([float(value)]), np.zeros(1))
