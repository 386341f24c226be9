"""A stack of blends of normal curves, one for each value of tau: the closed form's posteriors."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.models.hierarchical.marginals import FarTail, Marginals, OnlyStack, sharpened
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.mesh import Mesh, tabulate
from bayesdesk.stats.numerics.roots import solve_rising
from bayesdesk.stats.numerics.scales import Scale

_FIRST_EDGES = np.array([-24, -11, -5, -2.2, -0.7, 0.7, 2.2, 5, 11, 24])
_MOST_CELLS = 40_000  # at one time, so that they stay in the processor's cache


@dataclass(eq=False)
class Blends(OnlyStack):
    """Each array has a row for each member, and a column for each curve."""

    scale: Scale
    masses: Array
    centres: Array
    variances: Array
    far_tail: FarTail | None = None

    @lazy
    def _sds(self) -> Array:
        return np.sqrt(self.variances)

    @lazy
    def _standard(self) -> tuple[Array, Array]:
        """A centre and a spread for each member, which exist even where its moments do not."""
        heights = self.masses / self._sds
        middle = (heights * self.centres).sum(axis=1, keepdims=True) / heights.sum(axis=1)[:, None]
        squares = np.log(self.variances + (self.centres - middle) ** 2)
        return middle, np.exp((self.masses * squares).sum(axis=1, keepdims=True) / 2)

    def _cdf_z(self, z: Array) -> Array:
        scores = (z[..., None] - self.centres[:, None]) / self._sds[:, None]
        return np.minimum((special.ndtr(scores) @ self.masses[..., None])[..., 0], 1)

    def cdf(self, x: Array) -> Array:
        return self._cdf_z(self.scale.to_z(x))

    def tails(self, x: Array) -> tuple[Array, Array]:
        return sharpened(self.far_tail, self.scale.to_z(x), self.cdf(x), (-np.inf, np.inf))

    @quiet
    def quantile(self, p: Array) -> Array:
        """It lies between the curves' own. Against arcsinh z, a normal score is nearly straight."""
        (middle, unit), score = self._standard, special.ndtri(p)
        each = self.centres[:, None] + score[..., None] * self._sds[:, None]
        ends = (np.arcsinh((end - middle) / unit) for end in (each.min(axis=2), each.max(axis=2)))

        def excess(u: Array) -> Array:
            cdf = np.clip(self._cdf_z(middle + unit * np.sinh(u)), 1e-17, 1 - 1e-16)
            return np.arcsinh(special.ndtri(cdf)) - np.arcsinh(score)

        return self.scale.to_x(middle + unit * np.sinh(solve_rising(excess, *ends)))

    @quiet
    def tabulated(self) -> Marginals:
        """From its own centre and in its own spread, every member has much the same shape."""
        middle, unit = self._standard
        centres, rates = (self.centres - middle) / unit, -(unit**2) / (2 * self.variances)
        heights = self.masses / self._sds

        def log_f(u: Array) -> Array:
            found = np.empty((len(centres), len(u)))
            step = max(_MOST_CELLS // (len(u) * centres.shape[1]), 1)
            for start in range(0, len(centres), step):
                rows = slice(start, start + step)
                cells = u - centres[rows, :, None]
                cells *= cells
                cells *= rates[rows, :, None]
                np.exp(np.maximum(cells, -600, out=cells), out=cells)
                found[rows] = (heights[rows, None] @ cells)[:, 0]
            return np.log(found)

        line, density = tabulate(log_f, Mesh(_FIRST_EDGES))
        return Marginals(self.scale, line, density, centre=middle, spread=unit)
