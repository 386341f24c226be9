"""What a kind of analysis must supply. Everything else is written once, against this."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.description import Description
from bayesdesk.analysis.free_columns import FreeColumns
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Claim, Quantity, claims_about
from bayesdesk.analysis.tallied import A, Tallied
from bayesdesk.analysis.trial import Trial
from bayesdesk.blocks.fields import Column, Field, Patients, QuickAdd
from bayesdesk.blocks.page import Assumption, Page
from bayesdesk.errors import Place
from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.project import paths
from bayesdesk.project.values import Analysis, Margins, Prior, Row, options_of
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.numerics.arrays import Array

if TYPE_CHECKING:
    from bayesdesk.analysis.scene import Scene

MAX_STEPS = 200


class Kind(Tallied[A]):
    """One analysis, as its kind understands it. Making one must cost nothing."""

    analysis_type: ClassVar[type[Analysis]]
    question: ClassVar[str]  # on the start page
    description: ClassVar[str]
    manual: ClassVar[str]  # its page in docs/, where F1 leads
    size_label = "Patients"  # what the timeline counts
    rows_share_value = True  # so rows that differ by more than chance are a fault of the model
    classical_interval = "confidence interval"  # its name, where it is given beside the answer
    shows_arithmetic = False  # it has `component_log_likelihoods`
    history_on_request = False  # each step is a slow fit, so a saved record holds only the last
    model_beliefs: frozenset[str] = frozenset()  # a prior chooses a model by having these or not
    patients: Patients | None = None  # how to import a sheet with one row for each patient
    free_columns: FreeColumns | None = None  # in its place, if she chooses the columns herself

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

    def belief_set_title(self, names: tuple[str, ...]) -> str:
        quantity = self.quantities[names[0]]
        return f"A prior on {quantity.phrase}" if quantity.contrast else "A prior on each group"

    @abstractmethod
    def presets(self) -> list[Prior]:
        """Ready-made priors that say little. The first is the default."""

    def special_priors(self, base: Prior) -> list[Prior]:
        """Further ready-made priors, which do say something. Each is a variation on `base`."""
        return []

    def with_default_prior(self) -> A:
        return replace(self.analysis, priors=(self.presets()[0],))

    def with_rows_changed(self, changed: A) -> A:
        """`changed` is this analysis with other rows. A default may have to follow them."""
        return changed

    def with_model_fixed(self) -> A:
        """For a lock: any choice of model that the data have made becomes a stated one."""
        return self.analysis

    @abstractmethod
    def fields(self) -> list[Field]:
        """The question's own fields."""

    @abstractmethod
    def columns(self) -> list[Column]:
        """The data table's columns, after the label and date."""

    def cell(self, row: Any, place: Place) -> Any:
        """What the table shows for a cell that is empty, if the rest of the row implies it."""
        return None

    def with_cell(self, row: Any, place: Place, value: Any) -> Row:
        return paths.put(row, place, value)

    def other_layouts(self) -> list[A]:
        """This analysis with other columns, which may suit a sheet that its own do not."""
        return []

    def quick_adds(self) -> list[QuickAdd]:
        return []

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

    def row_rules(self) -> object:
        """All that `check_row` depends on. While it stays equal, a valid row stays valid."""
        return options_of(self.analysis)

    @abstractmethod
    def check_row(self, row: Any) -> None:
        """Raise InputError, placed within the row, if it cannot be right."""

    # The model

    @abstractmethod
    def update(self, beliefs: Beliefs, upto: int) -> Posterior: ...

    def distribution(self, posterior: Posterior, quantity: str) -> Distribution | None:
        """A kind adds here any quantity that needs more than the posterior knows."""
        return posterior.distribution(quantity)

    def steps(self) -> list[int]:
        """The numbers of rows after which the history is kept: all, or an even selection."""
        rows = len(self.analysis.data)
        if rows <= MAX_STEPS:
            return list(range(1, rows + 1))
        return np.linspace(1, rows, MAX_STEPS).round().astype(int).tolist()

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """The quantity after each number of rows, in pieces so that the work can be abandoned."""
        for upto in steps:
            found = self.distribution(self.at_step(beliefs, upto), quantity)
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
    def likelihood(self, quantity: str, start: int, stop: int) -> Distribution | None:
        """What these rows say by themselves, scaled to an area of 1; None if nothing."""

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        """The beliefs without which the data say nothing definite about this quantity."""
        return ()

    def likelihood_given(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """`likelihood`, with those parameters integrated out under these beliefs."""
        return self.likelihood(quantity, start, stop)

    def is_one_sided(self, quantity: str, start: int, stop: int) -> bool:
        """Whether these rows set no limit on one side. `likelihood` then owes something to a prior:
        it serves to place a map or a check, and is never shown as the data alone."""
        return False

    @abstractmethod
    def classical(self, upto: int) -> dict[str, Classical]: ...

    def direct_data(self, quantity: str, start: int, stop: int) -> Likelihood | None:
        """The exact likelihood of these rows, where it is one of this quantity alone."""
        return None

    def suspects(self, scene: "Scene") -> list[str]:
        """The beliefs to check against the data for every answer: those that say something."""
        says_little = [belief for preset in self.presets() for belief in preset.beliefs.values()]
        return [
            name
            for name, belief in scene.prior.stated.items()
            if belief not in says_little and belief != self.quantities[name].vague
        ]

    def shared_by_rows(self, scene: "Scene") -> str | None:
        """The quantity that the model takes to be the same in every row, if there is one."""
        return scene.name if self.rows_share_value else None

    def most_batches(self, upto: int) -> float:
        """Into how many batches the rows could be cut, each large enough to be compared."""
        counts = [self.totals(0, upto)[0]]
        for name in self.quantities:
            data = self.direct_data(name, 0, upto)
            counts += [getattr(data, key) for key in ("events", "non_events") if hasattr(data, key)]
        return min(counts[1:] or counts) / 8

    def more_output(self) -> dict[str, Any]:
        """Further entries for `run --json`."""
        return {}

    def more_results(self, scene: "Scene") -> dict[str, Any]:
        """Further entries for each prior in `run --json`."""
        return {}

    def more_exploration(self, scene: "Scene") -> dict[str, Any]:
        """Further entries for each prior in `run --json --explore`."""
        return {}

    def component_log_likelihoods(self, before: Posterior, start: int, stop: int) -> Array:
        """The log probability of these rows under each component of a mixture."""
        raise NotImplementedError

    def future_fields(self) -> list[Field]:
        """What describes the observation to predict. Without any, there is no prediction."""
        return []

    def future_quantity(self) -> Quantity:
        raise NotImplementedError

    def predicted_around(self) -> tuple[str, str] | None:
        """The quantity that a measurement scatters around, and a label that tells them apart."""
        return None

    def predict(self, posterior: Posterior) -> Distribution | None:
        """The distribution of `analysis.future`, which is not None."""
        raise NotImplementedError

    def trial(self) -> Trial | None:
        """How a trial with such data is planned and monitored. Without it, there is no plan."""
        return None

    # The words

    @abstractmethod
    def read_back(self, start: int, stop: int) -> str:
        """These rows in words, so that a slip shows: "18 of 32 patients responded (56%)"."""

    def model(self) -> Description | None:
        """For a report's methods and its R script. Without it, the checklist shows the gap."""
        return None

    def model_under(self, prior: Prior) -> Description | None:
        """`model`, for a kind in which that depends on what the prior is about."""
        return self.model()

    def answer(self, scene: "Scene") -> str | None:
        """The answer in a sentence or two, where the usual wording will not do."""
        return None

    def meaning(self, parameter: str, value: float) -> str:
        """A sentence on what this value would mean, for a parameter that is hard to picture."""
        return ""

    def waiting_for(self, scene: "Scene") -> str:
        """What must be given before an answer would mean anything, though one exists."""
        return ""

    def quotes_interval(self, upto: int) -> bool:
        """Whether `read_back` gives the confidence interval already."""
        return False

    def without_data(self, scene: "Scene") -> str:
        return "Enter your data in the table below, and the answer will follow."

    def assumptions(self, scene: "Scene") -> list[Assumption]:
        """The choices of model that the answer rests on."""
        return []

    def cautions(self, scene: "Scene") -> list[str]:
        """Signs that the data were entered wrongly."""
        return []

    def pages(self, scene: "Scene") -> dict[str, tuple[str, Callable[[], Page]]]:
        """Further tabs, by key: the title, and a function that makes the page."""
        return {}

    # Shared by all kinds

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
            ),
            *self.columns(),
        ]

    def thresholds(self, quantity: str) -> tuple[float, ...]:
        return self.analysis.thresholds.get(quantity, ())

    def parameter_for(self, quantity: str, otherwise: str) -> str:
        """The quantity if a prior can be about it, or else a comparison that one can be about."""
        parameters = [name for names in self.belief_sets() for name in names]
        contrasts = [name for name in parameters if self.quantities[name].contrast]
        return quantity if quantity in parameters else contrasts[0] if contrasts else otherwise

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
