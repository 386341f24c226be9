"""One analysis on screen: lays out the panels, and passes them the document's signals."""

from itertools import pairwise

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QSplitter, QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui import theme, widgets
from bayesdesk.gui.answer_panel import AnswerPanel
from bayesdesk.gui.data_panel import DataPanel
from bayesdesk.gui.form import Paragraph
from bayesdesk.gui.pages_panel import PagesPanel
from bayesdesk.gui.prior_panel import PriorPanel
from bayesdesk.gui.question_panel import QuestionPanel
from bayesdesk.gui.timeline_panel import TimelinePanel


class Desk(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.question, self.prior = QuestionPanel(document), PriorPanel(document)
        self.notes = Paragraph(document, "Notes", "Notes on this analysis", 2)
        self.notes.setProperty("class", "notes")
        self.notes.setMaximumHeight(theme.em(30))
        self.notes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.notes.entered.connect(lambda text: document.edit_at("Change Notes", ("notes",), text))
        self.answer, self.pages = AnswerPanel(document), PagesPanel(document)
        self.data, self.timeline = DataPanel(document), TimelinePanel(document)

        inputs = QWidget()
        stack = widgets.column(self.question, self.prior, self.notes)
        stack.setStretch(2, 1)
        inputs.setLayout(stack)
        self.inputs = _scrolling(inputs)
        self.inputs.setMinimumWidth(theme.span(24))
        results = QWidget()
        upper = widgets.column(self.answer, self.pages)
        upper.setStretch(1, 1)
        results.setLayout(upper)
        results.setMinimumHeight(theme.span(26))

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._lower = _splitter("lower", across, (self.data, 56), (self.timeline, 44))
        right = _splitter("right", down, (results, 62), (self._lower, 38))
        whole = _splitter("whole", across, (self.inputs, 0), (_scrolling(right), 100))
        self._splitters = [whole, right]
        self._widths: tuple[int, int] | None = None
        self._usual_sizes: list[int] | None = None  # while the lower strip has given way
        self._rest: tuple[int, object] | None = None
        layout = widgets.column(whole)
        layout.setContentsMargins(theme.GAP, theme.GAP, theme.GAP, 0)
        self.setLayout(layout)

        self.timeline.expand.toggled.connect(self.data.setHidden)
        self.pages.expand.toggled.connect(self._lower.setHidden)
        document.changed.connect(self._refresh)
        document.presented.connect(self._present)
        document.staleness_changed.connect(self._mark_stale)

    def _refresh(self) -> None:
        if self._document.is_empty:
            self.timeline.pause()
            return
        self.prior.refresh()
        project = self._document.project
        rest = project.current, replace(self._document.analysis, priors=())
        if rest == self._rest and self._document.gesture is not None:  # a prior is being dragged
            return
        if self._rest and self._rest[0] != project.current:
            self.inputs.verticalScrollBar().setValue(0)
        self._rest = rest
        for panel in (self.question, self.pages, self.data, self.timeline):
            panel.refresh()
        self.notes.show_value(self._document.analysis.notes)

    def _present(self) -> None:
        for panel in (self.answer, self.pages, self.timeline, self.prior.editor):
            panel.present()
        self._give_room()
        self._share_width()

    def _share_width(self) -> None:
        """The table gets what it needs and at least half; failing that, a line to itself."""
        wanted = self.data.table.wanted_width + self.data.width() - self.data.table.width()
        total = self._lower.width() - theme.GAP
        if not self.data.isVisible() or (wanted // 2, total) == self._widths:
            return
        self._widths = wanted // 2, total
        stacked = wanted + self.timeline.minimumWidth() > total + theme.span(3)
        self._lower.setOrientation(
            Qt.Orientation.Vertical if stacked else Qt.Orientation.Horizontal
        )
        share = total // 2 if stacked else max(wanted, total * 11 // 20)
        self._lower.setSizes([share, max(total - share, 1)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _give_room(self) -> None:
        """The data and timeline shrink while a page of tables or small plots is open."""
        screen, right = self._document.screen, self._splitters[1]
        crowded = bool(screen and (screen.sections or screen.page.table))
        if screen and screen.key == "plan/monitor":
            crowded = False  # a trial is monitored by entering data and watching the timeline
        if crowded and self._usual_sizes is None and self._lower.isVisible():
            self._usual_sizes = right.sizes()
            right.setSizes([sum(self._usual_sizes), 1])
        elif not crowded and self._usual_sizes:
            right.setSizes(self._usual_sizes)
            self._usual_sizes = None

    def _mark_stale(self) -> None:
        document = self._document
        self.answer.mark_stale(document.screen_is_stale)
        self.pages.updating.setVisible(document.screen_is_stale)
        self.timeline.mark_stale(document.timeline_is_stale)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Fields come and go, and Qt would visit the newest last. Follow the layout instead."""
        for first, second in pairwise(widgets.in_reading_order(self)):
            QWidget.setTabOrder(first, second)
        return super().focusNextPrevChild(next)

    def remember_layout(self) -> None:
        if self.isVisible():
            if self._usual_sizes:
                self._splitters[1].setSizes(self._usual_sizes)
            for splitter in self._splitters:
                QSettings().setValue(f"layout/{splitter.objectName()}", splitter.saveState())


def _scrolling(content: QWidget) -> QScrollArea:
    """Scrolls up and down if the screen is short or the font large; never sideways."""
    area = QScrollArea(widgetResizable=True)
    area.setWidget(content)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setMinimumWidth(content.minimumSizeHint().width())
    return area


def _splitter(name: str, orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part has a share of the room; a share of 0 is its least size."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=theme.GAP)
    splitter.setObjectName(name)
    for index, (widget, share) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, bool(share))
    splitter.setSizes([share * 100 or 1 for _, share in parts])
    if state := QSettings().value(f"layout/{name}"):
        splitter.restoreState(state)
    return splitter
