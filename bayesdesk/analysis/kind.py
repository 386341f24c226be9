"""The core that every kind of analysis supplies. Everything else is written once, against this.

All the rest is optional, and comes as *capabilities*: classes whose methods do nothing special
until a kind inherits and overrides them. docs/architecture.md lists them.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, TypeVar

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Claim, Quantity, claims_about
from bayesdesk.analysis.tallied import A, Tallied
from bayesdesk.analysis.topics import Topic
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import Place
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Margins, Prior
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.summary import Summary, Track

C = TypeVar("C")

MAX_STEPS = 200


class Kind(Tallied[A]):
    """One analysis, as its kind understands it. Making one must cost nothing."""

    analysis_type: ClassVar[type[Analysis]]
    question: ClassVar[str]  # on the start page
    description: ClassVar[str]  # one line under it
    topic: ClassVar[Topic]  # its group there
    keywords: ClassVar[str]  # what else she might type to find it, with commas between
    manual: ClassVar[str]  # its page in docs/, where F1 leads
    size_label = "Patients"  # what the timeline counts
    history_on_request = False  # each step is a slow fit, so a saved record holds only the last

    def __init__(self, analysis: A) -> None:
        super().__init__(analysis)
        self.progress: Progress = unwatched  # for slow work; whoever waits for it may set this
        self._marks: dict[str, tuple[float, ...]] = {}
        self._steps: tuple[Beliefs | None, dict[int, Posterior]] = None, {}

    @classmethod
    def name(cls) -> str:
        return str(cls.analysis_type.__struct_config__.tag)

    # What the user states

    @classmethod
    @abstractmethod
    def new(cls) -> A:
        """An analysis with the default prior and no data."""

    @abstractmethod
    def describe_quantities(self) -> dict[str, Quantity]:
        """By name, with the headline quantity first."""

    @abstractmethod
    def belief_sets(self) -> list[tuple[str, ...]]:
        """The parameters that a prior must cover; several lists, where there is a choice."""

    @abstractmethod
    def presets(self) -> list[Prior]:
        """Ready-made priors that say little. The first is the default."""

    def with_default_prior(self) -> A:
        return replace(self.analysis, priors=(replace(self.presets()[0], primary=True),))

    @abstractmethod
    def fields(self) -> list[Field]:
        """The question's own fields."""

    @abstractmethod
    def columns(self) -> list[Column]:
        """The data table's columns, after the label and date."""

    def with_field(self, place: Place, value: Any) -> A:
        """The analysis after one field is typed in."""
        analysis = self.analysis
        if place[0] == "future" and value is None:
            return replace(analysis, future=None)
        if place[0] == "future" and analysis.future is None:
            analysis = replace(analysis, future=self.new().future)
        if place[0] == "margins" and place[1] not in analysis.margins:
            analysis = paths.put(analysis, place[:2], Margins())
        return paths.put(analysis, place, value)

    def check_options(self) -> None:  # noqa: B027
        """Raise InputError if an option, or `future`, cannot be right."""

    @abstractmethod
    def check_row(self, row: Any) -> None:
        """Raise InputError, placed within the row, if it cannot be right."""

    # The model

    @abstractmethod
    def update(self, beliefs: Beliefs, upto: int) -> Posterior: ...

    def distribution(self, posterior: Posterior, quantity: str) -> Distribution | None:
        """A kind adds here any quantity that needs more than the posterior knows."""
        return posterior.distribution(quantity)

    def reported(self, posterior: Posterior, quantity: str) -> Distribution | None:
        """`distribution`, for a derived quantity too."""
        derived = self.quantities[quantity].derived
        if derived is None:
            return self.distribution(posterior, quantity)
        source = self.distribution(posterior, derived.source)
        return source and derived.of(source)

    def steps(self) -> list[int]:
        """The numbers of rows after which the history is kept: all, or an even selection."""
        rows = len(self.analysis.data)
        if rows <= MAX_STEPS:
            return list(range(1, rows + 1))
        return np.linspace(1, rows, MAX_STEPS).round().astype(int).tolist()

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """The quantity after each number of rows, in pieces so that the work can be abandoned."""
        for upto in steps:
            found = self.reported(self.at_step(beliefs, upto), quantity)
            yield Track.of_step(self.summarise(found, quantity), len(self.marks(quantity)))

    def at_step(self, beliefs: Beliefs, upto: int) -> Posterior:
        """`update`, kept for the last prior, since its quantities share a step's integrals."""
        if self._steps[0] is not beliefs:
            self._steps = beliefs, {}
        posteriors = self._steps[1]
        if upto not in posteriors:
            posteriors[upto] = self.update(beliefs, upto)
        return posteriors[upto]

    @abstractmethod
    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """The likelihood of these rows, scaled to an area of 1; None if they say nothing.

        The parameters that `nuisances` names are integrated out under these beliefs.
        """

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        """The beliefs without which the data say nothing definite about this quantity."""
        return ()

    @abstractmethod
    def classical(self, upto: int) -> dict[str, Classical]: ...

    # The words

    @abstractmethod
    def read_back(self, start: int, stop: int) -> str:
        """These rows in words, so that a slip shows: "18 of 32 patients responded (56%)"."""

    @abstractmethod
    def describe(self, prior: Prior) -> Description:
        """The model that this prior implies, for a report's methods and its R script."""

    # Shared by all kinds

    def capability(self, wanted: type[C]) -> C:
        """This kind, if it has that capability; or else a stand-in that does nothing special."""
        return self if isinstance(self, wanted) else wanted()

    @lazy
    def quantities(self) -> dict[str, Quantity]:
        return self.describe_quantities()

    @lazy
    def main_quantities(self) -> dict[str, Quantity]:
        return {name: each for name, each in self.quantities.items() if not each.detail}

    def all_columns(self) -> list[Column]:
        return [
            Column(("label",), "Label", "text", "Any name for this row.", headers=_LABEL_HEADERS),
            Column(
                ("date",),
                "Date",
                "date",
                "Optional. 2026-03-04, 4 Mar 2026, or just a year.",
                optional=True,
                headers=("year", "month", "day"),
                seldom=True,
            ),
            *self.columns(),
        ]

    def thresholds(self, quantity: str) -> tuple[float, ...]:
        return self.analysis.thresholds.get(quantity, ())

    def null(self, quantity: str) -> float | None:
        """What a p-value is tested against: no effect, or else the first threshold."""
        contrast = self.quantities[quantity].contrast
        return contrast.neutral if contrast else next(iter(self.thresholds(quantity)), None)

    def summarise(self, distribution: Distribution | None, quantity: str) -> Summary | None:
        if distribution is None:
            return None
        return Summary(distribution, self.analysis.level, self.marks(quantity))

    def claims(self, quantity: str, side: int | None = None) -> list[Claim]:
        found = self.quantities.get(quantity)
        return claims_about(found, self.thresholds(quantity), side) if found else []

    def marks(self, quantity: str) -> tuple[float, ...]:
        """Where tails are computed: at the thresholds, and then wherever else a claim ends."""
        if quantity not in self._marks:
            self._marks[quantity] = self._find_marks(quantity)
        return self._marks[quantity]

    def _find_marks(self, quantity: str) -> tuple[float, ...]:
        thresholds = self.thresholds(quantity)
        claims, found = self.claims(quantity), self.quantities.get(quantity)
        if found and found.contrast and found.contrast.either_way:
            claims += self.claims(quantity, 1 - found.watched_side)
        ends = dict.fromkeys(end for claim in claims for end in claim.ends)
        return thresholds + tuple(end for end in ends if end not in thresholds)


_LABEL_HEADERS = ("study", "trial", "batch", "site", "centre", "center", "ward", "author")
