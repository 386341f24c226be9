"""A mixture of normals, alone and as a stack, against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

from bayesdesk.stats.distributions.normal_mixture import NormalMixture, normal_mixture
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

P = np.array([1e-9, 0.025, 0.5, 0.9])


def student(df, nodes):
    """Student's t, as a mixture over its chi-square by the trapezoid rule."""
    squares = np.exp(np.linspace(-14, 5, nodes))
    weights = stats.chi2.pdf(squares, df) * squares
    return NormalMixture(REAL, weights / weights.sum(), np.full(nodes, 3.0), np.sqrt(df / squares))


@pytest.mark.parametrize("nodes", [120, 3000], ids=["summed", "interpolated"])
def test_a_scale_mixture_is_students_t(nodes):
    ours, theirs, x = student(7, nodes), stats.t(7, 3), np.array([-12.0, 1, 3, 8])
    assert ours.density(x) == pytest.approx(theirs.pdf(x), rel=1e-6)
    assert np.ravel(ours.tails(x)) == pytest.approx([*theirs.cdf(x), *theirs.sf(x)], rel=1e-9)
    assert ours.quantile(P[1:]) == pytest.approx(theirs.ppf(P[1:]), rel=1e-9)
    assert ours.moments() == pytest.approx((3, theirs.std()), rel=1e-9)


@pytest.mark.parametrize("shared_weights", [True, False])
def test_each_member_of_a_stack_is_its_own_mixture(shared_weights):
    rng = np.random.default_rng(1)
    weights = rng.dirichlet(np.ones(5), None if shared_weights else 3)
    centres, spreads = rng.normal(0, 4, (3, 5)), np.exp(rng.normal(-1, 1, (3, 5)))
    stack = NormalMixture(POSITIVE, weights, centres, spreads)
    x = stack.quantile(P)
    for member, row in enumerate(np.broadcast_to(weights, (3, 5))):
        theirs = stats.lognorm(spreads[member], scale=np.exp(centres[member]))
        assert theirs.cdf(x[member, :, None]) @ row == pytest.approx(P, rel=1e-8)
        density = theirs.pdf(x[member, :, None]) @ row
        assert stack.density(x)[member] == pytest.approx(density, rel=1e-9)
        assert stack.take(member).quantile(P) == pytest.approx(x[member], rel=1e-9)


def test_a_component_with_no_spread_is_an_exact_value():
    found = normal_mixture(np.array([0.1, 0.2, 0.7]), np.array([0, 0, 5.0]), np.array([0, 0, 2.0]))
    points, curve, share = found.split()
    assert (points.exact_value, share) == (0, pytest.approx(0.7))
    assert curve.moments() == (5, 2)
