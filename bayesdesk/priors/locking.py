"""Locking a prior, a plan or a whole analysis, and recording later changes."""

import datetime
from typing import Any

from msgspec.structs import replace

from bayesdesk.analysis.beliefs.mixing import describe
from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.prior_terms import OwnPriors
from bayesdesk.analysis.tallied import A
from bayesdesk.language.units import PERCENT, PLAIN, capitalised
from bayesdesk.project import paths
from bayesdesk.project.plan import Plan
from bayesdesk.project.values import Amendment, Analysis, Belief, Decision, Lock, Prior, Terms

NOT_A_PROOF = "This is a record, not a proof: anyone who has the file can alter it."


def _now(analysis: Analysis) -> tuple[str, int]:
    return datetime.date.today().isoformat(), len(analysis.data)


def new_lock(analysis: Analysis) -> Lock:
    date, rows = _now(analysis)
    return Lock(date=date, rows=rows)


def locked(prior: Prior, analysis: Analysis) -> Prior:
    return replace(prior, lock=new_lock(analysis))


def is_locked(analysis: Analysis) -> bool:
    return bool(analysis.lock or analysis.plan_lock) or any(each.lock for each in analysis.priors)


def with_everything_locked(analysis: A) -> A:
    """Priors, thresholds, model and plan. What is locked already keeps its own date."""
    lock, plan, plan_lock = new_lock(analysis), analysis.plan, analysis.plan_lock
    if plan and not plan_lock:
        plan, plan_lock = replace(plan, locked_with=analysis.primary_prior.name), lock
    priors = tuple(replace(each, lock=each.lock or lock) for each in analysis.priors)
    whole = analysis.lock or lock
    return replace(analysis, priors=priors, plan=plan, plan_lock=plan_lock, lock=whole)


def locked_changes(kind: Kind[A], after: A) -> list[str]:
    """The names of the locked things that this edit would change."""
    before = kind.analysis
    names = [f"the prior “{before.priors[i].name}”" for i in _changed_priors(before, after)]
    names += ["the plan"] * _plan_changed(before, after)
    return names + list(_changed_settings(kind, after))


def with_amendments(kind: Kind[A], after: A, reason: str = "") -> A:
    """`after`, with a record of each locked thing that is not as it was in the kind's analysis."""
    before, (date, rows) = kind.analysis, _now(after)
    made, priors = Amendment(date=date, rows=rows, reason=reason), list(after.priors)
    of_model = replace(made, model=_model(before))
    changed = _changed_priors(before, after)
    # The record starts from that of `before`, since a drag may have come back to where it began.
    for old, new in _same_priors(before, after).items():
        if lock := before.priors[old].lock:
            was = before.priors[old]
            amendment = replace(of_model, was=was.beliefs, terms=was.terms)
            priors[new] = replace(
                priors[new], lock=_amended(lock, amendment) if old in changed else lock
            )
    after = replace(
        after,
        priors=tuple(priors),
        lock=before.lock or after.lock,
        plan_lock=before.plan_lock or after.plan_lock,
    )
    if _plan_changed(before, after):
        lock = _amended(before.plan_lock, replace(of_model, plan=_recorded(before)))
        after = replace(after, plan_lock=lock)
    if settings := _changed_settings(kind, after):
        after = replace(after, lock=_amended(before.lock, replace(made, settings=settings)))
    return after


def _amended(lock: Lock | None, new: Amendment) -> Lock:
    """Changes on one day, with the same rows and for the same reason, are one amendment."""
    assert lock is not None
    *earlier, last = lock.amendments or (new,)
    if (last.date, last.rows, last.reason) != (new.date, new.rows, new.reason):
        return replace(lock, amendments=(*lock.amendments, new))
    return replace(
        lock, amendments=(*earlier, replace(last, settings=new.settings | last.settings))
    )


def _same_priors(before: Analysis, after: Analysis) -> dict[int, int]:
    """Where each prior that remains has gone. One edit never both renames and adds or deletes."""
    if len(before.priors) == len(after.priors):
        return {index: index for index in range(len(before.priors))}
    places = {each.name: index for index, each in enumerate(after.priors)}
    return {i: places[each.name] for i, each in enumerate(before.priors) if each.name in places}


def _changed_priors(before: Analysis, after: Analysis) -> dict[int, int]:
    """Those that are locked, and whose beliefs, terms or model have changed."""
    remodelled = _model(before) != _model(after)
    return {
        old: new
        for old, new in _same_priors(before, after).items()
        if before.priors[old].lock
        and (remodelled or not before.priors[old].says_as(after.priors[new]))
    }


def _plan_changed(before: Analysis, after: Analysis) -> bool:
    differs = _model(before) != _model(after) or _rules(_recorded(before)) != _rules(
        _recorded(after)
    )
    return bool(before.plan_lock) and differs


def _changed_settings(kind: Kind[A], after: A) -> dict[str, str]:
    """What the lock of a whole analysis covers beside its priors and plan; each as it was."""
    before, found = kind.analysis, {}
    if before.lock is None:
        return {}
    remaining = _same_priors(before, after)
    for index, prior in enumerate(before.priors):
        if prior.lock and index not in remaining:
            found[f"the deleted prior “{prior.name}”"] = beliefs_in_words(
                kind, prior.beliefs, prior.terms
            )
    if remaining.get(before.primary) != after.primary:
        found["the choice of primary prior"] = f"“{before.primary_prior.name}”"
    for name, quantity in kind.quantities.items():
        if (old := kind.thresholds(name)) != after.thresholds.get(name, ()):
            said = "; ".join(map(quantity.threshold_in_words, old))
            found[f"the thresholds on {quantity.phrase}"] = said or "none"
        for key, label in (
            ("matters", "least effect that matters"),
            ("non_inferiority", "non-inferiority margin"),
        ):
            was, now = (paths.get(each, ("margins", name, key)) for each in (before, after))
            if was != now:
                found[f"the {label} for {quantity.phrase}"] = (
                    "none" if was is None else quantity.in_words(was)
                )
    if (before.level, before.interval) != (after.level, after.interval):
        kind_of_interval = "highest density" if before.interval == "hpd" else "equal tails"
        found["the interval"] = f"{PERCENT.exact(before.level)}, {kind_of_interval}"
    if before.convinced != after.convinced:
        found["the probability that convinces"] = PERCENT.exact(
            before.convinced or (1 + before.level) / 2
        )
    if before.decision and _gains(before) != _gains(after):
        actions = (
            f"{each.name}: {', '.join(map(PLAIN.number, each.gains))}"
            for each in before.decision.actions
        )
        found["the decision's gains"] = "; ".join(actions)
    for field in kind.fields():  # her own words for things are no part of the model
        was, now = paths.get(before, field.place), paths.get(after, field.place)
        if field.form != "text" and was != now:
            said = dict(field.choices).get(was) or field.write(was) or "not given"
            found[f"the setting “{field.label or field.placeholder}”"] = said
    return found


def _gains(analysis: Analysis) -> Decision | None:
    return analysis.decision and replace(analysis.decision, more=None)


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


def because(amendment: Amendment) -> str:
    reason = amendment.reason.strip().rstrip(".")
    return f" (reason: “{reason}”)" if reason else ""


def settings_before(lock: Lock) -> list[tuple[str, str]]:
    """For each amendment of a whole analysis: a label, and how things were until then."""
    return [
        (
            f"Before {each.date}",
            " ".join(f"{capitalised(key)}: {was}." for key, was in each.settings.items()),
        )
        for each in lock.amendments
    ]


def lock_in_words(lock: Lock | None) -> str:
    if lock is None:
        return ""
    amendments = [
        f"Amended {when_in_words(each.date, each.rows)}{because(each)}." for each in lock.amendments
    ]
    return " ".join([f"Locked {when_in_words(lock.date, lock.rows)}.", *amendments])


def beliefs_in_words(kind: Kind[Any], beliefs: dict[str, Belief], terms: Terms) -> str:
    """In figures. A belief about something that is no longer asked is passed over."""
    known = {name: kind.quantities[name] for name in beliefs if name in kind.quantities}
    said = [*kind.capability(OwnPriors).terms_in_words(terms).items()]
    said += [(q.label, describe(beliefs[name], q)) for name, q in known.items()]
    return "; ".join(f"{label}: {words}" for label, words in said)


def record_in_words(kind: Kind[Any]) -> list[str]:
    """The lock of a whole analysis, and whatever in it has been amended."""
    analysis = kind.analysis
    lines = [lock_in_words(analysis.lock)]
    if analysis.lock:
        lines += [f"{label}: {was}" for label, was in settings_before(analysis.lock)]
    for prior in analysis.priors:
        if prior.lock and prior.lock.amendments:
            first = prior.lock.amendments[0]
            was = beliefs_in_words(kind, first.was, first.terms)
            lines.append(f"“{prior.name}”: {lock_in_words(prior.lock)} When locked: {was}.")
    if analysis.plan_lock and analysis.plan_lock.amendments:
        lines.append(f"The plan: {lock_in_words(analysis.plan_lock)}")
    return lines
