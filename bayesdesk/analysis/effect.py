"""The marginal likelihood of one parameter, the *effect*, and all that follows from it.

With the nuisance parameters λ integrated out under their own beliefs,

    L(θ) = ∫ p(data | θ, λ) p(λ) dλ,    posterior ∝ p(θ) L(θ),    evidence = ∫ p(θ) L(θ) dθ.

L does not depend on the prior of θ, so it is found once, and another prior costs a 1-D product.
Where impossible pairs (θ, λ) are cut from the joint prior, L before any data is the probability
that θ is possible. The prior is then p(θ) L(θ), and the evidence is divided by the total of that.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial

import numpy as np

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.posterior import Beliefs, Posterior, is_always_possible, no_answer
from bayesdesk.analysis.tallied import A
from bayesdesk.errors import NoAnswer
from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.numerics.arrays import Array


class EffectLikelihood:
    """The capability of giving a parameter's marginal likelihood. The tipping map reads it."""

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        """L for these rows, up to a constant that is the same for every prior.

        `nuisances` are the prior's other beliefs. None where the rows say nothing, or the kind has
        no such curve for these beliefs. A costly one should be interpolated:
        `ComputedLikelihood.interpolating`.
        """
        return None


def kept_likelihood(
    kind: Kind[A], effect: str, beliefs: Beliefs, start: int, stop: int
) -> Likelihood | None:
    """The kind's `effect_likelihood`, kept while only the belief about the effect changes."""
    nuisances = {name: each for name, each in beliefs.items() if name != effect}
    supply = kind.capability(EffectLikelihood).effect_likelihood
    key = "effect", effect, start, stop, frozenset(nuisances.items())
    return kind.kept(key, partial(supply, effect, nuisances, start, stop))


class EffectPosterior(Posterior):
    """The effect's prior times its likelihood. Other quantities wait until they are asked for."""

    def __init__(
        self,
        effect: str,
        beliefs: Beliefs,
        likelihood: Likelihood | None,
        cut: Likelihood | None = None,
        joint: Callable[[Updated], Posterior] | None = None,
    ) -> None:
        """`cut` is L before any data. `joint` gives the rest, from the effect's posterior."""
        self._effect, self._beliefs, self._prior = effect, beliefs, beliefs[effect]
        self._likelihood, self._cut, self._find_joint = likelihood, cut, joint

    @lazy
    def updated(self) -> Updated:
        if self._likelihood is None:
            return Updated(self._prior, lambda: 0.0 if self._prior.proper else np.inf)
        return update(self._prior, self._likelihood)

    @lazy
    def joint(self) -> Posterior:
        """That of every other quantity."""
        assert self._find_joint is not None
        return self._find_joint(self.updated)

    def distribution(self, quantity: str) -> Distribution | None:
        if quantity != self._effect:
            return self.joint.distribution(quantity)
        return None if self.problem else self.updated.distribution

    @lazy
    def problem(self) -> NoAnswer | None:
        if is_always_possible(self._beliefs):
            return None
        is_alone = len(self._beliefs) == 1
        return no_answer(self.log_evidence, "beliefs", *[self._effect] * is_alone)

    @lazy
    def log_evidence(self) -> float:
        evidence = float(self.updated.log_evidence)
        evidence += self._likelihood.log_factor if self._likelihood else 0.0
        if self._cut is None or not np.isfinite(evidence):
            return evidence
        kept = float(update(self._prior, self._cut).log_evidence)
        return evidence - kept if np.isfinite(kept) else evidence  # an improper prior has no total

    def weights(self, parameter: str) -> Array | None:
        if parameter == self._effect:
            return self.updated.distribution.component_weights
        return self.joint.weights(parameter)


class EffectKind(Kind[A], EffectLikelihood):
    """A kind whose model is `effect_likelihood`. The effect comes first in each belief set."""

    @abstractmethod
    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None: ...

    def joint_posterior(
        self, beliefs: Beliefs, start: int, stop: int, effect: Updated | None
    ) -> Posterior:
        """A kind with other quantities gives them here. `effect` is the effect's posterior; where
        there was no likelihood it is None, and this must give the effect too. If there is no
        posterior, each of its distributions must be None."""
        return EffectPosterior(self.effect_in(beliefs), beliefs, None)

    def effect_in(self, beliefs: Beliefs) -> str:
        """The name of the effect that these beliefs are about."""
        return next(names[0] for names in self.belief_sets() if names[0] in beliefs)

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        return self.posterior(beliefs, 0, upto)

    def posterior(self, beliefs: Beliefs, start: int, stop: int) -> Posterior:
        """`update`, for any run of rows."""
        effect, joint = self.effect_in(beliefs), partial(self.joint_posterior, beliefs, start, stop)
        likelihood = kept_likelihood(self, effect, beliefs, start, stop)
        if likelihood is None:
            return joint(None)
        return EffectPosterior(effect, beliefs, likelihood, self.cut(effect, beliefs, stop), joint)

    def cut(self, effect: str, beliefs: Beliefs, upto: int) -> Likelihood | None:
        """L before any data, under the model that serves for so many rows."""
        return kept_likelihood(self, effect, beliefs, 0, 0)

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        others = (
            name for names in self.belief_sets() if names[0] == quantity for name in names[1:]
        )
        return tuple(dict.fromkeys(others))

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """L scaled to an area of 1, if it has one. A nuisance that is needed but not given takes
        the default prior's belief."""
        sets = [names for names in self.belief_sets() if names[0] == quantity]
        if not sets:
            return None
        defaults = {
            name: resolve(self.presets()[0].beliefs[name], self.quantities[name]).distribution
            for name in min(sets, key=len)[1:]
        }
        likelihood = kept_likelihood(self, quantity, {**defaults, **nuisances}, start, stop)
        curve = likelihood.normalised() if likelihood else None
        return curve if curve and np.isfinite(curve.log_mass) else None
