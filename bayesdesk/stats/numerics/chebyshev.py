"""Chebyshev interpolation on panels: the one basis of every integral and interpolant.

A function is known by its values at the 17 Chebyshev points of each panel. Integrating the
polynomial through them is the Clenshaw–Curtis rule, and its last two coefficients estimate its
error.
"""

from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array

DEGREE = 16
SIZE = DEGREE + 1
# From -1 to 1. They include both ends, so a peak cannot hide between two panels.
NODES = chebyshev.chebpts2(SIZE)
# The same from 0 to 1, and just inside, since a density may jump or be infinite at an edge.
FRACTIONS = np.clip((NODES + 1) / 2, 1e-13, 1 - 1e-13)
TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(NODES, DEGREE)).T
WEIGHTS = TO_COEFFICIENTS @ chebyshev.chebval(1, chebyshev.chebint(np.eye(SIZE), lbnd=-1))
LAST_COEFFICIENTS = TO_COEFFICIENTS[:, -2:].copy()


def nodes_between(left: Array, right: Array) -> Array:
    """A row of nodes for each panel."""
    return left[:, None] + (right - left)[:, None] * FRACTIONS


def truncation_error(values: Array) -> Array:
    """|c₁₅| + |c₁₆| on each panel. The last axis runs through the nodes of one or more panels."""
    last = np.abs(values.reshape(-1, SIZE) @ LAST_COEFFICIENTS)
    return (last[:, 0] + last[:, 1]).reshape(*values.shape[:-1], -1)


def interpolation_matrix(t: Array, size: int = SIZE) -> Array:
    """Row i gives a polynomial at t[i], from its values at so many Chebyshev points."""
    angles = np.arccos(np.minimum(np.maximum(t, -1), 1))
    return np.cos(angles[..., None] * np.arange(size)) @ _to_coefficients(size)


@cache
def _to_coefficients(size: int) -> Array:
    return np.linalg.inv(chebyshev.chebvander(chebyshev.chebpts2(size), size - 1))


def chebyshev_sum(coefficients: Array, row: Array, t: Array) -> Array:
    """Σ coefficients[row, k] T_k(t), for each t from -1 to 1 and the row that goes with it."""
    # By Horner's rule. Powers multiply the rounding of the kth coefficient by 2.4^k, which is
    # harmless, since those of a polynomial that fits have died away.
    powers = _to_powers(coefficients.shape[1]) @ coefficients.T
    # Gathering them all at once takes fewer calls, until they overflow the processor's cache.
    terms = iter(powers.take(row, axis=1)) if t.size < 3000 else (each[row] for each in powers)
    total = next(terms)
    for coefficient in terms:
        total *= t
        total += coefficient
    return total


@cache
def _to_powers(size: int) -> Array:
    """Column k holds the coefficients of T_k in powers of t, the highest first."""
    columns = [np.pad(chebyshev.cheb2poly(np.eye(size)[k]), (0, size - 1 - k)) for k in range(size)]
    return np.column_stack(columns)[::-1].copy()


@frozen
class PiecewiseChebyshev:
    """A polynomial between each pair of edges. Beyond the first and the last, it is level."""

    edges: Array
    coefficients: Array  # a row for each panel

    @classmethod
    def through(cls, edges: Array, values: Array) -> "PiecewiseChebyshev":
        """From its values at the nodes of each panel."""
        return cls(edges, values.reshape(-1, SIZE) @ TO_COEFFICIENTS)

    def panel_of(self, x: Array) -> Array:
        return self.edges[1:-1].searchsorted(x, "right")

    def __call__(self, x: Array) -> Array:
        panel = self.panel_of(x)
        left = self.edges[panel]
        t = 2 * (x - left) / (self.edges[panel + 1] - left) - 1
        return chebyshev_sum(self.coefficients, panel, np.minimum(np.maximum(t, -1), 1))
