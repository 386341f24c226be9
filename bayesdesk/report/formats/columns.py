"""How wide a table's columns are, on paper."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bayesdesk.blocks.report import Grid
from bayesdesk.language.printable import one_line
from bayesdesk.report.look import STYLES, TYPEFACE

PADDING = 5.0  # on each side of a cell
LABEL_SHARE = 0.26  # of the width, for the labels of facts
SHORT_TABLE = 14  # rows; one as short as this is never split between pages
_MANY_COLUMNS = 6


class Side(NamedTuple):
    right: bool
    indent: float


LEFT = Side(False, 0)


def column_sides(grid: Grid) -> list[Side]:
    """Each column's alignment. Words after numbers are indented, or they would run together."""
    numeric = grid.numeric_columns()
    pairs = zip(numeric, [False, *numeric], strict=False)
    return [Side(right, 12 if after and not right else 0) for right, after in pairs]


def cell_style(grid: Grid) -> str:
    return "dense" if len(grid.headings) > _MANY_COLUMNS else "cell"


def stays_whole(grid: Grid) -> bool:
    """Whether it is kept on one page. A table of sentences is tall, and would leave a gap."""
    letters = sum(len(cell) for row in grid.rows[:SHORT_TABLE] for cell in row)
    return len(grid.rows) <= SHORT_TABLE and letters <= 100 * SHORT_TABLE


def column_widths(grid: Grid, room: float, size: float = 0) -> list[float]:
    """Each column's width. Where room is short, text wraps first, then headings, then numbers."""
    size = size or STYLES[cell_style(grid)].size

    def widest(texts: list[str]) -> float:
        longest = sorted((line for text in texts for line in text.splitlines()), key=len)[-5:]
        widths = [TYPEFACE.width(one_line(text), size, True) for text in longest]
        return max(widths, default=0) + 2 * PADDING + 2

    columns = [list(column) for column in zip(grid.headings, *grid.rows, strict=True)]
    indents = np.array([side.indent for side in column_sides(grid)])
    whole = indents + [widest(column) for column in columns]
    cells = indents + [widest(column[0].split() + column[1:]) for column in columns]
    if whole.sum() <= room:  # the eye loses its row in a few columns that are far apart
        spare = (room if len(whole) > 2 else max(whole.sum(), room * 0.6)) - whole.sum()
        return (whole + spare / len(whole)).tolist()
    stages = [whole, np.minimum(whole, room * 0.3), np.minimum(cells, room * 0.3)]
    stages += [np.minimum(cells, limit) for limit in np.linspace(room * 0.3, 0, 30)]
    wide, narrow = next(pair for pair in pairwise(stages) if pair[1].sum() <= room)
    return (narrow + (wide - narrow) * (room - narrow.sum()) / (wide - narrow).sum()).tolist()
