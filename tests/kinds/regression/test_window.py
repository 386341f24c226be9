"""A regression, worked through the real window."""

import math
import re

import numpy as np
import pytest
from driver import LEFT, Key, wait_until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox
from simulated import clinic, cohort, rows_of, ward

from bayesdesk import kinds
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression


def click_cell(user, name, heading):
    user.settle()
    view = user.desk.pages.table
    row = [cells[0] for cells in view.table.rows].index(name)
    index = view.model().index(row, view.table.headings.index(heading))
    view.scrollTo(index)
    user.click(view.viewport(), view.visualRect(index).center())
    QApplication.processEvents()
    return view.indexWidget(index)


def set_cell(user, name, heading, text):
    editor = click_cell(user, name, heading)
    if isinstance(editor, QComboBox):
        user.pick(editor, text)
    else:
        editor.selectAll()
        editor.insert(text)
        QTest.keyClick(editor, Key.Key_Return)
    QApplication.processEvents()
    user.settle()


def show(user, page):
    user.document.look(page=page)
    user.settle()
    return user.document.screen.page


def test_the_model_is_changed_in_its_table_and_undone(user, tmp_path):
    user.add(cohort())
    start = user.analysis.predictors
    assert user.sentence.startswith("Adjusted for age, severity and diabetes, there is")
    assert "early drug reduces readmission" in user.sentence
    assert "The unadjusted odds ratio is" in user.sentence
    treated = [r.y for r in cohort().data if r.x["care"] == "early drug" and r.x["diabetes"]]
    assert re.search(
        rf"in {sum(treated):.0f} of {len(treated)} \S+ with early drug, and", user.detail
    )
    show(user, "model/predictors")
    click_cell(user, "diabetes", "In model")
    assert (
        user.sentence.startswith("Adjusted for age and severity,") and "missing" not in user.detail
    )
    set_cell(user, "age", "Effect per", "5")
    set_cell(user, "severity", "Reference", "severe")
    set_cell(user, "age", "Interacts with", "add severity")
    assert [row[0] for row in show(user, "model/table").table.rows] == [
        "care (early drug v usual care)",
        "age (per 5 years) at severity severe",
        "severity (mild v severe) at age 65",
        "severity (moderate v severe) at age 65",
        "age (per 5 years) × severity (mild v severe)",
        "age (per 5 years) × severity (moderate v severe)",
    ]
    user.pick(user.desk.pages.bar.quantity, "age (per 5 years)")
    assert user.sentence.startswith("Adjusted for care,")
    assert "with higher age, where severity is severe." in user.sentence
    user.document.save(tmp_path / "model.bayesdesk")
    assert kinds.load(tmp_path / "model.bayesdesk").project == user.document.project
    for _ in range(4):
        user.menu("Edit", "Undo")
    assert user.analysis.predictors == start and not user.analysis.interactions


def test_codes_can_be_named(user):
    rows = rows_of(np.arange(12.0) ** 1.5, stage=[1.0, 2.0, 3.0] * 4)
    user.add(editing.with_rows(Regression.new(), rows))
    show(user, "model/predictors")
    set_cell(user, "stage", "Taken as", "categories")
    set_cell(user, "stage", "Unit, or names", "early; late")
    assert "Give 3 names" in user.desk.pages.message.text()
    set_cell(user, "stage", "Unit, or names", "early; middle; late")
    assert "when stage is middle and not early" in user.sentence
    assert "stage[3]" in user.analysis.priors[0].beliefs


def test_a_bad_step_is_refused_at_the_table(user):
    user.add(clinic())
    show(user, "model/predictors")
    set_cell(user, "age", "Effect per", "0")
    assert "must be more than 0" in user.desk.pages.message.text()
    set_cell(user, "BMI", "Taken as", "categories")
    assert "at most 50 can be categories" in user.desk.pages.message.text()
    assert user.analysis.predictors == clinic().predictors


def test_odds_ratios_are_typed_dragged_and_read_as_themselves(user):
    user.add(cohort())
    name = "care[early drug]"
    user.state("range", low="0.5", high="2")
    user.type(user.desk.question.form, ("thresholds", name, 0), "0.8")
    assert [q.value for q in user.document.part.belief.quantiles] == pytest.approx(
        [-math.log(2), math.log(2)]
    )
    assert user.analysis.thresholds[name] == pytest.approx((math.log(0.8),))
    assert "that it is 0.8 or less" in user.sentence
    assert "between 0.50 and 2.0" in user.desk.prior.editor.implied.text()
    ticks = show(user, "update").figure.x_axis.ticks
    assert len(ticks) > 3 and all(math.exp(z) == pytest.approx(float(text)) for z, text in ticks)
    user.drag(math.log(2), math.log(1.5))
    high = user.desk.prior.editor.form.entries[("high",)].text()
    assert float(high) == pytest.approx(1.5, abs=0.02) and len(high) <= 5
    user.state("range", low="-0.7")
    assert "not its log" in user.desk.prior.editor.form.message.text()


def test_a_click_on_the_forest_asks_about_that_effect(user):
    user.add(cohort())
    edits, plot = user.document.undo_stack.index(), user.desk.pages.plot
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.pixel(0.2, -2).toPoint())
    assert "readmission is more likely with higher age" in user.sentence
    assert user.document.part.name == "age" and user.document.undo_stack.index() == edits


def test_a_new_patient_is_kept_apart_from_the_average(user):
    user.add(clinic())
    user.open_page("Predict")
    pages = user.desk.pages
    before = pages.text.text()
    assert (
        "more than 140 mmHg" in before
        and "The average of such patients is known more closely" in before
    )
    user.pick(pages.form.choices[("future", "x", "smoker")], "yes")
    user.type(pages.form, ("future", "x", "age"), "97")
    user.settle()
    assert pages.text.text() != before and "age lies outside the data" in pages.text.text()


def test_a_rival_is_added_ticked_and_averaged(user):
    user.add(cohort())
    show(user, "model/rivals")
    user.click(user.desk.pages.buttons["Add a rival"])
    click_cell(user, "severity", "Rival 1")
    user.settle()
    assert user.analysis.rivals[0].predictors == ("care", "age")
    assert "“Your model” predicts clearly best" in user.desk.pages.text.text()
    assert "Averaged over the rival models, the chance is" in show(user, "predict").text


def test_a_category_is_typed_in_any_case_and_an_unknown_one_refused(user):
    user.add(clinic(20))
    user.enter(0, x__smoker="YES")
    assert user.analysis.data[0].x["smoker"] == "yes"
    user.enter(1, x__smoker="sometimes")
    assert "is not a category of “smoker”: no, yes" in user.desk.data.message.text()
    user.enter(2, x__smoker="")
    assert "1 row with a value missing" in user.detail


def test_a_slow_fit_shows_progress_and_can_be_cancelled(user):
    """So few patients among so many predictors need Markov chains, which take many seconds."""
    random = np.random.default_rng(0)
    rows = rows_of(random.random(30) < 0.5, **{f"x{j}": random.normal(size=30) for j in range(40)})
    user.document.add_analysis(editing.with_rows(Regression.new(), rows, outcome="binary"))
    working = user.desk.pages.working
    wait_until(working.cancel.isVisible)
    assert user.desk.answer.whole.sentence.text() == "Working out the answer…"
    working.cancel.click()
    assert "stopped" in user.sentence and not user.desk.pages.plot.isVisible()
    user.click(working.resume)
    wait_until(working.cancel.isVisible)


def test_the_prior_dialogs_speak_in_odds_ratios(user):
    def design(dialog):
        QTest.keyClicks(dialog.source.hoped, "0.6")

    def study(dialog):
        for key, text in (("low", "0.4"), ("high", "0.9"), ("power", "100")):
            dialog.source.entries[key].selectAll()
            QTest.keyClicks(dialog.source.entries[key], text)

    def default(dialog):
        [item] = dialog.source.list.findItems("The default", Qt.MatchFlag.MatchContains)
        dialog.source.list.setCurrentItem(item)

    user.add(cohort())
    user.add_priors("standard panel", design)
    enthusiast = {p.name: p for p in user.analysis.priors}["Strong optimist"].beliefs[
        "care[early drug]"
    ]
    assert enthusiast.mean == pytest.approx(math.log(0.6), abs=1e-5)
    user.add_priors("earlier study", study, restating=True)
    user.settle()
    assert (
        "Centred on 0.60, with 95% of it between 0.40 and 0.90"
        in user.desk.prior.editor.implied.text()
    )
    user.add_priors("Ready-made", default, restating=True)
    assert user.document.part.belief.sd == 2.5


def test_the_assumed_spread_is_changed_in_one_click_and_undone(user):
    user.add(ward())
    apart = user.sentence, user.detail
    assert "Each group has its own SD" in user.assumed
    user.take_offer("Use one SD")
    assert "sd" in user.analysis.priors[0].beliefs
    assert user.sentence != apart[0] and user.detail != apart[1]
    user.menu("Edit", "Undo")
    assert (user.sentence, user.detail) == apart
