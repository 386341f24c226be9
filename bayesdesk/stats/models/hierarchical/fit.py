"""The random-effects model's marginal posteriors, under one curve or list for each parameter."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Points
from bayesdesk.stats.distributions.normal_mixture import NormalMixture
from bayesdesk.stats.models.hierarchical import far_tails
from bayesdesk.stats.models.hierarchical.convolution import NormalConvolution
from bayesdesk.stats.models.hierarchical.grid import (
    PosteriorGrid,
    RandomEffectsModel,
    edges_for_normals,
    fit_grid,
)
from bayesdesk.stats.models.hierarchical.marginals import TabulatedStack, sharpened
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.chebyshev import SIZE
from bayesdesk.stats.numerics.mesh import Mesh, tabulate
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT, Scale

Stack = TabulatedStack | NormalMixture | Points

BATCH = 32  # studies that share one mesh
_STEEP = 5.0  # the most that a study's log likelihood should change over one panel


class RandomEffectsFit:
    """The posteriors of mu, tau, a new study's true effect, and each study's own.

    Every member of the model must have a posterior, if any of these is to be asked for.
    """

    def __init__(self, model: RandomEffectsModel, scale: Scale) -> None:
        self.model, self.scale = model, scale
        self._stacks: dict[str | int, Stack] = {}

    @lazy
    def grid(self) -> PosteriorGrid:
        return fit_grid(self.model)

    @lazy
    def log_evidence(self) -> Array:
        """The log marginal likelihood of each member; infinite if it has no posterior."""
        diverging = far_tails.diverges(self.model)
        if not diverging.any():
            return self.grid.log_evidence
        found = np.full(len(diverging), np.inf)
        if not diverging.all():
            rest = replace(self.model, chosen=self.model.chosen[~diverging])
            found[~diverging] = fit_grid(rest).log_evidence
        return found

    @lazy
    def common(self) -> bool:
        """Whether tau is 0, so that every true effect is mu itself."""
        return isinstance(self.model.tau, Points) and not self.model.tau.values.any()

    def stack(self, quantity: str) -> Stack:
        """Every member's posterior of "effect", "tau" or "new_study"."""
        if self.common and quantity == "new_study":
            quantity = "effect"
        if quantity not in self._stacks:
            found = self._stacks[quantity] = self._marginal(quantity)
            if isinstance(found, TabulatedStack):
                found.far_tail = partial(far_tails.far_tail, self.grid, quantity)
            if isinstance(found, TabulatedStack) and found.scale is not UNIT:
                ratio = found.scale is POSITIVE and quantity != "tau"
                found.far_moments = cache(partial(far_tails.moments, self.grid, quantity, ratio))
        return self._stacks[quantity]

    def study(self, index: int) -> tuple[Stack, int]:
        """A stack that holds this study's true effect, and its place there. One member only."""
        if self.common:
            return self.stack("effect"), 0
        batch, place = divmod(index, BATCH)
        if batch not in self._stacks:
            which = np.arange(len(self.model.studies))[batch * BATCH :][:BATCH]
            self._stacks[batch] = self._shrinkage_estimates(which)
        return self._stacks[batch], place

    @quiet
    def _marginal(self, quantity: str) -> Stack:
        grid, model = self.grid, self.model
        if quantity == "tau" or (quantity == "effect" and not model.conjugate):
            belief, mesh, density = (
                (model.tau, grid.tau_mesh, grid.tau_density)
                if quantity == "tau"
                else (model.effect, grid.mu_mesh, grid.mu_density)
            )
            if isinstance(belief, Points):
                return replace(belief, log_weights=np.log(density))
            assert mesh is not None
            log_f = grid.log_mu_kernel if quantity == "effect" else None
            return TabulatedStack(belief.scale, mesh, density, belief.z_limits, log_f=log_f)
        if model.conjugate:
            added = grid.tau**2 if quantity == "new_study" else 0
            mixture = self._normal_mixture(grid.mu[..., 0], grid.variance[..., 0] + added)
            if len(model.chosen) == 1:
                return TabulatedStack.of_mixture(mixture)
            far_tail = partial(far_tails.far_tail, grid, quantity)
            return replace(mixture, exact_tails=partial(sharpened, far_tail))
        convolution = NormalConvolution(grid, grid.masses)
        centre, variance = self._mu_given_tau
        first = self._first_mesh(centre, variance + grid.tau**2)
        return TabulatedStack(
            self.scale, *tabulate(lambda z: np.log(convolution(z)), first, model.slack)
        )

    @lazy
    def _mu_given_tau(self) -> tuple[Array, Array]:
        """The mean and variance of mu, by member and tau."""
        grid = self.grid
        if self.model.conjugate:
            return grid.mu[..., 0], grid.variance[..., 0]
        origin, weights = grid.mu[grid.mu_density[-1].argmax()], grid.mu_weights
        gaps = grid.mu - origin
        powers = np.array([weights, weights * gaps, weights * gaps**2])
        sums = powers @ grid.heights.reshape(-1, len(gaps)).T
        total, first, second = sums.reshape(3, len(grid.heights), -1)
        return origin + first / total, np.maximum(second / total - (first / total) ** 2, 0)

    def _first_mesh(self, centre: Array, variance: Array) -> Mesh:
        """A first guess at the mesh of a true effect with this mean and variance at each tau."""
        grid = self.grid
        masses = grid.tau_density * grid.tau_weights
        if grid.mu_mesh:
            return Mesh.within(
                edges_for_normals(
                    masses, centre, np.sqrt(variance) + 1e-100, 5 * self.model.slack**0.13
                )
            )
        # Around an exact value the density is infinite, if tau may be near 0.
        reach = 1e-100 + np.sqrt(variance[np.broadcast_to(masses > 1e-9, variance.shape)].max())
        steps = np.outer([-1, 1], [8, 3, 1, 0.3, 0.1, 0]).ravel() * reach
        likely = grid.mu[grid.mu_density.max(axis=0) > 1e-9]
        return Mesh.within(
            np.concatenate([likely.min() + steps, likely.max() + steps, likely[:40]])
        )

    @quiet
    def _shrinkage_estimates(self, which: Array) -> TabulatedStack:
        """The posteriors of these studies' own true effects."""
        grid, studies = self.grid, self.model.studies
        mu, variance = self._mu_given_tau
        # Given mu and tau, a normal study is drawn this share of the way to mu.
        errors, estimates = studies.errors[which, None] ** 2, studies.estimates[which, None]
        share = errors / (errors + grid.tau**2)
        centre = estimates + share * (mu - estimates)
        variance = share * grid.tau**2 + share**2 * variance
        if self.model.conjugate:
            return TabulatedStack.of_mixture(self._normal_mixture(centre, variance))
        convolution = self.predicted_by_others(which)[0]

        def log_f(z: Array) -> Array:
            return np.log(convolution(z)) + studies.log_likelihood(which, z)

        found = tabulate(log_f, self._first_mesh(centre, variance))
        return TabulatedStack(self.scale, *found, partial=self.scale is POSITIVE)

    @quiet
    def predicted_by_others(self, which: Array) -> tuple[NormalConvolution, Array, Array]:
        """What all the other studies predict for each of these: Σ mass / own likelihood × Normal.

        Each member of the sum has been divided by a factor. With it come that factor's log, and
        the log of the undivided sum's integral.
        """
        grid, studies = self.grid, self.model.studies
        alone = 1.0 * (which[:, None] == np.arange(len(studies)))
        own = studies.log_integrated_likelihood(alone, grid.tau, grid.mu)
        if mesh := grid.mu_mesh:
            # For a study in sharp conflict, the others' prediction is too steep for these panels.
            rises = np.abs(own[..., ::SIZE] - own[..., SIZE - 1 :: SIZE]).reshape(len(own), -1)
            steepest = (rises @ grid.masses.reshape(-1, SIZE).sum(axis=1)).max()
            if (parts := int(min(steepest / _STEEP + 1, 8))) > 1:
                places = np.arange(len(mesh.halves) * parts + 1) / parts
                finer = Mesh(np.interp(places, places[::parts], mesh.edges), mesh.bounds)
                grid = PosteriorGrid(self.model, grid.tau_mesh, finer, None)
                own = studies.log_integrated_likelihood(alone, grid.tau, grid.mu)
        others = np.subtract(
            np.where(grid.masses > 1e-60, np.log(grid.masses), -1e300), own, out=own
        )
        top = others.max(axis=(1, 2))
        others -= top[:, None, None]
        np.exp(np.maximum(others, -600, out=others), out=others)
        # A study may lie far out in what the others predict.
        return NormalConvolution(grid, others, reach=30), top, top + np.log(others.sum(axis=(1, 2)))

    def _normal_mixture(self, centres: Array, variances: Array) -> NormalMixture:
        """The mixture over tau of the normal curves with these means and variances."""
        masses = np.broadcast_to(self.grid.masses[..., 0], centres.shape)
        kept = masses.max(axis=0) > 1e-17
        spreads = np.sqrt(variances[:, kept])
        return NormalMixture(self.scale, masses[:, kept], centres[:, kept], spreads)
