"""The likelihood of a normal SD from a sum of squares, and its average over a belief."""

from collections.abc import Callable
from typing import Self

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions import kernels
from bayesdesk.stats.distributions.averaging import log_average
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Improper, ScaledInverseChi
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.outlines import outline, with_compromises
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE

LOG_SD_LIMIT = 240.0  # beyond it either way, variances would leave the range of a float
_FURTHER = np.array([0.0, 0.5, 1, 2, 3, 4.5, 6, 8, 12])  # steps in the log SD
_HOPELESS = 1500.0  # twice the fall, in logs, at which a probability rounds to 0


@frozen
class Scatter(Likelihood):
    """The likelihood sd^-df · exp(-squares / 2 sd²). A stack shares df, and has squares above 0."""

    df: float
    squares: Number
    scale = POSITIVE

    @lazy
    def has_peak(self) -> bool:
        return self.df > 0 and bool(np.all(self.squares > 0))

    @lazy
    def peak(self) -> Number:
        """The likeliest log SD."""
        return np.log(self.squares / self.df) / 2

    @property
    def log_height(self) -> Number:
        """What `log_kernel` leaves out, to be 0 at its peak."""
        return -self.df * (self.peak + 0.5) if self.has_peak else 0.0

    def log_kernel(self, z: Array) -> Array:
        if self.has_peak:
            return kernels.gamma_kernel(self.df / 2, 2 * (self.peak - z))
        return -self.df * z

    def landmarks(self) -> list[Landmark]:
        return [(self.peak, (2 * self.df) ** -0.5)] if self.has_peak else []

    def take(self, members: Members) -> Self:
        return type(self)(self.df, pick(self.squares, members))

    def plus(self, df: float, squares: Number) -> "Scatter":
        return Scatter(self.df + df, self.squares + squares)

    def conjugate(self, prior: Continuous) -> ScaledInverseChi | None:
        if isinstance(prior, ScaledInverseChi):
            total = self.plus(prior.df, prior.df * prior.typical**2)
        elif isinstance(prior, Improper):
            total = self.plus(-prior.power, 0.0)
        else:
            return None
        return total.normalised() if total.has_peak else None

    def normalised(self) -> ScaledInverseChi:
        """The area is taken on the log scale."""
        return ScaledInverseChi(self.df, np.sqrt(self.squares / self.df))


class UnknownSd:
    """A belief about the SD (not a Mixture), with the scatter within the groups."""

    def __init__(
        self, belief: Distribution, within: Scatter, least: float, widest: float = np.inf
    ) -> None:
        """`least` is the log of the smallest SD that the data's own rounding leaves meaningful.

        Some means that the beliefs find likely leave a sum of squares no larger than `widest`.
        """
        self.widest = widest
        self.belief, self.within, self.least = belief, within, max(least, -LOG_SD_LIMIT)
        self._averages: dict[float, Callable[[Array], Array]] = {}

    @lazy
    def known(self) -> float | None:
        """The log SD, where the belief is one exact value."""
        if self.belief.exact_value is not None:
            return max(float(POSITIVE.to_z(self.belief.exact_value)), -LOG_SD_LIMIT)
        return None

    @lazy
    def smallest(self) -> float | None:
        """The least SD that the belief gives a chance, if that is far below its median."""
        if not isinstance(self.belief, Continuous) or not self.belief.proper:
            return None
        least, median = self.belief.quantile(np.array([1e-8, 0.5])).tolist()
        return max(least, 1e-100) if least < median / 100 else None

    def landmarks(self, scatters: list[Scatter]) -> list[Landmark]:
        """For each scatter, its own peak and its compromise with the belief."""
        marks = [mark for scatter in scatters for mark in scatter.landmarks()]
        return with_compromises(marks, outline(self.belief, POSITIVE)) or [(0.0, 1.0)]

    def log_average(self, df: int, squares: Array) -> Array:
        """log ∫ belief × within × sd^-df exp(-squares / 2 sd²)."""
        squares = np.minimum(np.maximum(squares, 1e-250), 1e250)
        total = self.within.plus(df, squares)
        if total.df == 0:
            return np.zeros_like(squares)
        # The last two factors are the total's kernel, times their own height at its peak.
        z = total.peak
        height = self.within.log_kernel(z) - df * z - total.df / 2 * squares / total.squares
        if isinstance(self.belief, Continuous) and total.conjugate(self.belief):
            return height + update(self.belief, total).log_evidence
        if total.df not in self._averages:
            self._averages[total.df] = self._interpolant(total.df)
        return height + self._averages[total.df](z)

    def _interpolant(self, df: float) -> Callable[[Array], Array]:
        """The belief's average of a scatter with this df, as a function of that scatter's peak."""

        def exact(peaks: Array) -> Array:
            def log_f(place: Place, rows: Array) -> Array:
                return kernels.gamma_kernel(df / 2, 2 * (peaks[rows] - place.base - place.offset))

            marks = self.landmarks([Scatter(df, df * np.exp(2 * peaks))])
            return log_average(self.belief, POSITIVE, log_f, len(peaks), marks)[:, None]

        smooth = LazyInterpolant(exact, [(self.landmarks([self.within])[0][0], 1.0)])
        if not 0 < self.widest < np.inf:
            return smooth
        # A light-tailed belief rules a huge scatter out. Those integrals are slow, and never count:
        # with t priors on two means, they would make a fit two to four times slower.
        peaks = np.log(self.widest / df) / 2 + _FURTHER
        logs = exact(peaks[:, None])[:, 0]
        hopeless = (logs < logs[0] - _HOPELESS).nonzero()[0]
        if not (len(hopeless) and np.isfinite(logs[hopeless[0]])):
            return smooth
        last, height = peaks[hopeless[0]], logs[hopeless[0]]

        def spared(z: Array) -> Array:
            found, wanted = height - _HOPELESS * (z - last), ~(z > last)
            if wanted.any():
                found[wanted] = smooth(z[wanted])
            return found

        return spared

    def extended(self, log_f: Callable[[Array], Array], z: Array) -> Array:
        """log_f at any log SD. Where it cannot be computed, it has long been a power of the SD."""
        inner = np.minimum(np.maximum(z, self.least), LOG_SD_LIMIT)
        logs, beyond = log_f(inner), z - inner
        if not beyond.any():
            return logs
        step = np.sign(beyond)
        # Rounding makes a slope of 0 or 1 exact, which decides whether an integral converges.
        slope = np.round((logs - log_f(inner - step)) * step, 4)
        slope = np.where(beyond > 0, np.minimum(slope, 0), slope)  # no density rises for ever
        return np.where(np.isfinite(logs), logs + slope * beyond, logs)
