"""One proportion: how often does something happen?

events ~ Binomial(n, proportion)
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from bayesdesk.analysis.capabilities import EditsRows, Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.one_parameter import OneParameterKind
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.posterior import Posterior
from bayesdesk.analysis.quantity import Claim, Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import Charted
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.fields import Column, Field, QuickAdd
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.kinds.common.patient_sheets import COUNTED_OR_PAIRED
from bayesdesk.kinds.common.trials import BinomialTrial
from bayesdesk.kinds.proportion import description, pairs
from bayesdesk.language.grammar import as_noun, as_subject
from bayesdesk.lazy import lazy
from bayesdesk.project.values import LEFT_OUT, Analysis, Prior, Row, settle_events
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.numerics.arrays import Number


class ProportionRow(Row, frozen=True, kw_only=True):
    events: int = LEFT_OUT
    n: int
    missing: int = 0  # outcome unknown; not part of n
    stayed_yes: int = 0  # before and after, n is those who changed; and these two did not
    stayed_no: int = 0

    def __post_init__(self) -> None:
        settle_events(self, self.n)


class ProportionAnalysis(Analysis, frozen=True, kw_only=True, tag="proportion"):
    data: tuple[ProportionRow, ...]
    future: FutureSample | None = None
    outcome: str = ""
    event: str = ""
    event_is: binomial.EventIs = "unstated"
    paired: bool = False


class Proportion(
    OneParameterKind[ProportionAnalysis],
    Predicts,
    EditsRows,
    Plannable,
    OwnPages,
    OwnWording,
    Importable,
    Charted,
):
    analysis_type = ProportionAnalysis
    manual = "kinds/proportion.md"
    question = "How often does something happen?"
    description = "One group, counted: responses, complications, uptake."
    topic = Topic.ONE_GROUP
    keywords = (
        "proportion, percentage, response rate, prevalence, audit, single arm, phase II, "
        "binomial test, binary outcome, yes or no, complication rate, futility, "
        "McNemar's test, paired, before and after"
    )
    parameter = "proportion"

    @classmethod
    def new(cls) -> ProportionAnalysis:
        blank = ProportionAnalysis(
            title="One proportion", priors=(), data=(), future=FutureSample(50)
        )
        return cls(blank).with_default_prior()

    @lazy
    def is_paired(self) -> bool:
        ends = self.analysis.data[:100] + self.analysis.data[-100:]
        return self.analysis.paired or any(row.stayed_yes or row.stayed_no for row in ends)

    def describe_quantities(self) -> dict[str, Quantity]:
        phrase = as_subject(self.analysis.outcome, "proportion")
        phrase = "the share of changes that are to yes" if self.is_paired else phrase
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
        return [measure, binomial.event_field("attended"), binomial.EVENT_IS, pairs.FIELD]

    def with_field(self, place: Place, value: Any) -> ProportionAnalysis:
        changed = super().with_field(place, value)
        if place != ("paired",) or self.thresholds("proportion") != (pairs.EVEN,) * (not value):
            return changed
        thresholds = changed.thresholds | {"proportion": (pairs.EVEN,) * value}
        return structs.replace(changed, thresholds=thresholds)

    def claims(self, quantity: str, side: int | None = None) -> list[Claim]:
        found, outcome = super().claims(quantity, side), as_noun(self.analysis.outcome) or "a yes"
        is_of_changes = self.is_paired and quantity == "proportion"
        return (
            [pairs.worded(claim, outcome, self.analysis.event_is == "bad") for claim in found]
            if is_of_changes
            else found
        )

    def question_in_words(self) -> str | None:
        outcome = as_noun(self.analysis.outcome) or "a yes"
        return f"Is {outcome} more common after than before?" if self.is_paired else None

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return [pairs.ASSUMED] * self.is_paired

    def columns(self) -> list[Column]:
        return pairs.columns() if self.is_paired else binomial.count_columns(self._event)

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(
            patients=COUNTED_OR_PAIRED, settles=("paired", "outcome"), designs=("paired_yes_or_no",)
        )

    @property
    def _event(self) -> str:
        return "changed to yes" if self.is_paired else self.analysis.event or "had the event"

    def blank_row(self) -> ProportionRow:
        return ProportionRow(events=0, n=0)

    def quick_adds(self) -> list[QuickAdd]:
        yes, no = ProportionRow(events=1, n=1), ProportionRow(events=0, n=1)
        if self.is_paired:
            return [
                QuickAdd("No to yes", "Ctrl+1", yes, "Add one patient who changed to yes"),
                QuickAdd("Yes to no", "Ctrl+2", no, "Add one patient who changed to no"),
            ]
        return [
            QuickAdd("Event", "Ctrl+1", yes, f"Add one patient who {self._event}"),
            QuickAdd("No event", "Ctrl+2", no, "Add one patient without the event"),
        ]

    def check_options(self) -> None:
        binomial.check_future_size(self.analysis.future)

    def check_row(self, row: ProportionRow) -> None:
        binomial.check_counts(row)
        require_counts(stayed_yes=row.stayed_yes, stayed_no=row.stayed_no)

    def tally(self, row: ProportionRow) -> tuple[float, ...]:
        return row.n, row.events, row.missing, row.stayed_yes, row.stayed_no

    def chart_columns(self) -> dict[str, list[int]]:
        return {"proportion": [0, 1]}

    def likelihood_of(self, totals: Sequence[Number]) -> Binomial:
        n, events, *_ = totals
        return Binomial(events, n - events)

    def classical(self, upto: int) -> dict[str, Classical]:
        n, events, *_ = self.totals(0, upto)
        null = pairs.EVEN if self.is_paired else self.null("proportion")
        return {"proportion": classical_proportion(events, n, self.analysis.level, null)}

    def future_fields(self) -> list[Field]:
        return [binomial.future_size_field()]

    def future_quantity(self) -> Quantity:
        if self.is_paired:
            return binomial.future_count(self.analysis.future, "changes to yes", "who change")
        return binomial.future_count(self.analysis.future)

    def predict(self, posterior: Posterior) -> Distribution | None:
        assert self.analysis.future is not None
        return binomial.predict_count(posterior.distribution("proportion"), self.analysis.future.n)

    def describe(self, prior: Prior) -> Description:
        found = description.proportion(*self.totals(0, len(self.analysis.data))[:3])
        return replace(found, sentence=found.sentence + pairs.METHOD * self.is_paired)

    def trial(self) -> BinomialTrial:
        trial = BinomialTrial(self, 0)
        if self.is_paired:
            trial.noun = "patients who change"
            trial.result = replace(trial.result, phrase="the number who changed to yes")
        return trial

    def read_back(self, start: int, stop: int) -> str:
        if self.is_paired:
            return pairs.read_back(self.totals(start, stop))
        n, events, missing, *_ = self.totals(start, stop)
        return binomial.counts_in_words(n, events, missing, self._event)

    def pages(self, scene: Scene) -> Pages:
        return missing_tab.counted(scene, {"": self.running[scene.stop, None, :3]})
