"""Which column is the outcome, and which are predictors: as she has said, or as seems likely."""

from collections.abc import Collection
from itertools import filterfalse, islice
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import FreeColumns, Variable
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.importing import designs, identifiers, pairs
from bayesdesk.importing.predictors import names, suitable
from bayesdesk.importing.predictors.names import EVERY, columns_named, is_several
from bayesdesk.importing.predictors.roles import FIXED, PredictorRoles
from bayesdesk.importing.predictors.treatment import is_arm
from bayesdesk.importing.report import Question, SheetChoices
from bayesdesk.importing.roles import ARM, NON_EVENTS, PREDICTOR, PREFIX
from bayesdesk.importing.table import SheetTable
from bayesdesk.importing.values import ordered
from bayesdesk.importing.vocabulary import words

_FEW = 6  # columns, which are all proposed; from more, she would want to choose
_FREQUENCY = ("n", "freq", "frequency", "count")


def assign(
    table: SheetTable, kind: Kind[Any], free: FreeColumns, choices: SheetChoices
) -> PredictorRoles:
    """The roles that she has given, and a proposal for the rest."""
    held = free.variables(kind.analysis)
    types = {each.name: each for each in free.outcome_types}
    fixed = FIXED | {column.role: column for each in types.values() for column in each.columns}
    said_type = types.get(choices.one("outcome"))
    variables = names.variables(table, held.predictors, free.reserved)
    unsuitable = suitable.unsuitable(table, free.most_levels)
    said = {
        _full_role(role, fixed, free.reserved): header for role, header in choices.columns.items()
    }
    found = {role: table.index_of(header) for role, header in said.items() if header}
    texts = choices.predictors or ()
    taken = {*found.values(), *(table.index_of(t) for t in texts if not is_several(table, t))}
    arm = found.pop(ARM.role, None)

    guessed = {} if said or table.header_row else _by_position(table, kind)
    guessed = {role: i for role, i in guessed.items() if not identifiers.sort_of(table, i)}
    found |= guessed
    if not guessed:
        # A time is taken for part of the outcome only if that is known, or seen, to have one.
        further = (said_type or types[held.outcome_type]).columns
        wanted = fixed if names.is_export(table) else FIXED | {c.role: c for c in further}
        if not (said or said_type or kind.analysis.data) and "time" in fixed:
            timed = designs.follow_up_columns(table)
            if "time" in timed and taken.isdisjoint((timed["time"], timed["outcome"])):
                found |= {"y": timed["outcome"], "time": timed["time"]}
        guessed = _propose_fixed(table, wanted, held.outcome, said, taken, found)
    pair = None if kind.analysis.data else pairs.find(table)
    if found.keys().isdisjoint(("y", "events")) and "y" not in said:
        likely = pair.after if pair else ordered.scale_column(table)
        found |= {} if likely is None or likely in (*taken, *found.values()) else {"y": likely}

    unused = [index for index in range(len(variables)) if index not in found.values()]
    suiting = [index for index in unused if index not in unsuitable]
    chosen = [index for text in texts for index in _named(table, text, suiting)]
    if choices.predictors is None and not any(role.startswith(PREFIX) for role in found):
        known = {each.name for each in held.predictors}
        chosen = [i for i in unused if variables[i].name in known] or _proposed(table, suiting)
    roles = {index: role for role, index in found.items() if role.startswith(PREFIX)}
    if (
        pair
        and pair.after == found.get("y")
        and not roles
        and choices.predictors in (None, (EVERY,))
    ):
        # Other columns may be later values, or the change itself, which would take up the effect.
        groups = pair.arm if arm is None else None
        chosen = [index for index in (groups, pair.before) if index in unused and index is not None]
    for index in chosen if arm is None else [*chosen, arm]:
        role = roles.setdefault(index, PREFIX + variables[index].name)
        if found.setdefault(role, index) != index:
            raise InputError(f"Two predictors would be called “{variables[index].name}”.")
    offered = fixed | {role: _column(role) for role in found if role.startswith(PREFIX)}
    treatment = "" if arm is None else roles[arm]
    return PredictorRoles(
        "patient", offered, found, frozenset(guessed),
        variables=variables, unsuitable=unsuitable, outcome_type=said_type,
        treatment=treatment if ARM.role in said else None,
    )  # fmt: skip


def _column(role: str) -> Column:
    name = role.removeprefix(PREFIX)
    return Column(("x", name), name, "number")


def _full_role(role: str, fixed: Collection[str], reserved: tuple[str, ...]) -> str:
    if role == "before":
        return f"{PREFIX}baseline"
    if role.startswith(PREFIX):
        name = role.removeprefix(PREFIX)
        if not name.strip() or name in reserved:
            raise InputError(f"A predictor cannot be called “{name}”. Give it another name.")
        return role
    name = {"outcome": "y", "after": "y", "treatment": ARM.role}.get(
        role.casefold(), role.casefold()
    )
    if name not in (*fixed, ARM.role):
        known = ", ".join(["outcome", PREDICTOR, f"{PREFIX}NAME", ARM.role, *fixed])
        raise InputError(f"“{role}” is not a role of this kind. The roles are: {known}.")
    return name


def _by_position(table: SheetTable, kind: Kind[Any]) -> dict[str, int]:
    """Rows without a header may be those of the data table, with or without its label and date."""
    shown = [column.role for column in kind.all_columns() if column.shown]
    for roles in (shown, shown[2:]):
        if len(roles) == len(table.headers) and any(role.startswith(PREFIX) for role in roles):
            return {role: index for index, role in enumerate(roles)}
    return {}


def _propose_fixed(
    table: SheetTable,
    fixed: dict[str, Column],
    outcome: Variable,
    said: dict[str, str],
    taken: set[int],
    found: dict[str, int],
) -> dict[str, int]:
    """Add to `found` what the headers suggest. Returns the roles that are only a guess."""
    plain = {
        words.plain(header): index
        for index, header in reversed(list(enumerate(table.headers)))
        if header and index not in taken and not header.startswith(PREFIX)
    }
    guessed = {}

    def take(role: str, *headers: str, is_sure: bool = True) -> None:
        for index in (plain[name] for name in headers if name in plain):
            if role in said or role in found or index in found.values():
                continue
            if role == "date" and not names.is_export(table) and identifiers.sort_of(table, index):
                continue
            cells = list(islice(filterfalse(words.is_missing, table.cells(index)), 60))
            if cells and (fixed[role].form != "count" or words.mostly(words.is_figure, cells)):
                found[role] = index
                guessed.update({} if is_sure else {role: index})

    if names.is_export(table):  # elsewhere a label may be a name
        for role in fixed:
            take(role, role)
    if "events" not in found:
        take(
            "y", "outcome", "y", *map(words.plain, (outcome.name, f"{outcome.name} {outcome.unit}"))
        )
    sizes = ("n", *FIXED["n"].headers)
    if "y" not in found:
        has_size = "n" in found or not plain.keys().isdisjoint(sizes)
        take("events", "events", *FIXED["events"].headers * has_size)
    if "events" in found:
        take("n", *sizes)
        take(NON_EVENTS, *("non events", "no event", "without") * ("n" not in found))
    else:
        take("y", *FIXED["y"].headers, is_sure=False)
        if "y" in found and len(set(map(words.meaning, table.sample(found["y"])))) <= 2:
            take("n", *_FREQUENCY, is_sure=False)
    for role in fixed.keys() - FIXED.keys():
        take(role, role, *fixed[role].headers)
    take("date", "date")
    take("included", "included")
    return guessed


def _named(table: SheetTable, text: str, suiting: list[int]) -> list[int]:
    """One header; or those of a range or pattern that suit."""
    if not is_several(table, text):
        return [table.index_of(text)]
    found = [index for index in columns_named(table, text) if index in suiting]
    if not found and text != EVERY:
        raise Question(f"“{text}” names no column that suits as a predictor.", table.in_words())
    return found


def _proposed(table: SheetTable, suiting: list[int]) -> list[int]:
    if len(suiting) <= _FEW or names.is_export(table):
        return suiting
    return [i for i in suiting if is_arm(table.headers[i], table.sample(i))][:1]
