"""A trial of log-normal values, with its targets, truths and boundaries as medians or ratios.

What has been seen, and the SDs, stay those of the logs.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.rescaling import change_of_variable
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.sequential.design import Boundary, Design, Range, Seen, TrialModel, Truth
from bayesdesk.stats.sequential.rules import Rules, Sizes, Target


def log_of(value: float) -> float:
    """The log; or 0 for 0, which is the unused control value of a trial with one arm."""
    return math.log(value) if value else 0.0


def _logged(target: Target) -> Target:
    return replace(target, value=log_of(target.value))


@quiet
def _exp(value: float) -> float:
    return float(f"{np.exp(value):.14g}")


@dataclass(frozen=True)
class LogScaleModel(TrialModel):
    inner: TrialModel

    @property
    def working(self) -> TrialModel:
        return self.inner

    def observed(self, sizes: Sizes, seen: Seen) -> float:
        return _exp(self.inner.observed(sizes, seen))

    def truth_at(self, target: Target, control: float) -> float:
        return _exp(self.inner.truth_at(_logged(target), log_of(control)))

    def shifted(self, truth: float, sizes: Sizes, errors: float) -> float:
        return _exp(self.inner.shifted(log_of(truth), sizes, errors))

    def typical_posterior(self, quantity: str, sizes: Sizes, truth: Truth) -> Distribution | None:
        found = self.inner.typical_posterior(quantity, sizes, (log_of(truth[0]), log_of(truth[1])))
        return found and change_of_variable(found, REAL, POSITIVE)


def on_logs(rules: Rules) -> Rules:
    """The same rules, with the log of each target's value."""
    success = tuple((_logged(target), bar) for target, bar in rules.success)
    stops = (
        replace(stop, targets=tuple(map(_logged, stop.targets)))
        for stop in (rules.futility, rules.efficacy)
    )
    return Rules(rules.stages, success, *stops)


class LogScaleDesign(Design):
    def __init__(self, model: LogScaleModel, rules: Rules, inner: Design) -> None:
        self.model, self.rules, self._inner = model, rules, inner

    @property
    def is_slow_to_predict(self) -> bool:
        return self._inner.is_slow_to_predict

    def can_succeed(self, progress: Progress = unwatched) -> bool:
        return self._inner.can_succeed(progress)

    def predictive(self, sizes: Sizes, seen: Seen, progress: Progress = unwatched) -> Range:
        return self._inner.predictive(sizes, seen, progress)

    def assurance(self, other: TrialModel, progress: Progress = unwatched) -> float:
        return self._inner.assurance(other.working, progress)

    def boundaries(self, progress: Progress = unwatched) -> list[list[Boundary]]:
        return [list(map(_unlogged, each)) for each in self._inner.boundaries(progress)]

    def boundary(self, stage: int, seen: Seen, progress: Progress = unwatched) -> Boundary | None:
        found = self._inner.boundary(stage, seen, progress)
        return found and _unlogged(found)

    def stopping_probabilities(self, truths: Array, progress: Progress = unwatched) -> Array:
        return self._inner.stopping_probabilities(np.vectorize(log_of)(truths), progress)


def _unlogged(boundary: Boundary) -> Boundary:
    futile, success = (
        tuple((_exp(low), _exp(high)) for low, high in ranges)
        for ranges in (boundary.futile, boundary.success)
    )
    return Boundary(futile, success, (0.0, math.inf))
