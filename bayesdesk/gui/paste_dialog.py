"""Asks what pasted columns are, and reads the totals back before anything changes."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTableWidget, QTableWidgetItem, QWidget

from bayesdesk.analyses import rows as row_tools
from bayesdesk.analyses.checking import check
from bayesdesk.analyses.kind import Kind
from bayesdesk.display.fields import Column
from bayesdesk.display.reading import AmbiguousDate
from bayesdesk.errors import InputError
from bayesdesk.gui import theme, widgets
from bayesdesk.importing import pasted

_PREVIEW_ROWS = 50
Button = QDialogButtonBox.StandardButton


def rows_from_paste(parent: QWidget, text: str, kind: Kind[Any]) -> row_tools.Rows:
    """The rows to add: none if the text is no use or she cancels."""
    try:
        grid = pasted.split(text)
    except InputError as error:
        widgets.ask(parent, "Nothing was pasted.", error.message)
        return ()
    roles, sure = pasted.propose(grid, kind.all_columns())
    dialog = PasteDialog(parent, grid, roles, kind)
    rows = dialog.rows
    if not (sure and rows and not grid.skipped and not row_tools.never_fall(rows, kind.columns())):
        rows = dialog.rows if dialog.exec() else ()
    dialog.deleteLater()
    return rows


class PasteDialog(QDialog):
    def __init__(
        self, parent: QWidget, grid: pasted.Grid, roles: list[Column | None], kind: Kind[Any]
    ) -> None:
        super().__init__(parent)
        self._grid, self._kind = grid, kind
        self.rows: row_tools.Rows = ()
        self.setWindowTitle("Paste rows")
        preview = QTableWidget(min(len(grid.lines), _PREVIEW_ROWS) + 1, len(roles))
        preview.setAccessibleName("Pasted text")
        preview.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        preview.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        preview.setTabKeyNavigation(False)
        preview.verticalHeader().hide()
        preview.verticalHeader().setDefaultSectionSize(theme.em(1) + theme.GAP)
        preview.setRowHeight(0, theme.em(2))
        preview.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        preview.horizontalHeader().setDefaultSectionSize(theme.em(7.5))
        names = [header or f"Column {index + 1}" for index, header in enumerate(grid.headers)]
        preview.setHorizontalHeaderLabels(names)
        choices = [(None, "Ignore"), *((column, column.title) for column in kind.all_columns())]
        self.roles = [widgets.Choice(f"Use of {name}") for name in names]
        for index, choice in enumerate(self.roles):
            choice.offer(choices, roles[index])
            preview.setCellWidget(0, index, choice)
            for row, line in enumerate(grid.lines[:_PREVIEW_ROWS], 1):
                preview.setItem(row, index, QTableWidgetItem(line[index]))
        self.counts = widgets.Choice("The counts are")
        self.counts.offer(
            [(False, "New counts in each row"), (True, "Running totals, so far")], False
        )
        self.dates = widgets.Choice("The dates are")
        self.dates.offer(
            [(None, "Day or month first?"), (True, "Day first"), (False, "Month first")], None
        )
        self.dates.hide()
        for choice in (*self.roles, self.counts, self.dates):
            choice.picked.connect(self._read)
        self.read_back = widgets.label(wrap=True)
        skipped = widgets.label(style="small", wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Add Rows")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        heading = widgets.label("Say what each column holds", "large")
        options = widgets.row(self.counts, self.dates, None)
        self.setLayout(
            widgets.column(
                heading,
                preview,
                options,
                self.read_back,
                skipped,
                self.buttons,
                margin=theme.SECTION,
            )
        )
        lines = "; ".join(f"“{line[:60]}”" for line in grid.skipped[:5])
        widgets.show_text(skipped, f"Not taken as data: {lines}." if lines else "")
        self.resize(theme.em(min(max(7.5 * len(roles) + 4, 36), 70)), theme.em(28))
        self._read()

    def _read(self) -> None:
        kind, self.rows = self._kind, ()
        before = kind.analysis.data
        try:
            roles = [choice.value for choice in self.roles]
            rows = tuple(pasted.read_rows(self._grid, roles, kind, self.dates.value))
            rising = rows and row_tools.never_fall(rows, kind.columns())
            if self.counts.value:
                rows = row_tools.from_running_totals(rows, kind.columns(), before)
            check(type(kind)(replace(kind.analysis, data=before + rows)), kind.analysis)
            alone = type(kind)(replace(kind.analysis, data=rows))
            size = f"{len(rows):,} {'row' if len(rows) == 1 else 'rows'}"
            text = f"{size} to add: {alone.read_back(0, len(rows))}."
            if rising and not self.counts.value:
                text += " The counts never fall: check that they are not running totals."
            self.rows = rows
        except InputError as error:
            where = (
                f"Pasted row {int(error.place[1]) - len(before) + 1}: "
                if len(error.place) > 1
                else ""
            )
            text = where + error.message
            if isinstance(error, AmbiguousDate):
                self.dates.show()
                text = "These dates could have the day or the month first. Choose which."
        widgets.restyle(self.read_back, "class", "body" if self.rows else "caution")
        self.read_back.setText(text)
        self.buttons.button(Button.Ok).setEnabled(bool(self.rows))
