"""Where the focus starts and goes, and how it shows."""

import pytest
from driver import CTRL, Key, example
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesdesk.gui.widgets import theme

SHIFT = Qt.KeyboardModifier.ShiftModifier
focused = QApplication.focusWidget


def test_typing_in_a_new_analysis_goes_to_its_question(user):
    for count in (1, 2):
        user.ask()
        first = next(iter(user.desk.question.form.entries.values()))
        assert first.hasFocus()
        QTest.keyClicks(focused(), f"uptake {count}")
        user.press(Key.Key_Return)
        assert user.analysis.outcome == f"uptake {count}"
        user.desk.prior.reason.setFocus()


def test_a_project_opened_before_the_window_shows_starts_in_its_question(user):
    user.window.hide()
    user.add(example("three-batches"))
    assert user.window.focusWidget() is user.desk.question.edit


def test_rows_pasted_into_a_new_analysis_go_to_its_table(user):
    user.ask()
    QApplication.clipboard().setText("7\t12\n4\t10\n")
    user.press(Key.Key_V, CTRL)
    assert len(user.analysis.data) == 2 and not user.analysis.outcome
    user.click(user.desk.question.edit)
    QApplication.clipboard().setText("uptake\n")
    user.press(Key.Key_V, CTRL)
    assert "uptake" in focused().text()


def test_a_blank_regression_starts_on_its_import_button(user):
    user.ask("regression")
    assert focused() is user.desk.pages.buttons["Import a table…"]


def test_f6_goes_round_the_panels_and_shift_goes_back(user):
    user.add(example("three-batches"))
    desk = user.desk
    user.open_table()
    first, *panels = *desk.inputs.panels, desk.pages, desk.data, desk.timeline
    assert first.isAncestorOf(focused())
    for panel in [*panels, first]:
        user.press(Key.Key_F6)
        assert panel.isAncestorOf(focused())
    for panel in reversed(panels):
        user.press(Key.Key_F6, SHIFT)
        assert panel.isAncestorOf(focused())


def test_the_table_rings_its_cell_only_while_it_has_the_focus(user):
    user.ask()
    table = user.open_table()
    corner = table.visualRect(table.currentIndex()).topLeft()
    assert table.viewport().grab().toImage().pixelColor(corner) != QColor(theme.colours.accent)
    table.setFocus()
    assert table.viewport().grab().toImage().pixelColor(corner) == QColor(theme.colours.accent)


def test_tab_passes_over_the_running_totals_unless_she_is_among_them(user):
    user.ask()
    user.enter(0, events="4", n="10", missing="1")
    user.menu("Data", "Columns", "So far")
    table, missing = user.desk.data.table, user.column("missing")
    totals = user.column("events", so_far=True)
    for start, key, end in (
        ((0, missing), Key.Key_Tab, (1, 0)),
        ((1, 0), Key.Key_Backtab, (0, missing)),
        ((0, totals), Key.Key_Tab, (0, totals + 1)),
    ):
        table.setCurrentIndex(table.model().index(*start))
        user.press(key)
        assert table.currentIndex() == table.model().index(*end)


def test_the_focus_is_on_the_way_of_stating_that_is_chosen(user):
    user.ask()
    user.reveal(user.desk.prior.editor)
    ways = user.desk.prior.editor.ways.buttons
    next(button for button in ways.values() if button.isChecked()).setFocus()
    form = user.desk.prior.editor.form
    before, first = list(form.entries), focused()
    user.press(Key.Key_Right)
    assert focused() is not first and focused().isChecked() and list(form.entries) != before
    second = focused()
    user.press(Key.Key_Tab)
    assert focused() not in ways.values()
    user.press(Key.Key_Backtab)
    assert focused() is second
    user.add(example("three-batches"))
    user.reveal(user.desk.prior.editor)
    ways = user.desk.prior.editor.ways.buttons
    next(button for button in ways.values() if button.isChecked()).setFocus()
    next(button for button in ways.values() if not button.isChecked()).click()
    assert focused().isChecked()


@pytest.mark.parametrize("page", ["Prior and posterior", "Predict"])
def test_the_focus_stays_in_the_results_when_a_page_goes(user, page):
    user.add(example("adjusted-effect"))
    user.open_page("Each effect")
    user.desk.pages.table.setFocus()
    user.open_page(page)
    assert user.desk.pages.bar.isAncestorOf(focused())


def test_a_menu_button_goes_out_once_the_pointer_is_elsewhere(user):
    user.ask()
    button = user.desk.pages.bar.more
    plain = button.grab().toImage()
    button.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)  # as Qt leaves it after the menu
    QCursor.setPos(user.desk.data.mapToGlobal(user.desk.data.rect().center()))
    assert button.grab().toImage() == plain
