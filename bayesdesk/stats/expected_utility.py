"""Expected utility: the best of several actions whose gains depend on an unknown x.

The range of x is cut into stretches on which every gain is a straight line and one action is best.
An exact value that the belief singles out is a case of its own, since it may lie on a border.
"""

from collections.abc import Callable
from itertools import combinations, pairwise

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre
from bayesdesk.stats.numerics.scales import Scale

# P(each possible result of a study | x): a row for each result, a column for each x.
StudyModel = Callable[[Array], Array]

_ENDLESS = 1e200  # stands for an infinite exact value, so that 0 × it is not NaN


@frozen
class DecisionProblem:
    """A belief about x, and the gain of each action as a piecewise linear function of x."""

    belief: Distribution
    scale: Scale
    cuts: Array
    levels: Array  # gain = level + slope · x; a row for each action, a column for each region
    slopes: Array  # one for each action
    ties_go_up: bool = False  # whether a value on a cut belongs to the region above it

    def _regions(self, x: Array) -> Array:
        return self.cuts.searchsorted(x, "right" if self.ties_go_up else "left")

    def gains(self, x: Array) -> Array:
        return self.levels[:, self._regions(x)] + self.slopes[:, None] * x

    @lazy
    def _parts(self) -> tuple[Array, Array, Distribution | None, float]:
        """The exact values and their probabilities; the rest of the belief and its probability."""
        points, curve, share = self.belief.split()
        if not points:
            return np.zeros(0), np.zeros(0), self.belief, 1.0
        values = np.minimum(points.values, _ENDLESS)  # an odds ratio can be infinite
        return values, (1 - share) * points.weights, curve, share

    @lazy
    def borders(self) -> Array:
        """The cuts, and where two lines cross."""
        pairs = combinations(range(len(self.slopes)), 2)
        crossings = [
            (self.levels[b, 0] - self.levels[a, 0]) / (self.slopes[a] - self.slopes[b])
            for a, b in pairs
            if self.slopes[a] != self.slopes[b]
        ]
        inside = [x for x in crossings if self.scale.lower < x < self.scale.upper]
        return np.unique([*self.cuts, *inside])

    @lazy
    def _samples(self) -> Array:
        """A value inside each stretch, and then each exact value."""
        borders = self.borders if len(self.borders) else np.array([self.scale.to_x(0.0)])
        reach = 1 + np.abs(borders).max()
        first, last = (
            max(borders[0] - reach, self.scale.lower),
            min(borders[-1] + reach, self.scale.upper),
        )
        ends = np.concatenate([[first], self.borders, [last]])
        return np.append((ends[:-1] + ends[1:]) / 2, self._parts[0])

    @lazy
    def _chances(self) -> Array:
        """The probability of each stretch, and then of each exact value."""
        _, weights, curve, share = self._parts
        if curve is None or not len(self.borders):
            return np.append(np.full(len(self.borders) + 1, share), weights)
        below, above = curve.tails(self.borders)
        from_below, from_above = (
            np.diff(below, prepend=0, append=1),
            -np.diff(above, prepend=1, append=0),
        )
        stretches = np.where(np.append(below, 1) < 0.5, from_below, from_above)
        return np.append(share * stretches, weights)

    @lazy
    def _shares(self) -> Array:
        """E[gain · 1(x in the stretch)], for each action and stretch. NaN if x has no mean."""
        means, curve = self._samples.copy(), self._parts[2]
        means[means == _ENDLESS] = np.nan if self.slopes.any() else 0.0
        if curve and self.slopes.any():
            for i, (low, high) in enumerate(pairwise([-np.inf, *self.borders, np.inf])):
                if self._chances[i] > 1e-14:
                    mean = truncate(curve, self.scale, low, high).distribution.moments()[0]
                    means[i] = np.nan if mean is None else mean
        levels = self.levels[:, self._regions(self._samples)]
        return (levels + self.slopes[:, None] * means) * self._chances

    @lazy
    def expected(self) -> Array:
        """The expected gain of each action."""
        return self._shares.sum(axis=1)

    @property
    def best(self) -> int:
        return int(self.expected.argmax())

    @lazy
    def _is_best(self) -> Array:
        gains = self.gains(self._samples)
        sizes = np.abs(gains) + np.abs(self.slopes[:, None] * self._samples)
        return gains >= gains.max(axis=0) - 1e-12 * sizes.max(axis=0)

    @property
    def chance_best(self) -> Array:
        """For each action, the probability that no other turns out better."""
        return self._is_best @ self._chances

    @property
    def chance_wrong(self) -> float:
        """The probability that the best action now turns out not to be."""
        return float(self._chances[~self._is_best[self.best]].sum())

    @property
    def flips(self) -> list[tuple[float, int, int]]:
        """Each true value at which the best action changes, with the best below and above it."""
        best = self._is_best.argmax(axis=0)[: len(self.borders) + 1].tolist()
        return [
            (x, a, b)
            for x, (a, b) in zip(self.borders.tolist(), pairwise(best), strict=True)
            if a != b
        ]

    def chance_that_flips(self) -> float | None:
        """With two regions: the nearest chance of the upper at which the choice changes."""
        if len(self.cuts) != 1:
            return None
        lead = self.levels[self.best] - self.levels  # over each other action, in each region
        crossings = [low / (low - high) for low, high in lead.tolist() if low * high < 0]
        return min(crossings, key=lambda p: abs(p - self.chance_of_last_region), default=None)

    @lazy
    def chance_of_last_region(self) -> float:
        return float(self._chances[self._regions(self._samples) == len(self.cuts)].sum())

    @property
    def evpi(self) -> float:
        """The expected value of perfect information: E[max gain] - max E[gain]."""
        best = self._shares[self._is_best.argmax(axis=0), np.arange(len(self._chances))]
        return max(float((best - self._shares[self.best]).sum()), 0.0)

    @quiet
    def evsi(self, study: StudyModel, resolution: float) -> float:
        """The expected value of sample information: E[max E[gain | result]] - max E[gain].

        `resolution` is the study's standard error on the working scale, which the nodes resolve.
        """
        x, weights = self._nodes(resolution)
        gains = self.gains(x)
        advantage = study(x) @ (weights * (gains - gains[self.best])).T
        return min(float(advantage.max(axis=1).sum()), self.evpi)

    def _nodes(self, resolution: float) -> tuple[Array, Array]:
        """Values of x and their probabilities, for averaging over the belief."""
        points, curve, share = self.belief.split()
        x, weights = [np.zeros(0)], [np.zeros(0)]
        if points:
            x, weights = [points.values], [(1 - share) * points.weights]
        if curve:
            table = curve.table
            low, high = table.quantile(np.array([1e-10, 1 - 1e-10]))
            inner_low, inner_high = table.quantile(np.array([1e-6, 1 - 1e-6]))
            even = np.linspace(
                inner_low, inner_high, min(int((inner_high - inner_low) / resolution), 300) + 2
            )
            middles = table.left + table.half_width
            edges = np.concatenate(
                [table.left, middles, even, curve.scale.to_z(self.borders), [low, high]]
            )
            z, widths = gauss_legendre(np.unique(np.clip(edges, low, high)), 8)
            x.append(curve.scale.to_x(z))
            weights.append(share * widths * np.exp(curve.log_density_z(z)))
        return np.concatenate(x), np.concatenate(weights)
