"""The fitting methods know a family only by its interface. Two made-up families show it."""

import numpy as np
import pytest
from scipy import special
from stats.regression.cases import FLAT, WEAK, cut, logistic

from bayesdesk.lazy import lazy
from bayesdesk.progress import unwatched
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.classical import classical_regression
from bayesdesk.stats.regression.design import DesignMatrix
from bayesdesk.stats.regression.families.family import Block, OutcomeFamily
from bayesdesk.stats.regression.families.separation import Separation
from bayesdesk.stats.regression.fitting import fit
from bayesdesk.stats.regression.model import Priors, RegressionModel
from bayesdesk.stats.regression.refusal import NoFit
from bayesdesk.stats.regression.sampling.mcmc import run_chains
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit


class Pairs(OutcomeFamily):
    """A partial likelihood with no intercept: of each two rows, the first had the event."""

    def __init__(self, x):
        self.x, self.n, self.gaps = x, np.ones(len(x)), x[::2] - x[1::2]

    @lazy
    def design(self):
        return DesignMatrix(self.x, intercept=False)

    @lazy
    def separation(self):
        return Separation(self.design, self.design.basis[::2] - self.design.basis[1::2])

    def with_x(self, x):
        return Pairs(x)

    def log_likelihood(self, beta, log_sds, progress=unwatched):
        return special.log_expit(beta @ self.gaps.T).sum(axis=-1)

    def gradient(self, beta, log_sds):
        return special.expit(-beta @ self.gaps.T) @ self.gaps

    def expand(self, beta, log_sds):
        p = special.expit(self.gaps @ beta)
        rows = self.gaps * np.sqrt(p * (1 - p))[:, None]
        return self.log_likelihood(beta, log_sds), self.gradient(beta, log_sds), rows


class ThreeLevels(OutcomeFamily):
    """Proportional odds: P(y > k) = expit(x · β − k × gap). The gap is a block of its own."""

    def __init__(self, x, y):
        self.x, self.y, self.n, self.middle = x, y, np.ones(len(y)), (y == 1).sum()
        sides = [(y == 0, 0, -1), (y == 1, 0, 1), (y == 1, 1, -1), (y == 2, 1, 1)]
        self.rows = np.vstack([np.insert(x[some], x.shape[1], -k, axis=1) for some, k, _ in sides])
        self.signed = (
            self.rows * np.concatenate([[s] * some.sum() for some, _, s in sides])[:, None]
        )

    @property
    def blocks(self):
        return {"cut points": Block(("gap",), REAL)}

    @lazy
    def design(self):
        return DesignMatrix(self.rows)

    def with_x(self, x):
        return ThreeLevels(x, self.y)

    def log_likelihood(self, beta, log_sds, progress=unwatched):
        gap = np.maximum(beta[..., -1], 1e-9)
        margins = special.log_expit(beta @ self.signed.T).sum(axis=-1)
        return margins + self.middle * np.log(-np.expm1(-gap))

    def gradient(self, beta, log_sds):
        found = special.expit(-beta @ self.signed.T) @ self.signed
        found[..., -1] += self.middle / np.expm1(np.maximum(beta[..., -1], 1e-9))
        return found

    def expand(self, beta, log_sds):
        p, gap = special.expit(self.signed @ beta), max(beta[-1], 1e-9)
        last = np.eye(len(beta))[-1] * self.middle**0.5 / (2 * np.sinh(gap / 2))
        rows = np.vstack([self.signed * np.sqrt(p * (1 - p))[:, None], last])
        return self.log_likelihood(beta, log_sds), self.gradient(beta, log_sds), rows


def by_chains(family, priors):
    model = RegressionModel(family, priors)
    return SampledFit(model, run_chains(model, unwatched))


def grid_means(log_density, *axes):
    points = np.array(np.meshgrid(*axes)).reshape(len(axes), -1).T
    return special.softmax(log_density(points)) @ points


@pytest.mark.parametrize("method", [fit, by_chains])
def test_a_family_without_an_intercept_or_a_likelihood_for_each_row(method):
    x = np.random.default_rng(1).normal(size=(60, 2)) + np.array([50, 0])
    x[::2] += [0.7, -0.3]
    family, axis = Pairs(x), np.linspace(-4, 4, 161)
    found = method(family, Priors((FLAT, WEAK)))
    means = grid_means(lambda b: family.log_likelihood(b, None) - b[:, 1] ** 2 / 12.5, axis, axis)
    assert [found.marginal(j).moments()[0] for j in (0, 1)] == pytest.approx(means, abs=0.01)
    estimates = np.array([each.estimate for each in classical_regression(family, 0.95)])
    assert family.gradient(estimates, None) == pytest.approx(0, abs=1e-6)


def test_its_first_column_can_be_blamed_for_separation():
    x = logistic(20, [0, 0, 0]).x[:, :0:-1]  # the first column differs in the same way in each pair
    with pytest.raises(NoFit) as refusal:
        fit(Pairs(x), Priors((FLAT, FLAT)))
    assert (refusal.value.reason, refusal.value.columns) == ("separated", (0,))
    assert classical_regression(Pairs(x), 0.95)[0].estimate is None


@pytest.mark.parametrize("method", [fit, by_chains])
def test_a_family_with_a_block_of_cut_points(method):
    treated, y = np.repeat([0.0, 1.0], 24), np.repeat([0, 1, 2, 0, 1, 2], [12, 8, 4, 6, 8, 10])
    family = ThreeLevels(np.column_stack([np.ones(48), treated]), y)
    found = method(family, Priors((WEAK, WEAK), {"gap": cut(WEAK, lower=0.0)}))

    def log_density(b):
        above = [1, *(special.expit(b[:, :2] @ family.x.T - k * b[:, 2:]) for k in (0, 1)), 0]
        chances = np.choose(y, [above[k] - above[k + 1] for k in range(3)])
        return np.log(chances).sum(axis=1) - (b**2).sum(axis=1) / 12.5

    axis = np.linspace(-3, 4, 36)
    means = grid_means(log_density, axis, axis, np.linspace(0.05, 4, 36))
    assert [found.marginal(j).moments()[0] for j in (0, 1, "gap")] == pytest.approx(
        means, abs=0.015
    )
