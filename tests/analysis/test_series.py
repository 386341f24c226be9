"""The chart of each row, from the rows to the window and the report."""

import datetime

import pytest
from driver import example
from helpers import by_default, is_valid, output, parsed, result_of
from scipy import stats

from bayesdesk.analysis.pages.control_chart import control_chart_page, unusual_row
from bayesdesk.analysis.scene import Scene
from bayesdesk.project.values import View
from bayesdesk.report.sections.source import Source

COUNTS = [2, 1, 3, 2, 0, 2, 3, 1, 2, 9, 2, 3, 1, 2, 1, 0, 1, 0, 1, 0, 0, 1, 0, 1]
MONTHS = [
    {"date": f"{2025 + i // 12}-{i % 12 + 1:02}", "events": events, "exposure": 1000}
    for i, events in enumerate(COUNTS)
]


def scene(kind, rows, **more):
    return Scene(result_of(by_default(kind, *rows, **more)), View())


def names(kind, rows, **more):
    (chart,) = output(by_default(kind, *rows, **more))["row_by_row"].values()
    return [point["name"] for point in chart]


def test_the_answer_names_a_month_of_nine_among_months_of_up_to_three():
    assert unusual_row(scene("rate", MONTHS)).startswith("Oct 2025 is unusual.")
    assert unusual_row(scene("rate", MONTHS[::-1])).startswith("Oct 2025 is unusual.")
    left_out = [row | {"included": row["events"] < 9} for row in MONTHS]
    assert unusual_row(scene("rate", left_out)) == ""


def test_a_change_is_judged_without_the_outbreak():
    text = control_chart_page(scene("rate", MONTHS, practice_changed="2026-03")).text
    ratio = stats.betaprime(5.5, 24.5, scale=13 / 10)  # of Gamma(5.5, 10) to Gamma(24.5, 13)
    low, median, high = ratio.ppf([0.025, 0.5, 0.975])
    assert f"fall (ratio {median:.2g}; 95% interval {low:.2g} to {high:.2g})" in text
    assert not is_valid(parsed(by_default("rate", *MONTHS, practice_changed="2026-13")))


def test_single_patients_are_joined_by_month_or_else_into_runs():
    first = datetime.date(2026, 1, 1)
    rows = [{"events": int(i % 5 == 0), "n": 1, "label": f"Name {i}"} for i in range(120)]
    assert names("proportion", rows)[:2] == ["Rows 1–5", "Rows 6–10"]
    dated = [row | {"date": str(first + datetime.timedelta(i))} for i, row in enumerate(rows)]
    assert names("proportion", dated) == ["Jan 2026", "Feb 2026", "Mar 2026", "Apr 2026"]
    assert names("proportion", dated, practice_changed="2026-02-15").count("Feb 2026") == 2
    assert "row_by_row" not in output(by_default("proportion", *rows[:10]))


@pytest.mark.parametrize(("kind", "size"), [("two_rates", "exposure"), ("two_proportions", "n")])
def test_each_group_has_a_chart_and_only_dated_rows_are_warned_of(kind, size):
    rows = [
        {"treatment": {"events": 2, size: 900}, "control": {"events": k, size: 900}} for k in COUNTS
    ]
    page = control_chart_page(scene(kind, rows))
    assert page.more_figures[0].y_axis.high == page.figure.y_axis.high
    assert "Control: Row 10 is unusual" in page.text and not unusual_row(scene(kind, rows))
    dated = [row | {"date": month["date"]} for row, month in zip(rows, MONTHS, strict=True)]
    assert unusual_row(scene(kind, dated)).startswith("Control: Oct 2025 is unusual.")


def test_a_report_names_no_row_that_may_be_a_patient():
    rows = [{"label": f"Mrs {i}", "events": k, "exposure": 30} for i, k in enumerate(COUNTS)]
    source = Source(result_of(by_default("rate", *rows)), False, lambda: None)
    assert source.page("check/rows").figure is None
    assert source.cautions[-1].startswith("Row 10 is unusual")
    assert (
        Source(result_of(by_default("rate", *rows)), True, lambda: None).page("check/rows").figure
    )
    assert (
        Source(result_of(by_default("rate", *MONTHS)), False, lambda: None)
        .page("check/rows")
        .figure
    )


def test_a_change_is_typed_on_the_page_and_can_be_undone(user):
    user.add(example("unusual-month"))
    user.type(user.desk.pages.form, ("practice_changed",), "1 Jan 2026")
    user.settle()
    assert user.analysis.practice_changed == "2026-01-01"
    assert [rule.value for rule in user.desk.pages.plot.figure.rules] == [11.5]
    user.document.undo_stack.undo()
    user.settle()
    assert [rule.value for rule in user.desk.pages.plot.figure.rules] == [13.5]
