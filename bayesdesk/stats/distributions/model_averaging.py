"""The posterior under mixture priors, by Bayesian model averaging.

Each choice k of one leaf from every prior is a model of its own, with prior weight w_k and evidence
m_k. The posterior is Σ w_k m_k p_k / Σ w_k m_k, where p_k is that model's posterior. So a model
need only be written for one curve, or one list of exact values, for each parameter.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Generic, TypeVar

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution, Leaf, Points, Simple
from bayesdesk.stats.distributions.mixture import MaybeDistribution, combine
from bayesdesk.stats.numerics.arrays import Array, Number, log_sum, quiet, side_by_side
from bayesdesk.stats.numerics.scales import Scale

Model = TypeVar("Model")

_LOG_TINIEST = -745.0  # exp of anything less rounds to 0


class ModelAverage(Generic[Model]):
    """`fit` makes the model for one leaf of each prior, by name.

    `log_evidence` gives a model's as a number, or as a column for a stack.
    """

    def __init__(
        self,
        leaves: Mapping[str, Sequence[Leaf]],
        fit: Callable[[dict[str, Simple]], Model],
        log_evidence: Callable[[Model], Number],
    ) -> None:
        self._cases = [dict(zip(leaves, case, strict=True)) for case in product(*leaves.values())]
        self._log_evidence_of = log_evidence
        self.models = [
            fit({name: leaf.distribution for name, leaf in case.items()}) for case in self._cases
        ]

    @lazy
    @quiet
    def _log_terms(self) -> Array:
        """log w_k m_k."""
        priors = [sum(leaf.log_weight for leaf in case.values()) for case in self._cases]
        return priors + side_by_side([self._log_evidence_of(model) for model in self.models])

    @lazy
    def log_evidence(self) -> Number:
        """log Σ w_k m_k. Unless it is finite, there is no posterior to ask about."""
        return log_sum(self._log_terms) if self.models else -np.inf

    @lazy
    def likely(self) -> tuple[list[Model], Array]:
        """The models whose posterior probability does not round to 0, and its log for each."""
        logs = self._log_terms - self.log_evidence
        kept = np.flatnonzero((np.atleast_2d(logs) > _LOG_TINIEST).any(axis=0))
        return [self.models[index] for index in kept], logs[..., kept]

    def marginal(self, scale: Scale, of: Callable[[Model], MaybeDistribution]) -> MaybeDistribution:
        """The posterior of a quantity, from its posterior in each model."""
        models, log_weights = self.likely
        return combine(scale, [of(model) for model in models], log_weights)

    @quiet
    def component_weights(
        self, name: str, prior: Distribution, posterior: Callable[[], Distribution | None]
    ) -> Array | None:
        """The posterior probability of each component of one prior; None if it is a single curve.

        That parameter's `posterior` is asked for only if a model holds several of its exact values.
        """
        if prior.component_weights is None:
            return None
        leaves = [case[name] for case in self._cases]
        if isinstance(prior, Points) and any(x.distribution.exact_value is None for x in leaves):
            after = posterior()
            assert isinstance(after, Points)
            return _listed_weights(prior, after)
        shares = np.exp(self._log_terms - self.log_evidence).ravel()
        components = [leaf.component for leaf in leaves]
        return np.bincount(components, shares, len(prior.component_weights))


def _listed_weights(prior: Points, posterior: Points) -> Array:
    """In the prior's order. A value listed twice shares its probability as it did before."""
    (values, before), (left, after) = prior.distinct, posterior.distinct
    factors = np.zeros(len(values))
    factors[values.searchsorted(left)] = after
    factors /= np.maximum(before, 1e-300)
    return prior.weights * factors[values.searchsorted(prior.values)]
