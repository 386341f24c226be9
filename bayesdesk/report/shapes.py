"""The few shapes that figures and pages are made of. Lengths are points, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass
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
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(across, 0) * max(down, 0)


@dataclass(frozen=True, eq=False)
class Line:
    x: Coordinates
    y: Coordinates
    colour: str
    width: float
    dashes: tuple[float, ...] = ()  # in widths
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Fill:
    x: Coordinates
    y: Coordinates
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    radius: float
    colour: str
    hollow: bool = False
    opacity: float = 1


@dataclass(frozen=True)
class Words:
    """One line of text, on the baseline y."""

    text: str
    x: float
    y: float
    size: float
    colour: str
    anchor: Anchor = "start"
    bold: bool = False
    upwards: bool = False


@dataclass(frozen=True, eq=False)
class Wash:
    """One colour, at an opacity for each cell of a grid that starts at the top left."""

    box: Box
    opacities: Array
    colour: str
    smooth: bool


@dataclass(frozen=True, eq=False)
class Clipped:
    box: Box
    shapes: Sequence["Shape"]


Shape = Line | Fill | Dot | Words | Wash | Clipped


@dataclass(frozen=True, eq=False)
class Drawing:
    width: float
    height: float
    shapes: Sequence[Shape]


def rectangle(box: Box, colour: str, opacity: float = 1) -> Fill:
    left, top, right, bottom = box
    return Fill((left, right, right, left), (top, top, bottom, bottom), colour, opacity)
