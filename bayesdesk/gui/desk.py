"""One analysis on screen: lays out the panels, and passes them the document's signals."""

from itertools import pairwise

from msgspec.structs import replace
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QSplitter, QWidget

from bayesdesk.analysis.pages.timeline import OwnTimeline
from bayesdesk.document.document import Document
from bayesdesk.gui.data.panel import DataPanel
from bayesdesk.gui.inputs import Inputs
from bayesdesk.gui.results.answer_panel import AnswerPanel
from bayesdesk.gui.results.pages_panel import PagesPanel
from bayesdesk.gui.results.timeline_panel import Size, TimelinePanel
from bayesdesk.gui.widgets import basic, theme

_MANY_ROWS = 7  # from which the table takes the pages' place, and not a strip below them


class Desk(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.answer, self.pages = AnswerPanel(document), PagesPanel(document)
        self.data, self.timeline = DataPanel(document), TimelinePanel(document)
        self.inputs = Inputs(document, self.data)
        self.question, self.prior = self.inputs.question, self.inputs.prior
        help = "Give the whole window to the answer and this page"
        self.enlarge = basic.action(self, "Enlarge &Results", lambda: None, "F11", help=help)
        self.enlarge.setCheckable(True)

        self.data.setMinimumWidth(theme.span(24))  # so that the window fits 683 pixels
        self._stage = basic.Card()
        self._stage.setLayout(basic.column(self.pages, self.timeline, gap=0))
        self._down = basic.column(self.answer, self._stage, self.data)
        outputs = QWidget()
        outputs.setLayout(self._down)
        self.scrollers = _scrolling(self.inputs), _scrolling(outputs)
        self.scrollers[0].setMinimumWidth(theme.span(21.2))
        self._across = QSplitter(childrenCollapsible=False, handleWidth=theme.GAP)
        for index, area in enumerate(self.scrollers):
            self._across.addWidget(area)
            self._across.setStretchFactor(index, index)
        self._across.setSizes([1, 10_000])
        if state := QSettings().value("layout/inputs"):
            self._across.restoreState(state)
        layout = basic.column(self._across)
        layout.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, theme.GAP)
        self.setLayout(layout)

        self._rest: tuple[int, object] | None = None
        self._page: tuple[int, str] | None = None  # the analysis and page last asked for
        self._rows, self._is_long = 0, False
        self._arrangement: object = None
        self.focus = PanelFocus(self, document)
        for action in (self.enlarge, self.timeline.expand, self.data.show_table):
            action.toggled.connect(self._arrange)
        self._arrange()
        document.changed.connect(self._refresh)
        document.presented.connect(self._present)
        document.staleness_changed.connect(self._mark_stale)

    def _refresh(self) -> None:
        document = self._document
        if document.is_empty:
            self.timeline.pause()
            return
        rest = document.project.current, replace(document.analysis, priors=())
        is_drag = rest == self._rest and document.gesture is not None  # of a prior
        self.inputs.refresh(only_priors=is_drag)
        if is_drag:
            return
        if self._rest and self._rest[0] != rest[0]:
            self.scrollers[0].verticalScrollBar().setValue(0)
        self._rest = rest
        for panel in (self.pages, self.data, self.timeline):
            panel.refresh()
        page = document.project.current, document.analysis.view.page
        if page != self._page and self.pages.isHidden():  # she has asked for another page
            self.timeline.expand.setChecked(False)
            self.data.show_table.setChecked(False)
        self._page = page
        self._arrange()

    def _present(self) -> None:
        for panel in (self.answer, self.pages, self.timeline, self.inputs):
            panel.present()
        self._arrange()
        self.focus.follow_page()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.answer.set_compact(self._is_low or self.width() < theme.span(86))
        self._arrange()

    @property
    def _is_low(self) -> bool:
        return self.height() < theme.span(40)

    @property
    def _follows_own_steps(self) -> bool:
        own, analysis = self._document.kind.capability(OwnTimeline), self._document.analysis
        return own.needs_no_rows and own.shows_own(analysis, analysis.view)

    def _arrange(self) -> None:
        """Share the room under the answer between the pages, the timeline and the table."""
        document, has_table = self._document, self.data.show_table.isChecked()
        rows = 0 if document.is_empty else len(document.analysis.data)
        if not has_table or abs(rows - self._rows) > 1:  # it must not move while she types in it
            self._is_long = rows >= _MANY_ROWS
        self._rows = rows
        enlarged = self.timeline.expand.isChecked()
        replaces_pages = has_table and not enlarged and (self._is_long or self._is_low)
        on_answer = document.screen is None or document.screen.tab == "answer"
        follows = not document.is_empty and self._follows_own_steps
        on_answer |= follows and bool(document.screen and document.screen.page.with_timeline)
        has_strip = replaces_pages or (on_answer and not has_table)
        has_strip = (
            has_strip and (rows > 0 or follows) and not (self._is_low or self.enlarge.isChecked())
        )
        size: Size = "stage" if enlarged else "strip" if has_strip else "line"
        table_rows = min(max(rows + 1, 3), _MANY_ROWS)
        arrangement = (
            has_table,
            replaces_pages,
            size,
            table_rows,
            bool(rows),
            self.enlarge.isChecked(),
        )
        if arrangement == self._arrangement:
            return  # laying out again would repaint everything
        self._arrangement = arrangement
        self.scrollers[0].setVisible(not self.enlarge.isChecked())
        self.pages.setVisible(not (enlarged or replaces_pages))
        self.timeline.set_size(size)
        self.timeline.setVisible(rows > 0 or size != "line")
        basic.restyle(self.timeline, "divided", not self.pages.isHidden())
        self._stage.setVisible(not (self.pages.isHidden() and self.timeline.isHidden()))
        self.data.setVisible(has_table)
        self.data.done.setText("Back to the plot" if replaces_pages else "Hide")
        least = theme.em(6.5 + 1.5 * table_rows)
        self.data.setMinimumHeight(theme.em(9) if replaces_pages else least)
        self.data.setMaximumHeight(100_000 if replaces_pages else least)
        self._down.removeWidget(self.data)
        self._down.insertWidget(1 if replaces_pages else 2, self.data, int(replaces_pages))
        self._down.setStretchFactor(self._stage, int(not replaces_pages))

    def _mark_stale(self) -> None:
        document = self._document
        self.answer.mark_stale(document.screen_is_stale)
        self.pages.bar.updating.setVisible(document.screen_is_stale)
        self.timeline.mark_stale(document.timeline_is_stale)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Fields come and go, and Qt would visit the newest last. Follow the layout instead."""
        for first, second in pairwise(basic.in_reading_order(self)):
            QWidget.setTabOrder(first, second)
        return super().focusNextPrevChild(next)

    def remember_layout(self) -> None:
        if self.scrollers[0].isVisible():
            QSettings().setValue("layout/inputs", self._across.saveState())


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
            **dict.fromkeys(desk.inputs.panels),
            desk.pages: desk.pages.bar.tabs,
            desk.data: desk.data.table,
            desk.timeline: None,
        }
        shown = [panel for panel in panels if panel.isVisible()]
        within = (i for i, panel in enumerate(shown) if focused and panel.isAncestorOf(focused))
        panel = shown[(next(within, -1 if by > 0 else 0) + by) % len(shown)]
        if target := panels[panel] or _first_in(panel):
            target.setFocus(Qt.FocusReason.TabFocusReason)
            for area in desk.scrollers:
                area.ensureWidgetVisible(target)  # each ignores what is not in it


def _first_in(panel: QWidget) -> QWidget | None:
    usable = (
        each
        for each in basic.in_reading_order(panel)
        if each.isEnabled() and each.isVisibleTo(panel)
    )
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
