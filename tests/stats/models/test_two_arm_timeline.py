"""Many steps of a two-arm timeline at once, against one step at a time."""

import numpy as np
import pytest

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Beta, Gamma, Improper, Normal
from bayesdesk.stats.distributions.likelihoods import Binomial, Poisson
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.models.two_arm.posterior import compare_groups
from bayesdesk.stats.models.two_arm.timeline import batched_tracks
from bayesdesk.stats.numerics.scales import DIFFERENCE, POSITIVE, UNIT

FLAT = Beta(1.0, 1.0)
THRESHOLDS = {"difference": (0.0, 0.1), "ratio": (0.0, 1.0), "treatment": (0.5,)}


def timeline(control, link, other, scale):
    def data(share, n):
        k = float(round(share * n))
        return None if not n else Binomial(k, n - k) if scale is UNIT else Poisson(k, n)

    sizes = 0.0, 1.0, 6.0, 40.0, 300.0, 5000.0
    return [compare_groups(control, link, other, data(0.45, n), data(0.3, n), scale) for n in sizes]


@pytest.mark.parametrize("name", THRESHOLDS)
@pytest.mark.parametrize(
    "prior",
    [
        (FLAT, "treatment", FLAT, UNIT),
        (Beta(0.5, 0.5), "treatment", Normal(0.0, 1.0, UNIT), UNIT),
        (FLAT, "ratio", Normal(0.0, 0.3, POSITIVE), UNIT),
        (FLAT, "odds_ratio", Normal(1.0, 0.1, POSITIVE), UNIT),
        (FLAT, "difference", truncate(Normal(0.0, 0.1), DIFFERENCE, -1, 1).distribution, UNIT),
        (Improper(POSITIVE, 0.5), "treatment", Gamma(1.0, 1.0), POSITIVE),
        (Gamma(1.0, 1.0), "ratio", Normal(0.0, 1.0, POSITIVE), POSITIVE),
    ],
)
def test_a_stack_of_steps_agrees_with_each_by_itself(prior, name):
    models, thresholds = timeline(*prior), THRESHOLDS[name]
    tracks = batched_tracks(models, name, 0.95, thresholds)
    assert tracks[0] is None
    assert all(tracks[4:])
    for model, track in zip(models, tracks, strict=True):
        if track:
            summary = Summary(model.distribution(name), 0.95, thresholds)
            alone = Track.of_step(summary, len(thresholds))
            near = 1e-7 * np.ptp(alone.quantiles)
            assert track.quantiles == pytest.approx(alone.quantiles, rel=0, abs=near)
            assert track.below == pytest.approx(alone.below, rel=1e-7, abs=0)
            assert track.above == pytest.approx(alone.above, rel=1e-7, abs=0)


@pytest.mark.parametrize("control", [point(UNIT, 0.4), truncate(FLAT, UNIT, 0.1, 0.6).distribution])
def test_exact_values_and_limits_are_left_to_the_general_method(control):
    assert not any(batched_tracks(timeline(control, "treatment", FLAT, UNIT), "ratio", 0.95, ()))
