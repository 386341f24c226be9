"""A counted study's integrated likelihood: log ∫ likelihood(θ) Normal(θ; mu, tau) dθ.

It is kept at the Chebyshev points of tiles of the plane. No prior comes into it, so the tiles stay
while the priors change. A value comes from a trapezoid rule that all the studies share, else from
Gauss–Hermite quadrature, else from the adaptive integrator. The first two check themselves.
Without either of them, a first fit of 22 trials takes 0.7 to 0.8 s in place of 0.14 s.
"""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial import chebyshev, hermite_e

from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.distributions.outlines import with_compromises
from bayesdesk.stats.models.hierarchical.binomial_study import CountedStudy, RateStudy
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.nested_quadrature import Place, log_integrals

# The plane of mu and log tau is cut into tiles, the same for every study. Tile (0, ·) reaches
# down to tau = 0, and is a polynomial in tau² instead.
_OUTWARDS = np.concatenate([[1.0, 3, 5, 7, 10, 15, 24], 40 * 2.5 ** np.arange(48)])
_MU_EDGES = np.concatenate([-_OUTWARDS[::-1], _OUTWARDS])
TAU_STEP = 1.5  # a tile's height, in log tau
TILE_SIZE = 13  # Chebyshev points each way
_FRACTIONS = (chebyshev.chebpts2(TILE_SIZE) + 1) / 2
# The ends of mu, the lattice step at which log tau ends, and whether tau starts at 0.
Tile = tuple[float, float, int, bool]
# In half-widths of a tile, how far off a bend must be: the polynomial's error is then about 4^-13.
_CLEARANCE = 2.0

_REMOTE = 60.0  # this far from its centre, a likelihood is nothing, or else level
_VAST_TAU = 89.0  # beside this, a likelihood is all but a point or a step

# Nodes that all studies share, 0.08 apart in the middle, for a tau that is several times that.
_SHARED_STEP, _SHARED_CORE, _SHARED_TAUS = 0.01, 8.0, (0.2, 100.0)
_SPECTRUM = 2e-5  # the most at half a cycle a node; its square is about the rule's error
_SHARED_ANGLES = np.arange(-540, 541) * _SHARED_STEP
_SHARED = _SHARED_CORE * np.sinh(_SHARED_ANGLES)
_SHARED_WIDTHS = _SHARED_CORE * _SHARED_STEP * np.cosh(_SHARED_ANGLES)

# The greatest SD of the integrand for each Gauss–Hermite rule. A count's log likelihood has a
# third derivative no larger than its second, so that SD is a bound on the skewness too.
_HERMITE = [(limit, *hermite_e.hermegauss(count)) for limit, count in ((0.06, 6), (0.24, 12))]
_SMOOTH = 1.5  # the distance from a bend at which those limits hold
_SURVEY = 300  # points at which a likelihood's slope is read
_SURVEYED = 60.0  # how far from its centre


def tile_edges(studies: Sequence[CountedStudy]) -> Array:
    """The tiles' edges in mu. They are halved around each bend, down to half its study's SE."""
    bends, edges = np.array([study.bend for study in studies]), _MU_EDGES
    finest = np.array([study.spread / 4 for study in studies])
    while True:
        halves = np.diff(edges)[:, None] / 2
        middles = edges[:-1, None] + halves
        near = (np.abs(middles - bends) < _CLEARANCE * halves) & (halves > finest)
        if not near.any():
            return edges
        edges = np.sort(np.append(edges, middles[near.any(axis=1)]))


@quiet
def tile_values(studies: Sequence[CountedStudy], wanted: list[Tile]) -> Array:
    """The log integrated likelihood, by study, tile, tau and mu."""
    lacking = [study for study in studies if not all(map(study.tiles.__contains__, wanted))]
    missing = [tile for tile in wanted if any(tile not in study.tiles for study in lacking)]
    if missing:
        mu, tau = _nodes(missing)
        for study, logs in zip(lacking, _by_shared_trapezoid(lacking, mu, tau), strict=True):
            new = [index for index, tile in enumerate(missing) if tile not in study.tiles]
            found = _completed(study, mu[new], tau[new], logs[new])
            study.tiles.update(zip((missing[index] for index in new), found, strict=True))
    pieces = [study.tiles[tile] for study in studies for tile in wanted]
    return np.concatenate(pieces or [np.empty(0)]).reshape(
        len(studies), len(wanted), TILE_SIZE, TILE_SIZE
    )


def _nodes(tiles: list[Tile]) -> tuple[Array, Array]:
    """A row of mu and a row of tau for each tile."""
    low, high, row, from_zero = np.array(tiles).T[..., None]
    mu = low + (high - low) * _FRACTIONS
    below = np.where(from_zero, np.sqrt(_FRACTIONS), np.exp(TAU_STEP * (_FRACTIONS - 1)))
    return np.tile(mu, TILE_SIZE), (np.exp(TAU_STEP * row) * below).repeat(TILE_SIZE, axis=1)


def _by_shared_trapezoid(studies: list[CountedStudy], mu: Array, tau: Array) -> Array:
    """The first way: one matrix product for all the studies. NaN where it will not do."""
    logs = np.full((len(studies), *mu.shape), np.nan)
    low, high = _SHARED_TAUS
    near = (tau.min(axis=1) > low) & (tau.max(axis=1) < high) & (np.abs(mu).max(axis=1) < 50)
    broad = [i for i, study in enumerate(studies) if study.spread > 1.5 * _SHARED_WIDTHS.min()]
    if not (broad and near.any()):
        return logs
    within = np.abs(_SHARED) < np.abs(mu[near]).max() + 8 * tau[near].max() + 10
    theta, widths = _SHARED[within], _SHARED_WIDTHS[within]
    terms, first, last = np.zeros((len(broad), len(theta))), mu[near].min(), mu[near].max()
    for row, study in zip(terms, (studies[i] for i in broad), strict=True):
        ends = min(first, study.centre) - study.tail, max(last, study.centre) + study.tail
        some = slice(*theta.searchsorted(ends))
        row[some] = np.exp(np.maximum(study.log_kernel(theta[some]), -350)) * widths[some]
    # Each sum is followed by its spectrum at nearly half a cycle a node.
    wave = np.exp(0.95j * np.pi * np.arange(len(theta)))
    stacked = np.concatenate([terms, terms * wave.real, terms * wave.imag])
    for tile in near.nonzero()[0]:
        centres, sd = mu[tile], tau[tile]
        reach = 24 * sd.max() + np.ptp(centres)
        some = slice(*theta.searchsorted(centres[0] + np.array([-reach, reach])))
        normal = np.square(theta[some, None] - centres) * (-0.5 / sd**2)
        np.exp(np.maximum(normal, -350, out=normal), out=normal)
        totals, real, imaginary = (stacked[:, some] @ normal).reshape(3, len(broad), -1)
        # A likelihood that is still rising at the last nodes may have its mass beyond them.
        at_ends = terms[:, some][:, [0, -1]] @ normal[[0, -1]]
        sure = (np.hypot(real, imaginary) < _SPECTRUM * totals) & (at_ends < 1e-11 * totals)
        sure &= totals > 1e-120
        logs[broad, tile] = np.where(sure, np.log(totals / sd) - HALF_LOG_TWO_PI, np.nan)
    return logs


def _completed(study: CountedStudy, mu: Array, tau: Array, logs: Array) -> Array:
    """One study's tiles, with each NaN filled in."""
    # Heavy tails ask for thousands of tiles, but most need no integral. Some lie so far from the
    # data that the likelihood there is nothing, or else level.
    remote = np.abs(mu - study.centre).min(axis=1) > 20 * tau.max(axis=1) + _REMOTE
    vast = ~remote & (tau.min(axis=1) > _VAST_TAU)
    if remote.any():
        logs[remote] = study.log_kernel(mu[remote])
    if vast.any():
        logs[vast] = study.log_integral_for_vast_tau(mu[vast], tau[vast])
    if (left := np.isnan(logs)).any():
        logs[left] = _by_gauss_hermite(study, mu[left], tau[left])
    if (left := np.isnan(logs)).any():
        logs[left] = _by_adaptive_quadrature(study, mu[left], tau[left])
    return logs


def _by_gauss_hermite(study: CountedStudy, mu: Array, tau: Array) -> Array:
    """The second way: Gauss–Hermite, where the integrand is narrow. NaN where it will not do."""
    tau = np.maximum(tau, 1e-100)
    slope, curvature = _at_peaks(study, mu, tau)
    shrink = (1 + curvature * tau**2) ** -0.5
    sd, logs = tau * shrink, np.full(len(mu), np.nan)
    # Near a risk ratio's bend, the integrand must be narrower in proportion.
    span = sd / np.minimum(np.abs(mu + slope * tau**2 - study.bend) / _SMOOTH, 1)
    narrower = -1.0
    for limit, nodes, weights in _HERMITE:
        some = ((span > narrower) & (span <= limit)).nonzero()[0]
        narrower = limit
        if not len(some):
            continue
        scores = (slope * tau)[some] + shrink[some] * nodes[:, None]
        found = study.log_kernel(mu[some] + tau[some] * scores)
        found += (nodes[:, None] ** 2 - scores**2) / 2
        middle = found[len(nodes) // 2]
        total, first, second = (weights * nodes ** np.arange(3)[:, None]) @ np.exp(found - middle)
        # If the rule sits on the integrand, that has a mean near 0 and a variance near 1.
        sure = (np.abs(first) < 1.5 * limit * total) & (np.abs(second / total - 1) < 0.3 * limit)
        logs[some] = np.where(sure, middle + np.log(total * shrink[some]) - HALF_LOG_TWO_PI, np.nan)
    return logs


def _at_peaks(study: CountedStudy, mu: Array, tau: Array) -> tuple[Array, Array]:
    """L′ and -L″ at the θ where θ - tau² L′(θ) = mu, from a survey of the log likelihood L."""
    unit = min(study.spread, 1.0)
    gaps = np.array([min(mu.min() - study.centre, 0) - 3, max(mu.max() - study.centre, 0) + 3])
    first, last = np.arcsinh(np.clip(gaps, -_SURVEYED, _SURVEYED) / unit).tolist()
    theta = study.centre + unit * np.sinh(np.linspace(first, last, _SURVEY))
    slopes = np.diff(study.log_kernel(theta)) / np.diff(theta)
    middles = (theta[1:] + theta[:-1]) / 2
    curvatures = np.maximum(-np.diff(slopes) / np.diff(middles), 0)
    # Each tau has its own stretch of one rising function, so that one search finds every peak.
    taus, which = np.unique(tau, return_inverse=True)
    scaling, starts = 1 / (1 + (taus / unit) ** 2), 4 * _SURVEYED * np.arange(len(taus))
    sides = (middles - study.centre - taus[:, None] ** 2 * slopes) * scaling[:, None]
    rising = np.clip(sides, -1.5 * _SURVEYED, 1.5 * _SURVEYED) + starts[:, None]
    asked = (mu - study.centre) * scaling[which] + starts[which]
    peak = np.interp(asked, rising.ravel(), np.tile(middles, len(taus)))
    if isinstance(study, RateStudy):  # far out it is too steep for the survey: polish by Newton
        for _ in range(5):
            slope, curvature = study.derivatives(peak)
            peak -= np.clip((peak - mu - tau**2 * slope) / (1 + tau**2 * curvature), -1, 1)
        return study.derivatives(peak)
    # A tiny tau leaves the peak too near mu for their difference to give the slope.
    slope = np.where(tau < unit / 10, np.interp(peak, middles, slopes), (peak - mu) / tau**2)
    return slope, np.interp(peak, theta[1:-1], curvatures)


def _by_adaptive_quadrature(study: CountedStudy, mu: Array, tau: Array) -> Array:
    """The third way, which suits any shape: even the cliff of a zero cell under a wide normal."""
    mu, tau = mu[:, None], np.maximum(tau, 1e-100)[:, None]

    def log_f(theta: Place, rows: Array) -> Array:
        score = (theta.base - mu[rows] + theta.offset) / tau[rows]
        return study.log_kernel(theta.value) - score**2 / 2

    marks = with_compromises([(study.centre, min(study.spread, 1.0))], (mu, tau))
    if study.bend.imag < study.spread:
        marks.append((study.bend.real, max(study.bend.imag, study.spread / 20)))
    totals = log_integrals(log_f, len(mu), [*marks, (mu, tau)], -np.inf, np.inf)
    return totals - np.log(tau[:, 0]) - HALF_LOG_TWO_PI
