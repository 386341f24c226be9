"""`log_line_integrals` for lines whose shape is known beforehand, which saves searching along them.

A line that fails the rule's check is left to the general method.
"""

from collections.abc import Callable

import numpy as np

from bayesdesk.stats.models.two_arm.contours import Contour
from bayesdesk.stats.models.two_arm.factors import Factor, log_product
from bayesdesk.stats.models.two_arm.line_integrals import log_line_integrals
from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.trapezoid import Trapezoid

_NEAR_PEAK, _NEAR_REACH = Trapezoid(50, 1.8), 16.5  # in spreads
_KNOWN_BENDS, _KNOWN_WIDTH = Trapezoid(96, 4.4), 1.35


def log_line_integrals_near(
    factors: list[Factor], line: Contour, peaks: Callable[[Array], Landmark], w: Array
) -> Array:
    """`peaks` gives the centre and spread of each line's one peak, from a column of w."""
    at = w[:, None]
    middle, spread = peaks(at)
    s, widths = _NEAR_PEAK.nodes(middle, spread * (_NEAR_REACH / _NEAR_PEAK.reach_in_cores), None)
    folds = line.folds(factors[-1].about)  # then a second peak may face the first, across s = 0
    found = log_product(factors, line, at, np.concatenate([s, -middle], axis=1) if folds else s)
    logs, trusted = _NEAR_PEAK.integrals(found[:, : _NEAR_PEAK.count], widths, False)
    if folds:
        trusted &= (np.abs(middle) < 5 * spread)[:, 0] | (found[:, -1] < logs - 30)
    return _completed(factors, line, w, logs, trusted)


def log_line_integrals_between(
    factors: list[Factor], line: Contour, bends: Callable[[Array], tuple[Number, Number]], w: Array
) -> Array:
    """For vague factors. `bends` gives the two s between which each line is about level."""
    at = w[:, None]
    first, second = bends(at)
    middle, apart = (first + second) / 2, np.abs(second - first) / 2
    s, widths = _KNOWN_BENDS.nodes(middle, _KNOWN_WIDTH, apart)
    logs, trusted = _KNOWN_BENDS.integrals(log_product(factors, line, at, s), widths, False)
    return _completed(factors, line, w, logs, trusted)


def _completed(
    factors: list[Factor], line: Contour, w: Array, logs: Array, trusted: Array
) -> Array:
    if np.count_nonzero(trusted) < len(w):
        factors = [factor.take(~trusted) for factor in factors]
        logs[~trusted] = log_line_integrals(factors, line, w[~trusted])
    return logs
