"""Draws icon arrays: a hundred or a thousand people, marked by what happens to them."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bayesdesk.figures.figure import IconArray
from bayesdesk.gui.widgets import theme

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class CrowdsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.crowds: tuple[IconArray, ...] = ()
        self.setAccessibleName("Icon array")
        self.setMinimumSize(theme.em(14), theme.em(9))

    def show_crowds(self, crowds: tuple[IconArray, ...]) -> None:
        if crowds != self.crowds:
            self.crowds = crowds
            said = (f"{c.title}: {', '.join(g.legend for g in c.groups)}." for c in crowds)
            self.setAccessibleDescription(" ".join(said))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        width = self.width() / max(len(self.crowds), 1)
        for index, crowd in enumerate(self.crowds):
            box = QRectF(index * width + theme.TIGHT, 0, width - theme.SECTION, self.height())
            _paint_crowd(painter, crowd, box)
        painter.end()


def _paint_crowd(painter: QPainter, crowd: IconArray, box: QRectF) -> None:
    line = theme.em(1.35)
    _write(painter, crowd.title, QRectF(box.left(), box.top(), box.width(), line), bold=True)
    across = 2 if len(crowd.groups) > 2 else 1  # legends side by side
    legend_height = line * math.ceil(len(crowd.groups) / across)
    rows = math.ceil(sum(group.count for group in crowd.groups) / crowd.columns)
    room = box.height() - line - legend_height - theme.GAP
    tall = min(room / rows, box.width() / crowd.columns * 1.35)
    wide = min(box.width() / crowd.columns, tall * 1.2)
    icon = _person(min(tall * 0.9, wide * 1.25))
    number, top = 0, box.top() + line + 2
    for group in crowd.groups:
        _dress(painter, group.look)
        for person in range(number, number + group.count):
            row, column = divmod(person, crowd.columns)
            painter.drawPath(
                icon.translated(box.left() + (column + 0.5) * wide, top + (row + 0.5) * tall)
            )
        number += group.count
    for index, group in enumerate(crowd.groups):
        row, column = divmod(index, across)
        left, y = (
            box.left() + column * box.width() / across,
            top + rows * tall + theme.TIGHT + row * line,
        )
        _dress(painter, group.look)
        painter.drawPath(_person(theme.em(1)).translated(left + wide / 2 + 1, y + line / 2))
        indent = theme.em(1) + wide / 2
        _write(painter, group.legend, QRectF(left + indent, y, box.width() / across - indent, line))


def _person(size: float) -> QPainterPath:
    """A head and shoulders centred on (0, 0); a dot, where that would be a smudge."""
    path = QPainterPath()
    if size < 10:
        path.addEllipse(QRectF(-size * 0.42, -size * 0.42, size * 0.84, size * 0.84))
        return path
    path.addEllipse(QRectF(-size * 0.19, -size * 0.5, size * 0.38, size * 0.38))
    path.addRoundedRect(
        QRectF(-size * 0.31, -size * 0.07, size * 0.62, size * 0.55), size * 0.2, size * 0.2
    )
    return path


def _dress(painter: QPainter, look: str) -> None:
    colours = theme.colours
    if look == "outlined":
        painter.setPen(QPen(QColor(colours.posterior), 1.4))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        fills = {"marked": colours.posterior, "dark": colours.text, "faint": colours.edge}
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(fills[look]))


def _write(painter: QPainter, text: str, box: QRectF, bold: bool = False) -> None:
    font = painter.font()
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    painter.setFont(font)
    painter.setPen(QColor(theme.colours.text))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, _LEFT, fitted)
