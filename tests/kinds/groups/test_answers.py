"""What is concluded of several groups, from the rows to the JSON, the words and the R script."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from helpers import by_default, is_valid, output, parsed, point, project_text, result_of
from scipy import stats

from bayesdesk.analysis.scene import Scene
from bayesdesk.cli import main
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.groups.findings import findings, tips
from bayesdesk.kinds.groups.funnel import limits
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages

WARDS = [
    {"label": f"Ward {number}", "events": k, "n": n}
    for number, (k, n) in enumerate(
        [(15, 412), (9, 268), (5, 38), (19, 530), (30, 344), (0, 24)], 1
    )
]


def two_arms(factor, label, a, n, c, m):
    arms = {"treatment": {"events": a, "n": n}, "control": {"events": c, "n": m}}
    return {"factor": factor, "label": label} | arms


SEX = [two_arms("Sex", "F", 20, 100, 22, 100), two_arms("Sex", "M", 30, 200, 45, 200)]
DIABETES = [two_arms("DM", "Yes", 10, 80, 25, 80), two_arms("DM", "No", 40, 220, 42, 220)]
RATES = [{"events": k, "exposure": t} for k, t in [(0, 300), (4, 1200), (30, 1400)]]
EXPECTED = [{"events": 9, "expected": 3.2}, {"events": 0, "expected": 0.4}]
MEANS = [{"n": 20, "mean": mean, "sd": 4} for mean in (100, 103, 104)]


def scene_of(analysis):
    result = result_of(analysis)
    return Scene(result, result.analysis.view)


@pytest.mark.parametrize(
    ("options", "alike"),
    [
        ({}, 0.9),
        ({"groups_are": "baskets"}, 0.5),
        ({"groups_are": "arms"}, 0),
        ({"measure": "odds_ratio"}, 1),
    ],
)
def test_the_sort_of_group_sets_the_borrowing(options, alike):
    assert parsed(by_default("groups", **options)).priors[0].beliefs["alike"].value == alike


def test_a_baskets_default_is_that_of_bhmbasket():
    beliefs = parsed(by_default("groups", groups_are="baskets", standard=0.15)).priors[0].beliefs
    found = beliefs["overall"].mu, beliefs["overall"].sigma, beliefs["alone"].sigma
    assert found == pytest.approx((-1.734601, 2.615939, 2.800560))  # getPriorParameters("exnex")


def test_each_factor_is_fitted_by_itself():
    def posterior(*rows):
        return output(by_default("groups", *rows, measure="odds_ratio"))["results"][0]["posterior"]

    both, second = posterior(*SEX, *DIABETES), posterior(*DIABETES)
    assert both["group_1"] == posterior(*SEX)["group_1"]
    assert (both["group_3"], both["overall"]) == (second["group_1"], second["overall"])


def test_subgroups_that_all_borrow_are_a_meta_analysis():
    stated = by_default("groups", *DIABETES, measure="odds_ratio")
    beliefs = stated["priors"][0]["beliefs"]
    rows = [{key: row[key] for key in ("treatment", "control")} for row in DIABETES]
    beliefs = {"effect": beliefs["overall"], "tau": beliefs["tau"]}
    meta = output(by_default("meta_analysis", *rows, beliefs=beliefs))["results"][0]["posterior"]
    ours = output(stated)["results"][0]["posterior"]
    assert ours["group_1"]["interval"] == pytest.approx(meta["study_1"]["interval"], rel=1e-5)


def test_unrelated_arms_have_their_conjugate_posteriors_and_a_margin():
    rows = [{"label": "A", "events": 23, "n": 140}, {"label": "Placebo", "events": 9, "n": 140}]
    stated = by_default("groups", *rows, groups_are="arms", event_is="good", margin=0.05)
    found, (arm, control) = output(stated)["results"][0], (stats.beta(24, 118), stats.beta(10, 132))
    assert found["posterior"]["group_1"]["interval"] == pytest.approx(arm.interval(0.95), rel=1e-6)
    beats = arm.expect(lambda x: control.cdf(x - 0.05))
    assert found["concluded"] == [pytest.approx(beats, abs=1e-6), None]


def test_best_waits_for_a_direction_and_rows_keep_their_places():
    rows = [WARDS[0], WARDS[1] | {"included": False}, {"events": 0, "n": 0}, WARDS[4]]
    assert output(by_default("groups", *rows))["results"][0]["best"] is None
    found = output(by_default("groups", *rows, event_is="bad"))["results"][0]
    assert (found["best"][1], found["alike"][1:3]) == (None, [None, 0.9])
    assert sum(filter(None, found["best"])) == pytest.approx(1)


def test_a_conclusion_tips_where_the_page_says():
    def chances(alike):
        scene = scene_of(by_default("groups", *WARDS, beliefs={"alike": point(alike)}))
        return findings(scene.kind, scene).chances

    scene = scene_of(by_default("groups", *WARDS))
    (tip,) = tips(scene.kind, scene)
    assert (tip.group.name, tip.holds_below) == ("Ward 3", True)
    assert chances(tip.setting - 0.02)[2] > 0.975 > chances(tip.setting + 0.02)[2]


@pytest.mark.parametrize(
    ("measure", "centre", "counts"),
    [("proportion", 0.05, stats.binom(400, 0.05)), ("rate", 0.02, stats.poisson(8))],
)
def test_the_funnels_limits_are_within_a_count_of_the_exact_ones(measure, centre, counts):
    found = 400 * limits(measure, centre, np.array([400.0]), 0)[:, 0]
    assert found == pytest.approx(counts.ppf([0.001, 0.025, 0.975, 0.999]), abs=0.51)


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (RATES, {"measure": "rate", "per": 1000, "standard": 0.005}),
        (EXPECTED, {"measure": "observed_expected"}),
        ([*MEANS, {"n": 1, "mean": 90}], {"measure": "mean", "higher_is": "worse"}),
        ([*SEX, two_arms("Age", "Old", 0, 9, 0, 9)], {"measure": "risk_ratio"}),
        (WARDS[:1], {"groups_are": "arms"}),
    ],
)  # fmt: skip
def test_every_measure_has_all_its_pages(rows, options):
    scene = scene_of(by_default("groups", *rows, **options))
    pages = [each.make() for key, each in all_pages(scene).items() if key.startswith("groups/")]
    assert pages[0].figure and "probability that" in answer(scene).sentence
    cells = [cell for page in pages if page.table for row in page.table.rows for cell in row]
    assert not re.search(r"\b(nan|inf|None)\b", " ".join([*cells, *(p.text for p in pages)]))


@pytest.mark.parametrize(
    ("row", "measure"),
    [
        ({"events": 3}, "rate"),
        ({"events": 3, "n": 9}, "rate"),
        ({"events": 3, "expected": -1}, "observed_expected"),
        ({"n": 9, "mean": 2}, "mean"),
        ({"estimate": 0.8, "se": 0.1}, "proportion"),
    ],
)
def test_figures_that_do_not_suit_the_measure_are_refused(row, measure):
    assert not is_valid(parsed(by_default("groups", measure=measure) | {"data": [row]}))


def test_a_belief_that_the_model_cannot_take_is_explained():
    with pytest.raises(NoAnswer, match="one exact value"):
        result_of(by_default("groups", *WARDS, beliefs={"alike": {"family": "uniform"}}))


def test_a_threshold_on_the_overall_value_is_answered_too():
    stated = by_default("groups", *WARDS, thresholds={"overall": [0.05]})
    (chance,) = output(stated)["results"][0]["posterior"]["overall"]["above"]
    assert f"overall proportion is above 5%: {chance:.0%}." in answer(scene_of(stated)).sentence


def test_subgroups_that_seem_to_overlap_are_doubted():
    rows = [
        row | {"factor": "", "label": name}
        for row, name in zip(SEX + DIABETES, ("Women", "Men", "Diabetes", "None"), strict=True)
    ]
    said = answer(scene_of(by_default("groups", *rows, measure="odds_ratio"))).assumptions
    assert any(each.doubted and "share patients" in each.text for each in said)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_finds_the_same_answers(tmp_path):
    project, script = tmp_path / "groups.bayesdesk", tmp_path / "check.R"
    project.write_text(
        project_text(
            by_default("groups", *WARDS[2:5], standard=0.05),
            by_default("groups", *RATES, measure="rate"),
            by_default("groups", *DIABETES, measure="odds_ratio"),
            by_default("groups", *MEANS, measure="mean", groups_are="arms"),
        )
    )
    assert main(["report", str(project), "-o", str(script)]) == 0
    done = subprocess.run(["Rscript", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    found = np.array(
        re.findall(r"^(?:median|lower|upper).*? +(\S+) +(\S+)$", done.stdout, re.M), float
    )
    assert len(found) == 3 * 14
    assert found[:, 0] == pytest.approx(found[:, 1], rel=3e-3)
