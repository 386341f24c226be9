"""The one drawer: lays out any figures or crowds as shapes, for every file and report."""

from collections.abc import Sequence
from dataclasses import replace

from bayesdesk.display.blocks import Crowd, Figure
from bayesdesk.report import look
from bayesdesk.report.blocks import Panel, Picture
from bayesdesk.report.crowds import crowd_shapes
from bayesdesk.report.plots import Plot
from bayesdesk.report.shapes import Box, Drawing, Shape

_GAP = 14  # between panels
_ROW = 12.5  # for each line of a forest plot
_MOST_ROWS = 40  # on one page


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
        if isinstance(panel, Crowd):
            shapes += crowd_shapes(panel, box, inks, size)
        else:
            shapes += Plot(panel, box, inks, size).shapes()
    return Drawing(width, height, shapes)


def draw_picture(picture: Picture, width: float) -> Drawing:
    return draw(picture.panels, width, natural_height(picture.panels, width, picture.small))


def natural_height(panels: Sequence[Panel], width: float, small: bool = False) -> float:
    if rows := max(map(_rows, panels)):
        return 62 + max(rows * _ROW, min(rows * 24, 170))
    if isinstance(panels[0], Crowd):
        return width * (0.36 if len(panels) > 1 else 0.48)
    return width * (0.21 if small else 0.39 if len(panels) == 1 else 0.35)


def _rows(panel: Panel) -> int:
    """An upright axis without a name is a list of rows, as in a forest plot."""
    return len(panel.y_axis.ticks) if isinstance(panel, Figure) and not panel.y_axis.label else 0


def page_sized(panel: Panel) -> list[Panel]:
    """A list of rows that is too long for a page, as several figures with the same x axis."""
    if isinstance(panel, Crowd) or _rows(panel) <= _MOST_ROWS:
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
    if isinstance(panel, Crowd):
        return f"Icon array. {panel.title}: {'; '.join(g.legend for g in panel.groups)}."
    ticks = panel.x_axis.ticks
    span = f", from {ticks[0][1]} to {ticks[-1][1]}" if ticks else ""
    texts = [label.text for label in panel.labels] + [rule.text for rule in panel.rules]
    marked = dict.fromkeys(filter(None, texts))
    text = f"{panel.description}. Across: {panel.x_axis.label}{span}."
    return f"{text} Marked: {'; '.join(marked)}." if marked else text
