"""What one mean and two means do alike: their SDs, their scale, and their prediction."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import product
from typing import Any, cast

from msgspec.structs import replace

from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.effect import EffectPosterior
from bayesdesk.analysis.joint_posterior import JointPosterior
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import require_size
from bayesdesk.analysis.posterior import Beliefs
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.tallied import A
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Assumption
from bayesdesk.editing import without_quantities
from bayesdesk.errors import InputError, Place
from bayesdesk.kinds.common import binomial, log_scale, measurements
from bayesdesk.project import paths
from bayesdesk.project.values import Row
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution, point
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.numerics.scales import POSITIVE

SDS = ("sd", "sd_treatment", "sd_control")
_logged = lru_cache(maxsize=32)(log_scale.logged)  # so that what depends on a belief is kept


def with_sd_beliefs(analysis: Any, names: tuple[str, ...]) -> Any:
    """Each prior with beliefs about these SDs, and no others. Its first about any SD serves."""
    priors = []
    for prior in analysis.priors:
        beliefs = {name: belief for name, belief in prior.beliefs.items() if name not in SDS}
        first = next(
            (prior.beliefs[name] for name in SDS if name in prior.beliefs), measurements.VAGUE_SD
        )
        beliefs |= {name: prior.beliefs.get(name, first) for name in names}
        priors.append(replace(prior, beliefs=beliefs))
    return replace(analysis, priors=tuple(priors))


def _with_entry(analysis: Any, was: measurements.Entry, groups: tuple[Place, ...]) -> Any:
    """Saying that the spreads are SEs, not SDs, or the reverse, keeps the numbers as typed."""
    if {was, analysis.entry} != {"sd", "se"}:
        return analysis
    rows = list(analysis.data)
    for index, place in product(range(len(rows)), groups):
        if (typed := paths.get(rows[index], (*place, was))) is not None:
            rows[index] = measurements.with_measure(rows[index], (*place, analysis.entry), typed)
    return replace(analysis, data=tuple(rows))


class MeasuredKind(Kind[A], EditsRows, OwnWording):
    """On the log scale, the models are of the logs, and know nothing of that."""

    analysis: Any
    groups: tuple[Place, ...]  # where each group's figures are in a row
    usual_sds: tuple[str, ...]  # the beliefs about an SD that is not known
    log_names: dict[str, str]  # the quantities that have another name on the log scale

    @abstractmethod
    def samples(self, start: int, stop: int) -> list[Sample]:
        """Each group's; of the logs, on the log scale."""

    @property
    def logs(self) -> bool:
        return self.analysis.scale == "log"

    def named(self, name: str) -> str:
        """The quantity that a model calls this."""
        return self.log_names.get(name, name) if self.logs else name

    @property
    def _model_names(self) -> dict[str, str]:
        return {self.named(name): name for name in self.log_names}

    def with_field(self, place: Place, value: Any) -> A:
        changed = super().with_field(place, value)
        if place == ("known_sd",) and bool(value) != bool(self.analysis.known_sd):
            changed = with_sd_beliefs(changed, () if value else self.usual_sds)
        if place == ("scale",) and (value == "log") != self.logs:
            changed = self._on_other_scale(changed)
        return _with_entry(changed, self.analysis.entry, self.groups)

    def _says_nothing(self) -> bool:
        beliefs = (pair for prior in self.analysis.priors for pair in prior.beliefs.items())
        vague = all(belief == self.quantities[name].vague for name, belief in beliefs)
        return vague and not self.analysis.known_sd

    def _on_other_scale(self, changed: A) -> A:
        """A belief about a mean is not one about a median, so only vague priors can go along."""
        why = "A mean and a median are different things"
        if not self._says_nothing():
            message = f"{why}, so your prior cannot carry over. Start a new analysis on that scale."
            raise InputError(message, "scale")
        other, priors = type(self)(changed), []
        for prior in changed.priors:
            names = (other.named(self._model_names.get(name, name)) for name in prior.beliefs)
            vague: Any = {name: other.quantities[name].vague for name in names}
            priors.append(replace(prior, beliefs=vague))
        ended = [*self._model_names, *SDS, "predictive"]
        changed = without_quantities(replace(changed, priors=()), ended, why, ("scale",))
        return replace(changed, priors=tuple(priors))

    def with_cell(self, row: Any, place: Place, value: Any) -> Row:
        return measurements.with_measure(row, place, value)

    def check_options(self) -> None:
        require_size(self.analysis.known_sd, "known_sd", "The SD")
        binomial.check_future_size(self.analysis.future, least=1)

    def check_group(self, group: Any) -> None:
        measurements.check_measured(group, self.analysis.known_sd)
        if self.logs:
            measurements.check_positive(group)

    def stored(self, sample: Sample) -> dict[str, Any]:
        """A group's part of a row that would give this sample."""
        if not sample.n:
            return {}
        centre, spread = sample.mean, math.sqrt(sample.squares / (sample.df or 1))
        centre, spread = log_scale.from_logs(centre, spread) if self.logs else (centre, spread)
        return {"n": int(sample.n), "mean": float(centre), "sd": spread}

    def on_working_scale(self, beliefs: Beliefs) -> dict[str, Distribution]:
        """By the model's names, and with the SD if it is known."""
        found = {
            self._model_names.get(name, name): _logged(each) if self._is_logged(name) else each
            for name, each in beliefs.items()
        }
        known = self.analysis.known_sd
        return found | {"sd": point(POSITIVE, known)} if known else found

    def _is_logged(self, name: str) -> bool:
        return self.logs and name not in SDS

    def named_posterior(self, model: Any, beliefs: Beliefs) -> JointPosterior:
        model = log_scale.Unlogged(model) if self.logs else model
        return JointPosterior(model, beliefs, self._model_names, self._model_names)

    def on_own_scale(self, name: str, found: Distribution | None) -> Distribution | None:
        return log_scale.unlogged(found) if self._is_logged(name) else found

    def classical_on_own_scale(self, found: dict[str, Classical]) -> dict[str, Classical]:
        return {
            self.named(name): log_scale.classical_unlogged(each) if self._is_logged(name) else each
            for name, each in found.items()
        }

    def working_nulls(self) -> dict[str, float | None]:
        found = {}
        for name in self.quantities:
            null = self.null(name)
            if self._is_logged(name):
                null = math.log(null) if null else None
            found[self._model_names.get(name, name)] = null
        return found

    def _groups(self) -> Iterator[Any]:
        rows = (row for row in self.analysis.data if row.included)
        return (paths.get(row, place) for row in rows for place in self.groups)

    @property
    def is_positive(self) -> bool:
        """Whether a prediction must be kept above 0, though the means are arithmetic ones."""
        analysis = self.analysis
        if analysis.scale != "auto":
            return analysis.scale == "positive"
        samples, words = self.samples(0, len(analysis.data)), f"{analysis.outcome} {analysis.unit}"
        seems = partial(log_scale.seems_positive, self._groups(), samples, words)
        return self.kept("positive", seems)

    def predict_group(self, posterior: Any, name: str) -> Distribution | None:
        joint = posterior.joint if isinstance(posterior, EffectPosterior) else posterior
        found = cast(Any, joint).model.predict(name, self.analysis.future.n)
        return log_scale.kept_positive(found) if self.is_positive else found

    def assumptions(self, scene: Scene) -> list[Assumption]:
        found = super().assumptions(scene)
        can_switch = self._says_nothing() and not (self.analysis.plan or self.analysis.decision)

        def switching(text: str, offer: str, scale: str, doubted: bool = False) -> Assumption:
            return Assumption(
                text, offer, lambda now: type(self)(now).with_field(("scale",), scale), doubted
            )

        if self.logs:
            text = "Logs are analysed, for medians."
            return [
                *found,
                switching(text, "Use means", "auto") if can_switch else Assumption(text),
            ]
        if not (self.is_positive and scene.has_data):
            return found
        text = "Predictions are kept above 0."
        if doubted := self._too_skewed(scene.stop):
            text = "The values are too few and too skewed for the interval of a mean to be trusted."
        if can_switch and self.kept("above 0", self._are_above_0):
            return [*found, switching(text, "Use medians", "log", doubted)]
        return [*found, Assumption(text, "Allow below 0", partial(replace, scale="any"), doubted)]

    def _too_skewed(self, upto: int) -> bool:
        """Whether a group's mean is within about two SEs of 0, which it cannot cross."""
        samples = (each for each in self.samples(0, upto) if each.df > 0)
        return any(each.mean**2 * each.n * each.df < 2.3**2 * each.squares for each in samples)

    def _are_above_0(self) -> bool:
        """Rows that are left out count, as they are checked too."""
        groups = (paths.get(row, place) for row in self.analysis.data for place in self.groups)
        return all(measurements.least_of(group) > 0 for group in groups)
