"""The cells in use, by role, each holding one figure."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NoReturn

from bayesdesk.importing.report import ImportReport, Question
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.table import Line, SheetTable
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.reading import one_of_each_shape


@dataclass
class Survey:
    """What a column says. Reading this, and not every cell, is what makes long sheets quick."""

    texts: list[str]  # each once
    shapes: list[str]  # one of each form, such as 12.5, 7 and “pending”
    marks: set[str] | None = None  # the decimal marks that it proves, once that has been needed


@dataclass
class SheetLines:
    """The lines of a table that still count. Settling the grain removes and joins them in place."""

    table: SheetTable
    roles: Roles
    report: ImportReport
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
