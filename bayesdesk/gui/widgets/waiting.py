"""Shows the progress of long work, with a Cancel button."""

import time
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

from bayesdesk.document.tasks import Task, Work
from bayesdesk.gui.widgets import basic, theme

T = TypeVar("T")

_PATIENCE = 0.25  # seconds; quicker work would only flash a dialog
_STEPS = 1000


def with_progress(parent: QWidget, text: str, work: Work[T]) -> T:
    """Run work in the background. Raises what it raises, or Cancelled if she stops it in time."""
    task, show_at = Task(work), time.monotonic() + _PATIENCE
    if task.wait(lambda: time.monotonic() > show_at):
        return task.result()
    dialog = QProgressDialog("", "Cancel", 0, _STEPS, parent, autoClose=False, autoReset=False)
    dialog.setLabel(basic.label(text))
    dialog.setWindowTitle("BayesDesk")
    dialog.setMinimumWidth(theme.em(22))
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    dialog.canceled.disconnect()  # it stays, and holds back other input, until the work has stopped
    dialog.canceled.connect(task.cancel)
    dialog.rejected.connect(task.cancel)
    dialog.show()

    def show_progress() -> bool:
        dialog.show()
        dialog.setValue(round(task.done * _STEPS))
        return False

    try:
        task.wait(show_progress, with_input=True)
        return task.result()
    finally:
        dialog.hide()
        dialog.deleteLater()
