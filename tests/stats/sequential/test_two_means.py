"""Trials of two means with a prior on the controls, or an SD for each group."""

import numpy as np
import pytest
from helpers import mixture, point
from planning.stating import FLAT, arms, normal, page, plan_of, planned, rule, trial
from pytest import approx
from scipy import stats
from stats.sequential.means_oracle import patients
from stats.sequential.two_means_oracle import Oracle

VAGUE = {"family": "log_uniform"}
TRIALS = 10_000
SHARED = {"sd": VAGUE}
APART = {"sd_treatment": VAGUE, "sd_control": VAGUE}
CONTROLS = {"control": normal(10, 0.4)}

CASES = {
    "borrowed": (CONTROLS | SHARED, Oracle((10, 0.4), shared=True), (5, 3), (10, 6)),
    "borrowed and sceptical": (
        CONTROLS | SHARED | {"difference": normal(0, 1)},
        Oracle((10, 0.4), ((1, 0, 1),), shared=True),
        (5, 3),
        (10, 6),
    ),
    "historical": (CONTROLS | SHARED, Oracle((10, 0.4), shared=True), (6, 0), (12, 0)),
    "two SDs": (APART, Oracle(), (6, 8), (12, 20)),
    "two SDs, borrowed": (CONTROLS | APART, Oracle((10, 0.4)), (6, 6), (12, 10)),
    "two SDs and a mixture": (
        APART | {"difference": mixture(normal(0, 0.7, weight=1), normal(0, 2, weight=1))},
        Oracle(parts=((1, 0, 0.7), (1, 0, 2))),
        (6, 8),
        (12, 20),
    ),
}


def means(beliefs, final, plan, *rows):
    plan = {"n": arms(*final), "sd": 1, "success": [rule("difference", 0.95, above=0)]} | plan
    return trial("two_means", {"difference": FLAT, "control": FLAT} | beliefs, plan, *rows)


def close_to(outcomes):
    return approx(outcomes.mean(), abs=4 * outcomes.std() / len(outcomes) ** 0.5)


@pytest.mark.parametrize("case", CASES)
def test_prediction_and_error_rates_agree_with_simulated_patients(case):
    """The true control mean has drifted from its prior, and the SDs seen are not those assumed."""
    (beliefs, oracle, look, final), rng = CASES[case], np.random.default_rng(1)
    sds = (1, 1) if oracle.shared else (1, 0.6)
    plan = {"looks": [arms(*look)], "futility": {"posterior": 0.7}, "sd_control": 0.6}
    plan |= {"truths": [10.9], "control_truth": 10.2}
    seen = zip(look, (11.1, 10.3), (1.4, 0.9), strict=True)
    so_far = [patients(n, mean, sd) if n else np.zeros(0) for n, mean, sd in seen]
    row = arms(*({"values": arm.tolist()} if len(arm) else {} for arm in so_far))
    found = plan_of(means(beliefs, final, plan, row))
    wins = oracle.chance(oracle.completed(so_far, final, TRIALS, rng)) > 0.95
    assert 0.1 < wins.mean() < 0.9 and found["predictive_probability"] == close_to(wins)
    truths = zip((10.9, 10.2), sds, final, strict=True)
    values = [rng.normal(mean, sd, (TRIALS, n)) for mean, sd, n in truths]
    stops = oracle.chance([arm[:, :n] for arm, n in zip(values, look, strict=True)]) <= 0.7
    assert found["operating"][0]["early_stop"] == close_to(stops)
    assert found["operating"][0]["success"] == close_to(~stops & (oracle.chance(values) > 0.95))


@pytest.mark.parametrize("case", CASES)
def test_the_analysis_of_a_result_on_the_boundary_just_meets_the_criterion(case):
    beliefs, _, _, final = CASES[case]

    def ended(difference):
        treated = {"n": final[0], "mean": 10.5 + difference, "sd": 1.3}
        controls = {"n": final[1], "mean": 10.5, "sd": 0.7} if final[1] else {}
        return means(beliefs, final, {"control_truth": 10.5}, arms(treated, controls))

    first = planned(ended(0))
    [(edge, _)] = first.design.boundary(0, first.trial.seen(1)).success
    assert plan_of(ended(edge))["now"]["posterior"] == approx([0.95], abs=2e-5)


def test_a_nearly_flat_prior_on_the_controls_gives_what_a_flat_one_does():
    """The two are computed by different methods. This has several looks, and predictive stops."""
    plan = {"looks": [16, 30], "futility": {"predictive": 0.1}, "efficacy": {"predictive": 0.95}}
    plan |= {"truths": [0.7], "control_truth": 0}
    row = arms({"n": 8, "mean": 0.6, "sd": 1.2}, {"n": 8, "mean": 0, "sd": 0.9})
    flat, wide = (
        plan_of(means(SHARED | {"control": belief}, (20, 20), plan, row))
        for belief in (FLAT, normal(0, 1000))
    )
    assert wide["predictive_probability"] == approx(flat["predictive_probability"], abs=2e-3)
    assert wide["operating"][0] == approx(flat["operating"][0], abs=3e-3, rel=2e-3)
    for ours, theirs in zip(wide["boundaries"], flat["boundaries"], strict=True):
        assert ours["success"] == approx(theirs["success"], abs=5e-3)


def test_the_pages_say_which_sd_and_control_mean_the_limits_are_for():
    row = arms({"n": 30, "mean": 11.1, "sd": 3}, {"n": 22, "mean": 10.3, "sd": 3})
    analysis = means(CONTROLS | SHARED, (80, 40), {}, row)
    assert "an SD of 3, and a control mean of 10.3, as so far" in page(analysis, "monitor").note
    assert "The limits are for a control mean of 10," in page(analysis, "stopping").note


def test_exact_sds_predict_from_the_priors_alone_as_a_known_sd_does():
    beliefs = arms(normal(10.5, 0.5), normal(10, 0.4))
    plan = {"n": arms(20, 10), "sd": 1, "success": [rule("difference", 0.95, above=0)]}
    known = plan_of(trial("two_means", beliefs, plan, known_sd=1))
    exact = plan_of(trial("two_means", beliefs | dict.fromkeys(APART, point(1)), plan))
    assert exact["predictive_probability"] == approx(known["predictive_probability"], abs=2e-3)
    assert exact["at_null"]["success"] == approx(known["at_null"]["success"], abs=1e-3)


@pytest.mark.parametrize("names", [SHARED, APART])
def test_assurance_takes_the_design_priors_sds_as_they_are_stated(names):
    """A flat prior on an arm with no patients yet must not favour small SDs."""
    sds = dict.fromkeys(names, {"family": "log_normal", "mu": 0, "sigma": 0.5})
    truth = planned(means(sds | {"difference": normal(1, 0.3)}, (10, 10), {})).model
    rng, oracle = np.random.default_rng(4), Oracle()
    effect, sd = rng.normal(1, 0.3, (TRIALS, 1)), rng.lognormal(0, 0.5, (len(names), TRIALS, 1))
    values = [rng.normal(mean, own, (TRIALS, 10)) for mean, own in ((effect, sd[0]), (0, sd[-1]))]
    t_test = stats.ttest_ind(*values, axis=1, alternative="greater").pvalue < 0.05
    for beliefs, wins in ((SHARED, t_test), (APART, oracle.chance(values) > 0.95)):
        assert planned(means(beliefs, (10, 10), {})).design.assurance(truth) == close_to(wins)


@pytest.mark.parametrize(
    "effect",
    [{"family": "student_t", "df": 3, "location": 0, "scale": 0.5}, normal(0, 1, lower=-0.2)],
)
def test_a_prior_that_is_not_normal_predicts_alike_by_both_methods(effect):
    row = arms({"n": 18, "mean": 0.5, "sd": 1.2}, {"n": 18, "mean": 0, "sd": 0.9})
    flat, wide = (
        planned(means(SHARED | {"difference": effect, "control": belief}, (30, 30), {}, row))
        for belief in (FLAT, normal(0, 1000))
    )
    first, second = (each.design.predictive((18, 18), each.trial.seen(1)) for each in (flat, wide))
    assert second == approx(first, abs=3e-3)
