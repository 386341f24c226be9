"""An import that she is still deciding on. Each thing that she says makes a new attempt."""

from dataclasses import dataclass, replace
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.errors import InputError
from bayesdesk.importing import importer, merging, questions
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.predictors.roles import PredictorRoles
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import BLANK, ColumnLabels, SheetChoices
from bayesdesk.importing.vocabulary import words
from bayesdesk.progress import Progress, share
from bayesdesk.project.values import Analysis

_WHICH = "Is this a newer export of a sheet that is here already, or are these other patients?"


@dataclass(frozen=True)
class ImportRequest:
    """All that one attempt starts from."""

    sheet: Sheet
    kind: Kind[Any]
    choices: SheetChoices | None = None  # without them, it is read as it was before, or else afresh
    target: str = ""  # where the rows go; see `merging`
    objection: str = ""  # why no question fits, while she has not chosen one herself


@dataclass(frozen=True)
class Attempt:
    """A request and its result. Its `with_…` methods give the next request."""

    request: ImportRequest
    reading: SheetReading
    analysis: Analysis | None  # with the rows in it; None while there is a problem
    layout: Kind[Any]  # the request's kind, with the columns that the sheet fits

    @classmethod
    def at(cls, request: ImportRequest, progress: Progress) -> "Attempt":
        sheet, kind, choices, target = request.sheet, request.kind, request.choices, request.target
        if choices is None:
            choices, target = merging.recognise(sheet, kind)
        if request.objection:
            reading = importer.reader_for(kind).outline(sheet, choices)
            reading.roles, reading.problem = None, InputError(request.objection)
            return cls(replace(request, choices=choices), reading, None, kind)
        kind = questions.fitting_layout([sheet], kind, choices)
        before = merging.split(kind.analysis.data, target)[0]
        reading = importer.read(sheet, kind, choices, before, share(progress, 0, 0.9))
        analysis = None
        try:
            if not reading.problem:
                if not target:
                    raise InputError(_WHICH)
                analysis = merging.merge(reading, target)
        except InputError as error:
            reading.problem = error
        return cls(replace(request, choices=choices, target=target), reading, analysis, kind)

    @property
    def choices(self) -> SheetChoices:
        return self.reading.report.choices

    @property
    def is_beyond_doubt(self) -> bool:
        """Whether these are batches that she need not look over."""
        table, found, report = self.reading.table, self.reading.roles, self.reading.report
        if not (self.analysis and table and found):
            return False
        # Without headers the order is that of the table; headers might say that it is another.
        guessed = found.guessed and table.header_row
        skipped = set(report.left_out.values()) - {BLANK}
        unused = [i for i in range(len(table.headers)) if i not in found.found.values()]
        changed = self.reading.kind.analysis != self.request.kind.analysis  # as its measure may be
        doubts = guessed, changed, skipped, report.cautions, any(map(table.sample, unused))
        return found.layout == "batch" and not any(doubts)

    # What she can say

    def _with(self, choices: SheetChoices) -> ImportRequest:
        return replace(self.request, choices=choices)

    def with_answer(self, key: str, value: str) -> ImportRequest:
        choices = self.choices.saying(**{key: (value,)})
        if key in ("rows", "header"):  # the roles that she chose belong to the other reading
            choices = SheetChoices({}, choices.values, options=choices.options)
        return self._with(choices)

    def with_role(self, index: int, role: str) -> ImportRequest:
        table, found = self.reading.table, self.reading.roles
        if not (table and found):
            return self.request
        # What she said of a column's labels means nothing once another column has its role.
        changed = {role, *(name for name, each in found.found.items() if each == index)}
        labels = [each for each in self.reading.report.labels.values() if each.role in changed]
        stale = [key for each in labels for key in each.options] + ["outcome"] * ("y" in changed)
        said = self.choices.saying(**dict.fromkeys(stale, ()))
        choices = found.with_column(table, index, role, said)
        return replace(self.request, kind=self.layout, choices=choices)

    def with_predictors(self, indexes: set[int]) -> ImportRequest:
        table, found = self.reading.table, self.reading.roles
        assert table and isinstance(found, PredictorRoles)
        return self._with(found.with_predictors(table, indexes, self.choices))

    def with_treatment(self, role: str) -> ImportRequest:
        table, found = self.reading.table, self.reading.roles
        assert table and isinstance(found, PredictorRoles)
        return self._with(found.with_treatment(table, role, self.choices))

    def with_label(self, found: ColumnLabels, spelling: str, key: str) -> ImportRequest:
        own = {label.spellings[0]: label.value for label in found.labels} | {spelling: key}
        if len(sides := [s for s, value in own.items() if value in list(found.options)[:2]]) == 2:
            other = sides[sides[0] == spelling]
            if spelling in sides and own[other] == key and len(found.options) > 2:  # a swap
                own[other] = next(each for each in found.options if each != key)
        here = set(map(words.meaning, own))
        values = {
            each: tuple(t for t in self.choices.all(each) if words.meaning(t) not in here)
            + tuple(t for t, value in own.items() if value == each)
            for each in found.options
        }
        return self._with(self.choices.saying(**values))

    def with_row(self, number: int, wanted: bool) -> ImportRequest:
        others = tuple(row for row in self.choices.all("skip") if row != str(number))
        return self._with(self.choices.saying(skip=others + (str(number),) * (not wanted)))
