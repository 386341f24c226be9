"""The modes and the highest-posterior-density (HPD) region of any distribution, on its own scale.

The region is {x : p(x) > c}, for the greatest c that leaves the given probability in it. Both are
first located on the distribution's outline, which resolves its density from end to end, and then
sharpened on finer grids. So peaks may be several, sharp, level or infinite.
"""

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np

from bayesdesk.stats.distributions.distribution import REACHED, Continuous, Distribution, Points
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.interpolation import Diverges

Piece = tuple[float, float]

# These thresholds are not derived: each is a margin between rounding and what six digits would
# show. test_hpd.py and test_hpd_far_out.py check the results against root finding.
_TIE = 1e-9  # log densities closer than this are equal
_NEGLIGIBLE = 1e-9  # probability too small to be a peak, a piece or a gap
_PLATEAU = 0.02  # of a hump; a normal curve's top, level to 2e-6, holds 0.002 of it
_EMPTY = 1e-14  # probability that is only the rounding of a CDF
_MOST_PEAKS = 6  # that are climbed on a density with ripples
_ROUNDING = 1e-12  # of a log density of ordinary size; and, relatively, of a position
_LEVEL = 1e-11  # a change of log density so small that it is only accumulated rounding
_SLOPING = 1e-6  # and one that is surely real, between neighbouring nodes
_LESSER_PEAK = 5.0  # in log density: a node this far below the highest is not climbed
_SAME_PLACE = 1e-9  # modes this close, relatively, are one
_NO_GAP = 1e-7  # a gap between pieces, as a share of their span, that is closed
_NEAR_NULL = 1e-3  # on the working scale: a peak this near 0 may be a cusp there
_CUSP_WIDTH = 1e-5  # of the interquartile range: where the two sides of a cusp are read
_TOP_DEPTH = 0.01  # in log density: a smooth peak is first fitted down to here
_RIPPLE_WIDTH = 1e-8  # relative; a narrower bracket on a computed density shows only ripples
# A quartic is trusted if its second difference is under this, and its higher ones under this share
# of the second.
_MOST_BEND, _MOST_SKEW = 2e-3, 0.02
_SNAP = 1e-8  # of a peak's width: a mode this near a short decimal is put on it
# The grids below set only how many rounds the sharpening takes.
_ZOOM = np.linspace(0, 1, 41)  # across the two cells beside a peak
_AROUND = np.array([-0.5, -0.2, *np.linspace(-0.06, 0.06, 25), 0.2, 0.5])  # a crossing, in cells
# Probability × change of log density in a cell, as a share of what the region leaves out, at which
# a straight line across the cell will do. test_hpd.py checks that the ends are within 1e-7 SD.
_STRAIGHT = 1e-7
# The most that such a cell may hold of what is left out, and its greatest width.
_CELL_SHARE, _CELL_WIDTH = 1.2e-3, 1e-3
_NARROWEST = 1e-13  # relative; a cell cannot be cut further
_MOST_CROSSINGS = 2000  # more are only ripples
# From five evenly spaced values to the derivatives, at the middle one, of the quartic through them.
_TO_DERIVATIVES = np.linalg.inv(np.vander(np.arange(-2, 3), increasing=True) / [1, 1, 2, 6, 24])


@quiet
def modes(distribution: Distribution) -> list[float]:
    """The values of greatest density, in rising order; none if it is flat.

    An exact value has infinite density, so exact values come first.
    """
    points, curve, share = distribution.split()
    if points is None or (curve and 1 - share < _NEGLIGIBLE):
        assert curve is not None
        found = _curve_modes(curve)
        deep = found and _deep_if_needed(curve, found[0])
        return _curve_modes(deep) if deep else found
    values, weights = points.distinct
    return values[weights >= weights.max() * (1 - _TIE)].tolist()


@quiet
def highest_density_region(distribution: Distribution, level: float) -> list[Piece]:
    """The pieces of the smallest region with this probability, in rising order."""
    points, curve, share = distribution.split()
    if curve is None or (points is not None and share < _NEGLIGIBLE):
        assert points is not None
        return _likeliest_region(points, level)
    if points is None or 1 - share < _NEGLIGIBLE:
        return _curve_region(curve, level)
    if 1 - share >= level:
        return _likeliest_region(points, level / (1 - share))
    pieces = _curve_region(curve, 1 - (1 - level) / share)
    apart = [
        (value, value)
        for value, weight in zip(*points.distinct, strict=True)
        if weight * (1 - share) > _NEGLIGIBLE and not any(a <= value <= b for a, b in pieces)
    ]
    return sorted(pieces + apart)


def _likeliest_region(points: Points, level: float) -> list[Piece]:
    """The likeliest values that reach `level` together, with all that tie with the last."""
    values, weights = points.distinct
    falling = np.sort(weights)[::-1]
    least = falling[falling.cumsum()[:-1].searchsorted(level * REACHED)]
    chosen = values[weights >= least * (1 - _TIE)]
    if not points.counts:
        return [(value, value) for value in chosen.tolist()]
    gaps = (chosen[1:] - chosen[:-1] > 1).nonzero()[0]
    starts, ends = chosen[[0, *(gaps + 1)]], chosen[[*gaps, -1]]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _height(curve: Continuous, z: Array) -> Array:
    """Log density of x, up to a constant, at z."""
    return np.fmax(curve.log_kernel(z) - curve.scale.log_slope(z), -1e300)


@lru_cache(maxsize=1)  # the modes and the region are asked for together
def _profile(curve: Continuous) -> tuple[Array, Array, Array, Array]:
    """Along the outline: z, the CDF, the height, and whether that ties with the greatest."""
    z, cdf = curve.outline()
    height = _height(curve, z)
    return z, cdf, height, height > height.max() - max(_TIE, curve.noise)


def _curve_modes(curve: Continuous) -> list[float]:
    z, cdf, height, at_top = _profile(curve)
    if at_top.all():
        return []
    if _has_level_top(curve, z, cdf, height, at_top):
        # Its middle, unless it starts at the lower limit.
        ends = at_top.nonzero()[0][[0, -1]]
        middle = float(curve.scale.to_x(z[ends]).mean())
        return [middle if cdf[ends[0]] > _NEGLIGIBLE else curve.limits[0]]
    return _highest_peaks(curve, z, cdf, height)


def _deep_if_needed(curve: Continuous, x: float) -> Continuous | None:
    """The density with its far tail computed, if x lies where it may only be extrapolated.

    A wide distribution of a ratio is at its densest near 0, far below any of its probability.
    """
    z, cdf, _, _ = _profile(curve)
    if curve.noise and x > curve.limits[0] and np.interp(curve.scale.to_z(x), z, cdf) < _NEGLIGIBLE:
        with suppress(Diverges):  # a tail so heavy that it cannot be followed to its end
            return curve.deep
    return None


def _curve_region(curve: Continuous, level: float) -> list[Piece]:
    region = _region_on_outline(curve, level)
    deep = _deep_if_needed(curve, region[0][0])
    return _region_on_outline(deep, level) if deep else region


def _region_on_outline(curve: Continuous, level: float) -> list[Piece]:
    z, cdf, height, at_top = _profile(curve)
    if at_top.all():  # flat: any region would do, so take the middle one
        low, high = curve.quantile(np.array([1 - level, 1 + level]) / 2).tolist()
        return [(low, high)]
    # Ripples of rounding on a level top would break the region into scraps, so they are shaved off.
    shaved = curve.noise if _has_level_top(curve, z, cdf, height, at_top) else 0.0
    region = _highest_region(curve, z, cdf, height, level, shaved)
    # With no region, `level` of the mass is within rounding of one value.
    return region or [(float(curve.scale.to_x(z[height.argmax()])),) * 2]


def _has_level_top(curve: Continuous, z: Array, cdf: Array, height: Array, at_top: Array) -> bool:
    """Whether a density with ripples of rounding has a plateau."""
    if not curve.noise or np.count_nonzero(at_top) < 2:
        return False
    masses = np.diff(cdf) * (at_top[1:] & at_top[:-1])
    # It is measured against its own hump, since a long tail may hold nearly all the probability.
    hump = np.diff(cdf) @ (np.maximum(height[1:], height[:-1]) > height.max() - 1)
    if masses.sum() <= _PLATEAU * hump:
        return False
    # Two nodes may also be level by chance, with the peak between them.
    cell = masses.argmax()
    return bool(np.ptp(_height(curve, np.linspace(z[cell], z[cell + 1], 3))) < 2 * curve.noise)


def _highest_peaks(curve: Continuous, z: Array, cdf: Array, height: Array) -> list[float]:
    """Climb each peak of the outline, and keep those that tie for the highest."""
    ends = [(curve.limits[0], 0, 1), (curve.limits[1], -1, -2)]
    # Still rising this far out on the working scale, the density is infinite at that end.
    infinite = [
        limit
        for (limit, end, inner), z_limit in zip(ends, curve.z_limits, strict=True)
        if np.isfinite(limit)
        and np.isinf(z_limit)
        and height[end] > height[inner] + _SLOPING + curve.noise
    ]
    if infinite:
        return infinite
    # A candidate is where the density stops rising: a peak, or the start of a level stretch.
    rises = np.concatenate([[True], height[1:] - height[:-1] > _ROUNDING, [False]])
    candidates = (rises[:-1] & ~rises[1:] & (height > height.max() - _LESSER_PEAK)).nonzero()[0]
    if curve.noise:  # a derived density is costly to read, and has ripples of rounding
        candidates = candidates[np.argsort(-height[candidates])[:_MOST_PEAKS]]
    # A contrast may peak in a cusp at its null, which climbing only comes near.
    at_null = curve.noise and z[0] < 0 < z[-1] and _beside_null(z, candidates)
    cusp, near = _cusp(curve, z, cdf) if at_null else (None, 0.0)
    found = [
        cusp if cusp and abs(z[index]) < near else _climb(curve, z, height, index)
        for index in candidates.tolist()
    ]
    if cusp:
        found = [cusp if abs(curve.scale.to_z(x)) < near else (x, value) for x, value in found]
    top = max(value for _, value in found)
    tie = max(_TIE, curve.noise)
    peaks: list[tuple[float, float]] = []
    for x, value in sorted(each for each in found if each[1] >= top - tie):
        if peaks and _one_peak(curve, z, height, peaks[-1][0], x, top - 2 * tie):
            peaks[-1] = (x, value) if value > peaks[-1][1] + tie / 10 else peaks[-1]
        else:
            peaks.append((x, value))
    return [x for x, _ in peaks]


def _one_peak(
    curve: Continuous, z: Array, height: Array, first: float, second: float, floor: float
) -> bool:
    """Whether two tied modes are the same, or only ripples with no dip between them."""
    if second - first <= _SAME_PLACE * abs(second):
        return True
    between = (z > curve.scale.to_z(first)) & (z < curve.scale.to_z(second))
    return bool(curve.noise and (height[between] > floor).all())


def _beside_null(z: Array, indices: Array) -> bool:
    null = z.searchsorted(0)
    return any(abs(index - null) < 3 or abs(z[index]) < _NEAR_NULL for index in indices.tolist())


def _cusp(curve: Continuous, z: Array, cdf: Array) -> tuple[tuple[float, float] | None, float]:
    """The null and its height, if the density falls away on both sides; and how near counts."""
    first, third = np.interp([0.25, 0.75], cdf, z).tolist()
    near = _CUSP_WIDTH * (third - first) + _SAME_PLACE
    # The two sides are fitted apart, so each is compared only with itself.
    before, left, right, after = _height(curve, np.array([-near, -1e-300, 0, near])).tolist()
    top = max(left, right)
    falls = before <= left and after <= right
    if falls or top > max(before, after) + curve.noise:
        return (float(curve.scale.to_x(0.0)), top), near
    return None, near


def _climb(curve: Continuous, z: Array, height: Array, index: int) -> tuple[float, float]:
    """The position and height of the peak near z[index]."""
    for side, end in ((0, 0), (1, -1)):
        # A density that levels off towards an open end of the range peaks at that end.
        levels_off = abs(height[end] - height[index]) < _LEVEL and np.isinf(curve.z_limits[side])
        if levels_off and (index == 0 or (side and height[index] - height[index - 1] < _SLOPING)):
            return curve.limits[side], height[end]
    # Where the parts of a mixture meet, several nodes are one point; the peak may be past them all.
    same = (np.abs(z - z[index]) <= _ROUNDING * abs(z[index])).nonzero()[0]
    low, high = z[max(same[0] - 1, 0)], z[min(same[-1] + 1, len(z) - 1)]
    # A smooth peak is best read across its whole top, where rounding in the heights matters least.
    lower = z[height < height[index] - _TOP_DEPTH]
    if 0 < (split := lower.searchsorted(z[index])) < len(lower):
        wide = lower[split - 1] + (lower[split] - lower[split - 1]) * _ZOOM
        heights = _height(curve, wide)
        near = low - (wide[1] - wide[0]) < wide[heights.argmax()] < high + (wide[1] - wide[0])
        top = _vertex(curve, wide, heights) if near else None
        if top and top[1] > height[index] - max(_TIE, curve.noise):
            return top
    for _ in range(11):  # enough to reach rounding
        z = low + (high - low) * _ZOOM
        z[-1] = high
        height = _height(curve, z)
        index = int(height.argmax())
        if z[index] in curve.z_limits and index in (0, len(z) - 1):
            return curve.limits[index > 0], height[index]
        if top := _vertex(curve, z, height):
            return top
        low, high = z[max(index - 1, 0)], z[min(index + 1, len(z) - 1)]
        if curve.noise and high - low < _RIPPLE_WIDTH * min(abs(low), 1):
            break
    return float(curve.scale.to_x(z[index])), height[index]


def _vertex(curve: Continuous, z: Array, height: Array) -> tuple[float, float] | None:
    """The position and height of the top of the quartic through the highest five of even nodes.

    None while they are too far apart for that, or there is a kink among them.
    """
    if not 1 < (index := height.argmax()) < len(z) - 2:
        return None
    heights, step = height[index - 2 : index + 3] - height[index], z[1] - z[0]
    _, slope, bend, third, fourth = (_TO_DERIVATIVES @ heights).tolist()
    if not (-_MOST_BEND < bend < 0 and max(abs(third), abs(fourth)) < -_MOST_SKEW * bend):
        return None
    move = 0.0
    for _ in range(6):  # each round gains two digits
        move = -slope / (bend + move * (third / 2 + move * fourth / 6))
    x = float(curve.scale.to_x(z[index] + move * step))
    # A mode such as 0 or 9/16 must come out exactly, or it may be rounded the wrong way on screen.
    width = step * np.exp(curve.scale.log_slope(z[index])) / math.sqrt(-bend)
    short = round(x, 5 - math.ceil(math.log10(width))) + 0.0 if 0 < width < np.inf else x
    return short if abs(short - x) < _SNAP * width else x, height[index] + slope * move / 2


def _highest_region(
    curve: Continuous, z: Array, cdf: Array, height: Array, level: float, shaved: float
) -> list[Piece]:
    """Lower a water line until `level` stands above it; sharpen the grid where it crosses."""
    # Heights are taken from near the line, or a huge one would swallow the tilt.
    top = height.max() - shaved
    origin = top + _water_line(height - top, cdf, level)
    # A slight tilt, above any ripples, settles a level stretch in favour of the middle.
    on_ripples = shaved or np.count_nonzero(np.abs(height - origin) < 2 * curve.noise) > 2
    tilt = max(_TIE, curve.noise) if on_ripples else _TIE
    for _ in range(30):
        depth = (np.minimum(height, top) if shaved else height) - origin
        tilted = depth - tilt * np.abs(cdf - 0.5)
        line = _water_line(tilted, cdf, level)
        inside = tilted > line
        cells = (inside[1:] != inside[:-1]).nonzero()[0]
        width = z[cells + 1] - z[cells]
        crossings = z[cells] + width * (line - tilted[cells]) / (tilted[cells + 1] - tilted[cells])
        below = np.interp(crossings, z, cdf)
        mass, step = cdf[cells + 1] - cdf[cells], np.abs(height[cells + 1] - height[cells])
        coarse = (mass > _CELL_SHARE * (1 - level)) | (width > _CELL_WIDTH)
        coarse |= mass * step.clip(0, 1) > _STRAIGHT * (1 - level)
        coarse &= width > _NARROWEST * np.abs(crossings)
        if not coarse.any() or len(cells) > _MOST_CROSSINGS:
            break
        more = (crossings[coarse, None] + width[coarse, None] * _AROUND).ravel()
        more = more[(more > z[0]) & (more < z[-1])]
        order = np.concatenate([z, more]).argsort(kind="stable")
        z, cdf, height = (
            np.concatenate(pair)[order]
            for pair in ((z, more), (cdf, curve.cdf_z(more)), (height, _height(curve, more)))
        )
    lower, upper = curve.limits
    ends = (
        [lower] * int(inside[0]) + curve.scale.to_x(crossings).tolist() + [upper] * int(inside[-1])
    )
    sums = [0.0] * int(inside[0]) + below.tolist() + [1.0] * int(inside[-1])
    pieces: list[Piece] = []
    for i in range(0, len(ends), 2):
        if sums[i + 1] - sums[i] < _NEGLIGIBLE * level:
            continue
        if pieces and ends[i] - pieces[-1][1] < _NO_GAP * (ends[i + 1] - pieces[-1][0]):
            pieces[-1] = (pieces[-1][0], ends[i + 1])
        else:
            pieces.append((ends[i], ends[i + 1]))
    return pieces


def _water_line(height: Array, cdf: Array, level: float) -> float:
    """The height above which `level` of the probability lies, taking both as linear in a cell."""
    rising = height[1:] > height[:-1]
    turns = [0, *((rising[1:] != rising[:-1]).nonzero()[0] + 1).tolist(), len(rising)]
    lines = np.sort(height)
    drowned = np.zeros(len(lines))
    for start, stop in zip(turns, turns[1:], strict=False):
        run = slice(start, stop + 1)
        if cdf[stop] - cdf[start] < _EMPTY:
            continue
        if rising[start]:
            drowned += np.interp(lines, height[run], cdf[run]) - cdf[start]
        else:
            drowned += cdf[stop] - np.interp(lines, height[run][::-1], cdf[run][::-1])
    return float(np.interp(1 - level, drowned, lines))
