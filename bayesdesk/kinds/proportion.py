"""One proportion: how often does something happen?

events ~ Binomial(n, proportion)
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from bayesdesk.analyses.checking import require_counts
from bayesdesk.analyses.kind import Posterior, Quantity
from bayesdesk.analyses.one_parameter import OneParameterKind
from bayesdesk.display.fields import Column, Field, QuickAdd
from bayesdesk.display.units import PERCENT, PLAIN, Rounding, count
from bayesdesk.errors import InputError, Place
from bayesdesk.project.values import Analysis, Belief, Prior, Row, Value
from bayesdesk.stats.arrays import Number
from bayesdesk.stats.classical import Classical, classical_proportion
from bayesdesk.stats.distribution import Distribution
from bayesdesk.stats.likelihoods import Binomial
from bayesdesk.stats.prediction import predict_counts
from bayesdesk.stats.scales import POSITIVE, UNIT
from bayesdesk.stats.worth import BinomialYardstick

MAX_FUTURE = 1_000_000

_YARDSTICK = BinomialYardstick()


class ProportionRow(Row, frozen=True, kw_only=True):
    events: int
    n: int
    missing: int = 0  # outcome unknown; not part of n


class FutureSample(Value, frozen=True):
    n: int


class ProportionAnalysis(Analysis, frozen=True, kw_only=True, tag="proportion"):
    data: tuple[ProportionRow, ...]
    future: FutureSample | None = None
    outcome: str = ""
    event: str = ""
    event_is: Literal["unstated", "good", "bad"] = "unstated"


class Proportion(OneParameterKind[ProportionAnalysis]):
    analysis_type = ProportionAnalysis
    question = "How often does something happen?"
    description = "One group, counted: responses, complications, uptake."
    parameter = "proportion"

    @classmethod
    def new(cls) -> ProportionAnalysis:
        return ProportionAnalysis(
            title="One proportion", priors=(_FLAT,), data=(), future=FutureSample(50)
        )

    def describe_quantities(self) -> dict[str, Quantity]:
        higher_is = {"good": "better", "bad": "worse"}.get(self.analysis.event_is, "")
        phrase = self.analysis.outcome or "the proportion"
        families = ("beta", "logit_normal", "uniform", "point")
        return {"proportion": Quantity(phrase, UNIT, PERCENT, higher_is, families, _YARDSTICK)}

    def presets(self) -> list[Prior]:
        return [_FLAT, _JEFFREYS]

    def fields(self) -> list[Field]:
        return [
            Field(
                ("outcome",),
                "Measure",
                "text",
                "A name for the proportion, as you would say it inside a sentence.",
                placeholder="such as: uptake",
            ),
            Field(
                ("event",),
                "Event",
                "text",
                "What you count. It completes “18 of 32 patients …”.",
                placeholder="such as: attended",
            ),
            Field(
                ("event_is",),
                "The event is",
                "choice",
                "Until you say, the answer speaks of higher and lower, not better and worse.",
                choices=(("unstated", "not said yet"), ("good", "good"), ("bad", "bad")),
            ),
        ]

    def columns(self) -> list[Column]:
        events = ("event", "r", "x", "k", "successes", "cases", "yes", "responders", "deaths")
        patients = ("total", "patients", "of", "size", "people", "participants", "denominator")
        return [
            Column(
                ("events",),
                "Events",
                "count",
                f"How many of this row's patients {self._event}.",
                adds_up=True,
                required=True,
                headers=events,
            ),
            Column(
                ("n",),
                "Out of",
                "count",
                "This row's patients whose outcome is known, with or without the event.",
                adds_up=True,
                required=True,
                headers=patients,
            ),
            Column(
                ("missing",),
                "Missing",
                "count",
                "Further patients whose outcome is unknown or pending. They are not counted.",
                headers=("pending", "unknown", "lost"),
            ),
        ]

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
        future = self.analysis.future
        if future is not None and not 0 <= future.n <= MAX_FUTURE:
            raise InputError(f"The future sample must be from 0 to {MAX_FUTURE:,}.", "future", "n")

    def check_row(self, row: ProportionRow) -> None:
        require_counts(events=row.events, n=row.n, missing=row.missing)
        if row.events > row.n:
            raise InputError(
                f"There are more events ({count(row.events)}) than patients ({count(row.n)}).",
                "events",
            )

    def tally(self, row: ProportionRow) -> tuple[float, ...]:
        return row.n, row.events, row.missing

    def likelihood_of(self, totals: Sequence[Number]) -> Binomial:
        n, events, _ = totals
        return Binomial(events, n - events)

    def classical(self, upto: int) -> dict[str, Classical]:
        n, events, _ = self.totals(0, upto)
        null = next(iter(self.thresholds("proportion")), None)
        return {"proportion": classical_proportion(events, n, self.analysis.level, null)}

    def future_fields(self) -> list[Field]:
        help = "How many more patients to predict the number of events for."
        return [Field(("future", "n"), "Next patients", "count", help, optional=True)]

    def future(self, place: Place, value: int) -> FutureSample:
        return FutureSample(value)

    def future_quantity(self) -> Quantity:
        size = f"the next {count(self.analysis.future.n)}" if self.analysis.future else "the next"
        return Quantity(f"the number of events in {size} patients", POSITIVE, PLAIN)

    def predict(self, posterior: Posterior) -> Distribution:
        belief, future = posterior.distribution("proportion"), self.analysis.future
        assert belief is not None and future is not None
        return predict_counts(
            belief, lambda k: Binomial(k, future.n - k), np.arange(future.n + 1.0)
        )

    def read_back(self, start: int, stop: int) -> str:
        n, events, missing = self.totals(start, stop)
        if n == 0:
            text = "no outcomes yet"
        else:
            share = (
                Rounding(PERCENT, 0, 1 / 3)(events / n) if 0 < events < n else f"{events / n:.0%}"
            )
            patients = "patient" if n == 1 else "patients"
            text = f"{count(events)} of {count(n)} {patients} {self._event} ({share})"
        return f"{text}; {count(missing)} more with no known outcome" if missing else text


_FLAT = Prior(
    name="Flat (uniform)",
    beliefs={"proportion": Belief(family="uniform")},
    reason="Every value from 0% to 100% is taken as equally likely.",
)
_JEFFREYS = Prior(
    name="Jeffreys",
    beliefs={"proportion": Belief(family="beta", a=0.5, b=0.5)},
    reason="A conventional prior that says very little, on whichever scale it is looked at.",
)
