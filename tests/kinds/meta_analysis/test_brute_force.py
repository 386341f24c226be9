"""Six digits of a meta-analysis, far tails included, against brute force and closed forms."""

import math

import numpy as np
import pytest
from helpers import beta, logit_normal, mixture, output, point, result_of
from kinds.meta_analysis import oracle
from kinds.meta_analysis.cases import (
    CRINS,
    FLAT,
    HALF_CAUCHY,
    HALF_NORMAL,
    WIDE_RATIO,
    meta,
    normal,
    posterior,
)
from scipy import integrate, special, stats


def _on_logits(density):
    return lambda z: density(special.expit(z)) * special.expit(z) * special.expit(-z)


def _two_normals(z):
    return 0.8 * stats.norm.pdf(z, 0, 0.2) + 0.2 * stats.norm.pdf(z, 0, 3)


_HALF = stats.halfnorm(0, 0.5).pdf, [0, 1e-3, 0.01, 0.04, 0.12, 0.3, 0.6, 1, 1.6, 2.4, 3.4]
_TO_Z = {"proportion": special.logit, "odds_ratio": np.log, "difference": np.array}
_HUGE = [(0.01, 0.003), (-0.9, 0.5), (-0.7, 0.6), (-1.1, 0.4), (-0.6, 0.45)]
_FAR = np.outer([-1, 1], 0.5 * 1.7 ** np.arange(38)).ravel()
# The analysis; then the density and panels for mu, and those for tau.
BRUTE = {
    "zero cells in one arm": (
        ("proportion", logit_normal(0, 2), HALF_NORMAL, [(0, 15), (0, 40), (3, 25)]),
        (stats.norm(0, 2).pdf, np.linspace(-11, 3, 12)),
        _HALF,
    ),
    "a beta belief, and a uniform one": (
        ("proportion", beta(2, 9), FLAT | {"upper": 1}, [(12, 12), (3, 20)]),
        (_on_logits(stats.beta(2, 9).pdf), np.linspace(-7, 3, 11)),
        (np.ones_like, [0, 0.01, 0.1, 0.3, 0.5, 0.75, 1]),
    ),
    "zero cells in two arms": (
        (
            "odds_ratio",
            WIDE_RATIO,
            HALF_NORMAL,
            [(0, 22, 1, 21), (0, 30, 0, 30), (2, 35, 7, 35)],
        ),
        (stats.norm(0, 5).pdf, np.linspace(-14, 6, 17)),
        _HALF,
    ),
    "a huge study among tiny ones": (
        (
            "difference",
            {"family": "student_t", "df": 3, "location": 0, "scale": 1},
            HALF_NORMAL,
            _HUGE,
        ),
        (stats.t(3).pdf, np.append(np.linspace(-6, 5, 30), 0.01 + _FAR[np.abs(_FAR) < 40] / 100)),
        _HALF,
    ),
    "a belief that is cut off": (
        ("difference", normal(0, 1, lower=-1.2), HALF_NORMAL, CRINS),
        (stats.norm.pdf, np.linspace(-1.2, 4, 20)),
        _HALF,
    ),
    "a mixture": (
        (
            "difference",
            mixture(normal(0, 0.2, weight=0.8), normal(0, 3, weight=0.2)),
            HALF_NORMAL,
            CRINS[:3],
        ),
        (_two_normals, np.linspace(-8, 5, 60)),
        _HALF,
    ),
    "one study, flat and half-Cauchy": (
        ("difference", FLAT, HALF_CAUCHY, CRINS[:1]),
        (np.ones_like, -2.3 + np.append(_FAR, _FAR[[37, -1]][:, None] * [3, 10])),
        (stats.halfcauchy(0, 0.5).pdf, [0, *(1e-3 * 2.0 ** np.arange(39))]),
    ),
}


@pytest.mark.parametrize("name", BRUTE)
def test_six_digits_against_brute_force(name):
    (measure, effect, tau, studies), of_mu, of_tau = BRUTE[name]
    result = result_of(meta(measure, effect, tau, studies))
    found = {
        q: result.priors[0].summary(q, result.rows)
        for q in ("effect", "tau", "new_study", "study_1")
    }
    own = {"proportion": oracle.binomial, "odds_ratio": oracle.odds_ratio}.get(
        measure, lambda *pair: pair
    )
    mu, new, first = _TO_Z[measure](
        [found["effect"].interval[1], found["new_study"].quartiles[0], found["study_1"].interval[0]]
    )
    wanted = oracle.below(
        [own(*s) for s in studies], *of_mu, *of_tau, mu, found["tau"].median, new, first
    )
    assert wanted == pytest.approx([0.975, 0.5, 0.25, 0.025], abs=2e-7)


def _given_tau(tau, studies, prior_sd):
    """The evidence, and the mean and variance of mu, from the joint normal of all the estimates."""
    y, se = np.array(studies).T
    covariance = np.diag(se**2 + tau**2) + prior_sd**2
    gain = np.linalg.solve(covariance, np.full(len(y), prior_sd**2))
    return (
        stats.multivariate_normal(cov=covariance).pdf(y),
        gain @ y,
        prior_sd**2 * (1 - gain.sum()),
    )


def _expected(value, studies, prior_sd=4, scale=0.5):
    def term(tau, f):
        evidence, mean, variance = _given_tau(tau, studies, prior_sd)
        return evidence * stats.halfnorm.pdf(tau, 0, scale) * f(tau, mean, variance)

    taus, weights = oracle.rule(np.linspace(0, 16 * scale, 13))
    top, bottom = (weights @ [term(tau, f) for tau in taus] for f in (value, lambda *_: 1))
    return top / bottom


@pytest.mark.parametrize(
    "effect", [normal(0, 4), normal(0, 4, lower=-1000)], ids=["closed", "grid"]
)
def test_a_far_tail_keeps_its_digits(effect):
    found = posterior(
        meta(
            "difference",
            effect,
            HALF_NORMAL,
            CRINS,
            thresholds={"effect": [3], "new_study": [9], "tau": [3]},
        )
    )
    assert found["effect"]["above"][0] == pytest.approx(
        _expected(lambda t, m, v: stats.norm.sf(3, m, v**0.5), CRINS), rel=1e-6, abs=0
    )
    assert found["new_study"]["above"][0] == pytest.approx(
        _expected(lambda t, m, v: stats.norm.sf(9, m, (v + t**2) ** 0.5), CRINS), rel=1e-6, abs=0
    )
    top, bottom = (
        integrate.quad(
            lambda t: _given_tau(t, CRINS, 4)[0] * math.exp(-2 * t**2), low, 8, epsabs=0
        )[0]
        for low in (3, 0)
    )
    assert found["tau"]["above"][0] == pytest.approx(top / bottom, rel=1e-6, abs=0)


def test_the_mean_of_a_ratio_is_found_or_said_not_to_exist():
    ratios, effect = [(math.exp(y), se) for y, se in CRINS], WIDE_RATIO | {"sigma": 4}
    found = posterior(meta("odds_ratio", effect, HALF_NORMAL, ratios))
    assert found["new_study"]["mean"] == pytest.approx(
        _expected(lambda t, m, v: np.exp(m + (v + t**2) / 2), CRINS), rel=1e-6
    )
    heavy = posterior(meta("odds_ratio", effect, HALF_CAUCHY, ratios))
    assert heavy["new_study"]["mean"] is None and heavy["study_1"]["sd"] > 0
    two = posterior(meta("difference", FLAT, HALF_CAUCHY, CRINS[:2]))  # the tail falls as tau⁻³
    assert two["tau"]["mean"] > 0 and two["tau"]["sd"] is None and two["new_study"]["sd"] is None


def test_bayes_factors_and_weights_for_a_common_effect():
    analysis = meta("difference", normal(0, 4), point(0), CRINS)
    either = mixture(point(0, weight=1), HALF_NORMAL | {"weight": 1})
    analysis["priors"] += [
        {"beliefs": {"effect": normal(0, 4), "tau": tau}} for tau in (HALF_NORMAL, either)
    ]
    common, random, both = output(analysis)["results"]
    evidence, mean, variance = _given_tau(0, CRINS, 4)
    factor = (
        integrate.quad(
            lambda t: _given_tau(t, CRINS, 4)[0] * stats.halfnorm.pdf(t, 0, 0.5), 0, 6, epsabs=0
        )[0]
        / evidence
    )
    assert random["log_bayes_factor"] == pytest.approx(math.log(factor), abs=1e-7)
    assert both["weights"]["tau"] == pytest.approx(
        [1 / (1 + factor), factor / (1 + factor)], rel=1e-6
    )
    for name in ("effect", "new_study", "study_3"):
        assert common["posterior"][name]["interval"] == pytest.approx(
            stats.norm.interval(0.95, mean, variance**0.5), rel=1e-7
        )
