"""A figure as plain data. Whatever draws it decides nothing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from bayesdesk.figures.axes import Axis
from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array

# A role has the same colour and line style everywhere.
Role = Literal["prior", "data", "posterior", "neutral"]
Side = Literal["left", "centre", "right"]


@frozen
class Curve:
    role: Role
    x: Array
    y: Array
    faint: bool = False  # belongs to a prior that is not the chosen one
    stems: bool = False  # a stem and a dot at each point, in place of a line through them
    dots: bool = False  # a dot at each point, as well as the line
    scatter: bool = False  # small translucent dots alone, one for each patient
    arrows: tuple[int, ...] = ()  # an interval runs off the axis at the left (-1) or right (1)

    def arrowheads(self) -> list[tuple[float, float, int]]:
        """The x and y of each tip, and the way that it points."""
        return [(self.x[0 if way < 0 else -1], self.y[0], way) for way in self.arrows]


@frozen
class Area:
    """A filled outline."""

    role: Role
    x: Array
    y: Array
    strength: float  # opacity
    bare_edge: bool = False  # no curve runs along it


@frozen
class Heat:
    """A grid that fills the figure, from the bottom left. Each cell is an opacity of the
    posterior's colour, from 0 to 1."""

    opacities: Array  # a row for each step up the y axis
    smooth: bool = True  # the cells are samples of something continuous
    read_out: Callable[[float, float], str] | None = None  # for the pointer at x, y


@dataclass(frozen=True)
class Label:
    """Text that sits on a point, and is nudged if it would cover another."""

    role: Role
    text: str
    x: float
    y: float
    side: Side = "centre"
    faint: bool = False
    leeway: float = 1.6  # a faint label that must move more lines than this is left out


@dataclass(frozen=True)
class Rule:
    """A line across the figure. With a `grip`, it can be dragged.

    A grip such as "plan/truths/0" is the place in the analysis that it moves.
    """

    value: float
    text: str = ""
    upright: bool = True
    grip: str = ""
    strong: bool = False
    sides: tuple[str, str] | None = None  # what lies to its left and right


@dataclass(frozen=True)
class Handle:
    """A mark on the x axis that drags part of the prior."""

    grip: str
    x: float
    help: str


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
    # A figure with a line for each tick of its y axis has text to the right of each, by height.
    # It scrolls if the lines do not fit.
    line_notes: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True)
class People:
    count: int
    look: Literal["marked", "outlined", "dark", "faint"]
    legend: str


@dataclass(frozen=True)
class IconArray:
    """An icon array: one icon for each person, in reading order."""

    title: str
    columns: int
    groups: tuple[People, ...]


Panel = Figure | IconArray
_MOST_ROWS = 40  # on one page


def listed_rows(panel: Panel) -> int:
    """An upright axis without a name is a list of rows, as in a forest plot."""
    return len(panel.y_axis.ticks) if isinstance(panel, Figure) and not panel.y_axis.label else 0


def page_sized(panel: Panel) -> list[Panel]:
    """A list of rows that is too long for a page, as several figures with the same x axis."""
    if isinstance(panel, IconArray) or listed_rows(panel) <= _MOST_ROWS:
        return [panel]
    ticks, pieces = sorted(panel.y_axis.ticks, reverse=True), list[Panel]()
    half = (ticks[0][0] - ticks[-1][0]) / (len(ticks) - 1) / 2
    for start in range(0, len(ticks), _MOST_ROWS):
        shown = tuple(ticks[start : start + _MOST_ROWS])
        axis = replace(panel.y_axis, low=shown[-1][0] - half, high=shown[0][0] + half, ticks=shown)
        pieces.append(replace(panel, y_axis=axis))
    return pieces


def in_words(panel: Panel) -> str:
    """What a figure shows, for a reader who cannot see it."""
    if isinstance(panel, IconArray):
        return f"Icon array. {panel.title}: {'; '.join(g.legend for g in panel.groups)}."
    ticks = panel.x_axis.ticks
    span = f", from {ticks[0][1]} to {ticks[-1][1]}" if ticks else ""
    texts = [label.text for label in panel.labels] + [rule.text for rule in panel.rules]
    marked = dict.fromkeys(filter(None, texts))
    text = f"{panel.description}. Across: {panel.x_axis.label}{span}."
    return f"{text} Marked: {'; '.join(marked)}." if marked else text
