"""The refinement loop and the integrators on it, against closed forms."""

import numpy as np
import pytest
from scipy import special, stats

from bayesdesk.stats.numerics.mesh import Mesh, tabulate
from bayesdesk.stats.numerics.nested_quadrature import log_integrals
from bayesdesk.stats.numerics.quadrature import first_edges, integrate
from bayesdesk.stats.numerics.refinement import Cuts

WHOLE_LINE = -np.inf, np.inf
LOG_ROOT_TWO_PI = np.log(2 * np.pi) / 2


def test_cuts_drop_keep_divide_and_extend():
    cuts = Cuts(np.array([0, 1, 2]), above=np.array([9.0]))
    left, right, parent, new = cuts.apply(np.array([0.0, 1, 2]), np.array([1.0, 2, 4]))
    assert (left.tolist(), right.tolist()) == ([1, 2, 3, 4], [2, 3, 4, 9])
    assert (parent.tolist(), new.tolist()) == ([1, 2, 2, 2], [False, True, True, True])


def test_a_stack_is_integrated_from_poor_landmarks():
    df = np.array([[1.0], [3], [300]])
    edges = first_edges([(0 * df + 5, 1e3)], *WHOLE_LINE)
    table = integrate(lambda z, rows: stats.t.logpdf(z, df[rows]) - 5000, edges)
    z, p = np.array([-3.5, 0.2, 3]), np.array([1e-4, 0.3, 0.975])
    assert table.log_masses == pytest.approx(-5000, abs=1e-10)
    assert table.cdf(z) == pytest.approx(stats.t.cdf(z, df), rel=1e-7)
    assert table.quantile(p) == pytest.approx(stats.t.ppf(p, df), rel=1e-6)


def test_an_integral_may_be_infinite_or_nothing():
    powers = np.array([[-0.5], [-1.0], [-np.inf]])
    edges = first_edges([(np.zeros((3, 1)), 1.0)], *WHOLE_LINE)
    table = integrate(lambda z, rows: powers[rows] * np.log(2 + z**2), edges)
    assert table.log_masses == pytest.approx([np.inf, np.log(np.pi / 2**0.5), -np.inf])


def test_noise_does_not_refine_for_ever():
    rng = np.random.default_rng(1)
    edges = first_edges([(0.0, 1.0)], *WHOLE_LINE)
    table = integrate(lambda z, _: 1e-4 * rng.normal(size=z.shape) - z**2 / 2, edges, 100)
    assert len(table.left) < 600 and table.log_mass == pytest.approx(LOG_ROOT_TWO_PI, abs=1e-4)


def test_nested_integrals_keep_the_digits_of_a_narrow_peak_far_from_zero():
    sd = np.logspace(-9, 3, 1000)[:, None]

    def log_f(x, rows):
        return -(((x.base - 1e6 + x.offset) / sd[rows]) ** 2) / 2

    found = log_integrals(log_f, len(sd), [(1e6, 30 * sd)], *WHOLE_LINE)
    assert found == pytest.approx(np.log(sd[:, 0]) + LOG_ROOT_TWO_PI, abs=1e-8)


def test_nested_integrals_have_limits_of_their_own():
    lower = np.array([[-2.0], [0.5], [30]])
    found = log_integrals(lambda x, _: -(x.value**2) / 2, 3, [(0.0, 1.0)], lower, np.inf)
    assert found == pytest.approx(special.log_ndtr(-lower[:, 0]) + LOG_ROOT_TWO_PI, abs=1e-8)
    assert log_integrals(lambda x, _: 0 * x.value, 1, [(0.0, 1.0)], 0.0, np.inf) == np.inf


def test_a_shared_mesh_reaches_and_resolves_every_member():
    means, sds = np.array([[0.0], [12]]), np.array([[0.05], [3]])
    mesh, density = tabulate(lambda z: -(((z - means) / sds) ** 2) / 2, Mesh(np.array([-1.0, 1])))
    assert density == pytest.approx(stats.norm.pdf(mesh.nodes, means, sds), rel=1e-6, abs=1e-12)
