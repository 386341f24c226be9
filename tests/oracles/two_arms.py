"""Two arms by their plain formulas, and what the tests of their model share."""

import mpmath as mp
import numpy as np
import pytest
from scipy import integrate

from bayesdesk.stats.distributions.families import Beta
from bayesdesk.stats.distributions.summary import Summary
from bayesdesk.stats.distributions.updating import truncate
from bayesdesk.stats.models.two_arm.posterior import compare_groups
from bayesdesk.stats.numerics.scales import UNIT

NULLS = {"difference": 0.0, "ratio": 1.0, "odds_ratio": 1.0}
FLAT, JEFFREYS = Beta(1.0, 1.0), Beta(0.5, 0.5)
# The treatment risk, from the control risk and a contrast; and the contrast from both.
TREATMENT = {
    "treatment": lambda c, x: x,
    "difference": lambda c, x: c + x,
    "ratio": lambda c, x: c * x,
    "odds_ratio": lambda c, x: c * x / (1 - c + c * x),
}
CONTRAST = {
    "difference": lambda c, t: t - c,
    "ratio": lambda c, t: t / c,
    "odds_ratio": lambda c, t: t * (1 - c) / (c * (1 - t)),
}


def close(expected, rel=1e-6, tiny=0.0):
    return pytest.approx(expected, rel=rel, abs=tiny)


def cut(belief, scale, lower=-np.inf, upper=np.inf):
    return truncate(belief, scale, lower, upper).distribution


def arms(control, treatment, scale=UNIT):
    return compare_groups(control, "treatment", treatment, None, None, scale)


def summary(model, name, *thresholds, level=0.95):
    return Summary(model.distribution(name), level, thresholds)


def quad(f, lower, upper, points=()):
    inside = [x for x in points if lower < x < upper] or None
    return integrate.quad(f, lower, upper, points=inside, epsabs=0, epsrel=1e-10, limit=200)[0]


def exceeds(a, b, c, d):
    """P(Beta(c, d) > Beta(a, b)) for a whole c, as a finite sum."""
    with mp.workdps(40):
        terms = (mp.beta(a + i, b + d) / ((d + i) * mp.beta(1 + i, d)) for i in range(c))
        return float(mp.fsum(terms) / mp.beta(a, b))
