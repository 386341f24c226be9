"""The exact linear model, against least squares in 80 digits and against brute force."""

import numpy as np
import pytest
from scipy import stats
from stats.regression import oracle
from stats.regression.cases import (
    FLAT,
    LOG_FLAT,
    SPIKE_AND_SLAB,
    WEAK,
    cut,
    half_cauchy,
    half_normal,
    linear,
)

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Improper, Normal, ScaledInverseChi
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.regression.classical import classical_regression
from bayesdesk.stats.regression.cross_validation import leave_one_out
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors

P = np.array([0.001, 0.025, 0.3, 0.5, 0.975])
HALF_CAUCHY = stats.halfcauchy.pdf


def _trending():
    """Sixteen years of figures that all rise together, as in Longley's table."""
    random, years = np.random.default_rng(3), np.arange(1990.0, 2006)
    trends = np.outer(years - 1990, [2.0, 2e4, 1e2, 1e3]) + [80, 2e5, 2e3, 1e5]
    x = np.column_stack([np.ones(16), trends * (1 + 1e-4 * random.normal(size=(16, 4))), years])
    return Gaussian(x, 6e4 + 700 * (years - 1990) + 300 * random.normal(size=16))


def _in_other_units(units, origins):
    data = linear(30, [1, 2, -1, 0.5])
    return Gaussian(data.x * units + origins, data.y)


@pytest.mark.parametrize(
    "data",
    [
        linear(6, [1, 2, -1]),
        _trending(),
        _in_other_units([1, 1e6, 1e-6, 1], 0),
        _in_other_units(1, [0, 1e9, -1e7, 0]),
    ],
)
def test_flat_priors_reproduce_least_squares(data):
    beta, errors, sd = oracle.least_squares(data.x, data.y)
    df = len(data.y) - len(beta)
    flat = fit(data, Priors((FLAT,) * len(beta), {"sd": LOG_FLAT}))
    # A very wide normal takes the general way, by quadrature, to the same answer.
    wide = fit(data, Priors(tuple(Normal(0.0, 1e8 * each) for each in errors), {"sd": LOG_FLAT}))
    classical = classical_regression(data, 0.95)
    for j, (estimate, se) in enumerate(zip(beta, errors, strict=True)):
        expected = stats.t(df, estimate, se)
        for each in (flat, wide):
            assert each.marginal(j).quantile(P) == pytest.approx(expected.ppf(P), abs=3e-6 * se)
            assert each.marginal(j).moments()[1] == pytest.approx(expected.std(), rel=1e-5)
        assert classical[j].exact == pytest.approx(expected.interval(0.95), abs=3e-6 * se)
        assert classical[j].p_value == pytest.approx(2 * stats.t.sf(abs(estimate / se), df), 1e-4)
    for each in (flat, wide):
        assert each.marginal("sd").quantile(P) == pytest.approx(
            sd * np.sqrt(df / stats.chi2.isf(P, df))
        )
    assert classical[-1].estimate == pytest.approx(sd)


def assert_agrees(found, expected, rows):
    assert found.method.name == "exact"
    assert found.log_evidence == pytest.approx(expected.log_evidence, abs=2e-6)
    for row in rows:
        each = found.combination(row)
        assert expected.cdf(row, each.quantile(P)) == pytest.approx(P, abs=1e-6)
        assert each.moments() == pytest.approx(expected.moments(row), rel=2e-6, abs=1e-7)
        low, high = Summary(each, 0.9, ()).hpd[0][0], Summary(each, 0.9, ()).hpd[-1][1]
        assert np.diff(expected.cdf(row, [low, high]))[0] >= 0.9 - 1e-5
        outcomes = found.predictive(row).quantile(P)
        assert expected.cdf(row, outcomes, new=True) == pytest.approx(P, abs=1e-6)
        band = found.band(row[None], 0.95)[:, 0]
        assert expected.cdf(row, band) == pytest.approx([0.025, 0.5, 0.975], abs=0.004)
    assert found.marginal("sd").moments()[0] == pytest.approx(
        expected.weights @ expected.sds, rel=2e-6
    )


@pytest.mark.parametrize(
    ("belief", "density", "low", "high", "step"),
    [
        (LOG_FLAT, lambda sd: 1 / sd, 0.02, 1e3, 0.05),
        (half_cauchy(1.0), HALF_CAUCHY, 0.02, 1e3, 0.05),
        (cut(Improper(POSITIVE, 1.0), 0.3, 0.8), lambda sd: 2 + 0 * sd, 0.3, 0.8, 1e-4),
    ],
)
@pytest.mark.parametrize("prior_mean", [0.0, 4.0])  # the second is in sharp conflict
def test_normal_priors_with_any_belief_about_the_sd(belief, density, low, high, step, prior_mean):
    data = linear(10, [1, 0.5, -1], sd=0.5)
    means, spreads = np.array([0, prior_mean, 0]), np.array([10, 0.4, 1])
    found = fit(data, Priors(tuple(map(Normal, means, spreads)), {"sd": belief}))
    sds = oracle.log_steps(density, low, high, step)
    expected = oracle.NormalModel(data.x, data.y, sds, [(1, means, spreads)])
    assert_agrees(found, expected, [*np.eye(3), np.array([1, 2.0, 1])])


@pytest.mark.parametrize(("rows", "size"), [(20, 5), (9, 14)])
def test_shrinkage_even_with_more_predictors_than_rows(rows, size):
    data = linear(rows, np.linspace(-0.6, 0.6, size))
    spreads = np.linspace(0.5, 2, size)
    belief = Normal(0.0, 0.6, POSITIVE)
    found = fit(
        data,
        Priors(
            (WEAK, *[None] * (size - 1)), {"sd": belief, "shrinkage": half_normal(1.0)}, spreads
        ),
    )
    taus, masses = oracle.log_steps(stats.halfnorm.pdf, 1e-9, 8, 0.15)
    cases = [
        (mass, np.zeros(size), np.append(2.5, tau / spreads[1:]))
        for tau, mass in zip(taus, masses, strict=True)
    ]
    sds = oracle.log_steps(stats.lognorm(0.6).pdf, 0.01, 40)
    expected = oracle.NormalModel(data.x, data.y, sds, cases)
    assert_agrees(found, expected, [np.eye(size)[0], np.eye(size)[2], data.x[0]])
    assert found.marginal("shrinkage").moments()[0] == pytest.approx(
        expected.case_weights @ taus, rel=2e-6
    )


def test_spikes_and_slabs_weigh_every_model():
    data = linear(15, [1, 0.1, 0.8, 0])
    found = fit(data, Priors((WEAK, *[SPIKE_AND_SLAB] * 3), {"sd": half_cauchy(1.0)}))
    sds = oracle.log_steps(HALF_CAUCHY, 0.05, 200, 0.05)
    expected = oracle.NormalModel(data.x, data.y, sds, oracle.spike_and_slab_cases([2.5], 3, 1))
    assert_agrees(found, expected, [data.x[0]])
    excluded = expected.case_weights[:4].sum()
    assert found.weights(1) == pytest.approx([excluded, 1 - excluded])
    assert found.marginal(1).split()[2] == pytest.approx(1 - excluded)
    assert found.weights(0) is None


def test_exact_values_for_a_coefficient_and_for_the_sd():
    data = linear(12, [1, 0.5, -1])
    sd = mix(POSITIVE, [point(POSITIVE, 0.7), point(POSITIVE, 1.5)], [0.2, 0.8])
    found = fit(data, Priors((point(REAL, 1.25), WEAK, WEAK), {"sd": sd}))
    case = 1, np.array([1.25, 0, 0]), np.array([0, 2.5, 2.5])
    expected = oracle.NormalModel(data.x, data.y, np.array([[0.7, 1.5], [0.2, 0.8]]), [case])
    assert_agrees(found, expected, np.eye(3)[1:])
    assert found.marginal(0).quantile(P).tolist() == [1.25] * len(P)
    assert found.weights("sd") == pytest.approx(expected.weights)


@pytest.mark.parametrize("noise", [0, 1e-13])
def test_an_sd_far_from_the_scatter_of_the_data(noise):
    data = linear(100, [1.1], sd=noise)
    found = fit(data, Priors((point(REAL, 1001.1),), {"sd": LOG_FLAT}))
    assert found.marginal("sd").quantile(P) == pytest.approx(
        1000 * np.sqrt(100 / stats.chi2.isf(P, 100))
    )


def test_proper_priors_cope_with_collinear_columns():
    data = linear(12, [1, 0.5, 0, -1])
    data.x[:, 2] = 3 * data.x[:, 1] + 2
    found = fit(data, Priors((WEAK,) * 4, {"sd": half_cauchy(1.0)}))
    sds = oracle.log_steps(HALF_CAUCHY, 0.05, 500, 0.05)
    expected = oracle.NormalModel(data.x, data.y, sds, [(1, np.zeros(4), np.full(4, 2.5))])
    assert_agrees(found, expected, np.eye(4))


@pytest.mark.parametrize(("rows", "exist"), [(3, 0), (4, 1), (5, 2)])
def test_moments_that_do_not_exist_are_none(rows, exist):
    """With two flat coefficients it is a t with rows - 2 degrees of freedom, in its tails."""
    found = fit(linear(rows, [1, 0.5, -1]), Priors((FLAT, FLAT, WEAK), {"sd": cut(LOG_FLAT, 0.01)}))
    for each in (found.marginal(1), found.marginal("sd"), found.predictive(np.ones(3))):
        assert sum(moment is not None for moment in each.moments()) == exist
    assert None not in found.marginal(2).moments()


@pytest.mark.parametrize("size", [3, 11])
def test_leaving_one_out_is_the_same_as_fitting_again(size):
    data = linear(9, np.linspace(-1, 1, size), sd=0.3)
    data.y[4] += 40  # without this row, the SD is somewhere else altogether
    left_out = leave_one_out(fit(data, Priors((WEAK,) * size, {"sd": half_cauchy(1.0)})))
    assert left_out.doubtful == 0
    sds, case = oracle.log_steps(HALF_CAUCHY, 1e-7, 1e3), (1, np.zeros(size), np.full(size, 2.5))
    sds = sds if size > 9 else [each[sds[0] > 0.01] for each in sds]
    whole = oracle.NormalModel(data.x, data.y, sds, [case])
    for row in range(9):
        others = oracle.NormalModel(*(np.delete(a, row, 0) for a in (data.x, data.y)), sds, [case])
        expected = whole.log_evidence - others.log_evidence
        assert left_out.log_density[row] == pytest.approx(expected, abs=1e-4)
        assert left_out.prediction[row] == pytest.approx(others.moments(data.x[row])[0], abs=0.01)


def test_a_row_that_no_other_can_predict_is_doubtful():
    data = linear(8, [1, 0.5, 0])
    data.x[:, 2] = np.arange(8) == 3
    left_out = leave_one_out(fit(data, Priors((FLAT,) * 3, {"sd": LOG_FLAT})))
    assert left_out.doubtful == 1
    assert np.isnan(left_out.log_density).nonzero()[0].tolist() == [3]


def test_shrinkage_predicts_better_from_many_alike_channels():
    random = np.random.default_rng(5)
    x = np.column_stack([np.ones(250), random.normal(size=(250, 40)).cumsum(axis=1)])
    y = x @ np.full(41, 0.05) + random.normal(size=250)
    data, errors = Gaussian(x[:50], y[:50]), []
    for belief in (None, FLAT):
        priors = Priors(
            (FLAT, *[belief] * 40),
            {"sd": half_cauchy(5.0), "shrinkage": half_cauchy(1.0)},
            x.std(axis=0),
        )
        errors.append(np.std(fit(data, priors).expected(x[50:]) - y[50:]))
    assert errors[0] < 1.2 and errors[1] > 1.8


def test_a_half_cauchy_leaves_the_prior_without_moments():
    priors = Priors((WEAK, None), {"sd": half_cauchy(1.0), "shrinkage": half_cauchy(1.0)})
    assert fit(Gaussian(np.ones((0, 2)), np.zeros(0)), priors).marginal(1).moments() == (None, None)


def test_with_no_rows_the_fit_is_the_prior():
    sd = ScaledInverseChi(5.0, 2.0)
    priors = Priors(
        (Normal(1.0, 3.0), SPIKE_AND_SLAB, None),
        {"sd": sd, "shrinkage": half_normal(1.0)},
        np.full(3, 2.0),
    )
    found = fit(Gaussian(np.ones((0, 3)), np.zeros(0)), priors)
    assert (found.marginal(1), found.marginal("sd"), found.log_evidence) == (SPIKE_AND_SLAB, sd, 0)
    taus, masses = oracle.log_steps(stats.halfnorm.pdf, 1e-9, 8)
    values = np.array([-1, 0.05, 0.3])
    expected = stats.norm.cdf(values[:, None], 0, taus / 2) @ masses
    assert found.marginal(2).cdf(values) == pytest.approx(expected, abs=1e-6)
    assert found.marginal(2).moments() == pytest.approx((0, 0.5))
    # The variances add: 9, half of 1, 1/4, and the SD's own 4 × 5/3.
    moments = found.predictive(np.ones(3)).moments()
    assert moments == pytest.approx((1, np.sqrt(9.75 + 20 / 3)), abs=0.03)
