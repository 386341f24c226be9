"""The EXNEX model (Neuenschwander et al. 2016): random effects from which a group may stand apart.

    θ_j ~ w · Normal(mu, tau) + (1 − w) · A,   independently for each group j,

where w is `alike` and A is the prior of a group `alone`. Given mu and tau the groups are
independent, so this is the random-effects model with each study's integrated likelihood m_j
replaced by w m_j + (1 − w) a_j, where a_j = ∫ likelihood · A.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.mixture import mix
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.models.hierarchical.fit import BATCH
from bayesdesk.stats.models.hierarchical.grid import edges_for_normals
from bayesdesk.stats.models.hierarchical.marginals import TabulatedStack
from bayesdesk.stats.models.hierarchical.posterior import RandomEffects
from bayesdesk.stats.models.hierarchical.studies import NormalStudies, Studies
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet, slices
from bayesdesk.stats.numerics.mesh import Mesh, tabulate
from bayesdesk.stats.numerics.scales import POSITIVE, Scale

_NO_STUDIES = NormalStudies(np.zeros(0), np.zeros(0))
_AROUND_MU = np.array([0.002, 0.2, 0.8, 0.998])  # quantiles: a small tau puts a peak there
_SURE = 40.0  # beyond it, log(1 + exp d) is d or 0, to rounding


class SeparateGroups:
    """Each group by itself, under the prior A. Nothing here depends on mu, tau or w."""

    def __init__(self, studies: Studies, prior: Continuous, scale: Scale) -> None:
        self.studies, self.scale, self.prior = studies, scale, Product.on_scale(prior, scale)
        # Neighbours share a mesh, so that none has to resolve a thousand narrow peaks.
        order = studies.estimates.argsort()
        self.batches = [order[some] for some in slices(len(order), BATCH)]
        self.rank = order.argsort()

    @lazy
    def stacks(self) -> list[TabulatedStack]:
        """The posteriors of each batch."""
        return list(map(self._stack, self.batches))

    @quiet
    def _stack(self, which: Array) -> TabulatedStack:
        estimates, errors = self.studies.estimates[which], self.studies.errors[which]
        centre, spread = self.prior.landmarks()[0]
        share = errors**2 / (errors**2 + spread**2)  # as if both were normal
        centres, spreads = estimates + share * (centre - estimates), spread * np.sqrt(share)
        edges = edges_for_normals(np.ones(len(which)), centres, spreads, 5.0)
        bounds = self.prior.z_limits
        found = tabulate(partial(self._log_f, which), Mesh.within(edges, bounds))
        return TabulatedStack(self.scale, *found, bounds, log_f=partial(self._log_one, which))

    def _log_f(self, which: Array, z: Array) -> Array:
        return self.studies.log_likelihood(which, z) + self.prior.log_density_z(z)

    def _log_one(self, which: Array, member: int, z: Array) -> Array:
        return self._log_f(which[[member]], z.ravel()).reshape(z.shape)

    @lazy
    @quiet
    def log_evidences(self) -> Array:
        """log a_j."""
        found = np.zeros(len(self.studies))
        for which, stack in zip(self.batches, self.stacks, strict=True):
            logs = self._log_f(which, stack.mesh.nodes) + np.log(stack.mesh.weights)
            found[which] = log_sum(logs)[:, 0]
        return found


class ExnexStudies(Studies):
    """The same studies, each of which follows mu and tau only with probability w, above 0."""

    def __init__(self, separate: SeparateGroups, alike: float, progress: Progress) -> None:
        self._separate, self._alike, self._progress = separate, alike, progress
        self._plain = plain = separate.studies
        self.estimates, self.errors, self.may_stray = plain.estimates, plain.errors, alike < 1
        self.slopes = plain.slopes * (alike == 1)  # far from mu, a group is simply alone
        self.log_omitted = np.zeros(len(plain))

    def log_likelihood(self, which: Array, theta: Array) -> Array:
        return self._plain.log_likelihood(which, theta)

    def log_integrated_likelihood(self, chosen: Array, tau: Array, mu: Array) -> Array:
        plain, alike = self._plain, self._alike
        if alike == 1:
            omitted = (chosen @ plain.log_omitted)[:, None, None]
            return plain.log_integrated_likelihood(chosen, tau, mu) + omitted
        # log(w m + (1 − w) a) = log((1 − w) a) + log(1 + exp d), with d the log odds of "alike".
        log_alone = math.log1p(-alike) + self._separate.log_evidences
        shifts = math.log(alike) + plain.log_omitted - log_alone
        used = np.flatnonzero(chosen.any(axis=0))
        total = np.zeros((len(chosen), len(tau) * len(mu))) + (chosen @ log_alone)[:, None]
        for some in slices(len(used), BATCH):
            self._progress(some.start / len(used))
            each = 1.0 * (used[some, None] == np.arange(len(plain)))
            d = plain.log_integrated_likelihood(each, tau, mu).reshape(len(each), -1)
            for row, shift in zip(d, shifts[used[some]], strict=True):  # a row fits the cache
                row += shift
                np.maximum(row, np.log(1 + np.exp(row.clip(-_SURE, _SURE))), out=row)
            total += chosen[:, used[some]] @ d
        return total.reshape(len(chosen), len(tau), len(mu))


class Exnex:
    """The posterior of mu, tau and each group's θ. Every prior must be proper."""

    def __init__(
        self,
        separate: SeparateGroups,
        overall: Distribution,
        tau: Distribution,
        alike: float,
        progress: Progress = unwatched,
    ) -> None:
        self.separate, self.alike, self.scale = separate, alike, separate.scale
        self.progress, self._beliefs = progress, (overall, tau)
        self.borrows = alike > 0 and len(separate.studies) > 0
        self._batches: dict[int, tuple[TabulatedStack, Array]] = {}
        self._members: dict[int, Distribution] = {}

    @lazy
    def shared(self) -> RandomEffects:
        """The posterior of mu ("effect") and tau."""
        return self.shared_after(None)

    def shared_after(self, chosen: Array | None) -> RandomEffects:
        """`shared`, for a stack of selections of the groups."""
        if not self.borrows:
            return RandomEffects(_NO_STUDIES, *self._beliefs, self.scale)
        studies = ExnexStudies(self.separate, self.alike, lambda done: self.progress(done))
        return RandomEffects(studies, *self._beliefs, self.scale, chosen)

    @property
    def log_evidence(self) -> float:
        if self.borrows:
            return self.shared.log_evidence
        return float(self.separate.log_evidences.sum())

    @lazy
    def new_group(self) -> Distribution:
        """The θ of a group that has no data."""
        if self.alike == 0:
            return self.separate.prior
        like_the_rest = self.shared.distribution("new_study")
        assert like_the_rest is not None
        if self.alike == 1:
            return like_the_rest
        return mix(self.scale, [like_the_rest, self.separate.prior], [self.alike, 1 - self.alike])

    def group(self, index: int) -> Distribution:
        if index not in self._members:
            batch, place = divmod(int(self.separate.rank[index]), BATCH)
            self._members[index] = self._batch(batch)[0].member(place)
        return self._members[index]

    @property
    def stacks(self) -> list[TabulatedStack]:
        """The posteriors of θ, in the batches of `separate`."""
        return [self._batch(index)[0] for index in range(len(self.separate.batches))]

    def _in_order(self, by_batch: list[Array]) -> Array:
        return np.concatenate(by_batch)[self.separate.rank]

    def quantiles(self, p: Array) -> Array:
        """A row for each group, of which there must be some."""
        return self._in_order([self.scale.to_x(stack.quantile_z(p)) for stack in self.stacks])

    def below(self, x: Array) -> Array:
        """P(θ_j ≤ x_j), for each group."""
        z, pairs = self.scale.to_z(x), zip(self.separate.batches, self.stacks, strict=True)
        return self._in_order([stack.table.cdf(z[which, None])[:, 0] for which, stack in pairs])

    @property
    def alike_after(self) -> Array:
        """The posterior probability that each group is one of those that are alike."""
        return self._in_order([self._batch(i)[1] for i in range(len(self.separate.batches))])

    def _batch(self, index: int) -> tuple[TabulatedStack, Array]:
        if index not in self._batches:
            self.progress(index / len(self.separate.batches))
            which, apart = self.separate.batches[index], self.separate.stacks[index]
            alone = apart, np.zeros(len(which))
            self._batches[index] = self._borrowing(which, apart.mesh) if self.borrows else alone
        return self._batches[index]

    @quiet
    def _borrowing(self, which: Array, mesh: Mesh) -> tuple[TabulatedStack, Array]:
        """p(θ_j) = likelihood · Σ c_j (w Normal(θ; mu, tau) + (1 − w) A), summed over the grid,
        where c_j is the posterior mass over the group's own factor in it."""
        separate, log_alike, log_apart = self.separate, *np.log([self.alike, 1 - self.alike])
        predictions: list[tuple[Callable[[Array], Array], Array]] = []
        log_alone = np.full(len(which), -np.inf)  # log (1 − w) Σ c_j
        for fit, log_weight in self.shared.parts:
            convolution, log_factor, log_total = fit.predicted_by_others(which)
            predictions.append((convolution, (log_weight + log_alike + log_factor)[:, None]))
            log_alone = np.logaddexp(log_alone, log_weight + log_apart + log_total)

        def log_f(z: Array) -> Array:
            logs = log_alone[:, None] + separate.prior.log_density_z(z)
            for density, log_factor in predictions:
                logs = np.logaddexp(logs, log_factor + np.log(np.maximum(density(z), 0)))
            return logs + separate.studies.log_likelihood(which, z)

        overall = self.shared.distribution("effect")
        assert overall is not None
        peak = self.scale.to_z(overall.quantile(_AROUND_MU))
        found = tabulate(log_f, Mesh.within(np.append(mesh.edges, peak[np.isfinite(peak)])))
        alike = -np.expm1(log_alone + separate.log_evidences[which])
        stack = TabulatedStack(self.scale, *found, partial=self.scale is POSITIVE)
        return stack, alike.clip(0, 1) + 0.0
