"""The maximum of a regression's likelihood, or of its product with normal priors."""

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.design import triangle
from bayesdesk.stats.regression.families.family import OutcomeFamily


@quiet
def posterior_mode(
    family: OutcomeFamily,
    beta: Array,
    log_sds: Array,
    free: Array,
    centres: Array,
    precisions: Array,
    progress: Progress = unwatched,
    tolerance: float = 1e-6,
) -> tuple[Array, Array, Array]:
    """The mode of the likelihood times normal priors, by Newton's method with step halving.

    Also the likelihood's gradient and its rows of curvature there, for the free coefficients.
    """

    def at(beta: Array) -> tuple[float, Array, Array]:
        progress(0.0)
        value, gradient, rows = family.expand(beta, log_sds)
        return value - precisions @ (beta - centres) ** 2 / 2, gradient[free], rows[:, free]

    height, gradient, rows = at(beta)
    prior_rows = np.diag(np.sqrt(precisions[free]))
    for _ in range(200 if free.any() else 0):
        inverse = np.linalg.inv(triangle(np.vstack([rows, prior_rows])))
        whitened = (gradient - (precisions * (beta - centres))[free]) @ inverse
        if whitened @ whitened < tolerance:
            break
        step = np.zeros(len(beta))
        step[free] = inverse @ whitened
        for _ in range(120):
            found = at(beta + step)
            if found[0] >= height - 1e-14 * abs(height):
                break
            step /= 2
        stuck = not found[0] > height
        beta, (height, gradient, rows) = beta + step, found
        if stuck:
            break
    return beta, gradient, rows
