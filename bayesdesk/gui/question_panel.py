"""What is being asked: the kind's own fields, the thresholds and the interval."""

from PySide6.QtWidgets import QWidget

from bayesdesk.document.document import Document
from bayesdesk.editing import question_fields
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.analysis_form import AnalysisForm


class QuestionPanel(basic.Card):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._shown: object = None
        self.form = AnalysisForm(document)
        help = "Fold the question away, to give its room to the prior"
        self.fold = basic.action(self, "Fold the &Question", lambda: None, "", "up", help)
        self.fold.setCheckable(True)
        self.fold.toggled.connect(self._fold)
        button = basic.tool_button(self.fold)
        button.setProperty("class", "disclosure")
        heading = basic.row(basic.label("QUESTION", "heading"), None, button)
        layout = basic.column(heading, self.form)
        layout.setContentsMargins(theme.WIDE, theme.GAP, theme.WIDE, theme.GAP + 2)
        self.setLayout(layout)

    def refresh(self) -> None:
        document = self._document
        self.form.show_fields(question_fields(document.kind))
        shown = document.project.current, document.kind.name(), bool(document.analysis.data)
        if shown != self._shown and not document.analysis.data:  # a new question must be seen
            self.fold.setChecked(False)
        self._shown = shown

    def _fold(self, folded: bool) -> None:
        self.form.setVisible(not folded)
        self.fold.setIcon(theme.icon("down" if folded else "up"))
