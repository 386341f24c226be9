"""A published result: an estimate with its interval, standard error or p-value.

estimate ~ Normal(effect, se), on the log scale for a ratio; or skew-normal, where its interval is
plainly lopsided.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args

import numpy as np
from msgspec.structs import replace
from scipy import special

from bayesdesk.analysis.beliefs.resolving import require_possible
from bayesdesk.analysis.capabilities import EditsRows, Predicts
from bayesdesk.analysis.description import Description
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.limits import require_size
from bayesdesk.analysis.one_parameter import OneParameterKind
from bayesdesk.analysis.posterior import Beliefs, Posterior
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.result import Result
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.sheets import REPORTS, FixedColumns, Importable
from bayesdesk.analysis.topics import Topic
from bayesdesk.analysis.trial import Plannable
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.blocks.page import Assumption
from bayesdesk.errors import Place, within
from bayesdesk.kinds.common import reported_estimate
from bayesdesk.kinds.common.comparison import VAGUE_RATIO, Comparison, ComparisonKind
from bayesdesk.kinds.common.measurements import HIGHER_IS, UNIT_FIELD, HigherIs, unit_called
from bayesdesk.kinds.common.reported_estimate import EffectRow
from bayesdesk.kinds.effect import description
from bayesdesk.kinds.effect.trial import DifferenceTrial, EstimateTrial, RatioTrial
from bayesdesk.language.units import PERCENT, Rounding, count
from bayesdesk.lazy import lazy
from bayesdesk.output.json import MoreJson
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.project.values import Belief, Prior, Row, Value
from bayesdesk.stats.classical import Classical, classical_estimate, normal_reach
from bayesdesk.stats.distributions.distribution import Distribution
from bayesdesk.stats.distributions.likelihoods import Likelihood, NormalEstimate
from bayesdesk.stats.distributions.prediction import predict_estimate
from bayesdesk.stats.distributions.skew_normal import SkewedEstimates
from bayesdesk.stats.distributions.summary import Track
from bayesdesk.stats.numerics.arrays import Array, Number
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, Scale
from bayesdesk.stats.priors.tipping_point import sceptical_limit, sceptical_limit_of

Measure = Literal["odds_ratio", "risk_ratio", "hazard_ratio", "difference"]

_PLAN_IS_NORMAL = (
    "The plan cannot follow a lopsided interval. Its stopping table and chance of success take "
    "the estimate as midway between the limits."
)


class FutureStudy(Value, frozen=True):
    se: float


class EffectAnalysis(Comparison, frozen=True, kw_only=True, tag="effect"):
    data: tuple[EffectRow, ...]
    future: FutureStudy | None = None
    measure: Measure = "odds_ratio"
    higher_is: HigherIs = "unstated"
    unit: str = ""  # of a difference


class Effect(
    OneParameterKind[EffectAnalysis],
    ComparisonKind[EffectAnalysis],
    Predicts,
    EditsRows,
    Plannable,
    OwnWording,
    OwnChecks,
    MoreJson,
    Importable,
):
    analysis_type = EffectAnalysis
    manual = "kinds/published-results.md"
    question = "What does a published result mean?"
    description = "A ratio or difference from a paper, with its interval or p-value."
    topic = Topic.PUBLISHED
    keywords = (
        "hazard ratio, HR, odds ratio, OR, relative risk, risk ratio, RR, confidence interval, "
        "p-value, reanalysis, journal club, negative trial, not significant, "
        "baseline risk, absolute benefit, what does this trial mean for my patient"
    )
    parameter = "effect"
    size_label = "Reports"

    @classmethod
    def new(cls) -> EffectAnalysis:
        blank = EffectAnalysis(
            title="Published result", priors=(), data=(), future=FutureStudy(0.2)
        )
        return cls(blank).with_default_prior()

    @property
    def _is_ratio(self) -> bool:
        return self.analysis.measure != "difference"

    @property
    def _scale(self) -> Scale:
        return POSITIVE if self._is_ratio else REAL

    def higher_is(self) -> str:
        return self.direction(self.analysis.higher_is)

    def describe_quantities(self) -> dict[str, Quantity]:
        phrase = "the " + self.analysis.measure.replace("_", " ")
        if self._is_ratio:
            return {"effect": self.ratio(phrase)}
        unit = unit_called(self.analysis.unit)
        return {"effect": self.difference(phrase, REAL, unit, ("lower", "higher"))}

    def presets(self) -> list[Prior]:
        reason = "No size of effect is preferred, so the answer repeats the confidence interval."
        if not self._is_ratio:
            return [
                Prior(
                    name="Flat (uniform)",
                    beliefs={"effect": Belief(family="uniform")},
                    reason=reason,
                )
            ]
        return [
            Prior(
                name="Flat on the log scale",
                beliefs={"effect": Belief(family="log_uniform")},
                reason=reason,
            ),
            Prior(
                name="Very wide",
                beliefs={"effect": VAGUE_RATIO},
                reason="Centred on no effect, and very unsure.",
            ),
        ]

    def fields(self) -> list[Field]:
        choices = tuple((measure, measure.replace("_", " ")) for measure in get_args(Measure))
        measure = Field(
            ("measure",), "Measure", "choice", "What the paper reports.", choices=choices
        )
        return [
            *self.naming_fields("death"),
            measure,
            *([] if self._is_ratio else [UNIT_FIELD]),
            HIGHER_IS,
        ]

    def with_field(self, place: Place, value: Any) -> EffectAnalysis:
        changed = super().with_field(place, value)
        if (changed.measure != "difference") == self._is_ratio:
            return changed
        # Beliefs and thresholds about a ratio mean nothing for a difference.
        return Effect(
            replace(changed, thresholds={}, margins={}, plan=None, decision=None)
        ).with_default_prior()

    def columns(self) -> list[Column]:
        se = "SE of log" if self._is_ratio else "SE"
        estimates = (
            "or",
            "rr",
            "hr",
            "effect",
            "odds ratio",
            "risk ratio",
            "hazard ratio",
            "difference",
        )
        interval: dict[str, Any] = {"group": "Confidence interval", "optional": True, "usual": True}
        instead: dict[str, Any] = {"group": "Or instead", "optional": True}
        return [
            Column(
                ("estimate",),
                "Estimate",
                "number",
                "As published: a ratio itself, not its log.",
                required=True,
                headers=estimates,
                says=f"The {self.analysis.measure.replace('_', ' ')} was {{}}",
            ),
            Column(
                ("lower",),
                "From",
                "number",
                "The lower end.",
                headers=("low", "lcl", "lci"),
                says="{}",
                **interval,
            ),
            Column(
                ("upper",),
                "To",
                "number",
                "The upper end.",
                headers=("high", "ucl", "uci"),
                says="to {}",
                **interval,
            ),
            Column(
                ("level",),
                "Level %",
                "number",
                "Check the paper: not every interval is 95%.",
                PERCENT,
                group="Confidence interval",
                says="at {}",
            ),
            Column(
                ("se",), se, "number", "The standard error, if there is no interval.", **instead
            ),
            Column(
                ("p_value",),
                "p-value",
                "number",
                "The exact two-sided p, if there is nothing else.",
                headers=("p", "p value"),
                **instead,
            ),
        ]

    def sheet_spec(self) -> FixedColumns:
        return FixedColumns(row_type=REPORTS, settles=("measure",))

    def blank_row(self) -> EffectRow:
        return EffectRow()

    def cell(self, row: EffectRow, place: Place) -> float | None:
        if row.estimate is None:
            return None
        centre = reported_estimate.to_z(row.estimate, self._is_ratio)
        se = reported_estimate.standard_error(row, self._is_ratio)
        if curve := reported_estimate.skewed_curve(
            row, self._is_ratio
        ):  # it has its limits, and no one SE
            return float(f"{2 * curve.smaller_tail(0):.2g}") if place == ("p_value",) else None
        if place == ("se",):
            return se
        if place == ("p_value",):
            return float(f"{2 * special.ndtr(-abs(centre) / se):.2g}")
        sign = {("lower",): -1, ("upper",): 1}.get(place)  # type: ignore[arg-type]
        return sign and float(self._scale.to_x(centre + sign * normal_reach(row.level) * se))

    def with_cell(self, row: EffectRow, place: Place, value: Any) -> Row:
        if value is not None and place in (("se",), ("p_value",)):  # in place of what was there
            row = replace(row, lower=None, upper=None, se=None, p_value=None)
        return super().with_cell(row, place, value)

    def check_options(self) -> None:
        if self.analysis.future is not None:
            with within("future"):
                require_size(self.analysis.future.se, "se", "The standard error")

    def check_row(self, row: EffectRow) -> None:
        for name in ("estimate", "lower", "upper"):
            if self._is_ratio:
                require_size(getattr(row, name), name, "A ratio, typed as itself and not its log,")
            elif getattr(row, name) is not None:
                require_possible(getattr(row, name), self.quantities["effect"], name)
        reported_estimate.check(row, self._is_ratio)

    def tally(self, row: EffectRow) -> tuple[float, ...]:
        """One report; its weight and weighted estimate; and whether its interval is lopsided."""
        if row.estimate is None:
            return 0, 0, 0, 0
        # Reports combine by inverse variance.
        weight = reported_estimate.standard_error(row, self._is_ratio) ** -2
        centre = reported_estimate.to_z(row.estimate, self._is_ratio)
        if curve := reported_estimate.skewed_curve(row, self._is_ratio):
            centre = curve.interval(row.level).mean()  # a plan needs a normal curve with its limits
        return 1, weight, weight * centre, curve is not None

    def likelihood_of(self, totals: Sequence[Number]) -> NormalEstimate:
        _, weight, weighted, _ = totals
        return NormalEstimate(weighted / weight, weight**-0.5, self._scale)

    def _lopsided(self, start: int, stop: int) -> list[int]:
        return (start + np.flatnonzero(self.tallies[start:stop, 3])).tolist()

    @lazy
    def _curves(self) -> Array:
        """The location, width and shape of each lopsided report."""
        rows = (self.analysis.data[i] for i in self._lopsided(0, len(self.analysis.data)))
        curves = filter(None, (reported_estimate.skewed_curve(row, self._is_ratio) for row in rows))
        return np.array([(each.location, each.width, each.shape) for each in curves])

    def _skewed(self, start: int, stop: int) -> SkewedEstimates | None:
        """The likelihood of these rows, if any is lopsided. The others make one normal curve."""
        first, last = self.running[[start, stop], 3].astype(int)
        if first == last:
            return None
        curves, tallies = self._curves[first:last], self.tallies[start:stop]
        if (totals := tallies[tallies[:, 3] == 0].sum(axis=0))[0]:
            rest = self.likelihood_of(totals)
            curves = np.vstack([curves, (rest.estimate, rest.se, 0)])
        return SkewedEstimates(curves, self._scale)

    def rows_likelihood(self, start: int, stop: int) -> Likelihood | None:
        return self._skewed(start, stop) or super().rows_likelihood(start, stop)

    def tracks(self, beliefs: Beliefs, steps: list[int], quantity: str) -> Iterator[Track]:
        """From the first lopsided report on, no totals stand for the rows."""
        normal = int((self.running[steps, 3] == 0).sum())
        yield from super().tracks(beliefs, steps[:normal], quantity)
        yield from Kind.tracks(self, beliefs, steps[normal:], quantity)

    def classical(self, upto: int) -> dict[str, Classical]:
        totals = self.totals(0, upto)
        if not totals[0]:
            return {"effect": Classical(None, None, None, None)}
        pooled, neutral = self.likelihood_of(totals), float(self._is_ratio)
        level = self.analysis.level
        if skewed := self._skewed(0, upto):
            curve = skewed.normalised()
            low, high = curve.quantile(np.array([1 - level, 1 + level]) / 2).tolist()
            p_value = 2 * float(np.min(curve.tails(np.array([neutral]))))
            estimate = float(self._scale.to_x(skewed.peak()))
            return {"effect": Classical(estimate, None, None, (low, high), neutral, p_value)}
        return {
            "effect": classical_estimate(pooled.estimate, pooled.se, level, neutral, self._scale)
        }

    def most_batches(self, result: Result, upto: int) -> float:
        return math.inf  # each report has its own standard error

    def more_output(self) -> dict[str, Any]:
        rows, reach = len(self.analysis.data), None
        if skewed := self._skewed(0, rows):
            reach = sceptical_limit_of(skewed, self.analysis.level)
        elif (interval := self.classical(rows)["effect"].wald) and min(interval) != 0:
            reach = sceptical_limit(
                *(reported_estimate.to_z(end, self._is_ratio) for end in interval)
            )
        return {"sceptical_limit": reach and self._scale.to_x(np.array([-reach, reach])).tolist()}

    def future_fields(self) -> list[Field]:
        help = "The standard error that a new study would have" + (
            ", of the log." if self._is_ratio else "."
        )
        return [Field(("future", "se"), "New study's SE", "number", help, optional=True)]

    def future_quantity(self) -> Quantity:
        effect = self.quantities["effect"]
        return Quantity(
            f"{effect.phrase} in a new study", effect.scale, effect.unit, short="A new study"
        )

    def predicted_around(self) -> tuple[str, str]:
        return "effect", "The true effect"

    def predict(self, posterior: Posterior) -> Distribution | None:
        effect, future = posterior.distribution("effect"), self.analysis.future
        return predict_estimate(effect, future.se, self._scale) if effect and future else None

    def describe(self, prior: Prior) -> Description:
        if skewed := self._skewed(0, len(self.analysis.data)):
            return description.skewed_effect(skewed)
        reports, weight, weighted, _ = self.totals(0, len(self.analysis.data))
        return description.effect(reports, weight, weighted, self._is_ratio)

    def trial(self) -> EstimateTrial:
        return RatioTrial(self) if self.quantities["effect"].unit.ratio else DifferenceTrial(self)

    def _only_interval(self, start: int, stop: int) -> EffectRow | None:
        """The one report in these rows, if it is alone and came with an interval."""
        if self.totals(start, stop)[0] != 1:
            return None
        row = self.analysis.data[start + int(self.tallies[start:stop, 0].argmax())]
        return row if row.lower is not None else None

    def classical_interval(self, upto: int) -> str:
        row = self._only_interval(0, upto)
        is_read_back = row is not None and row.level == self.analysis.level
        return "" if is_read_back else super().classical_interval(upto)

    def read_back(self, start: int, stop: int) -> str:
        totals = self.totals(start, stop)
        if not totals[0]:
            return "no result yet"
        pooled, quantity = self.likelihood_of(totals), self.quantities["effect"]
        low, estimate, high = self._scale.to_x(pooled.estimate + pooled.se * np.array([-2, 0, 2]))
        if skewed := self._skewed(start, stop):
            estimate = self._scale.to_x(skewed.peak())
        value = (
            f"{quantity.phrase.removeprefix('the ')} {Rounding(quantity.unit, low, high)(estimate)}"
        )
        if row := self._only_interval(start, stop):  # as she typed it
            low_, high_ = (quantity.unit.number(end or 0) for end in (row.lower, row.upper))
            typed = (
                f"{quantity.phrase.removeprefix('the ')} {quantity.unit.exact(row.estimate or 0)}"
            )
            return (
                f"one report, {typed} ({PERCENT.exact(row.level)} confidence interval {low_} to "
                f"{high_})"
            )
        if totals[0] == 1:
            return f"one report, {value}"
        return f"{count(totals[0])} reports, {value} together"

    def assumptions(self, scene: Scene) -> list[Assumption]:
        reports, lopsided = self.totals(0, scene.stop)[0], self._lopsided(0, scene.stop)
        said = ["The reports are taken to share one true effect."] * (reports > 1)
        if lopsided:
            said.append(reported_estimate.lopsided_in_words(lopsided))
        elif reports:
            on = " on the log scale" * self._is_ratio
            said.append(f"{'Each' if reports > 1 else 'The'} estimate is taken as normal{on}.")
        return list(map(Assumption, said))

    def cautions(self, scene: Scene) -> list[str]:
        if self.analysis.plan and self._lopsided(0, scene.stop):
            return [*self._slips[:1], _PLAN_IS_NORMAL]
        return self._slips[:1]

    @lazy
    def _slips(self) -> list[str]:
        return reported_estimate.slips(self.analysis.data, self._is_ratio)
