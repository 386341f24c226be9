"""Row by row: each count against what the others predict, and a change of practice."""

from dataclasses import replace

import numpy as np

from bayesdesk.analysis.limits import FEWEST_LISTED
from bayesdesk.analysis.scene import Scene
from bayesdesk.analysis.series import Series, all_series
from bayesdesk.blocks.fields import Field
from bayesdesk.blocks.page import Page
from bayesdesk.figures.axes import Axis, number_axis
from bayesdesk.figures.figure import Area, Curve, Figure, Label, Note, Rule
from bayesdesk.language import units
from bayesdesk.language.units import RATIO, capitalised, count, counted
from bayesdesk.stats.models.control_chart import ALARM, FEWEST, WARNING, period_posterior

_MOST_NAMED = 3  # unusual points, in the text
_CHANGE = Field(
    ("practice_changed",),
    "Practice changed on",
    "date",
    "Rows from this date get their own limits, and are compared with those before it.",
    optional=True,
    placeholder="such as: Mar 2026",
)


def control_chart_page(scene: Scene) -> Page:
    found = all_series(scene.kind, scene.stop)
    if not found:
        return Page(
            text=f"With {FEWEST} rows or more, such as months, each is set against the rest."
        )
    figures = [_figure(scene, series) for series in found]
    if len(figures) > 1:  # the groups are to be compared by eye
        tallest = max((each.y_axis for each in figures), key=lambda axis: axis.high)
        figures = [
            replace(each, y_axis=replace(tallest, label=each.y_axis.label)) for each in figures
        ]
    said = [_whose(scene, each, f"{_finding(each)} {_change(scene, each)}") for each in found]
    is_dated, has_change = all(each.is_dated for each in found), scene.analysis.practice_changed
    return Page(
        figures[0],
        " ".join(said),
        more_figures=tuple(figures[1:]),
        note=_note(found, bool(has_change)),
        hint="Give every row a date to mark a change of practice." * (not is_dated),
        fields=(_CHANGE,) * bool(is_dated or has_change),
        warns=any(each.alarms for each in found),
        shows_rows=any(_may_be_patients(each) for each in found),
    )


def unusual_row(scene: Scene) -> str:
    """For the answer. Two groups' undated rows may be centres, which are allowed to differ."""
    found = all_series(scene.kind, scene.stop)
    for series in found:
        if (len(found) == 1 or series.is_dated) and (alarms := series.alarms):
            others = (
                f", and so {'is 1 other' if len(alarms) == 2 else f'are {len(alarms) - 1} others'}"
            )
            said = f"{series.plain_names[alarms[0]]} is unusual{others * (len(alarms) > 1)}."
            return _whose(scene, series, f"{said} See “Row by row”, under Check.")
    return ""


def _may_be_patients(series: Series) -> bool:
    return series.unit == "row" or (series.binomial and series.sizes.min() < FEWEST_LISTED)


def _whose(scene: Scene, series: Series, said: str) -> str:
    is_compared = any(each.contrast for each in scene.kind.quantities.values())
    return f"{scene.kind.quantities[series.quantity].short}: " * is_compared + said.strip()


def _seen(series: Series, index: int) -> str:
    """9 events, where the others predict 0 to 5."""
    events, (low, high) = series.events[index], series.chart.limits[index, :2]
    seen = f"{count(events)} of {count(series.sizes[index])}"
    seen = seen if series.binomial else counted(int(events), "event")
    usual = count(low) if low == high else f"{count(low)} to {count(high)}"
    return f"{seen}, where the others predict {usual}"


def _finding(series: Series) -> str:
    alarms, warnings = series.beyond(ALARM), series.beyond(WARNING)
    if len(alarms) == 1:
        return f"{series.names[alarms[0]]} is unusual: {_seen(series, alarms[0])}."
    if alarms:
        names = units.listed([series.names[index] for index in sorted(alarms)], _MOST_NAMED)
        return f"{names} are unusual: they are outside the 99.8% limits."
    if not warnings:
        return f"No {series.unit} is unusual: all are within the 95% limits."
    names = units.listed([series.names[index] for index in sorted(warnings)], _MOST_NAMED)
    return (
        f"{names} {'is' if len(warnings) == 1 else 'are'} outside the 95% limits, as 1 in 20 may "
        "be by chance. None is outside the 99.8% limits."
    )


def _change(scene: Scene, series: Series) -> str:
    """The ratio of after to before, from Jeffreys' prior on each. An outbreak that prompted the
    change would flatter it, so unusual points are left out."""
    usual = (series.chart.tail > ALARM) | (np.bincount(series.after)[series.after] < FEWEST)
    sides = [usual & (series.after == side) for side in (0, 1)]
    if not all(side.any() for side in sides):
        return ""
    from bayesdesk.stats.models.two_arm.posterior import compare_groups  # not needed at start-up

    quantity = scene.kind.quantities[series.quantity]
    phi = float(np.median(series.chart.dispersion))
    periods = [(series.events[side], series.sizes[side]) for side in sides]
    before, after = (period_posterior(*each, phi, series.binomial) for each in periods)
    ratio = compare_groups(before, "treatment", after, None, None, quantity.scale).distribution(
        "ratio"
    )
    assert ratio is not None
    tail = (1 - scene.analysis.level) / 2
    ends = ratio.quantile(np.array([tail, 0.5, 1 - tail])).tolist()
    low, median, high = (RATIO.number(each, 2 + (each > 1)) for each in ends)
    lower = float(ratio.cdf(np.ones(1))[0])
    was, now = (events.sum() / sizes.sum() for events, sizes in periods)
    chance = units.probability(max(lower, 1 - lower))
    return (
        f"{'At' if usual.all() else 'Apart from that, at'} the change it went from "
        f"{quantity.unit.number(was, 2)}{quantity.unit.symbol} to "
        f"{quantity.unit.exact(now, 2)}, with {units.a_or_an(chance)} probability of a true "
        f"{'fall' if lower > 0.5 else 'rise'} (ratio {median}; {scene.level} interval "
        f"{low} to {high})."
    )


def _note(found: list[Series], has_change: bool) -> str:
    said = ["The bands are what the other rows predict. Your prior plays no part."]
    if any(np.median(each.chart.dispersion) > 1 for each in found):
        said.append("They are widened, as the rows vary more than chance alone would make them.")
    if any(0 < each.after.sum() < len(each.after) for each in found):
        said.append("A difference at the change does not show that it was the cause.")
    elif has_change:
        said.append("The change needs dated rows on both sides of it.")
    return " ".join(said)


def _figure(scene: Scene, series: Series) -> Figure:
    quantity, chart, sizes = scene.kind.quantities[series.quantity], series.chart, series.sizes
    x, y = np.arange(len(sizes), dtype=float), series.events / sizes
    # Each limit is drawn halfway between two counts, so that no point lies on one.
    limits = (chart.limits + np.array([-0.5, 0.5, -0.5, 0.5])) / sizes[:, None]
    limits = limits.clip(0, quantity.scale.upper)
    steps = np.column_stack([x - 0.5, x + 0.5]).ravel()
    bands = tuple(
        Area("neutral", np.append(steps, steps[::-1]), np.append(low, high[::-1]).repeat(2), 0.17)
        for low, high in (limits[:, 2:].T, limits[:, :2].T)
    )
    centre = Curve("neutral", steps, (chart.expected / sizes).repeat(2), True, ink="muted")
    alarms = series.beyond(ALARM)
    marked = [Curve("posterior", x[[i, i]], y[[i, i]], dots=True, ink="text") for i in alarms]
    labels = [Label("neutral", series.names[i], x[i], y[i], ink="text") for i in alarms[:8]]
    rules = [Rule(i + 0.5, "Change", strong=True) for i in np.diff(series.after).nonzero()[0]]

    def read_out(at: float) -> str:
        index = min(max(round(at), 0), len(x) - 1)
        return f"{series.names[index]}: {_seen(series, index)}"

    ticks = tuple(zip(x.tolist(), series.names, strict=True))
    top = 1.1 * max(y.max(), np.median(limits[:, 3]))
    bottom = min(y.min(), np.median(limits[:, 2]))
    name, bounds = quantity.short or quantity.label, (0, quantity.scale.upper)
    y_axis = number_axis(name, bottom * (bottom > top / 2), top, quantity.unit, bounds, ticks=6)
    return Figure(
        f"{quantity.label} in each {series.unit}, with 95% and 99.8% limits",
        Axis(capitalised(series.unit), -0.5, len(x) - 0.5, ticks, named=True),
        replace(y_axis, low=y_axis.low - (y_axis.high - y_axis.low) / 50),  # room for a dot at 0
        bands,
        (centre, Curve("posterior", x, y, dots=True), *marked),
        tuple(labels),
        tuple(rules),
        read_out=read_out,
        line_notes=tuple(Note(limits[-1, i], (f"{p}% limit", "")) for i, p in ((1, 95), (3, 99.8))),
    )
