"""Shows a Table of results, and copies it so that it pastes into Word or a spreadsheet."""

import csv
import html
import io
import re
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QMimeData,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from bayesdesk.blocks.page import Table
from bayesdesk.gui.results.cell_editors import FIELD, CellEditors
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language.printable import isolated

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SLACK = 9  # pixels by which a column can be narrowed before its text is cut
_MOST_SPARE = 5  # ems by which a column can be widened before its row is hard to follow
_MOST_ROWS_AS_TABLE = 2500  # more would make the window wait, and text serves a spreadsheet
# With a leading zero it is a label, such as patient 007.
_NUMBER = re.compile(
    r"[−-]?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d{0,14})(?P<decimals>\.\d+)?%?", re.ASCII
)


def copy_cells(lines: list[list[str]], headed: bool = False) -> None:
    """As a real table, for Word and Excel, and as tabbed text for everything else."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_plain, c) for c in lines)
    data = QMimeData()
    data.setText(text.getvalue())
    if len(lines) <= _MOST_ROWS_AS_TABLE:
        table = '<meta charset="utf-8"><table border="1" style="border-collapse:collapse">'
        for row, line in enumerate(lines):
            cells = (_html(cell, headed and not row, not i) for i, cell in enumerate(line))
            table += f"<tr>{''.join(cells)}</tr>"
        data.setHtml(f"{table}</table>")
    QApplication.clipboard().setMimeData(data)


def _plain(cell: str) -> str:
    """A spreadsheet would take a leading = + - or @ as a formula, so such text gets a quote."""
    if _NUMBER.fullmatch(cell):
        return cell.replace("−", "-")  # to a spreadsheet, a true minus sign is not one
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _html(cell: str, heading: bool, first: bool) -> str:
    """Excel (x:num, mso-) and LibreOffice (sdval, sdnum) are told what is a number and what is
    text. Left to guess, they make dates of ranges and misread decimal points by their locale."""
    tag, side = "th" if heading else "td", "left" if first else "right"
    if number := _NUMBER.fullmatch(cell):
        value = _plain(cell).rstrip("%").replace(",", "") + "e-2" * cell.endswith("%")
        form = "0" + re.sub(r"\d", "0", number["decimals"] or "") + "%" * cell.endswith("%")
        given = f' x:num="{float(value)!r}" sdval="{float(value)!r}"'
    else:
        form, given = "@", ""
    style = f"padding:2px 6px;mso-number-format:'{form}'"
    given += f' align="{side}" style="{style}" sdnum="1033;1033;{form}"'
    return f"<{tag}{given}>{html.escape(cell)}</{tag}>"


class _ResultModel(QAbstractTableModel):
    typed = Signal(object, object)
    table = Table((), ())

    def _side(self, column: int) -> Qt.AlignmentFlag:
        """Numbers go on the right, except in a table of ticks and choices, or of sentences."""
        is_form = any(field.form in ("choice", "tick") for field in self.table.fields.values())
        is_prose = any(cell.endswith(".") for row in self.table.rows[:1] for cell in row)
        return LEFT if is_form or is_prose or not column else RIGHT

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.data(FIELD) is not None and index.data(FIELD).form != "tick"
        return (
            super().flags(index) | Qt.ItemFlag.ItemIsEditable if editable else super().flags(index)
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if index.data(FIELD).form in ("choice", "tick") or value != index.data(Role.EditRole):
            self.typed.emit(index.data(FIELD), value)
        return True

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        table = self.table
        if role in (Role.DisplayRole, Role.EditRole, Role.ForegroundRole):
            text, field = table.rows[index.row()][index.column()], self.data(index, FIELD)
            is_empty = bool(field and field.placeholder and not text)
            if role == Role.ForegroundRole:
                return QColor(theme.colours.muted) if is_empty else None
            if is_empty and role == Role.DisplayRole:
                return field.placeholder
            return text if (index.row(), index.column()) in table.fields else isolated(text)
        if role == FIELD:
            return table.fields.get((index.row(), index.column()))
        if role == Role.BackgroundRole and (index.row(), index.column()) in table.fields:
            return QColor(theme.colours.window)
        if role == Role.TextAlignmentRole:
            return self._side(index.column())
        if role == Role.FontRole and index.row() == table.chosen:
            font = QFont()
            font.setWeight(QFont.Weight.DemiBold)
            return font
        if role == Role.ToolTipRole:
            return basic.tooltip(table.help[index.row()] if table.help else index.data())
        if role == Role.StatusTipRole and table.help:
            return table.help[index.row()]
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.table.headings):
            if role == Role.DisplayRole:
                return isolated(self.table.headings[section])
            if role == Role.TextAlignmentRole:
                return self._side(section)
        return None


class ResultTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _ResultModel(self)
        self.typed = self._model.typed  # a Field, and the text or choice for it
        self._widths: list[int] = []
        self.setModel(self._model)
        self._plain, self._editors = self.itemDelegate(), CellEditors(self)
        self.clicked.connect(self._work)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(theme.em(1) + theme.GAP)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def wanted_width(self) -> int:
        return sum(self._widths) + theme.WIDE

    @property
    def least_width(self) -> int:
        """With the names cut short, but no number hidden."""
        return sum(width - _SLACK for width in [theme.em(5), *self._widths[1:]]) + theme.WIDE

    def height_for(self, rows: int) -> int:
        heading = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        return heading + rows * self.verticalHeader().defaultSectionSize()

    def show_table(self, table: Table) -> None:
        if table == self.table:
            return
        model, shape = self._model, (len(table.rows), table.headings)
        old = self.table
        if old.fields and shape == (len(old.rows) + 1, old.headings):  # she is typing a new row
            model.beginInsertRows(ROOT, len(old.rows), len(old.rows))
            model.table = replace(old, rows=(*old.rows, table.rows[-1]), help=table.help)
            model.endInsertRows()
        if shape == (len(self.table.rows), self.table.headings):  # keep her place in it
            old, model.table = model.table, table
            same_look = (old.chosen, old.fields) == (table.chosen, table.fields)
            for row, (was, now) in enumerate(zip(old.rows, table.rows, strict=True)):
                if was != now or not same_look:  # a drag often changes one row of many
                    model.dataChanged.emit(model.index(row, 0), model.index(row, len(now) - 1))
        else:
            model.beginResetModel()
            model.table = table
            model.endResetModel()
        self.setItemDelegate(self._editors if table.fields else self._plain)  # it paints faster
        self.setShowGrid(bool(table.fields))
        self.setAlternatingRowColors(not table.fields)
        self.setTabKeyNavigation(bool(table.fields))
        bold = self.font()
        bold.setWeight(QFont.Weight.DemiBold)
        measure = QFontMetrics(bold).horizontalAdvance
        columns = zip(table.headings, *table.rows[:200], strict=True)
        self._widths = [measure(max(cells, key=len)) + theme.SECTION + 4 for cells in columns]
        for column in {c for (_, c), field in table.fields.items() if field.form == "choice"}:
            self._widths[column] += theme.em(1)  # for the arrow
        for (_, column), field in table.fields.items():
            self._widths[column] = max(
                self._widths[column], measure(field.placeholder) + theme.SECTION
            )
        self._widths = [max(width, theme.em(4)) for width in self._widths]
        self._widths[0] = min(self._widths[0], theme.em(16))
        self._share_width()

    def _share_width(self) -> None:
        """Spare room is shared out. If there is too little, the gaps close up, and then the names
        give way, not the numbers."""
        spare, count = self.viewport().width() - sum(self._widths), max(len(self._widths), 1)
        each = min(max(spare // count, -_SLACK), theme.em(_MOST_SPARE))
        for index, width in enumerate(self._widths):
            lacking = 0 if index else min(spare - each * count, 0)
            self.setColumnWidth(index, max(width + each + lacking, theme.em(4) - _SLACK))

    def sizeHint(self) -> QSize:
        return self.minimumSize()  # it takes whatever room is left

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return) and self.currentIndex().data(
            FIELD
        ):
            self._work(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _work(self, index: Index) -> None:
        """Tick a cell, or open it."""
        field = index.data(FIELD)
        if field and field.form == "tick":
            self._model.setData(index, index.data() != "yes")
        elif field and self.state() != self.State.EditingState:
            self.edit(index)

    def copy(self) -> None:
        copy_cells([list(line) for line in (self.table.headings, *self.table.rows)], headed=True)
