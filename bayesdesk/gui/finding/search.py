"""A search field and the list of what it finds. The start page and the finder each have a pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import clipboard_holds_rows
from bayesdesk.language.searching import Findable

Index = QModelIndex | QPersistentModelIndex
Key, Shortcut = Qt.Key, QKeySequence.StandardKey
ENTER = Key.Key_Return, Key.Key_Enter


@dataclass(frozen=True, kw_only=True)
class Target(Findable):
    """Something to go to, or to do."""

    sort: str  # such as "Example", said at the right
    icon: str
    open: Callable[[], object]


class Targets(QListWidget):
    """One opens on a click, or on Enter. A brief list has only their icons and titles."""

    chosen = Signal(object)  # a Target

    def __init__(self, name: str, brief: bool = False) -> None:
        super().__init__()
        self.targets: Sequence[Target] = ()
        self.setAccessibleName(name)
        self.setItemDelegate(_Row(self, brief))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.itemClicked.connect(lambda item: self.chosen.emit(self.targets[self.row(item)]))
        self._brief = brief

    def offer(self, targets: Sequence[Target]) -> None:
        self.clear()
        self.targets = targets
        for target in targets:
            item = QListWidgetItem(target.title, self)
            item.setToolTip(basic.tooltip(target.detail))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, target.sort)
        self.setCurrentRow(-1 if self._brief else 0)

    def height_of(self, rows: int) -> int:
        return rows * self.sizeHintForRow(0) + 2 * self.frameWidth()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.currentRow() >= 0:
            self.chosen.emit(self.targets[self.currentRow()])
        elif event.text().isprintable() and event.text().strip():
            event.ignore()  # for whoever has the search field
        else:
            super().keyPressEvent(event)


class SearchField(QLineEdit):
    """The focus stays here, while the arrows and Enter work the list of matches."""

    def __init__(self, prompt: str) -> None:
        super().__init__(placeholderText=prompt, clearButtonEnabled=True)
        self.setAccessibleName("Search")
        self.setAccessibleDescription(prompt)
        self.setAcceptDrops(False)  # a dropped file is for the window
        self.setMaxLength(100)
        self.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.matches = Targets("Matches")
        self.matches.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def event(self, event: QEvent) -> bool:
        """Undo, and rows that are pasted, belong to the window."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            undoes = event.matches(Shortcut.Undo) or event.matches(Shortcut.Redo)
            if undoes or (event.matches(Shortcut.Paste) and clipboard_holds_rows()):
                return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown
        if self.matches.isVisible() and event.key() in (*moves, *ENTER):
            self.matches.keyPressEvent(event)
            event.accept()
        else:
            super().keyPressEvent(event)


class _Row(QStyledItemDelegate):
    def __init__(self, view: Targets, brief: bool) -> None:
        super().__init__(view)
        self._view, self._brief = view, brief

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, theme.em(1) + theme.WIDE if self._brief else theme.em(2) + theme.SECTION)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        target, colours, state = self._view.targets[index.row()], theme.colours, QStyle.StateFlag
        current = option.state & (state.State_HasFocus if self._brief else state.State_Selected)
        painter.save()
        if current or option.state & state.State_MouseOver:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.tint if current else colours.raised))
            painter.drawRoundedRect(option.rect, 6, 6)

        box = option.rect.adjusted(theme.GAP, 0, -theme.GAP, 0)
        side = theme.em(1.3 if self._brief else 1.7)
        place = QRect(box.left(), box.top(), side, box.height())
        theme.icon(target.icon).paint(painter, place)
        box.setLeft(place.right() + (theme.GAP if self._brief else theme.WIDE))
        if self._brief:
            _write(painter, box, target.title, colours.accent, option.font)
        else:
            sort = QRect(box)
            sort.setLeft(box.right() - option.fontMetrics.horizontalAdvance(target.sort) - 1)
            _write(painter, sort, target.sort, colours.muted, option.font)
            box.setRight(sort.left() - 2 * theme.WIDE)
            if target.detail:
                below = box.adjusted(0, box.height() // 2, 0, -theme.TIGHT - 2)
                _write(painter, below, target.detail, colours.muted, option.font)
                box.adjust(0, theme.TIGHT + 2, 0, -box.height() // 2)
            bold = QFont(option.font)
            bold.setWeight(QFont.Weight.DemiBold)
            _write(painter, box, target.title, colours.text, bold)
        painter.restore()


def _write(painter: QPainter, box: QRect, text: str, colour: str, font: QFont) -> None:
    painter.setFont(font)
    painter.setPen(QColor(colour))
    line = " ".join(text.split())
    line = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, line)
