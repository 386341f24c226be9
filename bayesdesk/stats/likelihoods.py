"""What data say about one parameter."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from bayesdesk.lazy import lazy
from bayesdesk.stats import kernels
from bayesdesk.stats.arrays import Array, Members, Number, pick, quiet
from bayesdesk.stats.distribution import Continuous
from bayesdesk.stats.families import Beta
from bayesdesk.stats.quadrature import Landmark
from bayesdesk.stats.scales import UNIT, Scale


class Likelihood(ABC):
    """Like a distribution, it may be a stack: the data up to each step of a timeline."""

    scale: Scale
    log_concave = True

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


@dataclass(frozen=True, eq=False)
class Binomial(Likelihood):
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
