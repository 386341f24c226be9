"""Whether an analysis's options, priors and rows are valid."""

from typing import Any

from msgspec.structs import asdict

from bayesdesk.analysis.beliefs.resolving import LARGEST, require_possible, resolve
from bayesdesk.analysis.beliefs.stating import parts
from bayesdesk.analysis.capabilities import EditsRows, Predicts
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import (
    MAX_JOINT_PARTS,
    MAX_PRIORS,
    MAX_ROWS,
    MAX_THRESHOLDS,
)
from bayesdesk.analysis.rows import shared_ends
from bayesdesk.errors import InputError, within
from bayesdesk.language.reading import first_day
from bayesdesk.project.values import Analysis, Prior, Row, options_of


def check_model(kind: Kind[Any], before: Analysis | None = None) -> None:
    """Raise InputError for the first fault. Rows shared with `before` are known to be valid."""
    analysis: Analysis = kind.analysis
    if not 0.01 <= analysis.level <= 0.999999:
        raise InputError("The level must lie between 1% and 99.9999%.", "level")
    if analysis.practice_changed is not None:
        _check_date(analysis.practice_changed, "practice_changed")
    kind.check_options()
    _check_thresholds(kind)
    _check_margins(kind)
    if not 0 < len(analysis.priors) <= MAX_PRIORS:
        raise InputError(f"An analysis needs between 1 and {MAX_PRIORS} priors.", "priors")
    if len(marked := [i for i, each in enumerate(analysis.priors) if each.primary]) > 1:
        raise InputError("Only one prior can be primary.", "priors", marked[1], "primary")
    for index, prior in enumerate(analysis.priors):
        with within("priors", index, "beliefs"):
            check_prior(kind, prior)
        if not 0 <= prior.weight <= LARGEST:
            raise InputError("A weight cannot be negative.", "priors", index, "weight")
        with within("priors", index):
            _check_pool(prior)
    if analysis.convinced is not None and not 0.5 < analysis.convinced <= 0.9999:
        raise InputError("This must be above 50% and at most 99.99%.", "convinced")
    if len(analysis.data) > MAX_ROWS:
        raise InputError(f"An analysis can hold at most {MAX_ROWS:,} rows.", "data")
    if before and not (
        type(before) is type(analysis) and _row_rules(type(kind)(before)) == _row_rules(kind)
    ):
        before = None  # an option may change what a row needs
    if before is None or analysis.data is not before.data:
        old, rows = before.data if before else (), analysis.data
        start, tail = shared_ends(old, rows)
        known = set(map(id, old[start : len(old) - tail]))
        for index, row in enumerate(rows[start : len(rows) - tail], start):
            if id(row) not in known:
                try:
                    check_row(kind, row)
                except InputError as error:
                    raise type(error)(error.message, "data", index, *error.place) from None


def _row_rules(kind: Kind[Any]) -> object:
    """While this stays equal, a valid row stays valid."""
    return kind.capability(EditsRows).row_rules() or options_of(kind.analysis)


def _check_thresholds(kind: Kind[Any]) -> None:
    names = [
        *kind.quantities,
        *(["predictive"] if kind.capability(Predicts).future_fields() else []),
    ]
    for name, thresholds in kind.analysis.thresholds.items():
        with within("thresholds", name):
            if name not in names:
                raise InputError(f"Unknown key “{name}”. It must be one of: {', '.join(names)}.")
            if len(thresholds) > MAX_THRESHOLDS:
                raise InputError(f"A quantity can have at most {MAX_THRESHOLDS} thresholds.")
            quantity = kind.quantities.get(name) or kind.capability(Predicts).future_quantity()
            for index, threshold in enumerate(thresholds):
                require_possible(threshold, quantity, index)


def _check_margins(kind: Kind[Any]) -> None:
    for name, margins in kind.analysis.margins.items():
        quantity = kind.quantities.get(name)
        if quantity is None or quantity.contrast is None:
            raise InputError(f"“{name}” does not compare two groups.", "margins", name)
        for key, value in asdict(margins).items():
            if value is not None:
                require_possible(value, quantity, "margins", name, key)
                if value in (quantity.contrast.neutral, 0):
                    neutral = quantity.unit.number(value)
                    raise InputError(f"A margin cannot be {neutral}.", "margins", name, key)


def check_prior(kind: Kind[Any], prior: Prior) -> None:
    choices = kind.belief_sets()
    if not any(set(choice) == set(prior.beliefs) for choice in choices):
        needs = "; or on ".join(" and ".join(choice) for choice in choices)
        unknown = [name for name in prior.beliefs if not any(name in c for c in choices)]
        found = f"Unknown key “{unknown[0]}”. " if unknown else ""
        lacking = [name for name in choices[0] if name not in prior.beliefs]
        if not unknown and len(lacking) == 1 and len(choices[0]) > 2:
            found = f"Missing key “{lacking[0]}”. "
        raise InputError(f"{found}A prior needs beliefs on {needs}.")
    for name, belief in prior.beliefs.items():
        with within(name):
            resolve(belief, kind.quantities[name])
            if len(prior.beliefs) > 1 and sum(1 for _ in parts(belief)) > MAX_JOINT_PARTS:
                limit = f"With several unknowns, a belief can have at most {MAX_JOINT_PARTS} parts."
                raise InputError(limit, "components")


def _check_pool(consensus: Prior) -> None:
    for index, member in enumerate(consensus.pool.members if consensus.pool else ()):
        if not 0 <= member.weight <= LARGEST:
            raise InputError("A weight cannot be negative.", "pool", "members", index, "weight")


def check_row(kind: Kind[Any], row: Row) -> None:
    if row.date is not None:
        _check_date(row.date, "date")
    kind.check_row(row)


def _check_date(date: str, key: str) -> None:
    try:
        valid = first_day(date).isoformat().startswith(date)
    except ValueError:
        valid = False
    if not valid or len(date) not in (4, 7, 10):
        raise InputError(f"“{date}” is not a date like 2026-03-04, 2026-03 or 2026.", key)
