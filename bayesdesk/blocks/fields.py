"""Declarations of what the user can type. Forms, the data table and import are built from them."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from bayesdesk.blocks.uncertain import read_uncertain, write_uncertain
from bayesdesk.errors import InputError, Place
from bayesdesk.language import reading, units
from bayesdesk.language.effects import Effects
from bayesdesk.language.units import PLAIN, Unit


@dataclass(frozen=True)
class Field:
    place: Place  # within the analysis; for a column, within the row
    label: str
    form: Literal["text", "count", "number", "numbers", "date", "choice", "tick", "uncertain"]
    help: str = ""
    unit: Unit = PLAIN
    choices: tuple[tuple[Any, str], ...] = ()
    optional: bool = False  # left empty, it is None
    placeholder: str = ""
    beside: bool = False  # on the same line of a form as the field before it
    counted: bool = False  # an uncertain figure can be given as a study's counts
    ends: tuple[str, str] | None = None  # it is from 0 to 1, with a slider between these words
    # For an effect, which is typed as a size with its direction in words:
    effects: Effects | None = None
    usual_side: int = 0  # the direction that it starts with
    one_way: bool = False  # it has no other direction, as a margin has none
    picked_side: int | None = field(default=None, compare=False)

    @property
    def side(self) -> int:
        """The direction that a bare number means."""
        return self.usual_side if self.picked_side is None or self.one_way else self.picked_side

    def showing(self, value: Any) -> "Field":
        """This field, with the direction that the value has."""
        if self.effects is None or self.form != "number":
            return self
        return replace(self, picked_side=None if value is None else self.effects.side_of(value))

    def write(self, value: Any) -> str:
        if value is None:
            return ""
        if self.form == "number":
            return self._to_read_back(value, 10)
        if self.form == "uncertain":
            return write_uncertain(value, lambda x: self._to_read_back(x, 10))
        if self.form == "numbers":
            return "; ".join(self._to_read_back(each, 15) for each in value)
        return units.count(value) if self.form == "count" else str(value)

    def in_words(self, value: Any) -> str:
        """For a reader, who sees no unit or direction beside the field."""
        effects = self.effects
        if self.form == "uncertain" and value is not None:
            said = write_uncertain(value, lambda x: self._to_read_back(x, 10) + self.unit.symbol)
            return said or self.placeholder
        if effects is None or value is None:
            text = self.write(value)
            return text and text + self.unit.suffix
        values = value if self.form == "numbers" else [value]
        values = [effects.on_side(each, self.side) if self.one_way else each for each in values]
        return "; ".join(map(effects.with_ratio, values))

    def _to_read_back(self, value: float, digits: int) -> str:
        effects, direction = self.effects, ""
        if effects and self.one_way:
            value = effects.on_side(value, self.side)
        if effects and not self.unit.shows_ratio and (side := effects.side_of(value)) is not None:
            value = abs(value)
            if side != self.side or self.form == "numbers":
                direction = f" {effects.directions[side]}"
        return reading.beyond_doubt(self.unit.number(value, digits).replace(",", "")) + direction

    def read(self, text: str, mark: str | None = None, day_first: bool | None = None) -> Any:
        text = text.strip()
        if self.form == "text":
            return text
        if not text and self.optional:
            return None
        if self.form == "uncertain":
            return read_uncertain(text, self.unit, self.counted)
        if self.form == "date":
            return reading.read_date(text, day_first)
        if self.form == "count":
            return reading.read_count(text, mark)
        if self.effects and self.form == "numbers":
            parts = reading.split_numbers(text.replace(self.unit.suffix, ""))
            mark = mark or reading.decimal_mark(parts)
            return tuple(self.effects.read(part, self.side, mark) for part in parts)
        if self.effects:
            return self.effects.read(text, self.side, mark)
        if self.form == "numbers":
            return reading.read_numbers(text, self.unit, mark)
        is_share = self.unit.symbol == "%" and not self.unit.link
        if is_share and (share := reading.read_one_in(text)) is not None:
            return share
        return reading.read_number(text, self.unit, mark)

    @property
    def is_numeric(self) -> bool:
        return self.form in ("count", "number", "numbers", "uncertain")


@dataclass(frozen=True)
class NamesField(Field):
    """Text that is a list of names, with semicolons or commas between them."""

    def write(self, value: Any) -> str:
        return "; ".join(value or ())

    def read(self, text: str, mark: str | None = None, day_first: bool | None = None) -> Any:
        return tuple(filter(None, map(str.strip, text.split(";" if ";" in text else ","))))


@dataclass(frozen=True)
class Column(Field):
    group: str = ""  # a heading above several columns, such as the name of an arm
    adds_up: bool = False  # it has a running total
    required: bool = False  # a row means nothing without it
    usual: bool = False  # not required, but Enter stops at it
    shown: bool = True  # in the data table; it can be imported either way
    headers: tuple[str, ...] = ()  # other names that an imported column may have for it
    says: str = ""  # its words when one row is typed as a sentence, with {} for the field
    out_of: tuple[str, ...] = ()  # it is a share of the sum of these columns beside it
    seldom: bool = False  # the data table hides it until it is used

    def write(self, value: Any) -> str:
        """A column with two choices holds True for the first."""
        return self.choices[not value][1] if isinstance(value, bool) else super().write(value)

    def read(self, text: str, mark: str | None = None, day_first: bool | None = None) -> Any:
        """One of two choices is typed as yes or no, 1 or 0, or enough of its name to tell."""
        if len(self.choices) != 2:
            return super().read(text, mark, day_first)
        typed, names = text.strip().casefold(), [shown for _, shown in self.choices]
        for fits in (
            [name.casefold() == typed for name in names],
            [typed in ("1", "yes"), typed in ("0", "no")],
            [name.casefold().startswith(typed) for name in names],
            [typed == "y", typed == "n"],
        ):
            if sum(fits) == 1:
                return fits[0]
        raise InputError(f"Type “{names[0]}” (or 1), or “{names[1]}” (or 0).")

    @property
    def role(self) -> str:
        """Its name on the command line and in exported files: treatment.events."""
        return ".".join(map(str, self.place))

    @property
    def title(self) -> str:
        return f"{self.group}: {self.label}" if self.group else self.label


@dataclass(frozen=True)
class QuickAdd:
    """A button that adds one patient as a new row."""

    label: str
    key: str
    row: Any
    help: str
