"""Chebyshev panels that a whole stack of densities shares, so that sums are matrix products."""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.chebyshev import FRACTIONS, SIZE, WEIGHTS, truncation_error

NOTHING = -1e290  # the log density where there is none

_LOG_TOLERANCE = 2e-6  # on the last coefficients of a log density
_FOLLOWED = 3e-13  # a line is extended while its end has more probability than this
_DROPPED = 1e-16
_MOST_PANELS = 250  # ends the splitting of a function that is only rounding noise


@frozen
class Mesh:
    edges: Array
    bounds: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def within(cls, edges: Array, bounds: tuple[float, float] = (-np.inf, np.inf)) -> "Mesh":
        """From any first guess at the edges."""
        kept = np.array(sorted({*np.minimum(np.maximum(edges, bounds[0]), bounds[1]).tolist()}))
        if len(kept) < 2:  # the guess lies wholly beyond a bound
            kept = np.unique(np.clip(kept[0] + np.ptp(edges) * np.array([-1, 0, 1]), *bounds))
        return cls(kept, bounds)

    @lazy
    def halves(self) -> Array:
        return (self.edges[1:] - self.edges[:-1]) / 2

    @lazy
    def nodes(self) -> Array:
        return (self.edges[:-1, None] + 2 * self.halves[:, None] * FRACTIONS).ravel()

    @lazy
    def weights(self) -> Array:
        return (self.halves[:, None] * WEIGHTS).ravel()

    def improved(self, density: Array, errors: Array, slack: float = 1) -> "Mesh | None":
        """With rough panels split and open ends extended; None if there is nothing to improve.

        `density` has a row for each member, and `errors` is its roughness on each panel, as a
        multiple of what is allowed. `slack` multiplies all that is allowed.
        """
        edges, halves = self.edges, self.halves
        heights = density.reshape(len(density), -1, SIZE) * halves[:, None]
        shares = heights @ WEIGHTS
        # Faint panels may be rougher, but not in full proportion: the tails keep some digits.
        allowed = np.sqrt(shares) + 1e-7
        excess = errors * halves / allowed
        log_errors = np.minimum(truncation_error(np.log(density + 1e-300)), 1)
        excess = (
            np.maximum(excess, log_errors * np.sqrt(shares) / _LOG_TOLERANCE).max(axis=0) / slack
        )
        excess[halves < 1e-13 * np.abs(edges[1:])] = 0
        rough = (excess > 1) & (len(halves) < _MOST_PANELS)
        left = heights[:, 0, 0].max() > _FOLLOWED and edges[0] > self.bounds[0]
        right = heights[:, -1, -1].max() > _FOLLOWED and edges[-1] < self.bounds[1]
        if not (left or right or rough.any()):
            return None
        kept = (shares.max(axis=0) > _DROPPED).nonzero()[0]
        found = [edges[kept[0] : kept[-1] + 2]]
        for panel in rough.nonzero()[0]:
            parts = 4 if excess[panel] > 2e4 else 2
            found.append(edges[panel] + 2 * halves[panel] * np.arange(1, parts) / parts)
        if left:
            found.append(edges[0] - halves[0] * np.array([4, 14]))
        if right:
            found.append(edges[-1] + halves[-1] * np.array([4, 14]))
        return Mesh.within(np.concatenate(found), self.bounds)


def ladder(centre: float, narrowest: float, low: float, high: float) -> Array:
    """Edges around a peak with this SD, that step outwards until they pass `low` and `high`."""
    rungs = narrowest * 2 * 2.6 ** np.arange(60)
    down, up = (rungs[: rungs.searchsorted(reach) + 1] for reach in (centre - low, high - centre))
    return centre + np.concatenate([-down[::-1], up])
