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
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale
from bayesdesk.stats.sequential.design import Design, Seen, TrialModel
from bayesdesk.stats.sequential.normal_path import NormalPath
from bayesdesk.stats.sequential.rules import Rules, Sizes, Target
from bayesdesk.stats.sequential.student_path import StudentPath
from bayesdesk.stats.sequential.two_means_path import TwoMeansPath
from bayesdesk.stats.sequential.two_means_posterior import Posteriors

# How much of the (treatment, control) means each belief is about.
_ABOUT = {"control": (0.0, 1.0), "treatment": (1.0, 0.0), "difference": (1.0, -1.0)}
_DIFFERENCE = np.array(_ABOUT["difference"])


@dataclass(frozen=True)
class Estimated(TrialModel):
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

    def df(self, sizes: Sizes) -> float:
        """The degrees of freedom of the observed SD."""
        return sum(max(size - 1, 0) for size in sizes)

    def estimate(self, sizes: Sizes, seen: Seen) -> float:
        return seen[0] - seen[1] if self.two_arms else self.scale.to_z(seen[0])

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        if not sum(sizes) or self.variance(sizes) == np.inf:
            return np.nan
        return float(self.scale.to_x(self.estimate(sizes, seen)))

    def covariance(self, earlier: Sizes, later: Sizes) -> float:
        """Of the estimates at two sizes, when the truth is fixed."""
        return self.variance(later)

    def expected_estimate(self, other: TrialModel, sizes: Sizes) -> Distribution | None:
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
class Scattered(Estimated):
    """Means whose SD is unknown. `sd` is only its true value for the error rates."""

    sd_belief: Distribution = Improper(POSITIVE)

    def design(self, rules: Rules) -> Design:
        return StudentPath(self, rules)

    @property
    def unknown_sds(self) -> int:
        return 1

    def widened(self) -> "TwoMeans":
        """The same model of two arms, in the more general form."""
        return TwoMeans(self.belief, self.sd, sd_beliefs=(self.sd_belief,), control_sd=self.sd)

    def unit_variance(self, sizes: Sizes) -> float:
        return self.variance(sizes) / self.sd**2

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Seen) -> Distribution | None:
        df, size = self.df(sizes), 1 / self.unit_variance(sizes)
        sample = Sample(size, self.estimate(sizes, truth), df * self.sd**2, df)
        return one_mean(self.belief, self.sd_belief, sample).distribution("mean")


@dataclass(frozen=True)
class TwoMeans(Estimated):
    """With an unknown SD for each group; or with one, and a normal belief about a group's mean.

    `belief` is about the difference. `sd`, `control_sd` and `control` are only the true values for
    the error rates, and those at which boundaries are given before any data.
    """

    two_arms: bool = True
    sd_beliefs: tuple[Distribution, ...] = ()  # one that is shared; or treatment's and control's
    arms: tuple[Normal | None, Normal | None] = None, None  # None is flat
    control_sd: float = 1
    control: float = 0

    def design(self, rules: Rules) -> Design:
        return TwoMeansPath(self, rules)

    @property
    def unknown_sds(self) -> int:
        return len(self.sd_beliefs)

    @property
    def borrows(self) -> bool:
        return self.arms != (None, None)

    @property
    def sds(self) -> tuple[float, float]:
        return self.sd, self.control_sd

    def like(self, other: TrialModel) -> "TwoMeans":
        """Another prior's model of the same trial, in this form."""
        assert isinstance(other, TwoMeans | Scattered)
        return other.widened() if isinstance(other, Scattered) else other

    def is_informed(self, sizes: Sizes) -> bool:
        """Whether the difference would have a posterior, if the SDs were known."""
        return self.belief.proper or all(n or arm for n, arm in zip(sizes, self.arms, strict=True))

    @property
    def has_no_unit(self) -> bool:
        """Whether every belief is flat, on the log scale for an SD."""
        pairs = (self.belief, REAL), *((each, POSITIVE) for each in self.sd_beliefs)
        return not self.borrows and all(
            isinstance(each, Improper) and each.scale is scale and not each.power
            for each, scale in pairs
        )

    def dfs(self, sizes: Sizes) -> tuple[float, float]:
        """Of the SD that is observed for each arm."""
        if self.unknown_sds == 1:
            return self.df(sizes), self.df(sizes)
        return max(sizes[0] - 1, 0), max(sizes[1] - 1, 0)

    def line(self, seen: Seen = ()) -> tuple[float, float, float]:
        """The SD in each arm and the control mean: as seen so far, or else as assumed."""
        _, mean, pooled, treated, control, controls = (*seen, 0, 0, 0, 0, 0, 0)[:6]
        if self.unknown_sds == 1 or len(seen) == 3:
            treated, control = pooled, pooled * self.control_sd / self.sd
        level = mean if controls else self.control
        return treated or pooled or self.sd, control or pooled or self.control_sd, level

    def lines(self, sizes: Sizes, treated: Array, control: Array, mean: Array) -> Array:
        """The same three figures, from each arm's sums of squares."""
        squares = [treated + control] * 2 if self.unknown_sds == 1 else [treated, control]
        each = zip(squares, self.dfs(sizes), self.sds, strict=True)
        return np.array([*(np.sqrt(s / df) if df else sd + 0 * s for s, df, sd in each), mean])

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        is_compared = sizes[0] and (sizes[1] or self.arms[1])
        return seen[0] - self.line(seen)[2] if is_compared else np.nan

    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        variance = sum(sd**2 / n for sd, n in zip(self.sds, sizes, strict=True) if n)
        return truth + errors * variance**0.5

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Seen) -> Distribution | None:
        line = np.array([[*self.sds, truth[1]]])
        return Posteriors(self, sizes, line, unwatched).difference(truth[0] - truth[1])


@dataclass(frozen=True)
class Borrowing(Estimated):
    """Two means with a known SD, and normal beliefs that say something about the control's.

    The estimate is then the posterior mean of the difference, with the posterior variance. It
    already holds the prior, so `belief` is flat.
    """

    beliefs: tuple[tuple[Distribution, tuple[float, float]], ...] = ()

    @classmethod
    def of(cls, beliefs: Mapping[str, Distribution], sd: float) -> "Borrowing":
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

    def estimate(self, sizes: Sizes, seen: Seen) -> float:
        return float(self._weights(sizes) @ (self.prior[1] + self._precisions(sizes) * seen[:2]))

    def covariance(self, earlier: Sizes, later: Sizes) -> float:
        return float(self._weights(earlier) * self._precisions(earlier) @ self._weights(later))

    def expected_estimate(self, other: TrialModel, sizes: Sizes) -> Distribution | None:
        """It is linear in both true means, so the other prior must be proper for both."""
        if not isinstance(other, Borrowing) or other.variance((0, 0)) == np.inf:
            return None
        spread = np.linalg.inv(other.prior[0])
        treatment, control = spread @ other.prior[1]
        slopes = self._weights(sizes) * self._precisions(sizes)
        return Normal(self.estimate(sizes, (treatment, control)), (slopes @ spread @ slopes) ** 0.5)
