"""Small parts that every view uses. Users' text passes through them as plain text."""

import html
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import (
    QAction,
    QCursor,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bayesdesk.gui.widgets import theme
from bayesdesk.language.printable import isolated

_ARROWS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Up: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Down: 1,
}


class Label(QLabel):
    """Plain text, in which a name that runs leftwards cannot reorder the figures around it."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)

    def setText(self, text: str) -> None:
        super().setText(isolated(text))


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """A label of plain text. `style` is a class in style.qss."""
    widget = Label()
    widget.setWordWrap(wrap)
    widget.setText(text)
    widget.setProperty("class", style)
    if wrap:  # a long word must not widen the window
        policy = widget.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
        widget.setSizePolicy(policy)
    return widget


def show_text(widget: QLabel, text: str) -> None:
    """Set a label that takes no room while it is empty."""
    widget.setText(text)
    widget.setVisible(bool(text))


def elided(text: str, width: int) -> str:
    """Cut short with dots, if it is wider than this in the usual font."""
    return QFontMetrics(QApplication.font()).elidedText(text, Qt.TextElideMode.ElideRight, width)


def tooltip(text: str) -> str:
    """Plain text as a tooltip. Qt guesses whether one is HTML, so it is made HTML for certain."""
    return f"<qt>{html.escape(isolated(text))}</qt>" if text else ""


def literal(text: str) -> str:
    """Text escaped for tabs, buttons and menus, where & would mark a shortcut."""
    return isolated(text).replace("&", "&&")


def explain(widget: QWidget, name: str, help: str = "") -> None:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help)
    widget.setToolTip(tooltip(help))
    widget.setStatusTip(help)


def restyle(widget: QWidget, name: str, value: Any) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QApplication.sendEvent(widget, QEvent(QEvent.Type.StyleChange))  # its padding may differ


def _fill(
    box: QBoxLayout, items: Sequence[QWidget | QLayout | None], gap: int, margin: int
) -> None:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)


def row(*items: QWidget | QLayout | None, gap: int = theme.GAP, margin: int = 0) -> QHBoxLayout:
    """A layout from left to right. None is a stretch."""
    box = QHBoxLayout()
    _fill(box, items, gap, margin)
    return box


def column(*items: QWidget | QLayout | None, gap: int = theme.GAP, margin: int = 0) -> QVBoxLayout:
    box = QVBoxLayout()
    _fill(box, items, gap, margin)
    return box


class Card(QFrame):
    """A panel with a surface and a border."""


def action(
    owner: QWidget,
    text: str,
    run: Callable[[], object],
    keys: str | QKeySequence.StandardKey = "",
    icon: str = "",
    help: str = "",
) -> QAction:
    made = QAction(text, owner)
    if isinstance(keys, str):
        made.setShortcut(QKeySequence(keys))
    else:
        made.setShortcuts(keys)
    if icon:
        made.setIcon(theme.icon(icon))
    shortcut = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(
        tooltip((help or text.replace("&", "")) + (f" ({shortcut})" if shortcut else ""))
    )
    made.setStatusTip(help)
    made.triggered.connect(lambda: run())
    return made


def tool_button(does: QAction, with_text: bool = False) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(does)
    button.setAccessibleName(does.text().replace("&", ""))
    if with_text:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


class _Link(QPushButton):
    """Pressing it enters what she was typing, which may move it. The click still counts."""

    _pressed_at = QPoint()  # on the screen

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.globalPosition().toPoint()
        super().mousePressEvent(event)

    def hitButton(self, at: QPoint) -> bool:
        moved = (self.mapToGlobal(at) - self._pressed_at).manhattanLength()
        return super().hitButton(at) or moved < QApplication.startDragDistance()


def link(text: str, help: str, run: Callable[[], object] | None = None) -> QPushButton:
    """A button that is only its words. Enter presses it, as Space does."""
    button = _Link(text, autoDefault=True)
    button.setProperty("class", "words")
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    explain(button, text, help)
    if run:
        button.clicked.connect(lambda: run())
    return button


def main_button(text: str, help: str) -> QPushButton:
    """The one that leads on."""
    button = link(text, help)
    button.setProperty("class", "main")
    return button


class _MenuButton(QToolButton):
    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt does not notice the pointer leave while the menu is open, and would stay lit."""
        if self.underMouse() and not self.rect().contains(self.mapFromGlobal(QCursor.pos())):
            self.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
        super().paintEvent(event)


def menu_button(text: str, help: str) -> QToolButton:
    """A + button that opens its menu, or a list of its actions."""
    button = _MenuButton()
    button.setIcon(theme.icon("plus"))
    button.setText(text)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    explain(button, text, help)
    return button


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.blockSignals(True)  # losing focus must not enter its text
            widget.clearFocus()
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def in_reading_order(item: QWidget | QLayout | None) -> Iterator[QWidget]:
    """The widgets inside `item` that Tab can reach."""
    if isinstance(item, QLayout):
        # Not `itemAt`: PySide keeps what that returns after Qt has deleted it, and later crashes.
        holder = item.parentWidget()
        near = [*(holder.children() if holder else ()), *item.children()]
        placed = {item.indexOf(each): each for each in near if isinstance(each, QWidget | QLayout)}
        for index in sorted(placed.keys() - {-1}):
            yield from in_reading_order(placed[index])
    elif isinstance(item, QSplitter):
        for index in range(item.count()):
            yield from in_reading_order(item.widget(index))
    elif isinstance(item, QScrollArea):
        yield from in_reading_order(item.widget())
    elif item and item.focusPolicy().value & Qt.FocusPolicy.TabFocus.value:
        yield item
    elif item:
        yield from in_reading_order(item.layout())


class Choice(QComboBox):
    """A list of (value, text) that signals only what the user picks."""

    picked = Signal(object)

    def __init__(self, name: str, help: str = "") -> None:
        super().__init__()
        self._choices: list[tuple[Any, str]] = []
        explain(self, name, help)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(QStyledItemDelegate(self))  # its own ignores the style sheet
        self.setMaxVisibleItems(16)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda index: self.picked.emit(self._choices[index][0]))

    def offer(self, choices: Sequence[tuple[Any, str]], current: Any) -> None:
        if list(choices) != self._choices:
            self._choices = list(choices)
            self.clear()
            self.addItems([isolated(text) for _, text in choices])
        self.setCurrentIndex(next((i for i, c in enumerate(choices) if c[0] == current), 0))

    @property
    def value(self) -> Any:
        return self._choices[self.currentIndex()][0]

    def minimumSizeHint(self) -> Any:
        size = super().minimumSizeHint()
        size.setWidth(min(size.width(), theme.em(5)))
        return size

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling past a field must not change it


class Segments(QFrame):
    """A few buttons, of which one is down. Tab stops on that one, and the arrows change it."""

    picked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}
        self._offered: list[tuple[str, str, str]] = []
        self._current = ""
        self._group = QButtonGroup(self)
        self._row = row(gap=2, margin=2)
        self.setLayout(self._row)

    def offer(self, choices: Sequence[tuple[str, str, str]], current: str) -> None:
        """Each choice is a key, its text, and a line of help."""
        if (list(choices), current) == (self._offered, self._current) and self._is_down(current):
            return
        self._current = current
        had_focus = any(button.hasFocus() for button in self.buttons.values())
        if list(choices) != self._offered:
            self._offered, self.buttons = list(choices), {}
            clear(self._row)
            for key, text, help in choices:
                button = self.buttons[key] = QPushButton(literal(text))
                button.setCheckable(True)
                button.setMinimumWidth(theme.em(2))
                explain(button, text, help)
                button.clicked.connect(lambda _=False, key=key: self.picked.emit(key))
                button.installEventFilter(self)
                self._group.addButton(button)
                self._row.addWidget(button)
        if current not in self.buttons and (down := self._group.checkedButton()):
            self._group.setExclusive(False)  # or it could not come up
            down.setChecked(False)
            self._group.setExclusive(True)
        if current in self.buttons:
            policy = Qt.FocusPolicy
            self.buttons[current].setChecked(True)
            if had_focus:
                self.buttons[current].setFocus()
            for key, button in self.buttons.items():
                button.setFocusPolicy(policy.StrongFocus if key == current else policy.ClickFocus)

    def _is_down(self, key: str) -> bool:
        return key in self.buttons and self.buttons[key].isChecked()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Qt's own arrows would put a button down without pressing it."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        buttons, step = list(self.buttons.values()), _ARROWS.get(event.key())
        if step and isinstance(watched, QPushButton):
            neighbour = buttons[(buttons.index(watched) + step) % len(buttons)]
            neighbour.setFocus()
            neighbour.click()
        return bool(step)


def fit_on_screen(dialog: QWidget, width: float, height: float) -> None:
    """Give a dialog this size in ems, or as much of it as the screen has."""
    room = dialog.screen().availableSize()
    dialog.resize(
        min(theme.span(width), room.width() - 40), min(theme.em(height), room.height() - 70)
    )


def ask(
    parent: QWidget,
    text: str,
    detail: str = "",
    buttons: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok,
) -> QMessageBox.StandardButton:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "BayesDesk", "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{text}\n\n{detail}".strip())
    answer = QMessageBox.StandardButton(box.exec())
    box.deleteLater()
    return answer
