"""The fields for a figure's title, and for the name and range of each axis."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bayesdesk.blocks.fields import Field
from bayesdesk.errors import InputError
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Figure, listed_rows
from bayesdesk.gui.export.figure_choices import Offered
from bayesdesk.gui.widgets import basic
from bayesdesk.project.values import AxisEdit, FigureEdit
from bayesdesk.report.figure_edits import is_range, takes_range

_AXES = {"x": "Across", "y": "Up"}
_LONGEST = 300  # letters


class FigureForm(QWidget):
    """An empty field shows in grey what the figure has anyway."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.entries: dict[str, QLineEdit] = {}
        self._axes: dict[str, Axis] = {}  # those that can take a range
        self._form, self._ranges = QFormLayout(self), dict[str, QWidget]()
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow("Title", self._entry("title", "Title"))
        for key, name in _AXES.items():
            self._form.addRow(name, self._entry(f"{key} name", f"Name of the axis: {name.lower()}"))
            low, high = (
                self._entry(f"{key} {end}", f"{name}: {end} end") for end in ("low", "high")
            )
            self._ranges[key] = QWidget()
            self._ranges[key].setLayout(basic.row(low, basic.label("to"), high))
            self._form.addRow("from", self._ranges[key])

    def _entry(self, key: str, name: str) -> QLineEdit:
        entry = self.entries[key] = QLineEdit(maxLength=_LONGEST)
        basic.explain(entry, name, "Left empty, it is chosen for you.")
        entry.textEdited.connect(self.changed)
        return entry

    def show_figure(self, offered: Offered, edit: FigureEdit) -> None:
        figure, self._axes = offered.first, {}
        self._fill("title", edit.title, offered.title)
        for key, own in (("x", edit.x), ("y", edit.y)):
            axis: Axis | None = None
            if isinstance(figure, Figure) and not (key == "y" and listed_rows(figure)):
                axis = figure.x_axis if key == "x" else figure.y_axis
                self._axes |= {key: axis} if takes_range(figure, axis) else {}
            self._fill(f"{key} name", own.name, axis.label if axis else "")
            self._form.setRowVisible(self.entries[f"{key} name"], axis is not None)
            self._form.setRowVisible(self._ranges[key], key in self._axes)
            if axis and axis.unit and key in self._axes:
                for end, value, usual in (
                    ("low", own.low, axis.low),
                    ("high", own.high, axis.high),
                ):
                    self._fill(f"{key} {end}", _field(axis).write(value), axis.unit.exact(usual, 3))

    def _fill(self, key: str, text: str, usual: str) -> None:
        self.entries[key].setText(text)
        self.entries[key].setCursorPosition(0)
        self.entries[key].setPlaceholderText(usual)

    def edit(self) -> FigureEdit:
        """Raises InputError for a range that the axis cannot have."""
        title = self.entries["title"].text().strip()
        return FigureEdit(title=title, x=self._axis_edit("x"), y=self._axis_edit("y"))

    def _axis_edit(self, key: str) -> AxisEdit:
        name = self.entries[f"{key} name"].text().strip()
        if (axis := self._axes.get(key)) is None:
            return AxisEdit(name=name)
        try:
            texts = (self.entries[f"{key} {end}"].text() for end in ("low", "high"))
            low, high = map(_field(axis).read, texts)
        except InputError as error:
            raise InputError(f"{_AXES[key]}: {error.message}") from None
        ends = axis.low if low is None else low, axis.high if high is None else high
        if not is_range(axis, *ends):
            rule = "above 0 to a higher ratio" if axis.log else "a lower value to a higher one"
            raise InputError(f"{_AXES[key]}: the range must run from {rule}.")
        return AxisEdit(name=name, low=low, high=high)


def _field(axis: Axis) -> Field:
    assert axis.unit is not None
    return Field((), axis.label, "number", unit=axis.unit, optional=True)
