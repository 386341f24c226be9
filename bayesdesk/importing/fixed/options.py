"""Reads and changes what a sheet can settle of a kind: its options, arms and layout."""

from typing import Any

import msgspec

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import ARM_NAMES, FixedColumns, SheetOption, spec_of
from bayesdesk.errors import InputError
from bayesdesk.importing import pairs
from bayesdesk.importing.lines import SheetLines
from bayesdesk.importing.roles import ARM
from bayesdesk.importing.vocabulary import words


def arms_of(kind: Kind[Any]) -> list[str]:
    """The arms that the kind's rows have: both, or none."""
    heads = {column.place[0] for column in kind.columns() if len(column.place) > 1}
    return [arm for arm, _ in ARM.choices if arm in heads]


def with_option(kind: Kind[Any], name: str, value: Any) -> Kind[Any]:
    """The kind after that field is typed in, with whatever follows from it."""
    return type(kind)(kind.with_field((name,), value))


def fixed_spec(kind: Kind[Any]) -> FixedColumns:
    spec = spec_of(kind)
    assert isinstance(spec, FixedColumns)
    return spec


def other_layouts(kind: Kind[Any]) -> list[Kind[Any]]:
    return list(map(type(kind), fixed_spec(kind).other_layouts()))


def with_pairs(lines: SheetLines, kind: Kind[Any]) -> Kind[Any]:
    """The kind as one of before and after, if the sheet is. Pairs never join single outcomes."""
    spec, analysis = spec_of(kind), kind.analysis
    name: SheetOption = "paired" if "paired" in spec.settles else "entry"
    value = True if name == "paired" else "pairs"
    is_paired = not lines.cells.keys().isdisjoint(("after", "stayed_yes"))
    if is_paired == (spec.option(analysis, name) == value):
        return kind
    if analysis.data and lines.roles.layout == "patient":
        own, held = ("one outcome each", "pairs, before and after")[:: -1 if is_paired else 1]
        raise InputError(f"This sheet has {own}, but the analysis has {held}. Start a new one.")
    if is_paired and lines.roles.layout == "patient" and not spec.option(analysis, "outcome"):
        kind = with_option(kind, "outcome", pairs.name_of(*map(lines.header, pairs.ROLES)))
    return with_option(kind, name, value) if is_paired else kind


def with_arm_names(kind: Kind[Any], names: dict[str, str]) -> Kind[Any]:
    """These names, by arm, for the arms that have none yet."""
    spec = spec_of(kind)
    new = {
        option: names[arm]
        for arm, option in zip(words.ARM_WORDS, ARM_NAMES, strict=True)
        if arm in names and option in spec.settles and not spec.option(kind.analysis, option)
    }
    named = type(kind)(msgspec.structs.replace(kind.analysis, **new))
    named.reuse_data(kind)
    return named
