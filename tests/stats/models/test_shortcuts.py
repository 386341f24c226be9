"""Each quick way gives the answers of the general method."""

import numpy as np
import pytest
from scipy import special, stats

from bayesdesk.stats.distributions import hpd
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal
from bayesdesk.stats.distributions.likelihoods import Binomial
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.models.two_arm import shortcuts
from bayesdesk.stats.models.two_arm.factors import Factor
from bayesdesk.stats.models.two_arm.normal_approximation import Guess
from bayesdesk.stats.models.two_arm.posterior import compare_groups
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

TRIAL, NO_DATA = (Binomial(57, 68), Binomial(44, 80)), (None, None)
SCEPTIC = Normal(0, 0.355, POSITIVE)
MODELS = [
    (Beta(2, 3), "treatment", Beta(2, 3), *NO_DATA, UNIT),
    (Beta(0.5, 0.5), "treatment", Beta(0.5, 0.5), *NO_DATA, UNIT),
    (Beta(1, 1), "treatment", Beta(1, 1), *TRIAL, UNIT),
    (Beta(2, 2), "odds_ratio", SCEPTIC, *NO_DATA, UNIT),
    (Beta(1, 1), "odds_ratio", Normal(-0.4, 0.2, POSITIVE), *NO_DATA, UNIT),
    (Beta(0.5, 0.5), "ratio", SCEPTIC, *NO_DATA, UNIT),
    (Beta(2, 2), "odds_ratio", SCEPTIC, *TRIAL, UNIT),
    (Beta(2, 5), "ratio", Normal(0.3, 0.9, POSITIVE), *NO_DATA, UNIT),
    (Beta(900, 900), "ratio", Normal(1, 0.3, POSITIVE), *NO_DATA, UNIT),
    (Gamma(3, 2), "treatment", Gamma(3, 2), *NO_DATA, POSITIVE),
    (Gamma(3, 2), "ratio", SCEPTIC, *NO_DATA, POSITIVE),
]


def figures(model):
    groups, found = compare_groups(*model), []
    for name in ["control", "treatment", "difference", "ratio"]:
        summary = Summary(groups.distribution(name), 0.95, (0.01, 0.9))
        found += [*summary.moments, *summary.interval, *summary.modes, *np.ravel(summary.hpd)]
        found += summary.below + summary.above
    return np.array(found, float)  # a moment that does not exist becomes NaN


@pytest.mark.parametrize("model", MODELS)
def test_the_general_method_agrees(model, monkeypatch):
    quick = figures(model)
    monkeypatch.setattr(shortcuts, "is_symmetric", lambda *_: False)
    monkeypatch.setattr(shortcuts, "has_light_tails", lambda *_: False)
    monkeypatch.setattr(shortcuts, "before_data", lambda control, link, line, general: general)
    monkeypatch.setattr(shortcuts, "both_vague", lambda control, treatment, line, general: general)
    monkeypatch.setattr(Guess, "good", False)
    monkeypatch.setattr(Factor, "blunt", False)
    monkeypatch.setattr(hpd, "charted_peaks", lambda *_: None)
    assert quick == pytest.approx(figures(model), rel=5e-7, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("mu, sigma", [(-0.41, 0.43), (0, 1.19), (6, 1.1), (-30, 0.01)])
def test_a_narrow_logit_normal_needs_no_table(mu, sigma):
    summary = Summary(Normal(mu, sigma, UNIT), 0.9, ())
    known = stats.johnsonsb(-mu / sigma, 1 / sigma)
    (ends,), (mode,), (mean, sd) = summary.hpd, summary.modes, summary.moments
    assert np.diff(known.cdf(ends)) == pytest.approx(0.9, rel=1e-9)
    assert known.pdf(ends[0]) == pytest.approx(known.pdf(ends[1]), rel=1e-7)
    assert known.pdf(mode + np.array([-1e-5, 0, 1e-5]) * sd).argmax() == 1
    normal = stats.norm(mu, sigma)
    within = {"lb": mu - 12 * sigma, "ub": mu + 12 * sigma, "epsabs": 0}
    assert mean == pytest.approx(normal.expect(special.expit, **within), rel=1e-9, abs=0)
    variance = normal.expect(lambda z: (special.expit(z) - mean) ** 2, **within)
    assert sd == pytest.approx(variance**0.5, rel=1e-8, abs=0)
