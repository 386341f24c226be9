"""A costly density, sampled once and then read from Chebyshev polynomials of its logarithm."""

from collections.abc import Callable

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Bounded
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import FRACTIONS, PiecewiseChebyshev, nodes_between
from bayesdesk.stats.numerics.interpolation import DEEP, fit_errors, interpolate_log_density
from bayesdesk.stats.numerics.quadrature import Landmark, first_edges
from bayesdesk.stats.numerics.scales import Scale

_CLIFF = 1e15  # the slope past an end where the mass has already stopped
_QUARTERS = np.arange(4) / 4


@frozen
class InterpolatedDensity(Bounded):
    """A piecewise polynomial log density. Beyond its panels, it carries on in a straight line."""

    scale: Scale
    bounds: tuple[float, float]  # on the working scale
    cuts: Array  # the edges of the panels
    logs: Array  # at each panel's nodes
    rough: Array  # panels that no polynomial fits; they hold no mass to speak of
    plain: Array  # panels whose polynomial is of the density, because that falls to 0 in them
    log_f: Callable[[Array], Array] | None  # the log kernel, if it can be followed further out
    noise = 2e-6

    @lazy
    def deep(self) -> "InterpolatedDensity":
        if self.log_f is None:
            return self
        return interpolate(self.log_f, self.scale, self.bounds, self.cuts, DEEP) or self

    @lazy
    def nodes(self) -> Array:
        return nodes_between(self.cuts[:-1], self.cuts[1:])

    @lazy
    def _peaks(self) -> Array:
        return self.logs.max(axis=1)

    @lazy
    def _polynomials(self) -> PiecewiseChebyshev:
        """Each is measured from its panel's peak, to keep digits."""
        logs = self.logs - self._peaks[:, None]
        values = np.where(self.plain[:, None], np.exp(logs), logs)
        return PiecewiseChebyshev.through(self.cuts, np.where(self.rough[:, None], 0.0, values))

    @lazy
    def end_slopes(self) -> tuple[float, float]:
        """How fast the log density falls, outwards from each end."""
        widths = np.diff(self.cuts)

        def fall(panel: int, end: int, inner: int) -> float:
            rise = self.logs.item(panel, inner) - self.logs.item(panel, end)
            slope = rise / (widths[panel] * FRACTIONS[4])
            # Exactly 1 is the border between a density that is infinite at 0 and one that vanishes.
            return 1.0 if abs(slope - 1) < 1e-5 else slope if 0 < slope < _CLIFF else _CLIFF

        return fall(0, 0, 4), fall(-1, -1, -5)

    @quiet
    def log_kernel(self, z: Array) -> Array:
        panel, logs = self._polynomials.panel_of(z), self._polynomials(z)
        if np.count_nonzero(self.plain):
            logs = np.where(self.plain[panel], np.log(np.maximum(logs, 0)), logs)
        logs = logs + self._peaks[panel]
        if np.count_nonzero(rough := self.rough[panel]):
            floor = self._peaks.max() - 1e6
            straight = np.interp(z, self.nodes.ravel(), np.maximum(self.logs.ravel(), floor))
            logs = np.where(rough, np.where(straight > floor, straight, -np.inf), logs)
        beyond = z - np.minimum(np.maximum(z, self.cuts[0]), self.cuts[-1])
        if np.count_nonzero(beyond):
            logs = logs - np.maximum(-beyond * self.end_slopes[0], beyond * self.end_slopes[1])
        return np.where(logs > -1e150, logs, -np.inf)

    def landmarks(self) -> list[Landmark]:
        z, logs = self.nodes.ravel(), self.logs.ravel()
        top = logs.argmax()
        near = (logs > logs[top] - 2).nonzero()[0]
        return [(z[top], (z[min(near[-1] + 1, len(z) - 1)] - z[max(near[0] - 1, 0)]) / 5)]

    def edges(self) -> Array:
        """A density is less smooth than its log, so its integral starts from quarter panels."""
        cuts, ladder = self.cuts, first_edges(self.landmarks(), *self.bounds)
        outside = ladder[(ladder <= cuts[0]) | (ladder >= cuts[-1])]
        quarters = cuts[:-1, None] + np.diff(cuts)[:, None] * _QUARTERS
        return np.sort(np.concatenate([outside, quarters.ravel(), cuts[-1:]]))


@quiet
def interpolate(
    log_f: Callable[[Array], Array],
    scale: Scale,
    bounds: tuple[float, float],
    edges: Array,
    depth: float,
) -> InterpolatedDensity | None:
    """The distribution with this log kernel, by `interpolate_log_density`; None without mass."""
    panels = interpolate_log_density(log_f, bounds, edges, depth)
    if panels is None:
        return None
    error, plain = fit_errors(panels.logs, panels.peak, depth)
    rough, further = error > 1e-2, log_f if depth < DEEP else None
    return InterpolatedDensity(scale, bounds, panels.edges, panels.logs, rough, plain, further)
