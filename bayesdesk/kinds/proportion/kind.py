"""One proportion: how often does something happen?

events ~ Binomial(n, proportion)
"""

from collections.abc import Sequence

from bayesdesk.analysis.capabilities import EditsRows, Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.one_parameter import OneParameterKind
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.posterior import Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field, QuickAdd
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.kinds.common.patient_sheets import COUNTED
from bayesdesk.kinds.common.trials import BinomialTrial
from bayesdesk.kinds.proportion import description
from bayesdesk.language.grammar import as_subject
from bayesdesk.project.values import LEFT_OUT, Analysis, Prior, Row, settle_events
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.numerics.arrays import Number


class ProportionRow(Row, frozen=True, kw_only=True):
    events: int = LEFT_OUT
    n: int
    missing: int = 0  # outcome unknown; not part of n

    def __post_init__(self) -> None:
        settle_events(self, self.n)


class ProportionAnalysis(Analysis, frozen=True, kw_only=True, tag="proportion"):
    data: tuple[ProportionRow, ...]
    future: FutureSample | None = None
    outcome: str = ""
    event: str = ""
    event_is: binomial.EventIs = "unstated"


class Proportion(
    OneParameterKind[ProportionAnalysis], Predicts, EditsRows, Plannable, OwnPages, Importable
):
    analysis_type = ProportionAnalysis
    manual = "kinds/proportion.md"
    question = "How often does something happen?"
    description = "One group, counted: responses, complications, uptake."
    topic = Topic.ONE_GROUP
    keywords = (
        "proportion, percentage, response rate, prevalence, audit, single arm, phase II, "
        "binomial test, binary outcome, yes or no, complication rate, futility"
    )
    parameter = "proportion"

    @classmethod
    def new(cls) -> ProportionAnalysis:
        blank = ProportionAnalysis(
            title="One proportion", priors=(), data=(), future=FutureSample(50)
        )
        return cls(blank).with_default_prior()

    def describe_quantities(self) -> dict[str, Quantity]:
        phrase = as_subject(self.analysis.outcome, "proportion")
        meaning = binomial.higher_is(self.analysis.event_is)
        return {"proportion": binomial.proportion(phrase or "the proportion", higher_is=meaning)}

    def presets(self) -> list[Prior]:
        return [
            Prior(name=name, beliefs={"proportion": belief}, reason=reason)
            for name, belief, reason in (
                ("Flat (uniform)", binomial.FLAT, binomial.FLAT_REASON),
                ("Jeffreys", binomial.JEFFREYS, binomial.JEFFREYS_REASON),
            )
        ]

    def fields(self) -> list[Field]:
        help = "A name for the proportion, as you would say it inside a sentence."
        measure = Field(("outcome",), "Measure", "text", help, placeholder="such as: uptake")
        return [measure, binomial.event_field("attended"), binomial.EVENT_IS]

    def columns(self) -> list[Column]:
        return binomial.count_columns(self._event)

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(patients=COUNTED)

    @property
    def _event(self) -> str:
        return self.analysis.event or "had the event"

    def blank_row(self) -> ProportionRow:
        return ProportionRow(events=0, n=0)

    def quick_adds(self) -> list[QuickAdd]:
        yes, no = ProportionRow(events=1, n=1), ProportionRow(events=0, n=1)
        return [
            QuickAdd("Event", "Ctrl+1", yes, f"Add one patient who {self._event}"),
            QuickAdd("No event", "Ctrl+2", no, "Add one patient without the event"),
        ]

    def check_options(self) -> None:
        binomial.check_future_size(self.analysis.future)

    def check_row(self, row: ProportionRow) -> None:
        binomial.check_counts(row)

    def tally(self, row: ProportionRow) -> tuple[float, ...]:
        return row.n, row.events, row.missing

    def likelihood_of(self, totals: Sequence[Number]) -> Binomial:
        n, events, _ = totals
        return Binomial(events, n - events)

    def classical(self, upto: int) -> dict[str, Classical]:
        n, events, _ = self.totals(0, upto)
        null = self.null("proportion")
        return {"proportion": classical_proportion(events, n, self.analysis.level, null)}

    def future_fields(self) -> list[Field]:
        return [binomial.future_size_field()]

    def future_quantity(self) -> Quantity:
        return binomial.future_count(self.analysis.future)

    def predict(self, posterior: Posterior) -> Distribution | None:
        assert self.analysis.future is not None
        return binomial.predict_count(posterior.distribution("proportion"), self.analysis.future.n)

    def describe(self, prior: Prior) -> Description:
        return description.proportion(*self.totals(0, len(self.analysis.data)))

    def trial(self) -> BinomialTrial:
        return BinomialTrial(self, 0)

    def read_back(self, start: int, stop: int) -> str:
        n, events, missing = self.totals(start, stop)
        return binomial.counts_in_words(n, events, missing, self._event)

    def pages(self, scene: Scene) -> Pages:
        return missing_tab.counted(scene, {"": self.running[scene.stop, None]})
