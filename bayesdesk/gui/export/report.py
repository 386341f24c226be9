"""File → Export Report: she chooses the sections, and sees what a reviewer would miss."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QGridLayout, QLabel, QWidget

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import shown_quantity
from bayesdesk.gui.export import files
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.workspace import Workspace
from bayesdesk.kinds import kind_of
from bayesdesk.language.printable import shortened
from bayesdesk.progress import Progress
from bayesdesk.project.values import Analysis, Project
from bayesdesk.report.choices import FORMATS, PAPERS, SECTIONS, ReportChoices
from bayesdesk.report.sections.checklist import checklist

Button = QDialogButtonBox.StandardButton
_LONGEST = 130  # characters of what the checklist says; the report has the rest


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export report")
        self._kinds: list[Kind[Any]] = [kind_of(analysis) for analysis in project.analyses]
        self._current, settings = project.current, QSettings()

        self.format = basic.Choice("Format", "Word can be edited. PDF looks the same everywhere.")
        reports = [(suffix, name) for suffix, name in FORMATS.items() if suffix != ".R"]
        self.format.offer(reports, settings.value("export/format", ".pdf"))
        self.paper = basic.Choice("Paper")
        self.paper.offer([(name, name) for name in PAPERS], files.usual_paper())
        self.scope = basic.Choice("Analyses", "Which analyses the report covers.")
        every = f"All {len(self._kinds)} analyses"
        self.scope.offer([(False, "This analysis"), (True, every)], False)
        self.scope.setVisible(len(self._kinds) > 1)
        self.scope.picked.connect(self._check)
        self.about = basic.label(style="small", wrap=True)

        without, boxes = str(settings.value("export/without", "")).split(), QGridLayout()
        boxes.setHorizontalSpacing(theme.SECTION)
        self.sections = {key: QCheckBox(title) for key, title in SECTIONS.items()}
        for index, (key, box) in enumerate(self.sections.items()):
            box.setChecked(key not in without)
            box.toggled.connect(self._check)
            column, row = divmod(index, (len(SECTIONS) + 1) // 2)
            boxes.addWidget(box, row, column)
        self.patient_rows = QCheckBox("List rows, even of one or a few patients")
        privacy = "Otherwise, data that could identify someone are given only as totals."

        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Export…")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._card = self._checklist_card()
        left = basic.column(
            basic.label("FILE", "heading"),
            basic.row(self.format, self.paper, self.scope, None),
            self.about,
            _heading("SECTIONS"),
            boxes,
            _heading("PATIENTS"),
            self.patient_rows,
            basic.label(privacy, "small", wrap=True),
            None,
        )
        self.setLayout(
            basic.column(
                basic.label("Export report", "large"),
                basic.row(left, self._card, gap=2 * theme.WIDE),
                self.buttons,
                gap=theme.WIDE,
                margin=theme.SECTION,
            )
        )
        self._check()

    def _checklist_card(self) -> QWidget:
        self.items = [(basic.label(), basic.label(style="caution", wrap=True)) for _ in range(7)]
        about = "What reviewers look for in a Bayesian study (ROBUST)."
        layout = basic.column(
            basic.label("CHECKLIST", "heading"),
            basic.label(about, "small", wrap=True),
            *(basic.column(*labels, gap=2) for labels in self.items),
            None,
            margin=theme.WIDE,
        )
        card = basic.Card()
        card.setLayout(layout)
        card.setFixedWidth(theme.em(22))
        return card

    @property
    def _chosen(self) -> list[Kind[Any]]:
        return self._kinds if self.scope.value else [self._kinds[self._current]]

    @property
    def analyses(self) -> list[Analysis]:
        return [kind.analysis for kind in self._chosen]

    @property
    def choices(self) -> ReportChoices:
        sections = frozenset(key for key, box in self.sections.items() if box.isChecked())
        return ReportChoices(sections, self.patient_rows.isChecked(), self.paper.value)

    def _check(self) -> None:
        kinds, sections = self._chosen, self.choices.sections
        self.buttons.button(Button.Ok).setEnabled(bool(sections))
        self.about.setText(_what_leads(kinds))
        lists = [checklist(kind, sections) for kind in kinds]
        for (name, detail), items in zip(self.items, zip(*lists, strict=True), strict=True):
            lacking = [
                (f"{shortened(kind.analysis.title)}: " if len(kinds) > 1 else "") + item.detail
                for kind, item in zip(kinds, items, strict=True)
                if not item.met
            ]
            name.setText(f"{'✗' if lacking else '✓'}  {items[0].name}")
            name.setAccessibleName(f"{items[0].name}: {'missing' if lacking else 'met'}")
            text = lacking[0] if lacking else ""
            text = text if len(text) < _LONGEST else text[:_LONGEST] + "…"
            more = f" (And {len(lacking) - 1} more.)" if len(lacking) > 1 else ""
            basic.show_text(detail, text + more)
        # Qt does not make room by itself for text that wraps.
        self._card.setMinimumHeight(self._card.heightForWidth(self._card.width()))
        self.setMinimumHeight(self.heightForWidth(self.minimumSizeHint().width()))

    def accept(self) -> None:
        """Listing patients is never remembered: she must ask each time."""
        settings = QSettings()
        settings.setValue("export/format", self.format.value)
        settings.setValue("export/paper", self.paper.value)
        settings.setValue("export/without", " ".join(SECTIONS.keys() - self.choices.sections))
        super().accept()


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


def export_report(window: Workspace) -> None:
    window.document.finish_typing.emit()
    dialog = ReportDialog(window, window.document.project)
    if dialog.exec():
        _export(window, "report", dialog.analyses, dialog.format.value, dialog.choices)
    dialog.deleteLater()


def export_script(window: Workspace) -> None:
    window.document.finish_typing.emit()
    _export(window, "R script", [window.document.analysis], ".R", ReportChoices())


def _export(
    window: Workspace, what: str, analyses: Sequence[Analysis], suffix: str, choices: ReportChoices
) -> None:
    project = (window.document.path or Path("Untitled project")).stem
    name = project if len(analyses) > 1 else analyses[0].title
    path = files.choose_path(window, f"Export {what}", name, FORMATS, suffix)
    if path is None:
        return

    def make(progress: Progress) -> bytes:
        from bayesdesk.report.export import export, format_of

        # Computed afresh on this thread, so that nothing is shared with the window's worker.
        results = [Result(kind_of(analysis)) for analysis in analyses]
        return export(results, project, format_of(path), choices, progress)

    files.write(window, path, what, make)
