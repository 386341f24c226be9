"""A first sitting, from the start page to a reopened file."""

import json

import pytest
from driver import CTRL, LEFT, Key, User, choose_file, example, wait_until
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

Button = QMessageBox.StandardButton
BATCHES = "".join(f"Ward {i}\t{10 + (i * 7) % 5}\t{44 - (i * 5) % 7}\n" for i in range(1, 34))


@pytest.fixture
def uptake(user):
    user.ask("proportion")
    user.type(user.desk.question.form, "outcome", "uptake")
    user.type(user.desk.question.form, ("thresholds", "proportion", 0), "50")
    user.state("range", low="20", high="60")
    user.enter(0, events="18", n="32")
    return user


def test_the_answer_comes_in_a_sentence(uptake):
    assert uptake.sentence == (
        "Uptake is about 49%. There is a 95% probability that it lies between 36% and 63%, "
        "and a 46% probability that it is above 50%."
    )
    assert "18 of 32 patients had the event (56%)" in uptake.detail
    assert uptake.desk.prior.editor.implied.text().endswith(
        "21 patients, and supplies 40% of the answer."
    )
    assert uptake.analysis.priors[0].name == "My prior"  # no longer "Flat"


def test_dragging_the_prior_moves_everything_and_is_one_undo(uptake):
    before = uptake.sentence
    uptake.drag(0.6, 0.4)
    assert uptake.desk.prior.editor.form.entries[("high",)].text() == "40"
    assert uptake.sentence.startswith("Uptake is about 37%")
    assert uptake.desk.timeline.plot.figure.curves[0].y[-1] == pytest.approx(0.37, abs=0.005)
    uptake.press(Key.Key_Z, CTRL)
    assert uptake.sentence == before
    uptake.menu("Edit", "Redo")
    assert uptake.sentence.startswith("Uptake is about 37%")


def test_a_handle_stops_at_the_other_handle(uptake):
    uptake.drag(0.6, 0.05)
    low, high = (quantile.value for quantile in uptake.document.part.belief.quantiles)
    assert low == 0.2 < high < 0.3


def test_dragging_the_threshold_and_hovering(uptake):
    uptake.drag(0.5, 0.4, height=0.6)
    assert uptake.sentence.endswith("a 92% probability that it is above 40%.")
    plot = uptake.desk.pages.plot
    QTest.mouseMove(plot.viewport(), plot.pixel(0.5, 0.6).toPoint())
    assert plot.read_out == "After the data: 54% below 50%, 46% above"


def test_scrubbing_shows_that_moment_everywhere(uptake):
    first = uptake.sentence
    uptake.paste(BATCHES)
    assert len(uptake.analysis.data) == 34
    last, slider = uptake.sentence, uptake.desk.timeline.slider
    QTest.keyClick(slider, Key.Key_Home)
    QTest.keyClick(slider, Key.Key_Right)
    assert uptake.sentence == first
    after_first = next(c for c in uptake.desk.pages.plot.figure.curves if c.role == "posterior")
    QTest.keyClick(slider, Key.Key_Right)
    assert "row 2 of 34 (Ward 1)" in (uptake.settle() or uptake.desk.answer.moment.text())
    as_prior = next(c for c in uptake.desk.pages.plot.figure.curves if c.role == "prior")
    assert as_prior.x[as_prior.y.argmax()] == pytest.approx(
        after_first.x[after_first.y.argmax()], abs=0.003
    )
    timeline = uptake.desk.timeline.plot
    QTest.mouseClick(timeline.viewport(), LEFT, pos=timeline.pixel(32, 0.4).toPoint())
    assert uptake.sentence == first
    uptake.click(uptake.desk.answer.back)
    assert uptake.sentence == last


def test_playing_visits_each_step_and_ends_at_all_the_data(user):
    user.add(example("converge"))
    seen = []
    user.document.changed.connect(lambda: seen.append(user.analysis.view.moment))
    user.menu("View", "Play")
    wait_until(lambda: len(seen) == 4)
    assert seen == [0, 1, 2, None]


def test_saved_work_reopens_as_she_left_it(uptake, tmp_path):
    uptake.paste(BATCHES)
    uptake.menu("Data", "Add one patient who")
    uptake.menu("Edit", "Undo")
    uptake.open_page("Predict")
    QTest.keyClick(uptake.desk.timeline.slider, Key.Key_PageDown)
    uptake.type(uptake.desk.prior.source, ("priors", 0, "source"), "Smith 2020", enter=False)
    uptake.expect(choose_file(tmp_path / "Größe & co"))
    uptake.press(Key.Key_S, CTRL)
    path = tmp_path / "Größe & co.bayesdesk"
    wait_until(path.exists)
    project, sentence = uptake.document.project, uptake.sentence
    assert project.analyses[0].priors[0].source == "Smith 2020"  # though she had not pressed Enter
    assert len(json.loads(path.read_bytes())["record"][0]["results"][0]["history"]) == 34
    assert uptake.window.close()

    again = User()
    again.menu("File", "Open Recent", str(path))
    wait_until(lambda: not again.document.is_empty)
    assert (again.document.project, again.sentence) == (project, sentence)
    assert again.document.screen.key == "predict"
    assert not again.window.isWindowModified()
    again.leave()


def test_closing_asks_about_unsaved_work(uptake):
    uptake.expect(Button.Cancel)
    assert not uptake.window.close()
    assert "Save the changes" in uptake.dialogs[0]
    uptake.expect(Button.Discard)
    assert uptake.window.close()


def test_a_bad_file_is_explained_and_the_open_work_is_untouched(uptake, tmp_path):
    uptake.document.save(tmp_path / "good.bayesdesk")
    bad = tmp_path / "bad.bayesdesk"
    bad.write_bytes((tmp_path / "good.bayesdesk").read_bytes().replace(b'"n": 32', b'"n": 3'))
    project = uptake.document.project
    uptake.expect(Button.Ok)
    uptake.window.files.open(bad)
    assert "analyses[0].data[0].events: There are more events" in uptake.dialogs[0]
    assert uptake.document.project is project


@pytest.mark.parametrize("record", ["changed", "nonsense", "whole"])
def test_a_record_that_differs_is_reported_and_the_file_still_opens(
    uptake, tmp_path, qtbot, record
):
    path, sentence = tmp_path / "work.bayesdesk", uptake.sentence
    uptake.document.save(path)
    content = json.loads(path.read_bytes())
    if record == "changed":
        content["record"][0]["results"][0]["history"][0]["proportion"]["median"] += 1e-4
    elif record == "nonsense":
        content["record"] = {"what": [1, None]}
    path.write_text(json.dumps(content))
    with qtbot.waitSignal(uptake.document._worker.record_checked):
        uptake.window.files.open(path)
    assert uptake.sentence == sentence
    assert ("differ from those just computed" in uptake.window.notice.text()) == (record != "whole")
