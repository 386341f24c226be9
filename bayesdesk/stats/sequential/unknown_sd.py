"""Posteriors for many results at once when the SD is unknown. Each blends those for known SDs."""

from collections.abc import Callable

import numpy as np

from bayesdesk.progress import Progress
from bayesdesk.stats.distributions.averaging import log_density
from bayesdesk.stats.distributions.distribution import (
    Distribution,
    Points,
    Simple,
    point,
)
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.outlines import outline
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.models.normal.sd_likelihood import Scatter
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.sequential.panels import condensed, panels
from bayesdesk.stats.sequential.rules import Target

# The panels for the log SD, in spreads from its centre. They reach far upwards, because a mean
# that conflicts with its prior is partly put down to a large SD.
_CUTS = np.array([-40, -16, -7, -3.5, -1, 1, 3.5, 7, 12, 20, 36, 72])
_LOG_LIMIT = 100.0
_NEGLIGIBLE = -25.0  # the log of a weight
_FEW_NODES = 16
_AT_ONCE = 2000  # posteriors that need an integral each


def is_closed_form(belief: Distribution) -> bool:
    """Whether this belief about a mean is updated without an integral, if the SD is known."""
    parts = (leaf.distribution for leaf in belief.leaves())
    return all(isinstance(x, Normal | Improper | Points) and x.scale is REAL for x in parts)


def log_sd_nodes(belief: Distribution) -> tuple[Array, Array]:
    """Nodes for the log SD, and the log of each one's weight."""
    rules = [(weight, *_log_sd_rule(part)) for weight, part, _ in belief.leaves()]
    return np.hstack([z for _, z, _ in rules]), np.hstack([w + logs for w, _, logs in rules])


def _log_sd_rule(belief: Simple) -> tuple[Array, Array]:
    if isinstance(belief, Points):
        return np.maximum(POSITIVE.to_z(belief.values), -_LOG_LIMIT), belief.log_weights
    found = outline(belief, POSITIVE)
    assert found is not None
    limits = np.clip(POSITIVE.to_z(np.array(belief.limits)), -_LOG_LIMIT, _LOG_LIMIT)
    z, weights = panels(np.unique(np.clip(found[0] + found[1] * _CUTS, *limits)))
    logs = np.log(weights) + log_density(belief, POSITIVE, z)
    kept = (logs > _NEGLIGIBLE) | (z > found[0])
    return z[kept], logs[kept]


class Blends:
    """The posteriors at one size of a trial, for any estimate x on each of several lines.

    A line is an observed SD. Given the true SD σ, x has the variance σ² × `variance`.
    """

    @quiet
    def __init__(
        self,
        belief: Distribution,
        sd_belief: Distribution,
        df: float,
        variance: float,
        observed: Array,
        progress: Progress,
    ) -> None:
        self.belief, self.df, self.variance = belief, df, variance
        self.observed, self.progress = observed, progress
        sds = [
            update(sd_belief, Scatter(df, df * s * s)).distribution if df else sd_belief
            for s in observed.tolist()
        ]
        rules = [log_sd_nodes(each) for each in sds if each.proper]
        # Values that are all the same may leave the SD no chance of being more than 0.
        self.proper = sum(len(z) > 0 for z, _ in rules) == len(sds)
        rules = rules if self.proper else []
        shape = len(observed), max((len(z) for z, _ in rules), default=1)
        self.z, self.logs = np.zeros(shape), np.full(shape, -np.inf)
        for line, (z, logs) in enumerate(rules):
            self.z[line] = z[-1]
            self.z[line, : len(z)], self.logs[line, : len(z)] = z, logs - log_sum(logs)
        self._flat = isinstance(belief, Improper) and belief.scale is REAL
        if self._flat:  # no estimate conflicts with it
            needed = (self.logs > _NEGLIGIBLE).any(axis=0)
            self.z, self.logs = self.z[:, needed], self.logs[:, needed]
        elif self.proper and not is_closed_form(belief):
            self.z, weights = condensed(self.z, np.exp(self.logs), _FEW_NODES)
            self.logs = np.log(weights)

    def or_known(self, sd: float) -> "Blends":
        """For prediction: until the data can say anything about the SD, this one stands in."""
        if self.proper:
            return self
        shape = self.df, self.variance, self.observed
        return Blends(self.belief, point(POSITIVE, sd), *shape, self.progress)

    @property
    def typical_sds(self) -> Array:
        return np.exp((np.exp(self.logs) * self.z).sum(axis=1)) if self.proper else self.observed

    def given_sd(self, x: Array, z: Array, read: Callable[[Updated, slice], list[Array]]) -> Array:
        """What `read` finds in the posteriors for these estimates and log SDs, piece by piece."""
        step, found = _AT_ONCE * (50 if is_closed_form(self.belief) else 1), []
        for start in range(0, len(x), step):
            self.progress(0)
            piece = slice(start, start + step)
            data = NormalEstimate(x[piece, None], np.exp(z[piece, None]) * self.variance**0.5)
            known = self.variance < np.inf
            posterior = update(self.belief, data) if known else Updated(self.belief, float)
            found.append(np.hstack(np.broadcast_arrays(*read(posterior, piece), x[piece, None])))
        return np.vstack(found).T[:-1]

    def _weights(self, log_evidence: Array, lines: Array) -> Array:
        """The SD's posterior: that after the scatter, times the estimate's density at each SD."""
        logs = self.logs[lines] + log_evidence.reshape(len(lines), -1) - self.z[lines]
        logs = np.nan_to_num(logs, nan=-np.inf, neginf=-np.inf)
        return np.exp(logs - log_sum(logs))

    @quiet
    def log_sds(self, x: Array, lines: Array, count: int) -> tuple[Array, Array]:
        """For each estimate, so many nodes for the log SD's posterior, and their weights."""
        if self._flat or self.variance == np.inf:
            z, weights = condensed(self.z, np.exp(self.logs), count)
            return z[lines], weights[lines]
        z = self.z[lines]
        [logs] = self.given_sd(x.repeat(z.shape[1]), z.ravel(), lambda u, _: [u.log_evidence])
        return condensed(z, np.nan_to_num(self._weights(logs, lines)), count)

    @quiet
    def chance(self, target: Target, x: Array, lines: Array) -> Array:
        """The posterior probability; NaN if the posterior is improper."""
        if not self.proper:
            return np.full(len(x), np.nan)
        z = self.z[lines]
        logs, chances = self.given_sd(
            x.repeat(z.shape[1]),
            z.ravel(),
            lambda found, _: [found.log_evidence, target.chance(found.distribution)],
        )
        return np.nansum(self._weights(logs, lines) * chances.reshape(z.shape), axis=1)
