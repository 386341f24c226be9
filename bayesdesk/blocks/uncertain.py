"""A figure typed in one field: known (85), a 95% range (80 to 90), or counted (45 of 50)."""

import re
from collections.abc import Callable

from bayesdesk.errors import InputError
from bayesdesk.language import reading
from bayesdesk.language.units import Unit, count
from bayesdesk.project.values import Belief, Quantile, Study

Uncertain = float | Belief

_ENDS = (0.025, 0.975)
_RANGE = re.compile(r"(.*?[\d%])\s*(?:\bto\b|[-–—−])\s*([\d.,].*)", re.IGNORECASE)
_COUNTS = re.compile(r"(.+?)\s*(?:/|\b(?:out )?of\b)\s*(.+)", re.IGNORECASE)


def as_range(low: float, high: float, unit: Unit) -> Belief:
    family = "log_normal" if unit.ratio else "beta"
    return Belief(family=family, quantiles=tuple(map(Quantile, _ENDS, (low, high))))


def read_uncertain(text: str, unit: Unit, counted: bool) -> Uncertain:
    """Unless it can be `counted`, 1/1000 is a known risk, and no study of a thousand."""
    if counted and (counts := _COUNTS.fullmatch(text)):
        events, size = map(reading.read_count, counts.groups())
        return Belief(family="beta", study=Study(events=events, size=size))
    if ends := _RANGE.fullmatch(text):
        low, high = (_known(end, unit) for end in ends.groups())
        return low if low == high else as_range(low, high, unit)
    if len(re.findall(r"\d[\d.,]*", text)) > 2:
        raise InputError("Type one number, or a range such as 80 to 90.")
    return _known(text, unit)


def _known(text: str, unit: Unit) -> float:
    share = None if unit.ratio else reading.read_one_in(re.sub(r"(?<=\d) of ", " in ", text))
    return reading.read_number(text, unit) if share is None else share


def write_uncertain(value: Uncertain, number: Callable[[float], str]) -> str:
    """As it would be typed; or nothing, for a belief that cannot be."""
    if not isinstance(value, Belief):
        return number(value)
    if value.family == "point" and value.value is not None:
        return number(value.value)
    study, quantiles = value.study, value.quantiles or ()
    if study and study.size and value == Belief(family="beta", study=study, power=value.power):
        return f"{count(study.events or 0)} of {count(study.size)}" * (value.power in (None, 1))
    is_range = value == Belief(family=value.family, quantiles=quantiles)
    if is_range and tuple(round(each.p, 12) for each in quantiles) == _ENDS:
        return " to ".join(number(each.value) for each in quantiles)
    return ""
