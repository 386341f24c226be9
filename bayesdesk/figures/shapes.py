"""The few shapes that figures and pages are made of.

Lengths are from the top left: pixels on screen, and points on paper. Colours are "#rrggbb".
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bayesdesk.stats.numerics.arrays import Array

Anchor = Literal["start", "middle", "end"]
Coordinates = Sequence[float] | Array


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def overlap(self, other: "Box") -> float:
        """The area that the two have in common."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0)


class Polyline(NamedTuple):
    x: Coordinates
    y: Coordinates
    colour: str
    width: float
    dashes: tuple[float, ...] = ()  # a dash and a gap, in widths


class Polygon(NamedTuple):
    x: Coordinates
    y: Coordinates
    colour: str
    opacity: float = 1


class Rectangle(NamedTuple):
    box: Box
    colour: str
    opacity: float = 1
    radius: float = 0  # of its corners


class Dots(NamedTuple):
    x: Coordinates
    y: Coordinates
    radius: float
    colour: str
    opacity: float = 1
    centre: str = ""  # with a colour here, each is a ring
    tick_width: float = 0  # with a width here, each is an upright stroke as tall as the dot

    @property
    def ring_width(self) -> float:
        return 0.4 * self.radius


class Text(NamedTuple):
    """One line of text, on the baseline y."""

    text: str
    x: float
    y: float
    size: float
    colour: str
    anchor: Anchor = "start"
    bold: bool = False
    upwards: bool = False


class Raster(NamedTuple):
    """One colour, at an opacity for each cell of a grid that starts at the top left."""

    box: Box
    opacities: Array
    colour: str
    smooth: bool


class Clipped(NamedTuple):
    box: Box
    shapes: Sequence["Shape"]


class Kept(Clipped):
    """The same object is painted frame after frame, so the screen may keep a picture of it."""

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other


Shape = Polyline | Polygon | Rectangle | Dots | Text | Raster | Clipped


class Drawing(NamedTuple):
    width: float
    height: float
    shapes: Sequence[Shape]
