"""Separation: a direction in which the coefficients can grow for ever and fit no patient worse."""

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.design import triangle
from bayesdesk.stats.regression.models import Logistic

# For each column that may grow: +1 if only upwards, -1 if only downwards, 0 if either way.
Freedom = dict[int, int]

_CLEAR = 20.0  # a margin that a separated patient soon passes
_ZERO = 1e-9  # as the cosine of an angle


def separating(
    model: Logistic, freedom: Freedom, progress: Progress = unwatched
) -> tuple[int, ...]:
    """The columns to blame, or none. The intercept is named only if it is enough by itself."""

    def enough(columns: list[int]) -> bool:
        chosen = {j: side for j, side in freedom.items() if j == 0 or j in columns}
        return is_separated(model, chosen, progress)

    others = [j for j in freedom if j]
    if not enough(others):
        return ()
    if enough([]):
        return (0,)
    if alone := tuple(j for j in others if enough([j])):
        return alone
    for j in reversed(others.copy()):
        if enough(fewer := [k for k in others if k != j]):
            others = fewer
    return tuple(others)


def is_separated(model: Logistic, freedom: Freedom, progress: Progress = unwatched) -> bool:
    """Complete or quasi-complete. The columns must not be collinear if any is one-sided."""
    return held_directions(model, freedom, progress) < model.design.span(list(freedom)).shape[1]


def held_directions(model: Logistic, freedom: Freedom, progress: Progress = unwatched) -> int:
    """In how many directions these coefficients are held by patients whom nothing separates."""
    key = tuple(freedom.items())
    if not (freedom and model.design.rank):
        return 0
    if key not in model.held:
        rows = _patients(model, freedom)
        rows = rows[_overlapping(rows, progress)]
        model.held[key] = len(_row_space(rows)) if rows.size else 0
    return model.held[key]


def overlapping(model: Logistic) -> Array:
    """Which rows of `model.signed` no direction separates."""
    return _overlapping(model.signed / np.linalg.norm(model.signed, axis=1)[:, None], unwatched)


def _overlapping(rows: Array, progress: Progress) -> Array:
    left = np.arange(len(rows))
    while rows[left].size and (apart := _separated(rows[left], progress)).any():
        left = left[~apart]
    return left


def _patients(model: Logistic, freedom: Freedom) -> Array:
    """A row of length 1 for each patient whom these columns concern."""
    columns = list(freedom)
    span = model.design.span(columns)
    rows = model.signed @ span
    lengths = np.linalg.norm(rows, axis=1)
    rows = rows[lengths > _ZERO * lengths.max()]
    if any(freedom.values()):  # a limit acts as one more patient, whom the direction must suit
        sides = np.array(list(freedom.values()))
        coefficients = np.linalg.inv(span.T @ model.root[:, columns])
        rows = np.vstack([rows, (sides[:, None] * coefficients)[sides != 0]])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@quiet
def _separated(rows: Array, progress: Progress) -> Array:
    """The rows with rows @ d > 0, for some d that has rows @ d ≥ 0 throughout.

    Newton's method on Σ exp(-rows @ d) settles if there is none. Otherwise the separated rows'
    margins grow without end, and d, less whatever moves the other rows, proves it.
    """
    d, weights = np.zeros(rows.shape[1]), np.ones(len(rows))
    for _ in range(200):
        progress(0.0)
        step = np.linalg.lstsq((rows.T * weights) @ rows, weights @ rows, rcond=1e-15)[0]
        moves = rows @ step
        if np.abs(moves).max() < 1e-4:
            break
        for _ in range(40):
            if weights @ np.exp(-moves) <= weights.sum():
                break
            step, moves = step / 2, moves / 2
        d = d + step
        margins, zero = rows @ d, _ZERO * np.linalg.norm(d)
        weights = np.exp(-margins)
        if margins.min() > zero:
            return margins > 0
        if margins.max() > _CLEAR > margins.min():
            moving = _row_space(rows[margins < _CLEAR])
            margins = rows @ (d - moving.T @ (moving @ d))
            if margins.min() > -zero and margins.max() > 100 * zero:
                return margins > 100 * zero
    return np.zeros(len(rows), bool)


def _row_space(rows: Array) -> Array:
    _, values, vectors = np.linalg.svd(triangle(rows), full_matrices=False)
    return vectors[values > _ZERO * values[0]]
