"""One result as a paper reports it: its standard error, and whether its figures fit together."""

import math
from collections.abc import Sequence

from msgspec.structs import replace
from scipy import special

from bayesdesk.analyses.checking import require_size
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.project.values import Row
from bayesdesk.stats.classical import normal_reach

_CHECKED_ROWS = 500  # for signs of a slip; a longer table was not typed by hand


class EffectRow(Row, frozen=True, kw_only=True):
    """Of an interval, an SE and a p-value, the first that is given is used."""

    estimate: float | None = None
    lower: float | None = None
    upper: float | None = None
    level: float = 0.95
    se: float | None = None  # of the log, for a ratio
    p_value: float | None = None  # two-sided, against no effect


def to_z(value: float, ratio: bool) -> float:
    return math.log(value) if ratio else value


def standard_error(row: EffectRow, ratio: bool) -> float:
    if row.lower is not None and row.upper is not None:
        return (to_z(row.upper, ratio) - to_z(row.lower, ratio)) / (2 * normal_reach(row.level))
    if row.se is not None:
        return row.se
    assert row.estimate is not None and row.p_value is not None
    return abs(to_z(row.estimate, ratio)) / -float(special.ndtri(row.p_value / 2))


def check(row: EffectRow, ratio: bool) -> None:
    require_size(row.se, "se", "The standard error")
    if not 0.01 <= row.level <= 0.999999:
        raise InputError("The level must lie between 1% and 99.9999%.", "level")
    if row.p_value is not None and not 1e-300 <= row.p_value < 1:
        raise InputError("The p-value must lie between 0 and 1, and be neither.", "p_value")
    given = [name for name in ("lower", "upper", "se", "p_value") if getattr(row, name) is not None]
    if row.estimate is None:
        if given:
            raise Incomplete("The estimate is needed.", "estimate")
        return
    if (row.lower is None) != (row.upper is None):
        raise Incomplete(
            "The interval needs both its ends.", "lower" if row.lower is None else "upper"
        )
    if not given:
        raise Incomplete("An interval, a standard error or a p-value is needed.", "lower")
    if row.lower is not None and row.upper is not None:
        if row.lower >= row.upper:
            raise InputError("The interval's lower end must be below its upper.", "lower")
        if not row.lower <= row.estimate <= row.upper:
            span = f"{row.lower:g} to {row.upper:g}"
            message = f"The estimate ({row.estimate:g}) is outside its interval ({span})."
            raise InputError(message, "estimate")
    if not 1e-12 <= standard_error(row, ratio) <= 1e13:
        raise InputError(
            "This gives no usable standard error. Give the interval or the SE.", given[0]
        )


def slips(rows: Sequence[EffectRow], ratio: bool) -> list[str]:
    """An interval that is lopsided, or at odds with the p-value, was probably mistyped."""
    found = []
    for number, row in enumerate(rows[:_CHECKED_ROWS], 1):
        if not row.included or row.estimate is None or row.lower is None or row.upper is None:
            continue
        low, middle, high = (to_z(x, ratio) for x in (row.lower, row.estimate, row.upper))
        rounding = sum(
            _last_digit(x) / (x if ratio else 1) for x in (row.lower, row.estimate, row.upper)
        )
        if abs(middle - (low + high) / 2) > 0.1 * (high - low) + rounding / 2:
            scale = " on the log scale" if ratio else ""
            found.append(f"Row {number}'s interval is lopsided{scale}. Check it against the paper.")
        for other in (
            replace(row, lower=None, upper=None),
            replace(row, lower=None, upper=None, se=None),
        ):
            usable = other.se is not None or (other.p_value or 1) < 0.2
            if (
                usable
                and not 0.88 < standard_error(other, ratio) / standard_error(row, ratio) < 1.14
            ):
                found.append(f"Row {number}'s interval and its SE or p disagree. Check the level.")
    return found


def _last_digit(value: float) -> float:
    """How coarsely a number was rounded, as far as its digits show: at most 0.01."""
    return min(10.0 ** -len(repr(float(value)).partition(".")[2]), 0.01)
