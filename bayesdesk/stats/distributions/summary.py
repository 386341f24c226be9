"""Posterior summaries: quantiles, moments, modes, HPD regions and tail probabilities."""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.hpd import Piece, highest_density_region, modes
from bayesdesk.stats.numerics.arrays import Array


@frozen
class Summary:
    """The figures reported for a distribution. Each is computed when it is first asked for."""

    distribution: Distribution
    level: float
    thresholds: tuple[float, ...]

    @lazy
    def _quantiles(self) -> list[float]:
        tail = (1 - self.level) / 2
        return self.distribution.quantile(np.array([tail, 0.5, 1 - tail, 0.25, 0.75])).tolist()

    @property
    def median(self) -> float:
        return self._quantiles[1]

    @property
    def interval(self) -> Piece:
        """The equal-tailed credible interval."""
        return self._quantiles[0], self._quantiles[2]

    @property
    def quartiles(self) -> Piece:
        return self._quantiles[3], self._quantiles[4]

    @lazy
    def moments(self) -> tuple[float | None, float | None]:
        return self.distribution.moments()

    @lazy
    def modes(self) -> list[float]:
        return modes(self.distribution)

    @lazy
    def hpd(self) -> list[Piece]:
        return highest_density_region(self.distribution, self.level)

    @lazy
    def _tails(self) -> tuple[list[float], list[float]]:
        if not self.thresholds:
            return [], []
        below, above = self.distribution.tails(np.array(self.thresholds, dtype=float))
        return below.tolist(), above.tolist()

    @property
    def below(self) -> list[float]:
        return self._tails[0]

    @property
    def above(self) -> list[float]:
        return self._tails[1]

    def between(self, first: int, second: int) -> float:
        """Probability between two of the thresholds, from whichever tail keeps its digits."""
        tail = self.below if self.below[first] + self.below[second] < 1 else self.above
        return abs(tail[second] - tail[first])


@frozen
class Track:
    """A quantity along the timeline: a row for each step, NaN where there is no posterior."""

    quantiles: Array  # lower end of the equal-tailed interval, median, upper end
    below: Array  # a column for each threshold
    above: Array

    @classmethod
    def of_stack(cls, stack: Distribution, level: float, thresholds: tuple[float, ...]) -> "Track":
        tail = (1 - level) / 2
        quantiles = stack.quantile(np.array([tail, 0.5, 1 - tail]))
        if not thresholds:
            return cls(quantiles, quantiles[:, :0], quantiles[:, :0])
        return cls(quantiles, *stack.tails(np.array(thresholds, dtype=float)))

    @classmethod
    def of_step(cls, summary: Summary | None, threshold_count: int) -> "Track":
        if summary is None:
            return cls(*(np.full((1, size), np.nan) for size in (3, *[threshold_count] * 2)))
        low, high = summary.interval
        row = np.array([[low, summary.median, high, *summary.below, *summary.above]])
        return cls(row[:, :3], row[:, 3 : 3 + len(summary.below)], row[:, 3 + len(summary.below) :])

    @classmethod
    def join(cls, tracks: list["Track"]) -> "Track":
        if len(tracks) == 1:
            return tracks[0]
        parts = zip(*((track.quantiles, track.below, track.above) for track in tracks), strict=True)
        return cls(*map(np.concatenate, parts))

    def only_where(self, defined: Array) -> "Track":
        parts = (self.quantiles, self.below, self.above)
        return Track(*(np.where(defined, part, np.nan) for part in parts))
