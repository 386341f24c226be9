"""A density with a level top, on which a huge log likelihood leaves ripples of rounding."""

import pytest
from helpers import output


@pytest.mark.parametrize("n", [300_000, 3_000_000_000])
def test_the_highest_region_of_a_level_top_is_its_middle(n):
    beliefs = {
        "control": {"family": "uniform", "lower": 2.8, "upper": 2.83},
        "treatment": {"family": "uniform", "lower": 4.4, "upper": 5.6},
        "sd": {"family": "log_normal", "mu": -2, "sigma": 3.7},
    }
    row = {"control": {"n": n, "mean": -10.5, "sd": 6.45}}
    found = output({"kind": "two_means", "priors": [{"beliefs": beliefs}], "data": [row]})
    difference = found["results"][0]["posterior"]["difference"]
    assert difference["hpd"] == [pytest.approx(difference["interval"], rel=1e-5)]
