"""An ordered outcome in a regression, against polr and against the model of two groups."""

import numpy as np
import pytest
from helpers import parsed

from bayesdesk import kinds
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.cli import main
from bayesdesk.output.answer import answer
from bayesdesk.output.screen import all_pages
from bayesdesk.project.values import View

WORDS = np.array(["none", "mild", "moderate", "severe", "dead"])


def stroke_sheet(header="mRS", called=lambda level: level, n=300):
    rng, treated = np.random.default_rng(3), np.arange(n) % 2
    age = rng.normal(70, 10, n).round()
    worse = rng.logistic(size=n) - 0.6 * treated + (age - 70) / 12
    levels = called(np.searchsorted([-2, -0.8, 0.3, 1.5], worse))
    rows = zip(levels, np.array(["placebo", "drug"])[treated], age, strict=True)
    return f"{header},arm,age\n" + "".join(f"{y},{arm},{x}\n" for y, arm, x in rows)


def imported(folder, sheet, *arguments):
    data, project = folder / "sheet.csv", folder / "made.bayesdesk"
    data.write_text(sheet)
    assert not main(["new", "regression", "--data", str(data), "-o", str(project), *arguments])
    return Scene(Result(kinds.kind_of(kinds.load(project).project.analyses[0])), View())


@pytest.mark.parametrize(
    "sheet",
    [stroke_sheet(), stroke_sheet("GOSE", lambda k: 8 - k), stroke_sheet("outcome", WORDS.take)],
    ids=["lowest is best", "highest is best", "words"],
)
def test_the_adjusted_fit_is_that_of_polr(tmp_path, sheet):
    # MASS::polr(factor(mRS) ~ I(arm == "drug") + I(age / 10), Hess = TRUE), with the signs changed
    scene = imported(tmp_path, sheet)
    usual = scene.result.classical(scene.stop)
    found = [(each.estimate, each.se) for each in usual.values()]
    assert np.ravel(found) == pytest.approx([0.651999, 0.211439, -0.970608, 0.116042], abs=2e-6)
    assert scene.after.median == pytest.approx(found[0][0], abs=0.02)
    assert "drug increases the chance of a better" in answer(scene).sentence
    assert len(all_pages(scene)["model/table"].make().table.rows) == 2


def test_with_the_treatment_alone_it_is_the_model_of_two_groups(tmp_path):
    table = {"drug": [9, 6, 3, 2], "placebo": [3, 5, 6, 6]}
    lines = (f"{y},{arm}\n" * n for arm, counts in table.items() for y, n in enumerate(counts))
    scene = imported(tmp_path, "mRS,arm\n" + "".join(lines))
    belief = {"odds_ratio": {"family": "log_normal", "mu": 0, "sigma": 2.5}}
    row = dict(zip(("treatment", "control"), table.values(), strict=True))
    exact = parsed({"kind": "ordinal", "priors": [{"beliefs": belief}], "data": [row]})
    interval = Scene(Result(kinds.kind_of(exact)), View()).after.interval
    assert scene.after.interval == pytest.approx(np.log(interval), abs=0.02)


@pytest.mark.parametrize(("treated", "controls"), [([2] * 5, [2] * 5), ([0, 0, 1], [3, 4, 4])])
def test_one_level_or_no_overlap_has_a_posterior_but_no_usual_estimate(tmp_path, treated, controls):
    lines = [f"{y},drug\n" for y in treated] + [f"{y},placebo\n" for y in controls]
    scene = imported(
        tmp_path,
        "mRS,arm\n" + "".join(lines),
        "--column",
        "outcome=mRS",
        "--set",
        "outcome=ordinal",
    )
    assert scene.result.classical(scene.stop)[scene.name].estimate is None
    assert scene.after.median >= 0 and answer(scene).sentence
