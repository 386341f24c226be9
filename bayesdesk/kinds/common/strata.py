"""When the rows of a comparison are strata: centres or wards, each with its own baseline."""

import re
from abc import abstractmethod
from functools import partial
from itertools import starmap
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
from msgspec import UNSET
from msgspec.structs import force_setattr, replace

from bayesdesk.analysis.capabilities import OffersModels
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.wording import OwnWording
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.common.comparison import Comparison, ComparisonKind
from bayesdesk.language.strata import AREAS, CENTRES, MATCHED_SET, PAIR, STUDIES, is_run_of_patients
from bayesdesk.lazy import lazy
from bayesdesk.priors.conflict import OwnChecks
from bayesdesk.priors.locking import is_locked
from bayesdesk.project.values import Source
from bayesdesk.stats.models.strata.confounding import Confounding
from bayesdesk.stats.numerics.arrays import Array

_NOT_GIVEN: Any = UNSET
_ALONE = object()  # the group of a row that needs no other
_NO_ROW, _ITSELF = -1, -2  # in place of the first row of a group
_AFTER_ENROLMENT = re.compile(r"death|died|event|outcome|discharge|last|exit|follow|\bend", re.I)
_STRATA = (*CENTRES, "center", "unit", *STUDIES, *AREAS, PAIR, MATCHED_SET)
_BY_DESIGN = re.compile(rf"\b({'|'.join(_STRATA)})\b")


class WithStrata(Comparison, frozen=True, kw_only=True):
    model_options: ClassVar[tuple[str, ...]] = ("strata",)

    strata: Literal["auto", "rows", "none"] = _NOT_GIVEN

    def __post_init__(self) -> None:
        if self.strata is _NOT_GIVEN:  # one that was locked without saying had its rows added up
            force_setattr(self, "strata", "none" if is_locked(self) else "auto")


S = TypeVar("S", bound=WithStrata)


class _Split(NamedTuple):
    """Rows as strata. First come those that hold both arms; then any that are strata by design, but
    hold one arm and so say nothing of the effect. The rest of the rows make up one more."""

    rows: Array  # the indexes of all but the rest
    strata: Array  # the stratum of each of those
    tallies: Array  # of every stratum
    compared: int  # how many hold both arms, not counting the rest


def _by_design(label: str, source: Source | None) -> str:
    """The word for a row whose label or header says that it is a stratum."""
    if not label:
        return ""
    columns = source.columns if source else {}
    text = f"{label} {columns.get('label', '')} {columns.get('centre', '')}".replace("_", " ")
    word = _BY_DESIGN.search(text.lower())
    return word[0] if word else "stratum" * bool(columns.get("centre"))


def _group(label: str, date: str | None, source: Source | None) -> object:
    """What rows that belong together have in common. None, for one that is in no stratum: the next
    few patients of a sheet, or those of one date of death, may have been picked by outcome."""
    if label:
        return None if is_run_of_patients(label) else label.strip().casefold()
    if source and source.values.get("rows") == ("patient",):
        is_enrolment = not _AFTER_ENROLMENT.search(source.columns.get("date", ""))
        return ("month", date[:7]) if date and is_enrolment else None
    if source and source.values.get("rows") == ("arm",):  # its arms are just neighbouring lines
        return source.name, date
    return _ALONE


def _sums(groups: Array, values: Array) -> Array:
    return np.column_stack([np.bincount(groups, column) for column in values.T])


def _holds_both(groups: Array, sizes: Array) -> Array:
    """For each row, whether its group does."""
    return _sums(groups, sizes)[groups].min(axis=1) > 0


class StratifiedKind(ComparisonKind[S], OffersModels, OwnWording, OwnChecks):
    size_columns: tuple[int, int]  # of the two arms, among the tallies
    common: str  # the quantity that strata share

    @abstractmethod
    def confounding(self, tallies: Array) -> Confounding:
        """From those of two or more strata."""

    def can_compare(self, tallies: Array) -> bool:
        """Whether strata that hold both arms say anything of the effect."""
        return True

    @lazy
    def _sources(self) -> dict[str, Source]:
        return {source.name: source for source in self.analysis.sources}

    def _find_candidates(self) -> tuple[Array, Array, Array]:
        """The rows that may be in a stratum; the first row of each one's group; and whether that
        is a stratum by design."""
        data, first = self.analysis.data, {None: _NO_ROW, _ALONE: _ITSELF}
        known: dict[tuple[str, str | None, str], int] = {}
        by_design = np.zeros(len(data), bool)

        def first_of(index: int, key: tuple[str, str | None, str]) -> int:
            if key not in known:
                source = self._sources.get(key[2])
                known[key] = first.setdefault(_group(key[0], key[1], source), index)
                by_design[index] = bool(_by_design(key[0], source))
            return known[key]

        keys = enumerate((row.label, row.date, row.source) for row in data)
        groups = np.fromiter(starmap(first_of, keys), int)
        rows = np.flatnonzero(groups != _NO_ROW)
        groups = np.where(groups[rows] == _ITSELF, rows, groups[rows])
        both = _holds_both(groups, self.tallies[:, self.size_columns][rows])
        wanted = both | (by_design[groups] & both.any())
        return rows[wanted], groups[wanted], by_design[groups][wanted]

    def _split(self, upto: int) -> _Split | None:
        """Each is as large as the table, so only the latest and the whole table's are kept."""
        found: dict[int, _Split | None] = self.kept("splits", dict)
        if upto not in found:
            for old in found.keys() - {len(self.analysis.data)}:
                del found[old]
            found[upto] = self._find_split(upto)
        return found[upto]

    def _find_split(self, upto: int) -> _Split | None:
        """None unless there are two strata. A group is one stratum if any of its rows needs the
        others for its second arm; otherwise each of its rows is one."""
        candidates = self.kept("candidates", self._find_candidates)
        rows, groups, by_design = (each[: candidates[0].searchsorted(upto)] for each in candidates)
        if upto < 2 or not len(rows):
            return None
        tallies, strata, compared = self.tallies[rows], np.arange(len(rows)), len(rows)
        treated, controls = (tallies[:, column] > 0 for column in self.size_columns)
        if not (treated & controls).all():
            is_joined = np.bincount(groups, ~(treated & controls) & tallies.any(axis=1))[groups] > 0
            groups = np.where(is_joined, groups, rows)
            both = _holds_both(groups, tallies[:, self.size_columns])
            wanted = both | (by_design & (treated | controls))
            keys, strata = np.unique((groups + upto * ~both)[wanted], return_inverse=True)
            rows, tallies = rows[wanted], _sums(strata, tallies[wanted])
            compared = int(keys.searchsorted(upto))
        if not (compared and self.can_compare(tallies[:compared])):
            return None
        if len(rows) < upto:
            rest = np.delete(self.tallies[:upto], rows, axis=0).sum(axis=0)
            if rest[list(self.size_columns)].any():
                tallies = np.vstack([tallies, rest])
            else:  # any patients there have no outcome
                tallies[-1] += rest
        return _Split(rows, strata, tallies, compared) if len(tallies) > 1 else None

    def _called(self, split: _Split) -> str:
        """The word for these strata, if they are so by design."""
        firsts = split.rows[np.unique(split.strata[:1000], return_index=True)[1][:50]]
        rows = [self.analysis.data[index] for index in firsts.tolist()]
        found = {_by_design(row.label, self._sources.get(row.source)) for row in rows}
        are_one = len(rows) > 1 and len({row.label for row in rows}) == 1  # as “Trial X” may be
        return "" if are_one or "" in found else found.pop() if len(found) == 1 else "stratum"

    def _distorted(self, upto: int) -> bool:
        def find() -> bool:
            if (split := self._split(upto)) is None:
                return False
            whole, some = self.confounding(split.tallies), split.tallies[: split.compared]
            if whole.matters and whole.baselines_differ:
                return True
            if split.compared < 2:
                return False
            # A row of one arm has an odd allocation even in a randomised trial.
            *differ, matters = whole if len(some) == len(split.tallies) else self.confounding(some)
            return (matters and any(differ)) or (whole.matters and bool(self._called(split)))

        return self.kept(("distorted", upto), find)

    def _used(self, upto: int) -> _Split | None:
        wanted = self.analysis.strata
        is_wanted = wanted == "rows" or (wanted == "auto" and self._distorted(upto))
        return self._split(upto) if is_wanted else None

    def is_stratified(self, upto: int) -> bool:
        return self._used(upto) is not None

    def strata(self, upto: int) -> Array:
        """The stratum of each of the first rows, which must be stratified."""
        split = self._used(upto)
        assert split is not None
        found = np.full(upto, len(split.tallies) - 1)
        found[split.rows] = split.strata
        return found

    def stratum_tallies(self, upto: int) -> Array:
        """A row for each stratum; or a single row, where all are added up."""
        split = self._used(upto)
        return split.tallies if split else self.running[upto : upto + 1]

    def with_model_fixed(self) -> S:
        """Until two rows can be compared there has been no choice, so the rule is locked."""
        rows = len(self.analysis.data)
        if self.analysis.strata != "auto" or (split := self._split(rows)) is None:
            return self.analysis
        if self._distorted(rows):
            return replace(self.analysis, strata="rows")
        return replace(self.analysis, strata="none") if split.compared > 1 else self.analysis

    def shared_by_rows(self, scene: Scene) -> str | None:
        return self.common if self.is_stratified(scene.stop) else scene.name

    def assumptions(self, scene: Scene) -> list[Assumption]:
        if (split := self._split(scene.stop)) is None:
            return []
        each, first = self._called(split), self.analysis.data[split.rows[0]]
        if not each and (split.strata.max() + 1 < len(split.rows) or len(first.date or "") == 7):
            each = "named group" if first.label else "month" if first.date else "sheet"
        each = each or "row"
        within = f"Compare within each {each}", partial(replace, strata="rows")
        if self.is_stratified(scene.stop):
            text = f"Each {each} is compared within itself{self._beside_strata(scene, split)}."
            return [Assumption(text, "Add them up", partial(replace, strata="none"))]
        if self._distorted(scene.stop):
            text = "The rows are added up, but they differ enough for that to distort the answer."
            return [Assumption(text, *within, doubted=True)]
        return [Assumption("The rows are added up, as batches.", *within)]

    def _beside_strata(self, scene: Scene, split: _Split) -> str:
        text = ", as their totals would mislead" * self._distorted(scene.stop)
        others = split.tallies[split.compared :, self.size_columns].all(axis=1)
        text += "; those that hold one group have nothing to be compared with" * (not others.all())
        text += "; the other rows count as one more" * bool(others.any())
        own = [name for name in ("control", "baseline") if name in self.suspects(scene)]
        if own and "treatment" not in scene.prior.stated:
            text += f"; the belief about {self.quantities[own[0]].phrase} is not used"
        return text
