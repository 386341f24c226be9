"""A page of results: its plots or tables, and its own few fields."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpacerItem,
    QWidget,
)

from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page
from bayesdesk.document.document import Document
from bayesdesk.editing import with_entry
from bayesdesk.errors import InputError
from bayesdesk.gui.plots.icon_arrays import IconArrayView
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.results.dragging import Dragging
from bayesdesk.gui.results.page_bar import PageBar
from bayesdesk.gui.results.progress import Working
from bayesdesk.gui.results.table import ResultTable
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.analysis_form import AnalysisForm
from bayesdesk.project.values import Project

_FEW_FIELDS = 3


class PagesPanel(QWidget):
    import_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._page = Page()
        self._shown: tuple[int, str] | None = None  # which analysis's page that is, and its key
        self._arrangement: object = None
        self.bar = PageBar(document)
        self.zoom = basic.action(
            self, "&Zoom to Posterior", lambda: document.look(zoom=self.zoom.isChecked()),
            "Ctrl+E", "zoom", "Fit the plots to the posterior alone",
        )  # fmt: skip
        self.zoom.setCheckable(True)
        self.plot = Plot("Plot")
        self.plot.setMinimumHeight(theme.em(4))  # under a long text, in a low window
        self._dragging = Dragging(document, self.plot)
        self.more_plots: list[Plot] = []
        self._plots, self._plots_row = QWidget(), basic.row(gap=0)
        self._plots_row.addWidget(self.plot, 1)
        self._plots.setLayout(self._plots_row)
        self.table, self.side_table = ResultTable("Results table"), ResultTable("Second table")
        self.table.typed.connect(self._type)
        self.message = basic.label(style="error", wrap=True)
        self.message.hide()
        self.buttons: dict[str, QPushButton] = {}
        self._buttons = basic.row(gap=theme.TIGHT)
        self.icon_arrays = IconArrayView()
        self.form = AnalysisForm(document)
        self.text = basic.label(style="body", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note = basic.label(style="small", wrap=True)
        self.note_below = basic.label(style="small", wrap=True)  # where nothing else is beside
        # A long form scrolls, rather than being squashed.
        self._side = QScrollArea(widgetResizable=True)
        self._side.setFrameShape(QFrame.Shape.NoFrame)
        self._side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side_layout = basic.column(
            self.form, self.text, self.side_table, self._buttons, None, self.note
        )
        side = QWidget()
        side.setLayout(self._side_layout)
        self._side.setWidget(side)
        side.setAutoFillBackground(False)
        self._side.viewport().setAutoFillBackground(False)
        self.side_table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.side_table.setMinimumHeight(theme.em(4.6))

        self._main = QWidget()
        self._main_layout = main = basic.column(
            self._plots, self.icon_arrays, self.table, self.message, self.note_below, gap=2
        )
        for index in range(3):
            main.setStretch(index, 1)
        self._main.setLayout(main)
        self._body = basic.row(self._main, self._side, gap=theme.WIDE)
        self._body.setStretch(0, 1)
        self._body.addItem(QSpacerItem(0, 0, vData=QSizePolicy.Policy.Expanding))  # if it is empty
        # Whatever a page holds, it must not push the window wider or taller.
        self.setMinimumSize(theme.span(24), theme.em(9))
        layout = basic.column(self.bar, self._body, gap=theme.TIGHT)
        layout.setStretch(1, 1)
        layout.setContentsMargins(theme.GAP, 2, theme.GAP, 2)
        self.setLayout(layout)
        self.working = Working(document, self)

    def refresh(self) -> None:
        self.bar.refresh()
        self.zoom.setChecked(self._document.analysis.view.zoom)

    def present(self) -> None:
        screen = self._document.screen
        assert screen is not None
        focused = self.window().focusWidget()
        had_focus = focused is not None and self.isAncestorOf(focused)
        self.bar.present()
        # While a page is worked out again, the old one stays, and she can go on typing in it.
        shown = self._document.project.current, screen.key
        if screen.page.progress is None or shown != self._shown:
            self._show_page(screen.page)
        # Qt throws the focus of a widget that goes away at whatever comes next.
        now = self.window().focusWidget()
        is_near = shown == self._shown and now is not None and self.isAncestorOf(now)
        if had_focus and now is not focused and not is_near:
            self.bar.tabs.setFocus()
        self._shown = shown
        self.working.follow(screen.page)

    @property
    def import_button(self) -> QPushButton | None:
        return next((self.buttons[each.label] for each in self._page.buttons if each.imports), None)

    def _show_page(self, page: Page) -> None:
        if page.figure and page.figure.line_notes:  # it needs the whole width
            page = replace(page, text="", note=f"{page.text} {page.note}".strip())
        self._dragging.page = page
        self._page, drawn = page, page.figure or page.icon_arrays
        main, beside = (None, page.table) if drawn else (page.table, page.side_table)
        self._show_figures(page)
        self.icon_arrays.setVisible(bool(page.icon_arrays))
        self.icon_arrays.show_arrays(page.icon_arrays)
        for view, table in ((self.table, main), (self.side_table, beside)):
            view.setVisible(table is not None)
            if table:
                view.show_table(table)
        self.message.hide()
        self.form.setVisible(bool(page.fields))
        # A long form has the side to itself: it neither hides the finding nor moves with it.
        over_figure = page.figure and sum(not each.beside for each in page.fields) > _FEW_FIELDS
        home, index = (self._main_layout, 0) if over_figure else (self._side_layout, 1)
        if home.indexOf(self.text) < 0:
            home.insertWidget(index, self.text)
        self.form.show_fields(page.fields)
        self._show_buttons(page)
        basic.show_text(self.text, page.text)
        basic.restyle(self.text, "class", "caution" if page.warns else "body")
        has_side = bool(page.fields or page.text or beside)
        # A side that is full already, or would hold nothing else, sends the note below.
        below = bool(main or page.icon_arrays or page.pick) or not has_side
        note = f"{page.note} {page.hint}".strip()
        basic.show_text(self.note, "" if below else note)
        basic.show_text(self.note_below, note if below else "")
        self._arrange(has_side, bool(drawn), main is not None, beside is not None)

    def _arrange(self, has_side: bool, drawn: bool, table: bool, side_table: bool) -> None:
        """The side goes beside the figure or table, or above a table that needs all the width."""
        room = self.width() - 2 * theme.GAP - theme.WIDE
        wanted = max(side_table * (self.side_table.wanted_width // 24 + 1) * 24, theme.span(20))
        width = min(wanted, room // 2)
        if side_table:  # in a narrow window, neither table should have to scroll sideways
            least = (self.side_table.least_width // 12 + 1) * 12
            left = room - (self.table.wanted_width // 24 + 1) * 24 if table else width
            width = min(max(min(width, left), least, room // 3), room - theme.em(12))
        above = (
            not drawn and not side_table and (not table or self.table.wanted_width > room - width)
        )
        height = max(self._side_layout.totalHeightForWidth(room), 0) if above and table else 0
        height = min(height, max(self.height() - theme.em(9), theme.em(3)))  # or else it scrolls
        arrangement = has_side, drawn or table, side_table, above, width, height
        if arrangement == self._arrangement:
            return  # laying out again would repaint everything
        self._arrangement, direction = arrangement, QBoxLayout.Direction
        self._main.setVisible(drawn or table)
        self._side.setVisible(has_side)
        self._side_layout.setStretchFactor(self.side_table, 100 * side_table)
        self._body.setDirection(direction.BottomToTop if above else direction.LeftToRight)
        self._side.setMinimumSize(0 if above else width, height)
        self._side.setMaximumSize(room if above else width, height or 10_000)
        self.form.setMaximumWidth(theme.span(26))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._document.is_empty:
            self._show_page(self._page)

    def _show_figures(self, page: Page) -> None:
        self._plots.setVisible(page.figure is not None)
        while len(self.more_plots) < len(page.more_figures):
            self.more_plots.append(Plot(f"Plot {len(self.more_plots) + 2}"))
            self._plots_row.addWidget(self.more_plots[-1], 1)
        for plot, figure in zip_longest(
            [self.plot, *self.more_plots], [page.figure, *page.more_figures]
        ):
            plot.setVisible(figure is not None)
            if figure:
                plot.pickable = page.pick is not None
                plot.show_figure(figure)

    def _show_buttons(self, page: Page) -> None:
        labels = [button.label for button in page.buttons]
        if labels != list(self.buttons):
            basic.clear(self._buttons)
            self.buttons = {label: QPushButton(label) for label in labels}
            for index, button in enumerate(self.buttons.values()):
                button.setAutoDefault(True)  # so that Enter presses it
                button.clicked.connect(partial(self._press, index))
                self._buttons.addWidget(button)
                button.show()  # now, so that its height is counted
            self._buttons.addStretch()

    def _press(self, index: int) -> None:
        self._document.finish_typing.emit()
        button = self._page.buttons[index]
        if button.imports or button.edit is None:
            self.import_wanted.emit()
            return
        if button.on_project:
            self._offer(button.label, button.edit(self._document.project))
            return
        with suppress(InputError):  # pressed again before the page has caught up
            self._document.edit(button.label.title(), button.edit(self._document.analysis))

    def _offer(self, label: str, projects: dict[str, Project]) -> None:
        """Where there is only one choice, it is made."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for text, project in projects.items():
            choose = partial(self._document.edit_project, label.title(), project)
            menu.addAction(basic.literal(text), choose)
        if len(projects) == 1:
            menu.actions()[0].trigger()
            menu.deleteLater()
        else:
            menu.popup(self.buttons[label].mapToGlobal(self.buttons[label].rect().bottomLeft()))

    def _type(self, field: Field, given: Any) -> None:
        document = self._document
        try:
            value = given if field.form in ("choice", "tick") else field.read(given)
            document.edit(
                f"Change {field.label.title()}", with_entry(document.kind, field.place, value)
            )
        except InputError as error:
            basic.show_text(self.message, f"“{field.label}” was not changed. {error.message}")
