"""The quick way for flat and normal beliefs: given the SD, each mean is exactly normal.

So its posterior is a blend of normal curves, one for each node of a rule over the SD's posterior.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial import legendre
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.averaging import log_average
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.models.normal.sd_likelihood import LOG_SD_LIMIT
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

# The centre and spread of the normal curve at each log SD.
Conditional = Callable[[Array], tuple[Array, Array]]

_LEFT_OUT = 1e-14  # the probability of a panel of the SD's table that the rule may ignore
_SMALL_TAIL = 1e-4


@cache
def _rule() -> tuple[Array, Array]:
    return legendre.leggauss(72)


def normal_blend(sd: Continuous, conditional: Conditional) -> "NormalBlend | None":
    """None if the rule is too coarse, as for two or three patients or a sharp conflict."""
    if sd.scale is not POSITIVE:
        return None
    table = sd.table
    kept = table.nodes[table.masses > _LEFT_OUT]
    nodes, weights = _rule()
    half = (kept[-1, -1] - kept[0, 0]) / 2
    z = kept[0, 0] + half * (nodes + 1)
    weights = half * weights * np.exp(sd.log_density_z(z))
    blend = NormalBlend(sd, conditional, weights, *np.broadcast_arrays(*conditional(z), z)[:2])
    # Neighbouring curves must overlap well, wherever they hold probability or variance.
    shifts = np.abs(np.diff(blend.centres)) / blend.spreads[1:]
    apart = ~(shifts + 3 * np.abs(np.diff(np.log(blend.spreads))) < 0.55)
    matter = weights * (1 + blend.variances / (weights @ blend.variances))
    sound = abs(weights.sum() - 1) < 1e-9 and matter[1:][apart].sum() + matter[-1] < 1e-9
    return blend if sound else None


@frozen
class NormalBlend(Continuous):
    sd: Continuous
    conditional: Conditional
    weights: Array
    centres: Array
    spreads: Array
    scale = REAL
    log_mass = HALF_LOG_TWO_PI

    @lazy
    def _mean(self) -> float:
        first = self.centres[0]
        return first + self.weights @ (self.centres - first)

    @lazy
    def variances(self) -> Array:
        """Of each curve, about the mean of them all."""
        return self.spreads**2 + (self.centres - self._mean) ** 2

    def moments(self) -> tuple[float, float]:
        return float(self._mean), float(np.sqrt(self.weights @ self.variances))

    def landmarks(self) -> list[Landmark]:
        return [self.moments()]

    @quiet
    def log_kernel(self, z: Array) -> Array:
        scores = np.subtract.outer(z, self.centres) / self.spreads
        # The floor spares exp its slow path for results that underflow.
        heights = np.exp(-0.5 * np.minimum(scores * scores, 1300))
        logs = np.log(heights @ (self.weights / self.spreads))
        return np.where(logs > self._faintest, logs, -np.inf)

    @lazy
    def _faintest(self) -> float:
        return np.log((self.weights / self.spreads).sum()) - 600

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        scores = np.subtract.outer(z, self.centres) / self.spreads
        below = np.minimum(special.ndtr(scores) @ self.weights, 1)
        above = 1 - below
        small = np.minimum(below, above) < _SMALL_TAIL
        if small.any():
            is_below = (below < above)[small]
            tail = self._far_tails(z[small, None], np.where(is_below, 1, -1)[:, None])
            below[small] = np.where(is_below, tail, 1 - tail)
            above[small] = np.where(is_below, 1 - tail, tail)
        return below, above

    def _far_tails(self, x: Array, side: Array) -> Array:
        """These come from SDs beyond the rule, so each has an integral of its own."""

        def log_f(place: Place, rows: Array) -> Array:
            centre, spread = self.conditional(np.clip(place.value, -LOG_SD_LIMIT, LOG_SD_LIMIT))
            return special.log_ndtr(side[rows] * (x[rows] - centre) / spread)

        return np.exp(log_average(self.sd, POSITIVE, log_f, len(x), []))
