"""Two event rates.

In each arm, events ~ Poisson(that arm's rate × exposure); or negative binomial, with a belief about
the dispersion. Rows that are strata each have their own baseline rate.
"""

import math
from dataclasses import replace

import numpy as np

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.sheets import ARM_NAMES, FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.kinds.common import binomial, descriptions, dispersion, exposure
from bayesdesk.kinds.common.comparison import ARMS, Arm
from bayesdesk.kinds.common.patient_sheets import FOLLOWED
from bayesdesk.kinds.common.strata import WithStrata
from bayesdesk.kinds.common.trials import PoissonTrial
from bayesdesk.kinds.common.two_arm_counts import CountedComparison
from bayesdesk.kinds.two_rates import description
from bayesdesk.project.values import LEFT_OUT, Prior, Row, Value, settle_events
from bayesdesk.stats.classical import Classical, classical_clustered, classical_rate, wald_interval
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood, Poisson
from bayesdesk.stats.models.negative_binomial import CountSample
from bayesdesk.stats.models.strata.conditional_likelihood import StratifiedRates
from bayesdesk.stats.models.two_arm.classical import classical_two_rates
from bayesdesk.stats.numerics.scales import POSITIVE, REAL


class Events(Value, frozen=True, kw_only=True):
    events: int = LEFT_OUT
    exposure: float
    patient_events: tuple[float, ...] | None = None
    patient_exposures: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        settle_events(self, self.exposure)


_NOTHING = Events(events=0, exposure=0)


class TwoRatesRow(Row, frozen=True, kw_only=True):
    treatment: Events = _NOTHING
    control: Events = _NOTHING


class FutureArmExposure(Value, frozen=True):
    exposure: float
    arm: Arm = "treatment"


class TwoRatesAnalysis(WithStrata, frozen=True, kw_only=True, tag="two_rates"):
    data: tuple[TwoRatesRow, ...]
    future: FutureArmExposure | None = None
    event_is: binomial.EventIs = "unstated"
    exposure_unit: str = ""
    per: float = 1  # for display only: the file's rates are per 1


class TwoRates(
    exposure.ExposureKind[TwoRatesAnalysis],
    CountedComparison[TwoRatesAnalysis],
    Predicts,
    Plannable,
    Importable,
):
    analysis_type = TwoRatesAnalysis
    manual = "kinds/rates.md"
    question = "Do two rates differ?"
    description = "Events in time at risk, in two groups or two periods."
    topic = Topic.TWO_GROUPS
    keywords = (
        "incidence rate ratio, rate ratio, IRR, Poisson, negative binomial, counts, person-years, "
        "exacerbations, recurrent events"
    )
    default_outcome = "the rate"
    scale, common, size_columns = POSITIVE, "rate_ratio", (1, 3)
    model_names = {"rate_difference": "difference", "rate_ratio": "ratio"}
    group_columns = {"treatment": [1, 2, 5], "control": [3, 4, 6]}

    @classmethod
    def new(cls) -> TwoRatesAnalysis:
        future = FutureArmExposure(100)
        blank = TwoRatesAnalysis(title="Two rates", priors=(), data=(), per=100, future=future)
        return cls(blank).with_default_prior()

    def describe_quantities(self) -> dict[str, Quantity]:
        unit = replace(self._exposure.unit, ends=())
        baseline = self._exposure.rate("the baseline rate", short="Baseline", detail=True)
        return (
            {
                "rate_ratio": self.ratio("the rate ratio"),
                "rate_difference": self.difference(
                    "the rate difference", REAL, unit, ("fewer", "more")
                ),
            }
            | {
                arm: self._exposure.rate(
                    f"the rate with {self.arm_name(arm)}",
                    higher_is=self.higher_is(),
                    short=self.arm_title(arm),
                )
                for arm in ARMS
            }
            | {"baseline": baseline, "dispersion": dispersion.QUANTITY}
        )

    def belief_sets(self) -> list[tuple[str, ...]]:
        sets = [("rate_ratio", "baseline"), ("treatment", "control"), ("rate_ratio", "control")]
        return dispersion.with_and_without(sets)

    def presets(self) -> list[Prior]:
        clustering = {"dispersion": dispersion.UNKNOWN}
        return [self.even_handed(**clustering)] + [
            Prior(name=name, beliefs=dict.fromkeys(ARMS, belief) | clustering, reason=reason)
            for name, belief, reason in (
                ("Jeffreys on each group", exposure.JEFFREYS, binomial.JEFFREYS_REASON),
                ("Flat on each group", binomial.FLAT, exposure.FLAT_REASON),
            )
        ]

    def fields(self) -> list[Field]:
        return [*self.naming_fields("infection"), *self._exposure.fields(), binomial.EVENT_IS]

    def columns(self) -> list[Column]:
        return [c for arm in ARMS for c in self._exposure.columns((arm,), self.arm_title(arm))]

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(patients=FOLLOWED, settles=("exposure_unit", *ARM_NAMES))

    def blank_row(self) -> TwoRatesRow:
        return TwoRatesRow()

    def check_row(self, row: TwoRatesRow) -> None:
        self.check_arms(row, exposure.check_events)

    def tally(self, row: TwoRatesRow) -> tuple[float, ...]:
        t, c = row.treatment, row.control
        listed = len(t.patient_events or ()), len(c.patient_events or ())
        return t.exposure + c.exposure, t.exposure, t.events, c.exposure, c.events, *listed

    def largest_count(self) -> float:
        return self.running[-1, 2] + self.running[-1, 4]

    def _sums(self, arm: Arm, start: int, stop: int) -> tuple[float, float]:
        """Exposure and events."""
        totals, first = self.totals(start, stop), 1 if arm == "treatment" else 3
        return totals[first], totals[first + 1]

    def counts(self, arm: Arm, start: int, stop: int) -> Poisson | None:
        at_risk, events = self._sums(arm, start, stop)
        return Poisson(events, at_risk) if at_risk else None

    def arm_likelihood(
        self, arm: Arm, beliefs: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        return self.clustered(arm, beliefs, start, stop) or self.counts(arm, start, stop)

    def stratified_data(self, beliefs: Beliefs, upto: int) -> StratifiedRates:
        belief, strata = self.dispersion_belief(beliefs, upto), self.strata(upto)

        def split(arm: Arm) -> list[CountSample]:
            rows, units = self.units(arm)
            own = strata[rows[rows < upto]]
            order = own.argsort(kind="stable")
            cuts = own[order].searchsorted(np.arange(1, strata.max() + 1))
            return [CountSample(each) for each in np.split(units[order], cuts)]

        def rates() -> StratifiedRates:
            return StratifiedRates(
                list(zip(split("control"), split("treatment"), strict=True)), belief
            )

        return self.kept(("strata", upto, belief), rates)

    def may_cluster(self, upto: int) -> bool:
        return self.is_stratified(upto) or super().may_cluster(upto)

    def dispersions(self, beliefs: Beliefs, upto: int) -> dict[str, Distribution]:
        if not self.is_stratified(upto):
            return super().dispersions(beliefs, upto)
        shared = self.stratified_data(beliefs, upto).dispersion
        return (
            dict.fromkeys(ARMS, shared.estimate.distribution)
            if shared
            else super().dispersions(beliefs, 0)
        )

    def _poisson_p_value(self, upto: int) -> float:
        if not self.is_stratified(upto):
            return super()._poisson_p_value(upto)
        rates = self.stratified_data({}, upto)
        return rates.cells.poisson_p_value(rates.landmark[0])

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        return dispersion.WithDispersion(
            super().update(beliefs, upto), self.dispersions(beliefs, upto)
        )

    def classical(self, upto: int) -> dict[str, Classical]:
        level = self.analysis.level
        if self.is_stratified(upto):
            from bayesdesk.stats.models.strata.classical import (
                classical_rates,  # not needed at start-up
            )

            if self.is_one_sided(self.common, 0, upto):
                return self.classical_by_quantity({})
            clustered = self.is_clustered(self.analysis.primary_prior, upto)
            ratio = classical_rates(self.stratified_data({}, upto), clustered, level)
            return self.classical_by_quantity({"ratio": ratio})
        (t_time, t_events), (c_time, c_events) = (self._sums(arm, 0, upto) for arm in ARMS)
        found = classical_two_rates(t_events, t_time, c_events, c_time, level)
        found["treatment"] = classical_rate(t_events, t_time, level, None)
        found["control"] = classical_rate(c_events, c_time, level, None)
        if t_events and c_events and any(fits := [self.likeliest_rate(arm, upto) for arm in ARMS]):
            t, t_se = fits[0] or (math.log(t_events / t_time), t_events**-0.5)
            c, c_se = fits[1] or (math.log(c_events / c_time), c_events**-0.5)
            found["ratio"] = ratio = classical_clustered(t - c, math.hypot(t_se, c_se), level, 1.0)
            gap, se = math.exp(t) - math.exp(c), math.hypot(t_se * math.exp(t), c_se * math.exp(c))
            wald = wald_interval(gap, se, level)
            found["difference"] = Classical(gap, se, wald, None, 0.0, ratio.p_value)
            found["treatment"] = classical_clustered(t, t_se, level, None)
            found["control"] = classical_clustered(c, c_se, level, None)
        return self.classical_by_quantity(found)

    def future_fields(self) -> list[Field]:
        return [self._exposure.future_field(), self.future_arm_field()]

    def future_quantity(self) -> Quantity:
        future = self.analysis.future
        return self._exposure.future_count(f" with {self.arm_name(future.arm)}" if future else "")

    def predict(self, posterior: Posterior) -> Distribution | None:
        future = self.analysis.future
        return self.predict_group(posterior, future.arm, future.arm) if future else None

    def describe(self, prior: Prior) -> Description:
        rows = len(self.analysis.data)
        model = description.two_rates(*(self._sums(arm, 0, rows) for arm in ARMS))
        stratified = self.is_stratified(rows)
        if stratified:
            model = description.rates_in_strata(self.tables(self.stratum_tallies(rows)))
        if self.is_clustered(prior, rows):
            return descriptions.with_dispersion(model, "" if stratified else " in each group")
        return model

    def trial(self) -> PoissonTrial:
        return PoissonTrial(self, 1, 3)

    def read_back(self, start: int, stop: int) -> str:
        return self.both_arms(
            lambda arm: self._exposure.in_words(
                *self._sums(arm, start, stop), with_unit=arm == "treatment"
            )
        )
