"""Icon array layout: a title, a grid of people, and a legend."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bayesdesk.figures.figure import IconArray, People
from bayesdesk.figures.frame import Style
from bayesdesk.figures.shapes import Box, Dots, Polygon, Polyline, Shape
from bayesdesk.stats.numerics.arrays import Array

_INKS = dict.fromkeys(("marked", "outlined", "hollow"), "posterior") | {
    "dark": "dark",
    "faint": "edge",
}
# A person's body, in heights of the icon from its centre.
_SHOULDERS = np.linspace(0, np.pi, 9)
_BODY_X = np.append(0.32 * np.cos(_SHOULDERS), [-0.32, 0.32])
_BODY_Y = np.append(0.2 - 0.27 * np.sin(_SHOULDERS), [0.48, 0.48])


def lay_out_icon_array(
    array: IconArray, box: Box, style: Style, beside: Sequence[IconArray] = ()
) -> Iterator[Shape]:
    """It leaves the same room for its legend as those `beside` it, so that their icons match."""
    size, line, groups = style.size, 1.2 * style.line, array.groups
    legends = [each.groups for each in (array, *beside)]
    most = max(map(len, legends))
    widest = max(style.width(group.legend) for each in legends for group in each) + 3 * size
    across = 2 if most > 2 and box.width > 2 * widest else 1  # legends side by side
    legend_height = line * (math.ceil(most / across) + 0.4)
    rows = math.ceil(sum(group.count for group in groups) / array.columns) or 1
    tall = min(max(box.height - line - legend_height, 1) / rows, box.width / array.columns * 1.2)
    wide = min(box.width / array.columns, tall * 1.2)
    height = min(tall * 0.9, wide * 1.2)
    # A small person is a smudge, and so is an outlined one.
    as_dots = height < 0.9 * size or any(group.look == "outlined" for group in groups)

    def icons(group: People, x: Array, y: Array, height: float) -> Iterator[Shape]:
        colour = style.palette[_INKS[group.look]]
        centre = style.palette["surface"] if group.look in ("outlined", "hollow") else ""
        if as_dots:
            yield Dots(x, y, 0.4 * height, colour, centre=centre)
            return
        yield Dots(x, y - 0.31 * height, 0.19 * height, colour, centre=centre)
        for at_x, at_y in zip(x, y, strict=True):
            across, down = at_x + height * _BODY_X, at_y + height * _BODY_Y
            if centre:
                closed = np.append(across, across[0]), np.append(down, down[0])
                yield Polyline(*closed, colour, 0.07 * height)
            else:
                yield Polygon(across, down, colour)

    title = style.fitted(array.title, box.width, bold=True)
    yield style.text(title, box.left, box.top + 0.45 * line, "text", bold=True)
    top, first = box.top + line, 0
    for index, group in enumerate(groups):
        down, along = np.divmod(first + np.arange(group.count), array.columns)
        first += group.count
        x, y = box.left + (along + 0.5) * wide, top + (down + 0.5) * tall
        yield from icons(group, x, y, min(height, wide) if as_dots else height)

        row, column = divmod(index, across)
        left = box.left + column * box.width / across
        middle = top + rows * tall + (row + 0.9) * line
        key = size * (0.85 if as_dots else 1.1)
        yield from icons(group, np.array([left + size / 2]), np.array([middle]), key)
        legend = style.fitted(group.legend, box.width / across - 1.5 * size)
        yield style.text(legend, left + 1.5 * size, middle, "text")
