"""Models of a trial whose result is an estimate with a normal error."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Improper, Normal
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.models.normal.posterior import one_mean
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import REAL, Scale
from bayesdesk.stats.sequential.design import NO_DATA, Seen, TrialModel, Truth
from bayesdesk.stats.sequential.normal.posterior import MeansPosterior, MeansPrior
from bayesdesk.stats.sequential.rules import Sizes, Target

# How much of the (treatment, control) means each belief is about.
_ABOUT = {"control": (0.0, 1.0), "treatment": (1.0, 0.0), "difference": (1.0, -1.0)}
_DIFFERENCE = np.array(_ABOUT["difference"])


@dataclass(frozen=True)
class KnownSdModel(TrialModel):
    """An estimate whose standard error is sd / √size: a mean, or a log ratio by its events.

    With two arms it is the difference of two means, with a flat prior on the control's. Estimates
    and their variances are on the working scale.
    """

    belief: Distribution
    sd: float
    scale: Scale = REAL
    two_arms: bool = False

    def variance(self, sizes: Sizes) -> float:
        arms = sizes[: 1 + self.two_arms]
        return sum(self.sd**2 / size for size in arms) if all(arms) else np.inf

    def estimate(self, sizes: Sizes, means: tuple[float, ...]) -> float:
        """The estimate from the arms' means, observed or true."""
        return means[0] - means[1] if self.two_arms else self.scale.to_z(means[0])

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        if not sum(sizes) or self.variance(sizes) == np.inf:
            return np.nan
        return float(self.scale.to_x(self.estimate(sizes, seen)))

    def covariance(self, earlier: Sizes, later: Sizes) -> float:
        """The covariance of the estimates at two sizes, when the truth is fixed."""
        return self.variance(later)

    def expected_estimate(self, other: TrialModel, sizes: Sizes) -> Distribution | None:
        """The distribution of the estimate's expectation, if the truth follows another prior."""
        assert isinstance(other, KnownSdModel)
        belief = other.belief
        if isinstance(other, BorrowingModel) and other.variance((0, 0)) < np.inf:
            belief = Normal(other.estimate((0, 0), NO_DATA), other.variance((0, 0)) ** 0.5)
        return belief if belief.proper else None

    def truth_at(self, target: Target, control: float) -> float:
        return target.value + control if self.two_arms else target.value

    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        step = errors * self.sd * sum(1 / n for n in sizes if n) ** 0.5
        return float(self.scale.to_x(self.scale.to_z(truth) + step))

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Truth) -> Distribution | None:
        data = NormalEstimate(self.estimate(sizes, truth), self.variance(sizes) ** 0.5, self.scale)
        return update(self.belief, data).distribution


@dataclass(frozen=True)
class BorrowingModel(KnownSdModel):
    """Two means with a known SD, and normal priors that borrow information on the control's.

    The estimate is then the posterior mean of the difference, with the posterior variance. It
    already holds the prior, so `belief` is flat.
    """

    beliefs: tuple[tuple[Distribution, tuple[float, float]], ...] = ()

    @classmethod
    def of(cls, beliefs: Mapping[str, Distribution], sd: float) -> "BorrowingModel":
        means = tuple((beliefs[name], about) for name, about in _ABOUT.items() if name in beliefs)
        return cls(Improper(REAL), sd, REAL, True, means)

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

    def estimate(self, sizes: Sizes, means: tuple[float, ...]) -> float:
        return float(self._weights(sizes) @ (self.prior[1] + self._precisions(sizes) * means[:2]))

    def covariance(self, earlier: Sizes, later: Sizes) -> float:
        return float(self._weights(earlier) * self._precisions(earlier) @ self._weights(later))

    def expected_estimate(self, other: TrialModel, sizes: Sizes) -> Distribution | None:
        """The same. It is linear in both true means, so that prior must be proper for both."""
        if not isinstance(other, BorrowingModel) or other.variance((0, 0)) == np.inf:
            return None
        spread = np.linalg.inv(other.prior[0])
        treatment, control = spread @ other.prior[1]
        slopes = self._weights(sizes) * self._precisions(sizes)
        return Normal(self.estimate(sizes, (treatment, control)), (slopes @ spread @ slopes) ** 0.5)


@dataclass(frozen=True)
class UnknownSdModel(MeansPrior, TrialModel):
    """One mean or two, with one unknown SD or an SD for each arm.

    A result is the estimate x (the mean, or the difference) and three *nuisance statistics*: the
    observed SD in treatment, that in control, and the control mean. The boundaries are in x.
    """

    control: float = 0  # the assumed control mean, for boundaries before any data

    def nuisance(self, seen: Seen = NO_DATA) -> tuple[float, float, float]:
        """The nuisance statistics: as seen so far, or else as assumed."""
        treated, control, pooled = seen.treatment_sd, seen.control_sd, seen.pooled_sd
        if len(self.sd_beliefs) == 1 or not (treated or control):
            treated, control = pooled, pooled * self.sds[1] / self.sds[0]
        level = seen.control if seen.controls else self.control
        return treated or pooled or self.sds[0], control or pooled or self.sds[1], level

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        is_compared = sizes[0] and (sizes[1] or self.arms[1] or not self.two_arms)
        return seen.treatment - self.nuisance(seen)[2] if is_compared else np.nan

    def truth_at(self, target: Target, control: float) -> float:
        return target.value + control

    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        variance = sum(sd**2 / n for sd, n in zip(self.sds, sizes, strict=True) if n)
        return truth + errors * variance**0.5

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Truth) -> Distribution | None:
        effect = truth[0] - truth[1]
        if self.is_pooled:
            df = self.dfs(sizes)[0]
            sample = Sample(1 / self.unit_variance(sizes), effect, df * self.sds[0] ** 2, df)
            return one_mean(self.belief, self.sd_beliefs[0], sample).distribution("mean")
        nuisance = np.array([*self.sds, truth[1]])[:, None]
        return MeansPosterior(self, sizes, nuisance, unwatched).effect(effect)
