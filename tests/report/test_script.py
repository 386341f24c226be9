"""The R script holds the right inputs and answers. Where R is installed, it is also run."""

import re
import shutil
import subprocess

import pytest
from helpers import beta, mixture, output, point, proportion

from bayesdesk.kinds import all_kinds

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
        model = kind.model()
        for stated in kind.belief_sets():
            linked = {model.links[name][0] for name in stated if name in model.links}
            assert set(kind.quantities) <= {*stated, *linked, *model.formulas, *model.data}


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_r_finds_the_same_answers(write):
    command = ["Rscript", write([MIXED, ARMS], ".R")]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert (done.returncode, done.stderr) == (0, "")
    pairs = re.findall(r"^(?:median|lower|upper|P\(.*\)) +(\S+) +(\S+)$", done.stdout, re.M)
    assert len(pairs) == 8
    for in_r, ours in pairs:
        assert float(in_r) == pytest.approx(float(ours), abs=5e-4)
