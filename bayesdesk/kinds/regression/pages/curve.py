"""The fitted curve, beside the data."""

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Role
from bayesdesk.kinds.common.measurements import unit_called
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.kinds.regression.outcomes.calibration import scatter
from bayesdesk.kinds.regression.stored import Predictor
from bayesdesk.kinds.regression.table import encoded, matrix, one_patient
from bayesdesk.language.printable import shortened
from bayesdesk.stats.numerics.arrays import Array

_POINTS = 41
_MOST_LINES = 4


def _along_and_between(
    kind: FittedRegression, name: str
) -> tuple[Predictor | None, Predictor | None]:
    """A number for the x axis and categories for the lines, as near as can be to those on show."""
    analysis = kind.analysis
    shown = next((term.names for term in kind.terms if term.key == name), ())
    partners = [each for pair in analysis.interactions if set(pair) & set(shown) for each in pair]
    near = [kind.by_name[each] for each in (*shown, *partners, analysis.treatment) if each]
    numbers = (p for p in (*near, *analysis.predictors) if p.used and not p.levels)
    return next(numbers, None), next((p for p in near if 1 < len(p.levels) <= _MOST_LINES), None)


def curve_page(kind: FittedRegression, scene: Scene) -> Page:
    analysis, outcome, posterior = kind.analysis, kind.pointwise, kind.posterior(scene)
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
        low, middle, high = outcome.mean_scale.to_x(band)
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
    note = f"The {outcome.mean_noun}, with its {scene.level} band."
    own = {along.name, between.name if between else ""}
    others = {name: held[name] for name in analysis.main.predictors if name not in own}
    note += " The other predictors are at their reference values." * bool(others)
    if outcome.is_additive:
        # Each patient, moved to where she would be with the others at their reference values.
        y = patients.y - fit.expected(posterior.data.x - patients.matrix(kind.terms, others))
        dots = [scatter(x, y)]
        if between:  # each in the colour of its line
            plain = patients.columns[between.name] == held[between.name]
            groups: list[tuple[Role, Array]] = [("neutral", plain), ("posterior", ~plain)]
            dots = [scatter(x[some], y[some], role) for role, some in groups if some.any()]
        curves[:0] = dots
        values = np.concatenate([values, *(each.y for each in dots)])
    label = outcome.mean_label
    figure = Figure(
        f"{label}, by {along.name}",
        number_axis(along.name, float(grid[0]), float(grid[-1]), unit_called(along.unit)),
        outcome.axis(label, values),
        tuple(areas),
        tuple(curves),
        tuple(labels),
    )
    hint = "Each dot is a patient, adjusted likewise. " * (outcome.is_additive and bool(others))
    return Page(figure, note=note, hint=f"{hint}Choose another predictor above to see its curve.")
