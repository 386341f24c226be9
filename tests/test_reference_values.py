"""Values from papers, peers and brute force. Each has its source and that source's tolerance."""

import pytest
from msgspec.structs import replace

from bayesdesk import cli, verifying

CASES = verifying.cases()
UPTAKE = next(case for case in CASES if case.name == "Screening uptake")
MEAN = "results.0.posterior.proportion.mean"


@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_agrees_with_its_source(case):
    outcome = verifying.recompute(case)
    assert outcome.comparisons and outcome.agrees, verifying.report([outcome], every_value=False)


def verify(monkeypatch, capsys, cases, *options):
    monkeypatch.setattr(verifying, "cases", lambda: cases)
    return cli.main(["verify", *options]), capsys.readouterr().out


def test_verify_shows_each_case_with_its_source(monkeypatch, capsys):
    status, printed = verify(monkeypatch, capsys, [UPTAKE, UPTAKE], "--values")
    assert status == 0
    assert f"agrees   Screening uptake ({UPTAKE.source})" in printed
    assert f"{MEAN}: {27.2 / 55:.9g}, against" in printed
    assert f"All {2 * len(UPTAKE.values)} values in 2 cases agree" in printed


@pytest.mark.parametrize(
    "values",
    [
        {MEAN: (27.2 / 55 + 2e-6, 1e-6)},
        {MEAN: (None, 0)},
        {"results.0.weights.proportion.0": (0.5, 1)},  # there is no mixture
    ],
    ids=["just outside", "should not exist", "missing"],
)
def test_verify_fails_for_one_wrong_value(monkeypatch, capsys, values):
    status, printed = verify(monkeypatch, capsys, [UPTAKE, replace(UPTAKE, values=values)])
    assert status == 1
    assert "DIFFERS" in printed or "FAILED" in printed
    assert "1 of the 2 cases did not agree" in printed
