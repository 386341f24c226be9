"""Fields set among words, which wrap as a sentence does."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtWidgets import QLabel, QLayout, QLayoutItem, QWidget

from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Place
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry, Form, Values
from bayesdesk.language.printable import CLOSE, OPEN, isolated

# An isolated name stays whole, since it reads from right to left.
_WORD = re.compile(rf"(?:{OPEN}[^{CLOSE}]*{CLOSE}|\S)+")
_LONGEST_WORD = 17  # ems; a longer one is cut short, or it would run off the line


class _Flow(QLayout):
    """From left to right, and on to a further line when there is no more room."""

    def __init__(self) -> None:
        super().__init__()
        self._items: list[QLayoutItem] = []
        self.setContentsMargins(0, 0, 0, 0)

    def addItem(self, item: QLayoutItem) -> None:
        self._items.append(item)

    def count(self) -> int:
        return len(self._items)

    def itemAt(self, index: int) -> QLayoutItem | None:
        return self._items[index] if 0 <= index < len(self._items) else None

    def takeAt(self, index: int) -> QLayoutItem | None:
        return self._items.pop(index) if 0 <= index < len(self._items) else None

    def expandingDirections(self) -> Qt.Orientation:
        return Qt.Orientation(0)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((box.bottom() + 1 for box in self._boxes(width)), default=0)

    def sizeHint(self) -> QSize:
        return QSize(0, theme.em(1))

    def setGeometry(self, rect: QRect) -> None:
        super().setGeometry(rect)
        for item, box in zip(self._items, self._boxes(rect.width()), strict=True):
            item.setGeometry(box.translated(rect.topLeft()))

    def _boxes(self, width: int) -> list[QRect]:
        lines: list[list[QRect]] = [[]]
        left = 0
        for item, after in zip_longest(self._items, self._items[1:]):
            size = item.sizeHint()
            needed = size.width()
            # Neither a field nor the last word starts a line without the word before it.
            is_led = after is self._items[-1] or (after and isinstance(after.widget(), Entry))
            if after and is_led and isinstance(item.widget(), QLabel):
                needed += theme.TIGHT + after.sizeHint().width()
            if left and left + needed > width:
                lines.append([])
                left = 0
            lines[-1].append(QRect(QPoint(left, 0), size))
            left += size.width() + theme.TIGHT
        top = 0
        for line in lines:
            height = max((box.height() for box in line), default=0)
            for box in line:
                box.moveTop(top + (height - box.height()) // 2)
            top += height + 2
        return [box for line in lines for box in line]


def line_of(pieces: Sequence[str | QWidget]) -> QWidget:
    """Words and widgets, which wrap together."""
    line, flow = QWidget(), _Flow()
    line.setLayout(flow)
    for piece in pieces:
        if isinstance(piece, QWidget):
            flow.addWidget(piece)
        else:
            for word in _WORD.findall(isolated(piece, in_english=True)):
                flow.addWidget(basic.label(basic.elided(word, theme.span(_LONGEST_WORD))))
    return line


def fit_to_digits(entry: Entry, digits: int) -> None:
    unit = entry.unit_width + theme.TIGHT if entry.unit_width else 0
    entry.setFixedWidth(entry.fontMetrics().horizontalAdvance("0" * digits) + unit + theme.SECTION)


class SentenceForm(Form):
    """Its values are submitted together, and Enter moves on to a field that is still empty."""

    def __init__(self, document: Document, submit: Callable[[Values], None]) -> None:
        super().__init__(document, submit)
        self._together = True
        self._lines: Sequence[Sequence[str | Field]] = ()
        self._grid.setColumnStretch(1, 0)
        self._grid.setHorizontalSpacing(0)

    def show_sentence(
        self, lines: Sequence[Sequence[str | Field]], values: Values, subject: object
    ) -> None:
        self._lines = lines
        fields = [piece for line in lines for piece in line if isinstance(piece, Field)]
        self.show_values(fields, values, subject)

    def _outline(self, fields: Sequence[Field]) -> object:
        return [[getattr(piece, "place", piece) for piece in line] for line in self._lines]

    def _lay_out(self, fields: Sequence[Field]) -> None:
        for number, line in enumerate(self._lines):
            pieces = [each if isinstance(each, str) else self._editor(each) for each in line]
            self._grid.addWidget(line_of(pieces), number, 0)
        for place, entry in self.entries.items():
            self._fit_width(entry)
            entry.returnPressed.connect(lambda place=place: self._go_on(place))

    def _fit_width(self, entry: Entry) -> None:
        digits = 27 if entry.field.form == "numbers" else 6
        fit_to_digits(entry, 3 if entry.field.place == ("certainty",) else digits)

    def _go_on(self, place: Place) -> None:
        empty = (each for each in self.entries.values() if not each.text())
        if self.entries[place].text() and (entry := next(empty, None)):
            entry.setFocus()
