"""Sheets of groups and of their patients: which question is proposed, and the rows that result."""

import pytest

from bayesdesk import kinds
from bayesdesk.cli import main
from bayesdesk.importing.formats.files import open_sheets
from bayesdesk.importing.questions import propose

TRIAL = "Arm,Sex,Age,Smoker,Died\n" + "".join(
    f"{'Drug' if i % 2 else 'Placebo'},{'MF'[i // 2 % 2]},{40 + i},{('no', 'yes', '')[i % 3]},"
    f"{'yes' if i % 5 == 0 else 'no'}\n"
    for i in range(24)
)


def imported(tmp_path, text, *options):
    sheet, project = tmp_path / "sheet.csv", tmp_path / "work.bayesdesk"
    sheet.write_text(text, encoding="utf-8")
    assert main(["new", "groups", "--data", str(sheet), "-o", str(project), *options]) == 0
    proposed = propose(open_sheets(sheet, "", ""), kinds.all_kinds()).kind.name()
    return proposed, kinds.load(project).project.analyses[0]


@pytest.mark.parametrize(
    ("text", "sort", "measure"),
    [
        ("Ward,events,n\nA,1,20\nB,4,30\nC,2,25", "wards", "proportion"),
        ("Ward,Events,Catheter days\nA,1,200\nB,4,300\nC,2,250", "wards", "rate"),
        ("Hospital,Observed,Expected\nA,1,2.5\nB,9,3.1\nC,2,2.2", "wards", "observed_expected"),
        ("Disease,Responders,Patients\nA,1,20\nB,4,30\nC,2,25", "baskets", "proportion"),
        ("Arm,n,Mean,SD\nPlacebo,9,1,2\nLow,8,2,2\nHigh,9,4,3", "arms", "mean"),
        ("Arm,Outcome\n" + "A,yes\nB,no\nPlacebo,no\nA,no\n" * 3, "arms", "proportion"),
        ("Subgroup,HR,SE\nA,0.8,0.1\nB,0.7,0.2\nC,1,0.2", "subgroups", "hazard_ratio"),
    ],
)  # fmt: skip
def test_a_column_of_three_groups_is_proposed_with_its_sort(tmp_path, text, sort, measure):
    proposed, analysis = imported(tmp_path, text)
    assert (proposed, analysis.groups_are, analysis.measure) == ("groups", sort, measure)
    assert len(analysis.data) == 3


def test_a_trials_patients_are_split_afresh_by_each_factor(tmp_path):
    proposed, analysis = imported(tmp_path, TRIAL)
    assert proposed != "groups"  # its first question is the effect in everyone
    sizes = {(row.factor, row.label): row.treatment.n + row.control.n for row in analysis.data}
    assert sizes == {("Sex", "F"): 12, ("Sex", "M"): 12, ("Smoker", "no"): 8, ("Smoker", "yes"): 8}
    assert sum(row.treatment.events + row.control.events for row in analysis.data[:2]) == 5
    _, analysis = imported(tmp_path, TRIAL, "--column", "factor=Smoker")
    assert {row.factor for row in analysis.data} == {"Smoker"}


def test_the_headings_of_a_published_forest_plot_are_its_factors(tmp_path):
    text = "Subgroup,HR,Lower,Upper\nOverall,.78,.68,.9\n"
    for factor in ("Diabetes", "Smoker"):
        text += f"{factor},,,\nYes,.6,.45,.8\nNo,.85,.72,1\n"
    rows = imported(tmp_path, text)[1].data
    assert [row.factor for row in rows] == ["Diabetes"] * 2 + ["Smoker"] * 2


def test_patients_risks_add_up_to_what_is_expected(tmp_path):
    lines = "".join(f"{name},yes,0.5\n{name},no,0.1\n{name},no,0.2\n" for name in "ABC")
    rows = imported(tmp_path, f"Hospital,Died,Predicted risk\n{lines}")[1].data
    assert [(row.events, row.expected) for row in rows] == [(1, 0.8)] * 3
