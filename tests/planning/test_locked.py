"""A locked plan: its amendments, its prior, and what it adds to the answer."""

import pytest
from helpers import parsed
from msgspec.structs import replace
from planning.stating import FLAT, arms, counts, lee_and_liu, rule, trial

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.editing import with_entry
from bayesdesk.errors import InputError
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import timeline
from bayesdesk.planning.editing import with_lock, with_plan_entry
from bayesdesk.planning.json import plan_json
from bayesdesk.planning.pages import tab
from bayesdesk.planning.report import board_pages, rules_and_record
from bayesdesk.priors.editing import with_belief
from bayesdesk.priors.locking import with_amendments
from bayesdesk.project import file, paths
from bayesdesk.project.values import Belief, Project, View
from bayesdesk.report.sections.methods import methods_paragraph


def locked(*rows):
    stated = lee_and_liu(*rows, n=45, looks=list(range(10, 45)), futility={"predictive": 0.05})
    analysis = parsed(stated)
    return replace(with_lock(replace(analysis, data=()), 0), data=analysis.data)


def amend(analysis, value, *place):
    kind = kinds.kind_of(analysis)
    return with_amendments(kind, with_plan_entry(kind, ("plan", *place), value))


def scene(analysis, **view):
    return Scene(Result(kinds.kind_of(analysis)), View(**view))


def shown(analysis, key="monitor", **view):
    return tab.page(scene(analysis, **view), f"plan/{key}")


def test_an_amendment_leaves_earlier_looks_as_they_were():
    before = locked(counts(16, 23), counts(0, 5))
    for after in (
        amend(before, 0.5, "futility", "predictive"),
        amend(before, "30; 40", "looks_text"),
        amend(before, 0.8, "success", 0, "above"),
        amend(before, 60, "n"),
    ):
        assert "went on" not in shown(after).text
        assert shown(after).table.rows == shown(before).table.rows
        assert shown(after).table.rows[0][::2] == ("23", "Continue")
        assert board_pages(scene(after))[1].table.rows == board_pages(scene(before))[1].table.rows
        assert "The rule says continue" in shown(after, moment=1).text


def test_an_amendment_rules_the_rows_after_it_and_cannot_hide_a_stop():
    data = locked(counts(12, 23), counts(1, 2)).data
    eased = amend(locked(counts(12, 23)), None, "futility", "by")
    assert "the verdict on these data was: stop for futility" in shown(eased).text
    later = scene(replace(eased, data=data))
    now, looks = board_pages(later)
    assert [row[-1] for row in looks.table.rows] == ["Stop for futility", "Continue"]
    assert "At 23 patients the rule said stop for futility" in now.text


def amend_prior(analysis, **fields):
    belief = Belief(family="beta", **fields)
    kind = kinds.kind_of(analysis)
    return with_amendments(kind, with_belief(kind, ("priors", 0, "beliefs", "proportion"), belief))


def with_rows(analysis, *rows):
    return replace(analysis, data=analysis.data + locked(*rows).data)


def as_json(analysis):
    return plan_json(scene(analysis).result, 0)


def curve(analysis):
    figure = timeline(scene(analysis, timeline_shows="success"), lambda: None).figure
    return figure, next(each.y.tolist() for each in figure.curves if each.role == "posterior")


def test_an_amended_prior_cannot_undo_a_stop():
    before = locked(counts(12, 23))
    after = with_rows(amend_prior(before, a=40, b=10), counts(1, 2))
    [then], [look, today] = as_json(before)["looks"], as_json(after)["looks"]
    assert then["verdict"] == "futility" and look == then | {"amended_since": True}
    assert (today["verdict"], today["amended_since"]) == ("continue", False)
    assert shown(after).table.rows[0][::2] == ("23", "Stop for futility")
    assert "At 23 patients the rule said stop for futility" in shown(after).text
    assert shown(after, moment=1).text == shown(before).text
    assert "said stop for futility" in answer(scene(after, moment=1)).cautions[0]
    first, note = (board_pages(scene(each))[1] for each in (before, after))
    was, now = first.table.rows[0], note.table.rows[0]
    assert (was[3], now[3]) == ("23%", "23.3%")  # the new row gives its column a decimal
    assert now[:3] + now[4:] == was[:3] + was[4:] and "has the prior, criteria" in note.note


def test_the_chance_of_success_is_followed_as_it_was_at_each_row():
    """The prior is amended after the first row, and the plan after the second."""
    first = locked(counts(8, 12))
    second = with_rows(amend_prior(first, a=3, b=6), counts(8, 11))
    third = amend(amend(second, 60, "n"), 0.2, "futility", "predictive")
    third = with_rows(third, counts(4, 5))
    wanted = [as_json(each)["predictive_probability"] for each in (first, second, third)]
    assert [each["predictive_probability"] for each in as_json(third)["history"]] == wanted
    figure, chances = curve(third)
    assert chances == [curve(first)[1][0], *wanted]
    assert [each.value for each in figure.rules] == [12, 23]
    thresholds = [(*each.x, each.y[0]) for each in figure.curves if each.role == "neutral"]
    assert thresholds == [(0, 23, 0.05), (23, 28, 0.2)]


@pytest.mark.parametrize("known_sd", [4, None])
def test_a_changed_known_sd_is_an_amendment(known_sd):
    plan = {"n": 30, "looks": [10], "success": [rule("mean", 0.95, above=0)], "sd": 3}
    plan |= {"efficacy": {"posterior": 0.99}}
    stated = trial("mean", {"mean": FLAT}, plan, {"n": 10, "mean": 1, "sd": 3}, known_sd=1)
    before = with_lock(parsed(stated), 0)
    kind = kinds.kind_of(before)
    after = with_amendments(kind, with_entry(kind, ("known_sd",), known_sd))
    after = file.decode(file.encode(Project((after,))), kinds.TYPES).project.analyses[0]
    assert as_json(after)["looks"][0]["verdict"] == "efficacy"
    assert as_json(after)["now"]["verdict"] == "continue"
    assert "Known SD was: 1." in dict(rules_and_record(scene(after)))["Amendment"]


def test_an_amended_sd_does_not_resize_a_published_differences_earlier_look():
    plan = {"n": 400, "looks": [100], "success": [rule("effect", 0.95, above=0)], "sd": 5}
    stated = trial("effect", {"effect": FLAT}, plan, {"estimate": 1, "se": 1}, measure="difference")
    assert as_json(amend(with_lock(parsed(stated), 0), 7, "sd"))["looks"][0]["n"] == 100


def test_a_spoilt_record_does_not_stop_the_monitor():
    analysis = amend(locked(counts(16, 23), counts(0, 5)), 60, "n")
    spoilt = paths.put(analysis, ("plan_lock", "amendments", 0, "plan", "n"), 0)
    assert "chance of success at 60" in shown(spoilt).text
    place = "priors", 0, "lock", "amendments", 0, "was"
    spoilt = paths.put(amend_prior(analysis, a=2, b=2), place, {"x": Belief(family="?")})
    assert "chance of success at 60" in shown(spoilt).text


def test_a_stop_reaches_the_answer():
    analysis = locked(counts(16, 23), counts(0, 7))
    stop = "At 30 patients, the trial's rule says stop for futility."
    assert answer(scene(analysis)).cautions[0] == stop
    amended = amend(analysis, 0.9, "futility", "predictive")
    assert not any("rule" in each for each in answer(scene(amended, moment=1)).cautions)
    toxicity = {"above": 0.3, "probability": 0.9, "patients": [1, 2, 3, 4, 5, 6]}
    for reason, changes in (
        ("efficacy", {"efficacy": {"predictive": 0.9}}),
        ("toxicity", {"toxicity": toxicity}),
    ):
        analysis = parsed(lee_and_liu(counts(10, 10), looks=[10], **changes))
        assert answer(scene(analysis)).cautions[0].endswith(f"stop for {reason}.")


def test_the_windows_answer_does_not_wait_for_a_large_plan():
    plan = {"n": arms(401, 401), "looks": [600], "futility": {"predictive": 0.1}}
    plan |= {"success": [rule("odds_ratio", 0.975, below=1)]}
    row = arms(counts(150, 300), counts(100, 300))
    waiting = scene(parsed(trial("two_proportions", arms(FLAT, FLAT), plan, row)))
    window = Scene(waiting.result, View(), hurried=True)
    assert "see Monitor" in answer(window).cautions[0]
    assert "stop for futility" in answer(waiting).cautions[0]


def test_another_prior_is_pointed_out_even_if_it_is_locked_too():
    analysis = locked(counts(16, 23))
    analysis = replace(analysis, priors=(*analysis.priors, replace(analysis.priors[0], name="B")))
    warning = "The plan was locked with “Prior”, but is shown here under “B”."
    for key in ("monitor", "success", "errors", "size"):
        assert shown(analysis, key, prior=1).text.startswith(warning)
        assert "locked with" not in shown(analysis, key).text
    assert warning in board_pages(scene(analysis, prior=1))[0].text
    assert not shown(analysis, prior=1).buttons
    assert "locked with" not in shown(paths.put(analysis, ("priors", 0, "name"), "New")).text


def test_a_locked_plan_says_so_and_cannot_be_removed():
    analysis = locked()
    assert not shown(analysis).buttons
    for key in ("success", "stopping", "toxicity"):
        assert "needs a reason" in shown(analysis, key).hint
        assert "amendment" not in shown(replace(analysis, plan_lock=None), key).hint


def test_the_fields_read_as_a_sentence_and_explain_their_syntax():
    labels = [field.label for field in shown(locked(), "success").fields[1:]]
    assert labels == ["Success if over", "that it is", ""]
    with pytest.raises(InputError, match="Type looks as 10; 20; 30"):
        amend(locked(), "every 5", "looks_text")


def test_the_methods_paragraph_states_the_stopping_rule():
    text = methods_paragraph(
        scene(amend(locked(counts(16, 23)), 0.1, "futility", "predictive")), ()
    )
    assert "Interim looks were planned at every size from 10 to 44 patients." in text
    assert "futility at a look if the predictive probability of success is at most 10%." in text
    assert "as amended on" in text
