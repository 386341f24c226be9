"""Axis layout: the room that the axes take, which ticks fit, the grid and the lettering."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure
from bayesdesk.figures.frame import Frame, Style
from bayesdesk.figures.shapes import Box, Polyline, Shape, Text
from bayesdesk.language.printable import one_line

Tick = tuple[float, str]  # how far along the axis it is, from 0 to 1, and its text

# These lengths are in lines of text, and were chosen by eye.
_ABOVE = 0.55  # half of a rule's tag, or of the top number
_NUMBERS = 1.55  # below the axis, with a gap that clears the prior's handles
_NAME = 1.15  # each line of the name under those
_LOWEST_NAMED = 6  # a lower figure has no room for the names of its axes
_LOWEST_WRAPPED = 9  # nor for a second line of them
# Notes are left out sooner than leave less than this for the plot. On screen it can be enlarged.
_NARROWEST_ON_PAPER, _NARROWEST_ON_SCREEN = 6.5, 2


class AxisLayout:
    """What surrounds a figure's `frame`, within the box `whole`."""

    def __init__(self, figure: Figure, whole: Box, style: Style) -> None:
        self._whole, self._style = whole, style
        x, y, size, line = figure.x_axis, figure.y_axis, style.size, style.line
        self._is_list = not y.label
        self._below, self._notes = _along(x, x.ticks), _along(y, figure.line_notes)
        self._beside = [
            (at, style.fitted(text, 0.45 * whole.width)) for at, text in _along(y, y.ticks)
        ]
        self._y_name = self._name(y.label, whole.height - line)

        # The first and last numbers overhang the ends of the x axis.
        halves = [style.width(text) / 2 for _, text in self._below] or [0]
        names = len(self._y_name) * line + size / 3 + self._widest(self._beside) + size * 0.6
        left = whole.left + max(names, halves[0]) + 1
        notes = self._widest(self._notes) + size
        narrowest = _NARROWEST_ON_SCREEN if style.on_screen else _NARROWEST_ON_PAPER
        if whole.right - notes - left < narrowest * line:
            self._notes, notes = [], size
        right = max(whole.right - max(halves[-1], notes) - 1, left + 1)

        self._x_name = self._name(x.label, right - left)
        sides = next((rule.sides for rule in figure.rules if rule.sides), None)
        self._sides = sides if self._x_name else None
        self._sides_span = self._beside_name(left, right)
        rows = len(self._x_name) + bool(self._sides and not self._sides_span)
        top, bottom = whole.top + _ABOVE * line, whole.bottom - (_NUMBERS + rows * _NAME) * line
        self.frame = Frame(x, y, Box(left, top, right, max(bottom, top + 1)), style)

    def _widest(self, ticks: list[Tick]) -> float:
        return max((self._style.width(text) for _, text in ticks), default=0)

    def _name(self, text: str, room: float) -> list[str]:
        """The lines of an axis's name: two at most."""
        style, height = self._style, self._whole.height / self._style.line
        if not text or height < _LOWEST_NAMED:
            return []
        if height < _LOWEST_WRAPPED:
            return [style.fitted(text, room)]
        first, *rest = style.measurer.wrapped(one_line(text), style.size, False, room)
        return [first, style.fitted(" ".join(rest), room)] if rest else [first]

    def _beside_name(self, left: float, right: float) -> tuple[float, float] | None:
        """Where the words for the two sides start and end, if they fit on the line of the name."""
        if not self._sides:
            return None
        style, middle = self._style, (left + right) / 2
        low, high = map(style.width, _pointing(*self._sides))
        half = style.width(self._x_name[0]) / 2 + style.line
        left, right = min(left, middle - half - low), max(right, middle + half + high)
        return (left, right) if self._whole.left <= left and right <= self._whole.right else None

    def shapes(self) -> list[Shape]:
        return [*self._y_axis(), *self._x_axis()]

    def _x_axis(self) -> Iterator[Shape]:
        box, style = self.frame.box, self._style
        palette, line, hair = style.palette, style.line, style.stroke / 2
        needs = [style.width(text) + 0.7 * style.size for _, text in self._below]
        for at, text in thinned(self._below, needs, box.width):
            x = box.left + at * box.width
            yield Polyline((x, x), (box.top, box.bottom), palette["line"], hair)
            yield Polyline((x, x), (box.bottom, box.bottom + line / 4), palette["neutral"], hair)
            yield style.text(text, x, box.bottom + (_NUMBERS - 0.55) * line, "muted", "middle")
        yield Polyline((box.left, box.right), (box.bottom,) * 2, palette["neutral"], hair)
        y = box.bottom + (_NUMBERS + _NAME / 2) * line
        if self._sides:
            yield from self._side_words(*self._sides, y)
            y += 0 if self._sides_span else _NAME * line
        for row, text in enumerate(self._x_name):
            middle = (box.left + box.right) / 2
            yield style.text(text, middle, y + row * _NAME * line, "text", "middle")

    def _side_words(self, low: str, high: str, y: float) -> Iterator[Shape]:
        """What each side favours. In a narrow figure it is set smaller before it is cut."""
        style = self._style
        needs = sum(map(style.width, _pointing(low, high))) + style.line
        box = self.frame.box if needs <= self.frame.box.width else self._whole
        left, right = self._sides_span or (box.left, box.right)
        scale = min((right - left) / needs, 1)
        style = style._replace(size=style.size * max(scale, 0.8))
        if scale < 0.8:
            room = (right - left) / 2 - 1.6 * style.size
            low, high = style.fitted(low, room), style.fitted(high, room)
        low, high = _pointing(low, high)
        yield style.text(low, left, y, "muted")
        yield style.text(high, right, y, "muted", "end")

    def _y_axis(self) -> Iterator[Shape]:
        box, style, whole = self.frame.box, self._style, self._whole
        size, palette, ink = style.size, style.palette, "text" if self._is_list else "muted"
        for at, text in thinned(self._beside, [size] * len(self._beside), box.height):
            y = box.bottom - at * box.height
            if not self._is_list:  # behind a row, a line would look like its interval
                yield Polyline((box.left, box.right), (y, y), palette["line"], style.stroke / 2)
            yield style.text(text, box.left - size * 0.6, y, ink, "end")
        for at, text in thinned(self._notes, [size] * len(self._notes), box.height):
            yield style.text(text, box.right + size * 0.8, box.bottom - at * box.height, "text")
        # A long name hangs down beside the x axis's numbers, as there is no room above.
        half = max(map(style.width, self._y_name), default=0) / 2
        y = max((box.top + box.bottom) / 2, whole.top + half)
        for row, text in enumerate(self._y_name):
            x = whole.left + 0.9 * size + row * style.line
            yield Text(text, x, y, size, palette["text"], "middle", upwards=True)


def _pointing(low: str, high: str) -> tuple[str, str]:
    return f"← {one_line(low)}", f"{one_line(high)} →"


def _along(axis: Axis, ticks: Sequence[tuple[float, str]]) -> list[Tick]:
    found = ((float(axis.fraction(value)), text) for value, text in ticks)
    return [tick for tick in found if -1e-6 <= tick[0] <= 1 + 1e-6]


def thinned(ticks: list[Tick], needs: list[float], length: float) -> list[Tick]:
    """Every tick, or every second or third, so that each has the room that it needs.

    The tick at 0 or 1, which often means no effect, is one of those kept.
    """
    anchor = next((i for i, (_, text) in enumerate(ticks) if text in ("0", "0%", "1")), 0)
    for stride in range(1, len(ticks)):
        kept = range(anchor % stride, len(ticks), stride)
        if all(
            abs(ticks[j][0] - ticks[i][0]) * length >= (needs[i] + needs[j]) / 2
            for i, j in pairwise(kept)
        ):
            return [ticks[i] for i in kept]
    return ticks[anchor : anchor + 1]
