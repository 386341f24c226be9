"""The outcome of reading a sheet, and its account in words."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import Variables, spec_of
from bayesdesk.errors import InputError
from bayesdesk.importing import identifiers
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.report import ImportReport
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import words  # fmt: skip
from bayesdesk.language.units import capitalised
from bayesdesk.project.values import Source

_ABOUT_ONE_EXPORT = ("skip", "header", "totals")  # rows move between exports
# The analysis holds these from then on, and she may change them there.
_ABOUT_THE_MODEL = ("is", "reference", "categories", "numbers", "codes")


@dataclass
class SheetReading:
    """As much as could be read. There are rows only if there is no problem."""

    sheet: Sheet
    report: ImportReport
    kind: Kind[Any]  # with the options that the sheet decides, such as its measure
    table: SheetTable | None = None
    roles: Roles | None = None
    rows: Rows = ()
    variables: Variables | None = None  # those that she chose, if the kind has `FreeColumns`
    read_back: str = ""
    problem: InputError | None = None

    @property
    def has_columns(self) -> bool:
        """Whether every role that is needed has a column."""
        return bool(self.roles and not self.roles.lacking)

    def account(self, with_labels: bool = True) -> list[str]:
        """What was assumed and what was left out, in sentences."""
        found = [each.in_words() for each in self.report.labels.values() if with_labels]
        # In a single column, a blank row might have been a patient with no outcome.
        blanks = bool(self.table and len(self.table.headers) == 1)
        return [*found, *self.report.notes, *self.report.omissions(self.sheet.lines, blanks)]

    def meaning(self) -> list[str]:
        """A line each for what a row is, what the numbers are, and what could identify someone."""
        assert self.table and self.roles
        figures = "; ".join(self.report.figures.values())
        found = [self.report.each_row, capitalised(figures) + "." if figures else ""]
        used = set(self.roles.found.values())
        unused = [i for i in identifiers.in_table(self.table) if i not in used]
        if unused:
            titles = words.quoted([self.table.title(index) for index in unused], 12)
            they = "they" if unused[1:] else "it"
            found.append(f"Not stored, since {they} could identify someone: {titles}.")
        elif not self.identifying():
            found.append("No column seems to identify anyone.")
        return list(filter(None, found))

    def identifying(self) -> dict[int, identifiers.Identifier]:
        """The columns that could identify someone, and whose cells would be stored."""
        table, found = self.table, self.roles
        assert table and found
        stored = (
            index
            for role, index in found.found.items()
            if found.offered[role].form != "count"
            and not (role == "label" and spec_of(self.kind).row_type.published)
            and not (role == "date" and found.layout != "patient")
            and (role == "date" or found.offered[role].form != "date")  # only a duration is stored
            # Matched sets are numbered afresh.
            and not (role == "centre" and identifiers.is_matching(table.headers[index]))
        )
        # Where rows are groups, labels that are merely shaped like names are those of places.
        harmless = identifiers.DOUBTFUL * (found.layout != "patient")
        sorts = {index: identifiers.sort_of(table, index) for index in stored}
        return {index: sort for index, sort in sorts.items() if sort and sort not in harmless}

    def not_stored(self, most: int = 6) -> list[str]:
        """A sentence on the other columns that have no role, if there are any."""
        assert self.table and self.roles
        used, reasons = set(self.roles.found.values()), self.roles.unsuitable
        by_reason = defaultdict(list)
        for index, header in enumerate(self.table.headers):
            if header and index not in used and not identifiers.sort_of(self.table, index):
                by_reason[reasons.get(index)].append(header)
        parts = [
            words.quoted(each, most) + f" ({why})" * bool(why) for why, each in by_reason.items()
        ]
        return [f"Not stored: {'; '.join(parts)}."] if parts else []

    def as_source(self, name: str) -> Source:
        """How the sheet was read, so that a newer export can be read in the same way."""
        table, roles, report = self.table, self.roles, self.report
        assert table and roles
        columns = roles.as_choices(table)
        passing = (*_ABOUT_ONE_EXPORT, *_ABOUT_THE_MODEL)
        values = {
            k: v for k, v in report.choices.values.items() if v and k.split(".")[-1] not in passing
        }
        for found in report.labels.values():
            for label in found.labels:
                if not label.value.endswith("missing") or not words.is_missing(label.spellings[0]):
                    known = dict.fromkeys((*values.get(label.value, ()), label.spellings[0]))
                    values[label.value] = tuple(known)
        return Source(name=name, columns=columns, values=values | {"rows": (roles.layout,)})
