"""Present, through the real window."""

from driver import CTRL, Key, example, wait_until
from PySide6.QtGui import QFontInfo

from bayesdesk.gui.presenting import Presenter


def present(user, name):
    user.add(example(name))
    user.menu("View", "Present")
    user.settle()
    return user.window.findChild(Presenter)


def test_it_fills_the_screen_in_large_type_and_escape_leaves(user):
    shown = present(user, "ecmo")
    assert user.window.isFullScreen() and shown.size() == user.window.size()
    assert not user.desk.isVisible() and shown.figure.text() == "91.2%"
    assert QFontInfo(shown.figure.font()).pixelSize() > 36
    user.press(Key.Key_Escape)
    assert not user.window.isFullScreen() and user.desk.isVisible() and not shown.isVisible()
    assert user.window.menuBar().isVisible()


def test_a_prior_is_chosen_and_dragged_and_only_that_is_undone(user):
    shown = present(user, "ecmo")
    user.click(shown.priors[2])
    user.settle()
    assert "Enthusiast" in shown.lead.text() and user.analysis.primary == 1
    user.press(Key.Key_Up)
    user.settle()
    before, middle = user.analysis.priors, shown.plots.first.figure.handles[1].x
    user.drag(middle, 0.7, plot=shown.plots.first)
    assert user.analysis.priors != before and float(shown.figure.text()[:-1]) > 96
    for _ in range(2):  # the second would take the analysis away
        user.press(Key.Key_Z, CTRL)
    assert user.analysis.priors == before


def test_the_arrows_go_through_the_main_pages_to_the_timeline_which_plays(user):
    shown, seen = present(user, "batches"), []
    while not seen or not seen[-1].startswith("Timeline"):
        assert len(seen) < 12
        user.press(Key.Key_Right)
        user.settle()
        seen.append(shown.where.text())
    assert seen[0].startswith("Side by side") and not any("Numbers" in each for each in seen)
    assert shown.steps.height() > shown.height() / 2
    user.press(Key.Key_Space)
    wait_until(lambda: "row 1 of 3" in shown.estimate.text())
    user.press(Key.Key_End)
    assert user.analysis.view.moment is None


def test_a_caution_is_shown_to_the_room_and_an_empty_analysis_says_what_it_needs(user):
    assert "ISIS-4" in present(user, "magnesium").caution.text()
    user.press(Key.Key_Escape)
    user.ask("mean")
    user.menu("View", "Present")
    user.press(Key.Key_Right)
    user.settle()
    assert "no estimate before any data" in user.window.findChildren(Presenter)[-1].lead.text()
