"""Figures that she gives for one patient, outside any prior: a number, or a belief."""

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import rounding_for
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.uncertain import Uncertain, as_range
from bayesdesk.errors import InputError, Place, within
from bayesdesk.figures.axes import tidy
from bayesdesk.language.units import PERCENT
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import UNIT


def as_belief(given: Uncertain) -> Belief:
    return given if isinstance(given, Belief) else Belief(family="point", value=given)


def distribution_of(given: Uncertain, quantity: Quantity) -> Distribution:
    return resolve(as_belief(given), quantity).distribution


def check_given(given: Uncertain | None, quantity: Quantity, *place: str | int) -> None:
    with within(*place):
        try:
            is_proper = given is None or distribution_of(given, quantity).proper
        except InputError as error:  # a bare number has no keys within it
            raise error if isinstance(given, Belief) else InputError(error.message) from None
        if not is_proper:
            raise InputError("No data update this, so it needs a value or a range.")


def check_risk(given: Uncertain | None, quantity: Quantity, place: str) -> None:
    """A patient's risk, which no evidence could move from 0 or 1."""
    known = as_belief(given).value if given is not None else None
    if known is not None and not 0 < known < 1:
        raise InputError(f"The {quantity.label.lower()} must be above 0% and below 100%.", place)
    check_given(given, quantity, place)


def given_field(
    place: Place,
    label: str,
    help: str,
    given: Uncertain | None,
    quantity: Quantity,
    empty: str = "",
) -> Field:
    """A belief that cannot be typed is shown, in grey, by its range."""
    if isinstance(given, Belief):
        summary = Summary(distribution_of(given, quantity), 0.95, ())
        empty = f"about {rounding_for(summary, quantity).short_span(*summary.interval)}"
    return Field(place, label, "uncertain", help, quantity.unit, optional=True, placeholder=empty)


def dragged_to(risk: float, now: Summary | None) -> Uncertain:
    """A round risk near this one. A range keeps its width in log odds."""

    def rounded(z: float) -> float:
        x = float(UNIT.to_x(z))
        return tidy(x, min(x, 1 - x, 0.2) / 25)

    z = float(UNIT.to_z(risk))
    half = (
        0.0 if now is None else float(UNIT.to_z(now.interval[1]) - UNIT.to_z(now.interval[0])) / 2
    )
    low, high = (rounded(z + way * min(half, 5)) for way in (-1, 1))
    return as_range(low, high, PERCENT) if low < high else rounded(z)
