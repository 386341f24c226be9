"""A meta-analysis in the window, from the command line, and in a report."""

import json
import subprocess
from operator import attrgetter

import numpy as np
import pytest
from driver import choose_file, example
from helpers import output, parsed, project_text, result_of
from kinds.meta_analysis.cases import FLAT, HALF_NORMAL, STREPTOKINASE, WIDE_RATIO, meta, odds_ratio
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.cli import main
from bayesdesk.progress import unwatched
from bayesdesk.report.r.script import script

ESTIMATES = [odds_ratio(table) for table in STREPTOKINASE[:5]]


def cautions(user):
    user.settle()
    return user.desk.answer.whole.cautions.text()


def names_in_view(user):
    return [name for _, name in user.desk.pages.plot.figure.y_axis.ticks]


def test_typing_two_trials_gives_a_forest_plot_and_says_what_decides(user):
    user.ask("meta_analysis")
    for row, (a, n, c, m) in enumerate([("0", "22", "1", "21"), ("9", "135", "23", "135")]):
        user.enter(row, treatment__events=a, treatment__n=n, control__events=c, control__n=m)
    assert "In a new study" in user.sentence
    assert "only 2 studies, the prior on heterogeneity decides much" in cautions(user)
    assert names_in_view(user) == [
        "Overall",
        "A new study",
        "Mantel–Haenszel",
        "Study 1",
        "Study 2",
    ]
    assert "Counts are used as they are" in user.assumed
    assert user.desk.pages.bar.quantity.count() == 3  # the studies' own effects are not listed

    measure = user.desk.question.form.choices["measure",]
    user.pick(measure, "risk ratio")
    user.enter(2, treatment__events="0", treatment__n="90", control__events="0", control__n="30")
    assert "One study with no events says nothing of a ratio" in user.assumed
    user.pick(measure, "hazard ratio")  # counts give none
    assert user.analysis.measure == "risk_ratio"


def test_history_becomes_a_prior_in_one_click_and_a_repeated_study_is_flagged(user):
    user.add(example("historical-controls"))
    pages = user.desk.pages
    assert "513 historical patients count as about 37" in pages.text.text()
    exact = Result(user.document.kind).priors[0].summary("new_study", 8)
    use_as(user, "Use as prior", "One Group")
    assert user.document.kind.name() == "proportion"
    carried = Result(user.document.kind).priors[0].summary("proportion", 0)
    assert carried.interval == pytest.approx(exact.interval, abs=1e-3)
    user.enter(0, events="9", n="39")
    user.enter(0, label="Placebo arm 4")
    assert "“Placebo arm 4” is in the data and is also this prior's source" in cautions(user)
    while len(user.document.project.analyses) > 1:
        user.menu("Edit", "Undo")
    assert user.analysis == example("historical-controls")


def test_a_robust_prior_can_go_to_the_control_group_of_a_trial(user):
    user.ask("two_proportions")
    user.add(example("historical-controls"))
    use_as(user, "Use as robust prior", "with control")
    _, added = user.analysis.priors
    assert [part.weight for part in added.beliefs["control"].components] == [0.8, 0.2]
    assert added.beliefs["treatment"].family == "uniform"
    assert "513 historical patients" in added.reason


def test_history_is_offered_to_new_analyses_first_and_to_a_treated_group_last(user):
    user.ask("two_proportions")
    user.ask("diagnostic")
    user.add(example("historical-controls"))
    user.click(user.desk.pages.buttons["Use as prior"])
    menu = QApplication.activePopupWidget()
    places = [action.text() for action in menu.actions()]
    menu.close()
    assert all(place.startswith("A New") for place in places[:2])
    assert places[2].endswith("control") and places[-1].endswith("treatment")


def use_as(user, button, text):
    user.click(user.desk.pages.buttons[button])
    menu = QApplication.activePopupWidget()
    choice = next(action for action in menu.actions() if text in action.text())
    user.click(menu, menu.actionGeometry(choice).center())


def test_earlier_placebo_arms_can_start_a_trial(user):
    user.add(example("historical-controls"))
    exact = Result(user.document.kind).priors[0].summary("new_study", 8)
    use_as(user, "Use as prior", "New Two-Arm Trial")
    assert (user.document.kind.name(), user.analysis.event_is) == ("two_proportions", "good")
    [prior] = Result(user.document.kind).priors
    assert prior.summary("control", 0).interval == pytest.approx(exact.interval, abs=1e-3)
    assert prior.stated["treatment"].family == "uniform"


def test_a_huge_trial_against_small_ones(user):
    user.add(example("magnesium"))
    assert "“ISIS-4” outweighs all the other studies together" in cautions(user)
    user.document.look(page="studies/without")
    user.settle()
    assert "moves most without “ISIS-4”" in user.desk.pages.text.text()
    user.document.look(prior=1)
    assert "share one true value, but they differ more than chance allows" in user.assumed
    user.take_offer("Let them differ")
    assert user.analysis.priors[1].beliefs == user.analysis.priors[0].beliefs


def test_three_hundred_studies_scroll_under_a_fixed_axis(user):
    studies = [(y, 0.3) for y in np.random.default_rng(3).normal(0.2, 0.4, 300).tolist()]
    user.add(parsed(meta("difference", FLAT, HALF_NORMAL, studies, view={"page": "studies"})))
    plot = user.desk.pages.plot
    first, axis = names_in_view(user), plot.figure.x_axis
    assert first[:3] == ["Overall", "A new study", "Study 1"]
    assert plot.pixel(0, -2).y() - plot.pixel(0, -1).y() >= 0.9 * plot.fontMetrics().height()
    at, keys = QPointF(50, 50), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(
        at, at, QPoint(), QPoint(0, -120), *keys, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(plot.viewport(), wheel)
    assert "Overall" not in names_in_view(user)
    plot.scroller.setFocus()
    user.press(Qt.Key.Key_End)
    assert names_in_view(user)[-1] == "Study 300" and plot.figure.x_axis == axis


def test_leaving_out_and_averaging_agree_with_separate_analyses(tmp_path, capsys):
    analysis, path = (
        meta("odds_ratio", WIDE_RATIO, HALF_NORMAL, ESTIMATES),
        tmp_path / "a.bayesdesk",
    )
    path.write_text(project_text(analysis))
    assert main(["run", str(path), "--json", "--explore"]) == 0
    found = json.loads(capsys.readouterr().out)["analyses"][0]["explore"]["results"][0]
    without = output(analysis | {"data": analysis["data"][1:]})["results"][0]["posterior"]["effect"]
    assert found["leave_one_out"][0]["interval"] == pytest.approx(without["interval"], rel=1e-6)
    parts = [{"family": "point", "value": 0, "weight": 1}, HALF_NORMAL | {"weight": 1}]
    either = {"family": "mixture", "components": parts}
    both = output(meta("odds_ratio", WIDE_RATIO, either, ESTIMATES))["results"][0]
    assert found["common_effect"]["probability"] == pytest.approx(both["weights"]["tau"][0])
    assert found["common_effect"]["average"]["interval"] == pytest.approx(
        both["posterior"]["effect"]["interval"]
    )


@pytest.mark.parametrize(
    "sheet, options, measure, place, value",
    [
        ("study,n,r\nA,107,23\nB,44,12", "", "proportion", "events", 23),
        (
            "study,HR\nA,0.75 (0.55-1.02)",
            "--set measure=hazard_ratio",
            "hazard_ratio",
            "upper",
            1.02,
        ),
        ("study,estimate,se\nA,0.75,0.2", "", "odds_ratio", "se", 0.2),
        ("study,treatment,control\nA,4/123,11/139", "", "odds_ratio", "control.n", 139),
        (
            "study,a,b,c,d\nA,4,119,11,128",
            "--column treatment.events=a --column treatment.non_events=b "
            "--column control.events=c --column control.non_events=d",
            "odds_ratio",
            "control.n",
            139,
        ),
    ],
)
def test_new_finds_what_sort_of_studies_a_sheet_has(
    tmp_path, sheet, options, measure, place, value
):
    data, path = tmp_path / "studies.csv", tmp_path / "studies.bayesdesk"
    data.write_text(sheet)
    assert (
        main(["new", "meta_analysis", "--data", str(data), *options.split(), "-o", str(path)]) == 0
    )
    analysis = kinds.load(path).project.analyses[0]
    assert (analysis.measure, attrgetter(place)(analysis.data[0])) == (measure, value)


def test_a_sheet_of_trials_is_imported_in_the_window(user, tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("trial,year,treatment,control\nMorton,1984,1/40,2/36\nSmith,1986,2/200,7/200")
    user.ask("meta_analysis")
    agree = QDialogButtonBox.StandardButton.Ok
    user.expect(choose_file(path), lambda dialog: dialog.buttons.button(agree).click())
    user.menu("File", "Import Data")
    assert "2 studies; events in 3 of 240" in user.detail
    assert names_in_view(user)[3:] == ["Morton", "Smith"]


def test_the_report_has_the_forest_plot_and_the_model(application, tmp_path):
    path, report = tmp_path / "a.bayesdesk", tmp_path / "a.html"
    path.write_text(project_text(meta("odds_ratio", WIDE_RATIO, HALF_NORMAL, ESTIMATES)))
    assert main(["report", str(path), "-o", str(report)]) == 0
    text = report.read_text("utf-8")
    for words in ("Odds ratio in each study", "A new study", "between-study SD", "Bayes factor"):
        assert words in text
    assert "could not be computed" not in text


def test_the_r_script_finds_the_same_answer(tmp_path):
    analysis = meta("odds_ratio", WIDE_RATIO, HALF_NORMAL, [(0, 22, 1, 21), *ESTIMATES[:2]])
    path = tmp_path / "check.R"
    path.write_text(script([result_of(analysis)], unwatched))
    printed = subprocess.run(["Rscript", path], capture_output=True, text=True, check=True).stdout
    rows = [line.split() for line in printed.splitlines()]
    pairs = [row[1:] for row in rows if row and row[0] in ("median", "lower", "upper")]
    in_r, ours = np.array(pairs, dtype=float).T
    assert len(ours) == 3 and in_r == pytest.approx(ours, rel=5e-3)


def test_history_as_a_control_prior_leaves_the_comparison_as_the_question(user):
    trial, history = example("ecmo"), example("historical-controls")
    user.add(trial)
    user.add(history)
    button = user.document.screen.page.buttons[0]
    places = button.edit(user.document.project)
    user.document.edit_project("Use", next(p for name, p in places.items() if "usual care" in name))
    assert "probability that ECMO reduces death" in user.sentence
    assert "patients (by ELIR)" in user.desk.prior.editor.implied.text()
