"""The report as a PDF: vector figures, text that can be selected, and numbered pages."""

from PySide6.QtGui import QImage, QPainter

from bayesdesk.blocks.report import Report
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Drawing, Polyline, Shape, Text
from bayesdesk.language.printable import one_line
from bayesdesk.progress import Progress, share
from bayesdesk.report import look
from bayesdesk.report.devices import PdfPages, as_image, painter_on
from bayesdesk.report.formats import pdf_tags
from bayesdesk.report.formats.typesetting import Strip, pages_of
from bayesdesk.report.look import MARGIN, TYPEFACE


def write(report: Report, progress: Progress) -> bytes:
    pages = pages_of(report, share(progress, 0, 0.3))
    pdf, marks = PdfPages(report.paper, one_line(report.title)), []
    with painter_on(pdf.writer, 1) as painter:
        for number, page in enumerate(pages, 1):
            progress(0.3 + 0.4 * number / len(pages))
            if number > 1:
                pdf.writer.newPage()
            marks.append(_paint_page(painter, page))
            marks[-1].append(pdf_tags.mark(painter, None, 0))
            paint(painter, _footer(report, f"Page {number} of {len(pages)}"), TYPEFACE)
    return pdf_tags.tagged(pdf.content(), marks, lambda done: progress(0.7 + 0.3 * done))


def preview(report: Report, dpi: int, progress: Progress) -> list[QImage]:
    """A picture of each page."""
    pages, images = pages_of(report, share(progress, 0, 0.5)), []
    for number, page in enumerate(pages, 1):
        progress(0.5 + 0.5 * number / len(pages))
        footer = _footer(report, f"Page {number} of {len(pages)}")
        images.append(as_image(Drawing(*report.paper, footer), dpi))
        with painter_on(images[-1], dpi / 72) as painter:
            _paint_page(painter, page)
    return images


def _paint_page(painter: QPainter, strips: list[Strip]) -> list[pdf_tags.ContentMark]:
    marks, top = [], look.TOP_MARGIN
    for strip in strips:
        for tag, shapes in strip.ink:
            marks.append(pdf_tags.mark(painter, tag, top, shapes))
            painter.save()
            painter.translate(MARGIN, top)
            paint(painter, shapes, TYPEFACE)
            painter.restore()
        top += strip.height
    return marks


def _footer(report: Report, page: str) -> list[Shape]:
    (width, height), style = report.paper, look.STYLES["footer"]
    right, y = width - MARGIN, height - MARGIN + 28
    text = TYPEFACE.shortened(one_line(report.footer), style.size, False, right - MARGIN - 70)
    return [
        Polyline((MARGIN, right), (y - 11, y - 11), look.LINE, 0.5),
        Text(text, MARGIN, y, style.size, style.colour),
        Text(page, right, y, style.size, style.colour, "end"),
    ]
