"""The group sequential design for a normal estimate whose SD is known."""

from functools import partial
from itertools import pairwise

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.sequential.design import Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.normal.models import KnownSdModel
from bayesdesk.stats.sequential.normal.operating_characteristics import recursive_integration
from bayesdesk.stats.sequential.normal.predictive_probability import predictive_between
from bayesdesk.stats.sequential.normal.stopping_boundaries import (
    FINE_GRID,
    Regions,
    Scan,
    final_regions,
    interim_regions,
    never_sure,
)
from bayesdesk.stats.sequential.rules import SUCCESS, Rules, Sizes, Target


class KnownSdDesign(Design):
    model: KnownSdModel

    def __init__(self, model: KnownSdModel, rules: Rules) -> None:
        self.model, self.rules, self.final = model, rules, rules.stages[-1]
        self._looks: list[Regions] | None = None

    # Probabilities, for an array of estimates x. There are no nuisance statistics to choose among.

    def _posterior(self, sizes: Sizes, x: Array) -> Distribution:
        data = NormalEstimate(x[:, None], self.model.variance(sizes) ** 0.5, self.model.scale)
        return update(self.model.belief, data).distribution

    def _chance(self, sizes: Sizes, target: Target, x: Array, _: object = None) -> Array:
        return target.chance(self._posterior(sizes, x)).ravel()

    def _predictive(self, sizes: Sizes, x: Array, _: object = None) -> Array:
        final = self.model.variance(self.final)
        f = min(final / self.model.variance(sizes), 1 - 1e-12)  # the information fraction
        belief = self._posterior(sizes, x) if f else self.model.belief
        win = self._succeeds(belief, (final / (1 - f)) ** 0.5, f, x[:, None]) + 0 * x
        return never_sure(win) if len(self._end.verdicts) > 1 else win

    def _succeeds(self, belief: Distribution, se: float, f: float = 0, x: Number = 0) -> Array:
        """The probability that f·x + (1 - f)·y succeeds, where y is the truth plus an error."""
        total = np.zeros(1)
        for ends in self._end.ranges(SUCCESS):
            low, high = ((end - f * x) / (1 - f) for end in ends)
            total = total + np.ravel(predictive_between(belief, low, high, se, self.model.scale))
        return total

    @quiet
    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        informed = self.model.variance(sizes) < np.inf
        if not (informed or self.model.belief.proper):
            return np.nan, np.nan
        x = self.model.estimate(sizes, seen) if informed else 0.0
        win = float(self._predictive(sizes, np.array([x]))[0])
        return win, 1 - win

    @quiet
    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        belief = self.model.expected_estimate(other, self.final)
        if belief is None:
            return np.nan
        return self._succeeds(belief, self.model.covariance(self.final, self.final) ** 0.5).item()

    # Stopping boundaries

    def _scan(self, sizes: Sizes, more: list[float]) -> Scan:
        centres = [self.model.scale.to_z(target.value) for target in self.rules.final_targets]
        se = np.array([self.model.variance(sizes) ** 0.5])
        return Scan.around(np.unique(centres + more), se, FINE_GRID, 1e-12)

    @lazy
    @quiet
    def _end(self) -> Regions:
        chance = partial(self._chance, self.final)
        return final_regions(self.rules, self._scan(self.final, []), chance)[0]

    @quiet
    def _stages(self, progress: Progress) -> list[Regions]:
        if self._looks is None:
            looks = []
            for done, sizes in enumerate(self.rules.stages[:-1]):
                progress(done / len(self.rules.stages))
                scan = self._scan(sizes, self._end.middles_of_success())
                chance, win = partial(self._chance, sizes), partial(self._predictive, sizes)
                looks += interim_regions(self.rules, scan, chance, win)
            self._looks = looks
        return [*self._looks, self._end]

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return bool(self._end.ranges(SUCCESS))

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        return [[stage.boundary(self.model.scale)] for stage in self._stages(progress)]

    @quiet
    def stopping_probabilities(self, truths: Array, progress: Progress = unwatched) -> Array:
        model, sizes = self.model, self.rules.stages
        variances = np.array([model.covariance(each, each) for each in sizes])
        covariances = np.array([model.covariance(*pair) for pair in pairwise(sizes)])
        stages, found = self._stages(share(progress, 0, 0.5)), []
        for done, truth in enumerate(truths.tolist()):
            progress(0.5 + done / len(truths) / 2)
            means = [model.estimate(each, tuple(truth)) for each in sizes]
            found.append(recursive_integration(stages, means, variances, covariances))
        return np.array(found)
