"""What the user states in a meta-analysis: the measure, the studies and the priors."""

import dataclasses
from abc import ABC
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.capabilities import EditsRows, OffersModels
from bayesdesk.analysis.limits import require_size
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.analysis.sheets import ARM_NAMES, STUDIES, FixedColumns, Importable, SheetOption
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import Incomplete, InputError, Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.comparison import ARMS, Comparison, ComparisonKind
from bayesdesk.kinds.common.measurements import HIGHER_IS, UNIT_FIELD, HigherIs, unit_called
from bayesdesk.kinds.common.reported_estimate import standard_error, to_z
from bayesdesk.kinds.effect.kind import Effect, EffectAnalysis
from bayesdesk.kinds.meta_analysis.studies import (
    Form,
    Measure,
    StudyArm,
    StudyRow,
    forms_of,
    means_of,
    table_of,
)
from bayesdesk.language.units import PER_100, PERCENT, PLAIN, Rounding
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Belief, Prior, Row
from bayesdesk.stats.classical import normal_reach
from bayesdesk.stats.models.hierarchical.classical import (
    dersimonian_laird,
    mean_difference,
    normal_estimate,
)
from bayesdesk.stats.models.hierarchical.two_by_two import smoothed_risks
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import POSITIVE, REAL, UNIT

if TYPE_CHECKING:
    pass

MAX_STUDIES = 1000
COMMON = Belief(family="point", value=0)
# 95% of it lies between 1/250 and 250 (Günhan, Röver and Friede 2020). Where one group has no
# events the likelihood is level on one side, and a wider prior would put nearly everything there.
_WIDE_RATIO = Belief(family="log_normal", mu=0, sigma=2.82)

_TAU_FAMILIES = "half_normal", "half_cauchy", "uniform", "log_normal", "inverse_gamma", "point"

_ONE_GROUP = "proportion, in one group"
_FORMS = {
    "counts": "counts in two groups",
    "means": "means in two groups",
    "estimates": "estimates",
    "one_arm": "counts in one group",
}
# The forms that a study can take, with the usual one first.
_ALLOWED: dict[Measure, tuple[Form, ...]] = {
    "odds_ratio": ("counts", "estimates"),
    "risk_ratio": ("counts", "estimates"),
    "hazard_ratio": ("estimates",),
    "difference": ("estimates", "means", "counts"),
    "standardised_difference": ("means", "estimates"),
    "proportion": ("one_arm",),
}
_SD_HEADERS = ("stdev", "std dev", "standard deviation")
_SDS = unit_called("SD")


class MetaAnalysisAnalysis(Comparison, frozen=True, kw_only=True, tag="meta_analysis"):
    data: tuple[StudyRow, ...]
    future: None = None
    measure: Measure = "odds_ratio"
    entry: Literal["counts", "means", "estimates"] | None = None  # None follows the data
    higher_is: HigherIs = "unstated"
    unit: str = ""  # of a difference
    common_chance: float = 0.5  # the prior probability of a common effect, where that is tested


class MetaQuestion(ComparisonKind[MetaAnalysisAnalysis], EditsRows, OffersModels, Importable, ABC):
    @lazy
    def forms(self) -> list[Form]:
        """The forms of study that the table has columns for; first, that for a new row."""
        analysis, allowed = self.analysis, _ALLOWED[self.analysis.measure]
        present = [form for row in analysis.data[:MAX_STUDIES] for form in forms_of(row)]
        wanted: list[Form] = [analysis.entry] if analysis.entry else []
        return [form for form in dict.fromkeys(wanted + present) if form in allowed] or [allowed[0]]

    @property
    def of_risks(self) -> bool:
        return self.analysis.measure == "difference" and self.forms[0] == "counts"

    @lazy
    def reports(self) -> Effect:
        """Rows that are estimates are read and checked as published results are."""
        measure: Any = self.analysis.measure.replace("proportion", "odds_ratio")
        measure = measure.removeprefix("standardised_")
        return Effect(EffectAnalysis(priors=(), data=self.analysis.data, measure=measure))

    def estimate_of(self, row: StudyRow) -> tuple[float, float] | None:
        """A study's estimate and SE on the working scale, if it has any data."""
        measure, ratio = self.analysis.measure, self.analysis.measure.endswith("ratio")
        if table := table_of(row):
            return normal_estimate(measure, table)
        if means := means_of(row):
            return mean_difference(means, measure == "standardised_difference")
        if row.estimate is None:
            return None
        return to_z(row.estimate, ratio), standard_error(row, ratio)

    def higher_is(self) -> str:
        return self.direction(self.analysis.higher_is)

    @lazy
    def plain(self) -> Quantity:
        """The measure itself, as any one study would have it."""
        analysis = self.analysis
        if analysis.measure == "proportion":
            return binomial.proportion("the proportion", higher_is=self.higher_is())
        if self.of_risks:
            return self.difference("the risk difference", REAL, PER_100, ("fewer", "more"))
        if analysis.measure == "difference":
            unit = unit_called(analysis.unit)
            return self.difference("the difference", REAL, unit, ("lower", "higher"))
        if analysis.measure == "standardised_difference":
            return self.difference("the standardised difference", REAL, _SDS, ("lower", "higher"))
        return self.ratio("the " + analysis.measure.replace("_", " "))

    def describe_quantities(self) -> dict[str, Quantity]:
        # A belief about an average over studies is not worth any number of patients.
        plain = dataclasses.replace(self.plain, measure=self.plain.phrase, yardstick=None)

        def variant(phrase: str, short: str, where: str) -> Quantity:
            contrast = plain.contrast
            if contrast:
                low, high = (f"{claim} {where}" for claim in contrast.claims)
                contrast = dataclasses.replace(contrast, claims=(low, high))
            return dataclasses.replace(plain, phrase=phrase, short=short, contrast=contrast)

        effect = variant(
            f"the overall {plain.phrase.removeprefix('the ')}", "Overall", "on average"
        )
        if plain.scale is UNIT:
            families = ("beta", "logit_normal", "uniform", "point")
            effect = dataclasses.replace(effect, families=families, vague=self._vague_effect)
        study = dataclasses.replace(plain, contrast=None, detail=True)
        return {
            "effect": effect,
            "tau": Quantity(
                "the heterogeneity (tau)",
                POSITIVE,
                dataclasses.replace(plain.unit if plain.scale is REAL else PLAIN, ends=(0,)),
                short="Heterogeneity",
                families=_TAU_FAMILIES,
                vague=self._spreads()[0],
                meaning=partial(spread_in_words, self.plain),
            ),
            "new_study": variant(f"{plain.phrase} in a new study", "New study", "in a new study"),
        } | {
            f"study_{number}": dataclasses.replace(
                study, phrase=f"{plain.phrase} in study {number}"
            )
            for number in range(1, min(len(self.analysis.data), MAX_STUDIES) + 1)
        }

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [("effect", "tau")]

    @property
    def _vague_effect(self) -> Belief:
        if self.analysis.measure == "proportion":
            return binomial.JEFFREYS
        return Belief(family="uniform") if self.plain.scale is REAL else _WIDE_RATIO

    @property
    def _in_her_unit(self) -> bool:
        return self.analysis.measure == "difference" and not self.of_risks

    def _spreads(self, size: float | None = None) -> list[Belief]:
        """Beliefs about tau, the usual one first. `size` is what the studies suggest."""
        if self._in_her_unit:  # a standard error is only a rough guide, so the tail is heavy
            return [Belief(family="half_cauchy", scale=size or 1.0), Belief(family="uniform")]
        size = size or (0.1 if self.of_risks else 1.0 if self.plain.scale is UNIT else 0.5)
        normal, cauchy = (Belief(family=f, scale=size) for f in ("half_normal", "half_cauchy"))
        return [normal, cauchy, Belief(family="uniform", upper=4 * size)]

    @lazy
    def tables(self) -> Array:
        """A row of counts for each included study that has them in two arms."""
        found = (table_of(row) for row in self.analysis.data[:MAX_STUDIES] if row.included)
        return np.array([table for table in found if len(table) == 4], float).reshape(-1, 4)

    @lazy
    def _natural_size(self) -> float | None:
        """Of heterogeneity, to one digit, where only the studies can say what is large.

        A change in the log odds moves a risk p by p(1 − p) times as much, and its log by 1 − p
        times. So a difference of risks has what a tau of 0.5 in the log odds amounts to; and a risk
        ratio has the usual 0.5, or less where that would be over 1 in the log odds. In her own
        unit, it is the median SE, or the classical tau if that is more.
        """
        if self.of_risks and len(self.tables):
            risks = smoothed_risks(self.tables)
            size = 0.5 * np.mean(risks * (1 - risks), axis=0).max()  # in the arm that can vary more
        elif self.analysis.measure == "risk_ratio" and len(self.tables):
            size = min(0.5, 1 - smoothed_risks(self.tables).mean())
        elif self._in_her_unit and (found := self._estimates()):
            estimates, errors = np.array(found).T
            size = max(np.median(errors), dersimonian_laird(estimates, errors).tau)
        else:
            return None
        return float(f"{min(max(size, 1e-12), 1e13):.1g}")

    def _estimates(self) -> list[tuple[float, float]]:
        estimates = []
        for row in self.analysis.data[:MAX_STUDIES]:
            with suppress(InputError):  # the rows may not have been checked yet
                self.check_row(row)
                if row.included and (found := self.estimate_of(row)):
                    estimates.append(found)
        return estimates

    def with_rows_changed(self, changed: MetaAnalysisAnalysis) -> MetaAnalysisAnalysis:
        return type(self)(replace(changed, data=self.analysis.data))._following(changed)

    def _following(self, changed: MetaAnalysisAnalysis) -> MetaAnalysisAnalysis:
        """The default prior follows the studies' size, until she touches or locks it."""
        before, after = self.presets()[0], type(self)(changed).presets()[0]
        priors = (
            replace(after, primary=each.primary) if replace(each, primary=False) == before else each
            for each in changed.priors
        )
        return changed if before == after else replace(changed, priors=tuple(priors))

    def presets(self) -> list[Prior]:
        words = {
            "half_normal": ("Half-normal", "studies may differ, but seldom wildly"),
            "half_cauchy": ("Half-Cauchy", "studies may differ, perhaps wildly"),
            "uniform": ("Uniform", "no amount of heterogeneity is preferred"),
        }
        if self.of_risks:
            words = {
                key: (name, f"{said}, for risks of this size")
                for key, (name, said) in words.items()
            }
        elif self._in_her_unit and self._natural_size:
            size = "studies may differ by about as much as their estimates do, and perhaps wildly"
            words["half_cauchy"] = "Half-Cauchy", size
        return [
            Prior(
                name=f"{words[tau.family][0]} heterogeneity",
                beliefs={"effect": self._vague_effect, "tau": tau},
                reason=f"Little is said about the overall value; {words[tau.family][1]}.",
            )
            for tau in self._spreads(self._natural_size)
        ]

    def special_priors(self, base: Prior) -> list[Prior]:
        reason = "No heterogeneity: every study is taken to have the same true value."
        return [Prior(name="Common effect", beliefs=base.beliefs | {"tau": COMMON}, reason=reason)]

    def null(self, quantity: str) -> float | None:
        return None if quantity == "tau" else super().null(quantity)

    def fields(self) -> list[Field]:
        names = {name: name.replace("_", " ") for name in get_args(Measure)}
        analysis, choices = self.analysis, (*(names | {"proportion": _ONE_GROUP}).items(),)
        measure = Field(("measure",), "Measure", "choice", "What is combined.", choices=choices)
        if analysis.measure == "proportion":
            return [measure, HIGHER_IS]
        fields = [*self.naming_fields("death"), measure]
        fields += [UNIT_FIELD] * self._in_her_unit
        if len(_ALLOWED[analysis.measure]) > 1:
            help = (
                "Counts are better where you have them. Most measures can have rows of two sorts."
            )
            forms = tuple(
                (analysis.entry if form == self.forms[0] else form, _FORMS[form])
                for form in _ALLOWED[analysis.measure]
            )
            fields.append(Field(("entry",), "I have", "choice", help, choices=forms))
        return [*fields, HIGHER_IS]

    @property
    def _units(self) -> object:
        """What decides whether a belief about one measure would mean the same for another."""
        return self.plain.scale, self.of_risks, self._in_her_unit

    def with_field(self, place: Place, value: Any) -> MetaAnalysisAnalysis:
        if place == ("entry",) and value is None:
            return self.analysis
        changed = type(self)(super().with_field(place, value))
        if changed._units == self._units:
            return self._following(changed.analysis)
        # Beliefs and thresholds on one scale mean nothing on another.
        cleared = replace(changed.analysis, thresholds={}, margins={}, decision=None)
        return type(self)(cleared).with_default_prior()

    def _other_layouts(self) -> list[MetaAnalysisAnalysis]:
        if self.analysis.data:
            return []
        changes = ("entry", "counts"), ("entry", "estimates"), ("measure", "proportion")
        found = [self.with_field((key,), value) for key, value in changes]
        measured = self.with_field(("measure",), "difference")  # a ratio cannot come from means
        measured = self.analysis if self.plain.scale is REAL else measured
        found.append(type(self)(measured).with_field(("entry",), "means"))
        return [each for each in found if type(self)(each).forms != self.forms]

    def columns(self) -> list[Column]:
        arms = [((arm,), self.arm_title(arm)) for arm in ARMS]
        by_form = {
            "counts": [c for arm in arms for c in binomial.count_columns("had the event", *arm)],
            "means": [c for arm in arms for c in _mean_columns(*arm)],
            "estimates": self.reports.columns(),
            "one_arm": binomial.count_columns("had the event"),
        }
        return [
            dataclasses.replace(
                column,
                adds_up=False,  # studies are never pooled by adding them up
                required=column.required and len(self.forms) == 1,
                usual=(column.required or column.usual) and form == self.forms[0],
            )
            for form in self.forms
            for column in by_form[form]
        ]

    def sheet_spec(self) -> FixedColumns:
        unit: tuple[SheetOption, ...] = ("unit",) if self._in_her_unit else ()
        return FixedColumns(
            row_type=STUDIES,
            settles=("measure", "entry", *unit, *ARM_NAMES),
            other_layouts=self._other_layouts,
        )

    def blank_row(self) -> StudyRow:
        return StudyRow()

    def cell(self, row: StudyRow, place: Place) -> float | None:
        return self.reports.cell(row, place)

    def with_cell(self, row: StudyRow, place: Place, value: Any) -> Row:
        return self.reports.with_cell(row, place, value)

    def check_options(self) -> None:
        analysis = self.analysis
        if len(analysis.data) > MAX_STUDIES:
            raise InputError(f"A meta-analysis can hold at most {MAX_STUDIES:,} studies.", "data")
        if not 0 < analysis.common_chance < 1:
            ends = " and ".join(map(PERCENT.exact, (0, 1)))
            raise InputError(f"This must lie between {ends}, and be neither.", "common_chance")
        if analysis.measure == "difference" and "counts" in self.forms and self.forms[1:]:
            raise InputError(
                "Differences must be all from counts or none, so that they share a unit.",
                "entry",
            )

    def check_row(self, row: StudyRow) -> None:
        self.check_arms(row, binomial.check_counts)
        binomial.check_counts(row)
        self.reports.check_row(row)
        forms, measure = forms_of(row), self.analysis.measure
        allowed = _ALLOWED[measure]
        if "means" in allowed and (
            "means" in forms or ("counts" in forms and self.forms[0] == "means")
        ):
            self.check_arms(row, _check_measured)
        places = {"estimates": ("estimate",), "one_arm": ("n",)}
        for form in forms:
            if form not in allowed:
                raise InputError(
                    f"A study here has {_FORMS[form]}, but to combine {measure.replace('_', ' ')}s "
                    f"needs {' or '.join(_FORMS[each] for each in allowed)}.",
                    *places.get(form, ("treatment", "n")),
                )
        if len(forms) > 1:
            given = " or ".join(_FORMS[form] for form in forms)
            raise InputError(f"Give a study's {given}, but not both.", "estimate")


def _mean_columns(place: Place, group: str) -> list[Column]:
    described: list[tuple[str, str, Any, str, tuple[str, ...]]] = [
        ("n", "Patients", "count", "How many were measured.", binomial.PATIENT_HEADERS),
        ("mean", "Mean", "number", "Their mean.", ("average", "m")),
        ("sd", "SD", "number", "The spread of patients, not the SE of their mean.", _SD_HEADERS),
    ]
    return [
        Column(
            (*place, key), label, form, help,
            optional=key != "n", group=group, required=True, headers=headers,
        )
        for key, label, form, help, headers in described
    ]  # fmt: skip


def _check_measured(arm: StudyArm) -> None:
    require_size(arm.sd, "sd", "The SD")
    if abs(arm.mean or 0) > LARGEST:
        raise InputError(f"A mean can be at most {LARGEST:g}.", "mean")
    if not arm.n:
        raise Incomplete("The number of patients is needed.", "n")
    if arm.mean is None:
        raise Incomplete("The mean is needed.", "mean")
    if arm.sd is None:
        raise Incomplete("The SD is needed.", "sd")
    if arm.n < 2:
        raise InputError("An SD needs at least 2 patients.", "n")


_Z_95 = normal_reach(0.95)


def spread_of(plain: Quantity, centre: float, tau: float) -> tuple[float, float]:
    """Where 95% of true effects lie, around this overall value."""
    z = plain.scale.to_z(centre) + _Z_95 * min(
        tau, 1e15 if plain.scale is REAL else 100
    ) * np.array([-1, 1])
    low, high = plain.scale.to_x(z).tolist()
    return low, high


def spread_in_words(
    plain: Quantity,
    tau: float,
    centre: float | None = None,
    nouns: tuple[str, str] = ("study", "studies"),
) -> str:
    if tau == 0:
        return f"Every {nouns[0]} then has the same true value: a common effect."
    middle = float(plain.scale.to_x(0.0)) if centre is None else centre
    low, high = spread_of(plain, middle, tau)
    write = Rounding(plain.unit, low, high)
    if centre is not None:
        span = f"lie between {write.span(low, high, 'and')}"
    elif plain.scale is UNIT:
        span = f"lie between {write.span(low, high, 'and')}, if overall it is 50%"
    elif plain.unit.ratio:
        span = f"be {write.span(low, high)} times the overall one"
    else:
        span = f"be within {write(high)} of the overall one"
    measure, of, rest = plain.phrase.removeprefix("the ").partition(" of ")
    return f"At that size, 95% of {nouns[1]}' true {measure}s{of}{rest} would {span}."
