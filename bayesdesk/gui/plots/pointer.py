"""What the window adds to a figure for the mouse: handles, a read-out, and what can be grabbed."""

from collections.abc import Iterator

from bayesdesk.figures.figure import Figure
from bayesdesk.figures.frame import Frame
from bayesdesk.figures.shapes import Box, Dots, Polyline, Rectangle, Shape

_REACH = 9  # pixels within which a handle or rule can be picked up


def grip_at(figure: Figure, frame: Frame, across: float, down: float) -> tuple[str, str]:
    """The grip under the pointer, and its help. A handle wins over a rule in the same place."""
    off_axis = abs(frame.down(0.0) - down)
    near = [
        ((abs(frame.across(handle.x) - across) + off_axis) / 2, handle.grip, handle.help)
        for handle in figure.handles
    ] + [
        (abs(frame.across(rule.value) - across) + 4, rule.grip, "Drag this threshold")
        for rule in figure.rules
        if rule.grip
    ]
    distance, grip, help = min(near, default=(_REACH, "", ""))
    return (grip, help) if distance < _REACH else ("", "")


def handle_shapes(figure: Figure, frame: Frame, active: str) -> Iterator[Shape]:
    colour, surface = frame.style.palette["prior"], frame.style.palette["surface"]
    spots, y = [frame.across(handle.x) for handle in figure.handles], frame.down(0.0)
    if len(spots) > 1:
        yield Polyline((spots[0], spots[-1]), (y, y), colour, 3)
    for handle, x in zip(figure.handles, spots, strict=True):
        centre = colour if handle.grip in ("middle", "value", active) else surface
        yield Dots([x], [y], 7 if handle.grip == active else 5.5, colour, centre=centre)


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
