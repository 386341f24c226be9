"""Root finding on whole arrays, small least-squares fits, and maximising in one variable.

scipy.optimize would add a fifth to the start-up time, and costs milliseconds a call.
"""

from collections.abc import Callable

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, quiet


@quiet
def solve_rising(f: Callable[[Array], Array], low: Array, high: Array) -> Array:
    """Where each element of a rising f crosses 0, by Chandrupatla's method (1997).

    a is the newest point, b brackets the root with it, and c is the point that a replaced.
    """
    a, b, fa, fb = low, high, f(low), f(high)
    done = ~((fa < 0) & (fb > 0))
    best = np.where(fa >= 0, a, b)
    t = np.minimum(np.maximum(fa / (fa - fb), 0.1), 0.9)
    for _ in range(200):
        if done.all():
            break
        x = np.where(done, best, a + t * (b - a))
        fx = f(x)
        same_side = (fx < 0) == (fa < 0)
        c, fc = np.where(same_side, a, b), np.where(same_side, fa, fb)
        b, fb = np.where(same_side, b, a), np.where(same_side, fb, fa)
        a, fa = x, fx
        # Inverse quadratic interpolation where the three points allow it, else bisection.
        xi, phi = (a - b) / (c - b), (fa - fb) / (fc - fb)
        smooth = (phi**2 < xi) & ((1 - phi) ** 2 < 1 - xi)
        t = fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
        t = np.where(smooth, t, 0.5)
        step = t * (b - a)
        best = np.where(done, best, np.where(fa == 0, a, a + step))
        done |= (fa == 0) | ~(np.abs(step) > 1e-13 * np.abs(a) + 1e-15 * (high - low))
    return best


@quiet
def least_squares(
    residuals: Callable[[Array], Array], start: Array, worthwhile: float = 0.0
) -> tuple[Array, float]:
    """The parameters that minimise Σ residuals², and that sum, by Levenberg–Marquardt steps.

    `residuals` takes several sets of parameters as rows, and answers with a row for each. It
    stops after five steps in a row that each gain less than the share `worthwhile` of the sum.
    """
    nudge = 1e-7
    probes = np.vstack([np.zeros(len(start)), nudge * np.eye(len(start))])
    best, rows = start, residuals(start + probes)
    cost, idle, damping = rows[0] @ rows[0], 0, 1.0
    for _ in range(200):
        if cost < 1e-24 or idle == 5 or not np.isfinite(rows).all():
            break
        slopes = (rows[1:] - rows[0]).T / nudge
        u, singular, vt = np.linalg.svd(slopes, full_matrices=False)
        pull = singular * (u.T @ -rows[0])
        while damping < 1e20:
            step = pull / (singular**2 + damping * cost) @ vt
            trial = residuals(best + step + probes)
            if trial[0] @ trial[0] < cost:
                idle = idle + 1 if trial[0] @ trial[0] > (1 - worthwhile) * cost else 0
                best, rows, cost = best + step, trial, trial[0] @ trial[0]
                damping /= 10
                break
            damping *= 10
        else:
            break
    return best, float(cost)


def maximise(f: Callable[[Array], Array], low: float, high: float) -> float:
    """Where a function with one peak is highest, to 1e-7 of the range, by ever finer grids."""
    for _ in range(6):
        x = np.linspace(low, high, 33)
        best = int(np.nanargmax(f(x)))
        low, high = x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)]
    return float(x[best])
