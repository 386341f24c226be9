"""The posterior predictive of a mean under any priors, as a mixture of normals over a grid.

Given a mean and the SD the future is normal, so there is a component for each node of a grid over
their posterior. The other mean is integrated out once at each node, not at every future value.
"""

from collections.abc import Callable
from dataclasses import field
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.averaging import log_density
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.distribution import (
    Continuous,
    Distribution,
    Moments,
    Points,
    both_tails,
)
from bayesdesk.stats.distributions.normal_mixture import NormalMixture
from bayesdesk.stats.distributions.outlines import distinct, outline
from bayesdesk.stats.models.normal.marginal_likelihood import NormalModel
from bayesdesk.stats.numerics.arrays import Array, log_sum
from bayesdesk.stats.numerics.chebyshev import NODES, TO_COEFFICIENTS
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre
from bayesdesk.stats.numerics.interpolation import LazyInterpolant
from bayesdesk.stats.numerics.nested_quadrature import Place
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

_LEFT_OUT = 1e-13  # the probability of a part of the grid that may be ignored
_SD_NODES = (24, 32, 44, 64, 96)  # tried in turn, until the rule passes its check
_PIECE_NODES = 16  # to a piece, which is at most four SDs of the narrowest component
_MOST_PIECES = 1500  # bounds the work; past it the prediction is integrated point by point


def grid_prediction(
    model: NormalModel, name: str, n: float, mean: Distribution, exact: Callable[[], Distribution]
) -> Continuous | None:
    """The mean of n new patients, or None if no grid of a workable size resolves it.

    `mean` is their group's posterior. `exact` is the slow way, which far tails still need.
    """
    sd = model.sd_distribution
    if not isinstance(mean, Continuous) or not (rule := _sd_rule(sd)):
        return None
    z, sd_weights = rule
    table = mean.table
    kept = table.masses > _LEFT_OUT
    x = mean.scale.to_x(table.nodes[kept])

    # The probability of each SD at each value of the mean, with axes: panel, node, SD.
    given = {name: Place(x.reshape(-1, 1)), "sd": Place(z[None, :])}
    logs = _log_sd_prior(model, z, sd_weights) + model.without(name).log_total(given)
    chances = np.nan_to_num(np.exp(logs - log_sum(logs))).reshape(*x.shape, -1)
    heights = table.heights[kept][:, :, None] * chances
    coefficients = np.einsum("pns,nc->pcs", heights, TO_COEFFICIENTS)
    # The grid must give the SD's own posterior back, and be smooth within each panel.
    miss = np.abs(np.einsum("pn,pns->s", table.weights[kept], chances) - sd_weights).sum()
    if not (miss < 2e-7 and np.abs(coefficients[:, -2:]).sum() < 1e-5):
        return None

    # Cut each panel into pieces across which its narrowest curve is smooth.
    noise = np.exp(z) / n**0.5
    narrowest = np.where(heights.max(axis=1) > _LEFT_OUT, noise, np.inf).min(axis=1)
    pieces = np.maximum(np.ceil((x[:, -1] - x[:, 0]) / (4 * narrowest)), 1)
    if not pieces.sum() <= _MOST_PIECES:
        return None
    centres, weights = [], []
    for nodes, series, count in zip(table.nodes[kept], coefficients, pieces, strict=True):
        t, widths = gauss_legendre(np.linspace(-1, 1, int(count) + 1), _PIECE_NODES)
        centres.append(mean.scale.to_x(np.interp(t, NODES[[0, -1]], nodes[[0, -1]])))
        weights.append(widths[:, None] * (chebyshev.chebvander(t, len(NODES) - 1) @ series))
    grid = np.concatenate(weights)  # a row for each centre, a column for each SD
    row, column = (grid > _LEFT_OUT / 1e4).nonzero()
    mixture = NormalMixture(REAL, grid[row, column], np.concatenate(centres)[row], noise[column])
    typical = noise[sd_weights.argmax()]
    places = [outline(mean, REAL), *model.landmarks(name, {})]
    marks = distinct([(at, np.hypot(spread, typical)) for at, spread in filter(None, places)])
    smooth = LazyInterpolant(mixture.summed_log_kernel, marks)
    return _FromGrid(REAL, smooth, marks, mean=lambda: mean, model=model, n=n, exact=cache(exact))


def _sd_rule(sd: Distribution) -> tuple[Array, Array] | None:
    """Log SDs, and the posterior probability that each stands for."""
    if isinstance(sd, Points):
        return (np.log(sd.values), sd.weights) if sd.values.min() > 0 else None
    if not isinstance(sd, Continuous) or sd.scale is not POSITIVE or not sd.proper:
        return None
    z, weights = sd.table.nodes.ravel(), sd.table.weights.ravel()
    inside = (weights.cumsum() > _LEFT_OUT) & (weights[::-1].cumsum()[::-1] > _LEFT_OUT)
    ends = z[inside][[0, -1]]
    for count in _SD_NODES:
        z, weights = gauss_legendre(ends, count)
        weights = weights * np.exp(sd.log_density_z(z))
        # A normal curve must also change little from one SD to the next.
        if abs(weights.sum() - 1) < 1e-8 and weights[1:][np.diff(z) > 0.35].sum() < 1e-9:
            return z, weights
    return None


def _log_sd_prior(model: NormalModel, z: Array, sd_weights: Array) -> Array:
    """The weight of each SD before the means are heard: belief × scatter × the node's width."""
    belief, posterior = model.sd.belief, model.sd_distribution
    if isinstance(belief, Points):
        return belief.log_weights + model.sd.within.log_kernel(z)
    assert isinstance(belief, Continuous) and isinstance(posterior, Continuous)
    log_widths = np.log(sd_weights) - posterior.log_density_z(z)
    return log_widths + log_density(belief, POSITIVE, z) + model.sd.within.log_kernel(z)


@frozen
class Future(ComputedDensity):
    """The mean of n new patients. Its moments follow from those of their group's mean and SD."""

    mean: Callable[[], Distribution] = field(kw_only=True)
    model: NormalModel = field(kw_only=True)
    n: float = field(kw_only=True)

    def moments(self) -> Moments:
        """The variance is the mean's own, plus E[SD²] / n."""
        model = self.model
        mean, spread = self.mean().moments()
        sd, sd_spread = (model.sd_distribution if model.groups else model.sd.belief).moments()
        if mean is None or sd is None:
            return None, None
        if spread is None or sd_spread is None:
            return mean, None
        return mean, float(np.hypot(spread, np.hypot(sd, sd_spread) / self.n**0.5))


@frozen
class _FromGrid(Future):
    """A prediction whose body comes from the grid, and whose far tails are integrated in full."""

    exact: Callable[[], Distribution] = field(kw_only=True)

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        return both_tails(z, self.cdf_z(z), self._far_tails)

    def _far_tails(self, z: Array, is_below: Array, members: Array) -> Array:
        """Each small tail from the full integral, since the grid leaves them out."""
        return np.where(is_below, *self.exact().tails(z))
