import datetime

import pytest
from driver import LEFT, Key, because, example
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from bayesdesk.analysis.result import Result

Button = QMessageBox.StandardButton


@pytest.fixture
def editor(user):
    user.ask("proportion")
    return user.desk.prior.editor


def texts(form):
    return [entry.text() for entry in form.entries.values()]


def test_the_ways_of_stating_stay_in_step(user, editor):
    user.state("moments", mean="40", sd="10")
    for way, shown in (
        ("parameters", ["9.2", "13.8"]),
        ("guess", ["40", "23"]),
        ("range", ["95", "21.4", "60.2"]),
    ):
        user.state(way)
        assert texts(editor.form) == shown
    assert user.document.part.belief.sd == 0.1  # looking changes nothing
    user.state("parameters", a="3")
    assert texts(editor.form) == ["3", "13.8"]


def test_an_impossible_entry_stays_at_its_field_with_the_reason(user, editor):
    user.state("moments", mean="40")
    before = user.document.project
    user.state("moments", sd="60")
    entry = editor.form.entries[("sd",)]
    assert (entry.text(), entry.property("invalid")) == ("60", True)
    assert "it must be below 49%" in editor.form.message.text()
    assert user.document.project == before
    user.press(Key.Key_Escape)
    assert not editor.form.message.isVisible()


def test_a_range_can_be_moved_past_itself_one_end_at_a_time(user, editor):
    user.state("range", low="20", high="60")
    user.state("range", low="70,5", high="90 %")
    assert [quantile.value for quantile in user.document.part.belief.quantiles] == [0.705, 0.9]


def test_a_slider_drag_is_one_undo(user, editor):
    user.state("range", low="20", high="60")
    slider, steps = editor.form.sliders[("high",)], user.document.undo_stack.count()
    at = slider.rect().center()
    at.setX(7 + round((slider.width() - 14) * 0.6))
    QTest.mousePress(slider, LEFT, pos=at)
    for _ in range(4):
        at.setX(at.x() + 6)
        QTest.mouseMove(slider, at)
    QTest.mouseRelease(slider, LEFT, pos=at)
    assert 70 < float(texts(editor.form)[2]) < 90
    assert user.document.undo_stack.count() == steps + 1


def test_a_discrete_prior_is_built_by_hand_and_shows_its_arithmetic(user, editor):
    user.pick(editor.shape_form.choices[("family",)], "One exact value")
    user.state("exact", value="90")
    editor.parts.add_point.trigger()
    user.state("exact", value="30")
    user.type(editor.parts.weight, "weight", "80")
    user.enter(0, events="7", n="10")
    user.open_page("Arithmetic")
    assert user.desk.pages.table.table.rows == (
        ("Exactly 90%", "20%", "0.0574", "0.01148", "61.45%"),
        ("Exactly 30%", "80%", "0.009002", "0.007201", "38.55%"),
        ("Total", "100%", "", "0.01868", "100%"),
    )
    editor.parts.remove.trigger()
    assert user.sentence == "The proportion is 90%."


def test_limits_cut_the_prior(user, editor):
    user.type(editor.shape_form, "upper", "20")
    user.enter(0, events="9000", n="10000")
    assert "between 19.992% and 20.000%" in user.sentence


def test_data_that_the_prior_rules_out_are_explained_at_the_prior(user, editor):
    user.pick(editor.shape_form.choices[("family",)], "One exact value")
    user.state("exact", value="0")
    user.enter(0, events="1", n="10")
    assert "rules out the data" in user.sentence
    assert user.desk.prior.problem.isVisible()


def test_quartiles_are_fitted_fed_back_and_kept(user, editor):
    def elicit(dialog):
        QTest.keyClicks(dialog.source.quartiles[0.5], "30")
        assert dialog.problem.text() == "Now give the lower quartile."
        QTest.keyClicks(dialog.source.quartiles[0.25], "45")
        QTest.keyClicks(dialog.source.quartiles[0.75], "35")
        assert "the 25% point (45%) must be below the 50% point (30%)" in dialog.problem.text()
        dialog.source.quartiles[0.25].selectAll()
        QTest.keyClicks(dialog.source.quartiles[0.25], "25")
        assert "5% chance that the proportion is above 43%" in dialog.message.text()
        assert [fit.belief.family for fit in dialog.source.fits] == ["beta", "logit_normal"]

    user.add_priors("Quartiles", elicit, restating=True)
    assert [quantile.value for quantile in user.document.part.belief.quantiles] == [0.25, 0.3, 0.35]


def test_lopsided_quartiles_are_met_by_a_mixture_or_else_the_miss_is_told(user, editor):
    def as_mixture(dialog):
        for p, text in ((0.25, "20"), (0.5, "22"), (0.75, "50")):
            QTest.keyClicks(dialog.source.quartiles[p], text)

    def as_one_curve(dialog):
        assert [dialog.source.quartiles[p].text() for p in (0.25, 0.5, 0.75)] == ["20", "22", "50"]
        dialog.source.families.setCurrentRow(
            [fit.belief.family for fit in dialog.source.fits].index("beta")
        )
        assert "but the curve has" in dialog.message.text()

    user.add_priors("Quartiles", as_mixture, restating=True)
    user.settle()
    before = Result(user.document.kind).priors[0].summary("proportion", 0)
    assert (*before.quartiles, before.median) == pytest.approx((0.2, 0.5, 0.22), abs=1e-3)
    assert "as stated" not in editor.implied.text()
    user.add_priors("Quartiles", as_one_curve, restating=True)
    user.settle()
    assert user.analysis.priors[0].beliefs["proportion"].family == "beta"
    assert "given as 20%, 22% and 50%, but the curve has 14%, 29% and 49%" in editor.implied.text()


def test_chips_are_placed_by_mouse_and_by_keyboard(user, editor):
    def elicit(dialog):
        user.click(dialog.source.methods.buttons["chips"])
        user.click(dialog.source.board, dialog.source.board.cell(2, 3).center().toPoint())
        assert "two more are needed" in dialog.problem.text()
        for key in (Key.Key_Right, Key.Key_7, Key.Key_Right, Key.Key_Up, Key.Key_Up):
            QTest.keyClick(dialog.source.board, key)

    user.add_priors("Quartiles", elicit, restating=True)
    assert user.document.part.belief.chips.counts == (0, 0, 4, 7, 2, 0, 0, 0, 0, 0)


def test_an_earlier_study_is_discounted_and_made_robust(user, editor):
    def study(dialog):
        assert texts(dialog.source) == ["", "", "50"]  # nothing is invented
        QTest.keyClicks(dialog.source.entries["events"], "60")
        QTest.keyClicks(dialog.source.entries["size"], "200")

    user.add_priors("earlier study", study, restating=True)
    user.state("study", power="25")
    assert (user.settle() or editor.implied.text()).endswith("It counts as 52 patients.")
    user.enter(0, events="60", n="200")
    assert "counted twice" in (user.settle() or user.desk.answer.whole.cautions.text())
    user.menu("Edit", "Undo")
    user.add_priors("robust", restating=True)
    user.enter(0, events="45", n="50")
    assert user.sentence.startswith("The proportion is about 89%")  # the vague part took over


def test_another_analysis_becomes_the_prior_and_its_rows_are_not_counted_twice(user):
    user.add(example("01-"))
    user.ask("proportion")
    user.add_priors("Another analysis", restating=True)
    belief = user.document.part.belief
    assert (belief.a, belief.b) == pytest.approx((27.2, 27.8))
    user.enter(0, label="First mailing", events="18", n="32")
    assert "counted twice" in (user.settle() or user.desk.answer.whole.cautions.text())


def test_a_consensus_of_two_experts(user):
    def weigh(dialog):
        user.pick(dialog.source.pool, "Logarithmic")
        dialog.source.weights["Pessimist"].selectAll()
        QTest.keyClicks(dialog.source.weights["Pessimist"], "3")

    user.add(example("converge"))
    user.add_priors("consensus", weigh)
    assert (
        user.analysis.priors[2].reason == "A logarithmic pool of Pessimist (75%), Optimist (25%)."
    )
    assert (user.settle() or user.desk.prior.editor.implied.text()).endswith(
        "counts as 32 patients, and supplies 14% of the answer."
    )


def test_changing_a_locked_prior_is_recorded(user, editor):
    user.state("range", low="20", high="60")
    user.expect(Button.Ok)
    user.desk.prior.lock.trigger()
    assert "not a proof" in user.dialogs[0]
    locked, today = user.analysis.priors[0].beliefs, datetime.date.today()
    user.enter(0, events="18", n="32")
    user.expect(because("A new survey"))
    user.drag(0.6, 0.8)
    assert [each.was for each in user.analysis.priors[0].lock.amendments] == [locked]
    assert user.desk.prior.lock_note.text() == (
        f"Locked on {today}, before any data. Amended on {today}, with 1 row of data entered "
        "(reason: “A new survey”). "
        "When locked it was: Beta, 20% to 60%."
    )
