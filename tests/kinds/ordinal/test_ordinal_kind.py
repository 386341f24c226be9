"""The ordinal kind: its symmetries, its words, its levels and its plan."""

import numpy as np
import pytest
from helpers import parsed
from msgspec.structs import replace
from scipy import stats

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.kinds.ordinal.kind import Ordinal
from bayesdesk.output.answer import answer
from bayesdesk.output.json import result_json
from bayesdesk.output.screen import all_pages
from bayesdesk.project.values import View

WEAK = {"family": "log_normal", "mu": 0, "sigma": 2.5}
STROKE = [6, 21, 49, 43, 52, 13, 49], [1, 15, 35, 44, 81, 32, 59]
BOTH_ENDS = [100, 110, 70, 70, 85, 55, 90], [70, 115, 80, 75, 105, 50, 55]


def stated(*tables, belief=WEAK, **more):
    rows = [{"treatment": treated, "control": controls} for treated, controls in tables]
    priors = [{"beliefs": {"odds_ratio": belief}}]
    return parsed({"kind": "ordinal", "priors": priors, "data": rows} | more)


def scene_of(analysis):
    return Scene(Result(kinds.kind_of(analysis)), View())


def test_identical_arms_give_exactly_one_half_on_every_measure():
    scene = scene_of(stated([[20, 5, 2, 1, 1, 0, 1]] * 2))
    for name, neutral in (("odds_ratio", 1), ("good_difference", 0), ("superiority", 0.5)):
        found = scene.about(name).after
        assert found.distribution.tails(np.array([neutral]))[1] == pytest.approx(0.5, abs=1e-12)
        assert found.median == pytest.approx(neutral, abs=1e-9)


@pytest.mark.parametrize(
    ("table", "good"),
    [(STROKE[::-1], 3), ([arm[::-1] for arm in STROKE], 4)],
    ids=["arms", "scale"],
)
def test_exchanging_the_arms_or_reversing_the_scale_mirrors_the_answer(table, good):
    one, other = scene_of(stated(STROKE, good=3)), scene_of(stated(table, good=good))
    assert 1 / np.array(other.after.interval[::-1]) == pytest.approx(one.after.interval, rel=1e-7)
    for name, total in (("good_difference", 0), ("superiority", 1)):
        mirrored = total - np.array(other.about(name).after.interval[::-1])
        assert mirrored == pytest.approx(one.about(name).after.interval, abs=3e-4)


def test_the_answer_gives_the_shift_the_good_outcomes_and_the_chance_of_doing_better():
    said = answer(scene_of(stated(STROKE, scale="rankin")))
    assert "about 1.66 (95% credible interval 1.21 to 2.27)" in said.sentence
    assert "about 10 more reach mRS 0 to 2 (number needed to treat 11)" in said.sentence
    assert said.sentence.endswith("does better than a control is about 58%.")
    assert not said.assumptions[0].doubted


def test_more_recoveries_and_more_deaths_are_in_the_answer_itself():
    scene = scene_of(stated(BOTH_ENDS, scale="rankin"))
    said = answer(scene)
    for text in (said.sentence, said.headline.estimate):
        assert "more were at mRS 0 (no symptoms), 17% against 13%; but also more were" in text
        assert "at mRS 6 (dead), 16% against 10%" in text
    assert said.assumptions[0].doubted and "needed to treat" not in said.sentence
    notes = all_pages(scene)["cuts"].make().figure.line_notes
    assert [note.cells[2][:4] for note in (notes[0], notes[5])] == ["1.43", "0.60"]


def test_one_arm_alone_is_no_comparison():
    scene = scene_of(stated(([9, 0, 0], [])))
    assert scene.after.median == pytest.approx(1)
    assert "counts for control too" in answer(scene).sentence


def test_a_flat_prior_has_no_answer_if_the_arms_are_at_the_two_ends():
    flat = {"family": "log_uniform"}
    assert (
        "improper"
        in scene_of(stated(([5, 0, 0], [0, 0, 5]), belief=flat)).result.problem(0).message
    )
    assert scene_of(stated(([5, 1, 0], [0, 0, 5]), belief=flat)).result.problem(0) is None


def test_rows_that_differ_in_outlook_and_allocation_get_a_caution():
    mild, grave = ([120, 60, 20], [30, 15, 5]), ([5, 15, 30], [20, 60, 120])
    assert "rows are added up" in answer(scene_of(stated(mild, grave))).cautions[0]
    assert not answer(scene_of(stated(mild, mild))).cautions


def test_counts_follow_their_levels():
    kind = Ordinal(stated(([5, 0, 2], [1, 0, 6]), levels=["a", "b", "c"], good=1))

    def treated(place, value):
        check(Ordinal(changed := kind.with_field((place,), value)))
        return changed.data[0].treatment, changed.good

    assert treated("best", "c") == ((2, 0, 5), 2)
    assert treated("levels", ("x", "b", "c")) == ((5, 0, 2), 1)
    assert treated("levels", ("a", "new", "b", "c"))[0] == (5, 0, 0, 2)
    assert treated("levels", ("a", "c"))[0] == (5, 2)
    for place, value in (("levels", ("a", "b")), ("scale", "gose"), ("levels", ("a", "A", "c"))):
        with pytest.raises(InputError):
            treated(place, value)


@pytest.mark.parametrize(
    ("table", "more", "why"),
    [
        (([1, 2], [1, 2, 3]), {"levels": list("abc")}, "3 counts"),
        (([1, -2], [1, 2]), {}, "negative"),
        (([1, 2], [1, 2]), {"good": 2}, "can be good"),
        (([1, 2], [1, 2]), {"scale": "rankin", "levels": ["a", "b"]}, "has the levels"),
    ],
)
def test_bad_input_is_refused(table, more, why):
    with pytest.raises(InputError, match=why):
        check(Ordinal(stated(table, **more)))


def test_a_plan_has_whiteheads_power():
    rule = {"quantity": "odds_ratio", "above": 1, "probability": 0.975}
    plan = {"n": 400, "success": [rule], "truths": [1.7]}
    analysis = stated(belief={"family": "log_uniform"}, scale="rankin", plan=plan)
    [found] = result_json(Result(Ordinal(analysis)))["results"][0]["plan"]["operating"]
    information = 400 * (1 - 7 / 7**3) / 12
    assert found["success"] == pytest.approx(
        stats.norm.cdf(np.log(1.7) * information**0.5 - 1.96), abs=1e-3
    )
    trial = Ordinal(replace(analysis, data=stated(STROKE).data)).trial()
    assert trial.seen(1).treatment == pytest.approx(1.66227, abs=1e-5)
    assert 485 < trial.sizes()[1, 0] < 500


def test_an_empty_level_does_not_hide_that_the_worst_end_is_death():
    table = [40, 50, 20, 20, 20, 0, 50], [20, 35, 40, 45, 35, 0, 25]
    said = answer(scene_of(stated(table, scale="rankin")))
    assert "but also more were at mRS 6 (dead), 25% against 12%" in said.sentence
    assert "at mRS 0 to 2, and 50" in said.data
