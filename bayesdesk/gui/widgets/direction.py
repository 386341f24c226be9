"""The direction of an effect, in words, inside the field in which its size is typed."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton

from bayesdesk.blocks.fields import Field
from bayesdesk.gui.widgets import basic


class Direction(QToolButton):
    """Reads on from the number: 5 "fewer per 100", or 0.8 "20% lower". It offers the other way."""

    picked = Signal(int)

    def __init__(self, entry: QLineEdit) -> None:
        super().__init__(entry)
        self.setProperty("class", "direction")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # ↑ and ↓ in the field do the same
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        basic.explain(self, "Direction", "Which way the effect goes. ↑ and ↓ change it too.")
        menu = QMenu(self)
        self.sides = [menu.addAction("") for _ in range(2)]
        for side, action in enumerate(self.sides):
            action.triggered.connect(lambda _=False, side=side: self.picked.emit(side))
        self.setMenu(menu)
        layout = basic.row(None, self, margin=2)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        entry.setLayout(layout)

    def show_for(self, field: Field, value: float | None, room: int) -> None:
        effects = field.effects
        assert effects is not None
        for action, direction in zip(self.sides, effects.directions, strict=True):
            action.setText(direction)
        words = effects.directed("", field.side, brief=True).strip()
        if effects.unit.shows_ratio:
            if field.one_way and value is not None:
                value = effects.on_side(value, field.side)
            is_neutral = value is not None and effects.side_of(value) is None
            words = f"or {words}" if value is None else f"({effects.in_words(value)})"
            words = "(no effect)" if is_neutral else words
        words = self.fontMetrics().elidedText(words, Qt.TextElideMode.ElideMiddle, room)
        self.setText(basic.literal(words) + " ▾" * (not field.one_way))
        self.setEnabled(not field.one_way)
