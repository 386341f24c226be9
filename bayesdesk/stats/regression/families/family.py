"""What the fitting methods need of an outcome family."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol, Self

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale
from bayesdesk.stats.regression.design import DesignMatrix
from bayesdesk.stats.regression.families.least_squares import LeastSquares
from bayesdesk.stats.regression.families.separation import Separation


class Block(NamedTuple):
    """Parameters that a family adds to the coefficients. Each has a prior under its name.

    REAL ones, such as cut points, are fitted as the coefficients are: they follow them in β, and
    have columns in the design. POSITIVE ones are residual SDs, one for each of its `groups`.
    """

    parameters: tuple[str, ...]
    scale: Scale


class OutcomeFamily(ABC):
    """The likelihood of one table of outcomes.

    It keeps all that depends on the data alone, so a change of prior repeats none of it. `beta` and
    `log_sds` have a row for each point at which the likelihood is wanted.
    """

    x: Array  # a row for each patient or group, and a column for each coefficient
    n: Array  # the patients in each row

    @property
    def blocks(self) -> dict[str, Block]:
        return {}

    @property
    def own_priors(self) -> dict[str, Distribution]:
        """For those of its parameters that are nuisances, and that no belief is stated about."""
        return {}

    def parameters_on(self, scale: Scale) -> list[str]:
        chosen = (block for block in self.blocks.values() if block.scale is scale)
        return [name for block in chosen for name in block.parameters]

    @property
    def parameters(self) -> list[str]:
        """The names in all its blocks, in the order in which they follow the coefficients."""
        return self.parameters_on(REAL) + self.parameters_on(POSITIVE)

    @lazy
    def design(self) -> DesignMatrix:
        """The design matrix, with a column for each entry of β."""
        return DesignMatrix(self.x)

    @lazy
    def groups(self) -> list[LeastSquares]:
        """For each residual SD, the rows that have it."""
        return []

    @lazy
    def pooled(self) -> LeastSquares | None:
        """All those rows together."""
        return None

    @lazy
    def separation(self) -> Separation | None:
        """The test for separation, if the likelihood can keep rising as β grows without end."""
        return None

    def without_separated(self) -> "OutcomeFamily | None":
        """The rows that still inform maximum likelihood under separation, if that is known."""
        return None

    @lazy
    def log_constant(self) -> float:
        """What `log_likelihood` leaves out."""
        return 0.0

    @abstractmethod
    def with_x(self, x: Array) -> Self:
        """The same outcomes, with more columns of predictors."""

    @abstractmethod
    def log_likelihood(self, beta: Array, log_sds: Array, progress: Progress = unwatched) -> Array:
        """The log likelihood at each point, less `log_constant`. It must be concave in β."""

    @abstractmethod
    def gradient(self, beta: Array, log_sds: Array) -> Array:
        """The log likelihood's gradient in β, at each point."""

    @abstractmethod
    def expand(self, beta: Array, log_sds: Array) -> tuple[float, Array, Array]:
        """At one point: the log likelihood, its gradient, and R such that R'R is its curvature."""


class Observations(NamedTuple):
    """An entry for each outcome that occurs in each row of the data."""

    rows: Array
    y: Array  # one patient's outcome
    counts: Array  # of such patients


class LinearPredictor(Protocol):
    """The posterior of row · β, from which a family predicts."""

    def combination(self, row: Array, scale: Scale = REAL) -> Distribution: ...
    def plus_residual(self, row: Array) -> Distribution: ...
    def expected(self, rows: Array) -> Array: ...


class PointwiseFamily(OutcomeFamily):
    """A family with a likelihood for each patient, so that one can be predicted or left out.

    A partial likelihood has none.
    """

    y: Array  # the total of each row's outcomes
    mean_scale: Scale  # its inverse link takes row · β to the mean outcome

    @property
    @abstractmethod
    def observations(self) -> Observations: ...

    @property
    def log_orderings(self) -> float:
        """The part of `log_constant` that counts the orders of patients who share a row."""
        return 0.0

    @abstractmethod
    def without(self, row: int, outcome: float) -> Self:
        """The same data, less one patient."""

    @abstractmethod
    def means(self, rows: Array, beta: Array) -> Array:
        """The mean outcome of each row (down) at each point (across)."""

    @abstractmethod
    def pointwise(self, rows: Array, y: Array, beta: Array, log_sds: Array) -> tuple[Array, Array]:
        """The log likelihood of one patient in each row, and `means`."""

    def average_differences(
        self, treated: Array, untreated: Array, weights: Array, beta: Array, progress: Progress
    ) -> Array:
        """At each point: the weighted mean over rows of mean(treated) − mean(untreated)."""
        return weights @ (self.means(treated, beta) - self.means(untreated, beta)) / weights.sum()

    @abstractmethod
    def predictive(self, posterior: LinearPredictor, row: Array, n: int) -> Distribution:
        """The posterior predictive distribution of the outcome of n new patients like this."""

    @abstractmethod
    def log_predictive(self, posterior: LinearPredictor, row: Array, outcome: float) -> float:
        """The log posterior predictive density of one new patient's outcome."""
