"""Finite mixtures of any distributions, and putting the results for their parts together."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import (
    REACHED,
    SMALL_TAIL,
    Continuous,
    Distribution,
    Leaf,
    Moments,
    Points,
    Simple,
    existing,
)
from bayesdesk.stats.distributions.mixture_density import MixtureDensity, Widened, joined_quantile
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import Scale

MaybeDistribution = TypeVar("MaybeDistribution", Distribution, Distribution | None)

# These follow from the precision of a float, with a margin.
_ROUNDING = 1e-13  # of a weighted sum of probabilities
_SIX_DIGITS = 1e-6  # a bracket this narrow, relatively, is already the answer
_NEAR_ZERO = 1e-7  # of the bracket: the solver's absolute error would show in a smaller root
_FARTHEST = 745.0  # exp(-745) is the least float


@frozen
class Mixture(Distribution):
    """Σ w_k × component k. The weights are kept as logarithms, so that none underflows."""

    scale: Scale
    components: tuple[Distribution, ...]
    log_weights: Array  # shape (components,), or (members, components) for a stack

    @lazy
    def weights(self) -> Array:
        return np.exp(self.log_weights)

    @property
    def component_weights(self) -> Array:
        return self.weights

    @property
    def limits(self) -> tuple[float, float]:
        lowers, uppers = zip(*(part.limits for _, part in self._parts), strict=True)
        return min(lowers), max(uppers)

    def leaves(self, each_value: bool = False) -> list[Leaf]:
        logs = self.log_weights
        return [
            Leaf(log_weight + leaf.log_weight, leaf.distribution, index)
            for index, log_weight in enumerate(logs.T[:, :, None] if logs.ndim > 1 else logs)
            if np.any(log_weight > -np.inf)
            for leaf in self.components[index].leaves(each_value)
        ]

    @lazy
    def _parts(self) -> list[tuple[Number, Distribution]]:
        """The components that have weight. The others may not even be distributions."""
        weights = self.weights
        columns = weights.T[:, :, None] if weights.ndim > 1 else weights
        return [
            (w, c) for w, c in zip(columns, self.components, strict=True) if np.count_nonzero(w > 0)
        ]

    @property
    def proper(self) -> bool:
        return all(component.proper for _, component in self._parts)

    def _weighted_sum(self, values: Sequence[Array]) -> Array:
        """The weighted sum of one value for each component that has weight."""
        terms = zip(self._parts, values, strict=True)
        if self.weights.ndim == 1:
            return reduce(np.add, (w * value for (w, _), value in terms))
        return reduce(np.add, (np.where(w > 0, w * value, 0.0) for (w, _), value in terms))

    def cdf(self, x: Array) -> Array:
        return self._weighted_sum([component.cdf(x) for _, component in self._parts])

    def tails(self, x: Array) -> tuple[Array, Array]:
        # A component's small tail can be costly, and matters only where the whole tail is small.
        below = self.cdf(x)
        above = 1 - below
        small = ~(np.minimum(below, above) > SMALL_TAIL)
        if not np.count_nonzero(small):
            return below, above
        if below.ndim != 1:
            return self._summed_tails(x)
        below[small], above[small] = self._summed_tails(x[small])
        return below, above

    def _summed_tails(self, x: Array) -> tuple[Array, Array]:
        below, above = zip(*(component.tails(x) for _, component in self._parts), strict=True)
        return np.minimum(self._weighted_sum(below), 1), np.minimum(self._weighted_sum(above), 1)

    @quiet
    def quantile(self, p: Array) -> Array:
        # The answer lies between the components' own quantiles.
        each = np.array([np.where(w > 0, c.quantile(p), np.nan) for w, c in self._parts])
        low, high = np.fmin.reduce(each), np.fmax.reduce(each)
        for value in self._exact_values():
            # Probability jumps at an exact value: settle which side of it the answer is on.
            before, at = np.moveaxis(
                self.cdf(np.array([np.nextafter(value, -np.inf), value])), -1, 0
            )
            reached = at[..., None] >= p * REACHED
            high = np.where(reached, np.minimum(high, value), high)
            low = np.where(before[..., None] < p * REACHED, np.maximum(low, value), low)
        x = self._solve(lambda x: self.cdf(x) - p, low, high)
        # Between two far-apart peaks the CDF is level to rounding; only their tails can decide.
        beside = x + (np.where(x - low > high - x, low, high) - x) / 100
        level = np.abs(self.cdf(beside) - p) < _ROUNDING
        if (level & (high - low > _SIX_DIGITS * np.abs(high))).any():
            return self._solve(lambda x: self._exact_excess(x, p), low, high)
        return x

    def _solve(self, excess: Callable[[Array], Array], low: Array, high: Array) -> Array:
        """The root of `excess` between these values, found on the working scale."""
        to_x, to_z = self.scale.to_x, self.scale.to_z
        ends = [np.where(np.isinf(z), np.sign(z) * _FARTHEST, z) for z in (to_z(low), to_z(high))]
        z = solve_rising(lambda z: excess(to_x(z)), *ends)
        reach = _NEAR_ZERO * (ends[1] - ends[0])
        if to_x(0.0) == 0 and (tiny := np.abs(z) < reach).any():
            # So near 0, the answer keeps its digits only if the search is for its logarithm.
            sign = np.where(excess(0 * z) < 0, 1, -1)
            logs = solve_rising(
                lambda log_z: sign * excess(to_x(sign * np.exp(log_z))),
                np.full(z.shape, -_FARTHEST - 1),
                np.log(2 * reach + 1e-300),
            )
            z = np.where(tiny, np.clip(sign * np.exp(logs), *ends), z)
        return np.where(low < high, to_x(z), high)

    def _exact_excess(self, x: Array, p: Array) -> Array:
        """P(X ≤ x) - p, with the small tails summed apart from the whole weights."""
        tails = [component.tails(x) for _, component in self._parts]
        whole = self._weighted_sum([below > above for below, above in tails]) - p
        small = self._weighted_sum(
            [np.where(below > above, -above, below) for below, above in tails]
        )
        return np.where(np.abs(whole) < _ROUNDING, 0, whole) + small

    def _exact_values(self) -> list[float]:
        parts = (leaf.distribution for _, each in self._parts for leaf in each.leaves())
        return [x for part in parts if isinstance(part, Points) for x in part.values.tolist()]

    @quiet
    def moments(self) -> tuple[float | None, float | None]:
        weights = np.array([weight for weight, _ in self._parts])
        means, sds = np.array([c.moments() for _, c in self._parts], dtype=float).T  # None is NaN
        mean = weights @ means
        sd = np.sqrt(weights @ (sds**2 + (means - mean) ** 2))  # within + between
        return existing(mean, sd)

    def split(self) -> tuple[Points | None, Continuous | None, float]:
        return self._split

    @lazy
    @quiet
    def _split(self) -> tuple[Points | None, Continuous | None, float]:
        values, masses, curves, shares = [], [], [], []
        for weight, component in self._parts:
            points, curve, share = component.split()
            if points is not None:
                values.append(points.values)
                masses.append(weight * (1 - share) * points.weights)
            if curve is not None and weight * share > 0:
                curves.append(curve)
                shares.append(weight * share)
        all_points = None
        if values and (mass := np.concatenate(masses)).any():
            all_points = Points(self.scale, np.concatenate(values), np.log(mass / mass.sum()))
        if len(curves) < 2:
            return all_points, curves[0] if curves else None, sum(shares)
        same = [c if c.scale is self.scale else Widened(c, self.scale) for c in curves]
        return (
            all_points,
            MixtureDensity(self.scale, same, np.log(shares) - np.log(sum(shares))),
            sum(shares),
        )


@frozen
class DisjointMixture(Mixture):
    """A mixture of two components, the first wholly below the second."""

    exact_moments: Moments | None = None

    def moments(self) -> Moments:
        return self.exact_moments or super().moments()

    def quantile(self, p: Array) -> Array:
        first, second = (component.quantile for component in self.components)
        return joined_quantile(first, second, self.weights, p)


@quiet
def mix(scale: Scale, components: Sequence[Distribution], weights: Sequence[float]) -> Distribution:
    """The mixture with these relative weights. Exact values alone make one discrete prior."""
    log_weights = np.log(np.array(weights, dtype=float))
    log_weights -= log_sum(log_weights)
    values = [each.exact_value for each in components]
    if None not in values:
        return Points(scale, np.array(values), log_weights)
    return Mixture(scale, tuple(components), log_weights)


def combine(
    scale: Scale, parts: Sequence[MaybeDistribution], log_weights: Array
) -> MaybeDistribution:
    """The mixture with these relative log weights, in its simplest form. None if any part is."""
    found = tuple(part for part in parts if part is not None)
    if len(found) < len(parts):
        return parts[parts.index(None)]
    if all(part is found[0] for part in found):
        return found[0]
    logs = log_weights - log_sum(log_weights)
    lists = [part for part in parts if isinstance(part, Points)]
    if len(lists) < len(parts):
        return Mixture(scale, found, logs)
    each = [part.log_weights + logs[..., index, None] for index, part in enumerate(lists)]
    return Points(scale, np.concatenate([part.values for part in lists]), np.hstack(each))


def map_leaves(
    scale: Scale,
    leaves: Sequence[Leaf],
    transform: Callable[[Simple], MaybeDistribution],
) -> MaybeDistribution:
    """The mixture of what `transform` makes of each leaf, with the leaves' own weights."""
    parts = [transform(leaf.distribution) for leaf in leaves]
    return combine(scale, parts, np.array([leaf.log_weight for leaf in leaves]))
