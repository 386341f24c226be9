"""The stopping probabilities of a trial whose result is a normal estimate.

With a known SD they come from recursive numerical integration (Armitage, McPherson and Rowe).

With unknown SDs they come from conditional quasi-Monte Carlo. A *sample path* is the earlier
estimates' distances from the final one, with the observed SDs. It depends on neither the true
effect nor the final estimate. So along one path, each ending is a range of the final estimate,
whose probability is normal, and the same paths serve every truth.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre
from bayesdesk.stats.numerics.inverse_cdf import gamma_quantile
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.sequential.normal.stopping_boundaries import Regions
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS

# At a stage, for some paths: rising edges in the final estimate, and the verdicts, by [edge, path].
PathBoundary = Callable[[int, Array], tuple[Array, Array]]

_REACH = 8.0  # SDs; beyond them lies 1e-15 of a normal curve
# A panel's width in SDs of the increment, and their most. test_estimates checks the rates.
_PANEL, _MOST_PANELS = 3.5, 200
_PATHS = 2**14  # they give the power of the t test to 5e-5, in test_unknown_sd
_SCORES = np.linspace(-5, 5, 201)  # wider than any of the paths' normal scores
_MOST_KEPT = 2000  # truths; it only bounds memory


@quiet
def log_normal_between(low: Number, high: Number) -> Number:
    """log P(low < Z < high) for a standard normal Z, with its digits in either tail."""
    mirror = low > -high
    low, high = np.where(mirror, -high, low), np.where(mirror, -low, high)
    top = special.log_ndtr(high)
    return top + np.log(-np.expm1(np.fmin(special.log_ndtr(low) - top, 0)))


def recursive_integration(
    stages: Sequence[Regions], means: Sequence[float], variances: Array, covariances: Array
) -> Array:
    """The probability of ending at each stage, by [stage, fails or succeeds].

    The estimates are a Gaussian Markov chain with these means and variances, and each has these
    covariances with the next. The density of the trials that go on is carried from look to look.
    """
    # Each estimate's regression on the one before: its slope, and the SD about that.
    slopes = np.append(0, covariances / variances[:-1])
    noises = np.sqrt(variances - slopes**2 * np.append(0, variances[:-1]))
    found = np.zeros((len(stages), 2))
    # The trials that go on: how far their estimate is from its mean, and their share.
    offsets, shares = np.zeros(1), np.ones(1)
    for i, stage in enumerate(stages):
        edges, centres, noise = stage.edges - means[i], slopes[i] * offsets, noises[i]
        scores = (edges[:, None] - centres) / noise
        pieces = np.exp(log_normal_between(scores[:-1], scores[1:])) @ shares
        found[i] = [pieces[stage.verdicts == verdict].sum() for verdict in (FUTILE, SUCCESS)]
        going = (stage.verdicts == CONTINUE).nonzero()[0]
        if not len(going):
            break
        reach = _REACH * variances[i] ** 0.5
        width = _PANEL * min(noise, noises[i + 1] / abs(slopes[i + 1]))
        width, edges = max(width, 2 * reach / _MOST_PANELS), np.clip(edges, -reach, reach)
        parts = [
            gauss_legendre(np.linspace(low, high, int((high - low) / width) + 2))
            for low, high in zip(edges[going], edges[going + 1], strict=True)
        ]
        offsets, weights = map(np.concatenate, zip(*parts, strict=True))
        density = np.exp(-0.5 * ((offsets[:, None] - centres) / noise) ** 2) @ shares
        shares = weights * density / (noise * np.sqrt(2 * np.pi))
    return found


def chi_square_quantile(df: float, scores: Array) -> Array:
    """The quantiles of χ² at these normal scores; 0 with no degrees of freedom."""
    return 2 * gamma_quantile(df / 2, special.ndtr(scores)) if df > 0 else 0 * scores


def chi_square_draws(df: float, scores: Array) -> Array:
    """The same for many scores, from a table: its cube root is nearly straight in the score."""
    return np.interp(scores, _SCORES, np.cbrt(chi_square_quantile(df, _SCORES))) ** 3


@lru_cache(maxsize=2)
def path_scores(count: int) -> Array:
    """Normal scores of Halton points, by [coordinate, path]. The first are the most even."""
    return np.asarray(special.ndtri(uniform_points(_PATHS, count).T))


def arm_paths(sizes: Array, scores: Array) -> tuple[Array, Array]:
    """One arm's distances and sums of squares, by [stage, path], if the true SD is 1."""
    steps, scatters = scores[: len(sizes) - 1], scores[len(sizes) - 1 :]
    variances = np.where(sizes[:-1] > 0, -np.diff(1 / np.maximum(sizes, 1)), 0)[:, None]
    distances = np.zeros(scatters.shape)
    distances[:-1] = (np.sqrt(variances) * steps)[::-1].cumsum(axis=0)[::-1]
    gains = np.array(list(map(chi_square_draws, np.diff(sizes, prepend=0) - 1, scatters)))
    gains[1:] += steps**2 * (variances > 0)
    return distances, gains.cumsum(axis=0)


def pooled_paths(dfs: Array, variances: Array) -> tuple[Array, Array]:
    """The distances and the pooled SDs, by [stage, path], if the true SD is 1."""
    scores = path_scores(2 * len(dfs) - 1)
    # The most even coordinates go to the distances' principal components.
    left = variances[:-1] - variances[-1]
    sizes, shapes = np.linalg.eigh(np.minimum.outer(left, left))
    distances = (shapes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1] @ scores[1::2]
    distances = np.vstack([distances, np.zeros(_PATHS)])
    gains = np.array(list(map(chi_square_draws, np.diff(dfs, prepend=-1) - 1, scores[::2])))
    gains[1:] += np.diff(distances, axis=0) ** 2 / -np.diff(variances)[:, None]
    return distances, np.sqrt(gains.cumsum(axis=0) / np.maximum(dfs, 1)[:, None])


class PathEndings:
    """For every sample path, the ranges of the final estimate that end the trial in each way."""

    @quiet
    def __init__(self, boundary: PathBoundary, stages: int, se: float) -> None:
        """`se` is that of the final estimate."""
        # The trials that go on: a path, and a range of the final estimate.
        path, low, high = np.arange(_PATHS), np.full(_PATHS, -np.inf), np.full(1, np.inf)
        ended = []
        for stage in range(stages):
            if not len(path):
                break
            edges, verdicts = boundary(stage, path)
            edges = np.pad(edges, ((1, 1), (0, 0)), constant_values=((-np.inf, np.inf), (0, 0)))
            edges = np.clip(edges, low, high)
            pieces, which = (edges[:-1] < edges[1:]).nonzero()
            low, high = edges[pieces, which], edges[pieces + 1, which]
            verdicts = verdicts[pieces, which]
            on = verdicts == CONTINUE
            ended.append((2 * stage + (verdicts[~on] == SUCCESS), low[~on], high[~on]))
            path, low, high = path[which[on]], low[on], high[on]
        self._endings, self._lows, self._highs = map(np.concatenate, zip(*ended, strict=True))
        self._se, self._stages = se, stages
        self._known: dict[float, Array] = {}

    def probabilities(self, effect: float) -> Array:
        """The probability of ending at each stage, by [stage, fails or succeeds]."""
        if effect not in self._known:
            if len(self._known) > _MOST_KEPT:
                self._known.clear()
            below = (special.ndtr((end - effect) / self._se) for end in (self._highs, self._lows))
            sums = np.bincount(self._endings, np.subtract(*below), 2 * self._stages)
            self._known[effect] = sums.reshape(-1, 2) / _PATHS
        return self._known[effect]
