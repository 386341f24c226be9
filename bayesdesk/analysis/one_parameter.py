"""The model of every kind that has a single unknown."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.effect import EffectKind
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.tallied import A
from bayesdesk.stats.distributions.distribution import Continuous, Points
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.distributions.updating import update
from bayesdesk.stats.numerics.arrays import Array, Number


class OneParameterKind(EffectKind[A], ExactData):
    parameter: str
    shows_arithmetic = True

    @abstractmethod
    def likelihood_of(self, totals: Sequence[Number]) -> Likelihood:
        """From summed tallies: numbers, or columns for a stack."""

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [(self.parameter,)]

    def rows_likelihood(self, start: int, stop: int) -> Likelihood | None:
        totals = self.totals(start, stop)
        return self.likelihood_of(totals) if totals[0] > 0 else None

    def direct_data(self, quantity: str, start: int, stop: int) -> Likelihood | None:
        return self.rows_likelihood(start, stop)

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        return self.rows_likelihood(start, stop) if effect == self.parameter else None

    def component_log_likelihoods(self, before: Posterior, start: int, stop: int) -> Array:
        prior, likelihood = before.distribution(self.parameter), self.rows_likelihood(start, stop)
        assert isinstance(prior, Mixture | Points)
        if likelihood is None:
            return np.zeros(len(prior.weights))
        if isinstance(prior, Points):
            return likelihood.log_at(prior.values) + likelihood.log_constant
        logs = [update(component, likelihood).log_evidence for component in prior.components]
        return np.array(logs) + likelihood.log_constant

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """All the steps that have data at once, as a stack."""
        totals, prior = self.running[steps], beliefs[self.parameter]
        empty = int((totals[:, 0] == 0).sum())
        if empty:
            yield from [next(super().tracks(beliefs, [0], quantity))] * empty
        if empty < len(steps):
            updated = update(prior, self.likelihood_of(list(totals[empty:].T[:, :, None])))
            stack = updated.distribution
            track = Track.of_stack(stack, self.analysis.level, self.marks(quantity))
            sure = isinstance(prior, Continuous) and prior.proper
            yield track if sure else track.only_where(np.isfinite(updated.log_evidence))
