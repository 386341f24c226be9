"""The one description of a report. The PDF, Word and HTML writers only render it."""

import re
from dataclasses import dataclass
from typing import Literal

from bayesdesk.blocks.page import KeyFigure, Page
from bayesdesk.figures.figure import Panel

_NUMBER = re.compile(r"[−<>]*[\d∞]|–$|p [=<>]")


def panels_of(page: Page) -> list[Panel]:
    first = [page.figure] if page.figure else []
    return [*first, *page.more_figures, *page.icon_arrays]


@dataclass(frozen=True)
class Heading:
    level: int  # from 1 to 3
    text: str
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Literal["body", "lead", "note", "caution"] = "body"
    leads: bool = False  # it introduces what follows, and stays on its page


@dataclass(frozen=True)
class KeyFigures:
    figures: tuple[KeyFigure, ...]


@dataclass(frozen=True)
class Facts:
    """Labels, each with its text beside it."""

    rows: tuple[tuple[str, str], ...]
    leads: bool = False


@dataclass(frozen=True)
class Grid:
    """A table. Its first column names the rows."""

    caption: str
    headings: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    chosen: int | None = None  # a row to stress
    note: str = ""
    number: str = ""  # "Table 2."

    def in_parts(self, most: int) -> list["Grid"]:
        """As several of at most so many columns, each with the first."""
        starts = range(1, len(self.headings), most - 1)
        if len(starts) < 2:
            return [self]
        found = []
        for part, start in enumerate(starts, 1):
            lines = [(x[0], *x[start : start + most - 1]) for x in (self.headings, *self.rows)]
            caption = f"{self.caption} Part {part} of {len(starts)}."
            note = self.note * (part == len(starts))
            found.append(Grid(caption, lines[0], tuple(lines[1:]), self.chosen, note))
        return found

    def numeric_columns(self) -> list[bool]:
        """Whether each column is mostly numbers, and so is set to the right."""
        columns = list(zip(*self.rows[:200], strict=True)) or [()] * len(self.headings)
        return [index > 0 and _mostly_numbers(cells) for index, cells in enumerate(columns)]


def _mostly_numbers(cells: tuple[str, ...]) -> bool:
    filled = [cell for cell in cells if cell]
    numbers = sum(bool(_NUMBER.match(cell)) and len(cell) < 40 for cell in filled)
    return 2 * numbers >= len(filled)


@dataclass(frozen=True, eq=False)
class Picture:
    """One or more figures, side by side."""

    caption: str
    panels: tuple[Panel, ...]
    alternative: str  # for a reader who cannot see it
    small: bool = False
    number: str = ""  # "Figure 2."
    scale: float = 1  # of its natural height


Block = Heading | Paragraph | KeyFigures | Facts | Grid | Picture


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    footer: str  # on every page, beside its number
    paper: tuple[float, float]  # in points
    blocks: tuple[Block, ...]
