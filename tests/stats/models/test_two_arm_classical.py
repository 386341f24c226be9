"""Classical comparisons of two groups, against R, SciPy and the textbook formulas."""

import math

import numpy as np
import pytest
from scipy import stats

from bayesdesk.stats.models.two_arm.classical import classical_two_proportions, classical_two_rates

Z = stats.norm.ppf(0.975)


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=0)


def test_wald_intervals():
    found = classical_two_proportions(44, 124, 57, 125, 0.95)
    t, c = 44 / 124, 57 / 125
    se = math.sqrt(t * (1 - t) / 124 + c * (1 - c) / 125)
    assert found["difference"].wald == close((t - c - Z * se, t - c + Z * se))
    for name, estimate, variance in [
        ("ratio", t / c, 1 / 44 - 1 / 124 + 1 / 57 - 1 / 125),
        ("odds_ratio", 44 * 68 / (80 * 57), 1 / 44 + 1 / 80 + 1 / 57 + 1 / 68),
    ]:
        factor = math.exp(Z * variance**0.5)
        assert (found[name].estimate, found[name].se) == close((estimate, variance**0.5))
        assert found[name].wald == close((estimate / factor, estimate * factor))


@pytest.mark.parametrize(
    ("counts", "p_value"),  # from R's fisher.test
    [
        ((44, 124, 57, 125), 0.121746723350831),
        ((0, 50, 3, 34), 0.0628017295663491),
        ((7, 10, 3, 10), 0.178895407997576),
        ((1, 1, 0, 1), 1),
        ((5, 10, 5, 10), 1),
        ((2, 5, 310_000, 1_000_000), 0.648659572762645),
        ((30_000, 100_000, 31_000, 100_000), 1.22261316127404e-06),
        ((400, 500, 20, 320), 4.0095319287679e-107),
    ],
)
def test_fishers_test(counts, p_value):
    for order in (counts, counts[2:] + counts[:2]):
        found = classical_two_proportions(*order, 0.95)
        assert [each.p_value for each in found.values()] == close([p_value] * 3)


@pytest.mark.parametrize(
    "counts", [(44, 124, 57, 125), (1, 3, 2, 900), (9, 10, 1, 10), (2e5, 5e5, 3e5, 8e5)]
)
def test_exact_odds_ratio_limits_leave_the_right_tails(counts):
    a, t_n, c, c_n = counts
    lower, upper = classical_two_proportions(*counts, 0.9)["odds_ratio"].exact
    k = np.arange(max(0, a + c - c_n), min(t_n, a + c) + 1)
    null = stats.hypergeom.logpmf(k, t_n + c_n, t_n, a + c)
    for limit, tail in ((lower, k >= a), (upper, k <= a)):
        logs = null + (k - a) * math.log(limit)
        weights = np.exp(logs - logs.max())
        assert weights[tail].sum() / weights.sum() == close(0.05)


def test_a_billion_patients():
    found = classical_two_proportions(5e8, 1e9, 5e8 + 40_000, 1e9, 0.95)["odds_ratio"]
    # The count is normal, with a variance of 1.25e8; it is 20,000 from its mean.
    assert found.p_value == close(2 * stats.norm.sf(19_999.5 / 1.25e8**0.5))
    assert found.exact == close(found.wald)


def test_zero_cells_and_empty_arms():
    found = classical_two_proportions(0, 50, 3, 34, 0.95)
    assert (found["ratio"].estimate, found["ratio"].se, found["ratio"].wald) == (0, None, None)
    assert found["odds_ratio"].exact[0] == 0
    swapped = classical_two_proportions(3, 34, 0, 50, 0.95)["odds_ratio"]
    assert (swapped.estimate, swapped.exact[1]) == (None, math.inf)
    neither = classical_two_proportions(0, 40, 0, 25, 0.95)["odds_ratio"]
    assert (neither.estimate, neither.exact, neither.p_value) == (None, None, 1)
    for empty in (classical_two_proportions, classical_two_rates):
        assert all(each.estimate is None for each in empty(0, 0, 3, 34, 0.95).values())


def test_two_rates():
    found = classical_two_rates(11, 800, 23, 3011, 0.95)
    assert found["ratio"].exact == close((0.792205085833007, 3.843862740394952))  # R's poisson.test
    assert found["ratio"].p_value == close(2 * stats.binom.sf(10, 34, 800 / 3811))
    assert found["ratio"].se == close(math.sqrt(1 / 11 + 1 / 23))
    assert found["difference"].se == close(math.sqrt(11 / 800**2 + 23 / 3011**2))
    assert classical_two_rates(3, 8, 0, 3, 0.95)["ratio"].exact[1] == math.inf


@pytest.mark.parametrize(
    "counts", [(56, 70, 48, 80), (14, 23, 1, 6), (0, 10, 0, 20), (10, 10, 0, 9)]
)
def test_newcombes_interval_joins_two_wilson_intervals(counts):
    a, m, c, n = counts
    t, u = (stats.binomtest(*arm).proportion_ci(0.9, "wilson") for arm in ((a, m), (c, n)))
    below, above = np.hypot([a / m - t.low, t.high - a / m], [u.high - c / n, c / n - u.low])
    expected = a / m - c / n - below, a / m - c / n + above
    assert classical_two_proportions(*counts, 0.9)["difference"].interval == close(expected)
