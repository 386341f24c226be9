"""The list in the import dialog in which she ticks the predictors."""

from PySide6.QtCore import QEvent, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QPushButton, QTableWidget, QTableWidgetItem, QWidget

from bayesdesk.gui.results.table import RIGHT, Index
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.roles import PREDICTOR

Flag, Tick = Qt.ItemFlag, Qt.CheckState
Selecting = QItemSelectionModel.SelectionFlag
_HELP = "Select several with Shift or Ctrl, and tick one of them or press Space."


class _List(QTableWidget):
    toggled = Signal(int)  # a line

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggled.emit(self.currentRow())
        else:
            super().keyPressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A plain click on a name ticks it, as one on its box does."""
        item = self.itemAt(event.position().toPoint())
        before = item.checkState() if item else None
        super().mouseReleaseEvent(event)
        is_plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        on_name = item and item.column() == 0 and item.checkState() == before
        if item and on_name and is_plain and len(self.selectionModel().selectedRows()) == 1:
            self.toggled.emit(item.row())

    def selectionCommand(self, index: Index, event: QEvent | None = None) -> Selecting:
        """A click on the tick box of a selected line keeps the selection, and ticks all of it."""
        on_box = isinstance(event, QMouseEvent) and event.position().x() < theme.em(1.5)
        if on_box and self.selectionModel().isSelected(index):
            return Selecting.NoUpdate
        return super().selectionCommand(index, event)


class Predictors(QWidget):
    picked = Signal(object)  # the indexes of the columns, as a set
    pointed = Signal(int)  # at this column

    def __init__(self) -> None:
        super().__init__()
        self._chosen: set[int] = set()
        self._suitable: set[int] = set()
        self._open: set[int] = set()  # the columns that have no other role
        self.heading, self.list = basic.label(style="heading"), _List(0, 2)
        self.all, self.none = QPushButton("All"), QPushButton("None")
        basic.explain(self.all, "All", "Tick every column that suits as a predictor.")
        basic.explain(self.none, "None", "Untick every predictor.")
        self.all.clicked.connect(lambda: self.picked.emit(self._chosen | self._suitable))
        self.none.clicked.connect(lambda: self.picked.emit(set()))
        for button in (self.all, self.none):
            button.setAutoDefault(False)
        self._set_up_list()
        hint = basic.label("Click to tick. Shift selects a range.", "muted", wrap=True)
        card = basic.Card()
        card.setLayout(basic.column(self.list, margin=theme.TIGHT))
        top = basic.row(self.heading, None, self.all, self.none, gap=theme.TIGHT)
        self.setLayout(basic.column(top, card, hint, gap=theme.TIGHT))
        self.setFixedWidth(theme.em(17))

    def _set_up_list(self) -> None:
        view = self.list
        view.setAccessibleName("Predictors")
        view.setAccessibleDescription(_HELP)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        across, down = view.horizontalHeader(), view.verticalHeader()
        across.hide()
        across.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        down.hide()
        down.setMinimumSectionSize(1)
        down.setDefaultSectionSize(theme.em(1) + theme.GAP)
        queued = Qt.ConnectionType.QueuedConnection  # the answer rewrites the item that was clicked
        view.itemChanged.connect(lambda item: view.toggled.emit(item.row()))
        view.toggled.connect(self._toggle, queued)
        view.currentCellChanged.connect(lambda line, *_: self.pointed.emit(line))

    def show_reading(self, reading: SheetReading) -> None:
        table, roles = reading.table, reading.roles
        are_offered = roles is not None and PREDICTOR in roles.uses()
        self.setVisible(are_offered)
        if not (table and roles and are_offered):
            return
        self._chosen = set(roles.predictors.values())
        self._open = set(range(len(table.headers))) - set(roles.found.values()) | self._chosen
        self._suitable = self._open - roles.unsuitable.keys()
        self.heading.setText(f"PREDICTORS: {len(self._chosen)}")
        self.list.blockSignals(True)
        self.list.setRowCount(len(table.headers))
        for index in range(len(table.headers)):
            if index in self._chosen:
                note = reading.report.how.get(index, "")
            elif index in self._open:
                note = roles.unsuitable.get(index, "")
            else:
                note = roles.uses()[roles.use_of(index)].lower()
            self._show_line(index, table.title(index), note)
        self.list.blockSignals(False)

    def _show_line(self, index: int, title: str, note: str) -> None:
        for column, text in enumerate((title, note)):
            if (item := self.list.item(index, column)) is None:
                self.list.setItem(index, column, item := QTableWidgetItem())
            item.setText(text)
            item.setToolTip(basic.tooltip(f"{title}: {note}" if note else title))
            item.setFlags(Flag.ItemIsEnabled | Flag.ItemIsSelectable)
            is_plain = not column and index in self._suitable | self._chosen
            item.setForeground(QColor(theme.colours.text if is_plain else theme.colours.muted))
            if column:
                item.setTextAlignment(RIGHT)
            else:
                item.setCheckState(Tick.Checked if index in self._chosen else Tick.Unchecked)
                if index in self._open:
                    item.setFlags(item.flags() | Flag.ItemIsUserCheckable)

    def _toggle(self, line: int) -> None:
        """With the others that are selected. A range passes over those that do not suit."""
        selected = {index.row() for index in self.list.selectionModel().selectedRows()}
        lines = selected if line in selected and len(selected) > 1 else {line}
        wanted = lines & (self._suitable if len(lines) > 1 else self._open)
        if line in self._chosen or wanted <= self._chosen:
            self.picked.emit(self._chosen - lines)
        else:
            self.picked.emit(self._chosen | wanted)
