"""Axes with round limits and ticks. Everything on a figure is given in the axis's own values."""

import datetime
import math
from dataclasses import dataclass, field

import numpy as np

from bayesdesk.language.units import Unit
from bayesdesk.stats.numerics.arrays import Number
from bayesdesk.stats.numerics.scales import Scale

# Ticks for a risk on the log-odds scale. The first have first claim on the room.
_RISKS = (0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.25, 0.05, 0.02, 5e-3, 2e-3, 5e-4, 0.35, 0.15)


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...] = ()
    log: bool = False
    link: Scale | None = None  # as in Unit
    named: bool = False  # its ticks are names, of which the first and last matter most
    unit: Unit | None = field(default=None, compare=False)  # if it could take another range

    def fraction(self, value: Number) -> Number:
        """How far along the axis a value is: 0 at the low end and 1 at the high."""
        if self.log and type(value) is float:  # for one number, NumPy is five times slower
            return math.log(max(value, 1e-300) / self.low) / math.log(self.high / self.low)
        if self.log:
            above = np.log(np.maximum(value, 1e-300)) - math.log(self.low)  # a ratio can overflow
            return above / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, fraction: Number) -> Number:
        if self.log:
            return self.low * (self.high / self.low) ** fraction
        return self.low + (self.high - self.low) * fraction

    def snap(self, value: float, steps: int = 200) -> float:
        """A tidy number near `value`, for one that was chosen with the mouse."""
        span = abs(value) * math.log(self.high / self.low) if self.log else self.high - self.low
        return tidy(value, span / steps / 2, self.link)


def tidy(value: float, error: float, link: Scale | None = None) -> float:
    """Within about `error` of `value`, and round as it is shown."""
    if link is None:
        step = round_step(error)
        return float(f"{round(value / step) * step:.14g}")
    if abs(value) > 25:  # too far out to have round numbers
        return value
    slope = math.exp(link.log_slope(value))
    return float(link.to_z(tidy(float(link.to_x(value)), min(error, 0.1) * slope)))


def round_step(least: float) -> float:
    """The smallest 1, 2 or 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(size * power for size in (1, 2, 5, 10) if size * power >= least * (1 - 1e-9))


def number_axis(
    label: str,
    low: float,
    high: float,
    unit: Unit,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    ticks: int = 10,
    least_step: float = 0.0,
) -> Axis:
    """An axis that covers low to high, within `bounds`, with about so many ticks at most."""
    if unit.suffix != unit.symbol:
        label = f"{label} ({unit.suffix.strip()})"
    if unit.link:
        return _linked_axis(label, low, high, unit, ticks)
    if unit.ratio:
        return _log_axis(label, max(low, 1e-12), min(max(high, 1e-11), 1e12), unit, ticks)
    if high - low <= 1e-11 * abs(high) or high - low < 1e-290:
        margin = abs(high) / 4 if abs(high) > 1e-280 else 0.1
        low, high = low - margin, high + margin
    low, high = max(low, bounds[0]), min(high, bounds[1])
    step = max(round_step((high - low) * unit.factor / ticks) / unit.factor, least_step)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    low, high = max(first * step, bounds[0]), min(last * step, bounds[1])
    values = [i * step for i in range(first, last + 1) if low <= i * step <= high + step / 1e6]
    marks = tuple((x, unit.number(x, 12) + unit.symbol) for x in values)
    return Axis(label, low, high, marks, unit=unit)


def _log_axis(label: str, low: float, high: float, unit: Unit, ticks: int) -> Axis:
    low, high = min(low, high / 1.0001) / 1.02, high * 1.02
    decades = math.log10(high / low)
    if decades < 0.6:
        even = number_axis(label, low, high, Unit(unit.factor), ticks=ticks + 1)
        within = tuple(tick for tick in even.ticks if low <= tick[0] <= high)
        return Axis(label, low, high, within, log=True, unit=unit)
    stride = math.ceil(decades / ticks)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for leads in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):  # the finest that are not too many
        values = [lead * 10.0**power for power in powers if power % stride == 0 for lead in leads]
        values = [x for x in values if low <= x <= high]
        if len(values) <= ticks + 1:
            break
    return Axis(label, low, high, tuple((x, unit.number(x)) for x in values), log=True, unit=unit)


def _linked_axis(label: str, low: float, high: float, unit: Unit, ticks: int) -> Axis:
    """Even in the stored log or log odds, with ticks at round ratios or risks."""
    assert unit.link
    margin = max((high - low) / 100, 0.1 * (high - low < 1e-9))
    low, high = max(min(low, 29) - margin, -30), min(max(high, -29) + margin, 30)
    natural = unit.natural(low), unit.natural(high)
    if unit.shows_ratio or high - low < 2:
        marks = [x for x, _ in number_axis("", *natural, unit.unlinked, ticks=ticks).ticks]
    else:
        marks = [x for risk in _RISKS for x in (risk, 1 - risk)]
    found: dict[float, str] = {}
    for x in marks:
        z, gap = float(unit.link.to_z(x)), (high - low) / ticks / (2.5 if unit.shows_ratio else 1.4)
        if low <= z <= high and all(abs(z - other) > gap for other in found):
            found[z] = unit.unlinked.exact(x, 12)
    return Axis(label, low, high, tuple(sorted(found.items())), link=unit.link, unit=unit)


def date_axis(first: int, last: int) -> Axis:
    """An axis of days, as given by `datetime.date.toordinal`."""
    last = max(last, first + 1)
    start, end = datetime.date.fromordinal(first), datetime.date.fromordinal(last)
    if last - first < 70:
        step = next(days for days in (1, 2, 7, 14) if last - first <= 5 * days)
        days = map(datetime.date.fromordinal, range(first, last + 1, step))
        ticks = [(day.toordinal(), f"{day.day} {day:%b}") for day in days]
    else:
        months = range(start.year * 12 + start.month - 1, end.year * 12 + end.month)
        wanted = len(months) / 5
        step = next(
            (n for n in (1, 2, 3, 6) if n >= wanted), 12 * int(round_step(max(wanted / 12, 1)))
        )
        days_ = (datetime.date(m // 12, m % 12 + 1, 1) for m in months if m % step == 0)
        ticks = [(d.toordinal(), f"{d:%Y}" if step >= 12 else f"{d:%b %Y}") for d in days_]
    return Axis("Date", first, last, tuple(tick for tick in ticks if first <= tick[0] <= last))
