"""Two proportions as people: the icon arrays, and the number needed to treat."""

from bayesdesk.analysis.needed_to_treat import number_needed_to_treat
from bayesdesk.analysis.scene import Scene, rounding_for
from bayesdesk.blocks.page import Page, Table
from bayesdesk.figures.figure import IconArray, People


def hundred_patients_page(scene: Scene, treatment: str, control: str, event: str) -> Page:
    found = {
        name: scene.about(name).after
        for name, each in scene.kind.main_quantities.items()
        if not each.derived
    }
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
