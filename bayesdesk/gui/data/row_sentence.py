"""The first row of data, typed as a sentence: ECMO [44] of [124] died 35%.

It is another view of the table's model, so drafts, errors and undo are the table's.
"""

import dataclasses
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QWidget

from bayesdesk.blocks.fields import Column
from bayesdesk.document.document import Document
from bayesdesk.errors import Place
from bayesdesk.gui.data.model import DataModel
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry
from bayesdesk.gui.widgets.sentence import fit_to_digits, line_of
from bayesdesk.language.units import share_of
from bayesdesk.project import paths

_DIGITS = {"count": 4, "number": 4, "numbers": 24}  # that a field has room for, at least
_LINE = 19  # ems, in the column at its narrowest


class RowSentence(QWidget):
    finished = Signal()  # she pressed Enter in its last field, and the row counts

    def __init__(self, document: Document, model: DataModel) -> None:
        super().__init__()
        self._document, self._model = document, model
        self._columns: dict[int, Column] = {}
        self._analysis = -1
        self.entries: dict[Place, Entry] = {}
        self.shares: dict[Column, QLabel] = {}
        self._lines = basic.column(gap=theme.TIGHT + 2)
        self.setLayout(self._lines)
        document.finish_typing.connect(self._finish_typing)

    def refresh(self) -> None:
        model, current = self._model, self._document.project.current
        columns = {
            index: heading.column
            for index, heading in enumerate(model.headings)
            if heading.column.is_numeric and not heading.so_far and self._is_wanted(index)
        }
        if columns != self._columns:
            self._build(columns)
        draft = model.drafts.get(0)
        for index, column in columns.items():
            entry, text = self.entries[column.place], model.text(0, index)
            if text != entry.value or current != self._analysis:
                self._show(entry, text)
            basic.restyle(entry, "invalid", draft is not None and draft.place == column.place)
        self._analysis = current
        for column, label in self.shares.items():
            label.setText("" if draft or not model.rows else self._share(column))

    @property
    def is_at_empty_field(self) -> bool:
        """Whether the keyboard is in a field that has yet to be entered."""
        return any(each.hasFocus() and not each.value for each in self.entries.values())

    def _is_wanted(self, index: int) -> bool:
        """A column that is not usually filled in is shown once it is."""
        column = self._model.headings[index].column
        return column.required or column.usual or bool(column.says) or self._model.is_used(index)

    def _share(self, column: Column) -> str:
        row = self._model.rows[0]
        whole = sum(paths.get(row, (*column.place[:-1], key)) or 0 for key in column.out_of)
        return share_of(paths.get(row, column.place), whole) if whole else ""

    def _show(self, entry: Entry, text: str) -> None:
        entry.show_value(text)
        form = next(c.form for c in self._columns.values() if c.place == entry.field.place)
        fit_to_digits(entry, max(_DIGITS[form], min(len(text), 10)))

    def _build(self, columns: dict[int, Column]) -> None:
        focused = next((place for place, each in self.entries.items() if each.hasFocus()), None)
        for entry in self.entries.values():
            entry.blockSignals(True)
        basic.clear(self._lines)
        self._columns, self.entries, self.shares = columns, {}, {}
        groups = groupby(columns.items(), lambda each: each[1].group)
        lines = [(group, self._pieces(dict(members))) for group, members in groups]
        measure = self.fontMetrics().horizontalAdvance
        indent = max((measure(group) for group, _ in lines), default=0) + theme.TIGHT
        longest = max((self._width(pieces) for group, pieces in lines if group), default=0)
        beside = indent + longest <= theme.span(_LINE)
        for group, pieces in lines:
            name = basic.label(basic.elided(group, theme.span(_LINE)))
            name.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
            if group and beside:
                name.setFixedWidth(indent)
                self._lines.addWidget(line_of([name, *pieces]))
            else:
                above = [name] if group else []
                self._lines.addLayout(basic.column(*above, line_of(pieces), gap=2))
        if focused in self.entries:
            self.entries[focused].setFocus()

    def _width(self, pieces: list[QWidget]) -> int:
        sizes = (each.minimumWidth() or each.sizeHint().width() for each in pieces)
        return sum(size + theme.TIGHT for size in sizes)

    def _pieces(self, columns: dict[int, Column]) -> list[QWidget]:
        """Each field with its words, and then the percentages."""
        pieces: list[QWidget] = []
        for index, column in columns.items():
            before, _, after = (column.says or f"{column.label} {{}}").partition("{}")
            entry = self._entry(index, column)
            pieces.append(_joined(_words(before), entry) if before else entry)
            pieces += [_words(after)] if after else []
        for column in columns.values():
            if column.out_of:
                share = self.shares[column] = basic.label(style="muted")
                share.setFixedWidth(share.fontMetrics().horizontalAdvance("100%") + theme.GAP)
                share.setAlignment(Qt.AlignmentFlag.AlignRight)
                pieces.append(share)
        return pieces

    def _entry(self, index: int, column: Column) -> Entry:
        # It holds the cell's text, and the model reads that.
        as_text = dataclasses.replace(column, form="text", label=column.title)
        entry = self.entries[column.place] = Entry(as_text)
        if not (column.required or column.optional):  # left empty, it has its usual value
            usual = paths.get(self._document.kind.blank_row(), column.place)
            entry.setPlaceholderText(column.write(usual))
        if column.form != "numbers":
            entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._show(entry, self._model.text(0, index))
        entry.editingFinished.connect(lambda: self._enter(index, entry))
        entry.returnPressed.connect(lambda: self._go_on(index, entry))
        return entry

    def _enter(self, index: int, entry: Entry) -> None:
        if entry.isModified() and not self._document.is_empty:
            entry.setModified(False)
            entry.value = None  # so that it is written afresh
            self._model.setData(self._model.index(0, index), entry.text())
            self.refresh()

    def _finish_typing(self) -> None:
        for index, column in self._columns.items():
            if entry := self.entries.get(column.place):
                self._enter(index, entry)

    def _go_on(self, index: int, entry: Entry) -> None:
        """Enter goes to the next thing that is needed, as in the table."""
        self._enter(index, entry)
        later = [c for i, c in self._columns.items() if i > index and (c.required or c.usual)]
        if later:
            self.entries[later[0].place].setFocus(Qt.FocusReason.TabFocusReason)
        elif self._model.rows and not self._model.drafts:
            self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._model.discard_drafts([0])
        else:
            super().keyPressEvent(event)


def _joined(words: QWidget, entry: Entry) -> QWidget:
    """A field and the words that name it go to a further line together."""
    pair = QWidget()
    pair.setLayout(basic.row(words, entry, gap=theme.TIGHT))
    return pair


def _words(text: str) -> QWidget:
    return basic.label(basic.elided(text.strip(), theme.span(_LINE - 4)), "muted")
