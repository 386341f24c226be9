"""The posterior density that the samplers explore, and the draws that they bring back.

A state is a row: the coefficients, the log SDs and the log shrinkage. Beside it goes a row of
choices, which says what part of each belief the value comes from.
"""

import numpy as np

from bayesdesk.frozen import frozen
from bayesdesk.progress import Progress, unwatched
from bayesdesk.stats.distributions.kernels import HALF_LOG_TWO_PI
from bayesdesk.stats.numerics.arrays import Array, quiet
from bayesdesk.stats.regression.fit import Method
from bayesdesk.stats.regression.inputs import SD, SDS, SHRINKAGE, Priors
from bayesdesk.stats.regression.models import Model
from bayesdesk.stats.regression.parts import Part, parts_of
from bayesdesk.stats.regression.shrinkage import spreads_of

LEAST_EFFECTIVE = 10_000  # draws


@frozen
class Draws:
    states: Array
    choices: Array
    weights: Array  # they sum to 1
    method: Method
    log_evidence: float


class Target:
    def __init__(self, model: Model, priors: Priors) -> None:
        self.model, self.priors, self.parts = model, priors, parts_of(priors)
        self.shrunk, self.spreads = priors.shrunk, spreads_of(priors)

    def case(self, choices: Array) -> list[Part]:
        return [parts[index] for parts, index in zip(self.parts, choices.tolist(), strict=True)]

    def log_likelihood(self, states: Array, progress: Progress = unwatched) -> Array:
        return self.model.log_at(states[:, :SD], states[:, SDS], progress)

    def log_prior(self, states: Array, case: list[Part]) -> Array:
        """Of states that all have these parts."""
        logs = self.log_shrunk(states) + sum(part.log_weight for part in case)
        for slot, part in enumerate(case):
            if part.curve is not None and not part.is_flat:
                logs += part.log_density(states[:, slot])
        return logs

    @quiet
    def log_shrunk(self, states: Array) -> Array:
        """The density of the shrunk coefficients, given the shrinkage."""
        if not self.shrunk:
            return np.zeros(len(states))
        z = states[:, SHRINKAGE]
        squares = states[:, self.shrunk] ** 2 @ self.spreads**2
        scaling = np.log(self.spreads).sum() - len(self.shrunk) * (z + HALF_LOG_TWO_PI)
        return scaling - squares * np.exp(-2 * z) / 2
