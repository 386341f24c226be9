"""Shows icon arrays side by side."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bayesdesk.figures.figure import IconArray, in_words
from bayesdesk.figures.layout import side_by_side
from bayesdesk.figures.painter import paint
from bayesdesk.figures.shapes import Box
from bayesdesk.gui.widgets import theme


class IconArrayView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.arrays: tuple[IconArray, ...] = ()
        self.magnified = 1.0
        self.setAccessibleName("Icon array")
        self.setMinimumSize(theme.em(14), theme.em(9))

    def show_arrays(self, arrays: tuple[IconArray, ...]) -> None:
        if arrays != self.arrays:
            self.arrays = arrays
            self.setAccessibleDescription(" ".join(map(in_words, arrays)))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = Box(theme.TIGHT, 0, self.width() - theme.TIGHT, self.height())
        style = theme.figure_style(self.magnified)
        with QPainter(self) as painter:
            paint(painter, side_by_side(self.arrays, whole, style), theme.typeface())
