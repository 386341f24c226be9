"""The one Qt painter of shapes: for the window, PDF pages and images."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QByteArray, QDataStream, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from bayesdesk.figures.fonts import Typeface
from bayesdesk.figures.shapes import (
    Box,
    Clipped,
    Coordinates,
    Dots,
    Kept,
    Polygon,
    Polyline,
    Raster,
    Rectangle,
    Shape,
    Text,
)
from bayesdesk.stats.numerics.arrays import Array

_Hint = QPainter.RenderHint
_NO_PEN = QPen(Qt.PenStyle.NoPen)
_BEFORE_ANCHOR = {"start": 0, "middle": 0.5, "end": 1}


def paint(painter: QPainter, shapes: Iterable[Shape], typeface: Typeface) -> None:
    """Paint shapes that were laid out with this typeface, for the screen or for paper as it is."""
    painter.setRenderHint(_Hint.Antialiasing)
    painter.setLayoutDirection(Qt.LayoutDirection.LeftToRight)  # even if a name comes first
    for shape in shapes:
        match shape:
            case Text():
                _write(painter, shape, typeface)
            case Polyline() if typeface.for_paper:
                painter.setPen(_pen(shape.colour, shape.width, shape.dashes))
                painter.drawPolyline(_points(shape.x, shape.y))
            case Polyline():
                _line_on_screen(painter, shape)
            case Polygon():
                _fill_with(painter, shape.colour, shape.opacity)
                painter.drawPolygon(_points(shape.x, shape.y))
            case Rectangle():
                _fill_with(painter, shape.colour, shape.opacity)
                painter.drawRoundedRect(_rect(shape.box), shape.radius, shape.radius)
            case Dots() if shape.tick_width:
                y = np.add.outer(shape.y, [-shape.radius, shape.radius]).ravel()
                points = _points(np.repeat(shape.x, 2), y)
                painter.setPen(_pen(shape.colour, shape.tick_width))
                painter.drawLines(points.data(), len(shape.x))
            case Dots():
                _fill_with(painter, shape.centre or shape.colour, shape.opacity)
                if shape.centre:
                    painter.setPen(_pen(shape.colour, shape.ring_width))
                for x, y in zip(shape.x, shape.y, strict=True):
                    painter.drawEllipse(QPointF(x, y), shape.radius, shape.radius)
            case Raster():
                painter.setRenderHint(_Hint.SmoothPixmapTransform, shape.smooth)
                painter.drawImage(_rect(shape.box), raster_image(shape, typeface.for_paper))
            case Kept() if not typeface.for_paper:
                picture = _picture(shape, typeface, painter.device().devicePixelRatio())
                painter.drawImage(_rect(shape.box).toAlignedRect().topLeft(), picture)
            case Clipped():
                painter.save()
                painter.setClipRect(_rect(shape.box))
                paint(painter, shape.shapes, typeface)
                painter.restore()


@lru_cache(maxsize=32)  # more rows than a screen holds
def _picture(kept: Kept, typeface: Typeface, ratio: float) -> QImage:
    rect = _rect(kept.box).toAlignedRect()
    image = QImage(rect.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.translate(-rect.topLeft())
        paint(painter, kept.shapes, typeface)
    return image


def _line_on_screen(painter: QPainter, line: Polyline) -> None:
    x, y, colour, width, dashes = line
    if len(x) == 2:
        # A thin upright or level line takes whole pixels, or it would be blurred.
        is_crisp = width <= 1.2 and (x[0] == x[1] or y[0] == y[1])
        painter.setRenderHint(_Hint.Antialiasing, not is_crisp)
        painter.setPen(_pen(colour, 1 if is_crisp else width, dashes))
        painter.drawLine(QLineF(x[0], y[0], x[1], y[1]))
        painter.setRenderHint(_Hint.Antialiasing)
        return
    # Qt paints a curve as separate segments in 0.07 ms, and as a polyline in 0.4 to 0.6 ms,
    # which with ten priors would take most of a frame. Square caps hide the joins.
    ends = segments(line)
    if len(ends[0]):
        points = _points(*ends)
        painter.setPen(_pen(colour, width, cap=Qt.PenCapStyle.SquareCap))
        painter.drawLines(points.data(), len(ends[0]) // 2)


def segments(line: Polyline) -> tuple[Array, Array]:
    """The x and y of pairs of points, which with square caps draw the line and its dashes."""
    x, y = np.asarray(line.x), np.asarray(line.y)
    if not line.dashes:
        return x.repeat(2)[1:-1], y.repeat(2)[1:-1]
    dash, period = (line.dashes[0] - 1) * line.width, sum(line.dashes) * line.width  # less its caps
    along = np.append(0, np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).cumsum())
    starts = np.arange(0, along[-1], period)
    cuts = np.sort(np.concatenate([along, starts, starts + dash]))
    pairs = cuts.repeat(2)[1:-1].reshape(-1, 2)
    inked = pairs[(cuts[1:] + cuts[:-1]) / 2 % period < dash].ravel()
    return np.interp(inked, along, x), np.interp(inked, along, y)


def _write(painter: QPainter, text: Text, typeface: Typeface) -> None:
    share, times = _BEFORE_ANCHOR[text.anchor], typeface.enlarged
    back = share and share * typeface.width(text.text, text.size, text.bold)
    painter.save()
    painter.translate(text.x, text.y)
    painter.rotate(-90 * text.upwards)
    painter.scale(1 / times, 1 / times)
    painter.setFont(typeface.font(text.size, text.bold))
    painter.setPen(_colour(text.colour))
    painter.drawText(QPointF(-back * times, 0), text.text)
    painter.restore()


def raster_image(raster: Raster, enlarged: bool) -> QImage:
    """A file gets it enlarged, since viewers differ in whether they smooth a small image."""
    rows, columns = raster.opacities.shape
    pixels = np.empty((rows, columns, 4), np.uint8)
    pixels[..., :3] = list(bytes.fromhex(raster.colour[1:]))
    pixels[..., 3] = 255 * np.clip(np.nan_to_num(raster.opacities), 0, 1)
    image = QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888)
    if not enlarged:
        return image.copy()  # which owns its pixels
    modes, times = Qt.TransformationMode, max(600 // max(rows, columns), 2)
    mode = modes.SmoothTransformation if raster.smooth else modes.FastTransformation
    return image.scaled(columns * times, rows * times, mode=mode)


def _fill_with(painter: QPainter, colour: str, opacity: float) -> None:
    painter.setPen(_NO_PEN)
    painter.setBrush(_colour(colour, opacity))


@lru_cache(maxsize=256)
def _colour(name: str, opacity: float = 1) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(opacity)
    return colour


@lru_cache(maxsize=256)
def _pen(
    colour: str,
    width: float,
    dashes: tuple[float, ...] = (),
    cap: Qt.PenCapStyle = Qt.PenCapStyle.FlatCap,
) -> QPen:
    pen = QPen(QColor(colour), width, c=cap, j=Qt.PenJoinStyle.RoundJoin)
    pen.setDashPattern(dashes)
    return pen


def _points(x: Coordinates, y: Coordinates) -> QPolygonF:
    """Read from Qt's own serial form, which spares a Python object for each point."""
    points, pairs = QPolygonF(), np.array([x, y], ">f8").T
    QDataStream(QByteArray(len(x).to_bytes(4, "big") + pairs.tobytes())) >> points
    return points


def _rect(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)
