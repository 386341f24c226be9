"""Stacked bars for two groups, joined level by level, under a key that holds the cut."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Mark
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.palettes import mixed
from bayesdesk.figures.shapes import Box, Polygon, Polyline, Rectangle, Shape
from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array

HALF = 0.33  # of a bar's height, in rows


@frozen
class StackedBars(Mark):
    """Good levels are in the figure's ink and the others grey, each stronger towards its end."""

    shares: Array  # a row for each bar, and a column for each level
    heights: tuple[float, ...]
    good: int
    texts: tuple[tuple[str, ...], ...]  # for each segment, where there is room
    are_names: bool = False  # a text that has no room is cut short, not left out

    def _fills(self, frame: Frame) -> list[tuple[str, str]]:
        """Each level's colour, and its text's ink. None is midway, where no ink would read."""
        palette, found = frame.style.palette, []
        for ink, size in (("shade", self.good), ("muted", self.shares.shape[1] - self.good)):
            steps = np.linspace(1, 0, size) if size > 1 else np.ones(1)
            strengths = np.where(steps > 0.6, 0.5 + 0.5 * steps, 0.22 + 0.55 * steps).tolist()
            found.append(
                [
                    (mixed(palette[ink], palette["surface"], s), "surface" if s > 0.7 else "text")
                    for s in strengths
                ]
            )
        return found[0] + found[1][::-1]

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        style, fills = frame.style, self._fills(frame)
        edges = frame.across(np.pad(self.shares.cumsum(axis=1), ((0, 0), (1, 0)))).tolist()
        spans = [(frame.down(y + HALF), frame.down(y - HALF)) for y in self.heights]
        for (upper, lower), ((_, top), (bottom, _)) in zip(
            pairwise(edges), pairwise(spans), strict=True
        ):
            for k, (colour, _) in enumerate(fills):
                x = upper[k], upper[k + 1], lower[k + 1], lower[k]
                yield Polygon(x, (top, top, bottom, bottom), colour, 0.35)
        for row, (top, bottom), texts in zip(edges, spans, self.texts, strict=True):
            for (left, right), (colour, ink), text in zip(pairwise(row), fills, texts, strict=True):
                yield Rectangle(Box(left, top, right, bottom), colour)
                room = right - left - style.size / 3
                text = style.fitted(text, room, True) if self.are_names else text
                if style.width(text, self.are_names) <= room and bottom - top > 0.8 * style.size:
                    middle = (left + right) / 2, (top + bottom) / 2
                    yield style.text(text, *middle, ink, "middle", self.are_names)
        y: Array = np.ravel(spans)
        for k in sorted(range(1, len(fills)), key=lambda k: k == self.good):
            ink, width = ("text", 1.5) if k == self.good else ("surface", 0.6)
            across = np.repeat([row[k] for row in edges], 2)
            yield Polyline(across, y, style.palette[ink], width * style.stroke)


@frozen
class Ruler(Mark):
    """A second axis across the top of the figure. If it is named, an interval lies above it."""

    axis: Axis
    y: float
    interval: tuple[float, float]
    name: str

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        style, box, y = frame.style, frame.box, frame.down(self.y)
        small, own = style._replace(size=0.9 * style.size), frame._replace(x_axis=self.axis)
        palette, stroke = style.palette, style.stroke
        clear = Box(box.left - 1, box.top, box.right + 1, y + 1.3 * style.line)
        yield Rectangle(clear, palette["surface"])  # the grid is that of the other axis
        yield Polyline((box.left, box.right), (y, y), palette["edge"], stroke)
        for value, text in self.axis.ticks:
            x = own.across(value)
            yield Polyline((x, x), (y, y + 2 * stroke), palette["muted"], stroke / 2)
            yield small.text(text, x, y + 0.85 * style.line, "muted", "middle")
        if self.name:
            low, high = np.clip(own.across(np.array(self.interval)), box.left, box.right).tolist()
            above = y - 0.75 * style.line
            band = Box(low, above - 1.5 * stroke, max(high, low + 1), above + 1.5 * stroke)
            yield Rectangle(band, palette["shade"], 0.5, stroke)
            if box.right - high > small.width(self.name) + style.size:
                yield small.text(self.name, high + style.size / 2, above, "posterior")
            elif low - box.left > small.width(self.name) + style.size:
                yield small.text(self.name, low - style.size / 2, above, "posterior", "end")
