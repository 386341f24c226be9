"""Her titles, axis names and ranges reach every report, and a figure stands alone."""

from itertools import product

import pptx
import pytest
from helpers import parsed, result_of
from reading import extent_of, lines_of
from showing import journal_club

from bayesdesk.blocks.report import panels_of
from bayesdesk.errors import InputError
from bayesdesk.figures.shapes import Box, Text
from bayesdesk.report import look
from bayesdesk.report.figures import FigureSize, Legend, drawn
from bayesdesk.report.sections.source import Source

pytestmark = pytest.mark.usefixtures("application")

EDIT = {"title": "Deaths at 28 days", "x": {"name": "OR for death", "low": 0.1, "high": 10}}


def source_of(count, **figures):
    return Source(result_of(journal_club(count) | {"figures": figures}), False, lambda: None)


def test_the_summary_and_the_slides_use_her_title_name_and_range(write):
    analysis = journal_club(2) | {"figures": {"update:odds_ratio": EDIT}}
    lines = lines_of(write(analysis, ".html", "--length", "summary"))
    assert {"OR for death", "0.1", "10"} <= set(lines)
    assert any(line.startswith("Figure 1. Deaths at 28 days.") for line in lines)
    shapes = pptx.Presentation(write(analysis, ".pptx")).slides[3].shapes
    described = [text for shape in shapes for text in shape.element.xpath(".//p:cNvPr/@descr")]
    assert described[0].startswith("Deaths at 28 days. Across: OR for death, from 0.1 to 10.")


def test_the_curves_reach_the_ends_of_a_wider_range():
    figure = source_of(2, **{"update:odds_ratio": EDIT}).page("update").figure
    for curve in figure.curves:
        assert curve.x[[0, -1]].tolist() == pytest.approx([0.1, 10], rel=1e-4)


@pytest.mark.parametrize(
    "figures",
    [
        {"update:risk_difference": {"x": {"low": -0.3, "high": 0.3}}},  # of another quantity
        {"update:odds_ratio": {"x": {"low": -1}}},
        {"update:odds_ratio": {"x": {"low": 500}}},  # beyond the other end
    ],
)
def test_a_range_that_does_not_suit_the_figure_is_passed_over(figures):
    usual = source_of(2).page("update").figure.x_axis
    assert source_of(2, **figures).page("update").figure.x_axis == usual


def test_a_file_with_a_range_the_wrong_way_round_is_refused():
    with pytest.raises(InputError, match="less than"):
        parsed(journal_club(2) | {"figures": {"update:odds_ratio": {"x": {"low": 2, "high": 1}}}})


def test_with_twelve_priors_a_title_and_a_key_no_lettering_is_over_another():
    source, legend = source_of(12), Legend("A long title, " * 8, "And a long key. " * 20)
    keys = "update", "compare/forest", "compare/curves", "compare/tipping"
    for key, width in product(keys, (85, 170)):
        drawing = drawn(panels_of(source.page(key)), FigureSize(width), legend)
        words = [each for each in drawing.shapes if isinstance(each, Text) and not each.upwards]
        boxes = [extent_of(each, look.TYPEFACE) for each in words]
        whole = Box(0, 0, drawing.width, drawing.height)
        for index, box in enumerate(boxes):
            assert box.overlap(whole) == pytest.approx(box.width * box.height), words[index]
            assert not any(map(box.overlap, boxes[:index])), (key, width, words[index])
        if key == "compare/curves":
            assert sum(each.text.startswith("— ") for each in words) == 12
