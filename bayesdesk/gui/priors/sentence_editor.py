"""The chosen prior as a sentence to type in, on a tint of its colour."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bayesdesk.analysis.beliefs.sentences import Sentence, sentence_for
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.document.document import Document
from bayesdesk.gui.priors.prior_list import colour_of
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Values
from bayesdesk.gui.widgets.sentence import SentenceForm
from bayesdesk.priors.editing import with_belief


class SentenceEditor(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._sentence, self._index = Sentence(), 0
        self._is_own = False  # the sentence is the kind's, and not that of a belief
        self.lead = basic.label(wrap=True)
        self.form = SentenceForm(document, self._restate)
        self.implied = basic.label(style="muted", wrap=True)
        self.implied.setAccessibleName("What this prior implies")
        help = (
            "Other ways to state or build this prior; its other beliefs, limits and mixtures; "
            "its reason, source and lock."
        )
        self.more = basic.link("Shape, reason, lock…", help)
        self.links = basic.row(self.more, None)
        items = self.lead, self.form, self.implied, self.links
        self.setLayout(basic.column(*items, gap=theme.TIGHT + 2, margin=theme.GAP))

    def refresh(self) -> None:
        document, part = self._document, self._document.part
        own = document.kind.capability(OwnPriors).prior_sentence(int(part.place[1]))
        self._is_own, self._sentence = own is not None, own or sentence_for(document.kind, part)
        sentence, within = self._sentence, part.place[:2] * self._is_own
        basic.show_text(self.lead, sentence.lead)
        values: Values = {(*within, key): value for key, value in sentence.values.items()}
        subject = document.project.current, part.place, sentence.way
        self.form.show_sentence(sentence.lines, values, subject)
        self.form.setVisible(bool(sentence.lines))
        if self._index != part.place[1]:
            self._index = int(part.place[1])
            self.update()

    def present(self) -> None:
        screen = self._document.screen
        said = [screen.prior_in_brief if screen and not self._is_own else "", self._sentence.note]
        basic.show_text(self.implied, " ".join(filter(None, said)))

    def _restate(self, values: Values) -> None:
        document, part = self._document, self._document.part
        if self._is_own:
            kind = document.kind
            for place, value in values.items():
                kind = type(kind)(kind.with_field(place, value))
            document.edit("Change Prior", kind.analysis)
            return
        statement = self._sentence.values | {str(key): value for (key,), value in values.items()}
        belief = part.restate(self._sentence.way, statement)
        document.edit("Change Prior", with_belief(document.kind, part.place, belief))

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of(self._index, 0.08))
        painter.drawRoundedRect(self.rect(), 6, 6)
        painter.end()
