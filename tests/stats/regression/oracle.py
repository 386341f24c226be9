"""Regression by brute force, with none of BayesDesk's code or methods."""

import itertools

import mpmath
import numpy as np
from scipy import special, stats

from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.families.logistic import Logistic


def least_squares(x, y):
    """Estimates, standard errors and the residual SD, from the normal equations in 80 digits."""
    with mpmath.workdps(80):
        x, y = mpmath.matrix(x.tolist()), mpmath.matrix(y.tolist())
        inverse = (x.T * x) ** -1
        beta = inverse * x.T * y
        sd = mpmath.norm(y - x * beta) / mpmath.sqrt(x.rows - x.cols)
        errors = [float(sd * mpmath.sqrt(inverse[j, j])) for j in range(x.cols)]
        return np.array([float(value) for value in beta]), np.array(errors), float(sd)


def log_steps(density, low, high, step=0.1):
    """Values of an SD, with their prior probabilities by the midpoint rule on the log scale."""
    count = round(np.log(high / low) / step)
    width = np.log(high / low) / count
    values = low * np.exp(width * (np.arange(count) + 0.5))
    return values, density(values) * values * width


class NormalModel:
    """y ~ Normal(x means, sd² I + x D x'), for each SD and each (weight, means, prior SDs)."""

    def __init__(self, x, y, sds, cases):
        self.x, (values, masses), found = x, sds, []
        for weight, means, spreads in cases:
            prior = np.diag(np.square(spreads))
            covariances = x @ prior @ x.T + values[:, None, None] ** 2 * np.eye(len(y))
            inverses, misses = np.linalg.inv(covariances), y - x @ means
            logs = np.linalg.slogdet(2 * np.pi * covariances)[1] + inverses @ misses @ misses
            gains = prior @ x.T @ inverses
            heights = weight * masses * np.exp(-logs / 2)
            found.append((heights, means + gains @ misses, prior - gains @ x @ prior, values))
        weights, self.means, self.covariances, self.sds = map(
            np.concatenate, zip(*found, strict=True)
        )
        self.log_evidence, self.weights = np.log(weights.sum()), weights / weights.sum()
        self.case_weights = self.weights.reshape(len(found), -1).sum(axis=1)

    def normals(self, row, new=False):
        variances = self.covariances @ row @ row + new * self.sds**2
        return self.means @ row, np.sqrt(np.maximum(variances, 1e-300))

    def cdf(self, row, values, new=False):
        return stats.norm.cdf(np.asarray(values)[:, None], *self.normals(row, new)) @ self.weights

    def moments(self, row):
        centres, spreads = self.normals(row)
        mean = self.weights @ centres
        return mean, np.sqrt(self.weights @ (spreads**2 + (centres - mean) ** 2))


def axis(density, low, high, count=300, atom=None, unit=None):
    """Cells of one unknown: their middles, prior probabilities and upper ends.

    With `unit` they widen away from 0, for heavy tails. `atom` is the probability of exactly 0.
    """
    edges = np.linspace(low, high, count + 1)
    if unit:
        edges = unit * np.sinh(np.linspace(*np.arcsinh([low / unit, high / unit]), count + 1))
    middles = (edges[1:] + edges[:-1]) / 2
    cells = np.array([middles, density(middles) * np.diff(edges), edges[1:]])
    return cells if atom is None else np.column_stack([cells, [0, atom, 0]])


class Grid:
    """Every combination of the cells of two or three unknowns. A linear model's last is its SD."""

    def __init__(self, data, *axes, log_prior=lambda points: 0):
        self.data, self.axes = data, axes
        self.points, masses, self.ends = (
            np.array(np.meshgrid(*each, indexing="ij")).reshape(len(axes), -1).T
            for each in zip(*axes, strict=True)
        )
        self.beta = self.points[:, : data.x.shape[1]]
        with np.errstate(divide="ignore"):
            logs = np.log(masses).sum(axis=1) + log_prior(self.points)
        self.logs = logs + sum(self.row_logs(row) for row in range(len(data.y)))
        self.log_evidence = special.logsumexp(self.logs)
        self.weights = np.exp(self.logs - self.log_evidence)

    def row_logs(self, row):
        y, means = self.data.y[row], self.beta @ self.data.x[row]
        if isinstance(self.data, Gaussian):
            sd = self.points[:, -1]
            return -(((y - means) / sd) ** 2) / 2 - np.log(sd * np.sqrt(2 * np.pi))
        n = self.data.n[row]
        choices = special.gammaln(n + 1) - special.gammaln([y + 1, n - y + 1]).sum()
        return choices + y * means - n * np.logaddexp(0, means)

    def marginal(self, slot):
        """The upper ends of the cells, and the CDF at each."""
        ends, index = np.unique(self.ends[:, slot], return_inverse=True)
        return ends, np.bincount(index, self.weights).cumsum()

    def quantiles(self, values, p):
        order = values.argsort()
        weights = self.weights[order]
        return np.interp(p, weights.cumsum() - weights / 2, values[order])

    def moments(self, values):
        mean = self.weights @ values
        return mean, np.sqrt(self.weights @ (values - mean) ** 2)

    def left_out(self, row, y):
        """The log density of one patient of this row, from all the other patients."""
        own = self.row_logs(row)
        if isinstance(self.data, Logistic):
            own = special.log_expit((2 * y - 1) * self.beta @ self.data.x[row])
        return self.log_evidence - special.logsumexp(self.logs - own)


def is_separated(x, y):
    """By linear programming: whether some direction fits no patient worse, and one better."""
    from scipy import optimize

    signed = x * (2 * y - 1)[:, None]
    best = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(len(y)), bounds=(-1, 1))
    return -best.fun > 1e-7


def spike_and_slab_cases(fixed, count, slab):
    """For `NormalModel`: some coefficients of these prior SDs, then `count` that may be 0."""
    for included in itertools.product((0, slab), repeat=count):
        yield 0.5**count, np.zeros(len(fixed) + count), np.array([*fixed, *included])
