"""Trials of means and published effects against closed forms, integration and simulation."""

import numpy as np
import pytest
from helpers import mixture, point
from planning.stating import FLAT, arms, normal, plan_of, rule, trial
from pytest import approx
from scipy import integrate, optimize, stats

TRIALS = 400_000
STOPS = {"futility": {"predictive": 0.1}, "efficacy": {"posterior": 0.99}}


def test_a_hazard_ratio_by_its_events():
    """With a flat prior, power is Schoenfeld's, and prediction is Φ((z - z* √f) / √(1 - f))."""
    plan = {"n": 380, "success": [rule("effect", 0.975, below=1)], "truths": [0.75]}
    beliefs = {"effect": {"family": "log_uniform"}}
    row = {"estimate": 0.8, "se": 2 / 150**0.5}
    found = plan_of(trial("effect", beliefs, plan, row, measure="hazard_ratio"))
    critical, f = stats.norm.ppf(0.975), 150 / 380
    assert found["now"]["n"] == 150
    assert found["boundaries"][0]["success"] == approx(np.exp(-critical * 2 / 380**0.5))
    assert found["operating"][0]["success"] == approx(
        stats.norm.cdf(-np.log(0.75) * 380**0.5 / 2 - critical)
    )
    z = -np.log(0.8) / row["se"]
    assert found["predictive_probability"] == approx(
        stats.norm.cdf((z - critical * f**0.5) / (1 - f) ** 0.5)
    )


@pytest.mark.parametrize(
    ("belief", "density", "spike"),
    [
        (
            {"family": "student_t", "df": 3, "location": 0, "scale": 0.3},
            lambda m: (1 + m * m / 0.27) ** -2,
            0,
        ),
        (normal(0.2, 0.5, lower=-0.2), lambda m: np.exp(-2 * (m - 0.2) ** 2) * (m > -0.2), 0),
        (
            mixture(point(0, weight=1), normal(0, 1, weight=1)),
            lambda m: np.exp(-m * m / 2) / (2 * np.pi) ** 0.5,
            1,
        ),
    ],
)
def test_a_mean_under_any_prior(belief, density, spike):
    def mass(x, n, g=lambda m: 1, low=-4):
        def f(m):
            return np.exp(-n * (x - m) ** 2 / 8) * g(m)

        kinks = [-0.2] if low < -0.2 else None
        return integrate.quad(lambda m: density(m) * f(m), low, 5, points=kinks)[0] + spike * f(
            0
        ) * (low < 0)

    needed = optimize.brentq(lambda x: mass(x, 120, low=0) / mass(x, 120) - 0.9, 0, 1)

    def predictive(x, n):
        rest = (120 * needed - n * x) / (120 - n)
        return mass(x, n, lambda m: stats.norm.cdf((m - rest) * (120 - n) ** 0.5 / 2)) / mass(x, n)

    plan = {
        "n": 120,
        "looks": [60],
        "success": [rule("mean", 0.9, above=0)],
        "futility": {"predictive": 0.1},
    }
    found = plan_of(trial("mean", {"mean": belief}, plan, {"n": 45, "mean": 0.5}, known_sd=2))
    assert found["boundaries"][1]["success"] == approx(needed, rel=1e-6)
    assert found["predictive_probability"] == approx(predictive(0.5, 45), rel=1e-6)
    assert predictive(found["boundaries"][0]["futility"], 60) == approx(0.1, rel=1e-6)


def check_by_simulation(found, estimates):
    going, success, size = np.ones(TRIALS, bool), np.zeros(TRIALS, bool), np.zeros(TRIALS)
    for stage, x in zip(found["boundaries"], estimates, strict=True):
        early = ~going
        size[going] = sum(stage["n"].values()) if isinstance(stage["n"], dict) else stage["n"]
        for key in ("futility_ranges", "success_ranges"):
            for low, high in stage[key]:
                inside = (
                    going
                    & (x >= (-np.inf if low is None else low))
                    & (x <= (np.inf if high is None else high))
                )
                success[inside], going[inside] = key == "success_ranges", False
    assert 0.1 < success.mean() < 0.9 and early.mean() > 0.05
    for key, values in {"success": success, "early_stop": early, "expected_n": size}.items():
        assert found["operating"][0][key] == approx(
            values.mean(), abs=4 * values.std() / TRIALS**0.5
        )


def running_means(rng, truth, sd, sizes):
    steps = np.diff(sizes, prepend=0)[:, None]
    return rng.normal(truth * steps, sd * steps**0.5, (len(sizes), TRIALS)).cumsum(
        axis=0
    ) / steps.cumsum(axis=0)


def test_an_equivalence_trial_agrees_with_a_seeded_simulation():
    success = [rule("mean", 0.95, above=-0.5), rule("mean", 0.95, below=0.5)]
    plan = {"n": 100, "looks": [30, 60, 99], "success": success, "truths": [0.1]} | STOPS
    found = plan_of(trial("mean", {"mean": normal(0.2, 1)}, plan, known_sd=2))
    assert len(found["boundaries"][0]["futility_ranges"]) == 2
    check_by_simulation(found, running_means(np.random.default_rng(1), 0.1, 2, [30, 60, 99, 100]))


def test_two_means_agree_with_a_seeded_simulation():
    plan = {
        "n": arms(80, 40),
        "looks": [arms(20, 20), 90],
        "success": [rule("difference", 0.95, above=0)],
    }
    plan |= {"truths": [11], "control_truth": 10} | STOPS
    found = plan_of(
        trial("two_means", {"difference": normal(0, 2), "control": FLAT}, plan, known_sd=3)
    )
    rng = np.random.default_rng(2)
    check_by_simulation(
        found, running_means(rng, 11, 3, [20, 60, 80]) - running_means(rng, 10, 3, [20, 30, 40])
    )


BORROWED = arms(FLAT, normal(10, 0.6))


def test_borrowed_controls_agree_with_a_seeded_simulation():
    """The true control mean has drifted away from its prior."""
    plan = {"n": arms(80, 40), "looks": [60], "success": [rule("difference", 0.95, above=0)]}
    plan |= {"truths": [11.2], "control_truth": 10.6} | STOPS
    found = plan_of(trial("two_means", BORROWED, plan, known_sd=3))
    rng, n = np.random.default_rng(3), np.array([[20], [40]])
    controls = (25 * 10 + n * running_means(rng, 10.6, 3, [20, 40])) / (25 + n)  # the prior is 25
    check_by_simulation(found, running_means(rng, 11.2, 3, [40, 80]) - controls)


def test_borrowed_controls_are_predicted_as_by_a_seeded_simulation():
    plan = {"n": arms(80, 40), "success": [rule("difference", 0.95, above=0)]}
    row = arms({"n": 30, "mean": 11.1}, {"n": 22, "mean": 10.3})
    found = plan_of(trial("two_means", BORROWED, plan, row, known_sd=3))
    rng, control_sum = np.random.default_rng(4), 25 * 10 + 22 * 10.3
    treated = 30 * 11.1 + rng.normal(50 * rng.normal(11.1, 3 / 30**0.5, TRIALS), 3 * 50**0.5)
    controls = control_sum + rng.normal(
        18 * rng.normal(control_sum / 47, 3 / 47**0.5, TRIALS), 3 * 18**0.5
    )
    wins = treated / 80 - controls / 65 > stats.norm.ppf(0.95) * 3 * (1 / 80 + 1 / 65) ** 0.5
    assert found["predictive_probability"] == approx(wins.mean(), abs=0.003)
