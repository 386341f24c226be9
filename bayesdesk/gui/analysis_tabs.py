"""One tab for each analysis in the project."""

from functools import cache

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QInputDialog, QSizePolicy, QStatusBar, QTabBar, QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.kinds import kind_named, kind_of
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import capitalised
from bayesdesk.project.values import Analysis


class _Status(QStatusBar):
    """A message that the tabs leave too little room for ends in "…"."""

    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.messageChanged.connect(lambda: self.update())  # Qt repaints all but the right end

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.rect().adjusted(theme.GAP, 0, 0, 0)
        text = basic.elided(self.currentMessage(), room.width())
        painter = QPainter(self)
        painter.setPen(QColor(theme.colours.muted))
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)
        painter.end()


class AnalysisTabs(QWidget):
    start_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._titles: list[str] = []
        self.bar = QTabBar(drawBase=False, expanding=False, elideMode=Qt.TextElideMode.ElideRight)
        self.bar.setProperty("class", "analyses")
        self.bar.setAccessibleName("Analyses")
        self.bar.currentChanged.connect(self._choose)
        self.new = basic.action(self, "&New Analysis…", self.start_wanted.emit, "Ctrl+T", "plus")
        self.rename = basic.action(self, "&Rename Analysis…", self._rename)
        self.duplicate = basic.action(self, "D&uplicate Analysis", self._duplicate)
        self.remove = basic.action(
            self, "&Delete Analysis", lambda: document.remove_analysis(document.project.current)
        )
        self.next = basic.action(self, "Ne&xt Analysis", lambda: self._step(1), "Ctrl+PgDown")
        self.previous = basic.action(
            self, "Pre&vious Analysis", lambda: self._step(-1), "Ctrl+PgUp"
        )
        self.bar.tabBarDoubleClicked.connect(lambda _: self.rename.trigger())
        self.bar.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.bar.addActions([self.rename, self.duplicate, self.remove])
        self.status = _Status()
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._row = basic.row(self.bar, basic.tool_button(self.new), self.status, gap=theme.TIGHT)
        self._row.setStretch(2, 1)
        self._row.setContentsMargins(theme.GAP, theme.TIGHT, theme.GAP, 0)
        self.setLayout(self._row)

    def add_button(self, action: QAction, text: str, style: str) -> None:
        """At the right of the row. `style` is a class in style.qss."""
        action.setIconText(text)
        button = basic.tool_button(action, with_text=not action.icon().isNull())
        button.setProperty("class", style)
        self._row.addWidget(button)
        button.setVisible(action.isVisible())
        action.visibleChanged.connect(lambda: button.setVisible(action.isVisible()))

    def refresh(self, starting: bool) -> None:
        """While she is choosing a new question, the start page has a tab of its own."""
        project = self._document.project
        titles = [_title(each) for each in project.analyses]
        titles = [
            f"{title} ({titles[: i + 1].count(title)})" if titles.count(title) > 1 else title
            for i, title in enumerate(titles)
        ]
        titles += ["New analysis"] if starting else []
        self.bar.blockSignals(True)
        if titles != self._titles:
            self._titles = titles
            self.bar.setUsesScrollButtons(len(titles) > 1)  # they would leave a gap after one
            while self.bar.count():
                self.bar.removeTab(0)
            for index, title in enumerate(titles):
                self.bar.addTab(basic.literal(title))
                self.bar.setTabToolTip(index, basic.tooltip(f"{title} (double-click to rename)"))
        self.bar.setCurrentIndex(len(titles) - 1 if starting else project.current)
        self.bar.blockSignals(False)
        self.setVisible(bool(project.analyses))

    def _choose(self, index: int) -> None:
        if index < len(self._document.project.analyses):
            self._document.select(index)

    def _step(self, by: int) -> None:
        project = self._document.project
        self._document.select((project.current + by) % len(project.analyses))

    def _rename(self) -> None:
        self._document.finish_typing.emit()
        old = self._document.analysis.title
        title, agreed = QInputDialog.getText(self, "Rename analysis", "Title", text=old)
        if agreed:
            self._document.edit_at("Rename Analysis", ("title",), title.strip())

    def _duplicate(self) -> None:
        self._document.finish_typing.emit()
        analysis = self._document.analysis
        copy = replace(analysis, title=f"{analysis.title} copy".strip())
        self._document.add_analysis(copy, "Duplicate Analysis", checked=True)


def _title(analysis: Analysis) -> str:
    """Until she gives a title, the tab is named for her outcome."""
    subject = getattr(analysis, analysis.subject_option, "").strip()
    if subject and analysis.title == _first_title(str(analysis.__struct_config__.tag)):
        return capitalised(shortened(subject, 30))
    return analysis.title or kind_of(analysis).question


@cache
def _first_title(kind: str) -> str:
    return kind_named(kind).new().title
