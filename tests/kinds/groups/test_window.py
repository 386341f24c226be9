"""Several groups in the real window."""

from driver import LEFT, Key, example
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

ALIKE = "priors", 0, "beliefs", "alike", "value"


def shrunken(user):
    return [note.cells[1] for note in user.desk.pages.plot.figure.line_notes]


def test_the_slider_draws_the_groups_apart_and_is_one_step_of_undo(user):
    user.add(example("twelve-wards"))
    user.settle()
    pages, before, at_first = user.desk.pages, user.analysis, shrunken(user)
    assert "With borrowing below 25%, it is convincing that “Birch” is worse" in pages.text.text()
    slider = pages.form.sliders[ALIKE]
    at = QPoint(round(slider.width() * 0.87), slider.height() // 2)
    QTest.mousePress(slider, LEFT, pos=at)
    seen = set()
    for share in (0.7, 0.45, 0.3, -0.1):
        QTest.mouseMove(slider, QPoint(round(slider.width() * share), at.y()))
        user.settle()
        seen.add(shrunken(user)[3])
    QTest.mouseRelease(slider, LEFT, pos=QPoint(0, at.y()))
    assert "“Birch” also reaches" in user.sentence
    assert len(seen) == 4 and user.analysis.priors[0].beliefs["alike"].value == 0
    user.menu("Edit", "Undo")
    user.settle()
    assert (user.analysis, shrunken(user)) == (before, at_first)


def test_the_slider_takes_keys_and_a_number(user):
    user.add(example("six-cancers"))
    user.settle()
    user.type(user.desk.pages.form, ALIKE, "70")
    user.settle()
    QTest.keyClick(user.desk.pages.form.sliders[ALIKE], Key.Key_Left)
    assert user.analysis.priors[0].beliefs["alike"].value == 0.69


def test_a_click_on_a_line_gives_that_groups_own_answer(user):
    user.add(example("twelve-wards"))
    user.settle()
    plot = user.desk.pages.plot
    QTest.mouseClick(plot.viewport(), LEFT, pos=plot.pixel(0.05, -4).toPoint())
    assert user.sentence.startswith("The proportion in Birch is about")


def test_saying_what_the_groups_are_sets_the_prior_and_the_columns(user):
    user.ask("groups")
    choice = user.desk.question.form.choices[("groups_are",)]
    user.pick(choice, "three or more arms")
    assert user.analysis.priors[0].name == "Unrelated"
    user.pick(user.desk.question.form.choices[("groups_are",)], "a trial's subgroups")
    assert user.analysis.measure == "odds_ratio"
    assert "factor" in [column.role for column in user.document.kind.columns()]


def test_a_groups_threshold_follows_its_row(user):
    user.add(replace(example("six-cancers"), thresholds={"group_5": (0.3,), "group_6": (0.2,)}))
    user.document.edit_at("Delete Row", ("data",), user.analysis.data[1:5])
    assert user.analysis.thresholds == {"group_4": (0.3,)}


def test_rows_of_one_name_can_be_added_up(user):
    wards = example("twelve-wards")
    user.add(replace(wards, data=wards.data[:3] + wards.data[:1]))
    user.take_offer("Add up rows of one name")
    assert [row.n for row in user.analysis.data] == [824, 96, 268]
