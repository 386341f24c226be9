"""A finite mixture of normal distributions, Σ w_k N(centre_k, spread_k²), on a working scale.

It is the posterior of anything that is normal once a variance is given: there is a component for
each node of a quadrature rule over that variance.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Moments, Points
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity, interpolate
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.mixture import combine
from bayesdesk.stats.numerics.arrays import Array, Members, quiet
from bayesdesk.stats.numerics.interpolation import BODY
from bayesdesk.stats.numerics.quadrature import Landmark, first_edges
from bayesdesk.stats.numerics.scales import REAL, Scale

_MANY = 500  # components, beyond which summing them all at every point is too slow for a drag
_UNSEEN = 1e-11  # a weight, relative to the largest, that is below the accuracy of a density table
_MOST_LANDMARKS = 40  # bounds the work; refinement finds whatever else there is
_CELLS_AT_ONCE = 50_000  # so that they stay in the processor's cache; any value gives the same sum


@frozen
class NormalMixture(Continuous):
    """In a stack, `centres` and `spreads` have a row for each member, and `weights` may."""

    scale: Scale
    weights: Array
    centres: Array
    spreads: Array
    # How far below its rule's peak each node lay, as a log. This tells which moments exist.
    depths: Array | None = None
    # Both tails from z and the CDF there, if the rule leaves out what the far tails are made of.
    exact_tails: Callable[[Array, Array], tuple[Array, Array]] | None = None
    log_mass = HALF_LOG_TWO_PI

    def take(self, members: Members) -> Self:
        if self.centres.ndim == 1:
            return self
        weights = np.broadcast_to(self.weights, self.centres.shape)[members]
        return type(self)(self.scale, weights, self.centres[members], self.spreads[members])

    def _scores(self, z: Array) -> Array:
        """The standard score of z in each component, along a new last axis."""
        centres, spreads = self._by_component(self.centres), self._by_component(self.spreads)
        return (np.asarray(z)[..., None] - centres) / spreads

    def _by_component(self, values: Array) -> Array:
        return values[:, None] if values.ndim > 1 else values

    def _average(self, values: Array) -> Array:
        """The weighted mean over the last axis, which has the components."""
        return (values @ self.weights[..., None])[..., 0]

    @lazy
    def _visible(self) -> "NormalMixture":
        """Of very many components, only those that change a plot or a quantile."""
        if self.centres.ndim > 1 or len(self.weights) < _MANY:
            return self
        kept = self.weights > _UNSEEN * self.weights.max()
        return NormalMixture(self.scale, self.weights[kept], self.centres[kept], self.spreads[kept])

    @lazy
    @quiet
    def standardised(self) -> tuple[Array, Array, "NormalMixture"]:
        """A middle, a unit, and the mixture of (z - middle) / unit.

        The middle is the centre of the heaviest component, and the unit is the geometric mean of
        the components' distances from it. They exist even where the moments do not.
        """
        heaviest = np.broadcast_to(self.weights, self.centres.shape).argmax(axis=-1, keepdims=True)
        middle = np.take_along_axis(self.centres, heaviest, -1)
        squares = np.maximum(self.spreads**2 + (self.centres - middle) ** 2, 1e-300)
        unit = np.exp((self.weights * np.log(squares)).sum(axis=-1, keepdims=True) / 2)
        centres, spreads = (self.centres - middle) / unit, np.maximum(self.spreads / unit, 1e-30)
        return middle, unit, NormalMixture(REAL, self.weights, centres, spreads)

    @quiet
    def summed_log_kernel(self, z: Array) -> Array:
        """log Σ (w / spread) exp(-score² / 2), over every component."""
        log_heights = self._by_component(np.log(self.weights / self.spreads))
        points = z if self.centres.ndim > 1 else np.ravel(z)
        step, found = max(_CELLS_AT_ONCE // self.centres.size, 1), []
        for start in range(0, max(points.shape[-1], 1), step):
            logs = self._scores(points[..., start : start + step])
            logs *= -0.5 * logs
            logs += log_heights
            top = logs.max(axis=-1)
            logs -= top[..., None]
            # The floor spares exp its slow path for results that underflow.
            np.exp(np.fmax(logs, -100, out=logs), out=logs)
            found.append(top + np.log(logs.sum(axis=-1)))
        logs = np.concatenate(found, axis=-1)
        return logs if self.centres.ndim > 1 else logs.reshape(np.shape(z))

    @lazy
    def _interpolated(self) -> InterpolatedDensity | None:
        """With very many components, the density is sampled once and then read from polynomials.

        They are in the heaviest component's standard score, so that no unit is too large for them.
        """
        visible = self._visible
        if self.centres.ndim > 1 or len(visible.weights) < _MANY:
            return None
        centre, spread = self.landmarks()[0]
        others = (self._around_lesser_landmarks([-2.5, 2.5]) - centre) / spread
        return interpolate(
            lambda u: visible.summed_log_kernel(centre + spread * u),
            REAL,
            (-np.inf, np.inf),
            np.append([-10, -2.5, 2.5, 10], others),
            BODY,
        )

    @property
    def noise(self) -> float:  # type: ignore[override]
        return self._interpolated.noise if self._interpolated else 0.0

    def log_kernel(self, z: Array) -> Array:
        if not self._interpolated:
            return self._visible.summed_log_kernel(z)
        centre, spread = self.landmarks()[0]
        return self._interpolated.log_kernel((z - centre) / spread)

    def landmarks(self) -> list[Landmark]:
        return self._landmarks

    @lazy
    def _landmarks(self) -> list[Landmark]:
        """The heaviest component, and then any that the ladders of edges so far could step over."""
        if self.centres.ndim > 1:
            return [self.standardised[:2]]
        weights, centres, spreads = self.weights, self.centres, self.spreads
        marks: list[Landmark] = []
        unmarked = np.where(weights > 1e-8, weights, 0)
        while unmarked.any() and len(marks) < _MOST_LANDMARKS:
            index = unmarked.argmax()
            marks.append((centres[index], spreads[index]))
            steps = np.maximum(np.abs(centres - centres[index]), spreads[index])
            unmarked[spreads > steps / 12] = 0
        return marks

    def _around_lesser_landmarks(self, steps: list[float]) -> Array:
        return np.ravel([at + spread * np.array(steps) for at, spread in self.landmarks()[1:]])

    def edges(self) -> Array:
        centre, spread = self.landmarks()[0]
        if self._interpolated:
            return centre + spread * self._interpolated.edges()
        ladder = first_edges([(centre, spread)], *self.z_limits)
        others = self._around_lesser_landmarks([-8, -2, 2, 8])
        return np.sort(np.append(ladder, others)) if len(others) else ladder

    def cdf_z(self, z: Array) -> Array:
        return np.minimum(self._average(special.ndtr(self._scores(z))), 1)

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        if self.exact_tails:
            return self.exact_tails(z, self.cdf_z(z))
        return self.cdf_z(z), np.minimum(self._average(special.ndtr(-self._scores(z))), 1)

    @quiet
    def quantile_z(self, p: Array, tolerance: float = 1e-6) -> Array:
        """By Newton's method on the normal score of the CDF, within the components' own quantiles.

        It works in u = arcsinh of the standardised value, where that score is nearly straight and
        bisection also gets on quickly. The error left is about the square of `tolerance`.
        """
        middle, unit, standard = self._visible.standardised
        centres, spreads = map(self._by_component, (standard.centres, standard.spreads))
        score = special.ndtri(np.clip(p, 1e-300, 1 - 1e-16))
        side = np.where(score > 0, -1.0, 1.0)  # work in the tail that keeps its digits
        own = np.arcsinh(centres + score[..., None] * spreads)
        low, high, u = own.min(axis=-1), own.max(axis=-1), standard._average(own)
        for _ in range(100):
            scores = standard._scores(np.sinh(u))
            tail = standard._average(special.ndtr(side[..., None] * scores))
            reached = side * special.ndtri(np.minimum(tail, 1))
            density = standard._average(np.exp(-0.5 * np.minimum(scores**2, 1300)) / spreads)
            miss = reached - score
            low, high = np.where(miss < 0, u, low), np.where(miss < 0, high, u)
            newton = u - miss * np.exp(-0.5 * reached**2) / (density * np.cosh(u))
            settled = (np.abs(miss) < tolerance) | (high - low < 1e-14)
            inside = (newton > low) & (newton < high)
            u = np.where(inside, newton, np.where(settled, u, (low + high) / 2))
            if settled.all():
                break
        return (middle + unit * np.sinh(u)).reshape(u.shape)

    @lazy
    def _mean(self) -> float:
        heaviest = self.centres[self.weights.argmax()]  # measuring from it keeps the digits
        return heaviest + self.weights @ (self.centres - heaviest)

    @lazy
    def mean_squares(self) -> Array:
        """E[(z - E z)²] in each component."""
        return self.spreads**2 + (self.centres - self._mean) ** 2

    def moments(self) -> Moments:
        if self.scale is not REAL:
            return super().moments()
        squares = self.mean_squares
        return (
            float(self._mean) if self._converges(np.sqrt(squares)) else None,
            float(np.sqrt(self.weights @ squares)) if self._converges(squares) else None,
        )

    def _converges(self, terms: Array) -> bool:
        """A moment exists if each deeper shell of the rule adds less to it than the one before."""
        if self.depths is None:
            return True
        terms = self.weights * terms
        inner, outer = (terms @ np.exp(-(((self.depths - at) / 4) ** 2)) for at in (12, 22))
        return bool(outer < 0.6 * inner or terms[self.depths > 20].sum() < 1e-5 * terms.sum())


def normal_mixture(
    weights: Array, centres: Array, spreads: Array, scale: Scale = REAL, depths: Array | None = None
) -> Distribution:
    """The mixture of normals in which a component with no spread is an exact value."""
    parts: list[Distribution] = []
    exact = spreads == 0
    shares = np.array([weights[exact].sum(), weights[~exact].sum()])
    if shares[0]:
        values, index = np.unique(centres[exact], return_inverse=True)
        logs = np.log(np.bincount(index, weights[exact]) / shares[0])
        parts.append(Points(scale, scale.to_x(values), logs))
    if shares[1]:
        curves = weights[~exact] / shares[1], centres[~exact], spreads[~exact]
        parts.append(NormalMixture(scale, *curves, None if depths is None else depths[~exact]))
    return combine(scale, parts, np.log(shares[shares > 0]))
