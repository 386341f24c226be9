"""Where the trial stands: what the rule says now, and what it said at each earlier look."""

import math
import time

from bayesdesk.analysis.scene import Scene
from bayesdesk.blocks.page import Page, Table
from bayesdesk.errors import NoAnswer
from bayesdesk.language.units import a_or_an, capitalised, probabilities, probability
from bayesdesk.planning.monitoring import Moment, Monitor
from bayesdesk.planning.pages import words
from bayesdesk.planning.pages.monitor_figures import path_figure
from bayesdesk.planning.planned import Planned
from bayesdesk.priors.locking import lock_in_words
from bayesdesk.progress import Cancelled
from bayesdesk.project.plan import Plan
from bayesdesk.stats.sequential.design import Boundary
from bayesdesk.stats.sequential.rules import CONTINUE, FUTILE, SUCCESS

_AT_LOOK = {FUTILE: "stop for futility", CONTINUE: "continue", SUCCESS: "stop for efficacy"}
_PATIENCE = 0.05  # seconds of work for which the answer waits: the most that the window may block
_NOT_YET = "The trial is at a planned look: see Monitor, under Plan, for whether to stop."


def monitor_page(scene: Scene, planned: Planned) -> Page:
    monitor = Monitor(planned, scene.progress)
    shown = monitor.shown_at(scene.stop)
    planned, now, figure = shown.planned, shown.at(scene.stop), path_figure(shown, scene.stop)
    verdict, warns = verdict_and_cautions(monitor, now)
    notes = []
    if shown is not monitor:
        notes.append("This is under the prior and plan of the time, before an amendment.")
    elif any(look.planned is not planned for look in monitor.looks(now.upto)):
        notes.append("Each look has the prior and plan of its time; the boundaries are today's.")
    if planned.counts_controls:
        notes.append("Later boundaries assume that the controls keep their pace.")
    if planned.trial.pending(now.upto) and not (now.is_over or now.is_beyond):
        notes.append("Unknown outcomes count as still to come.")
    if planned.with_unknown_sds:
        figures = (
            words.sds_in_words(planned, now.seen),
            words.control_mean_in_words(planned, now.seen),
        )
        source = "so far" if now.seen.pooled_sd else "assumed"
        notes.append(f"The boundaries are for {', and '.join(filter(None, figures))}, as {source}.")
    notes += filter(None, [planned.trial.monitoring_note(now.upto)])
    table = _earlier_looks(monitor, now)
    lock = lock_in_words(scene.analysis.plan_lock)
    text = f"{_data(scene, now)} {verdict}"
    return Page(figure, text, table, note=" ".join(notes), hint=lock, warns=warns)


def verdict_and_cautions(monitor: Monitor, now: Moment) -> tuple[str, bool]:
    """Where the trial stands, in words, and whether that is a warning."""
    if not now.planned.design.can_succeed(monitor.progress):
        return words.never_succeeds(now.planned), True
    cautions = _cautions(monitor, now)
    return " ".join([*_standing(now), *cautions]), bool(cautions) or (
        bool(now.stops or now.outgrown) and not now.is_over
    )


def _data(scene: Scene, now: Moment) -> str:
    if not now.size:
        return "No results are in yet."
    text = capitalised(scene.kind.read_back(0, now.upto))
    return f"{text}{now.planned.trial.size_remark(words.amount(now.size))}."


def verdict_in_words(moment: Moment) -> str:
    if moment.is_too_toxic:
        return "stop for toxicity"
    if moment.is_over:
        return "success" if moment.verdict == SUCCESS else "no success"
    return _AT_LOOK[moment.verdict]


def _ruling(moment: Moment) -> str:
    return verdict_in_words(moment) if moment.look is not None or moment.is_over else "not a look"


def _standing(now: Moment) -> list[str]:
    planned = now.planned
    needs_noun = planned.trial.likelihood != "binomial"  # "18 of 32 patients" has just said it
    final = words.size_in_words(planned, planned.plan.sizes, needs_noun)
    if now.is_over or now.is_beyond:
        return _at_the_end(now, final)
    if math.isnan(now.predictive):
        chance = "This prior and these data say too little to predict the end."
        if now.outgrown:
            chance = f"{now.outgrown} There is no prediction, and the boundaries do not apply."
        if planned.prior.after(now.upto).problem and now.size:
            return ["This prior has no answer for these data, so the rule cannot be applied."]
    elif now.is_settled:
        chance = f"Success at {final} is now {'certain' if now.predictive else 'impossible'}."
    else:
        said = probability(now.predictive, levels=_levels(planned.plan))
        chance = f"There is {a_or_an(said)} chance of success at {final}."
    if now.look is None:
        return [chance, _next_look(now)]
    if math.isnan(now.predictive) and planned.rules.predicts and not now.stops:
        return [chance, "So the rule cannot be applied at this look."]
    rule, boundary = f"The rule says {verdict_in_words(now)}", now.boundary()
    stops = _stops(planned, boundary) if boundary else ""
    if stops:
        rule += f"; it {'stops' if now.verdict != CONTINUE else 'would stop'} {stops}"
    if not now.is_off_schedule:
        return [chance, f"{rule}."]
    due = words.size_in_words(planned, planned.rules.stages[now.look])
    return [chance, f"{rule}.", f"This is the look that was due at {due}."]


def _stops(planned: Planned, boundary: Boundary) -> str:
    futile, success = (
        words.ranges_in_words(planned, ranges, boundary.possible)
        for ranges in (boundary.futile, boundary.success)
    )
    whose = f" with {planned.trial.arms[0]}" if planned.trial.arms and planned.trial.counts else ""
    if futile and success:
        return f"for futility at {futile}{whose}, and for efficacy at {success}"
    return (
        f"at {futile}{whose}" if futile else f"for efficacy at {success}{whose}" if success else ""
    )


def _next_look(now: Moment) -> str:
    planned = now.planned
    if now.next_stage == len(planned.plan.looks):
        return f"No {'further ' * bool(planned.plan.looks)}look is planned before the end."
    size = words.size_in_words(planned, planned.rules.stages[now.next_stage])
    stops = ""
    if not (planned.counts_controls or now.outgrown):
        boundary = now.design.boundary(now.next_stage, now.seen, now.progress)
        stops = _stops(planned, boundary) if boundary else ""
    which = "next" if now.next_stage else "first"
    return f"The {which} look is at {size}" + (f", where it would stop {stops}." if stops else ".")


def _at_the_end(now: Moment, final: str) -> list[str]:
    planned = now.planned
    chances = [now.chance(planned.target(each)) for each in planned.plan.success]
    if any(map(math.isnan, chances)):
        return ["This prior has no answer for these data, so the rule cannot be applied."]
    each = "; ".join(
        f"the probability that {words.claim(planned, criterion)} is {words.rate(chance or 1e-300)}"
        for criterion, chance in zip(planned.plan.success, chances, strict=True)
    )
    met = "meets" if planned.rules.succeeds(now.chance) else "does not meet"
    toxic = " It has crossed the toxicity boundary." * now.is_too_toxic
    if not now.is_beyond:
        return [f"The trial is complete, and {met} its criteria: {each}.{toxic}"]
    return [f"With all these data it {met} its criteria: {each}.{toxic}"]


def _cautions(monitor: Monitor, now: Moment) -> list[str]:
    planned = now.planned
    found = [*filter(None, [words.direction_caution(planned)])]
    final = words.size_in_words(planned, planned.plan.sizes)
    if now.is_beyond:
        found.append(
            f"The data go beyond the planned {final}, so the plan's predictions and error rates "
            "no longer apply. Amend its size, or leave rows out."
        )
    elif now.size + planned.trial.pending(now.upto) > sum(planned.plan.sizes):
        found.append(f"With the unknown outcomes, there are more than the planned {final}.")
    earlier = (look for look in monitor.looks(now.upto) if look.size < now.size)
    if stopped := next((look for look in earlier if look.stops), None):
        at = words.size_in_words(stopped.planned, stopped.sizes)
        said = "ended with" if stopped.is_over else "said"
        found.append(f"At {at} the rule {said} {verdict_in_words(stopped)}, but the trial went on.")
    for then in monitor.looks(now.upto)[-1:]:
        if then.size == now.size and _ruling(then) != _ruling(now):
            said = verdict_in_words(then)
            found.append(f"Before the amendment, the verdict on these data was: {said}.")
    return found


def _earlier_looks(monitor: Monitor, now: Moment) -> Table | None:
    """The earlier looks in brief, the latest first."""
    looks = [look for look in reversed(monitor.looks(now.upto)) if look.size < now.size]
    chances = _predictives(looks, now.planned.plan)
    rows = tuple(
        (
            words.size_in_words(look.planned, look.sizes, noun=False),
            chance,
            capitalised(verdict_in_words(look)),
        )
        for look, chance in zip(looks, chances, strict=True)
    )
    return Table(("Earlier look", "Chance", "The rule said"), rows) if rows else None


def looks_table(scene: Scene, planned: Planned, dated: bool) -> Table | None:
    """Each look so far, and today."""
    monitor, trial = Monitor(planned, scene.progress), planned.trial
    moments, now = monitor.looks(scene.stop), monitor.as_it_stood(scene.stop)
    if now.size > (moments[-1].size if moments else 0):
        moments.append(now)
    rows, posterior, predictive = [], [], []
    for done, moment in enumerate(moments):
        scene.progress(done / len(moments))
        posterior += [moment.chance(target) for target, _ in moment.planned.rules.success]
        predictive.append(math.nan if moment.is_over else moment.predictive)
    levels = _levels(planned.plan)
    posteriors = iter(probabilities(posterior, (), levels))
    predictives = probabilities(predictive, [moment.is_settled for moment in moments], levels)
    for done, moment in enumerate(moments):
        then = moment.planned
        observed = then.model.observed(moment.sizes, moment.seen)
        result = "–" if math.isnan(observed) else words.result_in_words(planned, observed)
        result += f" v {moment.seen.control:,.0f}" if then.counts_controls else ""
        rows.append(
            (
                (dated and not scene.clock and scene.analysis.data[moment.upto - 1].date)
                or capitalised(scene.step_name(moment.upto, dated)),
                words.size_in_words(planned, moment.sizes, noun=False),
                result,
                *([str(moment.toxicities)] if planned.plan.toxicity else []),
                ", ".join(next(posteriors) for _ in then.rules.success),
                predictives[done],
                capitalised(_ruling(moment)),
            )
        )
    headings: tuple[str, ...] = (
        "When",
        capitalised(trial.noun),
        "Events" if trial.counts else "Estimate",
    )
    headings += ("Toxicity",) if planned.plan.toxicity else ()
    return (
        Table((*headings, "Posterior", "Predictive", "The rule says"), tuple(rows))
        if rows
        else None
    )


def _predictives(moments: list[Moment], plan: Plan) -> list[str]:
    """The chance of success at each, as a column."""
    chances = [math.nan if each.is_over else each.predictive for each in moments]
    settled = [not each.is_over and each.is_settled for each in moments]
    return probabilities(chances, settled, _levels(plan))


def _levels(plan: Plan) -> list[float]:
    """The probabilities at which the plan's verdict changes."""
    rules = filter(None, (plan.futility, plan.efficacy))
    stops = [level for rule in rules for level in (rule.predictive, rule.posterior) if level]
    return [*(each.probability for each in plan.success), *stops]


def stop_caution(scene: Scene) -> str:
    """What the plan adds to the answer: that its rule says stop.

    A report waits for the verdict. The window does not wait long, and points to it instead.
    """
    deadline = time.thread_time() + _PATIENCE

    def progress(_: float) -> None:
        if scene.hurried and time.thread_time() > deadline:
            raise Cancelled

    now = Monitor(Planned(scene.prior)).as_it_stood(scene.stop)
    if now.look is None:
        return ""
    planned, now.progress = now.planned, progress
    try:
        if not now.is_too_toxic:
            if scene.hurried and planned.rules.predicts and now.design.is_slow_to_predict:
                return _NOT_YET
            if not now.stops:
                return ""
    except NoAnswer:  # the plan's pages say why
        return ""
    except Cancelled:
        return _NOT_YET
    size = words.size_in_words(planned, now.sizes)
    under = " under this prior" * (len(scene.result.priors) > 1)
    if planned.prior is not scene.prior:
        return f"At {size}, the trial's rule said {verdict_in_words(now)}, before an amendment."
    return f"At {size}, the trial's rule says {verdict_in_words(now)}{under}."
