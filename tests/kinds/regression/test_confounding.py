"""Shrinkage must not undo the adjustment of a treatment."""

import numpy as np
import pytest
from kinds.regression.asking import found, scene_of
from msgspec.structs import replace
from scipy import stats
from simulated import changed, registry
from stats.regression.cases import WEAK, half_cauchy, linear
from stats.regression.oracle import log_steps

from bayesdesk.kinds.regression import editing
from bayesdesk.kinds.regression.kind import Regression
from bayesdesk.kinds.regression.stored import Rival
from bayesdesk.output.answer import answer
from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.numerics.scales import POSITIVE
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.families.logistic import Logistic
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors
from bayesdesk.stats.regression.propensity import PropensityScore, ScoredFit


def test_the_score_adds_one_direction_to_the_priors_covariance():
    data, spreads = linear(14, [1, 0.5, -1, 0.3, 2]), np.array([1, 2, 0.5, 1, 1.0])
    score = PropensityScore.of(data, 4, [1, 2, 3], spreads)
    assert score.family.x[:, -1].std() == pytest.approx(1)
    named = {"sd": point(POSITIVE, 1.0), "shrinkage": half_cauchy(1.0)}
    priors = Priors((WEAK, None, None, None, WEAK, WEAK), named, np.append(spreads, 1))
    answer = ScoredFit(fit(score.family, priors), score.slopes)
    sizes, masses = log_steps(stats.halfcauchy.pdf, 1e-8, 1e4)
    sds = np.where([True, False, False, False, True], 2.5, sizes[:, None] / spreads)
    prior = sds[:, None] ** 2 * np.eye(5) + 2.5**2 * np.outer(score.slopes, score.slopes)
    covariances = data.x @ prior @ data.x.T + np.eye(14)
    solved = np.linalg.inv(covariances) @ data.y
    weights = masses * np.exp(
        -(np.linalg.slogdet(2 * np.pi * covariances)[1] + solved @ data.y) / 2
    )
    means = weights @ (prior @ data.x.T @ solved[..., None])[..., 0] / weights.sum()
    assert [answer.marginal(j).moments()[0] for j in range(5)] == pytest.approx(means, rel=1e-5)
    assert answer.log_evidence == pytest.approx(np.log(weights.sum()))


def test_balanced_groups_have_no_score_and_grouped_rows_count_as_their_patients():
    x = np.array([[1, 0, 1], [1, 0, 3], [1, 1, 1], [1, 1, 3.0]])
    assert not PropensityScore.of(Gaussian(x, np.zeros(4)), 1, [2], np.ones(3)).slopes.any()
    x, sizes = linear(12, [0, 0, 0, 0]).x, np.arange(12) % 3 + 1
    tables = Logistic(x, 0 * sizes, sizes), Gaussian(x.repeat(sizes, axis=0), np.zeros(sizes.sum()))
    grouped, single = (PropensityScore.of(data, 3, [1, 2], np.ones(4)).slopes for data in tables)
    assert grouped == pytest.approx(single)


@pytest.mark.parametrize("outcome", ["binary", "continuous"])
def test_the_default_is_unbiased_where_plain_shrinkage_is_not(outcome):
    def scores(analysis):
        summaries = (scene_of(each).after for each in analysis)
        return np.mean([each.moments[0] / each.moments[1] for each in summaries])

    tables = [registry(outcome, patients=120, seed=seed) for seed in range(8)]
    plain = [editing.with_form(each, has_score=False) for each in tables]
    assert abs(scores(tables)) < 2 / 8**0.5 < scores(plain)


def test_plain_shrinkage_is_kept_but_doubted_and_one_step_mends_it():
    default = registry()
    plain = editing.with_form(default, has_score=False)
    assert "confounding" not in changed(plain, ("predictors", 5, "used", False)).priors[0].beliefs
    [doubt] = answer(scene_of(plain)).assumptions
    assert doubt.doubted and doubt.edit(plain) == default
    [said] = answer(scene_of(default)).assumptions
    [unshrunk], usual = said.edit(default).priors, Regression(default).presets()[0]
    assert not said.doubted and (unshrunk.name, unshrunk.beliefs) == (usual.name, usual.beliefs)


def test_the_score_comes_and_goes_with_the_treatment():
    unnamed = changed(registry(), ("treatment", ""))
    assert set(unnamed.priors[0].beliefs) == {"intercept", "shrinkage"}
    assert changed(unnamed, ("treatment", "arm")).priors == registry().priors


def test_few_events_for_each_effect_call_for_shrinkage_once_there_is_a_treatment():
    sparse, ample = (registry(patients=patients, tests=12) for patients in (150, 400))
    assert [each.priors[0].name for each in (sparse, ample)] == ["Shrinkage", "Weakly informative"]
    unnamed = editing.with_rows(Regression.new(), sparse.data, outcome="binary")
    assert unnamed.priors[0].name == "Weakly informative"
    assert changed(unnamed, ("treatment", "arm")) == sparse


def test_rivals_with_and_without_the_treatment_are_scored():
    rivals = tuple(
        Rival(name=names[0], predictors=names) for names in (("test 1",), ("arm", "test 2"))
    )
    result = found(replace(registry("continuous"), rivals=rivals))
    assert [each["behind"] > 20 for each in result["rivals"]["models"]] == [False, False, True]
    assert result["posterior"]["confounding"]["interval"][0] > 0
