"""A seeded random walk over the window's actions, undone to the start and redone to the end."""

import random

import pytest
from driver import example
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QInputDialog, QProgressDialog

from bayesdesk import kinds
from bayesdesk.editing import check
from bayesdesk.project import file
from bayesdesk.project.values import View

TEXTS = ["0", "1", "3", "12", "40", "0.5", "1,5", "-2", "", "x <b>&", "2026-03-04", "1e400"]
PASTES = ["7\t12\n4\t10", "outcome\nyes\nno\nNA", "3\t9\t4\t9", "arm,value\ncontrol,1\ndrug,2", "?"]


def entries(menu):
    for action in menu.actions():
        if action.menu():
            yield from entries(action.menu()) if action.isEnabled() else ()
        elif action.isEnabled() and not action.isSeparator():
            yield action


def inputs(project):
    """Looking is not an edit, so it is not undone."""
    return [replace(analysis, view=View()) for analysis in project.analyses]


def take_a_step(user, rng):
    window, table = user.window, user.desk.data.table
    if window.is_starting:
        user.click(rng.choice(list(window.start.questions.values())))
        return
    model = table.model()
    table.setCurrentIndex(model.index(*map(rng.randrange, (model.rowCount(), model.columnCount()))))
    step = rng.choice(["menu", "menu", "menu", "cell", "cell", "field", "paste"])
    if step == "menu":
        menus = {action.text(): action.menu() for action in window.menuBar().actions()}
        menu = menus[rng.choice(["&Analysis", "&Data", "&Data", "&View", "&Edit"])]
        # The theme and the clipboard are no part of the project, and are slow to change.
        actions = [a for a in entries(menu) if not a.text().replace("&", "").startswith(SKIPPED)]
        rng.choice(actions or [window.tabs.next]).trigger()
    elif step == "cell":
        model.setData(table.currentIndex(), rng.choice(TEXTS))
    elif step == "paste":
        user.desk.data.paste_text(rng.choice(PASTES))
    else:
        form = rng.choice([user.desk.question.form, user.desk.prior.editor.form])
        if places := [place for place, entry in form.entries.items() if entry.isVisible()]:
            user.type(form, rng.choice(places), rng.choice(TEXTS))


SKIPPED = ("Follow", "Light", "Dark", "Copy", "Paste", "Import")


def dismiss_dialogs():
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, QInputDialog):
        dialog.setTextValue("Renamed <&>")
        dialog.accept()
    elif getattr(dialog, "analysis", None):
        dialog.accept()
    elif dialog and not isinstance(dialog, QProgressDialog):
        dialog.reject()


@pytest.mark.parametrize("seed", [1, 2])
def test_any_walk_can_be_undone_and_redone(user, seed):
    rng, document, stack = random.Random(seed), user.document, user.document.undo_stack
    document.start(
        file.Contents(file.Project((example("three-batches"), example("ecmo"))), None), None
    )
    start, timer = document.project, QTimer(user.window, interval=5)
    timer.timeout.connect(dismiss_dialogs)
    timer.start()
    for _ in range(120):
        take_a_step(user, rng)
        QApplication.processEvents()
    document.finish_typing.emit()
    user.desk.data.model.restore_drafts({})  # Undo would drop these first
    end, edits = document.project, stack.index()
    assert edits > 15
    for analysis in end.analyses:
        check(kinds.kind_of(analysis))
    assert file.decode(file.encode(end), kinds.TYPES).project == end
    for _ in range(edits):
        user.menu("Edit", "Undo")
    assert inputs(document.project) == inputs(start) and not document.is_modified
    for _ in range(edits):
        user.menu("Edit", "Redo")
    assert inputs(document.project) == inputs(end)
