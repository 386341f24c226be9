"""Least squares and maximum likelihood, shown beside the Bayesian answers."""

from dataclasses import replace

import numpy as np

from bayesdesk.stats.classical import Classical, classical_estimate, wald_interval
from bayesdesk.stats.distributions.families import ScaledInverseChi, StudentT
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.design import triangle
from bayesdesk.stats.regression.families.family import OutcomeFamily
from bayesdesk.stats.regression.families.gaussian import Gaussian
from bayesdesk.stats.regression.families.least_squares import LeastSquares
from bayesdesk.stats.regression.posterior_mode import posterior_mode

_NONE = Classical(None, None, None, None)
_WELCH = "By least squares. Its interval allows each group its own SD, as Welch's does."


def classical_regression(family: OutcomeFamily, level: float) -> list[Classical]:
    """An estimate for each coefficient, and then for each of the family's own parameters."""
    size = family.design.x.shape[1]
    everything = list(range(size))
    if family.separation and family.separation.exists(dict.fromkeys(everything, 0)):
        if (rest := family.without_separated()) is None:
            return [_NONE] * size
        family = rest
    design = family.design
    # Columns that others can stand in for have no estimate. One of each such set stays in the fit.
    kept = everything
    if design.rank < size:
        kept = []
        for j in everything:
            kept += [j] * (design.span([*kept, j]).shape[1] > len(kept))
    free = np.isin(everything, kept)
    if not isinstance(family, Gaussian):
        found, last = _maximum_likelihood(family, free, level), []
    elif family.treated is None:
        rows = family.pooled
        found, last = _least_squares(rows, free, level), [_sd(rows.df, rows.squares, level)]
    else:
        found, last = _welch(family, free, level)
    by_column = dict(zip(kept, found, strict=True))
    unknown = design.collinear(everything)
    return [_NONE if j in unknown else by_column[j] for j in everything] + last


def _least_squares(pooled: LeastSquares, free: Array, level: float) -> list[Classical]:
    q, r = np.linalg.qr(pooled.root[:, free])
    inverse = np.linalg.inv(r)
    estimates = (inverse @ (q.T @ pooled.target)).tolist()
    if not (pooled.df and pooled.squares):  # the data cannot say how precise they are
        return [Classical(estimate, None, None, None) for estimate in estimates]
    errors = (pooled.typical_sd * np.linalg.norm(inverse, axis=1)).tolist()
    return [_by_t(*pair, pooled.df, level) for pair in zip(estimates, errors, strict=True)]


def residuals_by_group(family: Gaussian) -> tuple[Array, Array]:
    """For the controls and the treated: Σ (1 - leverage), and the squared residuals."""
    pooled, treated = family.pooled, family.group_of(family.x) == 1
    basis, groups = pooled.design.basis, np.array([~treated, treated])
    dfs = np.round(groups @ (1 - (basis**2).sum(axis=1)), 9)
    squares = groups @ (family.y - basis @ pooled.target) ** 2
    return dfs, squares * (squares > pooled.count * pooled.least_sd**2)


@quiet
def _welch(family: Gaussian, free: Array, level: float) -> tuple[list[Classical], list[Classical]]:
    """Least squares with a variance for each group, and Satterthwaite's degrees of freedom.

    An estimate is Σ a·y, so its variance is Σ over groups of s² Σ a². A group's s² is its squared
    residuals over its df, Σ (1 - leverage). With the treatment alone, this is Welch's test.
    """
    pooled, treated = family.pooled, family.group_of(family.x) == 1
    q, r = np.linalg.qr(pooled.root[:, free])
    to_estimates = np.linalg.solve(r, q.T)
    estimates = to_estimates @ pooled.target
    dfs, squares = residuals_by_group(family)
    shares = np.array([~treated, treated]) @ (pooled.design.basis @ to_estimates.T) ** 2
    matters = shares > 1e-14 * shares.sum(axis=0)
    variances = np.where(matters, shares * (squares / dfs)[:, None], 0)
    total = variances.sum(axis=0)
    df = total**2 / np.where(matters, variances**2 / dfs[:, None], 0).sum(axis=0)
    found = [
        _by_t(estimate, se, own, level) if own > 0 else Classical(estimate, None, None, None)
        for estimate, se, own in np.column_stack([estimates, np.sqrt(total), df]).tolist()
    ]
    found = [replace(each, method=_WELCH) for each in found]
    return found, [_sd(*each, level) for each in zip(dfs.tolist(), squares.tolist(), strict=True)]


def _by_t(estimate: float, se: float, df: float, level: float) -> Classical:
    pivot = StudentT(df, estimate, se)
    lower, upper = pivot.quantile(np.array([1 - level, 1 + level]) / 2).tolist()
    p_value = 2 * float(np.min(pivot.tails(np.zeros(1))))
    return Classical(estimate, se, wald_interval(estimate, se, level), (lower, upper), 0.0, p_value)


def _sd(df: float, squares: float, level: float) -> Classical:
    if not (df and squares):
        return Classical(0.0 if df else None, None, None, None)
    sd = (squares / df) ** 0.5
    se = sd / (2 * df) ** 0.5
    ends = ScaledInverseChi(df, sd).quantile(np.array([1 - level, 1 + level]) / 2)
    return Classical(sd, se, wald_interval(sd, se, level), (float(ends[0]), float(ends[1])))


def _maximum_likelihood(family: OutcomeFamily, free: Array, level: float) -> list[Classical]:
    columns = free.nonzero()[0].tolist()
    if not columns:
        return []
    zeros = np.zeros(len(free))
    beta, _, rows = posterior_mode(family, zeros, zeros[:0], free, zeros, zeros, tolerance=1e-20)
    errors = np.linalg.norm(np.linalg.inv(triangle(rows)), axis=1)
    pairs = zip(beta[free].tolist(), errors.tolist(), strict=True)
    each = [classical_estimate(estimate, se, level, 0.0) for estimate, se in pairs]
    return [Classical(one.estimate, one.se, one.wald, None, 0.0, one.p_value) for one in each]
