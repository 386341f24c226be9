"""Frequentist estimates, confidence intervals and tests, shown beside the Bayesian ones."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal, StudentT
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale


@dataclass(frozen=True)
class Classical:
    """An estimate with whichever standard error, intervals and test it has."""

    estimate: float | None
    se: float | None
    wald: tuple[float, float] | None
    exact: tuple[float, float] | None
    null: float | None = None  # the value that the p-value tests
    p_value: float | None = None  # two-sided
    score: tuple[float, float] | None = None  # far better than Wald's, where there is no exact one
    se_of: str = ""  # the scale of the SE, where that is not the quantity's own or a ratio's log
    method: str = ""  # a sentence on the estimate, where it does not maximise the likelihood

    @property
    def interval(self) -> tuple[float, float] | None:
        """The best interval to show. An SE of 0, from no events, is no sign of certainty."""
        return self.exact or self.score or (self.wald if self.se else None)


def normal_reach(level: float) -> float:
    """SDs from the centre of a normal interval to its end: 1.96 at 95%."""
    return float(special.ndtri((1 + level) / 2))


def wald_interval(estimate: float, se: float, level: float) -> tuple[float, float]:
    """estimate ± z · se."""
    margin = normal_reach(level) * se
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
    return _exact_count(estimate, se, as_many, as_few, level, null)


def classical_rate(events: float, exposure: float, level: float, null: float | None) -> Classical:
    """Garwood's exact Poisson interval, and the test that agrees with it."""
    if exposure == 0:
        return Classical(None, None, None, None)
    # P(K ≥ k | r) = P(Gamma(k, exposure) ≤ r), and P(K ≤ k | r) = P(Gamma(k + 1, exposure) > r).
    as_many = Gamma(events, exposure) if events > 0 else None
    as_few = Gamma(events + 1, exposure)
    return _exact_count(events / exposure, events**0.5 / exposure, as_many, as_few, level, null)


def _exact_count(
    estimate: float,
    se: float,
    as_many: Continuous | None,
    as_few: Continuous | None,
    level: float,
    null: float | None,
) -> Classical:
    """The exact interval and test, from the chances of as many events and of as few.

    Each is None where it is certain.
    """
    lower = as_many.quantile(_ends(level))[0] if as_many else 0.0
    upper = as_few.quantile(_ends(level))[1] if as_few else 1.0
    p_value = None
    if null is not None:
        at = np.array([null], dtype=float)
        tails = as_many.tails(at)[0][0] if as_many else 1, as_few.tails(at)[1][0] if as_few else 1
        p_value = min(1.0, 2 * float(min(tails)))
    wald = wald_interval(estimate, se, level)
    return Classical(estimate, se, wald, (float(lower), float(upper)), null, p_value)


def _ends(level: float) -> Array:
    return np.array([1 - level, 1 + level]) / 2


def classical_estimate(
    estimate: float, se: float, level: float, null: float | None, scale: Scale = REAL
) -> Classical:
    """The z interval and test. `estimate` and `se` are on the working scale (logs, for a ratio).

    `null` and the results are on the quantity's own scale, except that `se` stays as it is.
    """
    interval, p_value = interval_and_test(Normal(estimate, se, scale), level, null)
    return Classical(float(scale.to_x(estimate)), se, interval, interval, null, p_value)


def classical_clustered(log_rate: float, se: float, level: float, null: float | None) -> Classical:
    """The Wald interval of a negative binomial's rate, or of a ratio of two."""
    return replace(classical_estimate(log_rate, se, level, null, POSITIVE), exact=None, se_of="log")


def interval_and_test(
    pivot: Continuous, level: float, null: float | None
) -> tuple[tuple[float, float], float | None]:
    """The interval and two-sided p-value, from a confidence distribution."""
    lower, upper = pivot.quantile(_ends(level)).tolist()
    if null is None:
        return (lower, upper), None
    below, above = pivot.tails(np.array([null], dtype=float))
    return (lower, upper), min(1.0, 2 * float(min(below[0], above[0])))


def classical_t(
    estimate: float, se: float, df: float, level: float, null: float | None
) -> Classical:
    """The t interval and test; with infinite df, the z interval and test."""
    if df == np.inf:
        return classical_estimate(estimate, se, level, null)
    exact, p_value = interval_and_test(StudentT(df, estimate, se), level, null)
    return Classical(estimate, se, wald_interval(estimate, se, level), exact, null, p_value)
