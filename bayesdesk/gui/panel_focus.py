"""Where the keyboard starts in a new analysis, and how it moves from panel to panel."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from bayesdesk.document.document import Document
from bayesdesk.gui.widgets import basic

if TYPE_CHECKING:
    from bayesdesk.gui.desk import Desk


class PanelFocus:
    def __init__(self, desk: "Desk", document: Document) -> None:
        self._desk, self._document = desk, document
        self._is_new = False  # the analysis's first page has yet to be shown
        self.next = basic.action(desk, "&Next Panel", lambda: self._step(1), "F6")
        self.previous = basic.action(desk, "Pre&vious Panel", lambda: self._step(-1), "Shift+F6")

    def start(self) -> None:
        """In the question's first field. In a blank analysis, typing replaces what is there."""
        self._is_new = True
        if first := self._first_field() or _first_in(self._desk.question):
            first.setFocus()
            if isinstance(first, QLineEdit) and not self._document.analysis.data:
                first.selectAll()

    def follow_page(self) -> None:
        """An analysis that must begin with an import starts there, unless she has begun already."""
        if not (self._is_new and self._document.is_answered):
            return
        self._is_new, first = False, self._first_field()
        button = self._desk.pages.import_button
        begun = isinstance(first, QLineEdit) and first.isModified()
        if button and first is self._desk.focusWidget() and not begun:
            button.setFocus()

    def _first_field(self) -> QWidget | None:
        return _first_in(self._desk.question.form)

    def _step(self, by: int) -> None:
        desk, focused = self._desk, self._desk.window().focusWidget()
        panels: dict[QWidget, QWidget | None] = {
            desk.question: self._first_field(),
            desk.prior: desk.prior.list,
            desk.notes: desk.notes,
            desk.pages: desk.pages.tabs,
            desk.data: desk.data.table,
            desk.timeline: desk.timeline.slider if desk.timeline.slider.isEnabled() else None,
        }
        shown = [panel for panel in panels if panel.isVisible()]
        within = (i for i, panel in enumerate(shown) if focused and panel.isAncestorOf(focused))
        panel = shown[(next(within, -1 if by > 0 else 0) + by) % len(shown)]
        if target := panels[panel] or _first_in(panel):
            target.setFocus(Qt.FocusReason.TabFocusReason)
            for area in (desk.inputs, desk.outputs):
                area.ensureWidgetVisible(target)  # each ignores what is not in it


def _first_in(panel: QWidget) -> QWidget | None:
    usable = (each for each in basic.in_reading_order(panel) if each.isEnabled())
    return next(usable, None) if not panel.isHidden() else None
