"""The Fit check page: how well each patient is predicted from the others."""

from typing import TYPE_CHECKING

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Curve, Figure, Rule
from bayesdesk.kinds.regression.fitted import outcome_axis, scatter
from bayesdesk.kinds.regression.quantities import outcome_of, outcome_unit
from bayesdesk.kinds.regression.stored import RegressionAnalysis
from bayesdesk.language.units import Rounding, count, probability
from bayesdesk.stats.numerics.arrays import Array, distinct_rows
from bayesdesk.stats.numerics.inverse_cdf import beta_quantile, student_quantile
from bayesdesk.stats.regression.cross_validation import LeftOut

if TYPE_CHECKING:
    from bayesdesk.kinds.regression.kind import Regression

_MOST_GROUPS, _LEAST_IN_GROUP = 10, 15


def _groups(predicted: Array, sizes: Array) -> list[Array]:
    """Entries of like predictions, in groups of about equal size. Ties stay together."""
    _, rank = np.unique(predicted, return_inverse=True)
    tied = np.bincount(rank, sizes)
    groups = max(min(_MOST_GROUPS, int(tied.sum() // _LEAST_IN_GROUP)), 1)
    which = ((tied.cumsum() - tied / 2) / tied.sum() * groups).astype(int)[rank]
    return [np.flatnonzero(which == group) for group in np.unique(which)]


def _shared(x: Array, found: LeftOut) -> Array:
    """One prediction for all who share their predictors.

    Among such patients, leaving out an event lowers the prediction and leaving out a non-event
    raises it. Sorted by their own predictions, they would be sorted by outcome, backwards.
    """
    pattern = distinct_rows(x)[1][found.rows]
    totals = np.bincount(pattern, found.prediction * found.counts)
    return (totals / np.bincount(pattern, found.counts))[pattern]


def check_page(kind: "Regression", scene: Scene) -> Page:
    posterior = kind.posterior(scene)
    found = posterior.left_out(scene.progress)
    shared = _shared(posterior.data.x, found)
    known = np.isfinite(shared)
    if known.sum() < 2:
        return Page(text="The fit cannot be checked: too few can be predicted from the others.")
    y, counts = found.y[known], found.counts[known]
    if kind.analysis.is_binary:
        figure, text, note = _calibration(kind.analysis, shared[known], y * counts, counts)
    else:
        figure, text, note = _residuals(kind.analysis, shared[known], found.prediction[known], y)
    if lost := found.counts[~known].sum():
        note += f" The others cannot predict {count(lost)} of them."
    return Page(figure, f"{text} {_held_out(kind, scene)}".strip(), note=note)


def _bars(x: list[float], middles: list[float], ends: list[Array]) -> list[Curve]:
    bars = [Curve("posterior", np.full(2, at), span) for at, span in zip(x, ends, strict=True)]
    dots = zip(np.array(x)[:, None], np.array(middles)[:, None], strict=True)
    return bars + [Curve("posterior", *dot, dots=True) for dot in dots]


def _calibration(
    analysis: RegressionAnalysis, predicted: Array, events: Array, sizes: Array
) -> tuple[Figure, str, str]:
    x, seen, ends, tail = [], [], [], (1 - analysis.level) / 2
    for rows in _groups(predicted, sizes):
        k, n = events[rows].sum(), sizes[rows].sum()
        x.append(float(predicted[rows] @ sizes[rows] / n))
        seen.append(k / n)
        ends.append(beta_quantile(k + 0.5, n - k + 0.5, np.array([tail, 1 - tail])))  # Jeffreys
        ends[-1] = np.array([min(ends[-1][0], k / n), max(ends[-1][1], k / n)])
    y_axis = outcome_axis(analysis, "Seen", np.array([*x, *(end[1] for end in ends)]))
    x_axis = outcome_axis(analysis, "Predicted risk", np.array(x) * 1.05)
    diagonal = np.array([0, min(x_axis.high, y_axis.high)])
    curves = Curve("neutral", diagonal, diagonal, faint=True), *_bars(x, seen, ends)
    figure = Figure("Risks seen against risks predicted", x_axis, y_axis, curves=curves)
    agree = sum(low <= at <= high for at, (low, high) in zip(x, ends, strict=True))
    text = (
        f"What was seen agrees with the predicted risk in {agree} of {len(x)} groups of patients."
    )
    if len(x) == 1:
        text = "There are too few different patients to compare groups of them."
    area = concordance(predicted, events, sizes)
    if area is not None and area <= 0.5:  # leaving one out pushes a useless model below a half
        text += " The predictions tell patients apart no better than chance."
    elif area is not None:
        text += (
            " Of one patient with the event and one without, the first gets the higher risk "
            f"{probability(area)} of the time (the AUC)."
        )
    note = (
        "Each patient is predicted from all the others. Dots near the diagonal mean that risks "
        "can be taken at face value."
    )
    return figure, text, note


def concordance(predicted: Array, events: Array, sizes: Array) -> float | None:
    """The area under the ROC curve. Ties count a half."""
    _, rank = np.unique(predicted, return_inverse=True)
    with_event, without = np.bincount(rank, events), np.bincount(rank, sizes - events)
    pairs = with_event.sum() * without.sum()
    return float(with_event @ (without.cumsum() - without / 2) / pairs) if pairs else None


def _residuals(
    analysis: RegressionAnalysis, predicted: Array, own: Array, y: Array
) -> tuple[Figure, str, str]:
    errors, tail = y - predicted, (1 - analysis.level) / 2
    x, middles, ends = [], [], []
    for rows in _groups(predicted, np.ones(len(y))):
        n = len(rows)
        reach = (
            student_quantile(n - 1, 1 - tail) * errors[rows].std(ddof=1) / n**0.5 if n > 1 else 0
        )
        x.append(float(predicted[rows].mean()))
        middles.append(float(errors[rows].mean()))
        ends.append(middles[-1] + np.array([-reach, reach]))
    figure = Figure(
        "Errors against predictions",
        number_axis(
            f"Predicted {outcome_of(analysis)}",
            predicted.min(),
            predicted.max(),
            outcome_unit(analysis),
        ),
        outcome_axis(analysis, "Seen minus predicted", np.append(errors, ends)),
        curves=(scatter(predicted, errors), *_bars(x, middles, ends)),
        rules=(Rule(0.0, upright=False),),
    )
    text = (
        f"A prediction is typically out by {_typical(analysis, y - own)}, against "
        f"{_typical(analysis, (y - y.mean()) * len(y) / max(len(y) - 1, 1))} with no predictors."
    )
    note = (
        "Each patient is predicted from all the others. The bars are the mean errors of groups: "
        "a bend in them, or a widening scatter, means that the model misses something."
    )
    return figure, text, note


def _typical(analysis: RegressionAnalysis, errors: Array) -> str:
    size = float(np.sqrt(np.mean(errors**2)))  # the root mean square
    return Rounding(outcome_unit(analysis), 0, size / 2)(size)


def _held_out(kind: "Regression", scene: Scene) -> str:
    """Rows that she has unticked are a test that the model never saw."""
    table, fit = kind.table, kind.posterior(scene).fit
    rows = table.only(~table.included & table.complete(kind.analysis.main.predictors))
    if len(rows.y) < 2 or fit is None:
        return ""
    predicted = fit.expected(rows.matrix(kind.terms))
    lead = f"In the {count(len(rows.y))} unticked rows, which were not fitted,"
    if not kind.analysis.is_binary:
        return f"{lead} it is out by {_typical(kind.analysis, rows.y - predicted)}."
    return (
        f"{lead} it expects {predicted @ rows.n:,.1f} events, and {count(rows.y.sum())} were seen."
    )
