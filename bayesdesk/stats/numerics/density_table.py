"""A density that has been integrated: its normalising constant, CDF and quantiles."""

import math

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.chebyshev import (
    DEGREE,
    NODES,
    TO_COEFFICIENTS,
    WEIGHTS,
    chebyshev_sum,
)

# From a panel's heights to the coefficients of its antiderivative.
_TO_AREA = TO_COEFFICIENTS @ chebyshev.chebint(np.eye(DEGREE + 1), lbnd=-1, axis=1)
_AREA_AT_NODES = _TO_AREA @ chebyshev.chebvander(NODES, DEGREE + 1).T
# To the coefficients of the area, the height and the slope, side by side.
_TO_DERIVATIVES = np.hstack(
    [np.pad(chebyshev.chebder(_TO_AREA, order, axis=1), ((0, 0), (0, order))) for order in range(3)]
)
_CELLS = 48  # to a panel, in the first search for a quantile
_AREA_AT_CELLS = _TO_AREA @ chebyshev.chebvander(np.linspace(-1, 1, _CELLS + 1), DEGREE + 1).T


@frozen
class DensityTable:
    """The CDF and quantiles of a stack of densities, from a polynomial on each of their panels.

    The panels are in order of member. Probabilities are good to about 1e-11, absolutely.
    """

    stacked: bool
    member: Array
    left: Array
    half_width: Array
    heights: Array  # at the nodes, scaled so that heights @ WEIGHTS is the panel's probability
    log_masses: Array  # of each member: -inf if it has none, +inf if the integral diverges

    @property
    def log_mass(self) -> Number:
        return self.log_masses[:, None] if self.stacked else self.log_masses[0]

    @lazy
    def nodes(self) -> Array:
        return self.left[:, None] + self.half_width[:, None] * (NODES + 1)

    @lazy
    def weights(self) -> Array:
        """Σ weights · g(nodes) is the expectation of a smooth g."""
        return self.heights * WEIGHTS

    @lazy
    def masses(self) -> Array:
        return self.heights @ WEIGHTS

    @lazy
    def cdf_at_nodes(self) -> Array:
        return (self._before - self.member)[:, None] + self.heights @ _AREA_AT_NODES

    @lazy
    def _before(self) -> Array:
        """Probability in earlier panels. Member m runs from m to m + 1."""
        return self.masses.cumsum() - self.masses

    @lazy
    def _areas(self) -> Array:
        return self.heights @ _TO_AREA

    @lazy
    def _members(self) -> Number:
        return np.arange(len(self.log_masses))[:, None] if self.stacked else 0

    @lazy
    def _first(self) -> Number:
        return self.member.searchsorted(self._members) if self.stacked else 0

    @lazy
    def _undefined(self) -> Number:
        """Added to results: NaN for a member that is not a distribution, else 0."""
        if not self.stacked:
            return 0.0 if math.isfinite(self.log_mass) else np.nan
        return np.where(np.isfinite(self.log_mass), 0.0, np.nan)

    def cdf(self, z: Array) -> Array:
        if self.stacked:
            z = np.minimum(np.maximum(z, -1e300), 1e300)
            # Complex numbers sort by real part and then imaginary: by member and then position.
            after = (self.member + 1j * self.left).searchsorted(self._members + 1j * z, "right")
            panel = np.maximum(after - 1, self._first)
        else:
            panel = self.left[1:].searchsorted(z, "right")
        width = self.half_width[panel]
        t = np.minimum(np.maximum(z - self.left[panel], 0), 2 * width) / width - 1
        total = self._before[panel] - self._members + chebyshev_sum(self._areas, panel, t)
        return np.minimum(np.maximum(total, 0), 1) + self._undefined

    @quiet
    def quantile(self, p: Array) -> Array:
        """By interpolation between even steps across its panel, and one step of Halley's method."""
        target = self._members + p
        panel = np.maximum(self._before.searchsorted(target) - 1, self._first).ravel()
        heights, rows = self.heights.take(panel, axis=0), np.arange(len(panel), dtype=float)
        wanted = np.minimum(target.ravel() - self._before[panel], self.masses[panel])
        areas = (heights @ _AREA_AT_CELLS + rows[:, None]).ravel()  # end to end, in rising order
        cells = np.interp(wanted + rows, areas, np.arange(len(areas), dtype=float))
        t = np.minimum(np.maximum((cells - rows * (_CELLS + 1)) * (2 / _CELLS) - 1, -1), 1)
        terms = np.cos(np.arccos(t)[:, None, None] * np.arange(DEGREE + 2.0)[:, None])
        found = (heights @ _TO_DERIVATIVES).reshape(-1, 3, DEGREE + 2) @ terms
        short, height, slope = wanted - found[:, 0, 0], found[:, 1, 0], found[:, 2, 0]
        step = short / (height + short * slope / (height + height))
        # Where the density all but vanishes, the step may be wild.
        t = np.minimum(np.maximum(np.where(np.abs(step) < 1 / _CELLS, t + step, t), -1), 1)
        z = self.left[panel] + self.half_width[panel] * (t + 1)
        return z.reshape(target.shape) + self._undefined
