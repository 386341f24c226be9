"""How much data a prior is worth, by the method of moments.

A prior is worth as much as the conjugate prior that has the same mean and SD.
"""

from dataclasses import dataclass
from typing import Protocol


class Yardstick(Protocol):
    def worth(self, mean: float, sd: float) -> float: ...

    def sd(self, mean: float, worth: float) -> float: ...


class BinomialYardstick:
    """Beta(a, b) is worth a + b patients, and its variance is mean (1 - mean) / (a + b + 1)."""

    def worth(self, mean: float, sd: float) -> float:
        return max(mean * (1 - mean) / sd**2 - 1, 0.0)

    def sd(self, mean: float, worth: float) -> float:
        return (mean * (1 - mean) / (worth + 1)) ** 0.5


class PoissonYardstick:
    """Gamma(shape, rate) is worth `rate` of exposure, and its variance is mean / rate."""

    def worth(self, mean: float, sd: float) -> float:
        return mean / sd**2

    def sd(self, mean: float, worth: float) -> float:
        return (mean / worth) ** 0.5


@dataclass(frozen=True)
class NormalYardstick:
    """The mean of n patients has variance known_sd² / n."""

    known_sd: float

    def worth(self, mean: float, sd: float) -> float:
        return (self.known_sd / sd) ** 2

    def sd(self, mean: float, worth: float) -> float:
        return self.known_sd / worth**0.5
