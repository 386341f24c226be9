"""New, Open and Save, with the questions that keep work from being lost."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox

from bayesdesk import kinds
from bayesdesk.document.document import Document
from bayesdesk.errors import InputError
from bayesdesk.gui import recent, widgets
from bayesdesk.project import file
from bayesdesk.project.values import Project

Button = QMessageBox.StandardButton
_FILTER = f"BayesDesk projects (*{file.SUFFIX})"


class Files:
    def __init__(self, window: QMainWindow, document: Document) -> None:
        self._window, self._document = window, document

    def may_discard(self) -> bool:
        """Whether the open work may go: it is saved, or she has said that it need not be."""
        self._document.finish_typing.emit()
        if not self._document.is_modified:
            return True
        name = self._document.path.name if self._document.path else "this project"
        buttons = Button.Save | Button.Discard | Button.Cancel
        answer = widgets.ask(self._window, f"Save the changes to {name}?", buttons=buttons)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def new(self) -> None:
        if self.may_discard():
            self._document.start(file.Contents(Project(), None), None)

    def browse(self) -> None:
        if path := self._choose("Open project", self._folder(), saving=False):
            self.open(path)

    def open(self, path: Path) -> None:
        saves = self._document.saves
        contents = self._read(path)
        if contents and self.may_discard():
            if self._document.saves != saves:  # she may just have saved to this very file
                contents = self._read(path) or contents
            self._document.start(contents, path.absolute())
            recent.add(path)

    def _read(self, path: Path) -> file.Contents | None:
        try:
            return kinds.load(path)
        except InputError as error:
            widgets.ask(self._window, f"“{path.name}” cannot be opened.", file.describe(error))
            return None

    def save(self) -> bool:
        return self._save_to(self._document.path) if self._document.path else self.save_as()

    def save_as(self) -> bool:
        document = self._document
        title = "" if document.is_empty else document.project.analyses[0].title
        name = "".join(c for c in title if c.isalnum() or c in " -_").strip()[:80] or "Project"
        path = self._choose(
            "Save project", document.path or self._folder() / (name + file.SUFFIX), True
        )
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        try:
            self._document.save(path)
        except InputError as error:
            detail = f"{error.message} Your work is still open: try Save As, to another folder."
            widgets.ask(self._window, "The project was not saved.", detail)
            return False
        recent.add(path)
        self._window.statusBar().showMessage(f"Saved to {path}", 5000)
        return True

    def _folder(self) -> Path:
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        folders = [*(path.parent for path in recent.files()[:1]), Path(documents)]
        return next((folder for folder in folders if folder.is_dir()), Path.home())

    def _choose(self, title: str, start: Path, saving: bool) -> Path | None:
        dialog = QFileDialog(self._window, title, str(start), f"{_FILTER};;All files (*)")
        if saving:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(file.SUFFIX)  # added before the dialog asks about replacing
        else:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return path
