"""What the kinds that count patients with an event have in common."""

from typing import Any, Literal

import numpy as np

from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import InputError, Place
from bayesdesk.language.units import PERCENT, PLAIN, count, share_of
from bayesdesk.project.values import Belief, Value
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.distributions.prediction import predict_counts
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT
from bayesdesk.stats.priors.effective_sample_size import BinomialEss

EventIs = Literal["unstated", "good", "bad"]

MAX_FUTURE = 1_000_000
FLAT = Belief(family="uniform")
JEFFREYS = Belief(family="beta", a=0.5, b=0.5)
FLAT_REASON = "Every value from 0% to 100% is taken as equally likely."
JEFFREYS_REASON = "A conventional prior that says very little, whichever scale it is seen on."

EVENT_IS = Field(
    ("event_is",),
    "The event is",
    "choice",
    "Until you say, the answer speaks of higher and lower, never of benefit.",
    choices=(("unstated", "not said yet"), ("good", "good"), ("bad", "bad")),
)
EVENT_HEADERS = ("event", "r", "x", "k", "successes", "cases", "yes", "responders", "deaths")
PATIENT_HEADERS = ("total", "patients", "of", "size", "people", "participants", "denominator")

_YARDSTICK = BinomialEss()


def higher_is(event_is: EventIs) -> str:
    return {"good": "better", "bad": "worse"}.get(event_is, "")


def proportion(phrase: str, **more: Any) -> Quantity:
    """A proportion that a prior can be about."""
    families = ("beta", "logit_normal", "uniform", "point")
    return Quantity(
        phrase, UNIT, PERCENT, families=families, vague=FLAT, yardstick=_YARDSTICK, **more
    )


def event_field(example: str) -> Field:
    help = "What you count. It completes “18 of 32 patients …”."
    return Field(("event",), "Event", "text", help, placeholder=f"such as: {example}")


def missing_column(place: Place = (), group: str = "") -> Column:
    help = "Further patients whose outcome is unknown or pending. They are not counted."
    headers = ("pending", "unknown", "lost")
    return Column(
        (*place, "missing"), "Missing", "count", help, group=group, headers=headers, seldom=True
    )


def count_columns(event: str, place: Place = (), group: str = "") -> list[Column]:
    known = "This row's patients whose outcome is known, with or without the event."
    return [
        Column(
            (*place, key), label, "count", help,
            group=group, adds_up=True, required=True, headers=headers,
            says="{} of" if key == "events" else f"{{}} {event}", out_of=("n",) * (key == "events"),
        )
        for key, label, help, headers in (
            ("events", "Events", f"How many of this row's patients {event}.", EVENT_HEADERS),
            ("n", "Out of", known, PATIENT_HEADERS),
        )
    ] + [missing_column(place, group)]  # fmt: skip


def check_counts(row: Any) -> None:
    require_counts(events=row.events, n=row.n, missing=row.missing)
    if row.events > row.n:
        message = f"There are more events ({count(row.events)}) than patients ({count(row.n)})."
        raise InputError(message, "events")


def counts_in_words(n: float, events: float, missing: float, event: str, noun: bool = True) -> str:
    """18 of 32 patients returned the kit (56%)."""
    text = "no outcomes yet"
    if n:
        share = share_of(events, n)
        patients = "" if not noun else " patient" if n == 1 else " patients"
        text = f"{count(events)} of {count(n)}{patients} {event} ({share})"
    return text + missing_in_words(missing)


def missing_in_words(missing: float) -> str:
    return f", and {count(missing)} more with no known outcome" if missing else ""


def future_size_field(label: str = "Next patients") -> Field:
    return Field(("future", "n"), label, "count", "How many more to predict for.", optional=True)


def check_future_size(future: Any, least: int = 0) -> None:
    if future is not None and not least <= future.n <= MAX_FUTURE:
        raise InputError(
            f"The future sample must be from {least} to {MAX_FUTURE:,}.", "future", "n"
        )


def future_count(future: Any, what: str = "events", among: str = "patients") -> Quantity:
    size = f" {count(future.n)}" if future else ""
    return Quantity(f"the number of {what} in the next{size} {among}", POSITIVE, PLAIN)


def predict_count(belief: Distribution | None, n: int) -> Distribution | None:
    if belief is None:
        return None
    return predict_counts(belief, lambda k: Binomial(k, n - k), np.arange(n + 1.0))


class FutureSample(Value, frozen=True):
    n: int
