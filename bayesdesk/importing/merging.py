"""Puts imported rows into an analysis, so that no sheet is counted twice."""

from collections import Counter, defaultdict
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.importing.formats.sheet import Sheet, require_rows
from bayesdesk.importing.importer import reader_for
from bayesdesk.importing.reader import Reader
from bayesdesk.importing.reading import SheetReading
from bayesdesk.importing.report import SheetChoices
from bayesdesk.language.units import counted
from bayesdesk.project.values import Analysis

# Where the rows go. Anything else is the name of the source whose rows they replace.
ADD, REPLACE_ALL = "/add", "/all"


def targets(analysis: Analysis) -> dict[str, str]:
    """The places that imported rows can go, each in words."""
    rows = analysis.data
    found = {ADD: f"Add to the {counted(len(rows), 'row')} here"}
    sources = [row.source for row in rows]
    for source in analysis.sources:
        if size := sources.count(source.name):
            found[source.name] = f"Replace the {counted(size, 'row')} from {source.name}"
    if sources and not (len(set(sources)) == 1 and sources[0] in found):
        found[REPLACE_ALL] = "Replace all the rows here"
    return found


def recognise(sheet: Sheet, kind: Kind[Any]) -> tuple[SheetChoices, str]:
    """How this sheet was read before, if it was, and where its rows go: "" if she must say.

    Under another name it may be a newer export, or another ward's copy of the same form.
    """
    present = targets(kind.analysis)
    sources = [source for source in kind.analysis.sources if source.name in present]
    for source in sorted(sources, key=lambda each: each.name == sheet.source)[::-1]:
        same_name, choices = (
            source.name == sheet.source,
            SheetChoices(source.columns, source.values),
        )
        found = reader_for(kind).outline(sheet, choices)
        if found.has_columns and found.table and found.table.header_row:
            return choices, source.name if same_name else ""
        if same_name:
            return SheetChoices(), source.name
    return SheetChoices(), ADD


def split(rows: Rows, target: str) -> tuple[Rows, Rows, Rows]:
    """The rows that will come before the new ones, those replaced, and those after."""
    if target == REPLACE_ALL:
        return (), rows, ()
    first = next((i for i, row in enumerate(rows) if target and row.source == target), len(rows))
    replaced = tuple(row for row in rows[first:] if row.source == target)
    return rows[:first], replaced, tuple(row for row in rows[first:] if row.source != target)


def merge(reading: SheetReading, target: str) -> Analysis:
    """The analysis with the rows of `reading`. Its report is told of anything doubtful."""
    kind, reader = reading.kind, reader_for(reading.kind)
    before, replaced, after = split(kind.analysis.data, target)
    rows = _keep_left_out(reader, reading, replaced)
    require_rows(len(before) + len(rows) + len(after))
    _caution_about_repeats(reader, reading, before + after)
    if len(replaced) > len(rows) and target != REPLACE_ALL:
        reading.report.cautions.append(
            f"This gives {counted(len(rows), 'row')} in place of {len(replaced):,}."
        )
    kept = {row.source for row in before + after}
    sources = [source for source in kind.analysis.sources if source.name in kept]
    name = reading.sheet.source
    if name:
        while name in kept:  # the same name from another folder, added as further patients
            name += " +"
        sources.append(reading.as_source(name))
    if name != reading.sheet.source:
        rows = tuple(replace(row, source=name) for row in rows)
    analysis = reader.with_rows(reading, before + rows + after, bool(before or after))
    return kind.capability(EditsRows).with_rows_changed(replace(analysis, sources=tuple(sources)))


def _keep_left_out(reader: Reader[Any], reading: SheetReading, replaced: Rows) -> Rows:
    """A row that she had unticked stays so in the newer export."""
    unticked = {reader.identity(row) for row in replaced if not row.included}
    if not unticked:
        return reading.rows
    identities = list(map(reader.identity, reading.rows))
    found = {each for each, rows in Counter(identities).items() if each and rows == 1} & unticked
    reading.report.cautions.append(
        "Some rows that you had unticked cannot be found again, so they may count once more."
        if unticked - found
        else "The rows that you had unticked stay unticked, though the totals above include them."
    )
    return tuple(
        replace(row, included=False) if identity in found else row
        for row, identity in zip(reading.rows, identities, strict=True)
    )


def _caution_about_repeats(reader: Reader[Any], reading: SheetReading, others: Rows) -> None:
    there = defaultdict(list)
    for row in others:
        there[reader.identity(row)].append(row)
    # Patients with few predictors, or a few among many, are alike by chance.
    by_chance = not reader.spec.row_type.in_sequence
    if by_chance and len(there) < 0.8 * len(others):
        return
    there.pop(None, None)
    same = sum(
        any(replace(old, source=row.source, included=True) == row for old in alike[:100])
        for row in (reading.rows if there else ())
        if (alike := there.get(reader.identity(row)))
    )
    if same > by_chance * len(reading.rows) / 2:
        reading.report.cautions.append(
            f"{same:,} of these rows {'is' if same == 1 else 'are'} already here, "
            "and would be counted twice."
        )
