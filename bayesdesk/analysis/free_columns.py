"""What a kind declares if its columns are not fixed, but are the outcome and predictors of a sheet.

Its rows have `x`, a cell for each predictor by name, with either `y`, or `events` and `n`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bayesdesk.project.values import Analysis

Level = float | str


@dataclass(frozen=True)
class Variable:
    name: str
    unit: str = ""
    levels: tuple[Level, ...] = ()  # its categories, in order; without any, it is a number
    reference: Level | None = None  # the category that the others are compared with


@dataclass(frozen=True)
class Variables:
    outcome: Variable
    is_binary: bool
    predictors: tuple[Variable, ...]
    treatment: str = ""  # the name of a predictor with two categories


@dataclass(frozen=True)
class FreeColumns:
    variables: Callable[[Any], Variables]  # those that an analysis has
    # The analysis with these rows as all its data. Predictors that it had keep their settings.
    with_table: Callable[[Any, Sequence[Any], Variables], Analysis]
    reserved: tuple[str, ...]  # names that no predictor may have
    most_predictors: int
    most_levels: int
    most_cells: int  # rows × coefficients
