"""What a prior becomes after data, whatever the kind."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from bayesdesk.errors import NoAnswer
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.numerics.arrays import Array

Beliefs = Mapping[str, Distribution]


def is_always_possible(beliefs: Beliefs) -> bool:
    """Whether all are whole, proper densities, which neither rule data out nor diverge."""
    return all(
        isinstance(each, Continuous) and not isinstance(each, Product) and each.proper
        for each in beliefs.values()
    )


def no_answer(log_evidence: float, *place: str) -> NoAnswer | None:
    """Why there is no posterior, if the evidence is 0 or infinite."""
    if log_evidence == -np.inf:
        return NoAnswer(
            "This prior rules out the data: it gives what was seen no chance at all, "
            "so there is nothing to update. Widen the prior, or check the data.",
            *place,
        )
    if not np.isfinite(log_evidence):
        return NoAnswer(
            "The posterior is improper (it has no finite total): the data are too few, or too "
            "alike, for a prior this open. Enter more data, or give the prior a range.",
            *place,
        )
    return None


class Posterior(ABC):
    """What one prior becomes after some of the data. It computes only what is asked for."""

    @abstractmethod
    def distribution(self, quantity: str) -> Distribution | None:
        """None where it is improper, or the prior rules the data out."""

    @property
    @abstractmethod
    def problem(self) -> NoAnswer | None:
        """Why there is no posterior. Its place is within the prior."""

    @property
    @abstractmethod
    def log_evidence(self) -> float:
        """log ∫ prior × likelihood, up to a constant that is the same for every prior."""

    @abstractmethod
    def weights(self, parameter: str) -> Array | None:
        """The probability of each component, if the belief is a mixture."""

    @property
    def is_sampled(self) -> bool:
        return False
