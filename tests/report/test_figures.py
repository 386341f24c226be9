"""A figure as a file: its size, its colours, and that it draws what the data say."""

import io
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
from PySide6.QtGui import QImage
from reading import extent_of

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.report import panels_of
from bayesdesk.bundled import example_files
from bayesdesk.commands import answered
from bayesdesk.errors import InputError
from bayesdesk.figures.axes import Axis
from bayesdesk.figures.figure import Curve, Figure, Label, Rule
from bayesdesk.figures.shapes import Box, Dots, Polygon, Text
from bayesdesk.output.screen import all_pages
from bayesdesk.report import look
from bayesdesk.report.figures import FigureSize, drawn, figure_file

pytestmark = pytest.mark.usefixtures("application")

NAME = "age<65 & $x$"
RATIO = Axis("Ratio", 0.25, 4, ((0.25, "0.25"), (1, "1"), (2, "2"), (4, "4")), log=True)
HEIGHT = Axis("Height", 0, 1, ((0, "0%"), (0.5, "50%")))
FIGURE = Figure(
    "A test",
    RATIO,
    HEIGHT,
    curves=(
        Curve("prior", np.array([0.25, 4]), np.array([0.1, 0.9])),
        Curve("posterior", np.array([2.0]), np.array([0.5]), dots=True),
    ),
    labels=(Label("prior", NAME, 1, 0.5),),
    rules=(Rule(1, sides=("favours A", "favours B")),),
)


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(-1, 4)[:, :3]


@pytest.mark.parametrize("form", ["png", "tiff"])
@pytest.mark.parametrize("grey", [False, True])
def test_an_image_has_the_size_resolution_and_colours_that_were_chosen(form, grey):
    image = QImage.fromData(figure_file([FIGURE], form, FigureSize(101.6, 50.8, 200, grey)), form)
    assert (image.width(), image.height()) == (800, 400)
    assert round(image.dotsPerMeterX() * 0.0254) == 200
    assert (np.ptp(pixels(image), axis=1).max() == 0) == grey
    assert pixels(image).min() < 60


def test_vector_files_keep_their_size_and_their_text():
    size = FigureSize(127, 76.2, grey=True)
    svg = ElementTree.fromstring(figure_file([FIGURE], "svg", size))
    assert (svg.get("width"), svg.get("height")) == ("360.00pt", "216.00pt")
    assert {NAME, "← favours A", "0.25"} <= {text.text for text in svg.findall(".//{*}text")}
    inks = {each.get(key, "none") for each in svg.iter() for key in ("fill", "stroke")} - {"none"}
    assert all(ink[1:3] == ink[3:5] == ink[5:] for ink in inks)
    (page,) = pypdf.PdfReader(io.BytesIO(figure_file([FIGURE], "pdf", size))).pages
    assert (page.mediabox.width, page.mediabox.height) == (360, 216)
    assert NAME in page.extract_text() and not len(page.images)


def test_an_interval_that_runs_off_the_axis_ends_in_an_arrowhead():
    cut = Curve("posterior", np.array([1.0, 4]), np.full(2, 0.5), arrows=(1,))
    shapes = drawn([Figure("A test", RATIO, HEIGHT, curves=(cut,))], FigureSize()).shapes
    end = next(shape.x for shape in shapes if isinstance(shape, Text) and shape.text == "4")
    (head,) = (shape for shape in shapes if isinstance(shape, Polygon))
    tip, *base = head.x
    assert max(base) < end < tip


def test_a_point_is_drawn_where_the_axes_say():
    shapes = drawn([FIGURE], FigureSize()).shapes
    ticks = {shape.text: shape for shape in shapes if isinstance(shape, Text)}
    (((x,), (y,), *_),) = (shape for shape in shapes if isinstance(shape, Dots))
    assert x == pytest.approx(ticks["2"].x)
    assert x == pytest.approx((ticks["1"].x + ticks["4"].x) / 2)  # the axis is logarithmic
    assert y == pytest.approx(ticks["50%"].y, abs=4)


@pytest.mark.parametrize("size", [FigureSize(10), FigureSize(dpi=5), FigureSize(1000, 1000, 1200)])
def test_an_impossible_size_is_refused(size):
    with pytest.raises(InputError, match="must be from|too many"):
        figure_file([FIGURE], "png", size)


@pytest.mark.parametrize("path", example_files(), ids=lambda path: path.stem)
def test_no_lettering_is_cut_off_or_overlaps_in_one_column_or_two(path):
    result = answered(path)[0]
    pages = all_pages(Scene(result, result.analysis.view)).values()
    panels = [panel for _, make, *_ in pages for panel in panels_of(make())]
    assert panels
    for panel, width in product(panels, (85, 170)):
        drawing = drawn([panel], FigureSize(width))
        words = [each for each in drawing.shapes if isinstance(each, Text) and not each.upwards]
        boxes = [extent_of(each, look.TYPEFACE) for each in words]
        whole = Box(0, 0, drawing.width, drawing.height)
        for index, box in enumerate(boxes):
            assert box.overlap(whole) == pytest.approx(box.width * box.height), words[index]
            assert not any(map(box.overlap, boxes[:index])), words[index]
