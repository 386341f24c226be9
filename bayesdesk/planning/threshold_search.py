"""The thresholds that meet a false-positive limit and a power at the smallest expected size."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from bayesdesk.errors import NoAnswer
from bayesdesk.planning.planned import Planned
from bayesdesk.planning.sample_size import NEEDS_HOPE
from bayesdesk.progress import Progress, share
from bayesdesk.project import paths
from bayesdesk.project.plan import Plan, StopRule
from bayesdesk.stats.sequential.simon import SimonDesign, simon_designs

# Round thresholds, which a protocol can state.
_SUCCESS = (np.r_[500:800:20, 800:900:10, 900:990:5, 990:1000] / 1000).tolist()
_FUTILITY = (np.r_[1, 2, 5, 10:100:5, 100:300:10, 300:901:20] / 1000).tolist()


@dataclass(frozen=True)
class Performance:
    """A plan's operating characteristics at the null and at the hoped-for value."""

    plan: Plan
    false_positive: float
    power: float
    early_stop: float  # at the null, as is the expected size
    expected_n: float


def performance(planned: Planned, progress: Progress) -> Performance:
    if planned.hoped is None:
        raise NoAnswer(NEEDS_HOPE)
    found = planned.operating([planned.null, planned.hoped], progress)
    false_positive, power = found.success.tolist()
    return Performance(
        planned.plan, false_positive, power, found.early_stop[0], found.expected_n[0]
    )


def best_thresholds(planned: Planned, progress: Progress) -> Performance | None:
    """The best success probability and futility threshold; the rest of the plan stays.

    A higher futility threshold lowers false positives, power and expected size alike. So for each
    success threshold, the best is the highest that keeps the power, and bisection finds it.
    """
    plan, wanted = planned.plan, planned.plan.search
    assert wanted is not None
    rule = plan.futility or StopRule(predictive=0)
    ceiling = getattr(plan.efficacy, rule.by, None) or 1
    levels = [level for level in _FUTILITY if level < ceiling] if plan.looks else []
    stops = [None, *(paths.put(rule, (rule.by,), level) for level in levels)]
    best, last, misses = None, None, 0
    # One count is quick, and erratic enough to deserve every threshold.
    patience = len(_SUCCESS) if planned.trial.counts and not plan.sizes[1] else 4
    for done, bar in enumerate(reversed(_SUCCESS)):
        variant = paths.put(plan, ("success", 0, "probability"), bar)
        plans = [Planned(planned.prior, replace(variant, futility=stop)) for stop in stops]
        here = share(progress, done / len(_SUCCESS), done / len(_SUCCESS))
        found = performance(plans[0], here)
        rates = found.false_positive, found.power
        if found.power < wanted.power or rates == last:  # neighbours may make the very same trial
            continue
        found, last = _last_with_power(plans, wanted.power, here) or found, rates
        if found.false_positive <= wanted.false_positive:
            best, misses = min(best or found, found, key=_rank), 0
        elif (misses := misses + 1) == patience:
            break  # lower bars have more false positives still
    return best


def _last_with_power(plans: list[Planned], power: float, progress: Progress) -> Performance | None:
    """The last plan with enough power, which falls along the list. None if only the first has."""
    low, high, found = 0, len(plans), None
    while high - low > 1:
        middle = (low + high) // 2
        each = performance(plans[middle], progress)
        if each.power >= power:
            low, found = middle, each
        else:
            high = middle
    return found


def _rank(found: Performance) -> tuple[float, float]:
    return round(found.expected_n, 9), -round(found.power, 9)


def simon_for(planned: Planned, progress: Progress) -> tuple[SimonDesign, SimonDesign] | None:
    """Simon's optimal and minimax designs, for one arm of patients.

    Under a `below` rule, their responses are the patients without the event.
    """
    wanted, hoped = planned.plan.search, planned.hoped
    if (
        not (wanted and planned.trial.likelihood == "binomial")
        or planned.plan.sizes[1]
        or hoped is None
    ):
        return None
    rates = (planned.null, hoped) if planned.rises else (1 - planned.null, 1 - hoped)
    return simon_designs(*rates, wanted.false_positive, wanted.power, progress)
