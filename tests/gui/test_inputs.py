"""The left column: sentences to type in, which open when she needs them."""

import pytest
from driver import CTRL, Key, example
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from bayesdesk import kinds
from bayesdesk.gui.widgets import basic
from bayesdesk.project.values import Belief, Prior

focused = QApplication.focusWidget


def keys(user, *texts):
    for text in texts:
        QTest.keyClicks(focused(), text)
        user.press(Key.Key_Return)
    user.settle()


def texts(form):
    return [entry.text() for entry in form.entries.values()]


def controls(user):
    return [each for each in basic.in_reading_order(user.desk.inputs) if each.isVisible()]


def scrolls(user):
    user.settle()
    QTest.qWait(10)  # each level of the layout follows the one before
    return bool(user.desk.scrollers[0].verticalScrollBar().maximum())


def test_the_keyboard_alone_leads_through_question_data_and_prior(user):
    user.ask("two_proportions")
    inputs = user.desk.inputs
    assert not inputs.data.sentence.isVisible() and not inputs.prior.sentence.isVisible()
    QTest.keyClicks(focused(), "ECMO")
    for _ in range(20):
        if focused() is not inputs.question.next:
            user.press(Key.Key_Tab)
    user.press(Key.Key_Return)
    assert "ECMO" in inputs.question.asked.text() and not inputs.question.form.isVisible()
    keys(user, "44", "124", "57", "125")
    assert [share.text() for share in inputs.data.sentence.shares.values()] == ["35%", "46%"]
    assert "almost nothing" in inputs.prior.sentence.lead.text()
    assert texts(inputs.prior.sentence.form) == ["95", "", ""]
    keys(user, "0.5", "2")
    assert [each.value for each in user.document.part.belief.quantiles] == [0.5, 2]
    assert user.document.undo_stack.count() == 4  # the analysis, the name, the row and the prior
    assert all(each.accessibleName() for each in controls(user))


@pytest.mark.parametrize(
    ("name", "typed", "read_back"),
    [
        ("proportion", "18 32", "18 of 32"),
        ("rate", "12 340", "12 events in 340 patient-years"),
        ("two_rates", "12 340 20 300", "20 events in 300"),
        ("mean", "10 5.5 2", "in 10 patients (SD 2"),
        ("two_means", "10 5.5 2 12 7 3", "in 12 patients (SD 3"),
        ("effect", "0.75 0.55 1.04", "0.55 to 1.04"),
        ("diagnostic", "45 5 10 90", "45 of 50"),
    ],
)
def test_one_row_is_typed_as_a_sentence(user, name, typed, read_back):
    user.ask(name)
    user.click(user.desk.question.next)
    keys(user, *typed.split())
    assert read_back in user.document.screen.data_in_words
    assert not scrolls(user)
    while user.document.undo_stack.index() > 1:  # an arm may count by itself
        user.menu("Edit", "Undo")
    assert not user.analysis.data and not any(texts(user.desk.inputs.data.sentence))


def test_an_impossible_count_stays_in_the_sentence_and_in_the_table(user):
    user.add(example("ecmo"))
    card, before, place = user.desk.inputs.data, user.document.project, ("control", "events")
    user.type(card.sentence, place, "570")
    assert card.sentence.entries[place].property("invalid") and user.document.project is before
    assert "more events (570)" in card.message.text() and user.cell(0, "control.events") == "570"
    user.press(Key.Key_Z, CTRL)
    assert texts(card.sentence) == ["44", "124", "57", "125"] and not card.message.isVisible()


def test_columns_appear_once_they_are_used_and_more_rows_are_read_back(user):
    user.ask()
    user.enter(0, events="4", n="10")
    table, card = user.desk.data.table, user.desk.inputs.data
    extras = user.column("date"), user.column("missing"), user.column("n", so_far=True)
    assert [table.isColumnHidden(each) for each in extras] == [True, True, True]
    user.document.edit_at("Missing", ("data", 0, "missing"), 3)
    assert [table.isColumnHidden(each) for each in extras] == [True, False, True]
    assert texts(card.sentence) == ["4", "10", "3"]
    user.menu("Data", "Add one patient who")
    user.settle()
    assert card.words.text().startswith("5 of 11") and not card.sentence.isVisible()


def test_each_prior_has_its_own_answer(user):
    analysis = example("converge")
    beliefs = Belief(family="beta", a=1, b=1), Belief(family="beta", a=6, b=1)
    priors = tuple(Prior(name=f"a = {b.a}", beliefs={"proportion": b}) for b in beliefs)
    user.add(replace(analysis, priors=priors, data=(), thresholds={"proportion": (0.5,)}))
    listed = user.desk.prior.list
    assert listed.answers == ("50.0%", "98.4%")  # 1 - 0.5 ** a
    assert listed.item(1).data(Qt.ItemDataRole.AccessibleTextRole) == "a = 6, above 50% 98.4%"


def test_the_list_renames_deletes_and_adds_by_the_keyboard(user):
    user.add(example("converge"))
    user.desk.prior.list.setFocus()
    user.press(Key.Key_F2)
    keys(user, "Gloomy")
    assert [prior.name for prior in user.analysis.priors] == ["Gloomy", "Optimist"]

    def copy_the_prior(dialog):
        for key in (Key.Key_End, Key.Key_Return):
            QTest.keyClick(dialog.sources, key)

    user.expect(copy_the_prior)
    for key in (Key.Key_Down, Key.Key_Delete, Key.Key_Down, Key.Key_Return):
        user.press(key)
    assert [prior.name for prior in user.analysis.priors] == ["Gloomy", "Gloomy copy"]


@pytest.mark.parametrize(
    ("name", "said", "fields"),
    [
        ("uptake", "mean", ["40", "10"]),
        ("three-batches", "Stated as beta (a 9.2, b 13.8)", ["95", "21.4", "60.2"]),
        ("go-on-or-stop", "Oncologist", []),
        ("magnesium", "almost nothing", ["95", "", ""]),
    ],
)
def test_a_belief_is_shown_as_stated_and_looking_changes_nothing(user, name, said, fields):
    user.add(example(name))
    editor, before = user.desk.prior.sentence, user.document.project
    assert any(said in each.text() for each in editor.findChildren(QLabel) if each.isVisible())
    assert texts(editor.form) == fields
    assert len(controls(user)) <= 11 and not scrolls(user)
    for entry in editor.form.entries.values():
        entry.setFocus()
        user.press(Key.Key_Return)
    user.click(editor.more)
    assert not user.desk.question.isVisible() and not scrolls(user)
    user.click(user.desk.prior.done)
    assert user.document.project is before and focused() is editor.more


def test_twelve_priors_fit_however_the_column_is_opened(user):
    analysis = example("ecmo")
    priors = tuple(replace(analysis.priors[2], name=f"Expert {i}") for i in range(12))
    user.add(replace(analysis, priors=priors))
    assert not scrolls(user) and not user.desk.prior.list.verticalScrollBar().maximum()
    assert len(controls(user)) <= 11 and user.desk.question.excerpt.height()
    for link in (user.desk.question.edit, user.desk.prior.sentence.more):
        user.click(link)
        assert not scrolls(user)


@pytest.mark.parametrize("name", kinds.NAMES)
def test_a_source_can_be_typed(user, name):
    user.add(kinds.kind_named(name).new())
    user.type(user.desk.prior.source, ("priors", 0, "source"), "Smith 2020")
    assert user.analysis.priors[0].source == "Smith 2020"


@pytest.mark.parametrize("others", [0, 1])
def test_refused_typing_goes_with_its_analysis(user, others):
    for _ in range(1 + others):
        user.ask("effect")
    user.document.select(0)
    form, row = user.desk.prior.sentence.form, user.desk.inputs.data.sentence
    user.type(form, "low", "0.5")
    user.type(row, "estimate", "x")
    user.menu("Analysis", "Delete Analysis")
    user.ask("effect")
    user.document.select(0)
    assert texts(form) == ["95", "", ""] and not form.message.text()
    assert not any(texts(row)) and not user.desk.data.model.typed()


def test_a_refused_weight_goes_with_its_part(user):
    user.add(example("two-possibilities"))
    parts = user.desk.prior.editor.parts
    user.type(parts.weight, "weight", "150")
    parts.remove.trigger()
    parts.add_point.trigger()
    assert texts(parts.weight) == ["50"] and not parts.weight.message.text()
