"""The one drawer: lays out any figures or crowds as shapes, for every file and report."""

from collections.abc import Sequence

from bayesdesk.blocks.report import Picture
from bayesdesk.figures.figure import (
    IconArray,
    Panel,
    listed_rows,
)
from bayesdesk.report import look
from bayesdesk.report.crowds import crowd_shapes
from bayesdesk.report.plots import Plot
from bayesdesk.report.shapes import Box, Drawing, Shape

_GAP = 14  # between panels
_ROW = 12.5  # for each line of a forest plot


def draw(
    panels: Sequence[Panel], width: float, height: float, grey: bool = False, margin: float = 0
) -> Drawing:
    inks, shapes = look.GREY if grey else look.COLOUR, list[Shape]()
    each = (width - 2 * margin - _GAP * (len(panels) - 1)) / len(panels)
    # Lettering stays at a journal's 7 or 8 points, and grows only on a poster or a slide.
    size = 7.0 if each < 200 else max(8.0, min(each / 65, height / 28))
    for index, panel in enumerate(panels):
        left = margin + index * (each + _GAP)
        box = Box(left, margin, left + each, height - margin)
        if isinstance(panel, IconArray):
            shapes += crowd_shapes(panel, box, inks, size)
        else:
            shapes += Plot(panel, box, inks, size).shapes()
    return Drawing(width, height, shapes)


def draw_picture(picture: Picture, width: float) -> Drawing:
    return draw(picture.panels, width, natural_height(picture.panels, width, picture.small))


def natural_height(panels: Sequence[Panel], width: float, small: bool = False) -> float:
    if rows := max(map(listed_rows, panels)):
        return 62 + max(rows * _ROW, min(rows * 24, 170))
    if isinstance(panels[0], IconArray):
        return width * (0.36 if len(panels) > 1 else 0.48)
    return width * (0.21 if small else 0.39 if len(panels) == 1 else 0.35)
