"""Modes and highest-density regions, on the quantity's own scale, for any distribution."""

import numpy as np

from bayesdesk.stats.distributions.charts import NEGLIGIBLE, TIE, charted_peaks
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.stencils import (
    CROSSING_STEP,
    STENCIL,
    exact_crossings,
    exact_top,
    rough_top,
)
from bayesdesk.stats.numerics.arrays import Array, quiet

Piece = tuple[float, float]

_MOST_PEAKS = 6
_ZOOM = np.linspace(0, 1, 401)
_SETTLED = 2e-8  # the error allowed in a crossing, as a share of its cell
_AROUND = np.array([-0.5, -0.2, *np.linspace(-0.06, 0.06, 25), 0.2, 0.5])  # in cells


@quiet
def peaks(distribution: Distribution, level: float) -> tuple[list[float], list[Piece]]:
    """The tied modes (none if the density is flat), and the highest-density region."""
    points, curve, share = distribution.split()
    if curve is None or (points is not None and share < NEGLIGIBLE):
        assert points is not None
        return _likeliest(points), _likeliest_region(points, level)
    if points is None or 1 - share < NEGLIGIBLE:
        return _curve_peaks(curve, level)
    # An exact value has infinite density, so exact values come first.
    if 1 - share >= level:
        return _likeliest(points), _likeliest_region(points, level / (1 - share))
    pieces = _curve_peaks(curve, 1 - (1 - level) / share)[1]
    apart = [
        (value, value)
        for value, weight in zip(*points.distinct, strict=True)
        if weight * (1 - share) > NEGLIGIBLE and not any(a <= value <= b for a, b in pieces)
    ]
    return _likeliest(points), sorted(pieces + apart)


def _likeliest(points: Points) -> list[float]:
    values, weights = points.distinct
    return values[weights >= weights.max() * (1 - TIE)].tolist()


def _likeliest_region(points: Points, level: float) -> list[Piece]:
    """The likeliest values that reach `level` together. Ties are all in."""
    values, weights = points.distinct
    falling = np.sort(weights)[::-1]
    least = falling[falling.cumsum()[:-1].searchsorted(level * (1 - 1e-11))]
    chosen = values[weights >= least * (1 - TIE)]
    if not points.counts:
        return [(value, value) for value in chosen.tolist()]
    gaps = (chosen[1:] - chosen[:-1] > 1).nonzero()[0]
    starts, ends = chosen[[0, *(gaps + 1)]], chosen[[*gaps, -1]]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def _height(curve: Continuous, z: Array) -> Array:
    """Log density of x, up to a constant, at z."""
    return np.fmax(curve.log_kernel(z) - curve.scale.log_slope(z), -1e300)


def _curve_peaks(curve: Continuous, level: float) -> tuple[list[float], list[Piece]]:
    if closed := curve.closed_peak(level):
        return [] if closed[0] is None else [closed[0]], [closed[1]]
    if charted := charted_peaks(curve, level):
        return charted
    z, cdf = curve.outline()
    height = _height(curve, z)
    at_top = height > height.max() - max(TIE, curve.noise)
    if at_top.all():  # flat: any region would do, so take the middle one
        low, high = curve.quantile(np.array([1 - level, 1 + level]) / 2).tolist()
        return [], [(low, high)]
    level_top = bool(curve.noise) and _has_level_top(curve, z, cdf, at_top)
    # Ripples of rounding on a level top would break the region into scraps, so they are shaved off.
    shaved = curve.noise if level_top else 0.0
    region = _highest_region(curve, z, cdf, height, level, shaved)
    if not region:  # `level` of the mass is within rounding of one value
        region = [(float(curve.scale.to_x(z[height.argmax()])),) * 2]
    if level_top:  # take the lowest of the tied modes
        first = at_top.argmax()
        return [float(curve.scale.to_x(z[first])) if cdf[first] > 1e-9 else curve.limits[0]], region
    return _modes(curve, z, cdf, height), region


def _has_level_top(curve: Continuous, z: Array, cdf: Array, at_top: Array) -> bool:
    if np.count_nonzero(at_top) < 2:
        return False
    masses = np.diff(cdf) * (at_top[1:] & at_top[:-1])
    if masses.sum() < 0.02:
        return False
    # Two nodes may also be level by chance, with the peak between them.
    cell = masses.argmax()
    return bool(np.ptp(_height(curve, np.linspace(z[cell], z[cell + 1], 3))) < 2 * curve.noise)


def _modes(curve: Continuous, z: Array, cdf: Array, height: Array) -> list[float]:
    ends = [(curve.limits[0], 0, 1), (curve.limits[1], -1, -2)]
    # Still rising this far out on the working scale, the density is infinite at that end.
    infinite = [
        limit
        for (limit, end, inner), z_limit in zip(ends, curve.z_limits, strict=True)
        if np.isfinite(limit)
        and np.isinf(z_limit)
        and height[end] > height[inner] + 1e-6 + curve.noise
    ]
    if infinite:
        return infinite
    # A candidate is where the density stops rising: a peak, or the start of a level stretch.
    rises = np.concatenate([[True], height[1:] - height[:-1] > 1e-12, [False]])
    candidates = (rises[:-1] & ~rises[1:] & (height > height.max() - 5)).nonzero()[0]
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
    tie = max(TIE, curve.noise)
    modes: list[tuple[float, float]] = []
    for x, value in sorted(each for each in found if each[1] >= top - tie):
        if modes and _one_peak(curve, z, height, modes[-1][0], x, top - 2 * tie):
            modes[-1] = (x, value) if value > modes[-1][1] + tie / 10 else modes[-1]
        else:
            modes.append((x, value))
    return [x for x, _ in modes]


def _one_peak(
    curve: Continuous, z: Array, height: Array, first: float, second: float, floor: float
) -> bool:
    """Whether two tied modes are the same, or only ripples with no dip between them."""
    if second - first <= 1e-9 * abs(second):
        return True
    between = (z > curve.scale.to_z(first)) & (z < curve.scale.to_z(second))
    return bool(curve.noise and (height[between] > floor).all())


def _beside_null(z: Array, indices: Array) -> bool:
    null = z.searchsorted(0)
    return any(abs(index - null) < 3 or abs(z[index]) < 1e-3 for index in indices.tolist())


def _cusp(curve: Continuous, z: Array, cdf: Array) -> tuple[tuple[float, float] | None, float]:
    """The null and its height, if the density falls away on both sides; and how near counts."""
    first, third = np.interp([0.25, 0.75], cdf, z).tolist()
    near = 1e-5 * (third - first) + 1e-9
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
        levels_off = abs(height[end] - height[index]) < 1e-11 and np.isinf(curve.z_limits[side])
        if levels_off and (index == 0 or (side and height[index] - height[index - 1] < 1e-6)):
            return curve.limits[side], height[end]
    if 0 < index < len(z) - 1 and (top_found := _rounded_top(curve, z, height, index)):
        return top_found
    # Where the parts of a mixture meet, several nodes are one point; the peak may be past them all.
    same = (np.abs(z - z[index]) <= 1e-12 * abs(z[index])).nonzero()[0]
    low, high = z[max(same[0] - 1, 0)], z[min(same[-1] + 1, len(z) - 1)]
    for _ in range(6):
        z = low + (high - low) * _ZOOM
        z[-1] = high
        height = _height(curve, z)
        index = int(height.argmax())
        if 0 < index < len(z) - 1:
            left, top, right = height[index - 1 : index + 2].tolist()
            if top - min(left, right) < 1e-6 and (bend := 2 * top - left - right) > 0:
                vertex = z[index] + (right - left) / (2 * bend) * (z[1] - z[0])
                return float(curve.scale.to_x(vertex)), top + (right - left) ** 2 / (8 * bend)
        elif z[index] in curve.z_limits:
            return curve.limits[index > 0], height[index]
        low, high = z[max(index - 1, 0)], z[min(index + 1, len(z) - 1)]
        if curve.noise and high - low < 1e-8 * min(abs(low), 1):  # any nearer is only ripples
            break
    return float(curve.scale.to_x(z[index])), height[index]


def _rounded_top(
    curve: Continuous, z: Array, height: Array, index: int
) -> tuple[float, float] | None:
    """A smooth peak in one step: a parabola says roughly where, and a cubic there says exactly."""
    if not (rough := rough_top(z, height, index)):
        return None
    guess, step = rough
    top = exact_top(_height(curve, guess + step * STENCIL))
    return (float(curve.scale.to_x(guess + top[0] * step)), top[1]) if top else None


def _highest_region(
    curve: Continuous, z: Array, cdf: Array, height: Array, level: float, shaved: float
) -> list[Piece]:
    """Lower a water line until `level` stands above it; sharpen the grid where it crosses."""
    # Heights are taken from near the line, or a huge one would swallow the tilt.
    top = height.max() - shaved
    origin = top + _water_line(height - top, cdf, level)
    for attempt in range(30):
        # A slight tilt settles level stretches in favour of the middle.
        depth = (np.minimum(height, top) if shaved else height) - origin
        tilted = depth - max(TIE, curve.noise) * np.abs(cdf - 0.5)
        line = _water_line(tilted, cdf, level)
        inside = tilted > line
        cells = (inside[1:] != inside[:-1]).nonzero()[0]
        width = z[cells + 1] - z[cells]
        crossings = z[cells] + width * (line - tilted[cells]) / (tilted[cells + 1] - tilted[cells])
        sloping = attempt == 0 and not shaved
        if sloping and (exact := _by_newton(curve, z, height, cells, crossings, level)):
            crossings, below = exact
            break
        below = np.interp(crossings, z, cdf)
        mass, step = cdf[cells + 1] - cdf[cells], np.abs(height[cells + 1] - height[cells])
        coarse = (mass > 1.2e-3 * (1 - level)) | (width > 1e-3) | (mass * step.clip(0, 1) > 2e-7)
        coarse &= width > 1e-13 * np.abs(crossings)
        if not coarse.any() or len(cells) > 2000:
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
        if sums[i + 1] - sums[i] < NEGLIGIBLE * level:
            continue
        if pieces and ends[i] - pieces[-1][1] < 1e-7 * (ends[i + 1] - pieces[-1][0]):
            pieces[-1] = (pieces[-1][0], ends[i + 1])
        else:
            pieces.append((ends[i], ends[i + 1]))
    return pieces


def _by_newton(
    curve: Continuous, z: Array, height: Array, cells: Array, start: Array, level: float
) -> tuple[Array, Array] | None:
    """Move each crossing of the water line until all are level and `level` stands above them.

    The crossings and the CDF at each; or None, unless the density is smooth and sloping there.
    """
    count = len(cells)
    if not 0 < count <= 4:
        return None
    rises, widths = (height[cells + 1] - height[cells]).tolist(), z[cells + 1] - z[cells]
    if not all(1e-4 < abs(rise) < 10 for rise in rises):
        return None
    signs = [-1 if rise > 0 else 1 for rise in rises]  # +1 where a piece ends
    at, share = start, CROSSING_STEP
    for _ in range(4):
        around = (at[:, None] + share * widths[:, None] * STENCIL).ravel()
        solved = exact_crossings(_height(curve, around), curve.cdf_z(around), signs, level)
        if solved is None:
            return None
        found, doubt = solved
        at = at + share * widths * found.places
        if not (np.abs(at - start) < widths).all():
            return None
        if doubt * share < _SETTLED:
            above = height > found.line
            if np.count_nonzero(above[1:] != above[:-1]) != count:
                return None
            return at, np.array(found.below)
        share /= 5
    return None


def _water_line(height: Array, cdf: Array, level: float) -> float:
    """The height above which `level` of the probability lies, taking both as linear in a cell."""
    rising = height[1:] > height[:-1]
    turns = [0, *((rising[1:] != rising[:-1]).nonzero()[0] + 1).tolist(), len(rising)]
    lines = np.sort(height)
    drowned = np.zeros(len(lines))
    for start, stop in zip(turns, turns[1:], strict=False):
        run = slice(start, stop + 1)
        if cdf[stop] - cdf[start] < 1e-14:
            continue
        if rising[start]:
            drowned += np.interp(lines, height[run], cdf[run]) - cdf[start]
        else:
            drowned += cdf[stop] - np.interp(lines, height[run][::-1], cdf[run][::-1])
    return float(np.interp(1 - level, drowned, lines))
