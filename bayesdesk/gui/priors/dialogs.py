"""The dialogs that add priors: the standard panel, and a consensus."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QScrollArea, QWidget

from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.editing import check
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.gui.plots.plot import Plot
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry
from bayesdesk.kinds import kind_of
from bayesdesk.priors import building
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.priors.pages.elicitation import priors_figure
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
        holder = basic.Card()
        holder.setLayout(self._form)
        fields.setWidget(holder)
        fields.setFixedWidth(theme.span(25))
        self.plot, self.message = Plot("Preview"), basic.label(wrap=True)
        self._preview_area = QWidget()
        self._preview_area.setLayout(basic.row(self.plot))
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        self.buttons.button(Button.Ok).setText("Add")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        heading = basic.label(title, "large"), basic.label(about, "muted", wrap=True)
        layout = basic.column(
            *heading,
            basic.row(fields, self._preview_area),
            self.message,
            self.buttons,
            margin=theme.SECTION,
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        basic.fit_on_screen(self, 62, 29)

    def _entry(self, field: Field, value: float | None) -> Entry:
        entry = Entry(field)
        entry.show_value(value)
        entry.textEdited.connect(self._preview)
        self._form.addRow(basic.label(field.label, "muted"), entry)
        return entry

    def _choice(self, label: str, choices: list[tuple[Any, str]]) -> basic.Choice:
        choice = basic.Choice(label)
        choice.offer(choices, choices[0][0])
        choice.picked.connect(self._preview)
        self._form.addRow(basic.label(label, "muted"), choice)
        return choice

    def _changed(self) -> tuple[Analysis, list[Prior]]:
        """The analysis with the new priors, and the priors to draw, the last of them boldly."""
        raise NotImplementedError

    def _in_words(self, shown: list[Prior]) -> str:
        return shown[-1].reason

    def _preview(self) -> None:
        try:
            analysis, shown = self._changed()
            check(kind_of(analysis), self._document.analysis)
            self.analysis, text = analysis, self._in_words(shown)
            if figure := priors_figure(shown, self._parameter, self._document.kind):
                self.plot.show_figure(figure)
        except InputError as error:
            self.analysis, text = None, error.message
        basic.restyle(self.message, "class", "body" if self.analysis else "caution")
        self.message.setText(text)
        self.plot.setVisible(self.analysis is not None)
        self.buttons.button(Button.Ok).setEnabled(self.analysis is not None)


class PanelDialog(_AddingDialog):
    def __init__(self, parent: QWidget, document: Document, base: Prior, parameter: str) -> None:
        self._hoped = 0.0
        about = "A reference, a sceptical, an enthusiastic and a pessimistic prior."
        super().__init__(parent, document, "Standard panel of priors", about, parameter)
        kind, self._base, self.null = document.kind, base, None
        names = dict.fromkeys(name for names in kind.belief_sets() for name in names)
        contrasts = [(n, kind.quantities[n].label) for n in names if kind.quantities[n].contrast]
        quantity = kind.quantities[parameter]
        if quantity.contrast is None:
            help = "The value that would mean nothing has changed."
            field = Field((), "Sceptic expects", "number", help, quantity.unit)
            self.null = self._entry(field, kind.null(parameter))
        elif len(contrasts) > 1:
            self.scale = basic.Choice(
                "Stated as", "Ratios also offer the strengths of Zampieri et al."
            )
            self.scale.offer(contrasts, parameter)
            self.scale.picked.connect(self._state_as)
            self._form.addRow(basic.label("Stated as", "muted"), self.scale)
        self.hoped = self._entry(Field((), "Designed to find", "number"), None)
        self.strength = self._choice("Strength", [("", "")])
        (self.null or self.hoped).setFocus()
        self._state_as(parameter)

    @property
    def parameter(self) -> str:
        return self._parameter

    def _state_as(self, parameter: str) -> None:
        self._parameter, unit = parameter, self._document.kind.quantities[parameter].unit
        help = "The effect in the sample-size calculation. The enthusiast is centred on it."
        quantity = self._document.kind.quantities[parameter]
        one_way = bool(quantity.higher_is)  # a trial is designed to find a benefit
        self.hoped.set_field(quantity.field((), "Designed to find", help, one_way=one_way))
        margins = self._document.analysis.margins.get(parameter)
        self.hoped.show_value(margins.designed_for if margins else None)
        strengths = [(name, f"Zampieri 2021: {name}") for name in building.STRENGTHS]
        self.strength.offer(
            [("", "classic: 5% tails"), *(strengths if unit.shows_ratio else [])], ""
        )
        self._preview()

    def _changed(self) -> tuple[Analysis, list[Prior]]:
        kind, name = self._document.kind, self._parameter
        values = []
        for entry in filter(None, (self.null, self.hoped)):
            if not entry.text().strip():
                raise Incomplete(f"Fill in “{entry.field.label}”. {entry.field.help}")
            values.append(entry.field.read(entry.text()))
        null, hoped = (
            values[0] if self.null else kind.null(name),
            kind.quantities[name].as_benefit(values[-1]),
        )
        assert null is not None
        panel = building.standard_panel(kind, self._base, name, null, hoped, self.strength.value)
        analysis = kind.analysis
        if kind.quantities[name].contrast:
            analysis = kind.with_field(("margins", name, "designed_for"), hoped)
        elif not kind.thresholds(name):
            analysis = kind.with_field(("thresholds", name, 0), null)
        unmarked = [replace(prior, primary=False) for prior in analysis.priors]
        if unmarked == kind.presets()[:1]:  # the reference takes the default's place
            analysis = replace(analysis, priors=())
        for prior in panel:
            analysis = with_prior_added(analysis, prior)
        self._hoped = hoped
        return analysis, [*panel[2:], panel[1]]

    def _in_words(self, shown: list[Prior]) -> str:
        quantity = self._document.kind.quantities[self._parameter]
        text = f"The enthusiast expects {quantity.in_words(self._hoped)}"
        if contrast := quantity.contrast:
            text += f": that {contrast.claims[self._hoped > contrast.neutral]}"
        return f"{text}. The sceptic is {shown[-1].reason[0].lower()}{shown[-1].reason[1:]}"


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
                Field((), f"Weight of {prior.name[:18]}", "number", help),
                float(prior.beliefs not in presets),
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
