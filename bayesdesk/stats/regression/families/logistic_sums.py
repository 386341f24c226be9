"""The logistic log likelihood, Σ counts · log expit(signed @ point), at many points."""

import numpy as np
from scipy import special

from bayesdesk.progress import Progress, share
from bayesdesk.stats.numerics.arrays import Array, slices

CELLS = 2**16  # rows × points at one time, so that they stay in the processor's cache
_STEADY = 0.15  # the SD of a margin that a cubic follows well; the check below guards it
_CHECKED = 64  # points of each kind, at which the cubic is compared with the full sum


def direct_sum(signed: Array, counts: Array, points: Array, progress: Progress) -> Array:
    """The sum row by row, in the precision of `signed`."""
    total = np.zeros(len(points))
    blocks = slices(len(signed), 1024)
    for draws in slices(len(points), CELLS // max(min(len(signed), 1024), 1)):
        against = -points[draws].astype(signed.dtype)
        for rows in blocks:
            cells = against @ signed[rows].T
            if cells.max() > 80:  # exp would overflow, and log(1 + exp(c)) is c there
                total[draws] -= np.maximum(cells - 80, 0) @ counts[rows]
                np.clip(cells, -80, 80, out=cells)
            np.exp(cells, out=cells)
            cells += 1
            total[draws] -= np.log(cells, out=cells) @ counts[rows]
        progress(draws.stop / len(points))
    return total


def cubic_sum(signed: Array, counts: Array, points: Array, progress: Progress) -> Array | None:
    """The sum with one cubic Taylor series in place of all the margins that barely move.

    With thousands of rows, most are such. It is checked against the full sum, at some of the points
    and at the furthest ones. None if it fails, or would save nothing.
    """
    size = signed.shape[1]
    if min(len(signed), len(points)) < 2000 or size**3 > 20 / (1 / len(signed) + 1 / len(points)):
        return None
    centre = points.mean(axis=0)
    offsets = points - centre
    steady = ((signed @ (offsets.T @ offsets)) * signed).sum(axis=1) < len(points) * _STEADY**2
    if steady.mean() < 0.5:
        return None
    rows, weights = signed[steady], counts[steady]
    cubic, fall = _cubic(rows, weights, centre, offsets, share(progress, 0, 0.5))
    some = np.append(
        np.arange(0, len(points), len(points) // _CHECKED | 1), fall.argsort()[-_CHECKED:]
    )
    exact = direct_sum(rows, weights, points[some], share(progress, 0.5, 0.7))
    # An error of 0.01 is 1% of a weight. Draws far out have little weight, so more is allowed.
    if not (np.abs(cubic[some] - exact) < 0.01 + 0.002 * fall[some] ** 2 / size).all():
        return None
    return cubic + direct_sum(signed[~steady], counts[~steady], points, share(progress, 0.7, 1))


def _cubic(
    signed: Array, counts: Array, centre: Array, offsets: Array, progress: Progress
) -> tuple[Array, Array]:
    """Taylor's series about the centre, and how far its quadratic term falls."""
    size, margins = len(centre), signed @ centre
    right, wrong = special.expit(margins), special.expit(-margins)
    second = counts * right * wrong
    tensor, third = np.zeros((size, size * size)), second * (right - wrong)
    for rows in slices(len(signed), 4 * CELLS // size**2):
        progress(0.8 * rows.start / len(signed))
        tensor += (signed[rows].T * third[rows]).astype(signed.dtype) @ _pairs(signed[rows])
    fall = ((offsets @ ((signed.T * second) @ signed)) * offsets).sum(axis=1) / 2
    total = counts @ special.log_expit(margins) + offsets @ ((counts * wrong) @ signed) - fall
    for some in slices(len(offsets), 4 * CELLS // size**2):
        progress(0.8 + 0.2 * some.start / len(offsets))
        total[some] += ((_pairs(offsets[some]) @ tensor.T) * offsets[some]).sum(axis=1) / 6
    return total, fall


def _pairs(rows: Array) -> Array:
    return (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
