"""A prior on fixed quadrature nodes, so that thousands of outcomes can share one integral."""

from functools import lru_cache

import numpy as np

from bayesdesk.stats.distributions.averaging import log_density
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points, Simple
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre
from bayesdesk.stats.numerics.scales import Scale

_FAR = 1e7  # on the working scale; only a shape below 1e-5 leaves any mass beyond
_LOG_TINY = -690.0  # 1e-300, below which a weight would underflow


@quiet
def log_prior(belief: Distribution, scale: Scale, z: Array) -> Array:
    """The log density on a working scale, at any z, of a belief that has no exact values."""
    found = []
    for log_weight, curve, _ in belief.leaves():
        assert isinstance(curve, Continuous)
        (lower, upper), logs = scale.to_z(np.array(curve.limits)), log_density(curve, scale, z)
        is_inside = (z >= lower) & (z <= upper) & (logs < np.inf)
        found.append(np.where(is_inside, log_weight + logs, -np.inf))
    return np.asarray(np.logaddexp.reduce(found))


@lru_cache(maxsize=64)  # it is asked again at each of hundreds of nodes
@quiet
def landmarks_of(belief: Distribution, scale: Scale) -> Array:
    """Where a belief changes, on the working scale of `scale`."""
    return np.concatenate([_landmarks(leaf.distribution, scale) for leaf in belief.leaves()])


def _landmarks(belief: Simple, scale: Scale) -> Array:
    if isinstance(belief, Points):
        return scale.to_z(belief.values)
    if not belief.landmarks():
        return np.empty(0)
    return belief.scale.convert(np.clip(belief.edges(), -_FAR, _FAR), scale)


@quiet
def weighted_values(belief: Distribution, scale: Scale, cuts: Array) -> tuple[Array, Array]:
    """A belief as values on the working scale of `scale`, and the log of each one's weight.

    `cuts` must resolve whatever is to be averaged over it, and reach as far as that does.
    """
    rules = [(weight, *_rule(part, scale, cuts)) for weight, part, _ in belief.leaves()]
    return np.hstack([z for _, z, _ in rules]), np.hstack([w + logs for w, _, logs in rules])


def _rule(belief: Simple, scale: Scale, cuts: Array) -> tuple[Array, Array]:
    if isinstance(belief, Points):
        return np.clip(scale.to_z(belief.values), -_FAR, _FAR), belief.log_weights
    edges = np.append(landmarks_of(belief, belief.scale), scale.convert(cuts, belief.scale))
    edges = np.clip(edges[~np.isnan(edges)], *np.clip(belief.z_limits, -_FAR, _FAR))
    z, weights = gauss_legendre(np.unique(edges))
    logs = np.log(weights) + belief.log_kernel(z) - (belief.log_mass if belief.proper else 0)
    kept = logs > _LOG_TINY
    return np.clip(belief.scale.convert(z[kept], scale), -_FAR, _FAR), logs[kept]
