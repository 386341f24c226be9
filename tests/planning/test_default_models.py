"""A plan follows the model of the answer, or says that it cannot."""

import numpy as np
import pytest
from helpers import beta, result_of
from msgspec import to_builtins
from msgspec.structs import replace
from planning.stating import FLAT, arms, counts, normal, page, plan_of, planned, rule, trial
from pytest import approx
from scipy import special, stats

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.editing import check
from bayesdesk.kinds import kind_named, kind_of
from bayesdesk.planning.editing import first_plan, with_plan_entry
from bayesdesk.planning.pages import plan_pages
from bayesdesk.planning.report import rules_and_record
from bayesdesk.project.values import View

VAGUE = {"family": "log_uniform"}


def default(kind):
    return to_builtins(kind_named(kind).new().priors[0].beliefs)


def log_normal(mu, sigma):
    return {"family": "log_normal", "mu": mu, "sigma": sigma}


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        *((name, None) for name in ("two_proportions", "rate", "two_rates", "two_means")),
        *((name, "log") for name in ("mean", "two_means")),
    ],
)
def test_a_plan_on_a_new_analysis_has_every_page_and_a_fair_power(name, scale):
    analysis = kind_named(name).new()
    analysis = kind_of(analysis).with_field(("scale",), scale) if scale else analysis
    analysis = replace(analysis, plan=first_plan(Result(kind_of(analysis)).priors[0]))
    if "mean" in name:
        analysis = with_plan_entry(kind_of(analysis), ("plan", "sd"), 0.8)
    check(kind_of(analysis))
    pages = plan_pages(Scene(Result(kind_of(analysis)), View()))
    assert not [key for key, page in pages.items() if page.make().warns]
    found = plan_of(to_builtins(analysis))
    assert 0.03 < found["at_null"]["success"] < 0.065
    assert 0.7 < found["operating"][0]["success"] < 0.9


@pytest.mark.parametrize(
    ("sigma", "baseline", "density"),
    [
        (2.5, beta(0.5, 0.5), stats.beta(0.5, 0.5).pdf),
        (2.5, beta(2, 3, lower=0.2), lambda p: stats.beta.pdf(p, 2, 3) * (p > 0.2)),
        (0.4, beta(6, 14), stats.beta(6, 14).pdf),
    ],
)
def test_a_prior_on_the_baseline_predicts_as_a_grid_does(sigma, baseline, density):
    level = special.logit(0.2) + 0.05 * (np.arange(-450, 450)[:, None] + 0.5)
    gap = sigma / 60 * (np.arange(-330, 330) + 0.5)
    risk = special.expit(level)
    prior = density(risk) * risk * (1 - risk) * stats.norm.pdf(gap, 0, sigma)
    treated, control = (special.expit(level + side * gap / 2).ravel() for side in (1, -1))

    def chances(n, p):
        k = np.arange(n + 1)[:, None]
        return special.comb(n, k) * p**k * (1 - p) ** (n - k)

    ends = chances(12, treated), chances(9, control)
    whole, above = (ends[0] * (prior * part).ravel() @ ends[1].T for part in (1, gap > 0))
    now = prior.ravel() * chances(5, treated)[3] * chances(4, control)[1]
    ahead = chances(7, treated) * now @ chances(5, control).T / now.sum()
    plan = {"n": arms(12, 9), "success": [rule("odds_ratio", 0.7, above=1)]}
    beliefs = {"odds_ratio": log_normal(0, sigma), "baseline": baseline}
    analysis = trial("two_proportions", beliefs, plan, arms(counts(3, 5), counts(1, 4)))
    own = planned(analysis)
    table = own.model.table((12, 9), own.rules.final_targets, lambda _: None)
    assert next(iter(table.posterior.values())) == approx(above / whole, abs=2e-4)
    wanted = (ahead * (above / whole > 0.7)[3:11, 1:7]).sum()
    assert plan_of(analysis)["predictive_probability"] == approx(wanted, abs=2e-4)


@pytest.mark.parametrize("controls", [None, (2, 0.3)])
def test_a_plan_of_medians_is_that_of_the_logs_means(controls):
    logs = np.random.default_rng(1).normal([[2.4], [2]], 0.7, (2, 12))
    sds = {"sd_treatment": VAGUE, "sd_control": VAGUE}

    def plan_on(scale, name, to, belief, flat):
        plan = {"n": arms(30, 30), "looks": [24], "futility": {"posterior": 0.5}, "sd": 0.6}
        plan |= {"success": [rule(name, 0.9, above=to(0.1))]}
        plan |= {"truths": [to(2.6)], "control_truth": to(2.1)}
        beliefs = {name: belief(0, 1), "control": belief(*controls) if controls else flat} | sds
        row = arms(*({"values": list(map(to, arm))} for arm in logs))
        return plan_of(trial("two_means", beliefs, plan, row, scale=scale))

    means = plan_on("any", "difference", float, normal, FLAT)
    medians = plan_on("log", "ratio", lambda x: float(np.exp(x)), log_normal, VAGUE)
    assert medians["predictive_probability"] == approx(means["predictive_probability"], abs=1e-4)
    assert medians["operating"][0]["success"] == approx(means["operating"][0]["success"], abs=1e-4)
    assert np.log(medians["boundaries"][1]["success"]) == approx(means["boundaries"][1]["success"])


def test_a_group_of_one_takes_the_others_sd_as_in_the_analysis():
    plan = {"n": arms(9, 1), "sd": 2, "success": [rule("difference", 0.95, above=0)]}
    [end] = plan_of(trial("two_means", default("two_means"), plan))["boundaries"]
    assert end["success"] == approx(stats.t.ppf(0.95, 8) * 2 * (1 / 9 + 1) ** 0.5, rel=1e-5)


def test_strata_get_no_prediction_but_a_posterior_rule_still_applies():
    rows = arms(counts(30, 80), counts(10, 20)), arms(counts(1, 20), counts(8, 80))
    plan = {"n": arms(200, 200), "looks": [200], "efficacy": {"posterior": 0.8}}
    plan |= {"success": [rule("odds_ratio", 0.95, below=1)]}
    analysis = trial("two_proportions", default("two_proportions"), plan, *rows)
    found, shown = plan_of(analysis), page(analysis, "monitor")
    assert (found["predictive_probability"], found["now"]["verdict"]) == (None, "efficacy")
    assert shown.warns and "which a plan cannot follow. There is no prediction" in shown.text
    assert "takes the rows as added up" in page(analysis, "errors").note
    assert "Model" in dict(rules_and_record(Scene(result_of(analysis), View())))
    assert 0 < plan_of(analysis | {"strata": "none"})["predictive_probability"] < 1


def test_a_rate_is_predicted_until_its_events_are_seen_to_cluster():
    plan = {"n": 800, "success": [rule("rate", 0.95, below=0.25)]}

    def with_events(*events, **beliefs):
        rows = ({"events": each, "exposure": 100} for each in events)
        return trial("rate", default("rate") | beliefs, plan, *rows)

    even, uneven = plan_of(with_events(19, 22, 20, 21)), plan_of(with_events(2, 55, 4, 21))
    assert 0.5 < even["predictive_probability"] < 1 and "independent" in even["supposes"]
    assert uneven["predictive_probability"] is None and "cluster" in uneven["outgrown"]
    sure = with_events(dispersion=log_normal(0, 0.5))
    assert "expects events to cluster" in plan_of(sure)["problem"]
