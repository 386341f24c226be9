"""The data in the left column: one row as fields in a sentence, or several read back."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QMenu

from bayesdesk.document.document import Document
from bayesdesk.gui.data.panel import DataPanel
from bayesdesk.gui.data.row_sentence import RowSentence
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.input_card import InputCard
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import capitalised, counted

_FEW_FIELDS = 4  # a finished row of more is folded to its words


class DataCard(InputCard):
    wanted = Signal()  # she wants to type here
    finished = Signal()  # she has typed the row

    def __init__(self, document: Document, panel: DataPanel) -> None:
        super().__init__("Data")
        self._document, self._panel, self._model = document, panel, panel.model
        self._gives_way = self._is_open = False
        self.sentence = RowSentence(document, panel.model)
        self.sentence.finished.connect(self.finished)
        self.words = basic.label(wrap=True)
        self.message = basic.label(style="error", wrap=True)
        help = "Every row of data: batches, studies or patients, with labels and dates."
        self.table = basic.link("", help, self._toggle_table)
        self.edit = basic.link("Edit", "Type the data here.", self.wanted.emit)
        self.edit.setAccessibleName("Edit the data")
        help = "Import a spreadsheet. You can also paste rows, or drop a file on the window."
        self.bring_in = basic.link("Import…", help, panel.import_data.trigger)
        self.add_one = basic.link("Add one patient", "Add one patient as a new row.")
        menu = QMenu(self.add_one)
        menu.aboutToShow.connect(lambda: menu.addActions(panel.quick_actions))
        self.add_one.setMenu(menu)
        self.how = basic.label("Press Enter when done", "muted")
        self._links = basic.row(self.bring_in, self.add_one, None, self.how, gap=theme.WIDE)
        self.fill([self.edit, self.table], self.sentence, self.words, self.message, self._links)
        panel.model.drafts_changed.connect(self.refresh)  # it follows every change of the rows
        panel.show_table.toggled.connect(self.refresh)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow_focus)

    @property
    def _is_one_row(self) -> bool:
        model = self._model
        is_plain = all(row.included for row in model.rows[:1]) and not set(model.drafts) - {0}
        return model.one_row_will_do and len(model.rows) <= 1 and is_plain

    def refresh(self) -> None:
        model = self._model
        if self._document.is_empty or not model.is_current:
            return
        rows, is_one_row = len(model.rows), self._is_one_row
        if is_one_row:
            self.sentence.refresh()
            self._is_open |= not rows or bool(model.drafts)
        is_short = len(self.sentence.entries) <= _FEW_FIELDS
        typing = is_one_row and not self._gives_way and (self._is_open or is_short)
        has_table = self._panel.show_table.isChecked()
        more = (
            f"All {rows:,} rows" if rows > 1 else "More rows…" if is_one_row else "Open the table"
        )
        self.table.setText("Hide the table" if has_table else more)
        self.table.setAccessibleName(self.table.text())
        self.edit.setVisible(is_one_row and not typing)
        self.sentence.setVisible(typing)
        self.words.setVisible(not typing)
        self.bring_in.setVisible(not (self._gives_way or has_table or (is_one_row and rows)))
        self.add_one.setVisible(
            not (self._gives_way or is_one_row) and bool(self._panel.quick_actions)
        )
        self.how.setVisible(typing and not rows)
        self._show_message()
        self.present()

    def _follow_focus(self) -> None:
        if self._model.drafts and not self._document.is_empty and self._model.is_current:
            self._show_message()

    def _show_message(self) -> None:
        """She is not asked for the rest of a row while she is typing it."""
        message, style = self._model.draft_message(numbered=not self._is_one_row)
        is_in_table = self.sentence.isHidden() and self._panel.show_table.isChecked()
        is_on_her_way = style == "caution" and self.sentence.is_at_empty_field
        basic.restyle(self.message, "class", style)
        basic.show_text(self.message, "" if is_in_table or is_on_her_way else message)

    def present(self) -> None:
        screen, rows = self._document.screen, len(self._model.rows)
        read_back = screen.data_in_words if screen else ""
        text = f"{capitalised(read_back or counted(rows, 'row'))}." if rows else "None yet."
        self.words.setText(shortened(text, 80 if self._gives_way else 220))
        basic.restyle(self.words, "class", "" if rows else "muted")

    def give_way(self, gives_way: bool) -> None:
        self._gives_way = gives_way
        self.refresh()

    def fold(self) -> None:
        self._is_open = False

    def start_typing(self) -> None:
        self._is_open = True
        self.refresh()
        if self._is_one_row:
            next(iter(self.sentence.entries.values())).setFocus(Qt.FocusReason.TabFocusReason)
        elif self._model.has_own_columns:
            self._panel.show_table.setChecked(True)
            self._panel.table.setFocus()
        else:
            self.bring_in.setFocus()

    def _toggle_table(self) -> None:
        self._panel.show_table.toggle()
        if self._panel.show_table.isChecked():
            self._panel.table.start_new_row()
            self._panel.table.setFocus()
