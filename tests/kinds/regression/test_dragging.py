"""A drag is followed by reweighting the draws, and leaves no trace once it ends."""

import json

import pytest
from kinds.regression.asking import believing
from msgspec.structs import replace
from simulated import cohort

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.stored import Rival
from bayesdesk.output.json import result_json
from bayesdesk.output.screen import answered, with_page
from bayesdesk.project.values import Belief, View

EFFECT = "care[early drug]"


def with_rival():
    return replace(cohort(), rivals=(Rival(name="Simpler", predictors=("care", "severity")),))


def afresh(analysis):
    return with_page(answered(Scene(Result(Regression(analysis)), analysis.view, hurried=True)))


def held_and_moved(user, by):
    """The slider of the prior's spread, left held down."""
    user.state("parameters")
    slider = [*user.desk.prior.editor.form.sliders.values()][-1]
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setSliderPosition(slider.sliderPosition() + by)
        user.settle()
    return slider


def test_the_window_settles_on_the_fit_that_the_inputs_determine(user):
    user.add(with_rival())
    user.document.look(page="model/table")  # its note gives the effective draws
    user.settle()
    slider = held_and_moved(user, -40)
    during, expected = user.document.screen, afresh(user.analysis)
    assert during.page.note != expected.page.note
    slider.setSliderDown(False)
    user.settle()
    after = user.document.screen
    assert (after.answer.sentence, after.page.note) == (
        expected.answer.sentence,
        expected.page.note,
    )
    assert after.page.table.rows == expected.page.table.rows


def test_a_record_saved_in_the_middle_of_a_drag_is_exact(user, tmp_path):
    user.add(with_rival())
    user.settle()
    slider = held_and_moved(user, -40)
    user.document.save(tmp_path / "during.bayesdesk")
    slider.setSliderDown(False)
    analysis = user.analysis
    user.document.remove_analysis(0)
    user.add(replace(analysis, data=(*analysis.data,)))  # new rows, so nothing is reused
    user.document.save(tmp_path / "afresh.bayesdesk")
    during, fresh = (json.loads(each.read_text()) for each in sorted(tmp_path.glob("*.bayesdesk")))
    assert during == fresh


@pytest.mark.parametrize("name", [EFFECT, "age"])
def test_a_preview_is_close_and_is_forgotten(name):
    start = with_rival()
    moved = believing(start, name, Belief(family="normal", mean=-0.2, sd=0.5))
    first = Result(Regression(start))
    result_json(first)
    during = Result(Regression(moved), first, dragging=True)
    preview, exact = result_json(during), result_json(Result(Regression(moved)))
    [near], [real] = preview["results"], exact["results"]
    assert near["method"]["effective"] != real["method"]["effective"]
    for quantity in (EFFECT, "age", "risk_difference", "average_patient"):
        a, b = (each["posterior"][quantity] for each in (near, real))
        assert a["mean"] == pytest.approx(b["mean"], abs=0.02 * b["sd"])
        assert a["sd"] == pytest.approx(b["sd"], rel=0.02)
    for a, b in zip(near["rivals"]["models"], real["rivals"]["models"], strict=True):
        assert a["elpd"] == pytest.approx(b["elpd"], abs=0.1)

    during.likelihood(EFFECT, 0, during.rows)
    after = Result(Regression(moved), during)
    assert result_json(after) == exact
    alone = [Scene(each, View()).data_alone(0) for each in (after, Result(Regression(moved)))]
    assert alone[0].moments() == alone[1].moments()
