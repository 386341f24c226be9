"""A page of results: its plots or tables, and its own few fields."""

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page
from bayesdesk.document.document import Document
from bayesdesk.editing import with_entry
from bayesdesk.errors import InputError
from bayesdesk.gui.plots.icon_arrays import IconArrayView
from bayesdesk.gui.results.page_bar import PageBar
from bayesdesk.gui.results.page_plots import PagePlots
from bayesdesk.gui.results.progress import Working
from bayesdesk.gui.results.table import ResultTable
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.analysis_form import AnalysisForm
from bayesdesk.project.values import Project

_ANY = 100_000  # pixels


class PagesPanel(QWidget):
    import_wanted = Signal()
    handout_wanted = Signal()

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
        self._plots = PagePlots(document)
        self.plot, self.more_plots = self._plots.first, self._plots.more
        self.plot.setMinimumHeight(theme.em(4))  # under a long text, in a low window
        self.table, self.side_table = ResultTable("Results table"), ResultTable("Second table")
        self.table.typed.connect(self._type)
        self.side_table.typed.connect(self._type)
        self.message = basic.label(style="error", wrap=True)
        self.message.hide()
        self.buttons: dict[str, QPushButton] = {}
        self._buttons = basic.row(gap=theme.TIGHT)
        self.icon_arrays = IconArrayView()
        self.form = AnalysisForm(document)
        self.text = basic.label(style="finding", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note = basic.label(style="small", wrap=True)
        # A long form scrolls, rather than being squashed.
        self._side = QScrollArea(widgetResizable=True)
        self._side.setFrameShape(QFrame.Shape.NoFrame)
        self._side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._side_layout = basic.column(self.form, self.side_table, self._buttons, None)
        side = QWidget()
        side.setLayout(self._side_layout)
        self._side.setWidget(side)
        side.setAutoFillBackground(False)
        self._side.viewport().setAutoFillBackground(False)
        self.side_table.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.side_table.setMinimumHeight(theme.em(4.6))

        self._main = QWidget()
        main = basic.column(self._plots, self.icon_arrays, self.table, self.message, gap=2)
        for index in range(3):
            main.setStretch(index, 1)
        self._main.setLayout(main)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(theme.SECTION)
        self._grid.setVerticalSpacing(theme.TIGHT)
        self.note.setContentsMargins(theme.TIGHT, 0, 0, 2)
        # Whatever a page holds, it must not push the window wider or taller.
        self.setMinimumSize(theme.span(24), theme.em(9))
        layout = basic.column(self.bar, self._grid, self.note, gap=theme.TIGHT)
        layout.setStretch(1, 1)
        layout.setContentsMargins(theme.GAP, 2, theme.GAP, 2)
        self.setLayout(layout)
        side.installEventFilter(self)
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
        self._page, drawn = page, page.figure or page.icon_arrays
        main, beside = (
            (None, page.table) if drawn and not page.table_below else (page.table, page.side_table)
        )
        self._plots.show_page(page)
        self.icon_arrays.setVisible(bool(page.icon_arrays))
        self.icon_arrays.show_arrays(page.icon_arrays)
        for view, table in ((self.table, main), (self.side_table, beside)):
            view.setVisible(table is not None)
            if table:
                view.show_table(table)
        rows = len(main.rows) if main and page.table_below else None
        self.table.setMaximumHeight(_ANY if rows is None else self.table.height_for(rows))
        self.message.hide()
        self.form.setVisible(bool(page.fields))
        self.form.show_fields(page.fields)
        for editor in (*self.form.entries.values(), *self.form.choices.values()):
            editor.show()  # now, so that its height is counted
        self._show_buttons(page)
        # During a drag the finding may grow but not shrink, or the plot would jump about.
        is_dragged = self._document.gesture is not None and bool(page.text)
        self.text.setMinimumHeight(self.text.height() if is_dragged else 0)
        basic.show_text(self.text, page.text)
        basic.restyle(self.text, "class", "caution" if page.warns else "finding")
        basic.show_text(self.note, f"{page.note} {page.hint}".strip())
        self._arrange()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # new fields have a size only by now
            self._arrange()
        return False

    def _side_width(self, table: bool, side_table: bool) -> int:
        room = self.width() - 2 * theme.GAP - theme.SECTION
        controls = max(
            self._buttons.sizeHint().width(), theme.span(20) * (not self.form.isHidden())
        )
        if not side_table:
            return min(controls, room // 2)
        # Widths go up in steps, so that they stay put while figures change. In a narrow window,
        # neither table should have to scroll sideways.
        most = room * 5 // 9 if self.side_table.table.fields else room // 2
        wanted = min(max((self.side_table.wanted_width // 24 + 1) * 24, controls), most)
        least = (self.side_table.least_width // 12 + 1) * 12
        left = room - (self.table.wanted_width // 24 + 1) * 24 if table else wanted
        return min(max(min(wanted, left), least), room - theme.em(12))

    def _arrange(self) -> None:
        """The finding leads. A few controls stand beside it, and many beside the figure too."""
        page, table, side_table = (
            self._page,
            not self.table.isHidden(),
            not self.side_table.isHidden(),
        )
        has_side = bool(page.fields or page.buttons or side_table)
        width = self._side_width(table, side_table)
        height = max(
            self._side_layout.totalHeightForWidth(width), self._side_layout.sizeHint().height()
        )
        is_wide = table and self.table.wanted_width > self.width() - width - 2 * theme.SECTION
        is_tall = has_side and (side_table or (height > theme.em(4.5) and not is_wide))
        height = min(height, max(self.height() - theme.em(9), theme.em(3)))  # or else it scrolls
        is_empty = not (page.figure or page.icon_arrays or table)
        arrangement = has_side, is_empty, side_table, is_tall, width, height, self.width()
        if arrangement == self._arrangement:
            return  # laying out again would repaint everything
        self._arrangement, grid = arrangement, self._grid
        for widget in (self.text, self._main, self._side):
            grid.removeWidget(widget)
        if is_empty:  # an invitation, in the middle
            grid.addWidget(self.text, 1, 1)
            grid.addWidget(self._side, 2, 1)
            grid.addWidget(self._main, 3, 1)
            rows, columns = (2, 0, 0, 3), (1, 0, 1)
        else:
            grid.addWidget(self.text, 0, 0, 1, 1 if has_side else 2)
            grid.addWidget(self._side, 0, 1, 2 if is_tall else 1, 1)
            grid.addWidget(self._main, 1, 0, 1, 1 if is_tall else 2)
            rows, columns = (0, 1, 0, 0), (1, 0, 0)
        for index, stretch in enumerate(rows):
            grid.setRowStretch(index, stretch)
        for index, stretch in enumerate(columns):
            grid.setColumnStretch(index, stretch)
        grid.setColumnMinimumWidth(1, is_empty * min(theme.span(38), self.width() * 3 // 4))
        self.text.setContentsMargins(0 if is_empty else theme.TIGHT, theme.TIGHT, 0, theme.TIGHT)
        self._main.setVisible(not is_empty)
        self._side.setVisible(has_side)
        self._side_layout.setStretchFactor(self.side_table, 100 * side_table)
        fills = is_tall and not is_empty
        self._side.setMinimumSize(width, 0 if fills else height)
        self._side.setMaximumSize(width, _ANY if fills else height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._document.is_empty:
            self._show_page(self._page)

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
        if button.opens:
            self._document.look(page=button.opens)
            return
        if button.hands_out:
            self.handout_wanted.emit()
            return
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
