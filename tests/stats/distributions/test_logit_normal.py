"""The logit-normal, against SciPy's Johnson SB distribution."""

import numpy as np
import pytest
from scipy import special, stats

from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.numerics.scales import UNIT


@pytest.mark.parametrize("mu, sigma", [(-0.41, 0.43), (0, 1.19), (6, 1.1), (-30, 0.01)])
def test_the_summary_of_a_narrow_logit_normal(mu, sigma):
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
