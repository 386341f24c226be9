"""The three scales of Fagan's nomogram (1975), at x = 0, ½ and 1.

Height is log odds: falling on the left, and rising on the right. So a straight line from the
probability before a test to that after it crosses the middle at half the log likelihood ratio.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bayesdesk.figures.figure import Mark
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.shapes import Polyline, Shape
from bayesdesk.language.units import PERCENT, RATIO
from bayesdesk.stats.numerics.scales import UNIT

# The first have first claim on the room.
_RISKS = (0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.3, 0.05, 0.02, 0.2, 0.005, 0.4, 0.002)
_RATIOS = (1, 10, 0.1, 100, 0.01, 1000, 1e-3, 1e4, 1e-4, 1e5, 1e-5, 3, 0.3, 30, 0.03, 300, 0.003)
# Each is a height, and its text.
_RISK_TICKS = [(float(UNIT.to_z(x)), PERCENT.exact(x, 8)) for r in _RISKS for x in (r, 1 - r)]
_RATIO_TICKS = [(math.log(x) / 2, RATIO.number(x)) for x in _RATIOS]


@dataclass(frozen=True)
class FaganScales(Mark):
    reach: float  # in log odds, up and down

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        yield from self._scale(frame, 0, [(-z, text) for z, text in _RISK_TICKS], self.reach, -1)
        yield from self._scale(frame, 0.5, _RATIO_TICKS, 0.75 * self.reach, 1)
        yield from self._scale(frame, 1, _RISK_TICKS, self.reach, 1)

    def _scale(
        self, frame: Frame, at: float, ticks: list[tuple[float, str]], reach: float, side: int
    ) -> Iterator[Shape]:
        style, x, taken = frame.style, float(frame.across(at)), list[float]()
        pen = style.palette["neutral"], 0.7 * style.stroke
        small = style._replace(size=0.9 * style.size)
        yield Polyline((x, x), (frame.down(-reach), frame.down(reach)), *pen)
        heights = frame.down(np.array([z for z, _ in ticks])).tolist()
        for y, (z, text) in zip(heights, ticks, strict=True):
            if abs(z) <= reach + 1e-6 and all(
                abs(y - other) > 1.15 * style.size for other in taken
            ):
                taken.append(y)
                yield Polyline((x, x + side * 0.3 * style.size), (y, y), *pen)
                anchor = x + side * 0.5 * style.size
                yield small.text(text, anchor, y, "muted", "start" if side > 0 else "end")
