"""Survival's own pages: the curves, what they mean for patients, and the check of the hazards."""

from dataclasses import replace
from functools import partial

from bayesdesk.analysis.effect import kept_likelihood
from bayesdesk.analysis.needed_to_treat import number_needed_to_treat
from bayesdesk.analysis.pages import Listed, Pages
from bayesdesk.analysis.pages.forest import Lines
from bayesdesk.analysis.pages.update import neutral_rule, update_page
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import Heading
from bayesdesk.kinds.common.comparison import ARMS
from bayesdesk.kinds.survival import wording
from bayesdesk.kinds.survival.curves import survival_figure
from bayesdesk.kinds.survival.model import SurvivalModel
from bayesdesk.kinds.survival.question import DIFFERENCES, FREE, RATIO, SURVIVAL
from bayesdesk.kinds.two_proportions.icon_arrays import hundred_patients
from bayesdesk.language.units import count, p_value
from bayesdesk.stats.classical import classical_estimate
from bayesdesk.stats.models.survival.curves import medians_of
from bayesdesk.stats.numerics.scales import POSITIVE

_HINT = "A tick is a censored patient. Drag the horizon, or the prior."
_EVENTS_IN_PERIOD, _MOST_PERIODS = 25, 4


def pages(kind: SurvivalModel, scene: Scene) -> Pages:
    found = {
        "update": Listed("Survival curves", partial(_curves_page, kind, scene)),
        "patients": Listed("100 patients", partial(_patients_page, kind, scene), "patients"),
        "medians": Listed("Medians", partial(_medians_page, kind, scene), "patients", True),
    }
    if not kind.is_one_group:
        check = partial(_hazards_page, kind, scene)
        found["check/hazards"] = Listed("Proportional hazards", check, "check")
    return found


def _differences(kind: SurvivalModel, scene: Scene) -> tuple[Scene, Scene]:
    """In survival and in time, by the model that the answer leads with."""
    share, time = FREE if wording.leading(kind, scene).name in FREE else DIFFERENCES
    return scene.about(share), scene.about(time)


def _needed_to_treat(share: Scene) -> str:
    """Its words are for a difference in risk, which is the negative of one in survival."""
    assert share.after is not None
    return number_needed_to_treat(share.after, share.quantity.higher_is, share.level, avoids=True)


def _usual(kind: SurvivalModel, scene: Scene) -> str:
    """Cox 0.71 (0.50–1.00); log-rank p = 0.048."""
    test = kind.cohort.at(scene.stop).samples.log_rank if scene.name == RATIO else None
    if test is None:
        return ""
    cox, said = scene.result.classical(scene.stop)[RATIO], f"log-rank {p_value(test[1])}"
    if not (cox.estimate and cox.wald):
        return said.capitalize()
    write = scene.quantity.rounding(*cox.wald)
    return f"Cox {write(cox.estimate)} ({write.short_span(*cox.wald)}); {said}"


def _curves_page(kind: SurvivalModel, scene: Scene) -> Page:
    """The curves, and beside them the prior that they follow."""
    if not scene.has_data:
        return update_page(scene)
    is_time = scene.held is not None and scene.held.label == kind.analysis.time_unit.capitalize()
    beside = update_page(Scene(scene.result, scene.view, None if is_time else scene.held))
    is_updated = kept_likelihood(kind, kind.belief_sets()[0][0], {}, 0, scene.stop) is not None
    free = wording.leading(kind, scene).name in FREE or not is_updated
    figure = survival_figure(kind, scene, free, scene.held if is_time else None)
    bands, seen = f"Thick, with {scene.level} bands", "Kaplan–Meier"
    note = f"{bands}: after the prior. Thin: {seen}."
    if free:
        note = f"{bands}: {seen}."
        note += " Thin: after the prior, if hazards were proportional." * is_updated
    text = ""
    if not kind.is_one_group:
        share, time = _differences(kind, scene)
        if share.after and time.after:
            needed = _needed_to_treat(share).partition(". ")[0].rstrip(".")
            low, high = share.after.interval
            if low > 0 or high < 0:
                text = f"{needed}. "
            if time.name not in FREE:
                text += f"Time {kind.event_free}, up to {kind.when}: {wording.amount(time)}. "
        text += wording.medians(kind, scene)
    more = (replace(beside.figure, key=_usual(kind, scene)),) if beside.figure else ()
    return Page(figure, text, note=note, hint=_HINT, more_figures=more)


def _patients_page(kind: SurvivalModel, scene: Scene) -> Page:
    if not scene.has_data or (why := wording.short_of_horizon(kind, scene.stop)):
        return Page(text=why if scene.has_data else "There is no answer before any data.")
    said = f"are {kind.event_free} at {kind.when}"
    if kind.is_one_group:
        if (summary := scene.about(SURVIVAL).after) is None:
            return Page(text="There is no answer yet.")
        array = hundred_patients("", summary.median, said)
        return Page(icon_arrays=(replace(array, title="Of 100 such patients"),))
    share, time = _differences(kind, scene)
    arms = [] if share.name in FREE else [scene.about(arm) for arm in ARMS]
    shares = [float(each.survival(kind.horizon)) for each in kind.cohort.at(scene.stop).groups]
    rows, labels = [], ["Difference per 100", f"Time gained, {kind.analysis.time_unit}"]
    for index, own in enumerate((share, time, *arms)):
        if own.after is None:
            return Page(text="There is no answer yet.")
        write = rounding_for(own.after, own.quantity)
        label = labels[index] if index < 2 else own.quantity.short
        rows.append((label, write.short(own.after.median), own.interval(own.after, write, True)))
        if index >= 2:
            shares[index - 2] = own.after.median
    arrays = (
        hundred_patients(kind.arm_name(a), s, said) for a, s in zip(ARMS, shares, strict=True)
    )
    note = (
        f"Time gained is the difference in the average time {kind.event_free} within "
        f"{kind.when} (the restricted mean)."
    )
    note += " These rest on the two curves alone." * (share.name in FREE)
    table = Table((f"At {kind.when}", "Median", f"{scene.level} interval"), (*rows[2:], *rows[:2]))
    return Page(text=_needed_to_treat(share), table=table, icon_arrays=tuple(arrays), note=note)


def _medians_page(kind: SurvivalModel, scene: Scene) -> Page:
    if not scene.has_data:
        return Page(text="There is no answer before any data.")
    free = wording.leading(kind, scene).name in FREE
    names = ["All"] if kind.is_one_group else [kind.arm_title(arm) for arm in ARMS]
    groups, rows = kind.cohort.at(scene.stop).groups, []
    for name, group, band in zip(names, groups, kind.bands(scene, free), strict=True):
        medians = medians_of(band), group.median(scene.analysis.level)
        said = (wording.median_in_words(kind, each) for each in medians)
        rows.append((name, count(group.size), count(group.total_events), *said))
    headings = "Group", "Patients", "Events", f"Median ({scene.level} interval)", "Kaplan–Meier"
    note = (
        "The median is when half have had the event. It is “not reached” if that is after "
        "follow-up ends. Kaplan–Meier's has a confidence interval."
    )
    return Page(table=Table(headings, tuple(rows)), note=note)


def _hazards_page(kind: SurvivalModel, scene: Scene) -> Page:
    """Cox's ratio in each stretch of follow-up."""
    known, scene = kind.cohort.at(scene.stop), scene.about(RATIO)
    p, whole = known.samples.proportionality, scene.result.classical(scene.stop)[RATIO]
    if p is None or whole.wald is None:
        return Page(text="This needs events in both groups, at several times.")
    wanted = min(max(known.events // _EVENTS_IN_PERIOD, 2), _MOST_PERIODS)
    periods = kind.kept(("periods", scene.stop), partial(known.samples.periods, wanted))
    unit, level = kind.time_unit, scene.analysis.level
    found = [
        (
            f"{unit.number(each.start, 3)} to {unit.exact(each.end, 3)}",
            each.likelihood,
            classical_estimate(*each.likelihood.maximum, level, None, POSITIVE),
        )
        for each in periods
    ]
    found.append(("Throughout", known.samples.likelihood, whole))  # type: ignore[arg-type]
    spans = [usual.wald for _, own, usual in found if usual.wald and not own.is_monotone]
    lines = Lines(scene.quantity, spans, neutral_rule(scene))
    for name, own, usual in found:
        assert usual.wald and usual.estimate
        write = scene.quantity.rounding(*usual.wald)
        said = f"{write(usual.estimate)} ({write.short_span(*usual.wald)})"
        lines.start(name, "all in one group" if own.is_monotone else said, count(own.total))
        if not own.is_monotone:
            lines.interval("posterior" if usual is whole else "data", (usual.estimate, usual.wald))
    text = f"The data show no clear change in the hazard ratio over time ({p_value(p)})."
    if known.hazards_differ:
        text = f"Hazards do not look proportional: {wording.change_in_words(kind, scene.stop)}."
    elif p < 0.05:
        text = (
            f"The hazard ratio may change over time ({p_value(p)}), but by little or on few events."
        )
    headings = Heading("Cox's ratio", f"{scene.level} interval"), Heading("Events")
    note = "The test is Grambsch and Therneau's. With few events it misses all but large changes."
    figure = lines.figure("The hazard ratio in each stretch of follow-up", *headings)
    return Page(figure, text, note=note, warns=known.hazards_differ)
