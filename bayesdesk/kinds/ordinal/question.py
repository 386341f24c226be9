"""All that she states for an ordered outcome: its levels, its counts and its priors."""

from dataclasses import replace
from functools import partial
from typing import Any

from msgspec import structs

from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.limits import require_counts
from bayesdesk.analysis.ordered_scales import READY_MADE, OrderedScale, check_levels
from bayesdesk.analysis.quantity import Contrast, Quantity
from bayesdesk.analysis.sheets import (
    ARM_NAMES,
    Importable,
    OrderedLevels,
    PatientCells,
    PatientSheet,
)
from bayesdesk.blocks.fields import Column, Field, NamesField
from bayesdesk.errors import InputError, Place, within
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.comparison import ARMS, VAGUE_RATIO, ComparisonKind
from bayesdesk.kinds.ordinal.stored import OrdinalAnalysis, OrdinalRow, with_scale
from bayesdesk.language.printable import shortened
from bayesdesk.language.units import PER_100, PERCENT, capitalised
from bayesdesk.lazy import lazy
from bayesdesk.project import paths
from bayesdesk.project.values import Belief, Prior, Row, View
from bayesdesk.stats.numerics.arrays import Array
from bayesdesk.stats.numerics.scales import DIFFERENCE, UNIT

CUT_GRIP = "good/at"  # dragged along the scale, from 0 to 1

_WEAK = Belief(family="log_normal", mu=0, sigma=2.5)
_LEVEL = Column(
    ("outcome",), "Level", "choice", "The level of the scale that this patient reached.",
    required=True, headers=("level", "score", "grade", "category", "result", "class", "scale"),
)  # fmt: skip


class OrdinalQuestion(ComparisonKind[OrdinalAnalysis], EditsRows, Importable):
    default_outcome = "outcomes"

    @classmethod
    def new(cls) -> OrdinalAnalysis:
        blank = OrdinalAnalysis(
            title="Ordered outcome", priors=(), data=(), scale="rankin", view=View(page="levels")
        )
        return cls(blank).with_default_prior()

    @lazy
    def scale(self) -> OrderedScale:
        return self.analysis.ordered_scale

    @property
    def size(self) -> int:
        return len(self.analysis.levels)

    @property
    def good_levels(self) -> str:
        return self.analysis.good_outcome

    @property
    def patient_outcome(self) -> str:
        return f"a good outcome ({self.good_levels})"

    def higher_is(self) -> str:
        return "better"

    def contrast(self, neutral: float, directions: tuple[str, str] | None = None) -> Contrast:
        treatment, control = map(self.arm_name, ARMS)
        shifts = f"{treatment} shifts {self.outcome if self.analysis.outcome else 'the outcome'}"
        claims = f"{shifts} for the worse", f"{shifts} for the better"
        asked = (
            f"Does {shifts.replace(' shifts ', ' shift ', 1)} for the better, against {control}?"
        )
        sides = f"favours {control}", f"favours {treatment}"
        return Contrast(neutral, claims, sides, directions, question=asked)

    def describe_quantities(self) -> dict[str, Quantity]:
        treatment, control = map(self.arm_name, ARMS)
        ratio = self.ratio("the common odds ratio")
        good = f"the difference in good outcomes ({self.good_levels})"
        better = f"the chance of doing better with {treatment} than with {control}"
        return {
            "odds_ratio": replace(ratio, vague=_WEAK, short="Odds ratio"),
            "good_difference": replace(
                self.difference(good, DIFFERENCE, PER_100, ("fewer", "more")),
                short="Good outcomes",
            ),
            "superiority": Quantity(better, UNIT, PERCENT, "better", short="Does better"),
        }

    def belief_sets(self) -> list[tuple[str, ...]]:
        return [("odds_ratio",)]

    def presets(self) -> list[Prior]:
        return [
            Prior(name=name, beliefs={"odds_ratio": belief}, reason=reason)
            for name, belief, reason in (
                ("Weakly informative", _WEAK, "Centred on no effect; it doubts only huge ones."),
                ("Very wide", VAGUE_RATIO, "Centred on no effect, and very unsure."),
            )
        ]

    def fields(self) -> list[Field]:
        *groups, outcome = self.naming_fields("disability")
        outcome = replace(outcome, help="What is graded. It completes “the treatment shifts …”.")
        scales = (*((s.name, s.title) for s in READY_MADE.values()), ("own", "my own levels"))
        levels, span = self.analysis.levels, self.scale.span
        ends = tuple((name, shortened(name, 24)) for name in (levels[0], levels[-1]))
        cuts = tuple((k, shortened(span(0, k), 30)) for k in range(1, self.size))
        best = Field(("best",), "Best is", "choice", "The good end of the scale.", choices=ends)
        return [
            *groups,
            outcome,
            Field(("scale",), "Scale", "choice", "Ready-made, or your own.", choices=scales),
            NamesField(("levels",), "Levels", "text", "From best to worst: none; mild; severe."),
            *[best] * (self.analysis.scale == "own"),
            Field(
                ("good",), "Good is", "choice",
                "The levels that count as a good outcome. The odds ratio uses them all.",
                choices=cuts,
            ),
        ]  # fmt: skip

    def with_field(self, place: Place, value: Any) -> OrdinalAnalysis:
        analysis, levels = self.analysis, self.analysis.levels
        if place == ("scale",):
            return with_scale(analysis, READY_MADE.get(value) or OrderedScale(levels))
        if place == ("best",):
            place, value = ("levels",), levels if value == levels[0] else levels[::-1]
        if place == ("levels",):
            return analysis if value == levels else with_scale(analysis, OrderedScale(value))
        if place == tuple(CUT_GRIP.split("/")):
            good = min(max(round(value * self.size), 1), self.size - 1)
            return structs.replace(analysis, good=good)
        return super().with_field(place, value)

    def check_options(self) -> None:
        analysis = self.analysis
        check_levels(analysis.levels)
        if analysis.levels != self.scale.levels:
            message = f"The {self.scale.title} has the levels {'; '.join(self.scale.levels)}."
            raise InputError(message, "levels")
        if not 1 <= analysis.good < self.size:
            raise InputError(f"From 1 to {self.size - 1} of the levels can be good.", "good")

    def columns(self) -> list[Column]:
        found = []
        for arm in ARMS:
            group = self.arm_title(arm)
            for index, name in enumerate(self.analysis.levels):
                help = (
                    f"How many of this row's patients were at {self.scale.span(index, index + 1)}."
                )
                found.append(
                    Column(
                        (arm, index), capitalised(name), "count", help,
                        group=group, adds_up=True, usual=True,
                        says=f"{self.scale.short} {capitalised(name)}: {{}}".lstrip(),
                    )
                )  # fmt: skip
            found.append(replace(binomial.missing_column((), group), place=("missing", arm)))
        return found

    def sheet_spec(self) -> OrderedLevels:
        return OrderedLevels(
            patients=PatientSheet((_LEVEL,), partial(_counts, self.size), with_arm=True),
            settles=ARM_NAMES,
            scale=self.scale,
            is_stated=bool(self.analysis.data) or self.scale.levels != READY_MADE["rankin"].levels,
            with_scale=partial(with_scale, self.analysis),
        )

    def blank_row(self) -> OrdinalRow:
        return OrdinalRow(treatment=(0,) * self.size, control=(0,) * self.size)

    def with_cell(self, row: OrdinalRow, place: Place, value: Any) -> Row:
        if place[0] in ARMS:
            counts = paths.get(row, place[:1]) or (0,) * self.size
            row, value = paths.put(row, place[:1], counts), value or 0
        return paths.put(row, place, value)

    def row_rules(self) -> object:
        return self.size

    def check_row(self, row: OrdinalRow) -> None:
        for arm in ARMS:
            counts = getattr(row, arm)
            if counts and len(counts) != self.size:
                message = f"There are {self.size} levels, so {self.size} counts are needed."
                raise InputError(message, arm)
            for index, patients in enumerate(counts):
                try:
                    require_counts(n=patients)
                except InputError as error:
                    raise InputError(error.message, arm, index) from None
        with within("missing"):
            require_counts(treatment=row.missing.treatment, control=row.missing.control)

    def tally(self, row: OrdinalRow) -> tuple[float, ...]:
        """Patients; each arm's missing; and the table."""
        counts = (row.treatment or (0,) * self.size) + (row.control or (0,) * self.size)
        return sum(counts), row.missing.treatment, row.missing.control, *counts

    def tables(self, tallies: Array) -> Array:
        """Their counts, as [row, arm, level]."""
        return tallies[:, 3:].reshape(-1, 2, self.size)


def _counts(size: int, cells: PatientCells) -> dict[str, Any]:
    """Each arm's patients by level. One more place, at the end, counts the missing."""
    treated, controls = ([0] * (size + 1) for _ in ARMS)
    for is_treated, level in zip(cells["arm"], cells["outcome"], strict=True):
        (treated if is_treated else controls)[size if level is None else level] += 1
    missing = {"treatment": treated.pop(), "control": controls.pop()}
    return {"treatment": treated, "control": controls, "missing": missing}
