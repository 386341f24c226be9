"""What trips a newcomer: things that move under the mouse, nag, or are cut off."""

from driver import LEFT, Key, example
from msgspec.structs import replace
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from bayesdesk.priors.locking import with_everything_locked
from bayesdesk.project.values import Belief, Prior, View

focused = QApplication.focusWidget


def thresholds(user):
    form = user.desk.question.form
    return [entry for place, entry in form.entries.items() if place[0] == "thresholds"]


def test_a_click_counts_though_it_enters_typing_that_moves_the_button(user):
    user.ask("two_proportions")
    thresholds(user)[0].setFocus()
    QTest.keyClicks(focused(), "5")
    button, window = user.desk.question.next, user.window
    at = button.mapTo(window, button.rect().center())
    QTest.mousePress(window.windowHandle(), LEFT, pos=at)
    user.settle()
    QTest.qWait(20)
    assert not button.rect().contains(button.mapFrom(window, at))
    QTest.mouseRelease(window.windowHandle(), LEFT, pos=at)
    assert user.desk.inputs.data.sentence.isAncestorOf(focused())


def test_tab_reaches_the_field_for_a_further_threshold(user):
    user.ask("two_proportions")
    thresholds(user)[0].setFocus()
    for text in ("2", "5"):
        QTest.keyClicks(focused(), text)
        user.press(Key.Key_Tab)
    assert user.analysis.thresholds == {"risk_difference": (-0.02, -0.05)}
    assert user.analysis.level == 0.95


def test_tab_asks_once_why_something_locked_is_changed(user):
    user.add(with_everything_locked(example("ecmo")))
    user.type(user.desk.question.form, thresholds(user)[0].field.place, "0.5", enter=False)
    asked = []

    def refuse(dialog):
        QTest.qWaitForWindowActive(dialog)
        asked.append(dialog)
        dialog.reject()

    user.expect(refuse, refuse)
    user.press(Key.Key_Tab)
    assert len(asked) == 1


def test_typing_replaces_a_figure_that_was_clicked_and_goes_on_after_one_entered(user):
    user.ask()
    level, window = user.desk.question.form.entries["level",], user.window
    QTest.mouseClick(window.windowHandle(), LEFT, pos=level.mapTo(window, level.rect().center()))
    QTest.qWait(10)
    QTest.keyClicks(focused(), "90")
    user.press(Key.Key_Return)
    assert user.analysis.level == 0.9
    user.type(user.desk.question.form, thresholds(user)[0].field.place, "4")
    QTest.keyClicks(focused(), "0")
    assert focused().text() == "40"


def test_the_rest_of_a_row_is_asked_for_only_once_she_leaves_it(user):
    user.ask()
    user.click(user.desk.question.next)
    card = user.desk.inputs.data
    QTest.keyClicks(focused(), "18")
    user.press(Key.Key_Tab)
    assert card.how.isVisible() and not card.message.isVisible()
    user.desk.prior.list.setFocus()
    assert card.message.isVisible() and "Out of" in card.message.text()


def test_a_table_in_the_place_of_the_plot_says_how_to_get_back(user):
    user.add(example("magnesium"))
    user.open_table()
    assert user.desk.pages.isHidden() and not user.desk.inputs.data.bring_in.isVisible()
    assert user.desk.data.done.text() == "Back to the plot"
    user.click(user.desk.data.done)
    assert user.desk.pages.isVisible() and user.desk.data.isHidden()


def test_the_timelines_label_is_whole_and_clear_of_its_plot(user):
    user.add(example("ecmo"))
    user.document.look(quantity="risk_difference", page="")
    user.settle()
    QTest.qWait(20)
    timeline = user.desk.timeline
    assert timeline.follows.isVisible() and "difference" in timeline.follows.text()
    assert timeline.follows.geometry().right() < timeline.plot.parentWidget().x()


def test_a_field_goes_to_a_further_line_with_the_word_that_names_it(user):
    belief = Belief(family="normal", mean=0, sd=0.1)
    prior = Prior(
        name="Sceptic", beliefs={"risk_difference": belief, "control": Belief(family="uniform")}
    )
    user.add(replace(example("ecmo"), priors=(prior,), view=View(quantity="risk_difference")))
    QTest.qWait(20)
    form = user.desk.prior.sentence.form
    [word] = [
        each for each in form.findChildren(QLabel) if each.text() == "SD" and each.isVisible()
    ]
    field = list(form.entries.values())[-1].geometry()
    assert field.top() <= word.geometry().center().y() <= field.bottom()


def test_a_tab_is_named_for_her_outcome_until_she_gives_a_title(user):
    user.ask()
    user.type(user.desk.question.form, "outcome", "uptake")
    assert user.window.tabs.bar.tabText(0) == "Uptake"
    user.document.edit_at("Rename Analysis", ("title",), "Audit")
    assert user.window.tabs.bar.tabText(0) == "Audit"
