"""Rows as strata: when they are, and their numbers against R, SciPy and brute force."""

import json

import numpy as np
import pytest
from helpers import arms, by_default, mixture, output, point, posterior_of, project_text, result_of
from scipy import integrate, special, stats

from bayesdesk import cli
from bayesdesk.output.record import record_json

COUNTS, EVENTS, MEANS = ("events", "n"), ("events", "exposure"), ("n", "mean", "sd")
CENTRES = (120, 400, 35, 100), (4, 100, 24, 400), (30, 210, 41, 190)
WARDS = (30, 100, 9, 20), (4, 60, 20, 240), (11, 90, 12, 80)
UNITS = (8, 19.0, 4.0, 3, 18.0, 1.5), (4, 35.0, 6.0, 9, 31.0, 2.0), (6, 27.0, 3.0, 6, 26.5, 1.0)
RAW = ([1, 2.5, 3.1, 2.2, 5], [0.4, 1.7]), ([11.2, 12.9], [10.1, 9.4, 10.8, 11.5, 9.9])
POISSON = {"dispersion": None}
ONE_SD = {"sd_treatment": None, "sd_control": None, "sd": {"family": "log_uniform"}}


def centres(*rows, **more):
    return by_default("two_proportions", *arms(COUNTS, *(rows or CENTRES), label="Centre"), **more)


def is_stratified(analysis):
    return result_of(analysis).kind.is_stratified(len(analysis["data"]))


def cdf_on_grid(x, logs, at):
    return np.interp(
        at,
        x,
        (sums := integrate.cumulative_simpson(np.exp(logs - logs.max()), x=x, initial=0))
        / sums[-1],
    )


def log_conditional(rows, theta):
    logs = 0
    for a, n, c, m in rows:
        j = np.arange(a + c + 1)
        terms = stats.hypergeom.logpmf(j, n + m, n, a + c) + theta[:, None] * j
        logs += terms[:, a] - special.logsumexp(terms, axis=1)
    return logs


def test_treatment_that_is_better_in_every_centre_is_better():
    analysis = centres(*CENTRES[:2])
    found = output(analysis)["results"][0]
    assert found["posterior"]["risk_difference"]["median"] < 0
    assert found["assumed"][0].startswith("Each centre is compared within itself")
    added_up = output(analysis | {"strata": "none"})["results"][0]
    assert added_up["posterior"]["risk_difference"]["median"] > 0.1
    assert "distort" in added_up["assumed"][0]


def batches(*rows):
    return by_default("two_proportions", *arms(COUNTS, *rows, label="Batch"))


def test_batches_of_one_trial_are_added_up_however_small():
    rng, stratified = np.random.default_rng(3), 0
    for size in [6, 20, 200] * 30:
        treated = np.clip(rng.binomial(size, 0.5, 10), 1, size - 1)
        sizes = np.array([treated, size - treated])
        events = rng.binomial(sizes, [[0.25], [0.35]])
        rows = np.column_stack([events[0], sizes[0], events[1], sizes[1]]).tolist()
        stratified += is_stratified(batches(*rows))
    assert stratified <= 2
    assert not is_stratified(batches(*[(5, 10, 3, 10)] * 2000))


@pytest.mark.parametrize(
    "rows",
    [
        arms(COUNTS, (120, 400, 0, 0), (0, 0, 35, 100), (4, 100, 0, 0), (0, 0, 24, 400)),
        [row | {"label": "Patients 1–500"} for row in arms(COUNTS, *CENTRES)],
    ],
    ids=["one arm", "runs of a sheet"],
)
def test_some_rows_are_never_strata(rows):
    assert not is_stratified(by_default("two_proportions", *rows, strata="rows"))


@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (0, 3, 1, 4, 2, 5), (5, 1, 3, 2, 0, 4)])
def test_rows_with_one_label_are_one_stratum_in_any_order(order):
    parts = [(60, 200, 0, 0), (60, 200, 0, 0), (0, 0, 35, 100)]
    parts += [(4, 100, 0, 0), (0, 0, 4, 100), (0, 0, 20, 300)]
    rows = [row | {"label": name} for row, name in zip(arms(COUNTS, *parts), "AAaBBB", strict=True)]
    found = posterior_of(by_default("two_proportions", *(rows[i] for i in order)), "odds_ratio")
    assert found.interval == posterior_of(centres(*CENTRES[:2]), "odds_ratio").interval


def test_one_complete_row_is_not_swamped_by_a_different_row_of_one_arm():
    assert posterior_of(batches((10, 100, 20, 100), (160, 200, 0, 0)), "odds_ratio").median < 0.5
    assert not is_stratified(batches((10, 100, 20, 100), (22, 200, 0, 0)))


@pytest.mark.parametrize("label", ["Pair", ""])
def test_matched_pairs_are_compared_within_themselves(label):
    pairs = [(1, 1, 1, 1)] * 30 + [(0, 1, 0, 1)] * 30 + [(0, 1, 1, 1)] * 10 + [(1, 1, 0, 1)]
    analysis = by_default("two_proportions", *arms(COUNTS, *pairs, label=label))
    theta = np.linspace(-12, 4, 1601)  # only the discordant pairs count
    logs = stats.binom.logpmf(1, 11, special.expit(theta)) + stats.norm.logpdf(theta, 0, 2.5)
    found = np.log(posterior_of(analysis, "odds_ratio").interval)
    assert cdf_on_grid(theta, logs, found) == pytest.approx([0.025, 0.975], abs=1e-5)


@pytest.mark.parametrize("header, within", [("Enrolled", True), ("Date of death", False)])
def test_dated_patients_are_compared_within_months_unless_the_outcome_set_the_date(header, within):
    parts = [(120, 400, 0, 0), (0, 0, 35, 100), (4, 100, 0, 0), (0, 0, 24, 400)]
    days = "2026-01-05", "2026-01-20", "2026-02-02", "2026-02-11"
    rows = [r | {"date": d, "source": "s"} for r, d in zip(arms(COUNTS, *parts), days, strict=True)]
    source = {"name": "s", "columns": {"date": header}, "values": {"rows": ["patient"]}}
    analysis = by_default("two_proportions", *rows, sources=[source])
    assert is_stratified(analysis) == within
    assert ("Each month" in str(output(analysis)["results"][0].get("assumed"))) == within


@pytest.mark.parametrize("rows", [[(100, 1e3, 150, 1e3), (104, 1e3, 146, 1e3)], WARDS])
def test_a_few_totals_that_agree_stay_as_sharp_as_poissons(rows):
    sceptic = {"rate_ratio": {"family": "log_normal", "mu": 0, "sigma": 0.1}}
    default, plain = (
        posterior_of(by_default("two_rates", *arms(EVENTS, *rows), beliefs=each), "rate_ratio")
        for each in (sceptic, sceptic | POISSON)
    )
    assert default.interval == plain.interval


def test_a_matched_set_of_one_arm_says_nothing():
    sets = [(1, 1, 0, 2)] * 9 + [(0, 1, 1, 2)] * 4 + [(1, 2, 0, 1)] * 6 + [(0, 2, 1, 1)] * 2
    alike = [(1, 3, 0, 0)] * 20 + [(0, 0, 1, 3)] * 15
    theta = np.linspace(-4, 7, 1101)
    logs = log_conditional(sets, theta) + stats.norm.logpdf(theta, 0, 2.5)
    analysis = by_default("two_proportions", *arms(COUNTS, *alike, *sets, label="Matched set"))
    found = np.log(posterior_of(analysis, "odds_ratio").interval)
    assert cdf_on_grid(theta, logs, found) == pytest.approx([0.025, 0.975], abs=1e-5)


def test_a_ward_of_one_arm_does_not_widen_the_sd():
    alone = (1, 900.0, None, None, None, None), (None, None, None, 1, -900.0, None)
    first, second = (
        posterior_of(by_default("two_means", *arms(MEANS, *rows, label="Ward")), "difference")
        for rows in (UNITS, UNITS + alone)
    )
    assert first.interval == pytest.approx(second.interval)


def test_a_row_with_no_known_outcome_changes_nothing():
    unknown = {"treatment": {"events": 0, "n": 0, "missing": 4}}
    analysis = by_default("two_proportions", *arms(COUNTS, *CENTRES, label="Centre"), unknown)
    assert posterior_of(analysis, "treatment").interval == pytest.approx(
        posterior_of(centres(), "treatment").interval
    )


def test_rows_of_one_arm_make_one_more_stratum():
    apart = batches(*CENTRES[:2], (30, 210, 0, 0), (0, 0, 41, 190))
    for name in ("odds_ratio", "risk_difference"):
        assert posterior_of(apart, name).interval == posterior_of(centres(), name).interval
    alone = centres(*CENTRES[:2], (0, 0, 41, 190))
    expected = posterior_of(centres(*CENTRES[:2]), "odds_ratio").interval
    assert posterior_of(alone, "odds_ratio").interval == pytest.approx(expected)
    assert "nothing to be compared with" in output(alone)["results"][0]["assumed"][0]


@pytest.mark.parametrize("rows", [CENTRES, [(0, 30, 3, 10), (1, 4, 9, 12), (0, 9, 0, 50)]])
def test_the_odds_ratio_is_the_conditional_likelihood_times_the_prior(rows):
    theta = np.linspace(-11, 3, 1401)
    logs = stats.norm.logpdf(theta, 0, 2.5) + log_conditional(rows, theta)
    found = posterior_of(centres(*rows, strata="rows"), "odds_ratio").distribution
    at = theta[700:1150:25]
    assert found.cdf(np.exp(at)) == pytest.approx(cdf_on_grid(theta, logs, at), abs=1e-6)


def full_model(prior_weight):
    """Draws of the averaged risks, with each baseline sampled under a flat prior on its logit."""
    rng, (a, n, c, m) = np.random.default_rng(1), np.array(CENTRES, float).T
    theta = rng.normal(-0.36, 0.22, (400_000, 1))
    centre = special.logit((a + c) / (n + m)) - theta * (n - m) / (n + m) / 2
    spread = 1.2 * np.sqrt(1 / (a + c) + 1 / (n + m - a - c))
    b = rng.normal(centre, spread)
    treated, controls = special.expit(b + theta / 2), special.expit(b - theta / 2)
    logs = stats.binom.logpmf(a, n, treated) + stats.binom.logpmf(c, m, controls)
    logs = (logs - stats.norm.logpdf(b, centre, spread)).sum(axis=1)
    shares = (n + m) / (n + m).sum()
    t, k = treated @ shares, controls @ shares
    slope = (treated * (1 - treated) + controls * (1 - controls)) @ shares
    logs += prior_weight(theta[:, 0], t - k, slope) - stats.norm.logpdf(theta[:, 0], -0.36, 0.22)
    # Integrating the baselines out is not quite conditioning them out, which is the model.
    x, z = np.linspace(-1.6, 0.9, 51), np.linspace(-5, 1, 400)[:, None, None]
    grid = stats.binom.pmf(a, n, special.expit(z + x[:, None] / 2))
    grid *= stats.binom.pmf(c, m, special.expit(z - x[:, None] / 2))
    integrated = np.log(grid.sum(axis=0)).sum(axis=1)
    logs += np.interp(theta[:, 0], x, log_conditional(CENTRES, x) - integrated)
    weights = np.exp(logs - logs.max())
    draws = {"treatment": t, "control": k, "risk_difference": t - k, "risk_ratio": t / k}
    return draws | {"odds_ratio": np.exp(theta[:, 0])}, weights / weights.sum()


@pytest.mark.parametrize("on_difference", [False, True])
def test_averaged_risks_against_sampling_every_baseline(on_difference):
    if on_difference:
        beliefs = {
            "odds_ratio": None,
            "risk_difference": {"family": "normal", "mean": 0, "sd": 0.03},
        }
        draws, weights = full_model(
            lambda _, gap, slope: stats.norm.logpdf(gap, 0, 0.03) + np.log(slope)
        )
    else:
        beliefs, (draws, weights) = {}, full_model(lambda x, *_: stats.norm.logpdf(x, 0, 2.5))
    prior, p = result_of(centres(beliefs=beliefs)).priors[0], np.array([0.025, 0.5, 0.975])
    for name, values in draws.items():
        x = prior.summary(name, 3).distribution.quantile(p)
        assert (values < x[:, None]) @ weights == pytest.approx(p, abs=0.005), name


@pytest.mark.parametrize(
    "name, null", [("odds_ratio", 1), ("risk_ratio", 1), ("risk_difference", 0)]
)
def test_every_contrast_agrees_on_which_arm_is_higher(name, null):
    slab = (
        {"family": "log_normal", "mu": 0, "sigma": 0.5}
        if null
        else {"family": "normal", "mean": 0, "sd": 0.1}
    )
    belief = mixture(point(null, weight=1), slab | {"weight": 1})
    chances = output(centres(beliefs={"odds_ratio": None} | {name: belief}))["results"][0][
        "chances"
    ]
    first, *others = chances.values()
    assert all(each == pytest.approx(first, rel=1e-6) for each in others)
    assert 0.1 < 1 - first["lower"] - first["higher"] < 0.6


def test_a_prior_on_the_risk_ratio_when_no_control_had_the_event():
    beliefs = {"odds_ratio": None, "risk_ratio": {"family": "log_normal", "mu": 0, "sigma": 1}}
    analysis = centres((3_000_000, 3_000_000, 0, 1), (33, 60, 0, 1), beliefs=beliefs, strata="rows")
    odds, risks = (posterior_of(analysis, name) for name in ("odds_ratio", "risk_ratio"))
    assert odds.median > risks.median > 1


def test_a_prior_on_each_arm_serves_through_the_odds_ratio_that_it_implies():
    each = {"family": "logit_normal", "mu": -1, "sigma": 0.2}
    on_arms = {
        "odds_ratio": None,
        "baseline": None,
        "control": each,
        "treatment": each | {"mu": -1.5},
    }
    implied = {"odds_ratio": {"family": "log_normal", "mu": -0.5, "sigma": 0.08**0.5}}
    first, second = (posterior_of(centres(beliefs=b), "odds_ratio") for b in (on_arms, implied))
    assert first.interval == pytest.approx(second.interval, rel=1e-6)


def test_the_timeline_is_each_earlier_analysis():
    history = output(centres())["results"][0]["history"]
    for upto in (1, 2):
        alone = posterior_of(centres(*CENTRES[:upto]), "risk_difference")
        assert history[upto - 1]["risk_difference"]["interval"] == pytest.approx(alone.interval)


def test_classical_proportions_are_metafors():
    found = output(centres())["classical"]  # rma.mh, without a continuity correction
    assert np.log(found["odds_ratio"]["wald"]) == pytest.approx([-0.68678494537, -0.031769192])
    assert np.log(found["risk_ratio"]["wald"]) == pytest.approx([-0.51596066876, -0.02503262036])
    assert found["risk_difference"]["wald"] == pytest.approx([-0.09441480694, -0.00471897554])
    assert found["odds_ratio"]["p_value"] == pytest.approx(0.03184647392)


def test_poisson_strata_against_the_conditional_likelihood_and_glm():
    analysis = by_default("two_rates", *arms(EVENTS, *WARDS), beliefs=POISSON)
    theta, (a, n, c, m) = np.linspace(-3, 3, 1201), np.array(WARDS).T
    logs = stats.binom.logpmf(a, a + c, special.expit(theta[:, None] + np.log(n / m))).sum(axis=1)
    expected = cdf_on_grid(theta, logs + stats.norm.logpdf(theta, 0, 2.5), theta[400:700:50])
    found = posterior_of(analysis, "rate_ratio").distribution.cdf(np.exp(theta[400:700:50]))
    assert found == pytest.approx(expected, abs=1e-7)
    classical = output(analysis)["classical"]["rate_ratio"]
    assert np.log(classical["estimate"]) == pytest.approx(-0.2944658036, abs=1e-5)
    assert classical["se"] == pytest.approx(0.2549134147, rel=1e-4)


def test_averaged_rates_against_sampling_every_baseline():
    prior = result_of(by_default("two_rates", *arms(EVENTS, *WARDS), beliefs=POISSON)).priors[0]
    rng, (a, n, c, m), p = (
        np.random.default_rng(2),
        np.array(WARDS).T,
        np.array([0.025, 0.5, 0.975]),
    )
    ratio = prior.summary("rate_ratio", 3).distribution.quantile((np.arange(200_000) + 0.5) / 2e5)
    control = rng.gamma(a + c, 1 / (m + n * ratio[:, None])) @ (n + m) / (n + m).sum()
    for name, draws in (("control", control), ("rate_difference", control * (ratio - 1))):
        x = prior.summary(name, 3).distribution.quantile(p)
        assert (draws < x[:, None]).mean(axis=1) == pytest.approx(p, abs=0.003), name


def test_clustered_strata_against_integrating_every_baseline():
    rows = (80, 100, 9, 20), (4, 60, 60, 240), (31, 90, 12, 80), (9, 50, 30, 50), (40, 30, 25, 35)
    belief = {"dispersion": {"family": "gamma", "shape": 2, "rate": 8, "upper": 2}}
    found = posterior_of(
        by_default("two_rates", *arms(EVENTS, *rows), beliefs=belief), "rate_ratio"
    )
    theta, d, b = np.linspace(-3, 3, 121), np.linspace(0.01, 2, 100), np.linspace(-7, 5, 100)
    x, shape = theta[:, None, None], 1 / d[:, None]
    logs = stats.gamma.logpdf(d, 2, scale=1 / 8) + stats.norm.logpdf(theta, 0, 2.5)[:, None]
    for a, n, c, m in rows:
        cells = ((a, n * np.exp(b + x / 2)), (c, m * np.exp(b - x / 2)))
        terms = sum(stats.nbinom.logpmf(k, shape, shape / (shape + mean)) for k, mean in cells)
        logs = logs + special.logsumexp(terms, axis=2)
    at = np.log([*found.interval, found.median])
    # Cox and Reid's adjustment stands for those integrals.
    assert cdf_on_grid(theta, special.logsumexp(logs, axis=1), at) == pytest.approx(
        [0.025, 0.975, 0.5], abs=0.004
    )


def test_means_with_one_sd_are_an_analysis_of_variance():
    rows = [{"treatment": {"values": t}, "control": {"values": c}} for t, c in RAW]
    found = output(by_default("two_means", *rows, beliefs=ONE_SD))
    expected = pytest.approx([0.2624671551, 3.1575328449], rel=1e-5)  # R's lm
    assert found["results"][0]["posterior"]["difference"]["interval"] == expected
    assert found["classical"]["difference"]["exact"] == expected


def test_means_with_two_sds_against_brute_force():
    prior = result_of(by_default("two_means", *arms(MEANS, *UNITS))).priors[0]
    theta, (n, x, s, m, y, u) = np.linspace(-14, 18, 641), np.array(UNITS).T
    first, second = np.meshgrid(np.geomspace(1, 30, 70), np.geomspace(0.4, 12, 70))
    variances = first[..., None] ** 2 / n + second[..., None] ** 2 / m
    logs = stats.norm.logpdf(x - y, theta[:, None, None, None], variances**0.5).sum(axis=3)
    for sd, sizes, seen in ((first, n, s), (second, m, u)):
        logs += -(sizes - 1).sum() * np.log(sd) - (sizes - 1) @ seen**2 / (2 * sd**2)
    at = theta[230:400:20]
    expected = cdf_on_grid(theta, special.logsumexp(logs, axis=(1, 2)), at)
    assert prior.summary("difference", 3).distribution.cdf(at) == pytest.approx(expected, abs=1e-6)
    treated, control, gap = (
        prior.summary(k, 3).moments[0] for k in ("treatment", "control", "difference")
    )
    assert treated - control == pytest.approx(gap)
    assert control == pytest.approx((n + m) @ y / (n + m).sum(), abs=0.1)


@pytest.mark.parametrize("strata, differs", [("none", False), ("auto", True)])
def test_the_command_line_says_when_the_saved_answer_no_longer_holds(
    tmp_path, capsys, strata, differs
):
    added_up = record_json(result_of(centres(strata="none")))
    project = json.loads(project_text(centres(strata=strata))) | {"record": [added_up]}
    (path := tmp_path / "saved.bayesdesk").write_text(json.dumps(project))
    assert cli.main(["run", str(path)]) == 0
    assert ("differ from those just computed" in capsys.readouterr().err) == differs
