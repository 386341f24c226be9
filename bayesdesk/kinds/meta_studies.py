"""A row of a meta-analysis: one study, as an estimate, as two arms or as one."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np

from bayesdesk.kinds.reported import EffectRow
from bayesdesk.kinds.two_proportions import Counts
from bayesdesk.stats.classical import classical_estimate, classical_proportion
from bayesdesk.stats.classical_groups import classical_two_proportions
from bayesdesk.stats.likelihoods import NormalEstimate
from bayesdesk.stats.scales import POSITIVE, REAL

if TYPE_CHECKING:
    from bayesdesk.stats.hierarchical.studies import Studies

Measure = Literal["odds_ratio", "risk_ratio", "hazard_ratio", "difference", "proportion"]
Form = Literal["counts", "estimates", "one_arm"]

_NOBODY = Counts(events=0, n=0)


class StudyRow(EffectRow, frozen=True, kw_only=True):
    """Only one form may be filled in."""

    treatment: Counts = _NOBODY
    control: Counts = _NOBODY
    events: int = 0
    n: int = 0
    missing: int = 0


def forms_of(row: StudyRow) -> list[Form]:
    given: dict[Form, bool] = {
        "counts": (row.treatment, row.control) != (_NOBODY, _NOBODY),
        "estimates": row.estimate is not None,
        "one_arm": bool(row.n or row.missing),
    }
    return [form for form, there in given.items() if there]


def table_of(row: StudyRow) -> tuple[float, ...]:
    """Events and patients in each arm. A comparison with an empty arm has none."""
    t, c = row.treatment, row.control
    return (t.events, t.n, c.events, c.n) if t.n and c.n else (row.events, row.n) if row.n else ()


@dataclass(frozen=True)
class Study:
    """A row that is included and says something."""

    row: int  # its index in the data
    name: str
    measure: Measure
    table: tuple[float, ...]  # empty for a reported estimate
    estimate: float  # on the working scale; from counts, by the normal approximation
    se: float

    @property
    def exact(self) -> bool:
        """Whether the model uses its counts as they are."""
        return bool(self.table) and self.measure in ("odds_ratio", "proportion")

    @property
    def patients(self) -> float:
        return sum(self.table[1::2])

    def own_result(self, level: float) -> tuple[float | None, tuple[float, float]]:
        """Its estimate, if it has one, and its confidence interval."""
        if self.exact:
            return _exact_result(self.table, level)
        scale = REAL if self.measure == "difference" else POSITIVE
        found = classical_estimate(self.estimate, self.se, level, None, scale)
        assert found.wald is not None
        return found.estimate, found.wald


@lru_cache(maxsize=2048)
def _exact_result(
    table: tuple[float, ...], level: float
) -> tuple[float | None, tuple[float, float]]:
    if len(table) == 2:
        found = classical_proportion(table[0], table[1], level, None)
    else:
        found = classical_two_proportions(table[0], table[1], table[2], table[3], level)[
            "odds_ratio"
        ]
    return found.estimate, found.exact or (0.0, np.inf)


def likelihoods(studies: list[Study]) -> "Studies":
    from bayesdesk.stats.hierarchical import studies as kinds_of  # not needed at start-up

    if any(study.exact for study in studies):
        return kinds_of.Counts(
            [s.table if s.exact else NormalEstimate(s.estimate, s.se) for s in studies]
        )
    return kinds_of.Estimates(*np.array([(s.estimate, s.se) for s in studies]).reshape(-1, 2).T)
