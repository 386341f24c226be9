"""Locking a prior or a plan, and recording later changes."""

import datetime
from typing import Any

from msgspec.structs import replace

from bayesdesk.project.plan import Plan
from bayesdesk.project.values import Amendment, Analysis, Lock, Prior

NOT_A_PROOF = "This is a record, not a proof: anyone who has the file can alter it."


def _now(analysis: Analysis) -> tuple[str, int]:
    return datetime.date.today().isoformat(), len(analysis.data)


def new_lock(analysis: Analysis) -> Lock:
    date, rows = _now(analysis)
    return Lock(date=date, rows=rows)


def locked(prior: Prior, analysis: Analysis) -> Prior:
    return replace(prior, lock=new_lock(analysis))


def is_locked(analysis: Analysis) -> bool:
    return bool(analysis.plan_lock) or any(prior.lock for prior in analysis.priors)


def _amended(lock: Lock, analysis: Analysis, **before: Any) -> Lock:
    """Changes on one day with the same number of rows are one amendment, so a drag is not fifty."""
    (date, rows), past = _now(analysis), lock.amendments
    if past and (past[-1].date, past[-1].rows) == (date, rows):
        return lock
    return replace(lock, amendments=(*past, Amendment(date=date, rows=rows, **before)))


def with_amendments(before: Analysis, after: Analysis) -> Analysis:
    """`after`, noting each locked prior or plan that, or whose model, is not as in `before`."""
    model, old_plan = _model(before), _recorded(before)
    remodelled = model != _model(after)
    if before.plan_lock and (remodelled or _rules(old_plan) != _rules(_recorded(after))):
        lock = _amended(before.plan_lock, after, plan=old_plan, model=model)
        after = replace(after, plan_lock=lock)
    if len(before.priors) != len(after.priors):
        return after
    priors = []
    for old, new in zip(before.priors, after.priors, strict=True):
        if old.lock and (remodelled or old.beliefs != new.beliefs):
            new = replace(new, lock=_amended(old.lock, after, was=old.beliefs, model=model))
        priors.append(new)
    return replace(after, priors=tuple(priors))


def _model(analysis: Analysis) -> dict[str, str]:
    return {key: getattr(analysis, key) for key in analysis.model_options}


def _recorded(analysis: Analysis) -> Plan | None:
    """The plan, with the options of the analysis that its verdicts rest on."""
    options = {key: getattr(analysis, key) for key in analysis.plan_options}
    return analysis.plan and replace(analysis.plan, **options)


def _rules(plan: Plan | None) -> Plan | None:
    """Only what decides how the trial is run: not the questions asked of it, nor its data."""
    if plan is None:
        return None
    toxicity = plan.toxicity and replace(plan.toxicity, truth=None, patients=())
    return replace(plan, truths=(), control_truth=None, sizing=None, search=None, toxicity=toxicity)


def when_in_words(date: str, rows: int) -> str:
    data = (
        "before any data" if rows == 0 else f"with {rows:,} row{'s' * (rows != 1)} of data entered"
    )
    return f"on {date}, {data}"


def lock_in_words(lock: Lock | None) -> str:
    if lock is None:
        return ""
    amendments = [f"Amended {when_in_words(each.date, each.rows)}." for each in lock.amendments]
    return " ".join([f"Locked {when_in_words(lock.date, lock.rows)}.", *amendments])
