"""The modes and highest-density region of a smooth density, from the polynomials of its table.

The density is not read again, which makes this the quick way. It gives up on anything unusual,
such as a jump or a level stretch, and `peaks` then searches.
"""

import math
from bisect import bisect
from typing import Any

import numpy as np

from bayesdesk.stats.distributions.distribution import Chart, Continuous
from bayesdesk.stats.distributions.interpolated import InterpolatedDensity
from bayesdesk.stats.distributions.stencils import levelled, value_and_slope
from bayesdesk.stats.numerics.chebyshev import DEGREE, NODES, TO_COEFFICIENTS, TO_POWERS

TIE = 1e-9  # log densities closer than this are equal
NEGLIGIBLE = 1e-9  # probability too small to be a peak, a piece or a gap

_T = NODES.tolist()
_TO_FALLING_POWERS = TO_POWERS[:, ::-1].copy()
_NEAR_TOP = 0.1  # more than a peak can stand above the nodes beside it
_LEVEL = 1e-5  # a slope of the log density
_FITS = 1e-8  # on the last coefficients, as a share of the slope


def charted_peaks(
    curve: Continuous, level: float
) -> tuple[list[float], list[tuple[float, float]]] | None:
    if not (chart := curve.chart()):
        return None
    panels = _Panels(curve, chart)
    tops = panels.tops()
    ends = tops and panels.region(level)
    if not (tops and ends):
        return None
    lower, upper = curve.limits
    z = tops + ends
    x = [
        lower if at == -math.inf else upper if at == math.inf else value
        for at, value in zip(z, curve.scale.to_x(np.array(z)).tolist(), strict=True)
    ]
    return x[: len(tops)], list(zip(x[len(tops) :: 2], x[len(tops) + 1 :: 2], strict=True))


class _Panels:
    """Nodes are numbered along the whole line, and t runs from -1 to 1 across each panel.

    In what is returned, an infinite z stands for that limit of the distribution.
    """

    def __init__(self, curve: Continuous, chart: Chart) -> None:
        self.curve, self.tie = curve, max(TIE, curve.noise)
        z, logs, cdf = chart
        rows = np.array([logs - curve.scale.log_slope(z), cdf, z])  # the density is that of x
        self.polynomials = rows @ TO_COEFFICIENTS @ _TO_FALLING_POWERS
        nodes = np.concatenate([rows[:, :, :-1].reshape(3, -1), rows[:, -1, -1:]], axis=1)
        self.heights, self.sums = nodes[0], nodes[1]
        # Views that give plain numbers, which are quicker one at a time.
        views: list[Any] = [row.data for row in nodes]
        self.height, self.cdf, self.z = views

    def tops(self) -> list[float] | None:
        """The z of each tied mode."""
        height, last = self.height, len(self.height) - 1
        level_ends = [end for end in (0, last) if not self._falls_at(end)]
        if unsettled := [end for end in level_ends if not self._settles_at(end)]:
            infinite = all(map(self._soars_at, unsettled))
            return [math.inf if end else -math.inf for end in unsettled] if infinite else None
        heights = self.heights
        tops = heights > height[heights.argmax()] - _NEAR_TOP
        rises = heights[1:] > heights[:-1]
        tops[1:] &= rises
        tops[:-1] &= ~rises
        found: dict[float, float] = {}
        for node in tops.nonzero()[0].tolist():
            if not (top := self._top_near(node, level_ends)):
                return None
            found[top[0]] = top[1]
        # Where the chart is in two halves, the density may rise without limit between them.
        if not found or (self.curve.in_halves and list(found) != [0]):
            return None
        highest = max(found.values())
        return sorted(z for z, h in found.items() if h >= highest - self.tie)

    def _fall(self, end: int) -> float:
        """Of the log density, outwards, for each unit of z."""
        inner = 4 if end == 0 else end - 4
        return (self.height[inner] - self.height[end]) / (
            abs(self.z[inner] - self.z[end]) or math.nan
        )

    def _falls_at(self, end: int) -> bool:
        """Whether the density falls towards this end of the chart, and must go on falling."""
        if math.isinf(self.curve.limits[end > 0]):
            return not self._fall(end) <= 0
        # Further out, the change from z to x can take this much more off the fall.
        outwards = self.z[end] if end else -self.z[end]
        return not self._fall(end) <= 1 - math.tanh(outwards / 2) + _LEVEL

    def _settles_at(self, end: int) -> bool:
        """Whether the density at that limit is the one at this end of the chart."""
        z, limit = self.z[end], self.curve.z_limits[end > 0]
        return math.isclose(z, limit, rel_tol=1e-14) or (
            math.isinf(limit) and abs(z) > 18 and abs(self._fall(end)) < _LEVEL
        )

    def _soars_at(self, end: int) -> bool:
        """Whether the density is infinite at that limit. An interpolant goes straight on."""
        curve, side = self.curve, end > 0
        endless = math.isinf(curve.z_limits[side]) and math.isfinite(curve.limits[side])
        return isinstance(curve, InterpolatedDensity) and endless and curve.end_slopes[side] < 1

    def _top_near(self, node: int, level_ends: list[int]) -> tuple[float, float] | None:
        """The z and the height of the peak at a node that is higher than those beside it."""
        height, cdf = self.height, self.cdf
        for end in level_ends:  # ripples of rounding, where the density has levelled off
            ripple = abs(height[node] - height[end]) < self.tie and abs(cdf[node] - cdf[end]) < 1e-5
            if ripple and math.isinf(self.curve.z_limits[end > 0]):
                return math.inf if end else -math.inf, height[end]
        null = 0.0
        if self.curve.noise:  # a contrast may peak in a cusp at its null
            null = 1e-6 * (self.z[bisect(cdf, 0.75)] - self.z[bisect(cdf, 0.25)])
        if self.curve.in_halves:
            return (0.0, height[node]) if abs(self.z[node]) < null else None
        z, top = self.z[node], height[node]
        for cell in range(max(node - 1, 0), min(node + 1, len(height) - 1)):
            panel, start = divmod(cell, DEGREE)
            heights, _, places = self.polynomials[:, panel].tolist()
            a, b = _T[start : start + 2]
            rise, fall = value_and_slope(heights, a)[1], value_and_slope(heights, b)[1]
            if not (abs(rise - fall) > 1e-4 and _fits(heights, (rise - fall) / (b - a))):
                return None
            if rise > 0 >= fall:
                for _ in range(8):  # the secant method, on the slope
                    a, b, rise = b, b - fall * (b - a) / (fall - rise), fall
                    top, fall = value_and_slope(heights, b)
                    if abs(b - a) < 1e-6 or fall == rise:
                        break
                if not (abs(b - a) < 1e-6 and abs(b) < 1 + 1e-6):
                    return None
                z = value_and_slope(places, b)[0]
                break
        else:
            if node in (0, len(height) - 1):
                return (math.inf if node else -math.inf, top) if node in level_ends else None
        return 0.0 if abs(z) < null else z, top

    def region(self, level: float) -> list[float] | None:
        """The z at which each piece starts and ends."""
        height, cdf = self.heights, self.sums
        # A first water line, from drowning whole cells; each round then finds it exactly.
        middles = height[1:] + height[:-1]
        order = middles.argsort()
        line = middles[order[(cdf[1:] - cdf[:-1])[order].cumsum().searchsorted(1 - level)]] / 2
        panels: list[int] = []
        for _ in range(4):
            inside = height > line
            cells = (inside[1:] != inside[:-1]).nonzero()[0].tolist()
            if panels and panels == [cell // DEGREE for cell in cells]:
                break
            if not 0 < len(cells) <= 4:
                return None
            panels, ts, signs = [cell // DEGREE for cell in cells], [], []
            for cell in cells:
                (before, after), start = self.height[cell : cell + 2], cell % DEGREE
                if not 1e-4 < abs(after - before) < 10:
                    return None
                share = (float(line) - before) / (after - before)
                ts.append(_T[start] + share * (_T[start + 1] - _T[start]))
                signs.append(-1 if after > before else 1)
            heights, cdfs, places = self.polynomials.take(panels, axis=1).tolist()
            if not (found := levelled(heights, cdfs, signs, level, ts)):
                return None
            line, ts, below, slopes = found
        else:
            return None
        sums = [0.0] * int(inside[0]) + below + [1.0] * int(inside[-1])
        if not (
            max(map(abs, ts)) < 1 + 1e-6
            and all(map(_fits, heights, slopes))
            and all(_fits(each, each[-2]) for each in places)
            and all(b - a > 1e-6 for a, b in zip(sums, sums[1:], strict=False))
        ):
            return None
        ends = [value_and_slope(each, t)[0] for each, t in zip(places, ts, strict=True)]
        return [-math.inf] * int(inside[0]) + ends + [math.inf] * int(inside[-1])


def _fits(polynomial: list[float], slope: float) -> bool:
    """By its last two Chebyshev coefficients; T_k starts with 2^(k - 1) t^k."""
    return abs(polynomial[0]) + 2 * abs(polynomial[1]) < _FITS * 2 ** (DEGREE - 1) * abs(slope)
