"""The chance that a further estimate lands between two limits, under any belief."""

from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Normal
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import Scale


@quiet
def log_between(low: Number, high: Number) -> Number:
    """log P(low < Z < high) for a standard normal Z, with its digits in either tail."""
    mirror = low > -high
    low, high = np.where(mirror, -high, low), np.where(mirror, -low, high)
    top = special.log_ndtr(high)
    return top + np.log(-np.expm1(np.fmin(special.log_ndtr(low) - top, 0)))


@frozen
class LandsBetween(Likelihood):
    """The news that a further estimate fell between two limits. Its evidence is its chance."""

    low: Number
    high: Number
    se: Number
    scale: Scale

    def log_kernel(self, z: Array) -> Array:
        return log_between((self.low - z) / self.se, (self.high - z) / self.se)

    def landmarks(self) -> list[Landmark]:
        return [(end, self.se) for end in (self.low, self.high) if np.isfinite(end).all()]

    def take(self, members: Members) -> Self:
        low, high, se = (pick(each, members) for each in (self.low, self.high, self.se))
        return type(self)(low, high, se, self.scale)

    def normalised(self) -> Continuous:
        raise NotImplementedError

    def chance(self, belief: Distribution) -> Number:
        if isinstance(belief, Normal) and belief.scale is self.scale:
            sd = np.hypot(belief.sigma, self.se)
            return np.exp(log_between((self.low - belief.mu) / sd, (self.high - belief.mu) / sd))
        if isinstance(belief, Mixture):
            weights = np.moveaxis(belief.weights[..., None], -2, 0)
            return sum(w * self.chance(c) for w, c in zip(weights, belief.components, strict=True))
        return np.minimum(np.exp(update(belief, self).log_evidence), 1)
