"""The axes and marks that only dose finding draws."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Mark, Rule
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.shapes import Box, Dots, Polyline, Rectangle, Shape
from bayesdesk.frozen import frozen
from bayesdesk.kinds.dose_finding.stored import DoseAnalysis
from bayesdesk.language.units import PERCENT
from bayesdesk.stats.numerics.arrays import Array


def dose_axis(analysis: DoseAnalysis, margin: float = 0.4) -> Axis:
    """The doses are evenly spaced, as the model knows only their order."""
    ticks = tuple((float(dose), analysis.number_of(dose)) for dose in range(len(analysis.doses)))
    label = f"Dose ({analysis.dose_unit})" if analysis.dose_unit else "Dose"
    return Axis(label, -margin, len(ticks) - 1 + margin, ticks)


def percent_axis(label: str) -> Axis:
    return Axis(label, 0, 1, tuple((step / 5, f"{20 * step}%") for step in range(6)))


def target_rule(analysis: DoseAnalysis) -> Rule:
    return Rule(analysis.target, f"Target {PERCENT.exact(analysis.target)}", upright=False)


def whole_percent(value: float) -> str:
    """A few dozen patients earn no decimals."""
    return "<1" if value < 0.01 else ">99" if value > 0.99 else f"{100 * value:.0f}"


class Series(NamedTuple):
    name: str
    ink: str
    heights: Array


@frozen
class Bars(Mark):
    """Side by side at each whole x from `first`, with a legend across the top."""

    series: tuple[Series, ...]
    first: int

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        width = 0.78 / len(self.series)
        for index, (_, ink, heights) in enumerate(self.series):
            left = self.first + np.arange(len(heights)) - 0.39 + index * width
            edges = frame.across(left), frame.down(heights), frame.across(left + 0.92 * width)
            for x, top, right in zip(*(each.tolist() for each in edges), strict=True):
                yield Rectangle(Box(x, top, right, frame.box.bottom), frame.style.palette[ink])

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        style, size = frame.style, frame.style.size
        x, y = frame.box.left + size, frame.box.top + 0.7 * style.line
        for name, ink, _ in self.series:
            swatch = Box(x, y - 0.4 * size, x + 0.8 * size, y + 0.4 * size)
            yield Rectangle(swatch, style.palette[ink])
            yield style.text(name, x + 1.1 * size, y, "text")
            x += style.width(name) + 2 * size


@frozen
class Patients(Mark):
    """A filled dot for each patient with a toxicity, and a ring for each without."""

    x: Array
    dose: Array
    toxic: Array

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        style, x, y = frame.style, frame.across(self.x), frame.down(self.dose)
        room = min(frame.across(1.0) - frame.across(0.0), frame.down(0.0) - frame.down(1.0))
        radius = min(max(0.45 * room, 2 * style.stroke), 4.5 * style.stroke)
        well, palette = ~self.toxic, style.palette
        yield Dots(x[well], y[well], 0.85 * radius, palette["muted"], centre=palette["surface"])
        yield Dots(x[self.toxic], y[self.toxic], radius, palette["text"])


@frozen
class Percentages(Mark):
    """A shaded cell at each whole x and y from 0, with its figure if there is room."""

    values: Array  # a row for each x

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        style = frame.style._replace(size=0.88 * frame.style.size)
        xs, ys = (np.arange(size + 1) - 0.5 for size in self.values.shape)
        lefts, bottoms = frame.across(xs).tolist(), frame.down(ys).tolist()
        has_room = lefts[1] - lefts[0] > style.width("000") and bottoms[0] - bottoms[1] > style.size
        for (x, y), value in np.ndenumerate(self.values):
            box = Box(lefts[x] + 0.5, bottoms[y + 1] + 0.5, lefts[x + 1] - 0.5, bottoms[y] - 0.5)
            yield Rectangle(box, style.palette["surface"])
            yield Rectangle(box, style.palette["shade"], 0.04 + 0.55 * float(value))
            if has_room:
                middle = (box.left + box.right) / 2, (box.top + box.bottom) / 2
                yield style.text(whole_percent(float(value)), *middle, "text", "middle")


@frozen
class Shares(Mark):
    """A cross at the share of each tried dose's patients who had a toxicity."""

    dose: Array
    share: Array

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        style, arm = frame.style, 2.6 * frame.style.stroke
        for x, y in zip(frame.across(self.dose), frame.down(self.share), strict=True):
            for way in (arm, -arm):
                ends = (x - arm, x + arm), (y - way, y + way)
                yield Polyline(*ends, style.palette["text"], style.stroke)
