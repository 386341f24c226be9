"""With no rows, the fit is the prior."""

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.qmc import uniform_points
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.regression.blend import blend_of
from bayesdesk.stats.regression.checks.tail_indices import prior_powers
from bayesdesk.stats.regression.fit import Fit, Method
from bayesdesk.stats.regression.inputs import SHRINKAGE, Data, Priors
from bayesdesk.stats.regression.parts import Part
from bayesdesk.stats.regression.rule import rule_for
from bayesdesk.stats.regression.sampling.sampled_fit import SampledFit
from bayesdesk.stats.regression.sampling.target import Draws
from bayesdesk.stats.regression.shrinkage import spreads_of

_DRAWS = 16_384
_SCORES = np.linspace(-5.5, 5.5, 441)


class PriorFit(SampledFit):
    method = Method("exact")
    log_evidence = 0.0

    def __init__(self, data: Data, priors: Priors) -> None:
        Fit.__init__(self, data, priors)

    @lazy
    def draws(self) -> Draws:
        """Needed only for sums of coefficients that are not normal, and for bands."""
        uniform = uniform_points(_DRAWS, len(self.parts))
        drawn = [_drawn(parts, u) for parts, u in zip(self.parts, uniform.T, strict=True)]
        states, choices = (np.array(each).T for each in zip(*drawn, strict=True))
        states[:, self.priors.shrunk] *= np.exp(states[:, SHRINKAGE:]) / spreads_of(self.priors)
        return Draws(states, choices, np.full(_DRAWS, 1 / _DRAWS), self.method, 0.0)

    @lazy
    def _powers(self) -> Array:
        return prior_powers(self.priors)

    def coefficient(self, j: int) -> Distribution:
        return self.priors.coefficients[j] or super().coefficient(j)

    def combination(self, row: Array, scale: Scale = REAL) -> Distribution:
        mean = variance = 0.0
        for j in row.nonzero()[0].tolist():
            prior = self.priors.coefficients[j]
            if isinstance(prior, Normal) and prior.scale is REAL:
                mean, variance = mean + row[j] * prior.mu, variance + (row[j] * prior.sigma) ** 2
            elif prior is not None:
                return super().combination(row, scale)
        shrunk = ((row[self.priors.shrunk] / spreads_of(self.priors)) ** 2).sum()
        if variance and not shrunk:
            return Normal(float(mean), float(variance**0.5), scale)
        z, weights, depths = self._shrinkages
        spreads = np.sqrt(variance + shrunk * np.exp(2 * z))
        return blend_of(weights, np.full(len(z), mean), spreads, scale, depths)

    @lazy
    @quiet
    def _shrinkages(self) -> tuple[Array, Array, Array]:
        parts = self.parts[SHRINKAGE]
        guess = float(
            np.clip(max(p.outline[0] if p.outline else p.limits[0] for p in parts), -100, 100)
        )
        rule = rule_for(parts, lambda z, _: 0 * z, guess, (guess - 20, guess + 40), 32.0)
        logs = rule.log_weights
        return rule.z, np.exp(logs - log_sum(logs)), logs.max() - logs

    def _positive(self, slot: int) -> Distribution:
        prior = self.priors.slots[slot]
        assert prior is not None
        return prior

    def _part_weights(self, slot: int) -> Array:
        return np.exp([part.log_weight for part in self.parts[slot]])


def _drawn(parts: list[Part], uniform: Array) -> tuple[Array, Array]:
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
