"""Previews: the draws of one prior, reweighted for another."""

import numpy as np
import pytest
from stats.regression.cases import SPIKE_AND_SLAB, WEAK, cut, grouped, half_normal, logistic

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.cross_validation import leave_one_out
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors
from bayesdesk.stats.regression.sampling.reweighting import reweighted

DOSES = grouped((0, 3, 20), (1, 6, 20), (2, 11, 20))
P = np.array([0.025, 0.5, 0.975])


def on_slope(belief):
    return Priors((WEAK, belief))


def shrunk(scale):
    return Priors((WEAK, None, None, None), {"shrinkage": half_normal(scale)})


@pytest.mark.parametrize(
    ("data", "before", "after"),
    [
        (DOSES, on_slope(WEAK), on_slope(Normal(0.5, 0.5))),
        (DOSES, on_slope(WEAK), on_slope(cut(WEAK, lower=0.7))),
        (DOSES, on_slope(SPIKE_AND_SLAB), on_slope(mix(REAL, [point(REAL, 0), WEAK], [0.7, 0.3]))),
        (logistic(80, [0, 1, -1, 0.5]), shrunk(1.0), shrunk(0.6)),
    ],
)
def test_a_preview_agrees_with_drawing_again(data, before, after):
    preview, fresh = reweighted(fit(data, before), after), fit(data, after)
    x = np.array([0.3, 0.8, 1.2])
    assert preview.marginal(1).cdf(x) == pytest.approx(fresh.marginal(1).cdf(x), abs=0.01)
    assert preview.log_evidence == pytest.approx(fresh.log_evidence, abs=0.02)
    near, real = leave_one_out(preview), leave_one_out(fresh)
    assert near.log_density == pytest.approx(real.log_density, abs=0.02)
    assert near.prediction == pytest.approx(real.prediction, abs=0.005)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (WEAK, Normal(-1.0, 0.1)),  # where there are no draws
        (Normal(0.0, 0.05), WEAK),  # the weights have a heavy tail
        (cut(WEAK, upper=1.0), cut(WEAK, upper=1.1)),  # past the old limit
        (WEAK, SPIKE_AND_SLAB),
        (point(REAL, 0.5), point(REAL, 0.6)),
        # A part that the data all but ruled out moves to where they are.
        tuple(mix(REAL, [WEAK, Normal(at, 0.05)], [0.5, 0.5]) for at in (-1.0, 0.9)),
    ],
)
def test_draws_that_cannot_stand_for_the_new_posterior_are_refused(before, after):
    assert reweighted(fit(DOSES, on_slope(before)), on_slope(after)) is None
