"""Modes and highest-density regions."""

import numpy as np
import pytest
from helpers import output
from scipy import optimize, stats

from bayesdesk.stats.distributions.families import Beta, Gamma, Normal, StudentT
from bayesdesk.stats.distributions.hpd import highest_density_region, modes
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.numerics.scales import POSITIVE, REAL


@pytest.mark.parametrize("n", [300_000, 3_000_000_000])
def test_the_highest_region_of_a_level_top_is_its_middle(n):
    """A huge log likelihood leaves ripples of rounding on it."""
    beliefs = {
        "control": {"family": "uniform", "lower": 2.8, "upper": 2.83},
        "treatment": {"family": "uniform", "lower": 4.4, "upper": 5.6},
        "sd": {"family": "log_normal", "mu": -2, "sigma": 3.7},
    }
    row = {"control": {"n": n, "mean": -10.5, "sd": 6.45}}
    found = output({"kind": "two_means", "priors": [{"beliefs": beliefs}], "data": [row]})
    difference = found["results"][0]["posterior"]["difference"]
    assert difference["hpd"] == [pytest.approx(difference["interval"], rel=1e-5)]


def by_root_finding(frozen, level):
    """The interval with the same density at both ends, from SciPy's distribution alone."""

    def ends(tail):
        return frozen.ppf([tail, tail + level])

    tail = optimize.brentq(
        lambda p: np.diff(frozen.logpdf(ends(p)))[0], 1e-14, 1 - level - 1e-14, xtol=1e-16
    )
    return ends(tail)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
@pytest.mark.parametrize(
    ("ours", "theirs", "mode"),
    [
        (Beta(3.0, 40.0), stats.beta(3, 40), 2 / 41),
        (Beta(4e6, 6e6), stats.beta(4e6, 6e6), (4e6 - 1) / (1e7 - 2)),
        (Gamma(2.5, 800.0), stats.gamma(2.5, scale=1 / 800), 1.5 / 800),
        (Normal(1e6, 3.0), stats.norm(1e6, 3), 1e6),
        (Normal(0.3, 0.8, POSITIVE), stats.lognorm(0.8, scale=np.exp(0.3)), np.exp(0.3 - 0.64)),
        (StudentT(3.0, -2.0, 0.5), stats.t(3, -2, 0.5), -2),
    ],
)
def test_one_peak_against_root_finding(ours, theirs, mode, level):
    near = 1e-7 * theirs.std()
    [region] = highest_density_region(ours, level)
    assert region == pytest.approx(by_root_finding(theirs, level), abs=near, rel=0)
    assert modes(ours) == pytest.approx([mode], abs=near, rel=0)


def test_a_short_mode_is_exact():
    assert modes(Beta(10.0, 8.0)) == [9 / 16]
    assert modes(Gamma(2.0, 800.0)) == [0.00125]
    assert modes(StudentT(4.0, 0.0, 7.0)) == [0.0]


def test_a_flat_density_has_no_mode_and_a_central_region():
    assert modes(Beta(1.0, 1.0)) == []
    assert highest_density_region(Beta(1.0, 1.0), 0.9) == [pytest.approx((0.05, 0.95))]


def test_twin_peaks_tie_and_split_the_region():
    twins = mix(REAL, [Normal(-20.0, 1.0), Normal(20.0, 1.0)], [1, 1])
    half = stats.norm.ppf(0.975)
    assert modes(twins) == [-20, 20]
    expected = [pytest.approx((at - half, at + half), abs=1e-7) for at in (-20, 20)]
    assert highest_density_region(twins, 0.95) == expected


def test_the_mode_of_an_sd_whose_log_likelihood_is_huge_far_below_it():
    beliefs = {
        "control": {"family": "point", "value": -21.5},
        "difference": {"family": "student_t", "df": 3, "location": 26.4, "scale": 1.35},
        "sd": {"family": "gamma", "shape": 3.07, "rate": 16.4},
    }
    row = {
        "treatment": {"n": 3_000_000, "mean": -26.6, "sd": 62.1},
        "control": {"n": 60, "mean": 6.4, "sd": 0.104},
    }
    found = output({"kind": "two_means", "priors": [{"beliefs": beliefs}], "data": [row]})
    sd = found["results"][0]["posterior"]["sd"]
    assert sd["mode"] == pytest.approx(sd["median"], rel=1e-6)
    assert sd["hpd"] == [pytest.approx(sd["interval"], rel=1e-6)]
