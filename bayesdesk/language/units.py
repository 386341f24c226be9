"""Writing numbers in the user's units, rounded to what they earn."""

import math
from dataclasses import dataclass

from bayesdesk.language.grammar import unit_after
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT, Scale


@dataclass(frozen=True)
class Unit:
    factor: float = 1  # shown = stored × factor
    suffix: str = ""  # with its leading space, if it has one
    ratio: bool = False  # drawn on a log axis, and rounded to significant digits
    # Values that something uncertain must never be rounded to, such as 0% and 100%.
    ends: tuple[float, ...] = ()
    brief: str = ""  # for a narrow field, where the suffix is long
    link: Scale | None = None  # a log, or log odds, is stored; it is shown as the ratio or risk

    @property
    def shows_ratio(self) -> bool:
        return self.ratio or self.link is POSITIVE

    @property
    def unlinked(self) -> "Unit":
        """The unit of what `natural` returns."""
        return self if self.link is None else RATIO if self.link is POSITIVE else PERCENT

    @property
    def stored_as(self) -> str:
        return "" if self.link is None else "log" if self.link is POSITIVE else "log odds"

    @property
    def of_spread(self) -> "Unit":
        """The unit of an SD, which cannot be taken back through a link."""
        return self if self.link is None else PLAIN

    def natural(self, value: float) -> float:
        """The ratio or risk that a stored value stands for. It stops short of 0, 1 and infinity."""
        if self.link is None or not math.isfinite(value):
            return value if self.link is None else float(self.link.to_x(value))
        most = 690 if self.link is POSITIVE else 34
        return float(self.link.to_x(min(max(value, -690), most)))

    def shown(self, value: float) -> float:
        return self.natural(value) * self.factor

    @property
    def symbol(self) -> str:
        """The suffix, if it is a sign such as % and not words."""
        return "" if self.suffix.startswith(" ") else self.suffix

    def number(self, value: float, digits: int = 6) -> str:
        """As it would be typed: no suffix and no trailing zeros."""
        shown = self.shown(value)
        if shown and not 1e-7 <= abs(shown) < 1e15:
            return _signed(f"{shown:.{digits}g}")
        places = max(digits - 1 - _exponent(shown), 0)
        text = f"{shown:.{places}f}" if abs(shown) < 1e4 else f"{shown:,.{places}f}"
        return _signed(text.rstrip("0").rstrip(".") if places else text)

    def exact(self, value: float, digits: int = 6) -> str:
        """For a value that the user chose, such as a threshold."""
        return unit_after(self.number(value, digits), self.suffix)


PLAIN = Unit()
PERCENT = Unit(100, "%", ends=(0, 1))
RATIO = Unit(ratio=True, ends=(0,))
LOG_RATIO = Unit(link=POSITIVE)
LOG_ODDS = Unit(100, "%", link=UNIT)


@dataclass(frozen=True)
class Rounding:
    """Rounds estimates so that an interval from `low` to `high` has about two digits of width."""

    unit: Unit
    low: float
    high: float
    extra: int = 0  # further digits, for tables
    neutral: float | None = None  # no effect: an interval's end must show which side it is on

    def number(self, value: float) -> str:
        unit = self.unit
        if unit.link:
            low, high = map(unit.natural, (self.low, self.high))
            neutral = None if self.neutral is None else unit.natural(self.neutral)
            natural = Rounding(unit.unlinked, low, high, self.extra, neutral)
            return natural.number(unit.natural(value))
        if not math.isfinite(value):
            return _signed("-∞" if value < 0 else "∞")
        if self.high <= self.low or value == 0:
            return self._certain(value)
        shown = value * unit.factor
        width = (self.high - self.low) * unit.factor
        if unit.ratio:
            width = min(width, shown * 0.45 if shown < 1 else shown * 0.3)
        places = max(-_exponent(min(width, 1e300) / 6) + self.extra, 0)
        for end in unit.ends:  # add digits rather than round to an end of the range
            gap = shown - end * unit.factor
            if gap and abs(gap) < 3 * 10.0**-places:
                if abs(gap) < 10.0 ** -(places + 2) and not unit.ratio:
                    nearest = end * unit.factor + math.copysign(10.0 ** -(places + 2), gap)
                    return ("<" if gap > 0 else ">") + _fixed(nearest, places + 2)
                places = max(-_exponent(gap), places + 1)
        if self.neutral is not None and value in (self.low, self.high) and value != self.neutral:
            gap = abs(value - self.neutral) * unit.factor
            places = min(-_exponent(gap), places + 2) if gap <= 0.5 * 10.0**-places else places
        if abs(shown) >= 1e9 or (places > 9 and abs(shown) < 1e-6):
            return _signed(f"{shown:.{1 + self.extra}e}")
        return _fixed(shown, places)

    def _certain(self, value: float) -> str:
        """A short number as it is; a long one to a few digits, but never rounded to an end."""
        unit = self.unit
        if unit.number(value, 4) == unit.number(value, 11):
            return unit.number(value, 4)
        ends = [unit.number(end) for end in unit.ends]
        texts = [unit.number(value, digits) for digits in range(2 + self.extra, 16)]
        return next((text for text in texts if text not in ends), texts[-1])

    def __call__(self, value: float) -> str:
        return unit_after(self.number(value), self.unit.suffix)

    def span(self, low: float, high: float, joint: str = "to") -> str:
        """A long suffix is said once: "2 to 5 per 1,000 days", but "36% to 63%"."""
        return f"{self.short(low)} {joint} {self(high)}"

    def short(self, value: float) -> str:
        """Without a suffix that is made of words."""
        return self.number(value) + self.unit.symbol

    def short_span(self, low: float, high: float) -> str:
        if low == high:
            return self.short(low)
        first, second = self.number(low), self.short(high)
        return first + ("–" if first[0].isdigit() and second[0].isdigit() else " to ") + second


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _fixed(value: float, places: int) -> str:
    places = min(max(places, 0), 14)
    return _signed(f"{round(value, places) + 0.0:,.{places}f}")  # + 0.0 turns -0 into 0


def _signed(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text


def probability(p: float, certain: bool = False) -> str:
    """Never 0% or 100% unless `certain`, and never a bare 95% for 94.6%."""
    if certain and p in (0, 1):
        return f"{p:.0%}"
    if p < 0.001:
        return "<0.1%"
    if p > 0.999:
        return ">99.9%"
    tail = min(p, 1 - p)
    needs_decimal = tail < 0.03 or 0.045 <= tail <= 0.055
    return f"{p:.1%}" if needs_decimal else f"{p:.0%}"


def precise_probability(p: float, certain: bool = False) -> str:
    """For tables: a small probability keeps its digits."""
    if p == 0 and not certain:
        return "<1e-300"
    if 0 < p < 1e-5:
        return f"{p:.2e}"
    if p > 0.99999 and not certain:
        return ">99.999%"
    return PERCENT.exact(p, 5 if p > 0.999 else 4 if p > 0.1 else 3)


def p_value(p: float) -> str:
    if p < 0.001:
        return "p < 0.001"
    return f"p = {p:.3f}" if p < 0.1 else "p > 0.99" if p > 0.99 else f"p = {p:.2f}"


def count(value: float) -> str:
    return f"{value:,.0f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def a_or_an(number: str) -> str:
    """The number with its article: "an 80%", "a 46%"."""
    if number[0] in "<>":
        return f"{'less' if number[0] == '<' else 'more'} than {a_or_an(number[1:])}"
    whole = number.partition(".")[0].rstrip("%")
    return f"{'an' if whole.startswith('8') or whole in ('11', '18') else 'a'} {number}"


def listed(names: list[str], most: int = 5) -> str:
    """As in a sentence: a, b and c."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def capitalised(text: str) -> str:
    """Unlike str.capitalize, this leaves "ECMO" and "pH" alone."""
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
