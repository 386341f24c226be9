"""Likelihoods and densities with no formula, each value of which costs an integral."""

from collections.abc import Callable
from dataclasses import field
from typing import Any, Self

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.numerics.arrays import Array, Members, quiet
from bayesdesk.stats.numerics.interpolation import TOLERANCE, LazyInterpolant
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import REAL, Scale

# A likelihood is taken as 0 beyond these, where squares or exponentials would overflow.
_FARTHEST, _FARTHEST_LOG = 1e100, 1e4
_EPSILON = np.finfo(float).eps


@frozen
class ComputedLikelihood(Likelihood):
    """A likelihood without a formula: what is left when other unknowns are integrated out."""

    scale: Scale
    log_f: Callable[[Array], Array]
    marks: list[Landmark]
    log_factor: float = field(default=0.0, kw_only=True)
    noise: float = field(default=0.0, kw_only=True)
    log_concave = False

    @classmethod
    def interpolating(
        cls, scale: Scale, exact: Callable[[Array], Array], marks: list[Landmark], **more: Any
    ) -> Self:
        """The likelihood that is interpolated from `exact`, which takes and gives a column."""
        smooth, reach = LazyInterpolant(exact, marks), _FARTHEST if scale is REAL else _FARTHEST_LOG

        def log_f(z: Array) -> Array:
            inside = np.abs(z) < reach
            return np.where(inside, smooth(np.where(inside, z, marks[0][0])), -np.inf)

        return cls(scale, log_f, marks, **more)

    @quiet
    def log_kernel(self, z: Array) -> Array:
        return self.log_f(z)

    def landmarks(self) -> list[Landmark]:
        return self.marks

    def take(self, members: Members) -> Self:
        return self

    def normalised(self) -> "ComputedDensity":
        """The area is taken on the working scale."""
        return ComputedDensity(self.scale, self.log_f, self.marks)


@frozen
class ComputedDensity(Continuous):
    """A distribution whose log kernel is computed, and so has a little noise."""

    scale: Scale
    log_f: Callable[[Array], Array]
    marks: list[Landmark]
    lower: float = -np.inf
    upper: float = np.inf

    @lazy
    def noise(self) -> float:
        return 2 * TOLERANCE + 30 * _EPSILON * abs(self.log_mass)

    @property
    def limits(self) -> tuple[float, float]:
        return max(self.lower, self.scale.lower), min(self.upper, self.scale.upper)

    @quiet
    def log_kernel(self, z: Array) -> Array:
        return self.log_f(z)

    def landmarks(self) -> list[Landmark]:
        return self.marks
