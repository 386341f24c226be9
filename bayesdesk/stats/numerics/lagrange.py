"""Local polynomial interpolation between even steps. A bad value spoils only its neighbourhood."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bayesdesk.stats.numerics.arrays import Array

_POINTS = 8
_MIDDLE = (_POINTS - 1) / 2
_TO_POWERS = np.linalg.inv(np.vander(np.arange(_POINTS) - _MIDDLE))


def lagrange(values: Array, at: Array) -> Array:
    """Each row of values at fractional indexes, from the nearest 8. It is level beyond its ends."""
    at = np.clip(at, 0, values.shape[1] - 1)
    windows = sliding_window_view(values, _POINTS, axis=1)
    first = np.clip(at.astype(int) - (_POINTS // 2 - 1), 0, windows.shape[1] - 1)
    t, cell = at - first - _MIDDLE, first + windows.shape[1] * np.arange(len(values))[:, None]
    powers = _TO_POWERS @ windows.reshape(-1, _POINTS).T
    total = powers[0][cell]
    for coefficients in powers[1:]:
        total *= t
        total += coefficients[cell]
    return total
