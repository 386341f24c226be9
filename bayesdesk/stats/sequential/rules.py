"""A trial's success criteria and stopping rules, by posterior or predictive probability."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array, Number

# Treatment and control. With one arm, the second is 0.
Sizes = tuple[float, float]

FUTILE, CONTINUE, SUCCESS = -1, 0, 1

# Small trials meet round thresholds exactly (2 of 2 against 0 of 2 gives 95%), and rounding
# must not decide them. Probabilities that are this close count as equal.
_TIE = 1e-9


@dataclass(frozen=True)
class Target:
    """The hypothesis that a quantity is strictly above, or strictly below, a value."""

    quantity: str
    value: float
    above: bool

    def chance(self, belief: Distribution) -> Array:
        """Its probability: one number, or a column for a stack."""
        if self.above:
            return belief.tails(np.array([self.value]))[1]
        return belief.cdf(np.array([math.nextafter(self.value, -math.inf)]))


# The posterior probability of a target, for one outcome or for many.
Chance = Callable[[Target], Number]


@dataclass(frozen=True)
class Stop:
    """The thresholds for stopping at a look. Either is enough."""

    predictive: float | None = None
    posterior: float | None = None
    targets: tuple[Target, ...] = ()  # what `posterior` is about


@dataclass(frozen=True)
class Rules:
    """When the trial is analysed, and what makes it succeed or stop."""

    stages: tuple[Sizes, ...]  # the looks, and then the final size
    success: tuple[tuple[Target, float], ...]  # each with the probability that it must exceed
    futility: Stop = Stop()
    efficacy: Stop = Stop()

    @property
    def final_targets(self) -> tuple[Target, ...]:
        return tuple(dict.fromkeys(target for target, _ in self.success))

    @property
    def look_targets(self) -> tuple[Target, ...]:
        return tuple(dict.fromkeys(self.futility.targets + self.efficacy.targets))

    @property
    def predicts(self) -> bool:
        return self.futility.predictive is not None or self.efficacy.predictive is not None

    def succeeds(self, chance: Chance) -> Number:
        """Whether every success criterion is met, at the final size."""
        return np.all([chance(target) > bar + _TIE for target, bar in self.success], axis=0)

    def at_look(self, chance: Chance, win: Array, lose: Array) -> Array:
        """The verdict at a look: FUTILE, CONTINUE or SUCCESS. Futility prevails over efficacy.

        `win` is the predictive probability of success. `lose` is 1 - win, but keeps its digits,
        so that thresholds of 0% and 100% mean impossible and certain.
        """
        futility, efficacy = self.futility, self.efficacy
        verdict = np.zeros(np.shape(win), np.int8)
        if efficacy.predictive is not None:
            verdict[lose <= (1 - efficacy.predictive) * (1 + _TIE)] = SUCCESS
        if efficacy.posterior is not None:
            verdict[_least(chance, efficacy.targets) > efficacy.posterior + _TIE] = SUCCESS
        if futility.predictive is not None:
            verdict[win <= futility.predictive * (1 + _TIE)] = FUTILE
        if futility.posterior is not None:
            verdict[_least(chance, futility.targets) <= futility.posterior + _TIE] = FUTILE
        return verdict


def _least(chance: Chance, targets: tuple[Target, ...]) -> Array:
    return np.min([chance(target) for target in targets], axis=0)
