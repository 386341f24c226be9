"""The number needed to treat: 1 over the risk difference, rounded up."""

import math

from bayesdesk.analysis.quantity import Quantity
from bayesdesk.language.units import PER_100, count
from bayesdesk.stats.distributions.summary import Summary


def is_risk_difference(quantity: Quantity) -> bool:
    return quantity.contrast is not None and quantity.unit == PER_100


def treated(difference: float) -> str:
    size = abs(difference)
    return count(math.ceil(1 / size - 1e-9)) if size > 1e-6 else "over a million"


def expects_no_difference(difference: Summary) -> bool:
    low, high = difference.interval
    return abs(difference.median) <= 1e-4 * (high - low)


def number_in_brief(difference: Summary | None, quantity: Quantity) -> str:
    """At the median, for a table. It says its direction unless that is a benefit."""
    if difference is None or expects_no_difference(difference):
        return "–"
    median = difference.median
    if not quantity.higher_is:
        return f"{treated(median)} for 1 {'more' if median > 0 else 'fewer'}"
    return treated(median) + " to harm" * (quantity.as_benefit(median) != median)


def number_needed_to_treat(
    difference: Summary, higher_is: str, level: str, avoids: bool = False
) -> str:
    """NNT = 1 / the risk difference, so an interval through no effect passes through infinity.

    If it `avoids`, the difference is in the share without the event.
    """
    if higher_is:
        outcomes = ["to benefit", "to be harmed"][:: 1 if higher_is == "worse" else -1]
    else:
        outcomes = ["to avoid the event", "to have the event"][:: -1 if avoids else 1]

    (low, high), median = difference.interval, difference.median
    if expects_no_difference(difference):
        first = "With no difference expected, there is no number needed to treat."
    else:
        first = (
            f"Number needed to treat: about {treated(median)}, for one more {outcomes[median > 0]}."
        )
    if low == high:
        return first
    if 0 in (low, high):  # the prior gives exactly no effect a chance of its own
        end = low or high
        return (
            f"{first} The {level} interval reaches no effect, so it has no upper end: from "
            f"{treated(end)} for one {outcomes[end > 0]}, to infinity."
        )
    if low > 0 or high < 0:
        few, many = sorted((low, high), key=abs, reverse=True)
        if treated(few) == treated(many):
            return f"{first} Both ends of the {level} interval round to {treated(few)}."
        return f"{first} The {level} interval is {treated(few)} to {treated(many)}."
    return (
        f"{first} The {level} interval includes no effect, so it has no upper end: from "
        f"{treated(low)} for one {outcomes[0]}, through infinity, "
        f"to {treated(high)} for one {outcomes[1]}."
    )
