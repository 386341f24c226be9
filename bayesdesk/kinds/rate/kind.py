"""One event rate: how often does it happen over time?

events ~ Poisson(rate × exposure); or negative binomial, with a belief about the dispersion.
"""

from collections.abc import Iterator, Sequence

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.effect import EffectPosterior, kept_likelihood
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.one_parameter import OneParameterKind
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.kinds.common import binomial, descriptions, dispersion, exposure
from bayesdesk.kinds.common.patient_sheets import FOLLOWED
from bayesdesk.kinds.common.trials import PoissonTrial
from bayesdesk.kinds.rate import description
from bayesdesk.language.grammar import as_subject
from bayesdesk.project.values import LEFT_OUT, Analysis, Prior, Row, Value, settle_events
from bayesdesk.stats.classical import Classical, classical_clustered, classical_rate
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood, Poisson
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.numerics.arrays import Number


class RateRow(Row, frozen=True, kw_only=True):
    events: int = LEFT_OUT
    exposure: float
    patient_events: tuple[float, ...] | None = None
    patient_exposures: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        settle_events(self, self.exposure)


class FutureExposure(Value, frozen=True):
    exposure: float


class RateAnalysis(Analysis, frozen=True, kw_only=True, tag="rate"):
    data: tuple[RateRow, ...]
    future: FutureExposure | None = None
    outcome: str = ""
    event_is: binomial.EventIs = "unstated"
    exposure_unit: str = ""
    per: float = 1  # for display only: the file's rates are per 1


class Rate(
    exposure.ExposureKind[RateAnalysis],
    OneParameterKind[RateAnalysis],
    Predicts,
    Plannable,
    Importable,
):
    analysis_type = RateAnalysis
    manual = "kinds/rates.md"
    question = "What is the rate over time?"
    description = "Events in time at risk: infections per 1,000 catheter-days."
    topic = Topic.ONE_GROUP
    keywords = (
        "incidence rate, Poisson, counts, person-years, patient-days, infection rate, falls, "
        "adverse events, surveillance, outbreak, unusual month, control chart, SPC"
    )
    parameter = "rate"
    group_columns = {"": [0, 1, 2]}

    @classmethod
    def new(cls) -> RateAnalysis:
        blank = RateAnalysis(
            title="One rate", priors=(), data=(), per=100, future=FutureExposure(100)
        )
        return cls(blank).with_default_prior()

    def describe_quantities(self) -> dict[str, Quantity]:
        meaning = binomial.higher_is(self.analysis.event_is)
        phrase = as_subject(self.analysis.outcome, "rate") or "the rate"
        rate = self._exposure.rate(phrase, higher_is=meaning, short="Rate")
        return {"rate": rate, "dispersion": dispersion.QUANTITY}

    def belief_sets(self) -> list[tuple[str, ...]]:
        return dispersion.with_and_without([("rate",)])

    def presets(self) -> list[Prior]:
        return [
            Prior(
                name=name, beliefs={"rate": belief, "dispersion": dispersion.UNKNOWN}, reason=reason
            )
            for name, belief, reason in (
                ("Jeffreys", exposure.JEFFREYS, binomial.JEFFREYS_REASON),
                ("Flat (uniform)", binomial.FLAT, exposure.FLAT_REASON),
            )
        ]

    def fields(self) -> list[Field]:
        help = "A name for the rate, as you would say it inside a sentence."
        measure = Field(
            ("outcome",), "Measure", "text", help, placeholder="such as: the infection rate"
        )
        return [measure, *self._exposure.fields(), binomial.EVENT_IS]

    def columns(self) -> list[Column]:
        return self._exposure.columns()

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(patients=FOLLOWED, settles=("exposure_unit",))

    def blank_row(self) -> RateRow:
        return RateRow(events=0, exposure=0)

    def check_row(self, row: RateRow) -> None:
        exposure.check_events(row)

    def tally(self, row: RateRow) -> tuple[float, ...]:
        return row.exposure, row.events, len(row.patient_events or ())

    def largest_count(self) -> float:
        return self.running[-1, 1]

    def likelihood_of(self, totals: Sequence[Number]) -> Poisson:
        at_risk, events, _ = totals
        return Poisson(events, at_risk)

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        if effect != "rate":
            return None
        return self.clustered("", nuisances, start, stop) or self.rows_likelihood(start, stop)

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        data = kept_likelihood(self, "rate", beliefs, 0, upto)
        rate = EffectPosterior("rate", {"rate": beliefs["rate"]}, data)
        return dispersion.WithDispersion(rate, self.dispersions(beliefs, upto))

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        plain = quantity == "rate" and not ("dispersion" in beliefs and self.nuisances(quantity))
        return (OneParameterKind.tracks if plain else Kind.tracks)(self, beliefs, steps, quantity)

    def direct_data(self, quantity: str, start: int, stop: int) -> Likelihood | None:
        return self.rows_likelihood(start, stop) if quantity == "rate" else None

    def classical(self, upto: int) -> dict[str, Classical]:
        (at_risk, events, _), level, null = (
            self.totals(0, upto),
            self.analysis.level,
            self.null("rate"),
        )
        if found := self.likeliest_rate("", upto):
            return {"rate": classical_clustered(*found, level, null)}
        return {"rate": classical_rate(events, at_risk, level, null)}

    def future_fields(self) -> list[Field]:
        return [self._exposure.future_field()]

    def future_quantity(self) -> Quantity:
        return self._exposure.future_count()

    def predict(self, posterior: Posterior) -> Distribution | None:
        return self.predict_group(posterior, "rate", "")

    def describe(self, prior: Prior) -> Description:
        rows = len(self.analysis.data)
        model = description.rate(*self.totals(0, rows)[:2])
        return descriptions.with_dispersion(model, "") if self.is_clustered(prior, rows) else model

    def trial(self) -> PoissonTrial:
        return PoissonTrial(self, 0)

    def read_back(self, start: int, stop: int) -> str:
        at_risk, events, _ = self.totals(start, stop)
        return self._exposure.in_words(at_risk, events)
