"""The rows of data as a Qt table, with a blank row at the end to type in.

What is typed enters the document only once its row is complete and valid. Until then it is a
*draft*, which stays in its cells with a message.
"""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont

from bayesdesk.analysis import rows as row_tools
from bayesdesk.analysis.calendar import Calendar
from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.limits import MAX_ROWS
from bayesdesk.analysis.sheets import FixedColumns, SheetSpec, spec_of
from bayesdesk.analysis.validation import check_row
from bayesdesk.document.document import Document
from bayesdesk.document.journal import Typed
from bayesdesk.errors import Incomplete, InputError, Place
from bayesdesk.gui.data.headings import ABOUT_ROW, ColumnHeading
from bayesdesk.gui.results.table import RIGHT, ROOT, Index, Role
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.project import paths

Flag = Qt.ItemFlag
_EDITABLE = Flag.ItemIsEnabled | Flag.ItemIsSelectable | Flag.ItemIsEditable
_MOST_SEARCHED = 2000  # rows, after each edit; in a longer table every column counts as used
_HANDLED = frozenset(
    map(
        int,
        (
            Role.DisplayRole, Role.EditRole, Role.CheckStateRole, Role.TextAlignmentRole,
            Role.ForegroundRole, Role.BackgroundRole, Role.FontRole, Role.ToolTipRole,
        ),
    )
)  # fmt: skip


@dataclass
class Draft:
    """What has been typed in a row, but is not yet in the document."""

    texts: dict[int, str]  # by column
    message: str = ""
    place: Place | None = None  # of the wrong entry within the row; None if it is only unfinished


class DataModel(QAbstractTableModel):
    drafts_changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._visit = -1  # the document's, when this was last refreshed
        self._document = document
        self.headings: list[ColumnHeading] = []
        self.rows: row_tools.Rows = ()
        self._totals = row_tools.RunningTotals([])
        self._moment: int | None = None
        self._count = 1
        self._analysis = -1
        self.drafts: dict[int, Draft] = {}
        # Drafts of the analyses that are not on screen, with the rows that they belong to.
        self._set_aside: dict[int, tuple[row_tools.Rows, dict[int, Draft]]] = {}
        self._entering = False
        self._spec = SheetSpec()
        self._analyses = document.project.analyses
        document.changed.connect(self._follow_analyses)

    def _follow_analyses(self) -> None:
        """When an analysis goes, its drafts go with it, and those of the others move up."""
        before, self._analyses = self._analyses, self._document.project.analyses
        if len(self._analyses) < len(before):
            now = {id(analysis): index for index, analysis in enumerate(self._analyses)}
            held = self._set_aside | {self._analysis: (self.rows, self.drafts)}
            self._set_aside = {
                now[id(analysis)]: held[index]
                for index, analysis in enumerate(before)
                if index in held and id(analysis) in now
            }
            self._analysis, self.drafts = -1, {}

    def refresh(self) -> None:
        document = self._document
        self._visit = document.visit
        columns = [column for column in document.kind.all_columns() if column.shown]
        rows = document.analysis.data
        headings = [
            *map(ColumnHeading, columns),
            *(ColumnHeading(c, True) for c in columns if c.adds_up),
        ]
        current, moment = document.project.current, document.analysis.view.moment
        if document.kind.capability(Calendar).is_timed():  # its steps are not rows
            moment = None
        if (headings, current, moment) == (
            self.headings,
            self._analysis,
            self._moment,
        ) and rows is self.rows:
            return
        places = [[(h.column.place, h.so_far) for h in each] for each in (headings, self.headings)]
        reset = current != self._analysis or places[0] != places[1]
        if reset:
            self.beginResetModel()
            self._spec = spec_of(document.kind)
            self._set_aside[self._analysis] = self.rows, self.drafts
            then, drafts = self._set_aside.pop(current, (None, {}))
            self.drafts = drafts if then is rows and current != self._analysis else {}
        elif rows is not self.rows and not self._entering:
            self.drafts = self._drafts_following(rows)
        if places[0] != places[1]:  # otherwise the rows that they share need not be read again
            self._totals = row_tools.RunningTotals([c for c in columns if c.adds_up])
        if rows is not self.rows or reset:
            self._totals.follow(rows)
        self.headings, self.rows, self._analysis, self._moment = headings, rows, current, moment
        if reset:
            self._count = self._wanted_count()
            self.endResetModel()
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(headings) - 1)
        self._announce()

    def _drafts_following(self, rows: row_tools.Rows) -> dict[int, Draft]:
        """A draft goes wherever its row has gone, and a new row follows the end of the data."""
        if not self.drafts:
            return {}
        now = {id(row): index for index, row in enumerate(rows)}
        found = {}
        for index, draft in self.drafts.items():
            if index >= len(self.rows):
                found[index + len(rows) - len(self.rows)] = draft
            elif id(self.rows[index]) in now:
                found[now[id(self.rows[index])]] = draft
        return found

    def _wanted_count(self) -> int:
        return max(len(self.rows), max(self.drafts, default=-1) + 1) + 1

    def _announce(self) -> None:
        wanted = self._wanted_count()
        if wanted > self._count:
            self.beginInsertRows(ROOT, self._count, wanted - 1)
            self._count = wanted
            self.endInsertRows()
        elif wanted < self._count:
            self.beginRemoveRows(ROOT, wanted, self._count - 1)
            self._count = wanted
            self.endRemoveRows()
        self.dataChanged.emit(self.index(0, 0), self.index(wanted - 1, len(self.headings) - 1))
        self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, wanted - 1)
        self.drafts_changed.emit()

    # Reading

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    @property
    def invitation(self) -> str:
        """What to do while there are no rows."""
        return self._spec.invitation

    @property
    def is_current(self) -> bool:
        """Whether it has been refreshed since the document last changed its rows."""
        if self._visit != self._document.visit:
            return False
        document = self._document
        return self._analysis == document.project.current and self.rows is document.analysis.data

    @property
    def has_own_columns(self) -> bool:
        """Whether the kind settles the columns, and not an imported sheet."""
        return isinstance(self._spec, FixedColumns)

    @property
    def one_row_will_do(self) -> bool:
        return self.has_own_columns and not self._spec.row_type.separate

    def is_used(self, column: int) -> bool:
        """Whether she has typed in it, or any row differs there from a blank one."""
        heading = self.headings[column]
        if any(column in draft.texts for draft in self.drafts.values()):
            return True
        if heading.so_far or len(self.rows) > _MOST_SEARCHED:
            return not heading.so_far
        place = heading.column.place
        blank = paths.get(self._document.kind.blank_row(), place)
        return any(paths.get(row, place) != blank for row in self.rows)

    def draft_message(self, numbered: bool = True) -> tuple[str, str]:
        """Why typing has not been entered, if any has not; and the style for saying so."""
        if not self.drafts:
            return "", "error"
        number = min(self.drafts, key=lambda each: (self.drafts[each].place is None, each))
        draft, is_stored = self.drafts[number], number < len(self.rows)
        lead = "still counts as it was" if is_stored else "is not counted yet"
        if numbered:
            lead = f"Row {number + 1:,} {lead}. "
        else:
            lead = "The earlier figures still count. " * is_stored
        return lead + draft.message, "caution" if draft.place is None else "error"

    def is_seldom_used(self, column: int) -> bool:
        """A table of patients and their predictors seldom has labels or dates."""
        is_about_row = self.headings[column].column.place in ABOUT_ROW
        return is_about_row and not self._spec.row_type.in_sequence

    def groups(self) -> list[tuple[str, list[int]]]:
        """The headings that span columns, each with its columns."""
        runs = groupby(range(len(self.headings)), lambda column: self.headings[column].group)
        return [(group, list(columns)) for group, columns in runs if group]

    def flags(self, index: Index) -> Qt.ItemFlag:
        checkable = index.column() == 0 and index.row() < len(self.rows)
        return _EDITABLE | Flag.ItemIsUserCheckable if checkable else _EDITABLE

    def text(self, row: int, column: int) -> str:
        heading = self.headings[column]
        if row in self.drafts and column in self.drafts[row].texts:
            return self.drafts[row].texts[column]
        if row >= len(self.rows):
            return ""
        place = heading.column.place
        if heading.so_far:
            return (
                heading.column.write(self._totals.after(row, place))
                if self.rows[row].included
                else ""
            )
        value = paths.get(self.rows[row], place)
        if (
            value is None
            and (implied := self._document.kind.capability(EditsRows).cell(self.rows[row], place))
            is not None
        ):
            return heading.column.write(
                float(f"{implied:.4g}") if isinstance(implied, float) else implied
            )
        return heading.column.write(value)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _HANDLED:
            return None
        row, column = index.row(), index.column()
        heading, colours = self.headings[column], theme.colours
        if role in (Role.DisplayRole, Role.EditRole):
            return self.text(row, column)
        if role == Role.TextAlignmentRole:
            return heading.alignment
        left_out = row < len(self.rows) and not self.rows[row].included
        if role == Role.CheckStateRole and column == 0 and row < len(self.rows):
            return Qt.CheckState.Unchecked if left_out else Qt.CheckState.Checked
        if role == Role.ToolTipRole and column == 0 and row < len(self.rows):
            return basic.tooltip(f"{self.rows[row].label} (untick to leave this row out)".strip())
        if role == Role.ToolTipRole and self._is_lacking(row, column):
            return basic.tooltip("Missing, so this row is not counted.")
        if role == Role.FontRole and left_out:
            font = QFont()
            font.setStrikeOut(True)
            return font
        if role == Role.ForegroundRole:
            if left_out or (self._moment is not None and row >= self._moment):
                return QColor(colours.neutral)
            stored = (
                row >= len(self.rows) or paths.get(self.rows[row], heading.column.place) is not None
            )
            return None if stored and not heading.so_far else QColor(colours.muted)
        if role == Role.BackgroundRole:
            if (draft := self.drafts.get(row)) and (
                column in draft.texts or draft.place == heading.column.place
            ):
                return QColor(colours.caution_tint if draft.place is None else colours.error_tint)
            if self._is_lacking(row, column):
                return QColor(colours.caution_tint)
            return QColor(colours.tint) if row + 1 == self._moment else None
        return None

    def _is_lacking(self, row: int, column: int) -> bool:
        """Whether a patient's row is stored without a predictor that the model needs."""
        own = self.headings[column].column
        if not (self._spec.is_needed(own) and row < len(self.rows)):
            return False
        return self.rows[row].included and paths.get(self.rows[row], own.place) is None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            if role == Role.DisplayRole:
                return str(section + 1) if section < self._count - 1 else "+"
            return RIGHT if role == Role.TextAlignmentRole else None
        if section >= len(self.headings):
            return None
        heading = self.headings[section]
        if role == Role.DisplayRole:
            return heading.column.label
        if role == Role.AccessibleTextRole:
            return f"{heading.group} {heading.column.label}"
        if role == Role.TextAlignmentRole:
            side = heading.alignment & Qt.AlignmentFlag.AlignHorizontal_Mask
            return side | Qt.AlignmentFlag.AlignBottom
        if role == Role.ToolTipRole:
            running = "The running total. If running totals are what you have, type them here."
            help = running if heading.so_far else heading.column.help
            return basic.tooltip(f"{heading.column.title}. {help}")
        return None

    # Typing

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            included = Qt.CheckState(value) == Qt.CheckState.Checked
            label = "Include Row" if included else "Leave Out Row"
            self._document.edit_at(label, ("data", index.row(), "included"), included)
        elif value != self.text(index.row(), index.column()):
            self.type_in(index.row(), index.column(), [value])
        return True

    def type_in(self, row: int, column: int, texts: list[str]) -> None:
        """Put texts in a column, from `row` down, and enter every draft that is then ready."""
        self._type({(number, column): text for number, text in enumerate(texts, row)})

    def clear(self, cells: list[tuple[int, int]]) -> None:
        """Each cell is a row and a column. A running total is not hers to empty, unless typed."""
        typed = {(row, column) for row, draft in self.drafts.items() for column in draft.texts}
        self._type({c: "" for c in cells if c in typed or not self.headings[c[1]].so_far})

    def _type(self, cells: dict[tuple[int, int], str]) -> None:
        for (number, column), text in cells.items():
            draft = self.drafts[number] = self.drafts.pop(number, Draft({}))  # the latest is last
            place = self.headings[column].column.place
            kept = {c: t for c, t in draft.texts.items() if self.headings[c].column.place != place}
            draft.texts = kept | {column: text.strip()}
            if number >= len(self.rows) and not any(draft.texts.values()):
                del self.drafts[number]
        rows = list(self.rows)
        for number in sorted(self.drafts):
            self._enter(number, rows)
        self._entering = True
        try:
            entered = paths.put(self._document.analysis, ("data",), tuple(rows))
            self._document.edit("Enter Data", entered, checked=True)
        finally:
            self._entering = False
        self._announce()

    def typed(self) -> Typed:
        """The drafts of every analysis."""
        analyses = self._document.project.analyses
        return {
            index: {row: dict(draft.texts) for row, draft in drafts.items()}
            for index, (rows, drafts) in (
                self._set_aside | {self._analysis: (self.rows, self.drafts)}
            ).items()
            if drafts and 0 <= index < len(analyses) and analyses[index].data is rows
        }

    def restore_drafts(self, typed: Typed) -> None:
        """Replace the drafts of every analysis."""
        analyses, why = self._document.project.analyses, "It was still being typed."
        self._set_aside = {
            index: (analyses[index].data, {row: Draft(texts, why) for row, texts in rows.items()})
            for index, rows in typed.items()
            if 0 <= index < len(analyses)
        }
        self.drafts = self._set_aside.pop(self._analysis, ((), {}))[1]
        if analyses:
            self._announce()

    def discard_drafts(self, rows: list[int]) -> None:
        self.drafts = {number: draft for number, draft in self.drafts.items() if number not in rows}
        self._announce()

    def _enter(self, number: int, rows: list[Any]) -> None:
        """Move a draft into `rows`, or else leave it with the reason."""
        draft = self.drafts[number]
        typed = {self.headings[c].column.place for c, text in draft.texts.items() if text}
        lacking = [
            h.column for h in self.headings if h.column.required and h.column.place not in typed
        ]
        try:
            changes = self._changes(min(number, len(rows)), draft, rows)
            if number >= len(rows) and lacking:
                raise Incomplete(f"Now fill in “{lacking[0].title}”.")
            if number > len(rows):
                raise Incomplete("Finish the row above it first.")
            if number >= MAX_ROWS:
                raise InputError(f"An analysis can hold at most {MAX_ROWS:,} rows.")
            for index, row in changes.items():
                try:
                    check_row(self._document.kind, row)
                except InputError as error:
                    lead = "" if index == number else f"It would make row {index + 1:,} wrong. "
                    raise type(error)(lead + error.message, *error.place) from None
        except InputError as error:
            draft.message = error.message
            draft.place = None if isinstance(error, Incomplete) else error.place
            return
        for index, row in changes.items():
            rows[index : index + 1] = [row]
        del self.drafts[number]

    def _changes(self, number: int, draft: Draft, rows: list[Any]) -> dict[int, Any]:
        """The rows that a draft would change, by index."""
        kind = self._document.kind
        changes = {number: rows[number] if number < len(rows) else kind.blank_row()}
        for index, text in draft.texts.items():
            column, place = self.headings[index].column, self.headings[index].column.place
            try:
                value = (
                    column.read(text)
                    if text or column.required
                    else paths.get(kind.blank_row(), place)
                )
            except InputError as error:
                raise InputError(error.message, *place) from None
            if self.headings[index].so_far:
                totals = row_tools.running_totals(rows, column)
                # The later totals are hers too, so the next row absorbs the change.
                later = next((i for i in range(number + 1, len(rows)) if rows[i].included), None)
                if later is not None:
                    amount = row_tools.new_amount(totals[later], value, column)
                    changes[later] = paths.put(changes.get(later, rows[later]), place, amount)
                value = row_tools.new_amount(value, totals[number - 1] if number else 0, column)
            changes[number] = kind.capability(EditsRows).with_cell(changes[number], place, value)
        return changes
