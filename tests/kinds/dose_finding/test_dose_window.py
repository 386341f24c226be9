"""Dose finding in the window: dragging the curves, the lock, and slow work."""

import pytest
from driver import LEFT, because, example, wait_until
from msgspec.structs import replace
from PySide6.QtTest import QTest

from bayesdesk.priors.locking import record_in_words, with_everything_locked


def drag(user, dose, *risks):
    user.settle()
    plot = user.desk.pages.plot
    first, *rest = (plot.pixel(dose, risk).toPoint() for risk in risks)
    QTest.mousePress(plot.viewport(), LEFT, pos=first)
    for point in rest:
        QTest.mouseMove(plot.viewport(), point)
        user.settle()
    QTest.mouseRelease(plot.viewport(), LEFT, pos=rest[-1])
    user.settle()


def test_from_a_guess_to_a_dragged_curve_and_a_first_cohort(user):
    user.ask("dose_finding")
    user.type(user.desk.question.form, "dose_unit", "mg")
    user.type(user.desk.question.form, "doses", "10; 20; 40; 80")
    form = user.desk.prior.sentence.form
    user.pick(form.choices["priors", 0, "guess"], "40 mg")
    guessed = user.analysis.priors[0].skeleton
    assert guessed[2] == 0.25
    drag(user, 1, guessed[1], 0.6, 0.3)  # it pushes 40 mg up, and lets 80 mg spring back
    assert user.analysis.priors[0].skeleton == (guessed[0], 0.3, 0.305, guessed[3])
    user.menu("Edit", "Undo")
    drag(user, 2, 0.866, 0.5)  # the band
    assert user.analysis.priors[0].beliefs["power"].sigma == pytest.approx(0.354, abs=0.001)
    user.type(form, ("priors", 0, "skeleton"), "5; 20; 10; 40")
    assert "must rise with the dose" in form.message.text()
    user.enter(0, dose="10", events="0", n="3")
    assert "the CRM, BOIN and the 3+3 say go up to 20 mg" in user.sentence
    titles = {page.title for page in user.document.screen.pages.values()}
    assert not titles & {"Tipping point", "Decide", "Worth"}


def test_a_rival_curve_is_added_from_a_guess(user):
    def choose(dialog):
        assert dialog.sources.count() == 2
        dialog.source.list.setCurrentRow(1)
        assert "each dose" in dialog.plots[0].figure.description
        dialog.add.click()

    user.ask("dose_finding")
    user.expect(choose)
    user.menu("Analysis", "Add")
    assert [prior.skeleton.index(0.25) for prior in user.analysis.priors] == [2, 0]


def test_moving_a_locked_skeleton_is_an_amendment_and_moving_a_truth_is_not(user):
    user.add(with_everything_locked(example("which-dose")))
    user.expect(because("New animal data"))
    drag(user, 5, 0.36, 0.5)
    [amendment] = user.analysis.priors[0].lock.amendments
    assert amendment.terms == {"skeleton": example("which-dose").priors[0].skeleton}
    assert "When locked: Skeleton: 2%, 4%, 8%" in " ".join(record_in_words(user.document.kind))
    user.open_page("Behaviour")
    assert "8 mg would be right" in user.desk.pages.text.text()
    drag(user, 2, 0.12, 0.24, 0.4)
    assert user.analysis.truths[0] == (0.02, 0.06, 0.4, 0.4, 0.42, 0.55)
    assert not user.analysis.lock.amendments


def test_a_large_design_shows_progress_can_be_cancelled_and_then_answers(user):
    user.add(replace(example("which-dose"), cohorts=36, cohort_size=1))
    user.document.look(page="behaviour/1")
    wait_until(lambda: user.document.screen.page.progress is not None)
    user.document.cancel_work()
    user.settle()
    assert user.document.screen.page.cancelled and "The designs disagree" in user.sentence
    user.document.resume_work()
    user.settle()
    assert "10,000 trials were simulated" in user.desk.pages.note.text()
    assert "± 0.5" in user.desk.pages.side_table.table.rows[0][1]
