"""What is being asked: the kind's own fields, the thresholds and the interval."""

from PySide6.QtWidgets import QWidget

from bayesdesk.analyses.question import question_fields
from bayesdesk.document.document import Document
from bayesdesk.gui import theme, widgets
from bayesdesk.gui.analysis_form import AnalysisForm


class QuestionPanel(widgets.Card):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self.form = AnalysisForm(document)
        self.setLayout(
            widgets.column(widgets.label("QUESTION", "heading"), self.form, margin=theme.WIDE)
        )

    def refresh(self) -> None:
        self.form.show_fields(question_fields(self._document.kind))
