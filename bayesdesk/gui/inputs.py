"""The left column: her question, data and priors, in the order of her work.

Each is folded to a sentence or a few fields. While one is opened, the others give way.
"""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui.data.card import DataCard
from bayesdesk.gui.data.panel import DataPanel
from bayesdesk.gui.priors.panel import PriorPanel
from bayesdesk.gui.question_panel import QuestionPanel
from bayesdesk.gui.widgets import basic, theme


class Inputs(QWidget):
    def __init__(self, document: Document, data: DataPanel) -> None:
        super().__init__()
        self._document = document
        self._shown: object = None  # which analysis
        self._had_data = False
        self.question, self.prior = QuestionPanel(document), PriorPanel(document)
        self.data = DataCard(document, data)
        self._column = basic.column(self.question, self.data, self.prior)
        self._column.setStretch(2, 1)
        self.setLayout(self._column)

        self.question.fold.toggled.connect(self._fold_question)
        self.question.next.clicked.connect(self._go_to_data)
        self.data.wanted.connect(self._go_to_data)
        self.data.finished.connect(self.prior.start_typing)
        self.prior.details.toggled.connect(self._open_details)
        self.prior.list.clicked.connect(lambda: self.question.fold.setChecked(True))
        document.changed.connect(self._notice_closing)

    @property
    def panels(self) -> list[QWidget]:
        """Those that F6 visits."""
        return [self.question, self.data, self.prior]

    def refresh(self, only_priors: bool = False) -> None:
        self.prior.refresh()
        if only_priors:
            return
        document, analysis = self._document, self._document.analysis
        shown = document.project.current, len(document.project.analyses), document.kind.name()
        has_data = bool(analysis.data)
        self.question.refresh()
        self.data.refresh()
        if shown != self._shown:
            self.prior.details.setChecked(False)
            self.question.fold.setChecked(has_data or bool(analysis.notes))
            self.data.fold()
        elif has_data and not self._had_data:  # she has gone on to the next step
            self.question.fold.setChecked(True)
        self._shown, self._had_data = shown, has_data
        self._arrange()

    def present(self) -> None:
        self.data.present()
        self.prior.present()

    def _notice_closing(self) -> None:
        if self._document.is_empty:
            self._shown = None

    def _go_to_data(self) -> None:
        self.question.fold.setChecked(True)
        self.data.start_typing()

    def _fold_question(self, folded: bool) -> None:
        if not folded:
            self.prior.details.setChecked(False)
        self._arrange()

    def _open_details(self, opened: bool) -> None:
        if opened:
            self.question.fold.setChecked(True)
        self._arrange()

    def _arrange(self) -> None:
        asking, details = not self.question.fold.isChecked(), self.prior.details.isChecked()
        self.question.setVisible(not details)
        self.data.setVisible(not details)
        self.data.give_way(asking)
        self.prior.give_way(asking)
        for step, card in enumerate((self.question, self.data, self.prior), 1):
            card.set_step(step if asking and not self._had_data else None)
        self._share_room()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ParentChange and (viewport := self.parentWidget()):
            viewport.installEventFilter(self)
        elif event.type() == QEvent.Type.LayoutRequest:
            self._share_room()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._share_room()
        return False

    def _share_room(self) -> None:
        """What the fields leave goes to the list of priors, then to the notes, then to spacing."""
        room = (self.parentWidget() or self).size()
        priors, notes = self.prior.list, self.question.excerpt
        has_notes = notes.isVisibleTo(self)
        spare = room.height() - self._column.totalHeightForWidth(room.width())
        spare += priors.maximumHeight() + notes.maximumHeight() * has_notes
        lines = len(notes.lines(room.width() - self.question.margins)) * has_notes
        least = theme.em(min(lines, 1))
        for_notes = min(max(spare - priors.compact_height, least), theme.em(lines))
        for_notes -= for_notes % theme.em(1)
        if has_notes:
            notes.setFixedHeight(for_notes)
        priors.fit(spare - for_notes)
