"""Tests for confounding by stratum: whether adding strata up would distort a comparison.

Each function takes a row for each stratum, and compares score estimates, which exist with any
number of events.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, quiet

_BEYOND_CHANCE = 0.01  # a p-value
# In SEs. An interval that is out of place by this much still holds the truth 94.3 times in 100.
_MATTERS = 0.25
_REACH = np.array([-1.96, 1.96])


class Confounding(NamedTuple):
    """The first three are by more than chance, which randomised batches of one trial are not."""

    baselines_differ: bool
    allocation_differs: bool
    estimates_differ: bool  # within the strata, and from their totals
    matters: bool  # an end of the 95% interval would move


def _differ(statistic: float, df: int) -> bool:
    return bool(special.chdtrc(df, statistic) < _BEYOND_CHANCE)


def _allocation_differs(n: Array, m: Array) -> bool:
    """Pearson's test of one share of treated patients."""
    size, share = n + m, n.sum() / (n + m).sum()
    return _differ(((n - size * share) ** 2 / size).sum() / (share * (1 - share)), len(n) - 1)


def _hausman_test(n: Array, x: Array, m: Array, y: Array, variance: float) -> bool:
    """Hausman's test of the difference in means within strata against that of the totals. The
    arms have sizes n and m, and sums x and y; `variance` is that of a unit of size.

    On its one degree of freedom it finds a small confounding in each of many strata, which tests
    of the strata themselves would miss.
    """
    weight = np.sum(n * m / (n + m))
    gap = np.sum((x * m - y * n) / (n + m)) / weight - x.sum() / n.sum() + y.sum() / m.sum()
    lost = 1 / weight - 1 / n.sum() - 1 / m.sum()  # 0 if the allocation is the same in all
    return lost * weight > 1e-9 and _differ(gap**2 / (variance * lost), 1)


def _matters(within: tuple[float, float], pooled: tuple[float, float]) -> bool:
    """Each is an estimate and its SE."""
    gaps = within[0] - pooled[0] + _REACH * (within[1] - pooled[1])
    return bool(np.abs(gaps).max() > _MATTERS * min(within[1], pooled[1]))


def _score(a: Array, n: Array, c: Array, m: Array, binomial: bool) -> tuple[float, float]:
    """The log ratio and its SE, as (observed − expected) / variance."""
    size, events = n + m, a + c
    finite = (size - events) / np.maximum(size - 1, 1) if binomial else 1
    variance = np.sum(events * n * m / size**2 * finite)
    return np.sum(a - events * n / size) / variance, variance**-0.5


@quiet
def confounding_in_counts(tables: Array, binomial: bool) -> Confounding:
    """Events and patients, or events and exposure: treated, and then controls."""
    (a, n, c, m), totals = tables.T, tables.sum(axis=0)
    # Pearson's test of each stratum's events, against those of one risk or rate in each arm.
    means, sizes = totals[::2] / totals[1::2], tables[:, 1::2]
    squares = (a + c - sizes @ means) ** 2 / (sizes @ (means * (1 - binomial * means)))
    baselines = _differ(np.nansum(squares), len(a) - 1)
    mean = totals[::2].sum() / totals[1::2].sum()
    differ = _hausman_test(n, a, m, c, mean * (1 - binomial * mean))
    matters = _matters(_score(a, n, c, m, binomial), _score(*totals, binomial))  # type: ignore[call-arg]
    if binomial:
        return Confounding(baselines, _allocation_differs(n, m), differ, matters)
    # Exposure has no chance variation to judge allocation by. And baselines that differ always
    # matter, since the pooled model would take them for dispersion.
    return Confounding(baselines, True, differ, matters or baselines)


@quiet
def confounding_in_means(treated: Array, controls: Array, known_sd: float | None) -> Confounding:
    """Patients, their mean, and the sum of squares about it."""
    (n, x, own), (m, y, other) = treated.T, controls.T
    size, weights = (n + m).sum(), n * m / (n + m)
    effect = weights @ (x - y) / weights.sum()
    residual = own.sum() + other.sum() + weights @ (x - y - effect) ** 2
    means = n @ x / n.sum(), m @ y / m.sum()
    whole = own.sum() + other.sum() + n @ (x - means[0]) ** 2 + m @ (y - means[1]) ** 2
    df = size - len(n) - 1
    if known_sd:
        sds, differ = (known_sd, known_sd), _differ((whole - residual) / known_sd**2, len(n) - 1)
    else:
        sds = (residual / df) ** 0.5, (whole / (size - 2)) ** 0.5
        ratio = (whole - residual) / (len(n) - 1) / sds[0] ** 2
        differ = bool(special.fdtrc(len(n) - 1, df, ratio) < _BEYOND_CHANCE)
    within = effect, sds[0] / weights.sum() ** 0.5
    pooled = means[0] - means[1], sds[1] * (1 / n.sum() + 1 / m.sum()) ** 0.5
    hausman = _hausman_test(n, n * x, m, m * y, sds[1] ** 2)
    return Confounding(differ, _allocation_differs(n, m), hausman, _matters(within, pooled))
