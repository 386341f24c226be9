"""The numbers of a meta-analysis, against published values, JAGS, brute force and simulation."""

import math

import numpy as np
import pytest
from driver import example
from helpers import beta, logit_normal, look_up, mixture, output, parsed, point, result_of
from kinds.meta_analysis import oracle
from kinds.meta_analysis.cases import (
    FLAT,
    HALF_CAUCHY,
    HALF_NORMAL,
    STREPTOKINASE,
    WIDE_RATIO,
    meta,
    normal,
    row,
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

# Log odds ratios from Crins and others (2014).
CRINS = [
    (-2.30970256, 0.5994763), (-0.45953233, 0.55639556), (-2.30258509, 0.88034084),
    (-1.75785792, 0.4558685), (-1.25846099, 0.64199618), (-2.41789594, 1.52881075),
]  # fmt: skip
PLACEBO = [(23, 107), (12, 44), (19, 51), (9, 39), (39, 139), (6, 20), (9, 78), (10, 35)]


def posterior(analysis):
    return output(analysis)["results"][0]["posterior"]


def summary(analysis, name):
    result = result_of(analysis)
    return result.priors[0].summary(name, result.rows)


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


def _on_logits(density):
    return lambda z: density(special.expit(z)) * special.expit(z) * special.expit(-z)


def _two_normals(z):
    return 0.8 * stats.norm.pdf(z, 0, 0.2) + 0.2 * stats.norm.pdf(z, 0, 3)


_HALF = stats.halfnorm(0, 0.5).pdf, [0, 1e-3, 0.01, 0.04, 0.12, 0.3, 0.6, 1, 1.6, 2.4, 3.4]
_TO_Z = {"proportion": special.logit, "odds_ratio": np.log, "difference": np.array}
_HUGE = [(0.01, 0.003), (-0.9, 0.5), (-0.7, 0.6), (-1.1, 0.4), (-0.6, 0.45)]
_FAR = np.outer([-1, 1], 0.5 * 1.7 ** np.arange(38)).ravel()
# The analysis; then the density and panels for mu, and those for tau.
BRUTE = {
    "zero cells in one arm": (
        ("proportion", logit_normal(0, 2), HALF_NORMAL, [(0, 15), (0, 40), (3, 25)]),
        (stats.norm(0, 2).pdf, np.linspace(-11, 3, 12)),
        _HALF,
    ),
    "a beta belief, and a uniform one": (
        ("proportion", beta(2, 9), FLAT | {"upper": 1}, [(12, 12), (3, 20)]),
        (_on_logits(stats.beta(2, 9).pdf), np.linspace(-7, 3, 11)),
        (np.ones_like, [0, 0.01, 0.1, 0.3, 0.5, 0.75, 1]),
    ),
    "zero cells in two arms": (
        (
            "odds_ratio",
            WIDE_RATIO,
            HALF_NORMAL,
            [(0, 22, 1, 21), (0, 30, 0, 30), (2, 35, 7, 35)],
        ),
        (stats.norm(0, 5).pdf, np.linspace(-14, 6, 17)),
        _HALF,
    ),
    "a huge study among tiny ones": (
        (
            "difference",
            {"family": "student_t", "df": 3, "location": 0, "scale": 1},
            HALF_NORMAL,
            _HUGE,
        ),
        (stats.t(3).pdf, np.append(np.linspace(-6, 5, 30), 0.01 + _FAR[np.abs(_FAR) < 40] / 100)),
        _HALF,
    ),
    "a belief that is cut off": (
        ("difference", normal(0, 1, lower=-1.2), HALF_NORMAL, CRINS),
        (stats.norm.pdf, np.linspace(-1.2, 4, 20)),
        _HALF,
    ),
    "a mixture": (
        (
            "difference",
            mixture(normal(0, 0.2, weight=0.8), normal(0, 3, weight=0.2)),
            HALF_NORMAL,
            CRINS[:3],
        ),
        (_two_normals, np.linspace(-8, 5, 60)),
        _HALF,
    ),
    "one study, flat and half-Cauchy": (
        ("difference", FLAT, HALF_CAUCHY, CRINS[:1]),
        (np.ones_like, -2.3 + np.append(_FAR, _FAR[[37, -1]][:, None] * [3, 10])),
        (stats.halfcauchy(0, 0.5).pdf, [0, *(1e-3 * 2.0 ** np.arange(39))]),
    ),
}


@pytest.mark.parametrize("name", BRUTE)
def test_six_digits_against_brute_force(name):
    (measure, effect, tau, studies), of_mu, of_tau = BRUTE[name]
    result = result_of(meta(measure, effect, tau, studies))
    found = {
        q: result.priors[0].summary(q, result.rows)
        for q in ("effect", "tau", "new_study", "study_1")
    }
    own = {"proportion": oracle.binomial, "odds_ratio": oracle.odds_ratio}.get(
        measure, lambda *pair: pair
    )
    mu, new, first = _TO_Z[measure](
        [found["effect"].interval[1], found["new_study"].quartiles[0], found["study_1"].interval[0]]
    )
    wanted = oracle.below(
        [own(*s) for s in studies], *of_mu, *of_tau, mu, found["tau"].median, new, first
    )
    assert wanted == pytest.approx([0.975, 0.5, 0.25, 0.025], abs=2e-7)


def _given_tau(tau, studies, prior_sd):
    """The evidence, and the mean and variance of mu, from the joint normal of all the estimates."""
    y, se = np.array(studies).T
    covariance = np.diag(se**2 + tau**2) + prior_sd**2
    gain = np.linalg.solve(covariance, np.full(len(y), prior_sd**2))
    return (
        stats.multivariate_normal(cov=covariance).pdf(y),
        gain @ y,
        prior_sd**2 * (1 - gain.sum()),
    )


def _expected(value, studies, prior_sd=4, scale=0.5):
    def term(tau, f):
        evidence, mean, variance = _given_tau(tau, studies, prior_sd)
        return evidence * stats.halfnorm.pdf(tau, 0, scale) * f(tau, mean, variance)

    taus, weights = oracle.rule(np.linspace(0, 16 * scale, 13))
    top, bottom = (weights @ [term(tau, f) for tau in taus] for f in (value, lambda *_: 1))
    return top / bottom


@pytest.mark.parametrize(
    "effect", [normal(0, 4), normal(0, 4, lower=-1000)], ids=["closed", "grid"]
)
def test_a_far_tail_keeps_its_digits(effect):
    found = posterior(
        meta(
            "difference",
            effect,
            HALF_NORMAL,
            CRINS,
            thresholds={"effect": [3], "new_study": [9], "tau": [3]},
        )
    )
    assert found["effect"]["above"][0] == pytest.approx(
        _expected(lambda t, m, v: stats.norm.sf(3, m, v**0.5), CRINS), rel=1e-6, abs=0
    )
    assert found["new_study"]["above"][0] == pytest.approx(
        _expected(lambda t, m, v: stats.norm.sf(9, m, (v + t**2) ** 0.5), CRINS), rel=1e-6, abs=0
    )
    top, bottom = (
        integrate.quad(
            lambda t: _given_tau(t, CRINS, 4)[0] * math.exp(-2 * t**2), low, 8, epsabs=0
        )[0]
        for low in (3, 0)
    )
    assert found["tau"]["above"][0] == pytest.approx(top / bottom, rel=1e-6, abs=0)


def test_the_mean_of_a_ratio_is_found_or_said_not_to_exist():
    ratios, effect = [(math.exp(y), se) for y, se in CRINS], WIDE_RATIO | {"sigma": 4}
    found = posterior(meta("odds_ratio", effect, HALF_NORMAL, ratios))
    assert found["new_study"]["mean"] == pytest.approx(
        _expected(lambda t, m, v: np.exp(m + (v + t**2) / 2), CRINS), rel=1e-6
    )
    heavy = posterior(meta("odds_ratio", effect, HALF_CAUCHY, ratios))
    assert heavy["new_study"]["mean"] is None and heavy["study_1"]["sd"] > 0
    two = posterior(meta("difference", FLAT, HALF_CAUCHY, CRINS[:2]))  # the tail falls as tau⁻³
    assert two["tau"]["mean"] > 0 and two["tau"]["sd"] is None and two["new_study"]["sd"] is None


def test_bayes_factors_and_weights_for_a_common_effect():
    analysis = meta("difference", normal(0, 4), point(0), CRINS)
    either = mixture(point(0, weight=1), HALF_NORMAL | {"weight": 1})
    analysis["priors"] += [
        {"beliefs": {"effect": normal(0, 4), "tau": tau}} for tau in (HALF_NORMAL, either)
    ]
    common, random, both = output(analysis)["results"]
    evidence, mean, variance = _given_tau(0, CRINS, 4)
    factor = (
        integrate.quad(
            lambda t: _given_tau(t, CRINS, 4)[0] * stats.halfnorm.pdf(t, 0, 0.5), 0, 6, epsabs=0
        )[0]
        / evidence
    )
    assert random["log_bayes_factor"] == pytest.approx(math.log(factor), abs=1e-7)
    assert both["weights"]["tau"] == pytest.approx(
        [1 / (1 + factor), factor / (1 + factor)], rel=1e-6
    )
    for name in ("effect", "new_study", "study_3"):
        assert common["posterior"][name]["interval"] == pytest.approx(
            stats.norm.interval(0.95, mean, variance**0.5), rel=1e-7
        )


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
