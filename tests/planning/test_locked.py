"""A locked plan: its amendments, its prior, and what it adds to the answer."""

import pytest
from helpers import parsed
from msgspec.structs import replace
from planning.stating import FLAT, arms, counts, lee_and_liu, rule, trial

from bayesdesk import kinds
from bayesdesk.analyses.planning.editing import with_lock, with_plan_entry
from bayesdesk.analyses.result import Result
from bayesdesk.analyses.scene import Scene
from bayesdesk.errors import InputError
from bayesdesk.presenting.answer import answer
from bayesdesk.presenting.planning import tab
from bayesdesk.presenting.planning.text import board_pages
from bayesdesk.project import paths
from bayesdesk.project.values import View
from bayesdesk.report.methods import methods_paragraph


def locked(*rows):
    stated = lee_and_liu(*rows, n=45, looks=list(range(10, 45)), futility={"predictive": 0.05})
    analysis = parsed(stated)
    return replace(with_lock(replace(analysis, data=()), 0), data=analysis.data)


def amend(analysis, value, *place):
    return with_plan_entry(kinds.kind_of(analysis), ("plan", *place), value)


def scene(analysis, **view):
    return Scene(Result(kinds.kind_of(analysis)), View(**view))


def shown(analysis, key="monitor", **view):
    return tab.page(scene(analysis, **view), f"plan/{key}", None)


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
    assert "its verdict on these data was: stop for futility" in shown(eased).text
    later = scene(replace(eased, data=data))
    now, looks = board_pages(later)
    assert [row[-1] for row in looks.table.rows] == ["Stop for futility", "Continue"]
    assert "At 23 patients the rule said stop for futility" in now.text


def test_a_spoilt_record_does_not_stop_the_monitor():
    analysis = amend(locked(counts(16, 23), counts(0, 5)), 60, "n")
    spoilt = paths.put(analysis, ("plan_lock", "amendments", 0, "plan", "n"), 0)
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
    window = Scene(waiting.result, View(), lambda _: 1 / 0)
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
        assert "recorded as an amendment" in shown(analysis, key).hint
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
