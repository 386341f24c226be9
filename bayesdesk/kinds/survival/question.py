"""All that she states for survival: its fields, columns, quantities and priors."""

import dataclasses
import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.capabilities import EditsRows, OffersModels
from bayesdesk.analysis.limits import require_size
from bayesdesk.analysis.quantity import Contrast, Quantity
from bayesdesk.analysis.sheets import ARM_NAMES, FixedColumns, Importable, RowType
from bayesdesk.blocks.fields import Column, Field
from bayesdesk.errors import Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.comparison import ARMS, ComparisonKind
from bayesdesk.kinds.survival import sheet, stored
from bayesdesk.kinds.survival.stored import FollowedPatient, SurvivalAnalysis
from bayesdesk.language.units import DAYS, PERCENT, Unit
from bayesdesk.lazy import lazy
from bayesdesk.project import paths
from bayesdesk.project.values import Belief, Prior, Row, View
from bayesdesk.stats.numerics.scales import DIFFERENCE, REAL, UNIT

RATIO, SURVIVAL = "hazard_ratio", "survival"
DIFFERENCES = "survival_difference", "rmst_difference"
FREE = "nonparametric_survival_difference", "nonparametric_rmst_difference"

WIDE = Belief(family="log_normal", mu=0, sigma=2.5)
_PER_100 = Unit(100, " per 100 patients", brief="per 100")
_PATIENTS = RowType("a patient", separate=True)
_SAMPLE = 2000  # rows, from which a horizon is suggested
_STILL_FOLLOWED = 0.1  # of each group; Pocock, Clayton and Altman (2002) end a plot about there
_USUAL_HORIZONS = {
    "months": (1, 2, 3, 6, 9, 12, 18, 24, 36, 48, 60, 120, 180, 240),
    "weeks": (1, 2, 4, 6, 8, 12, 16, 20, 26, 52, 104, 156, 260),
    "days": (1, 2, 3, 5, 7, 14, 21, 28, 60, 90, 180, 365, 730, 1095, 1825, 3650),
    "hours": (1, 2, 4, 6, 12, 24, 48, 72, 96),
    "years": (0.25, 0.5, 1, 2, 3, 4, 5, 10, 15, 20),
}
_GROUPS = Field(
    ("groups",), "I have", "choice", "One group is set against a historical figure: its threshold.",
    choices=(("two", "two groups"), ("one", "one group")),
)  # fmt: skip
_TIME_UNIT = Field(
    ("time_unit",), "", "choice", "The unit of the horizon, and of the times as they were typed.",
    choices=tuple((unit, unit) for unit in DAYS), placeholder="unit of time", beside=True,
)  # fmt: skip
_HAZARDS = Field(
    ("hazards",), "Hazards", "choice", "Proportional hazards keep one ratio throughout follow-up.",
    choices=(
        ("tested", "as a test suggests"), ("proportional", "proportional"), ("any", "of any shape"),
    ),
)  # fmt: skip
_FROM_DATES = (
    Column(
        ("end",), "End date", "date",
        "In place of the time, with the date of entry. Only the time is kept.",
        optional=True,
    ),
    Column(
        ("entry",), "Entered on day", "count",
        "Optional: how many days after the first patient this one entered.",
        optional=True, seldom=True,
    ),
    Column(("days",), "Days", "count", "The time, from two dates.", optional=True, shown=False),
)  # fmt: skip


class SurvivalQuestion(ComparisonKind[SurvivalAnalysis], EditsRows, OffersModels, Importable):
    default_outcome = "the hazard"

    @classmethod
    def new(cls) -> SurvivalAnalysis:
        return cls(SurvivalAnalysis(title="Survival", priors=(), data=())).with_default_prior()

    @property
    def is_one_group(self) -> bool:
        return self.analysis.groups == "one"

    @lazy
    def horizon(self) -> float | None:
        """Hers; or else a round time that a tenth of each group were followed to."""
        rows, unit = self.analysis.data, self.analysis.time_unit
        if self.analysis.horizon:
            return self.analysis.horizon
        times: dict[bool | None, list[float]] = {}
        for row in rows[:: len(rows) // _SAMPLE + 1]:
            if row.included and (time := row.time_in(unit)) is not None:
                times.setdefault(self.is_one_group or row.treated, []).append(time)
        ends = (sorted(own)[int(len(own) * -_STILL_FOLLOWED) - 1] for own in times.values())
        if (most := min(ends, default=0)) < 1e-9:
            return None
        usual = _USUAL_HORIZONS[unit]
        if usual[0] <= most < 2 * usual[-1]:
            return float(usual[int(np.searchsorted(usual, most, "right")) - 1])
        power = 10.0 ** math.floor(math.log10(most))
        return float(f"{most // power * power:.1g}")

    @lazy
    def time_unit(self) -> Unit:
        return Unit(1, f" {self.analysis.time_unit}")

    @property
    def when(self) -> str:
        return self.time_unit.exact(self.horizon) if self.horizon else "the horizon"

    @property
    def event_free(self) -> str:
        return (
            "alive" if self.outcome.casefold() in ("death", "deaths", "mortality") else "event-free"
        )

    @property
    def compares_hazards(self) -> bool:
        return True

    def higher_is(self) -> str:
        """Of the hazard."""
        return self.direction(binomial.higher_is(self.analysis.event_is))

    def describe_quantities(self) -> dict[str, Quantity]:
        better = {"better": "worse", "worse": "better"}.get(self.higher_is(), "")
        share, time = f"the share {self.event_free} at {self.when}", f"time {self.event_free}"
        if self.is_one_group:
            return {
                SURVIVAL: binomial.proportion(
                    share, higher_is=better, short=self.event_free.capitalize()
                )
            }
        ratio = dataclasses.replace(self.ratio("the hazard ratio"), vague=WIDE)
        assert ratio.contrast
        claims, sides, treatment = (
            ratio.contrast.claims,
            ratio.contrast.sides,
            self.arm_name(ARMS[0]),
        )
        counted, timed = ("fewer", "more"), ("shorter", "longer")

        def contrast(directions: tuple[str, str], said: str = "") -> Contrast:
            """More survival is less hazard, so the sides are the ratio's turned round."""
            low, high = (said.format(each) for each in directions) if said else claims[::-1]
            ends = sides[::-1] if better else [f"{each} with {treatment}" for each in directions]
            return Contrast(0.0, (low, high), (ends[0], ends[1]), directions, unstated_side=1)

        def plain(text: str) -> str:
            return text.replace("{", "{{").replace("}", "}}")

        shares, times = f"the difference in {share}", f"the difference in {time} by {self.when}"
        more = f"{{}} patients are {self.event_free} at {self.when} with {plain(treatment)}"
        longer = f"the average {time} is {{}} with {plain(treatment)}, over the first {self.when}"
        short = f"{self.event_free.capitalize()} per 100"
        by_model = (
            Quantity(shares, DIFFERENCE, _PER_100, better, contrast(counted), short),
            Quantity(times, REAL, self.time_unit, better, contrast(timed), "Time gained"),
        )
        differences = dict(zip(DIFFERENCES, by_model, strict=True))
        by_curves = contrast(counted, more), contrast(timed, longer)
        for name, like, own in zip(FREE, by_model, by_curves, strict=True):
            phrase = like.phrase.replace("the", "the Kaplan–Meier", 1)
            differences[name] = dataclasses.replace(
                like, phrase=phrase, contrast=own, short=f"{like.short} (Kaplan–Meier)"
            )
        arms: dict[str, Quantity] = {
            arm: Quantity(
                f"{share} with {self.arm_name(arm)}",
                UNIT,
                PERCENT,
                better,
                short=self.arm_title(arm),
            )
            for arm in ARMS
        }
        return {RATIO: ratio} | differences | arms

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [(SURVIVAL if self.is_one_group else RATIO,)]

    def presets(self) -> list[Prior]:
        wide = "Centred on no effect. It rules out only ratios beyond about a hundredfold."
        flat = "No size of effect is preferred, so the answer is close to Cox's."
        found = [
            ("Weakly informative", WIDE, wide),
            ("Flat on the log scale", Belief(family="log_uniform"), flat),
        ]
        if self.is_one_group:
            found = [
                ("Flat (uniform)", binomial.FLAT, binomial.FLAT_REASON),
                ("Jeffreys", binomial.JEFFREYS, binomial.JEFFREYS_REASON),
            ]
        about = self.belief_sets()[0][0]
        return [Prior(name=name, beliefs={about: each}, reason=why) for name, each, why in found]

    def fields(self) -> list[Field]:
        names = self.naming_fields("death")
        horizon = Field(
            ("horizon",), "Horizon", "number",
            "The time at which survival is read. Left empty, it follows the data.",
            optional=True, placeholder=self.time_unit.number(self.horizon) if self.horizon else "",
        )  # fmt: skip
        if self.is_one_group:
            return [_GROUPS, *names[2:], binomial.EVENT_IS, horizon, _TIME_UNIT]
        return [_GROUPS, *names, binomial.EVENT_IS, horizon, _TIME_UNIT, _HAZARDS]

    def with_field(self, place: Place, value: Any) -> SurvivalAnalysis:
        changed = super().with_field(place, value)
        if changed.groups == self.analysis.groups:
            return changed
        # Beliefs and thresholds about a ratio mean nothing for one group's survival.
        blank = replace(changed, thresholds={}, margins={}, plan=None, decision=None)
        return type(self)(replace(blank, view=View())).with_default_prior()

    def with_model_fixed(self) -> SurvivalAnalysis:
        return replace(self.analysis, horizon=self.horizon)

    def check_options(self) -> None:
        require_size(self.analysis.horizon, "horizon", "The horizon")

    # The table

    def columns(self) -> list[Column]:
        titles = [self.arm_title(arm) for arm in ARMS]
        if titles[0].casefold() == titles[1].casefold():
            titles = [arm.title() for arm in ARMS]
        names = tuple(zip(("treated", "untreated"), titles, strict=True))
        help = f"Type 1 for {self.arm_name(ARMS[0])}, or 0 for {self.arm_name(ARMS[1])}."
        group = Column(("treated",), "Group", "choice", help, choices=names, required=True)
        time = dataclasses.replace(sheet.TIME, label=f"Time ({self.analysis.time_unit})")
        return [*[group] * (not self.is_one_group), time, sheet.EVENT, *_FROM_DATES]

    def all_columns(self) -> list[Column]:
        label, date, *own = super().all_columns()
        help = "Optional. With one for every patient, the timeline is in calendar time."
        return [
            label,
            dataclasses.replace(date, label="Date of entry", help=help, seldom=False),
            *own,
        ]

    def sheet_spec(self) -> FixedColumns:
        def other_layouts() -> list[SurvivalAnalysis]:
            """Her priors would be lost, so only an analysis that is still blank is changed."""
            stated = [each.beliefs for each in self.analysis.priors]
            is_blank = not self.analysis.data and stated == [self.presets()[0].beliefs]
            return [self.with_field(("groups",), "two" if self.is_one_group else "one")] * is_blank

        return FixedColumns(
            row_type=_PATIENTS,
            patients=sheet.patient_sheet(not self.is_one_group),
            batches=False,
            settles=("time_unit", "horizon", "groups", *ARM_NAMES),
            designs=("time_to_event",),
            other_layouts=other_layouts,
        )

    def blank_row(self) -> FollowedPatient:
        return FollowedPatient()

    def cell(self, row: FollowedPatient, place: Place) -> float | None:
        return row.time_in(self.analysis.time_unit) if place == ("time",) else None

    def with_cell(self, row: FollowedPatient, place: Place, value: Any) -> Row:
        if place == ("time",) and value is not None:
            row = replace(row, days=None)
        return stored.with_end_as_days(paths.put(row, place, value))

    def row_rules(self) -> object:
        return "the same under every option"

    def check_row(self, row: FollowedPatient) -> None:
        stored.check_patient(row)
