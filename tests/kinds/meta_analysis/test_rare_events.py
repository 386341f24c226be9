"""Counts from rare events to certain ones: the likelihoods, the defaults, and Mantel–Haenszel."""

import numpy as np
import pytest
from helpers import logit_normal, output, parsed, point, result_of
from kinds.meta_analysis import oracle
from kinds.meta_analysis.cases import FLAT, HALF_NORMAL, STREPTOKINASE, WIDE_RATIO, meta
from msgspec.structs import replace
from scipy import stats

from bayesdesk.analysis.result import Result
from bayesdesk.kinds import kind_of
from bayesdesk.priors.locking import locked
from bayesdesk.stats.models.hierarchical.binomial_study import CountedStudy

RATIOS = "odds_ratio", "risk_ratio"
MIXED = [(0, 30, 1, 10), (2, 45, 0, 50), (5, 100, 2, 40), (0, 80, 0, 25), (12, 60, 20, 55)]
MIXED += [(7, 7, 9, 12)]
COMMON = [(160, 200, 180, 200), (79, 100, 91, 100), (122, 150, 133, 150), (95, 120, 109, 120)]
RARE = [(20, 8000, 45, 8000), (31, 12_000, 60, 11_000)]


def with_defaults(measure, studies):
    effect = WIDE_RATIO if measure in RATIOS else FLAT
    return kind_of(parsed(meta(measure, effect, HALF_NORMAL, studies))).with_default_prior()


def effect_of(analysis):
    result = Result(kind_of(analysis))
    found = result.priors[0].summary("effect", result.rows)
    return np.array([found.interval[0], found.median, found.interval[1]])


@pytest.mark.parametrize(
    "table",
    [
        (3, 10, 4, 12),
        (0, 300, 12, 60_000),
        (50, 50, 45, 50),
        (5, 5, 0, 5),
        (2216, 29011, 2103, 29039),
    ],
)
def test_each_likelihood_against_scipy(table):
    for measure, exact in zip(RATIOS, (oracle.odds_ratio, oracle.risk_ratio), strict=True):
        study = CountedStudy(measure, table)
        theta = study.centre + study.spread * np.array([-9, -2, 0, 0.5, 3, 12])
        assert np.diff(study.log_kernel(theta)) == pytest.approx(
            np.diff(exact(*table)(theta)), abs=1e-7
        )


@pytest.mark.parametrize(
    "studies, tolerance", [(COMMON[:2], 1e-6), ([(30, 30, 20, 20), (40, 40, 36, 40)], 3e-5)]
)
def test_common_events_against_brute_force(studies, tolerance):
    """The likelihood of a risk ratio bends sharply near 1; with no failures, it has a corner."""
    result = result_of(meta("risk_ratio", WIDE_RATIO, HALF_NORMAL | {"scale": 0.05}, studies))
    effect, tau = (result.priors[0].summary(name, 2) for name in ("effect", "tau"))
    cut = np.log(effect.interval[0])
    mu, by_mu = oracle.rule(np.append(np.linspace(-1, 1, 51), [cut, -0.01, 0.01]), 6)
    taus, by_tau = oracle.rule([0, 0.003, 0.01, tau.median, 0.1, 0.2, 0.3], 6)
    scores, grid = np.linspace(-6, 6, 601), 0.02 * np.sinh(np.linspace(-5.7, 5.7, 20_001))
    theta = mu[:, None, None] + taus[:, None] * scores
    joint = np.outer(stats.norm.pdf(mu, 0, 5) * by_mu, stats.halfnorm.pdf(taus, 0, 0.05) * by_tau)
    for table in studies:
        logs = np.interp(theta, grid, oracle.risk_ratio(*table)(grid))
        joint *= np.exp(logs - scores**2 / 2) @ np.ones(len(scores))
    joint /= joint.sum()
    found = joint[mu < cut].sum(), joint[:, taus < tau.median].sum()
    assert found == pytest.approx([0.025, 0.5], abs=tolerance)


def test_rare_events_give_the_ratio_that_conditioning_on_them_does():
    """Given its events, a trial's share of them in the treated arm is binomial."""
    studies = [(3, 300_000, 0, 100_000), (0, 150_000, 1, 50_000), (4, 600_000, 1, 200_000)]
    flat = {"family": "log_uniform"}
    share = stats.beta.ppf([0.025, 0.5, 0.975], 7, 2)
    for measure in RATIOS:
        found = effect_of(parsed(meta(measure, flat, point(0), studies)))
        assert found == pytest.approx(share / (1 - share) / 3, rel=1e-4)


def test_common_events_are_as_sharp_as_their_normal_approximation():
    found = output(meta("risk_ratio", WIDE_RATIO, point(0), COMMON))
    interval = found["results"][0]["posterior"]["effect"]["interval"]
    assert interval == pytest.approx(found["classical"]["effect"]["wald"], abs=0.003)


@pytest.mark.parametrize("measure", RATIOS)
def test_empty_trials_change_nothing(measure):
    empty = [(0, 900, 0, 30), (0, 5, 0, 4000)] + [(9, 9, 50, 50)] * (measure == "odds_ratio")
    alone, among = (
        output(meta(measure, WIDE_RATIO, HALF_NORMAL, studies))
        for studies in (MIXED[:3], [empty[0], *MIXED[:3], *empty])
    )
    assert among["classical"] == alone["classical"]
    assert among["results"][0]["posterior"]["effect"] == alone["results"][0]["posterior"]["effect"]
    history = [step["effect"]["median"] for step in among["results"][0]["history"]]
    assert history[0] == pytest.approx(1) and history[3] == pytest.approx(history[-1], rel=1e-5)


@pytest.mark.parametrize("measure", [*RATIOS, "difference"])
def test_exchanging_the_arms_mirrors_the_answer(measure):
    one, other = (
        effect_of(with_defaults(measure, [table[cut:] + table[:cut] for table in MIXED]))
        for cut in (0, 2)
    )
    assert one == pytest.approx((1 / other if measure in RATIOS else -other)[::-1], rel=1e-6)


def test_no_events_in_one_group_cannot_hold_in_a_flat_prior_whatever_its_size():
    studies = [(0, 10, 1, 1000), (0, 1000, 1, 10)]  # with 0.5 added, they would point both ways
    result = Result(kind_of(with_defaults("risk_ratio", studies)))
    assert result.likelihood("effect", 0, 2) is None


def test_under_a_flat_prior_a_ratio_has_fewer_moments_than_control_events():
    """Given the events, the ratio is that of two gamma variables, whose mean is a / (c − 1)."""
    for controls, mean in ((1, None), (2, pytest.approx(5, rel=1e-4))):
        studies = [(5, 10**6, controls, 10**6)]
        found = output(meta("odds_ratio", {"family": "log_uniform"}, point(0), studies))
        effect = found["results"][0]["posterior"]["effect"]
        assert (effect["mean"], effect["sd"]) == (mean, None)


@pytest.mark.parametrize(
    "measure, estimate, se",
    [
        ("odds_ratio", np.exp(-0.37756069463), 0.33678598222),
        ("risk_ratio", np.exp(-0.23117431624), 0.20361396497),
        ("difference", -0.029375969670, 0.026989046645),
    ],
)
def test_mantel_haenszel_agrees_with_metafor(measure, estimate, se):
    """rma.mh in metafor 3.8."""
    found = kind_of(with_defaults(measure, MIXED)).more_output()["mantel_haenszel"]
    assert (found["estimate"], found["se"]) == pytest.approx((estimate, se), rel=1e-9)


def test_the_classical_result_beside_sparse_tables_is_mantel_and_haenszels():
    for studies, name in ((MIXED[:4], "Mantel"), (STREPTOKINASE, "DerSimonian")):
        kind = kind_of(with_defaults("risk_ratio", studies))
        assert name in kind.classical_interval(0)
        assert kind.classical(len(studies))["effect"].method.startswith(name)


def test_a_difference_of_rare_risks_is_not_pulled_towards_the_emptier_trials():
    """Sixty trials whose true difference is 1 in 100. Weights from their own counts give 0.7."""
    rng = np.random.default_rng(4)
    counts = rng.binomial([120, 60], [0.015, 0.005], (60, 2)).tolist()
    analysis = with_defaults("difference", [(a, 120, c, 60) for a, c in counts])
    treated, controls = np.mean(counts, axis=0)
    assert effect_of(analysis)[1] == pytest.approx(treated / 120 - controls / 60, abs=3e-4)


def test_no_default_swamps_rare_or_common_events():
    low, middle, high = effect_of(with_defaults("difference", RARE))
    assert -0.008 < low < middle == pytest.approx(-0.003, abs=2e-4) and high < 0.002
    low, _, high = effect_of(with_defaults("risk_ratio", COMMON[:2]))
    assert 0.6 < low < high < 1.3
    arms = [(5, 60_000), (2, 30_000), (3, 45_000)]
    assert effect_of(with_defaults("proportion", arms))[1] == pytest.approx(10 / 135e3, rel=0.1)


def test_only_an_untouched_default_follows_the_risks():
    before = with_defaults("difference", COMMON)
    [default] = before.priors
    kept = locked(default, before), replace(default, name="Mine")
    before, rare = replace(before, priors=(default, *kept)), with_defaults("difference", RARE)
    after = kind_of(before).with_rows_changed(replace(before, data=rare.data))
    assert after.priors == (rare.priors[0], *kept) and rare.priors[0] != default


@pytest.mark.parametrize(
    "analysis, offer",
    [
        (meta("difference", FLAT, HALF_NORMAL | {"scale": 0.1}, RARE), "Scale it"),
        (meta("proportion", logit_normal(0, 2), HALF_NORMAL, [(5, 60_000), (2, 9000)]), "Jeffreys"),
    ],
)
def test_a_saved_prior_that_swamps_the_data_is_mended_in_a_click(user, analysis, offer):
    user.add(parsed(analysis))
    before = user.analysis
    user.take_offer(offer)
    assert offer not in user.assumed
    assert effect_of(user.analysis)[2] < 0.5 * effect_of(before)[2]
    user.menu("Edit", "Undo")
    assert user.analysis.priors == before.priors
