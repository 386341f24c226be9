"""The exact likelihood of one study that counted events.

One arm:   events ~ Binomial(n, expit θ)
Two arms:  logit risk = baseline ± θ/2,  baseline ~ Normal(0, SD 10)
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.arrays import Array, Number, quiet
from bayesdesk.stats.interpolation import Curve, Interpolant
from bayesdesk.stats.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.likelihoods import Binomial
from bayesdesk.stats.scales import REAL

BASELINE_SD = 10.0
# Events and patients in the one arm; or in the treated arm and then in the control arm.
Table = tuple[float, ...]

# The plane of mu and log tau is cut into tiles, the same for every study. Tile (0, ·) reaches
# down to tau = 0, and is a polynomial in tau² instead.
_OUTWARDS = np.concatenate([[1.0, 3, 5, 7, 10, 15, 24], 40 * 2.5 ** np.arange(48)])
MU_EDGES = np.concatenate([-_OUTWARDS[::-1], _OUTWARDS])
TAU_STEP = 1.5
TILE_SIZE = 13  # nodes each way
_FRACTIONS = (np.polynomial.chebyshev.chebpts2(TILE_SIZE) + 1) / 2
# The first mu edge's index, the lattice step at which log tau ends, and whether it starts at 0.
Tile = tuple[int, int, bool]

_DEPTH = 23.0  # an integrand is followed this far below its peak
# By the number of arms: how far the likelihood reaches, and the tau beside which it is a point.
_BEYOND, _VAST = {1: 60.0, 2: 200.0}, {1: 89.0, 2: 400.0}
_FARTHEST = 400.0  # a log odds ratio; by here the baseline's prior leaves less than e^-200


@quiet
def log_average(
    log_f: Callable[[Array, Array], Array],
    centre: Number,
    spread: float,
    mean: Array,
    sd: Array,
    tolerance: float,
) -> Array:
    """log ∫ f(z) Normal(z; mean, sd) dz for each mean and SD, where log f is concave and ≤ 0.

    The trapezoid rule, on nodes that crowd around `centre`: unlike Gauss–Hermite, it copes with
    the cliff of a zero cell under a wide normal. Its error is about the square of `tolerance`.
    `log_f` is given rows of z, and the index of the mean that each belongs to.
    """
    waiting, centre = np.arange(len(mean)), np.broadcast_to(centre, mean.shape)
    guess = mean + (centre - mean) * sd**2 / (sd**2 + spread**2)
    found, at_guess = log_f(np.column_stack([mean, guess]), waiting).T
    # Beyond this reach, the normal curve alone is far below a value that has been seen.
    reach = sd * np.sqrt(
        2 * (_DEPTH - np.maximum(found, at_guess - ((guess - mean) / sd) ** 2 / 2))
    )
    unit = 3 * min(spread, 1.0)
    low, high = (np.arcsinh((mean + side * reach - centre) / unit) for side in (-1, 1))
    waiting = waiting[sd > 1e-7 * spread + 1e-9 * np.abs(mean)]  # the others are f(mean)
    for count in (28, 36, 48, 64, 96, 192, 384, 768):
        if not len(waiting):
            break
        step = (high - low)[waiting] / count
        u = low[waiting, None] + step[:, None] * np.arange(count + 1)
        offset = np.sinh(u)
        z = centre[waiting, None] + unit * offset
        logs = log_f(z, waiting) - ((z - mean[waiting, None]) / sd[waiting, None]) ** 2 / 2
        top = logs.max(axis=1)
        logs = np.maximum(logs - top[:, None], -200)
        heights = np.exp(logs) * np.sqrt(1 + offset**2)
        total, coarse = heights.sum(axis=1), 2 * heights[:, ::2].sum(axis=1)
        found[waiting] = top + np.log(total * step * unit / sd[waiting]) - HALF_LOG_TWO_PI
        # Close in on the stretch that matters, and go again where half the nodes disagree.
        matters = logs > -_DEPTH
        low[waiting] += step * (matters.argmax(axis=1) - 1)
        high[waiting] -= step * (matters[:, ::-1].argmax(axis=1) - 1)
        done = np.abs(coarse / total - 1) < tolerance + 1e-13 * np.abs(top)
        waiting = waiting[~(done & (matters.sum(axis=1) > 9))]
    return found


class CountedStudy:
    def __init__(self, table: Table) -> None:
        self._arms = [Binomial(k, n - k) for k, n in zip(table[::2], table[1::2], strict=True)]
        self._marks = [arm.landmarks()[0] for arm in self._arms]
        (self.centre, self.spread), *others = self._marks
        self._tiles: dict[Tile, Array] = {}
        # Whether the likelihood falls away on both sides. A baseline's prior sees to that.
        self.bounded = bool(others) or 0 < table[0] < table[1]
        for centre, spread in others:
            self.centre, self.spread = self.centre - centre, np.hypot(self.spread, spread)
            self._two_arms = Interpolant(self._over_baselines, self.landmarks())

    def landmarks(self) -> list[tuple[float, float]]:
        return [(self.centre, self.spread)]

    def log_kernel(self, theta: Array) -> Array:
        if len(self._arms) == 1:
            return self._arms[0].log_kernel(theta)
        near = np.minimum(np.maximum(theta, -_FARTHEST), _FARTHEST)
        return self._two_arms(near) - (theta**2 - near**2) / (8 * BASELINE_SD**2)

    def _over_baselines(self, theta: Array) -> Array:
        (treated, control), ((t, t_se), (c, c_se)) = self._arms, self._marks
        half = np.clip(theta, -2 * _FARTHEST, 2 * _FARTHEST) / 2

        def log_f(baseline: Array, rows: Array) -> Array:
            shift = half[rows]
            return treated.log_kernel(baseline + shift) + control.log_kernel(baseline - shift)

        spread = (t_se**-2 + c_se**-2) ** -0.5
        centre = ((t - half[:, 0]) / t_se**2 + (c + half[:, 0]) / c_se**2) * spread**2
        zero = np.zeros(len(theta))
        return log_average(log_f, centre, spread, zero, zero + BASELINE_SD, 1e-7)[:, None]

    def tiles(self, wanted: list[Tile]) -> list[Array]:
        """log ∫ likelihood(θ) Normal(θ; mu, tau) dθ at each tile's nodes: a row for each tau.

        No prior comes into it, so it is kept while the priors change.
        """
        missing = [tile for tile in wanted if tile not in self._tiles]
        if missing:
            mu, tau = _nodes(missing)
            # Heavy tails ask for thousands of tiles, but most need no integral. Some lie so far
            # from the data that the likelihood there is nothing, or else level.
            distance = np.abs(mu - self.centre).min(axis=1)
            remote = distance > 20 * tau.max(axis=1) + _BEYOND[len(self._arms)]
            vast = ~remote & (tau.min(axis=1) > _VAST[len(self._arms)])
            logs, rest = np.empty(mu.shape), (~remote & ~vast).nonzero()[0]
            if remote.any():
                logs[remote] = self.log_kernel(mu[remote])
            if vast.any():
                logs[vast] = self._from_afar(mu[vast], tau[vast])
            for start in range(0, len(rest), 6):  # few enough to stay in the processor's cache
                some = rest[start : start + 6]
                cells = self.centre, self.spread, mu[some].ravel(), tau[some].ravel()
                found = log_average(lambda z, _: self.log_kernel(z), *cells, 5e-5)
                logs[some] = found.reshape(len(some), -1)
            self._tiles.update(zip(missing, logs.reshape(-1, TILE_SIZE, TILE_SIZE), strict=True))
        return [self._tiles[tile] for tile in wanted]

    def _from_afar(self, mu: Array, tau: Array) -> Array:
        """Beside so large a tau, only the likelihood's area, mean and SD matter."""
        if self.bounded:
            curve = self._curve
            mean, sd = curve.moments()
            assert mean is not None and sd is not None
            spread = np.hypot(tau, sd)
            return (
                curve.log_mass - ((mu - mean) / spread) ** 2 / 2 - np.log(spread) - HALF_LOG_TWO_PI
            )
        # No events in n is the chance that θ lies below the logit of a Beta(1, n); and conversely.
        arm = self._arms[0]
        n, side = arm.events + arm.non_events, 1 if arm.events else -1
        gap = side * mu - special.digamma(n) + special.digamma(1)
        return special.log_ndtr(gap / np.sqrt(tau**2 + special.polygamma(1, [1, n]).sum()))

    @lazy
    def _curve(self) -> Curve:
        return Curve(REAL, self.log_kernel, self.landmarks())


def _nodes(tiles: list[Tile]) -> tuple[Array, Array]:
    """A row of mu and a row of tau for each tile."""
    column, row, from_zero = np.array(tiles).T[..., None]
    mu = MU_EDGES[column] + (MU_EDGES[column + 1] - MU_EDGES[column]) * _FRACTIONS
    below = np.where(from_zero, np.sqrt(_FRACTIONS), np.exp(TAU_STEP * (_FRACTIONS - 1)))
    return np.tile(mu, TILE_SIZE), (np.exp(TAU_STEP * row) * below).repeat(TILE_SIZE, axis=1)


# Editing one row of the data leaves the work on the others standing.
counted_study = lru_cache(maxsize=2048)(CountedStudy)
