"""A picture of a slide, for her to see before she saves."""

from collections.abc import Iterator
from itertools import accumulate

from PySide6.QtGui import QImage

from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Box, Drawing, Polyline, Rectangle, Shape, Text
from bayesdesk.report import look
from bayesdesk.report.devices import as_image, painter_on
from bayesdesk.report.formats.columns import PADDING
from bayesdesk.report.look import TextStyle
from bayesdesk.report.slides import layout
from bayesdesk.report.slides.layout import LEADING, Cells, Image, Placed, Words, lines_of


def picture_of(slide: Placed, dpi: int) -> QImage:
    title, shown = slide.title, slide.shown
    spare = title.box.height - layout.height_of(title.paragraphs, title.box.width)
    shapes = [*_words(title, spare / 2), *_words(slide.body)]
    shapes += [*_words(slide.note), *_words(slide.footer)]
    shapes += _cells(shown) if isinstance(shown, Cells) else ()
    image = as_image(Drawing(layout.WIDTH, layout.HEIGHT, shapes), dpi)
    if isinstance(shown, Image):
        with painter_on(image, dpi / 72) as painter:
            painter.translate(shown.box.left, shown.box.top)
            paint(painter, shown.drawing.shapes, look.TYPEFACE)
    return image


def _words(words: Words, down: float = 0, right: bool = False) -> Iterator[Shape]:
    box, y = words.box, words.box.top + down
    x = box.right if right else box.left
    for text, style in words.paragraphs:
        size, colour, bold = style.size, style.colour, style.bold
        for line in lines_of(text, style, box.width):
            yield Text(line, x, y + 0.95 * size, size, colour, "end" if right else "start", bold)
            y += size * LEADING
        y += style.after


def _cells(cells: Cells) -> Iterator[Shape]:
    box, grid = cells.box, cells.grid
    lefts = list(accumulate(cells.widths, initial=box.left))
    tops = list(accumulate(cells.heights, initial=box.top))
    for row, texts in enumerate((grid.headings, *grid.rows)):
        top, bottom, is_chosen = tops[row], tops[row + 1], row - 1 == grid.chosen and row > 0
        if is_chosen:
            yield Rectangle(Box(box.left, top, box.right, bottom), layout.CHOSEN_TINT)
        yield Polyline((box.left, box.right), (bottom, bottom), look.LINE if row else look.TEXT, 1)
        for column, (text, side) in enumerate(zip(texts, cells.sides, strict=True)):
            left, right = lefts[column] + PADDING + side.indent, lefts[column + 1] - PADDING
            said = ((text, TextStyle(cells.size, bold=is_chosen or not row)),)
            spare = bottom - top - layout.height_of(said, right - left)
            yield from _words(Words(Box(left, top, right, bottom), said), spare / 2, side.right)
