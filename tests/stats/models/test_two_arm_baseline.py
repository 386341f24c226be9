"""A belief about the baseline, midway between the arms, against brute force on the plane."""

import numpy as np
import pytest
from scipy import special, stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta, Gamma, Improper, Normal
from bayesdesk.stats.distributions.likelihoods import Binomial, Poisson
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.models.two_arm.posterior import compare_groups
from bayesdesk.stats.models.two_arm.timeline import batched_tracks
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, UNIT

WEAK, WEAK_DENSITY = Normal(0, 2.5, POSITIVE), stats.lognorm(2.5).pdf
JEFFREYS, JEFFREYS_DENSITY = Beta(0.5, 0.5), stats.beta(0.5, 0.5).pdf
QUANTITIES = {
    "treatment": lambda c, t: t,
    "control": lambda c, t: c,
    "difference": lambda c, t: t - c,
    "ratio": lambda c, t: t / c,
    "odds_ratio": lambda c, t: t * (1 - c) / (c * (1 - t)),
}


def gauss(low, high, panels):
    nodes, weights = np.polynomial.legendre.leggauss(12)
    shares = ((np.arange(panels)[:, None] + (nodes + 1) / 2) / panels).ravel()
    return low + (high - low) * shares, (high - low) * np.tile(weights, panels) / (2 * panels)


class Plane:
    """The arms are at b ± θ/2 on the logit or log scale. At one b, each quantity only rises, or
    only falls, with θ."""

    def __init__(self, scale, baseline, link, belief, data, b_range, reach=24):
        self.to_x = special.expit if scale is UNIT else np.exp
        self.link, self.belief, self.data, self.reach = link, belief, data, reach
        b, weights = gauss(*b_range, 60)
        x = self.to_x(b)
        self.b, self.weights = b[:, None], weights * baseline(x) * x * (1 - x * (scale is UNIT))

    def value(self, name, theta):
        return QUANTITIES[name](self.to_x(self.b - theta / 2), self.to_x(self.b + theta / 2))

    def mass(self, low, high):
        theta, weights = gauss(low + 0 * self.b, high, 60)
        slope = (self.value(self.link, theta + 1e-5) - self.value(self.link, theta - 1e-5)) / 2e-5
        density = self.belief(self.value(self.link, theta)) * slope
        for name, data in zip(("control", "treatment"), self.data, strict=True):
            x = self.value(name, theta)
            if isinstance(data, Binomial):
                density *= stats.binom.pmf(data.events, data.events + data.non_events, x)
            elif data:
                density *= stats.poisson.pmf(data.events, x * data.exposure)
        return self.weights @ (np.nan_to_num(density) * weights).sum(axis=1)

    def cdf(self, name, x):
        low, high = -self.reach + 0 * self.b, self.reach + 0 * self.b
        for _ in range(50):
            middle = (low + high) / 2
            past = (self.value(name, middle) > x) != (name == "control")
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        first, second = self.mass(-self.reach, low), self.mass(low, self.reach)
        return (second if name == "control" else first) / (first + second)


def cut(belief, scale, lower=-np.inf, upper=np.inf):
    return truncate(belief, scale, lower, upper).distribution


TRIAL, LOPSIDED = (Binomial(57, 68), Binomial(44, 80)), (Binomial(12, 59988), Binomial(0, 300))
RATES = Poisson(12, 300.0), Poisson(0, 20.0)
# Each belief, and its density from SciPy.
VAGUE, ON_ODDS = (UNIT, JEFFREYS, JEFFREYS_DENSITY), ("odds_ratio", WEAK, WEAK_DENSITY)
ON_RATIO = "ratio", WEAK, WEAK_DENSITY
FIRM_RATIO = "ratio", Normal(0.1, 0.3, POSITIVE), stats.lognorm(0.3, scale=np.exp(0.1)).pdf
ON_DIFFERENCE = "difference", cut(Normal(0, 0.1), DIFFERENCE), stats.norm(0, 0.1).pdf
LIMITED = UNIT, cut(Beta(1.0, 1.0), UNIT, 0.2, 0.4), np.ones_like
KNOWN_RATE = POSITIVE, Gamma(9.0, 100.0), stats.gamma(9, scale=0.01).pdf
CASES = {
    "a trial": (*VAGUE, *ON_ODDS, TRIAL, (-2, 1)),
    "lopsided": (*VAGUE, *ON_ODDS, LOPSIDED, (-20, -4)),
    "one arm": (*VAGUE, *ON_ODDS, (Binomial(3, 5), None), (-14, 14)),
    "no data": (UNIT, Beta(2.0, 3.0), stats.beta(2, 3).pdf, *ON_ODDS, (None, None), (-13, 10)),
    "risk ratio": (UNIT, Beta(20.0, 50.0), stats.beta(20, 50).pdf, *FIRM_RATIO, TRIAL, (-2, 1)),
    "difference": (*VAGUE, *ON_DIFFERENCE, (Binomial(5, 9), Binomial(2, 12)), (-8, 4)),
    "cut baseline": (*LIMITED, *ON_ODDS, TRIAL, special.logit([0.2, 0.4])),
    "rates": (POSITIVE, Improper(POSITIVE, 0.5), lambda x: x**-0.5, *ON_RATIO, RATES, (-14, 1)),
    "known rates": (*KNOWN_RATE, *ON_RATIO, (Poisson(60, 500.0), Poisson(41, 480.0)), (-4, -1)),
}


@pytest.mark.parametrize("case", CASES)
def test_every_quantity_against_brute_force(case):
    scale, baseline, of_baseline, link, belief, of_link, data, b_range = CASES[case]
    model = compare_groups(baseline, link, belief, *data, scale, midway=True)
    reach = 4 if data is TRIAL else 18
    plane = Plane(scale, of_baseline, link, of_link, data, b_range, reach)
    for name in list(QUANTITIES)[: 5 if scale is UNIT else 4]:
        low, _ = Summary(model.distribution(name), 0.8, ()).interval
        assert plane.cdf(name, low) == pytest.approx(0.1, abs=3e-7), name


@pytest.mark.parametrize("scale, data", [(UNIT, LOPSIDED), (UNIT, TRIAL), (POSITIVE, RATES)])
def test_it_does_not_matter_which_arm_is_the_control(scale, data):
    baseline, link = (
        (JEFFREYS, "odds_ratio") if scale is UNIT else (Improper(POSITIVE, 0.5), "ratio")
    )
    one, other = (
        compare_groups(baseline, link, WEAK, *each, scale, midway=True)
        for each in (data, data[::-1])
    )
    p = np.array([0.025, 0.5, 0.975])
    ratios = one.distribution("ratio").quantile(p) * other.distribution("ratio").quantile(1 - p)
    assert ratios == pytest.approx(1, rel=1e-6)
    differences = one.distribution("difference").quantile(p)
    assert differences == pytest.approx(-other.distribution("difference").quantile(1 - p), rel=2e-6)


def test_no_effect_pools_the_arms_and_has_a_beta_functions_evidence():
    null = compare_groups(JEFFREYS, "odds_ratio", point(POSITIVE, 1), *TRIAL, UNIT, midway=True)
    usual = compare_groups(JEFFREYS, "odds_ratio", point(POSITIVE, 1), *TRIAL, UNIT)
    for name in ("baseline", "control", "treatment"):
        found = Summary(null.distribution(name), 0.95, ()).interval
        assert found == pytest.approx(stats.beta(101.5, 148.5).interval(0.95), rel=1e-7)
    assert null.log_evidence == pytest.approx(usual.log_evidence, abs=1e-7)


@pytest.mark.parametrize("link", ["odds_ratio", "ratio", "difference"])
def test_an_exact_belief_is_the_limit_of_narrow_ones(link):
    scale, value = (DIFFERENCE, -0.1) if link == "difference" else (POSITIVE, 0.7)
    narrow = cut(Normal(value, 1e-5), scale) if value < 0 else Normal(np.log(value), 1e-5, scale)
    firsts = point(UNIT, 0.4), Normal(special.logit(0.4), 1e-5, UNIT), JEFFREYS
    wide = cut(Normal(0, 0.2), scale) if value < 0 else WEAK
    for exact, near in [
        ((firsts[0], wide), (firsts[1], wide)),
        ((firsts[2], point(scale, value)), (firsts[2], narrow)),
        ((firsts[0], point(scale, value)), (firsts[1], narrow)),
    ]:
        a, b = (compare_groups(x, link, y, *TRIAL, UNIT, midway=True) for x, y in (exact, near))
        assert a.log_evidence == pytest.approx(b.log_evidence, abs=1e-5)
        for name in ["baseline", *QUANTITIES]:
            medians = [Summary(each.distribution(name), 0.95, ()).median for each in (a, b)]
            assert medians[0] == pytest.approx(medians[1], abs=1e-5), name


def test_a_spike_and_slab_is_weighed_by_its_evidence():
    parts = [point(POSITIVE, 1), WEAK]
    both, *each = (
        compare_groups(JEFFREYS, "odds_ratio", belief, *TRIAL, UNIT, midway=True)
        for belief in (mix(POSITIVE, parts, [1, 1]), *parts)
    )
    plane = Plane(UNIT, JEFFREYS_DENSITY, "odds_ratio", WEAK_DENSITY, TRIAL, (-2, 1), 4)
    null = (
        stats.binom.pmf([57, 44], [125, 124], special.expit(plane.b)).prod(axis=1) @ plane.weights
    )
    assert np.divide(*both.weights("other")) == pytest.approx(null / plane.mass(-4, 4), rel=1e-6)


@pytest.mark.parametrize("name", ["difference", "ratio", "control"])
@pytest.mark.parametrize("scale", [UNIT, POSITIVE])
def test_a_timeline_is_the_same_all_at_once(scale, name):
    baseline, link = (
        (JEFFREYS, "odds_ratio") if scale is UNIT else (Improper(POSITIVE, 0.5), "ratio")
    )
    data = Binomial if scale is UNIT else Poisson
    models = [
        compare_groups(baseline, link, WEAK, data(3 * n, 7 * n), data(2 * n, 9 * n), scale, True)
        for n in (10, 40, 300)
    ]
    for model, track in zip(models, batched_tracks(models, name, 0.95, ()), strict=True):
        alone = model.distribution(name).quantile(np.array([0.025, 0.5, 0.975]))
        assert track.quantiles[0] == pytest.approx(alone, rel=1e-6)
