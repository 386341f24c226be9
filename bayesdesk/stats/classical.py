"""The usual frequentist figures, shown beside the Bayesian ones."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from bayesdesk.stats.families import Beta


@dataclass(frozen=True)
class Classical:
    estimate: float | None
    se: float | None
    wald: tuple[float, float] | None
    exact: tuple[float, float] | None
    null: float | None = None  # the value that the p-value tests
    p_value: float | None = None  # two-sided


def wald_interval(estimate: float, se: float, level: float) -> tuple[float, float]:
    margin = float(special.ndtri((1 + level) / 2)) * se
    return estimate - margin, estimate + margin


def classical_proportion(events: float, n: float, level: float, null: float | None) -> Classical:
    """The Clopper–Pearson interval, and the test that agrees with it: twice the smaller tail."""
    if n == 0:
        return Classical(None, None, None, None)
    estimate = events / n
    se = (estimate * (1 - estimate) / n) ** 0.5
    # P(K ≥ k | p) = P(Beta(k, n - k + 1) ≤ p), and P(K ≤ k | p) = P(Beta(k + 1, n - k) > p).
    as_many = Beta(events, n - events + 1) if events > 0 else None
    as_few = Beta(events + 1, n - events) if events < n else None
    lower = as_many.quantile(np.array([(1 - level) / 2]))[0] if as_many else 0.0
    upper = as_few.quantile(np.array([(1 + level) / 2]))[0] if as_few else 1.0
    p_value = None
    if null is not None:
        at = np.array([null])
        tails = as_many.tails(at)[0][0] if as_many else 1, as_few.tails(at)[1][0] if as_few else 1
        p_value = min(1.0, 2 * float(min(tails)))
    wald = wald_interval(estimate, se, level)
    return Classical(estimate, se, wald, (float(lower), float(upper)), null, p_value)
