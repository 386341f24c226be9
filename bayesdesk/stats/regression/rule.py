"""Nodes and weights for integrating over an SD, or a shrinkage, on the log scale.

Each node costs a whole regression, so panels are placed from the heights at their ends alone.
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import legendre

from bayesdesk.frozen import frozen
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.parts import PriorComponent

# The log likelihood at each z. It is also told the log prior there, to know which of them matter.
LogLikelihood = Callable[[Array, Array], Array]

NODES, WEIGHTS = legendre.leggauss(8)
_RUNGS = np.array([-16, -8, -4, -2, -1, 0, 1, 2, 4, 8, 16])
# In spreads: panels that a log SD's posterior, which is steeper on the left, passes at once.
_BELL = np.array([-12, -9.6, -7.6, -5.8, -4.2, -2.4, 0, 2.9, 5.3, 8.2, 12, 17])
_OUTLINE = np.array([-3.0, 0, 3])


@frozen
class Rule:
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
) -> Rule:
    """Cover all that is within e^-depth of the peak. Below `span`, the likelihood must be level.

    A good guess at the posterior's `spread` saves rounds of halving.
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
            half = (ends[1] - ends[0])[:, None] / 2
            z = (ends[0][:, None] + half * (NODES + 1)).ravel()
            log_weights = np.log(half * WEIGHTS).ravel() + part.log_density(z)
            if part.proper and part.limits[0] < span[0] and (ends[0, :1] == span[0]).all():
                below = part.curve.tails(np.exp([span[0]]))[0]
                z, log_weights = np.append(z, span[0]), np.append(log_weights, np.log(below))
        nodes.append(z)
        logs.append(log_weights + part.log_weight)
        edges.append(ends)
    part_of = np.arange(len(parts)).repeat([len(z) for z in nodes])
    return Rule(np.concatenate(nodes), np.concatenate(logs), part_of, edges)


def _panels(
    part: PriorComponent,
    log_f: LogLikelihood,
    rungs: Array,
    span: tuple[float, float],
    depth: float,
) -> Array:
    """Halve each panel that may matter, until the log density is a gentle arc across it."""
    lower, upper = max(part.limits[0], span[0]), min(part.limits[1], span[1])
    if lower >= upper:
        return np.zeros((2, 0))

    def heights(z: Array) -> Array:
        margin = 1e-12 * (upper - lower)  # a density may be 0 or infinite at the very limit
        log_prior = part.log_density(np.clip(z, lower + margin, upper - margin))
        return np.fmax(log_prior + log_f(z, log_prior), -1e100)

    marks = [rungs, np.array([lower, (lower + upper) / 2, upper])]
    if part.outline and part.outline[1] < 0.5:
        marks.append(part.outline[0] + part.outline[1] * _OUTLINE)
    z = np.unique(np.clip(np.concatenate(marks), lower, upper))
    logs = heights(z)
    for _ in range(60):
        widths, rises = np.diff(z), np.diff(logs)
        slopes = rises / widths
        curvatures = np.abs(np.diff(slopes)) / (widths[1:] + widths[:-1]) * 2
        curvatures = np.concatenate([curvatures[:1], curvatures, curvatures[-1:]])
        bends = np.minimum(curvatures[1:], curvatures[:-1]) * widths**2 / 8
        below = logs.max() - np.maximum(logs[1:], logs[:-1])
        # A peak may hide on either side of a point that is higher than its neighbours.
        tops = np.concatenate([[True], rises > 0]) & np.concatenate([rises <= 0, [True]])
        hiding = (tops[1:] | tops[:-1]) & (below - np.abs(rises) - 2 * bends < depth)
        alive = (below < depth) | (hiding & (bends > 1.5))
        slack = 1 + np.minimum(below, depth) / 6  # faint panels may be rougher
        rough = (bends > 1.5 * slack) | (np.abs(rises) > 6 * slack) | (widths > slack)
        split = alive & (rough | (below >= depth)) & (widths > 1e-11)
        if not split.any() or len(z) > 1000:
            break
        middles = z[:-1][split] + widths[split] / 2
        at = split.nonzero()[0] + 1
        z, logs = np.insert(z, at, middles), np.insert(logs, at, heights(middles))
    alive = logs.max() - np.maximum(logs[1:], logs[:-1]) < depth
    return np.array([z[:-1][alive], z[1:][alive]])
