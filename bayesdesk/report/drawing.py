"""Figures on paper: their size and lettering."""

from collections.abc import Sequence

from bayesdesk.blocks.report import Picture
from bayesdesk.figures import palettes
from bayesdesk.figures.figure import USUAL_ROW, IconArray, Panel, listed_rows
from bayesdesk.figures.frame import Style
from bayesdesk.figures.layout import side_by_side
from bayesdesk.figures.shapes import Box, Drawing, Shape
from bayesdesk.report.look import TYPEFACE

_ROW = 12.5  # points for each row of a forest plot


def draw(panels: Sequence[Panel], box: Box, grey: bool = False, size: float = 0) -> list[Shape]:
    each = box.width / len(panels)
    # Lettering stays at a journal's 7 or 8 points, and grows only on a poster or a slide.
    size = size or (7.0 if each < 210 else max(8.0, min(each / 65, box.height / 28)))
    style = Style(palettes.GREY if grey else palettes.LIGHT, TYPEFACE, size, 1.3 * size)
    return side_by_side(panels, box, style)


def draw_picture(picture: Picture, width: float) -> Drawing:
    height = picture.scale * natural_height(picture.panels, width, picture.small)
    return Drawing(width, height, draw(picture.panels, Box(0, 0, width, height)))


def natural_height(panels: Sequence[Panel], width: float, small: bool = False) -> float:
    if rows := max(map(listed_rows, panels)):
        times = max(p.row_height for p in panels if not isinstance(p, IconArray)) / USUAL_ROW
        return 80 + max(rows * _ROW * times, min(rows * 24 * times, 170))
    if isinstance(panels[0], IconArray):
        return width * (0.36 if len(panels) > 1 else 0.48)
    if panels[0].tallies:
        return width * 0.52
    return width * (0.21 if small else 0.39 if len(panels) == 1 else 0.35)
