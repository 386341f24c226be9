"""What she has said about a sheet, and all that the importer has to tell or ask her."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bayesdesk.errors import InputError
from bayesdesk.importing.vocabulary.words import brief, meaning, plain, quoted, rows_listed
from bayesdesk.language.units import counted

BLANK = "blank"  # a reason for leaving a row out


@dataclass(frozen=True)
class SheetChoices:
    """The command line's --column and --value. The window fills in the same two."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by role: a header, #3, or "" (none)
    values: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    predictors: tuple[str, ...] | None = None  # headers, patterns and ranges; None if unsaid
    options: frozenset[str] = frozenset()  # those of the analysis that she has set herself

    def all(self, key: str) -> tuple[str, ...]:
        """A key for one column, such as x.age.missing, also has what is said of every column."""
        _, dot, general = key.rpartition(".")
        return (self.values.get(general, ()) if dot else ()) + self.values.get(key, ())

    def one(self, key: str) -> str:
        return self.all(key)[-1] if self.all(key) else ""

    def keys_by_meaning(
        self, keys: Iterable[str], meaning: Callable[[str], str] = meaning
    ) -> dict[str, str]:
        """The key that she has put each label under, by the label's meaning."""
        return {meaning(text): key for key in keys for text in self.all(key)}

    def saying(self, **values: tuple[str, ...]) -> "SheetChoices":
        return replace(self, values={**self.values, **values})


class Question(InputError):
    """Only she can settle this. `remedy` says how, on the command line."""

    def __init__(self, message: str, remedy: str, rows: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.remedy = remedy
        self.rows = rows  # the numbers of those that it is about


def option(flag: str, key: str, text: str) -> str:
    """As it would be typed in a shell: --value 'event=Did not attend'."""
    return f"--{flag} {shlex.quote(f'{key}={text}')}"


@dataclass(frozen=True)
class Setting:
    """A choice that matters for this sheet."""

    title: str
    options: Mapping[str, str]  # the words for each value
    value: str  # empty until she has said
    topic: str = "rows"  # the heading that it is shown under


@dataclass(frozen=True)
class CellLabel:
    """One of the different things that a column says, in all its spellings."""

    spellings: list[str]
    rows: int
    value: str  # the key in SheetChoices.values that it falls under; empty until she has said


@dataclass(frozen=True)
class ColumnLabels:
    """All that a column says, and the keys that each thing could fall under."""

    role: str
    header: str
    options: Mapping[str, str]  # the words for each key
    labels: list[CellLabel]

    def in_words(self) -> str:
        """“Died”: event is “yes” (4); no event is “no” (3); missing is “pending” (1)."""
        parts = []
        for key, name in self.options.items():
            if labels := [label for label in self.labels if label.value == key]:
                texts = [text for label in labels for text in label.spellings]
                rows = counted(sum(label.rows for label in labels), "row")
                parts.append(f"{quoted(texts, 8)} as {name.lower()} ({rows})")
        return f"In “{self.header}”, read {'; '.join(parts)}."


@dataclass
class ImportReport:
    """Filled in as the sheet is read, so that it is of use even when the reading stops short."""

    choices: SheetChoices
    how: dict[int, str] = field(default_factory=dict)  # each column was read, by its index
    settings: dict[str, Setting] = field(default_factory=dict)
    labels: dict[str, ColumnLabels] = field(default_factory=dict)  # by role, or a part of it
    left_out: dict[int, str] = field(default_factory=dict)  # the reason, by row number
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # signs that something is wrong
    each_row: str = ""  # what one row is, in a sentence
    figures: dict[str, str] = field(default_factory=dict)  # what a role's numbers are, in words
    asks_for_measure: bool = False
    treatments: dict[str, str] = field(default_factory=dict)  # predictors that could be, by role
    treatment: str = ""  # the role of the one that is

    def settle(
        self,
        key: str,
        title: str,
        options: Mapping[str, str],
        default: str = "",
        doubt: str = "",
        topic: str = "rows",
        rows: Sequence[int] = (),
    ) -> str:
        """Her choice, or else the default. With neither, she is asked, and `doubt` says why."""
        value = self.choices.one(key) or default
        if value not in options:
            value = next((each for each in options if plain(each) == plain(value)), value)
        self.settings[key] = Setting(title, options, value if value in options else "", topic)
        if value not in options:
            remedy = " or ".join(option("value", key, each) for each in options)
            doubt = f"“{key}” cannot be “{value}”." if value else doubt
            raise Question(doubt, f"Give {remedy}.", rows)
        return value

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def omissions(self, lines: list[list[str]], with_blanks: bool) -> list[str]:
        """A sentence for each reason that rows were left out."""
        by_reason = defaultdict(list)
        for number, reason in sorted(self.left_out.items()):
            if with_blanks or reason != BLANK:
                by_reason[reason].append(number)
        found = []
        for reason, numbers in by_reason.items():
            texts = (
                [brief(" ".join(lines[number - 1])) for number in numbers]
                if not numbers[3:]
                else []
            )
            example = ": " + "; ".join(f"“{text}”" for text in texts) if any(texts) else ""
            found.append(f"Left out {rows_listed(numbers)}, {reason}{example}.")
        return found
