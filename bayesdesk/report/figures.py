"""One figure as a file of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtGui import QImage

from bayesdesk.errors import InputError
from bayesdesk.figures.figure import Panel, in_words
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Drawing
from bayesdesk.language.printable import one_line
from bayesdesk.report.devices import PdfPages, as_image, encoded, painter_on
from bayesdesk.report.drawing import draw, natural_height
from bayesdesk.report.look import POINTS_PER_MM, TYPEFACE
from bayesdesk.report.svg import as_svg

FIGURE_FORMATS = {"svg": "SVG", "pdf": "PDF", "png": "PNG", "tiff": "TIFF"}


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


def drawn(panels: Sequence[Panel], size: FigureSize) -> Drawing:
    size.check()
    if size.width < 40 * len(panels):
        raise InputError(f"{len(panels)} figures side by side need {40 * len(panels)} mm of width.")
    width = size.width * POINTS_PER_MM
    natural = max(natural_height(panels, width) * 1.15, 170)
    height = size.height * POINTS_PER_MM if size.height else natural
    return draw(panels, width, height, size.grey, margin=4)


def figure_image(panels: Sequence[Panel], size: FigureSize) -> QImage:
    image = as_image(drawn(panels, size), size.dpi)
    formats = QImage.Format
    return image.convertToFormat(formats.Format_Grayscale8 if size.grey else formats.Format_RGB888)


def figure_file(panels: Sequence[Panel], form: str, size: FigureSize) -> bytes:
    if form in ("png", "tiff"):
        return encoded(figure_image(panels, size), form)
    drawing, description = drawn(panels, size), one_line(" ".join(map(in_words, panels)))
    if form == "svg":
        return as_svg(drawing, description).encode()
    pdf = PdfPages((drawing.width, drawing.height), description)
    with painter_on(pdf.writer, 1) as painter:
        paint(painter, drawing.shapes, TYPEFACE)
    from bayesdesk.report.formats.pdf_tags import untagged  # only a PDF needs its library

    return untagged(pdf.content())
