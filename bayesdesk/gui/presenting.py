"""Present: the answer and one figure fill the screen, in type that a room can read.

It covers the window and shows the same document, so a prior that is dragged here is an edit.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from bayesdesk.analysis.pages import TABS
from bayesdesk.blocks.page import Headline, Page
from bayesdesk.blocks.report import panels_of
from bayesdesk.figures.figure import listed_rows
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.gui.plots.icon_arrays import IconArrayView
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.results.page_plots import PagePlots
from bayesdesk.gui.results.table import ResultTable
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.large_type import FittedText, PriorButton, font_of
from bayesdesk.gui.workspace import Workspace
from bayesdesk.output.screen import Screen

Key = Qt.Key
_TIMELINE = "timeline"  # the last stop, after the pages
_LINES = 38  # of the figure's lettering in the screen's height: 20 pixels at 768
_MOST_LISTED = 12  # priors
_KEYS = "← →  pages      ↑ ↓  priors      Space  play      Esc  leave"


class Presenter(QFrame):
    def __init__(self, window: Workspace) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self._timeline, self._state = window.desk.timeline, window.windowState()
        self._at_timeline, self._unit = False, 0
        self._edits = self._document.undo_stack.index()  # Undo here goes back no further
        self.setProperty("class", "surface")
        self.setAccessibleName("Presentation")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.figure = basic.label()
        self.lead, self.estimate = FittedText(1.5, 2), FittedText(1.05, 2)
        self.caution, self.finding = FittedText(0.9, 2), FittedText(1.05, 2)
        self.where, self.keys = FittedText(0.9, 1), basic.label(_KEYS)
        self.caution.setProperty("class", "caution")
        self.keys.setProperty("class", "muted")
        self.plots, self.steps = (
            PagePlots(self._document),
            Plot("Timeline", "moment", x_named=False),
        )
        self.steps.grabbed.connect(self._timeline.begin_scrub)
        self.steps.dragged.connect(self._timeline.scrub_to)
        self.steps.released.connect(self._document.end_gesture)
        self.icon_arrays, self.table = IconArrayView(), ResultTable("Results table")
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.priors: list[PriorButton] = []
        self._list, self._listed = QWidget(), basic.column(gap=0)
        self._listed.addStretch(1)
        self._list.setLayout(self._listed)
        self.previous, self.next = (
            self._tool(text, partial(self.turn, by), icon)
            for text, by, icon in (("Previous page", -1, "left"), ("Next page", 1, "right"))
        )
        self.play = basic.tool_button(self._timeline.play)
        self.close_button = self._tool("Leave", self.leave, "close")
        self._tools = self.previous, self.next, self.play, self.close_button

        self._stage = basic.row(
            self.plots, self.icon_arrays, self.table, self._list, gap=theme.SECTION
        )
        for index in range(3):
            self._stage.setStretch(index, 1)
        top = basic.row(self.figure, self.lead, gap=theme.SECTION)
        top.setStretch(1, 1)
        foot = basic.row(*self._tools[:3], self.where, self.keys, self.close_button)
        parts = top, self.estimate, self.caution, self.finding, self._stage, self.steps, foot
        self._down = basic.column(*parts, gap=theme.TIGHT)
        self.setLayout(self._down)
        self._document.presented.connect(self._present)
        self._document.staleness_changed.connect(self._present)
        self._document.changed.connect(self._follow_project)
        window.installEventFilter(self)
        self._cover(True)
        window.showFullScreen()
        self._fit()

    def _tool(self, text: str, run: Callable[[], object], icon: str) -> QToolButton:
        return basic.tool_button(basic.action(self, text, run, icon=icon))

    def _cover(self, covered: bool) -> None:
        """What is hidden is not laid out during a drag, and its shortcuts do nothing."""
        for widget in filter(None, (self._window.centralWidget(), self._window.menuBar())):
            widget.setVisible(not covered)
        for menu in self._window.menuBar().actions():  # a Mac's are outside the window
            menu.setEnabled(not covered)
        self.setVisible(covered)
        (self if covered else self._window.desk.pages.bar.tabs).setFocus()

    def leave(self) -> None:
        if self.isHidden():
            return
        self._timeline.pause()
        self._window.removeEventFilter(self)
        self._cover(False)
        self._window.setWindowState(self._state)
        if self._document.gesture is not None:
            self._document.end_gesture()
        self.deleteLater()

    def _follow_project(self) -> None:
        if self._document.is_empty:  # an empty project was dropped on the window
            self.leave()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        elif event.type() == QEvent.Type.Close:  # first, so that the usual size is remembered
            self.leave()
        return False

    def _fit(self) -> None:
        self.setGeometry(self._window.rect())
        usual = theme.figure_style().size
        unit = self._unit = round(max(min(self.height(), self.width() * 0.6) / _LINES, usual))
        self._down.setContentsMargins(2 * unit, unit // 2, 2 * unit, unit // 4)
        self.icon_arrays.magnified = self.steps.magnified = unit / usual
        self.keys.setFont(font_of(0.75 * unit))
        self.table.setStyleSheet(f"* {{ font-size: {unit}px; color: {theme.colours.text}; }}")
        self.table.verticalHeader().setDefaultSectionSize(round(1.7 * unit))
        names = (prior.name for prior in self._document.analysis.priors)
        widest = max(theme.typeface().width(name, unit, True) for name in names)
        self._list.setFixedWidth(round(min(widest + 6 * unit, 0.28 * self.width())))
        for label in (self.lead, self.estimate, self.caution, self.finding, self.where):
            label.set_unit(unit)
        for tool in self._tools:
            tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            tool.setIconSize(tool.iconSize().scaled(unit, unit, Qt.AspectRatioMode.KeepAspectRatio))
        self._present()

    # Moving about

    def _stops(self, screen: Screen) -> list[str]:
        """The main pages, in the order of their tabs. A plan or a decision, only if she has one."""
        analysis = self._document.analysis
        wanted = {"plan": analysis.plan, "decide": analysis.decision}
        keys = [
            key
            for tab in TABS
            for key, page in screen.pages.items()
            if page.tab == tab
            and (key == screen.key or (not page.expert and wanted.get(key.partition("/")[0], True)))
        ]
        return keys + [_TIMELINE] * bool(analysis.data)

    def turn(self, by: int) -> None:
        document = self._document
        if not (document.screen and document.screen.pages):
            return
        stops, asked = self._stops(document.screen), document.analysis.view.page
        here = _TIMELINE if self._at_timeline else asked if asked in stops else document.screen.key
        there = stops[min(max(stops.index(here) + by, 0), len(stops) - 1)]
        self._at_timeline = there == _TIMELINE
        if not self._at_timeline:
            document.look(page=there)
        self._present()

    def choose(self, index: int) -> None:
        count = len(self._document.analysis.priors)
        self._document.look(prior=index % count, parameter="", part=0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        analysis, key, stack = self._document.analysis, event.key(), self._document.undo_stack
        if key == Key.Key_Escape:
            self.leave()
        elif key in (Key.Key_Right, Key.Key_PageDown, Key.Key_Left, Key.Key_PageUp):
            self.turn(1 if key in (Key.Key_Right, Key.Key_PageDown) else -1)
        elif key in (Key.Key_Down, Key.Key_Up):
            self.choose(analysis.view.prior_among(analysis.priors) + (key == Key.Key_Down) * 2 - 1)
        elif key in (Key.Key_Space, Key.Key_F5):
            self._timeline.play.trigger()
        elif key == Key.Key_End:
            self._document.look(moment=None)
        elif event.matches(QKeySequence.StandardKey.Undo) and stack.index() > self._edits:
            stack.undo()

    # Showing

    def _present(self) -> None:
        document = self._document
        if (screen := document.screen) is None or self.isHidden():
            return
        self._show_answer(screen)
        page = Page() if self._at_timeline else screen.page
        self._show_page(page)
        names_priors = page.figure and any(note.ink for note in page.figure.line_notes)
        self._show_priors(screen, not (self._at_timeline or names_priors))
        steps = document.timeline and document.timeline.figure
        has_strip = screen.tab == "answer" and len(document.analysis.data) > 1
        has_strip = has_strip and page.figure is not None
        has_strip = has_strip and not (page.more_figures or listed_rows(panels_of(page)[0]))
        self.steps.setVisible(bool(steps) and (self._at_timeline or has_strip))
        self._down.setStretchFactor(self._stage, 0 if self._at_timeline and steps else 7)
        self._down.setStretchFactor(self.steps, 2)
        if steps and not self.steps.isHidden():
            self.steps.show_figure(steps)
        if self._at_timeline and not steps:
            self.finding.show_text(document.timeline.note if document.timeline else "")
        stops = self._stops(screen)
        title, key = ("Timeline", _TIMELINE) if self._at_timeline else (screen.title, screen.key)
        place = f"{title}  ·  {stops.index(key) + 1} of {len(stops)}" if key in stops else ""
        is_busy = document.screen_is_stale or page.progress is not None
        self.where.show_text(place + "  ·  Updating…" * is_busy)

    def _show_answer(self, screen: Screen) -> None:
        answer = screen.answer
        headline = answer.headline or Headline("", answer.sentence)
        basic.show_text(self.figure, headline.figure)
        ink = theme.figure_style().palette[prior_ink(headline.prior)]
        look = f"* {{ font-size: {3 * self._unit}px; font-weight: 600 }}"
        look += f" *:enabled {{ color: {ink} }}"
        if look != self.figure.styleSheet():
            self.figure.setStyleSheet(look)
        self.figure.setEnabled(not self._document.screen_is_stale)
        self.lead.show_text(headline.words)
        self.estimate.show_text(f"{screen.moment} {headline.estimate} {headline.further}".strip())
        doubts = [each.text for each in answer.assumptions if each.doubted]
        self.caution.show_text(" ".join([*doubts, *answer.cautions]), self._is_dragged)

    @property
    def _is_dragged(self) -> bool:
        return self._document.gesture is not None

    def _show_page(self, page: Page) -> None:
        self.finding.show_text(page.text, self._is_dragged)
        self.plots.show_page(page, self.steps.magnified * (0.85 if page.more_figures else 1))
        self.table.setVisible(page.table is not None and not panels_of(page))
        if page.table and not self.table.isHidden():
            self.table.show_table(replace(page.table, fields={}))
        self.icon_arrays.show_arrays(page.icon_arrays)
        is_bare = not (page.figure or page.table or self._at_timeline)  # it then holds the room
        self.icon_arrays.setVisible(bool(page.icon_arrays) or is_bare)

    def _show_priors(self, screen: Screen, wanted: bool) -> None:
        """Of very many, those around the chosen one."""
        analysis = self._document.analysis
        priors, chosen = analysis.priors, analysis.view.prior_among(analysis.priors)
        self._list.setVisible(wanted and len(priors) > 1)
        if self._list.isHidden():
            return
        first = max(min(chosen - _MOST_LISTED // 2, len(priors) - _MOST_LISTED), 0)
        indices = range(first, min(first + _MOST_LISTED, len(priors)))
        while len(self.priors) < len(indices):
            self.priors.append(button := PriorButton())
            button.clicked.connect(lambda _=False, button=button: self.choose(button.index))
            self._listed.insertWidget(len(self.priors) - 1, button, 100)
        figures = dict(enumerate(screen.prior_answers[1]))
        for at, button in enumerate(self.priors):
            button.setVisible(at < len(indices))
            if at < len(indices):
                index = indices[at]
                said = priors[index].name, figures.get(index, "")
                button.show_prior(index, *said, index == chosen, self._unit)
