"""Blends of normal curves: what a linear model says of any sum of its coefficients."""

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Moments, Points
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity, interpolate
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.interpolation import BODY
from bayesdesk.stats.numerics.quadrature import Landmark, first_edges
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.regression.design import slices

_MOST_LANDMARKS, _MANY = 40, 500
_UNSEEN = 1e-11  # the weight of a curve that changes neither a plot nor a quantile


def blend_of(
    weights: Array, centres: Array, spreads: Array, scale: Scale = REAL, depths: Array | None = None
) -> Distribution:
    """A curve without spread is an exact value.

    `depths` says how far below the peak of its rule each weight's node lay, as a logarithm.
    """
    exact = spreads == 0
    shares = np.array([weights[exact].sum(), weights[~exact].sum()])
    parts: list[Distribution] = []
    if shares[0]:
        values, index = np.unique(centres[exact], return_inverse=True)
        logs = np.log(np.bincount(index, weights[exact]) / shares[0])
        parts.append(Points(scale, scale.to_x(values), logs))
    if shares[1]:
        deep = None if depths is None else depths[~exact]
        parts.append(
            Blend(scale, weights[~exact] / shares[1], centres[~exact], spreads[~exact], deep)
        )
    return parts[0] if len(parts) == 1 else Mixture(scale, tuple(parts), np.log(shares))


@frozen
class Blend(Continuous):
    scale: Scale
    weights: Array
    centres: Array
    spreads: Array
    depths: Array | None
    log_mass = HALF_LOG_TWO_PI

    @lazy
    def _seen(self) -> tuple[Array, Array, Array]:
        seen = self.weights > _UNSEEN * self.weights.max()
        return self.weights[seen], self.centres[seen], self.spreads[seen]

    @lazy
    def _quick(self) -> InterpolatedDensity | None:
        """With thousands of curves, the density is sampled once and then read from polynomials.

        They are in the heaviest curve's standard score, so that no unit is too large for them.
        """
        if len(self._seen[0]) < _MANY:
            return None
        (centre, spread), *_ = self.landmarks()
        edges = np.append([-10, -2.5, 2.5, 10], self._score(self._near_others([-2.5, 2.5])))
        low, high = self._score(np.array(self.z_limits)).tolist()
        return interpolate(
            lambda u: self._summed(centre + spread * u), REAL, (low, high), edges, BODY
        )

    def _score(self, z: Array) -> Array:
        (centre, spread), *_ = self.landmarks()
        return (z - centre) / spread

    def _near_others(self, steps: list[float]) -> Array:
        return np.ravel(
            [centre + spread * np.array(steps) for centre, spread in self.landmarks()[1:]]
        )

    def log_kernel(self, z: Array) -> Array:
        return self._quick.log_kernel(self._score(z)) if self._quick else self._summed(z)

    def edges(self) -> Array:
        if self._quick:
            (centre, spread), *_ = self.landmarks()
            return centre + spread * self._quick.edges()
        ladder = first_edges(self.landmarks()[:1], *self.z_limits)
        return np.sort(np.append(ladder, self._near_others([-8, -2, 2, 8])))

    @property
    def noise(self) -> float:  # type: ignore[override]
        return self._quick.noise if self._quick else 0.0

    @quiet
    def _summed(self, z: Array) -> Array:
        weights, centres, spreads = self._seen
        flat, total = np.ravel(z), np.empty(np.size(z))
        for some in slices(len(flat), 50_000 // len(weights)):
            cells = (flat[some, None] - centres) / spreads
            cells *= -0.5 * cells
            # The floor spares exp its slow path for results that underflow.
            total[some] = np.exp(np.maximum(cells, -650, out=cells), out=cells) @ (
                weights / spreads
            )
        logs = np.log(total).reshape(np.shape(z))
        return np.where(logs > np.log((weights / spreads).sum()) - 600, logs, -np.inf)

    def landmarks(self) -> list[Landmark]:
        return self._landmarks

    @lazy
    def _landmarks(self) -> list[Landmark]:
        """The heaviest curve, and then any that the ladders of edges so far could step over."""
        weights, centres, spreads = self._seen
        marks: list[Landmark] = []
        unmarked = np.where(weights > 1e-8, weights, 0)
        while unmarked.any() and len(marks) < _MOST_LANDMARKS:
            next_one = unmarked.argmax()
            marks.append((centres[next_one], spreads[next_one]))
            steps = np.maximum(np.abs(centres - centres[next_one]), spreads[next_one])
            unmarked[spreads > steps / 12] = 0
        return marks

    def closed_peak(self, level: float) -> tuple[float, tuple[float, float]] | None:
        """Curves with one centre, as in a shrinkage prior, make one symmetrical peak."""
        if self.scale is not REAL or np.ptp(self.centres):
            return None
        low, high = self.quantile(np.array([1 - level, 1 + level]) / 2).tolist()
        return float(self.centres[0]), (low, high)

    def cdf_z(self, z: Array) -> Array:
        return self.tails_z(z)[0]

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        scores = np.subtract.outer(z, self.centres) / self.spreads
        below, above = (special.ndtr(side) @ self.weights for side in (scores, -scores))
        return np.minimum(below, 1), np.minimum(above, 1)

    def quantile_z(self, p: Array) -> Array:
        weights, centres, spreads = self._seen
        found = blend_quantiles(weights, centres[None], spreads[None], np.ravel(p))
        return found.reshape(np.shape(p))

    def moments(self) -> Moments:
        if self.scale is not REAL:
            return super().moments()
        first = self.centres[self.weights.argmax()]
        mean = first + self.weights @ (self.centres - first)
        squares = self.spreads**2 + (self.centres - mean) ** 2
        return (
            float(mean) if self._converges(np.sqrt(squares)) else None,
            float(np.sqrt(self.weights @ squares)) if self._converges(squares) else None,
        )

    def _converges(self, terms: Array) -> bool:
        """A moment exists if each deeper shell of the rule adds less to it than the one before."""
        if self.depths is None:
            return True
        terms = self.weights * terms
        inner, outer = (terms @ np.exp(-(((self.depths - at) / 4) ** 2)) for at in (12, 22))
        return bool(outer < 0.6 * inner or terms[self.depths > 20].sum() < 1e-5 * terms.sum())


@quiet
def blend_quantiles(
    weights: Array, centres: Array, spreads: Array, p: Array, tolerance: float = 1e-6
) -> Array:
    """A row for each blend and a column for each p, by Newton's method on the normal score.

    It works in u = arcsinh((x - middle) / unit), where halving the bracket also gets on quickly.
    The error left after a step is about the square of `tolerance`.
    """
    middle = centres[:, weights.argmax(), None]
    squares = spreads**2 + (centres - middle) ** 2
    unit = np.exp(np.log(np.maximum(squares, 1e-300)) @ weights / 2)[:, None]
    centres = ((centres - middle) / unit)[:, None]
    spreads = np.maximum(spreads / unit, 1e-30)[:, None]
    score = special.ndtri(np.clip(p, 1e-300, 1 - 1e-16))
    side = np.where(score > 0, -1.0, 1.0)[:, None]  # work in the tail that keeps its digits
    own = centres + score[:, None] * spreads
    low, high = np.arcsinh(own.min(axis=-1)), np.arcsinh(own.max(axis=-1))
    u = np.arcsinh(own) @ weights
    for _ in range(100):
        scores = (np.sinh(u)[..., None] - centres) / spreads
        reached = side[:, 0] * special.ndtri(np.minimum(special.ndtr(side * scores) @ weights, 1))
        density = (np.exp(-0.5 * np.minimum(scores**2, 1300)) / spreads) @ weights
        miss = reached - score
        low, high = np.where(miss < 0, u, low), np.where(miss < 0, high, u)
        newton = u - miss * np.exp(-0.5 * reached**2) / (density * np.cosh(u))
        settled = (np.abs(miss) < tolerance) | (high - low < 1e-14)
        inside = (newton > low) & (newton < high)
        u = np.where(inside, newton, np.where(settled, u, (low + high) / 2))
        if settled.all():
            break
    return middle + unit * np.sinh(u)
