"""Modes and highest-density regions of ratios that are densest where they have little mass."""

import numpy as np
import pytest
from helpers import output
from kinds.meta_analysis import oracle
from kinds.meta_analysis.cases import HALF_CAUCHY, HALF_NORMAL, WIDE_RATIO, meta, posterior
from scipy import optimize, special, stats

from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.hpd import modes
from bayesdesk.stats.models.diagnostic import likelihood_ratio


def assert_agrees(found, log_likelihood):
    """The mode is the peak and the region's ends are equally high, to six digits."""

    def height(z):
        return log_likelihood(z) - z**2 / 50 - z  # times WIDE_RATIO, as a density of the ratio

    ((low, high),) = found["hpd"]
    peak = optimize.brentq(lambda z: height(z + 1e-3) - height(z - 1e-3), -60, 0)
    end = optimize.brentq(lambda z: height(z) - height(np.log(high)), -150, peak)
    assert [found["mode"], low] == pytest.approx(np.exp([peak, end]), rel=5e-6, abs=0)


def test_an_overall_odds_ratio_from_zero_cells():
    tables = [(0, 50, 3, 50), (0, 20, 1, 22), (2, 100, 0, 90)]
    log_tau, tau_weights = oracle.rule([-22, -12, -6, *range(-3, 8), 10, 14, 20, 28])
    tau, (u, u_weights) = np.exp(log_tau)[:, None], oracle.rule([0, 1])
    prior = tau_weights * np.exp(log_tau) * stats.halfcauchy.pdf(tau[:, 0], scale=0.5)

    def log_likelihood(mu):
        bends = np.clip((np.array([-40, -20, -8, -4, -2, 0, 2, 4, 8, 20, 40]) - mu) / tau, -9, 9)
        edges = np.sort(np.hstack([bends, np.tile(np.arange(-9, 10), (len(tau), 1))]))
        e = edges[:, :-1, None] + np.diff(edges)[..., None] * u
        weights = np.diff(edges)[..., None] * u_weights * np.exp(-(e**2) / 2)
        joint = prior.copy()
        for table in tables:
            study = np.exp(oracle.odds_ratio(*table)(mu + tau[..., None] * e))
            joint *= (weights * study).sum(axis=(1, 2))
        return np.log(joint.sum())

    found = posterior(meta("odds_ratio", WIDE_RATIO, HALF_CAUCHY, tables))["effect"]
    assert_agrees(found, log_likelihood)


def test_an_overall_odds_ratio_from_a_vague_estimate():
    tau, weights = oracle.rule(np.linspace(0, 6, 13))
    prior = weights * stats.halfnorm.pdf(tau, scale=0.5)
    found = posterior(meta("odds_ratio", WIDE_RATIO, HALF_NORMAL, [(1.0, 6.0)]))["effect"]
    assert_agrees(found, lambda mu: np.log(prior @ stats.norm.pdf(0, mu, np.hypot(6, tau))))


def test_the_odds_ratio_of_two_arms_with_a_zero_cell():
    beliefs = {"control": {"family": "uniform"}, "odds_ratio": WIDE_RATIO}
    row = {"treatment": {"events": 0, "n": 50}, "control": {"events": 3, "n": 50}}
    found = output({"kind": "two_proportions", "priors": [{"beliefs": beliefs}], "data": [row]})
    z, weights = oracle.rule(np.linspace(-40, 5, 91))
    control = weights * special.expit(z) ** 4 * special.expit(-z) ** 48
    assert_agrees(
        found["results"][0]["posterior"]["odds_ratio"],
        lambda w: np.log(control @ special.expit(-z - w) ** 50),
    )


@pytest.mark.parametrize("specificity", [(275, 0.144), (2000, 0.02), (3, 0.01)])
def test_a_level_top_with_little_probability_starts_at_zero(specificity):
    """With Y = 1 − specificity, the density of LR+ at r is E[Y; Y < 1/r], which never rises."""
    assert modes(likelihood_ratio(Beta(1, 1), Beta(*specificity), positive=True)) == [0]
