"""The joint posterior of mu and tau, by a product of two adaptive Clenshaw–Curtis rules.

Each prior here is one curve, or a list of exact values. Under normal likelihoods and a flat or
normal prior, mu given tau is exactly normal, and the grid has a single column.
"""

from collections.abc import Callable

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Points, Simple
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.models.hierarchical.studies import NormalStudies, Studies
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.chebyshev import LAST_COEFFICIENTS, SIZE, truncation_error
from bayesdesk.stats.numerics.mesh import Mesh
from bayesdesk.stats.numerics.refinement import NOTHING

# The log of a factor on the posterior, from mu's centre and variance in each cell, and from tau.
Tilt = Callable[[Array, Number, Array], Array]

# On the last coefficients. The error of a sum is thousands of times smaller; but along mu, the
# polynomials themselves are read too. The meta-analysis tests check both against brute force.
_TAU_TOLERANCE, _MU_TOLERANCE = 1e-3, 5e-5
# First edges in log tau, from a guess. Its density falls only slowly towards tau = 0.
_TAU_EDGES = np.array([-32, -13, -5, -1.8, -0.3, 0.8, 1.7, 2.7])
_ENDLESS = 1e17  # spreads; a density that has not died away by here never does
_LOG_TAU_BOUNDS = -1e12, 80.0  # likewise
_MANY = 50  # studies: so many hold mu among them, and tiles further out would be wasted


@frozen
class RandomEffectsModel:
    """Some studies and the priors of mu and tau, for a stack of selections of those studies."""

    studies: Studies
    chosen: Array  # a row of 0 and 1 for each member of the stack, over the studies
    effect: Simple
    tau: Simple

    @lazy
    def conjugate(self) -> bool:
        """Whether mu given tau is exactly normal."""
        normal = isinstance(self.studies, NormalStudies) or not self.chosen.any()
        return normal and isinstance(self.effect, Normal | Improper)

    @property
    def slack(self) -> float:
        """A factor on the tolerances: a stack gives only sums and quantiles, which need less."""
        return 20.0 if len(self.chosen) > 1 else 1.0

    @lazy
    def prior_landmark(self) -> tuple[float, float]:
        """The centre and spread of the belief about mu; an infinite spread if it has none."""
        effect = self.effect
        marks = effect.landmarks() if isinstance(effect, Continuous) and effect.proper else []
        return (float(marks[0][0]), float(marks[0][1])) if marks else (0.0, np.inf)

    def normal_posterior(self, tau: Array) -> tuple[Array, Array, Array]:
        """The mean and variance of mu given tau, and the log evidence, by member and tau.

        They are exact if the model is `conjugate`, and a guide otherwise.
        """
        precision, centre, height = self.studies.pooled(self.chosen, tau)
        mean, sd = self.prior_landmark
        if sd == np.inf:  # the belief is exp(power × mu)
            power = self.effect.power if isinstance(self.effect, Improper) else 0.0
            variance = 1 / np.maximum(precision, 1e-200)
            height = height + HALF_LOG_TWO_PI + np.log(variance) / 2
            return (
                centre + power * variance,
                variance,
                height + power * (centre + power * variance / 2),
            )
        shrink = 1 / (1 + precision * sd**2)
        evidence = height + (np.log(shrink) - precision * shrink * (centre - mean) ** 2) / 2
        return mean * shrink + centre * (precision * sd**2 * shrink), sd**2 * shrink, evidence


class PosteriorGrid:
    """The posterior at every pair of nodes.

    `masses[member, tau, mu]` add up to 1 for each member that has a posterior, else to 0.
    """

    def __init__(
        self,
        model: RandomEffectsModel,
        tau_mesh: Mesh | None,
        mu_mesh: Mesh | None,
        tilt: Tilt | None,
    ) -> None:
        """A parameter has no mesh if it has exact values, or is integrated in closed form."""
        self.model, self.tau_mesh, self.mu_mesh = model, tau_mesh, mu_mesh
        z, self.tau_weights, log_prior = _along(model.tau, tau_mesh)
        self.tau = np.exp(z)
        self.variance: Number = 0.0
        if model.conjugate:
            self.mu, self.variance, logs = (
                part[..., None] for part in model.normal_posterior(self.tau)
            )
            self.mu_weights = np.ones(1)
        else:
            self.mu, self.mu_weights, log_effect = _along(model.effect, mu_mesh)
            logs = model.studies.log_integrated_likelihood(model.chosen, self.tau, self.mu)
            log_prior = log_prior[:, None] + log_effect
        logs += log_prior.reshape(len(z), -1)
        if tilt:
            logs += tilt(self.mu, self.variance, self.tau[:, None])
        top = logs.reshape(len(logs), -1).max(axis=1)
        if np.isnan(top).any():  # there is no mass where a belief is undefined
            logs[np.isnan(logs)] = -np.inf
            top = logs.reshape(len(logs), -1).max(axis=1)
        top = np.maximum(top, NOTHING)
        logs -= top[:, None, None]
        self._logs = logs[:1].copy()
        # The floor spares exp its slow path for results that underflow.
        self.heights = np.exp(np.maximum(logs, -500, out=logs), out=logs)
        by_tau = self.heights @ self.mu_weights
        total = by_tau @ self.tau_weights
        self.log_evidence = np.where(top > NOTHING / 10, top + np.log(total), -np.inf)
        self.scaling = np.where(np.isfinite(self.log_evidence), 1 / total, 0.0)[:, None]
        self.tau_density = by_tau * self.scaling

    @lazy
    def mu_density(self) -> Array:
        return self.tau_weights @ self.heights * self.scaling

    @lazy
    def masses(self) -> Array:
        masses = self.heights * self.mu_weights
        masses *= (self.scaling * self.tau_weights)[..., None]
        return masses

    def log_masses(self) -> Array:
        """The logs of `masses`, without their underflow. For a grid with one member."""
        return self._logs + np.log((self.scaling * self.tau_weights)[..., None] * self.mu_weights)

    def log_mu_kernel(self, member: int, mu: Array) -> Array:
        """A member's log marginal density of mu, up to a constant, on or beyond the mesh."""
        model = self.model
        assert isinstance(model.effect, Continuous)
        _, weights, log_prior = _along(model.tau, self.tau_mesh)
        logs = model.studies.log_integrated_likelihood(model.chosen[[member]], self.tau, mu)[0]
        return log_sum(logs.T + log_prior + np.log(weights))[:, 0] + model.effect.log_kernel(mu)

    def refined(self, alive: Array) -> tuple[Mesh | None, Mesh | None]:
        """The next meshes for these members. Every slice must be smooth, not only their sum."""
        tau_mesh, mu_mesh = self.tau_mesh, self.mu_mesh
        if tau_mesh:
            last = LAST_COEFFICIENTS.T @ self.heights.reshape(-1, SIZE, len(self.mu_weights))
            errors = (np.abs(last) @ self.mu_weights).sum(axis=1).reshape(len(alive), -1)
            errors *= self.scaling / _TAU_TOLERANCE
            tau_mesh = tau_mesh.refined(tau_mesh.cuts(self.tau_density[alive], errors[alive]))
        if mu_mesh:
            errors = self.tau_weights @ truncation_error(self.heights)
            errors *= self.scaling / _MU_TOLERANCE
            cuts = mu_mesh.cuts(self.mu_density[alive], errors[alive], self.model.slack)
            mu_mesh = mu_mesh.refined(cuts)
        return tau_mesh, mu_mesh

    def diverging(self) -> Array:
        """Which members still have probability to come, absurdly far out."""
        found = np.zeros(len(self.heights), bool)
        if mesh := self.tau_mesh:
            for end, limit in zip((0, -1), _LOG_TAU_BOUNDS, strict=True):
                if mesh.edges[end] == limit:
                    found |= self.tau_density[:, end] * mesh.halves[end] > 1e-7
        if (mesh := self.mu_mesh) and np.abs(mesh.edges).max() > _ENDLESS:
            found |= (self.mu_density[:, [0, -1]] * mesh.halves[[0, -1]]).max(axis=1) > 1e-7
        return found


def _along(belief: Simple, mesh: Mesh | None) -> tuple[Array, Array, Array]:
    """The nodes on the working scale, their weights, and the log prior at each."""
    if isinstance(belief, Points):
        z = np.clip(belief.scale.to_z(belief.values), -1e15, 1e15)
        return z, np.ones(len(z)), belief.log_weights
    assert mesh is not None
    return (
        mesh.nodes,
        mesh.weights,
        belief.log_kernel(mesh.nodes) - (belief.log_mass if belief.proper else 0.0),
    )


@quiet
def fit_grid(
    model: RandomEffectsModel,
    tilt: Tilt | None = None,
    start: tuple[Mesh | None, Mesh | None] | None = None,
) -> PosteriorGrid:
    """The grid that resolves every member. One that is improper has infinite evidence.

    A cut in either mesh changes the sums along the other, so each round computes the whole grid.
    """
    tau_mesh, mu_mesh = start or _first_meshes(model)
    endless = np.zeros(len(model.chosen), bool)
    for _ in range(60):
        grid = PosteriorGrid(model, tau_mesh, mu_mesh, tilt)
        endless |= grid.diverging()
        alive = np.isfinite(grid.log_evidence) & ~endless
        if not alive.any() or (better := grid.refined(alive)) == (tau_mesh, mu_mesh):
            break
        tau_mesh, mu_mesh = better
    grid.log_evidence[endless] = np.inf
    return grid


def _first_meshes(model: RandomEffectsModel) -> tuple[Mesh | None, Mesh | None]:
    """First guesses at the meshes of log tau and of mu."""
    studies, effect, tau = model.studies, model.effect, model.tau
    tau_mesh = None
    if isinstance(tau, Continuous):
        marks = tau.landmarks() if tau.proper else []
        guesses = [float(centre) for centre, _ in marks[:1]]
        if len(studies) > 1 or (len(studies) and not guesses):
            guesses.append(np.log(np.hypot(studies.estimates.std(), studies.errors.min())))
        bounds = max(tau.z_limits[0], _LOG_TAU_BOUNDS[0]), min(tau.z_limits[1], _LOG_TAU_BOUNDS[1])
        anchor = np.clip(min(guesses, default=0.0), *bounds)
        tau_mesh = Mesh.within(anchor + _TAU_EDGES, bounds)
    if model.conjugate or isinstance(effect, Points):
        return tau_mesh, None
    mean, sd = model.prior_landmark
    lower, upper = np.clip(effect.z_limits, -10 * _ENDLESS, 10 * _ENDLESS).tolist()
    if studies.may_stray:
        return tau_mesh, Mesh.within(_among(studies, mean, sd), (lower, upper))
    # Find where the mass would be if everything were normal: that is far cheaper to search.
    normal_prior = Normal(mean, sd) if sd < np.inf else Improper(effect.scale)
    normal = NormalStudies(studies.estimates, studies.errors)
    guide = fit_grid(
        RandomEffectsModel(normal, model.chosen, normal_prior, tau), None, (tau_mesh, None)
    )
    edges = edges_for_normals(
        guide.masses, guide.mu, np.sqrt(guide.variance), 4.2 * model.slack**0.1
    )
    if sd < np.inf and not effect.log_concave:  # it may keep a peak of its own
        edges = np.append(edges, mean + sd * np.array([-2, 2]))
    return guide.tau_mesh, Mesh.within(edges, (lower, upper))


def _among(studies: Studies, mean: float, sd: float) -> Array:
    """Edges that are closest where the estimates are, and about a narrow prior for mu."""
    middle, error = np.median(studies.estimates), np.median(studies.errors)
    shares = np.linspace(0, 1, 7)
    inner = np.quantile(studies.estimates, shares) + error * (2 * shares - 1)
    outer = middle + np.ptp(inner) * np.array([-1.5, 1.5])[: 2 * (len(studies) <= _MANY)]
    return np.concatenate([inner, outer, mean + sd * np.array([-2, 2])[: 2 * (sd < error)]])


def edges_for_normals(masses: Array, centres: Array, spreads: Array, width: float) -> Array:
    """Edges for a mixture of normals: a panel is at most `width` SDs of any curve in it."""
    masses, centres, spreads = (a.ravel() for a in np.broadcast_arrays(masses, centres, spreads))
    kept = masses > 1e-14
    if not kept.any():
        return np.array([-1.0, 1.0])
    depth, centres, spreads = -np.log(masses[kept]), centres[kept], spreads[kept]
    # A faint curve matters over a shorter stretch, and may be drawn more coarsely.
    low, high = (centres + side * spreads * np.sqrt(2 * (33 - depth)) for side in (-1, 1))
    reach = spreads * np.sqrt(2 * np.maximum(15 - depth, 0))
    widths = width * spreads * (1 + depth / 25)
    edges, end, body = [low.min()], high.max(), reach > 0
    starts, stops, widths = (centres - reach)[body], (centres + reach)[body], widths[body]
    while edges[-1] < end and len(edges) < 80:
        ends = np.maximum(starts, edges[-1] + widths)
        edges.append(np.minimum.reduce(ends, where=stops > edges[-1], initial=end))
    if len(edges) < 3 or edges[-1] < end:
        return _ladder(centres[depth.argmin()], spreads[depth.argmin()], edges[0], end)
    return np.array(edges)


def _ladder(centre: float, narrowest: float, low: float, high: float) -> Array:
    """Edges around a peak with this SD, that step outwards until they pass `low` and `high`."""
    rungs = narrowest * 2 * 2.6 ** np.arange(60)
    down, up = (rungs[: rungs.searchsorted(reach) + 1] for reach in (centre - low, high - centre))
    return centre + np.concatenate([-down[::-1], up])
