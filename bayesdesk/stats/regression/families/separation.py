"""Separation (Albert and Anderson, 1984): a direction in which the likelihood never falls.

The coefficients can then grow for ever and fit no patient worse.
"""

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.design import DesignMatrix, triangle

# For each column that may grow: +1 if only upwards, -1 if only downwards, 0 if either way.
Freedom = dict[int, int]

_CLEAR = 20.0  # a margin that a separated patient soon passes
_ZERO = 1e-9  # as the cosine of an angle


class Separation:
    """Tests for it, where the likelihood rises with each margin in signed @ design.root @ β."""

    def __init__(self, design: DesignMatrix, signed: Array) -> None:
        self.design, self.signed = design, signed
        self._held: dict[tuple[tuple[int, int], ...], int] = {}

    def culprits(self, freedom: Freedom, progress: Progress = unwatched) -> tuple[int, ...]:
        """The columns that separate, or none. The intercept is named only if it does by itself."""
        others = list(self.design.predictors(freedom))
        intercept = tuple(j for j in freedom if j not in others)

        def enough(columns: list[int]) -> bool:
            chosen = {j: side for j, side in freedom.items() if j in (*intercept, *columns)}
            return self.exists(chosen, progress)

        if not enough(others):
            return ()
        if enough([]):
            return intercept
        if alone := tuple(j for j in others if enough([j])):
            return alone
        for j in reversed(others.copy()):
            if enough(fewer := [k for k in others if k != j]):
                others = fewer
        return tuple(others)

    def exists(self, freedom: Freedom, progress: Progress = unwatched) -> bool:
        """Whether these columns separate, completely or quasi-completely.

        They must not be collinear if any is one-sided.
        """
        return self.held_directions(freedom, progress) < self.design.span(list(freedom)).shape[1]

    def held_directions(self, freedom: Freedom, progress: Progress = unwatched) -> int:
        """The rank of these columns among the patients whom they do not separate."""
        key = tuple(freedom.items())
        if not (freedom and self.design.rank):
            return 0
        if key not in self._held:
            rows = self._patients(freedom)
            rows = rows[_overlapping(rows, progress)]
            self._held[key] = len(_row_space(rows)) if rows.size else 0
        return self._held[key]

    def overlapping(self) -> Array:
        """The rows of `signed` that no direction separates."""
        return _overlapping(self.signed / np.linalg.norm(self.signed, axis=1)[:, None], unwatched)

    def _patients(self, freedom: Freedom) -> Array:
        """A row of length 1 for each patient whom these columns concern."""
        columns = list(freedom)
        span = self.design.span(columns)
        rows = self.signed @ span
        lengths = np.linalg.norm(rows, axis=1)
        rows = rows[lengths > _ZERO * lengths.max()]
        if any(freedom.values()):  # a limit acts as one more patient, whom the direction must suit
            sides = np.array(list(freedom.values()))
            coefficients = np.linalg.inv(span.T @ self.design.root[:, columns])
            rows = np.vstack([rows, (sides[:, None] * coefficients)[sides != 0]])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _overlapping(rows: Array, progress: Progress) -> Array:
    left = np.arange(len(rows))
    while rows[left].size and (apart := _separated(rows[left], progress)).any():
        left = left[~apart]
    return left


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
