"""Comparisons between the groups of an EXNEX model: which is best, by how much, and their ranks.

Given mu and tau the groups are independent, with densities f_j and distribution functions F_j, so

    P(j is highest) = E ∫ f_j Π_{i≠j} F_i,     P(x_j > x_c + δ) = E ∫ f_j(θ) F_c(x(θ) − δ) dθ.

The expectation is by a Gauss rule for the posterior of tau, and then for that of mu given tau.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Points
from bayesdesk.stats.models.hierarchical.exnex import Exnex
from bayesdesk.stats.models.hierarchical.grid import PosteriorGrid
from bayesdesk.stats.numerics.arrays import Array, distinct_rows, quiet, slices
from bayesdesk.stats.numerics.chebyshev import SIZE, WEIGHTS, nodes_between
from bayesdesk.stats.numerics.density_table import DensityTable
from bayesdesk.stats.numerics.gauss_rules import golub_welsch
from bayesdesk.stats.numerics.scales import POSITIVE

# Nodes for tau and for mu, up to so many groups. More groups make both posteriors nearer normal.
# test_exnex.py checks the first against brute force.
_RULES = ((12, 7, 20), (60, 6, 10), (np.inf, 4, 4))
_AROUND = np.array([-7.0, -2.5, 2.5, 7.0])  # further edges, in taus from mu
_MOST_PANELS, _MOST_GAPS = 120, 60
_CELLS_AT_ONCE = 200_000
_LEAST_TAU = 1e-6  # of the range of θ: groups that are exactly alike share their ranks evenly
_WIDE = np.array([1e-7, 1e-4, 0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1 - 1e-4, 1 - 1e-7])
DRAWS = 4000  # for ranks: an end of a 95% interval is then within 0.5% of its probability


class _Given(NamedTuple):
    """The groups' distributions at some values of mu and tau, each on panels of its own."""

    weights: Array  # of those values
    left: Array  # by value and panel
    half: Array
    heights: Array  # by group, value, panel and node, as in a DensityTable

    @property
    def nodes(self) -> Array:
        left = self.left.ravel()
        return nodes_between(left, left + 2 * self.half.ravel()).reshape(len(self.left), -1)

    @property
    def masses(self) -> Array:
        """By group, value and node."""
        return (self.heights * WEIGHTS).reshape(*self.heights.shape[:2], -1)

    def table(self, groups: slice = slice(None)) -> DensityTable:
        """A member for each of these groups at each value."""
        heights = self.heights[groups]
        members = heights.shape[0] * heights.shape[1]
        left, half = (np.tile(each.ravel(), len(heights)) for each in (self.left, self.half))
        member = np.arange(members).repeat(heights.shape[2])
        return DensityTable(True, member, left, half, heights.reshape(-1, SIZE), np.zeros(members))

    @property
    def below(self) -> Array:
        """F, by group, value and node."""
        return self.table().cdf_at_nodes.reshape(*self.heights.shape[:2], -1)


class Ranking:
    """The groups are those of the model, and then `blanks` more that have no data."""

    def __init__(self, model: Exnex, blanks: int = 0) -> None:
        self._model, self._blanks = model, blanks
        self.count = len(model.separate.studies) + blanks

    @lazy
    def _edges(self) -> Array:
        """Panels that resolve every group's marginal posterior."""
        model = self._model
        found = [stack.mesh.edges for stack in model.stacks]
        if self._blanks:
            found.append(model.scale.to_z(model.new_group.quantile(_WIDE)))
        edges = np.unique(np.concatenate(found))
        edges = edges[np.isfinite(edges)]
        count = min((len(edges) - 1) * (1 if model.borrows else 4), _MOST_PANELS)
        return np.interp(np.linspace(0, len(edges) - 1, count + 1), np.arange(len(edges)), edges)

    @lazy
    def _rule(self) -> Array:
        """Rows of mu, tau and their weight."""
        if not self._model.borrows:
            return np.array([[self._edges.mean(), np.ptp(self._edges) / 15, 1.0]])
        _, taus, mus = next(rule for rule in _RULES if self.count <= rule[0])
        found = []
        for fit, log_weight in self._model.shared.parts:
            grid = fit.grid
            tau, shares = golub_welsch(grid.tau[None], grid.masses.sum(axis=2), taus)
            given = replace(fit.model, tau=Points(POSITIVE, tau[0], np.zeros(tau.size)))
            logs = PosteriorGrid(given, None, grid.mu_mesh, None).log_masses()[0]
            masses = np.exp(logs - logs.max(axis=1, keepdims=True))
            masses /= masses.sum(axis=1, keepdims=True)
            mu, weights = golub_welsch(np.broadcast_to(grid.mu, masses.shape), masses, mus)
            columns = np.broadcast_arrays(mu, tau.T, weights * shares.T * np.exp(log_weight))
            found.append(np.reshape(columns, (3, -1)).T)
        rule = np.concatenate(found)
        rule[:, 1] = np.maximum(rule[:, 1], _LEAST_TAU * np.ptp(self._edges))
        return rule[rule[:, 2] > 1e-9]

    def _conditionals(self) -> Iterator[_Given]:
        rule = self._rule
        for some in slices(len(rule), _CELLS_AT_ONCE // (self.count * len(self._edges) * SIZE)):
            self._model.progress(some.start / len(rule))
            yield self._given(*rule[some].T)

    @quiet
    def _given(self, mu: Array, tau: Array, weights: Array) -> _Given:
        """f_j ∝ likelihood · (w Normal(mu, tau) + (1 − w) A)."""
        model, mu, tau = self._model, mu[:, None], tau[:, None]
        shared = np.broadcast_to(self._edges, (len(mu), len(self._edges)))
        edges = np.sort(np.hstack([shared, mu + tau * _AROUND]))
        left, right = edges[:, :-1], edges[:, 1:]
        panels, place = distinct_rows(np.column_stack([left.ravel(), right.ravel()]))
        z, studies = nodes_between(*panels.T), model.separate.studies
        logs = np.zeros((self.count, *z.shape))
        own = studies.log_likelihood(np.arange(len(studies)), z.ravel())
        logs[: len(studies)] = own.reshape(-1, *z.shape)
        place, half = place.reshape(left.shape), (right - left) / 2
        normal = -(((z[place] - mu[..., None]) / tau[..., None]) ** 2) / 2
        normal += np.log(model.alike / (np.sqrt(2 * np.pi) * tau[..., None]))
        alone = np.log(1 - model.alike) + model.separate.prior.log_density_z(z)
        logs = logs[:, place] + (np.logaddexp(normal, alone[place]) + np.log(half)[..., None])
        logs -= logs.max(axis=(2, 3), keepdims=True)
        heights = np.exp(np.maximum(logs, -200, out=logs), out=logs)
        heights /= (heights @ WEIGHTS).sum(axis=2)[..., None, None]
        return _Given(weights, left, np.maximum(half, 1e-300), heights)

    def best(self, highest: bool) -> Array:
        """The probability that each group has the highest θ, or else the lowest."""
        total = np.zeros(self.count)
        for given in self._conditionals():
            behind = (given.below if highest else 1 - given.below).clip(1e-30, 1)
            shares = (given.masses / behind * behind.prod(axis=0)).sum(axis=2)
            total += shares @ given.weights
        return total / total.sum()

    def _exceeds(self, reference: int, gaps: Array) -> Array:
        """P(x_j − x_c > gap), on the quantity's own scale, by gap and group."""
        scale, total = self._model.scale, np.zeros((len(gaps), self.count))
        for given in self._conditionals():
            table, z, masses = (
                given.table(slice(reference, reference + 1)),
                given.nodes,
                given.masses,
            )
            for row, gap in zip(total, gaps.tolist(), strict=True):
                below = table.cdf(scale.to_z(scale.to_x(z) - gap) if gap else z)
                row += (masses * below).sum(axis=2) @ given.weights
        total[:, reference] = np.nan
        return total.clip(0, 1)

    def beyond(self, reference: int, margin: float, above: bool) -> Array:
        """The probability that each group's value is above the reference's by more than `margin`;
        or else below it by more than that. The reference's own is NaN."""
        found = self._exceeds(reference, np.array([margin if above else -margin]))[0]
        return found if above else 1 - found

    def differences(self, reference: int, p: Array) -> Array:
        """Quantiles of x_j − x_c, for the groups that have data, as the reference must.

        Between the gaps that are tried, the distribution function's probit is taken as straight.
        """
        model = self._model
        ends = model.quantiles(np.array([p.min() / 2, 0.1, 0.3, 0.5, 0.7, 0.9, (1 + p.max()) / 2]))
        likely = np.unique(ends - ends[reference, ::-1])
        gaps = np.quantile(likely, np.linspace(0, 1, min(2 * len(likely), _MOST_GAPS)))
        below = 1 - self._exceeds(reference, gaps)[:, : len(ends)].T
        scores = np.maximum.accumulate(special.ndtri(below.clip(1e-12, 1 - 1e-12)), axis=1)
        found = np.array([np.interp(special.ndtri(p), row, gaps) for row in scores])
        found[reference] = np.nan
        return found

    def ranks(self, p: Array) -> Array:
        """Quantiles of each group's rank, where 1 is the lowest θ. They are from seeded draws."""
        random, draws, done = np.random.default_rng(0), [], 0.0
        for given in self._conditionals():
            ends = np.rint(DRAWS * (done + np.append(0, given.weights.cumsum()))).astype(int)
            done += given.weights.sum()
            below = np.maximum.accumulate(given.below.clip(0, 1), axis=2)
            members = np.arange(self.count)[:, None]
            for value, (z, size) in enumerate(zip(given.nodes, np.diff(ends), strict=True)):
                wanted = random.random((self.count, size)) + 2 * members
                rising = (below[:, value] + 2 * members).ravel()
                draws.append(np.interp(wanted, rising, np.tile(z, self.count)))
        ranks = np.hstack(draws).argsort(axis=0).argsort(axis=0) + 1
        return np.quantile(ranks, p, axis=1, method="inverted_cdf").T
