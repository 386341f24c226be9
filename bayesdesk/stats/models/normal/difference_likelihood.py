"""The marginal likelihood of a difference in means, from its posterior under a flat prior.

With a prior density of 1, L(θ) is exactly that posterior's density times its evidence. Taking it
from there keeps the closed forms: a normal with a known SD, and Student's t with a shared one.
"""

from dataclasses import field

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.computed import ComputedLikelihood
from bayesdesk.stats.distributions.convolution import as_likelihood
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.rescaling import change_of_variable
from bayesdesk.stats.numerics.scales import REAL, Scale


@frozen
class _FlatPosterior(ComputedLikelihood):
    density: Distribution = field(kw_only=True)

    def conjugate(self, prior: Continuous) -> Continuous | None:
        density = self.density
        if isinstance(density, Normal):
            return NormalEstimate(density.mu, density.sigma, self.scale).conjugate(prior)
        is_flat = isinstance(prior, Improper) and prior.scale is self.scale and not prior.power
        return density if is_flat and isinstance(density, Continuous) else None


def from_flat_posterior(
    density: Distribution | None, log_evidence: float, scale: Scale
) -> ComputedLikelihood | None:
    """`density` must be right in its far tails too. With a POSITIVE scale, it is of a log ratio."""
    if density is None or not np.isfinite(log_evidence):
        return None
    curve = as_likelihood(density)
    own = density if scale is REAL else change_of_variable(density, REAL, scale)
    return _FlatPosterior(scale, curve.log_f, curve.marks, log_factor=log_evidence, density=own)
