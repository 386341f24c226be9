"""One mean: what is the average?

Each value ~ Normal(mean, sd), with the SD known or not.
"""

from typing import Any, ClassVar

from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import Place
from bayesdesk.kinds.common import binomial, measurements
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.binomial import FutureSample
from bayesdesk.kinds.common.measured_kind import MeasuredKind
from bayesdesk.kinds.common.patient_sheets import MEASURED
from bayesdesk.kinds.mean import description
from bayesdesk.kinds.mean.trial import OneMeanTrial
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


class MeanAnalysis(Analysis, frozen=True, kw_only=True, tag="mean"):
    model_options: ClassVar[tuple[str, ...]] = ("scale",)
    plan_options: ClassVar[tuple[str, ...]] = ("known_sd",)

    data: tuple[MeanRow, ...]
    future: FutureSample | None = None
    known_sd: float | None = None
    outcome: str = ""
    unit: str = ""
    higher_is: measurements.HigherIs = "unstated"
    entry: measurements.Entry = "sd"  # which columns the table shows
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

    def describe_quantities(self) -> dict[str, Quantity]:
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
        return [measure, measurements.UNIT_FIELD, measurements.HIGHER_IS, *measurements.DATA_FIELDS]

    def columns(self) -> list[Column]:
        return measurements.columns(self.analysis)

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(patients=MEASURED, settles=("unit", "entry"))

    def blank_row(self) -> MeanRow:
        return MeanRow()

    def cell(self, row: MeanRow, place: Place) -> float | None:
        return measurements.implied(row, place[0])

    def check_row(self, row: MeanRow) -> None:
        self.check_group(row)

    @lazy
    def origin(self) -> float:
        return measurements.origin((row for row in self.analysis.data if row.included), self.logs)

    def tally(self, row: MeanRow) -> tuple[float, ...]:
        return measurements.tally(row, self.origin, self.logs)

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
        return measurements.future_patients(self.analysis, self.is_positive)

    def predicted_around(self) -> tuple[str, str]:
        return self.named("mean"), f"The {'typical' if self.logs else 'average'} patient"

    def predict(self, posterior: Posterior) -> Distribution | None:
        return self.predict_group(posterior, "mean")

    def describe(self, prior: Prior) -> Description:
        sample = self._sample(0, len(self.analysis.data))
        return description.mean(sample, self.analysis.known_sd, self.logs)

    def trial(self) -> OneMeanTrial:
        return OneMeanTrial(self)

    def read_back(self, start: int, stop: int) -> str:
        missing, unit = self.totals(start, stop)[3], measurements.unit_called(self.analysis.unit)
        return measurements.in_words(self._sample(start, stop), missing, unit, self.logs)

    def pages(self, scene: Scene) -> Pages:
        found = self._sample(0, scene.stop), self.totals(0, scene.stop)[3]
        return missing_tab.measured(scene, {"": [found]}, self.stored)
