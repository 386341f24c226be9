"""The one layout: a figure or an icon array, in a box and a style, as shapes."""

from collections.abc import Sequence
from typing import NamedTuple

from bayesdesk.figures.axis_layout import AxisLayout
from bayesdesk.figures.figure import Figure, IconArray, Label, Panel
from bayesdesk.figures.frame import Frame, Style
from bayesdesk.figures.icon_array import lay_out_icon_array
from bayesdesk.figures.labels import Places, place_labels, rule_tags
from bayesdesk.figures.shapes import Box, Clipped, Shape

_GAP = 1.4  # lines, between panels side by side


class Layout(NamedTuple):
    frame: Frame
    shapes: list[Shape]
    label_places: Places
    columns_left_out: int


def lay_out(
    figure: Figure, whole: Box, style: Style, before: Layout | None = None, held: bool = False
) -> Layout:
    """Labels stay where they were in the layout `before`, unless another place is much better.

    If `held`, so does the frame: under a drag it must not shift as the numbers beside it change.
    """
    axes = AxisLayout(figure, whole, style.in_ink(figure.ink))
    if held and before:
        axes.frame = axes.frame._replace(box=before.frame.box)
    frame, marks = axes.frame, figure.marks
    clipped = [shape for mark in marks for shape in mark.clipped(frame)]
    on_top = [shape for mark in marks for shape in mark.on_top(frame)]
    tags, taken = rule_tags(figure.rules, frame)
    level = [
        Label("neutral", rule.text, figure.x_axis.high, rule.value, "left", True)
        for rule in figure.rules
        if rule.text and not rule.upright
    ]
    places = before.label_places if before else {}
    labels, places = place_labels([*figure.labels, *level], frame, clipped + on_top, taken, places)
    shapes = [*axes.shapes(), Clipped(frame.box, clipped), *on_top, *tags, *labels]
    return Layout(frame, shapes, places, axes.notes.left_out)


def side_by_side(panels: Sequence[Panel], whole: Box, style: Style) -> list[Shape]:
    shapes, gap = list[Shape](), _GAP * style.line
    shares = [each.stretch if isinstance(each, Figure) else 1 for each in panels]
    for index, panel in enumerate(panels):
        step = (whole.width + gap) / sum(shares)
        left = whole.left + sum(shares[:index]) * step
        box = Box(left, whole.top, left + shares[index] * step - gap, whole.bottom)
        if isinstance(panel, IconArray):
            arrays = [each for each in panels if isinstance(each, IconArray)]
            shapes += lay_out_icon_array(panel, box, style.in_ink(panel.ink), arrays)
        else:
            shapes += lay_out(panel, box, style).shapes
    return shapes
