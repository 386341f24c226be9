"""A prior times a contrast's marginal likelihood, against the joint model of the two arms."""

import numpy as np
import pytest

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta, Gamma, Improper, Normal
from bayesdesk.stats.distributions.likelihoods import Binomial, Poisson
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.distributions.updating import truncate, update
from bayesdesk.stats.models.two_arm.components import BivariatePosterior
from bayesdesk.stats.models.two_arm.marginal_likelihood import (
    contrast_likelihood,
    room_for_contrast,
    room_for_control,
)
from bayesdesk.stats.models.two_arm.posterior import compare_groups, contour_of
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, UNIT

TRIAL, NO_EVENTS = (Binomial(57, 68), Binomial(44, 80)), (Binomial(2, 28), Binomial(0, 30))
HUGE = Binomial(3e8, 7e8), Binomial(2e8, 8e8)
SCEPTIC, WEAK = Normal(0, 0.355, POSITIVE), Normal(0, 2.5, POSITIVE)
SMALL_GAP = truncate(Normal(-0.05, 0.1), DIFFERENCE, -1, 1).distribution
JEFFREYS = Beta(0.5, 0.5)


def figures(distribution):
    summary = Summary(distribution, 0.95, (0.01, 0.9))
    found = [*summary.moments, *summary.interval, *summary.modes, *np.ravel(summary.hpd)]
    return np.array(found + summary.below + summary.above, float)  # no moment becomes NaN


def same(distribution):
    return pytest.approx(figures(distribution), rel=5e-7, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize(
    "nuisance, midway, name, prior, data",
    [
        (Beta(2, 2), False, "odds_ratio", SCEPTIC, TRIAL),
        (JEFFREYS, True, "odds_ratio", WEAK, NO_EVENTS),
        (JEFFREYS, True, "difference", SMALL_GAP, TRIAL),
        (Beta(1, 1), False, "ratio", SCEPTIC, NO_EVENTS),
        (mix(UNIT, [Beta(2, 9), Beta(40, 40)], [0.3, 0.7]), False, "ratio", SCEPTIC, TRIAL),
        (Beta(1, 1), False, "ratio", Normal(0, 1e-4, POSITIVE), HUGE),  # in sharp conflict
        (Improper(POSITIVE, 0.5), True, "ratio", WEAK, (Poisson(4, 10), Poisson(0, 25))),
        (Gamma(3, 2), False, "ratio", SCEPTIC, (Poisson(66, 44), Poisson(217, 111))),
    ],
)
def test_the_posterior_and_evidence_are_the_joint_models(nuisance, midway, name, prior, data):
    link = contour_of(name, data[0].scale)
    joint = compare_groups(nuisance, name, prior, *data, link.arms, midway)
    found = update(prior, contrast_likelihood(link, nuisance, midway, *data))
    assert figures(found.distribution) == same(joint.distribution(name))
    is_cut = name != "odds_ratio" and link.arms is UNIT and not midway
    kept = update(prior, room_for_contrast(link, nuisance)).log_evidence if is_cut else 0
    assert found.log_evidence - kept == pytest.approx(joint.log_evidence, rel=1e-12, abs=2e-7)


@pytest.mark.parametrize(
    "control, name, prior",
    [
        (Beta(2, 5), "ratio", Normal(0.3, 0.9, POSITIVE)),
        (JEFFREYS, "ratio", SCEPTIC),
        (Beta(900, 900), "ratio", Normal(1, 0.3, POSITIVE)),
        (Beta(900, 900), "ratio", Normal(4, 0.01, POSITIVE)),  # the cut keeps about e^-2500
        (Beta(2, 3), "difference", SMALL_GAP),
    ],
)
def test_a_cut_prior_is_the_joint_models(control, name, prior):
    link = contour_of(name, UNIT)
    joint = BivariatePosterior(control, link, prior)
    for quantity, found in (
        (name, update(prior, room_for_contrast(link, control))),
        ("control", update(control, room_for_control(link, prior))),
    ):
        assert figures(found.distribution) == same(joint.marginal(contour_of(quantity, UNIT)))
        assert found.log_evidence == pytest.approx(joint.log_mass, abs=2e-7)


def test_a_count_of_zero_leaves_a_flat_prior_improper():
    curve = contrast_likelihood(contour_of("odds_ratio", UNIT), JEFFREYS, False, *NO_EVENTS)
    assert update(Improper(POSITIVE), curve).log_evidence == np.inf


@pytest.mark.parametrize(
    "control", [point(UNIT, 0.4), truncate(JEFFREYS, UNIT, 0.1, 0.6).distribution]
)
def test_exact_values_and_limits_are_left_to_the_joint_model(control):
    assert contrast_likelihood(contour_of("ratio", UNIT), control, False, *TRIAL) is None
