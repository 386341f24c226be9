"""Locking a prior, and recording later changes."""

import datetime

from msgspec.structs import replace

from bayesdesk.project.values import Amendment, Analysis, Lock, Prior

NOT_A_PROOF = "This is a record, not a proof: anyone who has the file can alter it."


def _now(analysis: Analysis) -> tuple[str, int]:
    return datetime.date.today().isoformat(), len(analysis.data)


def locked(prior: Prior, analysis: Analysis) -> Prior:
    date, rows = _now(analysis)
    return replace(prior, lock=Lock(date=date, rows=rows))


def with_amendments(before: Analysis, after: Analysis) -> Analysis:
    """`after`, noting each locked prior whose beliefs differ from those in `before`.

    Changes on one day with the same number of rows are one amendment, so a drag is not fifty.
    """
    if len(before.priors) != len(after.priors):
        return after
    (date, rows), priors = _now(after), []
    for old, new in zip(before.priors, after.priors, strict=True):
        if old.lock and old.beliefs != new.beliefs:
            past = old.lock.amendments
            if not past or (past[-1].date, past[-1].rows) != (date, rows):
                past = (*past, Amendment(date=date, rows=rows, was=old.beliefs))
            new = replace(new, lock=replace(old.lock, amendments=past))
        priors.append(new)
    return replace(after, priors=tuple(priors))


def _when(date: str, rows: int) -> str:
    data = (
        "before any data" if rows == 0 else f"with {rows:,} row{'s' * (rows != 1)} of data entered"
    )
    return f"on {date}, {data}"


def lock_in_words(lock: Lock | None) -> str:
    if lock is None:
        return ""
    amendments = [f"Amended {_when(each.date, each.rows)}." for each in lock.amendments]
    return " ".join([f"Locked {_when(lock.date, lock.rows)}.", *amendments])
