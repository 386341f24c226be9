"""The table that data are typed into."""

import math

from PySide6.QtCore import QEvent, QItemSelectionRange, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QHeaderView,
    QLineEdit,
    QTableView,
    QWidget,
)

from bayesdesk.gui.data.model import DataModel
from bayesdesk.gui.results.table import copy_cells
from bayesdesk.gui.widgets import theme

Hint = QAbstractItemDelegate.EndEditHint

_ABOVE_LINE = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
_MOST_EXTRA = 3  # ems that a column may gain, so that a few are not spread across the window
_MEASURED = 500  # cells, after each edit


class _GroupedHeader(QHeaderView):
    """Column names, under headings that span several columns."""

    def __init__(self, model: DataModel) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._model = model
        self._lines = 1  # of the headings
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)
        self.setTextElideMode(Qt.TextElideMode.ElideRight)

    def sizeHint(self) -> QSize:
        return QSize(0, theme.em(1 + self._lines) + theme.GAP)

    def groups(self) -> list[tuple[str, list[int]]]:
        """The headings that span columns, each with those of its columns that are in sight."""
        found = (
            (group, [each for each in sections if not self.isSectionHidden(each)])
            for group, sections in self._model.groups()
        )
        return [(group, sections) for group, sections in found if sections]

    def spans(self) -> list[tuple[int, int, list[str]]]:
        """Each heading's left edge, width, and lines: a second, if it does not fit on one."""
        metrics, found = self.fontMetrics(), []
        for group, sections in self.groups():
            width = sum(map(self.sectionSize, sections)) - theme.GAP
            lines = [group] if metrics.horizontalAdvance(group) <= width else self.halves(group)
            elided = [
                metrics.elidedText(each, Qt.TextElideMode.ElideRight, width) for each in lines
            ]
            left = self.sectionViewportPosition(sections[0]) + theme.TIGHT + 1
            found.append((left, width, elided))
        return found

    def halves(self, text: str) -> list[str]:
        """The two lines that make it narrowest; or one, for a single word."""
        words, measure = text.split(), self.fontMetrics().horizontalAdvance
        splits = [[" ".join(words[:at]), " ".join(words[at:])] for at in range(1, len(words))]
        return min(splits, key=lambda lines: max(map(measure, lines)), default=[text])

    def fit(self) -> None:
        """Take the height that the headings need at the columns' present widths."""
        lines = max((len(texts) for _, _, texts in self.spans()), default=0)
        if lines != self._lines:
            self._lines = lines
            self.geometriesChanged.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        painter = QPainter(self.viewport())
        for left, width, texts in self.spans():
            box = QRect(left, 0, width, theme.em(self._lines) + 1)
            painter.setPen(QColor(theme.colours.muted))
            painter.drawText(box, _ABOVE_LINE, "\n".join(texts))
            painter.setPen(QColor(theme.colours.line))
            painter.drawLine(box.bottomLeft(), box.bottomRight())
        painter.end()


class _RowNumbers(QHeaderView):
    def sizeHint(self) -> QSize:
        """Qt would measure hundreds of them, after every edit."""
        digits = len(str(self.count()))
        return QSize(self.fontMetrics().horizontalAdvance("0" * digits) + theme.GAP + 2, 0)


class DataTable(QTableView):
    delete_wanted = Signal()

    def __init__(self, model: DataModel) -> None:
        super().__init__()
        self._model = model
        self._widths: dict[int, int] = {}  # of the columns in sight
        self.extras: set[str] = set()  # the seldom-used columns in sight, by name
        self._unused: set[int] = set()  # empty columns, which get none of the spare room
        self._label_lacks = 0  # what the longest label needs beyond the column's usual width
        self.setAccessibleName("Data")
        self.setAccessibleDescription(
            "One row for each batch or patient. Ctrl+Tab leaves the table."
        )
        self.setStatusTip("Delete clears a cell. Ctrl+Tab leaves the table.")
        self._header = _GroupedHeader(model)
        self.setHorizontalHeader(self._header)
        self.setVerticalHeader(_RowNumbers(Qt.Orientation.Vertical))
        self.verticalHeader().setSectionsClickable(True)
        self.setModel(model)
        self.setWordWrap(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(theme.em(1) + theme.GAP)
        model.drafts_changed.connect(self._measure)  # it follows every change, and every reset
        model.modelAboutToBeReset.connect(self._leave_cell)
        model.modelReset.connect(self.extras.clear)
        model.modelReset.connect(self.start_new_row)

    def used_extras(self) -> set[str]:
        headings = enumerate(self._model.headings)
        return {each.extra for index, each in headings if each.extra and self._model.is_used(index)}

    def show_extra(self, name: str, shown: bool) -> None:
        (self.extras.add if shown else self.extras.discard)(name)
        self._measure()

    def _measure(self) -> None:
        """Fit each column to its heading and to a sample of its cells."""
        model, measure = self._model, self.fontMetrics().horizontalAdvance
        count = model.rowCount()
        rows = min(max(_MEASURED // max(len(model.headings), 1), 2), 40)
        sample = sorted({*range(0, count, max(count // rows, 1)), max(count - 2, 0)})
        self._widths, self._unused = {}, set()
        for index, heading in enumerate(model.headings):  # once shown, it does not vanish
            if heading.extra and heading.extra not in self.extras and model.is_used(index):
                self.extras.add(heading.extra)
        for index, heading in enumerate(model.headings):
            self.setColumnHidden(index, heading.extra not in ("", *self.extras))
            if self.isColumnHidden(index):
                continue
            cells = min(max(measure(model.text(row, index)) for row in sample), theme.em(7))
            width = max(cells, min(measure(heading.column.label), theme.em(10))) + theme.GAP + 2
            if not cells and model.is_seldom_used(index):
                self._unused.add(index)
                self._widths[index] = width
            else:
                width += theme.WIDE * heading.is_category
                self._widths[index] = max(width, theme.em(2.5)) if index else theme.em(4)
        for group, sections in self._header.groups():
            lines = [group] if measure(group) < theme.em(6) else self._header.halves(group)
            needed = min(max(map(measure, lines)), theme.em(6)) + theme.GAP + 1
            # Each column may yet be squeezed by 2 pixels.
            lacks = needed - sum(self._widths[index] - 2 for index in sections)
            for index in sections:
                self._widths[index] += max(math.ceil(lacks / len(sections)), 0)
        longest = max((measure(model.text(row, 0)) for row in sample), default=0)
        needed = min(longest + theme.em(2) + theme.GAP, theme.em(20))  # with its tick box
        self._label_lacks = max(needed - theme.em(4), 0)
        self._share_width()

    def _share_width(self) -> None:
        """Spare room goes first to what the labels need. They are also the first to give way."""
        sharing = [index for index in self._widths if index and index not in self._unused]
        spare, others = self.viewport().width() - sum(self._widths.values()), max(len(sharing), 1)
        if 0 in self._unused:
            each = max(spare // others, -2)
            spare = max(spare, each * others)
        elif spare < 0:
            for_label = max(spare, -theme.em(1.6))
            each = max((spare - for_label) // others, -2)
            spare = max(spare, for_label + each * others)
        else:
            for_label = min(spare - min(spare // (2 * others), theme.em(2)) * others, theme.em(10))
            for_label = max(for_label, min(spare + 2 * others, self._label_lacks))
            each = (spare - for_label) // others
        for_label = spare - each * others
        for index, width in self._widths.items():
            extra = (
                min(each, _MOST_EXTRA * theme.em(1)) * (index in sharing) if index else for_label
            )
            self.setColumnWidth(index, width + extra)
        self._header.fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The current cell must not slip out of sight as the room for rows shrinks."""
        row, bar = self.currentIndex().row(), self.verticalScrollBar()
        was_seen = 0 <= self.rowViewportPosition(row) < event.oldSize().height()
        super().resizeEvent(event)
        self._share_width()
        if was_seen and row >= 0:
            bar.setValue(
                max(bar.value(), row + 1 - self.viewport().height() // self.rowHeight(row))
            )

    def selected_ranges(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(index) for index in range(selection.count())]

    def selected_rows(self) -> list[int]:
        ranges = self.selected_ranges()
        return sorted({row for each in ranges for row in range(each.top(), each.bottom() + 1)})

    def _required(self) -> list[int]:
        """The columns that Enter moves along: the new counts, or the totals if she types those."""
        headings, column = self._model.headings, self.currentIndex().column()
        so_far = 0 <= column < len(headings) and headings[column].so_far
        return [
            i
            for i, h in enumerate(headings)
            if (h.column.required or h.column.usual) and h.so_far == so_far
        ]

    def start_new_row(self) -> None:
        if required := self._required():
            self.setCurrentIndex(self._model.index(len(self._model.rows), required[0]))

    def finish_typing(self) -> None:
        editor = self.viewport().findChild(QLineEdit)
        if editor and editor.isVisible() and editor.isModified():
            editor.setModified(False)
            self.commitData(editor)

    def _leave_cell(self) -> None:
        """Left open, Qt would hide it midway through the reset, and Tab among columns now gone."""
        if editor := self.indexWidget(self.currentIndex()):
            self.closeEditor(editor, Hint.NoHint)

    def commitData(self, editor: QWidget) -> None:
        if isinstance(editor, QLineEdit):
            editor.setModified(False)  # entering it asks everyone to finish typing
        super().commitData(editor)

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        super().closeEditor(editor, hint)
        if hint == Hint.SubmitModelCache:  # Enter goes on to the next thing that is needed
            row, column, required = (
                self.currentIndex().row(),
                self.currentIndex().column(),
                self._required(),
            )
            later = [each for each in required if each > column]
            if later:
                self.setCurrentIndex(self._model.index(row, later[0]))
            elif row not in self._model.drafts and row + 1 < self._model.rowCount():
                self.setCurrentIndex(self._model.index(row + 1, required[0]))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            tab = event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
            forward = event.key() == Qt.Key.Key_Tab
            here = self.currentIndex().row(), self.currentIndex().column()
            end = self._model.rowCount() - 1, self._last_stop()
            at_end = here == (end if forward else (0, 0))
            if tab and (at_end or event.modifiers() & Qt.KeyboardModifier.ControlModifier):
                return QWidget.focusNextPrevChild(self.window(), forward)
        return super().event(event)

    def _last_stop(self) -> int:
        """The last column for Tab. It passes over the running totals, unless she is among them."""
        own = [index for index in self._widths if not self._model.headings[index].so_far]
        return max(own if self.currentIndex().column() <= max(own) else self._widths)

    def moveCursor(
        self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """While a row lacks something, Tab goes there, past optional cells such as Missing."""
        row, column, required = (
            self.currentIndex().row(),
            self.currentIndex().column(),
            self._required(),
        )
        if (
            action == self.CursorAction.MoveNext
            and row in self._model.drafts
            and column in required
        ):
            for later in required:
                if later > column and not self._model.text(row, later):
                    return self._model.index(row, later)
        if action == self.CursorAction.MoveNext and column == self._last_stop():
            return self._model.index(row + 1, 0)
        if action == self.CursorAction.MovePrevious and column == 0:
            return self._model.index(row - 1, self._last_stop())
        return super().moveCursor(action, modifiers)

    def _delete(self) -> None:
        """Whole rows are deleted. Other cells are only emptied."""
        ranges = self.selected_ranges()
        if ranges and all(each.width() == self._model.columnCount() for each in ranges):
            self.delete_wanted.emit()
        else:
            self._model.clear([(i.row(), i.column()) for i in self.selectedIndexes()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Delete):
            self._delete()
        elif (
            event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
            and self.state() == self.State.NoState
        ):
            self.edit(self.currentIndex())
        elif event.key() == Qt.Key.Key_Escape:
            self._model.discard_drafts(self.selected_rows())
        else:
            super().keyPressEvent(event)

    def copy(self) -> None:
        ranges = self.selected_ranges()
        columns = sorted(
            {column for each in ranges for column in range(each.left(), each.right() + 1)}
            & set(self._widths)
        )
        copy_cells(
            [[self._model.text(row, column) for column in columns] for row in self.selected_rows()]
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus():
            painter = QPainter(self.viewport())
            painter.setPen(QPen(QColor(theme.colours.accent), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1))
            painter.end()
        if self._model.rowCount() == 1:
            painter = QPainter(self.viewport())
            painter.setPen(QColor(theme.colours.muted))
            box = self.viewport().rect().adjusted(theme.WIDE, self.rowHeight(0), -theme.WIDE, 0)
            centred = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(box, centred, self._model.invitation)
            painter.end()
