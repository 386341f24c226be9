"""An icon array as shapes."""

import math
from collections.abc import Mapping

import numpy as np

from bayesdesk.figures.figure import IconArray
from bayesdesk.language.printable import one_line
from bayesdesk.report.lettering import shortened_to
from bayesdesk.report.shapes import Box, Dot, Fill, Shape, Words

_INKS = {"marked": "posterior", "outlined": "posterior", "dark": "dark", "faint": "edge"}
_SHOULDERS = np.linspace(0, np.pi, 9)


def crowd_shapes(crowd: IconArray, box: Box, inks: Mapping[str, str], size: float) -> list[Shape]:
    writing = inks["text"]
    line = size * 1.5
    across = 2 if len(crowd.groups) > 2 and box.width > 40 * size else 1  # legends side by side
    legend_height = line * (math.ceil(len(crowd.groups) / across) + 0.4)
    rows = math.ceil(sum(group.count for group in crowd.groups) / crowd.columns) or 1
    tall = min((box.height - line - legend_height) / rows, box.width / crowd.columns * 1.2)
    wide = min(box.width / crowd.columns, tall * 1.2)
    icon = min(tall * 0.9, wide * 1.2)
    title = shortened_to(one_line(crowd.title), size, True, box.width)
    shapes: list[Shape] = [Words(title, box.left, box.top + size, size, writing, bold=True)]
    top, number = box.top + line, 0
    as_dots = icon < 9 or any(group.look == "outlined" for group in crowd.groups)
    for index, group in enumerate(crowd.groups):
        ink, hollow = inks[_INKS[group.look]], group.look == "outlined"
        spots = [divmod(person, crowd.columns) for person in range(number, number + group.count)]
        icons = [(box.left + (c + 0.5) * wide, top + (r + 0.5) * tall, icon) for r, c in spots]
        number += group.count
        row, column = divmod(index, across)
        left, y = box.left + column * box.width / across, top + rows * tall + (row + 0.9) * line
        for x, middle, height in [*icons, (left + size / 2, y, size * 1.1)]:
            dot = Dot(x, middle, min(height, wide) * 0.4, ink, hollow)
            shapes += [dot] if as_dots else _person(x, middle, height, ink)
        legend = shortened_to(one_line(group.legend), size, False, box.width / across - 2 * size)
        shapes.append(Words(legend, left + 1.5 * size, y + size * 0.35, size, writing))
    return shapes


def _person(x: float, y: float, height: float, ink: str) -> list[Shape]:
    across = np.append(0.32 * np.cos(_SHOULDERS), [-0.32, 0.32])
    down = np.append(0.2 - 0.27 * np.sin(_SHOULDERS), [0.48, 0.48])
    body = Fill(x + height * across, y + height * down, ink)
    return [Dot(x, y - 0.31 * height, 0.19 * height, ink), body]
