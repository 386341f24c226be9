"""Places a slide's parts, in the largest type that fits. Lengths are in points.

PowerPoint wraps the text itself, in a font with the widths that are measured here.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bayesdesk.blocks.report import Grid, Picture
from bayesdesk.figures.figure import listed_rows
from bayesdesk.figures.shapes import Box, Drawing
from bayesdesk.language.printable import one_line, printable, shortened
from bayesdesk.report import look
from bayesdesk.report.drawing import draw
from bayesdesk.report.formats.columns import PADDING, Side, column_sides, column_widths
from bayesdesk.report.look import TYPEFACE, TextStyle
from bayesdesk.report.slides.contents import Slide

WIDTH, HEIGHT = 960, 540  # 16:9, PowerPoint's usual
TITLE, BODY = Box(48, 22, 912, 86), Box(48, 96, 912, 504)
FOOTER = Box(48, 510, 912, 528)
LEADING = 1.2  # single spacing
CHOSEN_TINT, CAUTION = "#e3edfb", "#8a4b00"
_GAP, _SMALLEST = 10, 9
_P_VALUE = re.compile(r"\bp ([=<>]) ")  # it is kept on one line
_LONGEST = 700  # letters of a paragraph; the speaker's notes have the rest
_TABLE_LETTERS = 2400  # shared among its cells, so that a small table can hold sentences
_COLUMN_GAP = 0.6  # more than a page's, in sizes of the type
_ROW_PADDING = 0.35  # above and below a cell's text, in sizes of its type


@dataclass(frozen=True)
class Words:
    box: Box
    paragraphs: tuple[tuple[str, TextStyle], ...]


@dataclass(frozen=True)
class Cells:
    box: Box
    grid: Grid
    size: float
    widths: Sequence[float]
    heights: Sequence[float]  # the headings' comes first
    sides: Sequence[Side]


@dataclass(frozen=True, eq=False)
class Image:
    box: Box
    drawing: Drawing
    alternative: str


@dataclass(frozen=True)
class Placed:
    title: Words
    body: Words
    shown: Cells | Image | None
    note: Words
    footer: Words
    spoken: str


def lines_of(text: str, style: TextStyle, room: float) -> list[str]:
    return TYPEFACE.wrapped(text, style.size, style.bold, room)


def height_of(paragraphs: Sequence[tuple[str, TextStyle]], room: float) -> float:
    return sum(len(lines_of(t, s, room)) * s.size * LEADING + s.after for t, s in paragraphs)


def place(slide: Slide, footer: str) -> Placed:
    text = one_line(shortened(slide.title, 200))
    on_one_line = (size for size in (28, 26, 24) if TYPEFACE.width(text, size, True) < TITLE.width)
    title = _fitted([(text, TextStyle(next(on_one_line, 24), bold=True))], TITLE)
    base, shown = 18 if slide.shown else 22, slide.shown
    styles = {
        "lead": TextStyle(base + 4, look.ACCENT, after=base * 1.2),
        "caution": TextStyle(base * 0.85, CAUTION, True, after=4),
    }
    usual = TextStyle(base, after=4 if isinstance(shown, Picture) else base * 0.7)
    said = [(each.text, styles.get(each.style, usual)) for each in slide.paragraphs]
    share = 1 if shown is None else 0.25 if isinstance(shown, Picture) else 0.45
    top = BODY.top + 0.12 * BODY.height * (shown is None)  # words alone sit nearer the middle
    body = _fitted(said, BODY._replace(top=top, bottom=BODY.top + share * BODY.height))
    note = _fitted([(slide.note, TextStyle(14, look.MUTED))], BODY._replace(top=BODY.bottom - 36))
    above, below = (height_of(each.paragraphs, BODY.width) for each in (body, note))
    if shown:
        body = replace(body, box=body.box._replace(bottom=BODY.top + above))
    note = replace(note, box=note.box._replace(top=BODY.bottom - below))
    room = BODY._replace(top=BODY.top + above + _GAP * bool(above), bottom=note.box.top - _GAP)
    placed: Cells | Image | None = None
    if isinstance(shown, Picture):
        placed = Image(room, _drawn(shown, room), shown.alternative)
    elif shown:
        placed = _cells(shown, room)
        top = placed.box.bottom + _GAP
        note = replace(note, box=note.box._replace(top=top, bottom=top + below))
    foot = Words(FOOTER, ((one_line(footer), TextStyle(10, look.MUTED)),))
    return Placed(title, body, placed, note, foot, slide.spoken)


def _drawn(picture: Picture, room: Box) -> Drawing:
    """A list's lettering leaves a line for each row, and seven for its headings and axis."""
    lines = max(map(listed_rows, picture.panels)) + 7
    size = min(16 - len(picture.panels), room.height / lines / 1.2)
    shapes = draw(picture.panels, Box(0, 0, room.width, room.height), size=size)
    return Drawing(room.width, room.height, shapes)


def _fitted(paragraphs: Sequence[tuple[str, TextStyle]], box: Box) -> Words:
    found = [(one_line(shortened(text, _LONGEST)), style) for text, style in paragraphs if text]
    found = [(_P_VALUE.sub("p\u00a0\\1\u00a0", text), style) for text, style in found]
    while height_of(found, box.width) > box.height and found[0][1].size > _SMALLEST:
        found = [(text, replace(style, size=style.size - 1)) for text, style in found]
    return Words(box, tuple(found))


def _cells(grid: Grid, room: Box) -> Cells:
    longest = max(70, _TABLE_LETTERS // (len(grid.headings) * (len(grid.rows) + 1)))
    headings, *rows = (
        tuple(printable(shortened(cell, longest)) for cell in row)
        for row in (grid.headings, *grid.rows)
    )
    grid = replace(grid, headings=headings, rows=tuple(rows))
    sides, gaps = column_sides(grid), _COLUMN_GAP * len(headings)
    for size in range(20, _SMALLEST - 1, -1):
        widths, style = (
            column_widths(grid, room.width - gaps * size, size),
            TextStyle(size, bold=True),
        )
        spare = (room.width - sum(widths)) / len(widths)
        widths = [width + spare for width in widths]
        rooms = [w - 2 * PADDING - side.indent for w, side in zip(widths, sides, strict=True)]
        lines = [
            [len(lines_of(cell, style, width)) for cell, width in zip(row, rooms, strict=True)]
            for row in (headings, *rows)
        ]
        heights = [size * (max(counts) * LEADING + 2 * _ROW_PADDING) for counts in lines]
        is_broken = any(row[i] > 1 for row in lines[1:] for i, s in enumerate(sides) if s.right)
        if sum(heights) <= room.height and not (is_broken and size > 12):
            break
    return Cells(room._replace(bottom=room.top + sum(heights)), grid, size, widths, heights, sides)
