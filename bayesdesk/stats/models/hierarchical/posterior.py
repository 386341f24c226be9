"""The posterior of the random-effects model under any priors on the effect and on tau."""

from dataclasses import replace

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Leaf, Points
from bayesdesk.stats.distributions.mixture import combine
from bayesdesk.stats.distributions.model_averaging import ModelAverage
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.models.hierarchical.fit import RandomEffectsFit
from bayesdesk.stats.models.hierarchical.grid import RandomEffectsModel
from bayesdesk.stats.models.hierarchical.marginals import TabulatedStack
from bayesdesk.stats.models.hierarchical.studies import Studies
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, Scale


@quiet
def _leaves(prior: Distribution, scale: Scale) -> list[Leaf]:
    """The prior's leaves, on this working scale."""
    leaves = []
    for log_weight, part, component in prior.leaves():
        if isinstance(part, Continuous):
            leaves.append(Leaf(log_weight, Product.on_scale(part, scale), component))
            continue
        # A tau of exactly 0 is another model, in which a true effect has no spread of its own.
        zero = (part.values == 0) & (scale is POSITIVE)
        for group in (zero, ~zero):
            if (total := log_sum(np.where(group, part.log_weights, -np.inf))) > -np.inf:
                values = Points(scale, part.values[group], part.log_weights[group] - total)
                index = int(group.argmax()) if part is prior else component
                leaves.append(Leaf(log_weight + total, values, index))
    return leaves


class RandomEffects:
    """The posterior of the overall effect, of tau, and of each study's true effect.

    With several rows in `chosen` it is a stack, and only `track` may be asked.
    """

    def __init__(
        self,
        studies: Studies,
        effect: Distribution,
        tau: Distribution,
        scale: Scale,
        chosen: Array | None = None,
    ) -> None:
        self.studies, self.scale = studies, scale
        self.beliefs = {"effect": effect, "tau": tau}
        self.chosen = np.ones((1, len(studies))) if chosen is None else chosen
        self._found: dict[str | int, Distribution] = {}

    @lazy
    def _average(self) -> ModelAverage[RandomEffectsFit]:
        effect, tau = self.beliefs.values()
        return ModelAverage(
            {"effect": _leaves(effect, self.scale), "tau": _leaves(tau, POSITIVE)},
            lambda parts: RandomEffectsFit(
                RandomEffectsModel(self.studies, self.chosen, parts["effect"], parts["tau"]),
                self.scale,
            ),
            lambda fit: fit.log_evidence[:, None],
        )

    @property
    def part_count(self) -> int:
        """The number of models that are averaged."""
        return len(self._average.models)

    @property
    def parts(self) -> list[tuple[RandomEffectsFit, float]]:
        """Each of those that is still possible, with its log probability. One member only."""
        fits, logs = self._average.likely
        return list(zip(fits, logs[0].tolist(), strict=True))

    @property
    def at_an_end(self) -> bool:
        """Whether mu may be exactly at an end of its range, where its z is infinite."""
        effects = (fit.model.effect for fit in self._average.models)
        return any(
            isinstance(e, Points) and np.isinf(self.scale.to_z(e.values)).any() for e in effects
        )

    @property
    def log_evidences(self) -> Array:
        """The log marginal likelihood of each member."""
        return self._average.log_evidence[:, 0]

    @property
    def log_evidence(self) -> float:
        if not len(self.studies):
            return 0.0 if all(belief.proper for belief in self.beliefs.values()) else np.inf
        return float(self.log_evidences[0])

    def distribution(self, quantity: str | int) -> Distribution | None:
        """The posterior of "effect", "tau", "new_study", or a study's true effect, by index."""
        if not len(self.studies) and quantity in self.beliefs:
            belief = self.beliefs[str(quantity)]
            return belief if belief.proper else None
        if not np.isfinite(self.log_evidence):
            return None
        if quantity not in self._found:
            fits, logs = self._average.likely
            parts = [_member(fit, quantity) for fit in fits]
            self._found[quantity] = combine(self._scale_of(quantity), parts, logs[0])
        return self._found[quantity]

    def _scale_of(self, quantity: str | int) -> Scale:
        return POSITIVE if quantity == "tau" else self.scale

    def weights(self, parameter: str) -> Array | None:
        """The posterior probability of each component of that prior, if it has components."""
        belief, after = self.beliefs[parameter], self.distribution(parameter)
        if after is None:
            return None
        if after is belief:
            return belief.component_weights
        return self._average.component_weights(parameter, belief, lambda: after)

    @lazy
    def _defined(self) -> "tuple[Array, RandomEffects]":
        """The members that have a posterior, and the model of those alone."""
        defined = np.isfinite(self.log_evidences)
        effect, tau = self.beliefs.values()
        rest = RandomEffects(self.studies, effect, tau, self.scale, self.chosen[defined])
        return defined, self if defined.all() else rest

    def track(self, quantity: str, level: float, thresholds: tuple[float, ...]) -> Track:
        """Quantiles and tail probabilities, in a row for each member; NaN without a posterior."""
        defined, model = self._defined
        sizes = 3, len(thresholds), len(thresholds)
        whole = Track(*(np.full((len(defined), size), np.nan) for size in sizes))
        if defined.any():
            stack: Distribution = model._average.marginal(
                self._scale_of(quantity), lambda fit: fit.stack(quantity)
            )
            found = Track.of_stack(stack, level, thresholds)
            for name, part in vars(found).items():
                getattr(whole, name)[defined] = part
        return whole


def _member(fit: RandomEffectsFit, quantity: str | int) -> Distribution:
    """The posterior of a quantity in a fit that has one member."""
    stack, index = (fit.stack(quantity), 0) if isinstance(quantity, str) else fit.study(quantity)
    if isinstance(stack, Points):
        return replace(stack, log_weights=stack.log_weights[index])
    assert isinstance(stack, TabulatedStack)
    return stack.member(index)
