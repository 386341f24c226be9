"""Chebyshev panels that a whole stack of densities shares, so that sums are matrix products.

Each density is both integrated and interpolated on them, so both of its errors are checked.
"""

from collections.abc import Callable

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import SIZE, WEIGHTS, nodes_between, truncation_error
from bayesdesk.stats.numerics.interpolation import distinct_edges
from bayesdesk.stats.numerics.refinement import NOTHING, Cuts, Panels, further_edges, refine

# On the last coefficients. Both are checked by the meta-analysis tests, against brute force.
_LOG_TOLERANCE = 2e-6  # of a log density
_DENSITY_TOLERANCE = 3e-3  # of a density that is only read through its log, on finer panels
_FOLLOWED = 6e-13  # a mesh is extended while the height × width at its end is above this
_DROPPED = 1e-16  # and its outer panels are dropped if their probability is below this
_MOST_PANELS = 250  # more would only chase rounding noise


@frozen
class Mesh:
    """Panels side by side, which may be extended as far as the bounds."""

    edges: Array
    bounds: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def within(cls, edges: Array, bounds: tuple[float, float] = (-np.inf, np.inf)) -> "Mesh":
        """From any first guess at the edges."""
        return cls(distinct_edges(edges, bounds, np.ptp(edges)), bounds)

    @lazy
    def halves(self) -> Array:
        return (self.edges[1:] - self.edges[:-1]) / 2

    @lazy
    def nodes(self) -> Array:
        return nodes_between(self.edges[:-1], self.edges[1:]).ravel()

    @lazy
    def weights(self) -> Array:
        return (self.halves[:, None] * WEIGHTS).ravel()

    def cuts(self, density: Array, errors: Array, slack: float = 1) -> Cuts:
        """The next round of refinement, for these densities: a row at the nodes for each member.

        `errors` is their truncation error on each panel, as a multiple of what is allowed. `slack`
        multiplies all that is allowed.
        """
        halves = self.halves
        shares = density.reshape(len(density), -1, SIZE) @ WEIGHTS * halves
        # Faint panels may be rougher, but not in full proportion: the tails keep some digits.
        root = np.sqrt(shares)
        log_errors = np.minimum(truncation_error(np.log(density + 1e-300)), 1)
        excess = np.maximum(errors * halves / (root + 1e-7), log_errors * root / _LOG_TOLERANCE)
        excess = excess.max(axis=0) / slack
        excess[(halves < 1e-13 * np.abs(self.edges[1:])) | (len(halves) >= _MOST_PANELS)] = 0
        parts = np.where(excess > 2e4, 4, np.where(excess > 1, 2, 1))  # quarters save a round
        highest = np.log(density.max(axis=0) + 1e-300).reshape(-1, SIZE)
        below, above = further_edges(self.edges, highest, self.bounds, np.log(_FOLLOWED))
        kept = ((shares.max(axis=0) > _DROPPED) | (parts > 1)).nonzero()[0]
        parts[: 0 if len(below) else kept[0]] = 0
        parts[len(parts) if len(above) else kept[-1] + 1 :] = 0
        return Cuts(parts, below, above)

    def refined(self, cuts: Cuts) -> "Mesh":
        """Itself, if no cut is needed."""
        if not cuts.needed:
            return self
        left, right, _, _ = cuts.apply(self.edges[:-1], self.edges[1:])
        return Mesh(np.append(left, right[-1]), self.bounds)


@quiet
def tabulate(log_f: Callable[[Array], Array], mesh: Mesh, slack: float = 1) -> tuple[Mesh, Array]:
    """A mesh that resolves every row of exp(log_f), and the density of each at its nodes."""

    def sample(member: Array, left: Array, right: Array) -> Panels:
        """The errors are measured later, when the densities have been normalised."""
        logs = np.fmax(log_f(nodes_between(left, right).ravel()), NOTHING)
        logs = logs.reshape(len(logs), -1, SIZE).swapaxes(0, 1)
        return Panels(member, left, right, logs, logs.max(axis=2), np.zeros(len(left)))

    def densities(panels: Panels) -> tuple[Mesh, Array]:
        found = Mesh(panels.edges, mesh.bounds)
        logs = (panels.logs - panels.peak.max(axis=0)[:, None]).swapaxes(0, 1)
        density = np.exp(np.maximum(logs.reshape(len(logs), -1), -650))
        return found, density / (density @ found.weights)[:, None]

    def choose_cuts(panels: Panels) -> Cuts:
        found, density = densities(panels)
        return found.cuts(density, truncation_error(density) / _DENSITY_TOLERANCE, slack)

    first = sample(np.zeros(len(mesh.halves), int), mesh.edges[:-1], mesh.edges[1:])
    return densities(refine(sample, first, choose_cuts, 4 * _MOST_PANELS))
