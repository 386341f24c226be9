"""A published ratio or difference, and stating beliefs on the real and positive scales."""

import numpy as np
import pytest
from oracles.beliefs import (
    BELIEFS,
    FAMILIES,
    around,
    assert_step_agrees,
    belief,
    frozen,
    grid,
    moments,
    resolved,
)
from pytest import approx
from scipy import optimize, special, stats

from bayesdesk.errors import InputError
from bayesdesk.stats.classical import classical_estimate
from bayesdesk.stats.distributions import fitting
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.prediction import predict_estimate
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

SCALES = pytest.mark.parametrize("scale", [REAL, POSITIVE], ids=["difference", "ratio"])
ESTIMATES, SES = np.array([[0.9], [0.3], [0.44]]), np.array([[0.5], [0.15], [0.02]])


def family(stated):
    return stated["family"]


@SCALES
@pytest.mark.parametrize("stated", BELIEFS, ids=family)
def test_updating_and_prediction_agree_with_brute_force(stated, scale):
    prior = resolved(stated, scale).distribution
    stack = NormalEstimate(scale.to_z(ESTIMATES), SES, scale)
    track = Track.of_stack(update(prior, stack).distribution, 0.9, (0.45,))
    z = np.log if scale is POSITIVE else np.asarray
    for step in range(3):
        likelihood = stack.take(step)
        updated = update(prior, likelihood)
        summary = Summary(updated.distribution, 0.9, (0.45,))
        edges = around(0.45, 0.1, 7, 400, summary.median, *0.5 ** np.arange(50))
        x, logs, _ = grid(stated, edges, scale.lower)
        logs = logs + stats.norm.logpdf(z(ESTIMATES[step]), z(x), SES[step])
        weights = special.softmax(logs)
        found = updated.log_evidence + likelihood.log_constant
        assert found == approx(special.logsumexp(logs), abs=1e-7)
        assert_step_agrees(summary, track, step, x, weights, 0.45)
        if step == 1:
            future, at = predict_estimate(updated.distribution, 0.2, scale), np.array([0.3, 3.0])
            more = stats.norm.sf(z(at)[:, None], z(x), 0.2) @ weights
            assert future.tails(at)[1] == approx(more, rel=1e-6, abs=0)
            noise, shares = special.roots_hermitenorm(20)
            values = scale.to_x(z(x)[:, None] + 0.2 * noise).ravel()
            chances = np.outer(weights, shares / shares.sum()).ravel()
            assert future.moments() == approx(moments(values, chances))


def test_a_flat_prior_on_the_log_returns_the_published_interval():
    prior = resolved(belief("log_uniform"), POSITIVE).distribution
    posterior = update(prior, NormalEstimate(np.log(0.6), 0.18, POSITIVE)).distribution
    interval = stats.lognorm(0.18, scale=0.6).interval(0.95)
    assert Summary(posterior, 0.95, ()).interval == approx(interval)
    classical = classical_estimate(np.log(0.6), 0.18, 0.95, 1.0, POSITIVE)
    assert (classical.estimate, *classical.exact) == approx((0.6, *interval))
    assert classical.p_value == approx(2 * stats.norm.cdf(np.log(0.6) / 0.18))


def test_cauchy_plus_noise_is_the_voigt_profile():
    cauchy = resolved(belief("student_t", df=1, location=0, scale=2), REAL).distribution
    found, x = predict_estimate(cauchy, 0.5), np.array([0.0, 3, -40, 1e5])
    assert found.density(x) == approx(special.voigt_profile(x, 0.5, 2), rel=1e-6, abs=0)
    assert found.moments() == (None, None)


def test_a_cauchy_cut_on_one_side_is_still_proper():
    cut = resolved(belief("student_t", df=1, location=2, scale=0.003, lower=2), REAL).distribution
    summary = Summary(cut, 0.95, ())
    assert summary.interval == approx(stats.halfcauchy(2, 0.003).interval(0.95))
    assert summary.moments == (None, None)


def test_every_family_is_covered():
    assert {family(each) for each in FAMILIES} == set(fitting.FAMILIES)


STATED = [
    *FAMILIES,
    belief("gamma", shape=5e4, rate=2e9),
    belief("gamma", shape=0.2, rate=1e-4),
    belief("log_normal", mu=-12, sigma=0.01),
    belief("normal", mean=1e6, sd=0.01),
    belief("student_t", df=30, location=4e5, scale=2e3),
    belief("half_normal", scale=200),
    belief("scaled_inverse_chi", df=1000, scale=1e-4),
]


def scipy_quantile(stated, p):
    return float(np.exp(optimize.brentq(lambda z: frozen(stated).cdf(np.exp(z)) - p, -60, 30)))


@SCALES
@pytest.mark.parametrize("stated", STATED, ids=family)
def test_quantiles_give_the_fields_back_whichever_one_is_held_fixed(stated, scale):
    names = fitting.FAMILIES[family(stated)].fields
    for fixed in [(), *((name,) for name in names if len(names) > 1)]:
        ps = [0.975, 0.1, 0.6][: len(names) - len(fixed)]
        quantiles = [{"p": p, "value": scipy_quantile(stated, p)} for p in ps]
        given = belief(family(stated), quantiles=quantiles, **{k: stated[k] for k in fixed})
        fitted = resolved(given, scale).fitted
        assert [fitted[k] for k in names] == approx([stated[k] for k in names], rel=1e-4)


WITH_A_MEAN = [each for each in FAMILIES if family(each) not in ("half_cauchy", "log_student_t")]


@SCALES
@pytest.mark.parametrize("stated", WITH_A_MEAN, ids=family)
def test_a_mean_and_sd_give_the_fields_back(stated, scale):
    x, logs, _ = grid(stated, around(0.5, 0.2, 20, 600, *0.5 ** np.arange(50)))
    mean, sd = map(float, moments(x, np.exp(logs)))
    fixed = {"df": stated["df"]} if family(stated) == "student_t" else {}
    given = belief(family(stated), mean=mean, sd=sd, **fixed)
    assert resolved(given, scale).fitted == approx(stated)


@pytest.mark.parametrize(
    "given",
    [belief("half_cauchy", mean=1), belief("student_t", df=2, mean=0, sd=1)],
    ids=family,
)
def test_a_moment_that_the_family_lacks_is_refused(given):
    with pytest.raises(InputError):
        resolved(given, REAL)
