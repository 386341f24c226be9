"""Normal means, against brute force, mpmath, R's printed results and closed forms."""

import mpmath as mp
import numpy as np
import pytest
from oracles.beliefs import around, belief, grid, mixture, moments, resolved
from pytest import approx
from scipy import integrate, special, stats

from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models.normal.classical import classical_one_mean, classical_two_means
from bayesdesk.stats.models.normal.posterior import Sample, data_alone, one_mean, two_means
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.priors.effective_sample_size import NormalEss

FLAT, JEFFREYS = belief("uniform"), belief("log_uniform")
NORMAL = belief("normal", mean=0, sd=1)
WIDE = belief("normal", mean=1, sd=5)
HEAVY = belief("student_t", df=3, location=0, scale=0.5)
CUT_HEAVY = HEAVY | {"lower": -3, "upper": 4}
RANGE = belief("uniform", lower=0.5, upper=2.2)
HALF_NORMAL, HALF_CAUCHY = belief("half_normal", scale=2), belief("half_cauchy", scale=2)
INVERSE_CHI = belief("scaled_inverse_chi", df=4, scale=1)
NOBODY = Sample(0, 0.0, 0.0)
SLEEP = Sample(10, 1.58, 13.616)  # the paired differences in R's `sleep`
TREATED = Sample(14, 2.4, 20.0)


def exactly(value):
    return belief("point", value=value)


SPIKE_AND_SLAB = mixture((1, exactly(0)), (1, NORMAL))
STEPS = mixture(*((1 + i, exactly(0.25 * i)) for i in range(12)))


def one(mean, sd, sample):
    return one_mean(resolved(mean, REAL).distribution, resolved(sd, POSITIVE).distribution, sample)


def two(control, link, other, sd, *samples):
    control, other = (resolved(each, REAL).distribution for each in (control, other))
    return two_means(control, link, other, resolved(sd, POSITIVE).distribution, *samples)


def below(distribution, x):
    return distribution.tails(np.array([x], float))[0][0]


def above(distribution, x):
    return distribution.tails(np.array([x], float))[1][0]


def assert_moments(distribution, mean, sd):
    assert distribution.moments() == approx((mean, sd), rel=0, abs=1e-6 * sd + 1e-14)


def log_likelihood(sample, mean, sd):
    return -sample.n * np.log(sd) - (sample.squares + sample.n * (mean - sample.mean) ** 2) / (
        2 * sd**2
    )


def check_axis(means, name, nodes, weights, cut):
    x, _, component = nodes
    assert_moments(means.distribution(name), *moments(x, weights))
    assert below(means.distribution(name), cut) == approx(weights[x <= cut].sum(), rel=1e-6)
    if component.any():
        assert means.weights(name) == approx(np.bincount(component, weights), rel=1e-6)
    else:
        assert means.weights(name) is None or means.weights(name) == approx([1])


def brute_one(mean, sd, sample):
    x = grid(mean, around(sample.mean, 0.3, 16, 160, 0.9))
    s = grid(sd, np.exp(around(0, 1, 3.3, 90, np.log(1.1))), floor=0)
    logs = x[1][:, None] + s[1] + log_likelihood(sample, x[0][:, None], s[0])
    total = special.logsumexp(logs)
    return x, s, np.exp(logs - total), total


@pytest.mark.parametrize(
    ("mean", "sd", "sample"),
    [
        (NORMAL, JEFFREYS, SLEEP),
        (NORMAL, INVERSE_CHI, SLEEP),
        (NORMAL, HALF_CAUCHY, Sample(3, 1.0, 2.0)),
        (FLAT, FLAT, SLEEP),
        (FLAT, HALF_NORMAL, Sample(2, 1.0, 2.0)),
        (NORMAL, INVERSE_CHI, Sample(1, 2.0, 0.0)),
        (NORMAL, INVERSE_CHI, Sample(4, 2.0, 0.0)),
        (HEAVY, HALF_NORMAL, SLEEP),
        (HEAVY, exactly(1), Sample(1, 4.8, 0.0)),
        (HEAVY, belief("log_normal", mu=0, sigma=0.3), Sample(2, 5.0, 1.0)),
        (belief("normal", mean=-4, sd=0.7), JEFFREYS, SLEEP),  # either the mean or the SD gives way
        (RANGE, belief("uniform", lower=0.2, upper=1.5), SLEEP),
        (belief("uniform", lower=0), belief("gamma", shape=2, rate=1), SLEEP),
        (belief("gamma", shape=3, rate=2), belief("normal", mean=1, sd=1), SLEEP),
        (belief("log_normal", mu=0, sigma=0.5), JEFFREYS, SLEEP),
        (SPIKE_AND_SLAB, mixture((3, INVERSE_CHI), (1, exactly(2))), SLEEP),
        (STEPS, HALF_CAUCHY, Sample(40, 1.2, 30.0)),
        (HEAVY, mixture((1, exactly(1)), (2, exactly(3))), SLEEP),
    ],
)
def test_one_mean_agrees_with_brute_force(mean, sd, sample):
    means = one(mean, sd, sample)
    x, s, joint, total = brute_one(mean, sd, sample)
    check_axis(means, "mean", x, joint.sum(axis=1), 0.9)
    check_axis(means, "sd", s, joint.sum(axis=0), 1.1)
    for n in (1, 6):
        chance = (joint * special.ndtr((2.0 - x[0][:, None]) * n**0.5 / s[0])).sum()
        assert below(means.predict("mean", n), 2.0) == approx(chance, rel=1e-6)
    log_bayes_factor = total - brute_one(WIDE, INVERSE_CHI, sample)[3]
    found = means.log_evidence - one(WIDE, INVERSE_CHI, sample).log_evidence
    assert found == approx(log_bayes_factor, abs=1e-6)


@pytest.mark.parametrize(
    ("control", "link", "other", "sd", "samples"),
    [
        (FLAT, "difference", NORMAL, JEFFREYS, (SLEEP, TREATED)),
        (WIDE, "difference", NORMAL, HALF_CAUCHY, (SLEEP, TREATED)),
        (WIDE, "treatment", NORMAL, exactly(1.2), (SLEEP, TREATED)),
        (FLAT, "difference", HEAVY, JEFFREYS, (SLEEP, TREATED)),
        (NORMAL, "difference", HEAVY, INVERSE_CHI, (SLEEP, TREATED)),
        (RANGE, "difference", HEAVY, JEFFREYS, (SLEEP, TREATED)),
        (RANGE, "treatment", HEAVY, HALF_NORMAL, (SLEEP, TREATED)),
        (belief("gamma", shape=2, rate=1), "treatment", RANGE, JEFFREYS, (SLEEP, TREATED)),
        (mixture((4, NORMAL), (1, WIDE)), "difference", SPIKE_AND_SLAB, FLAT, (SLEEP, TREATED)),
        (WIDE, "difference", STEPS, JEFFREYS, (SLEEP, TREATED)),
        (STEPS, "treatment", STEPS, HALF_NORMAL, (SLEEP, TREATED)),
        (exactly(1), "treatment", RANGE, JEFFREYS, (SLEEP, TREATED)),
        (NORMAL, "treatment", FLAT, JEFFREYS, (NOBODY, TREATED)),
        (FLAT, "difference", NORMAL, HALF_NORMAL, (SLEEP, NOBODY)),
    ],
)
def test_two_means_agree_with_brute_force(control, link, other, sd, samples):
    means = two(control, link, other, sd, *samples)
    c = grid(control, around(1.3, 1, 3.2, 22, 0.9), order=8)
    o = grid(other, around(1.8 if link == "treatment" else 0.4, 1, 3.2, 22, 0.9), order=8)
    s = grid(sd, np.exp(around(0.3, 0.4, 2.6, 12, np.log(1.1))), floor=0, order=8)
    treatment = o[0] + (link == "difference") * c[0][:, None]
    logs = (c[1][:, None] + o[1])[..., None] + s[1]
    logs += log_likelihood(samples[0], c[0][:, None, None], s[0])
    logs += log_likelihood(samples[1], treatment[..., None], s[0])
    joint = np.exp(logs - logs.max())
    joint /= joint.sum()
    check_axis(means, "control", c, joint.sum(axis=(1, 2)), 0.9)
    check_axis(means, link, o, joint.sum(axis=(0, 2)), 0.9)
    check_axis(means, "sd", s, joint.sum(axis=(0, 1)), 1.1)
    for name, x in (("treatment", treatment), ("difference", treatment - c[0][:, None])):
        assert_moments(means.distribution(name), *moments(x.ravel(), joint.sum(axis=2).ravel()))
    chance = (joint * special.ndtr((1.0 - treatment[..., None]) * 2**0.5 / s[0])).sum()
    assert below(means.predict("treatment", 2), 1.0) == approx(chance, rel=1e-6)


def test_reference_prior_gives_the_t_intervals_that_r_prints():
    summary = Summary(data_alone("mean", None, SLEEP), 0.95, (0,))
    assert summary.interval == approx((0.700114236723018, 2.45988576327698))
    assert summary.above == approx([0.998583554901308])
    smokers = Sample(74, 2771.9189189189187, 73 * 659.6348669675998**2)  # MASS::birthwt
    others = Sample(115, 3055.695652173913, 114 * 752.6566069353187**2)
    interval = (-494.797345193432, -72.7561213165561)
    assert Summary(data_alone("difference", None, others, smokers), 0.95, ()).interval == approx(
        interval
    )
    assert classical_two_means(others, smokers, None, 0.95, {})["difference"].exact == approx(
        interval
    )


@pytest.mark.parametrize("n", [2, 3, 4, 50, 1e9])
@pytest.mark.parametrize(("centre", "s"), [(3.0, 2.0), (1e6, 0.01)])
def test_integration_gives_students_t_where_the_limits_do_not_matter(n, centre, s):
    """Limits force the general method, whose answer is then known."""
    sample = Sample(n, centre, (n - 1) * s**2)
    means = one(FLAT, belief("log_uniform", lower=1e-9), sample)
    se, spacing = s / n**0.5, 2 * np.spacing(centre)
    for found, spread in (
        (means.distribution("mean"), se),
        (means.predict("mean", 1), np.hypot(s, se)),
    ):
        summary, t = Summary(found, 0.95, ()), stats.t(n - 1, centre, spread)
        close = {"rel": 0, "abs": 1e-5 * spread + spacing}
        assert summary.interval == approx(t.interval(0.95), **close)
        assert summary.modes == approx([centre], **close)
        if spacing < 1e-6 * spread:
            assert summary.hpd[0] == approx(t.interval(0.95), rel=0, abs=1e-4 * spread)
            assert above(found, centre + 25 * spread) == approx(t.sf(centre + 25 * spread), 1e-5, 0)
        assert summary.moments[0] == (approx(centre, **close) if n > 2 else None)
        assert summary.moments[1] == (approx(t.std(), **close) if n > 3 else None)
    chi = np.sqrt(sample.squares / stats.chi2(n - 1).ppf([0.975, 0.025]))
    assert Summary(means.distribution("sd"), 0.95, ()).interval == approx(chi, rel=1e-7)


@pytest.mark.parametrize("link", ["treatment", "difference"])
def test_a_tiny_difference_between_huge_means_keeps_its_digits(link):
    n, wide = 1e9, belief("uniform", lower=-2e6, upper=2e6)
    control, treatment = Sample(n, 1e6, n * 1e-4), Sample(n, 1e6 + 2.0**-20, n * 1e-4)
    found = two(wide, link, wide, HALF_CAUCHY, control, treatment).distribution("difference")
    se = 0.01 * (2 / n) ** 0.5
    assert_moments(found, 2.0**-20, se)
    assert below(found, 0) == approx(special.ndtr(-(2.0**-20) / se), rel=1e-6)


@pytest.mark.parametrize("x", [-1.0, -6.0, 9.0])
@pytest.mark.parametrize("prior", [NORMAL, belief("normal", mean=0, sd=1, lower=-50)])
def test_small_tails_keep_their_relative_accuracy(prior, x):
    def density(mean):  # with a 1/sd prior, the likelihood is (sum of squares)^(-n/2)
        return mp.npdf(mean) * (1 + 10 * (mean - 1.58) ** 2 / 13.616) ** -5

    tail = mp.quad(density, sorted(x + np.sign(x) * np.array([0, 0.2, 0.5, 1, 2, 4, 9])))
    chance = float(tail / mp.quad(density, range(-10, 11)))
    for means, name in (
        (one(prior, JEFFREYS, SLEEP), "mean"),
        (two(prior, "treatment", NORMAL, JEFFREYS, SLEEP, NOBODY), "control"),
    ):
        found = (below if x < 0 else above)(means.distribution(name), x)
        assert found == approx(chance, rel=1e-6, abs=0)


def test_the_difference_of_independent_arms_is_their_convolution():
    found = two(RANGE, "treatment", HEAVY, exactly(2), SLEEP, TREATED).distribution("difference")

    def treatment(x):
        return (1 + x * x / 0.75) ** -2 * np.exp(-14 * (x - 2.4) ** 2 / 8)

    def control(x):
        return np.exp(-10 * (x - 1.58) ** 2 / 8)

    def mass_above(gap):
        def density(t, c):
            return control(c) * treatment(t)

        return integrate.dblquad(density, 0.5, 2.2, lambda c: c + gap, 12, (), 0, 1e-9)[0]

    for gap in (0, 5):
        assert above(found, gap) == approx(mass_above(gap) / mass_above(-9), rel=1e-6, abs=0)


def test_a_prior_cut_far_from_the_data_piles_up_at_its_limit():
    means = one(belief("uniform", lower=1000), JEFFREYS, SLEEP)
    t = stats.t(9, 1.58, (13.616 / 90) ** 0.5)
    summary = Summary(means.distribution("mean"), 0.95, ())
    assert summary.median == approx(t.isf(t.sf(1000) / 2), rel=1e-7)
    assert summary.modes == [1000]


def test_a_heavy_tailed_prior_in_conflict_leaves_two_peaks():
    prior = belief("student_t", df=3, location=0, scale=0.1)
    summary = Summary(one(prior, exactly(1), Sample(1, 4.8, 0)).distribution("mean"), 0.6, ())
    ends = np.ravel(summary.hpd)
    heights = stats.t(3, 0, 0.1).pdf(ends) * stats.norm(4.8).pdf(ends)
    assert len(ends) == 4 and heights == approx(heights[0], rel=1e-5)


def test_without_data_the_priors_imply_the_third_quantity():
    means = two(WIDE, "treatment", NORMAL, JEFFREYS, NOBODY, NOBODY)
    assert_moments(means.distribution("difference"), -1, 26**0.5)
    assert means.distribution("sd") is None and means.predict("control", 1) is None
    assert means.log_evidence == 0
    gamma = belief("gamma", shape=0.5, rate=1)  # infinite at 0; two of them add to an exponential
    total = two(gamma, "difference", gamma, JEFFREYS, NOBODY, NOBODY).distribution("treatment")
    assert [above(total, x) for x in (0.01, 1, 40)] == approx(np.exp([-0.01, -1, -40]), 1e-6, 0)
    cauchy = belief("student_t", df=1, location=1, scale=2)  # locations and scales add
    total = two(cauchy, "difference", cauchy, JEFFREYS, NOBODY, NOBODY).distribution("treatment")
    assert Summary(total, 0.95, ()).interval == approx(stats.cauchy(2, 4).interval(0.95), 1e-6)
    assert total.moments() == (None, None)


def test_a_vague_gamma_on_a_mean_keeps_its_mass_near_zero():
    means = one(belief("gamma", shape=1e-3, rate=1e-3), JEFFREYS, Sample(5, 1.0, 4.0))

    def weighted(value):  # over the log of the mean; below -40 the likelihood is that of 0
        def given_mean(x):
            return value(4 + 5 * (x - 1) ** 2) * (4 + 5 * (x - 1) ** 2) ** -2.5

        def f(z):
            return np.exp(1e-3 * (z - np.exp(z))) * given_mean(np.exp(z))

        return integrate.quad(f, -40, 9, points=[-3, 0, 2])[0] + given_mean(0) * 1e3 * np.exp(-0.04)

    chance = weighted(lambda squares: stats.chi2(5).sf(squares)) / weighted(lambda squares: 1)
    assert below(means.distribution("sd"), 1) == approx(chance, rel=1e-6)


def test_a_prior_predictive_with_a_known_mean_is_students_t():
    found = one(exactly(3), INVERSE_CHI, NOBODY).predict("mean", 4)
    assert Summary(found, 0.9, ()).interval == approx(stats.t(4, 3, 0.5).interval(0.9))


@pytest.mark.parametrize(
    ("mean", "sd", "sample"),
    [
        (FLAT, JEFFREYS, Sample(1, 5.0, 0.0)),
        (NORMAL, JEFFREYS, Sample(1, 5.0, 0.0)),
        (HEAVY, JEFFREYS, Sample(1, 5.0, 0.0)),
        (HEAVY, JEFFREYS, Sample(6, 5.0, 0.0)),
        (NORMAL, HALF_CAUCHY, Sample(2, 5.0, 0.0)),
        (NORMAL, FLAT, Sample(1, 5.0, 0.0)),
        (FLAT, FLAT, Sample(2, 5.0, 1.0)),
        (belief("uniform", lower=0), FLAT, Sample(2, 5.0, 1.0)),
        (JEFFREYS, exactly(1), SLEEP),
        (SPIKE_AND_SLAB, HALF_NORMAL, Sample(1, 0.0, 0.0)),
    ],
)
def test_an_improper_posterior_has_no_distributions(mean, sd, sample):
    means = one(mean, sd, sample)
    assert means.log_evidence == np.inf
    assert (
        means.distribution("mean") is means.distribution("sd") is means.predict("mean", 1) is None
    )


def test_one_patient_is_enough_where_the_prior_excludes_her_value():
    means = one(exactly(0), JEFFREYS, Sample(1, 5.0, 0.0))
    assert below(means.distribution("sd"), 4) == approx(stats.chi2(1).sf(25 / 16))
    assert np.isfinite(one(RANGE, JEFFREYS, Sample(1, 5.0, 0.0)).log_evidence)


def test_an_empty_arm_with_a_flat_prior_leaves_only_the_other_arm():
    means = two(FLAT, "treatment", FLAT, JEFFREYS, SLEEP, NOBODY)
    assert means.log_evidence == np.inf
    assert means.distribution("treatment") is means.distribution("difference") is None
    assert above(means.distribution("control"), 0) == approx(0.998583554901308)
    priors = two(FLAT, "difference", NORMAL, JEFFREYS, NOBODY, NOBODY)
    assert priors.distribution("difference").moments() == (0, 1)
    assert priors.distribution("treatment") is None


def test_an_sd_of_zero_is_ruled_out_by_any_scatter():
    assert one(NORMAL, exactly(0), SLEEP).log_evidence == -np.inf
    assert one(NORMAL, exactly(0), SLEEP).distribution("mean") is None
    assert one(NORMAL, mixture((1, exactly(0)), (1, exactly(1))), SLEEP).weights("sd")[0] == 0


def test_rows_without_an_sd_give_fewer_degrees_of_freedom():
    found = data_alone("mean", None, Sample(40, 2.0, 12.0, sd_df=3))
    assert below(found, 1) == approx(stats.t(3, 2, 2 / 40**0.5).cdf(1))


def test_classical_results():
    values = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]
    found = classical_one_mean(SLEEP, None, 0.9, {"mean": 1.0})
    test = stats.ttest_1samp(values, 1.0)
    assert found["mean"].exact == approx(test.confidence_interval(0.9))
    assert found["mean"].p_value == approx(test.pvalue)
    assert found["sd"].exact == approx(np.sqrt(13.616 / stats.chi2(9).ppf([0.95, 0.05])))
    known = classical_one_mean(SLEEP, 2.0, 0.9, {})
    assert list(known) == ["mean"]
    assert known["mean"].exact == approx(stats.norm(1.58, 2 / 10**0.5).interval(0.9))
    single = classical_two_means(Sample(1, 3.0, 0.0), NOBODY, None, 0.95, {})
    assert (single["control"].estimate, single["control"].exact) == (3.0, None)
    assert single["difference"].estimate is single["sd"].estimate is None


def test_a_normal_prior_is_worth_the_patients_whose_mean_is_as_precise():
    assert NormalEss(10).worth(120, 2) == 25
    assert NormalEss(10).sd(120, 25) == 2


@pytest.mark.parametrize(
    ("control", "samples", "name", "n"),
    [
        (NORMAL, (SLEEP, TREATED), "treatment", 1),
        (RANGE, (SLEEP, TREATED), "control", 400),
        (WIDE, (NOBODY, TREATED), "treatment", 2),
        (WIDE, (SLEEP, NOBODY), "treatment", 2),
        (WIDE, (SLEEP, NOBODY), "control", 2),
    ],
)
def test_the_quick_ways_to_predict_agree_with_brute_force(control, samples, name, n):
    means = two(control, "difference", CUT_HEAVY, INVERSE_CHI, *samples)
    c = grid(control, around(1.3, 1, 3.2, 40, 0.9), order=8)
    d = grid(CUT_HEAVY, np.linspace(-3, 4, 15), order=8)
    s = grid(INVERSE_CHI, np.exp(around(0.3, 0.4, 2.6, 12, np.log(1.1))), floor=0, order=8)
    arms = {"control": c[0][:, None, None], "treatment": (c[0][:, None] + d[0])[..., None]}
    logs = (c[1][:, None] + d[1])[..., None] + s[1]
    logs += sum(log_likelihood(*pair, s[0]) for pair in zip(samples, arms.values(), strict=True))
    joint = np.exp(logs - special.logsumexp(logs))
    found = means.predict(name, n)
    for x in (0.8, 2.1):
        chance = (joint * special.ndtr((x - arms[name]) * n**0.5 / s[0])).sum()
        assert below(found, x) == approx(chance, rel=1e-6)
    mean = (joint * arms[name]).sum()
    assert_moments(found, mean, (joint * ((arms[name] - mean) ** 2 + s[0] ** 2 / n)).sum() ** 0.5)


def test_one_patient_can_make_a_pole_at_her_own_value():
    found = Summary(one(FLAT, HALF_CAUCHY, Sample(1, 22.3, 0.0)).distribution("mean"), 0.5, ())
    assert found.modes[0] == approx(22.3)
    assert found.hpd[0] == approx(found.interval, rel=1e-5)
