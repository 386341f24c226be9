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
