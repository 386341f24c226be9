"""Puts imported rows into an analysis, so that no sheet is counted twice."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.rows import Rows
from bayesdesk.importing.importer import Reading, name_arms, outline
from bayesdesk.importing.predictors import joining
from bayesdesk.importing.readers.sheet import Sheet, require_rows
from bayesdesk.importing.report import Choices
from bayesdesk.importing.vocabulary import words
from bayesdesk.language.units import counted
from bayesdesk.project.values import Analysis, Source

# Where the rows go. Anything else is the name of the source whose rows they replace.
ADD, REPLACE_ALL = "/add", "/all"

_ABOUT_ONE_EXPORT = ("skip", "header", "totals")  # rows move between exports
# The analysis holds these from then on, and she may change them there.
_ABOUT_THE_MODEL = ("is", "reference", "categories", "numbers", "codes")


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


def recognise(sheet: Sheet, kind: Kind[Any]) -> tuple[Choices, str]:
    """How this sheet was read before, if it was, and where its rows go: "" if she must say.

    Under another name it may be a newer export, or another ward's copy of the same form.
    """
    present = targets(kind.analysis)
    sources = [source for source in kind.analysis.sources if source.name in present]
    for source in sorted(sources, key=lambda each: each.name == sheet.source)[::-1]:
        same_name, choices = source.name == sheet.source, Choices(source.columns, source.values)
        found = outline(sheet, kind, choices)
        if found.roles and not found.roles.lacking and found.table and found.table.header_row:
            return choices, source.name if same_name else ""
        if same_name:
            return Choices(), source.name
    return Choices(), ADD


def split(rows: Rows, target: str) -> tuple[Rows, Rows, Rows]:
    """The rows that will come before the new ones, those replaced, and those after."""
    if target == REPLACE_ALL:
        return (), rows, ()
    first = next((i for i, row in enumerate(rows) if target and row.source == target), len(rows))
    replaced = tuple(row for row in rows[first:] if row.source == target)
    return rows[:first], replaced, tuple(row for row in rows[first:] if row.source != target)


def merge(reading: Reading, target: str) -> Analysis:
    """The analysis with the rows of `reading`. Its report is told of anything doubtful."""
    kind = reading.kind
    before, replaced, after = split(kind.analysis.data, target)
    rows = _keep_left_out(reading, replaced)
    require_rows(len(before) + len(rows) + len(after))
    _caution_about_repeats(reading, before + after)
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
        sources.append(_source(reading, name))
    if name != reading.sheet.source:
        rows = tuple(replace(row, source=name) for row in rows)
    if kind.free_columns and reading.variables:
        variables = joining.joined(
            kind, reading.variables, bool(before or after), _has_same_outcome(kind, reading),
            reading.report.cautions,
        )  # fmt: skip
        analysis = kind.free_columns.with_table(kind.analysis, before + rows + after, variables)
    else:
        analysis = replace(name_arms(kind, reading).analysis, data=before + rows + after)
    return kind.capability(EditsRows).with_rows_changed(replace(analysis, sources=tuple(sources)))


def _has_same_outcome(kind: Kind[Any], reading: Reading) -> bool:
    def outcome(source: Source) -> tuple[Any, ...]:
        events = set(map(words.meaning, source.values.get("event", ())))
        return source.columns.get("y"), source.columns.get("events"), events

    return outcome(_source(reading, "")) in map(outcome, kind.analysis.sources)


def _identity(row: Any) -> Hashable:
    """What a row is known by: its label and date, and a patient's predictors. None if nothing."""
    found = row.label, row.date, frozenset(getattr(row, "x", {}).items())
    return found if any(found) else None


def _keep_left_out(reading: Reading, replaced: Rows) -> Rows:
    """A row that she had unticked stays so in the newer export."""
    unticked = {_identity(row) for row in replaced if not row.included}
    if not unticked:
        return reading.rows
    identities = list(map(_identity, reading.rows))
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


def _caution_about_repeats(reading: Reading, others: Rows) -> None:
    there = defaultdict(list)
    for row in others:
        there[_identity(row)].append(row)
    # Patients with few predictors, or a few among many, are alike by chance.
    by_chance = reading.variables is not None
    if by_chance and len(there) < 0.8 * len(others):
        return
    there.pop(None, None)
    same = sum(
        any(replace(old, source=row.source, included=True) == row for old in alike[:100])
        for row in (reading.rows if there else ())
        if (alike := there.get(_identity(row)))
    )
    if same > by_chance * len(reading.rows) / 2:
        reading.report.cautions.append(
            f"{same:,} of these rows {'is' if same == 1 else 'are'} already here, "
            "and would be counted twice."
        )


def _source(reading: Reading, name: str) -> Source:
    table, roles, report = reading.table, reading.roles, reading.report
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
