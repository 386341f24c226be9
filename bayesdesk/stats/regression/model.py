"""The joint density of a regression: a family's likelihood times independent priors."""

from collections.abc import Mapping
from dataclasses import field

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, REAL
from bayesdesk.stats.regression.families.family import OutcomeFamily
from bayesdesk.stats.regression.parts import PriorComponent, prior_components

SHRINKAGE = "shrinkage"


@frozen
class Priors:
    """Independent beliefs about a regression's parameters.

    A coefficient whose belief is None is shrunk: coefficient × its spread ~ Normal(0, shrinkage).
    """

    coefficients: tuple[Distribution | None, ...]
    # For each parameter in the family's blocks; and for SHRINKAGE, if a coefficient is shrunk.
    named: Mapping[str, Distribution] = field(default_factory=dict)
    spreads: Array | None = None  # of each predictor; 1 by default


class RegressionModel:
    """A family with its priors.

    A *state* is a row with a slot for each parameter. The first `size` slots are β: the
    coefficients, and then the family's real blocks. The logs of its SDs follow, and the log of the
    shrinkage is last. Beside a state go its *choices*: the part of each belief that it is in.
    """

    def __init__(self, family: OutcomeFamily, priors: Priors) -> None:
        self.family, self.priors = family, priors
        self.shrunk = [j for j, prior in enumerate(priors.coefficients) if prior is None]
        first, names = len(priors.coefficients), family.parameters
        self.slots = {name: slot for slot, name in enumerate((*names, SHRINKAGE), first)}
        self.shrinkage = self.slots[SHRINKAGE]
        self.size = self.shrinkage - len(family.parameters_on(POSITIVE))
        self.sds = list(range(self.size, self.shrinkage))
        self.beliefs = (
            *priors.coefficients,
            *(family.own_priors.get(name) or priors.named[name] for name in names),
            priors.named[SHRINKAGE] if self.shrunk else None,
        )
        self.parts = [self._parts(slot) for slot in range(len(self.beliefs))]
        # Of the shrunk coefficients alone. A predictor that never varies is given 1.
        spreads = (np.ones(first) if priors.spreads is None else priors.spreads)[self.shrunk]
        self.spreads = np.where(spreads > 0, spreads, 1.0)

    def _parts(self, slot: int) -> list[PriorComponent]:
        """With nothing to shrink, the shrinkage is held at 1."""
        if (belief := self.beliefs[slot]) is not None:
            return prior_components(belief, POSITIVE if self.is_log(slot) else REAL)
        return [PriorComponent(POSITIVE, value=0.0) if self.is_log(slot) else PriorComponent(REAL)]

    def is_log(self, slot: int) -> bool:
        return slot >= self.size

    def split(self, states: Array) -> tuple[Array, Array]:
        """β and the log SDs, as the family takes them."""
        return states[..., : self.size], states[..., self.size : self.shrinkage]

    def case(self, choices: Array) -> list[PriorComponent]:
        """The chosen part of each belief."""
        return [parts[index] for parts, index in zip(self.parts, choices.tolist(), strict=True)]

    def log_likelihood(self, states: Array, progress: Progress = unwatched) -> Array:
        return self.family.log_likelihood(*self.split(states), progress)

    def log_prior(self, states: Array, case: list[PriorComponent]) -> Array:
        """The log prior density of states that all have these parts."""
        logs = self.log_shrunk(states) + sum(part.log_weight for part in case)
        for slot, part in enumerate(case):
            if part.curve is not None and not part.is_flat:
                logs += part.log_density(states[:, slot])
        return logs

    @quiet
    def log_shrunk(self, states: Array) -> Array:
        """The log density of the shrunk coefficients, given the shrinkage."""
        if not self.shrunk:
            return np.zeros(len(states))
        z = states[:, self.shrinkage]
        squares = states[:, self.shrunk] ** 2 @ self.spreads**2
        scaling = np.log(self.spreads).sum() - len(self.shrunk) * (z + HALF_LOG_TWO_PI)
        return scaling - squares * np.exp(-2 * z) / 2

    def shrinkage_span(self, log_sd: float) -> tuple[float, tuple[float, float]]:
        """A first guess at the log shrinkage, and its range. Below that, it is as good as 0."""
        design = self.family.design
        lengths = np.linalg.norm(design.slopes[:, self.shrunk], axis=0) / self.spreads
        unit = lengths.max(initial=0) / len(design.x) ** 0.5
        guess = log_sd - np.log(unit or 1.0)
        medians = [part.outline[0] for part in self.parts[self.shrinkage] if part.outline]
        least = max(min([guess - 20, *(median - 10 for median in medians)]), guess - 60)
        return guess - 1, (least, guess + 40)
