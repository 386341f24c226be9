"""The sampling distribution of an arm's count: binomial or Poisson."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood, Poisson
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT, Scale

# Panels on the working scale. These two give tables to 1e-6, as test_counts checks.
# Beyond the last of the even panels: the likelihood of a count of 0 has no lower end.
_TAIL = np.array([1, 2.2, 4, 7, 11, 16, 24, 36, 60, 110, 250, 700])
_PANEL = 2.5  # standard errors
_BLOCK = 16  # counts that share exponentials; any value that cannot overflow gives the same result


class Sampling(ABC):
    """An exponential family: log P(count | size, truth) = log_ways + statistics · natural."""

    scale: ClassVar[Scale]

    @abstractmethod
    def counts(self, size: float) -> Array: ...

    @abstractmethod
    def likelihood(self, count: Number, size: float) -> Likelihood: ...

    @abstractmethod
    def log_ways(self, count: Number, size: Number) -> Number: ...

    @abstractmethod
    def statistics(self, count: Array, size: Number) -> Array:
        """The sufficient statistics, as two columns."""

    @abstractmethod
    def natural(self, z: Array) -> Array:
        """The natural parameters, as two rows, from truths on the working scale."""

    @abstractmethod
    def cuts(self, most: float, size: float) -> Array:
        """Panel edges that resolve the likelihood of every count up to `most`."""

    @abstractmethod
    def shifted(self, truth: float, step: float) -> float:
        """The truth, moved by `step` standard errors of a sample whose size is 1."""

    def log_chances(self, counts: Array, size: float, z: Array) -> Array:
        """log P(count | truth), by [count, truth]."""
        return self.log_ways(counts, size)[:, None] + self.statistics(counts, size) @ self.natural(
            z
        )

    def averaged(self, counts: Array, size: float, z: Array, weights: Array) -> Array:
        """Σ weight × P(count | truth), by [row of weights, count].

        Each further event multiplies the probability by e^z and by a factor free of z. So only
        every 16th count needs its own exponentials, and the rest is a product of matrices.
        """
        block = _BLOCK if len(counts) > _BLOCK else 1  # a long list is consecutive
        z, anchors = np.minimum(z, 36), counts[::block]  # e^(36 × 15) does not overflow
        at_anchors = np.exp(np.maximum(self.log_chances(anchors, size, z), -705)) - np.exp(-705)
        powers = np.exp(np.maximum(np.outer(z, np.arange(block)), -300))
        sums = ((weights[:, None] * at_anchors) @ powers).reshape(len(weights), -1)
        ways = self.log_ways(counts, size)
        return sums[:, : len(counts)] * np.exp(ways - ways[::block].repeat(block)[: len(counts)])

    def log_earlier(self, counts: Array, before: float, after: float) -> Array:
        """log P(count at `before` | count at `after`), by [earlier, later].

        The later count is sufficient, so the truth cancels: this is hypergeometric for patients
        and binomial for exposure.
        """
        later = self.counts(after)
        # The last entry is for a count that would have to fall.
        added = np.append(self.log_ways(later, after - before), -np.inf)
        gaps = np.maximum(later - counts[:, None], -1).astype(int)
        return self.log_ways(counts, before)[:, None] + added[gaps] - self.log_ways(later, after)


@dataclass(frozen=True)
class BinomialSampling(Sampling):
    """Events among a number of patients."""

    scale = UNIT

    def counts(self, size: float) -> Array:
        return np.arange(size + 1.0)

    def likelihood(self, count: Number, size: float) -> Likelihood:
        return Binomial(count, size - count)

    def log_ways(self, count: Number, size: Number) -> Number:
        # C(size, count). Past `size`, gammaln is infinite and there are no ways.
        log_factorial = special.gammaln
        return log_factorial(size + 1) - log_factorial(count + 1) - log_factorial(size - count + 1)

    def statistics(self, count: Array, size: Number) -> Array:
        return np.column_stack([count, size - count])

    def natural(self, z: Array) -> Array:
        z = np.clip(z, -1e7, 1e7)  # so that a truth of 0 times a count of 0 is 0
        return special.log_expit(np.array([z, -z]))

    def cuts(self, most: float, size: float) -> Array:
        # The angle whose sine is √p has a standard error of 1 / 2√n, whatever p is.
        angles = np.linspace(0, np.pi / 2, int(np.pi * size**0.5 / _PANEL) + 8)[1:-1]
        z = 2 * np.log(np.tan(angles))
        return np.concatenate([z[0] - _TAIL, z, z[-1] + _TAIL])

    def shifted(self, truth: float, step: float) -> float:
        return float(np.sin(np.clip(np.arcsin(truth**0.5) + step / 2, 0, np.pi / 2)) ** 2)


@dataclass(frozen=True)
class PoissonSampling(Sampling):
    """Events over an amount of exposure."""

    most: int  # events have no upper limit, so this many are listed
    scale = POSITIVE

    def counts(self, size: float) -> Array:
        return np.arange(self.most + 1.0 if size else 1.0)

    def likelihood(self, count: Number, size: float) -> Likelihood:
        return Poisson(count, size)

    def log_ways(self, count: Number, size: Number) -> Number:
        return special.xlogy(count, size) - special.gammaln(count + 1)

    def statistics(self, count: Array, size: Number) -> Array:
        return np.column_stack([count, size + 0 * count])

    def natural(self, z: Array) -> Array:
        z = np.clip(z, -1e7, 300)
        return np.array([z, -np.exp(z)])

    @quiet
    def cuts(self, most: float, size: float) -> Array:
        # The square root of a count has a standard error of 1/2.
        z = np.log(np.arange(0.7, most**0.5 + 8, _PANEL / 3) ** 2 / size)
        return np.concatenate([z[0] - _TAIL, z, z[-1] + _TAIL[:3]])

    def shifted(self, truth: float, step: float) -> float:
        return max(truth**0.5 + step / 2, 0) ** 2
