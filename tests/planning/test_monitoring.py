"""What is said of a trial in progress, and of plans that are wrong or cannot work."""

import pytest
from helpers import beta, mixture, parsed, point, result_of
from planning.stating import (
    FLAT,
    arms,
    counts,
    gamma,
    lee_and_liu,
    normal,
    page,
    plan_of,
    rule,
    trial,
)
from pytest import approx

from bayesdesk.errors import InputError
from bayesdesk.planning.editing import read_looks
from bayesdesk.project.paths import spell

FUTILITY = {"futility": {"predictive": 0.1}}


def said(*rows, **changes):
    return page(lee_and_liu(*rows, **FUTILITY | changes), "monitor").text


def test_at_a_look():
    assert said(counts(16, 23), looks=[23]) == (
        "16 of 23 patients responded (70%). There is a 57% chance of success at 40. "
        "The rule says continue; it would stop at 13 or fewer."
    )
    assert "says stop for futility; it stops at 13 or fewer" in said(counts(13, 23), looks=[23])


def test_between_looks_no_rule_applies():
    text = said(counts(7, 10), counts(0, 9), looks=[10, 23])
    assert "The next look is at 23 patients, where it would stop at 13 or fewer" in text
    assert "rule says" not in text


def test_a_batch_that_passes_a_look_is_judged_at_its_real_size():
    text = said(counts(16, 23), looks=[20])
    assert "it would stop at 13 or fewer. This is the look that was due at 20 patients" in text


def test_pending_outcomes_are_still_to_come():
    found = plan_of(lee_and_liu(counts(16, 23, missing=9), looks=[30], **FUTILITY))
    assert found["predictive_probability"] == approx(0.5655589, abs=1e-7)
    assert (found["now"]["pending"], found["now"]["verdict"]) == (9, None)
    assert "more than the planned 40" in said(counts(16, 23, missing=18))


def test_a_stop_that_was_not_obeyed_is_pointed_out():
    rows = counts(3, 10), counts(13, 13)
    assert "At 10 patients the rule said stop for futility, but" in said(*rows, looks=[10, 23])
    looks = plan_of(lee_and_liu(*rows, looks=[10, 23], **FUTILITY))["looks"]
    assert [(each["n"], each["verdict"]) for each in looks] == [(10, "futility"), (23, "continue")]


def test_the_end():
    assert "complete, and meets its criteria" in said(counts(28, 40))
    assert "complete, and does not meet its criteria" in said(counts(27, 40))
    assert "Success at 40 is now certain" in said(counts(28, 35))
    assert "Success at 40 is now impossible" in said(counts(7, 20))


def test_data_beyond_the_size_are_explained():
    rows = counts(28, 40), counts(0, 5)
    text = said(*rows)
    assert "The data go beyond the planned 40 patients" in text
    assert "At 40 patients the rule ended with success" in text
    found = plan_of(lee_and_liu(*rows))
    assert found["predictive_probability"] is None and found["now"]["beyond_size"]


def test_toxicity_stops_a_trial_that_is_going_well():
    toxicity = {"above": 0.3, "probability": 0.9, "patients": [1, 2, 4, 7, 9, 15]}
    assert "says stop for toxicity" in said(counts(9, 10), looks=[10], toxicity=toxicity)
    toxicity["patients"].remove(9)
    assert "says continue" in said(counts(9, 10), looks=[10], toxicity=toxicity)


@pytest.mark.parametrize(
    "analysis",
    [
        lee_and_liu(n=1),
        lee_and_liu(
            success=[rule("proportion", 0.9, above=0.6), rule("proportion", 0.9, below=0.5)]
        ),
        trial(
            "mean",
            {"mean": normal(0, 1, upper=0.5)},
            {"n": 50, "success": [rule("mean", 0.9, above=1)]},
            known_sd=1,
        ),
        trial("rate", {"rate": gamma(1, 1)}, {"n": 2, "success": [rule("rate", 0.9, below=0.1)]}),
    ],
)
def test_a_plan_that_can_never_succeed_is_explained(analysis):
    found = plan_of(analysis)
    assert not found["can_succeed"] and found["boundaries"][-1]["success"] is None
    assert found["predictive_probability"] == 0
    for key in ("monitor", "success", "stopping", "errors"):
        assert "can never succeed" in page(analysis, key).text


def two_means(beliefs, **changes):
    plan = {"n": arms(20, 20), "success": [rule("difference", 0.9, above=0)]} | changes
    return trial("two_means", beliefs, plan, known_sd=1)


@pytest.mark.parametrize(
    ("analysis", "reason"),
    [
        (
            trial(
                "mean",
                {"mean": FLAT, "sd": point(1)},
                {"n": 9, "success": [rule("mean", 0.9, above=0)]},
            ),
            "Give the SD",
        ),
        (two_means(arms(FLAT, FLAT), n=arms(20, 0)), "no controls in the trial"),
        (two_means(arms(FLAT, normal(0, 1)), looks=[10, 20]), "one look at most"),
        (two_means(arms(FLAT, mixture(normal(0, 1, weight=1), normal(0, 9, weight=1)))), "neither"),
        (
            trial(
                "rate", {"rate": gamma(1, 1)}, {"n": 1e6, "success": [rule("rate", 0.9, below=0.1)]}
            ),
            "more than 3,000 events",
        ),
    ],
)
def test_a_plan_that_cannot_be_computed_says_why_and_keeps_its_fields(analysis, reason):
    assert reason in plan_of(analysis)["problem"]
    found = page(analysis, "success")
    assert reason in found.text and found.fields


@pytest.mark.parametrize(
    ("changes", "place", "message"),
    [
        ({"n": 0}, "plan.n", "more than 0"),
        ({"n": 40.5}, "plan.n", "whole number"),
        ({"n": 10**9}, "plan.n", "at most 2,000"),
        ({"n": arms(5, 5)}, "plan.n", "one number"),
        ({"looks": [20, 10]}, "plan.looks", "rising order"),
        ({"looks": [40]}, "plan.looks", "before the final 40"),
        ({"success": []}, "plan.success", "from 1 to 5"),
        ({"success": [rule("proportion", 0.9)]}, "plan.success[0]", "“above” or “below”"),
        (
            {"success": [rule("proportion", 90, above=0.6)]},
            "plan.success[0].probability",
            "between",
        ),
        ({"success": [rule("proportion", 0.9, above=1)]}, "plan.success[0].above", "very end"),
        ({"success": [rule("mean", 0.9, above=0.6)]}, "plan.success[0].quantity", "proportion"),
        ({"futility": {}}, "plan.futility", "needs"),
        (
            {"futility": {"predictive": 0.9}, "efficacy": {"predictive": 0.5}},
            "plan.futility.predictive",
            "below",
        ),
        ({"truths": [0.5, 80]}, "plan.truths[1]", "100%"),
        (
            {"toxicity": {"above": 0.3, "probability": 0.9, "patients": [2, 2]}},
            "plan.toxicity.patients",
            "once",
        ),
    ],
)
def test_a_wrong_plan_is_refused_at_its_place(changes, place, message):
    with pytest.raises(InputError, match=message) as refusal:
        result_of(lee_and_liu(**changes))
    assert spell(refusal.value.place) == place


def test_a_prior_of_two_exact_values():
    """Each further response multiplies the odds by 2, and each failure divides them by 2."""
    belief = mixture(point(1 / 3, weight=1), point(2 / 3, weight=1))
    plan = {"n": 4, "success": [rule("proportion", 0.9, above=0.5)]}
    found = plan_of(trial("proportion", {"proportion": belief}, plan, counts(2, 2)))
    assert found["predictive_probability"] == approx(0.8 * 4 / 9 + 0.2 / 9)


def test_results_that_the_prior_finds_absurd_still_get_their_verdict():
    """Under this prior, 900 of 1,000 has a probability far below the smallest float."""
    plan = {"n": 2000, "looks": [1000], "success": [rule("proportion", 0.9, above=0.0255)]}
    plan |= {"efficacy": {"predictive": 0.99}, "truths": [0.9]}
    found = plan_of(trial("proportion", {"proportion": beta(200, 20000)}, plan, counts(900, 1000)))
    assert (found["predictive_probability"], found["now"]["verdict"]) == (1, "efficacy")
    assert found["operating"][0]["expected_n"] == approx(1000)


@pytest.mark.parametrize(
    ("text", "looks"),
    [
        ("10, 20, 30", (10, 20, 30)),
        ("20; 5-8", (5, 6, 7, 8, 20)),
        ("3 to 5, 9", (3, 4, 5, 9)),
        ("", ()),
        ("2.5", (2.5,)),
    ],
)
def test_looks_are_read_as_they_are_written(text, looks):
    assert read_looks(text) == looks
    assert read_looks(parsed(lee_and_liu(looks=looks)).plan.looks_text) == looks
