"""How well regressions predict: rivals, the fit check and held-out rows."""

import numpy as np
import pytest
from kinds.regression.asking import flat, found, scene_of
from msgspec.structs import replace
from scipy import stats
from simulated import changed, clinic, cohort, rows_of

from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.outcomes.binary import concordance
from bayesdesk.kinds.regression.stored import PatientRow, Rival
from bayesdesk.output.screen import all_pages
from bayesdesk.project import paths


def test_rivals_are_scored_as_by_refitting_without_each_row():
    analysis = flat(replace(clinic(40), rivals=(Rival(name="Age alone", predictors=("age",)),)))
    analysis = paths.put(analysis, ("data", 3, "x", "BMI"), None)
    rows = [row for row in analysis.data if row.x["BMI"] is not None]
    y, totals = np.array([row.y for row in rows]), []
    whole = np.array([[1, r.x["age"], r.x["BMI"], r.x["smoker"] == "yes"] for r in rows])
    for x in (whole, whole[:, :2]):
        totals.append(0)
        for i in range(len(y)):
            rest, df = np.delete(x, i, 0), len(y) - 1 - x.shape[1]
            beta, squares = np.linalg.lstsq(rest, np.delete(y, i))[:2]
            variance = squares[0] / df * (1 + x[i] @ np.linalg.solve(rest.T @ rest, x[i]))
            totals[-1] += stats.t.logpdf(y[i], df, x[i] @ beta, np.sqrt(variance))
    rivals = found(analysis)["rivals"]
    assert rivals["rows"] == 39
    assert [model["elpd"] for model in rivals["models"]] == pytest.approx(totals, rel=1e-6)
    assert sum(model["weight"] for model in rivals["models"]) == pytest.approx(1)
    low, high = rivals["predictive"]["interval"]
    assert (
        low
        < rivals["average_patient"]["interval"][0]
        < rivals["average_patient"]["interval"][1]
        < high
    )


def test_a_rival_with_a_patchy_predictor_is_compared_on_the_same_rows():
    analysis = changed(cohort(), ("predictors", 3, "used", False))
    analysis = replace(
        analysis, rivals=(Rival(name="With", predictors=("care", "age", "diabetes")),)
    )
    page = all_pages(scene_of(analysis))["model/rivals"][1]()
    assert (
        "judged on the 394 rows" in page.text and "“Your model” predicts clearly best" in page.text
    )


def test_patients_who_share_their_predictors_are_checked_alike_grouped_or_not():
    cells = [("yes", 150, 500), ("no", 75, 500)]
    grouped = [PatientRow(x={"smoker": x}, events=k, n=n) for x, k, n in cells]
    single = [PatientRow(x={"smoker": x}, y=1.0 * (i < k)) for x, k, n in cells for i in range(n)]
    scores = []
    for rows in (grouped, single):
        analysis = editing.with_rows(Regression.new(), rows, outcome="binary")
        analysis = replace(analysis, rivals=(Rival(name="Nothing"),))
        text = all_pages(scene_of(analysis))["model/check"][1]().text
        assert "in 2 of 2 groups" in text and "61% of the time" in text  # 0.6075, by counting pairs
        scores.append([found(analysis)["rivals"]["models"][1][key] for key in ("behind", "se")])
    assert scores[0] == pytest.approx(scores[1], rel=0.01)
    # The gain in log-likelihood, less about one for the extra coefficient.
    gain = stats.chi2_contingency([[150, 350], [75, 425]], False, "log-likelihood")[0] / 2
    assert scores[0][0] == pytest.approx(gain - 1, abs=0.1)


def test_the_auc_counts_pairs():
    random = np.random.default_rng(1)
    risks, y = random.integers(0, 6, 80) / 10, random.integers(0, 2, 80)
    pairs = stats.mannwhitneyu(risks[y == 1], risks[y == 0]).statistic
    assert concordance(risks, y, np.ones(80)) == pytest.approx(pairs / y.sum() / (80 - y.sum()))


def test_many_correlated_predictors_get_shrinkage_and_predict_better():
    random = np.random.default_rng(5)
    x = random.normal(size=(260, 50)).cumsum(axis=1)
    y = x @ np.full(50, 0.05) + random.normal(size=260)
    rows = rows_of(y, **{f"c{j}": x[:, j] for j in range(50)})
    analysis = editing.with_rows(
        Regression.new(), rows[:60] + [replace(r, included=False) for r in rows[60:]]
    )
    assert "shrinkage" in analysis.priors[0].beliefs
    errors = [
        float(
            all_pages(scene_of(each))["model/check"][1]().text.rpartition("out by ")[2].rstrip(".")
        )
        for each in (analysis, flat(analysis))
    ]
    ones = np.column_stack([np.ones(260), x])
    least_squares = ones[60:] @ np.linalg.lstsq(ones[:60], y[:60])[0]
    assert errors[1] == pytest.approx(np.sqrt(np.mean((y[60:] - least_squares) ** 2)), abs=0.06)
    assert errors[0] < 1.2 < 1.8 < errors[1]
