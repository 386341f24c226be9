"""Survival's data, answer and assumptions in sentences."""

from msgspec.structs import replace

from bayesdesk.analysis.scene import Scene, is_exact, rounding_for
from bayesdesk.analysis.wording import plain_answer
from bayesdesk.blocks.page import Assumption
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.survival.model import SurvivalModel
from bayesdesk.kinds.survival.question import DIFFERENCES, FREE, RATIO, SURVIVAL
from bayesdesk.language import units
from bayesdesk.language.units import count, counted
from bayesdesk.stats.models.survival.curves import medians_of
from bayesdesk.stats.models.survival.kaplan_meier import KaplanMeier

NOT_REACHED = "not reached"
_FEW_AT_RISK = 5


def read_back(kind: SurvivalModel, start: int, stop: int) -> str:
    cohort = kind.cohort
    if start:
        patients, events = kind.totals(start, stop)
        return f"{counted(int(patients), 'more patient')}, with {counted(int(events), 'event')}"

    def said(group: KaplanMeier) -> str:
        events = counted(group.total_events, "event")
        return f"{events} in {counted(group.size, 'patient')}" if group.size else "nobody yet"

    groups = cohort.at(stop).groups
    text = (
        said(groups[0])
        if kind.is_one_group
        else kind.both_arms(lambda arm: said(groups[ARMS.index(arm)]))
    )
    if longest := max(each.last for each in groups):
        text += f"; followed for up to {kind.time_unit.exact(longest, 3)}"
    if ungrouped := int(cohort.ungrouped[cohort.order[:stop]].sum()):
        text += f"; {count(ungrouped)} in neither group, not counted"
    if untimed := int(cohort.untimed[cohort.order[:stop]].sum()):
        text += f"; {count(untimed)} without a time or an outcome, not counted"
    return text


def is_free(kind: SurvivalModel, upto: int) -> bool:
    """Whether proportional hazards are set aside: by her, or by the data."""
    hazards = kind.analysis.hazards
    if kind.is_one_group or hazards == "proportional":
        return False
    return hazards == "any" or kind.cohort.at(upto).hazards_differ


def leading(kind: SurvivalModel, scene: Scene) -> Scene:
    """Without proportional hazards, the time gained; if each group has events to find it from."""
    if (
        scene.name == RATIO
        and is_free(kind, scene.stop)
        and all(kind.events_by_horizon(scene.stop))
    ):
        free = scene.about(FREE[1])
        return free if free.after else scene
    return scene


def short_of_horizon(kind: SurvivalModel, upto: int) -> str:
    """Why nothing can be said at the horizon, if that is so."""
    known = kind.cohort.at(upto)
    if not all(each.size for each in known.groups):
        return "It needs patients" + " in both groups" * (not kind.is_one_group) + "."
    if not kind.is_reached(upto):
        whose = "" if kind.is_one_group else " in one group"
        return (
            f"Follow-up{whose} ends at {kind.time_unit.exact(known.reach, 3)}, so nothing is said "
            f"about {kind.when}. Choose an earlier horizon."
        )
    if not (kind.is_one_group or any(kind.events_by_horizon(upto))):
        return f"There has been no event by {kind.when}, so the curves cannot be placed there."
    return ""


def waiting_for(kind: SurvivalModel, scene: Scene) -> str:
    if scene.name == RATIO or scene.after:
        return ""
    if not scene.has_data:
        return "This follows from the patients' times, so it has no answer before any data."
    return short_of_horizon(kind, scene.stop)


def amount(scene: Scene, between: str = "") -> str:
    """“11 more (3 to 19)”, or “1.6 months longer (0.2 shorter to 3.1 longer)”."""
    summary, quantity = scene.after, scene.quantity
    assert summary and quantity.contrast and quantity.contrast.directions
    write, directions = rounding_for(summary, quantity), quantity.contrast.directions
    unit = "" if quantity.unit.brief else quantity.unit.suffix

    def size(value: float) -> str:
        return write.number(value).removeprefix("−")

    if is_exact(summary):
        return f"no {directions[1]}{between}"
    middle, (low, high) = summary.median, summary.interval
    span = " to ".join(map(size, sorted((low, high), key=abs)))
    if low < 0 < high:
        span = f"{size(low)} {directions[0]} to {size(high)} {directions[1]}"
    return f"about {size(middle)}{unit} {directions[middle > 0]}{between} ({span})"


def answer(kind: SurvivalModel, scene: Scene) -> str:
    text = brief_answer(kind, scene)
    is_main = scene.name in (RATIO, FREE[1]) and kind.partial_likelihood(scene.stop)
    return f"{text} {medians(kind, scene)}" if is_main else text


def brief_answer(kind: SurvivalModel, scene: Scene) -> str:
    """Without two groups' medians, which the window has beside the curves."""
    text = plain_answer(scene)
    if not scene.has_data:
        return text
    if nothing := _says_nothing(kind, scene):
        return f"{text} {nothing}, so the answer is the prior."
    if scene.name == SURVIVAL:
        return f"{text} The median is {median(kind, scene, 0)}."
    if scene.name == FREE[1]:  # the claim has named it
        text = text.replace(units.capitalised(scene.quantity.phrase), "The difference", 1)
    name = {RATIO: DIFFERENCES[0], FREE[1]: FREE[0]}.get(scene.name)
    if name and (share := scene.about(name)).after:
        text += f" At {kind.when}, {amount(share, f' of 100 are {kind.event_free}')}."
    return text


def _says_nothing(kind: SurvivalModel, scene: Scene) -> str:
    """Why these patients leave the prior as it was, if they do."""
    if scene.name == SURVIVAL and not kind.is_reached(scene.stop):
        return f"Nobody has been followed to {kind.when} yet"
    if scene.name != RATIO or kind.partial_likelihood(scene.stop):
        return ""
    if kind.cohort.at(scene.stop).events:
        return "No event came while both groups were followed"
    return "There are no events yet"


def medians(kind: SurvivalModel, scene: Scene) -> str:
    """Median: 17.6 months with the drug, and 14.2 months with usual care."""
    free = leading(kind, scene).name in FREE
    treatment, control = (
        f"{median(kind, scene, index, free).partition(' (')[0]} with {kind.arm_name(arm)}"
        for index, arm in enumerate(ARMS)
    )
    return f"Median: {treatment}, and {control}."


def median(kind: SurvivalModel, scene: Scene, index: int, free: bool = False) -> str:
    """“14 months (11 to not reached)”."""
    return median_in_words(kind, medians_of(kind.bands(scene, free)[index]))


def median_in_words(kind: SurvivalModel, times: list[float | None]) -> str:
    """`times` are the lower limit, the median and the upper limit."""
    unit, (least, middle, _) = kind.time_unit, times
    if middle is None:
        return NOT_REACHED + ("" if least is None else f" (at least {unit.exact(least, 3)})")
    low, _, high = (NOT_REACHED if time is None else unit.number(time, 3) for time in times)
    return f"{unit.exact(middle, 3)} ({low} to {high})"


def classical(kind: SurvivalModel, scene: Scene) -> str | None:
    is_main = scene.name == RATIO or (scene.name == FREE[1] and is_free(kind, scene.stop))
    test = kind.cohort.at(scene.stop).samples.log_rank if is_main else None
    if test is None:
        return None
    cox, log_rank = scene.result.classical(scene.stop)[RATIO], f"log-rank {units.p_value(test[1])}"
    if not (cox.estimate and cox.wald):
        return (
            f"Without the prior, Cox's ratio has no estimate: one arm has no events ({log_rank})."
        )
    write = kind.quantities[RATIO].rounding(*cox.wald)
    return (
        f"Without the prior, Cox's ratio is {write(cox.estimate)} ({scene.level} confidence "
        f"interval {write.span(*cox.wald)}; {log_rank})."
    )


def change_in_words(kind: SurvivalModel, upto: int) -> str:
    """“the ratio is 1.4 up to 60 days, and 0.74 after (p = 0.060)”."""
    known = kind.cohort.at(upto)
    early, late = (
        ("all but 0" if not each.likelihood.events else "without limit")
        if each.likelihood.is_monotone
        else units.RATIO.number(each.likelihood.scale.to_x(each.likelihood.maximum[0]), 2)
        for each in known.halves
    )
    return (
        f"the ratio is {early} up to {kind.time_unit.exact(known.halves[0].end, 3)}, and {late} "
        f"after ({units.p_value(known.samples.proportionality or 0)})"
    )


def assumptions(kind: SurvivalModel, scene: Scene) -> list[Assumption]:
    censoring = Assumption("Censored patients are taken to fare like those still followed.")
    if kind.is_one_group:
        return [censoring] * scene.has_data

    def offered(text: str, offer: str, hazards: str, doubted: bool = False) -> list[Assumption]:
        first = Assumption(
            text, offer, lambda analysis: replace(analysis, hazards=hazards), doubted
        )
        return [first, censoring] if scene.has_data else [first]

    alone = "rests on the curves alone, without the prior"
    doubted = kind.cohort.at(scene.stop).hazards_differ
    seen = doubted and f"Hazards do not look proportional: {change_in_words(kind, scene.stop)}."
    if scene.name in FREE and not is_free(kind, scene.stop):
        return [Assumption(f"This {alone}."), censoring]
    if leading(kind, scene).name in FREE:
        text = f"This {alone}."
        if doubted:
            text = f"Hazards do not look proportional, so this {alone}: "
            text += f"{change_in_words(kind, scene.stop)}."
        return offered(text, "Assume one ratio", "proportional", doubted)
    if seen:
        text = f"{seen} This answer takes the ratio as constant, and so is an average."
        if scene.name == RATIO and kind.analysis.hazards == "proportional":
            return offered(text, "Do not assume it", "any", True)
        return [Assumption(text, doubted=True), censoring]
    text = "The hazard ratio is taken as constant over time."
    return offered(text, "Do not assume it" * (kind.analysis.hazards != "any"), "any")


def cautions(kind: SurvivalModel, scene: Scene) -> list[str]:
    found, known = [], kind.cohort.at(scene.stop)
    is_vague = scene.prior.stated in [each.beliefs for each in kind.presets()]
    if kind.is_one_group and not (kind.analysis.horizon or is_vague):
        found.append(
            "The prior is about survival at the horizon: type that under Question, "
            "or it will move with the data."
        )
    if not (scene.has_data and known.events):
        return found
    if why := short_of_horizon(kind, scene.stop):
        return [*found, why] if kind.analysis.horizon else found
    if scene.name in FREE and not all(kind.events_by_horizon(scene.stop)):
        found.append(
            f"One group has no event by {kind.when}. Its curve is taken as certain, so this "
            "interval is too narrow: use the result that assumes proportional hazards."
        )
    left = min(int(each.at_risk(kind.horizon)) for each in known.groups)
    if 0 < left < _FEW_AT_RISK and kind.analysis.horizon:
        whose = "" if kind.is_one_group else " in one group"
        found.append(
            f"At {kind.when}, survival rests on {counted(left, 'patient')} still followed{whose}."
        )
    return found
