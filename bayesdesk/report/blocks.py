"""The one description of a report. The PDF, Word and HTML writers only render it."""

import re
from dataclasses import dataclass
from typing import Literal

from bayesdesk.display.blocks import Crowd, Figure, KeyFigure

Panel = Figure | Crowd

# XML cannot hold these, and no font draws them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n")).replace("\t", " ")


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


@dataclass(frozen=True)
class Heading:
    level: int  # from 1 to 3
    text: str
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "lead", "note", "caution"] = "body"


@dataclass(frozen=True)
class KeyFigures:
    figures: tuple[KeyFigure, ...]


@dataclass(frozen=True)
class Facts:
    """Labels, each with its text beside it."""

    rows: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Grid:
    """A table. Its first column names the rows."""

    caption: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    chosen: int | None = None  # a row to stress
    note: str = ""
    number: str = ""  # "Table 2."

    def numeric_columns(self) -> list[bool]:
        """Columns of numbers are set to the right, and columns of words to the left."""
        columns = list(zip(*self.rows[:200], strict=True)) or [()] * len(self.headings)
        return [index > 0 and _mostly_numbers(cells) for index, cells in enumerate(columns)]


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    wordy = sum(len(re.findall(r"[^\W\d]", cell)) > 4 or len(cell) > 40 for cell in filled)
    return 2 * wordy < len(filled) or not filled


@dataclass(frozen=True, eq=False)
class Picture:
    """One or more figures, side by side."""

    caption: str
    panels: tuple[Panel, ...]
    alternative: str  # for a reader who cannot see it
    small: bool = False
    number: str = ""  # "Figure 2."


Block = Heading | Paragraph | KeyFigures | Facts | Grid | Picture


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    footer: str  # on every page, beside its number
    paper: tuple[float, float]  # in points
    blocks: tuple[Block, ...]
