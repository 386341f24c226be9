"""How much data a prior is worth, by the method of moments.

A prior is worth as much as the conjugate prior that has the same mean and SD.
"""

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
