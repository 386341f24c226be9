"""The start page's search, and Find."""

import pytest
from driver import CTRL, Key, example, wait_until
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesdesk import kinds
from bayesdesk.bundled import example_files
from bayesdesk.gui.finding.targets import enabled_actions
from bayesdesk.gui.help.manual_window import ManualWindow

focused = QApplication.focusWidget


def activate(user):
    """With no window manager, nothing does this when a pop-up or dialog closes."""
    QApplication.processEvents()
    user.window.activateWindow()
    wait_until(lambda: focused() is user.window.focusWidget())


def find(user, words):
    """Returns the field, with the words typed."""
    user.settle()
    activate(user)
    user.press(Key.Key_K, CTRL)
    field = QApplication.activePopupWidget().field
    QTest.keyClicks(field, words)
    return field


def go(user, words):
    QTest.keyClick(find(user, words), Key.Key_Return)
    assert QApplication.activePopupWidget() is None
    user.settle()


def test_a_clinicians_words_open_the_question(user):
    for words, name in {
        "t test": "two_means",
        "paired t-test": "mean",
        "sensitivty": "diagnostic",
        "forest plot": "meta_analysis",
        "chi square": "two_proportions",
        "logistic": "regression",
    }.items():
        QTest.keyClicks(focused(), words)
        user.press(Key.Key_Return)
        assert user.document.kind.name() == name and not user.window.is_starting
        user.press(Key.Key_T, CTRL)
        assert focused().text() == ""
    QTest.keyClicks(focused(), "sample size")
    user.press(Key.Key_Down)
    user.press(Key.Key_Return)
    user.settle()
    assert user.document.screen.key == "plan" and user.document.kind.name() == kinds.NAMES[1]


def test_every_question_is_in_sight_and_every_example_can_be_found(user):
    start = user.window.start
    assert set(start.questions) == set(kinds.NAMES)
    assert start.verticalScrollBar().maximum() == start.horizontalScrollBar().maximum() == 0
    user.click(start.all_examples)
    titles = [each.title for each in start.search.matches.targets]
    assert len(titles) == len(example_files())
    for title in [*titles, *(kind.question for kind in kinds.all_kinds())]:
        start.search.setText(title)
        assert start.search.matches.targets[0].title == title


def test_the_keyboard_moves_between_the_search_and_the_questions(user):
    start = user.window.start
    first, second, *_ = start.questions.values()
    user.press(Key.Key_Down)
    assert focused() is first
    user.press(Key.Key_E)
    assert focused().text() == "e" and not first.isVisible()
    user.press(Key.Key_Escape)
    for _ in range(2):
        user.press(Key.Key_Down)
    assert focused() is second
    user.press(Key.Key_Return)
    assert user.document.kind.question == second.accessibleName()


def test_undo_and_pasted_rows_pass_the_search_field_by(user):
    user.ask()
    user.menu("Analysis", "Delete Analysis")
    assert focused() is user.window.start.search
    QApplication.clipboard().setText("events\tn\n7\t12\n")
    seen = []
    user.expect(lambda dialog: (seen.append(type(dialog).__name__), dialog.reject()))
    user.press(Key.Key_V, CTRL)
    assert seen == ["ImportDialog"] and user.window.start.search.text() == ""
    activate(user)
    user.press(Key.Key_Z, CTRL)
    assert not user.document.is_empty


def test_find_goes_to_a_page_prior_quantity_or_command(user):
    user.add(example("ecmo"))
    go(user, "tipping")
    assert user.document.screen.key == "compare/tipping"
    go(user, "pessimist")
    assert user.analysis.priors[user.analysis.view.prior].name == "Pessimist"
    go(user, "odds ratio")
    assert user.analysis.view.quantity == "odds_ratio" and user.document.undo_stack.index() == 1
    priors = len(user.analysis.priors)
    user.expect(lambda dialog: dialog.add.click())
    go(user, "add prior copy")  # its menu is filled only when it opens
    assert len(user.analysis.priors) == priors + 1
    go(user, "undo")
    assert len(user.analysis.priors) == priors


def test_find_has_every_page_and_enabled_command_and_no_other(user):
    user.add(example("three-batches"))
    field = find(user, "")
    listed = {each.title for each in field.matches.targets}
    assert {page.title for page in user.document.screen.pages.values()} <= listed
    assert {path[-1] for path, _ in enabled_actions(user.window.menuBar())} <= listed
    assert "Export Report…" in listed and "Delete Prior" not in listed  # there is only one
    QTest.keyClick(field, Key.Key_Escape)
    assert QApplication.activePopupWidget() is None


@pytest.mark.parametrize(
    ("words", "page"), [("after a crash", "safety.md"), ("LGPL", "installing.md")]
)
def test_find_opens_the_manual_by_a_heading_or_else_by_its_text(user, words, page):
    user.ask()
    go(user, words)
    assert user.window.findChild(ManualWindow).view.page.name == page
