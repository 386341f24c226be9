"""Interpolated densities and likelihoods, against the functions that they stand for."""

import numpy as np
import pytest
from scipy import special, stats

from bayesdesk.stats.distributions.interpolated import interpolate
from bayesdesk.stats.numerics.interpolation import BODY, DEEP, Diverges, LazyInterpolant
from bayesdesk.stats.numerics.scales import REAL

WHOLE_LINE = -np.inf, np.inf
EDGES = np.array([-1.0, 1.0])


def test_a_density_is_followed_from_far_off_to_its_depth():
    exact = stats.loggamma(3, loc=40)
    found = interpolate(exact.logpdf, REAL, WHOLE_LINE, EDGES, DEEP)
    z = np.linspace(-150, 46, 500)
    assert found.log_kernel(z) == pytest.approx(exact.logpdf(z), abs=1e-6)
    assert found.cdf(z) == pytest.approx(exact.cdf(z), abs=1e-8)


def test_a_density_may_fall_to_nothing_at_its_bounds():
    found = interpolate(stats.beta(2, 3).logpdf, REAL, (0, 1), EDGES, BODY)
    z = np.linspace(0, 1, 11)
    assert found.cdf(z) == pytest.approx(stats.beta.cdf(z, 2, 3), abs=1e-8)


def test_a_density_with_no_mass_or_too_much_is_not_interpolated():
    assert interpolate(lambda z: 0 * z - np.inf, REAL, WHOLE_LINE, EDGES, BODY) is None
    with pytest.raises(Diverges):
        interpolate(lambda z: 0 * z, REAL, WHOLE_LINE, EDGES, BODY)


def test_a_lazy_interpolant_pays_once_for_each_panel():
    asked = []

    def exact(z):
        asked.append(len(z))
        return special.log_ndtr(z)

    smooth, z = LazyInterpolant(exact, [(0.0, 1.0)]), np.linspace(-30, 10, 20_000)
    assert smooth(z) == pytest.approx(special.log_ndtr(z), abs=1e-7)
    paid = sum(asked)
    assert smooth(z[::-1] * 0.99) == pytest.approx(special.log_ndtr(z[::-1] * 0.99), abs=1e-7)
    assert sum(asked) == paid < 1000


@pytest.mark.parametrize(
    "exact",
    [
        lambda z: -np.abs(z - 0.3),
        lambda z: np.log(np.abs(z - 0.3)),
        lambda z: np.where(z > 0.3, -z, -np.inf),
        lambda z: np.sin(1e9 * z),
    ],
    ids=["kink", "pole", "cliff", "noise"],
)
def test_a_lazy_interpolant_is_exact_where_no_polynomial_fits(exact):
    z = np.random.default_rng(1).normal(size=(100, 200))
    np.testing.assert_allclose(LazyInterpolant(exact, [(0.0, 1.0)])(z), exact(z), atol=1e-7)
