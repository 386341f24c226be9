"""One mean: what is the average?

Each value ~ Normal(mean, sd), with the SD known or not.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Literal

from msgspec import structs

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import Listed, OwnPages, Pages
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption, Page
from bayesdesk.errors import Place
from bayesdesk.kinds.common import binomial, measurements
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.kinds.common.measured_kind import MeasuredKind
from bayesdesk.kinds.common.patient_sheets import MEASURED_OR_PAIRED
from bayesdesk.kinds.mean import description, pairs
from bayesdesk.kinds.mean.trial import OneMeanTrial
from bayesdesk.language.grammar import as_noun
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Analysis, Prior, Row
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.models.normal.classical import classical_one_mean
from bayesdesk.stats.models.normal.posterior import data_alone, one_mean
from bayesdesk.stats.models.normal.sample import Sample


class MeanRow(Row, frozen=True, kw_only=True):
    n: int | None = None
    mean: float | None = None
    sd: float | None = None
    se: float | None = None
    values: tuple[float, ...] | None = None
    missing: int = 0
    # In place of `values`: the same patients twice, and how many more have just one of the two.
    before: tuple[float, ...] | None = None
    after: tuple[float, ...] | None = None
    only_before: int = 0
    only_after: int = 0


class MeanAnalysis(Analysis, frozen=True, kw_only=True, tag="mean"):
    model_options: ClassVar[tuple[str, ...]] = ("scale",)
    plan_options: ClassVar[tuple[str, ...]] = ("known_sd",)

    data: tuple[MeanRow, ...]
    future: FutureSample | None = None
    known_sd: float | None = None
    outcome: str = ""
    unit: str = ""
    higher_is: measurements.HigherIs = "unstated"
    entry: Literal["sd", "se", "values", "pairs"] = "sd"  # which columns the table shows
    scale: measurements.ValueScale = "auto"


class Mean(MeasuredKind[MeanAnalysis], Predicts, Plannable, OwnPages, Importable):
    analysis_type = MeanAnalysis
    manual = "kinds/means.md"
    question = "What is the average?"
    description = "One group, measured: blood pressure, a score, a change."
    topic = Topic.ONE_GROUP
    keywords = (
        "mean, one-sample t test, paired t test, before and after, change from baseline, "
        "continuous outcome, standard deviation, median"
    )
    groups, usual_sds, log_names = ((),), ("sd",), {"mean": "median"}

    @classmethod
    def new(cls) -> MeanAnalysis:
        blank = MeanAnalysis(title="One mean", priors=(), data=(), future=FutureSample(1))
        return cls(blank).with_default_prior()

    @lazy
    def is_paired(self) -> bool:
        ends = self.analysis.data[:100] + self.analysis.data[-100:]
        return self.analysis.entry == "pairs" or any(row.before for row in ends)

    def describe_quantities(self) -> dict[str, Quantity]:
        if self.is_paired and not self.logs:
            outcome = as_noun(self.analysis.outcome)
            phrase = "the mean change" + f" in {outcome}" * bool(outcome)
            change = measurements.mean(self.analysis, phrase, short="Change")
            contrast = pairs.contrast(self.analysis.outcome, change.higher_is)
            spread = replace(measurements.sd(self.analysis), phrase="the SD of the changes")
            return {"mean": replace(change, contrast=contrast), "sd": spread}
        name = self.named("mean")
        phrase = f"the {name} {self.analysis.outcome}".strip()
        return {
            name: measurements.mean(self.analysis, phrase, short=name.title()),
            "sd": measurements.sd(self.analysis),
        }

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [(self.named("mean"), *(() if self.analysis.known_sd else self.usual_sds))]

    def presets(self) -> list[Prior]:
        beliefs: Any = {name: self.quantities[name].vague for name in self.belief_sets()[0]}
        return [Prior(name="Flat (uniform)", beliefs=beliefs, reason=measurements.FLAT_REASON)]

    def fields(self) -> list[Field]:
        help = "What is measured. It completes “the mean …”."
        measure = Field(("outcome",), "Measure", "text", help, placeholder="such as: pulse")
        entry, *more = measurements.DATA_FIELDS
        entry = replace(entry, choices=(*entry.choices, ("pairs", "before and after")))
        more = more[:1] if self.is_paired and not self.logs else more  # a change has either sign
        return [measure, measurements.UNIT_FIELD, measurements.HIGHER_IS, entry, *more]

    def columns(self) -> list[Column]:
        if not self.is_paired:
            return measurements.columns(self.analysis)
        *own, missing = measurements.columns(self.analysis)
        if self.analysis.entry == "pairs":  # any summaries or values are those of the changes
            ends = self.analysis.data[:100] + self.analysis.data[-100:]
            used = [any(getattr(row, c.role) is not None for row in ends) for c in own]
            own = [replace(c, usual=False, shown=u) for c, u in zip(own, used, strict=True)]
        return [*pairs.COLUMNS, *own, missing]

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(
            patients=MEASURED_OR_PAIRED,
            settles=("unit", "entry", "outcome"),
            designs=("before_and_after",),
        )

    def blank_row(self) -> MeanRow:
        return MeanRow()

    def cell(self, row: MeanRow, place: Place) -> float | None:
        return measurements.implied(row, place[0])

    def check_row(self, row: MeanRow) -> None:
        pairs.check(row, self.logs)
        self.check_group(pairs.as_changes(row))

    def _groups(self) -> Iterator[Any]:
        return map(pairs.as_changes, super()._groups())

    @property
    def is_positive(self) -> bool:
        return not self.is_paired and super().is_positive

    @lazy
    def origin(self) -> float:
        return measurements.origin(self._groups(), self.logs)

    def tally(self, row: MeanRow) -> tuple[float, ...]:
        return measurements.tally(pairs.as_changes(row), self.origin, self.logs)

    def _sample(self, start: int, stop: int) -> Sample:
        return measurements.pooled(self.totals(start, stop), self.origin)

    def samples(self, start: int, stop: int) -> list[Sample]:
        return [self._sample(start, stop)]

    def update(self, beliefs: Beliefs, upto: int) -> Posterior:
        own = self.on_working_scale(beliefs)
        return self.named_posterior(
            one_mean(own["mean"], own["sd"], self._sample(0, upto)), beliefs
        )

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        name = "sd" if quantity == "sd" else "mean"
        found = data_alone(name, self.analysis.known_sd, self._sample(start, stop))
        return self.on_own_scale(name, found)

    def classical(self, upto: int) -> dict[str, Classical]:
        known, level = self.analysis.known_sd, self.analysis.level
        found = classical_one_mean(self._sample(0, upto), known, level, self.working_nulls())
        return self.classical_on_own_scale(found)

    def future_fields(self) -> list[Field]:
        return [binomial.future_size_field("New patients")]

    def future_quantity(self) -> Quantity:
        named = structs.replace(self.analysis, outcome="the change")
        return measurements.future_patients(
            named if self.is_paired else self.analysis, self.is_positive
        )

    def predicted_around(self) -> tuple[str, str]:
        return self.named("mean"), f"The {'typical' if self.logs else 'average'} patient"

    def predict(self, posterior: Posterior) -> Distribution | None:
        return self.predict_group(posterior, "mean")

    def describe(self, prior: Prior) -> Description:
        sample = self._sample(0, len(self.analysis.data))
        found = description.mean(sample, self.analysis.known_sd, self.logs)
        lead = "Each value was a patient's change, after minus before, where both were known. "
        return replace(found, sentence=lead * self.is_paired + found.sentence)

    def trial(self) -> OneMeanTrial:
        return OneMeanTrial(self)

    def read_back(self, start: int, stop: int) -> str:
        missing, unit = self.totals(start, stop)[3], measurements.unit_called(self.analysis.unit)
        if not self.is_paired or self.logs:
            return measurements.in_words(self._sample(start, stop), missing, unit, self.logs)
        text = measurements.in_words(self._sample(start, stop), 0, unit).replace(
            "mean", "mean change", 1
        )
        rows = self.analysis.data[start:stop]
        unpaired = missing and self.kept(
            ("unpaired", start, stop), lambda: pairs.unpaired_in_words(rows)
        )
        return f"{text}; not counted are {unpaired}" if unpaired else text

    def assumptions(self, scene: Scene) -> list[Assumption]:
        return [pairs.UNCONTROLLED] * (self.is_paired and scene.has_data) + super().assumptions(
            scene
        )

    def pages(self, scene: Scene) -> Pages:
        found = self._sample(0, scene.stop), self.totals(0, scene.stop)[3]
        own = {"pairs": Listed("Each patient", lambda: self._pairs_page(scene), "patients")}
        missing = missing_tab.measured(scene, {"": [found]}, self.stored)
        return own | missing if self.is_paired and not self.logs else missing

    def _pairs_page(self, scene: Scene) -> Page:
        rows = self.analysis.data[: scene.stop]
        return pairs.page(scene, self.kept(("pairs", scene.stop), lambda: pairs.pairs_in(rows)))
