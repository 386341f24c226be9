"""Help → Verify This Installation."""

from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QDialog, QProgressBar, QPushButton, QWidget

from bayesdesk import verifying
from bayesdesk.blocks.page import Table
from bayesdesk.gui.results.table import ResultTable
from bayesdesk.gui.widgets import basic, theme

_PURPOSE = (
    "BayesDesk works out, on this computer, analyses whose answers are known from books, other "
    "software or slower methods. Choose a case to see its numbers."
)


class VerifyDialog(QDialog):
    _recomputed = Signal(object)  # an Outcome, from the worker's thread

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Verify This Installation")
        self._cases = verifying.cases()
        self._outcomes: list[verifying.Outcome] = []
        self.conclusion = basic.label(style="large", wrap=True)
        self.progress = QProgressBar(maximum=len(self._cases), textVisible=False)
        self.progress.setAccessibleName("Cases done")
        self.cases, self.values = ResultTable("Cases"), ResultTable("Values of the chosen case")
        self.cases.setSelectionBehavior(ResultTable.SelectionBehavior.SelectRows)
        self.cases.setSelectionMode(ResultTable.SelectionMode.SingleSelection)
        self.cases.setFixedWidth(theme.em(22))
        self.cases.selectionModel().currentChanged.connect(self._show_values)
        self.title, self.source = basic.label(style="large"), basic.label("", "muted", True)
        self.copy, self.leave = QPushButton("Copy Report"), QPushButton("Cancel")
        self.copy.setEnabled(False)
        self.copy.clicked.connect(self._copy)
        self.leave.setDefault(True)
        self.leave.clicked.connect(self.reject)

        tables = basic.row(
            self.cases,
            basic.column(self.title, self.source, self.values, gap=theme.TIGHT),
            gap=2 * theme.WIDE,
        )
        about = basic.label(verifying.installation(), "small")
        layout = basic.column(
            basic.column(self.conclusion, basic.label(_PURPOSE, "muted", True), gap=theme.TIGHT),
            self.progress,
            tables,
            basic.row(about, None, self.copy, self.leave),
            gap=theme.WIDE,
            margin=theme.SECTION,
        )
        self.setLayout(layout)
        self.resize(min(theme.em(72), parent.width()), min(theme.em(38), parent.height()))
        self._show_progress()
        self.cases.selectRow(0)

        self._recomputed.connect(self._add)
        self._thread = ThreadPoolExecutor(1, "verify")
        for case in self._cases:
            self._thread.submit(self._recompute, case)

    def done(self, result: int) -> None:
        self.hide()
        self._thread.shutdown(cancel_futures=True)  # waits only for the case in hand
        super().done(result)

    def _recompute(self, case: verifying.Case) -> None:
        self._recomputed.emit(verifying.recompute(case))

    def _add(self, outcome: verifying.Outcome) -> None:
        self._outcomes.append(outcome)
        self._show_progress()
        self._show_values()
        if len(self._outcomes) == len(self._cases):
            self._finish()

    def _show_progress(self) -> None:
        done, total = len(self._outcomes), len(self._cases)
        self.conclusion.setText(f"Checking: {done} of {total} cases done…")
        self.progress.setValue(done)
        verdicts = [outcome.verdict for outcome in self._outcomes] + ["waiting"] * (total - done)
        rows = zip((case.name for case in self._cases), verdicts, strict=True)
        self.cases.show_table(Table(("Case", "Result"), tuple(rows)))

    def _finish(self) -> None:
        self.conclusion.setText(verifying.conclusion(self._outcomes))
        self.copy.setEnabled(True)
        self.leave.setText("Close")
        wrong = [row for row, outcome in enumerate(self._outcomes) if not outcome.agrees]
        if wrong:
            basic.restyle(self.conclusion, "class", "error")
            self.cases.selectRow(wrong[0])

    def _show_values(self) -> None:
        row = self.cases.currentIndex().row()
        case = self._cases[row]
        outcome = self._outcomes[row] if row < len(self._outcomes) else verifying.Outcome(case)
        self.title.setText(case.name)
        self.source.setText(outcome.failure or f"Reference: {case.source}")
        # The start of each place is nearly always the same, and would hide its end.
        cells = (each.cells() for each in outcome.comparisons)
        rows = tuple((place.removeprefix("results.0."), *numbers) for place, *numbers in cells)
        wrong = next((i for i, each in enumerate(outcome.comparisons) if not each.agrees), None)
        self.values.show_table(Table(verifying.VALUE_HEADINGS, rows, chosen=wrong))

    def _copy(self) -> None:
        QApplication.clipboard().setText(verifying.report(self._outcomes, every_value=True))
        self.copy.setText("Copied")
