import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QFontMetrics

from bayesdesk.figures.axes import number_axis
from bayesdesk.figures.figure import Curve, Figure, Rule
from bayesdesk.gui.plots import axes as plot_axes
from bayesdesk.gui.plots import marks
from bayesdesk.language.units import PERCENT


@pytest.mark.parametrize(("role", "inked"), [("posterior", 1), ("prior", 3.4 / 6.6)])
def test_dashes_follow_the_curve_round_its_corners(application, role, inked):
    x, y = np.array([0.0, 300, 301, 600]), np.array([0.0, 400, 0, 0])
    xs, ys = marks.segments(x, y, Curve(role, x, y))
    middles = (xs[::2] + xs[1::2]) / 2, (ys[::2] + ys[1::2]) / 2
    assert middles[1] == pytest.approx(np.interp(middles[0], x, y), abs=1e-6)
    length = np.hypot(xs[1::2] - xs[::2], ys[1::2] - ys[::2]).sum()
    assert length / np.hypot(np.diff(x), np.diff(y)).sum() == pytest.approx(inked, abs=0.01)


@pytest.mark.parametrize("width", [220, 400, 1000])
def test_the_numbers_along_an_axis_do_not_touch(application, width):
    axis, metrics = number_axis("Uptake", 0, 1, PERCENT), QFontMetrics(application.font())
    axes = plot_axes.fitted(Figure("", axis, axis), QSize(width, 200), metrics)
    assert all(text == f"{at:.0%}" for at, text in axes.below + axes.left)
    gaps = np.diff([at for at, _ in axes.below]) * axes.box.width()
    assert len(gaps) and gaps.min() > metrics.horizontalAdvance("100%")


@pytest.mark.parametrize("width", [380, 600, 1000])
def test_what_each_side_favours_is_written_in_full(application, width):
    axis, metrics = (
        number_axis("Odds ratio for rx", 0, 1, PERCENT),
        QFontMetrics(application.font()),
    )
    rule = Rule(0.5, sides=("favours indomethacin", "favours placebo"))
    axes = plot_axes.fitted(Figure("", axis, axis, rules=(rule,)), QSize(width, 200), metrics)
    assert axes.sides == ("← favours indomethacin", "favours placebo →")
    assert axes.sides_box.left() >= 0 and axes.sides_box.right() <= width
    assert axes.sides_box.bottom() <= 200
