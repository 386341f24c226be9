"""Models of a trial whose result is an estimate with a normal error."""

from dataclasses import dataclass

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.arrays import Array
from bayesdesk.stats.distribution import Distribution
from bayesdesk.stats.families import Improper, Normal
from bayesdesk.stats.likelihoods import NormalEstimate
from bayesdesk.stats.planning.design import Design, Model, Seen
from bayesdesk.stats.planning.normal_path import NormalPath
from bayesdesk.stats.planning.rules import Rules, Sizes, Target
from bayesdesk.stats.scales import REAL, Scale
from bayesdesk.stats.updating import update

_DIFFERENCE = np.array([1.0, -1.0])


@dataclass(frozen=True)
class Estimated(Model):
    """One mean or log ratio; or the difference of two means, with a flat prior on the control's.

    Estimates and their variances are on the working scale.
    """

    belief: Distribution
    sd: float  # the standard error at a size of 1
    scale: Scale = REAL
    two_arms: bool = False

    def design(self, rules: Rules) -> Design:
        return NormalPath(self, rules)

    def variance(self, sizes: Sizes) -> float:
        arms = sizes[: 1 + self.two_arms]
        return sum(self.sd**2 / size for size in arms) if all(arms) else np.inf

    def estimate(self, sizes: Sizes, seen: Seen) -> float:
        return seen[0] - seen[1] if self.two_arms else self.scale.to_z(seen[0])

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        known = sum(sizes) and self.variance(sizes) < np.inf
        return float(self.scale.to_x(self.estimate(sizes, seen))) if known else np.nan

    def covariance(self, earlier: Sizes, later: Sizes) -> float:
        """Of the estimates at two sizes, when the truth is fixed."""
        return self.variance(later)

    def expected_estimate(self, other: Model, sizes: Sizes) -> Distribution | None:
        """What the estimate centres on, if the truth follows another model's prior."""
        assert isinstance(other, Estimated)
        belief = other.belief
        if isinstance(other, Borrowing) and other.variance((0, 0)) < np.inf:
            belief = Normal(other.estimate((0, 0), (0, 0)), other.variance((0, 0)) ** 0.5)
        return belief if belief.proper else None

    def truth_at(self, target: Target, control: float) -> float:
        return target.value + control if self.two_arms else target.value

    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        step = errors * self.sd * sum(1 / n for n in sizes if n) ** 0.5
        return float(self.scale.to_x(self.scale.to_z(truth) + step))

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Seen) -> Distribution | None:
        data = NormalEstimate(self.estimate(sizes, truth), self.variance(sizes) ** 0.5, self.scale)
        return update(self.belief, data).distribution


@dataclass(frozen=True)
class Borrowing(Estimated):
    """Two means, with normal beliefs that say something about the control's.

    The estimate is then the posterior mean of the difference, with the posterior variance. It
    already holds the prior, so `belief` is flat.
    """

    # Each is the belief, and how much of the (treatment, control) means it is about.
    beliefs: tuple[tuple[Distribution, tuple[float, float]], ...] = ()

    @classmethod
    def of(cls, control: Distribution, other: Distribution, link: str, sd: float) -> "Borrowing":
        about = (1.0, 0.0) if link == "treatment" else (1.0, -1.0)
        return cls(Improper(REAL), sd, REAL, True, ((control, (0.0, 1.0)), (other, about)))

    @lazy
    def prior(self) -> tuple[Array, Array]:
        """The precision matrix of the two means, and that times their centre."""
        precision, pull = np.zeros((2, 2)), np.zeros(2)
        for belief, about in self.beliefs:
            if isinstance(belief, Normal):
                precision += np.outer(about, about) / belief.sigma**2
                pull += np.array(about) * belief.mu / belief.sigma**2
        return precision, pull

    def _precisions(self, sizes: Sizes) -> Array:
        return np.array(sizes) / self.sd**2

    def _weights(self, sizes: Sizes) -> Array:
        """The posterior covariance of the difference with each mean; NaN if it is improper."""
        precision = self.prior[0] + np.diag(self._precisions(sizes))
        if np.linalg.det(precision) <= 1e-14 * precision[0, 0] * precision[1, 1]:
            return np.full(2, np.nan)
        return np.linalg.solve(precision, _DIFFERENCE)

    def variance(self, sizes: Sizes) -> float:
        found = self._weights(sizes) @ _DIFFERENCE
        return float(found) if found > 0 else np.inf

    def estimate(self, sizes: Sizes, seen: Seen) -> float:
        return float(self._weights(sizes) @ (self.prior[1] + self._precisions(sizes) * seen))

    def covariance(self, earlier: Sizes, later: Sizes) -> float:
        return float(self._weights(earlier) * self._precisions(earlier) @ self._weights(later))

    def expected_estimate(self, other: Model, sizes: Sizes) -> Distribution | None:
        """It is linear in both true means, so the other prior must be proper for both."""
        if not isinstance(other, Borrowing) or other.variance((0, 0)) == np.inf:
            return None
        spread = np.linalg.inv(other.prior[0])
        treatment, control = spread @ other.prior[1]
        slopes = self._weights(sizes) * self._precisions(sizes)
        return Normal(self.estimate(sizes, (treatment, control)), (slopes @ spread @ slopes) ** 0.5)
