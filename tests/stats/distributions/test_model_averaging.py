"""Taking mixtures apart, and putting their parts' posteriors together again."""

import numpy as np
import pytest
from scipy import stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.distributions.mixture import combine, mix
from bayesdesk.stats.distributions.model_averaging import ModelAverage
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.scales import UNIT

LISTED = mix(UNIT, [point(UNIT, x) for x in (0.6, 0.2, 0.6)], [1, 2, 1])
NESTED = mix(
    UNIT, [mix(UNIT, [Beta(2.0, 8.0), LISTED], [1, 1]), Beta(5.0, 5.0), Beta(1.0, 1.0)], [3, 0, 1]
)


def test_leaves_know_their_weight_and_their_outermost_component():
    def listed(leaves):
        return [(round(np.exp(w), 9), part.exact_value, index) for w, part, index in leaves]

    assert listed(NESTED.leaves()) == [(0.375, None, 0), (0.375, None, 0), (0.25, None, 2)]
    values = [(0.09375, 0.6, 0), (0.1875, 0.2, 0), (0.09375, 0.6, 0)]
    assert listed(NESTED.leaves(each_value=True))[1:4] == values


def test_combining_gives_the_simplest_form():
    curve, logs = Beta(2.0, 3.0), np.log([1.0, 3.0])
    assert combine(UNIT, [curve, curve], logs) is curve
    assert combine(UNIT, [curve, None], logs) is None
    values, weights = combine(UNIT, [point(UNIT, 0.2), LISTED], logs).distinct
    assert (list(values), list(weights)) == ([0.2, 0.6], pytest.approx([0.625, 0.375]))


@pytest.mark.parametrize("each_value", [False, True])
def test_the_average_over_two_independent_priors(each_value):
    data, priors = Binomial(4.0, 6.0), {"a": NESTED, "b": LISTED}
    average = ModelAverage(
        {name: prior.leaves(each_value) for name, prior in priors.items()},
        lambda parts: {name: update(part, data) for name, part in parts.items()},
        lambda model: sum(each.log_evidence + data.log_constant for each in model.values()),
    )

    def weights(name):
        posterior = average.marginal(UNIT, lambda model: model[name].distribution)
        return average.component_weights(name, priors[name], lambda: posterior)

    b = np.array([0.25, 0.5, 0.25]) * stats.binom.pmf(4, 10, [0.6, 0.2, 0.6])
    a = np.array([0.375 * (stats.betabinom.pmf(4, 10, 2, 8) + b.sum()), 0, 0.25 / 11])
    assert average.log_evidence == pytest.approx(np.log(a.sum() * b.sum()))
    assert weights("a") == pytest.approx(a / a.sum())
    assert weights("b") == pytest.approx(b / b.sum())
