"""Axis layout: the room that the axes take, which ticks fit, the grid and the lettering."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure
from bayesdesk.figures.frame import Frame, Style
from bayesdesk.figures.notes import Columns, LineEnds, row_stride
from bayesdesk.figures.shapes import Box, Dots, Polyline, Rectangle, Shape, Text
from bayesdesk.language.printable import one_line

Tick = tuple[float, str]  # how far along the axis it is, from 0 to 1, and its text

# These lengths are in lines of text, and were chosen by eye.
_ABOVE = 0.55  # half of a rule's tag, or of the top number
_NUMBERS = 1.55  # below the axis, with a gap that clears the prior's handles
_NAME = 1.15  # each line of the name under those
_LOWEST_NAMED = 6  # a lower figure has no room for the names of its axes
_LOWEST_UPRIGHT = 8  # nor has this for an upright name
_LOWEST_WRAPPED = 9  # nor for a second line of them
_LOWEST_TALLIED = 11  # nor for numbers under the x axis
# Notes are left out sooner than leave less than this for the plot. On screen it can be enlarged.
_NARROWEST_ON_PAPER, _NARROWEST_ON_SCREEN = 6.5, 5
_PRIOR_NAME = 16  # sizes of the lettering, which hold “Pessimistic, moderate” in bold
_ROOMY = 0.25  # of the width: notes are set more tightly sooner than leave the plot less


class AxisLayout:
    """What surrounds a figure's `frame`, within the box `whole`."""

    def __init__(self, figure: Figure, whole: Box, style: Style) -> None:
        self._figure, self._whole, self._style = figure, whole, style
        x, y, size, line = figure.x_axis, figure.y_axis, style.size, style.line
        self._is_list = not y.label
        # Rows that belong to priors have a dot before their names, and any may become bold.
        self._is_inked = self._is_list and any(note.ink for note in figure.line_notes)
        self._below, room = _along(x, x.ticks), 0.45 * whole.width
        if self._is_inked:
            room = min(max(0.18 * whole.width, _PRIOR_NAME * size), 0.26 * whole.width)
        self._beside = [
            (at, style.fitted(text, room, self._is_inked)) for at, text in _along(y, y.ticks)
        ]
        is_tall = whole.height >= _LOWEST_UPRIGHT * line
        self._y_name = self._name(y.label, whole.height - line) if is_tall else []

        # The first and last numbers overhang the ends of the x axis.
        halves = [style.width(text) / 2 for _, text in self._below if not x.named] or [0]
        widest = max((style.width(text, self._is_inked) for _, text in self._beside), default=0)
        names = len(self._y_name) * line + widest + size * (2.9 if self._is_inked else 0.93)
        self._tallies = [
            each._replace(name=style.fitted(each.name, 0.18 * whole.width))
            for each in figure.tallies * (whole.height >= _LOWEST_TALLIED * line)
        ]
        for each in self._tallies:
            names = max(names, style.width(each.name) + style.width(each.cells[0]) / 2 + size)
        left = whole.left + max(names, halves[0]) + 1
        self._notes_end = whole.right - 1 - self._is_inked * size / 2
        spare = self._notes_end - left
        narrowest = _NARROWEST_ON_SCREEN if style.on_screen else _NARROWEST_ON_PAPER
        self.notes = (
            Columns(figure, style, spare - _ROOMY * whole.width, spare - narrowest * line)
            if self._is_list
            else LineEnds(figure, style, whole.height - (_ABOVE + _NUMBERS) * line, 0.42 * spare)
        )
        right = max(self._notes_end - max(halves[-1], self.notes.width, size), left + 1)

        self._x_name = self._name(x.label, right - left)
        sides = next((rule.sides for rule in figure.rules if rule.sides), None)
        self._sides = sides if self._x_name else None
        self._sides_span = self._beside_name(left, right)
        rows = len(self._x_name) + bool(self._sides and not self._sides_span) + len(self._tallies)
        is_tagged = self._is_list and any(rule.text for rule in figure.rules)
        self._tags = _ABOVE * line * (1 + is_tagged)
        above = max(self._tags + bool(figure.key) * line, self.notes.height + 0.3 * line)
        top, bottom = whole.top + above, whole.bottom - (_NUMBERS + rows * _NAME) * line
        self.frame = Frame(x, y, Box(left, top, right, max(bottom, top + 1)), style)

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
        notes = self.notes.shapes(self.frame, self._notes_end)
        return [*self._tint(), *self._y_axis(), *self._x_axis(), *notes, *self._key()]

    def _tint(self) -> Iterator[Shape]:
        """Behind the chosen row of a list, from its name to its last note."""
        whole, style, down = self._whole, self._style, self.frame.down
        for note in self._figure.line_notes:
            if note.chosen and self._is_list:
                box = Box(whole.left, down(note.y + 0.5), whole.right, down(note.y - 0.5))
                yield Rectangle(box, style.palette[note.ink or "shade"], 0.08, 3 * style.stroke)

    def _key(self) -> Iterator[Shape]:
        """Over the plot, or from further left if it needs the room."""
        if key := self._figure.key:
            box, whole = self.frame.box, self._whole
            style = self._style._replace(size=0.92 * self._style.size)
            key = style.fitted(key, box.right - whole.left)
            left = min(box.left, box.right - style.width(key))
            yield style.text(key, left, box.top - self._tags - style.line / 2, "muted")

    def _x_axis(self) -> Iterator[Shape]:
        box, style = self.frame.box, self._style
        palette, line, hair = style.palette, style.line, style.stroke / 2
        for x, text, middle in self._x_ticks():
            yield Polyline((x, x), (box.top, box.bottom), palette["line"], hair)
            yield Polyline((x, x), (box.bottom, box.bottom + line / 4), palette["neutral"], hair)
            yield style.text(text, middle, box.bottom + (_NUMBERS - 0.55) * line, "muted", "middle")
        yield Polyline((box.left, box.right), (box.bottom,) * 2, palette["neutral"], hair)
        y = box.bottom + (_NUMBERS + _NAME / 2) * line
        if self._sides:
            yield from self._side_words(*self._sides, y)
            y += 0 if self._sides_span else _NAME * line
        for row, text in enumerate(self._x_name):
            middle = (box.left + box.right) / 2
            yield style.text(text, middle, y + row * _NAME * line, "text", "middle")
        if self._tallies:
            yield from self._tally_lines(y + (len(self._x_name) - 1) * _NAME * line)

    def _tally_lines(self, y: float) -> Iterator[Shape]:
        """Their title is at the height y. Where numbers would touch, only some ticks have them."""
        frame, style, left = self.frame, self._style, self._whole.left + 1
        yield style.text(self._figure.tallies_title, left, y, "muted")
        widest = max(style.width(cell) for each in self._tallies for cell in each.cells)
        places = [(at, str(index)) for index, (at, _) in enumerate(self._below)]
        kept = thinned(places, [widest + 0.7 * style.size] * len(places), frame.box.width)
        for each in self._tallies:
            y += _NAME * style.line
            yield style.text(each.name, left, y, each.ink)
            for at, index in kept:
                x = frame.box.left + at * frame.box.width
                yield style.text(each.cells[int(index)], x, y, each.ink, "middle")

    def _x_ticks(self) -> list[tuple[float, str, float]]:
        """For each that has room: where it is, its text, and the middle of that."""
        box, style = self.frame.box, self._style
        if not self.frame.x_axis.named:
            needs = [style.width(text) + 0.7 * style.size for _, text in self._below]
            kept = thinned(self._below, needs, box.width)
            return [(x := box.left + at * box.width, text, x) for at, text in kept]
        found: list[tuple[float, str, float]] = []
        for at, name in (*self._below[-1:], *self._below[:-1]):
            x, text = box.left + at * box.width, style.fitted(name, 0.55 * box.width)
            half = style.width(text) / 2
            middle = min(max(x, box.left + half), box.right - half)
            if all(
                abs(middle - there) > half + style.width(other) / 2 + style.size
                for _, other, there in found
            ):
                found.append((x, text, middle))
        return found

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
        if self._is_inked:
            yield from self._inked_names()
            return
        for at, text in thinned(self._beside, [size] * len(self._beside), box.height):
            y = box.bottom - at * box.height
            if not self._is_list:  # behind a row, a line would look like its interval
                yield Polyline((box.left, box.right), (y, y), palette["line"], style.stroke / 2)
            yield style.text(text, box.left - size * 0.6, y, ink, "end")
        # A long name hangs down beside the x axis's numbers, as there is no room above.
        half = max(map(style.width, self._y_name), default=0) / 2
        y = max((box.top + box.bottom) / 2, whole.top + half)
        for row, text in enumerate(self._y_name):
            x = whole.left + 0.9 * size + row * style.line
            yield Text(text, x, y, size, palette["text"], "middle", upwards=True)

    def _inked_names(self) -> Iterator[Shape]:
        style, left = self._style, self._whole.left
        rows = list(zip(self._beside, self._figure.line_notes, strict=True))
        for (_, text), note in rows[:: row_stride(self.frame)]:
            y, size = self.frame.down(note.y), style.size
            yield Dots([left + 0.9 * size], [y], 0.36 * size, style.palette[note.ink])
            yield style.text(text, left + 1.7 * size, y, "text", bold=note.chosen)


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
