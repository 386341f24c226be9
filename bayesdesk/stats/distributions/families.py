"""The parametric families: beta, gamma, normal, Student's t, their relatives, and improper."""

from dataclasses import fields
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions import kernels
from bayesdesk.stats.distributions.distribution import Continuous, existing
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick, quiet
from bayesdesk.stats.numerics.inverse_cdf import beta_quantile, gamma_quantile, student_quantile
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale

# Past this size, SciPy's log beta and incomplete gamma functions lose digits.
_LARGE_SHAPE = 1e5


@frozen
class Parametric(Continuous):
    """A distribution that is given by a few parameters."""

    def take(self, members: Members) -> Self:
        values = [getattr(self, field.name) for field in fields(self)]
        if not any(isinstance(value, np.ndarray) for value in values):
            return self
        return type(self)(*(pick(value, members) for value in values))


@frozen
class Beta(Parametric):
    """Density ∝ x^(a - 1) (1 - x)^(b - 1)."""

    a: Number
    b: Number
    scale = UNIT
    log_concave = True

    @lazy
    def _peak(self) -> Number:
        return kernels.beta_peak(self.a, self.b)

    @lazy
    def _large(self) -> bool:
        return bool(np.asarray(self.a + self.b).max() > _LARGE_SHAPE)

    def log_kernel(self, z: Array) -> Array:
        return kernels.beta_kernel(self.a, self.b, self._peak, z)

    @lazy
    def log_mass(self) -> Number:
        if not self._large:
            return special.betaln(self.a, self.b) - self._peak
        mass = kernels.gamma_kernel_mass
        return mass(self.a) + mass(self.b) - mass(self.a + self.b)

    def landmarks(self) -> list[Landmark]:
        return [(np.log(self.a / self.b), np.minimum(np.sqrt(1 / self.a + 1 / self.b), 1.2))]

    def cdf(self, x: Array) -> Array:
        return special.betainc(self.a, self.b, np.minimum(np.maximum(x, 0), 1))

    def tails(self, x: Array) -> tuple[Array, Array]:
        x = np.minimum(np.maximum(x, 0), 1)
        # The mirror image is far quicker than betaincc, but 1 - x loses the digits of a tiny x.
        tiny = ((x > 0) & (x < 1e-4)).any()
        a, b = self.a, self.b
        return self.cdf(x), special.betaincc(a, b, x) if tiny else special.betainc(b, a, 1 - x)

    def quantile(self, p: Array) -> Array:
        return beta_quantile(self.a, self.b, p)

    def moments(self) -> tuple[float, float]:
        total = self.a + self.b
        return self.a / total, (self.a * self.b / (total + 1)) ** 0.5 / total


@frozen
class Gamma(Parametric):
    """Density ∝ x^(shape - 1) exp(-rate · x)."""

    shape: Number
    rate: Number
    scale = POSITIVE
    log_concave = True

    def log_kernel(self, z: Array) -> Array:
        return kernels.gamma_kernel(self.shape, z - np.log(self.shape / self.rate))

    @property
    def log_mass(self) -> Number:
        return kernels.gamma_kernel_mass(self.shape)

    def landmarks(self) -> list[Landmark]:
        return [(np.log(self.shape / self.rate), np.minimum(self.shape**-0.5, 1.0))]

    @lazy
    def _large(self) -> bool:
        return bool(np.max(self.shape) > _LARGE_SHAPE)

    def cdf(self, x: Array) -> Array:
        return super().cdf(x) if self._large else self.tails(x)[0]

    def tails(self, x: Array) -> tuple[Array, Array]:
        if self._large:
            return super().tails(x)
        y = self.rate * np.maximum(x, 0)
        return special.gammainc(self.shape, y), special.gammaincc(self.shape, y)

    def quantile(self, p: Array) -> Array:
        if self._large:
            return super().quantile(p)
        return gamma_quantile(self.shape, p) / self.rate

    def moments(self) -> tuple[float, float]:
        return self.shape / self.rate, self.shape**0.5 / self.rate


@frozen
class Normal(Parametric):
    """Normal on the working scale: log-normal on POSITIVE and logit-normal on UNIT."""

    mu: Number
    sigma: Number
    scale: Scale = REAL
    log_concave = True

    def log_kernel(self, z: Array) -> Array:
        return -0.5 * ((z - self.mu) / self.sigma) ** 2

    @property
    def log_mass(self) -> Number:
        return kernels.HALF_LOG_TWO_PI + np.log(self.sigma)

    def landmarks(self) -> list[Landmark]:
        return [(self.mu, self.sigma)]

    def edges(self) -> Array:
        edges = super().edges()
        if self.scale is not UNIT or np.max(self.sigma) < 1.5:
            return edges
        # Moments weigh the density by expit(z), which bends within a few units of 0.
        bend = np.broadcast_to(np.arange(-36.0, 37, 4), (*edges.shape[:-1], 19))
        return np.sort(np.concatenate([edges, bend], axis=-1))

    def cdf(self, x: Array) -> Array:
        return special.ndtr((self.scale.to_z(x) - self.mu) / self.sigma)

    def tails(self, x: Array) -> tuple[Array, Array]:
        score = (self.scale.to_z(x) - self.mu) / self.sigma
        return special.ndtr(score), special.ndtr(-score)

    def quantile(self, p: Array) -> Array:
        return self.scale.to_x(self.mu + self.sigma * special.ndtri(p))

    @quiet
    def moments(self) -> tuple[float | None, float | None]:
        if self.scale is REAL:
            return self.mu, self.sigma
        if self.scale is not POSITIVE:
            return super().moments()
        mean = np.exp(self.mu + self.sigma**2 / 2)
        sd = mean * np.sqrt(np.expm1(self.sigma**2))
        return existing(mean, sd)


@frozen
class StudentT(Parametric):
    """(x - location) / spread has Student's t distribution."""

    df: Number
    location: Number
    spread: Number
    scale = REAL

    def log_kernel(self, z: Array) -> Array:
        return -(self.df + 1) / 2 * np.log1p(((z - self.location) / self.spread) ** 2 / self.df)

    @property
    def log_mass(self) -> Number:
        # spread √(df π) Γ(df/2) / Γ(df/2 + 1/2)
        return np.log(self.spread * np.sqrt(self.df * np.pi) / special.poch(self.df / 2, 0.5))

    def landmarks(self) -> list[Landmark]:
        return [(self.location, self.spread)]

    def cdf(self, x: Array) -> Array:
        return special.stdtr(self.df, (x - self.location) / self.spread)

    def tails(self, x: Array) -> tuple[Array, Array]:
        return self.cdf(x), special.stdtr(self.df, (self.location - x) / self.spread)

    def quantile(self, p: Array) -> Array:
        return self.location + self.spread * student_quantile(self.df, p)

    def moments(self) -> tuple[float | None, float | None]:
        mean = self.location if self.df > 1 else None
        return mean, self.spread * (self.df / (self.df - 2)) ** 0.5 if self.df > 2 else None


@frozen
class LogStudentT(Parametric):
    """(log x - mu) / sigma has Student's t distribution. It has no mean, whatever its df."""

    df: Number
    mu: Number
    sigma: Number
    scale = POSITIVE

    @lazy
    def _of_log(self) -> StudentT:
        return StudentT(self.df, self.mu, self.sigma)

    def log_kernel(self, z: Array) -> Array:
        return self._of_log.log_kernel(z)

    @property
    def log_mass(self) -> Number:
        return self._of_log.log_mass

    def landmarks(self) -> list[Landmark]:
        return self._of_log.landmarks()

    def cdf_z(self, z: Array) -> Array:
        return self._of_log.cdf(z)

    def tails_z(self, z: Array) -> tuple[Array, Array]:
        return self._of_log.tails(z)

    def quantile_z(self, p: Array) -> Array:
        return self._of_log.quantile(p)

    def moments(self) -> tuple[None, None]:
        return None, None


@frozen
class InverseGamma(Parametric):
    """Density ∝ x^(-shape - 1) exp(-spread / x): spread / x is gamma with a rate of 1."""

    shape: Number
    spread: Number
    scale = POSITIVE
    log_concave = True

    def log_kernel(self, z: Array) -> Array:
        return kernels.gamma_kernel(self.shape, np.log(self.spread / self.shape) - z)

    @property
    def log_mass(self) -> Number:
        return kernels.gamma_kernel_mass(self.shape)

    def landmarks(self) -> list[Landmark]:
        return [(np.log(self.spread / self.shape), np.minimum(self.shape**-0.5, 1.0))]

    @quiet
    def tails(self, x: Array) -> tuple[Array, Array]:
        above, below = Gamma(self.shape, self.spread).tails(1 / np.maximum(x, 0))
        return below, above

    def moments(self) -> tuple[float | None, float | None]:
        mean = self.spread / (self.shape - 1) if self.shape > 1 else None
        return mean, mean / (self.shape - 2) ** 0.5 if mean and self.shape > 2 else None


@frozen
class ScaledInverseChi(Parametric):
    """The conjugate distribution of an SD: df · typical² / x² is chi-square on df."""

    df: Number
    typical: Number
    scale = POSITIVE
    log_concave = True

    def log_kernel(self, z: Array) -> Array:
        return kernels.gamma_kernel(self.df / 2, 2 * (np.log(self.typical) - z))

    @property
    def log_mass(self) -> Number:
        return kernels.gamma_kernel_mass(self.df / 2) - np.log(2)

    def landmarks(self) -> list[Landmark]:
        return [(np.log(self.typical), np.minimum((2 * self.df) ** -0.5, 0.5))]


@frozen
class Improper(Parametric):
    """Flat on REAL, or x^(power - 1) on POSITIVE: a prior whose total is infinite."""

    scale: Scale
    power: float = 0.0
    log_concave = True

    @property
    def proper(self) -> bool:
        return False

    def log_kernel(self, z: Array) -> Array:
        return self.power * z

    @property
    def log_mass(self) -> Number:
        return 0.0  # by convention, so that evidence can be compared within one prior

    def landmarks(self) -> list[Landmark]:
        return []
