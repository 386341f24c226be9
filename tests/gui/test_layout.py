"""The window on a small screen: 1366×768 at 125% leaves it about 1093×560."""

import os
import subprocess
import sys

import pytest
from driver import example
from PySide6.QtWidgets import QApplication

from bayesdesk import kinds
from bayesdesk.bundled import example_files


def resized(user, analysis, size):
    user.window.resize(*size)
    user.add(analysis)
    for _ in range(3):  # each level of the layout follows the one before
        QApplication.processEvents()
    return user.desk


@pytest.mark.parametrize("name", ["uptake", "ecmo", "birth-weight", "phase-two"])
def test_the_results_fit_a_small_screen(user, name):
    desk = resized(user, example(name), (1093, 560))
    assert (user.window.width(), user.window.height()) == (1093, 560)
    assert not desk.scrollers[1].verticalScrollBar().maximum()
    assert desk.pages.bar.tabs.width() >= desk.pages.bar.tabs.sizeHint().width()
    assert not user.open_table().horizontalScrollBar().maximum()


@pytest.mark.parametrize("name", kinds.NAMES)
def test_every_kind_has_the_same_five_tabs_and_they_never_move(user, name):
    user.ask(name)
    tabs, pages = user.desk.pages.bar.tabs, user.document.screen.pages
    titles = [tabs.tabText(index) for index in range(tabs.count()) if tabs.isTabEnabled(index)]
    assert titles == ["Answer", "Priors", "Patients", "Check", "What next"]
    places = set()
    for page in pages.values():
        user.open_page(page.title)
        assert user.document.screen.title == page.title
        places.add(tabs.mapTo(user.window, tabs.tabRect(4).center()).toTuple())
    assert len(places) == 1


def test_a_tab_opens_where_it_was_left(user):
    tabs = resized(user, example("ecmo"), (1366, 744)).pages.bar.tabs
    user.open_page("Bayes factors")
    user.open_page("Conflict")
    user.click(tabs, tabs.tabRect(1).center())
    user.settle()
    assert user.document.screen.title == user.desk.pages.bar.more.text() == "Bayes factors"


def test_the_timeline_runs_under_the_plot_and_can_take_the_stage(user):
    desk = resized(user, example("three-batches"), (1366, 744))
    timeline, strip = desk.timeline, desk.timeline.plot.height()
    assert timeline.width() == desk.pages.width() and strip >= 90
    user.menu("View", "Enlarge Timeline")
    QApplication.processEvents()
    assert desk.pages.isHidden() and timeline.plot.height() > 4 * strip
    user.document.look(page="numbers")  # as the finder does
    assert desk.pages.isVisible() and not timeline.expand.isChecked()


def test_a_few_rows_open_under_the_plot_and_many_in_its_place(user):
    desk = resized(user, example("three-batches"), (1366, 744))
    table = user.open_table()
    assert desk.pages.plot.isVisible() and not table.verticalScrollBar().maximum()
    resized(user, example("magnesium"), (1366, 744))
    assert desk.pages.isHidden() and desk.timeline.plot.isVisible()
    assert table.viewport().height() >= 12 * table.rowHeight(0)


def test_the_table_stays_where_it_is_while_she_types_in_it(user):
    user.ask("proportion")
    for row in range(9):
        user.enter(row, events="1", n="9")
    user.settle()
    assert len(user.analysis.data) == 9 and user.desk.pages.plot.isVisible()


FINDER = """
import sys
from PySide6.QtGui import QFileOpenEvent
from bayesdesk.gui import application

def offer(window):  # the first thing that the running program does
    window.document.presented.connect(lambda: (print(window.document.path.name), window.close()))
    running = application.QApplication.instance()
    running.sendEvent(running, QFileOpenEvent(sys.argv[1]))

application.recovery.offer = offer
application.open_window(None)
"""


def test_a_project_handed_over_by_the_finder_is_opened(tmp_path):
    path = tmp_path / "from the Finder.bayesdesk"
    path.write_bytes(example_files()[0].read_bytes())
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "BAYESDESK_DATA": str(tmp_path)}
    command = [sys.executable, "-c", FINDER, path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=30)
    assert done.stdout.splitlines()[0] == path.name


def test_a_blank_regression_offers_to_import_its_table(user):
    user.ask("regression")
    titles = []
    user.expect(lambda dialog: (titles.append(type(dialog).__name__), dialog.reject()))
    user.click(user.desk.pages.buttons["Import a table…"])
    assert titles == ["QFileDialog"]


def test_a_long_form_stays_put_and_in_sight_as_the_finding_changes(user):
    pages = resized(user, example("adjusted-effect"), (1366, 744)).pages
    user.open_page("Predict")
    QApplication.processEvents()
    top, text = pages.form.mapTo(pages, pages.form.rect().topLeft()), pages.text.text()
    user.type(pages.form, list(pages.form.entries)[-1], "30")
    user.settle()
    assert pages.text.text() != text
    assert pages.form.mapTo(pages, pages.form.rect().topLeft()) == top
    for part in (pages.form, pages.text):
        assert part.visibleRegion().boundingRect() == part.rect()


def test_a_number_of_six_figures_clears_a_long_unit(user):
    user.add(example("ecmo"))
    user.ask("two_proportions")
    user.ask("rate")
    for index in range(3):
        user.document.select(index)
        user.settle()
        for entry in user.desk.prior.editor.form.entries.values():
            room = entry.width() - entry.textMargins().right() - 14  # its border and padding
            assert room >= entry.fontMetrics().horizontalAdvance("−12.1591")


def test_a_table_of_patients_gives_its_room_to_the_predictors_and_says_its_order(user):
    desk = resized(user, example("a-new-patient"), (1366, 744))
    user.open_table()
    widths = [desk.data.table.columnWidth(i) for i in range(desk.data.model.columnCount())]
    assert max(widths[:2]) < min(widths[2:])
    assert desk.timeline.by.currentText() == "in row order"
    assert desk.timeline.plot.figure.x_axis.label == "Patients, in the order of the rows"


def test_analyses_of_one_name_are_numbered_among_themselves(user):
    for kind in ("rate", "proportion", "proportion"):
        user.ask(kind)
    titles = [user.window.tabs.bar.tabText(index) for index in (1, 2)]
    assert titles == ["One proportion (1)", "One proportion (2)"]


def test_sixteen_trials_fit_without_scrolling(user):
    plot = resized(user, example("magnesium"), (1366, 744)).pages.plot
    assert not plot.unseen and "ISIS-4" in [name for _, name in plot.figure.y_axis.ticks]


def test_a_long_forest_says_what_is_out_of_sight_and_which_intervals_are_cut(user):
    plot = resized(user, example("magnesium"), (1366, 480)).pages.plot
    user.open_page("Forest plot")
    hidden = 19 - len(plot.figure.line_notes)  # 16 studies, and three lines above them
    assert hidden > 0 and plot.unseen == f"↓ {hidden} more below"
    _, morton, *_ = (c for c in plot.figure.curves if c.role == "data" and len(c.x) > 1)
    axis = plot.figure.x_axis
    assert [(x, way) for x, _, way in morton.arrowheads()] == [(axis.low, -1), (axis.high, 1)]
    plot.scroller.setValue(plot.scroller.maximum())
    assert plot.unseen == f"↑ {19 - len(plot.figure.line_notes)} more above"
    isis = [curve for curve in plot.figure.curves if curve.role == "data" and len(curve.x) > 1][-1]
    assert not isis.arrows


def test_a_narrow_window_keeps_its_five_tabs_and_offers_the_quantities_in_the_menu(user):
    user.add(example("08-"))
    user.window.resize(683, 360)
    user.settle()
    bar = user.desk.pages.bar
    assert bar.tabs.width() >= bar.tabs.sizeHint().width()
    assert bar.quantity.isHidden()
    next(each for each in bar.more.menu().actions() if each.text() == "Odds ratio").trigger()
    user.settle()
    assert user.analysis.view.quantity == "odds_ratio"
