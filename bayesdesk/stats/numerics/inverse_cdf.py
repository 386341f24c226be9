"""SciPy's inverse distribution functions, each checked against its own CDF.

They can be far off without a sign. In SciPy 1.17, the 97.5% point of Beta(1000, 9100) is 0.25 and
not 0.105. So a quantile that its CDF contradicts is found again, as the root of that CDF.
`make lint` forbids the unchecked functions elsewhere. `ndtri` is allowed: it has no parameters, so
the tests can check it over its whole range.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.roots import solve_rising

# A quantile passes if the true one is within this share of it. That is 1e-5 of the narrowest SD,
# that of 1e10 patients, and more than the error of an inverse that has converged.
_NEAR = 1e-10
_TINY = 1e-300
_ROUNDING = 2 * np.finfo(float).eps
_REACH = 745.0  # of the working scale: exp(-745) is the least number


@quiet
def beta_quantile(a: Number, b: Number, p: Number) -> Array:
    x = special.betaincinv(a, b, p)
    margin = _NEAR * np.minimum(x, 1 - x) + _ROUNDING * x
    return _checked(x, margin, p, special.betainc, (a, b), special.expit)


def gamma_quantile(shape: Number, p: Number) -> Array:
    """With a rate of 1. Past a shape of 1e5 the far tails lose digits, and `Gamma` integrates."""
    x = special.gammaincinv(shape, p)
    return _checked(x, _NEAR * x, p, special.gammainc, (shape,), np.exp)


def student_quantile(df: Number, p: Number) -> Array:
    """From the lower tail, where the CDF keeps its digits, and by symmetry."""
    tail = np.minimum(p, 1 - p)
    x = special.stdtrit(df, tail)
    x = _checked(x, _NEAR * (1 + np.abs(x)), tail, special.stdtr, (df,), np.sinh)
    return np.where(p > tail, -x, x)


@quiet
def _checked(
    x: Array,
    margin: Array,
    p: Number,
    cdf: Callable[..., Array],
    shapes: tuple[Number, ...],
    to_x: Callable[[Array], Array],
) -> Array:
    """x wherever F(x - margin) ≤ p ≤ F(x + margin), and elsewhere the root of F(to_x(z)) = p."""
    margin, slack = margin + _TINY, _ROUNDING * p
    # Beyond the end of the range the CDF is NaN, which raises no objection.
    wrong = (cdf(*shapes, x - margin) > p + slack) | (cdf(*shapes, x + margin) < p - slack)
    wrong |= ~np.isfinite(x)
    if not wrong.any():
        return x
    x, wrong = np.array(x), np.array(wrong)
    score, *own = (np.broadcast_to(each, x.shape)[wrong] for each in (special.ndtri(p), *shapes))

    def miss(z: Array) -> Array:  # in normal scores a CDF is nearly straight, so few steps do
        return special.ndtri(cdf(*own, to_x(z))).clip(-40, 40) - score

    reach = np.full(len(score), _REACH)
    x[wrong] = to_x(np.where(np.isfinite(score), solve_rising(miss, -reach, reach), score))
    return x
