"""Simulated patients, for the tests and the worked examples. Run this to write the examples."""

from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy import special

from bayesdesk.analysis.result import Result
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.stored import PatientRow, Rival
from bayesdesk.output.record import record_json
from bayesdesk.project import file
from bayesdesk.project.values import Belief, Project, Quantile


def rows_of(y, **columns):
    cells = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return [
        PatientRow(x=dict(zip(columns, x, strict=True)), y=float(value))
        for x, value in zip(cells, y, strict=True)
    ]


def changed(analysis, *changes):
    """After typing each value in its place."""
    for *place, value in changes:
        analysis = Regression(analysis).with_field(tuple(place), value)
    return analysis


def cohort(patients=400, seed=11):
    """Sicker patients get the drug more often, which hides its true odds ratio of 0.5."""
    random = np.random.default_rng(seed)
    age = random.normal(66, 11, patients).round()
    severity = random.choice(3, patients, p=[0.4, 0.35, 0.25])
    diabetes = random.random(patients) < 0.3
    treated = random.random(patients) < special.expit(-1 + 1.1 * severity + 0.02 * (age - 66))
    log_odds = -1.7 + np.log(0.5) * treated + 0.05 * (age - 66) + 1.0 * severity + 0.3 * diabetes
    rows = rows_of(
        random.random(patients) < special.expit(log_odds),
        care=np.where(treated, "early drug", "usual care"),
        age=age,
        severity=np.array(["mild", "moderate", "severe"])[severity],
        diabetes=np.where(diabetes, "yes", "no"),
    )
    for index in range(17, patients, 70):
        rows[index] = replace(rows[index], x=rows[index].x | {"diabetes": None})
    analysis = editing.with_rows(
        Regression.new(), rows, outcome="binary", outcome_name="readmission"
    )
    return changed(
        analysis,
        ("predictors", 0, "reference", "usual care"),
        ("predictors", 1, "unit", "years"),
        ("predictors", 1, "reference", 65.0),
        ("future", "x", "age", 78.0),
        ("future", "x", "severity", "moderate"),
        ("treatment", "care"),
        ("higher_is", "worse"),
    )


def clinic(patients=120, seed=3):
    random = np.random.default_rng(seed)
    age = random.uniform(30, 80, patients).round()
    bmi = random.normal(27, 4, patients).round(1)
    smoker = random.random(patients) < 0.3
    pressure = (
        128 + 0.6 * (age - 55) + 0.9 * (bmi - 27) + 4 * smoker + random.normal(0, 11, patients)
    )
    rows = rows_of(pressure.round(), age=age, BMI=bmi, smoker=np.where(smoker, "yes", "no"))
    analysis = editing.with_rows(
        Regression.new(), rows, outcome_name="systolic pressure", unit="mmHg"
    )
    return changed(
        analysis,
        ("predictors", 0, "unit", "years"),
        ("predictors", 0, "reference", 55.0),
        ("predictors", 1, "per", 5.0),
        ("predictors", 1, "unit", "kg/m²"),
        ("predictors", 1, "reference", 25.0),
        ("future", "x", "age", 68.0),
        ("future", "x", "BMI", 31.0),
        ("thresholds", "predictive", 0, 140.0),
    )


def ward(sizes=(15, 120), sds=(58, 20), seed=5):
    """The drug does nothing on average, but its few patients vary far more."""
    random, arm = np.random.default_rng(seed), np.repeat(["drug", "control"], sizes)
    age = random.normal(60, 10, len(arm)).round()
    y = 200 + 1.5 * (age - 60) + random.normal(0, np.repeat(sds, sizes))
    rows = rows_of(y.round(), arm=arm, age=age)
    return editing.with_rows(Regression.new(), rows, outcome_name="distance", treatment="arm")


def registry(outcome="binary", patients=150, tests=22, seed=2):
    """The first of many tests drives both the treatment and the outcome. The drug does nothing."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(tests, patients)).round(2)
    treated, y = random.random((2, patients)) < special.expit(1.5 * x[0])
    if outcome == "continuous":
        y = x[0] + random.normal(size=patients)
    columns = {f"test {index}": each for index, each in enumerate(x, 1)}
    rows = rows_of(y, arm=np.where(treated, "drug", "control"), **columns)
    return editing.with_rows(Regression.new(), rows, outcome=outcome, treatment="arm")


def examples():
    adjusted, predicted = cohort(), clinic()
    weak = adjusted.priors[0]
    doubt = Quantile(0.025, float(np.log(0.5))), Quantile(0.975, float(np.log(2)))
    sceptic = replace(
        weak,
        name="Sceptic",
        beliefs=weak.beliefs | {"care[early drug]": Belief(family="normal", quantiles=doubt)},
        reason="Few drugs halve or double the odds of readmission.",
    )
    yield "20-adjusted-effect", replace(
        adjusted,
        title="An effect after adjustment",
        notes="These 400 patients are simulated; none is real. The sicker ones got the drug more "
        "often, so unadjusted it seems to do nothing. The odds ratio that made the data is 0.5.",
        priors=(weak, sceptic),
        rivals=(Rival(name="Without diabetes", predictors=("care", "age", "severity")),),
    )  # fmt: skip
    yield "21-a-new-patient", replace(
        predicted,
        title="A new patient's blood pressure",
        notes="These 120 patients are simulated; none is real. What is the chance that a woman of "
        "68 with a BMI of 31 has a systolic pressure above 140?",
        view=replace(predicted.view, page="predict"),
    )  # fmt: skip


if __name__ == "__main__":
    for name, analysis in examples():
        path = Path(__file__).parents[1] / "resources" / "examples" / f"{name}{file.SUFFIX}"
        record = record_json(Result(Regression(analysis)))
        path.write_bytes(file.encode(Project((analysis,)), [record]))
