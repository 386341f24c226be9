"""The line under the answer: it says what was assumed, and one step changes that."""

import json

import pytest
from driver import Key, because
from helpers import arms, by_default, parsed, project_text
from PySide6.QtWidgets import QMessageBox

from bayesdesk import kinds
from bayesdesk.project import file

COUNTS = "events", "n"
CENTRES = arms(COUNTS, (120, 400, 35, 100), (4, 100, 24, 400), label="Centre")
BATCHES = arms(COUNTS, (12, 40, 15, 38), (9, 41, 16, 40))
LOCK = {"date": "2026-05-01", "rows": 2}
FLAT = {"family": "uniform"}


def lock(user):
    user.expect(QMessageBox.StandardButton.Ok)
    user.desk.prior.lock.trigger()
    user.settle()


def test_typing_a_second_centre_compares_within_each_and_one_step_undoes_that(user):
    user.ask("two_proportions")
    for row, figures in enumerate([("120", "400", "35", "100"), ("4", "100", "24", "400")]):
        keys = "treatment__events", "treatment__n", "control__events", "control__n"
        user.enter(row, label=f"Hospital {row + 1}", **dict(zip(keys, figures, strict=True)))
    assert "Each hospital is compared within itself" in user.assumed
    within = user.sentence
    assert "3 fewer per 100" in within
    user.take_offer("Add them up")
    assert "13 more per 100" in user.sentence and user.warning
    user.document.undo_stack.undo()
    assert user.sentence == within and not user.warning


def test_a_lock_keeps_the_model_and_a_change_of_it_is_an_amendment(user):
    user.add(parsed(by_default("two_proportions", *BATCHES)))
    lock(user)
    user.enter(2, treatment__events="400", treatment__n="500", control__events="9", control__n="10")
    assert "added up, but they differ" in user.assumed
    user.expect(because("The wards differ"))
    user.take_offer("Compare within each row")
    (amendment,) = user.analysis.priors[0].lock.amendments
    assert (amendment.model["strata"], user.analysis.strata) == ("none", "rows")


@pytest.mark.parametrize("locked, strata", [(False, "auto"), (True, "none")])
def test_a_file_that_says_nothing_of_strata_keeps_its_model_only_if_locked(locked, strata):
    prior = {"beliefs": {"treatment": FLAT, "control": FLAT}, "lock": LOCK if locked else None}
    text = project_text({"kind": "two_proportions", "priors": [prior], "data": CENTRES})
    project = file.decode(text.encode(), kinds.TYPES).project
    assert json.loads(file.encode(project))["analyses"][0]["strata"] == strata


@pytest.mark.parametrize(
    "kind, rows, beliefs, doubt, offer, gained",
    [
        (
            "two_means",
            arms(("n", "mean", "sd"), (15, 118, 58, 120, 98, 20)),
            {"difference": FLAT, "control": FLAT, "sd": {"family": "log_uniform"}},
            "one is 2.9 times the other",
            "Give each its own",
            "sd_control",
        ),
        (
            "rate",
            [{"events": k, "exposure": 1} for k in (0, 1, 30, 2, 0, 14, 1, 0)],
            {"rate": FLAT},
            "the interval is too narrow",
            "Allow for it",
            "dispersion",
        ),
        (
            "two_proportions",
            arms(COUNTS, (0, 300, 12, 60_000)),
            {"treatment": FLAT, "control": FLAT},
            "imaginary events",
            "treats them alike",
            "baseline",
        ),
    ],
)
def test_a_saved_prior_is_kept_and_the_better_model_is_a_click_away(
    user, kind, rows, beliefs, doubt, offer, gained
):
    user.add(parsed({"kind": kind, "priors": [{"beliefs": beliefs}], "data": rows}))
    before = user.sentence
    assert set(user.analysis.priors[0].beliefs) == set(beliefs)
    assert doubt in user.warning
    user.take_offer(offer)
    assert gained in user.analysis.priors[0].beliefs and user.sentence != before
    assert not user.warning


def test_saying_that_it_is_a_case_control_study_leaves_only_the_odds_ratio(user):
    stated = by_default("two_proportions", *BATCHES[:1], thresholds={"risk_difference": [0.05]})
    user.add(parsed(stated))
    user.pick(user.desk.question.form.choices[("sampling",)], "cases and controls")
    assert "The odds ratio is about" in user.sentence and "12 cases and 28 controls" in user.detail
    assert not {"people", "predict", "plan"} & set(user.document.screen.pages)


def test_skewed_stays_can_go_to_medians_and_back(user):
    user.add(parsed(by_default("mean", {"values": [1, 2, 2, 4, 4, 4, 8, 8, 16]}, outcome="stay")))
    means = user.sentence
    user.take_offer("Use medians")
    assert user.sentence.startswith("The median stay is about 4.")
    user.take_offer("Use means")
    assert user.sentence == means


def test_a_prior_about_a_mean_is_never_made_one_about_a_median(user):
    belief = {"mean": {"family": "normal", "mean": 6, "sd": 1}}
    user.add(parsed(by_default("mean", {"values": [1, 2, 4, 16]}, beliefs=belief)))
    before = user.analysis
    assert "Use medians" not in user.assumed
    user.pick(user.desk.question.form.choices[("scale",)], "use medians")
    user.press(Key.Key_Escape)
    assert user.analysis == before


def test_correcting_a_rows_total_forgets_its_patients(user):
    row = {"events": 5, "exposure": 3, "patient_events": [5, 0], "patient_exposures": [1, 2]}
    user.add(parsed(by_default("rate", row)))
    assert "cluster in some patients" in user.assumed
    user.enter(0, events="6")
    assert user.analysis.data[0].patient_events is None and "6 events" in user.detail


def test_the_missing_are_supposed_within_their_own_strata(user):
    rows = [row | {"treatment": row["treatment"] | {"missing": 3}} for row in CENTRES]
    user.add(parsed(by_default("two_proportions", *rows)))
    user.open_page("Missing")
    medians = [row[1] for row in user.document.screen.page.table.rows]
    assert all(median.startswith("−") for median in medians)  # added up, they are about +13
