"""The linear model with normal, flat and exact beliefs, as a weighted grid of normal posteriors.

A row of the grid is a case: one part of each belief, and one value of the *outer* unknown, which is
the shrinkage or else the treated group's SD. A column is one SD of the other rows. In each cell the
coefficients are exactly normal.
"""

from itertools import product

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet, slices
from bayesdesk.stats.regression.families.least_squares import LeastSquares
from bayesdesk.stats.regression.gsvd import GSVD
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import PriorComponent, all_cases
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.rule import QuadratureRule, rule_for

# The rules follow the posterior down to e^-depth of its peak. test_linear checks six digits.
SD_DEPTH, _OUTER_DEPTH = 45.0, 32.0


@frozen
class Cases:
    rows: LeastSquares  # the rows whose SD the columns are
    first_log_sd: float  # where the GSVD's t is 1
    choices: Array  # the part of each coefficient's belief
    log_weights: Array  # of those parts, with the scaling of all densities that the case fixes
    gsvd: GSVD

    def t(self, log_sd: Array) -> Array:
        return np.exp(2 * np.clip(self.first_log_sd - log_sd, -200, 200))

    def take(self, cases: Array) -> "Cases":
        chosen = self.choices[cases], self.log_weights[cases], self.gsvd.take(cases)
        return Cases(self.rows, self.first_log_sd, *chosen)

    @quiet
    def log_likelihoods(self, log_sd: Array) -> Array:
        """A row for each case and a column for each SD, with the coefficients integrated out."""
        t, rows = self.t(log_sd), self.rows
        logs = np.empty((len(self.choices), len(t)))
        for some in slices(len(t), 100_000 // self.gsvd.a.size):
            logs[:, some] = self.gsvd.log_integral(t[some])
        scatter = -rows.count * log_sd - t * rows.squares * np.exp(-2 * self.first_log_sd) / 2
        return logs + scatter + self.log_weights[:, None]


@frozen
class ScaleGrid:
    cases: Cases  # every choice of parts at the first outer value, then at the second, and so on
    sds: QuadratureRule
    outer: QuadratureRule
    outer_slot: int
    logs: Array  # the log likelihood in each cell


class GridMaker:
    def __init__(self, model: RegressionModel, pooled: LeastSquares, progress: Progress) -> None:
        self.model, self.pooled, self.progress = model, pooled, progress
        self.groups, parts = model.family.groups, model.parts[: model.size]
        self.first_log_sd = float(np.log(pooled.typical_sd))
        self.outer_slot = model.sds[1] if model.sds[1:] else model.shrinkage
        self.choices = all_cases(parts)
        described = [np.array([_described(part) for part in each]) for each in parts]
        chosen = np.array(
            [each[index] for each, index in zip(described, self.choices.T, strict=True)]
        )
        self.means, self.sds, log_weights = chosen.T
        self.log_weights = log_weights.sum(axis=1)
        self.done = 0.0
        self.solved: dict[tuple[float, int], tuple[Array, ...]] = {}  # the fields of each GSVD

    @quiet
    def grid(self) -> ScaleGrid:
        """The grid, about the likeliest SD: a GSVD keeps its digits only near its first one."""
        for _ in range(8):
            grid = self._grid()
            logs = grid.logs + grid.sds.log_weights + self._each_case(grid.outer.log_weights)
            likeliest = grid.sds.z[logs.max(axis=0).argmax()]
            if abs(likeliest - self.first_log_sd) < 5:
                return grid
            self.first_log_sd, self.solved = likeliest, {}
        raise NoFit("unreliable", detail="The posterior could not be located.")

    def _guess(self, group: LeastSquares) -> tuple[float, float]:
        """A guess at a group's log SD and its spread; 0 for a spread that is not known."""
        if not (group.squares and group.df):
            return self.first_log_sd, 0.0
        guess = self.first_log_sd if group is self.pooled else float(np.log(group.typical_sd))
        return guess, min((2 * group.df) ** -0.5, 0.25)

    def _grid(self) -> ScaleGrid:
        if self.outer_slot == self.model.shrinkage:
            (guess, span), spread = self.model.shrinkage_span(self.first_log_sd), 0.0
        else:
            guess, spread = self._guess(self.groups[1])
            span = self.pooled.log_sd_span(guess)
        parts = self.model.parts[self.outer_slot]
        outer = _possible(rule_for(parts, self._log_evidences, guess, span, _OUTER_DEPTH, spread))
        cases = self._cases(outer.z)
        sds = self._sd_rule(cases, outer.log_weights)
        return ScaleGrid(cases, sds, outer, self.outer_slot, cases.log_likelihoods(sds.z))

    def _each_case(self, by_outer: Array) -> Array:
        return by_outer.repeat(len(self.choices))[:, None]

    def _log_evidences(self, outer: Array, log_priors: Array) -> Array:
        cases = self._cases(outer)
        sds = self._sd_rule(cases, np.maximum(log_priors, -1e100))
        logs = cases.log_likelihoods(sds.z) + sds.log_weights
        return log_sum(logs.reshape(len(outer), -1))[:, 0]

    def _sd_rule(self, cases: Cases, log_priors: Array) -> QuadratureRule:
        def log_f(z: Array, _: Array) -> Array:
            self.progress(self.done)
            return log_sum((cases.log_likelihoods(z) + self._each_case(log_priors)).T)[:, 0]

        (guess, spread), span = self._guess(cases.rows), self.pooled.log_sd_span(self.first_log_sd)
        return _possible(
            rule_for(self.model.parts[self.model.sds[0]], log_f, guess, span, SD_DEPTH, spread)
        )

    def _cases(self, outer: Array) -> Cases:
        """The cases at these logs of the outer unknown."""
        (rows, *treated), size, count = self.groups, self.means.shape[1], len(outer)
        means, sds = np.tile(self.means, (count, 1)), np.tile(self.sds, (count, 1))
        z = self._each_case(outer)
        sds[:, self.model.shrunk] = np.exp(z) / self.model.spreads
        # An exact coefficient is left out of the likelihood, and given a dummy prior.
        free, flat = sds > 0, np.isinf(sds)
        sds = np.where(free, sds, 1.0)
        root, target = np.zeros((size, size)), np.zeros(size)
        root[: len(rows.root)], target[: len(rows.root)] = rows.root, rows.target
        root, target = root * np.exp(-self.first_log_sd), target * np.exp(-self.first_log_sd)
        loose = flat[0].nonzero()[0].tolist()
        unheld = len(loose) - sum(group.design.span(loose).shape[1] for group in treated)
        # The rule's nodes are those that it sampled, to rounding, so each is solved only once.
        keys = list(product(outer.round(10).tolist(), range(len(self.choices))))
        new = np.array([*{key: i for i, key in enumerate(keys) if key not in self.solved}.values()])
        for batch in slices(len(new), 100_000 // size**2):
            some = new[batch]
            self.done += (1 - self.done) / 25
            self.progress(self.done)
            data, fixed = root * free[some, None], np.eye(size) / sds[some, None]
            targets, aims = target - means[some] @ root.T, np.zeros(sds[some].shape)
            for group in treated:  # within a case, its rows are as fixed as the prior is
                scale = np.exp(-z[some])
                fixed = np.hstack([group.root * (free[some] * scale)[:, None], fixed])
                aims = np.hstack([(group.target - means[some] @ group.root.T) * scale, aims])
            parts = vars(GSVD.of(data, targets, fixed, flat=unheld, aims=aims)).values()
            self.solved.update(zip((keys[i] for i in some), zip(*parts, strict=True), strict=True))
        gsvd = GSVD(*map(np.array, zip(*(self.solved[key] for key in keys), strict=True)))
        gsvd.centre[:] = means + free * gsvd.centre
        gsvd.axes[~free] = 0
        scalings = np.where(flat, HALF_LOG_TWO_PI, -np.log(sds)).sum(axis=1)
        for group in treated:
            scalings -= (group.count * z + group.squares * np.exp(-2 * z) / 2)[:, 0]
        log_weights = np.tile(self.log_weights, count) + scalings
        return Cases(rows, self.first_log_sd, np.tile(self.choices, (count, 1)), log_weights, gsvd)


def _possible(rule: QuadratureRule) -> QuadratureRule:
    if not len(rule.z):
        raise NoFit("ruled_out", detail="The prior allows no SD that these data could have.")
    return rule


def _described(part: PriorComponent) -> tuple[float, float, float]:
    """A prior's mean, SD and log weight. A shrunk coefficient's SD is filled in later."""
    if isinstance(part.curve, Normal):
        return part.curve.mu, part.curve.sigma, part.log_weight
    return part.value or 0.0, np.inf if part.is_flat else 0.0, part.log_weight
