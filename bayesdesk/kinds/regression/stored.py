"""A regression's part of the project file."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import ClassVar, Literal

import numpy as np
from msgspec.structs import force_setattr, replace

from bayesdesk.kinds.common.measurements import HigherIs
from bayesdesk.language.units import PLAIN
from bayesdesk.project.values import Analysis, Row, Value

Cell = float | str | None  # None is missing
Level = float | str
Pair = tuple[str, str]

UNKNOWNS = ("intercept", "sd", "shrinkage")  # the beliefs that are not about a predictor
GROUP_SDS = ("sd_treatment", "sd_control")


class Typical(Value, frozen=True):
    """A column when it was imported. Default priors are scaled by it, and so by no unit."""

    mean: float = 0
    sd: float = 0


class Predictor(Value, frozen=True, kw_only=True):
    name: str
    used: bool = True
    levels: tuple[Level, ...] = ()  # its categories; without any, it is a number
    names: tuple[str, ...] = ()  # what those are called, in order, where they are codes
    # The category that the others are compared with, or the number that the intercept is at.
    reference: Level | None = None
    per: float = 1  # a number's coefficient is the effect of this much more
    unit: str = ""
    typical: Typical | None = None

    @property
    def is_text(self) -> bool:
        return any(isinstance(level, str) for level in self.levels)

    def called(self, value: Level | None) -> str:
        named = dict(zip(self.levels, self.names, strict=False))
        return named[value] if value in named else level_name(value)

    @property
    def origin(self) -> float:
        return self.reference if isinstance(self.reference, int | float) else 0.0


class Rival(Value, frozen=True, kw_only=True):
    """Another choice of predictors."""

    name: str
    predictors: tuple[str, ...] = ()
    interactions: tuple[Pair, ...] = ()

    def partners_of(self, name: str) -> list[str]:
        return [b if a == name else a for a, b in self.interactions if name in (a, b)]


class PatientRow(Row, frozen=True, kw_only=True):
    x: dict[str, Cell] = {}
    y: float | None = None
    time: float | None = None  # until the event, or until censoring
    events: int | None = None  # with `n`, for several patients who share `x`
    n: int | None = None


class NewPatient(Value, frozen=True, kw_only=True):
    x: dict[str, Cell] = {}
    n: int = 1  # like her, for a binary outcome


class RegressionAnalysis(Analysis, frozen=True, kw_only=True, tag="regression"):
    subject_option: ClassVar[str] = "outcome_name"

    data: tuple[PatientRow, ...]
    future: NewPatient | None = None
    outcome: Literal["continuous", "binary", "ordinal", "survival"] = "continuous"
    outcome_name: str = ""
    unit: str = ""
    higher_is: HigherIs = "unstated"
    best: Literal["lowest", "highest"] = "lowest"  # of an ordered outcome's levels
    level_names: tuple[str, ...] = ()  # of its levels 1, 2, …, where they are words
    typical: Typical | None = None  # of the outcome
    predictors: tuple[Predictor, ...] = ()
    interactions: tuple[Pair, ...] = ()
    treatment: str = ""  # a predictor with two groups
    rivals: tuple[Rival, ...] = ()

    def __post_init__(self) -> None:
        """A file typed by hand may leave out whatever its data imply."""
        if self.typical is None:
            force_setattr(self, "typical", typical_outcome(self.data))
            if not self.predictors:
                believed = [name for prior in self.priors for name in prior.beliefs]
                names = column_names(self.data) or [n for n in believed if n not in UNKNOWNS]
                found = tuple(Predictor(name=name) for name in dict.fromkeys(names))
                force_setattr(self, "predictors", found)
        if any(each.typical is None or each.reference is None for each in self.predictors):
            found = tuple(_completed(each, self.data) for each in self.predictors)
            force_setattr(self, "predictors", found)

    @property
    def by_name(self) -> dict[str, Predictor]:
        return {each.name: each for each in self.predictors}

    @property
    def main(self) -> Rival:
        used = tuple(each.name for each in self.predictors if each.used)
        return Rival(name="Your model", predictors=used, interactions=self.interactions)


def _completed(predictor: Predictor, rows: Sequence[PatientRow]) -> Predictor:
    cells = [row.x.get(predictor.name) for row in rows]
    is_text = any(isinstance(cell, str) for cell in cells)
    levels = predictor.levels or (levels_of(cells) if is_text else ())
    first = levels[0] if levels else 0.0
    return replace(
        predictor,
        levels=levels,
        reference=first if predictor.reference is None else predictor.reference,
        typical=predictor.typical or typical_of(cells),
    )


def column_names(rows: Iterable[PatientRow]) -> list[str]:
    layouts = dict.fromkeys(tuple(row.x) for row in rows)
    return list(dict.fromkeys(name for layout in layouts for name in layout))


def levels_of(cells: Collection[Cell]) -> tuple[Level, ...]:
    found = [cell for cell in set(cells) if cell is not None]
    return tuple(sorted(found, key=lambda cell: (isinstance(cell, str), cell)))


def typical_of(cells: Iterable[Cell]) -> Typical:
    values = np.array(
        [cell for cell in cells if cell is not None and type(cell) is not str], dtype=float
    )
    values = values[np.abs(values) < 1e100]
    if len(values) < 2 or not (sd := float(values.std(ddof=1))):
        return Typical(float(values[0]) if len(values) else 0.0)
    places = 7 - math.floor(math.log10(sd))
    return Typical(round(float(values.mean()), places), round(sd, places))


def typical_outcome(rows: Sequence[PatientRow]) -> Typical:
    if not any(row.n for row in rows):
        return typical_of(row.y for row in rows)
    events = sum(row.events or row.y or 0 for row in rows)
    risk = events / max(sum(row.n or row.y is not None for row in rows), 1)
    return Typical(risk, math.sqrt(max(risk * (1 - risk), 0)))


def level_name(level: Level | None) -> str:
    return level if isinstance(level, str) else PLAIN.number(level or 0, 15).replace(",", "")
