"""The one layout, in the styles of the window and of paper."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPainter
from reading import extent_of

from bayesdesk.figures import palettes
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.axis_layout import thinned
from bayesdesk.figures.figure import Area, Curve, Figure, IconArray, Label, Mark, People, Rule
from bayesdesk.figures.frame import Style
from bayesdesk.figures.layout import lay_out, side_by_side
from bayesdesk.figures.painter import paint, segments
from bayesdesk.figures.shapes import Box, Clipped, Dots, Polyline, Rectangle, Text
from bayesdesk.gui.widgets import theme
from bayesdesk.language.units import PERCENT
from bayesdesk.report.look import TYPEFACE

AXIS = number_axis("Uptake", 0, 1, PERCENT)
BLANK = Figure("", AXIS, AXIS)
WHOLE = Box(0, 0, 600, 300)


@pytest.fixture(params=["screen", "paper"])
def style(request, application):
    paper = Style(palettes.LIGHT, TYPEFACE, 12, 15.6)
    return theme.figure_style() if request.param == "screen" else paper


def texts(shapes, style):
    """Each level text with its box."""
    found = (each for each in shapes if isinstance(each, Text) and not each.upwards)
    return [(each.text, extent_of(each, style.measurer)) for each in found]


def assert_legible(shapes, style, whole):
    found = texts(shapes, style)
    for text, box in found:
        assert box.overlap(whole) == pytest.approx(box.width * box.height), text
    for (one, box), (other, other_box) in combinations(found, 2):
        assert not box.overlap(other_box), (one, other)


def painted(figure, style):
    layout, image = lay_out(figure, WHOLE, style), QImage(600, 300, QImage.Format.Format_RGB32)
    image.fill(QColor(style.palette["surface"]))
    with QPainter(image) as painter:
        paint(painter, layout.shapes, style.measurer)
    frame = layout.frame
    return lambda x, y: image.pixelColor(int(frame.across(x)), int(frame.down(y))).name()


@pytest.mark.parametrize(("dashes", "inked"), [((), 1), ((4, 2), 3 / 6)])
def test_dashes_follow_the_curve_round_its_corners(dashes, inked):
    x, y = np.array([0.0, 300, 301, 600]), np.array([0.0, 400, 0, 0])
    xs, ys = segments(Polyline(x, y, "#000000", 2, dashes))
    middles = (xs[::2] + xs[1::2]) / 2, (ys[::2] + ys[1::2]) / 2
    assert middles[1] == pytest.approx(np.interp(middles[0], x, y), abs=1e-6)
    length = np.hypot(xs[1::2] - xs[::2], ys[1::2] - ys[::2]).sum()
    assert length / np.hypot(np.diff(x), np.diff(y)).sum() == pytest.approx(inked, abs=0.01)


def test_a_curve_is_painted_along_its_whole_length_in_its_own_ink(style):
    style = style._replace(palette={**style.palette, "sceptic": "#cc00cc"}, size=25)
    x = np.linspace(0, 1, 50)
    colour_at = painted(replace(BLANK, curves=(Curve("posterior", x, x**2, ink="sceptic"),)), style)
    assert {colour_at(at, at**2) for at in np.linspace(0.2, 0.95, 20)} == {"#cc00cc"}
    assert colour_at(0.23, 0.77) == style.palette["surface"]


def test_a_new_kind_of_mark_is_one_class(style):
    class Bar(Mark):
        def clipped(self, frame):
            corners = frame.across(0.2), frame.down(0.5), frame.across(0.4), frame.down(0.0)
            yield Rectangle(Box(*corners), frame.style.palette["data"])

    colour_at = painted(replace(BLANK, more_marks=(Bar(),)), style)
    assert colour_at(0.3, 0.25) == style.palette["data"] != colour_at(0.3, 0.75)


@pytest.mark.parametrize("width", [220, 400, 1000])
def test_the_numbers_along_an_axis_are_where_they_say_and_do_not_touch(style, width):
    whole = Box(0, 0, width, 200)
    frame, shapes, *_ = lay_out(BLANK, whole, style)
    assert_legible(shapes, style, whole)
    below = [(t, box) for t, box in texts(shapes, style) if "%" in t and box.top > frame.box.bottom]
    assert len(below) > 1
    for text, box in below:
        assert text == f"{frame.values_at((box.left + box.right) / 2, 0)[0]:.0%}"


def test_thinning_keeps_the_tick_of_no_effect():
    ticks = [(index / 6, text) for index, text in enumerate(["−3", "−2", "−1", "0", "1", "2", "3"])]
    assert [text for _, text in thinned(ticks, [15] * 7, 60)] == ["−2", "0", "2"]


@pytest.mark.parametrize("width", [380, 600, 1000])
def test_what_each_side_favours_is_written_in_full(style, width):
    rule = Rule(0.5, sides=("favours indomethacin", "favours placebo"))
    figure = replace(BLANK, x_axis=replace(AXIS, label="Odds ratio for rx"), rules=(rule,))
    shapes = lay_out(figure, whole := Box(0, 0, width, 200), style).shapes
    assert {"← favours indomethacin", "favours placebo →"} <= dict(texts(shapes, style)).keys()
    assert_legible(shapes, style, whole)


def test_labels_of_one_point_and_tags_of_one_value_are_all_legible(style):
    labels = tuple(Label("prior", f"Prior {number}", 0.5, 0.9) for number in range(4))
    rules = Rule(0.5, "Null"), Rule(0.51, "Hoped for")
    shapes = lay_out(replace(BLANK, labels=labels, rules=rules), WHOLE, style).shapes
    assert {each.text for each in labels + rules} <= dict(texts(shapes, style)).keys()
    assert_legible(shapes, style, WHOLE)


def test_a_label_steps_aside_for_a_line_and_does_not_flicker_back(style):
    def beside_a_rule_at(x, before=None):
        figure = replace(BLANK, labels=(Label("prior", "Sceptic", 0.5, 0.5),), rules=(Rule(x),))
        layout = lay_out(figure, WHOLE, style, before)
        return layout, dict(texts(layout.shapes, style))["Sceptic"]

    layout, aside = beside_a_rule_at(0.48)
    assert not aside.left < layout.frame.across(0.48) < aside.right
    assert beside_a_rule_at(0.4, layout)[1] == aside != beside_a_rule_at(0.4)[1]


def test_only_the_screen_leaves_out_a_faint_label_that_has_no_room(style):
    labels = tuple(Label("prior", f"P{n}", 0.5, 0.5, faint=n > 0, leeway=0.3) for n in range(10))
    shown = lay_out(replace(BLANK, labels=labels), WHOLE, style).label_places
    assert "P0" in shown and (len(shown) < 10) == style.on_screen


@pytest.mark.parametrize("whole", [Box(0, 0, 1, 1), Box(0, 0, 30, 400), Box(0, 0, 400, 20)])
def test_a_box_with_no_room_and_values_that_are_not_finite_still_lay_out(style, whole):
    x, y = np.array([0, 0.5, np.nan, 1e300]), np.array([np.inf, 0.5, 0.2, 0.1])
    marks = (Area("prior", x, y, 0.9),), (Curve("prior", x, y, dots=True),)
    words = (Label("prior", "Prior", 0.5, 0.5),), (Rule(0.5, "Null", sides=("a", "b")),)
    frame, shapes, *_ = lay_out(Figure("", AXIS, Axis("Up", 0, 1), *marks, *words), whole, style)
    assert frame.box.width > 0 and frame.box.height > 0
    (clipped,) = (each for each in shapes if isinstance(each, Clipped))
    assert np.isfinite([clipped.shapes[-1].x, clipped.shapes[-1].y]).all()


@pytest.mark.parametrize(("columns", "people"), [(10, 100), (50, 1000)])
def test_an_icon_array_has_an_icon_for_each_person_and_one_in_the_legend(style, columns, people):
    groups = People(37, "marked", "Died"), People(people - 37, "faint", "The rest")
    shapes = side_by_side([IconArray("With ECMO", columns, groups)], WHOLE, style)
    heads = [each for each in shapes if isinstance(each, Dots)]
    assert [len(each.x) for each in heads] == [37, 1, people - 37, 1]
    assert_legible(shapes, style, WHOLE)


def test_every_palette_has_the_same_inks():
    assert palettes.LIGHT.keys() == palettes.DARK.keys() == palettes.GREY.keys()


def test_the_layout_needs_no_qt():
    script = "import sys, bayesdesk.figures.layout; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
