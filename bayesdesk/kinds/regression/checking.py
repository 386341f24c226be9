"""What a regression's options and rows can be."""

from collections import Counter
from collections.abc import Mapping

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.limits import require_size
from bayesdesk.errors import InputError, within
from bayesdesk.kinds.regression.outcomes import outcome_of
from bayesdesk.kinds.regression.outcomes.outcome import (
    PointwiseOutcome,
)
from bayesdesk.kinds.regression.stored import (
    GROUP_SDS,
    UNKNOWNS,
    Cell,
    Predictor,
    RegressionAnalysis,
    Rival,
    Typical,
    level_name,
)
from bayesdesk.kinds.regression.terms import SCORE, arms_of, count_terms, terms_of

MAX_PREDICTORS = 300
MAX_TERMS = 301  # with the intercept
MAX_LEVELS = 50
MAX_RIVALS = 6
MAX_CELLS = 20_000_000  # rows × coefficients
# These are names of results.
RESERVED = (*UNKNOWNS, "risk_difference", "difference", "average_patient", "predictive", "row")
# A saved predictor may have one of these names, but an imported one is given another.
AVOIDED = (*RESERVED, *GROUP_SDS, SCORE)


def check_options(analysis: RegressionAnalysis) -> None:
    if len(analysis.predictors) > MAX_PREDICTORS:
        raise InputError(f"There can be at most {MAX_PREDICTORS} predictors.", "predictors")
    _require_distinct([each.name for each in analysis.predictors])
    _check_typical(analysis.typical)
    for index, predictor in enumerate(analysis.predictors):
        with within("predictors", index):
            _check_predictor(predictor)
    _check_model(analysis, analysis.main)
    if len(analysis.rivals) > MAX_RIVALS:
        raise InputError(f"There can be at most {MAX_RIVALS} rival models.", "rivals")
    for index, rival in enumerate(analysis.rivals):
        with within("rivals", index):
            _check_model(analysis, rival)
    if analysis.treatment:
        given = analysis.by_name.get(analysis.treatment)
        if given is None or not given.used or not arms_of(given):
            message = (
                "The treatment must be a predictor in the model, with two categories (levels)."
            )
            raise InputError(message, "treatment")
    if analysis.future:
        with within("future"):
            _check_future(analysis)


def _require_distinct(names: list[str]) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise InputError(f"“{name}” appears twice.", "predictors")


def _check_typical(typical: Typical | None) -> None:
    if typical and not (0 <= typical.sd <= 2 * LARGEST and abs(typical.mean) <= LARGEST):
        raise InputError(f"A number can be at most {LARGEST:g}, and an SD not negative.", "typical")


def _check_predictor(predictor: Predictor) -> None:
    name, levels = predictor.name, predictor.levels
    if not name.strip() or name in RESERVED:
        raise InputError(f"A predictor cannot be called “{name}”. Give it another name.", "name")
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"“{name}” has {len(levels):,} different values; at most {MAX_LEVELS} can be "
            "categories.",
            "levels",
        )
    if predictor.is_text and not all(isinstance(level, str) for level in levels):
        raise InputError(f"“{name}” mixes numbers with text. Give all as one or the other.")
    if len(set(levels)) < len(levels):
        raise InputError("A category appears twice.", "levels")
    if len(predictor.names) > len(levels) or len(set(map(predictor.called, levels))) < len(levels):
        raise InputError("Each category can have one name, and no two the same.", "names")
    require_size(predictor.per, "per", "The step")
    _check_typical(predictor.typical)
    check_cell(predictor, predictor.reference, "reference")


def _check_model(analysis: RegressionAnalysis, model: Rival) -> None:
    known = analysis.by_name
    for name in model.predictors:
        if name not in known:
            raise InputError(f"“{name}” is not one of the predictors.", "predictors")
    for index, (first, second) in enumerate(model.interactions):
        if first == second or not {first, second} <= set(model.predictors):
            message = "An interaction needs two different predictors, both in the model."
            raise InputError(message, "interactions", index)
    if len(set(map(frozenset, model.interactions))) < len(model.interactions):
        raise InputError("An interaction appears twice.", "interactions")
    size = count_terms(analysis, model)
    if size > MAX_TERMS:
        message = f"This model has {size - 1:,} effects; the limit is {MAX_TERMS - 1}."
        raise InputError(message, "predictors")
    if size * len(analysis.data) > MAX_CELLS:
        raise InputError(
            f"{len(analysis.data):,} rows × {size} coefficients is past the limit of "
            f"{MAX_CELLS:,}.",
            "predictors",
        )
    _require_distinct([term.key for term in terms_of(analysis, model)])


def _check_future(analysis: RegressionAnalysis) -> None:
    assert analysis.future
    check_cells(analysis.by_name, analysis.future.x)
    for model in (analysis.main, *analysis.rivals):
        for name in model.predictors:
            if analysis.future.x.get(name) is None:
                raise InputError(f"The new patient needs a value for “{name}”.", "x", name)
    outcome = outcome_of(analysis)
    most = outcome.most_future if isinstance(outcome, PointwiseOutcome) else 1
    if not 1 <= analysis.future.n <= most:
        raise InputError(f"The number of new patients must be from 1 to {most:,}.", "n")


def check_cell(predictor: Predictor, cell: Cell, *place: str) -> None:
    if cell is None:
        return
    if predictor.levels:
        if cell not in predictor.levels:
            listed = ", ".join(map(level_name, predictor.levels))
            message = f"“{level_name(cell)}” is not a category of “{predictor.name}”: {listed}."
            raise InputError(message, *place)
    elif isinstance(cell, str):
        raise InputError(f"“{predictor.name}” is a number, and “{cell}” is not.", *place)
    elif abs(cell) > LARGEST:
        raise InputError(f"A number can be at most {LARGEST:g}.", *place)


def check_cells(predictors: Mapping[str, Predictor], cells: Mapping[str, Cell]) -> None:
    for name, cell in cells.items():
        if (predictor := predictors.get(name)) is None:
            raise InputError(f"Unknown key “{name}”: it is not one of the predictors.", "x")
        # Nearly every cell passes this, and there may be millions.
        if predictor.levels or type(cell) is not float or not -LARGEST <= cell <= LARGEST:
            check_cell(predictor, cell, "x", name)
