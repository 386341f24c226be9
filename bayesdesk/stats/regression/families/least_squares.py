"""The sufficient statistics of a normal linear model."""

import numpy as np

from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.regression.design import DesignMatrix


class LeastSquares:
    """|y − x β|² = squares + |target − root β|², so the rows are needed only once."""

    def __init__(self, design: DesignMatrix, y: Array) -> None:
        self.design, self.root, self.count = design, design.root, len(y)
        mean = y.mean() if len(y) else 0.0
        self.target = design.basis.T @ (y - mean)
        residuals = y - mean - design.basis @ self.target
        self.target[:1] += mean * len(y) ** 0.5
        self.spread = float(np.sqrt(np.mean((y - mean) ** 2))) if len(y) else 0.0
        # A smaller SD than this cannot be told from the rounding of the outcomes.
        self.least_sd = 1e-13 * self.spread + 2e-15 * abs(mean) or 1e-13
        squares = float(residuals @ residuals)
        self.squares = squares if squares > self.count * self.least_sd**2 else 0.0
        self.df = self.count - design.rank

    @property
    def typical_sd(self) -> float:
        """The residual SD; for a perfect fit, the outcomes' own, or else 1."""
        if self.squares and self.df:
            return (self.squares / self.df) ** 0.5
        return self.spread if self.spread > self.least_sd else 1.0

    def log_sd_span(self, log_sd: float) -> tuple[float, float]:
        """How far to search for the log SD: a factor of e⁴⁰ either way, but not into rounding."""
        return max(log_sd - 40, np.log(self.least_sd)), log_sd + 40

    def squares_at(self, beta: Array) -> Number:
        return self.squares + ((self.target - beta @ self.root.T) ** 2).sum(axis=-1)
