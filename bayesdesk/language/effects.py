"""Reading and writing an effect with its direction in words, as a sign is easily missed."""

import re
from dataclasses import dataclass

from bayesdesk.errors import InputError
from bayesdesk.language.grammar import unit_after
from bayesdesk.language.reading import read_number
from bayesdesk.language.units import PERCENT, PLAIN, Unit


@dataclass(frozen=True)
class Effects:
    """The values of a quantity that compares two groups. Side 0 is below no effect, 1 above."""

    unit: Unit
    directions: tuple[str, str]  # "fewer", "more"

    def side_of(self, value: float) -> int | None:
        """None for no effect."""
        neutral = 1 if self.unit.ratio else 0
        return None if value == neutral else int(value > neutral)

    def on_side(self, value: float, side: int) -> float:
        """The effect of this size in that direction."""
        if self.side_of(value) in (side, None) or value == 0:
            return value
        return 1 / value if self.unit.ratio else -value

    def in_words(self, value: float, brief: bool = False) -> str:
        """Such as "5 fewer per 100 patients", "4 mmHg lower" or "20% lower"."""
        unit, side = self.unit, self.side_of(value)
        if side is None:
            return unit.number(value) if brief else unit.exact(value)
        if not unit.shows_ratio:
            return self.directed(unit.number(abs(value)), side, brief)
        ratio = unit.natural(value)
        if ratio >= 2:
            return f"{PLAIN.number(ratio, 3)} times as high"
        change = PERCENT.exact(abs(ratio - 1), 3 if ratio > 0.01 else 8)
        return f"{change} {self.directions[side]}"

    def with_ratio(self, value: float) -> str:
        """`in_words`, but a ratio is given as itself too: "0.8 (20% lower)"."""
        if self.unit.shows_ratio and self.side_of(value) is not None:
            return f"{self.unit.number(value)} ({self.in_words(value)})"
        return self.in_words(value)

    def directed(self, size: str, side: int, brief: bool = False) -> str:
        """The size of a difference, with its unit and direction in the order of English."""
        unit, direction = self.unit, self.directions[side]
        if unit.suffix.startswith(" per "):
            return f"{size} {direction}{f' {unit.brief}' if brief and unit.brief else unit.suffix}"
        return f"{unit_after(size, unit.suffix)} {direction}"

    def read(self, text: str, side: int, mark: str | None = None) -> float:
        """An effect on `side`, unless the text says otherwise: "5 more", "+5", or a ratio."""
        below, above = map(re.escape, self.directions)
        if said := re.search(f"({below}|fewer|lower|less)|({above}|more|higher)", text, re.I):
            side, text = int(bool(said[2])), text[: said.start()].strip() + text[said.end() :]
        text = text.strip().removeprefix("at least").strip()
        is_signed = text.startswith(("+", "-", "−", "–"))
        if said and is_signed:
            raise InputError(f"Give either a sign or “{said[0]}”, and not both.")
        if self.unit.shows_ratio and text.endswith("%"):
            change = read_number(text, PERCENT, mark)
            ratio = 1 + (change if side or is_signed else -change)
            if ratio <= 0:
                raise InputError("A ratio must be more than 0, so less than 100% lower.")
            return read_number(f"{ratio:.12g}", self.unit, ".")
        value = read_number(text, self.unit, mark)
        return value if is_signed or self.unit.shows_ratio else self.on_side(value, side)
