"""Makes one model of imported variables and those that the analysis has already."""

from dataclasses import replace
from typing import Any

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.sheets import FreeColumns, Variable, Variables
from bayesdesk.errors import InputError
from bayesdesk.importing.predictors.categories import name_of
from bayesdesk.importing.vocabulary import words


def joined(
    kind: Kind[Any],
    free: FreeColumns,
    new: Variables,
    rows_stay: bool,
    same_outcome: bool,
    cautions: list[str],
) -> Variables:
    """`rows_stay` if some rows of the analysis will be beside the new ones.

    `same_outcome` if the outcome was read as in an earlier sheet, so that her name for it stays.
    """
    held = free.variables(kind.analysis)
    outcome = _outcome(
        held.outcome, new.outcome, rows_stay or same_outcome or not kind.analysis.data
    )
    theirs, own = ({each.name: each for each in v.predictors} for v in (held, new))
    gone = [name for name in theirs if name not in own]
    for name in (name for name in own if name in theirs and theirs[name].levels):
        if added := [name_of(each) for each in own[name].levels if each not in theirs[name].levels]:
            ends = " It can no longer be the treatment." * (name == new.treatment)
            cautions.append(f"“{name}” had no category {words.quoted(added)} before.{ends}")
    if not rows_stay:
        if gone and kind.analysis.data:
            cautions.append(f"This takes {words.quoted(gone)} out of the model, with any priors.")
        return replace(new, outcome=outcome)
    if held.outcome_type != new.outcome_type:
        was = free.outcome_type(held.outcome_type).title.lower()
        raise InputError(
            f"The outcome of the rows that are here already is {was}, and this is not."
        )
    if len({each.unit.casefold() for each in (held.outcome, new.outcome)} - {""}) > 1:
        raise InputError(
            f"This outcome is in {new.outcome.unit}, but that of the rows that are here already is "
            f"in {held.outcome.unit}."
        )
    if not same_outcome and words.plain(new.outcome.name) not in ("", words.plain(outcome.name)):
        cautions.append(f"Check that “{new.outcome.name}” is the same outcome as “{outcome.name}”.")
    for lacking, which in ((gone, "new"), ([name for name in own if name not in theirs], "other")):
        if lacking:
            cautions.append(
                f"The {which} rows have no {words.quoted(lacking)}. A row is not counted while it "
                "lacks a predictor that is in the model."
            )
    return replace(new, outcome=outcome, predictors=tuple((theirs | own).values()))


def _outcome(held: Variable, new: Variable, is_same: bool) -> Variable:
    """The name and unit that she has typed come first."""
    if is_same or not new.name:
        return replace(new, name=held.name or new.name, unit=new.unit or held.unit)
    return new
