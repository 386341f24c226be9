"""What the painter paints on without a window: images and PDF pages."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QLoggingCategory, QMarginsF, QSizeF
from PySide6.QtGui import (
    QColor,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QRawFont,
)
from PySide6.QtWidgets import QApplication

from bayesdesk import __version__
from bayesdesk.errors import InputError
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Drawing
from bayesdesk.report.look import TYPEFACE, WHITE

_MOST_PIXELS = 100_000_000


def start_fonts() -> None:
    """Start the application that Qt needs for fonts. The first call must be on the main thread."""
    if QApplication.instance() is None:
        # Windows needs no display, and its offscreen platform sees none of the system's fonts.
        platform = "windows" if sys.platform == "win32" else "offscreen"
        os.environ.pop("QT_QPA_PLATFORMTHEME", None)  # a desktop's theme would want its display
        QApplication(["bayesdesk", "-platform", platform])
        QLoggingCategory.setFilterRules("qt.text.font.db=false")  # each font it passes over
    if not QRawFont.fromFont(TYPEFACE.font(10, False)).familyName():  # every letter would be a box
        raise InputError("This computer has no fonts to write with. Install Liberation or DejaVu.")


@contextmanager
def painter_on(device: QPaintDevice, pixels_per_point: float) -> Iterator[QPainter]:
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(pixels_per_point, pixels_per_point)
        yield painter


def as_image(drawing: Drawing, dpi: int) -> QImage:
    width, height = round(drawing.width * dpi / 72), round(drawing.height * dpi / 72)
    if width * height > _MOST_PIXELS:
        raise InputError(f"{width:,} × {height:,} pixels are too many. Lower the size or the dpi.")
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor(WHITE))
    with painter_on(image, dpi / 72) as painter:
        paint(painter, drawing.shapes, TYPEFACE)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image


def encoded(image: QImage, form: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QImageWriter(buffer, form.encode())
    writer.setCompression(1 if form == "tiff" else 25)  # LZW, as journals ask; a quick deflate
    if not writer.write(image):
        raise InputError(f"The figure could not be made: {writer.errorString()}.")
    return bytes(buffer.data().data())


class PdfPages:
    """A PDF in memory, to be painted in points."""

    def __init__(self, size: tuple[float, float], title: str) -> None:
        self._buffer = QBuffer()
        self._buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self.writer = QPdfWriter(self._buffer)
        self.writer.setTitle(title)
        self.writer.setCreator(f"BayesDesk {__version__}")
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        self.writer.setPageSize(QPageSize(QSizeF(*size), QPageSize.Unit.Point, "", exactly))
        self.writer.setPageMargins(QMarginsF(0, 0, 0, 0))
        self.writer.setResolution(72)

    def content(self) -> bytes:
        return bytes(self._buffer.data().data())
