"""Two arms, against closed forms, mpmath and brute-force integration."""

import math
from dataclasses import replace

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta, Gamma, Improper, Normal, StudentT
from bayesdesk.stats.distributions.likelihoods import Binomial, Poisson
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.prediction import predict_counts
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.models.two_arm.posterior import compare_groups
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, REAL, UNIT

NULLS = {"difference": 0.0, "ratio": 1.0, "odds_ratio": 1.0}
FLAT, JEFFREYS = Beta(1.0, 1.0), Beta(0.5, 0.5)
# The treatment risk, from the control risk and a contrast; and the contrast from both.
TREATMENT = {
    "treatment": lambda c, x: x,
    "difference": lambda c, x: c + x,
    "ratio": lambda c, x: c * x,
    "odds_ratio": lambda c, x: c * x / (1 - c + c * x),
}
CONTRAST = {
    "difference": lambda c, t: t - c,
    "ratio": lambda c, t: t / c,
    "odds_ratio": lambda c, t: t * (1 - c) / (c * (1 - t)),
}


def close(expected, rel=1e-6, tiny=0.0):
    return pytest.approx(expected, rel=rel, abs=tiny)


def cut(belief, scale, lower=-np.inf, upper=np.inf):
    return truncate(belief, scale, lower, upper).distribution


def arms(control, treatment, scale=UNIT):
    return compare_groups(control, "treatment", treatment, None, None, scale)


def summary(model, name, *thresholds, level=0.95):
    return Summary(model.distribution(name), level, thresholds)


def quad(f, lower, upper, points=()):
    inside = [x for x in points if lower < x < upper] or None
    return integrate.quad(f, lower, upper, points=inside, epsabs=0, epsrel=1e-10, limit=200)[0]


def exceeds(a, b, c, d):
    """P(Beta(c, d) > Beta(a, b)) for a whole c, as a finite sum."""
    with mp.workdps(40):
        terms = (mp.beta(a + i, b + d) / ((d + i) * mp.beta(1 + i, d)) for i in range(c))
        return float(mp.fsum(terms) / mp.beta(a, b))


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


class BruteForce:
    """Nested quadrature over the control risk and the contrast, on their own scales."""

    nodes, weights = np.polynomial.legendre.leggauss(150)

    def __init__(self, control, link, other, limits, counts):
        self.control, self.link, self.other, self.limits = control, link, other, limits
        self.counts = counts

    def integral(self, name="control", at_most=1.0, weight=lambda c, t: 1):
        k, m, j, n = self.counts
        logged = self.link != "difference"

        def inner(c):
            top = 1.0 if name == "control" else min(TREATMENT[name](c, at_most), 1.0)
            with np.errstate(divide="ignore"):
                reach = CONTRAST[self.link](c, np.array([0.0, max(top, 0.0)]))
            low, high = max(reach[0], self.limits[0]), min(reach[1], self.limits[1])
            if low >= high:
                return 0.0
            low, high = np.log([low, high]) if logged else (low, high)
            y = low + (high - low) * (self.nodes + 1) / 2
            x = np.exp(y) if logged else y
            t = TREATMENT[self.link](c, x)
            values = self.other(y) * t**j * (1 - t) ** n * weight(c, t)
            return self.control(c) * c**k * (1 - c) ** m * (high - low) / 2 * values @ self.weights

        return quad(inner, 0, at_most if name == "control" else 1, np.arange(1, 10) / 10)


def bell(mu, sigma):
    return lambda y: np.exp(-(((y - mu) / sigma) ** 2) / 2)


LINKED = {
    "ratio": ("ratio", Normal(-0.2, 0.5, POSITIVE), bell(-0.2, 0.5), (1e-3, 1e3)),
    "vague": ("ratio", Normal(0.0, 10.0, POSITIVE), bell(0, 10), (1e-40, 1e40)),
    "odds": ("odds_ratio", Normal(0.3, 0.7, POSITIVE), bell(0.3, 0.7), (1e-3, 1e3)),
    "cut odds": (
        "odds_ratio",
        cut(Normal(0.0, 1.0, POSITIVE), POSITIVE, 0.5, 3),
        bell(0, 1),
        (0.5, 3),
    ),
    "difference": ("difference", cut(Normal(0.0, 0.2), DIFFERENCE), bell(0, 0.2), (-1, 1)),
    "heavy": (
        "difference",
        cut(StudentT(3.0, -0.1, 0.2), DIFFERENCE),
        lambda y: (1 + ((y + 0.1) / 0.2) ** 2 / 3) ** -2,
        (-1, 1),
    ),
    "flat": ("difference", cut(Improper(REAL), DIFFERENCE, -0.3, 0.1), np.ones_like, (-0.3, 0.1)),
}


def peak(k, m):
    return special.xlogy(k, k / (k + m)) + special.xlogy(m, m / (k + m))


@pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")
@pytest.mark.parametrize("counts", [(0, 0, 0, 0), (9, 11, 4, 17), (0, 12, 0, 9)])
@pytest.mark.parametrize("prior", LINKED)
def test_a_belief_about_a_contrast(prior, counts):
    link, belief, density, limits = LINKED[prior]
    data = [Binomial(*counts[:2]), Binomial(*counts[2:])] if any(counts) else [None, None]
    model = compare_groups(Beta(2.0, 3.0), link, belief, *data, UNIT)
    exact, before = (
        BruteForce(lambda c: c * (1 - c) ** 2, link, density, limits, each)
        for each in (counts, (0, 0, 0, 0))
    )
    total = exact.integral()
    for name in ("control", "treatment", *NULLS):
        x = summary(model, name).quartiles[1]
        assert exact.integral(name, x) / total == close(0.75, 2e-7), name
    mean, sd = summary(model, "difference").moments
    assert exact.integral(weight=lambda c, t: t - c + 1) / total == close(mean + 1, 1e-7)
    assert exact.integral(weight=lambda c, t: (t - c - mean) ** 2) / total == close(sd**2)
    peaks = peak(*counts[:2]) + peak(*counts[2:]) if any(counts) else 0
    evidence = math.log(total / before.integral()) - peaks
    assert model.log_evidence == close(evidence, tiny=2e-7)


def test_a_huge_odds_ratio_can_come_from_either_end():
    # With a small difference, either both risks are near 0 or both are near 1.
    difference = cut(Normal(0.0, 0.0139), DIFFERENCE)
    model = compare_groups(Beta(0.283, 0.831), "difference", difference, None, None, UNIT)

    def kept(d):
        return (
            stats.norm.pdf(d / 0.0139)
            * np.diff(special.betainc(0.283, 0.831, [max(-d, 0), min(1 - d, 1)]))[0]
        )

    harm, benefit = quad(kept, 0, 0.2), quad(kept, -0.2, 0)
    assert summary(model, "odds_ratio", 1).above == close([harm / (harm + benefit)], 1e-7)


def test_sharp_conflict_between_a_ratio_prior_and_huge_arms():
    # Both likelihoods and the prior are so narrow that the posterior is normal about its mode.
    k, m, j, n, sigma = 3e8, 7e8, 2e8, 8e8, 1e-4
    prior = Normal(0.0, sigma, POSITIVE)
    model = compare_groups(FLAT, "ratio", prior, Binomial(k, m), Binomial(j, n), UNIT)

    def slopes(log_c, log_r):
        c, t = mp.exp(log_c), mp.exp(log_c + log_r)
        treated = j - n * t / (1 - t)
        return k + 1 - m * c / (1 - c) + treated, treated - log_r / sigma**2

    with mp.workdps(40):
        log_c, log_r = mp.findroot(slopes, (-1.3, -0.2))
        spread = mp.sqrt(-(mp.jacobian(slopes, (log_c, log_r)) ** -1)[1, 1])
    low, high = np.log(summary(model, "ratio").interval)
    assert (low + high) / 2 == close(float(log_r), 1e-7)
    assert high - low == close(float(spread) * 2 * special.ndtri(0.975))


@pytest.mark.parametrize(
    ("link", "value"), [("odds_ratio", 0.4), ("ratio", 1.6), ("difference", -0.15)]
)
def test_an_exact_contrast_leaves_one_unknown(link, value):
    scale = DIFFERENCE if link == "difference" else POSITIVE
    model = compare_groups(FLAT, link, point(scale, value), Binomial(5, 6), Binomial(3, 7), UNIT)
    low, high = {"odds_ratio": (0, 1), "ratio": (0, 1 / 1.6), "difference": (0.15, 1)}[link]

    def treatment(c):
        return TREATMENT[link](c, value)

    def joint(c):
        return c**5 * (1 - c) ** 6 * treatment(c) ** 3 * (1 - treatment(c)) ** 7

    total = quad(joint, low, high)
    assert model.log_evidence == close(math.log(total / (high - low)) - peak(5, 6) - peak(3, 7))
    assert summary(model, link).interval == (value, value)
    for name in {"treatment", *NULLS} - {link}:
        found = summary(model, name)

        def quantity(c, name=name):
            return treatment(c) if name == "treatment" else CONTRAST[name](c, treatment(c))

        assert found.moments[0] == close(quad(lambda c: quantity(c) * joint(c), low, high) / total)
        grid = np.linspace(low + 1e-9, high - 1e-9, 2001)
        below = quantity(grid) < found.median
        ends = [
            optimize.brentq(lambda c, x=found.median: quantity(c) - x, grid[i], grid[i + 1])
            for i in np.diff(below).nonzero()[0]
        ]
        assert quad(joint, ends[0], [*ends, high][1]) / total == close(0.5), name


def test_a_belief_that_is_infinite_at_the_null():
    # Vaccine efficacy, 1 - ratio, is Beta(0.2, 2): 0.1% of it is within 1e-16 of no effect.
    model = compare_groups(Beta(2.0, 3.0), "ratio", Beta(2.0, 0.2), None, Binomial(1, 0), UNIT)
    # The one event multiplies the prior by control × ratio, so the two stay independent.
    assert model.log_evidence == close(math.log(2 / 5 * 2 / 2.2))
    assert summary(model, "control").moments == close((0.5, stats.beta.std(3, 3)))
    assert summary(model, "ratio").quartiles == close(tuple(stats.beta.ppf([0.25, 0.75], 3, 0.2)))
    assert summary(model, "treatment").moments[0] == close(0.5 * 3 / 3.2)
    assert summary(model, "difference").moments[0] == close(-0.5 * 0.2 / 3.2)
    near = quad(lambda c: stats.beta.pdf(c, 3, 3) * special.betainc(0.2, 3, 1e-20 / c), 1e-19, 1)
    assert summary(model, "difference", -1e-20).above == close([near])


def test_spike_and_slab():
    data = Binomial(12, 8), Binomial(6, 14)
    parts = [point(POSITIVE, 1), Normal(0.0, 1.0, POSITIVE)]
    model = compare_groups(FLAT, "odds_ratio", mix(POSITIVE, parts, [1, 3]), *data, UNIT)
    slab = BruteForce(lambda c: 1, "odds_ratio", stats.norm.pdf, (1e-4, 1e4), (12, 8, 6, 14))
    masses = np.array([special.beta(19, 23), 3 * slab.integral()]) / 4
    assert model.weights("other") == close(masses / masses.sum())
    assert model.weights("control") is None
    assert model.log_evidence == close(math.log(masses.sum()) - peak(12, 8) - peak(6, 14))
    harm = masses[1] - 0.75 * slab.integral("odds_ratio", 1)
    for name, null in NULLS.items():
        found = summary(model, name, null)
        assert found.above == close([harm / masses.sum()])
        assert found.modes == [null]


def test_exact_values_for_both_are_cut_and_reweighed():
    control = mix(UNIT, [point(UNIT, 0.2), point(UNIT, 0.6)], [1, 1])
    ratio = mix(POSITIVE, [point(POSITIVE, 1), point(POSITIVE, 2)], [1, 1])
    before = compare_groups(control, "ratio", ratio, None, None, UNIT)
    assert before.weights("control") == close([2 / 3, 1 / 3])  # 0.6 × 2 is impossible
    after = compare_groups(control, "ratio", ratio, None, Binomial(1, 0), UNIT)
    assert after.weights("other") == close([0.8 / 1.2, 0.4 / 1.2])
    assert after.log_evidence == close(math.log(1.2 / 3))
    assert summary(after, "difference", 0).above == close([1 / 3])


def test_a_known_control_risk():
    model = compare_groups(point(UNIT, 0.3), "treatment", FLAT, None, Binomial(7, 3), UNIT)
    risks = special.betaincinv(8, 4, np.array([0.025, 0.975]))
    for name, contrast in CONTRAST.items():
        assert summary(model, name).interval == close(tuple(contrast(0.3, risks)))
    assert summary(model, "difference").modes == close([0.4])
    assert summary(model, "odds_ratio").moments[0] == close(8 / 3 * 7 / 3)


def test_a_control_risk_of_exactly_zero():
    model = arms(point(UNIT, 0), Beta(2.0, 2.0))
    assert summary(model, "difference").median == close(0.5)
    assert (summary(model, "ratio").median, summary(model, "ratio").moments[0]) == (np.inf, None)
    assert arms(point(UNIT, 0), point(UNIT, 0)).distribution("ratio") is None


def test_moments_where_limits_end_the_mass_abruptly():
    control = cut(Normal(-3.396, 0.0898, UNIT), UNIT, 0.223, 0.39)
    odds_ratio = cut(StudentT(1.2, 1.005, 0.0627), POSITIVE)
    model = compare_groups(control, "odds_ratio", odds_ratio, None, None, UNIT)
    c, t, difference = (
        summary(model, n).moments[0] for n in ("control", "treatment", "difference")
    )
    assert difference == close(t - c)


def test_truncated_arms():
    model = arms(cut(FLAT, UNIT, 0.1, 0.2), cut(FLAT, UNIT, 0.5, 0.8))
    found = summary(model, "difference", 0, 0.3001, 0.45, 0.7)  # a trapezium from 0.3 to 0.7
    assert found.below == close([0, 1e-8 / 0.06, 1 / 3, 1])
    assert found.interval == close((0.3 + 0.0015**0.5, 0.7 - 0.0015**0.5))
    assert found.hpd == [close(found.interval)]


@pytest.mark.parametrize(
    ("control", "link", "other"),
    [
        (point(UNIT, 0), "treatment", FLAT),
        (FLAT, "treatment", point(UNIT, 1)),
        (FLAT, "ratio", point(POSITIVE, 0)),
        (cut(FLAT, UNIT, 0.6), "ratio", cut(Improper(POSITIVE), POSITIVE, 2, 3)),
        (point(UNIT, 0.6), "ratio", point(POSITIVE, 2)),
    ],
)
def test_a_prior_that_rules_the_data_out(control, link, other):
    model = compare_groups(control, link, other, Binomial(2, 3), Binomial(1, 4), UNIT)
    assert model.log_evidence == -np.inf
    assert all(model.distribution(name) is None for name in ("control", "treatment", *NULLS))


def test_improper_priors_on_rates():
    def model(events):
        data = Poisson(8.0, 10.0), Poisson(events, 20.0)
        return compare_groups(Improper(POSITIVE), "ratio", Improper(POSITIVE), *data, POSITIVE)

    # Flat on the log of the control rate and of the ratio is flat on the log of each rate.
    exact = stats.betaprime(5, 8, scale=0.5)
    assert summary(model(5.0), "ratio").interval == close(exact.interval(0.95))
    assert summary(model(5.0), "difference").moments == close((-0.55, (0.08 + 5 / 400) ** 0.5))
    assert model(0.0).log_evidence == np.inf
    assert model(0.0).distribution("ratio") is None


def test_the_other_arm_can_make_a_control_rate_proper():
    data = Poisson(0.0, 10.0), Poisson(4.0, 20.0)
    model = compare_groups(Improper(POSITIVE), "ratio", point(POSITIVE, 2), *data, POSITIVE)
    assert summary(model, "control").moments == close((4 / 50, 2 / 50))


def test_flat_on_a_difference_is_proper():
    flat = cut(Improper(REAL), DIFFERENCE)
    assert flat.proper
    assert flat.quantile(np.array([0.1, 0.75])) == close([-0.8, 0.5])
    # With a flat control risk, the cut leaves the two arms flat and independent.
    model = compare_groups(FLAT, "difference", flat, Binomial(3, 9), Binomial(7, 2), UNIT)
    assert summary(model, "ratio", 1).above == close([exceeds(4, 10, 8, 3)])


def test_flat_on_the_log_of_a_proportion_is_improper():
    assert not cut(Improper(POSITIVE), UNIT).proper
    belief = cut(Improper(POSITIVE), DIFFERENCE)
    model = compare_groups(FLAT, "difference", belief, Binomial(3, 9), Binomial(7, 2), UNIT)
    assert (belief.proper, model.log_evidence, model.distribution("ratio")) == (False, np.inf, None)


def test_predictions_from_an_arm_of_a_linked_model():
    flat = cut(Improper(REAL), DIFFERENCE)
    model = compare_groups(FLAT, "difference", flat, Binomial(3, 9), Binomial(20, 60), UNIT)
    counts = np.arange(201.0)
    found = predict_counts(model.distribution("treatment"), lambda k: Binomial(k, 200 - k), counts)
    assert found.weights == close(stats.betabinom(200, 21, 61).pmf(counts))
