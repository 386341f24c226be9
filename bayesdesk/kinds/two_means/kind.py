"""Two means.

In each arm, a value ~ Normal(that arm's mean, sd). Each arm has its own SD, unless the prior has
one belief for both, or the SD is known. Rows that are strata each have their own baseline.
"""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy import special

from bayesdesk.analysis.beliefs.resolving import resolve
from bayesdesk.analysis.capabilities import Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.effect import EffectKind
from bayesdesk.analysis.pages import OwnPages, Pages
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import ARM_NAMES, FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import Place
from bayesdesk.kinds.common import binomial, measurements
from bayesdesk.kinds.common import missing_outcomes as missing_tab
from bayesdesk.kinds.common.comparison import ARMS, Arm, FutureArm
from bayesdesk.kinds.common.measured_kind import SDS, MeasuredKind, with_sd_beliefs
from bayesdesk.kinds.common.patient_sheets import MEASURED
from bayesdesk.kinds.common.strata import StratifiedKind, WithStrata
from bayesdesk.kinds.two_means import description
from bayesdesk.kinds.two_means.trial import TwoMeansTrial
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Prior, Row, Value
from bayesdesk.stats.classical import Classical
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.families import StudentT
from bayesdesk.stats.distributions.likelihoods import Likelihood
from bayesdesk.stats.distributions.updating import Updated, update
from bayesdesk.stats.models.normal.behrens_fisher import FLAT, BehrensFisher, difference_of
from bayesdesk.stats.models.normal.classical import classical_two_means, classical_welch, welch
from bayesdesk.stats.models.normal.difference_likelihood import from_flat_posterior
from bayesdesk.stats.models.normal.posterior import NormalPosterior, data_alone, two_means
from bayesdesk.stats.models.normal.sample import Sample
from bayesdesk.stats.models.strata.common_difference import (
    CommonDifference,
    DifferenceLikelihood,
    StratifiedSamples,
)
from bayesdesk.stats.models.strata.confounding import Confounding, confounding_in_means
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import REAL

_UNLIKE = 0.01  # the p-value of an F test at which a shared SD is doubted


class Measured(Value, frozen=True, kw_only=True):
    n: int | None = None
    mean: float | None = None
    sd: float | None = None
    se: float | None = None
    values: tuple[float, ...] | None = None
    missing: int = 0


class TwoMeansRow(Row, frozen=True, kw_only=True):
    treatment: Measured = Measured()
    control: Measured = Measured()


class TwoMeansAnalysis(WithStrata, frozen=True, kw_only=True, tag="two_means"):
    model_options: ClassVar[tuple[str, ...]] = ("strata", "scale")
    plan_options: ClassVar[tuple[str, ...]] = ("known_sd",)

    data: tuple[TwoMeansRow, ...]
    future: FutureArm | None = None
    known_sd: float | None = None
    unit: str = ""
    higher_is: measurements.HigherIs = "unstated"
    entry: measurements.Entry = "sd"  # which columns the table shows
    scale: measurements.ValueScale = "auto"


class TwoMeans(
    MeasuredKind[TwoMeansAnalysis],
    StratifiedKind[TwoMeansAnalysis],
    EffectKind[TwoMeansAnalysis],
    Predicts,
    Plannable,
    OwnPages,
    Importable,
):
    analysis_type = TwoMeansAnalysis
    manual = "kinds/means.md"
    question = "Do two averages differ?"
    description = "Two groups, measured: raw values, or n, mean and SD."
    topic = Topic.TWO_GROUPS
    keywords = (
        "t test, Student's t test, Welch's t test, unpaired t test, two-sample t test, two means, "
        "mean difference, continuous outcome, effect size, length of stay, skewed, "
        "randomised controlled trial, RCT, non-inferiority"
    )
    groups = (("treatment",), ("control",))
    usual_sds, log_names = ("sd_treatment", "sd_control"), {"difference": "ratio"}
    model_beliefs, size_columns = frozenset(SDS), (1, 5)

    @property
    def default_outcome(self) -> str:  # type: ignore[override]
        return f"the {measurements.centre(self.analysis)}"

    @property
    def common(self) -> str:  # type: ignore[override]
        return self.named("difference")

    @classmethod
    def new(cls) -> TwoMeansAnalysis:
        blank = TwoMeansAnalysis(title="Two means", priors=(), data=(), future=FutureArm(1))
        return cls(blank).with_default_prior()

    def higher_is(self) -> str:
        return self.analysis.higher_is.replace("unstated", "")

    def describe_quantities(self) -> dict[str, Quantity]:
        analysis, unit = self.analysis, measurements.unit_called(self.analysis.unit)
        contrast = self.difference("the difference", REAL, unit, ("lower", "higher"))
        if self.logs:
            contrast = replace(self.ratio("the ratio of medians"), vague=measurements.LOG_FLAT)
        found = {self.common: contrast}
        for arm in ARMS:
            phrase = f"the {measurements.centre(analysis)} with {self.arm_name(arm)}"
            found[arm] = measurements.mean(analysis, phrase, short=self.arm_title(arm))
        # Only the SDs that some prior is about are offered.
        stated = {name for prior in analysis.priors for name in prior.beliefs}
        found["sd"] = measurements.sd(
            analysis, detail="sd_control" in stated and "sd" not in stated
        )
        for arm in ARMS:
            found[f"sd_{arm}"] = measurements.sd(
                analysis, self.arm_name(arm), "sd_control" not in stated
            )
        return found

    def belief_sets(self) -> list[tuple[str, ...]]:
        sds = [()] if self.analysis.known_sd else [self.usual_sds, ("sd",)]
        return [(link, "control", *each) for each in sds for link in (self.common, "treatment")]

    def presets(self) -> list[Prior]:
        beliefs: Any = {name: self.quantities[name].vague for name in self.belief_sets()[0]}
        return [Prior(name="Flat (uniform)", beliefs=beliefs, reason=measurements.FLAT_REASON)]

    def fields(self) -> list[Field]:
        names = self.naming_fields("pain")
        return [*names, measurements.UNIT_FIELD, measurements.HIGHER_IS, *measurements.DATA_FIELDS]

    def columns(self) -> list[Column]:
        return [
            c
            for arm in ARMS
            for c in measurements.columns(self.analysis, (arm,), self.arm_title(arm))
        ]

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(patients=MEASURED, settles=("unit", "entry", *ARM_NAMES))

    def blank_row(self) -> TwoMeansRow:
        return TwoMeansRow()

    def cell(self, row: TwoMeansRow, place: Place) -> float | None:
        return (
            measurements.implied(getattr(row, str(place[0])), place[1])
            if place[0] in ARMS
            else None
        )

    def check_row(self, row: TwoMeansRow) -> None:
        self.check_arms(row, self.check_group)

    @lazy
    def origin(self) -> dict[Arm, float]:
        rows = self.analysis.data
        groups = {arm: (getattr(row, arm) for row in rows if row.included) for arm in ARMS}
        return {arm: measurements.origin(each, self.logs) for arm, each in groups.items()}

    def tally(self, row: TwoMeansRow) -> tuple[float, ...]:
        t, c = (measurements.tally(getattr(row, arm), self.origin[arm], self.logs) for arm in ARMS)
        return t[0] + c[0], *t, *c

    def _sums(self, arm: Arm, start: int, stop: int) -> list[float]:
        return self.totals(start, stop)[1:5] if arm == "treatment" else self.totals(start, stop)[5:]

    def _sample(self, arm: Arm, start: int, stop: int) -> Sample:
        return measurements.pooled(self._sums(arm, start, stop), self.origin[arm])

    def samples(self, start: int, stop: int) -> list[Sample]:
        """The controls come first, as in the models."""
        return [self._sample(arm, start, stop) for arm in ARMS[::-1]]

    def _cells(self, tallies: Array) -> StratifiedSamples:
        n, sums, squares = np.array([tallies[:, 5:8], tallies[:, 1:4]]).transpose(2, 0, 1)
        offsets = sums / np.maximum(n, 1)
        within = squares - sums * offsets
        origins = np.array([[self.origin["control"]], [self.origin["treatment"]]])
        return StratifiedSamples(
            n, origins + offsets, np.where(within > 1e-14 * squares, within, 0.0)
        )

    def confounding(self, tallies: Array) -> Confounding:
        cells = self._cells(tallies)
        controls, treated = np.dstack([cells.n, cells.means, cells.squares])
        return confounding_in_means(treated, controls, self.analysis.known_sd)

    def _strata(self, start: int, stop: int) -> StratifiedSamples | None:
        if start > 0 or not self.is_stratified(stop):
            return None
        return self.kept(("cells", stop), lambda: self._cells(self.stratum_tallies(stop)))

    def _scatters(self, start: int, stop: int) -> list[tuple[float, float, float]]:
        """For the controls and the treated: patients, and the df and squares within any strata."""
        if cells := self._strata(start, stop):
            return list(zip(cells.n.sum(axis=1), cells.df, cells.squares.sum(axis=1), strict=True))
        return [(each.n, each.df, each.squares) for each in self.samples(start, stop)]

    def _sds(self, beliefs: Beliefs, start: int, stop: int) -> list[Distribution]:
        """One shared belief; or the controls' and the treated's. A group whose values are too few
        or too alike to show its SD, and which has no proper belief about it, shares the other's."""
        if "sd" in beliefs:
            return [beliefs["sd"]]
        own, scatters = (
            [beliefs["sd_control"], beliefs["sd_treatment"]],
            self._scatters(start, stop),
        )
        in_strata = self._strata(start, stop) is not None
        for arm, (n, _, squares) in enumerate(scatters):
            if n and not squares and (in_strata or not own[arm].proper):
                return [own[1 - arm]]
        return own

    def _differences(
        self, cells: StratifiedSamples, beliefs: Beliefs, upto: int
    ) -> DifferenceLikelihood:
        sds = self._sds(beliefs, 0, upto)
        return self.kept(("differences", cells, *sds), lambda: DifferenceLikelihood(cells, *sds))

    def _pooled(self, beliefs: Beliefs, start: int, stop: int) -> NormalPosterior | BehrensFisher:
        """The model without strata. The beliefs are on the working scale."""
        link: Any = "treatment" if "treatment" in beliefs else "difference"
        control, other, sds = beliefs["control"], beliefs[link], self._sds(beliefs, start, stop)
        samples = self.samples(start, stop)
        if len(sds) == 1:
            return two_means(control, link, other, sds[0], *samples)
        arms: Any = ARMS[::-1]
        each = dict(zip(arms, sds, strict=True)), dict(zip(arms, samples, strict=True))
        return BehrensFisher(control, link, other, *each)

    def effect_likelihood(
        self, effect: str, nuisances: Beliefs, start: int, stop: int
    ) -> Likelihood | None:
        if effect != self.common:
            return None
        own, scale = self.on_working_scale(nuisances), self.quantities[effect].scale
        if cells := self._strata(start, stop):
            data = self._differences(cells, own, stop)
            return replace(data.likelihood, scale=scale) if np.isfinite(data.log_total) else None
        samples = self.samples(start, stop)
        has_spread = self.analysis.known_sd or any(each.squares for each in samples)
        if not (has_spread and all(each.n for each in samples)):
            return None
        flat = self._pooled(own | {"difference": FLAT}, start, stop)
        find = flat.whole if isinstance(flat, NormalPosterior) else flat.distribution
        return from_flat_posterior(find("difference"), flat.log_evidence, scale)

    def joint_posterior(
        self, beliefs: Beliefs, start: int, stop: int, effect: Updated | None
    ) -> Posterior:
        own = self.on_working_scale(beliefs)
        if not (cells := self._strata(start, stop)):
            return self.named_posterior(self._pooled(own, start, stop), beliefs)
        data = self._differences(cells, own, stop)
        if "treatment" in own:  # they serve through what they imply for the difference
            arms = own["control"], own["treatment"]
            own["difference"] = difference_of(*arms) if all(x.proper for x in arms) else FLAT
        if effect is None or self.logs:  # the model is of the logs
            effect = update(own["difference"], data.likelihood)
        return self.named_posterior(CommonDifference(data, effect), beliefs)

    def nuisances(self, quantity: str) -> tuple[str, ...]:
        return SDS

    def data_alone(
        self, nuisances: Beliefs, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """Under flat means and 1/SD, with as many SDs as the prior has."""
        if quantity in SDS and self.analysis.known_sd:
            return None
        names = self.common, "control", *nuisances
        vague: Any = {
            n: resolve(self.quantities[n].vague, self.quantities[n]).distribution for n in names
        }
        return self.posterior(vague, start, stop).distribution(quantity)

    def batch_likelihood(
        self, result: Result, quantity: str, start: int, stop: int
    ) -> Distribution | None:
        """For comparing many batches, Welch's t is near enough, and far quicker."""
        known, samples = self.analysis.known_sd, self.samples(start, stop)
        name = "difference" if quantity == self.common else quantity
        if known or name == "sd" or not all(each.squares for each in samples):
            found = data_alone(name, known, *samples)
        elif name == "difference":
            found = StudentT(*welch(*samples))
        else:
            own = samples[name.endswith("treatment")]
            found = data_alone("sd" if name in SDS else "mean", None, own)
        return self.on_own_scale(name, found)

    def _shares_sd(self, prior: Prior, upto: int) -> bool:
        if "sd_control" not in prior.beliefs:
            return True
        sds = {
            n: resolve(prior.beliefs[n], self.quantities[n]).distribution for n in self.usual_sds
        }
        return len(self._sds(sds, 0, upto)) == 1

    def classical(self, upto: int) -> dict[str, Classical]:
        known, level, nulls = self.analysis.known_sd, self.analysis.level, self.working_nulls()
        shared, samples = self._shares_sd(self.analysis.primary_prior, upto), self.samples(0, upto)
        found = classical_two_means(samples[0], samples[1], known, level, nulls)
        if cells := self._strata(0, upto):
            from bayesdesk.stats.models.strata.classical import classical_differences

            found = dict.fromkeys(found, Classical(None, None, None, None))
            found["difference"] = classical_differences(cells, known, shared, level)
        elif not shared:
            found |= classical_welch(samples[0], samples[1], level, nulls)
        return self.classical_on_own_scale(found)

    def future_fields(self) -> list[Field]:
        return [binomial.future_size_field("New patients"), self.future_arm_field()]

    def future_quantity(self) -> Quantity:
        where = f" with {self.arm_name(self._future_arm)}"
        return measurements.future_patients(self.analysis, self.is_positive, where)

    @property
    def _future_arm(self) -> Arm:
        return self.analysis.future.arm if self.analysis.future else "treatment"

    def predicted_around(self) -> tuple[str, str]:
        return self._future_arm, f"The {'typical' if self.logs else 'average'} patient"

    def predict(self, posterior: Posterior) -> Distribution | None:
        return self.predict_group(posterior, self._future_arm)

    def describe(self, prior: Prior) -> Description:
        rows = len(self.analysis.data)
        sds = "sd_control", "sd_treatment"
        if self._shares_sd(prior, rows):
            sds = (next((name for name in SDS if name in prior.beliefs), "sd"),) * 2
        if cells := self._strata(0, rows):
            return description.means_in_strata(cells, self.analysis.known_sd, sds, self.logs)
        control, treatment = self.samples(0, rows)
        return description.two_means(control, treatment, self.analysis.known_sd, sds, self.logs)

    def trial(self) -> TwoMeansTrial:
        return TwoMeansTrial(self)

    def read_back(self, start: int, stop: int) -> str:
        unit = self.quantities["control"].unit
        return self.both_arms(
            lambda arm: measurements.in_words(
                self._sample(arm, start, stop), self._sums(arm, start, stop)[3], unit, self.logs
            )
        )

    def waiting_for(self, scene: Scene) -> str:
        if scene.name == "sd" and "sd_control" in scene.prior.stated and not scene.after:
            return "Under this prior each group has its own SD, so there is none that they share."
        return ""

    def _variance_ratio(self, upto: int) -> tuple[float, float] | None:
        """The larger variance over the smaller, and the F test's two-sided p-value."""
        (_, m, first), (_, n, second) = self._scatters(0, upto)
        if self.analysis.known_sd or not (first and second):
            return None
        ratio = (first / m) / (second / n)
        tails = special.fdtr(m, n, ratio), special.fdtrc(m, n, ratio)
        return max(ratio, 1 / ratio), 2 * min(tails)

    def assumptions(self, scene: Scene) -> list[Assumption]:
        found = super().assumptions(scene)
        if self.analysis.known_sd or not all(n for n, _, _ in self._scatters(0, scene.stop)):
            return found
        if "sd" in scene.prior.stated:
            seen = self._variance_ratio(scene.stop)
            doubted = bool(seen and seen[1] < _UNLIKE)
            text = f", but one is {seen[0] ** 0.5:.2g} times the other" if seen and doubted else ""
            edit = partial(with_sd_beliefs, names=self.usual_sds)
            line = Assumption(f"The groups share one SD{text}.", "Give each its own", edit, doubted)
        elif self._shares_sd(scene.prior.prior, scene.stop):
            line = Assumption("The groups share one SD, as the data cannot show one for each.")
        else:
            edit = partial(with_sd_beliefs, names=("sd",))
            line = Assumption("Each group has its own SD.", "Use one SD", edit)
        return [*found, line]

    def cautions(self, scene: Scene) -> list[str]:
        seen, rows = self._variance_ratio(scene.stop), self.analysis.data[:200]
        typed = any(row.treatment.mean is not None or row.control.mean is not None for row in rows)
        if not (typed and seen and seen[0] > 9 and seen[1] < _UNLIKE):
            return []
        return ["One group's SD is over three times the other's. Was one of them an SE?"]

    def pages(self, scene: Scene) -> Pages:
        tallies = self.stratum_tallies(scene.stop)
        arms: Any = {
            arm: [
                (measurements.pooled(sums, self.origin[arm]), sums[3]) for sums in columns.tolist()
            ]
            for arm, columns in zip(ARMS, (tallies[:, 1:5], tallies[:, 5:]), strict=True)
        }
        return missing_tab.measured(scene, arms, self.stored)
