"""A question whose buttons say what they do."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

_Role = QMessageBox.ButtonRole


def choose(parent: QWidget, text: str, detail: str, safe: str, risky: str, back: str) -> str:
    """Ask, and return the button's text. Enter is `safe`, if there is one, and Escape is `back`."""
    box = QMessageBox(parent)
    box.setWindowTitle("BayesDesk")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{text}\n\n{detail}")
    roles = {safe: _Role.AcceptRole, risky: _Role.DestructiveRole, back: _Role.RejectRole}
    buttons = {name: box.addButton(name, role) for name, role in roles.items() if name}
    box.setDefaultButton(buttons[safe or back])
    box.setEscapeButton(buttons[back])
    box.exec()
    box.deleteLater()
    return next((name for name, button in buttons.items() if button is box.clickedButton()), back)
