"""The interface of a distribution, and its two basic forms: a density and a list of values.

Summaries, plots and predictions are written against `Distribution`. Any other form is a mixture
of these two, which `leaves` takes apart.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick, quiet
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.quadrature import Landmark, first_edges, integrate
from bayesdesk.stats.numerics.scales import Scale

# Below this, a table's absolute accuracy of about 1e-11 is not six digits of a tail, with a margin.
SMALL_TAIL = 1e-4
# A sum of probabilities reaches p at this share of it: 0.1 + 0.4 must reach 0.5 despite rounding.
REACHED = 1 - 1e-11
# Towards a finite end of the range, the density is also read at these z, beyond its mass.
# The last is about as far as exp(-z) can be represented.
_FAR = np.array([2.0, 5, 10, 20, 40, 80, 160, 320, 600, 700])

# The mean and SD, or None for one that does not exist.
Moments = tuple[float | None, float | None]


def existing(mean: Number, sd: Number) -> Moments:
    """The mean and SD, with None for one that is infinite or NaN."""
    return float(mean) if np.isfinite(mean) else None, float(sd) if np.isfinite(sd) else None


class Leaf(NamedTuple):
    """A part of a distribution that is not itself a mixture."""

    log_weight: Number
    distribution: "Points | Continuous"
    component: int = 0  # which component of the outermost mixture it came from


class Distribution:
    """A probability distribution of one quantity, or a stack of them.

    A stack supports `cdf`, `tails`, `quantile` and `leaves`; the rest is for single distributions.
    """

    scale: Scale

    @property
    def proper(self) -> bool:
        """Whether the total probability is finite. If not, nothing else may be asked."""
        return True

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the greatest value that it allows."""
        return self.scale.lower, self.scale.upper

    @abstractmethod
    def tails(self, x: Array) -> tuple[Array, Array]:
        """P(X ≤ x) and P(X > x), each accurate however small it is."""

    def cdf(self, x: Array) -> Array:
        """P(X ≤ x), quickly: accurate absolutely, not relatively."""
        return self.tails(x)[0]

    @abstractmethod
    def quantile(self, p: Array) -> Array:
        """The least x with P(X ≤ x) ≥ p."""

    @abstractmethod
    def moments(self) -> tuple[float | None, float | None]:
        """The mean and SD, or None for one that does not exist."""

    @abstractmethod
    def split(self) -> tuple["Points | None", "Continuous | None", float]:
        """The exact values, the part with a density, and the probability of the latter."""

    @abstractmethod
    def leaves(self, each_value: bool = False) -> list[Leaf]:
        """The curves and lists of values that it is a mixture of, however deeply nested.

        Those without weight are left out. With `each_value`, every exact value is a leaf.
        """

    @property
    def component_weights(self) -> Array | None:
        """The probability of each component or listed value; None for a single curve."""
        return None

    @property
    def exact_value(self) -> float | None:
        """The value, if the distribution is a point mass."""
        return None


def both_tails(
    z: Array, below: Array, small_tails: Callable[[Array, Array, Array], Array]
) -> tuple[Array, Array]:
    """Both tails at z, from a CDF that is accurate only absolutely.

    `small_tails(z, is_below, members)` finds afresh each one that is under SMALL_TAIL.
    """
    above = 1 - below
    small = np.minimum(below, above) < SMALL_TAIL
    if np.count_nonzero(small):
        is_below = (below < above)[small]
        members = small.nonzero()[0] if small.ndim > 1 else np.zeros(len(is_below), int)
        tail = small_tails((z + np.zeros(small.shape))[small], is_below, members)
        below[small] = np.where(is_below, tail, 1 - tail)
        above[small] = np.where(is_below, 1 - tail, tail)
    return below, above


class Continuous(Distribution):
    """A distribution with a density.

    A subclass gives `log_kernel` and `landmarks`, and quadrature supplies all the rest. Where
    it has closed forms, it overrides them as a fast path.
    """

    # A concave log kernel has one peak, and so has its product with another.
    log_concave = False
    # The error of `log_kernel`, where that is more than rounding.
    noise = 0.0

    @abstractmethod
    def log_kernel(self, z: Array) -> Array:
        """Log density of z, the value on the working scale, up to a constant."""

    @abstractmethod
    def landmarks(self) -> list[Landmark]:
        """Roughly where the mass is. A stack's landmarks are columns."""

    def take(self, members: Members) -> Self:
        """Some members of a stack."""
        return self

    @lazy
    def z_limits(self) -> tuple[float, float]:
        """The limits on the working scale."""
        if self.limits == (self.scale.lower, self.scale.upper):
            return -np.inf, np.inf
        lower, upper = self.scale.to_z(np.array(self.limits))
        return lower, upper

    def edges(self) -> Array:
        """Where integration starts to cut the working scale into panels."""
        return first_edges(self.landmarks(), *self.z_limits)

    @lazy
    def table(self) -> DensityTable:
        """The normalised density on Chebyshev panels, by adaptive quadrature."""
        edges = self.edges()
        return integrate(self._log_f if edges.ndim > 1 else lambda z, _: self.log_kernel(z), edges)

    def _log_f(self, z: Array, members: Array) -> Array:
        return self.take(members).log_kernel(z)

    @property
    def log_mass(self) -> Number:
        """Log of the kernel's integral."""
        return self.table.log_mass

    @quiet
    def log_density_z(self, z: Array) -> Array:
        """The normalised log density of z."""
        lower, upper = self.z_limits
        return np.where((z >= lower) & (z <= upper), self.log_kernel(z) - self.log_mass, -np.inf)

    @quiet
    def density(self, x: Array) -> Array:
        """The density of x itself. At an end of the scale, it is the value just inside."""
        z = self.scale.to_z(x)
        z = np.where(np.isinf(z), np.sign(z) * 700, z)
        inside = (x >= self.scale.lower) & (x <= self.scale.upper)
        return np.where(inside, np.exp(self.log_density_z(z) - self.scale.log_slope(z)), 0.0)

    def split(self) -> tuple[None, "Continuous", float]:
        return None, self, 1.0

    def leaves(self, each_value: bool = False) -> list[Leaf]:
        return [Leaf(0.0, self)]

    def cdf(self, x: Array) -> Array:
        return self.cdf_z(self.scale.to_z(x))

    def quantile(self, p: Array) -> Array:
        lower, upper = self.limits
        return np.minimum(np.maximum(self.scale.to_x(self.quantile_z(p)), lower), upper)

    def tails(self, x: Array) -> tuple[Array, Array]:
        return self.tails_z(self.scale.to_z(x))

    def cdf_z(self, z: Array) -> Array:
        return self.table.cdf(z)

    def quantile_z(self, p: Array) -> Array:
        return self.table.quantile(p)

    def outline(self) -> tuple[Array, Array]:
        """Rising z that resolve the density from end to end, and the CDF at each."""
        table = self.table
        lower, upper = self.z_limits
        z, cdf = table.nodes[:, :-1].ravel(), table.cdf_at_nodes[:, :-1].ravel()
        last = min(table.nodes[-1, -1], upper)
        before = after = z[:0]
        least, most = self.limits
        if least > -np.inf:
            before = np.array([lower]) if lower > -np.inf else z[0] - _FAR[::-1]
        if most < np.inf:
            after = np.array([upper]) if upper < np.inf else last + _FAR
        before, after = before[before < z[0]], after[after > last]
        return (
            np.concatenate([before, z, [last], after]),
            np.concatenate([np.zeros(len(before)), cdf, np.ones(len(after) + 1)]),
        )

    @property
    def deep(self) -> "Continuous":
        """The same density, with its far tails computed if they were only extrapolated."""
        return self

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        return both_tails(z, self.table.cdf(z), self._small_tails)

    @quiet
    def _small_tails(self, z: Array, is_below: Array, members: Array) -> Array:
        """Integrate each tail by itself, from z outwards, so that it keeps its digits."""
        lower, upper = self.z_limits
        tails = np.zeros(len(z))
        inside = (z > lower) & (z < upper)
        if np.count_nonzero(inside):
            members = members[inside]
            way = np.where(is_below[inside, None], -1.0, 1.0)
            logs = self._log_tails(z[inside, None], way, members)
            tails[inside] = np.exp(logs - np.ravel(pick(self.log_mass, members)))
        return tails

    def _log_tails(self, z: Array, way: Array, members: Array) -> Array:
        """The log of the kernel's integral from each z, down (-1) or up (+1) to the limit."""
        stacked = self.table.stacked
        chosen = self.take(members) if stacked else self
        # The tail falls away from z at the kernel's slope there.
        spread = chosen.landmarks()[0][1]
        logs = chosen.log_kernel(z + 1e-3 * way * spread * np.array([0, 1]))
        fall = np.abs(logs[:, 1:] - logs[:, :1]) * 1e3
        length = spread / np.minimum(np.fmax(fall, 1), 1e12)

        def log_f(at: Array, rows: Array) -> Array:
            return (chosen.take(rows) if stacked else self).log_kernel(at)

        lower, upper = self.z_limits
        marks = [(z, 2 * length), *([] if self.log_concave else chosen.landmarks())]
        ends = np.where(way < 0, lower, z), np.where(way < 0, z, upper)
        return integrate(log_f, first_edges(marks, *ends)).log_masses

    def moments(self) -> Moments:
        return self.moments_of(self.scale.to_x)

    def moments_of(self, value: Callable[[Array], Array]) -> Moments:
        """The mean and SD of x = value(z), which only rises or only falls."""
        return self.moments_in_table(value) or self._moments_from_tails(value)

    @quiet
    def moments_in_table(self, value: Callable[[Array], Array]) -> Moments | None:
        """The mean and SD from the table; None if the far tails, which it omits, may carry some."""
        table = self.table
        x, weights = value(table.nodes).ravel(), table.weights.ravel()
        mean = weights @ x
        squares = weights * (x - mean) ** 2
        variance = np.add.reduce(squares)
        if squares @ (weights < 1e-12) < 1e-8 * variance < np.inf:
            return float(mean), float(np.sqrt(variance))
        return None

    @quiet
    def _moments_from_tails(self, value: Callable[[Array], Array]) -> Moments:
        """Where the far tails carry the moments, integrate |x - median|^k on each side."""
        middle = self.table.quantile(np.array([0.5]))[0]
        median = value(middle)
        powers = np.array([[1], [1], [2], [2]])
        lower, upper = self.z_limits

        def log_f(z: Array, rows: Array) -> Array:
            return self.log_kernel(z) + powers[rows] * np.log(np.abs(value(z) - median))

        sides = np.array([[lower, middle], [middle, upper]] * 2)
        table = integrate(log_f, first_edges(self.landmarks(), sides[:, :1], sides[:, 1:]))
        parts = np.exp(table.log_masses - self.log_mass)
        # Mass out where x is about to overflow means that the sum never converges.
        far = np.where(np.abs(value(table.nodes)) > 1e130, table.weights, 0).sum(axis=1)
        parts[(np.bincount(table.member, far) > 1e-9) & (parts > 0)] = np.inf
        first, last = value(self.table.quantile(np.array([0.01, 0.99])))
        shift = (parts[1] - parts[0]) * (1 if last >= first else -1)
        if not np.isfinite(shift):
            return None, None
        return existing(median + shift, np.sqrt(max(parts[2] + parts[3] - shift**2, 0)))


class Bounded(Continuous):
    """A density whose limits are given on the working scale, where they keep all their digits."""

    bounds: tuple[float, float]

    @property
    def z_limits(self) -> tuple[float, float]:
        return self.bounds

    @lazy
    def limits(self) -> tuple[float, float]:
        lower, upper = self.scale.to_x(np.array(self.bounds)).tolist()
        return lower, upper


@frozen
class Points(Distribution):
    """A discrete distribution on a list of exact values: a discrete prior, or a predicted count."""

    scale: Scale
    values: Array  # in the order that they were given; may repeat
    log_weights: Array  # shape (values,), or (members, values) for a stack
    counts: bool = False  # the values are consecutive whole numbers

    @lazy
    def weights(self) -> Array:
        return np.exp(self.log_weights)

    @property
    def limits(self) -> tuple[float, float]:
        return self.values.min(), self.values.max()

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
        short = self._sums[0][..., None, 1:-1] < p[..., None] * REACHED
        return self.distinct[0][short.sum(axis=-1)]

    def moments(self) -> Moments:
        weights, values = self.weights[self.weights > 0], self.values[self.weights > 0]
        if np.isinf(values).any():  # a ratio to an exact 0
            return None, None
        mean = weights @ values
        return float(mean), float(np.sqrt(weights @ (values - mean) ** 2))

    def split(self) -> tuple["Points", None, float]:
        return self, None, 0.0

    def leaves(self, each_value: bool = False) -> list[Leaf]:
        if not each_value:
            return [Leaf(0.0, self)]
        return [
            Leaf(log_weight, point(self.scale, self.values[index]), index)
            for index, log_weight in enumerate(self.log_weights.tolist())
            if log_weight > -np.inf
        ]

    @property
    def component_weights(self) -> Array:
        return self.weights

    @property
    def exact_value(self) -> float | None:
        return self.values[0] if len(self.values) == 1 else None


# What a model is written for: a distribution that is not a mixture of others.
Simple = Points | Continuous


def point(scale: Scale, value: float) -> Points:
    """The point mass at this value."""
    return Points(scale, np.array([float(value)]), np.zeros(1))
