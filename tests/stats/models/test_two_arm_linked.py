"""Two arms under beliefs about a contrast, exact values and limits, against brute force."""

import math

import mpmath as mp
import numpy as np
import pytest
from oracles.two_arms import (
    CONTRAST,
    FLAT,
    NULLS,
    TREATMENT,
    arms,
    close,
    cut,
    exceeds,
    quad,
    summary,
)
from scipy import optimize, special, stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta, Improper, Normal, StudentT
from bayesdesk.stats.distributions.likelihoods import Binomial, Poisson
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.prediction import predict_counts
from bayesdesk.stats.models.two_arm.contours import Control
from bayesdesk.stats.models.two_arm.contrasts import Difference, OddsRatio
from bayesdesk.stats.models.two_arm.factors import Factor, log_product
from bayesdesk.stats.models.two_arm.line_integrals import log_line_integrals
from bayesdesk.stats.models.two_arm.posterior import compare_groups
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, REAL, UNIT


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


def test_a_line_with_two_peaks_keeps_both():
    # A large difference is met twice along a line of one odds ratio: at low risks and at high.
    control, belief = Beta(200.0, 330.0), cut(Normal(0.05, 0.002), DIFFERENCE)
    factors = [Factor(Control(UNIT), control), Factor(Difference(UNIT), belief)]
    w, s = np.linspace(0.2, 1.2, 21), np.linspace(-12, 12, 9601)
    logs = log_product(factors, OddsRatio(UNIT), w[:, None], s)
    expected = special.logsumexp(logs, axis=1) + np.log(s[1] - s[0])
    assert log_line_integrals(factors, OddsRatio(UNIT), w) == pytest.approx(expected, abs=1e-6)
