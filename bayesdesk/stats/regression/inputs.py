"""What a regression is given, and the reasons why it may have no answer."""

from typing import Literal

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.regression.models import Linear, Logistic

# The unknowns that follow the coefficients. With an SD for each group, SD is the controls'.
SD, TREATED_SD, SHRINKAGE = POSITIVES = -3, -2, -1
SDS = slice(SD, SHRINKAGE)

Reason = Literal[
    "too_few",
    "small_group",
    "collinear",
    "separated",
    "perfect_fit",
    "unreliable",
    "unsupported",
    "ruled_out",
]


class NoFit(Exception):
    def __init__(self, reason: Reason, columns: tuple[int, ...] = (), detail: str = "") -> None:
        super().__init__(reason, columns, detail)
        self.reason, self.columns, self.detail = reason, columns, detail


@frozen
class Data:
    x: Array  # a row for each patient or group; column 0 is all ones
    y: Array  # the value, or the number of events
    n: Array | None = None  # the patients in each row; None for a continuous outcome
    treated: int | None = None  # the column that is 1 for those who have an SD of their own

    @lazy
    def model(self) -> Linear | Logistic:
        """It holds all that depends on the data alone, so a change of prior repeats none of it."""
        if self.n is not None:
            return Logistic(self.x, self.y, self.n)
        return Linear(self.x, self.y, None if self.treated is None else self.is_treated(self.x))

    def is_treated(self, rows: Array) -> Array:
        """Whether the SD of each row is the one at TREATED_SD."""
        if self.treated is None:
            return np.zeros(rows.shape[:-1], bool)
        return rows[..., self.treated] != 0

    @lazy
    def patients(self) -> tuple[Array, Array, Array]:
        """An entry for each outcome that occurs in each row: that row, the outcome, how many."""
        if self.n is None:
            return np.arange(len(self.y)), self.y, np.ones(len(self.y))
        counts = np.column_stack([self.n - self.y, self.y])
        rows, outcomes = counts.nonzero()
        return rows, outcomes.astype(float), counts[rows, outcomes]

    def without(self, row: int, outcome: float) -> "Data":
        """The same data, less one patient."""
        this = np.arange(len(self.y)) == row
        if self.n is None:
            return Data(self.x[~this], self.y[~this], None, self.treated)
        return Data(self.x, self.y - outcome * this, self.n - this)


@frozen
class Priors:
    """Independent beliefs. None stands for: coefficient × its spread ~ Normal(0, shrinkage)."""

    coefficients: tuple[Distribution | None, ...]
    sd: Distribution | None = None
    shrinkage: Distribution | None = None
    spreads: Array | None = None
    treated_sd: Distribution | None = None  # exactly when the data have `treated`

    @lazy
    def shrunk(self) -> list[int]:
        return [j for j, prior in enumerate(self.coefficients) if prior is None]

    @lazy
    def slots(self) -> tuple[Distribution | None, ...]:
        """A belief for each unknown: the coefficients, and then the POSITIVES."""
        shrinkage = self.shrinkage if self.shrunk else None
        return (*self.coefficients, self.sd, self.treated_sd, shrinkage)
