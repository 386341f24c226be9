"""Import, paste and export, as the window offers them. What they need is loaded on first use."""

from pathlib import Path

from PySide6.QtCore import QSettings

from bayesdesk.bundled import resource
from bayesdesk.document.saving import write_atomically
from bayesdesk.errors import InputError
from bayesdesk.gui.files.commands import file_name
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.widgets.waiting import with_progress
from bayesdesk.gui.workspace import Workspace
from bayesdesk.kinds import kind_of
from bayesdesk.progress import Cancelled, Progress, share

EXAMPLE = "example-trial.csv"

_IMPORTED = {
    "Spreadsheets and data (*.csv *.tsv *.txt *.xlsx *.xlsm *.xls *.ods *.sav *.zsav *.dta)": "",
    "All files (*)": "",
}
_EXPORTED = {"Excel workbook (*.xlsx)": ".xlsx", "CSV (*.csv)": ".csv"}


class Spreadsheets:
    def __init__(self, window: Workspace) -> None:
        self._window, self._document = window, window.document

    def browse(self) -> None:
        files = self._window.files
        start = Path(str(QSettings().value("import/folder", str(files.folder()))))
        if path := files.choose_path("Import data", start, _IMPORTED):
            QSettings().setValue("import/folder", str(path.parent))
            self.bring_in(path)

    def try_example(self) -> None:
        self._window.tabs.new.trigger()
        self.bring_in(resource("examples", EXAMPLE))

    def bring_in(self, origin: Path | str) -> None:
        """A file, or pasted text. On the start page it becomes a new analysis."""
        from bayesdesk.gui.importing.dialog import ImportDialog

        window, document, is_file = self._window, self._document, isinstance(origin, Path)
        document.finish_typing.emit()
        dialog = ImportDialog(window, origin, None if window.is_starting else document.kind)
        try:
            dialog.load()
            if not (dialog.is_beyond_doubt or dialog.exec()) or not dialog.analysis:
                return
            label = "Import Data" if is_file else "Paste Rows"
            if window.is_starting:
                document.add_analysis(dialog.analysis, label, checked=True)
            else:
                document.edit(label, dialog.analysis, checked=True)
            window.desk.data.table.start_new_row()
            window.statusBar().showMessage(dialog.summary.text(), 10_000)
        except InputError as error:
            what = f"“{origin.name}” cannot be imported." if isinstance(origin, Path) else ""
            basic.ask(window, what or "Nothing was pasted.", error.message)
        except Cancelled:
            pass
        finally:
            dialog.discard()

    def export(self, what: str) -> None:
        """`what` is "data" or "results"."""
        from bayesdesk.importing import export

        window = self._window
        self._document.finish_typing.emit()
        kind = kind_of(self._document.analysis)  # its own, since another thread will use it
        start = window.files.folder() / f"{file_name(kind.analysis.title)} {what}"
        path = window.files.choose_path(f"Export {what}", start, _EXPORTED, saving=True)
        if path is None:
            return

        def write(progress: Progress) -> None:
            encode = {".xlsx": export.as_xlsx, ".csv": export.as_csv}.get(path.suffix.lower())
            if encode is None:
                raise InputError("The name must end in .xlsx or .csv.")
            if what == "data":
                content = encode(export.data_lines(kind), len(kind.analysis.data), progress)
            else:
                lines = export.result_lines(kind, share(progress, 0, 0.9))
                content = encode(lines, len(lines), share(progress, 0.9, 1))
            progress(1)
            write_atomically(path, content)

        try:
            with_progress(window, f"Exporting {path.name}…", write)
            window.statusBar().showMessage(f"Exported to {path}", 5000)
        except InputError as error:
            basic.ask(window, "Nothing was exported.", error.message)
        except Cancelled:
            pass
