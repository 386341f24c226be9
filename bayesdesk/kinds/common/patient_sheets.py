"""What a sheet with one row for each patient holds, and how its patients are added up."""

import math
from collections import Counter
from dataclasses import replace
from typing import Any

from bayesdesk.analysis.sheets import PatientCells, PatientSheet
from bayesdesk.blocks.fields import Column

_OUTCOME = Column(
    ("outcome",), "Outcome", "choice", "Whether this patient had the event.",
    choices=(("event", "Event"), ("no_event", "No event")), required=True,
    headers=("event", "events", "died", "death", "response", "responded", "result", "success"),
)  # fmt: skip
_CONDITION = replace(
    _OUTCOME,
    label="Condition",
    help="Whether this patient has the condition, by the reference standard.",
    choices=(("event", "Has it"), ("no_event", "Does not")),
    headers=("disease", "truth", "reference", "reference standard", "gold standard", "diagnosis"),
)
_TEST = Column(
    ("test",), "Test result", "choice", "What the test said.",
    choices=(("positive", "Positive"), ("negative", "Negative")), required=True,
    headers=("index test", "result"),
)  # fmt: skip
_VALUE = Column(
    ("outcome",), "Measurement", "number", "This patient's value.",
    required=True, headers=("value", "values", "result", "score"),
)  # fmt: skip
_EVENTS = Column(
    ("outcome",), "Patient's events", "count", "How many events this patient had, or yes or no.",
    required=True, headers=("events", "event"),
)  # fmt: skip
_EXPOSURE = Column(
    ("exposure",), "Exposure", "number", "This patient's time at risk.",
    required=True, headers=("time", "days", "years", "follow up"),
)  # fmt: skip


def _counts(cells: PatientCells) -> dict[str, Any]:
    outcomes = cells["outcome"]
    missing = outcomes.count(None)
    return {"events": outcomes.count(True), "n": len(outcomes) - missing, "missing": missing}


def _two_by_two(cells: PatientCells) -> dict[str, Any]:
    found = Counter(zip(cells["test"], cells["outcome"], strict=True))
    table = {
        "tp": found[True, True],
        "fn": found[False, True],
        "fp": found[True, False],
        "tn": found[False, False],
    }
    return table | {"missing": found.total() - sum(table.values())}


def _values(cells: PatientCells) -> dict[str, Any]:
    values = [value for value in cells["outcome"] if value is not None]
    return {"values": values or None, "missing": len(cells["outcome"]) - len(values)}


def _events_in_time(cells: PatientCells) -> dict[str, Any]:
    """A patient's time counts only if her events are known, and the other way round."""
    pairs = zip(cells["outcome"], cells["exposure"], strict=True)
    known = [pair for pair in pairs if None not in pair]
    exposure = math.fsum(time for _, time in known)
    totals = {"events": sum(events for events, _ in known), "exposure": float(f"{exposure:.15g}")}
    # Only each patient's own count can show that events cluster.
    lists = dict(
        zip(("patient_events", "patient_exposures"), zip(*known, strict=True), strict=False)
    )
    return totals | lists


def _paired(column: Column) -> tuple[Column, ...]:
    """The outcome, and the two columns that can take its place."""
    return column, *(
        replace(column, place=(when,), label=when.title(), help=f"Her outcome {when}.", headers=())
        for when in ("before", "after")
    )


def _counts_or_changes(cells: PatientCells) -> dict[str, Any]:
    if "after" not in cells:
        return _counts(cells)
    found = Counter(zip(cells["before"], cells["after"], strict=True))
    known = {
        "n": found[False, True] + found[True, False],
        "stayed_yes": found[True, True],
        "stayed_no": found[False, False],
    }
    return known | {"events": found[False, True], "missing": found.total() - sum(known.values())}


def _values_or_pairs(cells: PatientCells) -> dict[str, Any]:
    if "after" not in cells:
        return _values(cells)
    pairs = list(zip(cells["before"], cells["after"], strict=True))
    has = Counter((before is not None, after is not None) for before, after in pairs)
    whole = [pair for pair in pairs if None not in pair]
    lone = {"only_before": has[True, False], "only_after": has[False, True]}
    lists = dict(zip(("before", "after"), zip(*whole, strict=True), strict=False))
    return lists | lone | {"missing": has[False, False]}


_ONE_OR_TWO = (("outcome",), ("before", "after"))
COUNTED_OR_PAIRED = PatientSheet(_paired(_OUTCOME), _counts_or_changes, _ONE_OR_TWO)
MEASURED_OR_PAIRED = PatientSheet(_paired(_VALUE), _values_or_pairs, _ONE_OR_TWO)
COUNTED = PatientSheet((_OUTCOME,), _counts)
TESTED = PatientSheet((_TEST, _CONDITION), _two_by_two)
MEASURED = PatientSheet((_VALUE,), _values)
FOLLOWED = PatientSheet((_EVENTS, _EXPOSURE), _events_in_time)
