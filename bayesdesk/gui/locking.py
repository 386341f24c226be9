"""Locking a whole analysis, showing its record, and asking why anything locked is changed."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QMessageBox, QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.units import counted, listed
from bayesdesk.priors import locking

Button = QMessageBox.StandardButton


class ReasonDialog(QDialog):
    def __init__(self, parent: QWidget, changes: list[str], last_reason: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Amend")
        said = f"This changes what was locked: {listed(changes, 4)}."
        self.message = basic.label(said, "large", wrap=True)
        detail = "The report will give today's date, your reason, and the figures as they were."
        self.reason = QLineEdit(last_reason, placeholderText="Why is it being changed?")
        self.reason.setAccessibleName("Reason")
        self.reason.selectAll()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.amend = buttons.addButton("Amend", QDialogButtonBox.ButtonRole.AcceptRole)
        self.amend.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.reason.textChanged.connect(self._require_reason)
        self._require_reason(last_reason)
        items = self.message, basic.label(detail, "muted", wrap=True), self.reason, buttons
        self.setLayout(basic.column(*items, gap=theme.WIDE, margin=theme.SECTION))
        self.setMinimumWidth(theme.span(32))

    def _require_reason(self, text: str) -> None:
        self.amend.setEnabled(bool(text.strip()))


class Locking(QObject):
    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._last_reason = ""
        help = "Fix the priors, thresholds, model and plan, with today's date"
        self.action = basic.action(
            window, "Lock the &Whole Analysis…", self._lock, "", "lock", help
        )
        help = "When this analysis was locked, and each amendment since"
        self.record = basic.action(window, "Locked", self._show_record, "", "lock", help)
        self.record.setVisible(False)
        document.ask_reason = self._ask_reason
        document.changed.connect(self._refresh)

    def _refresh(self) -> None:
        analysis = None if self._document.is_empty else self._document.analysis
        self.record.setVisible(bool(analysis and analysis.lock))

    def _ask_reason(self, changes: list[str]) -> str | None:
        dialog = ReasonDialog(self._window, changes, self._last_reason)
        agreed, reason = dialog.exec(), dialog.reason.text().strip()
        dialog.deleteLater()
        self._last_reason = reason if agreed else self._last_reason
        return reason if agreed else None

    def _lock(self) -> None:
        document = self._document
        document.finish_typing.emit()
        analysis = document.analysis
        if analysis == locking.with_everything_locked(analysis):
            self._show_record()
            return
        primary = f", of which “{analysis.primary_prior.name}” is primary" * bool(
            analysis.priors[1:]
        )
        detail = (
            f"This locks {counted(len(analysis.priors), 'prior')}{primary}; the thresholds; "
            f"the model{'; and the plan' * bool(analysis.plan)}. Today's date is noted. You can "
            "go on entering data, but any other change needs a reason and is recorded."
        )
        detail += " There are data already, and the record will say so." * bool(analysis.data)
        detail += f"\n\n{locking.NOT_A_PROOF}"
        if (
            basic.ask(self._window, "Lock this analysis?", detail, Button.Ok | Button.Cancel)
            == Button.Ok
        ):
            document.edit("Lock Analysis", locking.with_everything_locked(analysis))

    def _show_record(self) -> None:
        lines = locking.record_in_words(self._document.kind)
        basic.ask(
            self._window, "This analysis is locked.", "\n\n".join([*lines, locking.NOT_A_PROOF])
        )
