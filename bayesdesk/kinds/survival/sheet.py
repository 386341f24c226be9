"""How a sheet of patients becomes rows. Its dates are turned into durations, and never stored."""

from typing import Any

from bayesdesk.analysis.sheets import PatientCells, PatientSheet
from bayesdesk.blocks.fields import Column
from bayesdesk.errors import InputError
from bayesdesk.kinds.survival.stored import day_of, days_between

TIME = Column(
    ("time",), "Time", "number", "From entry until the event, or until last seen without it.",
    optional=True, usual=True,
    headers=("futime", "follow up", "follow up time", "survival", "survival time", "time to event"),
)  # fmt: skip
EVENT = Column(
    ("event",), "Ended in", "choice",
    "Type 1 for the event; or 0 for censored, which means last seen without it.",
    choices=(("event", "Event"), ("censored", "Censored")), required=True,
)  # fmt: skip
_COLUMNS = (
    Column(("time",), TIME.label, "number", TIME.help, headers=TIME.headers),
    Column(
        ("outcome",), "Event or censored", "choice", "Whether follow-up ended in the event.",
        choices=EVENT.choices, required=True,
        headers=("status", "event", "died", "dead", "death", "censored", "vital status", "fustat"),
    ),
    Column(("start",), "Date of entry", "date", "When follow-up began.", optional=True),
    Column(("end",), "End date", "date", "Of the event, or of the last contact.", optional=True),
    Column(
        ("last_seen",), "Date last seen", "date", "For the censored, if they have no end date.",
        optional=True,
    ),
)  # fmt: skip


def _entries(cells: PatientCells) -> dict[str, list[Any]]:
    """Each patient's days after the first to enter, if every date of entry has its day."""
    dates = set(cells.get("start", ())) - {None}
    if not dates or any(len(date) < 10 for date in dates):
        return {}
    first = day_of(min(dates), "start")
    days = {date: day_of(date, "start") - first for date in dates}
    return {"entry": list(map(days.get, cells["start"]))}


def _derived(cells: PatientCells) -> dict[str, list[Any]]:
    """Without a column that says so, those with an end date had the event."""
    if "outcome" in cells:
        return _entries(cells)
    if all(cells["end"]):
        raise InputError(
            "Every patient has an end date, so it does not show who had the event. Choose the "
            "column for “Event or censored”."
        )
    return _entries(cells) | {"outcome": list(map(bool, cells["end"]))}


def _patient(cells: PatientCells) -> dict[str, Any]:
    """One who lacks a time or an outcome keeps an empty row, so that reports account for her."""
    own = {role: values[0] for role, values in cells.items()}
    row = {"treated": own.get("arm"), "entry": own.get("entry")}
    if (event := own["outcome"]) is None:
        return row
    if "time" in own:
        return row if own["time"] is None else row | {"event": event, "time": own["time"]}
    end = "last_seen" if not (own["end"] or event) and "last_seen" in own else "end"
    if not (own[end] or event or "last_seen" in own):
        # Leaving out the censored would leave only those who had the event.
        raise InputError(
            "A censored patient needs the date when she was last seen: fill it in, or give "
            "another column the role “Date last seen”.",
            "end",
        )
    if not (own["start"] and own[end]):
        return row
    return row | {"event": event, "days": days_between(own["start"], own[end], ("start", end))}


def patient_sheet(with_arm: bool) -> PatientSheet:
    needed = ("time", "outcome"), ("start", "end", "outcome"), ("start", "end", "last_seen")
    return PatientSheet(_COLUMNS, _patient, needed, True, with_arm, _derived)
