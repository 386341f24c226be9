"""What every export does: wait for current results, ask where, work in the background, write."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QLocale, QSettings
from PySide6.QtWidgets import QMessageBox

from bayesdesk.document.saving import write_atomically
from bayesdesk.errors import InputError
from bayesdesk.gui.files.commands import file_name
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.gui.workspace import Workspace
from bayesdesk.progress import Cancelled, Progress

Button = QMessageBox.StandardButton


def is_current(window: Workspace) -> bool:
    """Waits until the screen shows the project as it is now. False if she gives up."""
    document = window.document
    document.finish_typing.emit()

    def wait(progress: Progress) -> None:
        while not document.is_settled:
            progress(0)
            time.sleep(0.01)

    try:
        if not document.is_settled:
            with_progress(window, "Waiting for the latest results…", wait)
    except Cancelled:
        return False
    return True


def usual_paper() -> str:
    """The paper that she last chose, or else that of her country."""
    countries = QLocale.Country.UnitedStates, QLocale.Country.Canada
    usual = "Letter" if QLocale.system().territory() in countries else "A4"
    return str(QSettings().value("export/paper", usual))


def choose_path(
    window: Workspace, title: str, name: str, formats: Mapping[str, str], suffix: str
) -> Path | None:
    """Ask where to save. The path ends in the one of `formats` that she typed, or `suffix`."""
    last = Path(str(QSettings().value("export/folder", "")))
    folder = last if last.is_absolute() and last.is_dir() else window.files.folder()
    start, filters = folder / (file_name(name) + suffix), {f"{formats[suffix]} (*{suffix})": suffix}
    path = window.files.choose_path(title, start, filters, saving=True)
    if path and path.suffix.lower() not in map(str.lower, formats):  # as in "Draft 1.2"
        path = path.with_name(path.name + suffix)
        question, buttons = f"Replace “{path.name}”?", Button.Yes | Button.No
        if path.exists() and basic.ask(window, question, buttons=buttons) != Button.Yes:
            return None
    return path


def write(window: Workspace, path: Path, what: str, make: Callable[[Progress], bytes]) -> None:
    """Make and write a file in the background. It is touched only once its content exists."""

    def work(progress: Progress) -> None:
        content = make(progress)
        progress(1)
        write_atomically(path, content)

    try:
        with_progress(window, f"Writing the {what}…", work)
    except Cancelled:
        window.statusBar().showMessage(f"The {what} was not written.", 5000)
    except InputError as error:
        basic.ask(window, f"The {what} was not written.", error.message)
    except Exception:
        logging.getLogger(__name__).exception("An export failed")
        detail = "Something went wrong inside BayesDesk. Your project and files are unharmed."
        basic.ask(window, f"The {what} was not written.", detail)
    else:
        QSettings().setValue("export/folder", str(path.parent))
        window.statusBar().showMessage(f"The {what} is saved as {path}", 8000)
