"""Adaptive Clenshaw–Curtis quadrature of densities that are given by their logarithms.

Panels start from where the mass is expected, and are cut until the density is a polynomial on
each. So narrow spikes, two modes and mass piled against a limit are all found. A whole stack is
integrated at once, which is why SciPy's integrators are not used.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.chebyshev import NODES, WEIGHTS, truncation_error
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.refinement import NOTHING, Cuts, Panels, refine

# log f(z), where row i of z belongs to member members[i] of the stack.
LogFunction = Callable[[Array, Array], Array]
# Where mass may be: a centre and a spread, on the working scale.
Landmark = tuple[Number, Number]

# First panel edges, in spreads from a landmark: a normal curve needs few cuts between the near
# rungs, and the far ones are for heavy tails.
_RUNGS = np.array([0.8, 2.2, 3.6, 5.2, 7.2, 10, 14, 22, 36, 64, 200, 1e3, 1e4, 1e6, 1e9, 1e14])
_LADDER = np.concatenate([[-1e60, -1e30], -_RUNGS[::-1], _RUNGS, [1e30, 1e60]])
_EPSILON = np.finfo(float).eps


class Accuracy(NamedTuple):
    """A panel is cut while  error × share^leniency > tolerance.

    The error is that of its polynomial, and its share is its size beside the largest panel's.
    """

    tolerance: float  # the error of the integral is far smaller, as the polynomial's cancels
    leniency: float  # 1 serves a total. With less, the tails keep some digits too.
    depth: float  # a panel with less than e^-depth of the mass is dropped
    parts: int  # that a cut makes: more take fewer rounds, but more nodes
    most_panels: int  # for each integral on average: more would only chase rounding noise


# Six digits of any tail above 1e-4, with some to spare: checked by test_quadrature.
_TABLE = Accuracy(tolerance=1e-8, leniency=0.5, depth=42.0, parts=4, most_panels=2000)


def first_edges(landmarks: list[Landmark], lower: Number, upper: Number) -> Array:
    """Panel edges that step away from each landmark, as far as the limits allow."""
    ladders = [
        np.minimum(np.maximum(centre, lower), upper) + spread * _LADDER
        for centre, spread in landmarks
    ]
    edges = ladders[0]
    if len(ladders) > 1:
        edges = np.sort(np.concatenate(np.broadcast_arrays(*ladders), axis=-1))
    return np.minimum(np.maximum(edges, lower), upper)


@quiet
def integrate(log_f: LogFunction, edges: Array, splits_per_member: int = 2000) -> DensityTable:
    """Tabulate exp(log_f) between sorted `edges`: one row of them, or one for each member.

    `splits_per_member` ends the cutting of a function that is only rounding noise.
    """
    stacked = edges.ndim > 1
    edges = edges.reshape(-1, edges.shape[-1])
    members = np.arange(len(edges))
    logs = log_or_nothing(log_f(edges, members))
    keep, at_least = may_hold_mass(edges, logs, members, _TABLE.depth)
    # Mass still to come, 1e30 spreads away, unless it is the last of a power law such as Cauchy's.
    far = [0, 1, -2, -1]
    undiminished = logs[:, far] + np.log(np.abs(edges[:, far])) > at_least - 8
    # Each end is judged by itself. Two landmarks of equal spread leave the end panel no width.
    unbounded = keep[:, [0, 0, -1, -1]] | (np.abs(edges[:, far]) > 1e40)
    diverges = (unbounded & undiminished).any(axis=1)
    keep[diverges] = False
    keep[:, edges.shape[1] // 2] |= ~keep.any(axis=1)  # every member needs a panel
    accuracy = _TABLE._replace(most_panels=splits_per_member)
    table = _table(resolve(log_f, edges, keep, members, accuracy), members, stacked)
    table.log_masses[diverges] = np.inf
    return table


@quiet
def integrate_panels(log_f: LogFunction, edges: Array) -> DensityTable:
    """The same with no search for the mass: `edges` are distinct and known to hold it all."""
    rows = edges.reshape(-1, edges.shape[-1])
    members, keep = np.arange(len(rows)), np.ones(rows[:, 1:].shape, bool)
    return _table(resolve(log_f, rows, keep, members, _TABLE), members, edges.ndim > 1)


def may_hold_mass(edges: Array, logs: Array, owner: Array, depth: float) -> tuple[Array, Array]:
    """Which panels could matter, going by `logs` at their edges; and a floor for each log total.

    Row i of the edges is a piece of integral number owner[i].
    """
    log_width = np.log(edges[:, 1:] - edges[:, :-1])
    at_most = np.maximum(logs[:, 1:], logs[:, :-1]) + log_width
    at_least = (np.minimum(logs[:, 1:], logs[:, :-1]) + log_width).max(axis=1)
    at_least = _greatest(at_least, owner)[owner, None]
    # Equality counts: rounding takes `depth` off a huge logarithm without changing it.
    return at_most >= np.maximum(at_least - depth, NOTHING / 10), at_least


def resolve(
    log_f: LogFunction, edges: Array, keep: Array, owner: Array, accuracy: Accuracy
) -> Panels:
    """Refine the kept panels until exp(log_f) is a polynomial on each.

    Row i of the edges is member i for `log_f`, and a piece of integral number owner[i].
    """

    def choose_cuts(panels: Panels) -> Cuts:
        size, integral = panels.log_size, owner[panels.member]
        log_share = size - _greatest(size, integral)[integral]
        rough = panels.error * np.exp(accuracy.leniency * log_share) > accuracy.tolerance
        return Cuts(np.where(rough & (log_share > -accuracy.depth), accuracy.parts, 1))

    member, column = keep.nonzero()
    sample = partial(_sample, log_f)
    first = sample(member, edges[member, column], edges[member, column + 1])
    return refine(sample, first, choose_cuts, len(member) + accuracy.most_panels * (owner[-1] + 1))


def normalise(panels: Panels, integral: Array, count: int) -> tuple[Array, Array]:
    """Heights such that heights @ WEIGHTS is each panel's share of its integral; and log totals."""
    size = panels.log_size
    top = _greatest(size, integral, count)
    heights = np.exp(panels.logs - panels.peak[:, None])
    scaling = np.exp(size - top[integral])
    totals = np.bincount(integral, scaling * (heights @ WEIGHTS), count)
    heights *= (scaling / totals[integral])[:, None]
    return heights, np.where(top > NOTHING / 10, top + np.log(totals / 2), -np.inf)


def log_or_nothing(logs: Array) -> Array:
    """No mass where the function is undefined, or infinite at a single point."""
    return np.where(np.isfinite(logs), logs, NOTHING)


def _table(panels: Panels, members: Array, stacked: bool) -> DensityTable:
    heights, log_masses = normalise(panels, panels.member, len(members))
    half_width = np.maximum((panels.right - panels.left) / 2, 1e-300)
    return DensityTable(stacked, panels.member, panels.left, half_width, heights, log_masses)


def _sample(log_f: LogFunction, member: Array, left: Array, right: Array) -> Panels:
    """The error is that of the density's polynomial, beside the panel's peak."""
    half = (right - left) / 2
    z = left[:, None] + half[:, None] * (NODES + 1)
    z[:, -1] = right
    logs = log_or_nothing(log_f(z, member))
    peak = logs.max(axis=1)
    # Cutting cannot remove the rounding of a huge log density, or of z itself.
    noise = _EPSILON * (4 * np.abs(peak) + 20 * np.abs(left) / half)
    error = truncation_error(np.exp(logs - peak[:, None]))[:, 0] - noise
    return Panels(member, left, right, logs, peak, error)


def _greatest(values: Array, group: Array, count: int = 0) -> Array:
    """The greatest of the values in each group. The groups are in rising order."""
    top = np.full(count or group[-1] + 1, -np.inf)
    np.maximum.at(top, group, values)
    return top
