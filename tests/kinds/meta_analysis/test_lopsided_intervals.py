"""Published intervals that are not centred on their estimates."""

import subprocess

import numpy as np
import pytest
from helpers import output, parsed, point, result_of
from kinds.meta_analysis import oracle
from kinds.meta_analysis.cases import HALF_NORMAL, WIDE_RATIO, meta, row
from scipy import optimize, stats

from bayesdesk.kinds.common.reported_estimate import EffectRow, skewed_curve, slips
from bayesdesk.progress import unwatched
from bayesdesk.report.r.script import script

FLAT_LOG = {"family": "log_uniform"}
EXACT = {"estimate": 0.11, "lower": 0.0024, "upper": 0.862}
PLAIN = {"estimate": 0.6, "se": 0.5}


def effect(*rows, prior=FLAT_LOG, **more):
    return {"kind": "effect", "priors": [{"beliefs": {"effect": prior}}], "data": rows} | more


def by_scipy(report):
    """The skew-normal curve with this peak and these limits, on the log scale."""
    low, peak, high = np.log([report[key] for key in ("lower", "estimate", "upper")])

    def curve(shape):
        ends = stats.skewnorm.interval(0.95, shape)
        scale = (high - low) / (ends[1] - ends[0])
        return stats.skewnorm(shape, low - scale * ends[0], scale)

    def slope(shape):
        return np.diff(curve(shape).logpdf(peak + np.array([-1e-5, 1e-5])))[0]

    return curve(optimize.brentq(slope, -20, 20))


@pytest.mark.parametrize(
    "measure, report",
    [
        ("odds_ratio", EXACT),
        ("hazard_ratio", {"estimate": 8.2, "lower": 1.45, "upper": 190, "level": 0.9}),
        ("difference", {"estimate": 1.25, "lower": -0.35, "upper": 5.75}),
    ],
)
def test_a_flat_prior_gives_back_both_limits(measure, report):
    prior = {"family": "uniform"} if measure == "difference" else FLAT_LOG
    found = output(effect(report, prior=prior, measure=measure, level=report.get("level", 0.95)))
    limits, classical = [report["lower"], report["upper"]], found["classical"]["effect"]
    assert found["results"][0]["posterior"]["effect"]["interval"] == pytest.approx(limits, rel=3e-5)
    assert classical["exact"] == pytest.approx(limits, rel=3e-5)
    assert classical["estimate"] == pytest.approx(report["estimate"], rel=3e-5)


def test_reports_combine_and_each_step_of_the_history_follows():
    z, weights = oracle.rule(np.linspace(-16, 6, 45))
    normal, skewed = stats.norm(np.log(0.6), 0.5).pdf(z), by_scipy(EXACT).pdf(z)
    [found] = output(effect(PLAIN, EXACT, PLAIN, thresholds={"effect": [1]}))["results"]
    densities = normal, normal * skewed, normal**2 * skewed
    wanted = [(weights * each)[z < 0].sum() / (weights @ each) for each in densities]
    assert [step["effect"]["below"][0] for step in found["history"]] == pytest.approx(wanted, 1e-6)


def test_the_sceptical_limit_is_the_prior_that_just_keeps_the_result():
    reach = np.log(output(effect(EXACT))["sceptical_limit"][1])
    prior = {"family": "log_normal", "mu": 0, "sigma": reach / stats.norm.ppf(0.975)}
    found = output(effect(EXACT, prior=prior))["results"][0]["posterior"]["effect"]
    assert found["interval"][1] == pytest.approx(1, abs=1e-5)
    assert output(effect(EXACT | {"upper": 1.1}))["sceptical_limit"] is None


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_rounding_alone_is_never_lopsided(decimals):
    rng = np.random.default_rng(decimals)
    logs = rng.normal(0, 1.2, (2000, 1)) + np.outer(10 ** rng.uniform(-2, 0.5, 2000), [-1, 0, 1])
    for ratio, figures in ((True, np.exp(logs)), (False, logs)):
        for low, middle, high in figures.round(decimals).tolist():
            if (low > 0 or not ratio) and low < high:
                assert not skewed_curve(EffectRow(estimate=middle, lower=low, upper=high), ratio)


@pytest.mark.parametrize(
    "figures, doubted",
    [
        ((0.0024, 0.11, 0.862), False),
        ((0.0253, 1.0, 5.57), False),  # Garwood's limits for one event
        ((0.055, 0.75, 1.02), True),
        ((0.55, 0.75, 10.2), True),
        ((0.55, 0.57, 1.02), True),
    ],
)
def test_only_what_few_events_cannot_explain_is_called_a_slip(figures, doubted):
    report = EffectRow(**dict(zip(("lower", "estimate", "upper"), figures, strict=True)))
    assert bool(slips([report], ratio=True)) == doubted


def test_a_lopsided_study_in_a_meta_analysis_against_brute_force():
    analysis = meta("odds_ratio", WIDE_RATIO | {"sigma": 2}, HALF_NORMAL, [])
    result = result_of(analysis | {"data": [EXACT, PLAIN]})
    found = {q: result.priors[0].summary(q, 2) for q in ("effect", "tau", "new_study", "study_1")}
    mu, new, first = np.log([found[q].interval[1] for q in ("effect", "new_study", "study_1")])
    wanted = oracle.below(
        [by_scipy(EXACT).logpdf, (np.log(0.6), 0.5)],
        *(stats.norm(0, 2).pdf, np.linspace(-9, 6, 12)),
        *(stats.halfnorm(0, 0.5).pdf, [0, 0.01, 0.04, 0.12, 0.3, 0.6, 1, 1.6, 2.4, 3.4]),
        *(mu, found["tau"].median, new, first),
    )
    assert wanted == pytest.approx([0.975, 0.5, 0.975, 0.975], abs=2e-6)
    alone = output(meta("odds_ratio", FLAT_LOG, point(0), []) | {"data": [EXACT]})
    interval = alone["results"][0]["posterior"]["effect"]["interval"]
    assert interval == pytest.approx([0.0024, 0.862], rel=3e-5)


def test_the_window_says_that_both_limits_are_kept(user):
    user.add(parsed(effect()))
    user.enter(0, estimate="0.11", lower="0.0024", upper="0.862")
    assert "0.86" in user.sentence and "both its limits are kept" in user.assumed
    assert not user.desk.answer.whole.cautions.text()
    assert user.cell(0, "p_value") == f"{2 * by_scipy(EXACT).sf(0):.2g}"


def test_the_r_script_follows(tmp_path):
    studies = [EXACT, PLAIN, row((0, 22, 1, 21)), row((30, 30, 41, 45)), row((0, 9, 0, 9))]
    analyses = effect(EXACT, PLAIN), meta("risk_ratio", WIDE_RATIO, HALF_NORMAL, [], data=studies)
    path = tmp_path / "check.R"
    path.write_text(script([*map(result_of, analyses)], unwatched))
    printed = subprocess.run(["Rscript", path], capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in printed.splitlines()]
    pairs = [row[1:] for row in rows if row and row[0] in ("median", "lower", "upper")]
    in_r, ours = np.array(pairs, dtype=float).T
    assert len(ours) == 6 and in_r == pytest.approx(ours, rel=5e-3)
