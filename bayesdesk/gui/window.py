"""The main window: tabs above either the start page or the desk."""

from pathlib import Path

from PySide6.QtCore import QLocale, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFrame, QMainWindow, QStackedWidget, QWidget

from bayesdesk.document.document import Document
from bayesdesk.document.journal import Journal
from bayesdesk.gui.analysis_tabs import AnalysisTabs
from bayesdesk.gui.desk import Desk
from bayesdesk.gui.files.commands import Files
from bayesdesk.gui.importing.spreadsheets import Spreadsheets
from bayesdesk.gui.menus import build_menus
from bayesdesk.gui.start_page import StartPage
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.reading import Keyboard
from bayesdesk.project import file

_others: set["Window"] = set()  # nothing else would keep a second window alive


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        Keyboard.writes_decimal_comma = lambda: QLocale().decimalPoint() == ","
        self.document = document = Document(self)
        self.tabs, self.start, self.desk = AnalysisTabs(document), StartPage(), Desk(document)
        table = self.desk.data.model
        self.files, self.spreadsheets = Files(self, document, table), Spreadsheets(self)
        self.journal = Journal(document, table.typed)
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
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setContentsMargins(theme.GAP, 0, theme.GAP, 0)
        self.setAcceptDrops(True)

        self._needing_analysis = QActionGroup(self)
        self._needing_analysis.setExclusive(False)
        for action in (*build_menus(self), *self.desk.data.menu.actions()):
            self._needing_analysis.addAction(action)

        self.tabs.start_wanted.connect(lambda: self._show(starting=True))
        self.start.chosen.connect(document.add_analysis)
        self.start.file_chosen.connect(self.files.open)
        self.start.browse_wanted.connect(self.files.browse)
        self.desk.data.import_wanted.connect(self.spreadsheets.browse)
        self.desk.pages.import_wanted.connect(self.spreadsheets.browse)
        self.desk.data.rows_pasted.connect(self.spreadsheets.bring_in)
        table.drafts_changed.connect(self.journal.write_soon)
        self._analyses = 0  # how many there were at the last change
        document.changed.connect(self._follow_document)
        document.file_changed.connect(self._show_title)
        document.notice.connect(self._show_notice)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._explain_focus)

        self.resize(1366, 768)
        if geometry := QSettings().value("layout/window"):
            self.restoreGeometry(geometry)
        else:
            room = self.screen().availableSize()
            if room.width() <= 1400 or room.height() <= 800:  # a small screen: use all of it
                self.resize(room)
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self._show(starting=True)
        self._show_title()

    @property
    def is_starting(self) -> bool:
        """Whether the start page is showing, and no analysis."""
        return self._stack.currentWidget() is self.start

    def open_another(self) -> "Window":
        window = Window()
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.move(self.pos() + QPoint(theme.em(2), theme.em(2)))
        _others.add(window)
        window.destroyed.connect(lambda: _others.discard(window))
        window.show()
        return window

    def take_file(self, path: Path) -> None:
        """Open a project, or import anything else."""
        is_project = path.suffix.lower() in (file.SUFFIX, ".json")
        (self.files.open if is_project else self.spreadsheets.bring_in)(path)

    def _follow_document(self) -> None:
        count, was_starting = len(self.document.project.analyses), self.is_starting
        is_added, self._analyses = count > self._analyses, count
        self._show(starting=not count)
        if count and (is_added or was_starting):
            self.desk.focus.start()

    def _show(self, starting: bool) -> None:
        self._stack.setCurrentWidget(self.start if starting else self.desk)
        self.tabs.refresh(starting)
        if self._needing_analysis.isEnabled() == starting:
            self._needing_analysis.setEnabled(not starting)
            self.desk.data.menu.setEnabled(not starting)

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

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]

        def take() -> None:
            for path in paths:
                self.take_file(path)

        QTimer.singleShot(0, self, take)  # let the drag end first

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        QSettings().setValue("layout/window", self.saveGeometry())
        self.desk.remember_layout()
        self.desk.timeline.pause()
        self.journal.close()
        self.document.close()
