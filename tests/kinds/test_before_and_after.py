"""The same patients twice: a measurement, a yes or no, and two groups."""

import numpy as np
import pytest
from scipy import stats

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page_to_report import without_patients
from bayesdesk.cli import main
from bayesdesk.importing import export, questions
from bayesdesk.importing.formats import text
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages
from bayesdesk.project.values import View

BEFORE, AFTER = [62, 59, 71, 66, 58, 64], [70, 67, 69, 75, 61, 64]
MEASURED = "Patient,MAP before (mmHg),MAP after (mmHg)\n" + "".join(
    f"{i},{b},{a}\n"
    for i, (b, a) in enumerate(
        zip([*BEFORE, 60, 61, "", ""], [*AFTER, "", "NA", 66, ""], strict=True), 1
    )
)
ANSWERS = "Nausea before,Nausea after\n" + "".join(
    f"{pair}\n" * n
    for pair, n in (("yes,no", 12), ("no,yes", 3), ("yes,yes", 5), ("no,no", 20), ("yes,?", 1))
)


@pytest.fixture
def imported(tmp_path):
    def run(sheet, *arguments):
        found = questions.propose([text.split(sheet)], kinds.all_kinds())
        data, project = tmp_path / "sheet.csv", tmp_path / "made.bayesdesk"
        data.write_text(sheet, encoding="utf-8")
        assert not found.objection
        assert not main(
            ["new", found.kind.name(), "--data", str(data), "-o", str(project), *arguments]
        )
        return Scene(Result(kinds.kind_of(kinds.load(project).project.analyses[0])), View())

    return run


def test_a_measurement_is_analysed_as_its_change(imported):
    scene = imported(MEASURED)
    assert scene.after.interval == pytest.approx(
        stats.ttest_rel(AFTER, BEFORE).confidence_interval()
    )
    said = answer(scene)
    assert "MAP rises on average" in said.sentence and "mmHg" in said.sentence
    assert "2 with only a value before, 1 with only one after and 1 with neither" in said.data
    page = all_pages(scene)["pairs"].make()
    assert page.text == "Of 6 patients, 4 rose, 1 fell and 1 did not change."
    assert page.figure.more_marks[0].pairs.T.tolist() == [BEFORE, AFTER]
    assert not without_patients(page).figure.more_marks


def test_a_yes_or_no_uses_the_pairs_that_changed(imported):
    scene = imported(ANSWERS, "--set", "event_is=bad")
    assert scene.probability(scene.claims[0], scene.prior) == pytest.approx(
        stats.beta(4, 13).cdf(0.5)
    )
    assert scene.result.classical(scene.stop)["proportion"].p_value == pytest.approx(
        stats.binomtest(3, 15).pvalue  # McNemar's exact test
    )
    said = answer(scene)
    assert "is less common after than before" in said.sentence
    assert "of 40 patients, 3 changed from no to yes, and 12 from yes to no" in said.data
    assert "1 more" in said.data
    assert "changes to yes in the next 50 who change" in scene.kind.future_quantity().phrase


@pytest.mark.parametrize("sheet", [MEASURED, ANSWERS], ids=["measured", "yes or no"])
def test_exported_pairs_are_imported_again(imported, sheet):
    scene = imported(sheet)
    lines = (
        [("" if x is None else str(x)) for x in line] for line in export.data_lines(scene.kind)
    )
    again = imported("\n".join(map(",".join, lines)))
    assert again.kind.is_paired and again.kind.tallies.tolist() == scene.kind.tallies.tolist()


def test_two_groups_are_adjusted_for_the_baseline(imported):
    rng, treated = np.random.default_rng(1), np.arange(80) % 2
    before = rng.normal(60 + 4 * treated, 12).round()
    after = rng.normal(25 + before / 2 - 6 * treated, 8).round()
    rows = zip(np.array(["Placebo", "Drug"])[treated], before, after, strict=True)
    lines = (f"{arm},{b},{a},{a - b}\n" for arm, b, a in rows)
    scene = imported("Group,Pain baseline,Pain week 12,Change\n" + "".join(lines))
    assert [each.name for each in scene.analysis.predictors] == ["Group", "Pain baseline"]
    ancova = np.linalg.lstsq(np.c_[np.ones(80), treated, before], after)[0][1]
    assert scene.result.classical(80)[scene.name].estimate == pytest.approx(ancova)
    assert scene.after.median == pytest.approx(ancova, abs=0.1)


def test_the_latest_follow_up_is_taken_wherever_its_column_stands(imported):
    lines = (f"{b},{a},{b + i % 2}\n" for i, (b, a) in enumerate(zip(BEFORE, AFTER, strict=True)))
    scene = imported("MAP baseline,MAP 12 months,MAP 26 weeks\n" + "".join(lines))
    assert scene.after.median == pytest.approx(np.mean(AFTER) - np.mean(BEFORE))
