"""The text to the right of a figure: columns beside a list of rows, or the ends of lines."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from bayesdesk.figures.figure import Figure
from bayesdesk.figures.frame import Frame, Style
from bayesdesk.figures.shapes import Polyline, Shape
from bayesdesk.language.printable import one_line

# These lengths are in sizes of the lettering, and were chosen by eye.
_GAP, _INNER_GAP = 1.3, 0.4  # before a heading's columns, and between them
_WIDEST_TITLE = 11
_LEADING = 1.15
_SMALL = 0.92  # headings
# From roomy to tight: the most lines of a heading, and the scale of the lettering.
_SETTINGS = ((2, 1.0), (3, 1.0), (3, 0.9), (4, 0.8))


class _Group(NamedTuple):
    """The columns under one heading."""

    title: list[str]
    below: str
    columns: list[float]  # their widths
    width: float


class Columns:
    """Right-aligned columns under their headings, within `roomy` or at worst within `most`.

    Headings are wrapped and the lettering is made smaller before any column is left out.
    """

    def __init__(self, figure: Figure, style: Style, roomy: float, most: float) -> None:
        self._figure = figure
        for lines, scale in _SETTINGS:
            self._style = style._replace(size=style.size * scale)
            self._groups = list(self._measured(lines))
            if self.width <= roomy:
                break
        while self._groups and self.width > most:
            self._groups.pop()

    @property
    def width(self) -> float:
        return sum(group.width + _GAP * self._style.size for group in self._groups)

    @property
    def height(self) -> float:
        """Of the headings."""
        lines = (len(group.title) + bool(group.below) for group in self._groups)
        return max(lines, default=0) * _LEADING * self._style.size

    @property
    def left_out(self) -> int:
        return len(self._figure.headings) - len(self._groups)

    def _measured(self, lines: int) -> Iterator[_Group]:
        style, notes = self._style, self._figure.line_notes
        small = style._replace(size=style.size * _SMALL)
        # Any row may be chosen, and nothing must move.
        is_bold = any(note.ink or note.chosen for note in notes)
        cells = zip(*(note.cells for note in notes), strict=True)
        widths = (max(style.width(cell, is_bold) for cell in column) for column in cells)
        for heading in self._figure.headings if notes else ():
            columns = [next(widths) for _ in heading.looks]
            together = sum(columns) + (len(columns) - 1) * _INNER_GAP * style.size
            most = lines - bool(heading.below)
            most = 1 if small.width(heading.title, True) <= together else most
            most += small.width(heading.title, True) > most * _WIDEST_TITLE * style.size
            title = [
                small.fitted(line, max(_WIDEST_TITLE * style.size, together), True)
                for line in _balanced(heading.title, most)
            ]
            needs = [small.width(line, True) for line in title] + [small.width(heading.below)]
            yield _Group(title, heading.below, columns, max(together, *needs))

    def shapes(self, frame: Frame, right: float) -> Iterator[Shape]:
        style, first = self._style, 0
        edge = right - self.width
        for heading, group in zip(self._figure.headings, self._groups, strict=False):
            edge += _GAP * style.size + group.width
            yield from self._heading(group, edge, frame.box.top)
            steps = (width + _INNER_GAP * style.size for width in group.columns[:0:-1])
            for back, index in zip(
                accumulate(steps, initial=0.0), reversed(range(len(group.columns))), strict=True
            ):
                yield from self._column(first + index, heading.looks[index], edge - back, frame)
            first += len(group.columns)

    def _heading(self, group: _Group, right: float, bottom: float) -> Iterator[Shape]:
        style = self._style
        small = style._replace(size=style.size * _SMALL)
        lines = [(line, True) for line in group.title] + [(group.below, False)] * bool(group.below)
        for up, (text, bold) in enumerate(reversed(lines)):
            y = bottom - (up + 0.7) * _LEADING * style.size
            yield small.text(text, right, y, "muted", "end", bold)

    def _column(self, index: int, look: str, right: float, frame: Frame) -> Iterator[Shape]:
        for note in self._figure.line_notes[:: row_stride(frame)]:
            ink = note.ink or "posterior" if look == "inked" else look
            bold = (note.chosen and look != "muted") or (look == "inked" and bool(note.ink))
            if text := note.cells[index]:
                yield self._style.text(text, right, frame.down(note.y), ink, "end", bold)


def row_stride(frame: Frame) -> int:
    """1, unless a list is so squeezed that only every second or third row can be written."""
    return math.ceil(frame.style.size * (frame.y_axis.high - frame.y_axis.low) / frame.box.height)


@lru_cache(maxsize=256)
def _balanced(text: str, most: int) -> tuple[str, ...]:
    """In at most so many lines, each as short as can be without breaking a word."""
    text = one_line(text)
    for room in range(max(len(text) // most, 8), len(text)):
        if len(lines := textwrap.wrap(text, room, break_long_words=False)) <= most:
            return tuple(lines)
    return (text,) if text else ()


class LineEnds:
    """A label at the right-hand end of each line: its last value, and then its name."""

    def __init__(self, figure: Figure, style: Style, height: float, most: float) -> None:
        self._style, notes = style, figure.line_notes
        if figure.fewer_notes and (len(notes) - 1) * _LEADING * style.size > height:
            notes = figure.fewer_notes
        self._notes = sorted(notes, key=lambda note: -note.y)
        self._value = max((style.width(note.cells[0], True) for note in notes), default=0)
        room = most - self._value - (_GAP + _INNER_GAP) * style.size
        self._names = [
            style.fitted(note.cells[1], room) if room > 3 * style.size else ""
            for note in self._notes
        ]
        names = max(map(style.width, self._names), default=0)
        self.width = (self._value + names + (_GAP + _INNER_GAP) * style.size) * bool(notes)
        self.height = self.left_out = 0

    def shapes(self, frame: Frame, right: float) -> Iterator[Shape]:
        style, box = self._style, frame.box
        wanted = [min(max(frame.down(note.y), box.top), box.bottom) for note in self._notes]
        found = spread(wanted, _LEADING * style.size, box.top, box.bottom)
        x = right - self.width + _GAP * style.size
        for note, name, at, y in zip(self._notes, self._names, wanted, found, strict=True):
            ink = note.ink or "muted"
            if note.ink and abs(y - at) > style.size / 2:
                ends = box.right, x - style.size / 4
                yield Polyline(ends, (at, y), style.palette[ink], style.stroke / 2)
            yield style.text(note.cells[0], x + self._value, y, ink, "end", note.chosen)
            if name:
                yield style.text(name, x + self._value + _INNER_GAP * style.size, y, ink)


def spread(wanted: Sequence[float], gap: float, low: float, high: float) -> list[float]:
    """Positions `gap` apart within low to high, as near as can be to these ascending ones.

    Less i·gap, they need only ascend: isotonic regression, by its min–max formula.
    """
    steps = gap * np.arange(len(wanted))
    rest, count = np.array(wanted) - steps, len(wanted)
    sums = np.append(0, rest.cumsum())
    means = (sums[None, 1:] - sums[:-1, None]) / np.maximum(1 + (steps - steps[:, None]) / gap, 1)
    level = [means[: i + 1, i:].min(axis=1).max() for i in range(count)]
    fitted = np.maximum(np.minimum(level, high - gap * (count - 1)), low) + steps
    return list(map(float, fitted))
