"""The curves under the mouse, typing patients in, and what a report leaves out."""

import shutil
import subprocess

import pytest
from driver import example
from helpers import parsed, project_text, result_of
from kinds.survival.patients import SPIKE_AND_SLAB, trial
from kinds.survival.test_survival_numbers import adjusted

from bayesdesk import kinds
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page_to_report import without_patients
from bayesdesk.cli import main
from bayesdesk.importing.export import as_csv, data_lines
from bayesdesk.output.screen import all_pages
from bayesdesk.project.values import View
from bayesdesk.report.sections.data import may_show_patients


def gap_between_curves(user):
    treated, control = (c for c in user.desk.pages.plot.figure.curves if c.role == "posterior")
    return (treated.y - control.y).max()


def test_the_curves_follow_the_prior_and_the_horizon_can_be_dragged(user):
    user.add(example("survival-in"))
    before, beside = gap_between_curves(user), user.desk.pages.more_plots[0]
    user.drag(beside.figure.handles[1].x, 0.6, plot=beside)
    assert gap_between_curves(user) > 1.3 * before
    user.drag(24, 12, height=0.5)
    assert user.analysis.horizon == pytest.approx(12, abs=0.2)
    assert f"At {user.analysis.horizon:g} months" in user.sentence
    user.menu("Edit", "Undo")
    assert user.analysis.horizon == 24


def test_patients_are_typed_with_a_time_or_two_dates(user):
    user.ask("survival")
    user.enter(0, treated="c", time="5", event="1")
    user.enter(1, treated="1", event="cens", end="2026-03-02", date="2026-01-01")
    first, second = user.analysis.data
    assert (first.treated, first.time, first.event) == (False, 5, True)
    assert (second.treated, second.days, second.event, second.end) == (True, 60, False, None)
    assert (user.cell(1, "time"), user.cell(1, "event")) == ("1.971", "Censored")
    for cells, message in (
        ({"time": "-1"}, "cannot be negative"),
        ({"time": "1", "event": "2"}, "Type “Event” (or 1)"),
        ({"event": "1", "date": "2026-05-01", "end": "2026-04-01"}, "comes before the start"),
    ):
        user.enter(0, **cells)
        assert message in user.desk.data.message.text()
        user.desk.data.model.discard_drafts([0])
    assert (user.analysis.data[0].time, user.analysis.data[1]) == (1, second)


def test_a_report_shows_no_single_patient_unless_asked():
    result = result_of(trial())
    page = all_pages(Scene(result, View()))["update"].make()
    assert may_show_patients(result.kind) and any(curve.ticks for curve in page.figure.curves)
    assert not any(curve.ticks for curve in without_patients(page).figure.curves)


SPIKE = {"hazard_ratio": SPIKE_AND_SLAB}


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(
    ("stated", "tables"), [(trial(beliefs=SPIKE), 7), (trial(groups="one"), 1), (adjusted(), 2)]
)
def test_the_r_script_finds_the_same_from_the_exported_data(stated, tables, tmp_path):
    project, script = tmp_path / "trial.bayesdesk", tmp_path / "trial.R"
    project.write_text(project_text(stated))
    assert main(["report", str(project), "-o", str(script)]) == 0
    (tmp_path / "data.csv").write_bytes(as_csv(data_lines(kinds.kind_of(parsed(stated))), 40))
    done = subprocess.run(["Rscript", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr, done.stdout.count("BayesDesk")) == (0, "", tables)
    for table in done.stdout.strip().split("\n\n"):
        theirs, ours = zip(
            *(map(float, line.split()[-2:]) for line in table.splitlines()[2:]), strict=True
        )
        assert theirs == pytest.approx(ours, abs=0.015 * (max(ours) - min(ours))), table
