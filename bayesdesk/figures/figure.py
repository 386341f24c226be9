"""A figure as data: its axes, and the marks on them, in the axes' own values.

A new kind of mark is one subclass of `Mark`, given to a figure in `more_marks`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.frame import Frame, Style
from bayesdesk.figures.palettes import mixed, prior_ink
from bayesdesk.figures.shapes import Box, Dots, Kept, Polygon, Polyline, Raster, Shape
from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array

# A role has the same line style everywhere. A prior and a posterior take the ink of their figure,
# unless a mark names another.
Role = Literal["prior", "data", "posterior", "neutral"]
Side = Literal["left", "centre", "right"]

BASELINE = -0.4  # of an inset's curves, from the middle of its row
USUAL_ROW = 0.92  # lines: the least height of a row of text

_DASHES = {"prior": (4.0, 2.0), "data": (1.2, 1.8)}
_INSET_AXIS = Axis("", 0, 1.12)
_ARROWHEAD = np.array([[1.5, -4, -4], [0, -2.2, 2.2]])  # in strokes, pointing right


class Mark:
    """Something drawn on a figure's axes. Labels keep clear of its shapes."""

    shows_patients = False  # one by one, so that a report may have to leave it out

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        """The shapes that are cut off at the edges of the frame."""
        yield from ()

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        """The shapes that go over every mark's clipped ones, and may overhang the edges."""
        yield from ()


@frozen
class Curve(Mark):
    role: Role
    x: Array
    y: Array
    faint: bool = False  # belongs to a prior that is not the chosen one
    stems: bool = False  # a stem and a dot at each point, in place of a line through them
    dots: bool = False  # a dot at each point, as well as the line
    scatter: bool = False  # small translucent dots alone, one for each patient
    ticks: bool = False  # with `scatter`: short upright strokes in place of the dots
    arrows: tuple[int, ...] = ()  # an interval runs off the axis at the left (-1) or right (1)
    ink: str = ""

    def arrowheads(self) -> list[tuple[float, float, int]]:
        """The x and y of each tip, and the way that it points."""
        return [(self.x[0 if way < 0 else -1], self.y[0], way) for way in self.arrows]

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        if len(self.x) < 2 and not (self.stems or self.scatter):
            return
        x, y, stroke = frame.across(self.x), frame.down(self.y), frame.style.stroke
        known = np.isfinite(x + y)
        x, y, colour = x[known], y[known], self._colour(frame)
        pen = colour, (0.9 if self.faint else 1.45) * stroke, _DASHES.get(self.role, ())
        if self.ticks and len(x):
            yield Dots(x, y, 2.4 * stroke, colour, tick_width=0.7 * stroke)
        elif self.scatter:
            yield Dots(x, y, 1.7 * stroke, colour, 0.5 if len(x) < 300 else 0.3)
        elif self.stems:
            for at, top in zip(x.tolist(), y.tolist(), strict=True):
                yield Polyline((at, at), (top, frame.box.bottom), *pen)
        elif len(x) > 1:
            yield Polyline(x, y, *pen)

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        style, colour = frame.style, self._colour(frame)
        if self.dots or self.stems:
            x, y = frame.across(self.x), frame.down(self.y)
            seen, radius = frame.holds(x, y), (1.7 if len(x) > 12 else 2.4) * style.stroke
            # A prior's dots are rings, so that they differ without colour too.
            centre = style.palette["surface"] if self.role == "prior" else ""
            yield Dots(x[seen], y[seen], radius, colour, centre=centre)
        for tip_x, tip_y, way in self.arrowheads():
            x, y, (along, up) = frame.across(tip_x), frame.down(tip_y), style.stroke * _ARROWHEAD
            if frame.holds(x, y):
                yield Polygon(x + way * along, y + up, colour)

    def _colour(self, frame: Frame) -> str:
        palette = frame.style.palette
        colour = palette[self.ink or self.role]
        share = 0.85 if self.ink else 0.6  # paler inks would be hard to tell apart
        return mixed(colour, palette["surface"], share) if self.faint else colour


@frozen
class Area(Mark):
    """A filled outline."""

    role: Role
    x: Array
    y: Array
    strength: float  # opacity
    ink: str = ""

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        colour = frame.style.palette[self.ink or self.role.replace("posterior", "shade")]
        if len(self.x):
            x, y = frame.across(self.x), frame.down(self.y)
            yield Polygon(x, y, colour, self.strength)


@dataclass(frozen=True)
class Bracket(Mark):
    """A level line with a tick at each end, for an interval of the posterior."""

    low: float
    high: float
    y: float

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        colour, stroke = frame.style.palette["posterior"], frame.style.stroke
        ends, y = (frame.across(self.low), frame.across(self.high)), frame.down(self.y)
        yield Polyline(ends, (y, y), colour, stroke)
        for x in ends:
            yield Polyline((x, x), (y - 2.5 * stroke, y + 2.5 * stroke), colour, stroke)


@frozen
class Heat(Mark):
    """A heat map that fills the figure, from the bottom left.

    Each cell is an opacity of its ink, from 0 to 1.
    """

    opacities: Array  # a row for each step up the y axis
    smooth: bool = True  # the cells are samples of something continuous
    read_out: Callable[[float, float], str] | None = None  # for the pointer at x, y
    ink: str = "shade"

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        yield Raster(frame.box, self.opacities[::-1], frame.style.palette[self.ink], self.smooth)


@dataclass(frozen=True)
class Rule(Mark):
    """A line across the figure. With a `grip`, it can be dragged.

    A grip such as "plan/truths/0" or "horizon/" is the place in the analysis that it moves.
    """

    value: float
    text: str = ""
    upright: bool = True
    grip: str = ""
    strong: bool = False
    sides: tuple[str, str] | None = None  # what lies to its left and right

    def on_top(self, frame: Frame) -> Iterator[Shape]:
        box, style = frame.box, frame.style
        if self.upright:
            x, y = (float(frame.across(self.value)),) * 2, (box.top, box.bottom)
        else:
            x, y = (box.left, box.right), (float(frame.down(self.value)),) * 2
        ink, width = ("text", 1.3) if self.strong else ("muted", 0.7)
        if frame.holds(x[0], y[0]):
            yield Polyline(x, y, style.palette[ink], width * style.stroke)


@dataclass(frozen=True)
class Label:
    """Text that belongs to a point, and goes in the clearest place near it."""

    role: Role
    text: str
    x: float
    y: float
    side: Side = "centre"
    faint: bool = False
    leeway: float = 1.6  # on screen, a faint label with no place within so many lines is left out
    ink: str = ""
    of_area: bool = (
        False  # it names what lies round its point, so above or below it needs no leader
    )


@dataclass(frozen=True)
class Handle:
    """A mark on the x axis that drags part of the prior; or an `upright` one, anywhere."""

    grip: str
    x: float
    help: str
    y: float = 0.0
    ink: str = "prior"
    faint: bool = False  # it appears only when the pointer is in its row
    axis: Axis | None = None  # of the value that it drags, if it lies on a ruler of its own
    upright: bool = False  # it is dragged up and down, and its grip is a place, as a rule's may be


class Note(NamedTuple):
    """Text to the right of a row of a list, or of the end of a line."""

    y: float
    cells: tuple[str, ...]  # one for each column; or a line's last value, and its name
    ink: str = ""  # of the prior that it belongs to
    chosen: bool = False


class Heading(NamedTuple):
    """Of one or more columns of notes."""

    title: str = ""
    below: str = ""  # a lighter last line
    looks: tuple[Literal["text", "muted", "inked"], ...] = ("text",)  # one for each column


class Tally(NamedTuple):
    """A line of numbers under the x axis, one for each of its ticks."""

    name: str
    cells: tuple[str, ...]
    ink: str


@frozen
class Figure:
    description: str  # for screen readers
    x_axis: Axis
    y_axis: Axis
    areas: tuple[Area, ...] = ()
    curves: tuple[Curve, ...] = ()
    labels: tuple[Label, ...] = ()
    rules: tuple[Rule, ...] = ()
    handles: tuple[Handle, ...] = ()
    read_out: Callable[[float], str] | None = None  # what to say when the pointer is at x
    heat: Heat | None = None
    line_notes: tuple[Note, ...] = ()
    headings: tuple[Heading, ...] = ()  # of the notes of a list of rows
    fewer_notes: tuple[Note, ...] = ()  # for the ends of lines, where there is no room for all
    row_height: float = USUAL_ROW  # in lines. With less, a list scrolls.
    key: str = ""  # how to read it, above the plot
    tallies: tuple[Tally, ...] = ()  # under `tallies_title`
    tallies_title: str = ""
    stretch: int = 1  # its share of the width, beside other figures
    more_marks: tuple[Mark, ...] = ()
    ink: str = prior_ink(0)  # of the prior that it is about

    @property
    def marks(self) -> tuple[Mark, ...]:
        """From the back to the front."""
        heat = (self.heat,) if self.heat else ()
        return *heat, *self.areas, *self.rules, *self.curves, *self.more_marks


@frozen
class Inset(Mark):
    """The marks of another figure with the same x axis, within one row of a list."""

    figure: Figure
    row: float
    ink: str

    def clipped(self, frame: Frame) -> Iterator[Shape]:
        if not frame.y_axis.low < self.row < frame.y_axis.high:
            return
        top, bottom = frame.down(self.row + 0.5), frame.down(self.row + BASELINE)
        box = Box(frame.box.left, top, frame.box.right, bottom)
        palette, *rest = frame.style.in_ink(self.ink)
        yield _inset_shapes(self.figure, box, tuple(palette.items()), *rest)


@lru_cache(maxsize=64)  # during a drag, only one row is new
def _inset_shapes(figure: Figure, box: Box, inks: tuple[tuple[str, str], ...], *rest: Any) -> Kept:
    style = Style(dict(inks), *rest)
    if box.height < 3 * style.line:  # finer lines, for a small drawing
        style = style._replace(size=0.75 * style.size)
    frame = Frame(figure.x_axis, _INSET_AXIS, box, style)
    shapes = [shape for mark in figure.marks for shape in mark.clipped(frame)]
    shapes += [shape for mark in figure.marks for shape in mark.on_top(frame)]
    return Kept(box._replace(bottom=box.bottom + style.stroke), shapes)


@dataclass(frozen=True)
class People:
    count: int
    look: Literal["marked", "outlined", "hollow", "dark", "faint"]
    legend: str


@dataclass(frozen=True)
class IconArray:
    """One icon for each person, in reading order."""

    title: str
    columns: int
    groups: tuple[People, ...]
    ink: str = prior_ink(0)


Panel = Figure | IconArray
_MOST_ROWS = 40  # on one page


def listed_rows(panel: Panel) -> int:
    """How many rows it lists. A y axis without a name has a row at each tick, one unit apart."""
    return len(panel.y_axis.ticks) if isinstance(panel, Figure) and not panel.y_axis.label else 0


def rows_between(figure: Figure, low: float, high: float) -> Figure:
    """A list of rows, with only those that are wholly between two heights."""
    ticks = tuple(tick for tick in figure.y_axis.ticks if low + 0.4 < tick[0] < high - 0.4)
    return replace(
        figure,
        y_axis=Axis("", low, high, ticks),
        curves=tuple(c for c in figure.curves if c.y.max() > low + 0.2 and c.y.min() < high - 0.3),
        line_notes=tuple(note for note in figure.line_notes if low + 0.4 < note.y < high - 0.4),
        handles=tuple(handle for handle in figure.handles if low < handle.y < high),
    )


def page_sized(panel: Panel) -> list[Panel]:
    """A list of rows that is too long for a page, as several figures with the same x axis."""
    if isinstance(panel, IconArray):
        return [panel]
    if listed_rows(panel) <= (most := round(_MOST_ROWS * USUAL_ROW / panel.row_height)):
        return [panel]
    heights = sorted((height for height, _ in panel.y_axis.ticks), reverse=True)
    pages = (heights[start : start + most] for start in range(0, len(heights), most))
    return [rows_between(panel, page[-1] - 0.5, page[0] + 0.5) for page in pages]


def rows_in_words(figure: Figure) -> list[str]:
    """Each row of a list, with its notes under their headings."""
    names, said = dict(figure.y_axis.ticks), []
    for note in figure.line_notes if listed_rows(figure) else ():
        cells = iter(note.cells)
        under = ((h.title, " ".join(islice(cells, len(h.looks))).strip()) for h in figure.headings)
        said.append(", ".join([names[note.y], *(" ".join(pair) for pair in under if pair[1])]))
    return said


def in_words(panel: Panel) -> str:
    """What a figure shows, for a reader who cannot see it."""
    if isinstance(panel, IconArray):
        return f"Icon array. {panel.title}: {'; '.join(g.legend for g in panel.groups)}."
    ticks = panel.x_axis.ticks
    span = f", from {ticks[0][1]} to {ticks[-1][1]}" if ticks else ""
    texts = [label.text for label in panel.labels] + [rule.text for rule in panel.rules]
    if not listed_rows(panel):
        texts += [" ".join(note.cells[::-1]).strip() for note in panel.line_notes]
    marked = dict.fromkeys(filter(None, texts))
    text = f"{panel.description}. Across: {panel.x_axis.label}{span}."
    return f"{text} Marked: {'; '.join(marked)}." if marked else text
