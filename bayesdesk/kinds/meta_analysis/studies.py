"""A row of a meta-analysis: one study, as an estimate, or as counts or means in its arms."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from bayesdesk.kinds.common.reported_estimate import EffectRow
from bayesdesk.project.values import LEFT_OUT, Value, settle_events
from bayesdesk.stats.classical import classical_proportion, wald_interval
from bayesdesk.stats.distributions.likelihoods import NormalEstimate
from bayesdesk.stats.distributions.skew_normal import SkewNormal
from bayesdesk.stats.models.hierarchical.two_by_two import is_silent, risk_ratio_interval
from bayesdesk.stats.models.two_arm.classical import classical_two_proportions
from bayesdesk.stats.numerics.scales import POSITIVE, REAL

if TYPE_CHECKING:
    from bayesdesk.stats.models.hierarchical.studies import Studies

Measure = Literal[
    "odds_ratio", "risk_ratio", "hazard_ratio", "difference", "standardised_difference",
    "proportion",
]  # fmt: skip
Form = Literal["counts", "means", "estimates", "one_arm"]


class StudyArm(Value, frozen=True, kw_only=True):
    """Its patients, with either their events or their mean and SD."""

    events: int = LEFT_OUT
    n: int
    missing: int = 0
    mean: float | None = None
    sd: float | None = None

    def __post_init__(self) -> None:
        settle_events(self, 0 if self.is_measured else self.n)

    @property
    def is_measured(self) -> bool:
        return self.mean is not None or self.sd is not None


_NOBODY = StudyArm(events=0, n=0)


class StudyRow(EffectRow, frozen=True, kw_only=True):
    """Only one form may be filled in."""

    treatment: StudyArm = _NOBODY
    control: StudyArm = _NOBODY
    events: int = 0
    n: int = 0
    missing: int = 0


def forms_of(row: StudyRow) -> list[Form]:
    t, c = row.treatment, row.control
    measured = t.is_measured or c.is_measured
    given: dict[Form, bool] = {
        "counts": bool(t.events or c.events) if measured else (t, c) != (_NOBODY, _NOBODY),
        "means": measured,
        "estimates": row.estimate is not None,
        "one_arm": bool(row.n or row.missing),
    }
    return [form for form, there in given.items() if there]


def table_of(row: StudyRow) -> tuple[float, ...]:
    """Events and patients in each arm. A comparison with an empty arm has none."""
    t, c = row.treatment, row.control
    if t.n and c.n and not t.is_measured:
        return t.events, t.n, c.events, c.n
    return (row.events, row.n) if row.n else ()


def means_of(row: StudyRow) -> tuple[float, ...]:
    """Patients, mean and SD in each arm, if they are all there."""
    figures = [x for arm in (row.treatment, row.control) for x in (arm.n or None, arm.mean, arm.sd)]
    known = tuple(x for x in figures if x is not None)
    return known if len(known) == len(figures) else ()


@dataclass(frozen=True)
class Study:
    """A row that is included, and has data."""

    row: int  # its index in the data
    name: str
    measure: Measure
    table: tuple[float, ...]  # empty unless it counted events
    means: tuple[float, ...]  # empty unless it gave them
    estimate: float  # on the working scale; from counts, by the normal approximation
    se: float
    skewed: SkewNormal | None  # its likelihood, if it reported a lopsided interval

    @property
    def exact(self) -> bool:
        """Whether the model uses its counts as they are."""
        return bool(self.table) and self.measure != "difference"

    @property
    def silent(self) -> bool:
        return bool(self.table) and is_silent(self.measure, self.table)

    @property
    def patients(self) -> float:
        return sum(self.table[1::2] + self.means[::3])

    def own_result(self, level: float) -> tuple[float | None, tuple[float, float]]:
        """Its estimate, if it has one, and its confidence interval."""
        if self.table:
            return _counted_result(self.measure, self.table, level)
        scale = REAL if self.measure.endswith("difference") else POSITIVE
        ends = (
            self.skewed.interval(level)
            if self.skewed
            else wald_interval(self.estimate, self.se, level)
        )
        low, high = scale.to_x(np.array(ends)).tolist()
        return float(scale.to_x(self.estimate)), (low, high)


@lru_cache(maxsize=2048)
def _counted_result(
    measure: Measure, table: tuple[float, ...], level: float
) -> tuple[float | None, tuple[float, float]]:
    if is_silent(measure, table):
        return None, (0.0, np.inf)
    if measure == "proportion":
        found = classical_proportion(table[0], table[1], level, None)
    elif measure == "risk_ratio":
        a, n, c, m = table
        return a * m / (c * n) if c else None, risk_ratio_interval(table, level)
    else:
        found = classical_two_proportions(table[0], table[1], table[2], table[3], level)[measure]
    assert found.interval is not None
    return found.estimate, found.interval


def likelihoods(studies: list[Study]) -> "Studies":
    """None of the studies may be silent."""
    from bayesdesk.stats.models.hierarchical.binomial_study import (
        counted_study,  # not needed at start-up
    )
    from bayesdesk.stats.models.hierarchical.studies import NonNormalStudies, NormalStudies

    if not any(study.exact or study.skewed for study in studies):
        return NormalStudies(*np.array([(s.estimate, s.se) for s in studies]).reshape(-1, 2).T)
    return NonNormalStudies([
        counted_study(s.measure, s.table) if s.exact
        else s.skewed or NormalEstimate(s.estimate, s.se)
        for s in studies
    ])  # fmt: skip
