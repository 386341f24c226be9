"""What the importer needs to know of a regression."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.sheets import FreeColumns, Level, Variable, Variables
from bayesdesk.kinds.regression import checking, editing
from bayesdesk.kinds.regression.outcomes import OUTCOMES, outcome_of
from bayesdesk.kinds.regression.stored import PatientRow, Predictor, RegressionAnalysis


def _variables(analysis: RegressionAnalysis) -> Variables:
    return Variables(
        Variable(analysis.outcome_name, analysis.unit, _levels(analysis)),
        analysis.outcome,
        tuple(Variable(p.name, p.unit, p.levels, p.reference) for p in analysis.predictors),
        analysis.treatment,
    )


def _levels(analysis: RegressionAnalysis) -> tuple[Level, ...]:
    """An ordered outcome's, best first: its words, or else the two ends of its numbers."""
    if outcome_of(analysis).in_sheets.form != "category":
        return ()
    return (analysis.level_names or (0.0, 1.0))[:: 1 if analysis.best == "lowest" else -1]


def _order(analysis: RegressionAnalysis, levels: tuple[Level, ...]) -> dict[str, Any]:
    """The options that stand for these levels."""
    if levels == _levels(analysis):
        return {}
    if not levels or isinstance(levels[0], str):
        return {"best": "lowest", "level_names": levels}
    return {"best": "lowest" if levels[0] == min(levels) else "highest", "level_names": ()}


def _with_table(
    analysis: RegressionAnalysis, rows: Sequence[PatientRow], variables: Variables
) -> RegressionAnalysis:
    return editing.with_rows(
        analysis,
        rows,
        offered=[_predictor(each, rows) for each in variables.predictors],
        outcome=variables.outcome_type,
        outcome_name=variables.outcome.name,
        unit=variables.outcome.unit,
        treatment=variables.treatment,
        **_order(analysis, variables.outcome.levels),
    )


def _predictor(variable: Variable, rows: Sequence[PatientRow]) -> Predictor:
    name, levels = variable.name, variable.levels
    found = editing.new_predictor(name, [row.x.get(name) for row in rows], bool(levels))
    if not levels:
        return replace(found, unit=variable.unit)
    others = tuple(level for level in found.levels if level not in levels)
    return replace(found, unit=variable.unit, levels=levels + others, reference=variable.reference)


FREE_COLUMNS = FreeColumns(
    outcome_types=tuple(OUTCOMES[name].in_sheets for name in sorted(OUTCOMES)),
    designs=("baseline_and_arms",),
    variables=_variables,
    with_table=_with_table,
    reserved=checking.AVOIDED,
    most_predictors=checking.MAX_PREDICTORS,
    most_levels=checking.MAX_LEVELS,
    most_cells=checking.MAX_CELLS,
)
