"""How wide a table's columns are, on paper."""

import numpy as np

from bayesdesk.report.blocks import Grid, one_line
from bayesdesk.report.lettering import width_of
from bayesdesk.report.look import STYLES

PADDING = 5.0  # on each side of a cell
LABEL_SHARE = 0.26  # of the width, for the labels of facts
SHORT_TABLE = 14  # rows; one as short as this is never split between pages


def column_widths(grid: Grid, room: float) -> list[float]:
    """Where room is short, headings wrap first, and then the widest cells."""

    def widest(texts: list[str]) -> float:
        longest = sorted(texts, key=len)[-5:]
        widths = [width_of(one_line(text), STYLES["cell"].size, True) for text in longest]
        return max(widths, default=0) + 2 * PADDING + 2

    columns = [list(column) for column in zip(grid.headings, *grid.rows, strict=True)]
    whole = np.array([widest(column) for column in columns])
    cells = np.array([widest(column[0].split() + column[1:]) for column in columns])
    if whole.sum() <= room:  # the eye loses its row in a few columns that are far apart
        spare = (room if len(whole) > 2 else max(whole.sum(), room * 0.6)) - whole.sum()
        return (whole + spare / len(whole)).tolist()
    if cells.sum() <= room:
        return (cells + (whole - cells) * (room - cells.sum()) / (whole - cells).sum()).tolist()
    limits = np.linspace(0, room, 500)
    limit = limits[np.minimum(cells, limits[:, None]).sum(axis=1) <= room][-1]
    return np.minimum(cells, limit).tolist()
