"""Against R 4.2 with survival 3.5, and against draws that take every event by itself."""

import numpy as np
import pytest
from helpers import by_default, output, posterior_of, proportion, result_of
from kinds.survival.patients import (
    AGE,
    EVENT,
    SPIKE_AND_SLAB,
    TIME,
    TREATED,
    ratio,
    simulated,
    trial,
)
from pytest import approx

from bayesdesk.analysis.scene import Scene
from bayesdesk.output.answer import answer
from bayesdesk.project.values import View
from bayesdesk.stats.models.survival.kaplan_meier import KaplanMeier
from bayesdesk.stats.regression.families.cox import Cox


def answer_to(stated, **view):
    return answer(Scene(result_of(stated), View(**view)))


def test_the_usual_analysis_is_that_of_r():
    found = output(trial())
    cox, usual = found["classical"]["hazard_ratio"], found["classical"]
    # coxph(Surv(time, event) ~ treated), then survdiff and cox.zph
    assert (cox["estimate"], cox["se"]) == approx((0.5006119937, 0.4153943355), rel=1e-7)
    assert found["log_rank"]["statistic"] == approx(2.854942091)
    assert found["proportional_hazards"]["p_value"] == approx(0.691709345)
    # summary(survfit(Surv(time, event) ~ treated, conf.type = "log-log"), times = 12, rmean = 12)
    control = usual["control"]
    assert [control["estimate"], control["se"], *control["score"]] == approx(
        [0.275, 0.1032291141, 0.1020216135, 0.4818322257]
    )
    gained = usual["nonparametric_rmst_difference"]
    assert gained["estimate"] == approx(9.194196429 - 7.92)
    assert gained["se"] == approx(np.hypot(0.9743921182, 0.8977144619))
    assert found["kaplan_meier_medians"] == {
        "treatment": {"median": 17, "interval": [6, None]},
        "control": {"median": 10, "interval": [2, 12]},
    }


def test_the_ratio_is_the_prior_times_the_partial_likelihood():
    # integrate() of dnorm(b, 0, 2.5) times coxph(..., init = b, iter.max = 0)$loglik
    found = posterior_of(trial(), "hazard_ratio")
    assert [*found.interval, found.median] == approx([0.2192272, 1.1238366, 0.5053192], rel=2e-6)
    assert found.below[0] == approx(0.9528455774)


def event_by_event(stated, ratios):
    """Draws of every quantity at the horizon, by both models."""
    time, event, treated = np.array([list(row.values()) for row in stated["data"]]).T
    rng, horizon, arms = np.random.default_rng(2), stated["horizon"], (treated == 1, treated == 0)
    curves, areas, last = np.ones((4, len(ratios))), 0, 0
    for now in np.unique(time[(event == 1) & (time <= horizon)]):
        areas, last = areas + curves * (now - last), now
        r = [np.sum(arm & (time >= now)) for arm in arms]
        d = [np.sum(arm & (time == now) & (event == 1)) for arm in arms]
        for gone in np.arange(sum(d)) / sum(d):
            jump = rng.exponential(1 / (r[1] - gone * d[1] + (r[0] - gone * d[0]) * ratios))
            curves[:2] *= np.exp([-ratios * jump, -jump])
        for arm in np.flatnonzero(d):
            curves[2 + arm] *= rng.beta(r[arm] - d[arm], d[arm], len(ratios))
    areas = areas + curves * (horizon - last)
    return {
        "treatment": curves[0],
        "control": curves[1],
        "survival_difference": curves[0] - curves[1],
        "rmst_difference": areas[0] - areas[1],
        "nonparametric_survival_difference": curves[2] - curves[3],
        "nonparametric_rmst_difference": areas[2] - areas[3],
    }


@pytest.mark.parametrize(
    "stated",
    [trial(), simulated(400, (0.7, 1.5), beliefs=ratio(family="log_normal", mu=0.5, sigma=0.1))],
)
def test_the_results_at_the_horizon_are_those_of_exact_draws(stated):
    result = result_of(stated)
    scene, levels = Scene(result, View()), [0.025, 0.5, 0.975]
    ratios = scene.after.distribution.quantile((np.arange(40_000) + 0.5) / 40_000)
    exact = event_by_event(stated, ratios)
    for name, draws in exact.items():
        found = scene.about(name).after
        ours = [found.interval[0], found.median, found.interval[1]]
        assert ours == approx(np.quantile(draws, levels), abs=0.06 * draws.std()), name
    for band, arm in zip(result.kind.bands(scene), ("treatment", "control"), strict=True):
        drawn = band.survival[:, band.times.searchsorted(stated["horizon"], "right") - 1]
        assert drawn == approx(np.quantile(exact[arm], levels), abs=0.1 * exact[arm].std())


@pytest.mark.parametrize(
    "belief",
    [{"family": "log_uniform"}, SPIKE_AND_SLAB],
)
def test_every_measure_gives_the_same_probability_of_benefit(belief):
    chances = output(trial(beliefs={"hazard_ratio": belief}, event_is="bad"))["results"][0][
        "chances"
    ]
    for name in ("survival_difference", "rmst_difference"):
        assert chances[name] == approx(chances["hazard_ratio"], abs=1e-9)


def test_one_group_without_censoring_is_one_proportion():
    belief = {"family": "logit_normal", "mu": 0.5, "sigma": 0.4}
    stated = trial(event=[True] * 40, groups="one", beliefs={"survival": belief})
    alike = proportion(belief, (sum(time > 12 for time in TIME), 40))
    assert posterior_of(stated, "survival").interval == approx(
        posterior_of(alike, "proportion").interval, rel=1e-12
    )


def test_one_group_is_close_to_kaplan_meier():
    # survfit(Surv(time, event) ~ 1, conf.type = "log-log")
    found = output(trial(groups="one"))
    usual, result = found["classical"]["survival"], found["results"][0]
    assert [usual["estimate"], *usual["score"]] == approx([0.4180955647, 0.258146757, 0.5703257539])
    assert result["posterior"]["survival"]["interval"] == approx(usual["score"], abs=0.02)
    assert found["kaplan_meier_medians"]["survival"] == {"median": 11, "interval": [8, 17]}
    assert result["medians"]["survival"]["median"] == 11


def test_one_groups_curve_passes_through_its_posterior():
    result = result_of(
        trial(groups="one", beliefs={"survival": {"family": "beta", "a": 80, "b": 20}})
    )
    scene = Scene(result, View())
    (band,) = result.kind.bands(scene)
    low, median, high = band.survival[:, band.times.searchsorted(12, "right") - 1]
    assert [low, high, median] == approx([*scene.after.interval, scene.after.median], abs=1e-3)


def test_one_group_without_events_still_follows_a_gloomy_prior():
    gloomy = {"survival": {"family": "beta", "a": 1, "b": 200}}
    result = output(trial(event=[False] * 40, groups="one", beliefs=gloomy))["results"][0]
    followed = sum(time >= 12 for time in TIME)
    assert result["posterior"]["survival"]["mean"] == approx((1 + followed) / (201 + followed))
    assert result["medians"]["survival"]["median"] == 12


def test_one_early_event_does_not_vouch_for_the_many_who_were_lost():
    time = np.array([1.0] + [2] * 94 + [20] * 5)
    counts = KaplanMeier(time, time == 1).as_binomial(12)
    assert 5 <= counts.events + counts.non_events < 6


def test_crossing_hazards_lead_with_the_curves_alone_and_say_why():
    stated = simulated(300, (0.7, 1.6), (30, 19.5), event_is="bad")
    found = answer_to(stated)
    assert "the average time event-free is longer" in found.headline.words
    assert found.assumptions[0].doubted and "not look proportional" in found.assumptions[0].text
    kept = answer_to(stated | {"hazards": "proportional"})
    assert "The hazard ratio is" in kept.sentence and kept.assumptions[0].doubted
    assert "The hazard ratio is" in answer_to(simulated(300)).sentence


def test_with_no_events_the_answer_is_the_prior_and_says_so():
    stated = trial(event=[False] * 40)
    result = output(stated)["results"][0]
    assert result["posterior"]["hazard_ratio"] == result["prior"]["hazard_ratio"]
    assert [name for name, each in result["posterior"].items() if each] == ["hazard_ratio"]
    assert "no events yet, so the answer is the prior" in answer_to(stated).sentence


@pytest.mark.parametrize(("groups", "quantity"), [("two", "rmst_difference"), ("one", "survival")])
def test_nothing_is_said_past_follow_up(groups, quantity):
    stated = trial(horizon=24 if groups == "two" else 31, groups=groups)
    assert posterior_of(stated, quantity) is None
    assert "Choose an earlier horizon" in answer_to(stated, quantity=quantity).sentence


def test_each_step_has_the_follow_up_that_was_known_by_then():
    entries = np.arange(40) % 13
    stated = trial(time_unit="days")
    for row, entry in zip(stated["data"], entries.tolist(), strict=True):
        row["date"] = f"2026-01-{entry + 1:02}"
    result = result_of(stated)
    for step in result.priors[0].steps[2::5]:
        followed = result.kind.clock().elapsed[step] - entries
        time, event, entered = np.minimum(TIME, followed), EVENT & (followed >= TIME), followed >= 0
        then = trial(time[entered], event[entered], np.array(TREATED)[entered])
        assert result.priors[0].summary("hazard_ratio", step).interval == approx(
            posterior_of(then, "hazard_ratio").interval
        )
        assert result.kind.trial().sizes()[step, 0] == event.sum()


def test_a_plan_by_events_is_that_of_a_published_ratio():
    def planned(stated, name):
        success = [{"quantity": name, "below": 1, "probability": 0.975}]
        plan = {"n": 100, "looks": [50], "success": success, "truths": [0.6, 1]}
        return output(stated | {"plan": plan | {"futility": {"predictive": 0.1}}})["results"][0][
            "plan"
        ]

    row, wide = {"estimate": 0.5006119937, "se": 2 / 26**0.5}, trial()["priors"][0]["beliefs"]
    published = by_default(
        "effect", row, measure="hazard_ratio", beliefs={"effect": wide["hazard_ratio"]}
    )
    ours, theirs = planned(trial(), "hazard_ratio"), planned(published, "effect")
    assert ours["operating"] == theirs["operating"]
    assert ours["predictive_probability"] == approx(theirs["predictive_probability"])


def adjusted(**more):
    rows = [
        {"x": {"treated": int(treated), "age": age}, "y": int(event), "time": time}
        for treated, age, event, time in zip(TREATED, AGE, EVENT, TIME, strict=True)
    ]
    return by_default("regression", *rows, outcome="survival", **more)


def test_cox_regression_is_that_of_r():
    # coxph(Surv(time, event) ~ treated + age), cox.zph, and its likelihood summed on a grid
    stated = adjusted(beliefs={name: {"family": "uniform"} for name in ("treated", "age")})
    found = output(stated)
    for name, usual, (mean, sd) in (
        ("treated", (-0.7627363573, 0.4281738579), (-0.79168616, 0.43672759)),
        ("age", (0.0555575757, 0.0214592897), (0.05559014, 0.02171371)),
    ):
        assert (found["classical"][name]["estimate"], found["classical"][name]["se"]) == approx(
            usual
        )
        posterior = found["results"][0]["posterior"][name]
        assert (posterior["mean"], posterior["sd"]) == approx((mean, sd), abs=0.01 * sd)
    assert "a change for age (per 1) (p = 0.021)" in found["results"][0]["assumed"][0]
    cox = Cox(np.column_stack([TREATED, AGE]) * 1.0, np.array(EVENT), np.array(TIME))
    assert cox.proportionality(np.array([-0.7627363573, 0.0555575757])) == approx(
        [0.411274, 0.0213324], rel=1e-5
    )


def test_a_group_without_events_has_a_posterior_but_no_usual_estimate():
    stated = adjusted()
    for row in stated["data"]:
        row["y"] *= not row["x"]["treated"]
    found = output(stated)
    assert found["classical"]["treated"]["estimate"] is None
    assert found["results"][0]["posterior"]["treated"]["interval"][1] < 0


def test_a_large_cox_regression_interpolates_its_likelihood_closely():
    rng = np.random.default_rng(3)
    x, none = rng.normal(size=(6000, 2)), np.zeros(0)
    cox = Cox(x, rng.random(6000) < 0.7, (rng.exponential(size=6000) / np.exp(x[:, 0])).round(2))
    points = [1, 0] + 0.017 * rng.standard_t(10, (4000, 2))
    assert cox.log_likelihood(points, none)[:200] == approx(
        cox.log_likelihood(points[:200], none), abs=0.02
    )
    assert cox.gradient(points[:2], none)[1] == approx(cox.expand(points[1], none)[1])
