"""A card of the left column."""

from PySide6.QtWidgets import QLayout, QWidget

from bayesdesk.gui.widgets import basic, theme


class InputCard(basic.Card):
    margins = 2 * (theme.WIDE + 1)  # left and right together, with the border

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title.upper()
        self._heading = basic.label(self._title, "heading")
        self._heading.setMinimumHeight(theme.em(1) + theme.TIGHT)
        self.setAccessibleName(title)

    def fill(self, beside_heading: list[QWidget], *items: QWidget | QLayout | None) -> None:
        heading = basic.row(self._heading, None, *beside_heading)
        layout = basic.column(heading, *items, gap=theme.TIGHT + 2)
        layout.setContentsMargins(theme.WIDE, theme.GAP, theme.WIDE, theme.GAP + 2)
        self.setLayout(layout)

    def set_step(self, step: int | None) -> None:
        """In a new analysis the cards are numbered."""
        self._heading.setText(f"{step}  {self._title}" if step else self._title)
