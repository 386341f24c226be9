"""What two proportions and two rates have in common: the model of two arms of counted events."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.capabilities import ExactData
from bayesdesk.analysis.effect import EffectKind
from bayesdesk.analysis.joint_posterior import JointModel, JointPosterior
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.comparison import ARMS, Arm
from bayesdesk.kinds.common.strata import S, StratifiedKind
from bayesdesk.project.values import Belief, Prior
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import Beta, Gamma, Improper, Normal
from bayesdesk.stats.distributions.likelihoods import Binomial, Likelihood, Poisson
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.models.strata.confounding import Confounding, confounding_in_counts
from bayesdesk.stats.models.two_arm.contours import Link
from bayesdesk.stats.models.two_arm.marginal_likelihood import (
    contrast_likelihood,
    room_for_contrast,
)
from bayesdesk.stats.models.two_arm.posterior import TwoArmPosterior, compare_groups, contour_of
from bayesdesk.stats.models.two_arm.timeline import batched_tracks
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, UNIT, Scale

# A prior on each arm would add imaginary events, which weigh more in the smaller arm.
# 95% of this one lies between ratios of 1/134 and 134. Flat priors on two risks imply an SD of 2.6.
_WEAK = Normal(0, 2.5, POSITIVE)
_EVEN_HANDED = "Weak, on the comparison"
_EVEN_REASON = "It says almost nothing, and treats the two groups alike."
_STEPS_AT_ONCE = 40  # of a timeline; the work can be abandoned between these
# A prior on each arm matters if the smaller has fewer events than this, and is this much smaller.
_FEW_EVENTS, _LOPSIDED = 3, 3


@lru_cache(maxsize=8)
def _implied(
    control: Distribution, treatment: Distribution, scale: Scale, name: str
) -> Distribution:
    """What a prior on each arm says of their ratio. An improper one says what Jeffreys' does."""
    if not (control.proper and treatment.proper):
        control = treatment = Gamma(0.5, 1.0)
    found = compare_groups(control, "treatment", treatment, None, None, scale).distribution(name)
    return found or _WEAK


class CountedComparison(StratifiedKind[S], EffectKind[S], ExactData):
    scale: Scale  # of an arm
    model_names: Mapping[str, str]  # `TwoArmPosterior`' name for a quantity, where it differs

    @abstractmethod
    def counts(self, arm: Arm, start: int, stop: int) -> Binomial | Poisson | None: ...

    @abstractmethod
    def stratified_data(self, beliefs: Beliefs, upto: int) -> Any:
        """The `StratifiedCounts` of the first rows."""

    def arm_likelihood(
        self, arm: Arm, beliefs: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        return self.counts(arm, start, stop)

    def higher_is(self) -> str:
        return binomial.higher_is(getattr(self.analysis, "event_is"))  # noqa: B009

    def belief_set_title(self, names: tuple[str, ...], usual: str) -> str:
        also = "control" in names and "treatment" not in names
        return usual + " and the controls" * also

    def even_handed(self, **more: Belief) -> Prior:
        baseline = self.quantities["baseline"].vague
        assert baseline is not None
        beliefs = {
            self.common: Belief(family="log_normal", mu=_WEAK.mu, sigma=_WEAK.sigma),
            "baseline": baseline,
        } | more
        return Prior(name=_EVEN_HANDED, beliefs=beliefs, reason=_EVEN_REASON)

    def direct_data(self, quantity: str, start: int, stop: int) -> Likelihood | None:
        is_direct = self._pools(start, stop)
        return self.counts(quantity, start, stop) if quantity in ARMS and is_direct else None

    def _name(self, quantity: str) -> Any:
        return self.model_names.get(quantity, quantity)

    def _pools(self, start: int, stop: int) -> bool:
        return start > 0 or not self.is_stratified(stop)

    def _arms(self, beliefs: Beliefs, start: int, stop: int) -> list[Likelihood | None]:
        return [self.arm_likelihood(arm, beliefs, start, stop) for arm in ARMS[::-1]]

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        if effect not in self.contrasts:
            return None
        if not self._pools(start, stop):
            # Not needed at start-up.
            from bayesdesk.stats.models.strata.common_ratio import stratified_likelihood

            return stratified_likelihood(self.stratified_data(nuisances, stop), self._name(effect))
        link, midway = (
            cast(Link, contour_of(self._name(effect), self.scale)),
            "baseline" in nuisances,
        )
        belief = nuisances["baseline" if midway else "control"]
        control, treatment = self._arms(nuisances, start, stop)
        if control and treatment:
            return contrast_likelihood(link, belief, midway, control, treatment)
        is_cut = not (control or treatment or midway) and effect != self.common
        return room_for_contrast(link, belief) if is_cut else None

    def cut(self, effect: str, beliefs: Beliefs, upto: int) -> Likelihood | None:
        """Strata use no belief about the controls, so nothing is cut."""
        return super().cut(effect, beliefs, upto) if self._pools(0, upto) else None

    def joint_posterior(
        self, beliefs: Beliefs, start: int, stop: int, effect: Updated | None
    ) -> Posterior:
        model: JointModel
        if self._pools(start, stop):
            model = self._two_groups(beliefs, start, stop)
        else:
            model = self._in_strata(beliefs, stop, effect)
        return JointPosterior(model, beliefs, self.model_names, {self.effect_in(beliefs): "other"})

    def _two_groups(self, beliefs: Beliefs, start: int, stop: int) -> TwoArmPosterior:
        link, midway = self.effect_in(beliefs), "baseline" in beliefs
        both = beliefs["baseline" if midway else "control"], self._name(link), beliefs[link]
        control, treatment = self._arms(beliefs, start, stop)
        return compare_groups(*both, control, treatment, self.scale, midway)

    def _in_strata(self, beliefs: Beliefs, upto: int, effect: Updated | None) -> JointModel:
        # Not needed at start-up.
        from bayesdesk.stats.models.strata.common_ratio import CommonRatio

        strata, common = self.stratified_data(beliefs, upto), self._name(self.common)
        if effect:
            return CommonRatio(strata, self._name(self.effect_in(beliefs)), effect)
        implied = _implied(beliefs["control"], beliefs["treatment"], self.scale, common)
        return CommonRatio(strata, common, update(implied, strata.likelihood))

    @property
    def contrasts(self) -> set[str]:
        return {self.common, *self.model_names}

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        """None: the data alone are drawn under a flat baseline, whatever the prior."""
        return ()

    def classical_by_quantity(self, found: Mapping[str, Classical]) -> dict[str, Classical]:
        nothing = Classical(None, None, None, None)
        return {name: found.get(self._name(name), nothing) for name in self.main_quantities}

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        if quantity not in self.main_quantities or beliefs.keys() & self.nuisances(quantity):
            yield from super().tracks(beliefs, steps, quantity)
            return
        for start in range(0, len(steps), _STEPS_AT_ONCE):
            some = steps[start : start + _STEPS_AT_ONCE]
            plain = {i: self._two_groups(beliefs, 0, i) for i in some if self._pools(0, i)}
            asked = self._name(quantity), self.analysis.level, self.marks(quantity)
            found = dict(zip(plain, batched_tracks(list(plain.values()), *asked), strict=True))
            for upto in some:
                yield found.get(upto) or next(super().tracks(beliefs, [upto], quantity))

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """A comparison's is under flat priors on the log odds or log rates, which add no events.
        Where that has no finite total, the default's weak prior stands in: see `is_one_sided`."""
        if quantity in nuisances or quantity not in (*ARMS, "baseline", *self.contrasts):
            return None
        if direct := self.direct_data(quantity, start, stop):
            if self.scale is UNIT or not nuisances:
                return direct.normalised()
            found = self.arm_likelihood(cast(Arm, quantity), nuisances, start, stop)
            return found.normalised() if found else None
        control, treatment = (self.counts(arm, start, stop) for arm in ARMS[::-1])
        if control is None or treatment is None:
            return None
        beliefs: dict[str, Distribution] = {"baseline": Improper(self.scale)}
        beliefs[self.common] = Improper(POSITIVE)
        if self.is_one_sided(quantity, start, stop):
            beliefs[self.common] = _WEAK
            beliefs["baseline"] = Beta(0.5, 0.5) if self.scale is UNIT else Improper(POSITIVE, 0.5)
        beliefs |= nuisances
        if self._pools(start, stop):  # no other prior will follow, so a likelihood is not kept
            return self._two_groups(beliefs, start, stop).distribution(self._name(quantity))
        return self.posterior(beliefs, start, stop).distribution(quantity)

    def _cells(self, start: int, stop: int) -> Array:
        """For each stratum: events and non-events among the treated, and then among the controls.
        Exposure stands for a rate's non-events."""
        tallies = (
            self.tallies[start:stop].sum(axis=0)[None] if start else self.stratum_tallies(stop)
        )
        sizes, events = (tallies[:, [i + k for i in self.size_columns]] for k in (0, 1))
        rests = sizes - events * (self.scale is UNIT)
        return np.column_stack([events[:, 0], rests[:, 0], events[:, 1], rests[:, 1]])

    def is_one_sided(self, quantity: str, start: int, stop: int) -> bool:
        a, b, c, d = self._cells(start, stop).T
        both = (a + b).any() and (c + d).any()
        return bool(both and not (a @ d and b @ c)) and not self.direct_data(quantity, start, stop)

    def confounding(self, tallies: Array) -> Confounding:
        return confounding_in_counts(self.tables(tallies), self.scale is UNIT)

    def can_compare(self, tallies: Array) -> bool:
        sizes, events = (tallies[:, [i + k for i in self.size_columns]].sum(1) for k in (0, 1))
        return bool(((events > 0) & ((events < sizes) | (self.scale is not UNIT))).any())

    def tables(self, tallies: Array) -> Array:
        """Events and size: treated, and then controls."""
        return tallies[:, [i + k for i in self.size_columns for k in (1, 0)]]

    def waiting_for(self, scene: Scene) -> str:
        """One arm alone would move the comparison, but only through the vague baseline's shape."""
        empty = [arm for arm in ARMS if self.counts(arm, 0, scene.stop) is None]
        vague = scene.prior.stated.get("baseline") == self.quantities["baseline"].vague
        if len(empty) == 1 and vague and scene.quantity.contrast:
            return (
                f"There is nothing to compare until there are data for {self.arm_name(empty[0])}."
            )
        return ""

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return super().assumptions(scene) + self._imaginary_events(scene)

    def _imaginary_events(self, scene: Scene) -> list[Assumption]:
        """A flat prior on each arm makes the smaller arm's rare events look far more common."""
        stated, default = scene.prior.stated, self.presets()[0]
        vague = [preset.beliefs.get("control") for preset in self.presets()]
        if not all(stated.get(arm) and stated[arm] in vague for arm in ARMS):
            return []
        a, n, c, m = self.tables(self.running[scene.stop : scene.stop + 1])[0]
        rarer = min(a + c, n + m - a - c) if self.scale is UNIT else a + c
        if not 0 < _LOPSIDED * min(n, m) < max(n, m) or rarer * min(n, m) / (n + m) >= _FEW_EVENTS:
            return []

        def edit(analysis: Any) -> Any:
            priors = list(analysis.priors)
            old = priors[scene.index]
            kept = {k: v for k, v in old.beliefs.items() if k not in ARMS}
            beliefs = {k: default.beliefs[k] for k in (self.common, "baseline")} | kept
            priors[scene.index] = replace(
                old, name=default.name, reason=default.reason, beliefs=beliefs
            )
            return replace(analysis, priors=tuple(priors))

        text = (
            "This prior adds imaginary events to each group, which outweigh the smaller one's own."
        )
        return [Assumption(text, "Use a prior that treats them alike", edit, doubted=True)]
