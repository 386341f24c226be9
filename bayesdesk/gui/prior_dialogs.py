"""The dialogs that add priors: the standard panel, and a consensus."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QScrollArea, QWidget

from bayesdesk.analyses.checking import check
from bayesdesk.analyses.exploring import building
from bayesdesk.analyses.priors import with_prior_added
from bayesdesk.display.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.gui import theme, widgets
from bayesdesk.gui.form import Entry
from bayesdesk.gui.plot import Plot
from bayesdesk.kinds import kind_of
from bayesdesk.presenting.exploring.feedback import priors_figure
from bayesdesk.project.values import Analysis, Prior

Button = QDialogButtonBox.StandardButton


class _AddingDialog(QDialog):
    """Shows what would be added as she types, and adds nothing that is invalid."""

    def __init__(
        self, parent: QWidget, document: Document, title: str, about: str, parameter: str
    ) -> None:
        super().__init__(parent)
        self._document, self._parameter = document, parameter
        self.analysis: Analysis | None = None
        self.setWindowTitle(title)
        self._form = QFormLayout()
        fields = QScrollArea(widgetResizable=True)
        fields.setFrameShape(QScrollArea.Shape.NoFrame)
        holder = widgets.Card()
        holder.setLayout(self._form)
        fields.setWidget(holder)
        fields.setFixedWidth(theme.em(25))
        self.plot, self.message = Plot("Preview"), widgets.label(wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Add")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        heading = widgets.label(title, "large"), widgets.label(about, "muted", wrap=True)
        layout = widgets.column(
            *heading,
            widgets.row(fields, self.plot),
            self.message,
            self.buttons,
            margin=theme.SECTION,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.resize(theme.em(62), theme.em(29))

    def _entry(self, field: Field, value: float | None) -> Entry:
        entry = Entry(field)
        entry.show_value(value)
        entry.textEdited.connect(self._preview)
        self._form.addRow(widgets.label(field.label, "muted"), entry)
        return entry

    def _choice(self, label: str, choices: list[tuple[Any, str]]) -> widgets.Choice:
        choice = widgets.Choice(label)
        choice.offer(choices, choices[0][0])
        choice.picked.connect(self._preview)
        self._form.addRow(widgets.label(label, "muted"), choice)
        return choice

    def _changed(self) -> tuple[Analysis, list[Prior]]:
        """The analysis with the new priors, and the priors to draw, the last of them boldly."""
        raise NotImplementedError

    def _preview(self) -> None:
        try:
            analysis, shown = self._changed()
            check(kind_of(analysis), self._document.analysis)
            self.analysis, text = analysis, shown[-1].reason
            if figure := priors_figure(shown, self._parameter, self._document.kind):
                self.plot.show_figure(figure)
        except InputError as error:
            self.analysis, text = None, error.message
        widgets.restyle(self.message, "class", "body" if self.analysis else "caution")
        self.message.setText(text)
        self.buttons.button(Button.Ok).setEnabled(self.analysis is not None)


class PanelDialog(_AddingDialog):
    def __init__(self, parent: QWidget, document: Document, base: Prior, parameter: str) -> None:
        quantity, kind = document.kind.quantities[parameter], document.kind
        about = (
            "A reference, a sceptical, an enthusiastic and a pessimistic prior about "
            f"{quantity.phrase}."
        )
        super().__init__(parent, document, "Standard panel of priors", about, parameter)
        self._base, unit = base, quantity.unit
        self.null = None
        if quantity.contrast is None:
            help = "The value that would mean nothing has changed. The sceptic is centred on it."
            self.null = self._entry(
                Field((), "Nothing new would be", "number", help, unit), kind.null(parameter)
            )
        margins = document.analysis.margins.get(parameter)
        help = "The effect in the sample-size calculation. The enthusiast is centred on it."
        self.hoped = self._entry(
            Field((), "Designed to find", "number", help, unit),
            margins.designed_for if margins else None,
        )
        strengths = [(name, f"Zampieri 2021: {name}") for name in building.STRENGTHS]
        self.strength = self._choice(
            "Strength", [("", "classic: 5% tails"), *(strengths if unit.ratio else [])]
        )
        (self.null or self.hoped).setFocus()
        self._preview()

    def _changed(self) -> tuple[Analysis, list[Prior]]:
        kind, name = self._document.kind, self._parameter
        values = []
        for entry in filter(None, (self.null, self.hoped)):
            if not entry.text().strip():
                raise Incomplete(f"Fill in “{entry.field.label}”. {entry.field.help}")
            values.append(entry.field.read(entry.text()))
        null = values[0] if self.null else kind.null(name)
        assert null is not None
        panel = building.standard_panel(
            kind, self._base, name, null, values[-1], self.strength.value
        )
        analysis = kind.analysis
        if kind.quantities[name].contrast:
            analysis = kind.with_field(("margins", name, "designed_for"), values[-1])
        elif not kind.thresholds(name):
            analysis = kind.with_field(("thresholds", name, 0), null)
        if analysis.priors == tuple(kind.presets()[:1]):  # the reference takes the default's place
            analysis = replace(analysis, priors=())
        for prior in panel:
            analysis = with_prior_added(analysis, prior)
        return analysis, [*panel[2:], panel[1]]


class PoolDialog(_AddingDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        about = (
            "Give each expert a prior of their own, then weigh them here. A linear pool keeps "
            "every "
            "opinion; a logarithmic pool keeps what they agree on, and is narrower."
        )
        super().__init__(parent, document, "Consensus of several priors", about, document.part.name)
        self.method = self._choice("Pool", [(False, "linear"), (True, "logarithmic")])
        presets = [preset.beliefs for preset in document.kind.presets()]
        help = "This prior's weight, relative to the others. 0 leaves it out."
        self.weights = [
            self._entry(
                Field((), prior.name[:24], "number", help), float(prior.beliefs not in presets)
            )
            for prior in document.analysis.priors
        ]
        self._preview()

    def _changed(self) -> tuple[Analysis, list[Prior]]:
        analysis = self._document.analysis
        weights = [entry.field.read(entry.text() or "0") for entry in self.weights]
        if min(weights) < 0:
            raise InputError("A weight cannot be negative.")
        consensus = building.pooled(analysis.priors, weights, self.method.value)
        experts = [prior for prior, weight in zip(analysis.priors, weights, strict=True) if weight]
        return with_prior_added(analysis, consensus), [*experts, consensus]
