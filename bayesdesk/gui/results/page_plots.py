"""A page's figures side by side, each of which can be dragged."""

from itertools import zip_longest

from PySide6.QtWidgets import QWidget

from bayesdesk.blocks.page import Page
from bayesdesk.document.document import Document
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.results.dragging import Dragging
from bayesdesk.gui.widgets import basic


class PagePlots(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._row = document, basic.row(gap=0)
        self.first, self.more = Plot("Plot"), list[Plot]()
        self._dragging = Dragging(document, self.first)
        self._row.addWidget(self.first, 1)
        self.setLayout(self._row)

    def show_page(self, page: Page, magnified: float = 1) -> None:
        self._dragging.page = page
        self.setVisible(page.figure is not None)
        while len(self.more) < len(page.more_figures):
            self.more.append(Plot(f"Plot {len(self.more) + 2}"))
            self._row.addWidget(self.more[-1], 1)
            Dragging(self._document, self.more[-1])
        for plot, figure in zip_longest(
            [self.first, *self.more], [page.figure, *page.more_figures]
        ):
            plot.setVisible(figure is not None)
            if figure:
                self._row.setStretchFactor(plot, figure.stretch)
                plot.pickable, plot.magnified = page.pick is not None, magnified
                plot.show_figure(figure)
