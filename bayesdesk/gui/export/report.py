"""File → Export Report: she chooses a summary, a full report or slides, and sees it first."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, QSettings, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QLabel,
    QScrollArea,
    QWidget,
)

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.gui.export import files
from bayesdesk.gui.export.preview import Preview
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.workspace import Workspace
from bayesdesk.kinds import kind_of
from bayesdesk.language.printable import shortened
from bayesdesk.progress import Progress
from bayesdesk.project.values import Analysis, Project
from bayesdesk.report.choices import FORMATS, PAPERS, SECTIONS, SUMMARY, ReportChoices
from bayesdesk.report.export import export, format_of, preview
from bayesdesk.report.sections.checklist import checklist

Button = QDialogButtonBox.StandardButton
_LONGEST = 130  # characters of what the checklist says; the report has the rest
_PRODUCTS = {
    "summary": ("Summary", "At most two pages: question, answer, priors, data and methods."),
    "full": ("Full report", "The summary, and then all that a statistician would check."),
    "slides": ("Slides", "For PowerPoint. The text and tables can be edited."),
}


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, project: Project, name: str, first: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export report")
        self._kinds: list[Kind[Any]] = [kind_of(analysis) for analysis in project.analyses]
        self._current, self._name, settings = project.current, name, QSettings()
        self._results: dict[int, Result] = {}  # for the preview's thread alone

        self.products, self._product = basic.Segments(), first
        self.products.picked.connect(self._choose)
        self.about = basic.label(style="small", wrap=True)
        self.format = basic.Choice("Format", "Word can be edited. PDF looks the same everywhere.")
        reports = [(suffix, FORMATS[suffix]) for suffix in (".pdf", ".docx", ".html")]
        self.format.offer(reports, settings.value("export/format", ".pdf"))
        countries = QLocale.Country.UnitedStates, QLocale.Country.Canada
        usual = "Letter" if QLocale.system().territory() in countries else "A4"
        self.paper = basic.Choice("Paper")
        self.paper.offer([(name, name) for name in PAPERS], settings.value("export/paper", usual))
        self.scope = basic.Choice("Analyses", "Which analyses the report covers.")
        every = f"All {len(self._kinds)} analyses"
        self.scope.offer([(False, "This analysis"), (True, every)], False)
        self.patient_rows = QCheckBox("List rows, even of one or a few patients")
        privacy = "Otherwise, data that could identify someone are given only as totals."

        without, boxes = str(settings.value("export/without", "")).split(), QGridLayout()
        boxes.setVerticalSpacing(2)
        self.sections = {key: QCheckBox(title) for key, title in SECTIONS.items()}
        for index, (key, box) in enumerate(self.sections.items()):
            box.setChecked(key not in without)
            column, row = divmod(index, (len(SECTIONS) + 1) // 2)
            boxes.addWidget(box, row, column)
        self._sections, self._checklist = QWidget(), QWidget()
        self._sections.setLayout(basic.column(_heading("SECTIONS"), boxes))
        self.items = [(basic.label(), basic.label(style="caution", wrap=True)) for _ in range(7)]
        about = basic.label("What reviewers look for in a Bayesian study (ROBUST).", "small", True)
        items = (label for pair in self.items for label in pair)
        self._checklist.setLayout(basic.column(_heading("CHECKLIST"), about, *items, gap=3))

        self.preview = Preview()
        self._resized = QTimer(self, singleShot=True, interval=150)
        changes = (self.paper.picked, self.scope.picked, self._resized.timeout)
        for signal in (
            *changes,
            *(b.toggled for b in (*self.sections.values(), self.patient_rows)),
        ):
            signal.connect(self._refresh)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Save…")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        options = basic.column(
            self.about,
            basic.row(self.format, self.paper, self.scope, None),
            self.patient_rows,
            basic.label(privacy, "small", wrap=True),
            self._sections,
            self._checklist,
            None,
        )
        left = QWidget()
        left.setLayout(basic.column(self.products, _scrolling(options), self.buttons))
        left.setFixedWidth(theme.span(24))
        self.setLayout(basic.row(left, self.preview, gap=theme.SECTION, margin=theme.SECTION))
        self.scope.setVisible(len(self._kinds) > 1)
        basic.fit_on_screen(self, 72, 46)
        self._show_choices()

    @property
    def _indices(self) -> Sequence[int]:
        return range(len(self._kinds)) if self.scope.value else [self._current]

    @property
    def analyses(self) -> list[Analysis]:
        return [self._kinds[index].analysis for index in self._indices]

    @property
    def suffix(self) -> str:
        return ".pptx" if self._product == "slides" else self.format.value

    @property
    def choices(self) -> ReportChoices:
        is_full, length = self._product == "full", self._product.replace("slides", "summary")
        sections = self._ticked if is_full else frozenset(SUMMARY)
        return ReportChoices(sections, self.patient_rows.isChecked(), self.paper.value, length)

    @property
    def _ticked(self) -> frozenset[str]:
        return frozenset(key for key, box in self.sections.items() if box.isChecked())

    def _choose(self, product: str) -> None:
        self._product = product
        self.preview.scroller.verticalScrollBar().setValue(0)
        self._refresh()

    def _refresh(self) -> None:
        self._show_choices()
        work = partial(
            self._pictures, self._indices, self.suffix, self.choices, self.preview.pixels
        )
        self.preview.show_work(work, "slide" if self._product == "slides" else "page")

    def _pictures(
        self,
        indices: Sequence[int],
        suffix: str,
        choices: ReportChoices,
        width: int,
        progress: Progress,
    ) -> Any:
        for index in set(indices) - self._results.keys():
            self._results[index] = Result(kind_of(self._kinds[index].analysis))
        results = [self._results[index] for index in indices]
        return preview(results, self._name, suffix, choices, width, progress)

    def _show_choices(self) -> None:
        kinds, sections = [self._kinds[index] for index in self._indices], self.choices.sections
        self.products.offer([(key, *said) for key, said in _PRODUCTS.items()], self._product)
        self.about.setText(f"{_PRODUCTS[self._product][1]} {_what_leads(kinds)}")
        for widget in (self.format, self.paper, self._checklist):
            widget.setVisible(self._product != "slides")
        self._sections.setVisible(self._product == "full")
        self.buttons.button(Button.Ok).setEnabled(bool(sections))
        lists = [checklist(kind, sections) for kind in kinds]
        for (name, detail), items in zip(self.items, zip(*lists, strict=True), strict=True):
            lacking = [
                (f"{shortened(kind.analysis.title)}: " if len(kinds) > 1 else "") + item.detail
                for kind, item in zip(kinds, items, strict=True)
                if not item.met
            ]
            name.setText(f"{'✗' if lacking else '✓'}  {items[0].name}")
            name.setAccessibleName(f"{items[0].name}: {'missing' if lacking else 'met'}")
            more = f" (And {len(lacking) - 1} more.)" if len(lacking) > 1 else ""
            basic.show_text(detail, shortened(lacking[0], _LONGEST) + more if lacking else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The first one starts the first preview, once its width is known."""
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._resized.start(150 if self.preview.pages else 0)

    def done(self, result: int) -> None:
        """Listing patients is never remembered: she must ask each time."""
        self._resized.stop()
        self.preview.stop()
        if result:
            settings = QSettings()
            settings.setValue("export/format", self.format.value)
            settings.setValue("export/paper", self.paper.value)
            settings.setValue("export/without", " ".join(SECTIONS.keys() - self._ticked))
        super().done(result)


def _what_leads(kinds: list[Kind[Any]]) -> str:
    if len(kinds) > 1:
        return "Each analysis leads with its primary prior, and the quantity that its tab shows."
    kind = kinds[0]
    quantity = kind.quantities[shown_quantity(kind.quantities, kind.analysis.view)]
    prior = kind.analysis.primary_prior.name[:60]
    return f"It leads with {quantity.phrase[:60]}, under the primary prior, “{prior}”."


def _heading(text: str) -> QLabel:
    label = basic.label(text, "heading")
    label.setContentsMargins(0, theme.GAP, 0, 0)
    label.setIndent(0)
    return label


def _scrolling(layout: Any) -> QScrollArea:
    inside, area = QFrame(), QScrollArea(widgetResizable=True)
    inside.setProperty("class", "surface")
    inside.setLayout(layout)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setWidget(inside)
    return area


def export_report(window: Workspace, first: str = "summary") -> None:
    window.document.finish_typing.emit()
    dialog = ReportDialog(window, window.document.project, _project_name(window), first)
    if dialog.exec():
        what = "presentation" if dialog.suffix == ".pptx" else "report"
        _export(window, what, dialog.analyses, dialog.suffix, dialog.choices)
    dialog.deleteLater()


def export_script(window: Workspace) -> None:
    window.document.finish_typing.emit()
    _export(window, "R script", [window.document.analysis], ".R", ReportChoices())


def _project_name(window: Workspace) -> str:
    return (window.document.path or Path("Untitled project")).stem


def _export(
    window: Workspace, what: str, analyses: Sequence[Analysis], suffix: str, choices: ReportChoices
) -> None:
    project = _project_name(window)
    name = project if len(analyses) > 1 else analyses[0].title
    path = files.choose_path(window, f"Export {what}", name, FORMATS, suffix)
    if path is None:
        return

    def make(progress: Progress) -> bytes:
        # Computed afresh on this thread, so that nothing is shared with the window's worker.
        results = [Result(kind_of(analysis)) for analysis in analyses]
        return export(results, project, format_of(path), choices, progress)

    files.write(window, path, what, make)
