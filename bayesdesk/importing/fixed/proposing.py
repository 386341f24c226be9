"""Which column has which role: as she has said, or else as its header and cells suggest."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import FixedColumns
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.importing import designs, identifiers, pairs
from bayesdesk.importing.fixed import grouping, measures, usual_headers
from bayesdesk.importing.fixed.options import arms_of
from bayesdesk.importing.identifiers import Identifier
from bayesdesk.importing.report import Question, SheetChoices
from bayesdesk.importing.roles import ARM, CENTRE, COUNT, INCLUDED, NON_EVENTS, PREDICTOR, Roles
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import compound
from bayesdesk.importing.vocabulary import dates, units, words
from bayesdesk.importing.vocabulary.glossary import english
from bayesdesk.importing.vocabulary.words import mostly
from bayesdesk.language import reading

_MAY_NOT_COUNT = ("n", "total", "patients")  # these might as well number the patients
_MOST_ARMS = 6  # different labels; more are measurements
_UNLIKE = {  # words that rule a field out
    "mean": "median",
    "sd": "iqr|range|ci",
    "exposure": "rate|incidence|mean|median|average|age",
}


def offered(kind: Kind[Any], spec: FixedColumns) -> dict[str, Roles]:
    """Each layout that suits the kind, with its roles, none of them found yet."""
    label, date, *columns = kind.all_columns()
    places = {column.place for column in columns}
    columns += [
        Column(
            (*c.place[:-1], NON_EVENTS), "Without the event", "count", "In place of the total.",
            group=c.group, adds_up=c.adds_up,
        )
        for c in columns
        if c.place[-1] == "n" and (*c.place[:-1], "events") in places
    ]  # fmt: skip
    arms = arms_of(kind)
    layouts = [_layout("batch", [label, date, *columns, INCLUDED])]
    if arms:
        own = [replace(c, place=c.place[1:], group="") for c in columns if c.place[0] == arms[0]]
        layouts.append(_layout("arm", [label, date, ARM, *own]))
    if sheet := spec.patients:  # no label: it would be a name or a hospital number
        groups = [ARM, *(sheet.factors or [CENTRE])] if arms else [ARM] * sheet.with_arm
        dated = [date] * all(c.form != "date" for c in sheet.columns)  # its own are not stored
        patient = _layout("patient", [*dated, *groups, *sheet.columns, COUNT])
        layouts.append(replace(patient, alternatives=sheet.alternatives))
    return {each.layout: each for each in layouts}


def _layout(name: str, columns: list[Column]) -> Roles:
    return Roles(name, {column.role: column for column in columns}, {})


def assign(
    table: SheetTable, layouts: dict[str, Roles], choices: SheetChoices, of_studies: bool
) -> Roles:
    """The roles that she has given, and a proposal for the rest, in the layout that suits best."""
    if choices.predictors is not None:
        _full_role(PREDICTOR, layouts)
    said = {_full_role(role, layouts): header for role, header in choices.columns.items()}
    if wanted := choices.one("rows"):
        if wanted not in layouts:
            raise Question(f"A row cannot be “{wanted}”.", f"It can be: {', '.join(layouts)}.")
        layouts = {wanted: layouts[wanted]}
    own = {name: _in_layout(said, roles.offered) for name, roles in layouts.items()}
    options = [
        _propose(table, roles, own[name], of_studies)
        for name, roles in layouts.items()
        if all(role in roles.offered for role, header in own[name].items() if header)
    ]
    if not options:
        used = [role for role, header in said.items() if header]
        listing = "; or ".join(", ".join(roles.offered) for roles in layouts.values())
        raise InputError(f"These roles do not go together: {', '.join(used)}. Use {listing}.")
    if any({"outcome", "after"} <= each.found.keys() for each in options):
        raise InputError("Give either one outcome, or the columns before and after; not both.")
    complete = [each for each in options if not each.lacking]
    if complete:
        return max(complete, key=lambda each: not _would_list_patients(table, each))
    options = [each for each in options if _lists_outcomes(table, each)] or options
    options = [_guess(table, each, own[each.layout]) for each in options]
    return min(options, key=lambda each: (bool(each.lacking), -_named(each)))


def _in_layout(said: dict[str, str], roles: dict[str, Column]) -> dict[str, str]:
    """One patient's events are her outcome."""
    if said.get("events") and "outcome" in roles and roles["outcome"].form == "count":
        return {"outcome" if role == "events" else role: text for role, text in said.items()}
    return said


def _lists_outcomes(table: SheetTable, roles: Roles) -> bool:
    """Whether an outcome column repeats a few labels, as only a list of patients would."""
    if "outcome" not in roles.found or roles.offered["outcome"].form != "choice":
        return False
    index = roles.found["outcome"]
    cells = table.sample(index)
    named = words.plain(table.headers[index]) == "outcome" or not mostly(words.is_figure, cells)
    labels = len(set(map(words.meaning, cells)))
    return named and 1 < labels <= len(roles.offered["outcome"].choices) and labels < len(cells)


def _named(roles: Roles) -> int:
    return sum(roles.offered[role].required for role in roles.found.keys() - roles.guessed)


def _would_list_patients(table: SheetTable, roles: Roles) -> bool:
    """Whether these batches had better be patients: named ones, or one raw value to a line."""
    numeric = [role for role in roles.found if roles.offered[role].is_numeric]
    if roles.layout == "patient":
        return False
    if "exposure" in roles.found:  # for one patient or for many, the columns are the same
        unpaired = roles.layout == "arm" and "label" not in roles.found and len(table.lines) > 2
        return unpaired or _names_patients(table)
    return all(roles.offered[role].form == "numbers" for role in numeric) and all(
        ";" not in cell for role in numeric for cell in table.sample(roles.found[role])
    )


def _names_patients(table: SheetTable) -> bool:
    return any(sort in identifiers.KEYS for sort in identifiers.in_table(table).values())


def _full_role(role: str, layouts: dict[str, Roles]) -> str:
    """An arm's name alone stands for the cell that holds all its figures, such as 44/124."""
    known = dict.fromkeys(name for layout in layouts.values() for name in layout.offered)
    for name in (role, role.casefold(), *(f"{role.casefold()}.{lead}" for lead in compound.LEADS)):
        if name in known:
            return name
    raise InputError(f"“{role}” is not a role of this kind. The roles are: {', '.join(known)}.")


def _propose(table: SheetTable, layout: Roles, said: dict[str, str], of_studies: bool) -> Roles:
    roles = layout.offered
    found = {role: table.index_of(header) for role, header in said.items() if header}
    so_far = replace(layout, found=found)  # it follows what is added to `found`
    found |= usual_headers.by_convention(table, roles, said)
    found |= _by_design(table, roles, said, found, of_studies)
    free = [c for role, c in roles.items() if role not in (*said, *found, CENTRE.role)]
    if layout.layout == "patient" and "after" in roles:  # a pair, or else one outcome
        is_paired = not found.keys().isdisjoint(pairs.ROLES)
        free = [c for c in free if c.role not in (("outcome",) if is_paired else pairs.ROLES)]
    free = [c for c in free if c.form != "text" or layout.layout != "patient"]  # see `grouping`
    doubtful = _add_by_header(table, so_far, free)
    found |= {
        r: i for r, i in usual_headers.of_other_arm(table, roles, found).items() if r not in said
    }
    for column in free:
        if column.place[-1] == NON_EVENTS and (
            pair := usual_headers.with_and_without(table, column, roles, found, said)
        ):
            found |= pair
            doubtful -= pair.keys()
    for column in sorted(free, key=lambda each: each.form == "text"):
        unused = (i for i in range(len(table.headers)) if i not in found.values())
        matches = [i for i in unused if _plainly_is(table, i, so_far, column)]
        takes_first = column.form == "text" or column.role in ("estimate", "se")
        if column.role not in found and matches and (takes_first or not matches[1:]):
            found[column.role] = matches[0]
            doubtful |= {column.role} if matches[1:] and column.required else set()
    counts = table.headers[found["count"]] if "count" in found.keys() - said.keys() else ""
    if usual_headers.translated(counts) in _MAY_NOT_COUNT:
        doubtful.add("count")
    found |= compound.filled_by(table, roles, found)
    found |= grouping.columns_in(table, so_far, said)
    return replace(so_far, guessed=frozenset(doubtful))


def _add_by_header(table: SheetTable, roles: Roles, free: list[Column]) -> set[str]:
    """Add the columns whose headers name a role, the surest first. Returns roles that two claim."""
    found, doubtful = roles.found, set()
    forms: list[Callable[[str], str]] = [words.plain, words.plain]
    forms += usual_headers.core, usual_headers.translated
    for tier, form in enumerate(forms):
        headers, suits = list(map(form, table.headers)), _could_be if tier else _is_own
        for column in sorted(free, key=lambda each: each.form != "date"):
            names = usual_headers.names(column)[bool(tier)]
            if form is usual_headers.translated:  # “Tage” is no date, though “Day” may be
                names = set() if column.form == "date" else usual_headers.in_english(names)
            unused = (
                i for i, each in enumerate(headers) if each in names and i not in found.values()
            )
            matches = [index for index in unused if suits(table, index, column, roles)]
            if column.form == "text":  # the author says more than the trial's number
                worded = [i for i in matches if not mostly(words.is_figure, table.sample(i))]
                matches = worded[:1] or matches
            if matches and column.role not in found and (column.required or not matches[1:]):
                found[column.role] = matches[0]
                doubtful |= {column.role} if matches[1:] else set()
    return doubtful


def _by_design(
    table: SheetTable,
    roles: dict[str, Column],
    said: dict[str, str],
    found: dict[str, int],
    of_studies: bool,
) -> dict[str, int]:
    """The columns of centres, of studies' names, of cases and controls, and of follow-up."""
    unused = [i for i in range(len(table.headers)) if i not in found.values()]
    picks: dict[str, list[int]] = {}
    if CENTRE.role in roles:
        ranks = {i: rank for i in unused if (rank := identifiers.centre_rank(table, i)) is not None}
        picks[CENTRE.role] = sorted(ranks, key=ranks.__getitem__)
    if of_studies:  # their names are published, though they are people's
        named = [i for i in unused if words.names_studies(table.headers[i])]
        named += [i for i in unused if english(table.headers[i]) in ("name", "label")]
        picks["label"] = sorted(named, key=lambda i: mostly(words.is_figure, table.sample(i)))
    if "outcome" in roles and roles["outcome"].form == "choice":
        has_outcome = any(english(table.headers[i]) == "outcome" for i in unused)
        cases = [i for i in unused if words.says_case_or_control(table.sample(i))]
        picks["outcome"] = [] if has_outcome else cases
    if "time" in roles and "outcome" in roles:
        followed = designs.follow_up_columns(table).items()
        picks |= {role: [index] for role, index in followed if role in roles and index in unused}
    if {"outcome", "after"} <= roles.keys() and "outcome" not in found:
        pair = pairs.find(table)
        has_outcome = any(english(table.headers[i]) == "outcome" for i in unused)
        if pair and pair.is_measured == roles["after"].is_numeric and not has_outcome:
            picks |= {r: [i] for r, i in zip(pairs.ROLES, pair, strict=False) if i in unused}
    return {role: some[0] for role, some in picks.items() if some and role not in (*said, *found)}


def _is_own(table: SheetTable, index: int, column: Column, roles: Roles) -> bool:
    """A role's own name is enough, unless the cells might identify someone or are percentages."""
    if column.form in ("text", "date"):
        return table.is_exported or _is_safe(table, index, column, roles)
    if column is ARM:
        return not holds_measurements(table, index)
    return column.form != "count" or not _holds_percentages(table, index)


def _is_safe(table: SheetTable, index: int, column: Column, roles: Roles) -> bool:
    """Whether it can be stored unasked. A mere doubt does not matter where rows are groups."""
    sort = identifiers.sort_of(table, index)
    if sort is None or roles.layout == "patient":
        return sort is None
    if column.form == "date":
        return sort is Identifier.DATE and not _names_patients(table)
    return sort in identifiers.DOUBTFUL and not any(r.endswith("exposure") for r in roles.offered)


def holds_measurements(table: SheetTable, index: int) -> bool:
    """Too many different numbers to be labels: “Treatment” may head the treated arm's values."""
    cells = table.sample(index)
    return len(set(cells)) > _MOST_ARMS and mostly(reading.is_number, cells)


def _holds_percentages(table: SheetTable, index: int) -> bool:
    has_counts = any("(" in cell or "/" in cell for cell in table.sample(index))
    return units.is_percentage(table.headers[index]) and not has_counts


def _could_be(table: SheetTable, index: int, column: Column, roles: Roles) -> bool:
    cells = table.sample(index)
    if column.form == "date":
        return mostly(dates.is_date, cells) and _is_safe(table, index, column, roles)
    if column.form == "text":
        return _is_safe(table, index, column, roles)
    if column is ARM:
        return not holds_measurements(table, index)
    if column is COUNT:
        return mostly(str.isdigit, cells) and not identifiers.sort_of(table, index)
    if column.place == ("exposure",) and _is_calendar(table, index):
        return False
    if column.form == "count" and _holds_percentages(table, index):
        return False
    if column.role == "outcome" and len(column.choices) == 2:  # “Died” may say how many did
        return not mostly(lambda cell: cell.isdigit() and cell not in ("0", "1", "2"), cells)
    cells = [cell.removesuffix(column.unit.suffix.strip()).strip() for cell in cells]
    return not column.is_numeric or not cells or mostly(words.is_figure, cells)


def _is_calendar(table: SheetTable, index: int) -> bool:
    """“Monat” may head 1, 2, 3, and “Jahr” 2024, 2025."""
    cells = table.sample(index)
    in_order = all(c.isdecimal() and len(c) < 5 for c in cells) and {
        int(b) - int(a) for a, b in pairwise(cells)
    } == {1}
    is_bare = " " not in english(table.headers[index])
    return is_bare and (in_order or mostly(re.compile(r"(19|20)\d\d(-.*)?").fullmatch, cells))


def _plainly_is(table: SheetTable, index: int, roles: Roles, column: Column) -> bool:
    """Whether the cells show it, or words anywhere in the header."""
    header, found = english(table.headers[index]), roles.found
    if column.form == "date" and column.role != "date":  # which date it is, only its header says
        return False
    if column.form == "date":
        is_unnamed = not header and not mostly(reading.is_number, table.sample(index))
        return ("date" in header.split() or is_unnamed) and _could_be(table, index, column, roles)
    if column is ARM:
        labels = {english(words.uncoded(cell)) for cell in set(table.sample(index))}
        has_control = 1 < len(labels) <= _MOST_ARMS and bool(labels & words.ARM_WORDS["control"])
        return has_control or (header in words.EXPOSURE_HEADERS and len(labels) == 2)
    if column.place in (("exposure",), ("time",)):
        is_time = bool(units.time_in(table.headers[index]))
        return is_time and _could_be(table, index, column, roles)
    if "estimate" in roles.offered and column.role in ("estimate", "se", "lower", "upper"):
        field = measures.stated(table.headers[index]).field
        is_variance = (field, column.role) == ("variance", "se")
        if (field == column.role or is_variance) and table.sample(index):
            return _could_be(table, index, column, roles)
    if column.form == "text":  # only the first column: another might be a comment on a patient
        is_next = column.role != "factor" and all(i in found.values() for i in range(index))
        first = is_next and (cells := table.sample(index))
        return (
            bool(first)
            and not mostly(words.is_figure, cells)
            and _could_be(table, index, column, roles)
        )
    if column.place == ("lower",):
        named = {"ci", "interval"} & set(header.split())
        return bool(named) and mostly(compound.is_interval, table.sample(index))
    arm = str(column.place[0])
    named_as_arm = usual_headers.core(table.headers[index]) in {
        *words.ARM_WORDS.get(arm, ()),
        words.plain(column.group),
    } - {""}
    are_values = column.form == "numbers" and holds_measurements(table, index)
    return named_as_arm and (are_values or compound.splits(column, table.sample(index)))


def _guess(table: SheetTable, roles: Roles, said: dict[str, str]) -> Roles:
    """Where just the right number of columns is left over, take them in order."""
    wanted = [column for column in roles.lacking if column.role not in said]
    unused = [i for i in range(len(table.headers)) if i not in roles.found.values()]
    unused = [i for i in unused if not identifiers.sort_of(table, i)]
    numbers = [i for i in unused if mostly(words.is_figure, table.sample(i))]
    picks: dict[str, int] = {}
    if roles.layout == "batch" and (
        roles.found.keys() - {"label", "date"} or not _names_patients(table)
    ):
        usual = [c for c in roles.offered.values() if c.required or c.usual]
        usual = [c for c in usual if c.role not in roles.found and c.role not in said]
        paired = {role.replace(NON_EVENTS, "n") for role in roles.found}
        usual = [c for c in usual if c.role not in paired]
        leads = [c for c in usual if c.place[-1] in compound.LEADS]
        whole = all(
            compound.splits(c, table.sample(i)) for c, i in zip(leads, numbers, strict=False)
        )
        has_spread = bool(roles.found.keys() & {"lower", "se", "p_value"})
        is_bare = "estimate" in roles.offered and not has_spread
        for columns in (*[leads] * whole, usual, *[wanted] * (not is_bare)):
            if len(columns) == len(numbers):
                pairs = list(zip(columns, numbers, strict=True))
                if not any(_means_otherwise(table.headers[i], c) for c, i in pairs):
                    picks = {c.role: i for c, i in pairs}
                break
    elif len(wanted) == 1 and roles.layout != "batch" and not _has_a_study_each(table, roles):
        answers = [i for i in unused if mostly(words.is_yes_or_no, table.sample(i))]
        answers = [i for i in answers if len(set(table.sample(i))) == 2] or answers
        fitting = numbers if wanted[0].is_numeric else answers * (len(wanted[0].choices) == 2)
        fitting = [i for i in fitting if not _means_otherwise(table.headers[i], wanted[0])]
        picks = {wanted[0].role: fitting[0]} if len(fitting) == 1 else {}
    found = roles.found | picks
    found |= compound.filled_by(table, roles.offered, found)
    return replace(roles, found=found, guessed=roles.guessed | frozenset(picks))


def _has_a_study_each(table: SheetTable, roles: Roles) -> bool:
    """Whether these supposed patients are different authors or trials."""
    named = (table.sample(i) for i, h in enumerate(table.headers) if words.names_studies(h))
    return roles.layout == "patient" and any(
        len(set(cells)) > len(cells) / 2 and not mostly(re.compile(r"\S*\d\S*").fullmatch, cells)
        for cells in named
    )


def _means_otherwise(header: str, column: Column) -> bool:
    """Whether the header rules out the role that its position would suggest."""
    if english(header) in ("visit", "visit number", "time point"):
        return True
    if re.search(rf"\b({_UNLIKE.get(str(column.place[-1]), '(?!)')})\b", english(header)):
        return True
    without = column.place[-1] == "n" and words.says_without(header)
    return column.form == "count" and (without or words.is_no_count(header))
