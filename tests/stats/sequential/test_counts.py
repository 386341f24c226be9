"""Trials of counts against brute force, the analysis's own posterior, and simulated trials."""

import itertools
from functools import cache

import numpy as np
import pytest
from helpers import beta, logit_normal, mixture, point, result_of
from planning.stating import (
    FLAT,
    arms,
    counts,
    gamma,
    lee_and_liu,
    normal,
    page,
    plan_of,
    planned,
    rule,
    trial,
)
from pytest import approx
from scipy import integrate, special, stats

from bayesdesk.progress import unwatched

TRIALS = 200_000


def simulate(rng, found, draw, truths):
    """Runs trials by the printed stopping table. `draw` gives an arm's new events."""
    totals, before = np.zeros((2, TRIALS), int), np.zeros(2)
    going, success, size = np.ones(TRIALS, bool), np.zeros(TRIALS, bool), np.zeros(TRIALS)
    for stage in found["boundaries"]:
        two = isinstance(stage["n"], dict)
        sizes = np.array(list(stage["n"].values()) if two else [stage["n"], 0])
        for arm in range(2):
            totals[arm] += draw(rng, sizes[arm] - before[arm], truths[arm])
        before, early = sizes, going.copy()
        size[going] = sizes.sum()
        for key in ("futility_ranges", "success_ranges"):
            for controls, ranges in enumerate(stage[key] if sizes[1] else [stage[key]]):
                for low, high in ranges:
                    at = (totals[1] == controls).nonzero()[0]
                    at = at[
                        going[at]
                        & (totals[0, at] >= low)
                        & (totals[0, at] <= (np.inf if high is None else high))
                    ]
                    success[at], going[at] = key == "success_ranges", False
    return {"success": success, "early_stop": ~early, "expected_n": size}


def patients(rng, size, truth):
    return rng.binomial(int(size), truth, TRIALS)


def exposure(rng, size, truth):
    return rng.poisson(size * truth, TRIALS)


STOPS = {"futility": {"predictive": 0.1}, "efficacy": {"predictive": 0.95}}


@pytest.mark.parametrize(
    ("analysis", "draw"),
    [
        (lee_and_liu(looks=[*range(10, 20), 25, 30], truths=[0.7], **STOPS), patients),
        (
            trial(
                "two_proportions",
                {
                    "odds_ratio": {"family": "log_normal", "mu": 0, "sigma": 1},
                    "control": beta(3, 5),
                },
                {
                    "n": arms(30, 20),
                    "looks": [15, 16, 17, 35],
                    "success": [rule("risk_ratio", 0.9, below=1)],
                }
                | {"truths": [0.2], "control_truth": 0.4}
                | STOPS,
            ),
            patients,
        ),
        (
            trial(
                "rate",
                {"rate": gamma(0.5, 0)},
                {
                    "n": 90.5,
                    "looks": [20, 55],
                    "success": [rule("rate", 0.9, below=0.3)],
                    "truths": [0.22],
                }
                | STOPS,
            ),
            exposure,
        ),
        (
            trial(
                "two_rates",
                arms(gamma(1, 2), gamma(4, 10)),
                {"n": arms(40, 30), "looks": [35], "success": [rule("rate_ratio", 0.9, below=1)]}
                | {"truths": [0.2], "control_truth": 0.4}
                | STOPS,
            ),
            exposure,
        ),
    ],
    ids=lambda each: each["kind"] if isinstance(each, dict) else "",
)
def test_exact_error_rates_agree_with_a_seeded_simulation(analysis, draw):
    found = plan_of(analysis)
    [exact] = found["operating"]
    simulated = simulate(
        np.random.default_rng(8), found, draw, (exact["truth"], found.get("control_truth", 0))
    )
    assert 0.1 < exact["success"] < 0.9 and 0.1 < exact["early_stop"] < 0.99
    for key, values in simulated.items():
        assert exact[key] == approx(values.mean(), abs=4 * values.std() / TRIALS**0.5)


def test_claiming_success_at_any_look_is_counted():
    """The trial is simulated patient by patient from its rule, with no table of ours."""
    responses = np.random.default_rng(3).random((TRIALS, 40)) < 0.6
    k, n = responses.cumsum(axis=1), np.arange(1, 41)
    events = np.arange(41)[:, None]
    met = (stats.beta.sf(0.6, 0.6 + events, 0.4 + np.maximum(n - events, 0)) > 0.9)[k, n - 1]
    once = plan_of(lee_and_liu())["at_null"]["success"]
    always = plan_of(lee_and_liu(looks=list(range(1, 40)), efficacy={"posterior": 0.9}))
    assert once == approx(met[:, -1].mean(), abs=0.003)
    assert always["at_null"]["success"] == approx(met.any(axis=1).mean(), abs=0.004)
    assert always["at_null"]["success"] > 2.5 * once


@pytest.mark.parametrize(
    ("belief", "density"),
    [
        (
            logit_normal(-0.5, 0.8),
            lambda p: stats.norm.pdf(special.logit(p), -0.5, 0.8) / p / (1 - p),
        ),
        (normal(0.3, 0.2, lower=0.1), lambda p: np.exp(-((p - 0.3) ** 2) / 0.08) * (p > 0.1)),
        (
            mixture(beta(12, 28, weight=0.8), beta(1, 1, weight=0.2)),
            lambda p: 0.8 * p**11 * (1 - p) ** 27 / special.beta(12, 28) + 0.2,
        ),
    ],
)
def test_any_prior_and_criteria_on_both_sides(belief, density):
    @cache
    def mass(k, n, low=0.0, high=1.0):
        kinks = [0.1] if low < 0.1 else None
        return integrate.quad(
            lambda p: density(p) * p**k * (1 - p) ** (n - k), low, high, points=kinks, epsabs=0
        )[0]

    wins = [
        mass(k, 24, 0.2) / mass(k, 24) > 0.9 and mass(k, 24, 0, 0.6) / mass(k, 24) > 0.95
        for k in range(25)
    ]

    def predictive(k, n):
        return sum(
            special.comb(24 - n, j) * mass(k + j, 24) * wins[k + j] for j in range(25 - n)
        ) / mass(k, n)

    success = [rule("proportion", 0.9, above=0.2), rule("proportion", 0.95, below=0.6)]
    plan = {"n": 24, "looks": [12], "success": success, "futility": {"predictive": 0.2}}
    found = plan_of(trial("proportion", {"proportion": belief}, plan, counts(3, 7, missing=4)))
    assert found["predictive_probability"] == approx(predictive(3, 7), rel=1e-7)
    look, end = found["boundaries"]
    listed = [k for low, high in look["futility_ranges"] for k in range(low, high + 1)]
    assert listed == [k for k in range(13) if predictive(k, 12) <= 0.2]
    assert len(look["futility_ranges"]) == 2
    assert end["success_ranges"] == [[wins.index(True), 24 - wins[::-1].index(True)]]


LOG_NORMAL = {"family": "log_normal", "mu": -0.2, "sigma": 0.6}
JEFFREYS = beta(0.5, 0.5)


@pytest.mark.parametrize(
    ("beliefs", "criterion"),
    [
        (arms(JEFFREYS, JEFFREYS), rule("risk_difference", 0.9, above=0.1)),
        (arms(beta(0.2, 0.3), beta(0.3, 0.2)), rule("odds_ratio", 0.9, below=1)),
        (arms(beta(300, 500), FLAT), rule("risk_ratio", 0.9, above=1.3)),
        (
            arms(logit_normal(0, 1.5), mixture(point(0.3, weight=1), beta(4, 9, weight=1))),
            rule("risk_difference", 0.9, below=-0.05),
        ),
        ({"odds_ratio": LOG_NORMAL, "control": JEFFREYS}, rule("risk_difference", 0.9, below=-0.1)),
        ({"risk_ratio": LOG_NORMAL, "control": FLAT}, rule("risk_ratio", 0.9, below=0.9)),
        (
            {"risk_difference": normal(0, 0.15), "control": beta(2, 3)},
            rule("odds_ratio", 0.9, above=1),
        ),
        (
            {
                "odds_ratio": mixture(point(1, weight=1), LOG_NORMAL | {"weight": 1}),
                "control": FLAT,
            },
            rule("risk_ratio", 0.9, below=1),
        ),
        ({"risk_ratio": LOG_NORMAL, "control": beta(2, 3)}, rule("treatment", 0.9, below=0.4)),
    ],
)
def test_the_table_of_two_arms_agrees_with_the_analysis_of_each_result(beliefs, criterion):
    """The analysis integrates along contours, by a method that shares nothing with the table's."""
    plan = {"n": arms(20, 12), "success": [criterion]}
    ours = planned(trial("two_proportions", beliefs, plan))
    [target] = ours.rules.final_targets
    table = ours.model.table((20, 12), (target,), unwatched)
    chances, evidence = table.posterior[target], []
    for treated, controls in ((0, 0), (20, 12), (17, 2), (3, 5)):
        row = arms(counts(treated, 20), counts(controls, 12))
        posterior = result_of(trial("two_proportions", beliefs, plan, row)).priors[0].after(1)
        wanted = target.chance(posterior.distribution(criterion["quantity"]))[0]
        assert chances[treated, controls] == approx(wanted, abs=1e-6)
        at_peak = stats.binom.logpmf(treated, 20, treated / 20) + stats.binom.logpmf(
            controls, 12, controls / 12
        )
        evidence.append(table.log_chance[treated, controls] - posterior.log_evidence - at_peak)
    assert np.ptp(evidence) < 1e-6


def test_a_probability_that_only_equals_its_threshold_does_not_exceed_it():
    """Under flat priors, 2 of 2 against 0 of 2 gives exactly 19 in 20."""
    for bar, succeeds in ((0.95, False), (0.9499999, True)):
        plan = {"n": arms(2, 2), "success": [rule("risk_difference", bar, above=0)]}
        assert plan_of(trial("two_proportions", arms(FLAT, FLAT), plan))["can_succeed"] is succeeds


def test_a_historical_control_keeps_its_uncertainty():
    def better(k):
        return integrate.quad(
            lambda c: stats.beta.pdf(c, 15, 35) * special.betainc(31 - k, 1 + k, 0.9 - c), 0, 0.9
        )[0]

    plan = {"n": arms(30, 0), "success": [rule("risk_difference", 0.8, above=0.1)]}
    found = plan_of(
        trial("two_proportions", arms(FLAT, beta(15, 35)), plan, {"treatment": counts(6, 11)})
    )
    needed = found["boundaries"][0]["success"]
    assert better(needed - 1) <= 0.8 < better(needed)
    assert found["predictive_probability"] == approx(stats.betabinom.sf(needed - 7, 19, 7, 6))
    # As the true control rate drifts, the null moves with it, but the boundary cannot.
    [drift] = page(trial("two_proportions", arms(FLAT, beta(15, 35)), plan), "drift").figure.curves
    assert drift.y == approx(stats.binom.sf(needed - 1, 30, drift.x + 0.1))


@pytest.mark.parametrize("side", ["above", "below"])
def test_a_rate_is_predicted_exactly_however_long_its_tail(side):
    """One event in a thousandth of the exposure could go on to thousands."""
    plan = {
        "n": 1000,
        "looks": [1, 300],
        "success": [rule("rate", 0.9, **{side: 0.05})],
        "futility": {"predictive": 0.2},
    }
    found = plan_of(trial("rate", {"rate": gamma(0.5, 0)}, plan, {"events": 1, "exposure": 1}))
    k = np.arange(200)
    below = stats.gamma.cdf(0.05, k + 0.5, scale=1e-3)
    limit = k[below > 0.9].max() if side == "below" else k[below < 0.1].min()

    def predictive(events, seen):
        rest = stats.nbinom(events + 0.5, seen / 1000)
        return rest.cdf(limit - events) if side == "below" else rest.sf(limit - events - 1)

    assert found["boundaries"][-1]["success"] == limit
    assert found["predictive_probability"] == approx(predictive(1, 1), rel=1e-9)
    futile = k[predictive(k, 300) <= 0.2]
    assert found["boundaries"][1]["futility"] == (futile.min() if side == "below" else futile.max())


@pytest.mark.parametrize("expected", [0.4, 0.005])
def test_two_rates_are_predicted_as_two_negative_binomials(expected):
    """Even if the rates run far higher than the plan expected."""
    plan = {"n": arms(60, 50), "success": [rule("rate_ratio", 0.9, below=1)]}
    plan["control_truth"] = expected
    row = arms({"events": 6, "exposure": 30}, {"events": 11, "exposure": 25})
    found = plan_of(trial("two_rates", arms(gamma(1, 2), gamma(0.5, 0)), plan, row))
    t, c = np.arange(200)[:, None], np.arange(200)
    wins = special.betainc(7 + t, 11.5 + c, 62 / 112) > 0.9
    wanted = (stats.nbinom.pmf(t, 7, 32 / 62) * stats.nbinom.pmf(c, 11.5, 0.5) * wins).sum()
    assert found["predictive_probability"] == approx(wanted, rel=1e-7)


def test_thresholds_of_0_and_100_percent_stop_only_when_the_end_is_settled():
    stops = {"futility": {"predictive": 0}, "efficacy": {"predictive": 1}}
    found = plan_of(lee_and_liu(n=300, looks=[150, 250, 299], **stops))
    *looks, end = found["boundaries"]
    for look in looks:
        assert look["futility"] == end["success"] - (300 - look["n"]) - 1
        assert look["success"] == (end["success"] if look["n"] >= end["success"] else None)
    assert found["at_null"]["success"] == approx(stats.binom.sf(end["success"] - 1, 300, 0.6))


def test_toxicity_enters_the_error_rates():
    """Every course of a tiny trial: each patient responds or not, and is harmed or not."""
    toxicity = {"above": 0.3, "probability": 0.8, "truth": 0.35}
    found = plan_of(
        lee_and_liu(
            n=6, looks=[2, 4], futility={"predictive": 0.1}, toxicity=toxicity, truths=[0.8]
        )
    )
    limits = {
        n: min(k for k in range(n + 1) if stats.beta.sf(0.3, 1 + k, 1 + n - k) > 0.8)
        for n in (2, 4, 6)
    }
    assert {each["n"]: each["stop"] for each in found["toxicity"]} == limits
    wanted = np.zeros(3)
    for course in itertools.product((0, 1), repeat=12):
        responses, harms = course[:6], course[6:]
        chance = (
            0.8 ** sum(responses)
            * 0.2 ** (6 - sum(responses))
            * 0.35 ** sum(harms)
            * 0.65 ** (6 - sum(harms))
        )
        for stage in found["boundaries"]:
            n = stage["n"]
            toxic = sum(harms[:n]) >= limits[n]
            if toxic or n == 6 or sum(responses[:n]) <= stage["futility"]:
                won = n == 6 and not toxic and sum(responses) >= stage["success"]
                wanted += chance * np.array([won, n < 6, n])
                break
    assert [
        found["operating"][0][key] for key in ("success", "early_stop", "expected_n")
    ] == approx(wanted)
