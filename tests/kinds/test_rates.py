"""One event rate, against brute force, SciPy's distributions and mpmath."""

import mpmath as mp
import numpy as np
import pytest
from oracles.beliefs import BELIEFS, around, assert_step_agrees, belief, grid, mixture, resolved
from pytest import approx
from scipy import special, stats

from bayesdesk.stats.classical import classical_rate
from bayesdesk.stats.distributions.likelihoods import Poisson
from bayesdesk.stats.distributions.prediction import predict_events
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.priors.effective_sample_size import PoissonEss

EVENTS, EXPOSURE = np.array([[0], [3], [400.0]]), np.array([[2], [7], [900.0]])


def prior(stated):
    return resolved(stated, POSITIVE).distribution


@pytest.mark.parametrize("stated", BELIEFS, ids=lambda each: each["family"])
def test_updating_agrees_with_brute_force(stated):
    stack = Poisson(EVENTS, EXPOSURE)
    track = Track.of_stack(update(prior(stated), stack).distribution, 0.9, (0.45,))
    for step in range(3):
        likelihood = stack.take(step)
        updated = update(prior(stated), likelihood)
        summary = Summary(updated.distribution, 0.9, (0.45,))
        edges = np.exp(around(-0.8, 0.3, 5.5, 300, *np.log([0.45, summary.median])))
        x, logs, _ = grid(stated, edges, floor=0)
        logs = logs + stats.poisson.logpmf(EVENTS[step], x * EXPOSURE[step])
        weights = special.softmax(logs)
        assert updated.log_evidence + likelihood.log_constant == approx(special.logsumexp(logs))
        assert_step_agrees(summary, track, step, x, weights, 0.45)
        if step == 1:
            future = predict_events(updated.distribution, 20)
            counts = np.array([0.0, 8, 30])
            more = stats.poisson.sf(counts[:, None], 20 * x) @ weights
            assert future.tails(counts)[1] == approx(more, rel=1e-6, abs=0)


def test_a_flat_prior_on_the_log_needs_an_event():
    stack = update(prior(belief("log_uniform")), Poisson(EVENTS, EXPOSURE))
    assert np.isfinite(stack.log_evidence).ravel().tolist() == [False, True, True]
    medians = stack.distribution.quantile(np.array([0.5]))[1:]
    assert medians == approx(stats.gamma(EVENTS[1:], scale=1 / EXPOSURE[1:]).median())
    assert not update(prior(belief("log_uniform")), Poisson(0.0, 5.0)).distribution.proper


def test_a_rate_of_exactly_zero_survives_only_until_an_event():
    stated = prior(mixture((1, belief("point", value=0)), (1, belief("point", value=1))))
    assert update(stated, Poisson(0.0, 2.0)).distribution.weights[0] == approx(special.expit(2))
    assert update(stated, Poisson(1.0, 2.0)).distribution.weights[0] == 0


def test_a_billion_events_keep_their_digits():
    vague = prior(belief("log_normal", mu=0, sigma=100))
    mean, sd = update(vague, Poisson(1e9, 1e9)).distribution.moments()
    assert (mean, sd) == approx((1, 1e9**-0.5), rel=0, abs=1e-10)


@pytest.mark.parametrize(
    ("shape", "rate", "exposure"), [(6, 7, 4), (0.5, 25, 1e-3), (0.01, 1, 30), (4e4, 1e3, 1e4)]
)
@pytest.mark.parametrize("limits", [{}, {"upper": 1e9}])  # a limit forces the general method
def test_a_gamma_belief_predicts_a_negative_binomial(shape, rate, exposure, limits):
    found = predict_events(prior(belief("gamma", shape=shape, rate=rate, **limits)), exposure)
    exact = stats.nbinom(shape, rate / (rate + exposure))
    counts = (0, exact.median(), exact.isf(1e-6), np.ceil(exact.mean() + 30 * exact.std() + 20))
    summary = Summary(found, 0.95, counts)
    assert summary.moments == approx((exact.mean(), exact.std()))
    assert summary.interval == exact.interval(0.95)
    assert summary.below == approx(exact.cdf(counts), rel=1e-6, abs=1e-300)
    assert summary.above == approx(exact.sf(counts), rel=1e-6, abs=0)


def test_a_count_far_beyond_the_listed_ones_still_has_its_chance():
    found = predict_events(prior(belief("log_normal", mu=0, sigma=0.5)), 3)

    def integrand(z):
        return mp.npdf(z, 0, 0.5) * mp.gammainc(501, 0, 3 * mp.exp(z), regularized=True)

    chance = float(mp.quad(integrand, np.linspace(4.5, 7.5, 25), method="gauss-legendre"))
    assert found.values[-1] < 500
    assert found.tails(np.array([500.0]))[1] == approx([chance], rel=1e-6, abs=0)


def test_no_prediction_where_the_count_could_be_anything():
    assert predict_events(prior(belief("half_cauchy", scale=1)), 10) is None
    assert predict_events(prior(belief("log_normal", mu=0, sigma=1000)), 10) is None
    assert predict_events(prior(belief("gamma", shape=2, rate=1)), 0).moments() == (0, 0)


def test_classical_rate():
    found = classical_rate(10, 2, 0.95, 2.0)
    assert found.exact == approx(stats.chi2.ppf([0.025, 0.975], [20, 22]) / 4)
    assert found.p_value == approx(2 * stats.poisson.sf(9, 4))
    assert classical_rate(0, 25, 0.95, None).exact == approx((0, -np.log(0.025) / 25))
    assert classical_rate(0, 0, 0.95, None).estimate is None


def test_a_gamma_prior_is_worth_its_rate_in_exposure():
    gamma = stats.gamma(3, scale=1 / 40)
    assert PoissonEss().worth(gamma.mean(), gamma.std()) == approx(40)
    assert PoissonEss().sd(gamma.mean(), 40) == approx(gamma.std())
