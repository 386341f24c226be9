"""Presents a model with several unknowns as a Posterior, under a kind's own names."""

from collections.abc import Mapping
from typing import Any, Protocol

from bayesdesk.analysis.posterior import Beliefs, Posterior, is_always_possible, no_answer
from bayesdesk.errors import NoAnswer
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.numerics.arrays import Array


class JointModel(Protocol):
    @property
    def log_evidence(self) -> Any: ...

    def distribution(self, name: Any) -> Distribution | None: ...

    def weights(self, name: Any) -> Array | None: ...


class JointPosterior(Posterior):
    def __init__(
        self,
        model: JointModel,
        beliefs: Beliefs,
        quantities: Mapping[str, str],
        parameters: Mapping[str, str],
    ) -> None:
        """The mappings give the model's name for a quantity or a belief, where it differs."""
        self.model, self._beliefs = model, beliefs
        self._quantities, self._parameters = quantities, parameters

    def distribution(self, quantity: str) -> Distribution | None:
        return self.model.distribution(self._quantities.get(quantity, quantity))

    @lazy
    def problem(self) -> NoAnswer | None:
        if is_always_possible(self._beliefs):
            return None
        return no_answer(self.log_evidence, "beliefs")

    @property
    def log_evidence(self) -> float:
        return float(self.model.log_evidence)

    def weights(self, parameter: str) -> Array | None:
        return self.model.weights(self._parameters.get(parameter, parameter))
