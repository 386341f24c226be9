"""Independent arms, against closed forms, mpmath and quadrature."""

import math
from dataclasses import replace

import numpy as np
import pytest
from oracles.two_arms import (
    FLAT,
    JEFFREYS,
    NULLS,
    TREATMENT,
    arms,
    close,
    cut,
    exceeds,
    quad,
    summary,
)
from scipy import special, stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT


@pytest.mark.parametrize("name", NULLS)
@pytest.mark.parametrize(
    "shapes",
    [
        (58, 69, 45, 81),
        (0.5, 25.5, 1, 40),
        (0.5, 1.5, 2, 0.5),
        (400, 100, 20, 300),  # a tail of 1e-110
        (310_001, 690_001, 3, 4),
        (300_000_000, 700_000_000, 1, 2),
        (30, 1e9, 5, 1e9),
    ],
)
def test_chance_of_harm_is_the_same_on_every_scale(shapes, name):
    a, b, c, d = shapes
    found = summary(arms(Beta(1.0 * a, 1.0 * b), Beta(1.0 * c, 1.0 * d)), name, NULLS[name])
    assert found.above[0] == close(exceeds(*shapes))


@pytest.mark.parametrize("name", NULLS)
@pytest.mark.parametrize("shapes", [(58, 69, 45, 81), (4, 32, 1, 51), (0.5, 25.5, 0.5, 40.5)])
def test_quantiles_of_independent_arms(shapes, name):
    a, b, c, d = map(float, shapes)
    found = summary(arms(Beta(a, b), Beta(c, d)), name)
    for p, x in zip((0.025, 0.975, 0.5), (*found.interval, found.median), strict=True):

        def below(u, x=x):
            risk = TREATMENT[name](special.betaincinv(a, b, u), x)
            return special.betainc(c, d, min(max(risk, 0), 1))

        kinks = special.betainc(a, b, np.clip([-x, 1 - x, 1 / x], 0, 1))
        assert quad(below, 0, 1, [*kinks, 1e-4, 0.01, 0.99, 0.9999]) == close(p, 2e-7)


@pytest.mark.parametrize("shapes", [(68, 219), (3.5, 1.5), (2.5, 0.5), (1e6, 4), (1e8, 2e8)])
def test_rate_ratio_is_a_scaled_beta_prime(shapes):
    a, c = map(float, shapes)
    exact = stats.betaprime(c, a, scale=45 / 112)
    far = exact.ppf(1e-12), 45 / 112 / stats.betaprime(a, c).ppf(1e-12)
    found = summary(arms(Gamma(a, 45.0), Gamma(c, 112.0), POSITIVE), "ratio", *far)
    assert found.interval == close(exact.interval(0.95))
    assert found.moments == close((exact.mean(), exact.std()))
    assert found.modes == close([max(c - 1, 0) / (a + 1) * 45 / 112])
    assert (found.below[0], found.above[1]) == close((exact.cdf(far[0]), exact.sf(far[1])))
    [(low, high)] = found.hpd
    assert exact.cdf(high) - exact.cdf(low) == close(0.95)
    if c > 1:
        assert exact.pdf(low) == close(exact.pdf(high), 1e-5)


def test_difference_of_exponential_rates_is_two_sided_exponential():
    found = summary(arms(Gamma(1.0, 2.0), Gamma(1.0, 3.0), POSITIVE), "difference", -20, 0, 30)
    assert found.below[:2] == close([0.6 * math.exp(-40), 0.6])
    assert found.above[2] == close(0.4 * math.exp(-90))
    assert found.moments == close((1 / 3 - 1 / 2, math.hypot(1 / 3, 1 / 2)))
    assert found.modes == [0]
    assert found.hpd == [close((math.log(0.05) / 2, -math.log(0.05) / 3))]


def test_moments_of_a_very_vague_rate_lie_far_out_in_its_tail():
    model = arms(Normal(0.0, 7.0, POSITIVE), Gamma(3.0, 2.0), POSITIVE)
    exact = stats.lognorm(7)
    assert summary(model, "difference").moments == close((1.5 - exact.mean(), exact.std()))


def test_flat_priors_without_data():
    model = arms(FLAT, FLAT)
    difference, ratio = summary(model, "difference"), summary(model, "ratio", 1e-9, 1e9)
    end = 1 - 0.05**0.5  # the density is a triangle
    assert difference.interval == close((-end, end))
    assert difference.hpd == [close((-end, end))]
    assert difference.modes == [0]
    assert difference.moments == close((0, 6**-0.5), tiny=1e-9)
    # The ratio's density is ½ up to 1, and then 1 / 2x².
    assert ratio.interval == close((0.05, 20))
    assert (ratio.modes, ratio.hpd, ratio.moments) == ([0], [close((0, 10))], (None, None))
    assert (ratio.below[0], ratio.above[1]) == close((5e-10, 5e-10))
    [(low, high)] = summary(model, "ratio", level=0.3).hpd
    assert high - low == close(0.6)
    assert summary(model, "odds_ratio").moments == (None, None)
    assert model.log_evidence == 0


def test_jeffreys_difference_has_a_pole_at_zero():
    model = arms(JEFFREYS, JEFFREYS)
    x = np.array([-0.9, -1e-3, 1e-12, 0.4])
    curve = model.distribution("difference").split()[1]
    assert curve.density(x) == close(2 * special.ellipkm1(x**2) / np.pi**2)
    found = summary(model, "difference")
    assert found.modes == [0]
    assert found.hpd == [close(found.interval)]
    assert found.moments == close((0, 0.5), tiny=1e-8)


def test_a_sharp_cusp_at_the_null_is_the_mode_only_if_it_is_the_highest():
    # Under a flat treatment risk, the ratio's density is level up to 1.
    assert summary(arms(Beta(1.0, 0.1), FLAT), "ratio").modes == [0]
    assert summary(arms(Beta(1.0, 0.1), Beta(1.0, 1.2)), "ratio").modes == [0]
    assert summary(arms(Beta(3.0, 0.5), Beta(1.5, 0.55)), "ratio").modes == [1]
    # From the hypergeometric form of the density.
    assert summary(arms(FLAT, Beta(2.5781815, 1.056828)), "ratio").modes == close([0.99999488])


@pytest.mark.parametrize("b", [0.1, 0.5, 2.5])
def test_a_beta_belief_about_a_rate_may_be_infinite_at_its_limit(b):
    model = arms(Beta(2.0, b), Gamma(2.0, 4.0), POSITIVE)
    for name in ("difference", "ratio"):
        x = summary(model, name).quartiles[1]

        def below(u, name=name, x=x):
            rate = TREATMENT[name](special.betaincinv(2, b, u), x)
            return special.gammainc(2, 4 * max(rate, 0))

        assert quad(below, 0, 1, [special.betainc(2, b, max(-x, 0))]) == close(0.75, 2e-7)


def test_moments_of_odds_ratios_and_differences_of_betas():
    model = arms(Beta(4.0, 6.0), Beta(3.0, 7.0))
    for name in NULLS:  # the closed forms, against the integrals
        found = model.distribution(name)
        assert found.moments() == close(replace(found, exact_moments=None).moments())


def test_mass_too_near_zero_for_a_float_is_still_on_the_right_side():
    model = arms(Gamma(0.001, 5.0), Gamma(0.003, 5.0), POSITIVE)
    expected = special.betainc(0.001, 0.003, 0.5)
    assert summary(model, "difference", 0).above == close([expected])
    assert summary(model, "ratio", 1).above == close([expected])


@pytest.mark.parametrize("a", [0.5, 1.0, 1.2, 2.0, 2.3, 9.0])
def test_a_ratio_has_only_the_moments_that_exist(a):
    mean = 3 / 10 * (a + 4) / (a - 1) if a > 1 else None
    square = 12 / 110 * (a + 4) * (a + 3) / ((a - 1) * (a - 2)) if a > 2 else None
    expected = mean and close(mean), square and close((square - mean**2) ** 0.5)
    assert summary(arms(Beta(a, 5.0), Beta(3.0, 7.0)), "ratio").moments == expected


def test_a_tail_too_faint_to_see_still_has_no_mean():
    control = cut(Normal(0.3, 0.02), UNIT)  # its density at 0 is tiny, but not 0
    for treatment in (Beta(30.0, 70.0), point(UNIT, 0.3)):
        assert summary(arms(control, treatment), "ratio").moments == (None, None)
