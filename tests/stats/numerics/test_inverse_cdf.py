"""Every quantile against a CDF that SciPy did not compute."""

import mpmath as mp
import numpy as np
import pytest
from helpers import beta, output, proportion
from scipy import special

from bayesdesk.stats.classical import classical_proportion
from bayesdesk.stats.distributions.families import Beta, Gamma, Normal, ScaledInverseChi, StudentT
from bayesdesk.stats.numerics import inverse_cdf

P = np.array([1e-9, 5e-4, 0.025, 0.25, 0.5, 0.975, 0.9995])
# SciPy 1.17 and 1.18 go wrong where one shape is 1000 and the other is near one of these.
TRAPS = (9090, 9100, 9125, 20_150, 42_200, 86_400)


def beta_cdf(a, b, x):
    """DLMF 8.17.8, a series of positive terms, from the nearer end."""
    if x > 0.5:
        return 1 - beta_cdf(b, a, 1 - x)
    series = mp.hyp2f1(a + b, 1, a + 1, x, maxterms=10**6)
    return x**a * (1 - x) ** b / (a * mp.beta(a, b)) * series


def student_cdf(df, x):
    tail = beta_cdf(df / 2, mp.mpf(0.5), df / (df + x**2)) / 2
    return tail if x < 0 else 1 - tail


def gamma_cdf(shape, x):
    return x**shape * mp.exp(-x) / mp.gamma(shape + 1) * mp.hyp1f1(1, shape + 1, x, maxterms=10**6)


def assert_inverts(found, cdf, *shapes, within=1e-8):
    with mp.workdps(40):
        for p, x in zip(P, map(mp.mpf, found), strict=True):
            step = within * abs(x) + mp.mpf(1e-200) + (1e-12 if cdf is student_cdf else 0)
            if x == 0 or (cdf is beta_cdf and x + step > 1):  # as near as a float can come
                continue
            low, high = (cdf(*map(mp.mpf, shapes), x + way * step) for way in (-1, 1))
            assert low <= p <= high, (shapes, p, x)


def sizes(seed, least, most):
    """Whole, half-whole and any other."""
    found = 10 ** np.random.default_rng(seed).uniform(least, most, 9)
    return [*found[:3], *np.ceil(found[3:6]), *(np.floor(found[6:]) + 0.5), 1000.0]


@pytest.mark.parametrize("other", TRAPS)
def test_a_beta_with_a_shape_of_1000(other):
    found = Beta(1000.0, other).quantile(P)
    assert_inverts(found, beta_cdf, 1000, other)
    assert 1 - Beta(other, 1000.0).quantile(1 - P[1:]) == pytest.approx(found[1:], rel=1e-9)


def test_every_family():
    for a, b in zip(sizes(1, -1, 4), sizes(2, -1, 6), strict=True):
        assert_inverts(Beta(a, b).quantile(P), beta_cdf, a, b)
    for size in sizes(3, -0.5, 5):
        assert_inverts(Gamma(size, 1.0).quantile(P), gamma_cdf, size)
        assert_inverts(StudentT(size, 0.0, 1.0).quantile(P), student_cdf, size)
        chi = ScaledInverseChi(size + 1, 1.0).quantile(1 - P[1:]).tolist()
        halves = [0.0, *((size + 1) / 2 / x**2 for x in chi)]
        assert_inverts(halves, gamma_cdf, (size + 1) / 2, within=1e-6)


def test_the_normal_over_its_whole_range():
    p = 10.0 ** -np.linspace(0.31, 300, 400)
    for each, x in zip(p, Normal(0.0, 1.0).quantile(p), strict=True):
        assert float(mp.ncdf(x)) == pytest.approx(each, rel=1e-11, abs=0)


@pytest.mark.parametrize("nonsense", [0.3, 0.0, np.nan])
def test_any_wrong_inverse_is_put_right(nonsense, monkeypatch):
    for name in ("betaincinv", "gammaincinv", "stdtrit"):
        monkeypatch.setattr(special, name, lambda *given: np.full(len(P), nonsense))
    assert_inverts(inverse_cdf.beta_quantile(3.5, 40.0, P), beta_cdf, 3.5, 40)
    assert_inverts(inverse_cdf.gamma_quantile(3.5, P), gamma_cdf, 3.5)
    assert_inverts(inverse_cdf.student_quantile(3.5, P), student_cdf, 3.5)
    assert (inverse_cdf.gamma_quantile(3.5, P) > 0).all()


def test_a_timeline_with_one_bad_step():
    others = np.arange(9000.0, 9200)[:, None]
    found = Beta(1000.0, others).quantile(P)
    assert special.betainc(1000, others, found) / P == pytest.approx(1, rel=1e-8)


def test_999_events_of_10098():
    """R 4.2: qbeta(c(0.025, 0.975), 1000, 9100) and binom.test(999, 10098)."""
    found = output(proportion(beta(1, 1), (999, 10_098)))["results"][0]["posterior"]["proportion"]
    assert found["interval"] == pytest.approx([0.09326100308, 0.10490920748], rel=1e-8)
    assert found["hpd"][0] == pytest.approx(found["interval"], abs=1e-4)
    exact = classical_proportion(999, 10_098, 0.95, None).exact
    assert exact == pytest.approx([0.09317386015, 0.10491956200], rel=1e-8)
