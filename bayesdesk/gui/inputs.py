"""The left column: her question, data and priors, in the order of her work."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui.data.panel import DataPanel
from bayesdesk.gui.priors.panel import PriorPanel
from bayesdesk.gui.question_panel import QuestionPanel
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import TextBox


class Inputs(QWidget):
    def __init__(self, document: Document, data: DataPanel) -> None:
        super().__init__()
        self._document = document
        self.question, self.prior = QuestionPanel(document), PriorPanel(document)
        self.notes = TextBox(document, "Notes", "Notes on this analysis", 2)
        self.notes.setProperty("class", "notes")
        self.notes.setMaximumHeight(theme.em(30))
        self.notes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.notes.entered.connect(lambda text: document.edit_at("Change Notes", ("notes",), text))
        table = basic.tool_button(data.show_table, with_text=True)
        layout = basic.column(self.question, table, self.prior, self.notes)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    @property
    def panels(self) -> list[QWidget]:
        """Those that F6 visits."""
        return [self.question, self.prior]

    def refresh(self, only_priors: bool = False) -> None:
        self.prior.refresh()
        if not only_priors:
            self.question.refresh()
            self.notes.show_value(self._document.analysis.notes)

    def present(self) -> None:
        self.prior.editor.present()
