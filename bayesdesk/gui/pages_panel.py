"""The tabs of results: plots that can be dragged, tables, and their own few fields."""

from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabBar, QWidget

from bayesdesk.analyses.priors import with_belief
from bayesdesk.analyses.scene import shown_quantity
from bayesdesk.analyses.stating import Part
from bayesdesk.display.blocks import Page
from bayesdesk.document.document import Document
from bayesdesk.errors import InputError
from bayesdesk.gui import theme, widgets
from bayesdesk.gui.analysis_form import AnalysisForm
from bayesdesk.gui.crowds import CrowdsView
from bayesdesk.gui.plot import Plot
from bayesdesk.gui.result_table import ResultTable


class PagesPanel(widgets.Card):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._tabs: tuple[tuple[str, str], ...] = ()
        self._part: Part | None = None  # as it was when its handle was picked up

        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Results")
        self.tabs.currentChanged.connect(lambda index: document.look(page=self._tabs[index][0]))
        self.quantity = widgets.Choice(
            "Quantity shown", "Which quantity the answer and plots are about."
        )
        self.quantity.picked.connect(
            lambda name: document.look(quantity=name, parameter="", part=0)
        )
        self.zoom = widgets.action(
            self, "&Zoom to Posterior", lambda: document.look(zoom=self.zoom.isChecked()),
            "Ctrl+E", "zoom", "Fit the plots to the posterior alone",
        )  # fmt: skip
        self.zoom.setCheckable(True)
        self.zoom.setIconText("Zoom")
        self.updating = widgets.label("Updating…", "muted")
        self.updating.hide()

        self.plot = Plot("Plot")
        self.plot.grabbed.connect(self._grab)
        self.plot.dragged.connect(self._drag)
        self.plot.released.connect(document.end_gesture)
        self.table, self.side_table = ResultTable("Results table"), ResultTable("Second table")
        self.crowds = CrowdsView()
        self.form = AnalysisForm(document)
        self.text = widgets.label(style="body", wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note = widgets.label(style="small", wrap=True)
        self._side = QWidget()
        self._side_layout = widgets.column(self.form, self.text, self.side_table, None, self.note)
        self._side.setLayout(self._side_layout)

        body = widgets.row(self.plot, self.crowds, self.table, self._side, gap=theme.SECTION)
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        body.setStretch(2, 1)
        zoom = widgets.tool_button(self.zoom, with_text=True)
        top = widgets.row(self.tabs, None, self.updating, self.quantity, zoom)
        layout = widgets.column(top, body, gap=theme.GAP)
        layout.setStretch(1, 1)
        layout.setContentsMargins(theme.WIDE, theme.TIGHT, theme.WIDE, theme.GAP)
        self.setLayout(layout)

    def refresh(self) -> None:
        quantities, view = self._document.kind.quantities, self._document.analysis.view
        choices = [(name, quantity.label) for name, quantity in quantities.items()]
        self.quantity.offer(choices, shown_quantity(quantities, view))
        self.quantity.setVisible(len(choices) > 1)
        self.zoom.setChecked(view.zoom)

    def present(self) -> None:
        screen = self._document.screen
        assert screen is not None
        self.tabs.blockSignals(True)
        if screen.tabs != self._tabs:
            self._tabs = screen.tabs
            while self.tabs.count():
                self.tabs.removeTab(0)
            for _, title in screen.tabs:
                self.tabs.addTab(widgets.literal(title))
        if screen.tabs:
            self.tabs.setCurrentIndex([key for key, _ in screen.tabs].index(screen.tab))
        self.tabs.blockSignals(False)
        self._show_page(screen.page)

    def _show_page(self, page: Page) -> None:
        drawn = page.figure or page.crowds
        main, beside = (None, page.table) if drawn else (page.table, page.side_table)
        self.crowds.setVisible(bool(page.crowds))
        self.crowds.show_crowds(page.crowds)
        self.plot.setVisible(page.figure is not None)
        if page.figure:
            self.plot.show_figure(page.figure)
        for view, table in ((self.table, main), (self.side_table, beside)):
            view.setVisible(table is not None)
            if table:
                view.show_table(table)
        self.form.setVisible(bool(page.fields))
        self.form.show_fields(page.fields)
        widgets.show_text(self.text, page.text)
        widgets.show_text(self.note, page.note)
        self._side.setVisible(bool(page.fields or page.text or page.note or beside))
        self._side_layout.setStretch(2, 100 if beside else 0)
        if self._document.gesture is None:
            wanted = self.side_table.wanted_width if beside else 0
            self._side.setFixedWidth(
                min(max(wanted, theme.em(20)), max(self.width() // 2, theme.em(20)))
            )

    def _grab(self, grip: str) -> None:
        assert self.plot.figure is not None
        self._document.begin_gesture(self.plot.figure.x_axis)
        self._part = self._document.part

    def _drag(self, grip: str, x: float) -> None:
        document, (name, _, index) = self._document, grip.partition(" ")
        with suppress(InputError):  # past what is possible, the handle simply stops
            if index:
                document.edit_at("Move Threshold", ("thresholds", name, int(index)), x)
            elif self._part:
                moved = with_belief(document.kind, self._part.place, self._part.dragged(grip, x))
                document.edit("Drag Prior", moved)
