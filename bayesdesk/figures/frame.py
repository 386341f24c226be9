"""What marks are laid out in: a style, and a box onto which two axes map their values."""

from typing import NamedTuple, Protocol

import numpy as np

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.palettes import Palette, in_ink
from bayesdesk.figures.shapes import Anchor, Box, Text
from bayesdesk.language.printable import one_line
from bayesdesk.stats.numerics.arrays import Number


class TextMeasurer(Protocol):
    def width(self, text: str, size: float, bold: bool = False) -> float: ...

    def wrapped(self, text: str, size: float, bold: bool, room: float) -> list[str]: ...

    def shortened(self, text: str, size: float, bold: bool, room: float) -> str: ...


class Style(NamedTuple):
    """All that differs between the screen and paper."""

    palette: Palette
    measurer: TextMeasurer
    size: float  # of the lettering; every other length is in proportion
    line: float  # the height of a line of text
    on_screen: bool = False  # where she can point or enlarge, so a label may give way

    @property
    def stroke(self) -> float:
        """The unit for the widths of lines: about a point, beside lettering of 8 points."""
        return self.size / 8.5

    def in_ink(self, ink: str) -> "Style":
        return self._replace(palette=in_ink(self.palette, ink))

    def width(self, text: str, bold: bool = False) -> float:
        return self.measurer.width(text, self.size, bold)

    def fitted(self, text: str, room: float, bold: bool = False) -> str:
        """On one line, and cut short if it would be wider than `room`."""
        return self.measurer.shortened(one_line(text), self.size, bold, room)

    def text(
        self, text: str, x: float, y: float, ink: str, anchor: Anchor = "start", bold: bool = False
    ) -> Text:
        """Text whose digits and capitals are centred on the height y."""
        return Text(text, x, y + 0.35 * self.size, self.size, self.palette[ink], anchor, bold)


class Frame(NamedTuple):
    x_axis: Axis
    y_axis: Axis
    box: Box
    style: Style

    def across(self, x: Number) -> Number:
        return self.box.left + _near(self.x_axis.fraction(x)) * self.box.width

    def down(self, y: Number) -> Number:
        return self.box.bottom - _near(self.y_axis.fraction(y)) * self.box.height

    def holds(self, across: Number, down: Number) -> Number:
        """Whether each position is in the box, or on its edge."""
        left, top, right, bottom = self.box
        within = (left - 0.5 <= across) & (across <= right + 0.5)
        return within & (top - 0.5 <= down) & (down <= bottom + 0.5)

    def values_at(self, across: float, down: float) -> tuple[float, float]:
        """The axes' values at the nearest position in the box."""
        box = self.box
        x, y = (across - box.left) / box.width, (box.bottom - down) / box.height
        x, y = min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)
        return float(self.x_axis.value(x)), float(self.y_axis.value(y))


def _near(fraction: Number) -> Number:
    """At most one box away, since a line towards a far point would have countless dashes."""
    return np.minimum(np.maximum(fraction, -1), 2)
