"""From the start page to slides, as a new user would, with every click counted."""

import pptx
from driver import Key, choose_file
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox


def to_slides(user, path):
    """Returns the clicks. She goes from a field to the next one with Tab."""
    clicks, form, priors = [], user.desk.question.form, user.desk.prior.list

    def click(widget, at=None):
        clicks.append(widget)
        user.click(widget, at)

    def type_in(*texts):
        for text in texts:
            QTest.keyClicks(QApplication.focusWidget(), text)
            user.press(Key.Key_Tab)
            user.settle()

    def add_the_panel(dialog):
        QTest.keyClicks(dialog.focusWidget(), "10")
        click(dialog.add)

    def choose_slides(dialog):
        click(dialog.products.buttons["slides"])
        click(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))

    click(user.window.start.questions["two_proportions"])
    user.settle()
    type_in("Drug", "placebo", "death", "died")
    clicks += ["to open the list", "to choose from it"]
    user.pick(form.choices["event_is",], "bad")
    user.window.activateWindow()  # offscreen, a list that closes does not give the keyboard back
    for index, text in enumerate(("2", "5")):
        click(form.entries["thresholds", "risk_difference", index])
        user.type(form, ("thresholds", "risk_difference", index), text)
    click(user.desk.question.next)
    user.settle()
    type_in("74", "212", "92", "212")
    user.expect(add_the_panel)
    click(priors.viewport(), priors.visualItemRect(priors.item(1)).center())
    user.settle()
    user.expect(choose_slides, choose_file(path))
    clicks += ["Report", "Save, in the file dialog"]
    user.menu("File", "Export Report")
    return clicks


def test_one_trial_reaches_slides_with_nine_priors_in_under_fifteen_clicks(user, tmp_path):
    assert len(to_slides(user, tmp_path / "club")) < 15
    slides = pptx.Presentation(tmp_path / "club.pptx").slides
    (table,) = (shape.table for slide in slides for shape in slide.shapes if shape.has_table)
    headings, *rows = ([cell.text for cell in row.cells] for row in table.rows)
    assert sum("sceptic" in row[0] or "mist" in row[0] for row in rows) == 9
    assert [heading.split("\v")[0] for heading in headings[3:]] == [
        "Any benefit",
        "At least 2 fewer per 100",
        "At least 5 fewer per 100",
        "Number needed to treat",
    ]
    assert "Drug, 74 of 212 died" in slides[0].placeholders[1].text
