"""What the importer needs to know of a regression."""

from collections.abc import Sequence

from msgspec.structs import replace

from bayesdesk.analysis.sheets import FreeColumns, Variable, Variables
from bayesdesk.kinds.regression import checking, editing
from bayesdesk.kinds.regression.outcomes import OUTCOMES
from bayesdesk.kinds.regression.stored import PatientRow, Predictor, RegressionAnalysis


def _variables(analysis: RegressionAnalysis) -> Variables:
    return Variables(
        Variable(analysis.outcome_name, analysis.unit),
        analysis.outcome,
        tuple(Variable(p.name, p.unit, p.levels, p.reference) for p in analysis.predictors),
        analysis.treatment,
    )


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
    variables=_variables,
    with_table=_with_table,
    reserved=checking.AVOIDED,
    most_predictors=checking.MAX_PREDICTORS,
    most_levels=checking.MAX_LEVELS,
    most_cells=checking.MAX_CELLS,
)
