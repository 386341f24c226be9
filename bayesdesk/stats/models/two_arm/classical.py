"""Wald, Newcombe and conditional exact intervals for two arms, and Fisher's exact test."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from bayesdesk.stats.classical import Classical, classical_proportion, normal_reach, wald_interval
from bayesdesk.stats.distributions.hypergeometric import log_relative_chance
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.roots import solve_rising

_NONE = Classical(None, None, None, None)
_TIE = 1e-7  # tables whose probabilities are this close, relatively, are equally likely


def classical_two_proportions(
    t_events: float, t_n: float, c_events: float, c_n: float, level: float
) -> dict[str, Classical]:
    """Wald intervals, Newcombe's for the difference, the conditional exact interval for the odds
    ratio, and Fisher's test.

    The odds ratio's estimate is the sample's own, not the conditional one.
    """
    if not (t_n and c_n):
        return dict.fromkeys(("difference", "ratio", "odds_ratio"), _NONE)
    a, b, c, d = t_events, t_n - t_events, c_events, c_n - c_events
    found = {
        "difference": _difference(a / t_n - c / c_n, a * b / t_n**3 + c * d / c_n**3, level),
        "ratio": _ratio(a / t_n, c / c_n, lambda: b / (a * t_n) + d / (c * c_n), level),
        "odds_ratio": _ratio(a * d, b * c, lambda: 1 / a + 1 / b + 1 / c + 1 / d, level),
    }
    found["difference"] = replace(
        found["difference"], score=_newcombe_interval(a, t_n, c, c_n, level)
    )
    if a + c and b + d:
        outside = (1 - level) / 2
        # Swapping the arms inverts the odds ratio.
        lower, inverse = (
            _conditional_exact_limit(a, b, c, d, outside),
            _conditional_exact_limit(c, d, a, b, outside),
        )
        exact = lower, 1 / inverse if inverse else math.inf
        found["odds_ratio"] = replace(found["odds_ratio"], exact=exact)
    return _with_test(found, _fisher_exact(a, b, c, d))


def classical_two_rates(
    t_events: float, t_exposure: float, c_events: float, c_exposure: float, level: float
) -> dict[str, Classical]:
    """Given the total, the treatment arm's events are binomial: that gives the exact interval for
    the ratio, and the test that agrees with it (twice the smaller tail)."""
    if not (t_exposure and c_exposure):
        return dict.fromkeys(("difference", "ratio"), _NONE)
    t_rate, c_rate, total = t_events / t_exposure, c_events / c_exposure, t_events + c_events
    found = {
        "difference": _difference(
            t_rate - c_rate, t_rate / t_exposure + c_rate / c_exposure, level
        ),
        "ratio": _ratio(t_rate, c_rate, lambda: 1 / t_events + 1 / c_events, level),
    }
    if not total:
        return _with_test(found, 1.0)
    exposure = t_exposure + c_exposure
    treated = classical_proportion(t_events, total, level, t_exposure / exposure)
    controls = classical_proportion(c_events, total, level, c_exposure / exposure)
    assert treated.exact and controls.exact
    # One arm's upper share is 1 minus the other's lower, without the loss of digits.
    lower, upper = (
        top / bottom * c_exposure / t_exposure if bottom else math.inf
        for top, bottom in zip(treated.exact, controls.exact[::-1], strict=True)
    )
    found["ratio"] = replace(found["ratio"], exact=(lower, upper))
    return _with_test(found, (treated if t_exposure < c_exposure else controls).p_value)


def _newcombe_interval(a: float, m: float, c: float, n: float, level: float) -> tuple[float, float]:
    """For a/m − c/n: each arm's distances to its Wilson limits, added in quadrature."""
    z = normal_reach(level)

    def distances(events: float, size: float) -> tuple[float, float]:
        shift = z**2 * (0.5 - events / size) / (size + z**2)
        reach = z * math.sqrt(events * (size - events) / size + z**2 / 4) / (size + z**2)
        return reach - shift, reach + shift

    (t_down, t_up), (c_down, c_up), estimate = distances(a, m), distances(c, n), a / m - c / n
    return estimate - math.hypot(t_down, c_up), estimate + math.hypot(t_up, c_down)


def _difference(estimate: float, variance: float, level: float) -> Classical:
    se = variance**0.5
    return Classical(estimate, se, wald_interval(estimate, se, level), None)


def _ratio(top: float, bottom: float, log_variance: Callable[[], float], level: float) -> Classical:
    if not (top and bottom):
        return Classical(0.0 if bottom else None, None, None, None)
    se = log_variance() ** 0.5
    lower, upper = np.exp(wald_interval(math.log(top / bottom), se, level)).tolist()
    return Classical(top / bottom, se, (lower, upper), None)


def _with_test(found: dict[str, Classical], p_value: float | None) -> dict[str, Classical]:
    """No difference and a ratio of 1 are the same hypothesis."""
    return {
        name: replace(each, null=0.0 if name == "difference" else 1.0, p_value=p_value)
        for name, each in found.items()
    }


# Given its margins, a table (a, b, c, d) can only become (a + j, b - j, c - j, d + j). Its
# probability is then multiplied by odds ratio^j × a! b! c! d! / (a + j)! (b - j)! (c - j)! (d + j)!


def _spread(a: float, b: float, c: float, d: float) -> float:
    return sum(1 / (cell + 1) for cell in (a, b, c, d)) ** -0.5


def _summation_rule(count: float, reach: float) -> tuple[Array, Array]:
    """Nodes and weights for a sum over j = 0 … count of terms that die away within `reach`."""
    last = int(min(count, reach + 60))
    if last < 3000:
        return np.arange(last + 1.0), np.ones(last + 1)
    # The terms are smooth: Σ f(j) = ∫ f from -½, plus (f(0) - f(-1)) / 24 (Euler–Maclaurin).
    nodes, weights = np.polynomial.legendre.leggauss(60)
    half = (last + 1) / 2
    return np.append(half * (nodes + 1) - 0.5, [0, -1]), np.append(
        half * weights, [1 / 24, -1 / 24]
    )


def _log_total(logs: Array, weights: Array) -> Array:
    top = logs.max(axis=-1, keepdims=True)
    return top[..., 0] + np.log(np.exp(logs - top) @ weights)


@quiet
def _conditional_exact_limit(a: float, b: float, c: float, d: float, outside: float) -> float:
    """The odds ratio at which a or more events would have this probability."""
    if not (a and d):
        return 0.0
    spread = _spread(a, b, c, d)
    up, up_weights = _summation_rule(min(b, c), 20 * spread)
    down, down_weights = _summation_rule(min(a, d) - 1, 20 * spread)
    above, below = log_relative_chance(a, b, c, d, up), log_relative_chance(a, b, c, d, -1 - down)

    def excess(log_ratio: Array) -> Array:
        tilt = log_ratio[:, None]
        log_odds = _log_total(above + tilt * up, up_weights)
        log_odds -= _log_total(below - tilt * (1 + down), down_weights)
        return log_odds - special.logit(outside)

    centre = np.array([math.log(a * d / ((b + 1) * (c + 1)))])
    reach = 10 / spread if spread > 10 else 40
    return math.exp(solve_rising(excess, centre - reach, centre + reach / 4)[0])


@quiet
def _fisher_exact(a: float, b: float, c: float, d: float) -> float:
    """The probability of all the tables with these margins that are no likelier than this one."""
    # Measure from the likeliest table, with this one on its upper side.
    if a * d < b * c:
        a, b, c, d = c, d, a, b
    seen = a - (int(a + b + 1) * int(a + c + 1)) // int(a + b + c + d + 2)
    table = a - seen, b + seen, c + seen, d - seen
    mirror = table[2:] + table[:2]
    spread = _spread(*table)
    height = log_relative_chance(*table, np.array(seen)) + _TIE
    if height >= 0:
        return 1.0

    def log_tail(cells: tuple[float, ...], start: float) -> float:
        room = min(cells[1], cells[2]) - start
        if room < 0:
            return -np.inf
        j, weights = _summation_rule(room, min(20 * spread, 80 * spread**2 / max(start, 1)))
        a, b, c, d = cells
        return float(_log_total(log_relative_chance(a, b, c, d, start + j), weights))

    # On the lower side, the tables that count start from the first that is as unlikely.
    likelier, start = 0, int(min(mirror[1], mirror[2])) + 1
    while start - likelier > 1:
        j = np.unique(np.linspace(likelier, start, 200).round())[1:-1]
        count = int((log_relative_chance(*mirror, j) > height).sum())
        likelier, start = np.concatenate([[likelier], j, [start]])[count : count + 2].tolist()
    tails = np.array([log_tail(table, seen), log_tail(mirror, start)])
    whole = np.array([log_tail(table, 0), log_tail(mirror, 1)])
    return min(1.0, math.exp(log_sum(tails) - log_sum(whole)))
