"""Likelihoods of one parameter (binomial, Poisson, normal), and their conjugate updates."""

from abc import abstractmethod
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions import kernels
from bayesdesk.stats.distributions.distribution import Continuous
from bayesdesk.stats.distributions.families import Beta, Gamma, Improper, Normal
from bayesdesk.stats.numerics.arrays import Array, Members, Number, pick, quiet
from bayesdesk.stats.numerics.quadrature import Landmark
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT, Scale


class Likelihood:
    """Like a distribution, it may be a stack: the data up to each step of a timeline."""

    scale: Scale
    log_concave = True
    # A constant that the evidence needs, but that would cost `log_kernel` its digits.
    log_factor = 0.0
    noise = 0.0  # ripples in `log_kernel` that could pass for a mode

    @abstractmethod
    def log_kernel(self, z: Array) -> Array:
        """Log likelihood, up to a constant that does not depend on the prior."""

    @abstractmethod
    def landmarks(self) -> list[Landmark]: ...

    @abstractmethod
    def take(self, members: Members) -> Self: ...

    @abstractmethod
    def normalised(self) -> Continuous:
        """The likelihood scaled to an area of 1."""

    @property
    def log_constant(self) -> Number:
        """What `log_kernel` lacks of the data's full log probability. Prediction needs it."""
        raise NotImplementedError

    def conjugate(self, prior: Continuous) -> Continuous | None:
        """The posterior in closed form, where there is one."""
        return None

    @quiet
    def log_at(self, x: Array) -> Array:
        """The log kernel at values of the parameter, which may be the very ends of its range."""
        logs = self.log_kernel(np.clip(self.scale.to_z(x), -1e200, 1e200))
        return np.where(logs > -1e150, logs, -np.inf)


@frozen
class Binomial(Likelihood):
    """p^events · (1 - p)^non_events."""

    events: Number
    non_events: Number
    scale = UNIT

    @lazy
    def _peak(self) -> Number:
        return kernels.beta_peak(self.events, self.non_events)

    def log_kernel(self, z: Array) -> Array:
        return kernels.beta_kernel(self.events, self.non_events, self._peak, z)

    def landmarks(self) -> list[Landmark]:
        k, m = self.events + 0.5, self.non_events + 0.5
        return [(np.log(k / m), np.sqrt(1 / k + 1 / m))]

    def take(self, members: Members) -> Self:
        return type(self)(pick(self.events, members), pick(self.non_events, members))

    @property
    def log_constant(self) -> Number:
        # C(k + m, k) = 1 / ((k + m + 1) B(k + 1, m + 1))
        k, m = self.events, self.non_events
        return self._peak - np.log(k + m + 1) - special.betaln(k + 1, m + 1)

    def conjugate(self, prior: Continuous) -> Beta | None:
        if isinstance(prior, Beta):
            return Beta(prior.a + self.events, prior.b + self.non_events)
        return None

    def normalised(self) -> Beta:
        return Beta(self.events + 1, self.non_events + 1)


@frozen
class Poisson(Likelihood):
    """rate^events · exp(-rate · exposure)."""

    events: Number
    exposure: Number
    scale = POSITIVE

    @quiet
    def log_kernel(self, z: Array) -> Array:
        log_expected = z + np.log(self.exposure)
        from_peak = kernels.gamma_kernel(self.events, log_expected - np.log(self.events))
        return np.where(self.events > 0, from_peak, -np.exp(log_expected))

    def landmarks(self) -> list[Landmark]:
        k = self.events + 0.5
        return [(np.log(k / np.where(self.exposure > 0, self.exposure, 1.0)), k**-0.5)]

    def take(self, members: Members) -> Self:
        return type(self)(pick(self.events, members), pick(self.exposure, members))

    @property
    @quiet
    def log_constant(self) -> Number:
        # The probability at the peak, k^k exp(-k) / k!
        k = np.asarray(self.events, dtype=float)
        return np.where(k > 0, -kernels.gamma_kernel_mass(k) - np.log(k), 0.0)[()]

    def conjugate(self, prior: Continuous) -> Gamma | None:
        if isinstance(prior, Gamma):
            return Gamma(prior.shape + self.events, prior.rate + self.exposure)
        if isinstance(prior, Improper) and prior.scale is POSITIVE:
            shape = prior.power + self.events
            if np.all((shape > 0) & (self.exposure > 0)):
                return Gamma(shape, self.exposure)
        return None

    def normalised(self) -> Gamma:
        return Gamma(self.events + 1, self.exposure)


@frozen
class NormalEstimate(Likelihood):
    """An estimate with a normal error, both on the working scale: logarithms, for a ratio."""

    estimate: Number
    se: Number
    scale: Scale = REAL

    def log_kernel(self, z: Array) -> Array:
        return -0.5 * ((z - self.estimate) / self.se) ** 2

    def landmarks(self) -> list[Landmark]:
        return [(self.estimate, self.se)]

    def take(self, members: Members) -> Self:
        return type(self)(pick(self.estimate, members), pick(self.se, members), self.scale)

    @property
    def log_constant(self) -> Number:
        return -kernels.HALF_LOG_TWO_PI - np.log(self.se)

    def conjugate(self, prior: Continuous) -> Normal | None:
        if prior.scale is not self.scale:
            return None
        if isinstance(prior, Improper):
            return Normal(self.estimate + prior.power * self.se**2, self.se, self.scale)
        if not isinstance(prior, Normal):
            return None
        # Precisions add. Starting from the surer side keeps the digits of a narrow posterior.
        total, gap = prior.sigma**2 + self.se**2, self.estimate - prior.mu
        from_prior = prior.mu + gap * prior.sigma**2 / total
        from_data = self.estimate - gap * self.se**2 / total
        mu = np.where(prior.sigma < self.se, from_prior, from_data)[()]
        return Normal(mu, prior.sigma * self.se / np.sqrt(total), self.scale)

    def normalised(self) -> Normal:
        """The area is taken on the working scale, where a ratio is drawn."""
        return Normal(self.estimate, self.se, self.scale)
