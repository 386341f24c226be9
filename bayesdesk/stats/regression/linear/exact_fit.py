"""The exact posterior of a normal linear model, as a mixture over the cells of its grid."""

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import ScaledInverseChi, StudentT
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.normal_mixture import NormalMixture, normal_mixture
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.normal.sd_likelihood import Scatter
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet, slices
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.fit import Method, RegressionFit, band_levels, systematic_resample
from bayesdesk.stats.regression.gsvd import GSVD
from bayesdesk.stats.regression.linear.grid import Cases, ScaleGrid
from bayesdesk.stats.regression.linear.scale_posterior import (
    Function,
    between_nodes,
    scale_posterior,
)
from bayesdesk.stats.regression.model import RegressionModel

_DEEPEST = 45.0  # a cell with less than e^-45 of the heaviest one's weight is dropped
_FOR_PLOTS = 128  # cells


class ExactFit(RegressionFit):
    method = Method("exact")

    @quiet
    def __init__(self, model: RegressionModel, grid: ScaleGrid) -> None:
        super().__init__(model)
        assert isinstance(model.family, Gaussian)
        self._data, self._sd = model.family, model.sds[0]
        self.grid = grid
        self._per_outer = len(grid.logs) // len(grid.outer.z)
        self._log_priors = grid.outer.log_weights.repeat(self._per_outer)[:, None]
        logs = grid.logs + grid.sds.log_weights + self._log_priors
        self._log_total = float(log_sum(logs.ravel()))
        depths = logs.max() - logs
        # The cells that matter, in order of their cases.
        self._case, self._column = (depths < _DEEPEST).nonzero()
        self._depths = depths[self._case, self._column]
        self._weights = np.exp(logs[self._case, self._column] - self._log_total)

    @property
    def log_evidence(self) -> float:
        return self._log_total + self._data.log_constant

    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        return self._blend(row, scale, noise=0.0)

    def plus_residual(self, row: Array) -> Distribution:
        return self._blend(row, REAL, noise=1.0)

    def expected(self, rows: Array) -> Array:
        return rows @ self._mean

    @lazy
    def _mean(self) -> Array:
        return self._normals(np.eye(self.model.size))[0] @ self._weights

    @lazy
    def _variances(self) -> tuple[Array, Array]:
        """The squared SD and the square of the outer unknown, in each cell."""
        grid = self.grid
        z = grid.sds.z[self._column], grid.outer.z[self._nodes(grid.outer_slot)]
        return np.exp(2 * z[0]), np.exp(2 * z[1])

    @lazy
    def _given(self) -> tuple[GSVD, Array, Array, Array]:
        """The GSVD of the cases that matter; the means and variances along its axes, by [case,
        axis, SD]; and where each cell is among those cases and SDs."""
        cases, case = np.unique(self._case, return_inverse=True)
        columns, column = np.unique(self._column, return_inverse=True)
        gsvd = self.grid.cases.gsvd.take(cases)
        means, variances = gsvd.given(self.grid.cases.t(self.grid.sds.z[columns]))
        return gsvd, means.mT, variances.mT, np.array([case, column])

    def _normals(self, rows: Array, cells: Array | slice = slice(None)) -> tuple[Array, Array]:
        """The mean and variance of each row · β (down) in each cell, or some (across)."""
        gsvd, means, variances, places = self._given
        found = np.empty((2, len(rows), places[0, cells].size))
        for some in slices(len(rows), 500_000 // means[:, 0].size):
            along, (case, column) = rows[some] @ gsvd.axes, places[:, cells]
            centres = (gsvd.centre @ rows[some].T)[case]
            found[0, some] = (centres + (along @ means)[case, :, column]).T
            found[1, some] = (along**2 @ variances)[case, :, column].T
        return found[0], found[1]

    def _blend(self, row: Array, scale: Scale, noise: float) -> Distribution:
        if scale is REAL and isinstance(sd := self._classical_sd, ScaledInverseChi):
            # With flat beliefs it is Student's t about least squares.
            gsvd, first_sd = self.grid.cases.gsvd, np.exp(self.grid.cases.first_log_sd)
            leverage = ((row @ gsvd.axes[0] / first_sd) ** 2).sum()
            if spread := sd.typical * float(leverage + noise) ** 0.5:
                return StudentT(sd.df, float(row @ gsvd.centre[0]), spread)
        means, variances = self._normals(row[None])
        spreads = np.sqrt(variances[0] + noise * self._variances[int(self._data.group_of(row))])
        return normal_mixture(self._weights, means[0], spreads, scale, self._depths)

    @lazy
    def _plot_cells(self) -> tuple[Array, Array]:
        cells, counts = np.unique(
            systematic_resample(self._weights, _FOR_PLOTS), return_counts=True
        )
        heavy = (self._weights > 1e-5).nonzero()[0]
        if len(heavy) <= _FOR_PLOTS:
            return heavy, self._weights[heavy] / self._weights[heavy].sum()
        return cells, counts / _FOR_PLOTS

    def band(self, rows: Array, level: float) -> Array:
        cells, weights = self._plot_cells
        found = np.empty((3, len(rows)))
        for some in slices(len(rows), 500):
            means, variances = self._normals(rows[some], cells)
            stack = NormalMixture(REAL, weights, means, np.sqrt(variances))
            found[:, some] = stack.quantile_z(band_levels(level), tolerance=0.03).T
        return found

    @quiet
    def without_each(self, progress: Progress) -> tuple[Array, Array, Array]:
        """Leave-one-out in closed form.

        In a cell, a row of leverage h is missed by residual / (1 - h) ± SD / √(1 - h). Without the
        row, each cell's weight is divided by the density that it gives that miss.
        """
        x, y = self._data.x, self._data.y
        cells = (self._depths < 28).nonzero()[0]
        noises, at_edge = np.array(self._variances)[:, cells], self._depths[cells] > 22
        logs, predictions, failed = np.empty(len(y)), np.empty(len(y)), np.empty(len(y), bool)
        for some in slices(len(y), 1_000_000 // len(cells)):
            means, variances = self._normals(x[some], cells)
            noise = noises[self._data.group_of(x[some])]
            room = 1 - variances / noise
            # Where the row all but fixes its own fitted value, rounding leaves nothing to use.
            usable = room > 1e-9
            misses = np.where(usable, (y[some, None] - means) / room, 0)
            inverses = (misses**2 * room / noise - np.log(room / noise)) / 2
            weights = np.where(usable, np.log(self._weights[cells]) + inverses, -np.inf)
            total, kept = log_sum(weights), usable @ self._weights[cells]
            weights = np.exp(weights - total)
            logs[some] = np.log(kept) - total[:, 0] - HALF_LOG_TWO_PI
            predictions[some] = y[some] - (weights * misses).sum(axis=1)
            failed[some] = (kept < 0.99) | ~(weights @ at_edge < 1e-4)
            progress(some.stop / len(y))
        return logs, predictions, failed

    @lazy
    def _classical_sd(self) -> Distribution | None:
        """The SD's posterior in closed form, where every coefficient is flat."""
        rows, belief = self.grid.cases.rows, self.model.beliefs[self._sd]
        is_flat = all(each[0].is_flat for each in self.model.parts[: self.model.size])
        if not (is_flat and self._data.treated is None and rows.df and rows.squares):
            return None
        assert belief is not None
        return update(belief, Scatter(rows.df, rows.squares)).distribution

    def _positive(self, slot: int) -> Distribution:
        if slot == self._sd and self._classical_sd is not None:
            return self._classical_sd
        grid = self.grid
        rule = grid.sds if slot == self._sd else grid.outer
        log_f: list[Function] = [self._log_likelihood_of_sd] * len(rule.edges)
        if slot != self._sd:
            logs = log_sum((grid.logs + grid.sds.log_weights).reshape(len(rule.z), -1))[:, 0]
            log_f = [between_nodes(ends, logs[rule.part == k]) for k, ends in enumerate(rule.edges)]
        weights = np.bincount(self._nodes(slot), self._weights, len(rule.z))
        return scale_posterior(self.model.parts[slot], rule, weights, log_f)

    def _log_likelihood_of_sd(self, z: Array) -> Array:
        cases, log_priors = self._likely_cases
        return log_sum((cases.log_likelihoods(z) + log_priors).T)[:, 0]

    @lazy
    def _likely_cases(self) -> tuple[Cases, Array]:
        likely = np.unique(self._case[self._depths < 25])
        return self.grid.cases.take(likely), self._log_priors[likely]

    def _nodes(self, slot: int) -> Array:
        """Each cell's node in the rule for the SD or the outer unknown."""
        return self._column if slot == self._sd else self._case // self._per_outer

    def _part_weights(self, slot: int) -> Array:
        if self.model.is_log(slot):
            chosen = (self.grid.sds if slot == self._sd else self.grid.outer).part[
                self._nodes(slot)
            ]
        else:
            chosen = self.grid.cases.choices[self._case, slot]
        return np.bincount(chosen, self._weights, len(self.model.parts[slot]))
