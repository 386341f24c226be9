"""The Help menu, and where F1 leads. Its windows are imported when they are first wanted."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QWidget

from bayesdesk import __version__, kinds
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.workspace import Workspace

# The manual's page for each part of the window. By class name, so that no dialog is imported.
PAGE_OF_WIDGET = {
    "PriorPanel": "priors.md",
    "AddDialog": "adding-priors.md",
    "DataCard": "data.md",
    "DataPanel": "data.md",
    "ImportDialog": "importing.md",
    "ReportDialog": "reports.md",
    "FigureDialog": "reports.md#figures",
    "TimelinePanel": "data.md#the-timeline",
    "VerifyDialog": "installing.md#verify-an-installation",
}
# Any other tab is explained on the page of its kind.
PAGE_OF_RESULTS = {
    "compare": "exploring.md#priors",
    "check": "exploring.md#check",
    "decide": "deciding.md",
    "plan": "planning.md",
    "missing": "importing.md#missing-outcomes",
}


class Help(QObject):
    def __init__(self, window: Workspace) -> None:
        super().__init__(window)
        self._window = window
        self._tab_is_latest = False  # a click on a tab leaves the focus where it was
        self._here = basic.action(
            window, "&Help on This View", lambda: self.read(self._place()), "F1"
        )
        window.desk.pages.bar.tabs.tabBarClicked.connect(self._note_tab)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._note_focus)

    def fill(self, menu: QMenu, example_sheet: QAction) -> None:
        window, action = self._window, basic.action
        menu.addAction(self._here)
        menu.addAction(action(window, "&Manual", lambda: self.read("index.md")))
        menu.addAction(action(window, "A Short &Primer", lambda: self.read("primer.md")))
        menu.addSeparator()
        menu.addAction(action(window, "&Worked Examples…", self._list_examples))
        menu.addAction(example_sheet)
        menu.addSeparator()
        menu.addAction(action(window, "&Verify This Installation…", self._verify))
        menu.addAction(action(window, "&About BayesDesk", self._about))

    def _list_examples(self) -> None:
        self._window.tabs.new.trigger()
        self._window.start.list_examples()

    def _note_tab(self) -> None:
        self._tab_is_latest = True

    def _note_focus(self, old: QWidget | None, new: QWidget | None) -> None:
        if old and new and old.window() is new.window() is self._window:
            self._tab_is_latest = False
        if (
            new
            and isinstance(dialog := new.window(), QDialog)
            and self._here not in dialog.actions()
        ):
            dialog.addAction(self._here)  # a dialog blocks the window's own shortcuts

    def _place(self) -> str:
        """The page for the dialog or panel in use, or else the open tab, or else the kind."""
        from bayesdesk.manual import HOME, anchor

        window, dialog = self._window, QApplication.activeModalWidget()
        part: QWidget | None = dialog or (None if self._tab_is_latest else window.focusWidget())
        while part:
            if part.isVisible() and (page := PAGE_OF_WIDGET.get(type(part).__name__)):
                return page
            part = part.parentWidget()
        if window.start.isVisible():
            return HOME
        screen = window.document.screen
        if screen is None:
            return window.document.kind.manual
        page = PAGE_OF_RESULTS.get(screen.key.partition("/")[0], window.document.kind.manual)
        # A page opens at its top if it has no heading like the title on screen.
        return page if "#" in page else f"{page}#{anchor(screen.title)}"

    def read(self, place: str, words: str = "") -> None:
        """Open the manual at a page or heading, or at the first that has these words."""
        from bayesdesk.gui.help.manual_window import ManualWindow

        # While a dialog is open, only its own windows can be used.
        owner = QApplication.activeModalWidget() or self._window
        manual = next((each for each in owner.children() if isinstance(each, ManualWindow)), None)
        if manual is None:
            manual = ManualWindow(owner)
            manual.example_wanted.connect(self._open_example)
        manual.open_at(place)
        manual.search.setText(words)

    def _open_example(self, path: Path) -> None:
        """As a new tab, so that the open work stays."""
        if QApplication.activeModalWidget():
            basic.ask(self._window, "Close the open dialog first, then choose the example.")
            return
        self._window.document.add_analysis(kinds.load(path).project.analyses[0])
        manual = self.sender()
        if isinstance(manual, QWidget):
            manual.hide()  # it would cover the example
        self._window.activateWindow()

    def _verify(self) -> None:
        from bayesdesk.gui.help.verify_dialog import VerifyDialog

        dialog = VerifyDialog(self._window)
        dialog.exec()
        dialog.deleteLater()

    def _about(self) -> None:
        basic.ask(
            self._window,
            f"BayesDesk {__version__}",
            "Bayesian analysis for clinicians. It states probabilities; it does not give clinical "
            "advice. It works offline and sends nothing anywhere.\n\n"
            "Built with Qt for Python (LGPL), pyqtgraph, NumPy and SciPy. The installers put "
            "their licences in THIRD-PARTY-NOTICES.txt, beside the program.",
        )
