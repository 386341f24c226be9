"""Typing in the data table: what is unfinished stays in sight, and is never lost unasked."""

import pytest
from driver import CTRL, Key
from msgspec.structs import replace
from PySide6.QtCore import QLocale
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication


def counts(user):
    return [(row.events, row.n) for row in user.analysis.data]


def test_a_row_counts_only_once_it_is_complete_and_valid(user):
    user.ask()
    user.enter(0, events="17")
    assert not counts(user) and "Out of" in user.desk.data.message.text()
    user.enter(0, n="12")
    assert not counts(user) and "more events" in user.desk.data.message.text()
    user.enter(0, n="20")
    assert counts(user) == [(17, 20)] and not user.desk.data.model.typed()


def test_running_totals_can_be_typed(user):
    user.ask()
    user.enter(0, so_far=True, events="4", n="10")
    user.enter(1, so_far=True, events="11", n="20")
    assert counts(user) == [(4, 10), (7, 10)]
    user.enter(0, events="5")
    assert user.cell(1, "events", so_far=True) == "12"


def test_a_draft_follows_its_row_and_waits_while_another_analysis_is_shown(user):
    user.ask()
    user.paste("7\t12\n4\t10\n")
    user.enter(1, events="many")
    user.menu("Data", "Move Up")
    assert user.cell(0, "events") == "many"
    user.ask("rate")
    assert list(user.desk.data.model.typed()) == [0]
    user.document.select(0)
    assert user.cell(0, "events") == "many"


def test_one_pasted_column_is_typed_down_from_the_current_cell(user):
    user.ask()
    user.paste("7\t12\n4\t10\n")
    table = user.desk.data.table
    table.setCurrentIndex(table.model().index(0, user.column("n")))
    user.paste("20\n30\n")
    assert counts(user) == [(7, 20), (4, 30)]


def test_a_long_table_keeps_its_totals_right_as_it_is_edited(user):
    user.ask()
    row = replace(user.document.kind.blank_row(), events=1, n=3)
    user.document.edit_at("Fill", ("data",), tuple(replace(row) for _ in range(20_000)))
    user.enter(10_000, n="5")
    assert user.cell(9_999, "n", so_far=True) == "30,000"
    assert user.cell(19_999, "n", so_far=True) == "60,002"
    user.menu("Data", "Leave Out")
    assert user.cell(19_999, "n", so_far=True) == "59,999"
    user.menu("Edit", "Undo")
    assert user.cell(19_999, "n", so_far=True) == "60,002"


def test_delete_empties_a_cell_and_removes_only_a_whole_row(user):
    user.ask()
    user.paste("A\t7\t12\nB\t4\t10\n")
    table = user.desk.data.table
    user.click(table.viewport(), table.visualRect(table.model().index(0, 0)).bottomRight())
    user.press(Key.Key_Delete)
    assert [row.label for row in user.analysis.data] == ["", "B"]
    table.selectRow(0)
    user.press(Key.Key_Delete)
    assert counts(user) == [(4, 10)]


def test_undo_drops_an_unfinished_row_before_anything_else(user):
    user.ask()
    user.enter(0, events="4", n="10")
    user.enter(1, events="3")
    user.press(Key.Key_Z, CTRL)
    assert counts(user) == [(4, 10)] and not user.desk.data.model.drafts
    user.press(Key.Key_Z, CTRL)
    assert not counts(user)


def test_tab_skips_missing_in_an_unfinished_row_and_leaves_at_the_end(user):
    user.ask("two_proportions")
    table = user.desk.data.table
    table.setFocus()
    for text in ("44", "124", "57", "125"):
        for digit in text:
            QTest.keyClicks(QApplication.focusWidget(), digit)
        user.press(Key.Key_Tab)
        QApplication.processEvents()
    [row] = user.analysis.data
    assert (row.treatment.missing, row.control.events, row.control.n) == (0, 57, 125)
    user.press(Key.Key_Escape)
    table.setCurrentIndex(table.model().index(1, table.model().columnCount() - 1))
    table.setFocus()
    user.press(Key.Key_Tab)
    assert not table.hasFocus()


def test_a_long_name_for_an_arm_takes_a_second_line_in_the_headings(user):
    user.ask("two_proportions")
    user.menu("Data", "Columns", "So far")
    header = user.desk.data.table.horizontalHeader()
    for arm, name in (("treatment_name", "A"), ("control_name", "B")):  # short in any font
        user.document.edit_at("Name", (arm,), name)
    user.settle()
    height = header.height()
    user.document.edit_at("Name", ("control_name",), "Placebo suppository")
    user.settle()
    assert header.spans()[-1][2] == ["So far: Placebo", "suppository"] and header.height() > height


@pytest.fixture
def german():
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(QLocale.c())


def test_a_point_before_three_digits_is_a_decimal_only_to_those_who_write_points(user, request):
    user.ask("rate")
    user.enter(0, events="3", exposure="1.125")
    request.getfixturevalue("german")
    user.enter(1, events="4", exposure="12.500")
    assert "could be 12.5 or 12500" in user.desk.data.message.text()
    assert [row.exposure for row in user.analysis.data] == [1.125]
    user.enter(1, exposure=user.cell(0, "exposure"))  # what the window writes, it reads back
    user.enter(2, events="1.200", exposure="0.125")
    assert [row.exposure for row in user.analysis.data] == [1.125, 1.125, 0.125]
    assert user.analysis.data[2].events == 1200


def test_pasted_rows_with_such_a_point_do_not_go_straight_in(user, german):
    user.ask("rate")
    asked = []
    user.expect(lambda dialog: (asked.append(dialog.summary.text()), dialog.reject()))
    user.paste("3\t12.500\n4\t11.250\n")
    assert "or 12500" in asked[0] or "or 11250" in asked[0]
    assert not user.analysis.data
