"""What depends on the cut points as well as θ: each level's share, and contrasts of those shares.

Given θ, the cuts do not depend on θ's prior. So they are drawn once for the data, on a grid of θ,
at fixed quasi-Monte Carlo points. A prior only changes how the grid is weighed.
"""

import math
from functools import cache, lru_cache

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.averaging import quantile_rule
from bayesdesk.stats.distributions.distribution import Distribution, Points, Simple, point
from bayesdesk.stats.distributions.mixture import map_leaves
from bayesdesk.stats.distributions.normal_scores import ScoreTable
from bayesdesk.stats.models.ordinal.cut_points import CutPoints
from bayesdesk.stats.models.ordinal.likelihood import FARTHEST
from bayesdesk.stats.numerics.arrays import Array, quiet, slices
from bayesdesk.stats.numerics.inverse_cdf import gamma_quantile
from bayesdesk.stats.numerics.lagrange import lagrange
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, Scale

# With these, quantiles are within a few hundredths of an SD; test_ordinal.py checks.
_DRAWS, _GRID, _FINE = 1536, 37, 600
_MANY = 65_536  # draws where θ is all but known, so that nothing averages out the points' error
_WIDER = 1.12  # the draws' spread over Laplace's, so that no tail has heavy weights
_CELLS = 90  # levels × values of θ at one time, so that their draws stay in the processor's cache
_GIVEN = np.linspace(-3.75, 3.75, 31)  # the normal scores of a contrast's quantiles, given θ
_MEDIAN, _ONE_SD = 15, (-4, 4)  # places among them
_HALVES = np.linspace(-3.75, 3.75, 61)
_TABLE = np.linspace(-5.5, 5.5, 111)  # the normal scores in a contrast's own table
_OF_THETA = np.linspace(-6, 6, 25)


@cache
def _normal_points(count: int, levels: int) -> Array:
    half = special.ndtri(uniform_points(count // 2, levels))
    return np.vstack([half, -half]).T


class Shares:
    """The posterior of the level probabilities given θ, for one table.

    Contrast 0 is the arms' difference in the first `good` levels, and 1 is 2 × superiority − 1.
    Each has the sign of θ. Its z is 2 artanh of it, and its quantiles are kept as log(z / θ).
    """

    @quiet
    def __init__(self, table: Array, peak: Landmark, good: int) -> None:
        unit = min(3 * peak[1], 2.0)
        steps = math.asinh(FARTHEST / unit) * np.linspace(-1, 1, _FINE)
        self._theta = peak[0] + unit * np.sinh(steps)
        grid = peak[0] + unit * np.sinh(np.linspace(steps[0], steps[-1], _GRID))
        grid = np.where(np.abs(grid) < 1e-6, 1e-6, grid)
        self._table, self._good, self._grid = table, good, grid
        self._errors: dict[int, Array] = {}
        pieces = (
            _given(table, good, grid[some], _DRAWS)
            for some in slices(_GRID, _CELLS // table.shape[1])
        )
        means, quantiles = map(np.concatenate, zip(*pieces, strict=True))
        self._logits = special.logit(np.clip(means, 1e-15, 1 - 1e-15)).reshape(_GRID, -1).T
        self._ratios = _log_ratios(quantiles, grid)

    @lazy
    def _cumulative(self) -> Array:
        return special.expit(_refined(self._logits))

    def expected(self, odds_ratio: Distribution) -> Array:
        """The posterior mean of the table, as shares of each arm."""
        values, logs = quantile_rule(odds_ratio, 0.5)
        theta, weights = POSITIVE.to_z(values), special.softmax(logs)
        means = [weights @ np.interp(theta, self._theta, each) for each in self._cumulative]
        rising = np.maximum.accumulate(np.reshape(means, (2, -1)), axis=1)
        return np.diff(rising, prepend=0, append=1)

    def quantile_curves(self, index: int) -> tuple[Array, Array]:
        """A grid of θ with 0 in it, and a rising row of z along it for each of `_GIVEN`."""
        z, zero = self._theta * np.exp(_refined(self._ratios[index])), self._theta.searchsorted(0)
        falling = np.minimum.accumulate(z[::-1, :zero][:, ::-1], axis=1)[:, ::-1]
        z = np.hstack([falling, 0 * z[:, :1], np.maximum.accumulate(z[:, zero:], axis=1)])
        return np.insert(self._theta, zero, 0), z

    def contrast(self, index: int, odds_ratio: Distribution, scale: Scale) -> Distribution | None:
        """Its posterior, on a scale whose z it is."""
        theta, curves = _latest_curves(self, index)

        def of_leaf(leaf: Simple) -> Distribution:
            low, middle, high = POSITIVE.to_z(leaf.quantile(special.ndtr(np.array([-1.0, 0, 1]))))
            by_theta = np.ptp(np.interp([low, high], theta, curves[_MEDIAN]))
            by_cuts = np.ptp([np.interp(middle, theta, curves[_MEDIAN + k]) for k in _ONE_SD])
            if not by_theta < by_cuts:
                return _along(theta, curves, scale, leaf, is_narrow=False)
            error = self._error_near(middle)[index, :, None]
            corrected = curves * np.exp(-np.where(theta > 0, error, error[::-1]))
            return _along(theta, corrected, scale, leaf, is_narrow=True)

        return map_leaves(scale, odds_ratio.leaves(each_value=True), of_leaf)

    def _error_near(self, theta: float) -> Array:
        """That of the kept log(z / θ), from many more draws at the grid's two nearest values."""
        at = float(np.interp(theta, self._grid, np.arange(_GRID)))
        below = min(int(at), _GRID - 2)
        for node in {below, below + 1} - self._errors.keys():
            own = self._grid[node : node + 1]
            better = _log_ratios(_given(self._table, self._good, own, _MANY)[1], own)
            self._errors[node] = self._ratios[..., node] - better[..., 0]
        return (below + 1 - at) * self._errors[below] + (at - below) * self._errors[below + 1]


_latest_curves = lru_cache(8)(Shares.quantile_curves)  # they are too large to keep for every step


@quiet
def _along(
    theta: Array, curves: Array, scale: Scale, odds_ratio: Simple, is_narrow: bool
) -> Distribution:
    """P(z ≤ x) is the mean, over the curves, of P(θ ≤ where that curve reaches x).

    For a narrow θ that would be a staircase, so it is then the mean over θ of P(z ≤ x | θ).
    """
    is_exact, weights = isinstance(odds_ratio, Points), special.softmax(-(_GIVEN**2) / 2)
    some = POSITIVE.to_z(odds_ratio.quantile(special.ndtr(_OF_THETA)))
    z = np.array([np.interp(some, theta, curve) for curve in curves])
    if is_exact:
        z, scores = _halved(z.T[:1])[0], _HALVES
    else:
        order, of_theta = z.argsort(axis=None), special.softmax(-(_OF_THETA**2) / 2)
        rough, given = np.outer(weights, of_theta).ravel()[order], z.T
        z = np.interp(special.ndtr(_TABLE), rough.cumsum() - rough / 2, z.ravel()[order])
        if is_narrow:
            rows = np.maximum.accumulate(_halved(given), axis=1)
            below = of_theta @ special.ndtr([np.interp(z, row, _HALVES, -40, 40) for row in rows])
        else:
            reached = np.exp([np.interp(z, curve, theta) for curve in curves])
            below = weights @ odds_ratio.cdf(reached.ravel()).reshape(reached.shape)
        # With an entry at 0, the probability of benefit is exactly that of the odds ratio.
        worse, better = (float(tail[0]) for tail in odds_ratio.tails(np.ones(1)))
        at_zero = special.ndtri(worse) if worse < better else -special.ndtri(better)
        scores = special.ndtri(below)
        apart = (scores - at_zero) * np.sign(z) > 0.03
        zero = z[apart].searchsorted(0)
        z, scores = np.insert(z[apart], zero, 0), np.insert(scores[apart], zero, at_zero)
    known = np.isfinite(scores)
    z, scores = z[known], scores[known]
    rises = [np.diff(np.maximum.accumulate(each), prepend=-np.inf) > 0 for each in (z, scores)]
    z, scores = z[rises[0] & rises[1]], scores[rises[0] & rises[1]]
    if len(z) < 3:
        return point(scale, float(scale.to_x(np.interp(np.median(some), theta, curves[_MEDIAN]))))
    least, most = odds_ratio.limits
    return ScoreTable(scale, z, scores, (0 if least >= 1 else -np.inf, 0 if most <= 1 else np.inf))


@quiet
def _log_ratios(quantiles: Array, theta: Array) -> Array:
    """log(z / θ) as [contrast, score, θ], from quantiles as [θ, contrast, score].

    They are in the order of the ratio, not of z, so that each is smooth through θ = 0.
    """
    z = 2 * np.arctanh(np.clip(quantiles, 1e-15 - 1, 1 - 1e-15))
    return np.log(np.fmax(np.sort(z / theta[:, None, None]), 1e-300)).transpose(1, 2, 0)


def _halved(quantiles: Array) -> Array:
    """Rows at `_GIVEN`, as rows at `_HALVES`, between which straight lines cut fewer corners."""
    return lagrange(quantiles, np.tile(np.arange(len(_HALVES)) / 2, (len(quantiles), 1)))


def _refined(values: Array) -> Array:
    """Rows on the grid of θ, as rows on the fine one."""
    return lagrange(values, np.tile(np.linspace(0, _GRID - 1, _FINE), (len(values), 1)))


def _given(table: Array, good: int, theta: Array, count: int) -> tuple[Array, Array]:
    """For each θ: both arms' mean cumulative shares, and each contrast's quantiles."""
    odds, weights = _draws(CutPoints(table, theta), count)
    half = np.exp(theta / 2)[:, None, None]
    arms = odds * half / (1 + odds * half), odds / (odds + half)
    means = np.hstack([(each @ weights[..., None])[..., 0] for each in arms])
    differences = (half - 1 / half) / (odds + 1 / odds + half + 1 / half)
    # Each cut's difference counts by the mean share of the two levels beside it.
    mean = np.pad((arms[0] + arms[1]) / 2, ((0, 0), (1, 1), (0, 0)), constant_values=(0, 1))
    wins = (differences * (mean[:, 2:] - mean[:, :-2])).sum(axis=1, keepdims=True)
    return means, _quantiles(np.hstack([differences[:, good - 1 : good], wins]), weights)


def _quantiles(values: Array, weights: Array) -> Array:
    """Weighted quantiles at `_GIVEN`, from values as [θ, contrast, draw]."""
    order = values.argsort(axis=-1)
    weights = np.take_along_axis(weights[:, None], order, -1)
    reached = weights.cumsum(axis=-1) - weights / 2
    wanted = np.clip(special.ndtr(_GIVEN), reached[..., :1], reached[..., -1:])
    rows = 2 * np.arange(2 * len(values)).reshape(-1, 2, 1)  # so one search serves all
    ranked = np.take_along_axis(values, order, -1).ravel()
    return np.interp(wanted + rows, (reached + rows).ravel(), ranked)


@quiet
def _draws(model: CutPoints, count: int) -> tuple[Array, Array]:
    """The odds of each cut, as [θ, cut, draw], and weights, as [θ, draw].

    At θ = 0, p is Dirichlet: independent gamma variables over their sum. Elsewhere the logs of
    those are mapped linearly to the mode and curvature there, and weighed by importance.
    """
    a = model.sizes[:, None]
    table = np.log(gamma_quantile(a, special.ndtr(np.linspace(-5, 5, 21))) / a)
    logs = lagrange(table, 2 * (_normal_points(count, len(a)) + 5))
    log_proposal = (a * (logs - np.expm1(logs))).sum(axis=0)

    at_mode = _level_shares(model.mode)
    below = np.tri(len(a) - 1, len(a))
    to_cuts = below / special.expit(model.mode)[..., None]  # d cut / d log p
    to_cuts = (to_cuts - (1 - below) / special.expit(-model.mode)[..., None]) * at_mode[:, None]
    precision = to_cuts.transpose(0, 2, 1) @ model.expand(model.mode)[1] @ to_cuts
    precision += a.sum() * at_mode[:, None] * at_mode[..., None]  # of the sum, which is free
    values, vectors = np.linalg.eigh(precision / np.sqrt(a * a.T))
    stretch = (
        vectors
        * (np.maximum(values, 0.03) / _WIDER**2)[:, None] ** -0.5
        @ vectors.transpose(0, 2, 1)
    )
    gammas = at_mode[..., None] * np.exp(stretch * np.sqrt(a.T / a) @ logs)

    better, worse, total = below @ gammas, (1 - below) @ gammas, gammas.sum(axis=1)
    odds, found = better / worse, a[:, 0] @ np.log(gammas) - a.sum() * total - log_proposal
    # An arm's share of a level is p over (1 − F + F e^shift) at each of the two cuts beside it.
    for counts, shift in zip(model.counts[:2], model.shifts[:2], strict=True):
        factors = (worse + better * np.exp(shift)[..., None]) / total[:, None]
        found -= (counts[:-1] + counts[1:]) @ np.log(factors)
    return odds, special.softmax(np.fmax(found, -1e300), axis=1)


def _level_shares(cuts: Array) -> Array:
    """σ(b) − σ(a) for each level, in a form that keeps the digits of a small one."""
    ends = np.pad(cuts, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
    return special.expit(ends[:, 1:]) * special.expit(-ends[:, :-1]) * -np.expm1(-np.diff(ends))
