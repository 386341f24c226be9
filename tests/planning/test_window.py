"""Planning and monitoring through the real window, the command line and the report."""

import datetime
import json

import pytest
from driver import because, example, wait_until
from helpers import parsed, project_text
from planning.stating import FLAT, arms, counts, lee_and_liu, rule, trial
from PySide6.QtWidgets import QApplication
from pytest import approx
from reading import text_of

from bayesdesk import kinds
from bayesdesk.analysis.trial import Plannable
from bayesdesk.cli import main
from bayesdesk.planning.editing import with_lock, with_plan_entry
from bayesdesk.priors.locking import with_amendments
from bayesdesk.project import file
from bayesdesk.project.values import Project

SENTENCE = (
    "There is a 57% chance of success at 40. The rule says continue; it would stop at 13 or fewer."
)


def press(user, label):
    user.settle()
    user.click(user.desk.pages.buttons[label])
    user.settle()


def fill(user, text, *place):
    user.settle()
    user.type(user.desk.pages.form, ("plan", *place), text)
    user.settle()


def said(user):
    user.settle()
    return user.desk.pages.text.text()


def test_from_nothing_to_a_locked_plan_and_its_first_amendment(user, tmp_path):
    user.add(parsed(lee_and_liu() | {"plan": None}))
    user.open_page("Plan a trial")
    press(user, "Plan a trial")
    fill(user, "60", "success", 0, "above")
    fill(user, "90", "success", 0, "probability")
    assert "must be 28 or more" in said(user)
    assert "The plan has 1 interim look" in user.document.screen.page.hint
    user.open_page("Stopping")
    fill(user, "10-39", "looks_text")
    fill(user, "10", "futility", "predictive")
    assert ("22–23", "13 or fewer", "–") in user.desk.pages.table.table.rows
    assert "false-positive rate is 10.2%" in said(user)

    user.open_page("Monitor")
    press(user, "Lock plan")
    user.enter(0, events="16", n="23")
    assert SENTENCE in said(user)
    assert "57%" in user.desk.timeline.plot.figure.read_out(23)
    locked = user.analysis
    assert locked.priors[0].lock and locked.plan_lock.rows == 0

    user.open_page("Error rates")
    fill(user, "70; 80", "treated_truths")
    assert not user.analysis.plan_lock.amendments  # a question about the plan is no change to it
    user.open_page("Success")
    user.expect(because("Slow recruitment"))
    fill(user, "50", "n")
    [amendment] = user.analysis.plan_lock.amendments
    assert (amendment.rows, amendment.plan.n, user.analysis.plan.looks[-1]) == (1, 40, 49)
    user.document.save(tmp_path / "trial.bayesdesk")
    assert kinds.load(tmp_path / "trial.bayesdesk").project.analyses == (user.analysis,)
    user.menu("Edit", "Undo")
    assert (user.analysis.plan.n, user.analysis.plan_lock) == (40, locked.plan_lock)


def test_dragging_moves_the_error_rates_and_is_one_step_of_undo(user):
    user.add(example("phase-two"))
    user.open_page("Error rates")
    before, steps = user.desk.pages.side_table.table.rows, user.document.undo_stack.count()
    user.drag(0.8, 0.7, 0.5)
    assert user.analysis.plan.truths == approx((0.7,), abs=0.005)
    assert user.desk.pages.side_table.table.rows[1] != before[1]
    assert user.document.undo_stack.count() == steps + 1
    user.drag(0.6, 0.5, 0.5)
    assert user.analysis.plan.success[0].above == approx(0.5, abs=0.005)


def test_a_bad_entry_stays_at_its_field(user):
    user.add(example("phase-two"))
    user.open_page("Stopping")
    plan = user.analysis.plan
    fill(user, "10; 45", "looks_text")
    assert "before the final 40" in user.desk.pages.form.message.text()
    assert user.analysis.plan == plan


def test_what_a_search_finds_can_be_taken_up(user):
    user.add(example("phase-two"))
    user.open_page("Best thresholds")
    table = user.desk.pages.table
    assert table.horizontalScrollBar().maximum() == 0
    best = [row[2] for row in table.table.rows]
    press(user, "Use the best")
    assert [row[1] for row in table.table.rows] == best
    user.open_page("Sample size")
    press(user, "Use this size")
    assert said(user).startswith(f"{user.analysis.plan.n} patients give")
    assert user.analysis.plan.looks[-1] == user.analysis.plan.n - 1


def test_looking_back_shows_the_rule_as_it_stood(user):
    user.add(example("phase-two"))
    user.document.look(moment=1)
    assert said(user).startswith("7 of 10 patients responded (70%). There is a 55% chance")


def test_long_work_shows_its_progress_and_can_be_cancelled(user):
    beliefs = {"odds_ratio": {"family": "log_normal", "mu": 0, "sigma": 1}, "control": FLAT}
    plan = {"n": arms(8, 8), "success": [rule("odds_ratio", 0.975, below=1)], "sizing": {}}
    plan |= {"truths": [0.25], "control_truth": 0.3}
    user.add(parsed(trial("two_proportions", beliefs, plan, view={"page": "plan/toxicity"})))
    working = user.desk.pages.working
    user.open_page("Sample size", wait=False)
    wait_until(lambda: working.cancel.isVisible() and working.bar.value() > 0)
    user.click(working.cancel)
    assert "You stopped this calculation" in said(user)
    assert user.desk.pages.form.isVisible()
    user.click(working.resume)
    wait_until(working.cancel.isVisible)
    user.document.look(page="update")  # newer work does not wait for it
    wait_until(lambda: user.document.is_settled, seconds=5)
    QApplication.processEvents()
    assert not working.isVisible()


@pytest.mark.parametrize(
    "kind",
    [kind for kind in kinds.all_kinds() if issubclass(kind, Plannable)],
    ids=lambda k: k.name(),
)
def test_every_kind_can_start_a_plan(user, kind):
    user.ask(kind.name())
    user.open_page("Plan a trial")
    press(user, "Plan a trial")
    if kind.name() in ("mean", "two_means"):
        assert "Give the SD between patients" in said(user)
        fill(user, "12", "sd")
    assert "The false-positive rate is" in said(user)
    for title in ("Monitor", "Stopping", "Error rates", "Expected size"):
        user.open_page(title)
        found = user.document.screen.page
        assert (found.figure or found.table) and not found.warns
    user.open_page("Monitor")
    press(user, "Remove plan")
    assert user.analysis.plan is None and "Plan a trial" in user.desk.pages.buttons


def test_a_trial_under_way_is_given_no_look_and_opens_on_its_chance_of_success(user):
    user.add(parsed(lee_and_liu(counts(16, 23)) | {"plan": None}))
    user.open_page("Plan a trial")
    press(user, "Plan a trial")
    assert (user.analysis.plan.looks, user.analysis.plan.futility) == ((), None)
    fill(user, "60", "success", 0, "above")
    fill(user, "90", "success", 0, "probability")
    assert "There is a 57% chance of success at 40. No look is planned" in said(user)
    fill(user, "50", "n")
    assert "chance of success at 50" in said(user)
    assert "Look now" not in user.desk.pages.buttons  # there is no rule to apply


def test_a_look_can_be_taken_now(user):
    user.add(parsed(lee_and_liu(counts(16, 23), looks=[32], futility={"predictive": 0.1})))
    user.open_page("Monitor")
    assert "The first look is at 32" in said(user)
    press(user, "Look now")
    assert SENTENCE in said(user) and user.analysis.plan.looks == (23, 32)
    assert "Look now" not in user.desk.pages.buttons


def test_a_plan_that_counts_harm_as_success_is_pointed_out(user):
    user.ask("two_proportions")
    user.open_page("Plan a trial")
    press(user, "Plan a trial")
    assert "Success here is a lower result" in user.document.screen.page.hint
    user.pick(user.desk.question.form.choices["event_is",], "good")
    for title in ("Success", "Monitor"):
        user.open_page(title)
        assert "which by your Question is the worse side" in said(user)


def test_the_command_line(tmp_path, capsys):
    path = tmp_path / "trial.bayesdesk"
    path.write_text(
        project_text(lee_and_liu(counts(16, 23), looks=[23], futility={"predictive": 0.1}))
    )
    assert main(["run", str(path)]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert SENTENCE in text and "40 (the end) 27 or fewer 28 or more" in text
    assert main(["run", str(path), "--json"]) == 0
    plan = json.loads(capsys.readouterr().out)["analyses"][0]["results"][0]["plan"]
    assert plan["boundaries"][0]["futility"] == 13


@pytest.mark.parametrize("suffix", ["pdf", "docx", "html"])
def test_the_report_has_a_protocol_and_a_dated_page_for_the_board(application, tmp_path, suffix):
    kind = kinds.kind_of(with_lock(example("phase-two"), 0))
    amended = with_amendments(
        kind, with_plan_entry(kind, ("plan", "efficacy", "by"), "predictive"), "Asked for"
    )
    source, report = tmp_path / "trial.bayesdesk", tmp_path / f"trial.{suffix}"
    source.write_bytes(file.encode(Project((amended,))))
    options = "--sections", "protocol,board", "--patient-rows"  # one row has only three
    assert main(["report", str(source), "-o", str(report), *options]) == 0
    text, today = " ".join(text_of(report).split()), datetime.date.today()
    for wanted in (
        "Stop at a look if the predictive probability of success is at most 10%",
        "(reason: “Asked for”). Efficacy was: none",
        "The stopping table",
        "For the monitoring board",
        f"Prepared {today.day} {today:%B %Y}",
        "There is a 57% chance of success at 40",
        "2026-03-16 15 10 71% 43% Continue",
    ):
        assert wanted in text


def test_the_board_is_not_given_the_dates_of_single_patients_unasked(application, tmp_path):
    rows = [counts(1, 1, date=f"2026-03-0{day}") for day in (1, 2, 3)]
    source, report = tmp_path / "trial.bayesdesk", tmp_path / "trial.html"
    source.write_text(project_text(lee_and_liu(*rows, looks=[2])))
    for options in ([], ["--patient-rows"]):
        assert (
            main(["report", str(source), "-o", str(report), "--sections", "board", *options]) == 0
        )
        assert ("2026-03-02" in text_of(report)) == bool(options)


def test_a_stop_is_in_the_answer_of_the_window_and_of_the_report(user, tmp_path):
    stated = lee_and_liu(counts(10, 23), looks=[23], futility={"predictive": 0.1})
    stop = "rule says stop for futility"
    user.add(parsed(stated))
    user.settle()
    assert stop in user.document.screen.answer.cautions[0]
    source, report = tmp_path / "trial.bayesdesk", tmp_path / "trial.html"
    source.write_text(project_text(stated))
    assert main(["report", str(source), "-o", str(report), "--sections", "answer"]) == 0
    assert stop in " ".join(text_of(report).split())
