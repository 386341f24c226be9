"""The error rates of a trial of means whose SD is unknown.

The earlier estimates' distances from the final one, and the observed SDs, make up a *course*. It
depends on neither the true effect nor the final estimate. So along one course, each ending is a
range of the final estimate, whose chance is normal. Evenly spread courses integrate out the rest.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.inverse_cdf import gamma_quantile
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.sequential.rules import CONTINUE, SUCCESS

# At a stage, for each of some courses: rising edges in the final estimate, and the verdicts.
Limits = Callable[[int, Array], tuple[Array, Array]]

COURSES = 2**14
_SCORES = np.linspace(-5, 5, 201)
_MOST_KEPT = 2000


def chi_square(df: float, scores: Array) -> Array:
    """Its quantiles, at these normal scores."""
    return 2 * gamma_quantile(df / 2, special.ndtr(scores)) if df > 0 else 0 * scores


def chi_square_at(df: float, scores: Array) -> Array:
    """The same for many scores. Its cube root is nearly straight, so a short table is enough."""
    return np.interp(scores, _SCORES, np.cbrt(chi_square(df, _SCORES))) ** 3


def arm_courses(sizes: Array, scores: Array) -> tuple[Array, Array]:
    """One arm's distances and sums of squares, by [stage, course], if the true SD is 1."""
    steps, scatters = scores[: len(sizes) - 1], scores[len(sizes) - 1 :]
    variances = np.where(sizes[:-1] > 0, -np.diff(1 / np.maximum(sizes, 1)), 0)[:, None]
    distances = np.zeros(scatters.shape)
    distances[:-1] = (np.sqrt(variances) * steps)[::-1].cumsum(axis=0)[::-1]
    gains = np.array(list(map(chi_square_at, np.diff(sizes, prepend=0) - 1, scatters)))
    gains[1:] += steps**2 * (variances > 0)
    return distances, gains.cumsum(axis=0)


def pooled_courses(dfs: Array, variances: Array) -> tuple[Array, Array]:
    """The distances and the observed SDs, by [stage, course], if the true SD is 1."""
    looks = len(dfs) - 1
    scores = special.ndtri(uniform_points(COURSES, 2 * looks + 1).T)
    # The first coordinates are the most even, so they go to the distances' largest components.
    left = variances[:-1] - variances[-1]
    sizes, shapes = np.linalg.eigh(np.minimum.outer(left, left))
    distances = (shapes * np.sqrt(np.maximum(sizes, 0)))[:, ::-1] @ scores[1::2]
    distances = np.vstack([distances, np.zeros(COURSES)])
    rests = np.diff(dfs, prepend=-1) - 1
    gains = np.array(list(map(chi_square_at, rests, scores[::2])))
    gains[1:] += np.diff(distances, axis=0) ** 2 / -np.diff(variances)[:, None]
    return distances, np.sqrt(gains.cumsum(axis=0) / np.maximum(dfs, 1)[:, None])


class Courses:
    @quiet
    def __init__(self, limits: Limits, stages: int, se: float) -> None:
        """`se` is that of the final estimate."""
        # The trials that go on: a course, and a range of the final estimate.
        course, low, high = np.arange(COURSES), np.full(COURSES, -np.inf), np.full(1, np.inf)
        ended = []
        for stage in range(stages):
            if not len(course):
                break
            edges, verdicts = limits(stage, course)
            edges = np.pad(edges, ((0, 0), (1, 1)), constant_values=((0, 0), (-np.inf, np.inf)))
            edges = np.clip(edges, low[:, None], high[:, None])
            rows, pieces = (edges[:, :-1] < edges[:, 1:]).nonzero()
            low, high = edges[rows, pieces], edges[rows, pieces + 1]
            verdicts = verdicts[rows, pieces]
            on = verdicts == CONTINUE
            ended.append((2 * stage + (verdicts[~on] == SUCCESS), low[~on], high[~on]))
            course, low, high = course[rows[on]], low[on], high[on]
        self._endings, self._lows, self._highs = map(np.concatenate, zip(*ended, strict=True))
        self._se, self._stages = se, stages
        self._known: dict[float, Array] = {}

    def endings(self, effect: float) -> Array:
        """The probability of each, by [stage, fails or succeeds]."""
        if effect not in self._known:
            if len(self._known) > _MOST_KEPT:
                self._known.clear()
            below = (special.ndtr((end - effect) / self._se) for end in (self._highs, self._lows))
            sums = np.bincount(self._endings, np.subtract(*below), 2 * self._stages)
            self._known[effect] = sums.reshape(-1, 2) / COURSES
        return self._known[effect]
