"""Expectation propagation (Minka, 2001): a normal *site* in place of a coefficient's prior.

The *cavity* is what all else says of the coefficient, and the *tilted* distribution is the cavity
times the real prior. The site is chosen to leave the same mean and SD.
"""

from functools import lru_cache

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.regression.parts import PriorComponent

_GRID = np.linspace(-7, 7, 57)
SCORES = np.linspace(-4, 4, 33)  # where the quantiles of an approximation are kept
_STEPS = np.geomspace(1e-6, 1, 25)  # in from a limit, where the mass may be piled


@frozen
class Tilted:
    """One part of a prior times the cavity."""

    log_mass: float
    mean: float
    sd: float
    lumpiness: float  # 1 / the efficiency of a t with that mean and SD as its proposal
    quantiles: Array | None = None  # at SCORES


@quiet
def tilted(part: PriorComponent, centre: float, spread: float, df: float = 1e30) -> Tilted:
    """The tilted distribution for a normal cavity; or with `df`, for a t."""

    def log_curve(x: Number) -> Number:
        return -(df + 1) / 2 * np.log1p(((x - centre) / spread) ** 2 / df)

    if part.value is not None:
        return Tilted(part.log_weight + log_curve(part.value), part.value, 0, 1)
    marks = [centre + spread * _GRID, _quantiles(part)]
    if part.outline:  # where the two would settle if the prior were normal
        share = spread**2 / (spread**2 + part.outline[1] ** 2)
        between = centre + share * (part.outline[0] - centre)
        marks.append(between + part.outline[1] * share**0.5 * _GRID)
    for limit, inwards in zip(part.limits, (spread, -spread), strict=True):
        if np.isfinite(limit):
            marks.append(limit + inwards * _STEPS)
    cuts = np.unique(np.clip(np.concatenate(marks), *part.limits))
    x, widths = (cuts[1:] + cuts[:-1]) / 2, np.diff(cuts)
    logs = part.log_density(x) + log_curve(x) + np.log(widths)
    total = log_sum(logs)
    masses = np.exp(logs - total)
    mean = masses @ x
    sd = np.sqrt(masses @ ((x - mean) ** 2 + widths**2 / 12))
    proposed = 0.39 / sd * (1 + ((x - mean) / sd) ** 2 / 10) ** -5.5 * widths
    scores = special.ndtri(np.clip(np.append(0, masses.cumsum()), 1e-12, 1 - 1e-12))
    lumpiness, quantiles = np.nansum(masses**2 / proposed), np.interp(SCORES, scores, cuts)
    return Tilted(part.log_weight + total, mean, sd, lumpiness, quantiles)


@lru_cache(maxsize=256)
def _quantiles(part: PriorComponent) -> Array:
    assert part.curve is not None
    if not part.proper:
        return np.zeros(0)
    z = part.scale.to_z(part.curve.quantile(special.ndtr(_GRID[4:-4])))
    return z[np.isfinite(z)]


def pooled(each: list[Tilted]) -> Landmark:
    """The mean and SD of all the parts together."""
    logs, means, sds = np.array([(one.log_mass, one.mean, one.sd) for one in each]).T
    weights = np.exp(logs - log_sum(logs))
    mean = weights @ means
    return mean, np.sqrt(weights @ (sds**2 + (means - mean) ** 2))


def initial_site(parts: list[PriorComponent]) -> Landmark:
    """A centre and a spread, from the prior alone. The spread of an improper one is infinite."""
    marks = [_outline(part) for part in parts]
    if len(parts) == 1:
        return marks[0]
    return pooled([Tilted(p.log_weight, *m, 1) for p, m in zip(parts, marks, strict=True)])


def _outline(part: PriorComponent) -> Landmark:
    if part.value is not None:
        return part.value, 0.0
    if isinstance(part.curve, Normal) and part.is_gaussian:
        return part.curve.mu, part.curve.sigma
    if part.outline:
        return part.outline
    return min(max(0.0, part.limits[0]), part.limits[1]), np.inf
