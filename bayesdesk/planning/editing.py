"""Starting a plan, changing it, and locking it."""

import re
from typing import Any

import numpy as np
from msgspec.structs import replace

from bayesdesk.analysis.kind import Kind
from bayesdesk.analysis.result import PriorResult
from bayesdesk.analysis.trial import Plannable
from bayesdesk.errors import InputError, NoAnswer, Place
from bayesdesk.figures.axes import round_step
from bayesdesk.language.reading import read_numbers
from bayesdesk.language.units import PLAIN
from bayesdesk.planning.monitoring import Monitor
from bayesdesk.planning.planned import Planned
from bayesdesk.planning.validation import check_plan
from bayesdesk.priors.locking import locked, new_lock
from bayesdesk.project import paths
from bayesdesk.project.plan import Amount, Arms, Criterion, Plan, StopRule, total
from bayesdesk.project.values import Analysis, Prior

_USUAL_LEVELS = {"futility": 0.05, "efficacy": 0.99}
_LONGEST_RUN = 5000  # of looks, so that a slip cannot make millions; a Trial allows fewer
_LOOKS_SYNTAX = "Type looks as 10; 20; 30, or as 10–39 for one at every size."


def first_plan(prior: PriorResult) -> Plan:
    """A plan to start from, which is larger than the data so far.

    Before any data it suggests a look for futility, halfway. A trial that is under way has its
    own rules or none, so it is given none.
    """
    kind, trial = prior.kind, prior.kind.capability(Plannable).trial()
    assert trial is not None
    name = trial.quantities[0]
    quantity, so_far = kind.quantities[name], trial.sizes()[-1].max()
    size = (
        trial.usual_size
        if so_far < trial.usual_size
        else min(round_step(so_far * 1.5), trial.largest)
    )
    size = round(size) if trial.whole else size
    value = kind.null(name)
    if value is None or not quantity.scale.lower < value < quantity.scale.upper:
        value = trial.usual_truth(size)
    side = "above" if quantity.watched_side and quantity.higher_is != "worse" else "below"
    criterion = paths.put(Criterion(quantity=name, probability=0.95), (side,), value)
    n = Arms(size, size) if trial.arms else size
    plan = trial.with_assumptions(Plan(n=n, success=(criterion,)), prior)
    halfway = float(f"{total(n) / 2:.2g}")
    if not so_far and 1 < halfway < total(n) - 1:
        futility = StopRule(predictive=_USUAL_LEVELS["futility"])
        plan = replace(plan, looks=read_looks(f"{halfway:.0f}"), futility=futility)
    if trial.arms:
        control = prior.summary("control", prior.rows)
        usual = float(f"{control.median:.2g}") if control else trial.usual_truth(size)
        plan = replace(plan, control_truth=usual)
    return _with_hope(prior, plan)


def _with_hope(prior: PriorResult, plan: Plan) -> Plan:
    """The plan, with a round true value at which it has a fair power, if it can be planned."""
    planned = Planned(prior, plan)
    try:  # 2.6 standard errors from the null give a one-sided 5% test 83% power
        hoped = planned.model.shifted(planned.null, plan.sizes, 2.6 if planned.rises else -2.6)
    except NoAnswer:
        return plan
    step = round_step(max(abs(hoped - planned.null), 1e-9) / 10)
    return replace(plan, truths=(float(f"{round(hoped / step) * step:.12g}"),))


def with_plan(analysis: Analysis, plan: Plan | None) -> Analysis:
    return replace(analysis, plan=plan)


def with_lock(analysis: Analysis, index: int) -> Analysis:
    """The analysis with its plan locked, and this prior too, since the rules rest on it."""
    prior = analysis.priors[index]
    analysis = paths.put(
        analysis, ("priors", index), prior if prior.lock else locked(prior, analysis)
    )
    if analysis.plan_lock:
        return analysis
    plan = analysis.plan and replace(analysis.plan, locked_with=prior.name)
    return replace(analysis, plan=plan, plan_lock=new_lock(analysis))


def locked_priors(analysis: Analysis) -> list[Prior]:
    """The prior that the plan was locked with. If its name has changed, each that it could be."""
    lock, name = analysis.plan_lock, analysis.plan and analysis.plan.locked_with
    if lock is None:
        return []
    return [each for each in analysis.priors if each.lock and each.name == name] or [
        each for each in analysis.priors if each.lock and each.lock.date <= lock.date
    ]


def with_plan_entry(kind: Kind[Any], place: Place, value: Any) -> Analysis:
    """The analysis after one of the plan's fields is typed in or dragged."""
    plan = kind.analysis.plan
    if plan is None:  # it was removed while the page was catching up
        return kind.analysis
    return with_plan(kind.analysis, _changed(kind, plan, place[1:], value))


def _changed(kind: Kind[Any], plan: Plan, place: Place, value: Any) -> Plan:
    match place:
        case ("n", *_):
            return resized(plan, paths.put(plan.n, place[1:], value), scale_looks=False)
        case ("sd",) if plan.sd is None and not plan.truths and 1e-9 <= (value or 0) <= 1e12:
            return _with_hope(
                PriorResult(kind, kind.analysis.primary_prior, None), replace(plan, sd=value)
            )
        case ("looks_text",):
            return replace(plan, looks=read_looks(value))
        case ("treated_truths",):
            return replace(plan, truths=tuple(value or ()))
        case ("success", int(index), "side" | "quantity" as key):
            return _with_criterion(kind, plan, index, key, value)
        case ("futility" | "efficacy" as name, "by"):
            rule = value and paths.put(StopRule(), (value,), _USUAL_LEVELS[name])
            return paths.put(plan, (name,), rule)
        case ("toxicity", "patients"):
            if any(number != int(number) for number in value or ()):
                raise InputError("A patient's number must be whole.")
            value = tuple(sorted({int(number) for number in value or ()}))
    if len(place) > 1 and paths.get(plan, place[:-1]) is None:
        return plan
    return paths.put(plan, place, value)


def _with_criterion(kind: Kind[Any], plan: Plan, index: int, key: str, choice: str) -> Plan:
    old = plan.success[index]
    name, side = (choice, old.side) if key == "quantity" else (old.quantity, choice)
    value = old.value
    if name != old.quantity:  # a value of one quantity means nothing for another
        contrast = kind.quantities[name].contrast
        value = contrast.neutral if contrast else plan.control_truth or 0.5
        for stop in ("futility", "efficacy") if index == 0 else ():
            plan = paths.put(plan, (stop, "value"), None) if getattr(plan, stop) else plan
    new = paths.put(Criterion(quantity=name, probability=old.probability), (side,), value)
    return paths.put(plan, ("success", index), new)


def with_criterion_added(plan: Plan) -> Plan:
    """The plan with the usual second criterion: that the estimate itself is good enough."""
    return replace(plan, success=(*plan.success, replace(plan.success[0], probability=0.5)))


def with_look_now(planned: Planned) -> Plan | None:
    """The plan with a look at today's size. None if there is one, or no rule to apply at it."""
    if not (planned.plan.futility or planned.plan.efficacy or planned.plan.toxicity):
        return None
    size = float(f"{planned.trial.sizes()[-1].sum():.10g}")
    size = int(size) if size.is_integer() else size
    looks = sorted((*planned.plan.looks, size), key=total)
    plan = replace(planned.plan, looks=tuple(looks))
    try:
        check_plan(plan, planned.kind)
    except InputError:
        return None
    return plan if Monitor(planned).at(planned.prior.rows).look is None else None


def resized(plan: Plan, n: Amount, scale_looks: bool) -> Plan:
    """The plan with another final size.

    Looks that no longer fit are dropped. A look after every patient stays so to the end.
    """
    old, new = total(plan.n), total(n)
    looks = [total(look) for look in plan.looks]
    if len(looks) > 2 and looks[-3:] == [old - 3, old - 2, old - 1]:
        looks += range(int(old), int(min(new, _LONGEST_RUN)))
    elif scale_looks:
        scaled = np.array(looks) * new / old
        looks = [round(x) if isinstance(new, int) else float(f"{x:.3g}") for x in scaled.tolist()]
    return replace(plan, n=n, looks=tuple(sorted({look for look in looks if 0 < look < new})))


def read_looks(text: str) -> tuple[float, ...]:
    """The looks in "10; 20; 30", where "10–39" stands for every number from one to the other."""
    looks: list[float] = []

    def take_run(run: re.Match[str]) -> str:
        first, last = int(run[1]), int(run[2])
        if not 0 <= last - first <= _LONGEST_RUN:
            raise InputError(f"A run of looks must rise, by at most {_LONGEST_RUN:,}.")
        looks.extend(range(first, last + 1))
        return ""

    rest = re.sub(r"(?<![\d.,])(\d{1,9}) *(?:-|–|to) *(\d{1,9})(?![\d.]),?", take_run, text)
    for part in rest.split(";"):
        try:
            looks += read_numbers(part.strip(" ,"), PLAIN, None) if part.strip(" ,") else ()
        except InputError as problem:
            raise InputError(f"{problem.message} {_LOOKS_SYNTAX}") from None
    return tuple(sorted({int(look) if look == int(look) else look for look in looks}))
