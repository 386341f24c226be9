"""What is being asked, and the notes: in sentences, or opened as fields."""

from bayesdesk.document.document import Document
from bayesdesk.editing import question_fields, question_in_words
from bayesdesk.gui.widgets import basic
from bayesdesk.gui.widgets.analysis_form import AnalysisForm
from bayesdesk.gui.widgets.excerpt import Excerpt
from bayesdesk.gui.widgets.form import TextBox
from bayesdesk.gui.widgets.input_card import InputCard
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT


class QuestionPanel(InputCard):
    def __init__(self, document: Document) -> None:
        super().__init__("Question")
        self._document = document
        self.asked = basic.label(style="question", wrap=True)
        self.terms = basic.label(wrap=True)
        self.excerpt = Excerpt()
        self.excerpt.setFixedHeight(0)
        self.form = AnalysisForm(document)
        self.notes = TextBox(document, "Notes", "Notes on this analysis", 5)
        self.notes.entered.connect(lambda text: document.edit_at("Change Notes", ("notes",), text))
        self.next = basic.main_button("Next: your data", "Fold the question, and enter the data.")

        help = "Show the question as sentences, or as fields to edit"
        self.fold = basic.action(self, "Fold the &Question", lambda: None, help=help)
        self.fold.setCheckable(True)
        self.fold.toggled.connect(self._fold)
        self.edit = basic.link("Edit", "", self._toggle)
        self.fill(
            [self.edit], self.asked, self.terms, self.excerpt, self.form, self.notes, self.next
        )

    def refresh(self) -> None:
        kind, analysis = self._document.kind, self._document.analysis
        self.form.show_fields(question_fields(kind))
        self.notes.show_value(analysis.notes)
        self.excerpt.show_text(analysis.notes)
        asked, *terms = question_in_words(kind)
        if (analysis.level, analysis.interval) != (0.95, "equal_tails"):
            shape = "of highest density" if analysis.interval == "hpd" else "with equal tails"
            terms.append(f"Intervals are {PERCENT.exact(analysis.level)}, {shape}.")
        self.asked.setText(shortened(asked, 160))
        self.terms.setText(" ".join(terms))
        self._show()

    def _toggle(self) -> None:
        self.fold.toggle()
        if not self.fold.isChecked():
            next(basic.in_reading_order(self.form)).setFocus()

    def _fold(self, folded: bool) -> None:
        if folded and self.isAncestorOf(self.window().focusWidget() or self.window()):
            self.edit.setFocus()  # which enters what she was typing
        self._show()

    def _show(self) -> None:
        folded, document = self.fold.isChecked(), self._document
        for label in (self.asked, self.terms, self.excerpt):
            label.setVisible(folded and bool(label.text()))
        self.form.setVisible(not folded)
        self.notes.setVisible(not folded)
        self.next.setVisible(not (folded or document.is_empty or document.analysis.data))
        self.edit.setText("Edit" if folded else "Done")
        help = "The question's names, its thresholds, the kind of interval, and your notes."
        basic.explain(self.edit, "Edit the question" if folded else "Fold the question", help)
