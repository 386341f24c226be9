"""The cells in use, by role, each holding one figure."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NoReturn

from bayesdesk.importing.layout import Line, Table
from bayesdesk.importing.report import Question, Report
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.values import compound, stored
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import one_of_each_shape, without_apostrophe

_SPREADS = {"sd": "Standard deviations", "se": "Standard errors"}


@dataclass
class Survey:
    """What a column says. Reading this, and not every cell, is what makes long sheets quick."""

    texts: list[str]  # each once
    shapes: list[str]  # one of each form, such as 12.5, 7 and “pending”
    marks: set[str] | None = None  # the decimal marks that it proves, once that has been needed


@dataclass
class Lines:
    table: Table
    roles: Roles
    report: Report
    numbers: list[int]  # of the rows, as in her spreadsheet program
    cells: dict[str, list[str]]
    origins: dict[str, int]  # the column that each role's cells came from
    shares: dict[str, dict[int, str]]  # the percentage printed beside a count, by row number
    raw: list[Line]  # all the cells of each line
    worked_out: set[str] = field(default_factory=set)  # roles whose cells are no longer her own
    conversions: dict[str, Callable[[float], float]] = field(default_factory=dict)  # by role
    has_total: bool = False  # a Total row agreed with the rows, so they are not running totals
    fetched: dict[int, list[str]] = field(default_factory=dict)  # whole columns, by index
    _surveys: dict[str, Survey] = field(default_factory=dict)

    def column(self, index: int) -> list[str]:
        """The cells of any column, in use or not."""
        if index not in self.fetched:
            self.fetched[index] = list(map(str.strip, map(itemgetter(index), self.raw)))
        cells, merged = self.fetched[index], self.table.sheet.merged.get(index)
        return list(map(merged.get, self.numbers, cells)) if merged else cells

    def survey(self, role: str) -> Survey:
        if role not in self._surveys:
            texts = list(dict.fromkeys(self.cells[role]))
            self._surveys[role] = Survey(texts, one_of_each_shape(texts))
        return self._surveys[role]

    def rewrite(self, role: str, texts: Mapping[str, str]) -> None:
        """Put other texts in place of these cells."""
        self.cells[role] = [texts.get(cell, cell) for cell in self.cells[role]]
        self._surveys.pop(role, None)

    def header(self, role: str) -> str:
        return self.table.title(self.origins[role])

    def tell(self, role: str, how: str) -> None:
        self.report.how.setdefault(self.origins[role], how)

    def leave_out(self, indexes: Collection[int], reason: str) -> None:
        self.report.left_out |= {self.numbers[index]: reason for index in indexes}
        self.remove(indexes)

    def remove(self, indexes: Collection[int]) -> None:
        if not indexes:
            return
        self._surveys.clear()
        self.fetched = {}
        columns: list[list[Any]] = [self.numbers, self.raw, *self.cells.values()]
        for each in columns:
            if len(indexes) < 100:
                for index in sorted(indexes, reverse=True):
                    del each[index]
            else:
                gone = set(indexes)
                each[:] = [item for index, item in enumerate(each) if index not in gone]

    def where(self, index: int, role: str = "") -> str:
        column = f", column “{words.brief(self.header(role))}”" if role in self.origins else ""
        return f"Row {self.numbers[index]:,}{column}"

    def refuse(self, index: int, role: str, message: str) -> NoReturn:
        remedy = f"Correct it, or leave the row out with --value skip={self.numbers[index]}."
        raise BadRow(f"{self.where(index, role)}: {message}", remedy, [self.numbers[index]])


class BadRow(Question):
    """A row that must be corrected or left out."""


def lines_of(table: Table, roles: Roles, report: Report) -> Lines:
    lines = Lines(table, roles, report, list(table.numbers), {}, {}, {}, list(table.lines))
    owners: dict[int, str] = {}
    cells_at = lines.fetched = table.columns({0, *roles.found.values()})  # the first names a row
    for role, index in roles.found.items():  # a column's own role comes before those it fills
        column, owner = roles.offered[role], roles.offered[owners.setdefault(index, role)]
        if owner is column or not (column.is_numeric and owner.is_numeric):
            lines.cells[role], lines.origins[role] = list(cells_at[index]), index
    stored.read_as_meant(lines)
    for role, cells in lines.cells.items():
        if roles.offered[role].form == "numbers":  # an exported list may start with a minus
            cells[:] = map(without_apostrophe, cells)
    if roles.layout != "patient":
        for role in [role for role in lines.cells if roles.offered[role].is_numeric]:
            _split(lines, role)
    for role, index in roles.found.items():
        if role not in lines.cells:
            raise Question(
                f"“{table.title(index)}” cannot be both {owners[index]} and {role}.",
                "Give each a column of its own.",
            )
    return lines


def _split(lines: Lines, role: str) -> None:
    """Share out the figures of cells like 44/124 (35%) among their roles."""
    offered, cells = lines.roles.offered, lines.cells[role]
    column = offered[role]

    def cells_of(other: str) -> list[str]:
        lines.origins.setdefault(other, lines.origins[role])
        return lines.cells.setdefault(other, [""] * len(cells))

    split = {text: parts for text in set(cells) if (parts := compound.parts(column, text))}
    for index, text in enumerate(list(cells) if split else ()):
        for key, part in split.get(text, {}).items():
            if key == "share":
                lines.shares.setdefault(role, {})[lines.numbers[index]] = part
                continue
            keys = {"size": ("n", "exposure")}.get(key, (key,))
            keys = (_spread(lines, role),) if key == "spread" else keys
            other = compound.sibling(column, offered, *keys)
            if other is None:
                lines.refuse(index, role, f"“{text}” is not a number.")
            there = cells_of(other)[index]
            if other != role and there and re.sub(r"\D", "", there) != re.sub(r"\D", "", part):
                lines.refuse(index, role, f"“{text}” disagrees with “{there}” in the same row.")
            cells_of(other)[index] = part
    if split:
        lines.tell(role, "several figures in each cell")
    size = compound.size_in_header(lines.header(role)) if column.place[-1] in compound.LEADS else ""
    other = compound.sibling(column, offered, "n")
    if size and other and lines.roles.found.get(other) == lines.origins[role]:
        if not any(cells_of(other)) and sum(map(words.is_figure, cells)) > 1:
            raise Question(
                f"“{lines.header(role)}” gives one number of patients for several rows, which "
                "would count the same patients again in each. Keep the one row that you need.",
                "Leave the others out with --value skip=ROW.",
            )
        if not any(cells_of(other)):
            cells_of(other)[:] = [size if cell else "" for cell in cells]


def _spread(lines: Lines, role: str) -> str:
    """Taking an SE for an SD would make the data seem far more certain than they are."""
    header = set(words.plain(lines.header(role)).split())
    stated = "se" if header & {"se", "sem"} else "sd" if "sd" in header else ""
    doubt = f"The second figures in “{lines.header(role)}” could be SDs or standard errors."
    return lines.report.settle("spread", "After each mean", _SPREADS, stated, doubt)
