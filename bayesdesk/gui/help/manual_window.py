"""The manual's window: contents and search on the left, the page on the right."""

import posixpath
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from bayesdesk import manual
from bayesdesk.bundled import example_files
from bayesdesk.gui.help.manual_view import ManualView
from bayesdesk.gui.widgets import basic, theme

Key = QKeySequence.StandardKey
_NAME = Qt.ItemDataRole.UserRole
_FOLDERS = {"kinds": "Kinds of analysis", "methods": "Methods, for statisticians"}


class ManualWindow(QWidget):
    example_wanted = Signal(Path)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("BayesDesk Manual")
        self._pages = manual.read_pages()
        # The pages before and after this one, each with how far it was scrolled.
        self._behind: list[tuple[str, int]] = []
        self._ahead: list[tuple[str, int]] = []

        self.view = ManualView()
        self.view.anchorClicked.connect(self._follow)
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.search.textChanged.connect(self._search)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setAccessibleName("Contents")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.contents.currentItemChanged.connect(self._pick)
        self.message = basic.label(style="caution", wrap=True)

        action = basic.action
        self.back = action(
            self, "Back", lambda: self._step(self._behind, self._ahead), Key.Back, "left"
        )
        self.forward = action(
            self, "Forward", lambda: self._step(self._ahead, self._behind), Key.Forward, "right"
        )
        self.addActions([self.back, self.forward])
        self.addAction(action(self, "Search", self._start_search, Key.Find))
        self.addAction(action(self, "Close", self.close, Key.Close))
        self.addAction(action(self, "Close", self.close, "Esc"))

        side = QWidget()
        side.setFixedWidth(theme.em(18))
        tools = map(basic.tool_button, (self.back, self.forward))
        side.setLayout(basic.column(basic.row(*tools, self.search, gap=theme.TIGHT), self.contents))
        paper = basic.Card()
        paper.setLayout(basic.column(self.view, self.message, gap=0, margin=theme.TIGHT))
        self.setLayout(basic.row(side, paper, margin=theme.GAP))
        room = self.screen().availableSize()
        self.resize(min(theme.em(71), room.width()), min(theme.em(56), room.height() * 9 // 10))
        self._list_pages()

    def open_at(self, place: str) -> None:
        """`place` is a page's name, perhaps followed by # and a heading."""
        self.show()
        self.raise_()
        self.activateWindow()
        self.search.clear()
        self._go(*place.split("#", 1))
        self.view.setFocus()

    def _go(self, name: str, heading: str = "") -> None:
        if name not in self._pages:
            basic.show_text(self.message, f"“{name}” is not part of this manual.")
            return
        if name == self.view.page.name and not heading:
            return  # she keeps her place, as when she comes back from an example
        if self.view.page.name:
            self._behind.append(self._here())
            self._ahead.clear()
        self._show(name)
        self.view.scroll_to_heading(heading)

    def _here(self) -> tuple[str, int]:
        return self.view.page.name, self.view.verticalScrollBar().value()

    def _step(self, towards: list[tuple[str, int]], away: list[tuple[str, int]]) -> None:
        away.append(self._here())
        name, position = towards.pop()
        self._show(name)
        self.view.scroll_to(position)

    def _show(self, name: str) -> None:
        self.message.hide()
        self.view.show_page(self._pages[name])
        self.back.setEnabled(bool(self._behind))
        self.forward.setEnabled(bool(self._ahead))
        self._point_out()

    def _point_out(self) -> None:
        """The words that are searched for, on the page; and the page, in the contents."""
        self.view.mark(self.search.text().split())
        name = self.view.page.name
        items = map(self.contents.item, range(self.contents.count()))
        self.contents.setCurrentRow(
            next((row for row, item in enumerate(items) if item.data(_NAME) == name), -1)
        )

    def _pick(self, item: QListWidgetItem | None) -> None:
        if item and item.data(_NAME) not in (None, self.view.page.name):
            self._go(item.data(_NAME))

    def _follow(self, url: QUrl) -> None:
        if not url.isRelative() or url.host():
            QApplication.clipboard().setText(url.toString())
            said = "BayesDesk never goes online. The address is on the clipboard"
            basic.show_text(self.message, f"{said}: {url.toString()}")
            return
        examples = {path.name: path for path in example_files()}
        if example := examples.get(posixpath.basename(url.path())):
            self.example_wanted.emit(example)
        else:
            self._go(self.view.page.follow(url.path()), url.fragment())

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _search(self) -> None:
        found = self._list_pages()
        if not found:
            basic.show_text(self.message, f"No page mentions “{self.search.text()}”.")
        elif self.view.page.name in found:
            self.message.hide()
            self._point_out()
        else:
            self._go(found[0])

    def _list_pages(self) -> list[str]:
        """List the pages that match the search, and return their names."""
        self.contents.setCurrentRow(-1)
        self.contents.clear()
        words = self.search.text().split()
        found = [page for page in self._pages.values() if page.mentions(words)]
        for folder, pages in groupby(found, lambda page: page.folder):
            if folder:
                heading = QListWidgetItem(self.contents)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                heading.setText("\n")  # as tall as two lines, to set the group apart
                label = basic.label(_FOLDERS.get(folder, folder).upper(), "heading")
                label.setAlignment(Qt.AlignmentFlag.AlignBottom)
                label.setIndent(theme.TIGHT)
                self.contents.setItemWidget(heading, label)
            for page in pages:
                QListWidgetItem(page.title, self.contents).setData(_NAME, page.name)
        return [page.name for page in found]
