"""What two proportions and two rates have in common: the model of two arms of counted events."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.capabilities import ExactData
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
from bayesdesk.stats.models.strata.confounding import Confounding, of_counts
from bayesdesk.stats.models.two_arm.posterior import TwoGroups, compare_groups
from bayesdesk.stats.models.two_arm.timeline import quick_tracks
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


class CountedComparison(StratifiedKind[S], ExactData):
    scale: Scale  # of an arm
    model_names: Mapping[str, str]  # `TwoGroups`' name for a quantity, where it differs

    @abstractmethod
    def counts(self, arm: Arm, start: int, stop: int) -> Binomial | Poisson | None: ...

    @abstractmethod
    def stratified_data(self, beliefs: Beliefs, upto: int) -> Any:
        """The `Strata` of the first rows."""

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
        pooled = start > 0 or not self.is_stratified(stop)
        return self.counts(quantity, start, stop) if quantity in ARMS and pooled else None

    def _name(self, quantity: str) -> Any:
        return self.model_names.get(quantity, quantity)

    def _model(self, beliefs: Beliefs, start: int, stop: int) -> JointModel:
        anchor = "baseline" if "baseline" in beliefs else "control"
        link = self._link(beliefs)
        if start == 0 and self.is_stratified(stop):
            from bayesdesk.stats.models.strata.common_ratio import (
                CommonRatio,  # not needed at start-up
            )

            strata, common = self.stratified_data(beliefs, stop), self._name(self.common)
            if link != "treatment":
                return CommonRatio(strata, self._name(link), beliefs[link])
            return CommonRatio(
                strata, common, _implied(beliefs[anchor], beliefs[link], self.scale, common)
            )
        control, treatment = (self.arm_likelihood(arm, beliefs, start, stop) for arm in ARMS[::-1])
        both = beliefs[anchor], self._name(link), beliefs[link]
        return compare_groups(*both, control, treatment, self.scale, anchor == "baseline")

    def _link(self, beliefs: Beliefs) -> str:
        return next(name for name in beliefs if name == "treatment" or name in self.contrasts)

    @property
    def contrasts(self) -> set[str]:
        return {self.common, *self.model_names}

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        model = self._model(beliefs, 0, upto)
        return JointPosterior(model, beliefs, self.model_names, {self._link(beliefs): "other"})

    def classical_by_quantity(self, found: Mapping[str, Classical]) -> dict[str, Classical]:
        nothing = Classical(None, None, None, None)
        return {name: found.get(self._name(name), nothing) for name in self.main_quantities}

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        if quantity not in self.main_quantities or beliefs.keys() & self.nuisances(quantity):
            yield from super().tracks(beliefs, steps, quantity)
            return
        for start in range(0, len(steps), _STEPS_AT_ONCE):
            some = steps[start : start + _STEPS_AT_ONCE]
            models = {upto: self._model(beliefs, 0, upto) for upto in some}
            plain = {i: model for i, model in models.items() if isinstance(model, TwoGroups)}
            asked = self._name(quantity), self.analysis.level, self.marks(quantity)
            found = dict(zip(plain, quick_tracks(list(plain.values()), *asked), strict=True))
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
        return self._model({**beliefs, **nuisances}, start, stop).distribution(self._name(quantity))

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
        return of_counts(self.tables(tallies), self.scale is UNIT)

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
