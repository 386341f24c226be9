"""How a spreadsheet becomes groups: a line for each group, or for each patient."""

import math
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import Any

from bayesdesk.analysis.sheets import (
    ARM_NAMES,
    FixedColumns,
    PatientCells,
    PatientSheet,
    RowType,
    SheetOption,
)
from bayesdesk.blocks.fields import Column
from bayesdesk.kinds.common import patient_sheets
from bayesdesk.kinds.groups.question import GroupsQuestion
from bayesdesk.kinds.groups.stored import SINGLE, GroupsAnalysis, Sort

# Headers that name a column of groups. Of two such columns, the earlier here is taken.
HEADERS: dict[Sort, tuple[str, ...]] = {
    "subgroups": ("subgroup", "sub group", "level", "category"),
    "arms": ("arm", "treatment", "allocation", "treatment group", "treatment arm", "study arm",
             "regimen", "drug", "intervention", "group"),
    "baskets": ("basket", "disease", "tumour", "tumor", "tumour type", "tumor type", "cancer",
                "cancer type", "histology", "indication"),
    "wards": ("ward", "hospital", "surgeon", "consultant", "operator", "doctor", "unit", "icu",
              "trust", "provider", "practice", "clinic", "centre", "center", "site", "team",
              "department", "region"),
}  # fmt: skip
LABEL_HEADERS = tuple(header for headers in HEADERS.values() for header in headers)

_LABEL = Column(
    ("label",), "Ward, basket or arm", "text", "The group that this patient is in.",
    required=True, headers=LABEL_HEADERS,
)  # fmt: skip
_RISK = Column(
    ("expected",), "Expected risk", "number", "This patient's predicted risk, from 0 to 1.",
    required=True, headers=("risk", "predicted", "predicted risk", "expected risk"),
)  # fmt: skip
_MOST_FACTORS = 12
_FACTORS = tuple(
    Column(
        (f"factor_{number}".removesuffix("_1"),), f"Factor {number}", "text",
        "What splits the patients into subgroups, such as sex.", required=number == 1,
    )
    for number in range(1, _MOST_FACTORS + 1)
)  # fmt: skip


def _summed(key: str, cells: PatientCells) -> dict[str, Any]:
    """A patient's time, or risk, counts only if her events are known, and the other way round."""
    pairs = [pair for pair in zip(cells["outcome"], cells[key], strict=True) if None not in pair]
    total = math.fsum(amount for _, amount in pairs)
    return {"events": sum(int(events) for events, _ in pairs), key: float(f"{total:.15g}")}


def _summarised(cells: PatientCells) -> dict[str, Any] | None:
    values = [value for value in cells["outcome"] if value is not None]
    if not values:
        return None
    mean, df = fmean(values), len(values) - 1
    sd = math.sqrt(math.fsum((value - mean) ** 2 for value in values) / df) if df else None
    return {"n": len(values), "mean": mean, "sd": sd, "missing": len(cells["outcome"]) - df - 1}


def _of_an_arm(cells: PatientCells) -> dict[str, Any] | None:
    """Within a subgroup, an arm without an SD cannot be compared."""
    found = _summarised(cells)
    return found if found and found["sd"] else None


def _patients(kind: GroupsQuestion) -> PatientSheet | None:
    counted, measured, followed = (
        patient_sheets.COUNTED, patient_sheets.MEASURED, patient_sheets.FOLLOWED,
    )  # fmt: skip
    if kind.sort == "subgroups":
        sheet = {"counts": counted, "means": replace(measured, add_up=_of_an_arm)}.get(
            kind.studies.forms[0]
        )
        return sheet and replace(sheet, factors=_FACTORS)
    sheet = {
        "proportion": counted,
        "mean": replace(measured, add_up=_summarised),
        "rate": replace(followed, add_up=partial(_summed, "exposure")),
        "observed_expected": PatientSheet((*counted.columns, _RISK), partial(_summed, "expected")),
    }[kind.analysis.measure]
    return replace(sheet, columns=(_LABEL, *sheet.columns))


def _other_layouts(kind: GroupsQuestion) -> list[GroupsAnalysis]:
    if kind.analysis.data:
        return []

    def changed(*steps: tuple[str, str]) -> GroupsQuestion:
        found = kind
        for key, value in steps:
            found = type(kind)(found.with_field((key,), value))
        return found

    effect = ("measure", "odds_ratio" if kind.analysis.measure in SINGLE else kind.analysis.measure)
    of_means = (
        effect if kind.plain.contrast and not kind.plain.unit.ratio else ("measure", "difference")
    )
    found = [changed(("measure", measure)) for measure in SINGLE]
    found += [changed(effect, ("entry", entry)) for entry in ("counts", "estimates")]
    found.append(changed(of_means, ("entry", "means")))
    own = [column.role for column in kind.columns()]
    return [each.analysis for each in found if [c.role for c in each.columns()] != own]


def _for_label(kind: GroupsQuestion, header: str) -> tuple[str, str] | None:
    """The sort of group that a column with this header names."""
    sort = next((sort for sort, headers in HEADERS.items() if header in headers), None)
    is_suited = sort and (sort == "subgroups") == (kind.sort == "subgroups")
    return ("groups_are", str(sort)) if is_suited else None


def sheet_spec(kind: GroupsQuestion) -> FixedColumns:
    settles: tuple[SheetOption, ...] = ("exposure_unit",) if kind.analysis.measure == "rate" else ()
    if any(field.place == ("unit",) for field in kind.fields()):
        settles = ("unit",)
    if kind.sort == "subgroups":
        settles = (*settles, "measure", "entry", *ARM_NAMES)
    return FixedColumns(
        row_type=RowType(f"{'an' if kind.sort == 'arms' else 'a'} {kind.noun}", separate=True),
        settles=settles,
        patients=_patients(kind),
        other_layouts=partial(_other_layouts, kind),
        for_label=partial(_for_label, kind),
    )
