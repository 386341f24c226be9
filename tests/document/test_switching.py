"""No view has one analysis's results together with another's inputs."""

import pytest
from driver import Key, example
from PySide6.QtTest import QTest

from bayesdesk import kinds
from bayesdesk.errors import InputError
from bayesdesk.gui.widgets.form import TextBox
from bayesdesk.gui.widgets.sentence import SentenceForm
from bayesdesk.project import file
from bayesdesk.project.values import Project

WAYS = {
    "select": lambda document: document.select(1),
    "delete": lambda document: document.remove_analysis(0),
    "add": lambda document: document.add_analysis(example("ecmo")),
    "import": lambda document: document.edit("Import", example("ecmo")),
    "undo": lambda document: document.undo_stack.undo(),
    "open": lambda document: document.start(file.Contents(Project((example("ecmo"),)), None), None),
}


@pytest.mark.parametrize("way", WAYS)
def test_the_old_page_goes_with_its_analysis(user, way):
    document, pages = user.document, user.desk.pages
    document.start(
        file.Contents(Project((example("positive-test"), example("ecmo")), 1), None), None
    )
    document.edit_at("Rename", ("title",), "Other")
    document.select(0)
    document.look(page="patient")
    user.settle()
    assert pages.form.isVisible()
    document.look(zoom=True)  # its result arrives after the switch
    seen = []
    document.changed.connect(lambda: seen.append((document.screen, pages.form.isVisible())))
    WAYS[way](document)
    assert seen == [(None, False)]
    keys = []
    document.presented.connect(lambda: keys.append(document.screen.key))
    user.window.resize(1200, 700)  # which draws the page again
    assert "ECMO" in user.sentence and set(keys) == {"update"}


def test_refused_typing_is_not_entered_into_the_next_analysis(user):
    user.add(example("positive-test"))
    user.ask("two_proportions")
    before = user.document.project.analyses
    form = user.desk.prior.findChild(SentenceForm)
    user.type(form, "certainty", "85", enter=False)  # with no range yet
    QTest.keyClick(form.entries[("certainty",)], Key.Key_0)
    QTest.keyClick(form.entries[("certainty",)], Key.Key_Backspace)
    user.document.select(0)
    user.settle()
    assert user.document.project.analyses == before


def test_a_cell_that_is_open_goes_with_its_analysis(user):
    states = []
    user.ask("proportion")
    user.add(example("three-hospitals"))
    table = user.open_table()
    table.setFocus()
    table.setCurrentIndex(table.model().index(2, user.column("control.n")))
    QTest.keyClick(table, Key.Key_F2)
    assert table.state() == table.State.EditingState
    table.model().modelAboutToBeReset.connect(lambda: states.append(table.state()))
    user.document.select(0)
    assert states == [table.State.NoState] and not user.analysis.data


def test_a_blank_analysis_can_take_the_place_of_another_kind(user):
    user.ask("effect")
    blank = kinds.kind_named("diagnostic").new()
    user.document.start(file.Contents(Project((blank,)), None), None)
    user.settle()
    assert user.document.kind.name() == "diagnostic" and user.desk.data.model.is_current


def test_an_entry_for_something_that_has_gone_is_refused(user):
    user.ask()
    with pytest.raises(InputError, match="removed"):
        user.document.edit_at("Change", ("decision", "actions", 0, "name"), "Stop")


def test_a_half_typed_note_is_entered_before_redo_can_leave_its_analysis(user):
    user.ask()
    user.add(example("ecmo"))
    user.menu("Edit", "Undo")
    notes = next(b for b in user.desk.findChildren(TextBox) if b.accessibleName() == "Notes")
    notes.setFocus()
    notes.insertPlainText("Ward 7")
    user.menu("Edit", "Redo")
    assert [each.notes for each in user.document.project.analyses] == ["Ward 7"]
