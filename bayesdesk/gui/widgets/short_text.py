"""A label that keeps to the lines that it is given."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QTextLayout, QTextOption

from bayesdesk.gui.widgets import basic
from bayesdesk.language.printable import isolated, one_line


class ShortText(basic.Label):
    """Text that is too long ends in "…", and is then whole in the tooltip."""

    def __init__(self, style: str = "") -> None:
        super().__init__()
        self.setProperty("class", style)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def lines_for(self, text: str, room: int) -> int:
        return len(self._wrapped(one_line(text), room))

    def fit(self, text: str, room: int, most: int) -> int:
        """Show the text in at most this width and this many lines. Returns the lines used."""
        lines = self._wrapped(one_line(text), room) if most > 0 else []
        is_cut = len(lines) > max(most, 0)
        if is_cut:
            rest = "".join(lines[most - 1 :])
            lines[most - 1 :] = [
                self.fontMetrics().elidedText(rest, Qt.TextElideMode.ElideRight, room)
            ]
        self.setText("\n".join(isolated(line.rstrip(), in_english=True) for line in lines))
        self.setToolTip(basic.tooltip(text) if is_cut else "")
        self.setAccessibleName(text)
        self.setVisible(bool(lines))
        return len(lines)

    def _wrapped(self, text: str, room: int) -> list[str]:
        self.ensurePolished()
        layout, option = QTextLayout(text, self.font()), QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        lines, units = [], text.encode("utf-16-le")  # what Qt counts in
        layout.beginLayout()
        while text and (line := layout.createLine()).isValid():
            line.setLineWidth(max(room, 1))
            start, stop = line.textStart(), line.textStart() + line.textLength()
            lines.append(units[2 * start : 2 * stop].decode("utf-16-le", "replace"))
        layout.endLayout()
        return lines
