"""The axes around a plot: the room they take, which of their ticks fit, and their lettering."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure
from bayesdesk.gui.widgets import theme

Ticks = list[tuple[float, str]]  # how far along the axis each is, from 0 to 1, and its text

_BESIDE = 6  # pixels from the box to the numbers at its side
_BELOW = 7  # and to those below it, which must clear the prior's handles
_SIDE = Qt.AlignmentFlag
_LEFT, _CENTRE, _RIGHT = (
    (side | _SIDE.AlignVCenter).value | Qt.TextFlag.TextDontClip.value
    for side in (_SIDE.AlignLeft, _SIDE.AlignHCenter, _SIDE.AlignRight)
)


class Axes(NamedTuple):
    box: QRectF  # what they enclose
    below: Ticks
    left: Ticks
    right: Ticks
    x_name: str
    y_name: str
    sides: tuple[str, ...]  # what the two ends of the x axis favour
    sides_box: QRectF | None = None  # they go at its two ends


def fitted(figure: Figure, size: QSize, metrics: QFontMetrics, x_named: bool = True) -> Axes:
    """The axes of a figure in a widget of this size."""

    def widest(ticks: Ticks) -> int:
        return max((metrics.horizontalAdvance(text) for _, text in ticks), default=0)

    def elided(text: str, room: float) -> str:
        return metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room))

    x, y = figure.x_axis, figure.y_axis
    height = size.height() - theme.GAP - room_below(x_named)
    left, right, below = _along(y, y.ticks), _along(y, figure.line_notes), _along(x, x.ticks)
    if y.label:  # names down the side must all stay
        left = _thinned(left, theme.em(0.9), height)
    y_name = elided(y.label, size.height()) if height > theme.em(4) else ""
    before = widest(left) + theme.em(1.9 if y_name else 0.8)
    after = theme.em(1.4) + (widest(right) + theme.em(0.8) if right else 0)
    box = QRectF(before, theme.GAP, max(size.width() - before - after, 1), max(height, 1))
    if x.label:
        below = _thinned(below, widest(below) + theme.GAP, box.width())
    if not x_named:
        return Axes(box, below, left, right, "", y_name, ())
    x_name = elided(x.label, box.width())
    axes = Axes(box, below, left, right, x_name, y_name, ())
    sides = next((rule.sides for rule in figure.rules if rule.sides), None)
    return _with_sides(axes, sides, size.width(), metrics) if sides else axes


def room_below(x_named: bool = True) -> int:
    return _BELOW + theme.em(2) + 10 if x_named else _BELOW + theme.em(1) + 2


def _along(axis: Axis, ticks: tuple[tuple[float, str], ...]) -> Ticks:
    found = ((float(axis.fraction(value)), text) for value, text in ticks)
    return [tick for tick in found if -1e-6 <= tick[0] <= 1 + 1e-6]


def _thinned(ticks: Ticks, each: float, length: float) -> Ticks:
    """Drops every other tick until there are `each` pixels between them, keeping 0 or 1."""
    while len(ticks) > 2 and (ticks[-1][0] - ticks[0][0]) * length < each * (len(ticks) - 1):
        anchor = next((i for i, (_, text) in enumerate(ticks) if text in ("0", "0%", "1")), 0)
        ticks = ticks[anchor % 2 :: 2]
    return ticks


def _name_line(box: QRectF) -> QRectF:
    return QRectF(box.left(), box.bottom() + _BELOW + theme.em(1) + 7, box.width(), theme.em(1))


def _with_sides(axes: Axes, sides: tuple[str, str], width: int, metrics: QFontMetrics) -> Axes:
    """They go beside the axis's name, into the margins if need be; or else on a line below it."""
    texts, line = (f"← {sides[0]}", f"{sides[1]} →"), _name_line(axes.box)
    low, high, name = map(metrics.horizontalAdvance, (*texts, axes.x_name))
    middle, half = line.center().x(), name / 2 + theme.SECTION
    left, right = min(line.left(), middle - half - low), max(line.right(), middle + half + high)
    box = axes.box
    if left < 0 or right > width:
        if box.height() < theme.em(4):  # there is no line to spare
            return axes
        box = box.adjusted(0, 0, 0, -theme.em(1))
        left, right = (
            (box.left(), box.right()) if low + high + theme.SECTION < box.width() else (0, width)
        )
    room = int(right - left - theme.GAP)
    rooms = max(room - high, room // 2), max(room - low, room // 2)
    cut = (
        metrics.elidedText(t, Qt.TextElideMode.ElideMiddle, r)
        for t, r in zip(texts, rooms, strict=True)
    )
    line.setLeft(left)
    line.setRight(right)
    return axes._replace(box=box, sides=tuple(cut), sides_box=line)


def paint_unseen(painter: QPainter, axes: Axes, text: str) -> None:
    """Under the figures of a forest plot, where its next line would be."""
    painter.setPen(QColor(theme.colours.accent))
    corner = axes.box.bottomRight()
    painter.drawText(
        QRectF(corner.x() + theme.em(1.4), corner.y() + 2, 2, theme.em(1)), _LEFT, text
    )


def paint(painter: QPainter, axes: Axes) -> None:
    """The grid and the lettering."""
    box, line = axes.box, theme.em(1)
    left, top, right, bottom = box.left(), box.top(), box.right(), box.bottom()
    across = [(left + at * (right - left), text) for at, text in axes.below]
    up = [(bottom - at * (bottom - top), text) for at, text in axes.left]
    painter.setPen(QColor(theme.colours.line))
    grid = [QLineF(x, top, x, bottom) for x, _ in across]
    if not axes.right:  # among lines of results, a grid line would look like one more
        grid += [QLineF(left, y, right, y) for y, _ in up]
    painter.drawLines(grid)
    painter.setPen(QColor(theme.colours.edge))
    painter.drawLine(QLineF(left, bottom, right, bottom))

    painter.setPen(QColor(theme.colours.muted))
    for x, text in across:
        painter.drawText(QRectF(x - 1, bottom + _BELOW, 2, line), _CENTRE, text)
    for y, text in up:
        painter.drawText(QRectF(0, y - 1, left - _BESIDE, 2), _RIGHT, text)
    for at, text in axes.right:
        painter.drawText(
            QRectF(right + _BESIDE, bottom - at * (bottom - top) - 1, 2, 2), _LEFT, text
        )
    painter.drawText(_name_line(box), _CENTRE, axes.x_name)
    if axes.sides_box:
        for side, text in zip((_LEFT, _RIGHT), axes.sides, strict=True):
            painter.drawText(axes.sides_box, side, text)
    if axes.y_name:
        # A long name hangs down beside the x axis's numbers, as there is no room above.
        middle = max((top + bottom) / 2, painter.fontMetrics().horizontalAdvance(axes.y_name) / 2)
        painter.save()
        painter.rotate(-90)
        painter.drawText(QRectF(-middle - 1, 0, 2, line), _CENTRE, axes.y_name)
        painter.restore()
