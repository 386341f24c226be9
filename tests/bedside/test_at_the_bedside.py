"""One patient, in the real window: a work-up of tests, and a trial at her baseline risk."""

import pytest
from driver import LEFT, Key, choose_file, example
from pypdf import PdfReader
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from bayesdesk import kinds


def type_row(user, row, *cells):
    """From the first cell on, with Tab between. An empty text passes over a cell."""
    table = user.desk.pages.side_table
    table.setFocus()
    table.setCurrentIndex(table.model().index(row, 0))
    for text in cells:
        for letter in text:
            QTest.keyClick(QApplication.focusWidget(), letter)
        user.press(Key.Key_Tab)
        user.settle()
    user.press(Key.Key_Escape)


def begin_work_up(user):
    user.ask("diagnostic")
    user.click(user.desk.pages.buttons["I have a patient"])
    user.settle()
    user.type(user.desk.pages.form, "pre_test", "15")
    user.settle()


def test_a_two_test_work_up_from_the_start_page(user, tmp_path):
    begin_work_up(user)
    form = user.desk.pages.form
    type_row(user, 0, "Blood", "92", "60", "", "", "+")
    type_row(user, 1, "Scan", "83", "96")
    assert user.desk.answer.figure.text() == "29%"
    assert "Scan would make it 89% if positive, and 6.7% if negative." in user.sentence
    user.type(form, "test_threshold", "2")
    user.type(form, "treat_threshold", "95")
    assert "Neither result could cross a threshold." in user.sentence
    user.type(form, "treat_threshold", "80")
    assert "Positive crosses your threshold for treating." in user.sentence
    type_row(user, 1, "", "", "", "", "", "positive")
    assert user.desk.answer.figure.text() == "89%"
    assert "above your threshold for treating (80%)" in user.sentence
    assert user.desk.timeline.plot.isVisible()
    steps = [name for _, name in user.desk.timeline.plot.figure.x_axis.ticks]
    assert steps == ["Before testing", "Blood positive", "Scan positive"]

    user.expect(choose_file(tmp_path / "page.pdf"))
    user.click(user.desk.pages.buttons["Page for the patient…"])
    [page] = PdfReader(tmp_path / "page.pdf").pages
    assert "About 89 of them have the condition" in " ".join(page.extract_text().split())
    user.expect(choose_file(tmp_path / "saved.bayesdesk"))
    user.menu("File", "Save")
    user.settle()
    assert kinds.load(tmp_path / "saved.bayesdesk").project.analyses == (user.analysis,)


def test_the_nomogram_is_dragged_and_undone_in_one_step(user):
    user.add(example("work-up"))
    before, plot = user.analysis, user.desk.pages.plot
    QTest.mousePress(plot.viewport(), LEFT, pos=plot.pixel(0, 1.5).toPoint())
    figures = set()
    for height in (1.0, 0.5, 0.0):
        QTest.mouseMove(plot.viewport(), plot.pixel(0, height).toPoint())
        user.settle()
        figures.add((user.desk.answer.figure.text(), user.desk.timeline.plot.read_out))
    QTest.mouseRelease(plot.viewport(), LEFT, pos=plot.pixel(0, 0).toPoint())
    low, high = (each.value for each in user.analysis.pre_test.quantiles)
    assert len(figures) == 3 and low < 0.5 < high and low + high == pytest.approx(1, abs=0.04)
    user.menu("Edit", "Undo")
    assert user.analysis == before


def test_a_first_test_can_be_given_by_its_likelihood_ratios(user):
    begin_work_up(user)
    type_row(user, 0, "Sign", "", "", "17", "0.2", "+")
    assert user.desk.answer.figure.text() == "75%"
    assert [row[0] for row in user.desk.pages.side_table.table.rows] == ["Sign", ""]


def test_a_bad_or_doubtful_figure_is_named(user):
    begin_work_up(user)
    type_row(user, 0, "Blood", "120")
    assert "120% is impossible" in user.desk.pages.message.text()
    type_row(user, 0, "", "0.9", "0.8", "", "", "+")
    user.settle()
    assert "A positive result of “Blood” lowers the probability" in user.warning


def test_repeats_are_a_range_until_she_says_how_alike_they_are(user):
    user.add(example("positive-test"))
    user.open_page("Work-up")
    user.type(user.desk.pages.form, "pre_test", "1 in 1000")
    assert "is 4.5% to 69%." in user.sentence
    user.take_offer("Take repeats as independent")
    assert user.desk.answer.figure.text() == "69%"
    user.type(user.desk.pages.form, "repeats_alike", "50")
    assert "is 25%." in user.sentence  # odds of 1/999 × 47.5^1.5


def test_a_trial_for_my_patient(user):
    user.add(example("ecmo"))
    trial = user.sentence
    user.expect(QMessageBox.StandardButton.Ok)
    user.menu("File", "Page for the Patient")
    assert "Give the patient's baseline risk" in user.dialogs[0]
    user.open_page("My patient")
    pages = user.desk.pages
    user.type(pages.form, "baseline_risk", "30 to 50")
    user.settle()
    assert user.desk.answer.figure.text() == "6 fewer"
    assert [row[0] for row in pages.side_table.table.rows] == [p.name for p in user.analysis.priors]
    untreated, treated = pages.icon_arrays.arrays
    assert [group.count for group in untreated.groups] == [40, 60]
    assert [group.count for group in treated.groups] == [34, 6, 60]
    user.type(user.desk.question.form, ("thresholds", "patient_risk_difference", 0), "5")
    assert "that it is at least 5 fewer per 100 patients" in user.sentence
    user.type(pages.form, "baseline_risk", "")
    assert user.sentence.split(".")[0] == trial.split(".")[0]
    assert "patient_risk_difference" not in user.analysis.thresholds


def test_she_is_shown_a_caution_before_the_patients_page_is_saved(user, tmp_path):
    begin_work_up(user)
    type_row(user, 0, "Blood", "0.9", "60", "", "", "+")
    user.expect(QMessageBox.StandardButton.Ok, choose_file(tmp_path / "page.pdf"))
    user.click(user.desk.pages.buttons["Page for the patient…"])
    assert "90% is typed as 90" in user.dialogs[-1]
    assert "raised a doubt" in PdfReader(tmp_path / "page.pdf").pages[0].extract_text()
