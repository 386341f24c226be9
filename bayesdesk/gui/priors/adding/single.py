"""The sources of one prior that need only a few fields."""

from typing import ClassVar

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.analysis.result import Result
from bayesdesk.document import tasks
from bayesdesk.document.document import Document
from bayesdesk.gui.priors.adding.source import Proposal, Source, read
from bayesdesk.gui.widgets.short_list import ShortList
from bayesdesk.kinds import kind_of
from bayesdesk.language.units import PERCENT
from bayesdesk.priors import building
from bayesdesk.priors.adding import parameters_of
from bayesdesk.priors.editing import with_prior_added
from bayesdesk.priors.pages.previews import belief_in_words, curve_figure
from bayesdesk.project.values import Analysis, Prior


class RangeSource(Source):
    title, icon = "A range", "range"
    about = "Say how sure you are that it lies between two values."
    way: ClassVar[str] = "range"
    named: ClassVar[str] = "My prior"

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        self._part = self.part()
        start = {"certainty": 0.95, "power": 0.5}
        if self.way == "study" and self._part.belief.study:
            start |= {key: x for key, x in self._part.statement("study").items() if x is not None}
        self.entries = {
            (key := str(field.place[0])): self.entry(field, start.get(key))
            for field in self._part.fields(self.way)
        }
        self.lines.addStretch(1)

    def propose(self) -> Proposal:
        values = {key: read(entry) for key, entry in self.entries.items()}
        return self.offer_part(self.named, self._part, self._part.restate(self.way, values))


class StudySource(RangeSource):
    title, icon = "An earlier study", "study"
    about = "Its result, counted in part, since its patients were not yours (a power prior)."
    way, named = "study", "Earlier study"


def _measuring(document: Document, parameter: str) -> list[tuple[str, Analysis, str]]:
    """Each quantity of another analysis that could stand for the parameter, with its title."""
    wanted = document.kind.quantities[parameter]
    return [
        (f"{analysis.title or f'Analysis {index + 1}'}: {quantity.label}", analysis, name)
        for index, analysis in enumerate(document.project.analyses)
        if index != document.project.current
        for name, quantity in kind_of(analysis).main_quantities.items()
        if quantity.measures_as(wanted)
    ]


class AnalysisSource(Source):
    title, icon = "Another analysis", "another"
    about = "What another analysis in this project has concluded, as it now stands."
    lacking = "No other analysis in this project measures the same thing."

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        return [name for name in parameters_of(document.kind) if _measuring(document, name)]

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        self._others = _measuring(document, parameter)
        self.list = ShortList("Analyses", self.about, most_rows=12)
        self.list.offer([text for text, _, _ in self._others], 0)
        self.list.picked.connect(self.changed)
        self.lines.addWidget(self.list)
        self.lines.addStretch(1)

    def propose(self) -> Proposal:
        _, analysis, name = self._others[self.list.currentRow()]
        kind = kind_of(analysis)
        belief, reason, source = tasks.run(
            lambda _: building.from_posterior(Result(kind), name, self.quantity)
        )
        if analysis.data:  # so that the same figures are noticed if they are typed here too
            source += f": {kind.read_back(0, len(analysis.data))}"
        prior = self.stating(analysis.title or "Another analysis", belief, reason, source)
        return self.offer(prior, reason)


class RobustSource(Source):
    title, icon = "A robust version", "robust"
    about = "The chosen prior with a vague part, which takes over if the data contradict the rest."
    width_in_ems = 0

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        stated = document.analysis.priors[int(document.part.place[1])].beliefs
        return sorted(stated, key=lambda name: name != document.part.name)

    def propose(self) -> Proposal:
        base, share = self.base, PERCENT.exact(building.ROBUST_WEIGHT)
        belief = building.made_robust(base.beliefs[self.parameter], self.quantity)
        said = f"A vague part has {share} of the belief about {self.quantity.phrase}."
        reason = f"{base.reason} {said}".strip()
        return self.offer(self.stating(f"{base.name}, robust", belief, reason, base.source), said)


class ReadyMadeSource(Source):
    title, icon = "Ready-made", "vague"
    about = (
        "The usual priors for this question, and one that is certain of one value (a point null)."
    )
    shows_all = gives_terms = True

    def __init__(self, document: Document, parameter: str) -> None:
        super().__init__(document, parameter)
        kind, base, vague = self.kind, self.base, self.quantity.vague
        priors = [*kind.presets(), *kind.capability(OffersModels).special_priors(base)]
        texts = [prior.name for prior in priors]
        if vague and len(base.beliefs) > 1:
            priors.append(self.stating("Reference", vague))
            texts.append(f"The default for {self.quantity.phrase}")
        if (value := kind.null(parameter)) is not None:
            priors.append(building.point_null(kind, base, parameter, value))
            texts.append(f"{priors[-1].name} (a point null)")
        self._priors: list[Prior] = priors
        self.list = ShortList("Ready-made priors", self.about, most_rows=12)
        self.list.offer(texts, 0)
        self.list.picked.connect(self.changed)
        self.lines.addWidget(self.list)
        self.lines.addStretch(1)

    def propose(self) -> Proposal:
        prior = self._priors[self.list.currentRow()]
        return self.offer(prior, prior.reason)


class CopySource(Source):
    title, icon = "A copy", "copy"
    about = "The chosen prior again, to change and compare with it."
    restates, width_in_ems, gives_terms = False, 0, True

    @classmethod
    def parameters(cls, document: Document) -> list[str]:
        return [document.part.name]

    def propose(self) -> Proposal:
        base, name, analysis = self.base, self.parameter, self.kind.analysis
        copy = replace(base, name=f"{base.name} copy", pool=None)
        copy = copy if base.origin == "evidence" else replace(copy, origin="")
        own = self.kind.capability(OwnPriors).prior_figure(copy, len(analysis.priors))
        return Proposal(
            [own or curve_figure(copy, base, name, self.quantity, len(analysis.priors))],
            belief_in_words(base.beliefs[name], self.quantity),
            with_prior_added(analysis, copy),
        )
