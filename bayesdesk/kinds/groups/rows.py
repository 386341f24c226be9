"""The rows as groups: their columns and checks, their likelihoods, and each one's own result."""

from dataclasses import dataclass
from math import log, nan

import numpy as np

from bayesdesk.analysis.beliefs.resolving import LARGEST
from bayesdesk.analysis.limits import require_counts, require_size
from bayesdesk.analysis.pages.forest import Estimate
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import Incomplete, InputError
from bayesdesk.kinds.common import binomial
from bayesdesk.kinds.groups.stored import SINGLE, GroupRow, Measure
from bayesdesk.kinds.meta_analysis.studies import Study, forms_of
from bayesdesk.stats.classical import classical_rate, wald_interval
from bayesdesk.stats.models.hierarchical.classical import errors_of_means

FACTOR = Column(
    ("factor",), "Factor", "text",
    "What splits the patients, such as Sex. Each factor's subgroups are fitted by themselves.",
    headers=("variable", "characteristic"),
)  # fmt: skip
OBSERVED_EXPECTED = [
    Column(
        ("events",), "Observed", "count", "How many events there were.", required=True,
        headers=("observed", "obs", "o", "observed deaths", "observed events",
                 *binomial.EVENT_HEADERS),
        says="{} observed, against",
    ),
    Column(
        ("expected",), "Expected", "number", "How many its mix of patients would lead to.",
        required=True, headers=("exp", "e", "expected deaths", "expected events", "predicted"),
        says="{} expected",
    ),
]  # fmt: skip
MEANS = [
    Column(
        ("n",), "Patients", "count", "How many were measured.",
        required=True, headers=binomial.PATIENT_HEADERS, says="{} patients,",
    ),
    Column(
        ("mean",), "Mean", "number", "Their mean.",
        optional=True, required=True, headers=("average",), says="mean {}",
    ),
    Column(
        ("sd",), "SD", "number", "The spread of patients, not the SE of their mean.",
        optional=True, required=True, headers=("stdev", "standard deviation"), says="SD {}",
    ),
]  # fmt: skip
_OWN_CELLS: dict[Measure, tuple[str, ...]] = {
    "proportion": ("events", "n", "missing"),
    "rate": ("events", "exposure"),
    "observed_expected": ("events", "expected"),
    "mean": ("n", "mean", "sd", "missing"),
}


@dataclass(frozen=True)
class Group:
    """A row that is included."""

    row: int  # its index in the data
    name: str
    factor: str
    size: float = 0  # its patients, exposure or expected events, if they are known
    events: float = 0
    estimate: float = nan  # on the working scale; NaN if it says nothing
    se: float = nan
    study: Study | None = None  # where it has a form that a meta-analysis has too

    @property
    def has_data(self) -> bool:
        return self.estimate == self.estimate

    @property
    def quantity(self) -> str:
        return f"group_{self.row + 1}"

    def own_result(self, measure: Measure, level: float) -> Estimate:
        """Its estimate and confidence interval, without the others. It must have data."""
        if self.study:
            return self.study.own_result(level)
        if measure == "mean":
            return self.estimate, wald_interval(self.estimate, self.se, level)
        found = classical_rate(self.events, self.size, level, None)
        assert found.exact is not None
        return found.estimate, found.exact


def by_factor(groups: list[Group]) -> dict[str, list[Group]]:
    found: dict[str, list[Group]] = {}
    for group in groups:
        found.setdefault(group.factor, []).append(group)
    return found


def size_of(row: GroupRow) -> float:
    return row.exposure or row.expected or row.n or row.treatment.n + row.control.n


def from_study(row: GroupRow, study: Study) -> dict[str, object]:
    """The fields of a Group that its figures give."""
    figures = {} if study.silent else {"estimate": study.estimate, "se": study.se}
    return {"size": study.patients, "events": row.events, "study": study, **figures}


def from_own_rows(rows: dict[int, GroupRow], measure: Measure) -> dict[int, dict[str, object]]:
    """Likewise by row, for the measures that a meta-analysis does not have."""
    rows = {index: row for index, row in rows.items() if size_of(row)}
    if measure != "mean":
        return {
            index: {
                "size": size_of(row),
                "events": row.events,
                "estimate": log((row.events + 0.5) / size_of(row)),
                "se": (row.events + 0.5) ** -0.5,
            }
            for index, row in rows.items()
        }
    sizes, sds = np.array([(row.n, row.sd) for row in rows.values()], float).reshape(-1, 2).T
    if not np.nansum((sizes - 1) * sds):  # nothing says how far patients vary
        return {}
    return {
        index: {"size": row.n, "estimate": row.mean, "se": se}
        for (index, row), se in zip(rows.items(), errors_of_means(sizes, sds).tolist(), strict=True)
    }


def check_cells_suit(row: GroupRow, measure: Measure) -> None:
    """Figures that this measure does not use would be lost in silence."""
    cells = ("events", "n", "exposure", "expected", "mean", "sd")
    filled = [key for key in cells if getattr(row, key)]
    if measure in SINGLE:
        filled += ["estimate" for form in forms_of(row) if form != "one_arm"]
    for key in (key for key in filled if key not in _OWN_CELLS.get(measure, ())):
        name = SINGLE.get(measure, measure.replace("_", " "))
        raise InputError(f"This row has figures that the measure “{name}” cannot use.", key)


def check_counted(row: GroupRow, key: str) -> None:
    """`key` is "exposure" or "expected"."""
    require_counts(events=row.events)
    what = "The exposure" if key == "exposure" else "The expected number"
    require_size(getattr(row, key) or None, key, what)
    if row.events and not getattr(row, key):
        raise Incomplete(f"{what} is needed.", key)


def check_measured(row: GroupRow) -> None:
    require_counts(n=row.n, missing=row.missing)
    require_size(row.sd or None, "sd", "The SD")
    if abs(row.mean or 0) > LARGEST:
        raise InputError(f"A mean can be at most {LARGEST:g}.", "mean")
    if not row.n and (row.mean, row.sd) != (None, None):
        raise Incomplete("The number of patients is needed.", "n")
    if row.n and row.mean is None:
        raise Incomplete("The mean is needed.", "mean")
    if row.n > 1 and row.sd is None:
        raise Incomplete("The SD is needed.", "sd")
