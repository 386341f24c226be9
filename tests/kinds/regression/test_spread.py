"""An SD for each treatment group."""

import numpy as np
import pytest
from kinds.regression.asking import believing, column, flat, found, scene_of
from msgspec.structs import replace
from scipy import integrate, stats
from simulated import changed, ward
from stats.regression.cases import FLAT, LOG_FLAT, WEAK, cut, half_cauchy, half_normal
from stats.regression.oracle import log_steps

from bayesdesk.analysis.result import Result
from bayesdesk.errors import InputError
from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.stored import Rival
from bayesdesk.output.answer import answer
from bayesdesk.priors.locking import locked
from bayesdesk.progress import unwatched
from bayesdesk.project.values import Belief
from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.regression.cross_validation import leave_one_out
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors, RegressionModel
from bayesdesk.stats.regression.sampling.mcmc import run_chains
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit


def two_groups(treated, controls, covariates=1):
    random, t = np.random.default_rng(4), np.repeat([1.0, 0.0], [treated, controls])
    x = np.column_stack([np.ones(len(t)), t, random.normal(size=(len(t), covariates))])
    return Gaussian(x, x.sum(axis=1) + (0.7 + 2 * t) * random.normal(size=len(t)), 1)


class BruteForce:
    """y ~ Normal(x means, each row's SD² + x D x'), on a grid of both SDs, each half-Cauchy."""

    def __init__(self, data, means, spreads):
        values, masses = log_steps(stats.halfcauchy.pdf, 0.03, 300, 0.12)
        self.sds = np.stack(np.meshgrid(values, values), axis=-1).reshape(-1, 2)
        x, prior, misses = data.x, np.diag(np.square(spreads)), data.y - data.x @ means
        noise = self.sds[:, x[:, 1].astype(int), None] ** 2 * np.eye(len(x))
        covariances = x @ prior @ x.T + noise
        inverses = np.linalg.inv(covariances)
        logs = np.linalg.slogdet(2 * np.pi * covariances)[1] + inverses @ misses @ misses
        weights, gains = (
            np.outer(masses, masses).ravel() * np.exp(-logs / 2),
            prior @ x.T @ inverses,
        )
        self.log_evidence, self.weights = np.log(weights.sum()), weights / weights.sum()
        self.means, self.covariances = means + gains @ misses, prior - gains @ x @ prior

    def cdf(self, row, values, new=False):
        spreads = np.sqrt(self.covariances @ row @ row + new * self.sds[:, int(row[1])] ** 2)
        return stats.norm.cdf(values[:, None], self.means @ row, spreads) @ self.weights


def by_chains(data, priors):
    model = RegressionModel(data, priors)
    return SampledFit(model, run_chains(model, unwatched))


@pytest.mark.parametrize(
    ("method", "effect", "name", "tolerance"),
    [
        (fit, Normal(-1.0, 0.8), "exact", 1e-6),
        (fit, cut(Normal(-1.0, 0.8), -9, 9), "importance", 0.007),
        (by_chains, Normal(-1.0, 0.8), "mcmc", 0.017),
    ],
)
def test_every_method_agrees_with_brute_force(method, effect, name, tolerance):
    data, sd, p = two_groups(8, 12), half_cauchy(1.0), np.array([0.025, 0.5, 0.9])
    answer = method(data, Priors((WEAK, effect, WEAK), {"sd_control": sd, "sd_treatment": sd}))
    expected = BruteForce(data, np.array([0, -1.0, 0]), [2.5, 0.8, 2.5])
    assert answer.method.name == name
    assert answer.log_evidence == pytest.approx(expected.log_evidence, abs=3 * tolerance)
    for row in np.eye(3):
        values = answer.combination(row).quantile(p)
        assert expected.cdf(row, values) == pytest.approx(p, abs=tolerance)
    for row in np.array([[1, 0, 0.5], [1, 1, 0.5]]):
        values = answer.predictive(row).quantile(p)
        assert expected.cdf(row, values, new=True) == pytest.approx(p, abs=tolerance)
    means = [
        each.moments()[0]
        for each in (answer.marginal("sd_control"), answer.marginal("sd_treatment"))
    ]
    assert means == pytest.approx(expected.weights @ expected.sds, rel=2 * tolerance)


@pytest.mark.parametrize("sizes", [(3, 4), (15, 120), (2000, 5)])
def test_flat_priors_give_the_behrens_fisher_distribution(sizes):
    data = two_groups(*sizes, covariates=0)
    answer = fit(data, Priors((FLAT, FLAT), {"sd_control": LOG_FLAT, "sd_treatment": LOG_FLAT}))
    arms = np.split(data.y, sizes[:1])
    treated, control = (stats.t(len(y) - 1, y.mean(), stats.sem(y)) for y in arms)
    p = np.array([0.025, 0.6])
    below = [
        integrate.quad(lambda u, d=d: treated.cdf(control.ppf(u) + d), 0, 1, epsabs=1e-9)[0]
        for d in answer.marginal(1).quantile(p)
    ]
    assert below == pytest.approx(p, abs=1e-6)
    chi_square = (
        (sizes[0] - 1) * arms[0].var(ddof=1) / answer.marginal("sd_treatment").quantile(p) ** 2
    )
    assert stats.chi2.sf(chi_square, sizes[0] - 1) == pytest.approx(p, abs=1e-5)


def test_exact_sds_and_an_exact_slope_give_weighted_least_squares():
    data = two_groups(6, 9, covariates=2)
    beliefs = FLAT, FLAT, FLAT, point(REAL, 0.5)
    answer = fit(
        data,
        Priors(beliefs, {"sd_control": point(POSITIVE, 0.7), "sd_treatment": point(POSITIVE, 3.0)}),
    )
    x, weights = data.x[:, :3], np.where(data.x[:, 1], 3.0, 0.7) ** -2
    covariance = np.linalg.inv(x.T * weights @ x)
    means = covariance @ x.T @ (weights * (data.y - 0.5 * data.x[:, 3]))
    assert answer.marginal(1).moments() == pytest.approx((means[1], covariance[1, 1] ** 0.5))


@pytest.mark.parametrize(("sizes", "size"), [((20, 30), 4), ((4, 9), 16)])
def test_shrinkage_beside_two_sds_agrees_with_its_exact_limit(sizes, size):
    data, sd, p = two_groups(*sizes, size), half_cauchy(1.0), np.array([0.025, 0.5, 0.975])
    narrow = cut(half_normal(1.0), 0.799, 0.801)
    shrunk = fit(
        data,
        Priors(
            (WEAK, WEAK, *[None] * size),
            {"sd_control": sd, "sd_treatment": sd, "shrinkage": narrow},
        ),
    )
    exact = fit(
        data,
        Priors((WEAK, WEAK, *[Normal(0.0, 0.8)] * size), {"sd_control": sd, "sd_treatment": sd}),
    )
    assert shrunk.method.name == "importance"
    assert exact.marginal("sd_control").cdf(
        shrunk.marginal("sd_control").quantile(p)
    ) == pytest.approx(p, abs=0.007)
    for j in (1, 2):
        values = shrunk.marginal(j).quantile(p)
        assert exact.marginal(j).cdf(values) == pytest.approx(p, abs=0.007)


def test_more_predictors_than_patients_need_no_chains():
    data, sd, p = two_groups(6, 9, 20), Normal(1.0, 1.0, POSITIVE), np.array([0.05, 0.5, 0.95])
    priors = Priors(
        (WEAK, WEAK, *[None] * 20),
        {"sd_control": sd, "sd_treatment": sd, "shrinkage": half_cauchy(1.0)},
    )
    shrunk = fit(data, priors)
    assert (shrunk.method.name, shrunk.method.pareto_k) == ("importance", None)
    sizes, masses = log_steps(stats.halfcauchy.pdf, 1e-3, 10, 0.4)
    each = [
        fit(
            data,
            Priors((WEAK, WEAK, *[Normal(0.0, size)] * 20), {"sd_control": sd, "sd_treatment": sd}),
        )
        for size in sizes
    ]
    weights = masses * np.exp([one.log_evidence for one in each])
    assert shrunk.log_evidence == pytest.approx(np.log(weights.sum()), abs=0.02)
    values = shrunk.marginal(1).quantile(p)
    below = weights @ [one.marginal(1).cdf(values) for one in each] / weights.sum()
    assert below == pytest.approx(p, abs=0.012)


@pytest.mark.parametrize(("effect", "tolerance"), [(WEAK, 1e-5), (cut(WEAK, -30, 30), 0.05)])
def test_leaving_one_out_uses_her_own_groups_sd(effect, tolerance):
    data, sd = two_groups(10, 12), half_cauchy(1.0)
    left_out = leave_one_out(
        fit(data, Priors((WEAK, effect, WEAK), {"sd_control": sd, "sd_treatment": sd}))
    )
    for row in (0, 21):
        others = fit(
            data.without(row, 0), Priors((WEAK,) * 3, {"sd_control": sd, "sd_treatment": sd})
        )
        expected = others.predictive(data.x[row]).log_density_z(data.y[row, None])[0]
        assert left_out.log_density[row] == pytest.approx(expected, abs=tolerance)


def test_the_classical_result_is_welchs_and_follows_the_model():
    analysis = changed(ward(), ("predictors", 1, "used", False))
    arms = np.split(column(analysis, ""), [15])
    result = None
    for two_sds in (True, False):
        result = Result(Regression(editing.with_form(analysis, two_sds=two_sds)), result)
        usual, test = (
            result.classical(135)["arm[drug]"],
            stats.ttest_ind(*arms, equal_var=not two_sds),
        )
        assert (*usual.exact, usual.p_value) == pytest.approx(
            (*test.confidence_interval(), test.pvalue)
        )


def test_the_default_is_as_wide_as_the_unequal_spread_calls_for():
    analysis = ward()
    low, high = found(analysis)["posterior"]["difference"]["interval"]
    usual = Regression(analysis).classical(135)["arm[drug]"].exact
    assert (low, high) == pytest.approx(usual, abs=0.05 * (high - low))
    assert answer(scene_of(analysis)).assumed == "Each group has its own SD."


@pytest.mark.parametrize("values", [[230], [230, 250], [230, 230], [230] * 40])
def test_a_tiny_group_or_identical_values_get_an_answer(values):
    given = ward(sizes=(len(values), 40), sds=(20, 20))
    rows = [replace(row, y=y) for row, y in zip(given.data, values, strict=False)]
    analysis = replace(given, data=(*rows, *given.data[len(values) :]))
    assert answer(scene_of(analysis)).assumptions[0].doubted == (len(values) == 40)
    analysis = changed(analysis, ("predictors", 1, "used", False))
    controls = column(analysis, "")[len(values) :]
    low, high = found(analysis)["posterior"]["difference"]["interval"]
    assert low < np.mean(values) - controls.mean() < high
    assert 3.9 * stats.sem(controls) < high - low < 8 * controls.std()
    if len(set(values)) == 1:
        assert "one group has too few" in Result(Regression(flat(analysis))).problem(0).message


def test_a_saved_shared_sd_is_kept_and_doubted_only_if_the_data_contradict_it():
    alike, unlike = (editing.with_form(ward(sds=s), two_sds=False) for s in ((20, 20), (58, 20)))
    assert [each.doubted for each in answer(scene_of(alike)).assumptions] == [False]
    [doubt] = answer(scene_of(unlike)).assumptions
    assert doubt.doubted and doubt.edit(unlike) == ward()
    assert "sd" in changed(unlike, ("predictors", 1, "used", False)).priors[0].beliefs
    fixed = replace(unlike, priors=(locked(unlike.priors[0], unlike),))
    assert answer(scene_of(fixed)).assumptions[0].edit is None
    assert editing.with_form(fixed, two_sds=True) == fixed


def test_her_belief_about_an_sd_stays_with_its_group():
    belief = Belief(family="half_normal", scale=50)
    analysis = believing(ward(), "sd_treatment", belief)
    turned = changed(analysis, ("predictors", 0, "reference", "drug")).priors[0].beliefs
    assert (turned["sd_control"], turned["sd_treatment"].family) == (belief, "log_normal")
    with pytest.raises(InputError, match="your own belief about “sd_treatment”"):
        changed(analysis, ("treatment", ""))
    unnamed = changed(ward(), ("treatment", ""))
    assert changed(unnamed, ("treatment", "arm")).priors == ward().priors
    assert changed(believing(unnamed, "sd", belief), ("treatment", "arm")).priors[0].beliefs["sd"]


def test_a_rival_without_the_treatment_has_one_sd_and_predicts_worse():
    analysis = replace(ward(), rivals=(Rival(name="Age alone", predictors=("age",)),))
    main, rival = found(analysis)["rivals"]["models"]
    assert rival["behind"] > 5 and main["behind"] == 0


def test_the_default_does_not_depend_on_the_unit_however_large():
    small = ward(sizes=(2, 3))
    rows = [replace(row, y=row.y * 1e7) for row in small.data]
    large = editing.with_rows(Regression.new(), rows, treatment="arm")
    first, second = (scene_of(each).after.hpd for each in (small, large))
    assert second[0] == pytest.approx(np.multiply(first[0], 1e7), rel=1e-3)
