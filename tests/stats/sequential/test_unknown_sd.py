"""Trials of means whose SD is unknown, against the t distributions and brute force."""

import numpy as np
import pytest
from helpers import mixture, parsed, point, result_of
from msgspec.structs import replace
from planning.stating import FLAT, arms, normal, page, plan_of, planned, rule, trial
from pytest import approx
from scipy import optimize, stats
from stats.sequential.means_oracle import Oracle, completed, patients, summary

from bayesdesk.kinds import kind_of
from bayesdesk.planning.editing import first_plan, with_plan_entry

VAGUE = {"family": "log_uniform"}
TRIALS = 200_000


def means(sizes, plan, *rows, effect=FLAT, sd=VAGUE, bar=0.95):
    """A trial that succeeds if the mean, or the difference, is probably above 0."""
    name = "mean" if len(sizes) == 1 else "difference"
    beliefs = {name: effect, "sd": sd} | ({"control": FLAT} if len(sizes) == 2 else {})
    n = sizes[0] if len(sizes) == 1 else arms(*sizes)
    plan = {"n": n, "sd": 1, "success": [rule(name, bar, above=0)]} | plan
    return trial("mean" if len(sizes) == 1 else "two_means", beliefs, plan, *rows)


def row_of(so_far):
    groups = [{"values": arm.tolist()} for arm in so_far]
    return groups[0] if len(groups) == 1 else arms(*groups)


def close_to(outcomes):
    return approx(outcomes.mean(), abs=4 * outcomes.std() / len(outcomes) ** 0.5)


@pytest.mark.parametrize("sizes", [(2,), (6,), (40,), (10**6,), (4, 3), (30, 15)])
def test_power_is_that_of_the_t_test(sizes):
    df, se = sum(sizes) - len(sizes), sum(1 / n for n in sizes) ** 0.5
    found = plan_of(means(sizes, {"truths": [2.8 * se]}, bar=0.975))
    critical = stats.t.ppf(0.975, df)
    assert found["boundaries"][0]["success"] == approx(critical * se, rel=1e-6)
    assert found["at_null"]["success"] == approx(0.025, abs=2e-5)
    assert found["operating"][0]["success"] == approx(stats.nct.sf(critical, df, 2.8), abs=5e-5)


def test_the_sizes_for_a_power_and_a_width_are_the_t_tests():
    """R's power.t.test(delta = 1, power = 0.8) gives n = 16.7; a known SD would need 16."""
    plan = {"truths": [1], "sizing": {"aim": "power"}}
    assert plan_of(means((9, 9), plan, bar=0.975))["sample_size"]["first"] == arms(17, 17)
    plan["sizing"] = {"aim": "width", "width": 1.5}
    wanted = next(n for n in range(2, 30) if 2 * stats.t.ppf(0.975, n - 1) / n**0.5 <= 1.5)
    assert plan_of(means((9,), plan))["sample_size"]["first"] == wanted


def t_predictive(t, n, final):
    """One mean under the usual vague priors. The rest add D to the sum of squares S, and the share
    r² of that moves the mean. S / (S + D) and (1 + r) / 2 have independent beta distributions."""
    m, critical = final - n, stats.t.ppf(0.95, final - 1)

    share = stats.beta.ppf((np.arange(20_000) + 0.5) / 20_000, (n - 1) / 2, m / 2)
    needed = critical / (final * (final - 1)) ** 0.5 - t * (share / (n * (n - 1))) ** 0.5
    r = needed / ((1 - share) * m / (n * final)) ** 0.5
    if m == 1:  # r is -1 or 1
        return ((r < -1).mean() + (r < 1).mean()) / 2
    return stats.beta.sf((1 + r) / 2, (m - 1) / 2, (m - 1) / 2).mean()


@pytest.mark.parametrize(("n", "final"), [(3, 6), (5, 6), (4, 200), (10, 20), (500, 1000)])
@pytest.mark.parametrize("sd", [0.01, 1, 30])
def test_prediction_follows_the_sd_that_was_seen_and_not_the_assumed_one(n, final, sd):
    found = plan_of(means((final,), {}, {"n": n, "mean": 1.9 * sd / n**0.5, "sd": sd}))
    assert found["predictive_probability"] == approx(t_predictive(1.9, n, final), abs=2e-4)


def test_predictive_stops_agree_with_simulated_patients():
    looks, rng = [4, 8, 11], np.random.default_rng(1)
    plan = {"looks": looks, "futility": {"predictive": 0.2}, "efficacy": {"predictive": 0.9}}
    found = plan_of(means((12,), plan | {"truths": [0.5]}))
    values = rng.normal(0.5, 1, (TRIALS, 12))
    size, success = np.zeros(TRIALS), np.zeros(TRIALS, bool)
    for n, boundary in zip([*looks, 12], found["boundaries"], strict=True):
        low = high = stats.t.ppf(0.95, 11)
        if n < 12:
            low, high = (
                optimize.brentq(lambda t, n=n, p=p: t_predictive(t, n, 12) - p, -5, 9, xtol=1e-4)
                for p in (0.2, 0.9)
            )
        assert boundary["success"] * n**0.5 == approx(high, abs=2e-3)
        x, s = summary([values[:, :n]])
        t = x / s * n**0.5
        stops = (size == 0) & ((t <= low) | (t > high))
        size[stops], success[stops] = n, t[stops] > high
    for key, outcomes in {"success": success, "early_stop": size < 12, "expected_n": size}.items():
        assert found["operating"][0][key] == close_to(outcomes)


def inverse(sd):
    return 1 / sd


PRIORS = {
    "sceptical": (normal(0, 0.6), stats.norm(0, 0.6).pdf, VAGUE, inverse),
    "mixture": (
        mixture(normal(1, 0.2, weight=1), normal(0, 2, weight=1)),
        lambda m: stats.norm.pdf(m, 1, 0.2) + stats.norm.pdf(m, 0, 2),
        {"family": "log_normal", "mu": 0, "sigma": 0.3},
        stats.lognorm(0.3).pdf,
    ),
    "heavy-tailed": (
        {"family": "student_t", "df": 3, "location": 0, "scale": 0.5},
        stats.t(3, 0, 0.5).pdf,
        VAGUE,
        inverse,
    ),
}


@pytest.mark.parametrize(
    ("prior", "look", "final"),
    [("sceptical", (4,), (12,)), ("mixture", (4, 3), (10, 5)), ("heavy-tailed", (19,), (20,))],
)
def test_any_prior_agrees_with_brute_force(prior, look, final):
    effect, density, sd, sd_density = PRIORS[prior]
    oracle, rng = Oracle(density, sd_density), np.random.default_rng(2)
    at_look, at_end = oracle.chance(look, 0), oracle.chance(final, 0)
    plan = {"looks": [arms(*look) if len(look) == 2 else look[0]], "truths": [0.7]}
    plan |= {"futility": {"posterior": 0.6}}
    so_far = [patients(n, mean, 1.4) for n, mean in zip(look, (0.75, 0.1), strict=False)]
    found = plan_of(means(final, plan, row_of(so_far), effect=effect, sd=sd))
    wins = at_end(*completed(oracle, so_far, final, TRIALS, rng)) > 0.95
    assert 0.02 < wins.mean() < 0.98 and found["predictive_probability"] == close_to(wins)
    values = [rng.normal(mean, 1, (TRIALS, n)) for n, mean in zip(final, (0.7, 0), strict=False)]
    stops = at_look(*summary([arm[:, :n] for arm, n in zip(values, look, strict=True)])) <= 0.6
    assert found["operating"][0]["early_stop"] == close_to(stops)
    assert found["operating"][0]["success"] == close_to(~stops & (at_end(*summary(values)) > 0.95))


def test_an_equivalence_trial_is_two_one_sided_t_tests():
    success = [rule("difference", 0.95, above=-1), rule("difference", 0.95, below=1)]
    so_far, rng = [patients(5, 0.2, 0.9), patients(4, 0, 0.9)], np.random.default_rng(3)
    found = plan_of(means((10, 10), {"success": success, "truths": [0.1]}, row_of(so_far)))

    def succeeds(x, s):
        return np.abs(x) + stats.t.ppf(0.95, 18) * s * 0.2**0.5 < 1

    values = [rng.normal(mean, 1, (TRIALS, 10)) for mean in (0.1, 0)]
    assert found["operating"][0]["success"] == close_to(succeeds(*summary(values)))
    ends = completed(Oracle(np.ones_like, inverse), so_far, (10, 10), TRIALS, rng)
    assert found["predictive_probability"] == close_to(succeeds(*ends))


def test_assurance_averages_over_the_design_priors_sd():
    analysis = means((8,), {"sizing": {"aim": "assurance", "chance": 0.5, "design_prior": "B"}})
    sd = mixture(point(0.5, weight=1), point(2, weight=1))
    analysis["priors"].append({"name": "B", "beliefs": {"mean": normal(0.8, 0.3), "sd": sd}})
    for each in plan_of(analysis)["sample_size"]["curve"][3::4]:
        n, sds = each["n"], np.array([0.5, 2])
        spread = np.sqrt(1 + n * 0.09 / sds**2)
        critical, shift = stats.t.ppf(0.95, n - 1), 0.8 * n**0.5 / sds
        wanted = stats.nct.sf(critical / spread, n - 1, shift / spread).mean()
        assert each["value"] == approx(wanted, abs=2e-4)


def test_an_exact_belief_about_the_sd_is_a_known_sd():
    plan = {"looks": [10], "futility": {"predictive": 0.2}, "truths": [0.5]}
    unknown = means((30,), plan, {"n": 10, "mean": 0.3, "sd": 2}, effect=normal(0, 1), sd=point(1))
    known = trial("mean", {"mean": normal(0, 1)}, unknown["plan"], *unknown["data"], known_sd=1)
    found, wanted = plan_of(unknown), plan_of(known)
    assert found["predictive_probability"] == approx(wanted["predictive_probability"], rel=1e-6)
    assert found["operating"][0] == approx(wanted["operating"][0], rel=1e-4, abs=1e-4)


def test_the_monitor_and_the_stopping_table_go_by_the_sd_that_was_seen():
    """With the assumed SD, this mean would be well clear of futility."""
    plan = {"looks": [10], "futility": {"predictive": 0.2}}
    analysis = means((20,), plan, {"n": 10, "mean": 0.25, "sd": 1.5})
    t = optimize.brentq(lambda t: t_predictive(t, 10, 20) - 0.2, -5, 5)
    limits = {sd: f"{t * sd / 10**0.5:.2f} or less" for sd in (1, 1.5)}
    assert f"stop for futility; it stops at {limits[1.5]}" in page(analysis, "monitor").text
    table = page(analysis, "stopping").table
    assert {("10", f"{sd:g}", limit, "–") for sd, limit in limits.items()} <= set(table.rows)


def test_too_few_patients_to_show_an_sd():
    """Until then the assumed SD stands in for prediction, and no posterior rule can apply."""
    plan = {"looks": [1, 2], "efficacy": {"posterior": 0.99}}
    found = plan_of(means((10,), plan, {"n": 1, "mean": 1}, {"n": 1, "mean": 2}))
    assert found["boundaries"][0]["success"] is None
    assert all(0.5 < each["predictive_probability"] < 1 for each in found["history"])
    assert not planned(means((1,), {})).design.can_succeed()


def test_a_new_plan_asks_for_the_sd_unless_something_suggests_one():
    def first(*rows, **more):
        return first_plan(result_of(means((9,), {}, *rows, **more)).priors[0])

    assert first({"n": 90, "mean": 3200, "sd": 450}).sd == 450
    assert first(sd={"family": "log_normal", "mu": 3, "sigma": 1}).sd == 20
    blank = replace(parsed(means((9,), {})), plan=first())
    assert (blank.plan.sd, blank.plan.truths) == (None, ())
    typed = with_plan_entry(kind_of(blank), ("plan", "sd"), 450).plan
    assert typed.truths == (120,)  # 2.6 standard errors of a mean of 100
