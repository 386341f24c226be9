"""Small tail probabilities and moments of the random-effects posterior, and whether it is proper.

Each expectation is a ratio of two evidences: that with a factor on the posterior, and that without.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.distribution import Continuous, Moments, Simple, existing
from bayesdesk.stats.models.hierarchical.grid import (
    PosteriorGrid,
    RandomEffectsModel,
    Tilt,
    fit_grid,
)
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.chebyshev import SIZE
from bayesdesk.stats.numerics.mesh import Mesh
from bayesdesk.stats.numerics.scales import REAL

_ABSURD = np.log(
    [30.0, 100, 300, 1000, 10_000]
)  # values of log tau, at which `_lies_far_out` looks


def _slope(belief: Simple, z: float) -> float:
    """The rise in a prior's log density over one step outwards from z; −∞ if it stops short."""
    ends = np.array([z, z + np.sign(z)])
    if not isinstance(belief, Continuous) or np.isfinite(belief.z_limits[int(z > 0)]):
        return -np.inf
    near, far = belief.log_kernel(ends).tolist()
    return far - near if far > -np.inf else -np.inf


@quiet
def diverges(
    model: RandomEffectsModel, quantity: str = "", power: float = 0, rate: float = 0
) -> Array:
    """For each member, whether ∫ posterior × |z|^power × exp(rate z) is infinite, where z is the
    quantity on its working scale, or tau itself.

    A grid could not tell, for the trouble may start far beyond it. At large tau each study's
    likelihood falls as 1/tau, and integrating over a flat belief about mu gives one tau back.
    """
    effect, tau = model.effect, model.tau
    slopes = model.chosen @ model.studies.slopes  # for each member, below and above
    count = model.chosen @ model.studies.slopes.all(axis=1)
    flat = not effect.proper
    if flat and not count.all():
        # Only zero cells, or nothing. They hold mu in only if they lie on both sides.
        assert isinstance(effect, Continuous)
        loose = np.zeros(len(count), bool)
        for slope, limit in zip(slopes.T, effect.z_limits, strict=True):
            loose |= np.isinf(limit) & (slope == 0)
        loose &= (count == 0) & (_slope(effect, -300) > -1e-9 or not len(model.studies))
    else:
        loose = np.zeros(len(count), bool)
    if quantity == "effect" and effect.proper:
        # The data only narrow the belief, so its own moments are enough.
        if effect.moments()[int(max(power, rate)) - 1] is not None:
            return loose
        if not rate:  # a power law, x^-(1 + index)
            index = -1 - max(_slope(effect, side * 1e6) for side in (-1, 1)) * 1e6
            return (_slope(tau, 40) + power - index - count > -1e-4) | (count == 0)
    if quantity == "new_study":
        loose |= diverges(model, "effect", power, rate)
    loose |= _slope(tau, -600) > -1e-9
    pull = max(rate + _slope(effect, 300), 0) if effect.scale is not REAL else 0.0
    growth = pull**2 / np.maximum(count, 1e-9) + rate**2 * (quantity == "new_study")
    # With exp(growth × tau² / 2) the test is made nearer, where rounding cannot decide it.
    near = _slope(tau, 7) + growth * (np.exp(16) - np.exp(14)) / 2
    rise = np.where(growth > 0, near, _slope(tau, 40)) + power + flat - count
    # A ratio's likelihood from counts falls only as a power of it: that of the control events.
    loose |= (pull > 0) & (pull > slopes[:, 1] - 1e-6)
    return loose | (rise > -1e-6) | ((count == 0) & (pull > 0))


def _variance(quantity: str, variance: Number, tau: Array) -> Number:
    return variance + tau**2 if quantity == "new_study" else variance


@quiet
def far_tail(grid: PosteriorGrid, quantity: str, z: float, side: int, members: Array) -> Array:
    """The probability below (side 0) or above (1) z, however small."""
    model = replace(grid.model, chosen=grid.model.chosen[members])
    meshes, sign = [grid.tau_mesh, grid.mu_mesh], 1 - 2 * side
    tilt: Tilt | None = None
    if quantity == "tau" or (quantity == "effect" and grid.mu_mesh):
        index = int(quantity == "effect")
        mesh = meshes[index]
        assert mesh is not None
        bounds = (z, mesh.bounds[1]) if side else (mesh.bounds[0], z)
        first = z - sign * mesh.halves.min() * np.array([0, 1, 4])
        meshes[index] = Mesh.within(np.append(mesh.edges, first), bounds)
    else:
        if grid.mu_mesh:
            meshes[1] = Mesh.within(np.append(grid.mu_mesh.edges, z), grid.mu_mesh.bounds)

        def tilt(mu: Array, variance: Number, tau: Array) -> Array:
            sd = np.sqrt(_variance(quantity, variance, tau))
            return special.log_ndtr(sign * (z - mu) / (sd + 1e-300))

    found = fit_grid(model, tilt, (meshes[0], meshes[1]))
    return np.exp(np.minimum(found.log_evidence - grid.log_evidence[members], 0))


@quiet
def moments(grid: PosteriorGrid, quantity: str, exponential: bool) -> Moments:
    """The mean and SD of the quantity's z (or of tau itself), or of exp z. One member only."""
    middle = 0.0 if quantity == "tau" else float((grid.masses * grid.mu).sum())

    def given(mu: Array, variance: Number, tau: Array) -> tuple[Array, Number]:
        if quantity == "tau":
            return tau, 0.0
        return mu - middle, _variance(quantity, variance, tau)

    def grid_holding(order: int) -> PosteriorGrid | None:
        """A grid that holds this moment, with the untilted posterior on it."""

        def tilt(mu: Array, variance: Number, tau: Array) -> Array:
            centre, spread = given(mu, variance, tau)
            if exponential:  # E exp(r z) = exp(r centre + r² variance / 2)
                return np.logaddexp(0, order * centre + order**2 * spread / 2)
            return order / 2 * np.log(typical + centre**2 + spread)

        if diverges(grid.model, quantity, order * (not exponential), order * exponential)[0]:
            return None
        if exponential and _lies_far_out(grid, tilt):
            return None
        weighed = grid.masses * np.exp(np.minimum(tilt(*_cells(grid)), 600))
        if _at_open_ends(grid, weighed[0]) < 1e-9 * weighed.sum():
            return grid
        wider = fit_grid(grid.model, tilt, (grid.tau_mesh, grid.mu_mesh))
        if not np.isfinite(wider.log_evidence[0]):
            return None
        return PosteriorGrid(grid.model, wider.tau_mesh, wider.mu_mesh, None)

    centre, spread = given(*_cells(grid))
    typical = float(np.exp((grid.masses * np.log(centre**2 + spread + 1e-200)).sum()))
    second = grid_holding(2)
    # A ratio's square may have its mass so far out that a grid which holds it misses the mean's.
    found = grid_holding(1) if second is None or (exponential and second is not grid) else second
    if found is None:
        return None, None
    if not exponential:
        centre, spread = given(*_cells(found))
        shift = (found.masses * centre).sum()
        sd = np.sqrt((found.masses * ((centre - shift) ** 2 + spread)).sum())
        return float(middle + shift), float(sd) if second else None

    def log_moment(on: PosteriorGrid, order: int) -> float:
        centre, spread = given(*_cells(on))
        logs = on.log_masses() + order * centre + order**2 * spread / 2
        # On another grid, the masses are shares of as much of the evidence as that grid holds.
        return log_sum(logs.ravel()) + (on.log_evidence[0] - grid.log_evidence[0])

    first = log_moment(found, 1)
    mean = np.exp(middle + first)
    sd = mean * np.sqrt(max(np.expm1(log_moment(second, 2) - 2 * first), 0)) if second else np.nan
    return existing(mean, sd)


def _lies_far_out(grid: PosteriorGrid, tilt: Tilt) -> bool:
    """Whether a ratio's moment owes anything to an absurd tau, going by the normal approximation.

    It is then at the very border of existing, and so huge that it is better said not to exist.
    """
    model, mesh = grid.model, grid.tau_mesh
    if mesh is None or not isinstance(model.tau, Continuous):
        return False
    z = np.append(mesh.nodes, _ABSURD[mesh.bounds[1] > _ABSURD])
    centre, variance, logs = model.normal_posterior(np.exp(z))
    logs = (logs + tilt(centre, variance, np.exp(z)) + model.tau.log_kernel(z))[0]
    count = len(mesh.nodes)
    return bool(logs[count:].max(initial=-np.inf) > logs[:count].max() - 18)


def _cells(grid: PosteriorGrid) -> tuple[Array, Number, Array]:
    return grid.mu, grid.variance, grid.tau[:, None]


def _at_open_ends(grid: PosteriorGrid, weights: Array) -> float:
    """About how much of these weights lies beyond the grid, going by its outermost nodes."""
    total = 0.0
    for mesh, sums in ((grid.tau_mesh, weights.sum(axis=1)), (grid.mu_mesh, weights.sum(axis=0))):
        for end in (0, -1):
            if mesh and mesh.edges[end] != mesh.bounds[end]:
                total += sums[end] * SIZE**2
    return total
