"""The composite Gauss–Legendre rule, for fixed nodes that many integrands share."""

from functools import cache

import numpy as np
from numpy.polynomial import legendre

from bayesdesk.stats.numerics.arrays import Array

_standard_rule = cache(legendre.leggauss)


def gauss_legendre(edges: Array, order: int) -> tuple[Array, Array]:
    """The nodes and weights, with `order` of them on each panel between the sorted edges."""
    nodes, weights = _standard_rule(order)
    half = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()
