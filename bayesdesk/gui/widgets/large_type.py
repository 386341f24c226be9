"""Text, priors and figures for a room, sized by a `unit` of pixels that follows the screen."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from bayesdesk.figures.painter import paint
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.figures.shapes import Box, Dots, Rectangle, Shape
from bayesdesk.gui.widgets import basic, theme

_Policy = QSizePolicy.Policy


def font_of(pixels: float, bold: bool = False) -> QFont:
    return theme.typeface().font(pixels, bold)


class FittedText(basic.Label):
    """It has the height of so many lines, whatever it says, so nothing jumps during a drag.

    Its type shrinks to fit.
    """

    def __init__(self, scale: float, lines: int) -> None:
        super().__init__()
        self._scale, self._lines, self._size = scale, lines, 1.0
        self.setWordWrap(True)
        self.setSizePolicy(_Policy.Ignored, _Policy.Fixed)

    def set_unit(self, unit: int) -> None:
        self._size = self._scale * unit
        lines = self._lines * QFontMetrics(font_of(self._size)).lineSpacing()
        self.setFixedHeight(lines + 2 * theme.TIGHT)
        self._fit()

    def show_text(self, text: str, keeps_room: bool = False) -> None:
        """Empty, it takes no room; but with `keeps_room`, it keeps what it has."""
        if text != self.text():
            self.setText(text)
            self._fit()
        self.setVisible(bool(text) or (keeps_room and not self.isHidden()))

    def _fit(self) -> None:
        room = QRect(0, 0, self.width() - 3 * theme.GAP, 0)
        for step in range(10, 4, -1):
            font = font_of(self._size * step / 10)
            needed = QFontMetrics(font).boundingRect(room, Qt.TextFlag.TextWordWrap, self.text())
            if needed.height() <= self.height() - 2 * theme.TIGHT:
                break
        self.setFont(font)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()


class PriorButton(QAbstractButton):
    """A prior's dot, name and answer."""

    def __init__(self) -> None:
        super().__init__()
        self.index, self._shown = 0, ("", "", False, 1)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(_Policy.Ignored, _Policy.Preferred)

    def show_prior(self, index: int, name: str, figure: str, chosen: bool, unit: int) -> None:
        if (index, (name, figure, chosen, unit)) != (self.index, self._shown):
            self.index, self._shown = index, (name, figure, chosen, unit)
            self.setAccessibleName(f"{name}, {figure}")
            self.setMinimumHeight(round(1.2 * unit))
            self.setMaximumHeight(2 * unit)
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        name, figure, chosen, unit = self._shown
        style, ink = theme.figure_style()._replace(size=round(0.9 * unit)), prior_ink(self.index)
        colour, right, y = style.palette[ink], self.width() - unit / 3, self.height() / 2
        name = style.fitted(name, right - 1.7 * unit - style.width(figure, True), chosen)
        shapes: Sequence[Shape] = (
            Rectangle(Box(0, 0, self.width(), self.height()), colour, 0.12 * chosen, unit / 4),
            Dots([0.65 * unit], [y], 0.3 * unit, colour),
            style.text(name, 1.3 * unit, y, "text", bold=chosen),
            style.text(figure, right, y, ink, "end", True),
        )
        with QPainter(self) as painter:
            paint(painter, shapes, theme.typeface())
