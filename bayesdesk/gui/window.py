"""The main window: a workspace with its menus, which takes dropped files."""

from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent

from bayesdesk.gui.importing.spreadsheets import Spreadsheets
from bayesdesk.gui.menus import build_menus
from bayesdesk.gui.workspace import Workspace
from bayesdesk.project import file


class Window(Workspace):
    def __init__(self) -> None:
        super().__init__()
        document, table = self.document, self.desk.data.model
        self.spreadsheets = Spreadsheets(self)
        self.setAcceptDrops(True)

        self._needing_analysis = QActionGroup(self)
        self._needing_analysis.setExclusive(False)
        for action in (*build_menus(self, self.spreadsheets), *self.desk.data.menu.actions()):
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

        self.resize(1366, 768)
        if geometry := QSettings().value("layout/window"):
            self.restoreGeometry(geometry)
        else:
            room = self.screen().availableSize()
            if room.width() <= 1400 or room.height() <= 800:  # a small screen: use all of it
                self.resize(room)
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self._show(starting=True)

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
            self.statusBar().clearMessage()  # she has not moved there herself

    def _show(self, starting: bool) -> None:
        self._stack.setCurrentWidget(self.start if starting else self.desk)
        self.tabs.refresh(starting)
        if self._needing_analysis.isEnabled() == starting:
            self._needing_analysis.setEnabled(not starting)
            self.desk.data.menu.setEnabled(not starting)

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
