"""Changes of variable between the scales of a quantity, and a robust centre and spread."""

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale

_ONE_SD = special.ndtr(np.array([-1.0, 0.0, 1.0]))


def natural_scale(scale: Scale) -> Scale:
    """The scale on which a normal curve suits a quantity: log odds, logs, or its own."""
    return scale if scale in (UNIT, POSITIVE) else REAL


def centre_and_spread(distribution: Distribution, scale: Scale) -> tuple[float, float]:
    """The mean and SD of the normal curve on `scale` with the same median and middle 68%.

    Unlike moments, these always exist.
    """
    low, middle, high = np.clip(scale.to_z(distribution.quantile(_ONE_SD)), -1e150, 1e150).tolist()
    return middle, (high - low) / 2


@frozen
class _Rescaled(Continuous):
    """The same z, read as a value on another scale: log odds on REAL, and odds on POSITIVE."""

    inner: Continuous
    scale: Scale

    @property
    def limits(self) -> tuple[float, float]:
        lower, upper = self.scale.to_x(np.array(self.inner.z_limits))
        return lower, upper

    @property
    def proper(self) -> bool:
        return self.inner.proper

    @property
    def noise(self) -> float:  # type: ignore[override]
        return self.inner.noise

    @property
    def log_mass(self) -> Number:
        return self.inner.log_mass

    def log_kernel(self, z: Array) -> Array:
        return self.inner.log_kernel(z)

    def landmarks(self) -> list[Landmark]:
        return self.inner.landmarks()

    def edges(self) -> Array:
        return self.inner.edges()

    def split(self) -> tuple[None, Continuous, float]:
        body = self.inner.split()[1]
        return None, self if body is self.inner else _Rescaled(body, self.scale), 1.0


@quiet
def change_of_variable(distribution: Distribution, own: Scale, other: Scale) -> Distribution:
    """The distribution of other.to_x(own.to_z(X))."""
    if isinstance(distribution, Mixture):
        parts = tuple(change_of_variable(each, own, other) for each in distribution.components)
        return Mixture(other, parts, distribution.log_weights)
    if isinstance(distribution, Points):
        z = np.clip(own.to_z(distribution.values), -40, 40)  # 0% and 100% have no log odds
        return Points(other, other.to_x(z), distribution.log_weights)
    if isinstance(distribution, Normal) and distribution.scale is own:
        return Normal(distribution.mu, distribution.sigma, other)
    if isinstance(distribution, Improper) and not distribution.power:
        return Improper(other)
    assert isinstance(distribution, Continuous)
    return _Rescaled(Product.on_scale(distribution, own), other)
