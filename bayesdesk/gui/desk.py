"""One analysis on screen: lays out the panels, and passes them the document's signals."""

from itertools import pairwise

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QSizePolicy, QSplitter, QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui.data.panel import DataPanel
from bayesdesk.gui.lower_strip import LowerStrip
from bayesdesk.gui.priors.panel import PriorPanel
from bayesdesk.gui.question_panel import QuestionPanel
from bayesdesk.gui.results.answer_panel import AnswerPanel
from bayesdesk.gui.results.pages_panel import FEW_FIELDS, PagesPanel
from bayesdesk.gui.results.timeline_panel import TimelinePanel
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import TextBox


class Desk(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.question, self.prior = QuestionPanel(document), PriorPanel(document)
        self.notes = TextBox(document, "Notes", "Notes on this analysis", 2)
        self.notes.setProperty("class", "notes")
        self.notes.setMaximumHeight(theme.em(30))
        self.notes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.notes.entered.connect(lambda text: document.edit_at("Change Notes", ("notes",), text))
        self.answer, self.pages = AnswerPanel(document), PagesPanel(document)
        self.data, self.timeline = DataPanel(document), TimelinePanel(document)

        inputs = QWidget()
        stack = basic.column(self.question, self.prior, self.notes)
        stack.setStretch(2, 1)
        inputs.setLayout(stack)
        self.inputs = _scrolling(inputs)
        self.inputs.setMinimumWidth(theme.span(24))
        self._results = results = QWidget()
        upper = basic.column(self.answer, self.pages)
        upper.setStretch(1, 1)
        results.setLayout(upper)

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self.strip = LowerStrip(self.data, self.timeline)
        right = _splitter("right", down, (results, 62), (self.strip, 38))
        self.outputs = _scrolling(right)
        whole = _splitter("whole", across, (self.inputs, 0), (self.outputs, 100))
        self._splitters = [whole, right]
        self._usual_sizes: list[int] | None = None  # while the lower strip has given way
        self._key = ""  # of the page that the room was last shared for
        self._gave_way_in: tuple[int, bool] | None = None  # which analysis; whether it was low
        self._rest: tuple[int, object] | None = None
        self.focus = PanelFocus(self, document)
        layout = basic.column(whole)
        layout.setContentsMargins(theme.GAP, theme.GAP, theme.GAP, 0)
        self.setLayout(layout)

        self.pages.expand.toggled.connect(self.strip.setHidden)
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
        self.strip.share_width()
        self.focus.follow_page()

    @property
    def _is_low(self) -> bool:
        return self.height() < theme.span(42)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        compact = self._is_low or self.width() < theme.span(86)
        self.answer.set_compact(compact)
        self.pages.set_compact(compact)
        self._give_room()

    def _give_room(self) -> None:
        """The data and timeline shrink in a low window, or for a page of tables or small plots."""
        screen, right = self._document.screen, self._splitters[1]
        if screen is None or self._document.is_empty:
            return
        # A long answer must not squeeze the page out: the column scrolls instead.
        answer = self.answer.heightForWidth(self.answer.width())
        self._results.setMinimumHeight(answer + theme.GAP + self.pages.minimumHeight())
        # But not before she has typed her data, nor while she monitors a trial by them.
        typing = not self._document.analysis.data or screen.key == "plan/monitor"
        full = bool(screen.sections or screen.page.table) or len(screen.page.fields) > FEW_FIELDS
        # Once they have shrunk they stay so, or they would jump from tab to tab.
        setting = self._document.project.current, self._is_low
        crowded = self._is_low or ((full or setting == self._gave_way_in) and not typing)
        if crowded and self._usual_sizes is None and self.strip.isVisible():
            if screen.key == self._key and self.data.table.hasFocus():
                return  # the table must not shrink under her hands
            self._usual_sizes = right.sizes()
            least = 1 if self._is_low else theme.em(10)
            right.setSizes([sum(self._usual_sizes) - least, least])
        elif not crowded and self._usual_sizes:
            right.setSizes(self._usual_sizes)
            self._usual_sizes = None
        self._key, self._gave_way_in = screen.key, setting if self._usual_sizes else None

    def _mark_stale(self) -> None:
        document = self._document
        self.answer.mark_stale(document.screen_is_stale)
        self.pages.updating.setVisible(document.screen_is_stale)
        self.timeline.mark_stale(document.timeline_is_stale)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Fields come and go, and Qt would visit the newest last. Follow the layout instead."""
        for first, second in pairwise(basic.in_reading_order(self)):
            QWidget.setTabOrder(first, second)
        return super().focusNextPrevChild(next)

    def remember_layout(self) -> None:
        if self.isVisible():
            if self._usual_sizes:
                self._splitters[1].setSizes(self._usual_sizes)
            for splitter in self._splitters:
                QSettings().setValue(f"layout/{splitter.objectName()}", splitter.saveState())


class PanelFocus:
    """Where the keyboard starts in a new analysis, and how it moves from panel to panel."""

    def __init__(self, desk: Desk, document: Document) -> None:
        self._desk, self._document = desk, document
        self._is_new = False  # the analysis's first page has yet to be shown
        self.next = basic.action(desk, "&Next Panel", lambda: self._step(1), "F6")
        self.previous = basic.action(desk, "Pre&vious Panel", lambda: self._step(-1), "Shift+F6")

    def start(self) -> None:
        """In the question's first field. In a blank analysis, typing replaces what is there."""
        self._is_new = True
        if first := self._first_field() or _first_in(self._desk.question):
            first.setFocus()
            if isinstance(first, QLineEdit) and not self._document.analysis.data:
                first.selectAll()

    def follow_page(self) -> None:
        """An analysis that must begin with an import starts there, unless she has begun already."""
        if not (self._is_new and self._document.is_answered):
            return
        self._is_new, first = False, self._first_field()
        button = self._desk.pages.import_button
        begun = isinstance(first, QLineEdit) and first.isModified()
        if button and first is self._desk.focusWidget() and not begun:
            button.setFocus()

    def _first_field(self) -> QWidget | None:
        return _first_in(self._desk.question.form)

    def _step(self, by: int) -> None:
        desk, focused = self._desk, self._desk.window().focusWidget()
        panels: dict[QWidget, QWidget | None] = {
            desk.question: self._first_field(),
            desk.prior: desk.prior.list,
            desk.notes: desk.notes,
            desk.pages: desk.pages.tabs,
            desk.data: desk.data.table,
            desk.timeline: desk.timeline.slider if desk.timeline.slider.isEnabled() else None,
        }
        shown = [panel for panel in panels if panel.isVisible()]
        within = (i for i, panel in enumerate(shown) if focused and panel.isAncestorOf(focused))
        panel = shown[(next(within, -1 if by > 0 else 0) + by) % len(shown)]
        if target := panels[panel] or _first_in(panel):
            target.setFocus(Qt.FocusReason.TabFocusReason)
            for area in (desk.inputs, desk.outputs):
                area.ensureWidgetVisible(target)  # each ignores what is not in it


def _first_in(panel: QWidget) -> QWidget | None:
    usable = (each for each in basic.in_reading_order(panel) if each.isEnabled())
    return next(usable, None) if not panel.isHidden() else None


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
