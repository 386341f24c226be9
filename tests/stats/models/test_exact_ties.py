"""An exact value that is worked out from others must tie with the same value as a threshold."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.models import diagnostic
from bayesdesk.stats.models.two_arm.posterior import compare_groups, contour_of
from bayesdesk.stats.numerics.arrays import tidied
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT

RISKS = [Fraction(each, 1000) for each in (1, 50, 100, 200, 300, 400, 600, 700, 750, 900, 999)]


def is_short(value):
    return (value * 10**6).denominator == 1


def exactly(value, scale=UNIT):
    return point(scale, float(value))


def assert_ties(distribution, value):
    if is_short(value):
        assert distribution.split()[0].values.tolist() == [float(value)]


@pytest.mark.parametrize("arms", [UNIT, POSITIVE])
def test_two_groups(arms):
    for c, t in product(RISKS, RISKS):
        true = {"treatment": t, "difference": t - c, "ratio": t / c}
        if arms is UNIT:
            true["odds_ratio"] = t * (1 - c) / (c * (1 - t))
        for link in true if arms is UNIT else ["treatment", "ratio"]:
            if is_short(true[link]):
                other = exactly(true[link], contour_of(link, arms).scale)
                groups = compare_groups(exactly(c), link, other, None, None, arms)
                for name, value in true.items():
                    assert_ties(groups.distribution(name), value)


def test_diagnostic():
    for se, sp in product(RISKS, RISKS):
        test = exactly(se), exactly(sp)
        assert_ties(diagnostic.likelihood_ratio(*test, True), se / (1 - sp))
        assert_ties(diagnostic.likelihood_ratio(*test, False), (1 - se) / sp)
        for before, (k, m) in product(RISKS, [(1, 0), (0, 1), (2, 0), (1, 1)]):
            ill, well = before * se**k * (1 - se) ** m, (1 - before) * (1 - sp) ** k * sp**m
            if is_short(after := ill / (ill + well)):
                assert_ties(diagnostic.post_test(*test, exactly(before), k, m), after)


def test_other_values_keep_their_digits():
    values = np.array([0, 1 / 3, 1 - 1e-13, 1.23456789e-15, 1e-300, np.inf])
    assert tidied(values, 1).tolist() == tidied(values).tolist() == values.tolist()
