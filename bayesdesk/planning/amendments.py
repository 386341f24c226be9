"""The prior and the plan as they stood before each amendment."""

from msgspec import UNSET
from msgspec.structs import replace

from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.validation import check_model
from bayesdesk.errors import InputError
from bayesdesk.planning.planned import Planned
from bayesdesk.planning.validation import check_plan
from bayesdesk.project.values import Amendment, Lock


def amendment_rows(planned: Planned) -> list[int]:
    """The numbers of rows after which the prior or the plan was changed, in rising order."""
    locks = planned.kind.analysis.plan_lock, planned.prior.prior.lock
    return sorted({each.rows for lock in locks if lock for each in lock.amendments if each.rows})


def _next_amendment(lock: Lock | None, row: int) -> Amendment | None:
    """The first that was made with this row in. It holds what was in force until then."""
    return next((each for each in lock.amendments if each.rows >= row), None) if lock else None


def in_force(today: Planned, row: int) -> Planned | None:
    """When this row was entered. None if there was no plan, or none that could say anything.

    Loading a file does not check its amendments, so that a spoilt record cannot lock her out.
    """
    analysis, prior, plan = today.kind.analysis, today.prior.prior, today.plan
    if amendment := _next_amendment(prior.lock, row):
        prior = replace(prior, beliefs=amendment.was)
    if amendment := _next_amendment(analysis.plan_lock, row):
        if amendment.plan is None:
            return None
        plan = amendment.plan
    if plan.toxicity and (latest := today.plan.toxicity):
        # Who had toxicity is data, not a rule: a correction applies to every look.
        plan = replace(plan, toxicity=replace(plan.toxicity, patients=latest.patients))
    then = replace(analysis, priors=(prior,), plan=replace(plan, known_sd=UNSET))
    kind = type(today.kind)(then)
    for key in analysis.plan_options:
        if (was := getattr(plan, key)) not in (UNSET, getattr(analysis, key)):
            kind = type(kind)(kind.with_field((key,), was))
    kind.reuse_data(today.kind)
    same_posteriors = kind.analysis is then and prior is today.prior.prior
    try:
        without_rows = type(kind)(replace(kind.analysis, data=()))
        check_model(without_rows)
        check_plan(kind.analysis.plan, without_rows)
        known = today.prior if same_posteriors else None
        planned = Planned(PriorResult(kind, kind.analysis.priors[0], known))
        _ = planned.ready_model
    except InputError:
        return None
    return planned
