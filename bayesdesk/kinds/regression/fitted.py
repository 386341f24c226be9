"""The fitted curve, beside the data."""

from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Role
from bayesdesk.kinds.common.measurements import unit_called
from bayesdesk.kinds.regression.design import encoded, matrix, one_patient
from bayesdesk.kinds.regression.quantities import outcome_of, outcome_unit
from bayesdesk.kinds.regression.stored import Predictor, RegressionAnalysis
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PERCENT, capitalised
from bayesdesk.stats.numerics.arrays import Array

if TYPE_CHECKING:
    from bayesdesk.kinds.regression.kind import Regression

_POINTS = 41
_MOST_DOTS = 700
_MOST_LINES = 4


def outcome_axis(analysis: RegressionAnalysis, label: str, values: Array) -> Axis:
    low, high = float(values.min()), float(values.max())
    if analysis.is_binary:
        return number_axis(label, 0, high, PERCENT, (0, 1), ticks=5)
    return number_axis(label, low, high, outcome_unit(analysis), ticks=5)


def scatter(x: Array, y: Array, role: Role = "data") -> Curve:
    some = slice(None, None, -(-len(x) // _MOST_DOTS))
    return Curve(role, x[some], y[some], scatter=True)


def _along_and_between(kind: "Regression", name: str) -> tuple[Predictor | None, Predictor | None]:
    """A number for the x axis and categories for the lines, as near as can be to those on show."""
    analysis = kind.analysis
    shown = next((term.names for term in kind.terms if term.key == name), ())
    partners = [each for pair in analysis.interactions if set(pair) & set(shown) for each in pair]
    near = [kind.by_name[each] for each in (*shown, *partners, analysis.treatment) if each]
    numbers = (p for p in (*near, *analysis.predictors) if p.used and not p.levels)
    return next(numbers, None), next((p for p in near if 1 < len(p.levels) <= _MOST_LINES), None)


def curve_page(kind: "Regression", scene: Scene) -> Page:
    analysis, posterior = kind.analysis, kind.posterior(scene)
    (along, between), fit = _along_and_between(kind, scene.name), posterior.fit
    if along is None or fit is None:
        return Page(text="A curve needs a predictor that is a number. This model has none.")
    patients = kind.patients_in(scene.stop)
    x = patients.columns[along.name]
    grid = np.linspace(x.min(), x.max(), _POINTS)
    held = one_patient(analysis, {each.name: each.reference for each in analysis.predictors})
    areas, curves, labels = [], [], list[Label]()
    for level in between.levels if between else [None]:
        group = {between.name: encoded(between, [level])} if between else {}
        band = fit.band(
            matrix(kind.terms, held | group | {along.name: grid}, _POINTS), analysis.level
        )
        low, middle, high = special.expit(band) if analysis.is_binary else band
        faint = between is not None and level == between.reference
        role: Role = "neutral" if faint else "posterior"
        areas.append(Area(role, np.append(grid, grid[::-1]), np.append(low, high[::-1]), 0.16))
        curves.append(Curve(role, grid, middle))
        if between:
            at = _POINTS * (2 + len(labels)) // (3 + len(between.levels))
            labels.append(
                Label(
                    role,
                    shortened(f"{between.name}: {between.called(level)}"),
                    grid[at],
                    middle[at],
                )
            )
    values = np.concatenate([area.y for area in areas])
    note = f"The {'risk' if analysis.is_binary else 'mean'}, with its {scene.level} band."
    own = {along.name, between.name if between else ""}
    others = {name: held[name] for name in analysis.main.predictors if name not in own}
    note += " The other predictors are at their reference values." * bool(others)
    if not analysis.is_binary:
        # Each patient, moved to where she would be with the others at their reference values.
        y = patients.y - fit.expected(posterior.data.x - patients.matrix(kind.terms, others))
        dots = [scatter(x, y)]
        if between:  # each in the colour of its line
            plain = patients.columns[between.name] == held[between.name]
            groups: list[tuple[Role, Array]] = [("neutral", plain), ("posterior", ~plain)]
            dots = [scatter(x[some], y[some], role) for role, some in groups if some.any()]
        curves[:0] = dots
        values = np.concatenate([values, *(each.y for each in dots)])
    outcome = capitalised(outcome_of(analysis))
    label = f"Risk of {outcome_of(analysis)}" if analysis.is_binary else outcome
    figure = Figure(
        f"{label}, by {along.name}",
        number_axis(along.name, float(grid[0]), float(grid[-1]), unit_called(along.unit)),
        outcome_axis(analysis, label, values),
        tuple(areas),
        tuple(curves),
        tuple(labels),
    )
    hint = "Each dot is a patient, adjusted likewise. " * (not analysis.is_binary and bool(others))
    return Page(figure, note=note, hint=f"{hint}Choose another predictor above to see its curve.")
