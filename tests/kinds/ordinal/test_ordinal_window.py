"""The stacked bars, in the real window."""

import pytest
from driver import LEFT, example
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest


def drag(user, grip, to):
    plot = user.desk.pages.plot
    [handle], frame = (h for h in plot.figure.handles if h.grip == grip), plot.laid_out.frame
    start, stop = (
        QPoint(round(frame.across(x)), round(frame.down(handle.y))) for x in (handle.x, to)
    )
    QTest.mousePress(plot.viewport(), LEFT, pos=start)
    QTest.mouseMove(plot.viewport(), stop)
    QTest.mouseRelease(plot.viewport(), LEFT, pos=stop)
    user.settle()


def good_shares(user):
    return [note.cells[0] for note in user.desk.pages.plot.figure.line_notes if note.cells[0]]


def test_the_cut_and_the_prior_are_dragged_on_the_bars(user):
    user.add(example("27-rankin"))
    before = good_shares(user)
    assert before[:2] == ["32.6%", "19.1%"]  # as published
    drag(user, "good/at", 2 / 7)
    assert user.analysis.good == 2 and "reach mRS 0 or 1" in user.sentence
    user.menu("Edit", "Undo")
    user.settle()
    drag(user, "high", 0.6)
    drag(user, "low", 0.4)
    after = good_shares(user)
    assert after[:2] == before[:2] and after[2] < before[2] and after[3] > before[3]
    assert user.document.part.span() == pytest.approx((8**-0.2, 8**0.2), rel=0.02)


def test_the_link_under_the_answer_opens_each_cut(user):
    user.add(example("27-rankin"))
    user.take_offer("See each cut")
    user.settle()
    assert user.document.screen.title == "Each cut"
