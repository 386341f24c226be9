"""The Missing tab, against posteriors worked out independently."""

import pytest
from helpers import beta, result_of
from scipy import integrate, stats

from bayesdesk.analysis.scene import Scene
from bayesdesk.language.units import probability


def pages(kind, beliefs, row, **more):
    result = result_of({"kind": kind, "priors": [{"beliefs": beliefs}], "data": [row]} | more)
    return result.kind.pages(Scene(result, result.analysis.view))


def medians(page):
    return {
        name: float(median.strip("%").replace("−", "-")) for name, median, *_ in page.table.rows
    }


def test_there_is_no_tab_while_nothing_is_missing():
    assert "missing" not in pages("proportion", {"proportion": beta(1, 1)}, {"events": 1, "n": 2})


def test_best_and_worst_case_for_one_group():
    row = {"events": 18, "n": 32, "missing": 8}
    page = pages("proportion", {"proportion": beta(2, 3)}, row, event_is="bad")["missing"][1]()
    shapes = {"Best case": (20, 25), "As observed": (20, 17), "Worst case": (28, 17)}
    assert medians(page) == {
        name: round(100 * stats.beta(*s).median()) for name, s in shapes.items()
    }


def test_each_cell_of_the_tipping_point_grid():
    row = {
        "treatment": {"events": 5, "n": 30, "missing": 3},
        "control": {"events": 12, "n": 30, "missing": 2},
    }
    flat = {"treatment": beta(1, 1), "control": beta(1, 1)}
    page = pages("two_proportions", flat, row, event_is="bad")["missing"][1]()
    assert len(page.figure.labels) == 12 and "could tip" in page.text
    for label in page.figure.labels:
        t, c = 5 + round(label.x), 12 + round(label.y)
        treated, control = stats.beta(1 + t, 34 - t), stats.beta(1 + c, 33 - c)
        benefit, _ = integrate.quad(lambda p, a, b: a.cdf(p) * b.pdf(p), 0, 1, (treated, control))
        assert label.text == probability(benefit)


def test_missing_measurements_are_moved_by_two_sds():
    flat = {"mean": {"family": "uniform"}, "sd": {"family": "log_uniform"}}
    page = pages("mean", flat, {"n": 30, "mean": 100, "sd": 10, "missing": 10})["missing"][1]()
    assert list(medians(page).values()) == pytest.approx([95, 100, 105])


def test_missing_test_results_are_all_put_in_one_cell():
    flat = dict.fromkeys(("sensitivity", "specificity", "prevalence"), beta(1, 1))
    row = {"tp": 9, "fn": 1, "fp": 5, "tn": 85, "missing": 4}
    page = pages("diagnostic", flat, row, view={"quantity": "sensitivity"})["missing"][1]()
    shapes = (10, 6), (10, 2), (14, 2)
    assert list(medians(page).values()) == [round(100 * stats.beta(*s).median(), 1) for s in shapes]


@pytest.mark.parametrize("arm", ["treatment", "control"])
def test_an_arm_with_nobody_missing_has_no_axis(arm):
    row = {"treatment": {"events": 1, "n": 3}, "control": {"events": 3, "n": 4}}
    row[arm]["missing"] = 1
    flat = {"treatment": beta(1, 1), "control": beta(1, 1)}
    page = pages("two_proportions", flat, row)["missing"][1]()
    across, up = page.figure.x_axis, page.figure.y_axis
    assert across.label.lower() == f"{arm}: events among the 1 missing"
    assert not up.label and not up.ticks
    assert [label.x for label in page.figure.labels] == [0, 1]
    assert page.table.rows[0][0] == "Lowest risk difference"
    assert "stays below 95% in every case shown: at most" in page.text
