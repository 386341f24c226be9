"""The side of the import dialog: a drop-down list for each thing that she can say of the sheet."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QWidget

from bayesdesk.gui.widgets import basic, theme
from bayesdesk.importing.attempts import ImportRequest

UNANSWERED = ""


@dataclass(frozen=True)
class Option:
    """One drop-down list."""

    key: str
    title: str
    choices: Mapping[Any, str]
    value: Any  # UNANSWERED if it is not among the choices
    pick: Callable[[Any], ImportRequest | None]  # what to try next; None if it has been dealt with
    wide: bool = False  # its list has a line of its own, under the title


Section = tuple[str, Sequence[Option]]


class Options(QScrollArea):
    picked = Signal(object)  # what the option's `pick` gives

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.choices: dict[str, basic.Choice] = {}
        self._options: dict[str, Option] = {}
        self._shape: list[Any] = []
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(theme.em(21))
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(theme.GAP)
        self._grid.setVerticalSpacing(theme.TIGHT)
        self._grid.setColumnStretch(0, 4)
        self._grid.setColumnStretch(1, 5)
        content = QWidget()
        layout = basic.column(self._grid, None)
        layout.setContentsMargins(0, 0, theme.TIGHT, 0)
        content.setLayout(layout)
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)

    def show_sections(self, sections: list[Section]) -> None:
        sections = [section for section in sections if section[1]]
        self._options = {option.key: option for _, options in sections for option in options}
        shape = [(title, [(o.key, o.title) for o in options]) for title, options in sections]
        if shape != self._shape:
            self._shape = shape
            self._build(sections)
        for key, option in self._options.items():
            unanswered = option.value not in option.choices
            lead = [(UNANSWERED, "Choose…")] if unanswered else []
            self.choices[key].offer([*lead, *option.choices.items()], option.value)
            self.choices[key].view().setMinimumWidth(self.choices[key].sizeHint().width())
            basic.restyle(self.choices[key], "class", "asked" if unanswered else "")

    def asked(self) -> basic.Choice | None:
        return next((c for c in self.choices.values() if c.property("class") == "asked"), None)

    def _build(self, sections: list[Section]) -> None:
        current = self.window().focusWidget()  # even while a progress dialog has the keyboard
        focused = next((key for key, each in self.choices.items() if each is current), None)
        basic.clear(self._grid)
        self.choices, line = {}, 0
        for title, options in sections:
            heading = basic.label(title, "heading", wrap=True)
            heading.setContentsMargins(0, theme.WIDE if line else 0, 0, 0)
            self._grid.addWidget(heading, line, 0, 1, 2)
            for option in options:
                line += 1
                choice = self.choices[option.key] = basic.Choice(option.title)
                choice.picked.connect(lambda value, key=option.key: self._pick(key, value))
                if not option.wide:
                    self._grid.addWidget(basic.label(option.title, wrap=True), line, 0)
                self._grid.addWidget(choice, line, 0 if option.wide else 1, 1, 1 + option.wide)
                choice.show()
            line += 1
        if focused in self.choices:
            self.choices[focused].setFocus()

    def _pick(self, key: str, value: Any) -> None:
        option = self._options[key]
        if value in option.choices:
            self.picked.emit(option.pick(value))
