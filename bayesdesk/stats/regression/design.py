"""The design matrix as an orthonormal basis, unaffected by the predictors' units and origins."""

from collections.abc import Iterable

import numpy as np

from bayesdesk.stats.numerics.arrays import Array

# A combination of unit-length columns that is shorter than this counts as 0.
_DEPENDENT = 1e-10
_ROUNDING = 8 * np.finfo(float).eps


class DesignMatrix:
    """x = basis @ root, by the SVD of the centred and scaled columns.

    The basis has orthonormal columns, as many as the rank of x. Column 0 of x is the intercept's.
    A likelihood that ignores constants, as a partial one does, has no `intercept`: x is then
    basis @ root plus its column means.
    """

    def __init__(self, x: Array, intercept: bool = True) -> None:
        self.x, self.intercept = x, intercept
        rows, size = x.shape
        means = x.mean(axis=0) if rows else np.zeros(size)
        centred = x - means
        centred -= centred.mean(axis=0) if rows else 0  # what rounding left of a large mean
        lengths = np.linalg.norm(centred, axis=0)
        rounding = _ROUNDING * np.abs(means) * rows**0.5
        varies = lengths > rounding
        self._tolerance = max(_DEPENDENT, (rounding[varies] / lengths[varies]).max(initial=0))
        self._lengths = np.where(varies, lengths, np.inf)
        u, values, v = np.linalg.svd(centred / self._lengths, full_matrices=False)
        kept = values > self._tolerance
        first = int(intercept and rows > 0)  # the constant column
        self.basis = np.hstack([np.full((rows, first), max(rows, 1) ** -0.5), u[:, kept]])
        self.slopes = values[kept, None] * v[kept] * np.where(varies, lengths, 0)
        self.root = np.vstack([rows**0.5 * means[None][:first], self.slopes])
        self.rank = len(self.root)

    def span(self, columns: list[int]) -> Array:
        """An orthonormal basis of these columns of `root`."""
        if not columns or not self.rank:
            return np.zeros((self.rank, 0))
        part = self.root[:, columns].copy()
        if self.intercept and columns[0] == 0:  # the intercept takes up every mean, however large
            part[0, 1:] = 0
        lengths = np.linalg.norm(part, axis=0)
        u, values, _ = np.linalg.svd(part / np.where(lengths > 0, lengths, 1), full_matrices=False)
        return u[:, values > self._tolerance]

    def predictors(self, columns: Iterable[int]) -> tuple[int, ...]:
        """These columns, less the intercept's."""
        return tuple(j for j in columns if j or not self.intercept)

    def collinear(self, columns: list[int]) -> tuple[int, ...]:
        """Those of these columns that are linear combinations of the others."""
        rank = self.span(columns).shape[1]
        if rank == len(columns):
            return ()
        return tuple(
            j for j in columns if self.span([k for k in columns if k != j]).shape[1] == rank
        )


def triangle(rows: Array) -> Array:
    """The upper triangular T with T'T = rows'rows, without forming that product."""
    return np.asarray(np.linalg.qr(rows, mode="r"))
