"""Fixed Gauss–Legendre nodes, for integrals that many outcomes must share."""

from functools import lru_cache

import numpy as np
from numpy.polynomial import legendre

from bayesdesk.stats.distributions.distribution import Distribution, Points, Simple
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import Scale

_NODES, _WEIGHTS = legendre.leggauss(10)
# The integral from 1 of each node's Lagrange polynomial, as columns of Legendre coefficients.
_FROM_TOP = legendre.legint(np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1)), lbnd=1)
_FAR = 1e7  # on the working scale; only a shape below 1e-5 leaves any mass beyond
_LOG_TINY = -690.0


def gauss_legendre(edges: Array) -> tuple[Array, Array]:
    """Nodes and weights for integrating from the first edge to the last."""
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (_NODES + 1)).ravel(), (half * _WEIGHTS).ravel()


def shares_above(edges: Array, borders: Array) -> Array:
    """Factors for those weights that integrate only above each border, by [node, border].

    In the panel that holds a border, the polynomial through the nodes is integrated from there.
    """
    borders = np.clip(borders, edges[0], edges[-1])
    own = np.minimum(edges.searchsorted(borders, "right"), len(edges) - 1) - 1
    shares = (np.arange(len(edges) - 1)[:, None] > own)[:, None].repeat(len(_NODES), 1) * 1.0
    t = 2 * (borders - edges[own]) / (edges[own + 1] - edges[own]) - 1
    shares[own, :, np.arange(len(own))] = -legendre.legval(t, _FROM_TOP).T / _WEIGHTS
    return shares.reshape(-1, len(own))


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


@quiet
def golub_welsch(z: Array, weights: Array, count: int) -> tuple[Array, Array]:
    """For each row of weighted values, a Gauss rule of so few nodes (Golub and Welsch).

    It is made for asinh of the standardised value, so that long tails do not take all the nodes.
    """
    if z.shape[1] <= count:
        return z, weights
    centre = (weights * z).sum(axis=1, keepdims=True)
    spread = 2 * np.sqrt((weights * (z - centre) ** 2).sum(axis=1, keepdims=True)) + 1e-12
    u, jacobi = np.arcsinh((z - centre) / spread), np.zeros((len(z), count + 1, count + 1))
    before, now = np.zeros(z.shape), np.sqrt(weights)
    for k in range(count):  # the recurrence of the polynomials that these weights make orthogonal
        jacobi[:, k, k] = (u * now * now).sum(axis=1)
        after = (u - jacobi[:, k, k, None]) * now - jacobi[:, k, k - 1, None] * before
        jacobi[:, k + 1, k] = np.sqrt((after * after).sum(axis=1))
        before, now = now, after / (jacobi[:, k + 1, k, None] + 1e-200)
    nodes, vectors = np.linalg.eigh(jacobi[:, :count, :count])
    ends = z.min(axis=1, keepdims=True), z.max(axis=1, keepdims=True)
    return np.clip(centre + spread * np.sinh(nodes), *ends), vectors[:, 0] ** 2
