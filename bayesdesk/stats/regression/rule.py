"""A quadrature rule for an SD, or a shrinkage, on the log scale.

Its nodes are those at which the adaptive integrator resolves that unknown's posterior. Each node
then carries a whole regression.
"""

from collections.abc import Callable

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import WEIGHTS, nodes_between
from bayesdesk.stats.numerics.quadrature import Accuracy, log_or_nothing, may_hold_mass, resolve
from bayesdesk.stats.regression.parts import PriorComponent

# The log likelihood at each z. It is also told the log prior there, to know which of them matter.
LogLikelihood = Callable[[Array, Array], Array]

_RUNGS = np.array([-16, -8, -4, -2, 0, 2, 4, 8, 16])  # first edges, from the guess
# The same in spreads, for a log SD's posterior, which is steeper on the left.
_BELL = np.array([-12, -7.6, -4.2, 0, 5.3, 12, 17])
_OUTLINE = np.array([-3.0, 0, 3])  # and in spreads of a narrow belief
# Nodes are costly, so the tolerance is loose and panels are only halved. A coefficient's far tails
# come from faint panels, which must therefore keep digits. The tests check it against brute force.
_ACCURACY = Accuracy(tolerance=2.5e-4, leniency=0.25, depth=45.0, parts=2, most_panels=200)


@frozen
class QuadratureRule:
    """Σ exp(log_weights) · f(z) is ∫ prior × f, where the posterior has mass."""

    z: Array
    log_weights: Array  # these include the prior, and not the likelihood
    part: Array  # which part of the belief each node stands for
    edges: list[Array]  # for each part, the ends of its panels as two rows


@quiet
def rule_for(
    parts: list[PriorComponent],
    log_f: LogLikelihood,
    guess: float,
    span: tuple[float, float],
    depth: float,
    spread: float = 0.0,
) -> QuadratureRule:
    """The rule that covers all within e^-depth of the posterior's peak.

    Below `span`, the likelihood must be level. A guess at the posterior's `spread` saves rounds.
    """
    near = spread * _BELL
    rungs = guess + np.append(near, _RUNGS[np.abs(_RUNGS) > near.max()])
    nodes, logs, edges = [], [], []
    for part in parts:
        ends = np.zeros((2, 0))
        if part.curve is None:
            z, log_weights = np.maximum(part.limits[:1], span[0]), np.zeros(1)
        else:
            ends = _panels(part, log_f, rungs, span, depth)
            z = nodes_between(*ends).ravel()
            log_weights = np.log(np.outer(ends[1] - ends[0], WEIGHTS / 2)).ravel()
            log_weights += part.log_density(z)
            if part.proper and part.limits[0] < span[0] and (ends[0, :1] == span[0]).all():
                below = part.curve.tails(np.exp([span[0]]))[0]
                z, log_weights = np.append(z, span[0]), np.append(log_weights, np.log(below))
        nodes.append(z)
        logs.append(log_weights + part.log_weight)
        edges.append(ends)
    part_of = np.arange(len(parts)).repeat([len(z) for z in nodes])
    return QuadratureRule(np.concatenate(nodes), np.concatenate(logs), part_of, edges)


def _panels(
    part: PriorComponent,
    log_f: LogLikelihood,
    rungs: Array,
    span: tuple[float, float],
    depth: float,
) -> Array:
    """The two ends of each panel that may matter."""
    lower, upper = max(part.limits[0], span[0]), min(part.limits[1], span[1])
    if lower >= upper:
        return np.zeros((2, 0))

    def log_posterior(z: Array, _: Array) -> Array:
        margin = 1e-12 * (upper - lower)  # a density may be 0 or infinite at the very limit
        flat = np.clip(z.ravel(), lower + margin, upper - margin)
        log_prior = part.log_density(flat)
        return log_or_nothing(log_prior + log_f(flat, log_prior)).reshape(z.shape)

    marks = [rungs, np.array([lower, upper])]
    if part.outline and part.outline[1] < 0.5:
        marks.append(part.outline[0] + part.outline[1] * _OUTLINE)
    edges, one = np.unique(np.clip(np.concatenate(marks), lower, upper))[None], np.zeros(1, int)
    keep = may_hold_mass(edges, log_posterior(edges, one), one, depth)[0]
    if not keep.any():
        return np.zeros((2, 0))
    panels = resolve(log_posterior, edges, keep, one, _ACCURACY._replace(depth=depth))
    return np.array([panels.left, panels.right])[:, panels.peak > panels.peak.max() - depth]
