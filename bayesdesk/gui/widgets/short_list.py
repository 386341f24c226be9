"""A list of a few names, as tall as its contents."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from bayesdesk.gui.widgets import basic


class ShortList(QListWidget):
    picked = Signal(int)
    renamed = Signal(int, str)

    def __init__(self, name: str, help: str, editable: bool = False, most_rows: int = 5) -> None:
        super().__init__()
        self._most_rows = most_rows
        self._editable, self._offering = editable, False
        self._texts: list[str] = []
        self._was_edited = False
        basic.explain(self, name, help)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self._pick)
        self.itemChanged.connect(self._rename)

    def offer(self, texts: list[str], current: int) -> None:
        if (texts, current) == (self._texts, self.currentRow()) and not self._was_edited:
            return
        self._offering, self._texts, self._was_edited = True, texts, False
        while self.count() > len(texts):
            self.takeItem(self.count() - 1)
        for index, text in enumerate(texts):
            if index == self.count():
                item = QListWidgetItem(text, self)
                if self._editable:
                    item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            elif self.item(index).text() != text:
                self.item(index).setText(text)
        self.setCurrentRow(current)
        self.ensurePolished()
        self.setFixedHeight(
            self.sizeHintForRow(0) * min(len(texts), self._most_rows) + 2 * self.frameWidth()
        )
        self._offering = False

    def _pick(self, index: int) -> None:
        if not self._offering and index >= 0:
            self.picked.emit(index)

    def _rename(self, item: QListWidgetItem) -> None:
        if not self._offering:
            self._was_edited = True
            self.renamed.emit(self.row(item), item.text())
