"""The proportional-odds model, against a fine lattice, closed forms and brute force."""

import numpy as np
import pytest
from scipy import special

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.ordinal.likelihood import log_marginal
from bayesdesk.stats.models.ordinal.model import OrdinalModel
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, UNIT

ENDS = np.array([0.025, 0.5, 0.975])
SPARSE = np.array([[4.0, 3, 0, 1, 0], [0, 0, 0, 3, 5]])


def on_lattice(table, theta, step):
    """The trapezoid rule, with every cut on one lattice."""
    c, size = np.arange(-20, 20, step), table.shape[1]
    gaps, arms = c[:, None] - c, ((table[0], 0.5), (table[1], -0.5), (np.ones(size), 0))
    logits = [c[:, None] + shift * theta for _, shift in arms]

    def factor(k):
        pairs = zip(arms, logits, strict=True)
        return sum(
            n[k] * special.log_expit(x) + n[k + 1] * special.log_expit(-x) for (n, _), x in pairs
        )

    logs = factor(0)
    for k in range(1, size - 1):
        kernel = np.heaviside(gaps, 0.5) * (-np.expm1(-np.abs(gaps))) ** table[:, k].sum()
        top = logs.max(axis=0)
        logs = np.log(step * kernel @ np.exp(logs - top) + 1e-300) + top + factor(k)
    return special.logsumexp(logs, axis=0) + np.log(step) + special.gammaln(size)


@pytest.mark.parametrize(
    ("table", "theta"),
    [
        ([[6, 21, 49, 43, 52, 13, 49], [1, 15, 35, 44, 81, 32, 59]], [-0.3, 0.2, 0.5, 1.1]),
        (SPARSE, [1, 3, 5, 9]),
        ([[0, 30, 20, 0], [0, 10, 40, 0]], [0, 1.7, 3]),
        ([[1, 0, 0], [0, 0, 1]], [-8, 0, 2, 12]),
    ],
)
def test_the_likelihood_is_that_of_a_fine_lattice(table, theta):
    table, theta = np.array(table, float), np.array(theta, float)
    exact = (4 * on_lattice(table, theta, 0.02) - on_lattice(table, theta, 0.04)) / 3
    curve = OrdinalModel(table).likelihood
    assert curve.log_kernel(theta) + curve.log_factor == pytest.approx(exact, abs=2e-6)


@pytest.mark.parametrize("size", [1, 1e3, 1e6])
def test_rare_levels_among_any_number_of_patients(size):
    """At θ = 0 the integral is Dirichlet's. Reversed, the chain is integrated the other way."""
    table = size * np.array([[30, 0, 40, 10, 0], [20, 0, 40, 20, 0]]) + [0, 1, 0, 0, 0]
    a, model = table.sum(axis=0) + 1, OrdinalModel(table)
    dirichlet = special.gammaln(a).sum() - special.gammaln(a.sum()) + special.gammaln(5)
    assert log_marginal(table, np.zeros(1))[0] == pytest.approx(dirichlet, abs=2e-6)
    theta = model.estimate[0] + model.estimate[1] * np.array([-4, -1, 0, 2, 5])
    found = model.likelihood.log_kernel(theta) + model.likelihood.log_factor
    assert found == pytest.approx(log_marginal(table[:, ::-1], -theta), abs=2e-6)


@pytest.mark.parametrize(
    "prior",
    [
        Normal(0, 2.5, POSITIVE),
        Normal(1.5, 0.01, POSITIVE),
        point(POSITIVE, 6.0),
        point(POSITIVE, 0.8),
    ],
)
def test_contrasts_and_shares_agree_with_importance_sampling(prior):
    rng, model = np.random.default_rng(1), OrdinalModel(SPARSE)
    theta = np.log(prior.quantile(rng.random(900_000)))[:, None]
    tilt = 0.15 * SPARSE.sum(axis=0)  # towards the data, so that more draws count
    midway = rng.dirichlet(1 + tilt, len(theta))
    cuts = special.logit(midway.cumsum(axis=1)[:, :-1])
    t, c = (np.diff(special.expit(cuts + s * theta), prepend=0, append=1) for s in (0.5, -0.5))
    weights = special.softmax(np.log(t) @ SPARSE[0] + np.log(c) @ SPARSE[1] - np.log(midway) @ tilt)
    ratio = update(prior, model.likelihood).distribution
    assert model.shares(2).expected(ratio) == pytest.approx(
        np.array([weights @ t, weights @ c]), abs=0.003
    )
    wins = (t * (1 - c.cumsum(axis=1) + c / 2)).sum(axis=1)
    for index, scale, draws in ((0, DIFFERENCE, (t - c)[:, :2].sum(axis=1)), (1, UNIT, wins)):
        found = model.shares(2).contrast(index, ratio, scale).quantile(ENDS)
        order, sd = draws.argsort(), np.cov(draws, aweights=weights) ** 0.5
        expected = np.interp(ENDS, weights[order].cumsum(), draws[order])
        assert found == pytest.approx(expected, abs=0.03 * sd)


def test_maximum_likelihood_is_that_of_polr():
    # MASS::polr(level ~ treated, weights = n, Hess = TRUE); its sign is the other way round.
    table = np.array([[6.0, 21, 49, 43, 52, 13, 49], [1, 15, 35, 44, 81, 32, 59]])
    assert OrdinalModel(table).estimate == pytest.approx((0.508185, 0.160690), abs=2e-6)
    assert OrdinalModel(SPARSE).estimate is None  # no control did better than a treated patient


def test_cuts_are_seldom_called_unlike_by_chance():
    rng, cuts = np.random.default_rng(2), np.array([-2.5, -1.2, -0.4, 0.3, 1.0, 1.6])
    shares = [np.diff(special.expit(cuts + shift), prepend=0, append=1) for shift in (0.5, 0)]
    tables = (rng.multinomial(250, shares).astype(float) for _ in range(600))
    alarms = sum(OrdinalModel(table).cut_ratios.most_unlike()[2] < 0.05 for table in tables)
    assert 5 < alarms < 36
