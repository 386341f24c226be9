"""The Kaplan–Meier estimate of one group, its restricted mean, and its effective sample size."""

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.classical import Classical, normal_reach, wald_interval
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.numerics.arrays import Array, Number, quiet


class KaplanMeier:
    """A patient who is censored at the time of an event counts as at risk of it."""

    def __init__(self, time: Array, event: Array) -> None:
        self.exits, self.censored = np.sort(time), np.sort(time[~event])
        self.times, self.events = np.unique(time[event], return_counts=True)
        self.size, self.total_events = len(time), int(event.sum())
        self.last = float(self.exits[-1]) if self.size else 0.0

    def at_risk(self, time: Number) -> Number:
        return self.size - self.exits.searchsorted(time)

    def steps_by(self, time: Number) -> Number:
        """How many of `times` are at or before this."""
        return self.times.searchsorted(time, "right")

    @lazy
    def risk_sets(self) -> Array:
        """The number at risk at each of `times`."""
        return self.at_risk(self.times).astype(float)

    @lazy
    def curve(self) -> Array:
        """Survival at the start, and after each of `times`."""
        return np.append(1.0, np.cumprod(1 - self.events / self.risk_sets))

    def survival(self, time: Number) -> Number:
        return self.curve[self.steps_by(time)]

    def reaches(self, time: float) -> bool:
        """Whether survival is known there: someone is still followed, or nobody is left."""
        return bool(self.size) and (time <= self.last or self.curve[-1] == 0)

    @lazy
    def _greenwood_terms(self) -> Array:
        """d / (r (r − d)); or 0 where r = d, as the curve is then 0."""
        left = self.risk_sets - self.events
        return self.events / self.risk_sets / np.where(left > 0, left, np.inf)

    @lazy
    def _greenwood(self) -> Array:
        """The variance of the log of `curve`."""
        return np.append(0.0, self._greenwood_terms.cumsum())

    def variance(self, time: float) -> float:
        step = self.steps_by(time)
        return float(self.curve[step] ** 2 * self._greenwood[step])

    @quiet
    def _log_log_limits(self, steps: Array, level: float) -> Array:
        """Rows of the lower and upper confidence limits; NaN where survival is 0 or 1."""
        survival = self.curve[steps]
        spread = normal_reach(level) * np.sqrt(self._greenwood[steps]) / -np.log(survival)
        limits = survival ** np.exp(np.array([spread, -spread]))
        return np.where((survival > 0) & (survival < 1), limits, np.nan)

    def classical(self, time: float, level: float) -> Classical:
        """Survival at this time, with Greenwood's SE and the log-log interval."""
        if not self.reaches(time):
            return Classical(None, None, None, None)
        estimate, se = float(self.survival(time)), self.variance(time) ** 0.5
        if not se:
            return Classical(estimate, None, None, None)
        low, high = self._log_log_limits(np.array([self.steps_by(time)]), level)[:, 0].tolist()
        return Classical(estimate, se, wald_interval(estimate, se, level), None, score=(low, high))

    def median(self, level: float) -> list[float | None]:
        """The median between Brookmeyer and Crowley's limits. None is not reached."""
        low, high = self._log_log_limits(np.arange(1, len(self.curve)), level)
        return [half_time(self.times, each) for each in (low, self.curve[1:], high)]

    def restricted_mean(self, horizon: float) -> tuple[float, float]:
        """The area under the curve, and its variance: Σ (area after t)² d / (r (r − d))."""
        steps = self.steps_by(horizon)
        widths = np.diff(self.times[:steps], prepend=0.0, append=horizon)
        areas = (self.curve[: steps + 1] * widths).cumsum()
        after = areas[-1] - areas[:-1]
        return float(areas[-1]), float(after**2 @ self._greenwood_terms[:steps])

    def as_binomial(self, horizon: float) -> Binomial | None:
        """The likelihood of survival at the horizon: Kaplan–Meier's share of n effective patients.

        Let m be known to be event-free then, and W = Beta(m, 1) × Π Beta(r − d + 1, d), which gives
        the lower limit of Fay, Brittain and Proschan (2013). The beta with W's mean and variance
        has a + b = n + 1. With nobody censored earlier, n is the number of patients. Unlike
        Greenwood's variance, it falls as patients are lost after the last event.
        """
        if not self.reaches(horizon):
            return None
        steps = self.steps_by(horizon)
        r, d = self.risk_sets[:steps], self.events[:steps]
        m = self.at_risk(horizon) - d[self.times[:steps] == horizon].sum()
        if m + d.sum() == self.size:
            return Binomial(float(m), float(d.sum()))
        mean = m / (m + 1) * np.prod(1 - d / (r + 1))
        square_over_mean = (m + 1) / (m + 2) * np.prod(1 - d / (r + 2))
        size, share = (1 - mean) / (square_over_mean - mean) - 2, self.curve[steps]
        return Binomial(float(size * share), float(size * (1 - share)))


def half_time(times: Array, survival: Array) -> float | None:
    """The first time at which a curve is below a half; midway along a step that is exactly so."""
    at, below = (np.flatnonzero(survival <= 0.5 + margin) for margin in (1e-12, -1e-12))
    if not len(at):
        return None
    return float(times[at[0]] + times[below[0] if len(below) else at[0]]) / 2
