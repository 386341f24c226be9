"""The priors, each in its colour and with its own answer. The last row adds another."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QFontMetrics, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from bayesdesk.figures import palettes
from bayesdesk.gui.widgets import basic, theme

Index = QModelIndex | QPersistentModelIndex
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_ADD = "Add a prior"
_FEWEST_ROWS = 2  # in sight, however little room there is


def colour_of(index: int, share: float = 1) -> QColor:
    """A prior's colour; or a tint, with only this share of it."""
    palette = theme.figure_style().palette
    return QColor(palettes.mixed(palette[palettes.prior_ink(index)], palette["surface"], share))


@dataclass(frozen=True)
class Listed:
    name: str
    locked: bool = False
    mark: str = ""  # a word after the name


class PriorList(QListWidget):
    picked = Signal(int)
    renamed = Signal(int, str)
    add_wanted = Signal()
    delete_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.priors: list[Listed] = []
        self.answers: Sequence[str] = ()
        self.chosen, self.row_height = 0, theme.em(1)
        self._caption, self._offering = "", False
        help = "What you believed before these data. Double-click, or F2, renames a prior."
        basic.explain(self, "Priors", help)
        self.setItemDelegate(_Row(self))
        self.setMouseTracking(True)
        self.setFixedHeight(self.row_height)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self._pick)
        self.itemChanged.connect(self._rename)
        self.clicked.connect(self._add_if_last)

    def offer(self, priors: list[Listed], chosen: int, can_add: bool) -> None:
        texts = [each.name for each in priors] + [_ADD] * can_add
        shown = [self.item(row).text() for row in range(self.count())]
        if (priors, chosen, texts) == (self.priors, self.chosen, shown):
            return
        if len(priors) != len(self.priors):
            self.answers = ()
        self._offering, self.priors, self.chosen = True, priors, chosen
        while self.count() > len(texts):
            self.takeItem(self.count() - 1)
        for row, text in enumerate(texts):
            item = self.item(row) or QListWidgetItem(self)
            item.setText(text)
            item.setToolTip(basic.tooltip(text))
            editable, flags = Qt.ItemFlag.ItemIsEditable, item.flags()
            item.setFlags(flags | editable if row < len(priors) else flags & ~editable)
        self.setCurrentRow(chosen)
        self._offering = False
        self._describe()
        self.updateGeometry()

    def show_answers(self, caption: str, answers: Sequence[str]) -> None:
        if (caption, answers) != (self._caption, self.answers):
            self._caption, self.answers = caption, answers
            self._describe()

    def answer(self, row: int) -> str:
        return self.answers[row] if len(self.answers) == len(self.priors) else ""

    def _describe(self) -> None:
        """All that is painted, for a screen reader."""
        self._offering = True
        for row in range(self.count()):
            said = [_ADD]
            if row < len(self.priors):
                prior, answer = self.priors[row], self.answer(row)
                said = [prior.name, prior.mark, "locked" * prior.locked]
                said.append(answer and f"{self._caption} {answer}")
            self.item(row).setData(
                Qt.ItemDataRole.AccessibleTextRole, ", ".join(filter(None, said))
            )
        self._offering = False
        self.viewport().update()

    @property
    def compact_height(self) -> int:
        return self.count() * (theme.em(1) + 3)

    def fit(self, room: int) -> None:
        """Rows close up to fit this height. Only after that does the list scroll."""
        count = max(self.count(), 1)
        height = min(max(room // count, theme.em(1) + 3), theme.em(1) + theme.WIDE)
        rows = min(max(room // height, _FEWEST_ROWS), count)
        if (height, height * rows) != (self.row_height, self.maximumHeight()):
            self.row_height = height
            self.setFixedHeight(height * rows)
            self.doItemsLayout()
            self.scrollToItem(self.currentItem())

    def _pick(self, row: int) -> None:
        if not self._offering and 0 <= row < len(self.priors):
            self.picked.emit(row)

    def _rename(self, item: QListWidgetItem) -> None:
        if not self._offering:
            self.renamed.emit(self.row(item), item.text())

    def _add_if_last(self, index: Index) -> None:
        if index.row() == len(self.priors):
            self.add_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        on_prior = self.currentRow() < len(self.priors)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.clicked.emit(self.currentIndex())
        elif event.key() == Qt.Key.Key_Delete and on_prior:
            self.delete_wanted.emit()
        else:
            super().keyPressEvent(event)


class _Row(QStyledItemDelegate):
    def __init__(self, owner: PriorList) -> None:
        super().__init__(owner)
        self._list = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._list.row_height)

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        editor.setGeometry(self._list.visualRect(index).adjusted(theme.em(1.4), 0, 0, 0))

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if not editor.isVisible():  # an answer that arrives must not wipe out her typing
            super().setEditorData(editor, index)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        owner, row, colours = self._list, index.row(), theme.colours
        box, is_chosen = owner.visualRect(index), row == owner.chosen
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        has_focus = owner.hasFocus() and row == owner.currentRow()
        painter.setPen(QPen(QColor(colours.accent)) if has_focus else QPen(Qt.PenStyle.NoPen))
        if is_chosen:
            painter.setBrush(colour_of(row, 0.13))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.setBrush(QColor(colours.raised))
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        dot = QRectF(0, 0, theme.em(0.66), theme.em(0.66))
        dot.moveCenter(QRectF(box.left() + 3, box.top(), theme.em(1.3), box.height()).center())
        text = box.adjusted(theme.em(1.6), 0, -theme.GAP, 0)
        if row < len(owner.priors):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour_of(row))
            painter.drawEllipse(dot)
            self._paint_prior(painter, text, row)
        else:
            painter.setPen(QColor(colours.accent))
            painter.drawText(dot.adjusted(-9, -9, 9, 9), Qt.AlignmentFlag.AlignCenter, "+")
            painter.drawText(text, _MIDDLE, _ADD)
        painter.restore()

    def _paint_prior(self, painter: QPainter, box: QRect, row: int) -> None:
        owner, prior = self._list, self._list.priors[row]
        plain, bold = owner.font(), QFont(owner.font())
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(colour_of(row))
        painter.drawText(box, _MIDDLE | Qt.AlignmentFlag.AlignRight, owner.answer(row))
        lock = (theme.em(0.9) + theme.TIGHT) * prior.locked
        room = box.width() - QFontMetrics(bold).horizontalAdvance(owner.answer(row)) - theme.WIDE
        room -= lock + QFontMetrics(plain).horizontalAdvance(prior.mark)
        painter.setFont(bold if row == owner.chosen else plain)
        painter.setPen(QColor(theme.colours.text))
        name = painter.fontMetrics().elidedText(prior.name, Qt.TextElideMode.ElideRight, room)
        painter.drawText(box, _MIDDLE, name)
        box = box.adjusted(painter.fontMetrics().horizontalAdvance(name) + theme.TIGHT + 2, 0, 0, 0)
        if prior.locked:
            theme.icon("lock").paint(painter, box.left(), box.top(), theme.em(0.9), box.height())
        painter.setFont(plain)
        painter.setPen(QColor(theme.colours.muted))
        painter.drawText(box.adjusted(lock, 0, 0, 0), _MIDDLE, prior.mark)
