"""The Fit check page: how well each patient is predicted from the others."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page
from bayesdesk.kinds.regression.fitting import FittedRegression
from bayesdesk.language.units import count
from bayesdesk.stats.numerics.arrays import Array, distinct_rows
from bayesdesk.stats.regression.cross_validation import LeftOut


def _shared(x: Array, found: LeftOut) -> Array:
    """One prediction for all who share their predictors.

    Among such patients, leaving out an event lowers the prediction and leaving out a non-event
    raises it. Sorted by their own predictions, they would be sorted by outcome, backwards.
    """
    pattern = distinct_rows(x)[1][found.rows]
    totals = np.bincount(pattern, found.prediction * found.counts)
    return (totals / np.bincount(pattern, found.counts))[pattern]


def check_page(kind: FittedRegression, scene: Scene) -> Page:
    posterior = kind.posterior(scene)
    found = posterior.left_out(scene.progress)
    shared = _shared(posterior.data.x, found)
    known = np.isfinite(shared)
    if known.sum() < 2:
        return Page(text="The fit cannot be checked: too few can be predicted from the others.")
    page = kind.pointwise.fit_check(
        shared[known], found.prediction[known], found.y[known], found.counts[known]
    )
    note = page.note
    if lost := found.counts[~known].sum():
        note += f" The others cannot predict {count(lost)} of them."
    return replace(page, text=f"{page.text} {_held_out(kind, scene)}".strip(), note=note)


def _held_out(kind: FittedRegression, scene: Scene) -> str:
    """How well the unticked rows are predicted. They are a test that the model never saw."""
    table, fit = kind.table, kind.posterior(scene).fit
    rows = table.only(~table.included & table.complete(kind.analysis.main.predictors))
    if len(rows.y) < 2 or fit is None:
        return ""
    said = kind.pointwise.held_out(fit.expected(rows.matrix(kind.terms)), rows.y, rows.n)
    return f"In the {count(len(rows.y))} unticked rows, which were not fitted, {said}."
