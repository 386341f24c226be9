"""Shows one page of the manual. It reads nothing outside docs/, and follows no link by itself."""

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import QColor, QImage, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QFrame, QTextBrowser, QTextEdit

from bayesdesk import manual
from bayesdesk.bundled import manual_folder
from bayesdesk.gui.help import manual_style
from bayesdesk.gui.widgets import theme

_LINE_LENGTH = 50  # in line heights; longer lines are tiring to read


class ManualView(QTextBrowser):
    page = manual.Page("", "")

    def __init__(self) -> None:
        super().__init__()
        self.setOpenLinks(False)
        self.setAccessibleName("Page of the manual")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._colours = theme.colours

    def show_page(self, page: manual.Page) -> None:
        self.page, self._colours = page, theme.colours
        self.setExtraSelections([])
        document, font = self.document(), QApplication.font()
        document.clear()  # forgets the pictures too
        font.setPointSizeF(font.pointSizeF() * 1.12)
        document.setDefaultFont(font)
        document.setIndentWidth(theme.em(1.6))
        document.setMarkdown(page.text)
        manual_style.typeset(document)
        document.setDocumentMargin(2 * theme.WIDE)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(0)

    def scroll_to(self, position: int) -> None:
        self.document().size()  # finishes the layout, which sets how far the bar can go
        self.verticalScrollBar().setValue(position)

    def scroll_to_heading(self, anchor: str) -> None:
        for block in manual_style.blocks(self.document()):
            if block.blockFormat().headingLevel() and manual.anchor(block.text()) == anchor:
                self._scroll_to_cursor(QTextCursor(block), theme.WIDE)
                return

    def mark(self, words: list[str]) -> None:
        """Highlight the words, and go to the first of them."""
        marks = []
        for word in words:
            cursor = QTextCursor()
            while not (cursor := self.document().find(word, cursor)).isNull():
                mark = QTextEdit.ExtraSelection()
                mark.cursor = cursor
                mark.format.setBackground(QColor(theme.colours.prior))
                mark.format.setForeground(QColor(theme.colours.on_accent))
                marks.append(mark)
        self.setExtraSelections(marks)
        if marks:
            self._scroll_to_cursor(marks[0].cursor, theme.em(6))

    def _scroll_to_cursor(self, cursor: QTextCursor, room_above: int) -> None:
        top = self.verticalScrollBar().value() + self.cursorRect(cursor).top()
        self.scroll_to(top - room_above)

    def loadResource(self, type: int, name: QUrl | str) -> QImage:
        """A picture. One called x.png gives way to x-dark.png in the dark theme."""
        url, top = QUrl(name), manual_folder()
        within = self.page.follow(url.path())
        path = top / within
        dark = path.with_name(f"{path.stem}-dark{path.suffix}")
        is_ours = url.isRelative() and not within.startswith(("..", "/"))
        image = QImage()
        if is_ours:
            image.load(str(dark if theme.colours is theme.DARK and dark.exists() else path))
        if image.isNull():  # given nothing, Qt would go looking for itself
            image = QImage(1, 1, QImage.Format.Format_ARGB32)
            image.fill(0)
        # Shrunk here, since Qt would do it coarsely while painting.
        ratio = self.devicePixelRatioF()
        width = round(min(image.width(), theme.em(_LINE_LENGTH) - 4 * theme.WIDE) * ratio)
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(ratio)
        return image

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max((self.width() - theme.em(_LINE_LENGTH)) // 2 - theme.GAP, 0)
        self.setViewportMargins(side, 0, side, 0)
        super().resizeEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self.page.name and self._colours is not theme.colours:
            position = self.verticalScrollBar().value()
            self.show_page(self.page)
            self.scroll_to(position)
