"""What every form in the Add dialog is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bayesdesk.analysis.beliefs.stating import Part
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.blocks.fields import Field
from bayesdesk.document.document import Document
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.figures.figure import Figure
from bayesdesk.gui.widgets import basic, theme
from bayesdesk.gui.widgets.form import Entry
from bayesdesk.priors.adding import parameters_of, same_as, with_prior_restated
from bayesdesk.priors.building import prior_about
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.priors.pages.previews import belief_in_words, curve_figure
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Belief, Prior


@dataclass(frozen=True)
class Proposal:
    figures: Sequence[Figure | None]
    words: str
    added: Analysis | None  # with the new priors; None if it would have nothing new
    restated: Analysis | None = None  # with the chosen prior changed instead
    button: str = "Add"
    view: dict[str, Any] = field(default_factory=dict)  # to look at, once they are added


class Source(QWidget):
    """The fields of one way to arrive at priors about one parameter."""

    changed = Signal()

    title: ClassVar[str]
    about: ClassVar[str]
    icon: ClassVar[str]
    width_in_ems: ClassVar[float] = 17
    restates: ClassVar[bool] = True  # it can change the chosen prior, in place of adding one
    shows_all: ClassVar[bool] = False  # its priors may differ in more than the one belief
    gives_terms: ClassVar[bool] = False  # so it suits priors that say more than their beliefs
    lacking: ClassVar[str] = ""  # why it has no `parameters`

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__()
        self.document, self.kind, self.parameter = document, document.kind, parameter
        self.quantity = self.kind.quantities[parameter]
        self.index = int(document.part.place[1])
        self.base: Prior = document.analysis.priors[self.index]
        self.lines = basic.column(gap=theme.TIGHT)
        self.setLayout(self.lines)

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        """Those that it can give a belief about."""
        return parameters_of(document.kind)

    def propose(self) -> Proposal:
        """Raises InputError while the fields are incomplete or wrong."""
        raise NotImplementedError

    # For building the form

    def put(self, label: str, widget: QWidget) -> QWidget:
        """A field under its label. Returns the two together."""
        both = QWidget()
        both.setLayout(basic.column(basic.label(label, "muted", wrap=True), widget, gap=2))
        self.lines.addWidget(both)
        self.lines.addSpacing(theme.TIGHT)
        return both

    def entry(self, field: Field, value: Any = None) -> Entry:
        entry = Entry(field)
        entry.show_value(value)
        entry.textEdited.connect(self.changed)
        self.put(field.label, entry)
        return entry

    def choice(
        self, label: str, choices: Sequence[tuple[Any, str]], help: str = ""
    ) -> basic.Choice:
        choice = basic.Choice(label, help)
        choice.offer(choices, choices[0][0])
        choice.picked.connect(self.changed)
        self.put(label, choice)
        return choice

    # For a source of one prior

    def offer(self, prior: Prior, words: str = "", restated: Prior | None = None) -> Proposal:
        """`restated` is what the chosen prior would become, if that is not `prior`."""
        priors, name = self.kind.analysis.priors, self.parameter
        differing = [n for n, belief in prior.beliefs.items() if belief != self.base.beliefs.get(n)]
        named = [n for n in self.kind.quantities if n in differing] or list(prior.beliefs)
        names = [name] if name in prior.beliefs and not self.shows_all else named[:2]
        quantities = self.kind.quantities
        figures = [curve_figure(prior, self.base, n, quantities[n], len(priors)) for n in names]
        said = [*(belief_in_words(prior.beliefs[n], quantities[n]) for n in names), words]
        own = self.kind.capability(OwnPriors)
        if prior.terms and (figure := own.prior_figure(prior, len(priors))):
            figures, said = [figure], [words]
        twin = same_as(prior, priors)
        if twin:
            said.insert(0, f"You have this prior already, as “{twin.name}”.")
        restated = restated or prior
        return Proposal(
            figures,
            " ".join(said).strip(),
            None if twin else with_prior_added(self.kind.analysis, prior),
            with_prior_restated(self.kind, self.index, restated),
            view={"parameter": names[0]},
        )

    def stating(self, name: str, belief: Belief, reason: str = "", source: str = "") -> Prior:
        """A new prior with this belief, and the chosen prior's others."""
        beliefs = prior_about(self.kind, self.base, self.parameter, belief).beliefs
        return Prior(name=name, beliefs=beliefs, reason=reason, source=source)

    def part(self) -> Part:
        """The part that is in the editor; or, if that is about something else, a vague belief."""
        if self.document.part.name == self.parameter:
            return self.document.part
        belief = self.base.beliefs.get(self.parameter) or self.quantity.vague
        assert belief is not None
        place = "priors", self.index, "beliefs", self.parameter
        return Part(self.parameter, self.quantity, place, belief)

    def offer_part(self, name: str, part: Part, belief: Belief) -> Proposal:
        """A new prior with only this belief; or the chosen one with it in place of `part`."""
        prior = self.stating(name, replace(belief, weight=None, name=None))
        if part.place == part.whole_place:
            return self.offer(prior)
        beliefs = paths.put(self.base.beliefs, part.place[3:], belief)
        words = f"Used for “{self.base.name}”, it replaces one part of that mixture."
        return self.offer(prior, words, replace(prior, beliefs=beliefs))


def read(entry: Entry) -> Any:
    """What is typed in a field that must be filled in."""
    if not entry.text().strip():
        raise Incomplete(f"Fill in “{entry.field.label}”. {entry.field.help}")
    try:
        return entry.field.read(entry.text())
    except InputError as error:
        raise InputError(f"{entry.field.label}: {error.message}") from None
