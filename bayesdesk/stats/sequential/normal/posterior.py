"""Posteriors for many results of a trial of means at once, with the unknown SDs integrated out.

Given the true SDs, each arm's mean is normal, and their difference is one normal estimate for any
prior on the effect. Those posteriors are mixed over quadrature nodes for each log SD.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress
from bayesdesk.stats.distributions.averaging import log_density
from bayesdesk.stats.distributions.distribution import Distribution, Points, Simple
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.normal.sd_likelihood import Scatter
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet, slices
from bayesdesk.stats.numerics.gauss_rules import gauss_legendre, golub_welsch
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale
from bayesdesk.stats.sequential.rules import Sizes, Target

# The panels for a log SD, in spreads from its centre. They reach far upwards, because a mean that
# conflicts with its prior is partly put down to a large SD. These and _NODES are checked against
# the t distributions and brute force by test_unknown_sd and test_two_means.
_CUTS = np.array([-40, -16, -7, -3.5, -1, 1, 3.5, 7, 12, 20, 36, 72])
_NODES = 16  # of the Gauss rule that replaces those panels, where they would cost too much
_LOG_LIMIT = 100.0  # of an SD, so that its square and their products stay in range
_NEGLIGIBLE = -25.0  # the log of a weight: 1e-11
_FLAT = 1e-12  # the patients that a flat prior on an empty arm is worth, in place of none
_AT_ONCE = 2000  # posteriors that need an integral each; it only bounds memory and delay


@dataclass(frozen=True)
class MeansPrior:
    """The prior of a trial of means whose SDs are unknown."""

    belief: Distribution  # about the effect: the mean, or the difference
    sd_beliefs: tuple[Distribution, ...]  # one that is shared; or treatment's and control's
    sds: tuple[float, float]  # assumed: true for the error rates, and until the data show an SD
    two_arms: bool = False
    arms: tuple[Normal | None, Normal | None] = None, None  # about their own means; None is flat

    @property
    def borrows(self) -> bool:
        return self.arms != (None, None)

    @property
    def is_pooled(self) -> bool:
        """Whether the estimate and the pooled SD are sufficient for the effect."""
        return len(self.sd_beliefs) == 1 and not self.borrows

    @property
    def is_scale_invariant(self) -> bool:
        """Whether every belief is flat, on the log scale for an SD."""
        flat_sds = all(_is_flat(each, POSITIVE) for each in self.sd_beliefs)
        return not self.borrows and _is_flat(self.belief, REAL) and flat_sds

    @lazy
    def is_conjugate(self) -> bool:
        """Whether the belief about the effect is updated without an integral, given the SDs."""
        return all(is_conjugate(leaf.distribution) for leaf in self.belief.leaves())

    def is_informed(self, sizes: Sizes) -> bool:
        """Whether the effect would have a proper posterior, if the SDs were known."""
        return self.belief.proper or all(
            sizes[arm] or self.arms[arm] for arm in range(1 + self.two_arms)
        )

    def dfs(self, sizes: Sizes) -> tuple[float, float]:
        """The degrees of freedom of the SD that is observed for each arm."""
        treated, control = (max(size - 1, 0) for size in sizes)
        return (treated, control) if len(self.sd_beliefs) == 2 else (treated + control,) * 2

    def unit_variance(self, sizes: Sizes) -> float:
        """The variance of the estimate, if every SD is 1."""
        arms = sizes[: 1 + self.two_arms]
        return sum(1 / size for size in arms) if all(arms) else np.inf

    def batches(self, count: int, nodes: int = 1) -> list[slice]:
        """Runs of results that are updated together, where each has so many nodes."""
        return slices(count, _AT_ONCE * (20 if self.is_conjugate else 1) // nodes)


class ArmPosterior(NamedTuple):
    """The normal posterior of an arm's mean, before any belief about the effect."""

    mean: Number
    precision: Number
    log_evidence: Number


class MeansPosterior:
    """The posteriors at one size, for any estimate x with any of several nuisance statistics.

    A column of `nuisance` is the SD in treatment, the SD in control and the control mean. Methods
    take an array of x, and `columns`, which says which of them goes with each.
    """

    @quiet
    def __init__(
        self, prior: MeansPrior, sizes: Sizes, nuisance: Array, progress: Progress
    ) -> None:
        self.prior, self.sizes, self.nuisance, self.progress = prior, sizes, nuisance, progress
        self.dfs = prior.dfs(sizes)
        found = [
            [_after_scatter(belief, self.dfs[arm], seen) for seen in nuisance[arm].tolist()]
            for arm, belief in enumerate(prior.sd_beliefs)
        ]
        sds, lacking = list(prior.sds), [arm for arm, rules in enumerate(found) if not all(rules)]
        if len(found) == 2 and len(lacking) == 1:  # as in the analysis, it takes the other's SD
            del found[lacking[0]], sds[lacking[0]]
        self.proper = all(map(all, found)) and prior.is_informed(sizes)
        # For each log SD after the scatter alone: nodes and log weights, by [column, node]. Until
        # the data can say anything about an SD, the assumed one stands in for prediction.
        self.log_sds = [
            _stacked([rule or (np.log([sd]), np.zeros(1)) for rule in rules])
            for rules, sd in zip(found, sds, strict=False)
        ]

    def arm(self, index: int, mean: Number, sd: Number) -> ArmPosterior:
        """An arm's posterior, given its observed mean and its true SD."""
        size, prior = self.sizes[index], self.prior.arms[index]
        if index and not self.prior.two_arms:  # one mean is compared with exactly 0
            return ArmPosterior(0.0, np.inf, 0.0)
        if prior is None and not size:  # its width must not follow the SD, or it would be evidence
            return ArmPosterior(mean, _FLAT / self.prior.sds[index] ** 2, 0.0)
        if prior is None:
            return ArmPosterior(mean, size / sd**2, 0.0)
        if not size:
            return ArmPosterior(prior.mu, prior.sigma**-2, 0.0)
        own, spread = size / sd**2, prior.sigma**2 + sd**2 / size
        precision = own + prior.sigma**-2
        log_evidence = -((mean - prior.mu) ** 2 / spread + np.log(spread)) / 2
        return ArmPosterior(prior.mu + (mean - prior.mu) * own / precision, precision, log_evidence)

    @lazy
    def _nodes(self) -> tuple[Array, Array, Array]:
        """The SD in treatment, that in control, and their log weight, by [column, node]."""
        if len(self.log_sds) == 1:
            [(z, logs)] = self.log_sds
            if not (self.prior.is_pooled and self.prior.is_conjugate):
                z, weights = golub_welsch(z, np.exp(logs), _NODES)
                logs = np.log(weights)
            elif _is_flat(self.prior.belief, REAL):  # no conflict can raise the far nodes
                needed = (logs > _NEGLIGIBLE).any(axis=0)
                z, logs = z[:, needed], logs[:, needed]
            return np.exp(z), np.exp(z), logs
        count = _NODES if min(self.dfs) < 12 else _NODES // 2
        (z, weights), (other, shares) = (
            golub_welsch(z, np.exp(logs), count) for z, logs in self.log_sds
        )
        weights = (weights[..., None] * shares[:, None]).reshape(len(z), -1)
        treated = np.exp(z).repeat(other.shape[1], axis=1)
        control = np.tile(np.exp(other), z.shape[1])
        if not self.prior.borrows and all(self.sizes):  # only the difference's variance matters
            n, m = self.sizes
            log_variance = np.log((m * treated**2 + n * control**2) / (n + m))
            z, weights = golub_welsch(log_variance, weights, _NODES)
            treated = control = np.exp(z / 2)
        return treated, control, np.log(weights)

    def _given_sds(self, x: Array, columns: Array) -> tuple[Array, Array, Array]:
        """The estimate, its SE, and the log weight but for the belief, by [result, node]."""
        treated_sd, control_sd, logs = (each[columns] for each in self._nodes)
        level = self.nuisance[2, columns, None]
        treated = self.arm(0, x[:, None] + level, treated_sd)
        control = self.arm(1, level, control_sd)
        se = np.sqrt(1 / treated.precision + 1 / control.precision)
        logs = logs + treated.log_evidence + control.log_evidence - np.log(se)
        estimate, se, logs = np.broadcast_arrays(treated.mean - control.mean, se, logs)
        return estimate, se, logs

    def _updated(self, x: Array, columns: Array, target: Target | None) -> tuple[Array, Array]:
        """Each node's posterior weight, and the target's probability there, by [result, node]."""
        weights, chances = np.zeros((2, len(x), self._nodes[0].shape[1]))
        for some in self.prior.batches(*weights.shape):
            self.progress(0)
            estimate, se, logs = self._given_sds(x[some], columns[some])
            data = NormalEstimate(estimate.reshape(-1, 1), se.reshape(-1, 1))
            after = update(self.prior.belief, data)
            chance = target.chance(after.distribution) if target else 0.0
            evidence, chances[some], _ = (
                each.reshape(se.shape)
                for each in np.broadcast_arrays(after.log_evidence, chance, se.reshape(-1, 1))
            )
            logs = np.nan_to_num(logs + evidence, nan=-np.inf, neginf=-np.inf)
            weights[some] = np.exp(logs - log_sum(logs))
        return weights, chances

    @quiet
    def chance(self, target: Target, x: Array, columns: Array) -> Array:
        """The posterior probability of a target; NaN if the posterior is improper."""
        if not self.proper:
            return np.full(len(x), np.nan)
        return np.nansum(np.multiply(*self._updated(x, columns, target)), axis=1)

    @lazy
    @quiet
    def pooled_log_sd(self) -> tuple[Array, Array]:
        """Nodes and weights for a shared log SD after the scatter alone, by [column, node]."""
        sds, _, logs = self._nodes
        return np.log(sds), np.exp(logs)

    @quiet
    def pooled_log_sd_given(self, x: Array, columns: Array, count: int) -> tuple[Array, Array]:
        """A Gauss rule of so many nodes for its posterior after the estimate too, by result."""
        z, weights = self.pooled_log_sd
        if _is_flat(self.prior.belief, REAL) or self.prior.unit_variance(self.sizes) == np.inf:
            z, weights = golub_welsch(z, weights, count)  # the estimate says nothing of it
            return z[columns], weights[columns]
        return golub_welsch(z[columns], np.nan_to_num(self._updated(x, columns, None)[0]), count)

    @quiet
    def effect(self, x: float) -> Distribution | None:
        """The posterior of the effect, with the first column of nuisance statistics."""
        if not self.proper:
            return None
        [estimates], [errors], [logs] = self._given_sds(np.array([x]), np.zeros(1, int))
        pairs = zip(estimates.tolist(), errors.tolist(), strict=True)
        each = [update(self.prior.belief, NormalEstimate(*pair)) for pair in pairs]
        logs = logs + [one.log_evidence for one in each]
        kept = (logs > logs.max() + _NEGLIGIBLE).nonzero()[0]
        parts = tuple(each[index].distribution for index in kept)
        return Mixture(REAL, parts, logs[kept] - log_sum(logs[kept]))


def is_conjugate(part: Simple) -> bool:
    """Whether a normal estimate updates this part of a prior in closed form."""
    return isinstance(part, Normal | Improper | Points) and part.scale is REAL


def _is_flat(belief: Distribution, scale: Scale) -> bool:
    return isinstance(belief, Improper) and belief.scale is scale and not belief.power


@lru_cache(maxsize=512)
def _after_scatter(belief: Distribution, df: float, seen: float) -> tuple[Array, Array] | None:
    """Nodes and log weights for a log SD after an observed SD; None if it is left improper."""
    after = update(belief, Scatter(df, df * seen**2)).distribution if df else belief
    if not after.proper:
        return None
    rules = [(weight, *_log_sd_nodes(part)) for weight, part, _ in after.leaves()]
    z, logs = np.hstack([(z, weight + logs) for weight, z, logs in rules])
    # Values that are all the same may leave the SD no chance of being more than 0.
    return (z, logs - log_sum(logs)) if len(z) else None


def _log_sd_nodes(belief: Simple) -> tuple[Array, Array]:
    if isinstance(belief, Points):
        return np.maximum(POSITIVE.to_z(belief.values), -_LOG_LIMIT), belief.log_weights
    found = outline(belief, POSITIVE)
    assert found is not None
    limits = np.clip(POSITIVE.to_z(np.array(belief.limits)), -_LOG_LIMIT, _LOG_LIMIT)
    z, weights = gauss_legendre(np.unique(np.clip(found[0] + found[1] * _CUTS, *limits)))
    logs = np.log(weights) + log_density(belief, POSITIVE, z)
    kept = (logs > _NEGLIGIBLE) | (z > found[0])
    return z[kept], logs[kept]


def _stacked(rules: list[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Nodes and log weights as rows, padded with nodes of no weight."""
    shape = len(rules), max(len(z) for z, _ in rules)
    z, logs = np.zeros(shape), np.full(shape, -np.inf)
    for row, (nodes, own) in enumerate(rules):
        z[row] = nodes[-1]
        z[row, : len(nodes)], logs[row, : len(nodes)] = nodes, own
    return z, logs
