"""Stating a regression: what its coefficients mean, its rows, and its output."""

import copy
import json
import re

import numpy as np
import pytest
from helpers import result_of
from kinds.regression.asking import FLAT, column, flat, found, scene_of
from msgspec.structs import replace
from scipy import special, stats
from simulated import changed, clinic, cohort, rows_of

from bayesdesk.analysis.result import Result
from bayesdesk.cli import main
from bayesdesk.errors import InputError
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.output.answer import answer
from bayesdesk.output.record import record_json, same_numbers
from bayesdesk.project import file, paths
from bayesdesk.project.values import Project


def test_categories_steps_and_interactions_make_the_least_squares_matrix():
    analysis = flat(changed(clinic(), ("predictors", 0, "times", "smoker")))
    age, bmi, smoker, y = (column(analysis, name) for name in ("age", "BMI", "smoker", ""))
    decades, smokes = (age - 55) / 10, smoker == "yes"
    x = np.column_stack([np.ones(len(y)), decades, (bmi - 25) / 5, smokes, decades * smokes])
    estimates, squares = np.linalg.lstsq(x, y)[:2]
    df, inverse = len(y) - 5, np.linalg.inv(x.T @ x)
    result = found(analysis)
    names = "intercept", "age", "BMI", "smoker[yes]", "age:smoker[yes]"
    for name, estimate, se in zip(
        names, estimates, np.sqrt(np.diag(inverse) * squares / df), strict=True
    ):
        assert result["posterior"][name]["interval"] == pytest.approx(
            stats.t.interval(0.95, df, estimate, se), rel=1e-6
        )
    new = np.array([1, 1.3, 1.2, 0, 0])
    for summary, own in ((result["predictive"], 1), (result["posterior"]["average_patient"], 0)):
        expected = stats.t(
            df, new @ estimates, np.sqrt((own + new @ inverse @ new) * squares[0] / df)
        )
        assert summary["interval"] == pytest.approx(expected.interval(0.95), rel=1e-6)
    said = answer(scene_of(analysis, quantity="age:smoker[yes]")).sentence
    sizes = re.search(r"from (\S+) mmHg where smoker is no to (\S+) mmHg where smoker is yes", said)
    expected = estimates[1], estimates[1] + estimates[4]
    assert tuple(map(float, sizes.groups())) == pytest.approx(expected, abs=0.05)


def test_rows_with_missing_values_are_counted_and_come_back():
    analysis = paths.put(
        paths.put(cohort(), ("data", 0, "y"), None), ("data", 1, "included"), False
    )
    assert Regression(analysis).more_output()["rows"] == {
        "used": 392,
        "left_out": [
            {"reason": "Unticked in the table", "rows": [2]},
            {"reason": "No value for readmission", "rows": [1]},
            {"reason": "No value for diabetes", "rows": [18, 88, 158, 228, 298, 368]},
        ],
    }
    assert "7 rows with a value missing" in answer(scene_of(analysis)).detail
    kind = Regression(changed(analysis, ("predictors", 3, "used", False)))
    assert kind.more_output()["rows"]["used"] == 398
    assert [kind.tally(row)[0] for row in kind.analysis.data[2:]] == kind.tallies[2:, 0].tolist()


def test_the_adjusted_risk_difference_is_averaged_over_the_patients():
    """Two strata, saturated and flat: each cell's risk is Beta(events, the rest)."""
    cells = {
        ("a", "drug"): (12, 60),
        ("a", "none"): (9, 20),
        ("b", "drug"): (5, 30),
        ("b", "none"): (30, 90),
    }
    names = "intercept", "site[b]", "arm[drug]", "site[b]:arm[drug]"
    result = result_of(
        {
            "kind": "regression",
            "outcome": "binary",
            "treatment": "arm",
            "interactions": [["site", "arm"]],
            "predictors": [{"name": "site"}, {"name": "arm", "reference": "none"}],
            "priors": [{"beliefs": dict.fromkeys(names, FLAT)}],
            "data": [
                {"x": {"site": s, "arm": a}, "events": k, "n": n}
                for (s, a), (k, n) in cells.items()
            ],
        }
    )
    risks = [stats.beta(k, n - k) for k, n in cells.values()]
    weights = np.array([0.4, -0.4, 0.6, -0.6])
    mean, sd = result.priors[0].summary("risk_difference", 4).moments
    assert sd == pytest.approx(np.sqrt(weights**2 @ [risk.var() for risk in risks]), rel=0.02)
    assert mean == pytest.approx(weights @ [risk.mean() for risk in risks], abs=0.03 * sd)
    assert next(iter(result.kind.quantities)) == "risk_difference"  # it leads, given an interaction


def test_separation_and_collinearity_are_named_under_flat_priors_only():
    dose = np.arange(20.0)
    noise = np.random.default_rng(0).normal(size=20)
    apart = editing.with_rows(Regression.new(), rows_of(dose > 9, dose=dose), outcome="binary")
    twice = editing.with_rows(
        Regression.new(), rows_of(dose + noise, kg=dose, lb=dose * 2.2, other=noise**2)
    )
    for analysis, words in ((apart, "separation: “dose"), (twice, "collinearity: “kg” and “lb")):
        assert words in answer(scene_of(flat(analysis))).sentence.replace(" (per 10)", "")
        assert "credible interval" in answer(scene_of(analysis)).sentence


def test_ranks_of_a_logistic_truth_are_uniform():
    random, ranks = np.random.default_rng(2027), []
    normal = {"family": "normal", "mean": 0, "sd": 1.5}
    for _ in range(80):
        (a, b), x = random.normal(0, 1.5, 2), random.normal(size=15)
        events = random.random(15) < special.expit(a + b * x)
        result = result_of(
            {
                "kind": "regression",
                "outcome": "binary",
                "priors": [{"beliefs": {"intercept": normal, "x": normal}}],
                "data": [
                    {"x": {"x": value}, "y": int(y)}
                    for value, y in zip(x.tolist(), events, strict=True)
                ],
            }
        )
        ranks.append(result.priors[0].summary("x", 15).distribution.cdf(np.array([b]))[0])
    assert stats.kstest(ranks, "uniform").pvalue > 0.002


def test_history_is_computed_on_request(tmp_path, capsys):
    path = tmp_path / "clinic.bayesdesk"
    path.write_bytes(file.encode(Project((clinic(),))))
    histories = []
    for more in ([], ["--history"]):
        assert main(["run", str(path), "--json", *more]) == 0
        histories.append(
            json.loads(capsys.readouterr().out)["analyses"][0]["results"][0]["history"]
        )
    assert histories[0] == [] and [step["row"] for step in histories[1]] == [
        20,
        40,
        60,
        80,
        100,
        120,
    ]
    half = found(replace(clinic(), data=clinic().data[:60]))["posterior"]["age"]
    assert histories[1][2]["age"]["median"] == pytest.approx(half["median"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"outcome": "binary", "priors": [{"beliefs": {"intercept": FLAT, "a": FLAT}}]},
            "1 for the event",
        ),
        ({"data": [{"x": {"a": 1}, "events": 1, "n": 2}]}, "for a binary outcome"),
        (
            {"data": [{"x": {"a": 1}, "y": 1}, {"x": {"a": "high"}, "y": 1}]},
            "mixes numbers with text",
        ),
        ({"data": [{"x": {"a": 1, "b": 2}, "y": 1}]}, "needs beliefs on a and b"),
        ({"data": [{"x": {"sd": 1}, "y": 1}]}, "cannot be called “sd”"),
        ({"future": {"x": {}}}, "needs a value for “a”"),
        ({"future": {"x": {"a": 1, "z": 1}}}, "Unknown key “z”"),
        ({"interactions": [["a", "a"]]}, "two different predictors"),
        ({"treatment": "a"}, "two categories"),
        ({"rivals": [{"name": "r", "predictors": ["z"]}]}, "“z” is not one of"),
        ({"predictors": [{"name": "a", "per": 0}]}, "more than 0"),
    ],
)
def test_bad_input_is_explained(changes, words):
    beliefs = {"intercept": FLAT, "a": FLAT, "sd": {"family": "log_uniform"}}
    stated = {
        "kind": "regression",
        "priors": [{"beliefs": beliefs}],
        "data": [{"x": {"a": 1}, "y": 2.5}],
    }
    with pytest.raises(InputError, match=words):
        result_of(stated | changes)


def test_a_sampled_record_allows_for_sampling_and_no_more():
    now = record_json(Result(Regression(cohort())))
    place = "results", 0, "history", 0, "care[early drug]", "median"
    for shift, agrees in ((0.01, True), (0.1, False)):
        saved = copy.deepcopy(now)
        paths.get(saved, place[:-1])["median"] += shift
        assert same_numbers(saved, now) == agrees
    assert "sampled" not in record_json(Result(Regression(clinic())))["results"][0]


def test_a_risk_difference_that_is_all_but_zero_has_an_interval():
    """With the reference so far from the data, the prior puts every risk at 0 or 1."""
    analysis = changed(cohort(60), ("predictors", 1, "reference", 2000.0))
    low, high = found(analysis)["prior"]["risk_difference"]["interval"]
    assert -0.1 < low <= high < 0.1
