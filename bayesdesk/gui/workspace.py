"""What a window holds, and its commands work on: a document, its views, its file and journal."""

from typing import Self

from PySide6.QtCore import QEvent, QLocale, QPoint, Qt
from PySide6.QtGui import QStatusTipEvent
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QStackedWidget, QStatusBar, QWidget

from bayesdesk.document.document import Document
from bayesdesk.document.journal import Journal
from bayesdesk.gui.analysis_tabs import AnalysisTabs
from bayesdesk.gui.desk import Desk
from bayesdesk.gui.files.commands import Files
from bayesdesk.gui.locking import Locking
from bayesdesk.gui.start_page import StartPage
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.reading import Keyboard

_others: set[QMainWindow] = set()  # nothing else would keep a second window alive


class Workspace(QMainWindow):
    """Tabs above either the start page or the desk. `Window` adds the commands."""

    def __init__(self) -> None:
        super().__init__()
        Keyboard.writes_decimal_comma = lambda: QLocale().decimalPoint() == ","
        self.document = document = Document(self)
        self.tabs, self.start, self.desk = AnalysisTabs(document), StartPage(), Desk(document)
        table = self.desk.data.model
        self.files = Files(self, document, table)
        self.journal = Journal(document, table.typed)
        self.locking = Locking(self, document)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.start)
        self._stack.addWidget(self.desk)
        self.notice = basic.label(wrap=True)
        self._notice_bar = QFrame()
        self._notice_bar.setProperty("class", "notice")
        dismiss = basic.tool_button(
            basic.action(self, "Dismiss", self._notice_bar.hide, icon="close")
        )
        line = basic.row(self.notice, dismiss, margin=theme.GAP)
        line.setStretch(0, 1)
        self._notice_bar.setLayout(line)
        self._notice_bar.hide()
        centre = QWidget()
        centre.setLayout(basic.column(self._notice_bar, self.tabs, self._stack, gap=0))
        self.setCentralWidget(centre)
        document.file_changed.connect(self._show_title)
        document.notice.connect(self._show_notice)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._explain_focus)
        self._show_title()

    @property
    def is_starting(self) -> bool:
        """Whether the start page is showing, and no analysis."""
        return self._stack.currentWidget() is self.start

    def statusBar(self) -> QStatusBar:
        """It shares the row of the analyses' tabs, as a small screen has no height to spare."""
        return self.tabs.status

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent):
            self.statusBar().showMessage(event.tip())
        return super().event(event)

    def open_another(self) -> Self:
        window = type(self)()
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.move(self.pos() + QPoint(theme.em(2), theme.em(2)))
        _others.add(window)
        window.destroyed.connect(lambda: _others.discard(window))
        window.show()
        return window

    def _show_title(self) -> None:
        path = self.document.path
        name = path.stem.replace("[*]", "[*][*]") if path else "Untitled"
        self.setWindowTitle(f"{name}[*] – BayesDesk")
        self.setWindowModified(self.document.is_modified)

    def _show_notice(self, text: str) -> None:
        self.notice.setText(text)
        self._notice_bar.setVisible(bool(text))

    def _explain_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        """The keyboard gets the same one-line help as the mouse."""
        if new and new.window() is self:
            self.statusBar().showMessage(new.statusTip())
