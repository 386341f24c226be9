"""One figure as a file of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtGui import QImage

from bayesdesk.errors import InputError
from bayesdesk.figures import palettes
from bayesdesk.figures.figure import Figure, Panel, in_words
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Box, Drawing, Text
from bayesdesk.language.printable import one_line
from bayesdesk.report.devices import PdfPages, as_image, encoded, painter_on
from bayesdesk.report.drawing import draw, natural_height
from bayesdesk.report.look import POINTS_PER_MM, TYPEFACE, TextStyle
from bayesdesk.report.svg import as_svg

FIGURE_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG", "tiff": "TIFF"}
_MARGIN, _LOWEST = 4, 90  # points: round the whole, and the least height of its plot
_LEADING = 1.35


@dataclass(frozen=True)
class FigureSize:
    width: float = 170  # in mm; two columns of a journal
    height: float | None = None  # None suits the figure
    dpi: int = 300
    grey: bool = False

    def check(self) -> None:
        for name, value, low, high, unit in (
            ("width", self.width, 50, 1000, "mm"),
            ("height", self.height, 35, 2000, "mm"),
            ("resolution", self.dpi, 72, 1200, "dpi"),
        ):
            if value is not None and not low <= value <= high:
                raise InputError(f"The {name} must be from {low} to {high:,} {unit}.")


class Legend(NamedTuple):
    """What lets a figure stand alone."""

    title: str = ""
    caption: str = ""  # its key and its numbers


NO_LEGEND = Legend()


def drawn(panels: Sequence[Panel], size: FigureSize, legend: Legend = NO_LEGEND) -> Drawing:
    size.check()
    if size.width < 40 * len(panels):
        raise InputError(f"{len(panels)} figures side by side need {40 * len(panels)} mm of width.")
    width, palette = size.width * POINTS_PER_MM, palettes.GREY if size.grey else palettes.LIGHT
    letters, room = max(width / 65, 7), width - 2 * _MARGIN
    title = _lines(legend.title, TextStyle(1.25 * letters, palette["text"], True), room)
    caption = _lines(legend.caption, TextStyle(letters, palette["muted"]), room)
    caption = _colour_key(panels, palette, letters, room) * (not size.grey) + caption
    above, below = (sum(_LEADING * line[0].size for line in part) for part in (title, caption))
    natural = max(natural_height(panels, width) * 1.15, 170) + above + below
    height = size.height * POINTS_PER_MM if size.height else natural
    if height - above - below < _LOWEST:
        raise InputError("That height leaves too little room beside the title and key.")
    box = Box(_MARGIN, _MARGIN + above + letters / 2 * bool(title), width - _MARGIN, height - below)
    shapes = list(draw(panels, box._replace(bottom=box.bottom - _MARGIN), size.grey))
    for top, part in ((_MARGIN, title), (height - below - _MARGIN / 2, caption)):
        for index, line in enumerate(part):
            shapes += (each._replace(y=top + (index * _LEADING + 1) * each.size) for each in line)
    return Drawing(width, height, shapes)


def _lines(text: str, style: TextStyle, room: float) -> list[list[Text]]:
    lines = TYPEFACE.wrapped(one_line(text), style.size, style.bold, room) if text else []
    return [[Text(line, _MARGIN, 0, style.size, style.colour, bold=style.bold)] for line in lines]


def _colour_key(
    panels: Sequence[Panel], palette: palettes.Palette, size: float, room: float
) -> list[list[Text]]:
    """Whose each colour is, where there are so many that a curve may have no room for its name."""
    labels = (label for each in panels if isinstance(each, Figure) for label in each.labels)
    names = {label.ink: label.text for label in labels if label.ink and label.role == "prior"}
    lines, x = list[list[Text]](), room
    for ink, name in names.items() if len(names) > 2 else ():
        text = TYPEFACE.shortened(f"— {one_line(name)}", size, True, room)
        if x + (width := TYPEFACE.width(text, size, True)) > room:
            lines.append([])
            x = 0
        lines[-1].append(Text(text, _MARGIN + x, 0, size, palette[ink], bold=True))
        x += width + size
    return lines


def figure_image(panels: Sequence[Panel], size: FigureSize, legend: Legend = NO_LEGEND) -> QImage:
    image = as_image(drawn(panels, size, legend), size.dpi)
    formats = QImage.Format
    return image.convertToFormat(formats.Format_Grayscale8 if size.grey else formats.Format_RGB888)


def figure_file(
    panels: Sequence[Panel], form: str, size: FigureSize, legend: Legend = NO_LEGEND
) -> bytes:
    if form in ("png", "tiff"):
        return encoded(figure_image(panels, size, legend), form)
    drawing, description = drawn(panels, size, legend), one_line(" ".join(map(in_words, panels)))
    if form == "svg":
        return as_svg(drawing, description).encode()
    pdf = PdfPages((drawing.width, drawing.height), description)
    with painter_on(pdf.writer, 1) as painter:
        paint(painter, drawing.shapes, TYPEFACE)
    from bayesdesk.report.formats.pdf_tags import untagged  # only a PDF needs its library

    return untagged(pdf.content())
