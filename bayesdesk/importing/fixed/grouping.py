"""For rows that are groups to compare: the columns that name them, and what those imply."""

from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import FixedColumns
from bayesdesk.importing import identifiers
from bayesdesk.importing.fixed.options import fixed_spec, with_option
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.vocabulary import dates, words

_LEAST_GROUPS = 3
_MOST_LEVELS = 8  # of a factor that is taken unasked


def bare(header: str) -> str:
    """“Ward name” → ward."""
    first, _, last = words.plain(header).rpartition(" ")
    return first if last in ("name", "code", "id", "number", "no") else words.plain(header)


def _labels(table: SheetTable, index: int) -> set[str]:
    return {cell.casefold() for cell in set(table.cells(index)) if not words.is_missing(cell)}


def columns_in(table: SheetTable, roles: Roles, said: dict[str, str]) -> dict[str, int]:
    """In a sheet of patients, the column of their groups, or those of their factors."""
    factors = [role for role in roles.offered if role.startswith("factor")]
    if roles.layout != "patient" or not (factors or "label" in roles.offered):
        return {}
    if any(map(said.get, factors)) or "label" in said:
        return {}
    unused = [
        index
        for index in range(len(table.headers))
        if index not in roles.found.values() and not identifiers.sort_of(table, index)
    ]
    if factors:
        unused = [i for i in unused if 2 <= len(_labels(table, i)) <= _MOST_LEVELS]
        unused = [i for i in unused if not words.mostly(dates.is_date, table.sample(i))]
        return dict(zip((role for role in factors if role not in said), unused, strict=False))
    usual = (*roles.offered["label"].headers, "label")
    ranks = {i: usual.index(name) for i in unused if (name := bare(table.headers[i])) in usual}
    few = {i for i in ranks if len(_labels(table, i)) < _LEAST_GROUPS}
    named = [i for i in ranks if i not in few or not words.names_arms(table.headers[i])]
    return {"label": min(named, key=lambda i: (i in few, ranks[i]))} if named else {}


def lists_groups(table: SheetTable, roles: Roles, spec: FixedColumns) -> bool:
    """Whether a column that is headed as groups are has three or more."""
    return any(
        spec.for_label(bare(table.headers[index])) and len(_labels(table, index)) >= _LEAST_GROUPS
        for role, index in roles.found.items()
        if spec.for_label and (role == "label" or role.startswith("factor"))
    )


def settle(lines: SheetLines, kind: Kind[Any]) -> Kind[Any]:
    """The kind with the option that its labels' header implies, unless she has chosen that."""
    for_label = fixed_spec(kind).for_label
    if not (for_label and "label" in lines.cells) or kind.analysis.data:
        return kind
    if (implied := for_label(bare(lines.header("label")))) is None:
        return kind
    is_default = getattr(kind.analysis, implied[0]) == getattr(kind.new(), implied[0])
    is_hers = implied[0] in lines.report.choices.options or not is_default
    return kind if is_hers else with_option(kind, *implied)
