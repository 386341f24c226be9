"""The `plan` of `run --json`."""

import math
from dataclasses import asdict
from typing import Any

from bayesdesk.analysis.result import Result
from bayesdesk.errors import NoAnswer
from bayesdesk.planning.monitoring import Moment, Monitor
from bayesdesk.planning.planned import Planned
from bayesdesk.planning.sample_size import sample_size
from bayesdesk.planning.threshold_search import best_thresholds, simon_for
from bayesdesk.progress import unwatched
from bayesdesk.project.plan import Arms
from bayesdesk.stats.sequential.design import Boundary
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS, Sizes

Json = dict[str, Any]

_AT_LOOK = {FUTILE: "futility", CONTINUE: "continue", SUCCESS: "efficacy"}


def plan_json(result: Result, index: int) -> Json:
    planned = Planned(result.priors[index])
    try:
        found = design_json(planned)
    except NoAnswer as problem:
        nothing: Json = {"predictive_probability": None, "boundaries": [], "operating": []}
        return nothing | {"problem": problem.message}
    monitor = Monitor(planned)
    now = monitor.at(result.rows)
    found = {"predictive_probability": now.predictive} | found
    found |= {
        "supposes": planned.supposes or None,
        "outgrown": now.outgrown or None,
        "now": _moment(now),
        "looks": [
            _moment(look) | {"amended_since": look.planned is not planned}
            for look in monitor.looks(result.rows)
        ],
        "history": [
            {"row": upto, "predictive_probability": monitor.as_it_stood(upto).predictive}
            for upto in planned.prior.steps
        ],
    }
    for key, wanted, find in (
        ("sample_size", planned.plan.sizing, _sample_size),
        ("search", planned.plan.search, _search),
    ):
        try:
            found |= {key: find(planned, result)} if wanted else {}
        except NoAnswer as problem:
            found[key] = {"problem": problem.message}
    return found


def design_json(planned: Planned) -> Json:
    """The boundaries and operating characteristics, which do not depend on the data."""
    truths, stages = planned.plan.truths, planned.rules.stages
    rates = vars(planned.operating([*truths, planned.null]))
    columns = {key: values.tolist() for key, values in rates.items()}
    each = [{key: values[i] for key, values in columns.items()} for i in range(len(truths) + 1)]
    found = {
        "can_succeed": planned.design.can_succeed(),
        "boundaries": [
            {"n": _size(planned, sizes)} | _stage(planned, boundaries, sizes == stages[-1])
            for sizes, boundaries in zip(stages, planned.design.boundaries(), strict=True)
        ],
        "operating": [{"truth": truth} | rest for truth, rest in zip(truths, each, strict=False)],
        "at_null": {"truth": planned.null} | each[-1],
    }
    if planned.trial.arms:
        found["control_truth"] = planned.control_truth
    if planned.toxicity:
        found["toxicity"] = [
            {"n": sizes[0], "stop": boundary.success[0][0] if boundary.success else None}
            for sizes, [boundary] in zip(stages, planned.toxicity.boundaries(), strict=True)
        ]
    return found


def _size(planned: Planned, sizes: Sizes) -> Any:
    treatment, control = (int(size) if size == int(size) else size for size in sizes)
    return Arms(treatment, control) if planned.trial.arms else treatment


def _stage(planned: Planned, boundaries: list[Boundary], final: bool) -> Json:
    """One stage's limits. With two counted arms, each is a list by the count of controls."""
    each = [_limits(boundary, planned.rises, final) for boundary in boundaries]
    if planned.counts_controls:
        return {key: [limits[key] for limits in each] for key in each[0]}
    return each[0]


def _limits(boundary: Boundary, rises: bool, final: bool) -> Json:
    futile, success = () if final else boundary.futile, boundary.success
    if rises:
        limits = futile[0][1] if futile else None, success[0][0] if success else None
    else:
        limits = futile[-1][0] if futile else None, success[-1][1] if success else None
    # Criteria on both sides make more than one limit.
    ranges = {"futility_ranges": futile, "success_ranges": success}
    return {"futility": limits[0], "success": limits[1]} | ranges


def _moment(moment: Moment) -> Json:
    verdict = _AT_LOOK[moment.verdict] if moment.look is not None else None
    if moment.is_over:
        verdict = "success" if moment.verdict == SUCCESS else "failure"
    return {
        "row": moment.upto,
        "n": _size(moment.planned, moment.sizes),
        "pending": int(moment.planned.trial.pending(moment.upto)),
        "beyond_size": moment.is_beyond,
        "predictive_probability": moment.predictive,
        "posterior": [moment.chance(target) for target, _ in moment.planned.rules.success],
        "verdict": "toxicity" if moment.is_too_toxic else verdict,
    }


def _sample_size(planned: Planned, result: Result) -> Json:
    found = sample_size(planned, result, unwatched)
    columns = found.plans, found.values.tolist(), found.false_positives.tolist()
    return {
        "first": None if found.first is None else found.plans[found.first].n,
        "steady": None if found.steady is None else found.plans[found.steady].n,
        "curve": [
            {"n": plan.n, "value": value, "false_positive": None if math.isnan(rate) else rate}
            for plan, value, rate in zip(*columns, strict=True)
        ],
    }


def _search(planned: Planned, result: Result) -> Json:
    best, simon = best_thresholds(planned, unwatched), simon_for(planned, unwatched)
    rates = best and {key: value for key, value in vars(best).items() if key != "plan"}
    return {
        "best": best
        and {"success": best.plan.success, "futility": best.plan.futility} | (rates or {}),
        "simon": simon and {"optimal": asdict(simon[0]), "minimax": asdict(simon[1])},
    }
