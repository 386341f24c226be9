"""The top of a smooth density, and where it crosses a water line, from few readings of it.

A reading is costly however few its points. So each place is read once, at five even steps around
a rough guess, and the rest is arithmetic on those five.
"""

from typing import NamedTuple

import numpy as np

from bayesdesk.stats.arrays import Array

STENCIL = np.arange(-2.0, 3)
CROSSING_STEP = 0.04  # of the cell in which a crossing was guessed
_TO_QUARTIC = np.linalg.inv(np.vander(STENCIL, increasing=True)).T  # from readings to powers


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
    moves: list[float]  # in steps
    below: list[float]  # the CDF at each
    doubt: float  # more than the error of any move


def exact_crossings(heights: Array, cdf: Array, signs: list[int], level: float) -> Crossings | None:
    """Where the density is level with `level` above it. A sign is +1 where a piece ends."""
    found = np.concatenate([heights, cdf]).reshape(-1, len(STENCIL))
    fits = (found - found[:, 2:3]) @ _TO_QUARTIC
    fits[:, 0] = found[:, 2]
    quartics = fits.tolist()
    if not (solved := _levelled(quartics[: len(signs)], quartics[len(signs) :], signs, level)):
        return None
    # The last term of a quartic is more than its error, and shows up any kink.
    doubts = (
        abs(h[4] / h[1]) * max(abs(move), move**4) if abs(move) < 3 else np.inf
        for h, move in zip(quartics, solved[1], strict=False)
    )
    return Crossings(*solved, max(doubts))


def _levelled(
    heights: list[list[float]], cdfs: list[list[float]], signs: list[int], level: float
) -> tuple[float, list[float], list[float]] | None:
    """Newton's method on quartics: the water line, each crossing's move, and the CDF there."""
    moves, origin = [0.0] * len(signs), heights[0][0]
    for _ in range(8):
        # Σ sign · (p + (line - h) dp/dh) = level, less the 1 of a piece that runs to the end.
        missing, rate, readings = level - (signs[-1] < 0), 0.0, []
        for height, cdf, sign, move in zip(heights, cdfs, signs, moves, strict=True):
            (h, dh), (p, dp) = _with_slope(height, move), _with_slope(cdf, move)
            if not (dh * sign < 0 < dp and height[1] * sign < 0):
                return None
            missing -= sign * (p + (origin - h) * dp / dh)
            rate += sign * dp / dh
            readings.append((h - origin, dh, p))
        further = [(missing / rate - h) / dh for h, dh, _ in readings]
        moves = [move + more for move, more in zip(moves, further, strict=True)]
        if not max(map(abs, moves)) < 1e4:
            return None
        if max(map(abs, further)) < 1e-3:  # the error left is about a hundredth of its square
            return origin + missing / rate, moves, [p for _, _, p in readings]
    return None


def _with_slope(quartic: list[float], x: float) -> tuple[float, float]:
    a, b, c, d, e = quartic
    return a + x * (b + x * (c + x * (d + x * e))), b + x * (2 * c + x * (3 * d + x * 4 * e))
