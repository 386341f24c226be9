"""A further sheet for a regression that has rows, and its own exports."""

import random

import pytest
from msgspec.structs import replace

from bayesdesk import kinds
from bayesdesk.editing import check
from bayesdesk.importing import export, importer, merging, questions
from bayesdesk.importing.attempts import Attempt, ImportRequest
from bayesdesk.importing.formats import files, text
from bayesdesk.importing.formats.sheet import Sheet
from bayesdesk.importing.report import SheetChoices
from bayesdesk.progress import Cancelled, unwatched

AGES = [34, 71, 58, 45, 62, 29, 80, 53, 66, 41, 77, 38]
DIED = [0, 1, 0, 0, 1, 0, 1, 0, 1, 0, 0, 1]


def table(columns, mark=","):
    lines = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(mark.join(map(str, line)) + "\n" for line in lines)


def blank():
    return kinds.kind_named("regression").new()


def imported(analysis, content, name="audit.csv", choices=None, target=merging.ADD):
    sheet = text.split(content, name)
    found = Attempt.at(ImportRequest(sheet, kinds.kind_of(analysis), choices, target), unwatched)
    if found.analysis:
        check(kinds.kind_of(found.analysis))
    return found


AUDIT = {"outcome": DIED, "Weight (kg)": AGES, "sex": ["F", "M"] * 6, "race": [1, 2, 3] * 4}


def adjusted():
    said = SheetChoices(values={"categories": ("race",)})
    kind = kinds.kind_of(imported(blank(), table(AUDIT), choices=said).analysis)
    for place, value in (
        (("predictors", 0, "per"), 5.0),
        (("predictors", 1, "reference"), "M"),
        (("outcome_name",), "death"),
        (("priors", 0, "beliefs", "Weight", "sd"), 0.123),
    ):
        kind = kinds.kind_of(kind.with_field(place, value))
    return kind.analysis


def test_a_newer_export_keeps_her_settings_and_priors():
    before = adjusted()
    newer = {key: [*each, each[0]] for key, each in reversed(AUDIT.items())}
    newer |= {"sex": ["f", "m"] * 6 + ["X"], "extra": range(13)}
    found = imported(before, table(newer))
    after = found.analysis
    assert found.reading.report.cautions == ["“sex” had no category “X” before."]
    assert len(after.data) == 13 and after.outcome_name == "death"
    assert after.predictors[0] == before.predictors[0] and after.predictors[2].levels == (1, 2, 3)
    assert (after.predictors[1].levels, after.predictors[1].reference) == (("F", "M", "X"), "M")
    assert after.priors[0].beliefs["Weight"].sd == 0.123 and "extra" not in after.by_name


def test_added_rows_must_fit_those_that_are_there():
    before = adjusted()
    found = imported(before, "outcome,WEIGHT,race\n1,70,2\n0,61,2\n", "")
    assert found.analysis.data[-1].x == {"Weight": 61, "race": 2}
    assert "The new rows have no “sex”" in found.reading.report.cautions[0]
    empty = imported(before, "outcome,Weight,sex,race\n1,70,,\n", "", SheetChoices())
    assert empty.analysis.predictors == before.predictors
    pounds = imported(before, "outcome,Weight (lb),sex,race\n1,170,F,2\n", "")
    assert "Weight" not in pounds.analysis.data[-1].x
    measured = imported(before, table(AUDIT | {"outcome": AGES}), "", SheetChoices())
    assert "already is yes or no" in measured.reading.problem.message
    headless = imported(before, "1\t70.5\tm\t3\n", "").analysis.data[-1]
    assert (headless.y, headless.x) == (1, {"Weight": 70.5, "sex": "M", "race": 3})


def test_the_same_patients_added_again_draw_a_caution():
    again = imported(adjusted(), table(AUDIT), "", SheetChoices())
    assert "12 of these rows are already here" in again.reading.report.cautions[0]


def test_a_patient_who_was_unticked_stays_so_in_a_newer_export():
    before = adjusted()
    rows = (before.data[0], replace(before.data[1], included=False), *before.data[2:])
    after = imported(replace(before, data=rows), table({k: v[1:] for k, v in AUDIT.items()}))
    assert [row.included for row in after.analysis.data] == [False] + [True] * 10


@pytest.mark.parametrize("encode", [export.as_csv, export.as_xlsx])
def test_exported_rows_start_the_same_regression(encode, tmp_path):
    sheet = table({"y": [*DIED[:-1], ""], "-age": AGES, "id": ["=a", "-b", "c"] * 4})
    said = SheetChoices(predictors=("-age", "id"))
    analysis = imported(blank(), sheet, "", said).analysis
    first = replace(analysis.data[0], label="=A", date="2026-03", included=False)
    group = replace(analysis.data[1], y=None, events=2, n=5)
    analysis = replace(analysis, data=(first, group, *analysis.data[2:]))
    (tmp_path / "out").write_bytes(encode(export.data_lines(kinds.kind_of(analysis)), 1))
    [found] = files.open_sheets(tmp_path / "out")
    kind = questions.propose([found], kinds.all_kinds()).kind
    reading = importer.read(
        Sheet(found.lines, separator=found.separator), kind(kind.new()), SheetChoices()
    )
    assert (reading.problem, reading.rows) == (None, analysis.data)


def test_results_are_exported_as_odds_ratios():
    counts = "drug,events,n\nno,1000,5000\nyes,2000,5000\n"  # odds 1/4 and 2/3
    header, *lines = export.result_lines(kinds.kind_of(imported(blank(), counts).analysis))
    found = dict(zip(header, next(line for line in lines if "yes v no" in line[1]), strict=True))
    assert found["median"] == pytest.approx(8 / 3, rel=0.005) and found["mean"] is None
    assert 2.4 < found["lower"] < 8 / 3 < found["upper"] < 3


def test_only_sheets_that_no_other_question_suits_are_proposed_for_regression():
    def likely(columns):
        return questions.propose([text.split(table(columns))], kinds.all_kinds()).kind.name()

    others = dict.fromkeys(("age", "bmi", "sbp", "hb", "crp"), AGES)
    assert likely(others) == "regression"
    assert likely(others | {"outcome": DIED}) == "proportion"
    assert likely(others | {"outcome": DIED, "arm": ["drug", "placebo"] * 6}) == "two_proportions"


def test_reading_reports_progress_and_can_be_stopped():
    rng, seen = random.Random(1), []
    lines = [[f"{rng.random():.4f}" for _ in range(4)] for _ in range(9000)]
    sheet, kind = Sheet([["y", "a", "b", "c"], *lines]), kinds.kind_of(blank())
    rows = importer.read(sheet, kind, SheetChoices(), (), seen.append).rows
    assert [[row.y, *row.x.values()] for row in rows] == [list(map(float, x)) for x in lines]
    assert seen == sorted(seen) and len(seen) > 5

    def stop(done):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        importer.read(sheet, kind, SheetChoices(), (), stop)
