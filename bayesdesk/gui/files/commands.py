"""New, Open and Save, with the questions that keep work from being lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

from bayesdesk import kinds
from bayesdesk.document import saving
from bayesdesk.document.document import Document
from bayesdesk.errors import InputError
from bayesdesk.gui.data.model import DataModel
from bayesdesk.gui.files import recent
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.widgets.questions import choose
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.progress import Cancelled, Progress
from bayesdesk.project import file
from bayesdesk.project.values import Project

Button = QMessageBox.StandardButton
_FILTERS = {f"BayesDesk projects (*{file.SUFFIX})": file.SUFFIX, "All files (*)": file.SUFFIX}


class Files:
    def __init__(self, window: QMainWindow, document: Document, table: DataModel) -> None:
        self._window, self._document, self._table = window, document, table

    def may_discard(self) -> bool:
        """Whether the open work may go: it is saved, or she has said that it need not be."""
        self._document.finish_typing.emit()
        if unfinished := self._unfinished():
            detail = "Go back to finish or correct what you typed, or it will be lost."
            if choose(self._window, unfinished, detail, "", "Lose It", "Go Back") == "Go Back":
                self._document.select(min(self._table.typed()))
                return False
        if not self._document.is_modified:
            return True
        name = self._document.path.name if self._document.path else "this project"
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = basic.ask(self._window, f"Save the changes to {name}?", buttons=buttons)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def _unfinished(self) -> str:
        """Which rows of the table hold typing that is not part of the project."""
        typed, analyses = self._table.typed(), self._document.project.analyses
        places = [
            f"row {row + 1:,} of “{analyses[index].title}”"
            for index, rows in sorted(typed.items())
            for row in sorted(rows)
        ]
        if not places:
            return ""
        more = f", and in {len(places) - 1:,} more," if places[1:] else ""
        return f"What you typed in {places[0]}{more} is unfinished, so it cannot be saved."

    def _start(self, contents: file.Contents, path: Path | None, fingerprint: str = "") -> None:
        self._table.restore_drafts({})
        self._document.start(contents, path, fingerprint)

    def new(self) -> None:
        if self.may_discard():
            self._start(file.Contents(Project(), None), None)

    def browse(self) -> None:
        if path := self.choose_path("Open project", self.folder(), _FILTERS):
            self.open(path)

    def open(self, path: Path) -> None:
        saves = self._document.saves
        found = self._read(path)
        if found and self.may_discard():
            if self._document.saves != saves:  # she may just have saved to this very file
                found = self._read(path) or found
            self._start(found[0], path.absolute(), found[1])
            recent.add(path)

    def _read(self, path: Path) -> tuple[file.Contents, str] | None:
        def read(progress: Progress) -> tuple[file.Contents, str]:
            fingerprint = saving.fingerprint(path)  # first, so that a change meanwhile will show
            return kinds.load(path, progress), fingerprint

        try:
            return with_progress(self._window, f"Opening {path.name}…", read)
        except InputError as error:
            basic.ask(self._window, f"“{path.name}” cannot be opened.", file.describe(error))
        except Cancelled:
            pass
        return None

    def save(self) -> bool:
        return self._save_to(self._document.path) if self._document.path else self.save_as()

    def save_as(self) -> bool:
        document = self._document
        title = "" if document.is_empty else document.project.analyses[0].title
        start = document.path or self.folder() / (file_name(title) + file.SUFFIX)
        path = self.choose_path("Save project", start, _FILTERS, saving=True)
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        run: Callable[..., str] = partial(with_progress, self._window, f"Saving {path.name}…")
        try:
            if conflict := self._document.conflict(path, run):
                detail = "If you replace it, whatever was changed there will be lost."
                answer = choose(self._window, conflict, detail, "Save As…", "Replace", "Cancel")
                if answer != "Replace":
                    return answer == "Save As…" and self.save_as()
            self._document.save(path, run)
        except Cancelled:
            self._window.statusBar().showMessage("Not saved. The file is as it was.", 5000)
            return False
        except InputError as error:
            detail = f"{error.message} Your work is still open: try Save As, to another folder."
            basic.ask(self._window, "The project was not saved.", detail)
            return False
        recent.add(path)
        unfinished = self._unfinished()
        self._document.notice.emit(unfinished and f"{unfinished} Everything else has been saved.")
        self._window.statusBar().showMessage(f"Saved to {path}", 5000)
        return True

    def folder(self) -> Path:
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        folders = [*(path.parent for path in recent.files()[:1]), Path(documents)]
        return next((folder for folder in folders if folder.is_dir()), Path.home())

    def choose_path(
        self, title: str, start: Path, filters: dict[str, str], saving: bool = False
    ) -> Path | None:
        """`filters` gives, for each type of file, the suffix for a name that is typed without."""
        dialog = QFileDialog(self._window, title, str(start), ";;".join(filters))
        if saving:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            # The suffix is added before the dialog asks about replacing.
            dialog.setDefaultSuffix(next(iter(filters.values())))
            dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters[name]))
        else:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path


def file_name(title: str) -> str:
    return "".join(c for c in title if c.isalnum() or c in " -_").strip()[:80] or "Project"
