"""The numbers of a meta-analysis, against published values, JAGS and simulation."""

import math

import numpy as np
import pytest
from driver import example
from helpers import logit_normal, look_up, output, parsed, point, result_of
from kinds.meta_analysis import oracle
from kinds.meta_analysis.cases import (
    CRINS,
    FLAT,
    HALF_CAUCHY,
    HALF_NORMAL,
    PLACEBO,
    STREPTOKINASE,
    WIDE_RATIO,
    meta,
    normal,
    posterior,
    row,
    summary,
)
from msgspec.structs import replace
from scipy import integrate, special, stats

from bayesdesk.analysis.result import Result
from bayesdesk.errors import InputError, NoAnswer
from bayesdesk.kinds import kind_of
from bayesdesk.kinds.meta_analysis.kind import MetaAnalysis
from bayesdesk.kinds.meta_analysis.studies import StudyRow
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.numerics.scales import UNIT


def agree(found, wanted):
    for path, (value, tolerance) in wanted.items():
        assert look_up(found, path) == pytest.approx(value, abs=tolerance), path


def test_the_worked_example_of_bayesmeta():
    """Röver (2020), J. Stat. Softw. 93(6). It approximates the effects, to about 0.002."""
    found = posterior(meta("difference", normal(0, 4), HALF_NORMAL, CRINS, thresholds={"tau": [1]}))
    agree(
        found,
        {
            "tau.median": (0.3445023, 1.1e-4),
            "tau.mean": (0.3810562, 1.1e-4),
            "tau.sd": (0.2593672, 1.1e-4),
            "tau.hpd.0.0": (0, 0),
            "tau.hpd.0.1": (0.8607193, 1.1e-4),
            "tau.above.0": (0.02097488, 1.1e-4),
            "effect.mean": (-1.5764365, 0.0021),
            "effect.sd": (0.3295301, 0.0021),
            "effect.hpd.0.0": (-2.2311251, 0.0053),
            "new_study.sd": (0.5671855, 0.0021),
            "new_study.hpd.0.1": (-0.407297, 0.0053),
            "study_1.median": (-1.7411356, 0.0021),
            "study_2.sd": (0.4488759, 0.0021),
            "study_2.hpd.0.1": (-0.3089461, 0.0053),
        },
    )


def test_historical_placebo_arms_agree_with_jags():
    """Baeten and others (2013). A million draws; each tolerance is five Monte Carlo errors."""
    found = posterior(meta("proportion", logit_normal(0, 2), HALF_NORMAL | {"scale": 1}, PLACEBO))
    agree(
        found,
        {
            "effect.median": (0.248926, 0.00059),
            "tau.mean": (0.37916, 0.0042),
            "tau.sd": (0.20988, 0.0042),
            "new_study.mean": (0.258236, 0.00073),
            "new_study.sd": (0.0873432, 0.00094),
            "new_study.interval.0": (0.11113, 0.0021),
            "new_study.interval.1": (0.470631, 0.0042),
        },
    )


# The 2.5%, 50% and 97.5% points on the log scale, each with its Monte Carlo error, for the first
# 14 trials. From 200,000 draws by JAGS 4, with each trial's treated deaths ~ dhyper.
MAGNESIUM_BY_JAGS = {
    "effect": [(-1.39058, 0.00448), (-0.85521, 0.00200), (-0.44189, 0.00262)],
    "new_study": [(-2.08643, 0.00708), (-0.82987, 0.00211), (0.19182, 0.00524)],
    "tau": [(0.09804, 0.00169), (0.44106, 0.00135), (0.90213, 0.00312)],
    "study_8": [(-2.16913, 0.00861), (-0.88611, 0.00277), (0.03533, 0.00509)],  # no deaths in 22
    "study_14": [(-0.66436, 0.00099), (-0.37395, 0.00039), (-0.08369, 0.00087)],  # 2,316 patients
}


def test_the_two_arm_model_agrees_with_a_long_run_of_jags():
    prior = Result(kind_of(example("magnesium"))).priors[0]
    for name, points in MAGNESIUM_BY_JAGS.items():
        found = prior.summary(name, 14).distribution.quantile(np.array([0.025, 0.5, 0.975]))
        wanted, errors = np.transpose(points)
        assert (np.abs((found if name == "tau" else np.log(found)) - wanted) < 3 * errors).all()


def test_one_counted_study_under_heavy_tails_leaves_what_it_must():
    """With the overall value unknown, it says nothing of tau, and is not shrunken at all."""
    kind = kind_of(parsed(meta("proportion", FLAT, HALF_CAUCHY, [(2, 30)])))
    tau = Result(kind).priors[0].beliefs["tau"]
    after, p = kind.update({"effect": Improper(UNIT), "tau": tau}, 1), np.array([0.001, 0.5, 0.999])
    assert after.distribution("tau").quantile(p) == pytest.approx(
        stats.halfcauchy.ppf(p, 0, 0.5), rel=1e-6
    )
    assert after.distribution("study_1").quantile(p) == pytest.approx(
        stats.beta.ppf(p, 2, 28), rel=1e-6
    )


def test_an_exact_overall_value():
    found = posterior(
        meta(
            "difference",
            point(0),
            HALF_NORMAL,
            CRINS,
            thresholds={"new_study": [0.3], "study_1": [-1]},
        )
    )
    y, se = np.array(CRINS).T

    def mean_of(f):
        def term(t):
            return f(t) * np.exp(-2 * t**2) * stats.norm.pdf(y, 0, np.hypot(se, t)).prod()

        return integrate.quad(term, 0, 6, epsabs=0)[0]

    def first(t):
        kept = t**2 / (t**2 + se[0] ** 2)
        return stats.norm.cdf(-1, kept * y[0], se[0] * kept**0.5)

    total = mean_of(lambda t: 1)
    assert found["new_study"]["below"][0] == pytest.approx(
        mean_of(lambda t: stats.norm.cdf(0.3 / t)) / total, rel=1e-6
    )
    assert found["study_1"]["below"][0] == pytest.approx(mean_of(first) / total, rel=1e-6)


def test_each_step_of_the_history_is_the_analysis_of_the_rows_so_far():
    analysis = meta(
        "odds_ratio", WIDE_RATIO, HALF_NORMAL, STREPTOKINASE[:4], thresholds={"effect": [1]}
    )
    analysis["data"][1:1] = [{}, row((5, 9, 0, 0)), row((1, 50, 40, 50)) | {"included": False}]
    whole = output(analysis)["results"][0]
    assert set(whole["history"][0]) == {"row", "effect", "tau", "new_study"}
    assert (
        whole["posterior"]["study_2"]
        == whole["posterior"]["study_4"]
        != whole["posterior"]["study_5"]
    )
    for step, count in ((3, 1), (5, 3)):
        alone = posterior(analysis | {"data": [row(each) for each in STREPTOKINASE[:count]]})
        for name in ("effect", "tau", "new_study"):
            for key in ("median", "interval", "below"):
                assert whole["history"][step][name][key] == pytest.approx(
                    alone[name][key], rel=1e-6
                )


def test_counts_and_estimates_can_be_mixed():
    """So many patients that their normal approximation is as good as their counts."""
    table = (200_000, 10**6, 250_000, 10**6)
    estimate = 0.75, math.sqrt(1 / 2e5 + 1 / 8e5 + 1 / 2.5e5 + 1 / 7.5e5)
    counted, reported = (
        summary(meta("odds_ratio", WIDE_RATIO, HALF_NORMAL, [*STREPTOKINASE[:2], last]), "effect")
        for last in (table, estimate)
    )
    assert counted.interval == pytest.approx(reported.interval, rel=1e-4)


def test_the_classical_result_is_that_of_dersimonian_and_laird():
    """By hand: weights 4, 4 and 1 give Q = 20, so tau² = 18 / (9 − 33/9)."""
    found = output(meta("difference", FLAT, HALF_CAUCHY, [(0.0, 0.5), (3.0, 0.5), (3.0, 1.0)]))
    assert found["heterogeneity"] == pytest.approx(
        {"q": 20, "i_squared": 0.9, "p_value": math.exp(-10)}
    )
    assert found["classical"]["tau"]["estimate"] == pytest.approx(3.375**0.5)
    assert found["classical"]["effect"]["se"] == pytest.approx((2 / 3.625 + 1 / 4.375) ** -0.5)


@pytest.mark.parametrize(
    "measure, effect, tau, studies",
    [
        ("difference", FLAT, FLAT, CRINS[:2]),
        ("difference", normal(0, 4), {"family": "log_uniform"}, CRINS),
        ("odds_ratio", FLAT, HALF_CAUCHY, [(0.5, 0.3), (0.7, 0.2)]),
        ("proportion", point(0), HALF_NORMAL, [(3, 10)]),
    ],
)
def test_a_posterior_that_does_not_exist_is_refused(measure, effect, tau, studies):
    with pytest.raises(NoAnswer):
        result_of(meta(measure, effect, tau, studies))


@pytest.mark.parametrize(
    "measure, studies, words",
    [
        ("hazard_ratio", [(1, 5, 2, 5)], "needs estimates"),
        ("proportion", [(0.5, 0.1)], "needs counts in one group"),
        ("odds_ratio", [(6, 5, 2, 5)], "more events"),
        ("difference", [(1, 5, 2, 5), (0.5, 0.1)], "share a unit"),
        ("difference", [(0.5, 0.1)] * 1001, "at most 1,000"),
    ],
)
def test_bad_studies_are_refused(measure, studies, words):
    with pytest.raises(InputError, match=words):
        result_of(meta(measure, FLAT, HALF_NORMAL, studies))


@pytest.mark.parametrize("counted, runs", [(False, 100), (True, 50)])
def test_calibration(counted, runs):
    """With the truth drawn from the prior, its rank in the posterior is uniform."""
    rng, ranks = np.random.default_rng(9), []
    for _ in range(runs):
        mu, tau = rng.normal(0, 1), abs(rng.normal(0, 0.5))
        true = rng.normal(mu, tau, 4)
        if counted:
            studies = [(int(rng.binomial(8, special.expit(z))), 8) for z in true[:3]]
            analysis, to_x = (
                meta("proportion", logit_normal(0, 1), HALF_NORMAL, studies),
                special.expit,
            )
        else:
            studies = [
                (rng.normal(z, se), se) for z, se in zip(true, (0.1, 0.3, 0.8), strict=False)
            ]
            analysis, to_x = meta("difference", normal(0, 1), HALF_NORMAL, studies), float
        after = result_of(analysis).priors[0].after(3)
        truths = {
            "effect": to_x(mu),
            "tau": tau,
            "study_1": to_x(true[0]),
            "new_study": to_x(true[3]),
        }
        ranks.append([after.distribution(name).cdf(np.array([x]))[0] for name, x in truths.items()])
    assert min(stats.kstest(each, "uniform").pvalue for each in np.transpose(ranks)) > 0.01


def test_the_default_heterogeneity_of_a_difference_does_not_depend_on_its_unit():
    def interval(unit, **changes):
        blank = MetaAnalysis(MetaAnalysis.new()).with_field(("measure",), "difference")
        blank = replace(blank, priors=(replace(blank.priors[0], **changes),))
        rows = tuple(StudyRow(estimate=y * unit, se=0.5 * unit) for y in (-1, 0.3, 1.5))
        filled = MetaAnalysis(blank).with_rows_changed(replace(blank, data=rows))
        found = Result(MetaAnalysis(filled)).priors[0].summary("effect", 3)
        return [end / unit for end in found.interval]

    assert interval(1000) == pytest.approx(interval(1), rel=1e-5)
    assert interval(1000, name="Mine")[1] < 0.8 * interval(1)[1]


@pytest.mark.parametrize(
    "studies", [[(0, 20_000), (1, 50_000)], [(3, 100_000), (0, 30_000), (8, 200_000)]]
)
def test_rare_events_in_large_studies(studies):
    """Their likelihoods are far sharper on one side than their standard errors suggest."""
    (mu, by_mu), (tau, by_tau) = oracle.rule(np.arange(-23, 1)), oracle.rule([0, 0.5, 1, 2, 3.5])
    scores, by_score = oracle.rule(np.arange(-8, 8.1, 0.4))
    theta = mu[:, None, None] + tau[:, None] * scores
    joint = np.outer(stats.norm.pdf(mu, -5, 3) * by_mu, stats.halfnorm.pdf(tau, 0, 0.5) * by_tau)
    for study in studies:
        joint *= np.exp(oracle.binomial(*study)(theta) - scores**2 / 2) @ by_score
    joint /= joint.sum()
    found = posterior(meta("proportion", logit_normal(-5, 3), HALF_NORMAL, studies))
    assert found["effect"]["mean"] == pytest.approx(joint.sum(axis=1) @ special.expit(mu), rel=1e-6)
    assert found["tau"]["mean"] == pytest.approx(joint.sum(axis=0) @ tau, rel=1e-6)


def test_the_mean_of_a_ratio_that_the_data_hold_in_on_one_side_only():
    """Its square has all its mass where the ratio itself has none."""
    studies = [(1, 12, 0, 11), (2, 21, 0, 21)]
    (mu, by_mu), (tau, by_tau) = oracle.rule(np.arange(-36, 64, 3)), oracle.rule([0, 1, 2, 3.2])
    scores, by_score = oracle.rule(np.arange(-7, 7.1))
    theta = mu[:, None, None] + tau[:, None] * scores
    joint = np.outer(stats.norm.pdf(mu, 0, 5) * by_mu, stats.halfnorm.pdf(tau, 0, 0.5) * by_tau)
    for study in studies:
        joint *= np.exp(oracle.odds_ratio(*study)(theta) - scores**2 / 2) @ by_score
    expected = joint.sum(axis=1) @ np.exp(mu) / joint.sum()
    mean, _ = summary(meta("odds_ratio", WIDE_RATIO, HALF_NORMAL, studies), "effect").moments
    assert mean == pytest.approx(expected, rel=1e-5)


def test_one_table_that_splits_perfectly_cannot_hold_in_a_flat_prior():
    with pytest.raises(NoAnswer):
        result_of(meta("odds_ratio", {"family": "log_uniform"}, HALF_NORMAL, [(0, 5, 5, 5)]))
