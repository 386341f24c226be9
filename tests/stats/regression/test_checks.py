"""When a regression has no answer, and the tools that judge and smooth its draws."""

import numpy as np
import pytest
from scipy import optimize, signal, special, stats
from stats.regression import oracle
from stats.regression.cases import FLAT, LOG_FLAT, WEAK, cut, grouped, half_cauchy, linear, logistic

from bayesdesk.stats.distributions.density_estimation import estimate_density
from bayesdesk.stats.distributions.families import ScaledInverseChi, StudentT
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.checks.tail_indices import tail_indices
from bayesdesk.stats.regression.classical import classical_regression
from bayesdesk.stats.regression.cross_validation import stacking_weights
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.families.logistic import Logistic
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors, RegressionModel
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling import psis
from bayesdesk.stats.regression.sampling.convergence import r_hat_and_effective


def refusal(data, *beliefs, **others):
    with pytest.raises(NoFit) as caught:
        fit(data, Priors(beliefs, others))
    return caught.value.reason, caught.value.columns


def test_separation_agrees_with_linear_programming():
    verdicts = []
    for seed in range(120):
        data = logistic(6 + seed % 20, [0, 2, -1, 1][: 2 + seed % 3], seed=seed)
        data.x[:, 1] = data.x[:, 1].round(seed % 2 * 5)  # ties make it quasi-complete
        if np.linalg.matrix_rank(data.x) == data.x.shape[1]:
            verdicts.append(oracle.is_separated(data.x, data.y))
            columns = dict.fromkeys(range(data.x.shape[1]), 0)
            assert data.separation.exists(columns) == verdicts[-1], seed
    assert 20 < sum(verdicts) < len(verdicts) - 20


def test_separation_names_its_columns():
    x, ones = logistic(60, [0, 0, 0, 0]).x, np.ones(60)
    mixed = (np.arange(60) % 3 == 0) * 1.0
    for y, columns in (
        (x[:, 2] > 0.3, (2,)),
        (x[:, 1] + x[:, 2] > 0.3, (1, 2)),
        (mixed * (1 - x[:, 3]), (3,)),  # quasi-complete: no treated patient had the event
        (0 * ones, (0,)),
    ):
        data = Logistic(x * [1, 1e6, 1, 1] + [0, 0, 1e9, 0], 1.0 * y, ones)
        assert refusal(data, *[FLAT] * 4) == ("separated", columns)
        assert classical_regression(data, 0.95)[columns[0]].estimate is None


def test_quasi_separation_leaves_the_other_classical_estimates():
    x = np.array([[1.0, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]])
    data = Logistic(x, np.array([10.0, 21, 0, 0]), np.array([40.0, 50, 2, 1]))
    _, treatment, site = classical_regression(data, 0.95)
    assert treatment.estimate == pytest.approx(np.log(21 / 29 * 30 / 10))
    assert site.estimate is None


def test_no_patients_give_no_classical_estimates():
    for data in (logistic(0, [0, 1]), linear(0, [0, 1])):
        assert {each.estimate for each in classical_regression(data, 0.95)} == {None}


def test_a_flat_intercept_takes_a_power_from_the_tail_of_a_separating_slope():
    data = grouped((-1, 0, 5), (-0.2, 0, 5), (0.4, 5, 5), (1, 5, 5))
    assert refusal(data, FLAT, StudentT(1.0, 0.0, 2.5)) == ("separated", (1,))
    assert refusal(data, FLAT, None, shrinkage=half_cauchy(1.0)) == ("separated", (1,))
    for intercept, power in ((FLAT, 2), (WEAK, 3)):
        priors = Priors((intercept, StudentT(3.0, 0.0, 2.5)))
        assert tail_indices(RegressionModel(data, priors))[1] == power
    assert refusal(data, WEAK, LOG_FLAT) == ("unsupported", (1,))


def test_a_limit_on_the_right_side_undoes_separation():
    data = grouped((0, 6, 15), (1, 0, 15))
    assert refusal(data, FLAT, cut(FLAT, upper=0.0)) == ("separated", (1,))
    assert fit(data, Priors((FLAT, cut(FLAT, lower=-5.0)))).marginal(1).limits[0] == -5


def test_collinear_columns_are_named_and_the_others_still_estimated():
    data = linear(20, [1, 1, 1, 0, 1])
    data.x[:, 3] = 1e6 * (data.x[:, 1] + 0.1)
    assert refusal(data, *[FLAT] * 5, sd=LOG_FLAT) == ("collinear", (1, 3))
    estimates = [each.estimate for each in classical_regression(data, 0.95)]
    expected = oracle.least_squares(data.x[:, [0, 1, 2, 4]], data.y)[0]
    assert estimates[:5] == [
        None,
        None,
        pytest.approx(expected[2]),
        None,
        pytest.approx(expected[3]),
    ]
    data.x[:, 3] = 0.1
    assert refusal(Gaussian(data.x, data.y), *[FLAT] * 5, sd=LOG_FLAT) == ("collinear", (3,))


def test_improper_priors_that_the_data_cannot_make_up_for():
    exact = linear(10, [1, 2, 3], sd=0)
    assert refusal(exact, WEAK, WEAK, WEAK, sd=half_cauchy(1.0))[0] == "perfect_fit"
    # This belief rules out a tiny SD, and then the posterior is that of no scatter in 7 df.
    found = fit(exact, Priors((FLAT,) * 3, {"sd": ScaledInverseChi(3.0, 1.0)}))
    assert found.marginal("sd").quantile(np.array([0.5])) == pytest.approx(
        (3 / stats.chi2.median(10)) ** 0.5
    )
    for rows in (0, 2, 3):
        assert refusal(linear(rows, [1, 2, 3]), FLAT, FLAT, FLAT, sd=LOG_FLAT)[0] == "too_few"
    assert refusal(linear(3, [1, 2, 3]), WEAK, WEAK, WEAK, sd=LOG_FLAT)[0] == "too_few"
    data = linear(10, [1, 2, 3])
    assert refusal(data, WEAK, None, None, sd=LOG_FLAT, shrinkage=LOG_FLAT)[0] == "unsupported"


def test_maximum_likelihood_for_two_groups_is_the_log_odds_ratio():
    _, found = classical_regression(grouped((0, 10, 40), (1, 21, 50)), 0.95)
    estimate, se = np.log(21 / 29 * 30 / 10), np.sqrt(1 / 10 + 1 / 30 + 1 / 21 + 1 / 29)
    assert (found.estimate, found.se) == pytest.approx((estimate, se), rel=1e-9)
    assert found.interval == pytest.approx(stats.norm.interval(0.95, estimate, se))
    assert found.p_value == pytest.approx(2 * stats.norm.sf(estimate / se))


def test_stacking_finds_the_best_weights():
    y = np.random.default_rng(1).normal(size=200)
    logs = stats.norm.logpdf(y, np.array([[-0.6], [0.8], [4.0]]))
    best = optimize.minimize_scalar(
        lambda w: -special.logsumexp(logs[:2], 0, [[w], [1 - w]]).sum(),
        bounds=(0, 1),
        options={"xatol": 1e-9},
    ).x
    assert stacking_weights(logs[:2]) == pytest.approx([best, 1 - best], abs=1e-6)
    counts = 1 + np.arange(200) % 3
    repeated = stacking_weights(logs.repeat(counts, axis=1))
    assert stacking_weights(logs, counts) == pytest.approx(repeated, abs=1e-6)
    assert stacking_weights(logs)[2] < 1e-6
    with_gap = np.column_stack([logs[[0, 0, 1]], [np.nan, 0, -50]])
    assert stacking_weights(with_gap) == pytest.approx([best / 2, best / 2, 1 - best], abs=1e-4)


@pytest.mark.parametrize("shape", [-0.3, 0.3, 0.9])
def test_the_pareto_shape_of_a_known_tail(shape):
    ratios = 1 + stats.genpareto.ppf((np.arange(20_000) + 0.5) / 20_000, shape)
    assert psis.pareto_smoothed(np.log(ratios)[None])[1] == pytest.approx(shape, abs=0.04)


def test_the_checks_of_chains():
    noise = np.random.default_rng(1).normal(size=(2000, 16))
    chains = signal.lfilter([1], [1, -0.6], noise, axis=0)
    r_hat, effective = r_hat_and_effective(chains)
    assert r_hat < 1.01 and effective == pytest.approx(32_000 * 0.4 / 1.6, rel=0.1)
    apart = np.arange(16) < 2
    assert r_hat_and_effective(chains + apart)[0] > 1.02
    assert r_hat_and_effective(chains * (1 + apart))[0] > 1.02


@pytest.mark.parametrize(
    "truth",
    [
        stats.norm(3, 2),
        stats.gumbel_r(),
        stats.expon(),
        stats.t(2),
        stats.gamma(0.3),
        stats.lognorm(3),
    ],
)
def test_smoothing_neither_widens_nor_shifts(truth):
    z = np.random.default_rng(1).permutation(truth.ppf((np.arange(16_384) + 0.5) / 16_384))
    found = estimate_density(z, np.ones(len(z)), REAL, truth.support(), np.inf)
    p = np.array([0.005, 0.025, 0.2, 0.5, 0.8, 0.975, 0.995])
    assert (np.abs(truth.cdf(found.quantile(p)) - p) < 0.012 * np.sqrt(p * (1 - p))).all()
    assert found.limits == truth.support()
    if truth.dist.name in ("norm", "gumbel_r"):
        mode = optimize.minimize_scalar(lambda x: -truth.logpdf(x)).x
        assert Summary(found, 0.95, ()).modes == pytest.approx([mode], abs=0.02)
