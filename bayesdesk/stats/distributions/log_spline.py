"""Log-spline density estimation (Kooperberg and Stone, 1991), from binned draws.

Unlike a kernel estimate, it does not widen the distribution, and it may stop dead at a limit.
"""

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array

# These shape the search. A spline is used only if its CDF matches the draws' to within _ALLOWED.
BINS = 400
_FIRST_KNOTS = special.ndtr(np.array([-2.9, -1.9, -0.65, 0.65, 1.9, 2.9]))
_MOST_KNOTS = 20
_ALLOWED = 2.3  # in SDs of the noise; with less, the spline would follow the noise
_MOST_IN_BIN = 0.04  # any more, and the bins hide some of the shape
_BLUR = 0.5 ** np.abs(np.arange(-30, 31)) / 3


@frozen
class LogSpline:
    """The log density of sinh(u), as a function of u."""

    knots: Array
    bell: bool
    coefficients: Array

    def __call__(self, u: Array) -> Array:
        return _basis(u, self.knots, self.bell) @ self.coefficients


def log_spline(edges: Array, masses: Array, squares: Array) -> LogSpline | None:
    """The maximum-likelihood spline, or None if none fits.

    Knots are added until the CDF is as near the draws' as their noise warrants.
    `masses` and `squares` are the sums of the weights in each bin, and of their squares.
    """
    if masses.max() > _MOST_IN_BIN:
        return None
    middles, bell = (edges[1:] + edges[:-1]) / 2, max(-edges[0], edges[-1]) < 3
    masses = masses + 1e-10  # a trace everywhere keeps the logarithm finite across a gap
    below, offsets = masses.cumsum(), np.log(np.diff(np.sinh(edges)))
    squares = squares.cumsum()
    variances = (1 - below) ** 2 * squares + below**2 * (squares[-1] - squares)
    noise = np.sqrt(variances + 0.001 * squares[-1])
    knots = np.interp(_FIRST_KNOTS, below, edges[1:])
    while len(knots) <= _MOST_KNOTS:
        basis = _basis(middles, knots, bell)
        spline = LogSpline(knots, bell, _poisson_regression(basis, masses, offsets))
        fitted = np.exp(basis @ spline.coefficients + offsets)
        misses = np.abs((masses - fitted).cumsum()) / noise
        if misses.max() < _ALLOWED:
            # It must not shoot up between the middles, where the fit cannot see.
            between = np.exp(spline(edges))
            total = (between[1:] + between[:-1]) @ np.exp(offsets) / 2
            return spline if abs(total - 1) < 0.002 else None
        # Halve the stretch between knots that fits worst, and its neighbours.
        fences = np.concatenate([edges[:1], knots, edges[-1:]])
        at = knots.searchsorted(middles[misses.argmax()])
        knots = np.sort(np.append(knots, ((fences[1:] + fences[:-1]) / 2)[max(at - 1, 0) : at + 2]))
    return None


def _basis(u: Array, knots: Array, bell: bool) -> Array:
    """A basis of the natural cubic splines, which are straight beyond the outer knots.

    With `bell`, also of the normal curves. The fit then has the very mean and SD of the draws.
    """
    cubes = np.maximum(u[..., None] - knots, 0)
    cubes *= cubes * cubes
    slopes = (cubes[..., :-1] - cubes[..., -1:]) / (knots[-1] - knots[:-1])
    line = np.stack([np.ones_like(u), u, *([np.sinh(u), np.sinh(u) ** 2] if bell else [])], axis=-1)
    return np.concatenate([line, slopes[..., :-1] - slopes[..., -1:]], axis=-1)


def _poisson_regression(basis: Array, masses: Array, offsets: Array) -> Array:
    """The coefficients with which exp(basis @ coefficients + offsets) best explains the masses."""
    # Start from a blurred histogram, which has no empty bins.
    blurred = np.convolve(masses, _BLUR, "same")
    roots = np.sqrt(blurred + 1e-6)
    _, values, v = np.linalg.svd(basis * roots[:, None], full_matrices=False)
    back = (v.T / values)[:, values > 1e-11 * values[0]]
    basis = basis @ back
    found = (roots**2 * (np.log(blurred) - offsets)) @ basis
    found -= max((basis @ found + offsets).max(), 0) * roots**2 @ basis
    logs = basis @ found + offsets
    fitted = np.exp(logs)
    for _ in range(60):
        gradient = (masses - fitted) @ basis
        curvature = (basis.T * fitted) @ basis + 1e-10 * np.eye(len(found))
        step = np.linalg.solve(curvature, gradient)
        if not gradient @ step > 1e-9:
            break
        height = masses @ logs - fitted.sum()
        for _ in range(40):
            logs = basis @ (found + step) + offsets
            fitted = np.exp(logs)
            if masses @ logs - fitted.sum() >= height:
                break
            step /= 2
        found = found + step
    return back @ found
