"""The normal linear model: y ~ Normal(x · β, sd), with one SD or one for each treatment group."""

from collections.abc import Iterator

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.regression.design import DesignMatrix
from bayesdesk.stats.regression.families.family import (
    Block,
    LinearPredictor,
    Observations,
    PointwiseFamily,
)
from bayesdesk.stats.regression.families.least_squares import LeastSquares


class Gaussian(PointwiseFamily):
    mean_scale = REAL

    def __init__(self, x: Array, y: Array, treated: int | None = None) -> None:
        """`treated` is the column that is 1 for those who have an SD of their own."""
        self.x, self.y, self.n, self.treated = x, y, np.ones(len(y)), treated

    @property
    def blocks(self) -> dict[str, Block]:
        names = ("sd",) if self.treated is None else ("sd_control", "sd_treatment")
        return {"residual SDs": Block(names, POSITIVE)}

    def group_of(self, rows: Array) -> Array:
        """The index of each row's SD."""
        if self.treated is None:
            return np.zeros(rows.shape[:-1], int)
        return (rows[..., self.treated] != 0).astype(int)

    @lazy
    def pooled(self) -> LeastSquares:
        return LeastSquares(self.design, self.y)

    @lazy
    def groups(self) -> list[LeastSquares]:
        if self.treated is None:
            return [self.pooled]
        treated = self.group_of(self.x) == 1
        return [
            LeastSquares(DesignMatrix(self.x[rows]), self.y[rows]) for rows in (~treated, treated)
        ]

    @lazy
    def log_constant(self) -> float:
        return -len(self.y) * HALF_LOG_TWO_PI

    def with_x(self, x: Array) -> "Gaussian":
        return Gaussian(x, self.y, self.treated)

    def _with_sds(self, log_sds: Array) -> Iterator[tuple[LeastSquares, Array]]:
        return zip(self.groups, log_sds.T, strict=True)

    @quiet
    def log_likelihood(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        logs = np.zeros(beta.shape[:-1])
        for rows, z in self._with_sds(log_sds):
            logs -= rows.count * z + rows.squares_at(beta) * np.exp(-2 * z) / 2
        return logs

    def gradient(self, beta: Array, log_sds: Array) -> Array:
        total = np.zeros(beta.shape)
        for rows, z in self._with_sds(log_sds):
            total += ((rows.target - beta @ rows.root.T) * np.exp(-2 * z)[..., None]) @ rows.root
        return total

    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        root = np.vstack([rows.root * np.exp(-z) for rows, z in self._with_sds(log_sds)])
        return float(self.log_likelihood(beta, log_sds)), self.gradient(beta, log_sds), root

    @property
    def observations(self) -> Observations:
        return Observations(np.arange(len(self.y)), self.y, self.n)

    def without(self, row: int, outcome: float) -> "Gaussian":
        return Gaussian(np.delete(self.x, row, axis=0), np.delete(self.y, row), self.treated)

    def means(self, rows: Array, beta: Array) -> Array:
        return rows @ beta.T

    def pointwise(self, rows: Array, y: Array, beta: Array, log_sds: Array) -> tuple[Array, Array]:
        means, z = self.means(rows, beta), log_sds.T[self.group_of(rows)]
        return -(((y[:, None] - means) * np.exp(-z)) ** 2) / 2 - z - HALF_LOG_TWO_PI, means

    def predictive(self, posterior: LinearPredictor, row: Array, n: int) -> Distribution:
        assert n == 1
        return posterior.plus_residual(row)

    def log_predictive(self, posterior: LinearPredictor, row: Array, outcome: float) -> float:
        curve = posterior.plus_residual(row).split()[1]
        assert curve is not None
        return float(curve.log_density_z(np.array([outcome]))[0])
