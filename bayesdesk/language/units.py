"""Writing numbers in the user's units, rounded to what they earn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bayesdesk.language.grammar import unit_after
from bayesdesk.lazy import lazy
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
PER_100 = Unit(100, " per 100 patients", brief="per 100")  # a difference of two risks
RATIO = Unit(ratio=True, ends=(0,))
LOG_RATIO = Unit(link=POSITIVE)
LOG_ODDS = Unit(100, "%", link=UNIT)
DAYS = {"years": 365.25, "months": 365.25 / 12, "weeks": 7, "days": 1, "hours": 1 / 24}


# Decimals are not shared if that would give a number more digits than this: 0.000056 to 18,030.
_MOST_DIGITS = 5
# Probabilities that always decide something. At the second, a 95% interval leaves out no effect.
_USUAL_LEVELS = (0.95, 0.975)


@dataclass(frozen=True)
class Rounding:
    """Rounds estimates so that an interval from `low` to `high` has about two digits of width.

    Its ends, and what lies between them, have the same decimals. `together` does so for a column.
    """

    unit: Unit
    low: float
    high: float
    extra: int = 0  # further digits, for tables
    neutral: float | None = None  # no effect: an interval's end must show which side it is on
    beside: tuple["Rounding", ...] = ()  # the column that it is in

    def number(self, value: float) -> str:
        unit = self.unit
        if unit.link:
            return self._unlinked.number(unit.natural(value))
        if not math.isfinite(value):
            return _signed("-∞" if value < 0 else "∞")
        if self.high <= self.low or value == 0:
            return self._certain(value)
        needed = self._needs(value)
        if isinstance(needed, str):
            return needed
        return _fixed(value * unit.factor, max(needed, self._shared))

    @lazy
    def _unlinked(self) -> "Rounding":
        unit = self.unit
        if not unit.link:
            return self
        low, high = map(unit.natural, (self.low, self.high))
        neutral = None if self.neutral is None else unit.natural(self.neutral)
        return Rounding(unit.unlinked, low, high, self.extra, neutral, self.beside)

    @lazy
    def _ends(self) -> list[tuple[float, int]]:
        """Each end that is written with decimals, as it is shown, and how many it needs."""
        ends = (self.low, self.high) if self.low < self.high else ()
        needs = [(end, self._needs(end)) for end in ends if end and math.isfinite(end)]
        return [(end * self.unit.factor, n) for end, n in needs if isinstance(n, int)]

    @lazy
    def _shared(self) -> int:
        """The decimals of its column, or failing that of its own two ends."""
        column = [end for each in self.beside for end in each._unlinked._ends]
        return max(_shared_places(column), _shared_places(self._ends))

    def _needs(self, value: float) -> int | str:
        """The fewest decimals that will do; or the text, if no decimals will."""
        unit = self.unit
        shown, width = value * unit.factor, (self.high - self.low) * unit.factor
        if unit.ratio:  # two digits, and three just above 1
            width = min(width, shown * 0.6 if shown < 1 else shown * 0.3)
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
        return places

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


def together(column: Sequence[Rounding]) -> list[Rounding]:
    """The same roundings, with the same decimals down the column."""
    beside = tuple(column)
    return [replace(each, beside=beside) for each in column]


def _shared_places(needs: Sequence[tuple[float, int]]) -> int:
    """The most decimals that any number needs; or none, if they are too unlike in size to share."""
    places = max((needed for _, needed in needs), default=0)
    padded = (_exponent(shown) + 1 + places for shown, needed in needs if needed < places)
    return places if max(padded, default=0) <= _MOST_DIGITS else 0


def _exponent(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value else 0


def _fixed(value: float, places: int) -> str:
    places = min(max(places, 0), 14)
    return _signed(f"{round(value, places) + 0.0:,.{places}f}")  # + 0.0 turns -0 into 0


def _signed(text: str) -> str:
    return "−" + text[1:] if text.startswith("-") else text


def probability(p: float, certain: bool = False, levels: Sequence[float] = ()) -> str:
    """Never 0% or 100% unless `certain`, and never 95% for 94.6%, nor so for any of `levels`."""
    return probabilities([p], [certain], levels)[0]


def probabilities(
    column: Sequence[float], certain: Sequence[bool] = (), levels: Sequence[float] = ()
) -> list[str]:
    """Each as `probability` has it, but with the same decimals. One that is NaN is a dash."""
    certain = certain or [False] * len(column)
    needs = [(100 * p, _probability_needs(p, levels)) for p in column if 0.001 <= p <= 0.999]
    places = _shared_places(needs)

    def write(p: float, is_certain: bool) -> str:
        if math.isnan(p):
            return "–"
        if is_certain and p in (0, 1):
            return f"{p:.0%}"
        return "<0.1%" if p < 0.001 else ">99.9%" if p > 0.999 else f"{p:.{places}%}"

    return list(map(write, column, certain))


def _probability_needs(p: float, levels: Sequence[float]) -> int:
    """Decimals of a percentage, so that what falls short of a level is not shown to reach it."""
    likelier = max(p, 1 - p)
    places = int(likelier > 0.97 or 0.945 <= likelier <= 0.955)
    for level in (*_USUAL_LEVELS, *levels):
        level = max(level, 1 - level)
        while likelier < level - 5e-6 and round(likelier, places + 2) >= level - 1e-12:
            places += 1
    return places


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


def share_of(part: float, whole: float) -> str:
    """A count as a percentage, which is 0% or 100% only if that is exact."""
    return Rounding(PERCENT, 0, 1 / 3)(part / whole) if 0 < part < whole else f"{part / whole:.0%}"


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
