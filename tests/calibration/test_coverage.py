"""A short run of every scenario. It finds a wrong model; `make calibrate` finds a small bias."""

import numpy as np
import pytest

from bayesdesk import kinds
from calibration.coverage import SCENARIOS, coverage


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_default_interval_holds_the_truth_and_is_not_needlessly_wide(name):
    found = coverage(name, runs=25)
    assert found.is_enough and found.is_sharp, found


def test_every_kind_has_a_scenario():
    studies = [draw(np.random.default_rng(1)) for draw, _ in SCENARIOS.values()]
    assert {study.command.split()[0] for study in studies} == set(kinds.NAMES), (
        "Each kind needs SCENARIOS, as in tests/calibration/scenarios_NAME.py"
    )
