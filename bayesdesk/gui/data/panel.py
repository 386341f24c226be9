"""The data table, and everything that can be done to its rows."""

import datetime
import re
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from bayesdesk.analysis import rows as row_tools
from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.blocks.fields import Column, QuickAdd
from bayesdesk.document.document import Document
from bayesdesk.errors import InputError
from bayesdesk.gui.data.model import DataModel
from bayesdesk.gui.data.table import DataTable
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.language import reading

_MOST_TYPED = 1000  # cells of a pasted column; more are imported, which does not block the window


class DataPanel(basic.Card):
    import_wanted = Signal()
    rows_pasted = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.model = DataModel(document, self)
        self.table = DataTable(self.model)
        self.message = basic.label(style="error", wrap=True)
        self.message.hide()
        self.model.drafts_changed.connect(self._show_drafts)
        document.finish_typing.connect(self.table.finish_typing)

        action = partial(basic.action, self)
        self.show_table = action(
            "Show the &Table", lambda: None, "Ctrl+D", help="Every row of data"
        )
        self.show_table.setCheckable(True)
        self.paste = action(
            "&Paste Rows", self._paste, "", "paste", "Paste rows from a spreadsheet"
        )
        self.import_data = action(
            "&Import Data…", self.import_wanted.emit, "", "import", "Import a spreadsheet"
        )
        self.move_up = action(
            "Move &Up", partial(self._move, -1), "Alt+Up", "up", "Move the row up"
        )
        self.move_down = action(
            "Move &Down", partial(self._move, 1), "Alt+Down", "down", "Move the row down"
        )
        self.leave_out = action(
            "&Leave Out or Include",
            self._leave_out,
            "Ctrl+L",
            "",
            "Keep the row, but do not count it",
        )
        self.delete = action("D&elete Rows", self._delete, "", "trash", "Delete the selected rows")
        self.sort = action("&Sort by Date", self._sort)
        self.convert = action(
            "Treat as &Running Totals", self._convert, "", "",
            "The counts typed as new are really totals so far: work out what each row added",
        )  # fmt: skip
        self.table.delete_wanted.connect(self._delete)
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.menu = QMenu("&Data", self)
        self._quick_end = self.menu.addSeparator()
        self.menu.addActions(
            [
                self.show_table,
                self.import_data,
                self.paste,
                self.move_up,
                self.move_down,
                self.leave_out,
                self.delete,
            ]
        )
        self.menu.addSeparator()
        self.menu.addActions([self.sort, self.convert])
        self.columns = QMenu("&Columns", self)
        self.columns.aboutToShow.connect(self._offer_columns)
        self.menu.addMenu(self.columns)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(
            lambda at: self.menu.popup(self.table.viewport().mapToGlobal(at))
        )
        self._quick_adds: list[QuickAdd] = []
        self.quick_actions: list[QAction] = []
        self._quick_row = basic.row(gap=0)

        rows = QMenu(self)
        rows.addActions([self.paste, self.move_up, self.move_down, self.leave_out, self.delete])
        rows.addActions([rows.addSeparator(), self.sort, self.convert])
        self.import_data.setIconText("Import…")
        self.done = basic.link("Hide the table", "Put the table away.", self.show_table.toggle)
        tools = (
            basic.tool_button(self.import_data, with_text=True),
            _drop_down("Rows", "Paste, move, sort, leave out or delete rows", rows),
            _drop_down("Columns", "Show dates, missing patients or running totals", self.columns),
            self.done,
        )
        top = basic.row(basic.label("DATA", "heading"), None, self._quick_row, *tools)
        layout = basic.column(top, self.table, self.message, gap=theme.TIGHT)
        layout.setContentsMargins(theme.WIDE, theme.GAP, theme.WIDE, theme.GAP)
        self.setLayout(layout)

    def refresh(self) -> None:
        moment = self._document.analysis.view.moment
        quick_adds = self._document.kind.capability(EditsRows).quick_adds()
        if quick_adds != self._quick_adds:
            self._offer(quick_adds)
        self.model.refresh()
        if moment:
            self.table.scrollTo(self.model.index(min(moment, len(self.model.rows)) - 1, 0))
        self._enable()

    def _offer(self, quick_adds: list[QuickAdd]) -> None:
        basic.clear(self._quick_row)
        for old in self.quick_actions:
            self.menu.removeAction(old)
            old.deleteLater()
        self._quick_adds, self.quick_actions = quick_adds, []
        for quick in quick_adds:
            text, add = basic.literal(quick.help), partial(self._add_one, quick)
            made = basic.action(self, text, add, quick.key, "plus", quick.help)
            made.setIconText(basic.literal(quick.label))
            self.quick_actions.append(made)
            self.menu.insertAction(self._quick_end, made)
            if quick.label:
                self._quick_row.addWidget(basic.tool_button(made, with_text=True))
        if quick_adds and not quick_adds[0].label:  # too many for a button each
            button = basic.menu_button("One patient", "Add one patient as a new row")
            button.addActions(self.quick_actions)
            self._quick_row.addWidget(button)

    def _offer_columns(self) -> None:
        self.columns.clear()
        used = self.table.used_extras()
        for name in dict.fromkeys(each.extra for each in self.model.headings if each.extra):
            offered = self.columns.addAction(name)
            offered.setCheckable(True)
            offered.setChecked(name in self.table.extras)
            offered.setEnabled(name not in used)  # what is there is never hidden
            offered.toggled.connect(partial(self.table.show_extra, name))

    def _chosen(self) -> list[int]:
        return [row for row in self.table.selected_rows() if row < len(self.model.rows)]

    def _enable(self) -> None:
        ranges, count = self.table.selected_ranges(), len(self.model.rows)
        first = min((each.top() for each in ranges), default=count)
        last = max((each.bottom() for each in ranges), default=count)
        self.move_up.setEnabled(0 < first < count)
        self.move_down.setEnabled(last < count - 1)
        self.leave_out.setEnabled(first < count)
        self.delete.setEnabled(first < count or bool(self.model.drafts))
        self.sort.setEnabled(count > 1)
        self.convert.setEnabled(count > 1 and any(h.so_far for h in self.model.headings))

    def _show_drafts(self) -> None:
        message, style = self.model.draft_message()
        basic.restyle(self.message, "class", style)
        basic.show_text(self.message, message)

    def _set_rows(self, label: str, rows: row_tools.Rows) -> None:
        try:
            self._document.edit_at(label, ("data",), rows)
        except InputError as error:
            self._refuse(error)

    def _refuse(self, error: InputError) -> None:
        where = f"Row {int(error.place[1]) + 1:,}: " if len(error.place) > 1 else ""
        basic.ask(self, "The data were not changed.", where + error.message)

    def _rows(self) -> row_tools.Rows:
        self._document.finish_typing.emit()
        return self._document.analysis.data

    def _add_one(self, quick: QuickAdd) -> None:
        rows = self._rows()
        dated = rows and rows[-1].date  # keep a dated table dated
        row = replace(quick.row, date=datetime.date.today().isoformat()) if dated else quick.row
        self._set_rows("Add Patient", (*rows, row))
        self.table.start_new_row()

    def _paste(self) -> None:
        self.paste_text(QApplication.clipboard().text())

    def paste_text(self, text: str) -> None:
        """Whole rows are added at the end. One column is typed in from the current cell down."""
        self._document.finish_typing.emit()
        cells, index = text.strip("\r\n").splitlines(), self.table.currentIndex()
        if (
            self.table.isVisible()
            and index.isValid()
            and _fits_column(cells, self.model.headings[index.column()].column)
        ):
            self.model.type_in(index.row(), index.column(), cells)
        else:
            self.rows_pasted.emit(text)

    def _move(self, by: int) -> None:
        rows, chosen, column = self._rows(), self._chosen(), self.table.currentIndex().column()
        self._set_rows("Move Rows", row_tools.moved(rows, chosen, by))
        self.table.setCurrentIndex(self.model.index(chosen[0] + by, column))
        selection = QItemSelection()
        for row in chosen:
            selection.select(*[self.model.index(row + by, column)] * 2)
        self.table.selectionModel().select(
            selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def _leave_out(self) -> None:
        changed, chosen = list(self._rows()), self._chosen()
        include = not any(changed[index].included for index in chosen)
        for index in chosen:
            changed[index] = replace(changed[index], included=include)
        self._set_rows("Include Rows" if include else "Leave Out Rows", tuple(changed))

    def _delete(self) -> None:
        rows, chosen = self._rows(), set(self._chosen())
        self.model.discard_drafts(self.table.selected_rows())
        self._set_rows("Delete Rows", tuple(row for i, row in enumerate(rows) if i not in chosen))

    def _sort(self) -> None:
        self._set_rows("Sort by Date", row_tools.sorted_by_date(self._rows()))

    def _convert(self) -> None:
        try:
            rows = row_tools.from_running_totals(self._rows(), self._document.kind.columns())
        except InputError as error:
            self._refuse(error)
        else:
            self._set_rows("Treat as Running Totals", rows)


def _drop_down(text: str, help: str, menu: QMenu) -> QToolButton:
    button = basic.menu_button(text, help)
    button.setIcon(theme.icon("down"))
    button.setMenu(menu)
    return button


def _fits_column(cells: list[str], column: Column) -> bool:
    """Whether pasted lines are entries for this column, and not rows or patients to import."""
    if not 0 < len(cells) <= _MOST_TYPED or any("\t" in cell for cell in cells):
        return False
    if not column.is_numeric:
        return not any(re.search(r"[,;]\d|\d[,;] ?\d+$", cell) for cell in cells)
    if len(cells) == 1:  # a comma separates columns, unless the cell can hold it
        is_whole = reading.is_number(cells[0]) and (
            column.form != "count" or cells[0][-4:-3] == ","
        )
        return is_whole or column.form == "numbers" or not re.search(r"[,;/(±]", cells[0])
    filled = [cell for cell in cells if cell.strip()]
    # A column of 0 and 1 may be the outcomes of patients, so the importer asks.
    outcomes = column.required and len(cells) > 4 and set(filled) <= {"0", "1"}
    return not outcomes and all(reading.is_number(cell) and "," not in cell for cell in filled)
