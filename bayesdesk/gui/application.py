"""Starts Qt and opens the window."""

import gc
import os
import signal
import sys
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from bayesdesk.gui import recovery
from bayesdesk.gui.files.failures import Failures
from bayesdesk.gui.widgets import theme
from bayesdesk.gui.window import Window
from bayesdesk.project import file


class Application(QApplication):
    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():  # from the Finder or Dock of macOS
            QTimer.singleShot(0, self, partial(self._take_file, Path(event.file())))
            return True
        return super().event(event)

    def _take_file(self, path: Path) -> None:
        if self.activeModalWidget():  # she must answer that first
            QTimer.singleShot(200, self, partial(self._take_file, path))
            return
        windows = [w for w in self.topLevelWidgets() if isinstance(w, Window) and w.isVisible()]
        showing = [w for w in windows if w.document.path == path]
        if windows:
            window = max(showing or windows, key=Window.isActiveWindow)
            window.raise_()
            window.activateWindow()
            if not showing:
                window.take_file(path)


def prepare(application: QApplication) -> None:
    application.setOrganizationName("BayesDesk")
    application.setApplicationName("BayesDesk")
    application.setDesktopFileName("bayesdesk")
    application.setWindowIcon(theme.icon("bayesdesk"))
    application.setStyle("Fusion")
    theme.apply(theme.chosen())
    application.styleHints().colorSchemeChanged.connect(lambda: theme.apply(theme.chosen()))
    # The window waits this long for Python's lock whenever the worker is busy.
    sys.setswitchinterval(0.0005)
    _collect_garbage_on_this_thread(application)


def _collect_garbage_on_this_thread(application: QApplication) -> None:
    """Left to itself, the collector could destroy a Qt object on the worker's thread and crash."""

    def collect() -> None:
        counts, limits = gc.get_count(), gc.get_threshold()
        due = [generation for generation in range(3) if counts[generation] > limits[generation]]
        if due:
            gc.collect(max(due))

    gc.disable()
    gc.set_threshold(2000)  # it was raised for starting up; collecting often keeps each pause short
    gc.freeze()  # what is imported never goes, so it need not be searched each time
    timer = QTimer(application, interval=500)
    timer.timeout.connect(collect)
    timer.start()


def keep_work_and_tell(message: str) -> None:
    for window in QApplication.topLevelWidgets():
        if isinstance(window, Window):
            window.journal.write()
            window.document.notice.emit(message)


def open_window(project: Path | None) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        print(
            "bayesdesk: there is no display. “bayesdesk run PROJECT” needs none.", file=sys.stderr
        )
        return 2
    application = Application(sys.argv[:1])
    prepare(application)
    Failures(application, keep_work_and_tell)
    sheet = application.styleSheet()
    application.setStyleSheet("")  # widgets are built faster without it, and styled once at the end
    window = Window()
    application.setStyleSheet(sheet)  # before a project is opened, since lists measure their rows
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if project and project.suffix.lower() == file.SUFFIX:  # first, to skip the start page
        window.files.open(project)
    elif project:
        QTimer.singleShot(0, window, lambda: window.take_file(project))
    window.show()
    QTimer.singleShot(0, window, lambda: recovery.offer(window))
    return application.exec()
