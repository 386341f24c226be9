"""The non-conjugate posterior, prior × likelihoods between limits, normalised by quadrature."""

from dataclasses import replace
from typing import Self

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.numerics.arrays import Array, Members
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, Scale


@frozen
class Product(Continuous):
    """A prior times likelihoods. With none, it is a truncated prior.

    `scale` is the narrowest of its factors' scales; the others are read through x.
    """

    prior: Continuous
    likelihoods: tuple[Likelihood, ...]
    scale: Scale
    lower: float
    upper: float

    @classmethod
    def of(cls, prior: Continuous) -> "Product":
        return prior if isinstance(prior, Product) else cls(prior, (), prior.scale, *prior.limits)

    @classmethod
    def on_scale(cls, curve: Continuous, scale: Scale) -> Continuous:
        """The same distribution, worked on a scale that covers its range."""
        return curve if curve.scale is scale else replace(cls.of(curve), scale=scale)

    @property
    def limits(self) -> tuple[float, float]:
        return self.lower, self.upper

    @property
    def proper(self) -> bool:
        return self.prior.proper or bool(np.all(self.log_mass < np.inf))

    @property
    def log_concave(self) -> bool:  # type: ignore[override]
        return all(factor.log_concave and factor.scale is self.scale for factor in self._factors)

    @property
    def noise(self) -> float:  # type: ignore[override]
        return sum(likelihood.noise for likelihood in self.likelihoods)

    @property
    def _factors(self) -> list[Continuous | Likelihood]:
        return [self.prior, *self.likelihoods]

    def take(self, members: Members) -> Self:
        likelihoods = tuple(likelihood.take(members) for likelihood in self.likelihoods)
        return type(self)(self.prior.take(members), likelihoods, self.scale, *self.limits)

    def log_kernel(self, z: Array) -> Array:
        prior_z = self.scale.convert(z, self.prior.scale)
        logs = self.prior.log_kernel(prior_z)
        if self.prior.scale is not self.scale:
            logs = logs + (self.scale.log_slope(z) - self.prior.scale.log_slope(prior_z))
        for likelihood in self.likelihoods:
            logs = logs + likelihood.log_kernel(self.scale.convert(z, likelihood.scale))
        return logs

    def landmarks(self) -> list[Landmark]:
        marks = [
            mark if factor.scale is self.scale else self._carry_over(mark, factor.scale)
            for factor in self._factors
            for mark in factor.landmarks()
        ]
        if not marks:  # a flat prior between limits
            lower, upper = self.z_limits
            return [(0.0, (upper - lower) / 4 if 0 < upper - lower < np.inf else 1.0)]
        if len(marks) == 1:
            return marks
        # The compromise that normal factors would reach: precisions add.
        precision = sum(spread**-2.0 for _, spread in marks)
        centre = sum(centre * spread**-2.0 for centre, spread in marks) / precision
        return [(centre, precision**-0.5), *([] if self.log_concave else marks)]

    def _carry_over(self, mark: Landmark, scale: Scale) -> Landmark:
        """A landmark on a wider scale, as one on this scale."""
        centre, spread = mark
        x, width = scale.to_x(centre), spread * np.exp(scale.log_slope(centre))
        margin = np.minimum(width, (self.scale.upper - self.scale.lower) / 2)
        z = self.scale.to_z(np.clip(x, self.scale.lower + margin, self.scale.upper - margin))
        width = width * np.exp(-self.scale.log_slope(z))
        return z, width if self.scale is REAL else np.minimum(width, 1.0)
