"""Ticks and drop-down lists in the cells of a table of results."""

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPersistentModelIndex, QRect, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from bayesdesk.gui.widgets import basic, theme

Index = QModelIndex | QPersistentModelIndex
FIELD = Qt.ItemDataRole.UserRole  # the cell's Field, if it can be changed


def _form(index: Index) -> str:
    field = index.data(FIELD)
    return field.form if field else ""


class CellEditors(QStyledItemDelegate):
    """A tick's text is "yes" or "no", and a choice's is that of the one chosen."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if _form(index) == "tick":
            ticked = index.data() == "yes"
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasCheckIndicator
            option.checkState = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        elif _form(index) == "choice":
            option.text += "\u2003 "  # room for the arrow

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if _form(index) == "choice":
            size, cell = theme.em(0.75), option.rect
            corner = cell.right() - size - theme.TIGHT, cell.center().y() - size // 2 + 1
            theme.icon("down").paint(painter, QRect(*corner, size, size))

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        if _form(index) != "choice":
            return super().createEditor(parent, option, index)
        field = index.data(FIELD)
        choice = basic.Choice(field.label, field.help)
        choice.setParent(parent)
        choice.picked.connect(lambda _: self._finish(choice))
        QTimer.singleShot(0, choice, choice.showPopup)
        return choice

    def _finish(self, choice: QWidget) -> None:
        self.commitData.emit(choice)
        self.closeEditor.emit(choice)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, basic.Choice):
            choices = index.data(FIELD).choices
            editor.offer(choices, next((v for v, text in choices if text == index.data()), None))
        else:
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if not isinstance(editor, basic.Choice):
            super().setModelData(editor, model, index)
        elif editor.currentText() != index.data():
            model.setData(index, editor.value)
