"""Sampled regressions, against grids. With 10,000 effective draws a CDF's SE is at most 0.005."""

import numpy as np
import pytest
from scipy import special, stats
from stats.regression import oracle
from stats.regression.cases import (
    CAUCHY,
    FLAT,
    LOG_FLAT,
    SPIKE_AND_SLAB,
    WEAK,
    cut,
    grouped,
    half_cauchy,
    half_normal,
    linear,
    logistic,
)
from stats.regression.oracle import Grid, axis

from bayesdesk.progress import Cancelled, unwatched
from bayesdesk.stats.distributions.families import Gamma, Improper, Normal, StudentT
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.qmc import SEED
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, REAL, UNIT
from bayesdesk.stats.regression.cross_validation import leave_one_out
from bayesdesk.stats.regression.families.logistic import Logistic
from bayesdesk.stats.regression.families.logistic_sums import cubic_sum
from bayesdesk.stats.regression.families.risk_difference import average_differences
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors, RegressionModel
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling import chains, mcmc
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit

P = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
weak, cauchy, flat = stats.norm(0, 2.5).pdf, stats.cauchy(0, 2.5).pdf, np.ones_like
DOSES = grouped((-1, 1, 6), (-0.3, 2, 6), (0.2, 3, 6), (1, 5, 6))
NO_EVENTS_IF_TREATED = grouped((0, 6, 15), (1, 0, 15))
SEPARATED = grouped((-1, 0, 5), (-0.2, 0, 5), (0.4, 5, 5), (1, 5, 5))
TWO_CAMPS = mix(REAL, [Normal(-0.5, 0.1), Normal(3.0, 0.2)], [0.95, 0.05])


def two_camps(x):
    return 0.95 * stats.norm.pdf(x, -0.5, 0.1) + 0.05 * stats.norm.pdf(x, 3, 0.2)


# Each has the data, the priors, and the grid's axes.
CASES = {
    "flat": (DOSES, (FLAT, FLAT), (axis(flat, -4, 4), axis(flat, -3, 9))),
    "ten patients": (
        grouped(
            *zip(np.linspace(-1, 1, 10), [0, 0, 1, 0, 0, 1, 0, 1, 1, 1], [1] * 10, strict=True)
        ),
        (FLAT, FLAT),
        (axis(flat, -9, 9), axis(flat, -9, 22)),
    ),
    "rare events": (
        grouped((0, 1, 4000), (1, 3, 5000)),
        (Normal(0.0, 10.0), WEAK),
        (axis(stats.norm(0, 10).pdf, -18, -4), axis(weak, -7, 11)),
    ),
    "millions": (
        grouped((0, 300_000, 3e6), (1, 412_000, 4e6)),
        (WEAK, WEAK),
        (axis(weak, -2.21, -2.185), axis(weak, 0.015, 0.05)),
    ),
    "sharp conflict": (
        DOSES,
        (WEAK, Normal(-30.0, 0.5)),
        (axis(weak, -12, 12), axis(stats.norm(-30, 0.5).pdf, -31, -24)),
    ),
    "piled against a limit": (
        DOSES,
        (WEAK, cut(FLAT, upper=-1.0)),
        (axis(weak, -3, 3), axis(flat, -3.5, -1)),
    ),
    "half-normal": (
        DOSES,
        (WEAK, half_normal(0.5)),
        (axis(weak, -3, 3), axis(stats.halfnorm(0, 0.5).pdf, 0, 3)),
    ),
    "infinite at 0": (
        DOSES,
        (WEAK, Gamma(0.5, 2.0)),
        (axis(weak, -3, 3), axis(stats.gamma(0.5, 0, 0.5).pdf, 0, 6, 600, unit=1e-9)),
    ),
    "two camps": (DOSES, (WEAK, TWO_CAMPS), (axis(weak, -4, 4), axis(two_camps, -1.2, 4.2, 600))),
    "spike and slab": (
        DOSES,
        (WEAK, SPIKE_AND_SLAB),
        (axis(weak, -3, 3), axis(lambda x: stats.norm.pdf(x) / 2, -3, 6, atom=0.5)),
    ),
    "a narrow t against the data": (
        DOSES,
        (WEAK, StudentT(1.0, 0.0, 0.05)),
        (axis(weak, -4, 4), axis(stats.cauchy(0, 0.05).pdf, -4, 9, 600, unit=0.05)),
    ),
    "separated": (SEPARATED, (WEAK, WEAK), (axis(weak, -7, 7), axis(weak, -2, 16))),
    "separated, with a heavy tail": (
        NO_EVENTS_IF_TREATED,
        (WEAK, CAUCHY),
        (axis(weak, -4, 3), axis(cauchy, -1e6, 4, 600, unit=1)),
    ),
}


def assert_marginal(found, grid, slot, tolerance):
    ends, expected = grid.marginal(slot)
    # The margin allows less in the tails, as the noise is less there.
    margin = tolerance * (2 * np.sqrt(np.abs(expected * (1 - expected))) + 0.1)
    assert (np.abs(found.cdf(ends + 1e-12) - expected) < margin).all()
    mean, sd = grid.moments(grid.points[:, slot])
    if None not in found.moments():
        assert found.moments() == pytest.approx((mean, sd), abs=3 * tolerance * sd)


def by_chains(data, priors):
    model = RegressionModel(data, priors)
    return SampledFit(model, mcmc.run_chains(model, unwatched))


@pytest.mark.parametrize("name", CASES)
def test_logistic_posteriors(name):
    data, priors, axes = CASES[name]
    found, grid = fit(data, Priors(priors)), Grid(data, *axes)
    assert found.method.effective >= 10_000
    for j in (0, 1):
        assert found.marginal(j).sampled
        assert_marginal(found.marginal(j), grid, j, 0.015 if found.method.r_hat else 0.006)
    if found.method.name == "importance":
        assert found.log_evidence == pytest.approx(grid.log_evidence, abs=0.01)
    else:
        assert found.method.r_hat < 1.01
        assert found.log_evidence == pytest.approx(grid.log_evidence, abs=0.05)


@pytest.mark.parametrize("name", ["two camps", "spike and slab"])
def test_the_chains_alone_cross_between_peaks(name):
    data, priors, axes = CASES[name]
    found, grid = by_chains(data, Priors(priors)), Grid(data, *axes)
    for j in (0, 1):
        assert_marginal(found.marginal(j), grid, j, 0.015)
    assert found.log_evidence == pytest.approx(grid.log_evidence, abs=0.05)


def test_a_coefficient_that_only_a_cauchy_holds_has_no_mean():
    found = fit(NO_EVENTS_IF_TREATED, Priors((WEAK, CAUCHY)))
    assert found.marginal(1).moments() == (None, None)
    assert None not in found.marginal(0).moments()
    assert None not in fit(DOSES, Priors((CAUCHY, CAUCHY))).marginal(1).moments()


@pytest.mark.parametrize("method", [fit, by_chains])
def test_logistic_shrinkage(method):
    found = method(DOSES, Priors((WEAK, None), {"shrinkage": half_cauchy(1.0)}, np.array([0, 2.0])))
    axes = axis(weak, -3, 3, 40), axis(flat, -3, 7, 150, unit=0.01)
    taus = axis(stats.halfcauchy.pdf, 0, 2000, 120, unit=0.01)
    grid = Grid(
        DOSES, *axes, taus, log_prior=lambda at: stats.norm.logpdf(at[:, 1], 0, at[:, 2] / 2)
    )
    assert_marginal(found.marginal(1), grid, 1, 0.015)
    assert_marginal(found.marginal("shrinkage"), grid, 2, 0.015)
    assert found.log_evidence == pytest.approx(grid.log_evidence, abs=0.05)
    assert (
        found.marginal("shrinkage").moments()[1] is None
    )  # one coefficient adds 1 to the tail's power of 1


@pytest.mark.parametrize("method", [fit, by_chains])
def test_linear_with_priors_that_are_not_normal(method):
    data = linear(10, [0.5, 0.2], sd=0.6)
    found = method(data, Priors((StudentT(3.0, 0.0, 0.5), half_normal(1.0)), {"sd": LOG_FLAT}))
    axes = axis(stats.t(3, 0, 0.5).pdf, -2, 3, 80), axis(stats.halfnorm.pdf, 0, 3.5, 80)
    grid = Grid(data, *axes, axis(np.reciprocal, 0.1, 6, 80, unit=0.01))
    for slot, each in enumerate([found.marginal(0), found.marginal(1), found.marginal("sd")]):
        assert_marginal(each, grid, slot, 0.015)
    assert found.marginal(1).limits == (0, np.inf)
    outcomes = found.predictive(np.ones(2)).quantile(P)
    below = stats.norm.cdf(outcomes[:, None], grid.beta.sum(axis=1), grid.points[:, 2])
    assert below @ grid.weights == pytest.approx(P, abs=0.008)
    expected = [grid.left_out(row, None) for row in range(10)]
    assert leave_one_out(found).log_density == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("rows", "effect", "df", "spread", "seeds"), [(10, 6, 3, 0.1, 1), (6, 8, 1, 0.01, 5)]
)
def test_a_conflict_that_a_larger_sd_could_explain_has_two_peaks(
    rows, effect, df, spread, seeds, monkeypatch
):
    data = linear(rows, [1, effect], sd=0.5)
    beta, errors, _ = oracle.least_squares(data.x, data.y)
    x, masses, ends = axis(stats.t(df, 0, spread).pdf, -100, 100, 4000, unit=spread)
    masses *= stats.t.pdf(x, rows - 2, beta[1], errors[1])
    expected = masses.cumsum() / masses.sum()
    near_prior, chances = ends.searchsorted(effect / 2), []
    for seed in range(seeds):  # the weight of a faint peak varies by a quarter between seeds
        monkeypatch.setattr(chains, "SEED", SEED + seed)
        found = fit(data, Priors((FLAT, StudentT(df, 0.0, spread)), {"sd": LOG_FLAT})).marginal(1)
        assert found.cdf(ends) == pytest.approx(expected, abs=0.015)
        chances.append(found.cdf(ends)[near_prior])
    assert np.mean(chances) == pytest.approx(expected[near_prior], rel=0.3 / seeds**0.5)


def test_a_prior_that_contradicts_nearly_perfect_data_is_believed_at_a_larger_sd():
    data = linear(10, [40, 1], sd=1e-6)
    found = fit(data, Priors((Normal(0.0, 1.0), cut(WEAK, -50, 50)), {"sd": LOG_FLAT}))
    sds = oracle.log_steps(np.reciprocal, 1, 1e4)
    expected = oracle.NormalModel(data.x, data.y, sds, [(1, np.zeros(2), np.array([1, 2.5]))])
    assert found.log_evidence == pytest.approx(expected.log_evidence, abs=0.01)
    exact = fit(data, Priors((Normal(0.0, 1.0), WEAK), {"sd": LOG_FLAT}))
    assert exact.log_evidence == pytest.approx(expected.log_evidence, abs=1e-6)


def test_a_shrinkage_that_is_piled_against_a_limit():
    belief = cut(Improper(POSITIVE, 1.0), 0, 0.3)
    found = fit(DOSES, Priors((WEAK, None), {"shrinkage": belief}))
    axes = axis(weak, -3, 3, 40), axis(flat, -1.5, 2, 150, unit=0.003), axis(flat, 0, 0.3, 60)
    grid = Grid(DOSES, *axes, log_prior=lambda at: stats.norm.logpdf(at[:, 1], 0, at[:, 2]))
    assert_marginal(found.marginal("shrinkage"), grid, 2, 0.006)


def test_what_follows_from_a_logistic_fit():
    found = fit(DOSES, Priors((WEAK, WEAK)))
    grid, row = Grid(DOSES, axis(weak, -3, 3), axis(weak, -2, 7, 311)), np.array([1, 0.73])
    risks = special.expit(grid.beta @ row)
    assert found.combination(row, UNIT).quantile(P) == pytest.approx(
        grid.quantiles(risks, P), abs=0.003
    )
    band = special.expit(found.band(row[None], 0.95)[:, 0])
    assert band == pytest.approx(grid.quantiles(risks, P[::2]), abs=0.012)
    assert found.expected(row[None]) == pytest.approx(grid.weights @ risks, abs=0.003)
    counts = stats.binom.pmf(np.arange(6)[:, None], 5, risks) @ grid.weights
    assert found.predictive(row, 5).weights == pytest.approx(counts, abs=0.001)

    treated, weights = DOSES.x + [0, 0.5], np.array([1.0, 2, 3, 4])
    changes = special.expit(grid.beta @ treated.T) - special.expit(grid.beta @ DOSES.x.T)
    difference = found.average_difference(treated, DOSES.x, weights)
    assert difference.scale is DIFFERENCE
    assert difference.quantile(P) == pytest.approx(
        grid.quantiles(changes @ weights / 10, P), abs=0.002
    )

    left_out = leave_one_out(found)
    assert left_out.counts.tolist() == [5, 1, 4, 2, 3, 3, 1, 5]
    expected = list(map(grid.left_out, left_out.rows, left_out.y))
    assert left_out.log_density == pytest.approx(expected, abs=0.01)
    assert left_out.doubtful == 0


def test_no_effect_stays_exactly_none_and_a_one_sided_effect_one_sided():
    rows = DOSES.x + [0, 1], DOSES.x, np.ones(4)
    found = fit(DOSES, Priors((WEAK, SPIKE_AND_SLAB)))
    points, _, share = found.average_difference(*rows).split()
    assert points.values.tolist() == [0] and share == pytest.approx(found.weights(1)[1])
    assert fit(DOSES, Priors((WEAK, half_normal(1.0)))).average_difference(*rows).limits == (0, 1)


def test_a_patient_whom_reweighting_cannot_leave_out_is_fitted_again():
    data, wide = grouped((0, 5, 15), (1, 1, 15)), stats.norm(0, 10).pdf
    grid = Grid(data, axis(weak, -4, 3), axis(wide, -60, 5, 600))
    found = fit(data, Priors((WEAK, Normal(0.0, 10.0))))
    assert found.without_each(unwatched)[2].tolist() == [False, False, False, True]
    left_out = leave_one_out(found)
    expected = list(map(grid.left_out, left_out.rows, left_out.y))
    assert left_out.log_density == pytest.approx(expected, abs=0.02)
    assert left_out.doubtful == 0


def test_grouping_patients_does_not_change_their_scores():
    rows, outcomes, counts = DOSES.observations
    each = np.repeat(np.arange(len(rows)), counts.astype(int))
    single = Logistic(DOSES.x[rows[each]], outcomes[each], np.ones(len(each)))
    together, apart = (leave_one_out(fit(data, Priors((WEAK, WEAK)))) for data in (DOSES, single))
    assert apart.log_density == pytest.approx(together.log_density[each])


def test_units_and_origins_do_not_matter():
    data = logistic(60, [-0.5, 1, 0.5, 0.3])
    plain = fit(data, Priors((FLAT, WEAK, WEAK, WEAK)))
    moved = Logistic(data.x * [1, 1e6, 1, 1] + [0, 0, 1e9, 0], data.y, data.n)
    other = fit(moved, Priors((FLAT, Normal(0.0, 2.5e-6), WEAK, WEAK)))
    for j, unit in ((1, 1e6), (2, 1)):
        expected = plain.marginal(j).quantile(P)
        assert unit * other.marginal(j).quantile(P) == pytest.approx(expected, abs=0.02)
    assert other.expected(moved.x) == pytest.approx(plain.expected(data.x), abs=0.01)


def test_answers_repeat_and_follow_a_drag_smoothly():
    data = logistic(80, [-0.5, 1, 0, 0.5, 0.3])

    def figures(mean):
        found = fit(Logistic(data.x, data.y, data.n), Priors((*[WEAK] * 4, Normal(mean, 1.0))))
        summary = Summary(found.marginal(4), 0.95, (0.0,))
        return [*summary.interval, summary.median, *summary.above]

    path = np.array([figures(mean) for mean in np.linspace(0, 0.5, 11)])
    assert figures(0.0) == path[0].tolist()
    assert (np.diff(path, axis=0) > 0).all() and np.abs(np.diff(path, 2, axis=0)).max() < 3e-4


def test_many_rows_agree_with_the_sum_over_all_of_them():
    data = logistic(6000, [-1, 0.5, -0.3, 0.4])
    found = fit(data, Priors((WEAK,) * 4))
    beta, model = found.draws.states[:, :4], data
    quick = cubic_sum(model.signed, model.counts, beta @ model.design.root.T, unwatched)
    risks = special.expit(beta[:200] @ data.x.T)
    assert quick[:200] == pytest.approx(stats.bernoulli.logpmf(data.y, risks).sum(axis=1), abs=0.02)
    treated, untreated = data.x * [1, 1, 1, 0] + [0, 0, 0, 1], data.x * [1, 1, 1, 0]
    changes = special.expit(beta[:200] @ treated.T) - special.expit(beta[:200] @ untreated.T)
    quick = average_differences(treated, untreated, np.ones(6000), beta, unwatched)
    assert quick[:200] == pytest.approx(changes.mean(axis=1), abs=1e-4)


def test_chains_that_fail_their_checks_give_no_answer(monkeypatch):
    monkeypatch.setattr(mcmc, "_MOST_WORK", 1)
    with pytest.raises(NoFit) as caught:
        fit(NO_EVENTS_IF_TREATED, Priors((WEAK, CAUCHY)))
    assert caught.value.reason == "unreliable" and "R-hat" in caught.value.detail


@pytest.mark.parametrize(
    ("data", "priors"),
    [
        (NO_EVENTS_IF_TREATED, Priors((WEAK, CAUCHY))),
        (DOSES, Priors((WEAK, WEAK))),
        (
            linear(20, [1, 1, 1]),
            Priors((WEAK, None, None), {"sd": LOG_FLAT, "shrinkage": half_cauchy(1.0)}),
        ),
    ],
)
def test_progress_rises_and_can_cancel(data, priors):
    seen = []

    def watch(done):
        seen.append(done)
        if len(set(seen)) > 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(data, priors, watch)
    assert seen == sorted(seen) and 0 <= seen[0] < seen[-1] <= 1
