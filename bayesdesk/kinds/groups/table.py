"""The table of groups: its columns and checks, and the groups that its rows make."""

import dataclasses
from abc import ABC
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from bayesdesk.analysis.beliefs.resolving import require_possible
from bayesdesk.analysis.capabilities import EditsRows
from bayesdesk.analysis.limits import require_size
from bayesdesk.analysis.quantity import Quantity
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError, Place
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.common.comparison import ComparisonKind
from bayesdesk.kinds.common.exposure import Exposure
from bayesdesk.kinds.common.measurements import unit_called
from bayesdesk.kinds.groups import rows
from bayesdesk.kinds.groups.rows import Group, by_factor
from bayesdesk.kinds.groups.stored import (
    MAX_GROUPS,
    NOUNS,
    SINGLE,
    GroupRow,
    GroupsAnalysis,
    Sort,
)
from bayesdesk.kinds.meta_analysis.kind import MetaAnalysis
from bayesdesk.kinds.meta_analysis.question import MetaAnalysisAnalysis
from bayesdesk.language.units import RATIO, capitalised
from bayesdesk.lazy import lazy
from bayesdesk.project.values import Row, options_of
from bayesdesk.stats.models.hierarchical.classical import Pooled, dersimonian_laird
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

_CONTROLS = ("control", "placebo", "sham", "usual", "standard", "no", "none", "untreated")
_LATELY: deque[tuple[object, object, dict[str, Any]]] = deque(maxlen=8)  # see `_known`

T = TypeVar("T")


class GroupsTable(ComparisonKind[GroupsAnalysis], EditsRows, ABC):
    @property
    def sort(self) -> Sort:
        if self.analysis.measure not in SINGLE:
            return "subgroups"
        return "wards" if self.analysis.groups_are == "subgroups" else self.analysis.groups_are

    @property
    def noun(self) -> str:
        return NOUNS[self.sort]

    def higher_is(self) -> str:
        stated = self.analysis.higher_is.replace("unstated", "")
        return self.direction(binomial.higher_is(self.analysis.event_is) or stated)

    @lazy
    def _known(self) -> dict[str, Any]:
        """What the rows and options imply. Each step of a drag makes several kinds afresh, to check
        the edit and to show it, and none of them can afford to read a thousand rows again."""
        data, options = self.analysis.data, options_of(self.analysis)
        for entry in tuple(_LATELY):
            if entry[0] is data and entry[1] == options:
                return entry[2]
        _LATELY.append(entry := (data, options, {}))
        return entry[2]

    def once(self, name: str, compute: Callable[[], T]) -> T:
        if name not in self._known:
            self._known[name] = compute()
        return self._known[name]

    @property
    def is_like_studies(self) -> bool:
        """Whether its rows are such as a meta-analysis has, which then reads and checks them."""
        return self.analysis.measure not in ("rate", "observed_expected", "mean")

    def _as_studies(self, data: tuple[GroupRow, ...]) -> MetaAnalysis:
        analysis = self.analysis
        keys = "treatment_name", "control_name", "outcome", "measure", "entry", "unit"
        options = {key: getattr(analysis, key) for key in keys}
        options["higher_is"] = self.higher_is() or "unstated"
        return MetaAnalysis(MetaAnalysisAnalysis(priors=(), data=data, **options))

    @property
    def studies(self) -> MetaAnalysis:
        return self.once("studies", lambda: self._as_studies(self.analysis.data[:MAX_GROUPS]))

    @property
    def groups(self) -> list[Group]:
        """The rows that are included."""
        return self.once("groups", self._read_groups)

    def _read_groups(self) -> list[Group]:
        data, sound = self.analysis.data[:MAX_GROUPS], {}
        for index, row in enumerate(data):
            with suppress(InputError):  # the rows may not have been checked yet
                self.check_row(row)
                if row.included:
                    sound[index] = row
        figures: dict[int, Any]
        if self.is_like_studies:
            studies = self._as_studies(tuple(sound.get(i, GroupRow()) for i in range(len(data))))
            listed = studies.listed(0, len(data))
            figures = {study.row: rows.from_study(data[study.row], study) for study in listed}
        else:
            figures = rows.from_own_rows(sound, self.analysis.measure)
        noun = capitalised(self.noun)
        return [
            Group(i, row.label or f"{noun} {i + 1}", row.factor, **figures.get(i, {}))
            for i, row in sound.items()
        ]

    @lazy
    def informative(self) -> list[Group]:
        return [group for group in self.groups if group.has_data]

    def pooled(self, groups: list[Group]) -> Pooled | None:
        figures = np.array([(group.estimate, group.se) for group in groups if group.has_data])
        return dersimonian_laird(*figures.T) if len(figures) else None

    @property
    def factor(self) -> str:
        return self.once("factor", self._leading_factor)

    def _leading_factor(self) -> str:
        """The one that she chose, or else the one whose subgroups differ most surely."""
        factors = by_factor(self.informative)
        if len(factors) < 2 or (self.analysis.factor and self.analysis.factor in factors):
            return self.analysis.factor if len(factors) > 1 else next(iter(factors), "")
        tests = {name: self.pooled(groups) for name, groups in factors.items()}
        p_values = {name: test.p_value if test else None for name, test in tests.items()}
        return min(factors, key=lambda name: 2 if (p := p_values[name]) is None else p)

    def control_among(self, groups: list[Group]) -> Group:
        """The arm that she named; or one that is called a control; or the first."""
        wanted = self.analysis.control_name.casefold()
        named = [group for group in groups if group.name.casefold() == wanted]
        usual = [g for g in groups if g.name.casefold().partition(" ")[0] in _CONTROLS]
        return (named or usual or groups)[0]

    def blank_row(self) -> GroupRow:
        return GroupRow()

    def tally(self, row: GroupRow) -> tuple[float, ...]:
        return (float(bool(rows.size_of(row)) or row.estimate is not None),)

    def columns(self) -> list[Column]:
        measure = self.analysis.measure
        if self.is_like_studies:
            return self.studies.columns() + [rows.FACTOR] * (measure not in SINGLE)
        if measure == "rate":
            counted = Exposure(self.analysis).columns()[:2]
            return [dataclasses.replace(column, adds_up=False) for column in counted]
        return rows.MEANS if measure == "mean" else rows.OBSERVED_EXPECTED

    def cell(self, row: GroupRow, place: Place) -> float | None:
        return None if self.analysis.measure in SINGLE else self.studies.cell(row, place)

    def with_cell(self, row: GroupRow, place: Place, value: Any) -> Row:
        if self.analysis.measure in SINGLE:
            return super().with_cell(row, place, value)
        return self.studies.with_cell(row, place, value)

    def check_row(self, row: GroupRow) -> None:
        measure = self.analysis.measure
        rows.check_cells_suit(row, measure)
        if self.is_like_studies:
            self.studies.check_row(row)
        elif measure == "mean":
            rows.check_measured(row)
        else:
            rows.check_counted(row, "exposure" if measure == "rate" else "expected")

    def row_rules(self) -> object:
        return self.analysis.measure, self.analysis.entry

    def check_options(self) -> None:
        analysis = self.analysis
        if len(analysis.data) > MAX_GROUPS:
            raise InputError(f"An analysis can hold at most {MAX_GROUPS:,} groups.", "data")
        if self.is_like_studies:
            self.studies.check_options()
        require_size(analysis.per, "per", "This")
        if analysis.standard is not None:
            require_possible(analysis.standard, self.plain, "standard")
            if not self.plain.scale.lower < analysis.standard < self.plain.scale.upper:
                raise InputError("No group could be on both sides of this value.", "standard")
        require_size(analysis.margin or None, "margin", "The margin")

    @lazy
    def plain(self) -> Quantity:
        """The measure itself, as any one group has it."""
        analysis, better = self.analysis, self.higher_is()
        if self.is_like_studies:
            return dataclasses.replace(self.studies.plain, yardstick=None)
        if analysis.measure == "mean":
            return Quantity("the mean", REAL, unit_called(analysis.unit), better)
        if analysis.measure == "rate":
            return Quantity("the rate", POSITIVE, Exposure(analysis).unit, better)
        return Quantity("the ratio of observed to expected", POSITIVE, RATIO, better)
