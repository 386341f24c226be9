"""Dose finding from a file: the rules in words, rival curves, edits, and impossible input."""

import json

import numpy as np
import pytest
from helpers import mixture, output, parsed, point, result_of
from scipy import integrate, stats

from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.report import Grid
from bayesdesk.cli import main
from bayesdesk.editing import check
from bayesdesk.errors import InputError
from bayesdesk.kinds import kind_of
from bayesdesk.output.answer import answer
from bayesdesk.output.exploration_json import exploration_json
from bayesdesk.output.screen import all_pages
from bayesdesk.project.values import View
from bayesdesk.report.sections.source import Source
from bayesdesk.report.slides import layout
from bayesdesk.report.slides.contents import slides_of

POWER = {"family": "log_normal", "mu": 0, "sigma": 1.34**0.5}
SKELETON = [0.05, 0.12, 0.25, 0.4]


def curve(skeleton=SKELETON, power=POWER, **more):
    return {"skeleton": skeleton, "beliefs": {"power": power}} | more


def trial(*rows, **more):
    return {
        "kind": "dose_finding",
        "doses": [10, 20, 40, 80],
        "dose_unit": "mg",
        "priors": [curve()],
        "data": [dict(zip(("dose", "events", "n", "missing"), row, strict=False)) for row in rows],
    } | more


def scene(analysis):
    return Scene(result_of(analysis), View())


def page(analysis, key):
    return all_pages(scene(analysis))[key].make()


@pytest.mark.parametrize(
    ("rows", "said", "why"),
    [
        ([], (10, 10, 10), "starts at the lowest"),
        ([(10, 0, 3)], (20, 20, 20), "no dose is skipped"),
        ([(10, 0, 3), (20, 0, 9), (20, 1, 3)], (20, 40, None), "no rise straight after 1 of 3"),
        ([(10, 0, 30), (20, 2, 2)], (10, 10, None), "20 mg is closed, with all above it"),
        ([(10, 3, 3)], (None, None, None), "10 mg is closed"),
        ([(10, 1, 1), (10, 1, 1), (10, 0, 1)], (10, 10, None), "nearest the target"),
    ],
)
def test_what_each_design_says_and_why(rows, said, why):
    analysis = trial(*rows, cohorts=20)
    assert tuple(output(analysis)["results"][0]["next"].values()) == said
    assert why in page(analysis, "rules/next").table.rows[0][2]


def test_a_finished_trial_selects_only_a_dose_that_was_tried():
    found = answer(scene(trial((10, 0, 3), (20, 0, 3), cohorts=2)))
    assert found.sentence.startswith(
        "The designs disagree: the CRM and BOIN say end the trial and select 20 mg; "
        "the 3+3 says go up to 40 mg."
    )


def test_a_finished_trial_has_no_next_dose():
    priors = [curve(name="One"), curve([0.01, 0.02, 0.5, 0.9], name="Other")]
    finished = trial((10, 0, 3), (20, 0, 3), cohorts=2, priors=priors)
    found = output(finished)["results"][0]
    assert found["next"] == {"crm": None, "boin": None, "three_plus_three": 40}
    assert found["selected"]["crm"] == 20
    assert exploration_json(result_of(finished))["results"][0]["averaged"]["next"] is None


def test_slides_have_the_rules_and_how_the_designs_behave():
    analysis = trial((10, 0, 3), cohorts=3, truths=[[0, 0, 0, 0], [1, 1, 1, 1]])
    slides = slides_of(Source(result_of(analysis), False, lambda: None))
    rows = {each.title: each.shown.rows for each in slides if isinstance(each.shown, Grid)}
    assert rows["The rules"][0][1] == "Go up to 20 mg"
    assert rows["Behaviour"][-1] == ("Toxicities", "0.0", "0.0", "0.0")
    assert rows["Behaviour, truth 2"][-1] == ("Toxicities", "3.0", "3.0", "3.0")


def test_a_rules_reason_is_whole_on_its_slide(application):
    source = Source(result_of(trial((10, 0, 3), (20, 3, 3))), False, lambda: None)
    [slide] = (each for each in slides_of(source) if each.title == "The rules")
    assert layout.place(slide, "").shown.grid.rows[2][2].endswith("with at most one toxicity.")


def test_unknown_outcomes_a_skipped_dose_and_a_misfit_are_pointed_out():
    found = answer(scene(trial((10, 0, 30), (40, 4, 4, 1))))
    cautions = " ".join(found.cautions)
    assert "outcome of 1 treated patient is not known" in cautions
    assert "skipped from 10 mg to 40 mg" in cautions
    assert found.assumptions[0].doubted and "understate the risk at 40 mg" in found.assumed


def test_each_pathway_is_what_entering_those_cohorts_gives():
    rows = [(10, 0, 3), (20, 1, 3)]
    table, now = page(trial(*rows), "rules/pathways").table, output(trial(*rows))["results"][0]
    for place, key in enumerate(now["next"]):
        for first, second in ((0, 0), (0, 2), (1, 3), (3, 1)):
            cells, entered = table.rows[4 * place + first], [*rows, (now["next"][key], first, 3)]
            dose = output(trial(*entered))["results"][0]["next"][key]
            assert cells[2].endswith(f"{dose:g} mg")
            last = output(trial(*entered, (dose, second, 3)))["results"][0]
            dose = last["next"][key] or last["selected"][key]
            assert cells[3 + second].endswith(f"{dose:g} mg" if dose else "stop")


def test_rival_curves_are_weighed_by_their_evidence():
    skeletons, events, n = [SKELETON, [0.01, 0.02, 0.5, 0.9]], [0, 0, 3, 0], [3, 3, 4, 0]

    def integral(skeleton, f):
        def term(z):
            risks = np.array(skeleton) ** np.exp(z)
            return f(risks) * stats.binom.pmf(events, n, risks).prod() * np.exp(-z * z / 2.68)

        return integrate.quad(term, -8, 8)[0]

    priors = [curve(each, name=str(each)) for each in skeletons]
    found = exploration_json(result_of(trial((10, 0, 3), (20, 0, 3), (40, 3, 4), priors=priors)))
    evidence = np.array([integral(each, lambda _: 1) for each in skeletons])
    chances = [each["probability"] for each in found["results"]]
    assert chances == pytest.approx(evidence / evidence.sum(), rel=1e-6)
    mean = sum(integral(each, lambda risks: risks[2]) for each in skeletons) / evidence.sum()
    assert found["average"]["dose_3"]["mean"] == pytest.approx(mean, rel=1e-6)


@pytest.mark.parametrize(
    "power",
    [
        {"family": "gamma", "shape": 1, "rate": 1},
        {"family": "beta", "a": 2, "b": 1},
        {"family": "normal", "mean": 1, "sd": 2, "upper": 3},
        mixture(point(1, weight=1), POWER | {"weight": 1}),
    ],
)
def test_the_table_and_the_summaries_agree_under_any_belief(power):
    thresholds = {f"dose_{k}": [0.25] for k in range(1, 5)}
    analysis = trial((10, 0, 3), (20, 1, 3), priors=[curve(power=power)], thresholds=thresholds)
    found = output(analysis)["results"][0]
    above = [found["posterior"][name]["above"][0] for name in thresholds]
    assert found["above_target"] == pytest.approx(above, abs=1e-6)


def test_another_skeleton_is_computed_afresh_and_another_truth_is_not():
    before = result_of(trial((10, 1, 3)))
    posterior = before.priors[0].after(1)
    for place, is_kept in ((("truths", 0, 1), True), (("priors", 0, "skeleton", 1), False)):
        after = Result(kind_of(before.kind.with_field(place, 0.2)), before)
        assert (after.priors[0].after(1) is posterior) == is_kept


def test_curves_and_thresholds_follow_the_doses():
    stated = trial((20, 0, 3), truths=[[0.1, 0.2, 0.3, 0.5]], thresholds={"dose_3": [0.4]})
    changed = kind_of(parsed(stated)).with_field(("doses",), (5, 10, 20, 40, 60, 80))
    check(kind_of(changed))
    assert [changed.priors[0].skeleton[k] for k in (1, 2, 3, 5)] == SKELETON
    assert changed.truths == ((0.1, 0.1, 0.2, 0.3, 0.4, 0.5),)
    assert changed.thresholds == {"dose_4": (0.4,)}


def test_a_prior_without_a_skeleton_has_the_default_which_follows_the_target():
    analysis = parsed(trial(priors=[{"beliefs": {"power": POWER}}]))
    assert analysis.priors[0].skeleton[1] == 0.25
    assert kind_of(analysis).with_field(("target",), 0.3).priors[0].skeleton[1] == 0.3


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        (trial(priors=[curve([0.1, 0.3, 0.2, 0.4])]), "30% at 20 mg and 20% at 40 mg"),
        (trial(priors=[curve([0.1, 0.3])]), "each of the 4 doses, not 2"),
        (trial(priors=[curve([0, 0.1, 0.3, 1])]), "above 0% and below 100%"),
        (trial(priors=[curve(power={"family": "log_uniform"})]), "needs a range"),
        (trial((30, 0, 3)), "30 is not one of the trial's doses, which are 10, 20, 40 and 80"),
        (trial((None, 0, 3)), "Give the dose"),
        (trial((10, 4, 3)), "more events"),
        (trial((10, 0, 10**9)), "at most 2,000 patients"),
        (trial(doses=[10, 40, 20, 80]), "from the lowest to the highest"),
        (trial(doses=[], priors=[{"beliefs": {"power": POWER}}]), "from 2 to 20 doses"),
        (trial(target=25, priors=[{"beliefs": {"power": POWER}}]), "from 5% to 60%"),
        (trial(cohort_size=0), "from 1 to 10"),
        (trial(cohorts=1000), "at most 250 patients"),
        (trial(truths=[[0.1, 0.2, 0.3, 30]]), "from 0% to 100%"),
    ],
)
def test_impossible_input_is_refused(analysis, message):
    with pytest.raises(InputError, match=message):
        check(kind_of(parsed(analysis)))


@pytest.mark.parametrize(
    "sheet",
    [
        "Cohort,Dose,Patients,DLTs\n1,10,3,0\n2,20,2,1\n",
        "Patient,Dose (mg),DLT\nP1,10,No\nP2,10,No\nP3,10,No\nP4,20,Yes\nP5,20,No\n",
        "Dose level,Toxicity\n10 mg,0\n10 mg,0\n10 mg,0\n20 mg,1\n20 mg,0\n",
    ],
)
def test_a_sheet_of_cohorts_or_patients(sheet, tmp_path, capsys):
    data, project = tmp_path / "trial.csv", str(tmp_path / "trial.bayesdesk")
    data.write_text(sheet)
    options = ["--set", "doses=10,20,40", "--set", "dose_unit=mg", "--set", "target=0.3"]
    assert main(["new", "dose_finding", "--data", str(data), *options, "-o", project]) == 0
    assert "0 of 3 at 10 mg and 1 of 2 at 20 mg" in capsys.readouterr().out
    main(["run", project, "--json"])
    found = json.loads(capsys.readouterr().out)["analyses"][0]["results"][0]
    assert found["prior"]["dose_2"]["median"] == pytest.approx(0.3)
    assert found["next"] == {"crm": 20, "boin": 10, "three_plus_three": 20}
