"""Mantel–Haenszel estimates, Poisson regression and analysis of variance, within strata."""

from dataclasses import replace

import numpy as np
from scipy import special

from bayesdesk.stats.classical import (
    Classical,
    classical_clustered,
    classical_estimate,
    classical_t,
)
from bayesdesk.stats.models.hierarchical.classical import mantel_haenszel
from bayesdesk.stats.models.negative_binomial import NO_DISPERSION
from bayesdesk.stats.models.strata.common_difference import StratifiedSamples
from bayesdesk.stats.models.strata.conditional_likelihood import StratifiedRates
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.roots import maximise
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

_MEASURES = {"difference": "difference", "ratio": "risk_ratio", "odds_ratio": "odds_ratio"}


def classical_tables(tables: Array, level: float) -> dict[str, Classical]:
    """Mantel and Haenszel's estimates, and Cochran's test without a continuity correction."""
    tables = tables[(tables[:, 1::2] > 0).all(axis=1)]
    a, n, c, m = tables.T
    size, events = n + m, a + c
    variance = np.sum(n * m * events * (size - events) / (size**2 * (size - 1)))
    p_value = float(special.chdtrc(1, np.sum(a - events * n / size) ** 2 / variance))
    found = {}
    for name, measure in _MEASURES.items():
        if pooled := mantel_haenszel(measure, tables):
            scale, null = (REAL, 0.0) if name == "difference" else (POSITIVE, 1.0)
            wald = classical_estimate(*pooled, level, null, scale)
            method = "Mantel and Haenszel's average of the comparisons within rows."
            found[name] = replace(wald, exact=None, p_value=p_value, method=method)
    return found


def classical_rates(strata: StratifiedRates, clustered: bool, level: float) -> Classical:
    """Wald's interval from a Poisson or negative binomial regression on arm and stratum."""
    (theta, spread), cells, log_d = strata.landmark, strata.cells, np.array(NO_DISPERSION)
    for _ in range(3 if clustered else 1):  # the two estimates hardly depend on each other
        log_d = np.array(cells.likeliest_dispersion(theta)) if clustered else log_d
        reach = 3 + 10 * spread
        theta = maximise(lambda at, d=log_d: cells.fit(at, d)[2], theta - reach, theta + reach)  # type: ignore[misc]
    step = spread / 50
    left, middle, right = cells.fit(theta + step * np.array([-1.0, 0, 1]), log_d)[2]
    if not (bend := 2 * middle - left - right) > 0:  # the dispersion leaves it without a peak
        return Classical(None, None, None, None)
    return classical_clustered(theta, float(step / bend**0.5), level, 1.0)


def classical_differences(
    samples: StratifiedSamples, known_sd: float | None, shared: bool, level: float
) -> Classical:
    """Analysis of variance with a term for each stratum; or, with an SD for each arm, Welch's."""
    if known_sd:
        variances, df = np.full(2, known_sd**2), np.inf
    elif shared:
        (scatter,) = samples.scatters(True)
        variances, df = np.full(2, scatter.squares / scatter.df), scatter.df
    else:
        variances = samples.squares.sum(axis=1) / samples.df
        parts = variances * (samples.weights(variances) ** 2 / samples.n[:, samples.both]).sum(
            axis=1
        )
        df = parts.sum() ** 2 / (parts**2 / samples.df).sum()  # Satterthwaite
    if not variances.all():
        return Classical(float(samples.gaps.mean()), None, None, None)
    weights = samples.weights(variances)
    return classical_t(
        weights @ samples.gaps / weights.sum(), weights.sum() ** -0.5, df, level, 0.0
    )
