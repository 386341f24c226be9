"""The prior, as the fit to no rows."""

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.normal_mixture import normal_mixture
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.regression.checks.tail_indices import prior_tail_indices
from bayesdesk.stats.regression.fit import Draws, Method, RegressionFit
from bayesdesk.stats.regression.model import RegressionModel
from bayesdesk.stats.regression.parts import PriorComponent
from bayesdesk.stats.regression.rule import rule_for
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit

_DRAWS = 16_384  # as for importance sampling
_SCORES = np.linspace(-5.5, 5.5, 441)


class PriorFit(SampledFit):
    method = Method("exact")
    log_evidence = 0.0

    def __init__(self, model: RegressionModel) -> None:
        RegressionFit.__init__(self, model)

    @lazy
    def draws(self) -> Draws:
        """Draws from the prior, for sums of coefficients that are not normal, and for bands."""
        uniform = uniform_points(_DRAWS, len(self.model.parts))
        drawn = [_drawn(parts, u) for parts, u in zip(self.model.parts, uniform.T, strict=True)]
        states, choices = (np.array(each).T for each in zip(*drawn, strict=True))
        states[:, self.model.shrunk] *= (
            np.exp(states[:, [self.model.shrinkage]]) / self.model.spreads
        )
        return Draws(states, choices, np.full(_DRAWS, 1 / _DRAWS), self.method, 0.0)

    @lazy
    def _powers(self) -> Array:
        return prior_tail_indices(self.model)

    def _marginal(self, slot: int) -> Distribution:
        return self.model.beliefs[slot] or super()._marginal(slot)

    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        mean = variance = 0.0
        for j in row.nonzero()[0].tolist():
            prior = self.model.beliefs[j]
            if isinstance(prior, Normal) and prior.scale is REAL:
                mean, variance = mean + row[j] * prior.mu, variance + (row[j] * prior.sigma) ** 2
            elif prior is not None:
                return super().combination(row, scale)
        shrunk = ((row[self.model.shrunk] / self.model.spreads) ** 2).sum()
        if variance and not shrunk:
            return Normal(float(mean), float(variance**0.5), scale)
        z, weights, depths = self._shrinkages
        spreads = np.sqrt(variance + shrunk * np.exp(2 * z))
        return normal_mixture(weights, np.full(len(z), mean), spreads, scale, depths)

    @lazy
    @quiet
    def _shrinkages(self) -> tuple[Array, Array, Array]:
        parts = self.model.parts[self.model.shrinkage]
        guess = float(
            np.clip(max(p.outline[0] if p.outline else p.limits[0] for p in parts), -100, 100)
        )
        rule = rule_for(parts, lambda z, _: 0 * z, guess, (guess - 20, guess + 40), 32.0)
        logs = rule.log_weights
        return rule.z, np.exp(logs - log_sum(logs)), logs.max() - logs

    def _part_weights(self, slot: int) -> Array:
        return np.exp([part.log_weight for part in self.model.parts[slot]])


def _drawn(parts: list[PriorComponent], uniform: Array) -> tuple[Array, Array]:
    """Values and choices of part. A shrunk coefficient is left as a standard normal score."""
    ends = np.cumsum([0, *np.exp([part.log_weight for part in parts])])
    choices = ends[1:-1].searchsorted(uniform)
    within = (uniform - ends[choices]) / np.diff(ends)[choices]
    values = special.ndtri(np.clip(within, 1e-9, 1 - 1e-9))
    for index in np.unique(choices).tolist():
        part, chosen = parts[index], choices == index
        if part.value is not None:
            values[chosen] = max(part.value, -200) if part.scale is not REAL else part.value
        elif part.curve is not None:  # a table of quantiles is much quicker than each by itself
            table = part.scale.to_z(part.curve.quantile(special.ndtr(_SCORES)))
            table = table if part.scale is REAL else np.clip(table, -200, 200)
            values[chosen] = np.interp(values[chosen], _SCORES, table)
    return values, choices.astype(np.int16)
