"""A form built from field declarations. A bad entry stays in its field, with the reason."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QEvent, QRect, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QGridLayout, QLineEdit, QPlainTextEdit, QSlider, QWidget

from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Incomplete, InputError, Place
from bayesdesk.figures.axes import Axis
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.direction import Direction

Values = dict[Place, Any]


def clipboard_holds_rows() -> bool:
    """Rows are meant for the data table, even while a one-line field has the focus."""
    text = QApplication.clipboard().text().strip()
    return "\t" in text or sum(any(map(str.isdigit, line)) for line in text.splitlines()[:9]) > 1


def _is_undo(event: QEvent) -> bool:
    return _is_shortcut(event, QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)


def _is_shortcut(event: QEvent, *keys: QKeySequence.StandardKey) -> bool:
    asks_for_key = event.type() == QEvent.Type.ShortcutOverride
    return asks_for_key and isinstance(event, QKeyEvent) and any(map(event.matches, keys))


class Entry(QLineEdit):
    """One typed value, with its unit shown inside the field."""

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.value = None
        self.direction: Direction | None = None
        self.setMinimumWidth(theme.span(3))
        self.set_field(field)

    def set_field(self, field: Field) -> None:
        self.field, metrics = field, self.fontMetrics()
        basic.explain(self, field.label or field.placeholder, field.help)
        self.setPlaceholderText(field.placeholder)
        unit = field.unit.brief or field.unit.suffix.strip()
        self._unit = metrics.elidedText(unit, Qt.TextElideMode.ElideRight, theme.em(8))
        self.unit_width = metrics.horizontalAdvance(self._unit)
        self.setTextMargins(0, 0, self.unit_width + 5 if self._unit else 0, 0)
        if field.is_numeric:
            self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._show_direction(self.value)

    def _show_direction(self, value: Any) -> None:
        """An effect has its direction, with the unit, where another value has only the unit."""
        is_effect = bool(self.field.effects) and self.field.form == "number"
        if is_effect and self.direction is None:
            self.direction = Direction(self)
            self.direction.picked.connect(self._turn)
        if self.direction:
            self.direction.setVisible(is_effect)
        if self.direction and is_effect:
            self.field = self.field.showing(value)
            self.direction.show_for(self.field, value, theme.em(9))
            self._unit, self.unit_width = "", self.direction.sizeHint().width()
            self.setTextMargins(0, 0, self.unit_width - 3, 0)
            self.setMinimumWidth(self.unit_width + theme.span(3))
            self.setAccessibleName(f"{self.field.label}, {self.direction.text().rstrip(' ▾')}")

    @property
    def _can_turn(self) -> bool:
        return bool(self.direction and self.direction.isVisible() and self.direction.isEnabled())

    def _turn(self, side: int) -> None:
        """Enter the same size in this direction."""
        effects = self.field.effects
        assert effects is not None
        value = None
        with suppress(InputError):  # what is no number yet only takes the direction
            value = self.field.read(self.text())
        self.setFocus()
        if value is None or effects.side_of(value) is None:
            self.field = replace(self.field, picked_side=side)
            assert self.direction is not None
            self.direction.show_for(self.field, value, theme.em(9))
        elif effects.side_of(value) != side:
            value = effects.on_side(value, side)
            self._show_direction(value)
            is_ratio = effects.unit.shows_ratio
            self.setText(effects.unit.number(value, 3) if is_ratio else self.field.write(value))
            self.setModified(True)
            self.textEdited.emit(self.text())
            self.editingFinished.emit()

    def show_value(self, value: Any) -> None:
        self.value = value
        self._show_direction(value)
        text = self.field.write(value)
        if text != self.text():
            self.setText(text)
            if not self.hasFocus():  # where she is typing, the caret stays at the end
                self.setCursorPosition(0)
        self.setModified(False)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """A click selects a figure, as Tab does, so that typing replaces it: 90, and not 9590."""
        super().focusInEvent(event)
        is_figure = self.alignment() & Qt.AlignmentFlag.AlignRight and self.field.form != "numbers"
        if is_figure and event.reason() == Qt.FocusReason.MouseFocusReason:
            QTimer.singleShot(0, self, self.selectAll)  # after the press has placed the caret

    def event(self, event: QEvent) -> bool:
        if _is_undo(event) and not self.isModified():
            return False  # with nothing half-typed, Undo belongs to the document
        if _is_shortcut(event, QKeySequence.StandardKey.Paste) and clipboard_holds_rows():
            return False
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.isModified():
            self.show_value(self.value)
            self.editingFinished.emit()
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self._can_turn:
            self._turn(int(event.key() == Qt.Key.Key_Up))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._unit:
            painter = QPainter(self)
            painter.setPen(QColor(theme.colours.muted))
            box = QRect(self.width() - self.unit_width - 7, 0, self.unit_width + 2, self.height())
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, self._unit)
            painter.end()


class TextBox(QPlainTextEdit):
    """A few lines of free text, entered when the focus leaves and every few seconds."""

    entered = Signal(str)

    def __init__(self, document: Document, name: str, hint: str, lines: int) -> None:
        super().__init__()
        basic.explain(self, name, hint)
        self.setPlaceholderText(hint)
        self.setTabChangesFocus(True)
        self.setFixedHeight(theme.em(lines) + 14)
        document.finish_typing.connect(self._enter)
        # Only what is in the document is journalled, and a long note must survive a crash.
        soon = QTimer(self, singleShot=True, interval=3000)
        soon.timeout.connect(self._enter)
        self.textChanged.connect(lambda: soon.isActive() or soon.start())

    def show_value(self, text: str) -> None:
        if text.strip() != self.toPlainText().strip() and not self.document().isModified():
            self.setPlainText(text)

    def _enter(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.entered.emit(self.toPlainText())

    def event(self, event: QEvent) -> bool:
        if _is_undo(event) and not self.document().isModified():
            return False
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._enter()
        super().focusOutEvent(event)


class Slider(QSlider):
    """Runs along an axis, which may be logarithmic."""

    STEPS = 400

    def __init__(self, field: Field) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.axis: Axis | None = None
        basic.explain(self, f"{field.label} slider", field.help)
        self.setRange(0, self.STEPS)
        self.setSingleStep(4)
        self.setPageStep(40)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # Tab goes from field to field

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Form(QWidget):
    """`submit` is given the new values by place, and raises InputError to refuse them.

    With `travel`, each number has a slider, and the values are submitted together: a range may
    be wrong after one end is typed and right after the other.
    """

    def __init__(
        self,
        document: Document,
        submit: Callable[[Values], None],
        travel: Callable[[Field], Axis] | None = None,
    ) -> None:
        super().__init__()
        self._document, self._submit, self._travel = document, submit, travel
        self._together = travel is not None
        self._fields: list[Field] = []
        self._built: object = None  # the outline of the fields
        self._refused: dict[Place, str] = {}  # what was typed, when it was last refused
        self._targets = self._count_targets()
        self._subject: object = None
        self._values: Values = {}
        self.entries: dict[Place, Entry] = {}
        self.choices: dict[Place, basic.Choice] = {}
        self.sliders: dict[Place, Slider] = {}
        self._errors: dict[Place, str] = {}
        self._set_aside: dict[object, tuple[Values, dict[Place, str], dict[Place, str], bool]] = {}
        self._unfinished = False  # the message asks for more, and finds no fault
        self._is_tabbing = False  # Tab enters the field, so losing the focus must not
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(theme.GAP)
        self._grid.setVerticalSpacing(theme.TIGHT)
        self._grid.setColumnStretch(1, 1)
        self.message = basic.label(style="error", wrap=True)
        self.message.hide()
        self.setLayout(basic.column(self._grid, self.message, gap=theme.TIGHT))
        document.finish_typing.connect(self._finish_typing)
        document.changed.connect(self._follow_targets)

    def _count_targets(self) -> int:
        return sum(1 + len(analysis.priors) for analysis in self._document.project.analyses)

    def _follow_targets(self) -> None:
        """Once an analysis or a prior has gone, another may have its place."""
        before, self._targets = self._targets, self._count_targets()
        if self._targets < before:
            self.drop_typing()

    def drop_typing(self) -> None:
        """Forget whatever has been typed and not accepted, since what it was about has gone."""
        self._set_aside, self._errors, self._refused = {}, {}, {}
        for entry in self.entries.values():
            entry.show_value(entry.value)
        self._show_errors()

    def _typed(self) -> dict[Place, str]:
        return {place: each.text() for place, each in self.entries.items() if each.isModified()}

    def set_label_width(self, width: int) -> None:
        self._grid.setColumnMinimumWidth(0, width)

    def show_values(self, fields: Sequence[Field], values: Values, subject: object) -> None:
        """`subject` is what the fields are about. Refused text waits for it to come back."""
        if subject != self._subject:
            typed = self._typed()
            self._set_aside.pop(self._subject, None)
            if typed and self._errors:
                self._set_aside[self._subject] = (
                    self._values,
                    typed,
                    dict(self._errors),
                    self._unfinished,
                )
        fresh, rewritten = subject != self._subject, []
        if (outline := self._outline(fields)) != self._built:
            self._built = outline
            self._build(fields)
            fresh = True
        for field in fields:
            if (entry := self.entries.get(field.place)) and entry.field != field:
                rewritten += [field.place] * (entry.field.unit != field.unit)
                entry.set_field(field)
                self._fit_width(entry)
        changed = [p for p in values if fresh or p in rewritten or values[p] != self._values.get(p)]
        self._fields, self._subject, self._values = list(fields), subject, values
        for field in fields:
            place = field.place
            if place in self.choices:
                self.choices[place].offer(field.choices, values[place])
                if changed:
                    self._errors.pop(place, None)
            elif place in changed or (changed and self._together):
                self.entries[place].show_value(values[place])
                self._errors.pop(place, None)
                self._place_slider(field, fresh)
        if fresh and (kept := self._set_aside.pop(subject, None)) and kept[0] == values:
            _, typed, self._errors, self._unfinished = kept
            for place, text in typed.items():
                self.entries[place].setText(text)
                self.entries[place].setModified(True)
            self._refused = typed
        self._show_errors()

    def _fit_width(self, entry: Entry) -> None:
        if self._travel:
            # Not fitted to the text itself, or the slider would change length as it is dragged.
            number = entry.fontMetrics().horizontalAdvance("−0.00000") + theme.SECTION + theme.TIGHT
            entry.setFixedWidth(max(theme.span(7), entry.unit_width + number))

    def _outline(self, fields: Sequence[Field]) -> object:
        """Whatever cannot change without laying the form out again."""
        return [(field.place, field.label, field.form, field.beside) for field in fields]

    def _build(self, fields: Sequence[Field]) -> None:
        editors: dict[Place, QWidget] = {**self.entries, **self.choices}
        focused = next((place for place, editor in editors.items() if editor.hasFocus()), None)
        for editor in editors.values():
            editor.blockSignals(True)
        if focused:
            self.setFocus()  # or hiding the field would throw the focus at some button
        basic.clear(self._grid)
        self.entries, self.choices, self.sliders, self._errors = {}, {}, {}, {}
        self._lay_out(fields)
        editors = {**self.entries, **self.choices}
        if focused in editors:
            for editor in editors.values():  # only what is shown can take the focus
                for widget in (editor.parentWidget(), editor):
                    if widget and widget is not self:
                        widget.show()
            editors[focused].setFocus()

    def _lay_out(self, fields: Sequence[Field]) -> None:
        line = basic.row()
        for number, field in enumerate(fields):
            editor = self._editor(field)
            if field.ends:
                self._grid.addLayout(self._between_ends(field, editor), number, 0, 1, 2)
                continue
            if field.beside:
                if field.label:
                    line.addWidget(basic.label(field.label, "muted"))
            else:
                line = basic.row(gap=theme.GAP)
                self._grid.addWidget(basic.label(field.label, "muted"), number, 0)
                self._grid.addLayout(line, number, 1)
            if self._travel:
                line.addWidget(self._slider(field) if field.form == "number" else QWidget(), 1)
                self._fit_width(self.entries[field.place])
            letters = 16 if field.form == "choice" else max(len(field.placeholder), 8)
            line.addWidget(editor, 0 if self._travel else letters)

    def _between_ends(self, field: Field, editor: QWidget) -> QGridLayout:
        """A slider, with the field's name between the words for its ends."""
        assert field.ends is not None
        slider, grid = self._slider(field), QGridLayout()
        slider.axis = Axis(field.label, 0, 1)
        slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        editor.setFixedWidth(theme.span(4.2))
        left, right = (basic.label(text, "small") for text in field.ends)
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(theme.GAP)
        grid.addLayout(basic.row(left, None, basic.label(field.label), None, right), 0, 0)
        grid.addWidget(slider, 1, 0)
        grid.addWidget(editor, 0, 1, 2, 1)
        return grid

    def _editor(self, field: Field) -> QWidget:
        place = field.place
        if field.form == "choice":
            choice = self.choices[place] = basic.Choice(
                field.label or field.placeholder, field.help
            )
            choice.picked.connect(lambda value: self._pick(place, value))
            return choice
        entry = self.entries[place] = Entry(field)
        entry.editingFinished.connect(lambda: None if self._is_tabbing else self._enter(place))
        return entry

    def _pick(self, place: Place, value: Any) -> None:
        if not self._try({place: value}, place):
            choices = next(field.choices for field in self._fields if field.place == place)
            self.choices[place].offer(choices, self._values[place])

    def _slider(self, field: Field) -> Slider:
        slider = self.sliders[field.place] = Slider(field)
        slider.sliderPressed.connect(self._hold_axis)
        slider.sliderReleased.connect(self._document.end_gesture)
        slider.actionTriggered.connect(lambda _: self._slide(field.place))
        return slider

    def _hold_axis(self) -> None:
        figure = self._document.screen.page.figure if self._document.screen else None
        self._document.begin_gesture(figure.x_axis if figure else None)

    def _place_slider(self, field: Field, fresh: bool) -> None:
        slider, value = self.sliders.get(field.place), self._values[field.place]
        if slider is None or slider.isSliderDown():
            return
        slider.setEnabled(value is not None)
        if value is not None:
            # The travel stays put while the value is on it, so the thumb does not jump.
            axis = slider.axis
            if self._travel and (fresh or axis is None or not axis.low <= value <= axis.high):
                slider.axis = self._travel(field)
            assert slider.axis is not None
            slider.setValue(round(min(max(slider.axis.fraction(value), 0), 1) * Slider.STEPS))

    def _slide(self, place: Place) -> None:
        slider = self.sliders[place]
        if self.entries[place].field.ends:
            self._try({place: round(slider.sliderPosition() / Slider.STEPS, 2)}, place)
        elif slider.axis:
            fraction = min(max(slider.sliderPosition(), 2), Slider.STEPS - 2) / Slider.STEPS
            self._try({place: slider.axis.snap(slider.axis.value(fraction), 100)}, place)

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab reaches a field that her entry brings, such as that for a further threshold."""
        self._is_tabbing = True
        try:
            for place in [place for place, entry in self.entries.items() if entry.hasFocus()]:
                self._enter(place)
            return super().focusNextPrevChild(next)
        finally:
            self._is_tabbing = False

    def _finish_typing(self) -> None:
        for place, entry in list(self.entries.items()):
            if entry.isModified() and not (self._errors and self._typed() == self._refused):
                self._enter(place)

    def _enter(self, place: Place) -> None:
        if self._document.is_changing:  # a redraw took the focus: the text was for something else
            return
        places = list(self.entries) if self._together else [place]
        typed = [self.entries[each] for each in places if self.entries[each].isModified()]
        values = {}
        for each in places:
            self._errors.pop(each, None)
        self._unfinished = False
        for entry in typed:
            try:
                values[entry.field.place] = entry.field.read(entry.text())
            except InputError as error:
                self._errors[entry.field.place] = error.message
        if values and len(values) == len(typed) and self._try(values, place):
            for entry in typed:
                entry.show_value(self._values.get(entry.field.place))
        self._refused = self._typed()
        self._show_errors()

    def _try(self, values: Values, place: Place) -> bool:
        self._errors.pop(place, None)
        try:
            self._submit(values)
        except InputError as error:
            # Mark the field that the error names, or else the one just used.
            named = (each for each in self.entries if error.place[-len(each) :] == each)
            self._errors[next(named, place)] = _with_row(error)
            self._unfinished = isinstance(error, Incomplete) and error.place[:1] != ("data",)
            return False
        finally:
            self._show_errors()
        return True

    def _show_errors(self) -> None:
        for place, entry in self.entries.items():
            basic.restyle(entry, "invalid", place in self._errors and not self._unfinished)
        basic.restyle(self.message, "class", "caution" if self._unfinished else "error")
        basic.show_text(self.message, " ".join(dict.fromkeys(self._errors.values())))


def _with_row(error: InputError) -> str:
    """An option can be refused because of a row of the data."""
    if error.place[:1] == ("data",) and len(error.place) > 1:
        return f"Row {int(error.place[1]) + 1:,} of the data would be wrong. {error.message}"
    return error.message
