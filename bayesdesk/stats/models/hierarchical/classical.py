"""The usual frequentist meta-analyses: by inverse variance, and Mantel and Haenszel's."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.inverse_cdf import student_quantile

_LENT_DF = 4  # enough that two or three like values do not pass for a precise mean


@dataclass(frozen=True)
class Pooled:
    """A random-effects estimate, with its measures of heterogeneity."""

    estimate: float
    se: float
    tau: float
    q: float  # Cochran's
    p_value: float | None  # of Q
    i_squared: float | None


def dersimonian_laird(estimates: Array, errors: Array) -> Pooled:
    """DerSimonian and Laird's (1986) random-effects estimate.

    tau² = (Q − (k − 1)) / (Σw − Σw² / Σw), or 0 if that is negative.
    """
    weights, df = errors**-2.0, len(estimates) - 1
    total = weights.sum()
    q = float(weights @ (estimates - weights @ estimates / total) ** 2)
    pairs = 2 * weights[1:] @ weights.cumsum()[:-1] / total  # Σw − Σw²/Σw, without the subtraction
    variance = max(q - df, 0) / pairs if df else 0.0
    weights = 1 / (errors**2 + variance)
    return Pooled(
        float(weights @ estimates / weights.sum()),
        float(weights.sum() ** -0.5),
        float(np.sqrt(variance)),
        q,
        float(special.chdtrc(df, q)) if df else None,
        max(1 - df / max(q, 1e-300), 0.0) if df else None,
    )


@quiet
def mantel_haenszel(measure: str, tables: Array) -> tuple[float, float] | None:
    """The common effect and its SE, on the working scale, from a row of counts for each study.

    Nothing is added to any cell. The variances hold for many sparse tables as for a few large
    ones: Robins, Breslow and Greenland's (1986) for odds, Greenland and Robins's (1985) for a risk
    ratio, and Sato's (1989) for a difference. None where the ratio is 0 or infinite.
    """
    a, n, c, m = tables.T
    b, d, size = n - a, m - c, n + m
    if measure == "difference":
        weight = np.sum(n * m / size)
        estimate = np.sum((a * m - c * n) / size) / weight
        p = np.sum((n**2 * c - m**2 * a + n * m * (m - n) / 2) / size**2)
        variance = (estimate * p + np.sum((a * d + c * b) / size) / 2) / weight**2
    elif measure == "risk_ratio":
        top, bottom = np.sum(a * m / size), np.sum(c * n / size)
        estimate = np.log(top / bottom)
        variance = np.sum((n * m * (a + c) - a * c * size) / size**2) / (top * bottom)
    else:
        tops, bottoms = a * d / size, b * c / size
        estimate = np.log(tops.sum() / bottoms.sum())
        shares = ((a + d) / tops.sum() + (b + c) / bottoms.sum()) / size
        variance = shares @ (tops / tops.sum() + bottoms / bottoms.sum()) / 2
    return (float(estimate), math.sqrt(variance)) if 0 < variance < np.inf else None


def mean_difference(means: tuple[float, ...], standardised: bool) -> tuple[float, float]:
    """A difference and its SE, from the patients, mean and SD in each arm.

    Plain, each arm has its own variance. Standardised, it is Hedges' (1981) g: the difference in
    pooled SDs, times J = Γ(df/2) / (√(df/2) Γ((df − 1)/2)), which removes the bias of small
    samples. Its variance is 1/n₁ + 1/n₂ + g² / (2 (n₁ + n₂)).
    """
    n1, mean1, sd1, n2, mean2, sd2 = means
    if not standardised:
        return mean1 - mean2, math.sqrt(sd1**2 / n1 + sd2**2 / n2)
    df = n1 + n2 - 2
    pooled_sd = math.sqrt(((n1 - 1) * sd1**2 + (n2 - 1) * sd2**2) / df)
    unbiasing = float(special.poch((df - 1) / 2, 0.5)) / math.sqrt(df / 2)
    g = unbiasing * (mean1 - mean2) / pooled_sd
    return g, math.sqrt(1 / n1 + 1 / n2 + g**2 / (2 * (n1 + n2)))


def errors_of_means(sizes: Array, sds: Array) -> Array:
    """An SE for each group's mean that allows for its SD being an estimate. An unknown SD is NaN.

    Each variance is drawn towards the pooled one, which counts as up to 4 degrees of freedom
    (Smyth 2004). The SE is then widened until its normal 95% interval is Student's.
    """
    own = np.where(np.isnan(sds), 0, sizes - 1)
    squares = own * np.nan_to_num(sds) ** 2
    lent = np.minimum(own.sum() - own, _LENT_DF)
    variances = (squares + lent * squares.sum() / own.sum()) / (own + lent)
    widening = student_quantile(own + lent, np.full(len(sizes), 0.975)) / special.ndtri(0.975)
    return np.sqrt(variances / sizes) * widening


def normal_estimate(
    measure: str, table: tuple[float, ...], always_add: bool = False
) -> tuple[float, float]:
    """An estimate and its SE from events and patients in each arm, on the working scale.

    A table with an empty cell has a half added to every cell, except for a risk difference's
    estimate, which needs none.
    """
    events, sizes = table[::2], table[1::2]
    half = 0.5 * (always_add or any(k in (0, n) for k, n in zip(events, sizes, strict=True)))
    arms = []
    for raw, size in zip(events, sizes, strict=True):
        k, n = raw + half, size + 2 * half
        if measure == "difference":
            arms.append((raw / size, k * (n - k) / n**3))
        elif measure == "risk_ratio":
            arms.append((np.log(k / n), (n - k) / (k * n)))
        else:
            arms.append((np.log(k / (n - k)), 1 / k + 1 / (n - k)))
    estimate = arms[0][0] - sum(value for value, _ in arms[1:])
    return float(estimate), float(sum(variance for _, variance in arms) ** 0.5)
