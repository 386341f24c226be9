"""The R script follows each model, or says that it cannot."""

import re
import subprocess

import pytest
from helpers import arms, by_default, result_of

from bayesdesk.progress import unwatched
from bayesdesk.report.r.script import script

COUNTS, EVENTS, MEANS = ("events", "n"), ("events", "exposure"), ("n", "mean", "sd")
TRIAL, WARDS = arms(COUNTS, (4, 30, 9, 28)), arms(EVENTS, (30, 100, 9, 20), (4, 60, 20, 240))
UNITS = arms(MEANS, (8, 19.0, 4.0, 3, 18.0, 1.5), (4, 35.0, 6.0, 9, 31.0, 2.0))
ON_DIFFERENCE = {"odds_ratio": None, "risk_difference": {"family": "normal", "mean": 0, "sd": 0.2}}
ON_RATIO = {"odds_ratio": None, "risk_ratio": {"family": "log_normal", "mu": 0, "sigma": 0.5}}
CENTRES = arms(COUNTS, (120, 400, 35, 100), (4, 100, 24, 400))
REPEATED = [
    *(by_default("two_proportions", *TRIAL, beliefs=b) for b in ({}, ON_DIFFERENCE, ON_RATIO)),
    by_default("two_proportions", *CENTRES),
    by_default("two_rates", WARDS[0]),
    by_default("two_rates", *WARDS, beliefs={"dispersion": None}),
    by_default("two_means", UNITS[1]),
    by_default("two_means", UNITS[1], scale="log"),
    by_default("two_means", *UNITS),
]


def test_r_finds_the_same_answers(tmp_path):
    path = tmp_path / "all.R"
    text = script([result_of(each) for each in REPEATED], unwatched)
    path.write_text(text.replace("N <- 1e6", "N <- 1e5"), encoding="utf-8")
    done = subprocess.run(["Rscript", path], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    rows = re.findall(r"^(?:median|lower|upper|P\().*? +(\S+) +(\S+)$", done.stdout, re.M)
    assert len(rows) == 4 * len(REPEATED)
    for start in range(0, len(rows), 4):
        *ends, chance = ([float(x) for x in row] for row in rows[start : start + 4])
        assert chance[0] == pytest.approx(chance[1], abs=0.003)
        assert all(abs(in_r - ours) < 0.01 * (ends[2][1] - ends[1][1]) for in_r, ours in ends)


@pytest.mark.parametrize(
    "analysis",
    [
        by_default("rate", *({"events": k, "exposure": 100} for k in (3, 40, 12))),
        by_default("two_proportions", *CENTRES, beliefs=ON_RATIO),
    ],
)
def test_it_says_what_it_cannot_repeat(analysis):
    text = script([result_of(analysis)], unwatched)
    assert 'cat("The script cannot repeat' in text and "prior <- list" not in text
