"""Gauss rules with fixed nodes, for the many integrals that must share them."""

from functools import cache

import numpy as np
from numpy.polynomial import legendre

from bayesdesk.stats.numerics.arrays import Array, quiet

_standard_rule = cache(legendre.leggauss)
_NODES, _WEIGHTS = _standard_rule(10)
# The integral from 1 of each node's Lagrange polynomial, as columns of Legendre coefficients.
_FROM_TOP = legendre.legint(np.linalg.inv(legendre.legvander(_NODES, len(_NODES) - 1)), lbnd=1)


def gauss_legendre(edges: Array, order: int = len(_NODES)) -> tuple[Array, Array]:
    """The composite rule's nodes and weights, with `order` on each panel between sorted edges."""
    nodes, weights = _standard_rule(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (nodes + 1)).ravel(), (half * weights).ravel()


def shares_above(edges: Array, borders: Array) -> Array:
    """Factors for the default rule's weights that integrate only above each border: [node, border].

    In the panel that holds a border, the polynomial through the nodes is integrated from there.
    """
    borders = np.clip(borders, edges[0], edges[-1])
    own = np.minimum(edges.searchsorted(borders, "right"), len(edges) - 1) - 1
    shares = (np.arange(len(edges) - 1)[:, None] > own)[:, None].repeat(len(_NODES), 1) * 1.0
    t = 2 * (borders - edges[own]) / (edges[own + 1] - edges[own]) - 1
    shares[own, :, np.arange(len(own))] = -legendre.legval(t, _FROM_TOP).T / _WEIGHTS
    return shares.reshape(-1, len(own))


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
