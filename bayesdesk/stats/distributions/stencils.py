"""The top of a smooth density, and where it crosses a water line, from few readings of it.

A reading is costly however few its points. So each place is read once, at five even steps around
a rough guess, and the rest is arithmetic on those five.
"""

from typing import NamedTuple

import numpy as np

from bayesdesk.stats.numerics.arrays import Array

STENCIL = np.arange(-2.0, 3)
CROSSING_STEP = 0.04  # of the cell in which a crossing was guessed
_TO_QUARTIC = np.linalg.inv(np.vander(STENCIL)).T  # from readings to powers


def rough_top(z: Array, height: Array, index: int) -> tuple[float, float] | None:
    """Where a parabola puts the peak near z[index], and a step to read it with."""
    (a, b, c), (ha, hb, hc) = (each[index - 1 : index + 2].tolist() for each in (z, height))
    if not (a < b < c and 1e-6 < 2 * hb - ha - hc < 1):
        return None
    rise, fall = (hb - ha) / (b - a), (hb - hc) / (c - b)  # the slopes at the middles of the cells
    return (a + b + (c - a) * rise / (rise + fall)) / 2, (c - a) / 50


def exact_top(heights: Array) -> tuple[float, float] | None:
    """How many steps away the peak is, and its height; None unless it is smooth."""
    h = heights.tolist()
    # The first four derivatives, with the step as the unit.
    first, third = (8 * (h[3] - h[1]) - h[4] + h[0]) / 12, (h[4] - h[0]) / 2 - (h[3] - h[1])
    second = h[1] - 2 * h[2] + h[3]
    fourth = h[0] - 2 * h[2] + h[4] - 4 * second
    if not (abs(fourth) < -1e-4 * second and abs(third) < -1e-2 * second and abs(first) < -second):
        return None
    move = -first / second
    move = -first / (second + third * move / 2)
    return move, h[2] + first * move / 2


class Crossings(NamedTuple):
    line: float
    places: list[float]  # of each, in the variable of its polynomials
    below: list[float]  # the CDF at each
    slopes: list[float]  # of the log density


def exact_crossings(
    heights: Array, cdf: Array, signs: list[int], level: float
) -> tuple[Crossings, float] | None:
    """From readings at the stencils. Places are in steps; the number is more than their error."""
    found = np.concatenate([heights, cdf]).reshape(-1, len(STENCIL))
    fits = (found - found[:, 2:3]) @ _TO_QUARTIC
    fits[:, -1] = found[:, 2]
    quartics, count = fits.tolist(), len(signs)
    if not (solved := levelled(quartics[:count], quartics[count:], signs, level, [0.0] * count)):
        return None
    # The last term of a quartic is more than its error, and shows up any kink.
    doubts = (
        abs(h[0] / slope) * max(abs(move), move**4) if abs(move) < 3 else np.inf
        for h, move, slope in zip(quartics, solved.places, solved.slopes, strict=False)
    )
    return solved, max(doubts)


def levelled(
    heights: list[list[float]],
    cdfs: list[list[float]],
    signs: list[int],
    level: float,
    places: list[float],
) -> Crossings | None:
    """Where the density is level with `level` above it, by Newton's method from these places.

    Each crossing has a polynomial for its log density and one for its CDF. Its sign is +1
    where a piece ends.
    """
    origin = heights[0][-1]
    for _ in range(10):
        # Σ sign · (p + (line - h) dp/dh) = level, less the 1 of a piece that runs to the end.
        missing, rate, readings = level - (signs[-1] < 0), 0.0, []
        for height, cdf, sign, t in zip(heights, cdfs, signs, places, strict=True):
            (h, dh), (p, dp) = value_and_slope(height, t), value_and_slope(cdf, t)
            if not dh * sign < 0 < dp:
                return None
            missing -= sign * (p + (origin - h) * dp / dh)
            rate += sign * dp / dh
            readings.append((h - origin, dh, p))
        further = [(missing / rate - h) / dh for h, dh, _ in readings]
        places = [t + more for t, more in zip(places, further, strict=True)]
        if not max(map(abs, places)) < 1e4:
            return None
        if max(map(abs, further)) < 3e-4:  # the error left is less than its square
            _, slopes, below = map(list, zip(*readings, strict=True))
            return Crossings(origin + missing / rate, places, below, slopes)
    return None


def value_and_slope(polynomial: list[float], t: float) -> tuple[float, float]:
    """By Horner's rule, highest power first. For one t, plain numbers are quicker than arrays."""
    value = slope = 0.0
    for coefficient in polynomial:
        slope = slope * t + value
        value = value * t + coefficient
    return value, slope
