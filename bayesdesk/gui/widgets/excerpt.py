"""Text that shows as many of its lines as there is room for."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QLabel, QSizePolicy

from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.printable import isolated


class Excerpt(QLabel):
    """Its owner gives it a height. If that cuts it short, it ends in dots; the tooltip has all."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._wrapped: tuple[object, list[str]] = None, []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_text(self, text: str) -> None:
        text = isolated(" ".join(text[:2000].split()))  # more would never fit
        if text != self.text():
            self.setText(text)
            self.setToolTip(basic.tooltip(text))

    def lines(self, width: int) -> list[str]:
        key = self.text(), width, self.font()
        if key != self._wrapped[0]:
            layout, found = QTextLayout(self.text(), self.font()), []
            units = self.text().encode("utf-16-le")  # in which Qt counts
            layout.beginLayout()
            while (line := layout.createLine()).isValid():
                line.setLineWidth(width)
                start, stop = 2 * line.textStart(), 2 * (line.textStart() + line.textLength())
                found.append(units[start:stop].decode("utf-16-le"))
            layout.endLayout()
            self._wrapped = key, found if self.text() else []
        return self._wrapped[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        lines, room = self.lines(self.width()), self.height() // theme.em(1)
        painter = QPainter(self)
        painter.setPen(QColor(theme.colours.muted))
        for number, line in enumerate(lines[:room]):
            rest = "".join(lines[number : number + 2]) if number == room - 1 else line
            shown = basic.elided(rest.rstrip(), self.width())
            painter.drawText(0, theme.em(number) + self.fontMetrics().ascent(), shown)
        painter.end()
