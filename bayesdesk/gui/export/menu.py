"""The export commands, in the menus and under the right mouse button.

Their dialogs and libraries are imported on first use, so that they add nothing to start-up.
"""

from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from bayesdesk.gui.results.table import ResultTable
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.workspace import Workspace


class Exports(QObject):
    def __init__(self, window: Workspace) -> None:
        super().__init__(window)
        self._window, action = window, partial(basic.action, window)
        self.saving = [
            action("&Export Report…", self._report, "Ctrl+P", help="A summary, or all of it"),
            action("Export Sl&ides…", partial(self._report, "slides"), help="For PowerPoint"),
            action("Save &Figure…", self._save_figure, help="As SVG, PDF, PNG or TIFF"),
            action(
                "Pa&ge for the Patient…", self._handout, help="One sheet, in icons and plain words"
            ),
            action("Export R Scri&pt…", self._script, help="For a statistician to check"),
        ]
        help = "The answer and its figure, full screen, for a room"
        self.present = action("Pre&sent", self._present, "Shift+F5", help=help)
        self.copying = [
            action("Copy &Figure", self._copy_figure, help="For Word or a slide"),
            action("Copy &Table", self._copy_table, help="For Word or Excel"),
        ]
        window.desk.prior.form_wanted.connect(self._expert_form)
        window.desk.pages.handout_wanted.connect(self._handout)
        for panel in (window.desk.pages, window.desk.timeline):
            panel.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            panel.customContextMenuRequested.connect(partial(self._offer, panel))

    def _offer(self, panel: QWidget, at: QPoint) -> None:
        screen, menu = self._window.document.screen, QMenu(panel)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        timeline = panel is self._window.desk.timeline
        if timeline or (screen and (screen.page.figure or screen.page.icon_arrays)):
            menu.addAction("Copy &Figure", partial(self._copy_figure, timeline))
            menu.addAction("&Save Figure…", partial(self._save_figure, timeline))
        if screen and not timeline:
            page, under = screen.page, panel.childAt(at)
            clicked = under.parent() if under else None  # a table's cells are in its viewport
            if page.table or page.side_table:
                table = clicked if isinstance(clicked, ResultTable) else None
                menu.addAction("Copy &Table", partial(self._copy_table, table))
            if text := f"{page.text} {page.note}".strip():
                menu.addAction("Copy Te&xt", partial(self._copy_text, text))
        menu.addAction(self.saving[0])
        menu.popup(panel.mapToGlobal(at))

    def _present(self) -> None:
        from bayesdesk.gui.presenting import Presenter

        self._window.document.finish_typing.emit()
        Presenter(self._window)

    def _report(self, first: str = "summary") -> None:
        from bayesdesk.gui.export.report import export_report

        export_report(self._window, first)

    def _expert_form(self, parameter: str, certainty: float) -> None:
        from bayesdesk.gui.export import files
        from bayesdesk.report.expert_form import expert_form

        window, kind = self._window, self._window.document.kind
        name = f"{kind.analysis.title} form"
        if path := files.choose_path(window, "Save the Form", name, {".pdf": "PDF"}, ".pdf"):
            make = partial(expert_form, kind, parameter, certainty, files.usual_paper())
            files.write(window, path, "form", make)

    def _handout(self) -> None:
        from bayesdesk.gui.export.handout import save_handout

        save_handout(self._window)

    def _script(self) -> None:
        from bayesdesk.gui.export.report import export_script

        export_script(self._window)

    def _save_figure(self, timeline: bool = False) -> None:
        from bayesdesk.gui.export.figure import save_figure

        save_figure(self._window, timeline)

    def _copy_figure(self, timeline: bool = False) -> None:
        from bayesdesk.gui.export.figure import copy_figure

        copy_figure(self._window, timeline)

    def _copy_table(self, table: ResultTable | None = None) -> None:
        from bayesdesk.gui.export.files import is_current

        if not is_current(self._window):
            return
        pages = self._window.desk.pages
        shown = [
            each for each in (table, pages.table, pages.side_table) if each and each.isVisible()
        ]
        if shown:
            shown[0].copy()
        said = "The table is on the clipboard." if shown else "This page has no table."
        self._window.statusBar().showMessage(said, 3000)

    def _copy_text(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self._window.statusBar().showMessage("The text is on the clipboard.", 3000)
