"""One result as a paper reports it: its likelihood, and whether its figures fit together."""

import math
from collections.abc import Sequence
from decimal import Decimal

from msgspec.structs import replace
from scipy import special

from bayesdesk.analysis.limits import require_size
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.project.values import Row
from bayesdesk.stats.classical import normal_reach
from bayesdesk.stats.distributions.skew_normal import SkewNormal

_CHECKED_ROWS = 500  # for signs of a slip; a longer table was not typed by hand
# How far an estimate is from the middle of its interval, as a share of the width. Exact intervals
# for 1, 5 and 20 events give 0.18, 0.07 and 0.03: about 0.14 times the SE of the log.
_LOPSIDED, _SUSPECT, _BY_FEW_EVENTS, _NEVER = 0.05, 0.1, 0.2, 0.25

SKEWED_IN_WORDS = (
    "An estimate whose interval was plainly lopsided had a skew-normal likelihood{on}, which peaks "
    "at the estimate and gives back both limits."
)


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


def lopsidedness(row: EffectRow, ratio: bool) -> float:
    """How far the estimate must be from the middle of its interval, however the three figures were
    rounded, as a share of the interval's width."""
    if row.estimate is None or row.lower is None or row.upper is None:
        return 0.0
    figures = row.lower, row.estimate, row.upper
    low, middle, high = (to_z(x, ratio) for x in figures)
    side = math.copysign(1, middle - (low + high) / 2)
    if side * (middle - (low + high) / 2) < _LOPSIDED * (high - low):
        return 0.0  # most rows end here, and need not have their digits counted
    low, middle, high = (
        to_z(max(x + way * step / 2, x / 2) if ratio else x + way * step / 2, ratio)
        for x, step, way in zip(figures, _last_digits(figures), (side, -side, side), strict=True)
    )
    return side * (middle - (low + high) / 2) / (to_z(row.upper, ratio) - to_z(row.lower, ratio))


def _last_digits(figures: Sequence[float]) -> list[float]:
    """How coarsely each may have been rounded. Trailing zeros are lost, but a paper gives all its
    figures to one number of decimals, or else of significant digits, and of those at least two."""
    written = [Decimal(repr(float(x))).normalize() for x in figures]
    digits = max(2, *(len(x.as_tuple().digits) for x in written))
    finest = min(int(x.as_tuple().exponent) for x in written)
    return [10.0 ** max(finest, x.adjusted() + 1 - digits if x else finest) for x in written]


def skewed_curve(row: EffectRow, ratio: bool) -> SkewNormal | None:
    """The likelihood of a result whose interval is plainly lopsided. Any other is normal."""
    if lopsidedness(row, ratio) <= _LOPSIDED:
        return None
    assert row.estimate is not None and row.lower is not None and row.upper is not None
    low, middle, high = (to_z(x, ratio) for x in (row.lower, row.estimate, row.upper))
    return SkewNormal.through(low, middle, high, row.level)


def lopsided_in_words(rows: Sequence[int]) -> str:
    """From the indexes of one or more rows."""
    if len(rows) == 1:
        return f"Row {rows[0] + 1:,}'s interval is lopsided, so both its limits are kept."
    return f"{len(rows):,} intervals are lopsided, so both limits of each are kept."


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
    """An interval was probably mistyped if it is more lopsided than few events would make it, or
    is at odds with the SE or p-value."""
    found = []
    for number, row in enumerate(rows[:_CHECKED_ROWS], 1):
        if not row.included or row.estimate is None or row.lower is None or row.upper is None:
            continue
        se, share = standard_error(row, ratio), lopsidedness(row, ratio)
        if share > min(max(_SUSPECT, _BY_FEW_EVENTS * se * ratio), _NEVER):
            how = " on the log scale, more than few events would explain" if ratio else ""
            found.append(f"Row {number}'s interval is lopsided{how}. Check it against the paper.")
        bare = replace(row, lower=None, upper=None)
        others = [bare] if row.se is not None else []
        if share > _LOPSIDED:  # it has no one SE, but a p-value goes by the side nearer no effect
            middle = to_z(row.estimate, ratio)
            near = to_z(row.lower if middle > 0 else row.upper, ratio)
            se, others = abs(middle - near) / normal_reach(row.level), []
        others += [replace(bare, se=None)] if (row.p_value or 1) < 0.2 else []
        if not all(0.88 * se < standard_error(other, ratio) < 1.14 * se for other in others):
            found.append(f"Row {number}'s interval and its SE or p disagree. Check the level.")
    return found
