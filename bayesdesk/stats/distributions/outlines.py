"""Landmarks of a belief: rough centres and spreads, which tell an integral where to look."""

from functools import lru_cache

import numpy as np

from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.numerics.arrays import log_sum
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, Scale

_OUTLINE = np.array([0.16, 0.5, 0.84])  # a normal's mean, and an SD either side


def outline(belief: Distribution, scale: Scale) -> Landmark | None:
    """The centre and spread on this working scale of a belief that is not a Mixture, if proper."""
    if isinstance(belief, Points):
        z = np.maximum(scale.to_z(belief.values), -700 if scale is POSITIVE else -np.inf)
        centre = belief.weights @ z
        return centre, np.sqrt(belief.weights @ (z - centre) ** 2)
    if isinstance(belief, Normal) and belief.scale is scale:
        return belief.mu, belief.sigma
    return _from_quantiles(belief, scale) if belief.proper else None


@lru_cache(maxsize=64)  # every level of a nest of integrals asks again
def _from_quantiles(belief: Continuous, scale: Scale) -> Landmark:
    low, middle, high = np.clip(scale.to_z(belief.quantile(_OUTLINE)), -1e100, 1e100)
    if belief.scale is scale is POSITIVE and not -700 < low < high < 700:
        low, middle, high = belief.table.quantile(_OUTLINE)  # too vague for x itself
    return middle, max(min(middle - low, high - middle), 1e-15 * abs(middle), 1e-100)


def steep_ends(belief: Continuous, scale: Scale) -> list[Landmark]:
    """Where a belief on a narrower scale may rise without bound, as a gamma's density can at 0.

    A landmark with almost no spread makes the integral logarithmic there.
    """
    if belief.scale is scale:
        return []
    ends = scale.to_z(np.array(belief.limits))
    room = np.exp(belief.scale.log_slope(np.array(belief.z_limits)))  # 0 unless it is cut short
    return [
        (end, max(spread * np.exp(-scale.log_slope(end)), 1e-13 * abs(limit), 1e-250))
        for end, limit, spread in zip(ends, belief.limits, room, strict=True)
        if np.isfinite(end)
    ]


def with_compromises(marks: list[Landmark], belief: Landmark | None) -> list[Landmark]:
    """The landmarks, and then where each would settle with the belief if both were normal."""
    if belief is None:
        return marks
    centre, variance = belief[0], belief[1] ** 2
    pulls = [(at, spread, variance / (variance + spread**2)) for at, spread in marks]
    return marks + [(centre + k * (at - centre), spread * k**0.5) for at, spread, k in pulls]


def distinct(marks: list[Landmark]) -> list[Landmark]:
    """The landmarks, without those that an earlier one already covers."""
    kept: list[Landmark] = []
    for at, spread in marks:
        if spread > 0 and not any(abs(at - a) < spread and s < 3 * spread for a, s in kept):
            kept.append((float(at), float(spread)))
    return kept


def clusters(points: Points, width: float) -> list[tuple[float, Points]]:
    """Groups of values that blur into one peak at this width, each with its log probability."""
    alive = points.log_weights > -np.inf
    values, logs = points.values[alive], points.log_weights[alive]
    z = np.maximum(points.scale.to_z(values), -1e100)
    bins = np.floor((z - z.min()) / (4 * width)) if len(z) > 8 else z
    groups = [bins == each for each in np.unique(bins)]
    totals = [log_sum(logs[group]) for group in groups]
    return [
        (total, Points(points.scale, values[group], logs[group] - total))
        for total, group in zip(totals, groups, strict=True)
    ]
