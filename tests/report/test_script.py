"""The R script holds the right inputs and answers. Where R is installed, it is also run."""

import re
import subprocess

import numpy as np
import pytest
from helpers import beta, mixture, output, parsed, point, proportion
from msgspec import to_builtins
from planning.stating import arms, normal, rule

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.importing.export import as_csv, data_lines
from bayesdesk.kinds import all_kinds, kind_named, kind_of

NAME = 'a"); stop("ran") #\n\\ é 中 😀 `x`'
CUT = {"family": "normal", "mean": 0.3, "sd": 0.3, "upper": 0.6, "weight": 2}
MIXED = proportion(
    mixture(point(0.5, weight=1), CUT, beta(2, 3, weight=1)),
    (18, 32),
    title=NAME,
    thresholds={"proportion": [0.5]},
)
ARMS = {
    "kind": "two_proportions",
    "priors": [
        {
            "beliefs": {
                "risk_ratio": {"family": "log_normal", "mu": 0, "sigma": 1},
                "control": beta(8, 2),
            }
        }
    ],
    "data": [{"treatment": {"events": 9, "n": 10}, "control": {"events": 7, "n": 10}}],
}


def test_it_states_the_data_and_the_answers_of_the_json(write):
    script = write(MIXED, ".R").read_text(encoding="ascii")
    summary = output(MIXED)["results"][0]["posterior"]["proportion"]
    stated = re.search(r"bayesdesk = c\((.*)\)\)", script)[1].split(", ")
    wanted = [summary["median"], *summary["interval"], *summary["above"]]
    assert list(map(float, stated)) == pytest.approx(wanted, rel=5e-6)
    assert "events <- 18\nn <- 32\n" in script


def test_users_text_is_only_ever_in_a_comment_or_a_string(write):
    script = write(MIXED, ".R").read_text(encoding="ascii")
    assert "stop(" in script
    assert "stop(" not in re.sub(r'"(\\.|[^"\\])*"|#.*', "", script)


def test_each_model_says_how_every_quantity_follows():
    for kind in (each(each.new()) for each in all_kinds()):
        model = kind.describe(kind.analysis.priors[0])
        for stated in () if model.own_r else kind.belief_sets():
            linked = {model.links[name][0] for name in stated if name in model.links}
            repeated = set(model.common or kind.quantities)
            assert repeated - kind.capability(OffersModels).model_beliefs <= {
                *stated,
                *linked,
                *model.formulas,
                *model.data,
            }


def run(script):
    command = ["Rscript", script]
    return subprocess.run(
        command, cwd=script.parent, capture_output=True, encoding="utf-8", errors="replace"
    )


def pairs(script, rows):
    """R's figure and BayesDesk's, on each line that starts with one of these."""
    done = run(script)
    assert (done.returncode, done.stderr) == (0, "")
    found = re.findall(rf"^(?:{rows}).*? +(\S+) +(\S+)$", done.stdout, re.M)
    return [(float(in_r), float(ours)) for in_r, ours in found]


def test_r_finds_the_same_answers(write):
    found = pairs(write([MIXED, ARMS], ".R"), r"median|lower|upper|P\(")
    assert len(found) == 8
    for in_r, ours in found:
        assert in_r == pytest.approx(ours, abs=5e-4)


def test_r_repeats_the_plans_of_one_arm_and_two(write):
    one = {"n": 50, "looks": [10, 32, 40], "success": [rule("proportion", 0.8, above=0.5)]}
    one |= {"futility": {"predictive": 0.1}, "efficacy": {"posterior": 0.97, "value": 0.45}}
    two = {"n": arms(30, 20), "looks": [25], "truths": [0.95], "futility": {"posterior": 0.3}}
    two |= {"success": [rule("odds_ratio", 0.9, above=1), rule("risk_difference", 0.5, above=0.1)]}
    two |= {"efficacy": {"predictive": 0.9}}
    script = write([MIXED | {"plan": one | {"truths": [0.7]}}, ARMS | {"plan": two}], ".R")
    script.write_text(script.read_text().replace("N <- 1e6", "N <- 1e3"))  # checked above
    found = pairs(script, "predictive|results that|success|early_stop|expected_n")
    assert len(found) == 18 and all(ours > 0 for _, ours in found)
    for in_r, ours in found:
        assert in_r == pytest.approx(ours, abs=2e-4)


def test_r_repeats_a_plan_under_the_default_prior_of_two_arms(write):
    plan = {"n": arms(30, 20), "looks": [25], "truths": [0.8], "futility": {"predictive": 0.1}}
    plan |= {"success": [rule("risk_difference", 0.9, above=0.05)]}
    priors = to_builtins(kind_named("two_proportions").new().priors)
    data = [arms({"events": 9, "n": 15}, {"events": 4, "n": 10})]
    script = write({"kind": "two_proportions", "priors": priors, "data": data, "plan": plan}, ".R")
    script.write_text(script.read_text().replace("N <- 1e6", "N <- 1e3"))  # checked above
    found = pairs(script, "predictive|results that|success|early_stop|expected_n")
    assert len(found) == 9 and all(ours > 0 for _, ours in found)
    for in_r, ours in found:
        assert in_r == pytest.approx(ours, abs=2e-4)


def patients_with(outcome, sds):
    """With awkward names, a category that looks like a formula, and rows that must be left out."""
    rng = np.random.default_rng(5)
    age, treated = rng.normal(60, 10, 80).round(3), rng.integers(0, 2, 80)
    y = 0.05 * (age - 60) - treated + rng.normal(0, 1.5, 80)
    y = (y > 0) * 1.0 if outcome == "binary" else y.round(3)
    rows = [
        {"x": {'âge "x"': a, "arm": ["-none", "drug"][t]}, "y": each}
        for a, t, each in zip(age.tolist(), treated.tolist(), y.tolist(), strict=True)
    ]
    rows[0]["included"], rows[1]["y"], rows[2]["x"]["arm"] = False, None, None
    predictors = [{"name": 'âge "x"', "reference": 60, "per": 10}, {"name": "arm"}]
    names = "intercept", 'âge "x"', "arm[drug]", 'arm[drug]:âge "x"'
    beliefs = {name: normal(0, 1) for name in names} | {names[1]: normal(0, 1, lower=0)}
    beliefs |= {name: {"family": "half_normal", "scale": 3 / len(name)} for name in sds}
    return {"kind": "regression", "outcome": outcome, "predictors": predictors, "data": rows} | {
        "priors": [{"beliefs": beliefs}],
        "interactions": [["arm", 'âge "x"']],
        "treatment": "arm",
    }


@pytest.mark.parametrize("sds", [(), ("sd",), ("sd_treatment", "sd_control")])
def test_a_regressions_script_reads_the_exported_data(write, sds):
    analysis = patients_with("continuous" if sds else "binary", sds)
    script = write(analysis, ".R")
    assert str(analysis["data"][5]["x"]['âge "x"']) not in script.read_text(encoding="ascii")
    assert "choose File > Export Data, and save it as data.csv" in run(script).stderr
    lines = list(data_lines(kind_of(parsed(analysis))))
    (script.parent / "data.csv").write_bytes(as_csv(lines[:-1], 80))
    assert "does not hold the data" in run(script).stderr
    (script.parent / "data.csv").write_bytes(as_csv(lines, 80))
    found = pairs(script, r"intercept|.*ge \"x|arm|median|lower|upper|P\(")
    assert len(found) == 8
    width = found[6][1] - found[5][1]
    for (in_r, ours), error in zip(found, [1e-5] * 4 + [width / 50] * 3 + [0.005], strict=True):
        assert in_r == pytest.approx(ours, abs=error)
