"""The rows of data as columns of numbers, and the matrix that a model makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bayesdesk.kinds.regression.stored import Cell, Predictor, RegressionAnalysis
from bayesdesk.kinds.regression.terms import Regressor, Term
from bayesdesk.stats.numerics.arrays import Array

# By predictor: each row's number, or the index of its category. NaN is missing.
Columns = Mapping[str, Array]


def encoded(predictor: Predictor, cells: Sequence[Cell]) -> Array:
    if predictor.levels:
        index: dict[Cell, float] = {level: i for i, level in enumerate(predictor.levels)}
        cells = list(map(index.get, cells))
    return np.array(cells, dtype=float)


def one_patient(analysis: RegressionAnalysis, x: Mapping[str, Cell]) -> dict[str, Array]:
    return {each.name: encoded(each, [x.get(each.name)]) for each in analysis.predictors}


def _values(factor: Regressor, columns: Columns) -> Array:
    predictor, column = factor.predictor, columns[factor.predictor.name]
    if factor.level is None:
        return (column - predictor.origin) / predictor.per
    return column == predictor.levels.index(factor.level)


def matrix(terms: list[Term], columns: Columns, rows: int) -> Array:
    """A column of one value stands for every row."""
    found = np.ones((rows, len(terms)), order="F")
    for index, term in enumerate(terms):
        for factor in term.factors:
            found[:, index] *= _values(factor, columns)
    return found


@dataclass(frozen=True, eq=False)
class PatientTable:
    """Every row of data, used or not."""

    columns: Columns
    y: Array  # the outcome, or the number of events; NaN is missing
    n: Array
    included: Array
    time: Array | None = None  # for an outcome that has one

    @classmethod
    def of(cls, analysis: RegressionAnalysis, has_time: bool = False) -> "PatientTable":
        rows = analysis.data
        cells = [row.x for row in rows]
        return cls(
            {p.name: encoded(p, [x.get(p.name) for x in cells]) for p in analysis.predictors},
            np.array([row.y if row.n is None else row.events for row in rows], dtype=float),
            np.array([1 if row.n is None else row.n for row in rows], dtype=float),
            np.array([row.included for row in rows], dtype=bool),
            np.array([row.time for row in rows], dtype=float) if has_time else None,
        )

    def complete(self, names: Sequence[str]) -> Array:
        """Which rows have an outcome, and a value for each of these predictors."""
        found = ~np.isnan(self.y) & (self.n > 0)
        if self.time is not None:
            found &= ~np.isnan(self.time)
        for name in names:
            found &= ~np.isnan(self.columns[name])
        return found

    def only(self, rows: Array) -> "PatientTable":
        columns = {name: column[rows] for name, column in self.columns.items()}
        time = None if self.time is None else self.time[rows]
        return PatientTable(columns, self.y[rows], self.n[rows], self.included[rows], time)

    @property
    def outcomes(self) -> Array:
        """`y`, with the time as a second column if there is one."""
        return self.y if self.time is None else np.column_stack([self.y, self.time])

    def matrix(self, terms: list[Term], instead: Columns | None = None) -> Array:
        return matrix(terms, {**self.columns, **(instead or {})}, len(self.y))
