"""Predictive values and likelihood ratios, against closed forms and brute-force integration."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.models.diagnostic import likelihood_ratio, negative_predictive_value, post_test
from bayesdesk.stats.numerics.scales import UNIT

CHAINS = [(1, 0), (0, 1), (3, 0), (1, 1), (2, 3)]


def close(expected):
    return pytest.approx(expected, rel=1e-6, abs=0)


def exactly(*values):
    return [point(UNIT, value) for value in values]


def summary(distribution, *thresholds):
    return Summary(distribution, 0.95, thresholds)


def ratio(sensitivity, specificity, k, m):
    return sensitivity**k * (1 - sensitivity) ** m / ((1 - specificity) ** k * specificity**m)


def grid(shapes, count=250):
    """Gauss–Legendre nodes and weights for a beta distribution with whole shapes."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    x = (nodes + 1) / 2
    return x, weights / 2 * stats.beta.pdf(x, *shapes)


def test_known_values():
    known = exactly(0.95, 0.98, 0.001)
    assert summary(post_test(*known, 1, 0)).median == close(0.00095 / (0.00095 + 0.01998))
    assert summary(negative_predictive_value(*known)).median == close(0.97902 / 0.97907)
    assert summary(likelihood_ratio(*known[:2], True)).median == close(47.5)
    assert summary(likelihood_ratio(*known[:2], False)).median == close(0.05 / 0.98)
    assert post_test(*known, 0, 0) is known[2]


@pytest.mark.parametrize(("k", "m"), CHAINS)
def test_a_chain_of_known_values(k, m):
    odds = ratio(0.8, 0.7, k, m) / 9
    assert summary(post_test(*exactly(0.8, 0.7, 0.1), k, m)).median == close(odds / (1 + odds))


@pytest.mark.parametrize(("k", "m"), CHAINS)
def test_all_three_uncertain(k, m):
    shapes = (40.0, 9.0), (60.0, 14.0), (5.0, 30.0)
    (se, se_weights), (sp, sp_weights) = grid(shapes[0]), grid(shapes[1])
    ratios, weights = ratio(se[:, None], sp, k, m), np.outer(se_weights, sp_weights)

    def below(x):
        odds = x / (1 - x) / ratios
        return (weights * special.betainc(*shapes[2], odds / (1 + odds))).sum()

    found = summary(post_test(*(Beta(*each) for each in shapes), k, m), 1e-6)
    assert [below(x) for x in (*found.interval, found.median)] == close([0.025, 0.975, 0.5])
    assert found.below == close([below(1e-6)])
    [(low, high)] = found.hpd
    assert below(high) - (below(low) if low else 0) == close(0.95)


@pytest.mark.parametrize(("k", "m"), CHAINS)
def test_known_prevalence(k, m):
    (se, se_weights), (sp, sp_weights) = grid((9, 3)), grid((12, 4))
    odds, weights = ratio(se[:, None], sp, k, m) / 4, np.outer(se_weights, sp_weights)
    mean = (weights * odds / (1 + odds)).sum()
    sd = (weights * (odds / (1 + odds) - mean) ** 2).sum() ** 0.5
    found = post_test(Beta(9.0, 3.0), Beta(12.0, 4.0), point(UNIT, 0.2), k, m)
    assert found.moments() == close((mean, sd))


@pytest.mark.parametrize("limits", [(0, 1), (0.4, 0.9), (0, 0.67)])
def test_mixed_results_with_only_the_sensitivity_uncertain(limits):
    sensitivity = truncate(Beta(5.0, 3.0), UNIT, *limits).distribution
    x = summary(post_test(sensitivity, *exactly(0.8, 0.5), 2, 1)).median

    def excess(se):
        return ratio(se, 0.8, 2, 1) - x / (1 - x)

    ends = optimize.brentq(excess, 0, 2 / 3), optimize.brentq(excess, 2 / 3, 1)
    between, total = (np.diff(special.betainc(5, 3, np.clip(e, *limits))) for e in (ends, limits))
    assert between / total == close([0.5])


def test_a_range_for_the_prevalence():
    prevalence = truncate(Beta(1.0, 1.0), UNIT, 0.1, 0.3).distribution
    found = summary(negative_predictive_value(Beta(18.0, 3.0), point(UNIT, 0.9), prevalence), 0.97)

    def above(p):  # the odds of health are 0.9 (1 - p) / ((1 - sensitivity) p)
        return special.betainc(3, 18, 0.9 * (1 - p) / p * 0.03 / 0.97)

    assert found.above == close([integrate.quad(above, 0.1, 0.3, epsrel=1e-11)[0] / 0.2])


def test_the_mode_is_not_drawn_to_the_pre_test_probability():
    # The likelihood ratio's density is in two halves, which meet at 1.
    found = post_test(Beta(1.0, 1.0), Beta(1.5, 1.5), point(UNIT, 0.423), 1, 0)

    def minus_density(x):
        r = x / (1 - x) * 0.577 / 0.423
        return -special.betainc(2.5, 1.5, min(1 / r, 1)) / (1 - x) ** 2

    peak = optimize.minimize_scalar(minus_density, bracket=(0.42, 0.435, 0.47), tol=1e-12)
    assert summary(found).modes == close([peak.x])


def test_likelihood_ratio_moments():
    positive = likelihood_ratio(Beta(18.0, 3.0), Beta(40.0, 5.0), True)
    negative = likelihood_ratio(Beta(18.0, 3.0), Beta(40.0, 5.0), False)
    assert (positive.moments()[0], negative.moments()[0]) == close((18 / 21 * 11, 3 / 21 * 44 / 39))
    assert likelihood_ratio(Beta(18.0, 3.0), Beta(40.0, 1.0), True).moments() == (None, None)


@pytest.mark.parametrize("pre_test", [Beta(2.0, 9.0), point(UNIT, 0.1)])
def test_a_perfect_test(pre_test):
    perfect, fair = point(UNIT, 1), Beta(8.0, 2.0)
    assert summary(post_test(fair, perfect, pre_test, 1, 0)).interval == (1, 1)
    assert summary(post_test(perfect, fair, pre_test, 2, 1)).interval == (0, 0)
    assert summary(negative_predictive_value(perfect, fair, pre_test)).interval == (1, 1)
    assert post_test(perfect, perfect, pre_test, 1, 1) is None
    assert summary(likelihood_ratio(fair, perfect, True)).median == np.inf
    either = mix(UNIT, [perfect, fair], [1, 3])
    assert summary(post_test(fair, either, pre_test, 1, 0), 1 - 1e-12).above == close([0.25])


def test_certainty_is_not_overturned():
    fair = Beta(8.0, 2.0)
    assert summary(post_test(fair, fair, point(UNIT, 0), 3, 0)).interval == (0, 0)
    assert post_test(fair, *exactly(1, 0), 1, 0) is None
