"""Posteriors for many results of a trial of two means, with its SDs integrated out.

A result is the observed difference x, on a *line*: the SD in treatment, the SD in control and the
control mean. Given the true SDs, each arm's mean is normal. Their difference then serves as one
normal estimate, for any belief about it.
"""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.normal.sd_likelihood import Scatter
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet
from bayesdesk.stats.numerics.scales import REAL
from bayesdesk.stats.regression.design import slices
from bayesdesk.stats.sequential.panels import condensed
from bayesdesk.stats.sequential.rules import Sizes, Target
from bayesdesk.stats.sequential.unknown_sd import is_closed_form, log_sd_nodes

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.estimated import TwoMeans

_FLAT = 1e-12  # the precision that stands for a flat prior on an arm with no patients, in SDs
_NODES = 16  # of a Gauss rule for one log SD
_AT_ONCE = 2000  # posteriors that need an integral each


class Arm(NamedTuple):
    """The posterior of an arm's mean, before any belief about the difference."""

    mean: Number
    precision: Number
    log_evidence: Number


@lru_cache(maxsize=512)
def _log_sds(belief: Distribution, df: float, seen: float) -> tuple[Array, Array] | None:
    """Nodes and weights for the log SD after this scatter; None if that leaves it improper."""
    after = update(belief, Scatter(df, df * seen**2)).distribution if df else belief
    z, logs = log_sd_nodes(after) if after.proper else (np.zeros(0), np.zeros(0))
    return (z, np.exp(logs - log_sum(logs))) if len(z) else None


class Posteriors:
    @quiet
    def __init__(self, model: "TwoMeans", sizes: Sizes, lines: Array, progress: Progress) -> None:
        self.model, self.sizes, self.lines, self.progress = model, sizes, lines, progress
        self.dfs = model.dfs(sizes)
        found = [
            [_log_sds(belief, df, seen) for seen in lines[:, arm].tolist()]
            for arm, (belief, df) in enumerate(zip(model.sd_beliefs, self.dfs, strict=False))
        ]
        sds, lacking = list(model.sds), [arm for arm, rules in enumerate(found) if not all(rules)]
        if len(found) == 2 and len(lacking) == 1:  # as in the analysis, it takes the other's SD
            del found[lacking[0]], sds[lacking[0]]
        self.proper = all(map(all, found))
        # For prediction: until the data can say anything about an SD, the assumed one stands in.
        self.rules = [
            [rule or (np.log([sd]), np.ones(1)) for rule in rules]
            for rules, sd in zip(found, sds, strict=False)
        ]

    def arm(self, index: int, mean: Number, sd: Number) -> Arm:
        size, prior = self.sizes[index], self.model.arms[index]
        if prior is None:
            return Arm(mean, (size or _FLAT) / sd**2, 0.0)
        if not size:
            return Arm(prior.mu, prior.sigma**-2, 0.0)
        own, spread = size / sd**2, prior.sigma**2 + sd**2 / size
        precision = own + prior.sigma**-2
        log_evidence = -((mean - prior.mu) ** 2 / spread + np.log(spread)) / 2
        return Arm(prior.mu + (mean - prior.mu) * own / precision, precision, log_evidence)

    @lazy
    def _nodes(self) -> tuple[Array, Array, Array]:
        """The SD in treatment, that in control, and their log weight, by [line, node]."""
        count = _NODES if len(self.rules) == 1 or min(self.dfs) < 12 else _NODES // 2
        (z, weights), *others = (_condensed(rules, count) for rules in self.rules)
        if not others:
            return np.exp(z), np.exp(z), np.log(weights)
        [(other, shares)] = others
        weights = (weights[..., None] * shares[:, None]).reshape(len(z), -1)
        treated, control = (
            np.exp(z).repeat(other.shape[1], axis=1),
            np.tile(np.exp(other), z.shape[1]),
        )
        if not self.model.borrows and all(self.sizes):  # only the difference's variance matters
            n, m = self.sizes
            z, weights = condensed(
                np.log((m * treated**2 + n * control**2) / (n + m)), weights, _NODES
            )
            treated = control = np.exp(z / 2)
        return treated, control, np.log(weights)

    def _given_sds(self, x: Array, lines: Array) -> tuple[Array, Array, Array]:
        """The estimate, its SE, and the log weight but for the belief, by [result, node]."""
        treated_sd, control_sd, logs = (each[lines] for each in self._nodes)
        level = self.lines[lines, 2:]
        treated, control = (
            self.arm(0, x[:, None] + level, treated_sd),
            self.arm(1, level, control_sd),
        )
        se = np.sqrt(1 / treated.precision + 1 / control.precision)
        logs = logs + treated.log_evidence + control.log_evidence - np.log(se)
        estimate, se, logs = np.broadcast_arrays(treated.mean - control.mean, se, logs)
        return estimate, se, logs

    @quiet
    def chance(self, target: Target, x: Array, lines: Array) -> Array:
        """The posterior probability; NaN if the posterior is improper."""
        belief, found = self.model.belief, np.full(len(x), np.nan)
        if not (self.proper and self.model.is_informed(self.sizes)):
            return found
        step = _AT_ONCE * (20 if is_closed_form(belief) else 1) // self._nodes[0].shape[1]
        for some in slices(len(x), step):
            self.progress(0)
            estimate, se, logs = self._given_sds(x[some], lines[some])
            after = update(belief, NormalEstimate(estimate.reshape(-1, 1), se.reshape(-1, 1)))
            columns = after.log_evidence, target.chance(after.distribution), se.reshape(-1, 1)
            evidence, chances, _ = (
                each.reshape(se.shape) for each in np.broadcast_arrays(*columns)
            )
            logs = np.nan_to_num(logs + evidence, nan=-np.inf, neginf=-np.inf)
            found[some] = np.nansum(np.exp(logs - log_sum(logs)) * chances, axis=1)
        return found

    @quiet
    def difference(self, x: float) -> Distribution | None:
        """Its posterior, on the first line."""
        if not (self.proper and self.model.is_informed(self.sizes)):
            return None
        [estimates], [errors], [logs] = self._given_sds(np.array([x]), np.zeros(1, int))
        pairs = zip(estimates.tolist(), errors.tolist(), strict=True)
        each = [update(self.model.belief, NormalEstimate(*pair)) for pair in pairs]
        logs = logs + [one.log_evidence for one in each]
        kept = (logs > logs.max() - 25).nonzero()[0]
        parts = tuple(each[index].distribution for index in kept)
        return Mixture(REAL, parts, logs[kept] - log_sum(logs[kept]))


def _condensed(rules: list[tuple[Array, Array]], count: int) -> tuple[Array, Array]:
    """A Gauss rule for each line, as rows."""
    width = max(len(z) for z, _ in rules)
    z, weights = np.zeros((2, len(rules), width))
    for line, (nodes, own) in enumerate(rules):
        z[line] = nodes[-1]
        z[line, : len(nodes)], weights[line, : len(nodes)] = nodes, own
    return condensed(z, weights, count)
