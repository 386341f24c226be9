"""The groups, taken through the EXNEX model: one fit for each factor."""

from abc import ABC
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from bayesdesk.analysis.capabilities import Previews
from bayesdesk.analysis.posterior import Beliefs, Posterior, no_answer
from bayesdesk.analysis.tallied import Tallied
from bayesdesk.errors import NoAnswer
from bayesdesk.kinds.groups.question import GroupsQuestion
from bayesdesk.kinds.groups.rows import Group, by_factor
from bayesdesk.kinds.groups.stored import GroupsAnalysis
from bayesdesk.kinds.meta_analysis.model import MAX_PARTS
from bayesdesk.kinds.meta_analysis.studies import likelihoods
from bayesdesk.lazy import lazy
from bayesdesk.stats.classical import Classical, classical_estimate
from bayesdesk.stats.distributions.computed import ComputedDensity
from bayesdesk.stats.distributions.distribution import Continuous, Distribution
from bayesdesk.stats.distributions.families import Improper
from bayesdesk.stats.distributions.summary import Summary, Track
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import REAL, UNIT

if TYPE_CHECKING:
    from bayesdesk.stats.models.hierarchical.exnex import Exnex
    from bayesdesk.stats.models.hierarchical.studies import Studies

MANY = 50  # groups; with more, the work is slow enough to show its progress
_STEPS_AT_ONCE = 32
_SHARED = {"overall": "effect", "tau": "tau"}  # the engine's names


def _refusal(beliefs: Beliefs) -> NoAnswer | None:
    for name, belief in beliefs.items():
        if not belief.proper:
            message = "A belief that is flat without end cannot be used here. Give it a range."
            return NoAnswer(message, "beliefs", name)
    if beliefs["alike"].exact_value is None:
        return NoAnswer("The chance of being alike must be one exact value.", "beliefs", "alike")
    for name in ("overall", "alone"):
        if beliefs[name].split()[0] is not None:
            return NoAnswer("This belief must be a range, with no exact value.", "beliefs", name)
    if len(beliefs["overall"].leaves()) * len(beliefs["tau"].leaves()) > MAX_PARTS:
        message = f"The parts of the overall value times those of tau can be at most {MAX_PARTS}."
        return NoAnswer(message, "beliefs")
    return None


class GroupsPosterior(Posterior):
    def __init__(
        self,
        beliefs: Beliefs,
        groups: list[Group],
        factor: str,
        fit: Callable[[list[Group]], "Exnex"],
    ) -> None:
        """`factor` is the one that `overall` and `tau` are about. `fit` takes groups with data."""
        self.beliefs, self.groups, self.factor, self._fit = beliefs, groups, factor, fit
        self.refusal = _refusal(beliefs)
        self.found: dict[Any, Any] = {}  # what has been concluded from it
        self._fits: dict[str, Exnex] = {}

    @property
    def alike(self) -> float:
        return float(self.beliefs["alike"].exact_value or 0)

    @lazy
    def fitted(self) -> dict[str, list[Group]]:
        """The groups that have data, by factor."""
        return by_factor([group for group in self.groups if group.has_data])

    def fit(self, factor: str) -> "Exnex":
        if factor not in self._fits:
            self._fits[factor] = self._fit(self.fitted.get(factor, []))
        return self._fits[factor]

    @lazy
    def _places(self) -> dict[str, tuple[str, int | None]]:
        places: dict[str, tuple[str, int | None]]
        places = {group.quantity: (group.factor, None) for group in self.groups}
        for factor, groups in self.fitted.items():
            places |= {group.quantity: (factor, index) for index, group in enumerate(groups)}
        return places

    def distribution(self, quantity: str) -> Distribution | None:
        if self.problem:
            return None
        if quantity in ("alike", "alone"):
            return self.beliefs[quantity]
        if quantity in _SHARED:
            return self.fit(self.factor).shared.distribution(_SHARED[quantity])
        factor, index = self._places.get(quantity, (self.factor, None))
        return self.fit(factor).new_group if index is None else self.fit(factor).group(index)

    @lazy
    def problem(self) -> NoAnswer | None:
        return self.refusal or no_answer(self.log_evidence, "beliefs")

    @property
    def log_evidence(self) -> float:
        return -np.inf if self.refusal else self.fit(self.factor).log_evidence

    def weights(self, parameter: str) -> Array | None:
        if self.problem or parameter not in _SHARED:
            return None
        return self.fit(self.factor).shared.weights(_SHARED[parameter])


class Between(Posterior):
    """While the slider moves: a place between two settings that have been fitted already."""

    def __init__(self, ends: Sequence[GroupsPosterior], alike: Distribution) -> None:
        self.ends, self._alike = ends, alike
        low, high = ends[0].alike, ends[-1].alike
        self.share = ((alike.exact_value or 0.0) - low) / (high - low) if high > low else 0.0
        self.nearest = ends[int(self.share > 0.5)]

    def distribution(self, quantity: str) -> Distribution | None:
        return self._alike if quantity == "alike" else self.nearest.distribution(quantity)

    @property
    def problem(self) -> NoAnswer | None:
        return self.nearest.problem

    @property
    def log_evidence(self) -> float:
        return self.nearest.log_evidence

    def weights(self, parameter: str) -> Array | None:
        return self.nearest.weights(parameter)


class GroupsModel(GroupsQuestion, Previews, ABC):
    _last_summary: Summary | None = None

    @property
    def most_kept(self) -> int:
        return 60

    @lazy
    def _latest(self) -> "list[GroupsModel]":
        """A fit outlives the kind that began it, and must report to whoever now waits for it."""
        return [self]

    def reuse_data(self, other: Tallied[GroupsAnalysis]) -> None:
        super().reuse_data(other)
        assert isinstance(other, GroupsModel)
        self._latest = other._latest
        self._latest[0] = self

    def groups_in(self, start: int, stop: int) -> list[Group]:
        return [group for group in self.groups if start <= group.row < stop]

    def likelihoods(self, groups: list[Group]) -> "Studies":
        from bayesdesk.stats.models.hierarchical.binomial_study import rate_study
        from bayesdesk.stats.models.hierarchical.studies import NonNormalStudies, NormalStudies

        if self.is_like_studies or not groups:
            return likelihoods([group.study for group in groups if group.study])
        if self.analysis.measure == "mean":
            return NormalStudies(*np.array([(group.estimate, group.se) for group in groups]).T)
        return NonNormalStudies([rate_study(group.events, group.size) for group in groups])

    def _fit(self, beliefs: Beliefs, groups: list[Group]) -> "Exnex":
        from bayesdesk.stats.models.hierarchical.exnex import Exnex, SeparateGroups

        alone, latest = beliefs["alone"].split()[1], self._latest
        assert isinstance(alone, Continuous)
        key = "separate", beliefs["alone"], *(group.row for group in groups)
        separate = self.kept(
            key, lambda: SeparateGroups(self.likelihoods(groups), alone, self.plain.scale)
        )
        alike = float(beliefs["alike"].exact_value or 0)
        fit = Exnex(separate, beliefs["overall"], beliefs["tau"], alike)
        if len(groups) > MANY:
            fit.progress = lambda done: latest[0].progress(done)
        return fit

    def exact(self, beliefs: Beliefs, upto: int) -> GroupsPosterior:
        groups = self.groups_in(0, upto)
        return GroupsPosterior(beliefs, groups, self.factor, lambda some: self._fit(beliefs, some))

    def settings(self, beliefs: Beliefs, upto: int) -> list[GroupsPosterior]:
        """The fits along the slider under these other beliefs, in order, once they are made."""
        key = "slider", upto, *(beliefs[name] for name in ("overall", "tau", "alone"))
        return self.kept(key, list)

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        if upto and not self.is_preview:
            return self.exact(beliefs, upto)
        alike, fits = beliefs["alike"].exact_value, self.settings(beliefs, upto)
        if self.is_preview and fits and alike is not None:
            above = next((i for i, fit in enumerate(fits) if i and alike <= fit.alike), 0)
            return Between(fits[max(above - 1, 0) : above + 1], beliefs["alike"])
        found = self.exact(beliefs, upto)
        if not (upto or found.refusal):  # the prior itself stands still until the slider does
            fits[:] = [found]
        return found

    def summarise(self, distribution: Distribution | None, quantity: str) -> Summary | None:
        """Groups without data of their own all have the one distribution."""
        last = self._last_summary
        if last and last.distribution is distribution and last.thresholds == self.marks(quantity):
            return last
        self._last_summary = super().summarise(distribution, quantity)
        return self._last_summary

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """While the slider moves, the earlier steps stay as they were. They follow after it."""
        others = (beliefs[name] for name in ("overall", "tau", "alone"))
        key = "track", quantity, self.analysis.level, self.marks(quantity), *others
        known: list[Track] = self.kept(key, list)
        if self.is_preview and known:
            yield from known
            return
        pieces = []
        for piece in self._tracks(beliefs, steps, quantity):
            pieces.append(piece)
            yield piece
        known[:] = pieces

    def _tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """The steps of the overall value and of tau are fitted together, as a stack."""
        whole = self.exact(beliefs, len(self.analysis.data))
        if quantity not in _SHARED or whole.refusal or not whole.fit(whole.factor).borrows:
            yield from super().tracks(beliefs, steps, quantity)
            return
        rows = [group.row for group in whole.fitted[whole.factor]]
        counts = np.searchsorted(rows, steps)
        empty = int((counts == 0).sum())
        yield from super().tracks(beliefs, steps[:empty], quantity)
        for start in range(empty, len(steps), _STEPS_AT_ONCE):
            chosen = 1.0 * (np.arange(len(rows)) < counts[start : start + _STEPS_AT_ONCE, None])
            stack = whole.fit(whole.factor).shared_after(chosen)
            yield stack.track(_SHARED[quantity], self.analysis.level, self.marks(quantity))

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        return ("tau", "alike") if quantity == "overall" else ()

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """If any group may stand apart then all may, so the data set no limit on `overall`."""
        from bayesdesk.stats.models.hierarchical.posterior import RandomEffects

        groups, scale = [g for g in self.groups_in(start, stop) if g.has_data], self.plain.scale
        if own := [group for group in groups if group.quantity == quantity]:
            study = self.likelihoods(own)

            def log_f(z: Array) -> Array:
                return study.log_likelihood(np.zeros(1, int), z.ravel()).reshape(z.shape)

            marks = [(study.estimates[0], study.errors[0])]
            return ComputedDensity(scale, log_f, marks) if study.slopes.all() else None
        groups = by_factor(groups).get(self.factor, [])
        if not (groups and quantity == "overall" and "alike" in nuisances):
            return None
        if nuisances["alike"].exact_value != 1:
            return None
        flat = RandomEffects(self.likelihoods(groups), Improper(scale), nuisances["tau"], scale)
        return flat.distribution("effect")

    def own_results(self) -> dict[int, Any]:
        """Each group's estimate and confidence interval, by row."""
        measure, level = self.analysis.measure, self.analysis.level
        return self.kept(
            ("own", level), lambda: {g.row: g.own_result(measure, level) for g in self.informative}
        )

    def classical(self, upto: int) -> dict[str, Classical]:
        groups, own, scale = self.groups_in(0, upto), self.own_results(), self.plain.scale
        pooled = self.pooled(by_factor(groups).get(self.factor, []))
        found = dict.fromkeys(_SHARED, Classical(None, None, None, None))
        if pooled:
            null = self.null("overall")
            z = classical_estimate(pooled.estimate, pooled.se, self.analysis.level, null, scale)
            method = "DerSimonian and Laird's average of the groups, each weighed by its precision."
            of = "" if scale is REAL else "log odds" if scale is UNIT else "log"
            found["overall"] = replace(z, exact=None, se_of=of, method=method)
            tau = None if pooled.p_value is None else pooled.tau
            found["tau"] = Classical(tau, None, None, None)
        for group in (group for group in groups if group.has_data):
            found[group.quantity] = Classical(own[group.row][0], None, None, own[group.row][1])
        return found
