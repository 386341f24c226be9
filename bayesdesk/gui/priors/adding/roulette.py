"""The roulette board: chips in bins, placed with the mouse or the keyboard."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from bayesdesk.gui.widgets import basic, theme

BINS = 10
_TALLEST = 10
Key = Qt.Key


class ChipBoard(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.counts = [0] * BINS
        self.edges: list[str] = []
        self._bin = BINS // 2
        help = (
            "Click at the height you want. Or use ← → to choose a bin, and ↑ ↓ or a digit for "
            "chips."
        )
        basic.explain(self, "Chips", help)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(theme.em(20), theme.em(12))

    @property
    def _tallest(self) -> int:
        return max(_TALLEST, *self.counts)

    def cell(self, bin: int, level: int) -> QRectF:
        """Level 0 is the bottom."""
        side = theme.em(1.2)
        wide, floor = (self.width() - 2 * side) / len(self.counts), self.height() - theme.em(1.4)
        tall = floor / self._tallest
        return QRectF(side + bin * wide, floor - (level + 1) * tall, wide, tall)

    def _set(self, bin: int, count: int) -> None:
        self._bin = min(max(bin, 0), len(self.counts) - 1)
        count = min(max(count, 0), self._tallest)
        if count != self.counts[self._bin]:
            self.counts[self._bin] = count
            self.changed.emit()
        self.setAccessibleDescription(f"Bin {self._bin + 1} has {count} chips.")
        self.update()

    def _under(self, event: QMouseEvent) -> tuple[int, int]:
        corner, at = self.cell(0, 0), event.position()
        bin = int(min(max((at.x() - corner.left()) // corner.width(), 0), len(self.counts) - 1))
        return bin, int((corner.bottom() - at.y()) // corner.height()) + 1

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bin, count = self._under(event)
        self._set(bin, count - (count == self.counts[bin]))  # a click on the top chip takes it off

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        bin, count = self._under(event)
        if bin != self._bin:
            self._set(bin, count)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        across = {Key.Key_Left: -1, Key.Key_Right: 1}.get(Key(event.key()), 0)
        up = {Key.Key_Down: -1, Key.Key_Up: 1}.get(Key(event.key()), 0)
        bin = min(max(self._bin + across, 0), len(self.counts) - 1)
        if across or up:
            self._set(bin, self.counts[bin] + up)
        elif event.text().isdecimal():
            self._set(bin, int(event.text()))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, colours = QPainter(self), theme.colours
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for bin, count in enumerate(self.counts):
            painter.setPen(Qt.PenStyle.NoPen)
            for level in range(self._tallest):
                painter.setBrush(QColor(colours.prior if level < count else colours.raised))
                painter.drawRoundedRect(self.cell(bin, level).adjusted(2, 1.5, -2, -1.5), 4, 4)
        if self.hasFocus():
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(
                self.cell(self._bin, 0) | self.cell(self._bin, self._tallest - 1), 4, 4
            )
        painter.setPen(QColor(colours.muted))
        widest = max(map(self.fontMetrics().horizontalAdvance, self.edges), default=0)
        stride = int((widest + theme.GAP) // self.cell(0, 0).width()) + 1
        for index, text in list(enumerate(self.edges))[::stride]:
            below = self.cell(index, 0)
            box = QRectF(below.left() - widest / 2, below.bottom(), widest, theme.em(1.4))
            box.moveLeft(min(max(box.left(), 0), self.width() - widest))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        painter.end()
