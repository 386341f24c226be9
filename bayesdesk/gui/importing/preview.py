"""The sheet as it is being read: a role above each column, and a tick beside each row."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from bayesdesk.gui.results.table import LEFT, RIGHT, ROOT, Index, Role
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.importing.lines import BadRow
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import Question
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import is_number

MOST_COLUMNS = 300  # each has a widget; the command line reaches the rest


class _Model(QAbstractTableModel):
    ticked = Signal(int, bool)  # the row's number, and whether it is wanted

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.reading: SheetReading | None = None
        self.width = 0
        self.used: set[int] = set()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.reading.sheet.lines) if self.reading else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.width

    def _can_tick(self, index: Index) -> bool:
        reading, number = self.reading, index.row() + 1
        if index.column() or not (reading and reading.table) or number <= reading.table.header_row:
            return False
        skipped = str(number) in reading.report.choices.all("skip")
        return skipped or number not in reading.report.left_out

    def flags(self, index: Index) -> Qt.ItemFlag:
        plain = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return plain | Qt.ItemFlag.ItemIsUserCheckable if self._can_tick(index) else plain

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        reading, number, colours = self.reading, index.row() + 1, theme.colours
        assert reading is not None
        reason = reading.report.left_out.get(number)
        is_header = bool(reading.table and number == reading.table.header_row)
        if role == Role.DisplayRole:
            line = reading.sheet.lines[index.row()]
            text = line[index.column()] if index.column() < len(line) else ""
            from_workbook = not reading.sheet.separator and is_number(text.rstrip("%"))
            return text.replace("·", ".") if from_workbook else words.brief(text, 200)
        if role == Role.CheckStateRole and self._can_tick(index):
            return Qt.CheckState.Unchecked if reason else Qt.CheckState.Checked
        if role == Role.ToolTipRole and is_header and reading.sheet.descriptions:
            return basic.tooltip(reading.sheet.descriptions[index.column()] or index.data())
        if role == Role.ToolTipRole:
            return basic.tooltip(f"Left out: {reason}" if reason else index.data())
        if role == Role.FontRole and (reason or is_header):
            font = QFont()
            font.setStrikeOut(bool(reason))
            font.setWeight(QFont.Weight.DemiBold if is_header else QFont.Weight.Normal)
            return font
        if role == Role.ForegroundRole and (reason or index.column() not in self.used):
            return QColor(colours.neutral if reason else colours.muted)
        if role == Role.BackgroundRole:
            if isinstance(reading.problem, Question) and number in reading.problem.rows:
                is_bad = isinstance(reading.problem, BadRow)
                return QColor(colours.error_tint if is_bad else colours.caution_tint)
            if index.column() in self.used and not reason:
                return QColor(colours.window)
        return LEFT if role == Role.TextAlignmentRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.ticked.emit(index.row() + 1, Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return {Role.DisplayRole: str(section + 1), Role.TextAlignmentRole: RIGHT}.get(role)  # type: ignore[call-overload]
        return None


class _Header(QHeaderView):
    """Holds the drop-down lists, with each column's header and how it was read beneath them."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.captions: list[tuple[str, str]] = []

    def sizeHint(self) -> QSize:
        return QSize(0, theme.em(3) + 3 * theme.GAP)

    def paintSection(self, painter: QPainter, box: QRect, section: int) -> None:
        painter.fillRect(box, QColor(theme.colours.surface))
        painter.setPen(QColor(theme.colours.edge))
        painter.drawLine(box.bottomLeft(), box.bottomRight())
        title, how = self.captions[section]
        for text, top, colour in (
            (title, box.top() + 2, theme.colours.text),
            (how, box.bottom() - theme.em(1) - 3, theme.colours.muted),
        ):
            room = QRect(box.left() + theme.TIGHT, top, box.width() - theme.GAP, theme.em(1))
            painter.setPen(QColor(colour))
            elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, LEFT, elided)


class Preview(QTableView):
    role_picked = Signal(int, str)  # the column, and its role or ""

    def __init__(self) -> None:
        super().__init__()
        self._model, self._header = _Model(self), _Header()
        self.ticked = self._model.ticked
        self.roles: list[basic.Choice] = []
        self.setAccessibleName("Preview")
        self.setAccessibleDescription("Untick a row to leave it out.")
        self.setHorizontalHeader(self._header)
        self.setModel(self._model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(theme.em(1) + theme.GAP)
        self._header.sectionResized.connect(self._place_roles)

    def show_reading(self, reading: SheetReading) -> None:
        table, roles, model = reading.table, reading.roles, self._model
        width = len(table.headers) if table else max(map(len, reading.sheet.lines[:50]))
        width = min(width, MOST_COLUMNS)
        titles = [table.title(index) if table else "" for index in range(width)]
        self._header.captions = [(t, reading.report.how.get(i, "")) for i, t in enumerate(titles)]
        is_new = (
            not model.reading or model.reading.sheet is not reading.sheet or width != model.width
        )
        found = roles.found if roles else {}
        if is_new:
            model.beginResetModel()
        model.reading, model.width, model.used = reading, width, set(found.values())
        if is_new:
            model.endResetModel()
            self._make_roles(width)
        choices = [("", "Not used"), *(roles.uses().items() if roles else ())]
        for index, choice in enumerate(self.roles):
            choice.offer(choices, roles.use_of(index) if roles else "")
            choice.setEnabled(roles is not None)
            choice.setAccessibleName(f"Use of {titles[index]}")
            choice.view().setMinimumWidth(choice.sizeHint().width())
            basic.restyle(choice, "class", "" if choice.value else "unused")
            texts = [*self._header.captions[index], *(table.sample(index)[:12] if table else ())]
            needed = self.fontMetrics().horizontalAdvance(choice.currentText()) + theme.em(2.4)
            shown = max(self.fontMetrics().horizontalAdvance(text[:40]) for text in texts)
            shown += theme.em(1.5 if index else 3)  # the first column has the ticks
            wanted = max(needed, min(shown, theme.em(13)), theme.em(7))
            self.setColumnWidth(index, wanted if is_new else max(wanted, self.columnWidth(index)))
        self._place_roles()
        self.viewport().update()
        self._header.viewport().update()
        if isinstance(reading.problem, Question) and reading.problem.rows:
            row = reading.problem.rows[0] - 1
            self.scrollTo(model.index(row, 0), QTableView.ScrollHint.PositionAtCenter)

    def forget(self) -> None:
        self._model.beginResetModel()
        self._model.reading, self._model.width = None, 0
        self._model.endResetModel()

    def _make_roles(self, width: int) -> None:
        while len(self.roles) > width:
            gone = self.roles.pop()
            gone.hide()
            gone.deleteLater()
        for index in range(len(self.roles), width):
            choice = basic.Choice("Use", "What this column holds. Unused ones are not stored.")
            choice.setParent(self._header.viewport())
            choice.picked.connect(lambda role, index=index: self.role_picked.emit(index, role))
            choice.installEventFilter(self)
            choice.show()
            self.roles.append(choice)

    def eventFilter(self, watched: Any, event: Any) -> bool:
        if event.type() == event.Type.FocusIn and watched in self.roles:  # Tab reaches them all
            self.show_column(self.roles.index(watched))
        return super().eventFilter(watched, event)

    def show_column(self, index: int) -> None:
        self.scrollTo(self._model.index(max(self.rowAt(0), 0), index))

    def _place_roles(self) -> None:
        for index, choice in enumerate(self.roles):
            left, width = self._header.sectionViewportPosition(index), self.columnWidth(index)
            top, height = theme.em(1) + theme.TIGHT + 2, theme.em(1) + theme.GAP + 2
            choice.setFixedSize(max(width - theme.TIGHT, 1), height)
            choice.move(left, top)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._place_roles()
