"""A regression's priors: the defaults, and that a change of model keeps their meaning."""

import numpy as np
import pytest
from kinds.regression.asking import believing, column, found, scene_of
from msgspec.structs import replace
from scipy import stats
from simulated import changed, clinic, cohort

from bayesdesk.errors import InputError
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.stored import PatientRow
from bayesdesk.output.answer import answer
from bayesdesk.project.values import Belief, Quantile


def test_the_default_prior_does_not_depend_on_units():
    first = clinic()
    rows = [
        replace(row, y=row.y / 7.5, x=row.x | {"age": row.x["age"] * 365.25}) for row in first.data
    ]
    second = editing.with_rows(Regression.new(), rows)
    second = changed(
        second,
        ("predictors", 0, "per", 3652.5),
        ("predictors", 0, "reference", 55 * 365.25),
        ("predictors", 1, "reference", 25.0),
    )
    intervals = [found(each)["posterior"]["age"]["interval"] for each in (first, second)]
    assert intervals[0] == pytest.approx(np.multiply(intervals[1], 7.5), rel=1e-6)


def test_her_reason_and_source_outlive_a_change_of_model():
    noted = changed(
        clinic(), ("priors", 0, "reason", "Agreed in May"), ("priors", 0, "source", "Protocol")
    )
    [prior] = changed(noted, ("predictors", 1, "used", False)).priors
    assert (prior.reason, prior.source) == ("Agreed in May", "Protocol")
    assert prior.beliefs == changed(clinic(), ("predictors", 1, "used", False)).priors[0].beliefs


def test_her_belief_and_threshold_follow_a_new_step():
    belief = Belief(
        family="student_t", df=4, quantiles=(Quantile(0.1, -1), Quantile(0.8, 3)), lower=-2
    )
    before = changed(believing(clinic(), "age", belief), ("thresholds", "age", 0, 5.0))
    after = changed(before, ("predictors", 0, "per", 1.0))
    old, new = (found(each) for each in (before, after))
    assert after.thresholds["age"] == (0.5,)
    assert np.multiply(new["prior"]["age"]["interval"], 10) == pytest.approx(
        old["prior"]["age"]["interval"], rel=1e-6
    )
    assert new["posterior"]["age"]["above"] == pytest.approx(
        old["posterior"]["age"]["above"], abs=0.01
    )


def test_her_belief_turns_over_with_the_reference():
    belief = Belief(family="normal", quantiles=(Quantile(0.1, -1), Quantile(0.8, 3)), upper=9)
    before = believing(clinic(), "smoker[yes]", belief)
    after = changed(before, ("predictors", 2, "reference", "yes"))
    low, high = found(before)["prior"]["smoker[yes]"]["interval"]
    assert found(after)["prior"]["smoker[no]"]["interval"] == pytest.approx((-high, -low))


def test_a_belief_that_cannot_follow_stops_the_change():
    own = believing(cohort(), "severity[severe]", Belief(family="normal", mean=1, sd=0.2))
    with pytest.raises(InputError, match="would not mean the same"):
        changed(own, ("predictors", 2, "reference", "moderate"))
    assert (
        "severity[mild]"
        in changed(cohort(), ("predictors", 2, "reference", "moderate")).priors[0].beliefs
    )


@pytest.mark.parametrize("name", ["intercept", "smoker[yes]"])
def test_a_belief_that_holds_at_a_reference_stops_it_moving(name):
    analysis = changed(clinic(), ("predictors", 0, "times", "smoker"))
    own = believing(analysis, name, Belief(family="normal", mean=3, sd=200))
    with pytest.raises(InputError, match="would not mean the same"):
        changed(own, ("predictors", 0, "reference", 70.0))
    assert changed(own, ("predictors", 0, "per", 1.0)).priors[0].beliefs[name].mean == 3


def test_her_intercept_is_not_carried_into_a_model_where_it_means_something_else():
    sure = believing(cohort(), "intercept", Belief(family="normal", mean=-1.7, sd=0.05))
    known = column(sure, "diabetes").astype(bool)
    table = stats.contingency.crosstab(column(sure, "care")[known], column(sure, "")[known]).count
    said = answer(scene_of(sure)).sentence.partition("The unadjusted odds ratio is ")[2]
    crude = 1 / stats.contingency.odds_ratio(table, kind="sample").statistic
    assert float(said.rstrip(".")) == pytest.approx(crude, abs=0.015)
    with pytest.raises(InputError, match="would not mean the same"):
        changed(sure, ("predictors", 1, "used", False))


def test_a_conflict_is_flagged_whichever_effect_is_on_show():
    wrong = believing(clinic(), "BMI", Belief(family="normal", mean=-10, sd=0.5))
    assert "surprise the prior about the difference for BMI" in answer(scene_of(wrong)).cautions[0]
    assert not answer(scene_of(clinic())).cautions


def test_the_default_prior_is_even_handed_with_rare_events():
    rows = [PatientRow(x={"arm": arm}, events=5, n=10_000) for arm in "ab"]
    result = found(editing.with_rows(Regression.new(), rows, outcome="binary"))
    assert result["chances"]["arm[b]"]["lower"] == pytest.approx(0.5, abs=0.015)
