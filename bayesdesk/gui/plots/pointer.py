"""What the window adds to a figure for the mouse: handles, a read-out, and what can be grabbed."""

import math
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

from bayesdesk.figures.figure import Figure
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.shapes import Box, Dots, Polyline, Rectangle, Shape

_REACH = 9  # pixels within which a handle or rule can be picked up


class Grip(NamedTuple):
    name: str = ""
    help: str = ""
    row: int | None = None  # of a list, if it is a handle


def grip_at(figure: Figure, frame: Frame, across: float, down: float) -> Grip:
    """What is under the pointer. A handle wins over a rule in the same place."""
    near = [
        (
            (abs(frame.across(handle.x) - across) + abs(frame.down(handle.y) - down)) / 2,
            Grip(handle.grip, handle.help, None if handle.upright else round(handle.y)),
        )
        for handle in figure.handles
    ] + [
        (abs(frame.across(rule.value) - across) + 4, Grip(rule.grip, "Drag this line"))
        for rule in figure.rules
        if rule.grip
    ]
    distance, grip = min(near, key=itemgetter(0), default=(math.inf, Grip()))
    return grip if distance < _REACH * _grown(frame) else Grip()


def _grown(frame: Frame) -> float:
    """Handles grow with lettering that is larger than the usual 13 pixels."""
    return max(frame.style.size / 13, 1)


def value_of(figure: Figure, grip: str, x: float) -> float:
    """The tidy value that a grip is dragged to, from its place on the x axis."""
    own = next((each.axis for each in figure.handles if each.grip == grip), None)
    return own.snap(own.value(figure.x_axis.fraction(x))) if own else figure.x_axis.snap(x)


def is_upright(figure: Figure, grip: str) -> bool:
    return any(handle.upright and handle.grip == grip for handle in figure.handles)


def handle_shapes(figure: Figure, frame: Frame, active: str, row: int | None) -> Iterator[Shape]:
    """Those of the chosen prior, and those of the row that the pointer is in."""
    palette = frame.style.palette
    for handle in (each for each in figure.handles if each.upright):
        colour, is_active = palette[handle.ink], handle.grip == active
        at = [frame.across(handle.x)], [frame.down(handle.y)]
        centre = colour if is_active else palette["surface"]
        yield Dots(*at, 7 if is_active else 5.5, colour, centre=centre)
    level = (each for each in figure.handles if not each.upright)
    for height, group in groupby(level, attrgetter("y")):
        handles, y, is_here = list(group), frame.down(height), round(height) == row
        if handles[0].faint and not is_here:
            continue
        colour, spots = palette[handles[0].ink], [frame.across(handle.x) for handle in handles]
        if len(spots) > 1:
            yield Polyline((spots[0], spots[-1]), (y, y), colour, 3)
        for handle, x in zip(handles, spots, strict=True):
            is_active = is_here and handle.grip == active
            is_filled = is_active or handle.grip in ("middle", "value")
            centre = colour if is_filled else palette["surface"]
            yield Dots([x], [y], (7 if is_active else 5.5) * _grown(frame), colour, centre=centre)


def read_out(figure: Figure, x: float, y: float) -> str:
    if figure.heat and figure.heat.read_out:
        return figure.heat.read_out(x, y)
    return figure.read_out(x) if figure.read_out else ""


def read_out_shapes(figure: Figure, frame: Frame, x: float, y: float) -> Iterator[Shape]:
    """For the pointer at the values x and y."""
    if not (text := read_out(figure, x, y)):
        return
    box, style, across, down = frame.box, frame.style, frame.across(x), frame.down(y)
    if not figure.heat:
        yield Polyline((across, across), (box.top, box.bottom), style.palette["neutral"], 1)
        down = box.bottom
    width, height = style.width(text) + 16, style.line + 4
    left = max(min(across - width / 2, box.right - width), 0)
    top = max(down - height - 12, 0)
    yield Rectangle(Box(left, top, left + width, top + height), style.palette["text"], radius=4)
    yield style.text(text, left + width / 2, top + height / 2, "surface", "middle")
