"""Two proportions as people: the icon arrays, and the number needed to treat."""

from bayesdesk.analysis.needed_to_treat import expects_no_difference, treated
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import IconArray, People
from bayesdesk.stats.distributions.summary import Summary


def hundred_patients_page(scene: Scene, treatment: str, control: str, event: str) -> Page:
    found = {name: scene.about(name).after for name in scene.kind.main_quantities}
    summaries = {name: summary for name, summary in found.items() if summary}
    if len(summaries) < len(found):
        return Page(text="There is no answer yet.")
    arms = ("treatment", treatment), ("control", control)
    icon_arrays = [hundred_patients(name, summaries[arm].median, event) for arm, name in arms]
    rows = []
    for name, summary in summaries.items():
        quantity = scene.kind.quantities[name]
        write = rounding_for(summary, quantity)
        label = (
            f"Difference {quantity.unit.brief}"
            if quantity.unit.brief
            else quantity.short or quantity.label
        )
        rows.append(
            (label, write.short(summary.median), scene.interval(summary, write, brief=True))
        )
    table = Table(("", "Median", f"{scene.level} interval"), tuple(rows[3:] + rows[:3]))
    higher_is = scene.kind.quantities["risk_difference"].higher_is
    text = number_needed_to_treat(summaries["risk_difference"], higher_is, scene.level)
    return Page(text=text, table=table, icon_arrays=tuple(icon_arrays))


def hundred_patients(name: str, risk: float, event: str) -> IconArray:
    events = round(100 * risk)
    about = "Fewer than 1" if events == 0 < risk else f"About {events}"
    groups = (
        People(events, "marked", f"{about} of 100 {event}"),
        People(100 - events, "faint", "The rest"),
    )
    return IconArray(f"With {name}", 10, groups)


def number_needed_to_treat(
    difference: Summary, higher_is: str, level: str, avoids: bool = False
) -> str:
    """NNT = 1 / the risk difference, so an interval through no effect passes through infinity.

    If it `avoids`, the difference is in the share without the event.
    """
    if higher_is:
        outcomes = ["to benefit", "to be harmed"][:: 1 if higher_is == "worse" else -1]
    else:
        outcomes = ["to avoid the event", "to have the event"][:: -1 if avoids else 1]

    (low, high), median = difference.interval, difference.median
    if expects_no_difference(difference):
        first = "With no difference expected, there is no number needed to treat."
    else:
        first = (
            f"Number needed to treat: about {treated(median)}, for one more {outcomes[median > 0]}."
        )
    if low == high:
        return first
    if 0 in (low, high):  # the prior gives exactly no effect a chance of its own
        end = low or high
        return (
            f"{first} The {level} interval reaches no effect, so it has no upper end: from "
            f"{treated(end)} for one {outcomes[end > 0]}, to infinity."
        )
    if low > 0 or high < 0:
        few, many = sorted((low, high), key=abs, reverse=True)
        if treated(few) == treated(many):
            return f"{first} Both ends of the {level} interval round to {treated(few)}."
        return f"{first} The {level} interval is {treated(few)} to {treated(many)}."
    return (
        f"{first} The {level} interval includes no effect, so it has no upper end: from "
        f"{treated(low)} for one {outcomes[0]}, through infinity, "
        f"to {treated(high)} for one {outcomes[1]}."
    )
