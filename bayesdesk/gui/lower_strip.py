"""The data and the timeline: side by side or, in a narrow window, one at a time."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QTabBar, QWidget

from bayesdesk.gui.data.panel import DataPanel
from bayesdesk.gui.results.timeline_panel import TimelinePanel
from bayesdesk.gui.widgets import basic, theme


class LowerStrip(QWidget):
    def __init__(self, data: DataPanel, timeline: TimelinePanel) -> None:
        super().__init__()
        self._data, self._timeline = data, timeline
        self._widths: tuple[int, int] | None = None
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=theme.GAP)
        self._splitter.addWidget(data)
        self._splitter.addWidget(timeline)
        self.tabs = QTabBar(shape=QTabBar.Shape.RoundedEast, drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Data or timeline")
        self.tabs.setProperty("class", "upright")
        self.tabs.setUsesScrollButtons(False)
        self.tabs.addTab("Data")
        self.tabs.addTab("Timeline")
        self.tabs.hide()
        self.tabs.currentChanged.connect(lambda index: timeline.expand.setChecked(index == 1))
        timeline.expand.toggled.connect(self._show_parts)
        layout = basic.row(self._splitter, self.tabs, gap=2)
        layout.setAlignment(self.tabs, Qt.AlignmentFlag.AlignTop)
        self.setLayout(layout)
        self.setMinimumWidth(theme.span(36))
        data.table.setMinimumHeight(theme.em(4) + 3 * theme.GAP)  # its heading and two rows

    def share_width(self) -> None:
        """The table gets what it needs and at least half. A very wide one scrolls sideways."""
        table, total = self._data.table, self.width() - theme.GAP
        wanted = table.wanted_width + 2 * theme.WIDE + 2
        if not self.isVisible() or (wanted // 2, total) == self._widths:
            return
        self._widths = wanted // 2, total
        both_fit = wanted + self._timeline.minimumWidth() <= total + theme.span(1)
        self.tabs.setVisible(not both_fit and total < theme.span(64))
        self._show_parts()
        share = max(wanted, total * 11 // 20)
        self._splitter.setSizes([share, max(total - share, self._timeline.minimumWidth())])

    def _show_parts(self) -> None:
        enlarged = self._timeline.expand.isChecked()
        self.tabs.setCurrentIndex(int(enlarged))
        self._data.setVisible(not enlarged)
        self._timeline.setVisible(enlarged or self.tabs.isHidden())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_width()
