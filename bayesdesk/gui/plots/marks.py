"""Paints the parts of a figure that are measured in pixels: shading, dots, labels, handles."""

from functools import cache, lru_cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen

from bayesdesk.figures.figure import Curve, Figure, Heat, Label, Role, Rule
from bayesdesk.frozen import frozen
from bayesdesk.gui.widgets import theme
from bayesdesk.stats.numerics.arrays import Array, Number

_DASHES = {"prior": (3.4, 3.2), "data": (0.3, 3.0)}  # a dash and a gap, in widths; caps add one
_DOT_BOX = 10
_CENTRED = Qt.AlignmentFlag.AlignCenter


def colour(role: Role, opacity: float = 1) -> QColor:
    found = QColor(getattr(theme.colours, role))
    found.setAlphaF(opacity)
    return found


def pen(role: Role, faint: bool) -> QPen:
    """A curve's pen. It is solid: `segments` makes the dashes."""
    return _pen(role, faint, theme.colours)


@cache
def _pen(role: Role, faint: bool, colours: theme.Colours) -> QPen:
    # Segments overlap to hide their joins, so a faint ink is mixed, and not see-through.
    ink, paper = (np.array(QColor(c).getRgbF()) for c in (getattr(colours, role), colours.surface))
    return QPen(QColor.fromRgbF(*(0.6 * ink + 0.4 * paper if faint else ink)), 1.2 if faint else 2)


def segments(x: Array, y: Array, curve: Curve) -> tuple[Array, Array]:
    """The curve through these pixels as pairs of points, which paint far faster than a path."""
    if curve.role not in _DASHES:
        return x.repeat(2)[1:-1], y.repeat(2)[1:-1]
    dash, gap = (pen(curve.role, curve.faint).widthF() * each for each in _DASHES[curve.role])
    along = np.append(0, np.hypot(x[1:] - x[:-1], y[1:] - y[:-1]).cumsum())
    starts = np.arange(0, along[-1], dash + gap)
    cuts = np.sort(np.concatenate([along, starts, starts + dash]))
    pairs = cuts.repeat(2)[1:-1].reshape(-1, 2)
    inked = pairs[(cuts[1:] + cuts[:-1]) / 2 % (dash + gap) < dash].ravel()
    return np.interp(inked, along, x), np.interp(inked, along, y)


@frozen
class Canvas:
    """A figure in a box of pixels."""

    figure: Figure
    box: QRectF

    def pixels(self, x: Number, y: Number) -> tuple[Array, Array]:
        across = np.minimum(np.maximum(self.figure.x_axis.fraction(x), -1), 2)
        up = np.minimum(np.maximum(self.figure.y_axis.fraction(y), -1), 2)
        return (
            self.box.left() + across * self.box.width(),
            self.box.bottom() - up * self.box.height(),
        )

    def point(self, x: float, y: float) -> QPointF:
        box, figure = self.box, self.figure
        across = min(max(float(figure.x_axis.fraction(x)), -1), 2)
        up = min(max(float(figure.y_axis.fraction(y)), -1), 2)
        return QPointF(box.left() + across * box.width(), box.bottom() - up * box.height())

    def values_at(self, pixel: QPointF) -> tuple[float, float]:
        box = self.box
        across, up = (
            (pixel.x() - box.left()) / box.width(),
            (box.bottom() - pixel.y()) / box.height(),
        )
        x, y = self.figure.x_axis, self.figure.y_axis
        return float(x.value(min(max(across, 0.0), 1.0))), float(y.value(min(max(up, 0.0), 1.0)))


def read_out(figure: Figure, x: float, y: float) -> str:
    if figure.heat and figure.heat.read_out:
        return figure.heat.read_out(x, y)
    return figure.read_out(x) if figure.read_out else ""


def _paint_heat(painter: QPainter, heat: Heat, box: QRectF) -> None:
    rows, columns = heat.opacities.shape
    pixels = np.empty((rows, columns, 4), np.uint8)
    ink = colour("posterior")
    pixels[..., :3] = ink.red(), ink.green(), ink.blue()
    pixels[..., 3] = 255 * np.clip(np.nan_to_num(heat.opacities[::-1]), 0, 1)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, heat.smooth)
    painter.drawImage(box, QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888))


def paint_under(painter: QPainter, canvas: Canvas) -> None:
    figure, box = canvas.figure, canvas.box
    painter.save()
    painter.setClipRect(box)
    if figure.heat:
        _paint_heat(painter, figure.heat, box)
    for area in figure.areas:
        # Where a curve covers the edge, antialiasing would only double the time.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, area.bare_edge)
        if len(area.x):
            outline = pg.arrayToQPath(*canvas.pixels(area.x, area.y), finiteCheck=False)
            painter.fillPath(outline, colour(area.role, area.strength))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for curve in figure.curves:
        if curve.scatter and len(curve.x):
            ink = colour(curve.role, 0.5 if len(curve.x) < 300 else 0.3)
            painter.setPen(QPen(ink, 5, c=Qt.PenCapStyle.RoundCap))
            painter.drawPointsNp(*canvas.pixels(curve.x, curve.y))  # type: ignore[arg-type]
    painter.restore()


def paint_over(
    painter: QPainter, canvas: Canvas, active: str, pointer: tuple[float, float] | None
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    figure = canvas.figure
    taken: list[QRectF] = []
    for curve in figure.curves:
        if curve.stems or curve.dots:
            _paint_points(painter, canvas, curve)
        if curve.arrows:
            _paint_arrowheads(painter, canvas, curve)
    for tags in (False, True):  # every line first, so that none strikes through a tag
        for rule in figure.rules:
            _paint_rule(
                painter, canvas, rule, bool(active) and rule.grip == active, taken if tags else None
            )
    for label in sorted(figure.labels, key=lambda label: (label.faint, label.role != "posterior")):
        if canvas.box.height() > theme.em(5 if label.faint else 3.5):  # or they would hide it
            _paint_label(painter, canvas, label, taken)
    _paint_handles(painter, canvas, active)
    if pointer and (text := read_out(figure, *pointer)):
        _paint_read_out(painter, canvas, pointer, text)
    painter.restore()


def _paint_arrowheads(painter: QPainter, canvas: Canvas, curve: Curve) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(pen(curve.role, curve.faint).color())
    for x, y, way in curve.arrowheads():
        end = canvas.point(x, y)
        corners = (3 * way, 0), (-5 * way, -3.5), (-5 * way, 3.5)
        painter.drawPolygon([end + QPointF(*corner) for corner in corners])


def _paint_points(painter: QPainter, canvas: Canvas, curve: Curve) -> None:
    ink, base = colour(curve.role, 0.6 if curve.faint else 1), canvas.box.bottom()
    xs, ys = (part.tolist() for part in canvas.pixels(curve.x, curve.y))
    if curve.stems:
        stem = QPen(pen(curve.role, curve.faint))
        stem.setDashPattern(_DASHES.get(curve.role, ()))
        painter.setPen(stem)
        painter.drawLines([QLineF(x, y, x, base) for x, y in zip(xs, ys, strict=True)])
    # Stamping one picture of a dot is several times quicker than drawing each.
    dot, top = (
        _dot(ink.rgba(), 5 if len(xs) > 12 else 7, painter.device().devicePixelRatioF()),
        canvas.box.top(),
    )
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    for x, y in zip(xs, ys, strict=True):
        if top <= y <= base + 1:
            painter.drawImage(QPointF(x - _DOT_BOX / 2, y - _DOT_BOX / 2), dot)


@lru_cache(maxsize=64)
def _dot(rgba: int, size: int, pixel_ratio: float) -> QImage:
    side = round(_DOT_BOX * pixel_ratio)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(0)
    painter = QPainter(image)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor.fromRgba(rgba))
    painter.drawEllipse(QPointF(_DOT_BOX / 2, _DOT_BOX / 2), size / 2, size / 2)
    painter.end()
    return image


def _paint_rule(
    painter: QPainter, canvas: Canvas, rule: Rule, active: bool, taken: list[QRectF] | None
) -> None:
    box, colours = canvas.box, theme.colours
    at = canvas.point(rule.value, rule.value)
    if rule.upright:
        line, seen = (
            QLineF(at.x(), box.top(), at.x(), box.bottom()),
            box.left() - 1 <= at.x() <= box.right() + 1,
        )
    else:
        line, seen = (
            QLineF(box.left(), at.y(), box.right(), at.y()),
            box.top() <= at.y() <= box.bottom(),
        )
    if not seen:
        return
    strong = active or rule.strong
    painter.setPen(QPen(QColor(colours.text if strong else colours.muted), 2 if strong else 1))
    if taken is None:
        painter.drawLine(line)
    elif rule.text:
        tag = _text_box(painter, rule.text, 6)
        tag.moveCenter(QPointF(at.x(), box.top() + tag.height() / 2 - 6))
        tag = _placed(tag, box.adjusted(0, -8, 0, 0), taken)
        painter.setPen(QPen(QColor(colours.text if strong else colours.edge), 1))
        painter.setBrush(QColor(colours.raised))
        painter.drawRoundedRect(tag, 4, 4)
        painter.setPen(QColor(colours.text))
        painter.drawText(tag, _CENTRED, rule.text)


def _paint_label(painter: QPainter, canvas: Canvas, label: Label, taken: list[QRectF]) -> None:
    font = painter.font()
    font.setWeight(QFont.Weight.Normal if label.faint else QFont.Weight.DemiBold)
    painter.setFont(font)
    box, at = _text_box(painter, label.text, 3), canvas.point(label.x, label.y)
    shift = {"left": -1, "centre": 0, "right": 1}[label.side] * (box.width() / 2 + 3)
    box.moveCenter(QPointF(at.x() + shift, at.y() - box.height() / 2 - 3))
    wanted, box = _placed(box, canvas.box, []), _placed(box, canvas.box, taken)
    moved = max(abs(box.top() - wanted.top()), abs(box.left() - wanted.left()) / 3)
    if label.faint and moved > label.leeway * box.height():
        taken.pop()  # too far from its curve to say which it means
        return
    backing = QColor(theme.colours.surface)
    backing.setAlphaF(0.55 if label.faint else 0.75)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(backing)
    painter.drawRoundedRect(box, 3, 3)
    painter.setPen(QColor(theme.colours.muted) if label.role == "neutral" else colour(label.role))
    painter.drawText(box, _CENTRED, label.text)
    font.setWeight(QFont.Weight.Normal)
    painter.setFont(font)


def _text_box(painter: QPainter, text: str, padding: int) -> QRectF:
    metrics = painter.fontMetrics()
    return QRectF(
        0, 0, metrics.horizontalAdvance(text) + 2 * padding, metrics.height() + padding / 2
    )


def _placed(box: QRectF, within: QRectF, taken: list[QRectF]) -> QRectF:
    """The box, moved as little as will keep it inside and clear of those already placed."""
    if within.contains(box) and not any(map(box.intersects, taken)):
        taken.append(box)
        return box
    moves = [(0.0, 0.0)]
    for other in taken:
        moves += [(other.left() - box.right() - 2, 0), (other.right() - box.left() + 2, 0)]
        moves += [(0, other.top() - box.bottom() - 1), (0, other.bottom() - box.top() + 1)]
    candidates = []
    for across, down in sorted(
        moves, key=lambda move: abs(move[0]) / 3 + max(2 * move[1], -move[1])
    ):
        moved = box.translated(across, down)
        moved.moveLeft(max(min(moved.left(), within.right() - moved.width()), within.left() + 2))
        moved.moveTop(max(min(moved.top(), within.bottom() - moved.height() - 2), within.top()))
        candidates.append(moved)
        if not any(moved.intersects(other) for other in taken):
            break
    else:
        moved = candidates[0]
    taken.append(moved)
    return moved


def _paint_handles(painter: QPainter, canvas: Canvas, active: str) -> None:
    handles = canvas.figure.handles
    spots = [canvas.point(handle.x, 0) for handle in handles]
    if len(spots) > 1:
        painter.setPen(QPen(colour("prior"), 3))
        painter.drawLine(spots[0], spots[-1])
    for handle, spot in zip(handles, spots, strict=True):
        solid = handle.grip in ("middle", "value") or handle.grip == active
        painter.setPen(QPen(colour("prior"), 2))
        painter.setBrush(colour("prior") if solid else QColor(theme.colours.surface))
        radius = 7 if handle.grip == active else 5.5
        painter.drawEllipse(spot, radius, radius)


def _paint_read_out(
    painter: QPainter, canvas: Canvas, pointer: tuple[float, float], text: str
) -> None:
    box, at = canvas.box, canvas.point(*pointer)
    if not canvas.figure.heat:
        painter.setPen(QPen(colour("neutral"), 1))
        painter.drawLine(QLineF(at.x(), box.top(), at.x(), box.bottom()))
        at.setY(box.bottom())
    tag = _text_box(painter, text, 8)
    tag.moveCenter(at - QPointF(0, tag.height() / 2 + 12))
    tag = _placed(tag, box, [])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(theme.colours.text))
    painter.drawRoundedRect(tag, 4, 4)
    painter.setPen(QColor(theme.colours.surface))
    painter.drawText(tag, _CENTRED, text)
