"""The reader for a kind that declares `OrderedLevels`."""

import math
import re
from collections import Counter
from dataclasses import replace
from typing import Any

from bayesdesk.analysis.ordered_scales import MOST_LEVELS, OrderedScale
from bayesdesk.analysis.rows import Rows
from bayesdesk.analysis.sheets import OrderedLevels
from bayesdesk.blocks.fields import Field
from bayesdesk.errors import InputError
from bayesdesk.importing.fixed import options, steps
from bayesdesk.importing.fixed import proposing as fixed
from bayesdesk.importing.fixed.patients import read_patients
from bayesdesk.importing.fixed.reader import FixedReader
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.levels import proposing
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.reader import Settings, SheetFit
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import Question, SheetChoices
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import columns, numbers, ordered
from bayesdesk.importing.values.compound import size_in_header
from bayesdesk.importing.vocabulary import grades, words
from bayesdesk.progress import Progress

_BRACKETS = re.compile(r"\s*(\(.*?\)|\[.*?\]|,?\s*\bn\s*=.*|,\s*n\b.*)", re.IGNORECASE)
_OWN_COUNT = re.compile(r"treatment\.\d+")

# For a table of counts: each count's line, its arm, the label of its level, and the count itself.
_Cells = list[tuple[int, str, str, int]]


class LevelsReader(FixedReader):
    """A sheet's levels are matched to hers if she has stated any, and else become the scale."""

    spec: OrderedLevels

    def layouts(self) -> list[str]:
        return ["patient", "level", "arm", "batch"]

    def known_headers(self, choices: SheetChoices) -> set[str]:
        """Not the names of levels, which the data say too."""
        levels = set(map(words.plain, (*self.spec.scale.levels, "missing")))
        return {each for each in super().known_headers(choices) - levels if not each.isdigit()}

    def outline(self, sheet: Sheet, choices: SheetChoices) -> SheetReading:
        return super().outline(sheet, proposing.with_numbered_header(sheet, choices))

    def _layout(self, table: SheetTable, choices: SheetChoices) -> str:
        said = {role for role, header in choices.columns.items() if header}
        if wanted := choices.one("rows"):
            if wanted not in self.layouts():
                listed = ", ".join(self.layouts())
                raise Question(f"A row cannot be “{wanted}”.", f"It can be: {listed}.")
            return wanted
        is_pasted = not table.header_row and len(table.headers) >= 2 * len(self.spec.scale.levels)
        if table.is_exported or is_pasted or any("." in role for role in said):
            return "batch"
        if "outcome" in said:
            return "patient"
        return "level" if said & words.ARM_WORDS.keys() else proposing.likely_layout(table)

    def assign_roles(self, reading: SheetReading) -> None:
        table, choices = reading.table, reading.report.choices
        assert table
        layout, said = self._layout(table, choices), dict(choices.columns)
        if layout in ("level", "arm"):
            propose = proposing.by_level if layout == "level" else proposing.by_arm
            found = reading.roles = propose(table, said)
            if unknown := sorted(found.found.keys() - found.offered.keys()):
                reading.roles, known = None, ", ".join(found.offered)
                raise InputError(f"“{unknown[0]}” is not a role here. The roles are: {known}.")
            return
        size = sum(bool(_OWN_COUNT.fullmatch(header)) for header in table.headers)
        if table.is_exported and not self.spec.is_stated and 2 <= size <= MOST_LEVELS:
            self._take_exported_levels(reading, size)
        index = ordered.scale_column(table) if layout == "patient" else None
        if (
            index is not None
            and "outcome" not in said
            and table.reference(index) not in said.values()
        ):
            said["outcome"] = table.reference(index)
        offered = fixed.offered(reading.kind, options.fixed_spec(reading.kind))
        choices = replace(choices, columns=said).saying(rows=())
        reading.roles = fixed.assign(table, {layout: offered[layout]}, choices, False)
        if (
            table.is_exported
            and size
            and self.spec.is_stated
            and size != len(self.spec.scale.levels)
        ):
            raise InputError(f"This table has {size} levels, and the analysis has another number.")

    def _take_exported_levels(self, reading: SheetReading, size: int) -> None:
        if size != len(self.spec.scale.levels):
            self._take(reading, OrderedScale(tuple(str(k + 1) for k in range(size))))
        reading.report.note("Exported data do not name their levels. Check those of the question.")

    def _take(self, reading: SheetReading, scale: OrderedScale) -> None:
        if scale != self.spec.scale:
            reading.kind = type(self.kind)(self.spec.with_scale(scale))

    def _held(self, reading: SheetReading) -> OrderedScale | None:
        is_set = not reading.report.choices.options.isdisjoint(("scale", "levels"))
        return self.spec.scale if self.spec.is_stated or is_set else None

    def rows_of(
        self, reading: SheetReading, lines: SheetLines, before: Rows, progress: Progress
    ) -> Rows:
        layout, held = lines.roles.layout, self._held(reading)
        if layout == "batch":
            return super().rows_of(reading, lines, before, progress)
        if layout == "patient":
            scale, levels = ordered.read_column(lines, "outcome", held)
            self._take(reading, scale)
            sheet = options.fixed_spec(reading.kind).patients
            assert sheet
            return read_patients(lines, reading.kind, sheet, progress, {"outcome": levels})
        cells = _by_level(lines) if layout == "level" else self._by_arm(lines)
        header = lines.header("label") if layout == "level" else lines.table.headers[0]
        header = header if layout == "level" or grades.names_a_scale(header) else "The level"
        labels = Counter(label for _, label in dict.fromkeys((cell[0], cell[2]) for cell in cells))
        scale, places = ordered.read_labels(lines.report, "outcome", header, labels, held)
        self._take(reading, scale)
        _caution_about_sums(lines, cells)
        found = _added_up(lines, cells, places, len(scale.levels))
        if layout == "level":
            names = {arm: _BRACKETS.sub("", lines.header(arm)) for arm in words.ARM_WORDS}
            names = {arm: name for arm, name in names.items() if words.plain(name) != arm}
            reading.kind = options.with_arm_names(reading.kind, names)
            lines.report.each_row = "Each row is one level of the scale."
        return steps.to_rows(found, lines, reading.kind, progress)

    def _by_arm(self, lines: SheetLines) -> _Cells:
        arms, cells = steps.read_arms(lines, self.kind), []
        for role in (role for role in lines.cells if role.startswith(proposing.AT)):
            label = re.sub(r",?\s*(n\s*)?\(%\)$", "", lines.header(role))
            for line, patients in enumerate(_counts(lines, role)):
                if arms[line] is not None:
                    cells.append((line, "treatment" if arms[line] else "control", label, patients))
        return cells

    def fit(self, sheet: Sheet) -> SheetFit:
        """Only a sheet whose levels show that they are ordered is proposed."""
        reading = self.outline(sheet, SheetChoices())
        table, found = reading.table, reading.roles
        if not (table and found) or found.lacking:
            return SheetFit(False, 0)
        if table.is_exported:
            return (
                SheetFit(True, math.inf) if "treatment.0" in table.headers else SheetFit(False, 0)
            )
        if found.layout == "arm":
            heads = [table.headers[i] for r, i in found.found.items() if r.startswith(proposing.AT)]
            is_ordered = proposing.are_levels(heads)
        elif found.layout == "level":
            named = found.found["label"]
            is_ordered = grades.seem_ordered(table.headers[named], table.sample(named))
        else:
            is_ordered = found.found.get("outcome", -1) == ordered.scale_column(table)
        # Its words say more than a header does, so it comes before a kind that names as many.
        return SheetFit(True, len(found.found) + 0.5, True) if is_ordered else SheetFit(False, 0)

    def options(self, roles: Roles | None) -> list[Field]:
        return []  # the levels are shown as the sheet has them

    def knows(self, key: str) -> bool:
        return ordered.is_key(key) or super().knows(key)

    def from_command_line(
        self, choices: SheetChoices, settings: Settings
    ) -> tuple[SheetChoices, Settings, Settings]:
        """Options that speak of the levels wait until the sheet has given them."""
        later = [pair for pair in settings if pair[0] in ("good", "best")]
        return choices, [pair for pair in settings if pair not in later], later


def _counts(lines: SheetLines, role: str) -> list[int]:
    """In a printed table, a dash or a blank is nobody."""
    lines.rewrite(role, dict.fromkeys(("", "-", "–", "—"), "0"))
    found = numbers.read_column(lines, role)
    if None in found:
        lines.refuse(found.index(None), role, "A number of patients is needed.")
    return found


def _by_level(lines: SheetLines) -> _Cells:
    labels = lines.cells["label"]
    if "" in labels:
        lines.refuse(labels.index(""), "label", "The level needs a name.")
    return [
        (line, arm, labels[line], patients)
        for arm in words.ARM_WORDS
        for line, patients in enumerate(_counts(lines, arm))
    ]


def _caution_about_sums(lines: SheetLines, cells: _Cells) -> None:
    """Papers often print percentages, and give each group's size beside its name."""
    sums = {arm: sum(cell[3] for cell in cells if cell[1] == arm) for arm in words.ARM_WORDS}
    headers = {arm: lines.header(arm) for arm in sums if arm in lines.origins}
    sizes = {arm: re.sub(r"\D", "", size_in_header(header)) for arm, header in headers.items()}
    for arm, size in sizes.items():
        if size and int(size) != sums[arm]:
            said = f"The counts under “{headers[arm]}” add up to {sums[arm]:,}."
            lines.report.cautions.append(f"{said} Are they percentages, or is a level missing?")
    if not any(sizes.values()) and all(98 <= total <= 102 for total in sums.values()):
        lines.report.cautions.append("Each group adds up to about 100. Are these percentages?")


def _added_up(
    lines: SheetLines, cells: _Cells, places: dict[str, int], size: int
) -> list[steps.Step]:
    """A step for each batch. In a table with a line for each level, there is only one."""
    is_named = lines.roles.layout == "arm" and "label" in lines.cells
    names = columns.read(lines, "label") if is_named else [""] * len(lines.numbers)
    found: dict[str, steps.Step] = {}
    for line, arm, label, patients in cells:
        blank: dict[str, Any] = {each: [0] * size for each in words.ARM_WORDS}
        blank |= {"label": names[line], "missing": dict.fromkeys(words.ARM_WORDS, 0)}
        fields = found.setdefault(names[line], steps.Step(line, blank)).fields
        if label in places:
            fields[arm][places[label]] += patients
        else:
            fields["missing"][arm] += patients
    return list(found.values())
