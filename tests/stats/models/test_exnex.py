"""The EXNEX model against brute force: a lattice for every unknown, and importance sampling."""

import numpy as np
import pytest
from scipy import special, stats

from bayesdesk.stats.distributions.distribution import point
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.fitting import FAMILIES
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.models.hierarchical.binomial_study import counted_study, rate_study
from bayesdesk.stats.models.hierarchical.classical import errors_of_means
from bayesdesk.stats.models.hierarchical.exnex import Exnex, SeparateGroups
from bayesdesk.stats.models.hierarchical.ranking import Ranking
from bayesdesk.stats.models.hierarchical.studies import NonNormalStudies, NormalStudies
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT

BASKETS = [(8, 19), (0, 10), (1, 26), (1, 8), (6, 14), (2, 7)]
RATES = [(0, 300.0), (4, 1200.0), (7, 1500.0), (30, 1400.0)]
CLUSTERS = [(-3.0, 0.1), (-3.1, 0.1), (-2.9, 0.1), (1.0, 0.1), (1.1, 0.1), (0.95, 0.2)]


def half_normal(scale):
    return FAMILIES["half_normal"].build(scale)


def case(name):
    """The studies, their scale, where the priors are centred, and each likelihood from SciPy."""
    if name == "baskets":
        studies = NonNormalStudies([counted_study("proportion", each) for each in BASKETS])
        k, n = np.array(BASKETS).T[..., None]
        return studies, UNIT, -1.7, lambda z: stats.binom.pmf(k, n, special.expit(z))
    if name == "rates":
        k, time = np.array(RATES).T[..., None]
        studies = NonNormalStudies([rate_study(*each) for each in RATES])
        return studies, POSITIVE, -5.0, lambda z: stats.poisson.pmf(k, time * np.exp(z))
    y, se = np.array(CLUSTERS).T
    return NormalStudies(y, se), REAL, 0.0, lambda z: stats.norm.pdf(y[:, None], z, se[:, None])


def fitted(name, alike, tau=None):
    studies, scale, centre, _ = case(name)
    separate = SeparateGroups(studies, Normal(centre, 2.0, scale), scale)
    return Exnex(separate, Normal(centre, 1.5, scale), tau or half_normal(0.7), alike)


def lattice(name, alike):
    """z, each group's density there, and its probability of being alike. Blurs are by FFT."""
    _, _, centre, likelihood = case(name)
    z = centre + np.linspace(-20, 20, 4096, endpoint=False)
    own, frequencies = likelihood(z), 2 * np.pi * np.fft.rfftfreq(len(z), z[1] - z[0])
    own = own * special.expit(4 * (17 - np.abs(z - centre)))  # so that the ends meet smoothly
    prior = stats.norm.pdf(z, centre, 2) * (z[1] - z[0])
    apart = (1 - alike) * (own @ prior)[:, None]
    density, together, total = 0, 0, 0
    for tau in np.arange(0.0125, 4.5, 0.025):
        kernel = np.exp(-((frequencies * tau) ** 2) / 2)
        blurred = alike * np.fft.irfft(np.fft.rfft(own) * kernel).clip(1e-17)
        factors = blurred + apart
        mass = factors.prod(axis=0) * stats.norm.pdf(z, centre, 1.5) * stats.norm.pdf(tau, 0, 0.7)
        others = mass / factors
        density += own * alike * np.fft.irfft(np.fft.rfft(others) * kernel)
        density += own * (1 - alike) * prior * others.sum(axis=1, keepdims=True)
        together, total = together + (others * blurred).sum(axis=1), total + mass.sum()
    return z, density / total, together / total


@pytest.mark.parametrize(
    ("name", "alike"),
    [("baskets", 0.5), ("baskets", 1), ("rates", 0.9), ("rates", 1), ("rates", 0), ("normal", 0.5)],
)
def test_each_group_agrees_with_a_lattice(name, alike):
    model, (z, masses, together) = fitted(name, alike), lattice(name, alike)
    assert model.alike_after == pytest.approx(together, abs=2e-6)
    for index, mass in enumerate(masses):
        table = model.group(index).table
        mean = (table.weights * table.nodes).sum()
        assert mean == pytest.approx(mass @ z, abs=1e-5)
        spread = (table.weights * (table.nodes - mean) ** 2).sum()
        assert spread == pytest.approx(mass @ (z - mean) ** 2, rel=2e-5)


@pytest.mark.parametrize("alike", [0, 0.5, 1])
def test_comparisons_agree_with_importance_sampling(alike):
    random, size, count = np.random.default_rng(1), 300_000, 3
    k, n = np.array([(3, 6), (1, 5), (2, 7)]).T[..., None]
    mu, tau = random.normal(-0.5, 1.5, size), np.abs(random.normal(0, 0.7, size))
    theta = np.where(
        random.random((count + 1, size)) < alike,
        random.normal(mu, tau, (count + 1, size)),
        random.normal(-0.5, 2, (count + 1, size)),
    )
    x = special.expit(theta)
    weights = (x[:count] ** k * (1 - x[:count]) ** (n - k)).prod(axis=0)
    weights /= weights.sum()
    error = 4 * 0.5 * np.sqrt(weights @ weights)  # four SEs of the sampling
    studies = NonNormalStudies([counted_study("proportion", t) for t in [(3, 6), (1, 5), (2, 7)]])
    separate = SeparateGroups(studies, Normal(-0.5, 2.0, UNIT), UNIT)
    ranking = Ranking(Exnex(separate, Normal(-0.5, 1.5, UNIT), half_normal(0.7), alike), blanks=1)
    assert ranking.best(True) == pytest.approx(np.bincount(x.argmax(0), weights), abs=error)
    assert ranking.best(False) == pytest.approx(np.bincount(x.argmin(0), weights), abs=error)
    assert ranking.beyond(0, 0.1, True)[1:] == pytest.approx(
        (x[1:] > x[0] + 0.1) @ weights, abs=error
    )
    assert ranking.beyond(0, 0.1, False)[1:] == pytest.approx(
        (x[1:] < x[0] - 0.1) @ weights, abs=error
    )
    p = np.array([0.025, 0.5, 0.975])
    low_to_high = ranking.differences(0, p)[1]
    assert (x[1] - x[0] < low_to_high[:, None]) @ weights == pytest.approx(p, abs=error)


def test_ranks_are_sure_only_where_the_data_are():
    ranks = Ranking(fitted("normal", 0.5)).ranks(np.array([0.025, 0.975]))
    assert ranks.tolist() == [[1, 3]] * 3 + [[4, 6]] * 3


def test_groups_that_are_exactly_alike_are_equally_likely_to_be_best():
    best = Ranking(fitted("baskets", 1, point(POSITIVE, 0))).best(True)
    assert best == pytest.approx(np.full(6, 1 / 6), abs=1e-4)


def test_a_mixture_for_tau_averages_its_parts_by_their_evidence():
    parts = [half_normal(0.2), half_normal(1.5)]
    whole = fitted("baskets", 0.5, mix(POSITIVE, parts, [1, 1]))
    each = [fitted("baskets", 0.5, part) for part in parts]
    shares = special.softmax([model.log_evidence for model in each])
    x = np.full(6, 0.2)
    assert whole.below(x) == pytest.approx(shares @ [model.below(x) for model in each], abs=1e-6)
    assert whole.alike_after == pytest.approx(shares @ [m.alike_after for m in each], abs=1e-6)


def test_a_lone_mean_gets_students_interval():
    (se,) = errors_of_means(np.array([5.0]), np.array([2.0]))
    assert 1.959964 * se == pytest.approx(stats.t.ppf(0.975, 4) * 2 / 5**0.5)
