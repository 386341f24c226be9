"""An SD for each group, values that cannot be negative, and the log scale."""

import numpy as np
import pytest
from helpers import arms, by_default, mixture, output, point, posterior_of, result_of
from scipy import integrate, stats

from bayesdesk.errors import InputError

MEANS = "n", "mean", "sd"
TREATED, CONTROLS = [3, 9, 4.5, 22, 1.2, 14], [2, 3, 2.5, 4, 3.1, 2.2, 5]
RAW = {"treatment": {"values": TREATED}, "control": {"values": CONTROLS}}
STAYS = [1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10, 13, 17, 24]


def normal(mean, sd):
    return {"family": "normal", "mean": mean, "sd": sd}


@pytest.mark.parametrize(
    "row", [(15, 118, 58, 120, 98, 20), (2, 1, 3, 3, 0, 0.1), (1e6, 5.01, 2, 9, 5, 1)]
)
def test_flat_priors_give_the_behrens_fisher_distribution(row):
    n, x, s, m, y, u = row
    found = posterior_of(by_default("two_means", *arms(MEANS, row)), "difference")
    treated, control = stats.t(n - 1, x, s / n**0.5), stats.t(m - 1, y, u / m**0.5)
    narrow, wide, sign = (
        (control, treated, 1) if u / m**0.5 < s / n**0.5 else (treated, control, -1)
    )
    for p, end in zip((0.025, 0.975), found.interval, strict=True):
        below = integrate.quad(
            lambda q, d=end: wide.cdf(narrow.ppf(q) + sign * d), 0, 1, epsabs=1e-10
        )[0]
        assert below == pytest.approx(p if sign > 0 else 1 - p, abs=1e-7)


def test_every_quantity_under_firm_beliefs_against_brute_force():
    beliefs = {"control": normal(3, 1), "difference": normal(0, 2)}
    beliefs["sd_treatment"] = {"family": "log_normal", "mu": 1.5, "sigma": 0.5}
    prior = result_of(by_default("two_means", RAW, beliefs=beliefs, future={"n": 1})).priors[0]
    c, t, z = np.linspace(-3, 9, 241), np.linspace(-12, 20, 321), np.linspace(-1.5, 5, 261)
    of_t = stats.norm.pdf(np.array(TREATED)[:, None, None], t[:, None], np.exp(z)).prod(axis=0)
    of_t *= stats.norm.pdf(z, 1.5, 0.5)  # by the treated's mean and log SD
    of_c = stats.t.pdf(c, 6, np.mean(CONTROLS), stats.sem(CONTROLS)) * stats.norm.pdf(c, 3, 1)
    link = stats.norm.pdf(t[:, None] - c, 0, 2)
    joint = of_t * (link @ of_c)[:, None]
    joint /= joint.sum()
    of_control = of_c * (of_t.sum(axis=1) @ link)
    plane = of_t.sum(axis=1)[:, None] * link * of_c
    expected = {
        "treatment": (t, joint.sum(axis=1)),
        "control": (c, of_control),
        "sd_treatment": (np.exp(z), joint.sum(axis=0)),
        "difference": ((t[:, None] - c).ravel(), plane.ravel()),
    }
    for name, (x, weights) in expected.items():
        mean = np.average(x, weights=weights)
        sd = np.average((x - mean) ** 2, weights=weights) ** 0.5
        assert prior.summary(name, 1).moments == pytest.approx((mean, sd), rel=2e-6), name
    new = result_of(by_default("two_means", RAW, beliefs=beliefs, future={"n": 1}, scale="any"))
    below = (joint * stats.norm.cdf(-4, t[:, None], np.exp(z))).sum()
    found = new.priors[0].summary("predictive", 1).distribution.cdf(np.array([-4.0]))
    assert found == pytest.approx([below], rel=2e-6)


def test_exact_sds_give_a_normal_and_the_evidence_of_a_shared_one():
    means = {
        "control": normal(3, 2),
        "difference": mixture(point(0, weight=1), normal(1, 4) | {"weight": 1}),
    }
    analysis = by_default("two_means", RAW)
    analysis["priors"] = [
        {"beliefs": means | {"sd": point(5)}},
        {"beliefs": means | {"sd_control": point(5), "sd_treatment": point(5)}},
    ]
    shared, own = output(analysis)["results"]
    assert own["log_bayes_factor"] == pytest.approx(0, abs=1e-7)
    assert own["weights"]["difference"] == pytest.approx(shared["weights"]["difference"])
    for name in ("difference", "control", "treatment"):
        assert own["posterior"][name]["interval"] == pytest.approx(
            shared["posterior"][name]["interval"]
        )


def test_the_classical_result_is_welchs():
    found = output(by_default("two_means", RAW))["classical"]["difference"]
    assert found["exact"] == pytest.approx([-2.43073582, 14.10216439])  # R's t.test
    assert found["p_value"] == pytest.approx(0.130274965)


@pytest.mark.parametrize("values", [[4.0], [4.0, 4.0]])
def test_a_group_that_cannot_show_its_sd_takes_the_others(values):
    found = output(by_default("two_means", RAW | {"treatment": {"values": values}}))["results"][0]
    expected = stats.ttest_ind_from_stats(
        4, 0, len(values), np.mean(CONTROLS), np.std(CONTROLS, ddof=1), 7
    )
    assert 2 * found["chances"]["difference"]["lower"] == pytest.approx(expected.pvalue)
    assert "share one SD" in found["assumed"][-1]


def test_a_stay_is_never_predicted_below_0_and_its_mean_is_arithmetic():
    found = output(by_default("mean", {"values": STAYS}, future={"n": 1}))["results"][0]
    assert found["posterior"]["mean"]["median"] == pytest.approx(np.mean(STAYS))
    assert found["predictive"]["mean"] == pytest.approx(np.mean(STAYS))
    low, high = found["predictive"]["interval"]
    assert 0 < low < 1 and 17 < high < 30


@pytest.mark.parametrize(
    "row, words, positive",
    [
        ({"values": [0, *STAYS]}, {}, True),
        ({"values": [-1, *STAYS]}, {}, False),
        ({"values": STAYS}, {"outcome": "change in pain"}, False),
        ({"values": STAYS}, {"scale": "any"}, False),
        ({"n": 60, "mean": 6.2, "sd": 4.5}, {"unit": "days"}, True),
        ({"n": 60, "mean": 6.2, "sd": 4.5}, {"unit": "mmHg"}, False),
        ({"n": 60, "mean": 6.2, "sd": 4.5}, {"scale": "positive"}, True),
    ],
)
def test_what_is_taken_as_never_negative(row, words, positive):
    found = posterior_of(by_default("mean", row, future={"n": 1}, **words), "predictive")
    assert (found.interval[0] >= 0) == positive


def test_the_log_scale_gives_a_median_by_students_t():
    found = output(by_default("mean", {"values": STAYS}, scale="log", future={"n": 1}))
    logs = np.log(STAYS)
    expected = np.exp(stats.t.interval(0.95, 17, logs.mean(), stats.sem(logs)))
    assert found["results"][0]["posterior"]["median"]["interval"] == pytest.approx(expected)
    assert found["classical"]["median"]["exact"] == pytest.approx(expected)
    patient = np.exp(stats.t.interval(0.95, 17, logs.mean(), stats.sem(logs) * 19**0.5))
    assert found["results"][0]["predictive"]["interval"] == pytest.approx(patient)


def test_a_ratio_of_medians_is_the_difference_of_logs():
    logs = {arm: {"values": np.log(group["values"]).tolist()} for arm, group in RAW.items()}
    belief = {"ratio": {"family": "log_normal", "mu": 0.1, "sigma": 0.4}}
    found = output(by_default("two_means", RAW, scale="log", beliefs=belief))
    expected = posterior_of(
        by_default("two_means", logs, beliefs={"difference": normal(0.1, 0.4)}), "difference"
    )
    assert found["results"][0]["posterior"]["ratio"]["interval"] == pytest.approx(
        np.exp(expected.interval)
    )
    assert found["classical"]["ratio"]["exact"] == pytest.approx([0.6546078734, 6.1491509171])  # R


def test_a_summary_on_the_log_scale_is_read_as_log_normal():
    known = stats.lognorm(0.8, scale=5)
    row = {"n": 400, "mean": known.mean(), "sd": known.std()}
    assert posterior_of(by_default("mean", row, scale="log"), "median").median == pytest.approx(5)


def test_the_log_scale_refuses_a_0():
    with pytest.raises(InputError, match="more than 0"):
        result_of(by_default("mean", {"values": [0, 2, 3]}, scale="log"))
