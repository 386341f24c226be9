"""Floats over a page whose results take a while: how far they have got, and Cancel."""

from PySide6.QtWidgets import QProgressBar, QPushButton, QWidget

from bayesdesk.blocks.page import Page
from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic, theme

_STEPS = 100


class Working(basic.Card):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._parent = parent
        self.label = basic.label("Working…", "muted")
        self.bar = QProgressBar(textVisible=False, maximum=_STEPS)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedSize(theme.em(9), theme.GAP)
        self.cancel, self.resume = QPushButton("Cancel"), QPushButton("Resume")
        self.cancel.clicked.connect(document.cancel_work)
        self.resume.clicked.connect(document.resume_work)
        self.setLayout(basic.row(self.label, self.bar, self.cancel, self.resume, margin=theme.GAP))
        self.hide()

    def follow(self, page: Page) -> None:
        busy = page.progress is not None
        if busy or page.cancelled:
            for widget in (self.label, self.bar, self.cancel):
                widget.setVisible(busy)
            self.resume.setVisible(page.cancelled)
            self.bar.setValue(round(_STEPS * (page.progress or 0)))
            self.adjustSize()
            room = self._parent.size() - self.size()
            self.move(room.width() // 3, room.height() - theme.WIDE)
            self.raise_()
        self.setVisible(busy or page.cancelled)
