"""The random-effects model under any beliefs. A mixture is fitted part by part."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bayesdesk.lazy import lazy
from bayesdesk.stats.distributions.distribution import Continuous, Distribution, Points
from bayesdesk.stats.distributions.mixture import Mixture
from bayesdesk.stats.distributions.product import Product
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.models.hierarchical.fit import RandomEffectsFit, Stack
from bayesdesk.stats.models.hierarchical.grid import RandomEffectsModel, Simple
from bayesdesk.stats.models.hierarchical.marginals import Marginals
from bayesdesk.stats.models.hierarchical.studies import Studies
from bayesdesk.stats.numerics.arrays import Array, log_sum, quiet
from bayesdesk.stats.numerics.scales import POSITIVE, Scale


@quiet
def simple_parts(
    belief: Distribution, scale: Scale, log_weight: float = 0.0, top: int | None = None
) -> Iterator[tuple[float, Simple, int]]:
    """Each part's log weight, the part, and the outermost component that it belongs to."""
    if isinstance(belief, Continuous):
        yield log_weight, Product.on_scale(belief, scale), top or 0
        return
    assert isinstance(belief, Mixture | Points)
    if isinstance(belief, Mixture):
        for index, (part, log) in enumerate(
            zip(belief.components, belief.log_weights, strict=True)
        ):
            if log > -np.inf:
                yield from simple_parts(
                    part, scale, log_weight + log, index if top is None else top
                )
        return
    # A tau of exactly 0 is another model, in which a true effect has no spread of its own.
    zero = (belief.values == 0) & (scale is POSITIVE)
    for group in (zero, ~zero):
        logs = np.where(group, belief.log_weights, -np.inf)
        if (total := log_sum(logs)) > -np.inf:
            yield (
                log_weight + total,
                Points(scale, belief.values[group], logs[group] - total),
                top or 0,
            )


class RandomEffects:
    """With several rows in `chosen` it is a stack, and only `track` may be asked."""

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
    def _parts(self) -> list[tuple[float, RandomEffectsFit, dict[str, int]]]:
        effects = list(simple_parts(self.beliefs["effect"], self.scale))
        taus = list(simple_parts(self.beliefs["tau"], POSITIVE))
        return [
            (
                first + second,
                RandomEffectsFit(
                    RandomEffectsModel(self.studies, self.chosen, effect, tau), self.scale
                ),
                {"effect": i, "tau": j},
            )
            for first, effect, i in effects
            for second, tau, j in taus
        ]

    @property
    def part_count(self) -> int:
        return len(self._parts)

    @property
    def at_an_end(self) -> bool:
        """Whether mu may be exactly at an end of its range, where its z is infinite."""
        effects = (fit.problem.effect for _, fit, _ in self._parts)
        return any(
            isinstance(e, Points) and np.isinf(self.scale.to_z(e.values)).any() for e in effects
        )

    @lazy
    def _logs(self) -> Array:
        """Prior weight × evidence, by member and part."""
        return np.column_stack([weight + fit.log_evidence for weight, fit, _ in self._parts])

    @lazy
    def log_evidences(self) -> Array:
        return log_sum(self._logs)[:, 0]

    @property
    def log_evidence(self) -> float:
        if not len(self.studies):
            return 0.0 if all(belief.proper for belief in self.beliefs.values()) else np.inf
        return float(self.log_evidences[0])

    @lazy
    def _weighed(self) -> tuple[list[RandomEffectsFit], Array]:
        """The parts that the data leave standing, and their log probabilities."""
        logs = self._logs - self.log_evidences[:, None]
        kept = np.flatnonzero((logs > -700).any(axis=0))
        return [self._parts[index][1] for index in kept], logs[:, kept]

    def distribution(self, quantity: str | int) -> Distribution | None:
        """Of "effect", "tau", "new_study", or the true effect in the study at an index."""
        if not len(self.studies) and quantity in self.beliefs:
            belief = self.beliefs[str(quantity)]
            return belief if belief.proper else None
        if not np.isfinite(self.log_evidence):
            return None
        if quantity not in self._found:
            fits, logs = self._weighed
            members = [
                _member(
                    *(
                        (fit.stack(quantity), 0)
                        if isinstance(quantity, str)
                        else fit.study(quantity)
                    )
                )
                for fit in fits
            ]
            self._found[quantity] = self._mixed(quantity, members, logs[0])
        return self._found[quantity]

    def _mixed(self, quantity: str | int, parts: list[Distribution], logs: Array) -> Distribution:
        if len(parts) == 1:
            return parts[0]
        scale = POSITIVE if quantity == "tau" else self.scale
        exact = [part for part in parts if isinstance(part, Points)]
        if len(exact) < len(parts):
            return Mixture(scale, tuple(parts), logs)
        weights = [part.log_weights + logs[..., i, None] for i, part in enumerate(exact)]
        values = np.concatenate([part.values for part in exact])
        return Points(scale, values, np.concatenate(weights, axis=-1))

    def weights(self, parameter: str) -> Array | None:
        belief, after = self.beliefs[parameter], self.distribution(parameter)
        if not isinstance(belief, Mixture | Points) or after is None:
            return None
        if after is belief:
            return belief.weights
        if isinstance(belief, Mixture):
            tops = [top[parameter] for _, _, top in self._parts]
            return np.bincount(tops, np.exp(self._logs[0] - self.log_evidence), len(belief.weights))
        assert isinstance(after, Points)
        # A value that is listed twice shares its probability as it did before.
        (values, before), (left, now) = belief.distinct, after.distinct
        factors = np.zeros(len(values))
        factors[values.searchsorted(left)] = now
        factors /= np.maximum(before, 1e-300)
        return belief.weights * factors[values.searchsorted(belief.values)]

    @lazy
    def _defined(self) -> "tuple[Array, RandomEffects]":
        """The members that have a posterior, and the model of those alone."""
        defined = np.isfinite(self.log_evidences)
        effect, tau = self.beliefs.values()
        rest = RandomEffects(self.studies, effect, tau, self.scale, self.chosen[defined])
        return defined, self if defined.all() else rest

    def track(self, quantity: str, level: float, thresholds: tuple[float, ...]) -> Track:
        """A row for each member; NaN where it has no posterior."""
        defined, model = self._defined
        sizes = 3, len(thresholds), len(thresholds)
        whole = Track(*(np.full((len(defined), size), np.nan) for size in sizes))
        if defined.any():
            fits, logs = model._weighed
            stack = self._mixed(quantity, [fit.stack(quantity) for fit in fits], logs)
            found = Track.of_stack(stack, level, thresholds)
            for name, part in vars(found).items():
                getattr(whole, name)[defined] = part
        return whole


def _member(stack: Stack, index: int) -> Distribution:
    if isinstance(stack, Points):
        return replace(stack, log_weights=stack.log_weights[index])
    assert isinstance(stack, Marginals)
    return stack.member(index)
