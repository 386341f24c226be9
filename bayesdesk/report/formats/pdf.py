"""The report as a PDF: vector figures, text that can be selected, and numbered pages."""

from PySide6.QtGui import QPainter

from bayesdesk.blocks.report import Report
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Polyline, Shape, Text
from bayesdesk.language.printable import one_line
from bayesdesk.progress import Progress
from bayesdesk.report import look
from bayesdesk.report.devices import PdfPages, painter_on
from bayesdesk.report.formats import pdf_tags
from bayesdesk.report.formats.typesetting import Strip, paged, strips_of, title_strips
from bayesdesk.report.look import MARGIN, TYPEFACE

_TOP = MARGIN - 8


def write(report: Report, progress: Progress) -> bytes:
    width, height = report.paper
    strips = title_strips(report, width - 2 * MARGIN)
    for done, block in enumerate(report.blocks):
        progress(0.3 * done / len(report.blocks))
        strips += strips_of(block, width - 2 * MARGIN)
    pages = paged(strips, height - _TOP - MARGIN)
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


def _paint_page(painter: QPainter, strips: list[Strip]) -> list[pdf_tags.ContentMark]:
    marks, top = [], _TOP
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
