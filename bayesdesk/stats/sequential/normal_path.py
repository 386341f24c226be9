"""A trial whose estimate is normal: boundaries by root finding, and error rates by carrying the
density of the trials that go on from one look to the next."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.progress import Progress, share, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Number, quiet
from bayesdesk.stats.sequential.design import Boundary, Design, Range, Seen, TrialModel
from bayesdesk.stats.sequential.landing import LandsBetween, log_between
from bayesdesk.stats.sequential.panels import panels
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS, Rules, Sizes, Target
from bayesdesk.stats.sequential.verdicts import (
    ERRORS,
    Scan,
    Stage,
    at_a_look,
    at_the_end,
    never_sure,
)

if TYPE_CHECKING:
    from bayesdesk.stats.sequential.estimated import Estimated

_REACH = 8.0  # SDs; beyond them lies 1e-15 of a normal curve
_MOST_PANELS = 200


class NormalPath(Design):
    model: "Estimated"

    def __init__(self, model: "Estimated", rules: Rules) -> None:
        self.model, self.rules, self.final = model, rules, rules.stages[-1]
        self._looks: list[Stage] | None = None

    # Probabilities, for an array of estimates x

    def _posterior(self, sizes: Sizes, x: Array) -> Distribution:
        data = NormalEstimate(x[:, None], self.model.variance(sizes) ** 0.5, self.model.scale)
        return update(self.model.belief, data).distribution

    def _chance(self, sizes: Sizes, target: Target, x: Array, lines: Array) -> Array:
        return target.chance(self._posterior(sizes, x)).ravel()

    def _win(self, sizes: Sizes, x: Array) -> Array:
        """The predictive probability of success.

        The final estimate is f·x + (1 - f)·y, where f is the share of the information that is in,
        and y is the estimate from the rest.
        """
        final = self.model.variance(self.final)
        f = min(final / self.model.variance(sizes), 1 - 1e-12)
        belief = self._posterior(sizes, x) if f else self.model.belief
        so_far = f * x[:, None] if f else 0.0
        ranges = [
            ((low - so_far) / (1 - f), (high - so_far) / (1 - f))
            for low, high in self._end.ranges(SUCCESS)
        ]
        win = self._lands(belief, ranges, (final / (1 - f)) ** 0.5) + 0 * x
        return never_sure(win) if len(self._end.verdicts) > 1 else win

    @quiet
    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        informed = self.model.variance(sizes) < np.inf
        if not (informed or self.model.belief.proper):
            return np.nan, np.nan
        x = self.model.estimate(sizes, seen) if informed else 0.0
        win = float(self._win(sizes, np.array([x]))[0])
        return win, 1 - win

    @quiet
    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        belief = self.model.expected_estimate(other, self.final)
        if belief is None:
            return np.nan
        se = self.model.covariance(self.final, self.final) ** 0.5
        return float(self._lands(belief, self._end.ranges(SUCCESS), se).sum())

    def _lands(self, belief: Distribution, ranges: list[tuple[Number, Number]], se: float) -> Array:
        """The chance that the truth plus a normal error is in one of these ranges."""
        total = np.zeros(1)
        for low, high in ranges:
            news = LandsBetween(low, high, se, self.model.scale)
            total = total + (np.ravel(news.chance(belief)) if news.landmarks() else 1.0)
        return total

    # Boundaries

    def _scan(self, sizes: Sizes, more: list[float]) -> Scan:
        se = self.model.variance(sizes) ** 0.5
        centres = [self.model.scale.to_z(target.value) for target in self.rules.final_targets]
        return Scan(
            np.unique(np.add.outer(centres + more, se * ERRORS))[None], np.array([se]), 1e-12
        )

    @lazy
    @quiet
    def _end(self) -> Stage:
        chance = partial(self._chance, self.final)
        return at_the_end(self.rules, self._scan(self.final, []), chance)[0]

    @quiet
    def _look(self, sizes: Sizes) -> Stage:
        scan, chance = self._scan(sizes, self._end.middles_of_success()), self._chance
        return at_a_look(
            self.rules, scan, partial(chance, sizes), lambda x, _: self._win(sizes, x)
        )[0]

    def _stages(self, progress: Progress) -> list[Stage]:
        if self._looks is None:
            looks = []
            for done, sizes in enumerate(self.rules.stages[:-1]):
                progress(done / len(self.rules.stages))
                looks.append(self._look(sizes))
            self._looks = looks
        return [*self._looks, self._end]

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return bool(self._end.ranges(SUCCESS))

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        return [[stage.boundary(self.model.scale)] for stage in self._stages(progress)]

    # Error rates

    @lazy
    def _steps(self) -> list[tuple[float, float, float]]:
        """At each stage: the estimate's SD, its slope on the one before, and the SD about that."""
        stages, covariance = self.rules.stages, self.model.covariance
        variances = [covariance(sizes, sizes) for sizes in stages]
        steps = [(variances[0] ** 0.5, 0.0, variances[0] ** 0.5)]
        for i in range(1, len(stages)):
            slope = covariance(stages[i - 1], stages[i]) / variances[i - 1]
            steps.append(
                (variances[i] ** 0.5, slope, (variances[i] - slope**2 * variances[i - 1]) ** 0.5)
            )
        return steps

    @quiet
    def endings(self, truths: Array, progress: Progress = unwatched) -> Array:
        stages, found = self._stages(share(progress, 0, 0.5)), []
        for done, truth in enumerate(truths.tolist()):
            progress(0.5 + done / len(truths) / 2)
            found.append(self._endings_at(stages, (truth[0], truth[1])))
        return np.array(found)

    def _endings_at(self, stages: list[Stage], truth: Seen) -> Array:
        found = np.zeros((len(stages), 2))
        # The trials that go on: how far their estimate is from its expectation, and their share.
        offsets, shares = np.zeros(1), np.ones(1)
        for i, (stage, (sd, slope, noise)) in enumerate(zip(stages, self._steps, strict=True)):
            edges = stage.edges - self.model.estimate(self.rules.stages[i], truth)
            scores = (edges[:, None] - slope * offsets) / noise
            pieces = np.exp(log_between(scores[:-1], scores[1:])) @ shares
            found[i] = (
                pieces[stage.verdicts == FUTILE].sum(),
                pieces[stage.verdicts == SUCCESS].sum(),
            )
            going = (stage.verdicts == CONTINUE).nonzero()[0]
            if not len(going):
                break
            _, next_slope, next_noise = self._steps[i + 1]
            width = max(
                3.5 * min(noise, next_noise / abs(next_slope)), 2 * _REACH * sd / _MOST_PANELS
            )
            edges = np.clip(edges, -_REACH * sd, _REACH * sd)
            parts = [
                panels(
                    np.linspace(edges[j], edges[j + 1], int((edges[j + 1] - edges[j]) / width) + 2)
                )
                for j in going
            ]
            nodes, weights = map(np.concatenate, zip(*parts, strict=True))
            density = np.exp(-0.5 * ((nodes[:, None] - slope * offsets) / noise) ** 2) @ shares
            offsets, shares = nodes, weights * density / (noise * np.sqrt(2 * np.pi))
        return found
