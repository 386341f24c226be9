"""The reader for a kind that declares `FreeColumns`."""

import math
from collections.abc import Hashable
from itertools import groupby
from typing import Any

from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import FreeColumns, Variable
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import InputError
from bayesdesk.importing.formats.sheet import Sheet, require_rows
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.predictors import joining, proposing
from bayesdesk.importing.predictors.categories import name_of
from bayesdesk.importing.predictors.names import EVERY, is_export, is_several
from bayesdesk.importing.predictors.roles import KEYS
from bayesdesk.importing.predictors.rows import read_rows
from bayesdesk.importing.predictors.sorts import SORTS
from bayesdesk.importing.reader import Reader, Settings, SheetFit
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import SheetChoices
from bayesdesk.importing.roles import ARM, PREFIX, Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import ordered
from bayesdesk.importing.vocabulary import words
from bayesdesk.progress import Progress
from bayesdesk.project.values import Analysis, Source

_MOST_LISTED = 6  # predictors in a run that are read alike; more are given as a range


class PredictorReader(Reader[FreeColumns]):
    """Reads a row for each line, with a cell for each predictor that she has chosen."""

    def layouts(self) -> list[str]:
        return ["patient"]

    def known_headers(self, choices: SheetChoices) -> set[str]:
        held = self.spec.variables(self.kind.analysis)
        names = {"outcome", "events", "date", "included", "age", "sex", "id", held.outcome.name}
        names |= {*choices.columns.values(), *(choices.predictors or ())}
        names |= {start + each.name for each in held.predictors for start in ("", PREFIX)}
        return set(map(words.plain, names)) - {"", "y", "n"}  # these may be a patient's yes and no

    def assign_roles(self, reading: SheetReading) -> None:
        assert reading.table
        choices = reading.report.choices
        reading.roles = proposing.assign(reading.table, self.kind, self.spec, choices)

    def require_room(self, table: SheetTable, roles: Roles) -> None:
        size, lines, spec = len(roles.predictors), len(table.lines), self.spec
        if size > spec.most_predictors:
            raise InputError(f"That is {size:,} predictors. The limit is {spec.most_predictors}.")
        require_rows(lines)
        if lines * (size + 1) > spec.most_cells:
            raise InputError(
                f"{lines:,} rows of {size} predictors go past the limit of {spec.most_cells:,} "
                "values."
            )

    def read_rows(
        self, reading: SheetReading, lines: SheetLines, before: Rows, progress: Progress
    ) -> None:
        found = read_rows(lines, self.kind, self.spec, progress)
        reading.rows, reading.variables, reading.read_back = found

    def with_rows(self, reading: SheetReading, rows: Rows, rows_stay: bool) -> Analysis:
        assert reading.variables
        analysis, cautions = self.kind.analysis, reading.report.cautions
        same_outcome = _outcome(reading.as_source("")) in map(_outcome, analysis.sources)
        variables = joining.joined(
            self.kind, self.spec, reading.variables, rows_stay, same_outcome, cautions
        )
        return self.spec.with_table(analysis, rows, variables)

    def identity(self, row: Any) -> Hashable:
        found = super().identity(row), frozenset(row.x.items())
        return found if any(found) else None

    def fit(self, sheet: Sheet) -> SheetFit:
        """It could take any sheet, so it gets its own exports, and wide ones that fit no other."""
        reading = self.outline(sheet, SheetChoices())
        if not (reading.table and reading.roles):
            return SheetFit(False, 0)
        if is_export(reading.table):
            return SheetFit(True, math.inf)
        # From four columns that suit, it is proposed; but never over a kind that names two.
        suiting = len(reading.table.headers) - len(reading.roles.unsuitable)
        return SheetFit(False, min(suiting - 3.5, 1.5))

    def options(self, roles: Roles | None) -> list[Field]:
        return []  # it has none to speak of until it has its columns

    def keys(self) -> list[str]:
        return [*KEYS, *super().keys()]

    def knows(self, key: str) -> bool:
        return ordered.is_key(key) or super().knows(key.rpartition(".")[2])

    def from_command_line(
        self, choices: SheetChoices, settings: Settings
    ) -> tuple[SheetChoices, Settings, Settings]:
        """Two options say how the sheet is read. With no predictor named, all that suit count."""
        columns, said = dict(choices.columns), dict(settings)
        if "treatment" in said:
            columns[ARM.role] = said.pop("treatment")
        if "outcome" in said:
            choices = choices.saying(outcome=(said.pop("outcome"),))
        is_named = choices.predictors is not None or any(r.startswith(PREFIX) for r in columns)
        predictors = choices.predictors if is_named else (EVERY,)
        return SheetChoices(columns, choices.values, predictors), [], list(said.items())

    def require_answers_apply(self, reading: SheetReading) -> None:
        table, roles, choices = reading.table, reading.roles, reading.report.choices
        if not (table and roles):
            return
        for key in choices.values:
            if (role := key.rpartition(".")[0]) and role not in roles.found:
                raise InputError(f"--value {key}: no column has the role “{role}”.")
        for text in (text for sort in SORTS for text in choices.all(sort)):
            if PREFIX + text not in roles.found and not is_several(table, text):
                table.index_of(text)

    def about_model(self, reading: SheetReading) -> list[str]:
        table, roles, variables = reading.table, reading.roles, reading.variables
        assert table and roles and variables
        lines = []
        pairs = zip(variables.predictors, roles.predictors.values(), strict=True)
        for how, alike in groupby(pairs, lambda pair: _how(reading, *pair)):
            named = [(f"{PREFIX}{each.name}", table.title(index)) for each, index in alike]
            if len(named) > _MOST_LISTED:
                first, last = named[0][1], named[-1][1]
                lines.append(f"  {len(named)} predictors: “{first}” to “{last}” ({how})")
            else:
                lines += [f"  {role}: “{header}” ({how})" for role, header in named]
        if variables.treatment:
            lines.append(f"The treatment is “{variables.treatment}” (--set treatment=…).")
        if reading.report.choices.predictors == (EVERY,):
            lines.append("Every other column that suits is a predictor (--column predictor=…).")
        return lines


def _outcome(source: Source) -> tuple[Any, ...]:
    """How a sheet's outcome was read."""
    events = set(map(words.meaning, source.values.get("event", ())))
    return source.columns.get("y"), source.columns.get("events"), events


def _how(reading: SheetReading, variable: Variable, index: int) -> str:
    if variable.reference is None:
        return reading.report.how[index]
    others = [name_of(level) for level in variable.levels if level != variable.reference]
    against = f"{words.quoted(others)} against " * bool(others)
    return f"categories: {against}“{name_of(variable.reference)}”"
