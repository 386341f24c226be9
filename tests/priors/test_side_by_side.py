"""The priors side by side, and each one's colour wherever it is drawn."""

import math

import pytest
from driver import LEFT, example
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from scipy import integrate, stats

from bayesdesk.analysis.result import Result, carry_on
from bayesdesk.analysis.scene import Scene
from bayesdesk.figures import palettes
from bayesdesk.figures.figure import BASELINE
from bayesdesk.figures.layout import lay_out
from bayesdesk.figures.palettes import prior_ink
from bayesdesk.figures.shapes import Box, Text
from bayesdesk.gui.widgets import theme
from bayesdesk.kinds import kind_of
from bayesdesk.output.screen import all_pages, timeline
from bayesdesk.priors.pages.side_by_side import side_by_side_table
from bayesdesk.report.sections.data import timeline_blocks

THRESHOLDS = {"risk_ratio": (0.8,), "risk_difference": (-0.05, 0.02)}


def ecmo(priors=4):
    analysis = example("ecmo")
    more = (
        replace(analysis.priors[1], name=f"Expert {n}", primary=False) for n in range(priors - 4)
    )
    return replace(analysis, priors=(*analysis.priors, *more), thresholds=THRESHOLDS)


def scene_of(analysis):
    return Scene(Result(kind_of(analysis)), analysis.view)


def written(figure, width, height):
    layout = lay_out(figure, Box(0, 0, width, height), theme.figure_style())
    return {shape.text: shape.colour for shape in layout.shapes if isinstance(shape, Text)}


def test_a_flat_priors_row_agrees_with_two_beta_posteriors():
    treated, control = stats.beta(45, 81), stats.beta(58, 69)

    def below(limit):
        return integrate.quad(lambda c: control.pdf(c) * treated.cdf(limit(c)), 0, 1)[0]

    table = side_by_side_table(scene_of(ecmo()))
    _, _, headline, *beyond, needed = table.rows[0]
    expected = [
        below(lambda c: c),
        below(lambda c: 0.8 * c),
        below(lambda c: c - 0.05),
        1 - below(lambda c: c + 0.02),
    ]
    before, after = headline.split(" → ")
    assert float(before.rstrip("%")) == 50
    for cell, p in zip([after, *beyond], expected, strict=True):
        number = cell.rstrip("%")
        assert float(number) == round(100 * p, len(number.partition(".")[2]))
    assert int(needed) == math.ceil(1 / (control.mean() - treated.mean()))
    assert table.headings[4:6] == ("At least 5 fewer per 100", "At least 2 more per 100")


def test_a_number_to_treat_says_when_it_is_for_harm():
    analysis = ecmo()
    row = analysis.data[0]
    swapped = replace(row, treatment=row.control, control=row.treatment)
    table = side_by_side_table(scene_of(replace(analysis, data=(swapped,))))
    assert table.rows[0][-1] == "11 to harm"


def test_grabbing_a_row_chooses_its_prior_and_drags_only_that(user):
    user.add(analysis := ecmo())
    user.open_page("Side by side")
    plot = user.desk.pages.plot
    cells = [note.cells[0] for note in plot.figure.line_notes]
    high = next(h for h in plot.figure.handles if h.ink == prior_ink(2) and h.grip == "high")
    user.drag(high.x, 1.15, height=BASELINE - 2)
    assert user.analysis.view.prior == 2
    assert user.document.part.span()[1] == pytest.approx(1.15, abs=0.02)
    now = [note.cells[0] for note in plot.figure.line_notes]
    assert [row for row in range(4) if now[row] != cells[row]] == [2]
    user.document.undo_stack.undo()
    assert user.analysis.priors == analysis.priors
    user.settle()
    QTest.mouseClick(plot.viewport(), LEFT, pos=QPoint(30, round(plot.pixel(1, -3).y())))
    assert user.analysis.view.prior == 3 and user.analysis.priors == analysis.priors


def test_twelve_priors_fit_and_more_scroll_to_the_chosen_one(user):
    plot = user.desk.pages.plot
    user.add(ecmo(12))
    user.open_page("Side by side")
    assert len(plot.figure.line_notes) == 13 and not plot.unseen
    user.add(ecmo(30))
    user.open_page("Side by side")
    assert plot.unseen.endswith("more below")
    user.document.look(prior=29)
    user.settle()
    assert [note.y for note in plot.figure.line_notes if note.chosen] == [-29]


def test_the_main_plot_shades_the_headline_in_the_chosen_priors_colour(application):
    figure = all_pages(scene_of(example("ecmo")))["update"].make().figure
    found, palette = written(figure, 1000, 400), theme.figure_style().palette
    assert found["After the data"] == found["91.2% benefit"] == palette[prior_ink(1)]
    assert "95% interval 0.66–1.08" in found
    assert max(figure.areas, key=lambda area: area.strength).x.max() == pytest.approx(1)


def test_a_strip_of_timeline_names_its_steps_and_sums_up_many_priors(application):
    few, many = (timeline(scene_of(ecmo(n)), carry_on).figure for n in (4, 12))
    found, palette = written(few, 900, 105), theme.figure_style().palette
    assert {"Before any data", "EOLIA, 2018"} <= found.keys() and "Risk ratio" not in found
    assert found["0.74"] == found["Enthusiast"] == palette[prior_ink(2)]
    assert {"Sceptic", "0.74 to 0.88", "Others"} <= written(many, 900, 105).keys()
    assert {"Expert 7", "Risk ratio"} <= written(many, 900, 450).keys()


def test_a_report_that_lists_no_rows_does_not_name_them_on_its_timeline():
    (picture,) = timeline_blocks(scene_of(example("ecmo")), False, carry_on)
    ticks = [text for panel in picture.panels for _, text in panel.x_axis.ticks]
    assert ticks and all(text.isdigit() for text in ticks)


@pytest.mark.parametrize("palette", [palettes.LIGHT, palettes.DARK])
def test_twelve_inks_differ_and_can_be_read_as_text(palette):
    def luminance(colour):  # as in WCAG 2
        channels = (c / 255 for c in bytes.fromhex(colour[1:]))
        red, green, blue = (
            c / 12.92 if c < 0.04 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    inks = {palette[prior_ink(index)] for index in range(30)}
    assert len(inks) == 12
    for ink in inks:
        dark, light = sorted(map(luminance, (ink, palette["surface"])))
        assert light / dark >= 4.5, ink
